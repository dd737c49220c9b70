#include "pose/rows.h"

#include "camera/real_lanes.h"

#include "camera/lenses.h"
#include "math/pose.h"

BORE_INLINE real load(const double *values) {
  real lanes;
  memcpy(&lanes, values, sizeof lanes);
  return lanes;
}

BORE_INLINE void store(double *values, real lanes) {
  memcpy(values, &lanes, sizeof lanes);
}

BORE_INLINE double total(real lanes) {
#pragma GCC unroll 3
  for (int step = BORE_LANES / 2; step > 1; step /= 2) {
    lanes += (real)bore_swap_lanes((bore_floats)lanes, step);
  }
  return lanes[0];
}

BORE_INLINE real3 load_points(const bore_pixel_rows *rows, size_t first) {
  return (real3){load(rows->x + first), load(rows->y + first), load(rows->z + first)};
}

BORE_INLINE real3 rotate(const bore_mat3 *rotation, real3 p) {
  const double(*r)[3] = rotation->m;
  return (real3){r[0][0] * p.x + r[0][1] * p.y + r[0][2] * p.z,
                 r[1][0] * p.x + r[1][1] * p.y + r[1][2] * p.z,
                 r[2][0] * p.x + r[2][1] * p.y + r[2][2] * p.z};
}

BORE_INLINE real3 shift(real3 p, bore_vec3 by) {
  return (real3){p.x + by.x, p.y + by.y, p.z + by.z};
}

BORE_INLINE size_t measure(const lens_model *lens, const bore_camera *restrict camera,
                           const bore_pixel_rows *restrict rows, const bore_pose *restrict pose,
                           double limit) {
  real within = {0};
  for (size_t i = 0; i < rows->count; i += REAL_LANES) {
    const real3 point = shift(rotate(&pose->rotation, load_points(rows, i)), pose->translation);
    const real2 pixel = trace_point(lens, camera, point).pixel;
    const real square =
        squared_length((real2){pixel.x - load(rows->u + i), pixel.y - load(rows->v + i)});
    store(rows->squares + i, real_select(square >= 0, square, real_of(INFINITY)));
    within += real_where(square < limit, real_of(1));
  }
  return (size_t)total(within);
}

size_t BORE_DEFINE_KERNEL(bore_measure_pixels)(const bore_pixel_rows *rows, const bore_pose *pose,
                                               double limit) {
  return WITH_LENS(measure, rows->camera, rows, pose, limit);
}

bore_pixel_tally BORE_DEFINE_KERNEL(bore_weigh_pixels)(const bore_pixel_rows *rows, double limit,
                                                       double softness) {
  real count = {0}, changes = {0}, squares = {0}, slope = {0}, pull = {0};
  for (size_t i = 0; i < rows->count; i += REAL_LANES) {
    const real_mask is_within = load(rows->squares + i) < limit;
    const real square = real_where(is_within, load(rows->squares + i));
    const real weight =
        real_where(is_within, softness > 0 ? 1 / (1 + softness * square) : real_of(1));
    count += real_where(is_within, real_of(1));
    changes += real_where(is_within ^ (load(rows->weights + i) > 0), real_of(1));
    squares += square;
    slope += weight * weight;
    pull += weight * weight * square;
    store(rows->weights + i, weight);
  }
  return (bore_pixel_tally){total(count), total(changes), total(squares), total(slope),
                            total(pull)};
}

// Six slopes and the residual. Their products with each other are the normal equations.
enum { TERMS = 7 };

BORE_INLINE void add_coordinate(const real by_point[3], real3 lever, real residual, real weight,
                                real products[TERMS][TERMS]) {
  real terms[TERMS] = {by_point[0],
                       by_point[1],
                       by_point[2],
                       lever.y * by_point[2] - lever.z * by_point[1],
                       lever.z * by_point[0] - lever.x * by_point[2],
                       lever.x * by_point[1] - lever.y * by_point[0],
                       residual};
#pragma GCC unroll 7
  for (int j = 0; j < TERMS; j++) {
    terms[j] = real_where(weight > 0, terms[j]);
    const real weighted = weight * terms[j];
#pragma GCC unroll 7
    for (int k = 0; k <= j; k++) products[j][k] += weighted * terms[k];
  }
}

BORE_INLINE void sum(const lens_model *lens, const bore_camera *restrict camera,
                     const bore_reprojection *reprojection, const bore_pose *pose, bore_chunk chunk,
                     bore_pixel_sums *sums) {
  const bore_pixel_rows *rows = reprojection->rows;
  const bore_vec3 to_pivot = bore_scale(-1, reprojection->pivot_m);
  const bore_vec3 seen_pivot = bore_transform(pose, reprojection->pivot_m);
  real products[TERMS][TERMS] = {0};
  for (size_t i = chunk.begin; i < chunk.end; i += REAL_LANES) {
    const real3 lever = rotate(&pose->rotation, shift(load_points(rows, i), to_pivot));
    const lens_trace trace = trace_point(lens, camera, shift(lever, seen_pivot));
    real by_point[2][3];
    differentiate_by_point(camera, &trace, by_point);
    const real weight = load(rows->weights + i);
    add_coordinate(by_point[0], lever, trace.pixel.x - load(rows->u + i), weight, products);
    add_coordinate(by_point[1], lever, trace.pixel.y - load(rows->v + i), weight, products);
  }
  sums->misfit = total(products[6][6]);
#pragma GCC unroll 6
  for (int j = 0; j < 6; j++) {
    sums->gradient[j] = total(products[6][j]);
#pragma GCC unroll 6
    for (int k = 0; k < 6; k++) sums->information.m[j][k] = k <= j ? total(products[j][k]) : 0;
  }
}

void BORE_DEFINE_KERNEL(bore_sum_pixels)(const bore_reprojection *reprojection,
                                         const bore_pose *pose, bore_chunk chunk,
                                         bore_pixel_sums *sums) {
  WITH_LENS(sum, reprojection->rows->camera, reprojection, pose, chunk, sums);
}
