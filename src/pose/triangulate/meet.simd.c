// Points lie across the lanes, and take their Gauss-Newton steps together.
#include "pose/triangulate/meet.h"

#include "base/sizes.h"
#include "camera/real_lanes.h"

#include "camera/lenses.h"
#include "math/pose.h"

enum { MAX_STEPS = 12 };

typedef struct {
  real xx, xy, xz, yy, yz, zz;
} symmetric;

// Lanes past the last point repeat it.
typedef struct {
  const bore_eyes *eyes;
  const bore_vec2 *pixels;
  bool *rejected;
  size_t rows[REAL_LANES];
} group;

typedef struct {
  symmetric information;
  real3 gradient;
  real squares;
} normal_sums;

BORE_INLINE real dot(real3 a, real3 b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

BORE_INLINE real3 add(real3 a, real factor, real3 b) {
  return (real3){a.x + factor * b.x, a.y + factor * b.y, a.z + factor * b.z};
}

BORE_INLINE real3 spread(bore_vec3 v) {
  return (real3){real_of(v.x), real_of(v.y), real_of(v.z)};
}

BORE_INLINE real3 where3(real_mask mask, real3 v) {
  return (real3){real_where(mask, v.x), real_where(mask, v.y), real_where(mask, v.z)};
}

// Adds a b', for sums that end up symmetric.
BORE_INLINE void add_outer(symmetric *sum, real3 a, real3 b) {
  *sum = (symmetric){sum->xx + a.x * b.x, sum->xy + a.x * b.y, sum->xz + a.x * b.z,
                     sum->yy + a.y * b.y, sum->yz + a.y * b.z, sum->zz + a.z * b.z};
}

BORE_INLINE real3 apply(const symmetric *m, real3 v) {
  return (real3){dot((real3){m->xx, m->xy, m->xz}, v), dot((real3){m->xy, m->yy, m->yz}, v),
                 dot((real3){m->xz, m->yz, m->zz}, v)};
}

BORE_INLINE symmetric scaled(real factor, symmetric m) {
  return (symmetric){factor * m.xx, factor * m.xy, factor * m.xz,
                     factor * m.yy, factor * m.yz, factor * m.zz};
}

BORE_INLINE symmetric invert(symmetric m) {
  const symmetric c = {m.yy * m.zz - m.yz * m.yz, m.xz * m.yz - m.xy * m.zz,
                       m.xy * m.yz - m.xz * m.yy, m.xx * m.zz - m.xz * m.xz,
                       m.xy * m.xz - m.xx * m.yz, m.xx * m.yy - m.xy * m.xy};
  return scaled(1 / (m.xx * c.xx + m.xy * c.xy + m.xz * c.xz), c);
}

// The transpose of the rotation, times v.
BORE_INLINE real3 turn_back(const bore_pose *pose, real3 v) {
  const double(*r)[3] = pose->rotation.m;
  return (real3){r[0][0] * v.x + r[1][0] * v.y + r[2][0] * v.z,
                 r[0][1] * v.x + r[1][1] * v.y + r[2][1] * v.z,
                 r[0][2] * v.x + r[1][2] * v.y + r[2][2] * v.z};
}

BORE_INLINE real3 in_camera(const bore_placed_camera *camera, real3 point) {
  const bore_pose *pose = &camera->camera_from_first;
  return (real3){dot(spread(bore_mat3_row(pose->rotation, 0)), point) + pose->translation.x,
                 dot(spread(bore_mat3_row(pose->rotation, 1)), point) + pose->translation.y,
                 dot(spread(bore_mat3_row(pose->rotation, 2)), point) + pose->translation.z};
}

BORE_INLINE real3 centre_of(const bore_placed_camera *camera) {
  const bore_pose *pose = &camera->camera_from_first;
  return turn_back(pose, spread(bore_scale(-1, pose->translation)));
}

// Returns the lanes that have a view in this camera.
BORE_INLINE real_mask load_view(const group *points, size_t camera, real2 *pixel) {
  real u = {0}, v = {0}, is_rejected = {0};
#pragma GCC unroll 8
  for (size_t lane = 0; lane < REAL_LANES; lane++) {
    const size_t cell = points->rows[lane] + camera;
    u[lane] = points->pixels[cell].x;
    v[lane] = points->pixels[cell].y;
    is_rejected[lane] = points->rejected[cell];
  }
  *pixel = (real2){u, v};
  return (is_rejected == 0) & (u >= -INFINITY) & (v >= -INFINITY);
}

typedef struct {
  real3 position_m;
  real views, parallax_px;
} midpoint;

// The point nearest to all rays.
BORE_INLINE midpoint find_midpoint(const group *points) {
  symmetric along = {0};
  real3 pull = {0};
  real views = {0}, focal_px = {0};
  for (size_t c = 0; c < points->eyes->count; c++) {
    const bore_placed_camera *camera = &points->eyes->cameras[c];
    real2 pixel;
    const real_mask is_seen = load_view(points, c, &pixel);
    if (!real_any(is_seen)) continue;
    const real3 ray = unit_ray(WITH_LENS(trace_pixel, &camera->sensor->camera, pixel));
    const real_mask is_used = is_seen & (ray.x > -2);
    for (size_t lane = 0; real_any(is_seen & ~is_used) && lane < REAL_LANES; lane++) {
      points->rejected[points->rows[lane] + c] |= is_seen[lane] && !is_used[lane];
    }
    const real3 sight = where3(is_used, turn_back(&camera->camera_from_first, ray));
    const real3 centre = centre_of(camera);
    const real one = real_where(is_used, real_of(1));
    add_outer(&along, sight, sight);
    pull = add(add(pull, one, centre), -dot(sight, centre), sight);
    views += one;
    focal_px += one * camera->sensor->camera.fx;
  }
  const symmetric inverse = invert((symmetric){views - along.xx, -along.xy, -along.xz,
                                               views - along.yy, -along.yz, views - along.zz});
  const real parallax = real_sqrt(1 / (inverse.xx + inverse.yy + inverse.zz));
  return (midpoint){apply(&inverse, pull), views, parallax * focal_px / views};
}

// The slopes of a pixel's coordinates by the point, in the frame of the first camera.
BORE_INLINE void find_slopes(const bore_placed_camera *camera, const lens_trace *trace,
                             real_mask is_used, real3 slopes[2]) {
  real by_point[2][3];
  differentiate_by_point(&camera->sensor->camera, trace, by_point);
#pragma GCC unroll 2
  for (int axis = 0; axis < 2; axis++) {
    const real3 own = {by_point[axis][0], by_point[axis][1], by_point[axis][2]};
    slopes[axis] = where3(is_used, turn_back(&camera->camera_from_first, own));
  }
}

BORE_INLINE normal_sums linearize(const group *points, real3 position_m) {
  normal_sums sums = {0};
  for (size_t c = 0; c < points->eyes->count; c++) {
    const bore_placed_camera *camera = &points->eyes->cameras[c];
    real2 pixel;
    const real_mask is_used = load_view(points, c, &pixel);
    if (!real_any(is_used)) continue;
    const lens_trace trace =
        WITH_LENS(trace_point, &camera->sensor->camera, in_camera(camera, position_m));
    const real2 miss = {real_where(is_used, trace.pixel.x - pixel.x),
                        real_where(is_used, trace.pixel.y - pixel.y)};
    real3 slopes[2];
    find_slopes(camera, &trace, is_used, slopes);
    add_outer(&sums.information, slopes[0], slopes[0]);
    add_outer(&sums.information, slopes[1], slopes[1]);
    sums.gradient = add(add(sums.gradient, miss.x, slopes[0]), miss.y, slopes[1]);
    sums.squares += squared_length(miss);
  }
  return sums;
}

// Of a pixel's coordinates.
typedef struct {
  real uu, uv, vv;
} pixel_covariance;

BORE_INLINE void propagate(const real2 *slopes, size_t count, const double *covariance,
                           size_t stride, pixel_covariance *sum) {
  for (size_t i = 0; i < count; i++) {
    real2 row = {0};
    for (size_t j = 0; j < count; j++) {
      row.x += covariance[i * stride + j] * slopes[j].x;
      row.y += covariance[i * stride + j] * slopes[j].y;
    }
    sum->uu += slopes[i].x * row.x;
    sum->uv += slopes[i].x * row.y;
    sum->vv += slopes[i].y * row.y;
  }
}

// What the errors of a camera's lens and mount do to the pixel of a point at `lever` from it.
BORE_INLINE pixel_covariance rig_error(const bore_placed_camera *camera, const lens_trace *trace,
                                       const real3 slopes[2], real3 lever) {
  const bore_sensor *sensor = camera->sensor;
  pixel_covariance sum = {0};
  if (sensor->intrinsics_covariance.m[0][0] > 0) {
    real2 by_lens[BORE_MAX_INTRINSICS];
    WITH_LENS(differentiate_by_intrinsics, &sensor->camera, trace, by_lens);
    propagate(by_lens, 5 + sensor->camera.distortion_count,
              (const double *)sensor->intrinsics_covariance.m, BORE_MAX_INTRINSICS, &sum);
  }
  const real3 u = slopes[0], v = slopes[1];
  const real2 by_mount[6] = {{u.x, v.x},
                             {u.y, v.y},
                             {u.z, v.z},
                             {lever.y * u.z - lever.z * u.y, lever.y * v.z - lever.z * v.y},
                             {lever.z * u.x - lever.x * u.z, lever.z * v.x - lever.x * v.z},
                             {lever.x * u.y - lever.y * u.x, lever.x * v.y - lever.y * v.x}};
  propagate(by_mount, 6, (const double *)camera->mount_covariance.m, 6, &sum);
  return sum;
}

BORE_INLINE void add_rig_errors(const group *points, real3 position_m, const symmetric *inverse,
                                symmetric *covariance) {
  for (size_t c = 0; c < points->eyes->count; c++) {
    const bore_placed_camera *camera = &points->eyes->cameras[c];
    real2 pixel;
    const real_mask is_used = load_view(points, c, &pixel);
    if (!real_any(is_used)) continue;
    const real3 seen = in_camera(camera, position_m);
    const lens_trace trace = WITH_LENS(trace_point, &camera->sensor->camera, seen);
    real3 slopes[2];
    find_slopes(camera, &trace, is_used, slopes);
    const pixel_covariance error =
        rig_error(camera, &trace, slopes, turn_back(&camera->camera_from_first, seen));
    const real3 by_u = apply(inverse, slopes[0]), by_v = apply(inverse, slopes[1]), none = {0};
    add_outer(covariance, by_u, where3(is_used, add(add(none, error.uu, by_u), error.uv, by_v)));
    add_outer(covariance, by_v, where3(is_used, add(add(none, error.uv, by_u), error.vv, by_v)));
  }
}

// Rays are found again only if some point is in doubt, as its squares say.
BORE_INLINE real nearest_range_m(const group *points, real3 position_m, real_mask is_in_doubt) {
  real nearest = real_of(INFINITY);
  for (size_t c = 0; c < points->eyes->count; c++) {
    const bore_placed_camera *camera = &points->eyes->cameras[c];
    const real3 seen = in_camera(camera, position_m);
    real2 pixel;
    const real_mask is_used = load_view(points, c, &pixel);
    const real range =
        real_any(is_in_doubt & is_used)
            ? dot(seen, unit_ray(WITH_LENS(trace_pixel, &camera->sensor->camera, pixel)))
            : real_sqrt(dot(seen, seen));
    nearest = real_select(is_used & (range < nearest), range, nearest);
  }
  return nearest;
}

BORE_INLINE void meet_group(const group *points, size_t count, bore_meeting *meetings) {
  const bore_eyes *eyes = points->eyes;
  const double variance = eyes->noise_px * eyes->noise_px;
  const midpoint start = find_midpoint(points);
  real3 at = start.position_m;
  symmetric inverse;
  real squares;
  for (int steps = 0; steps < MAX_STEPS; steps++) {
    const normal_sums sums = linearize(points, at);
    inverse = invert(sums.information);
    const real3 step = apply(&inverse, sums.gradient);
    const real gain = dot(step, sums.gradient);
    const real_mask has_step = (gain >= 0) & (start.views > 1);
    at = add(at, real_of(-1), where3(has_step, step));
    // A step within the noise is the last, and leaves far less.
    const real_mask goes_on = has_step & (gain > variance);
    squares = real_select(goes_on, sums.squares, real_abs(sums.squares - gain));
    if (!real_any(goes_on)) break;
  }
  symmetric p = scaled(real_of(variance), inverse);
  if (eyes->with_rig) add_rig_errors(points, at, &inverse, &p);
  const real range_m =
      nearest_range_m(points, at, ~(squares < eyes->threshold_px * eyes->threshold_px));
  for (size_t i = 0; i < count; i++) {
    meetings[i] = (bore_meeting){
        {at.x[i], at.y[i], at.z[i]},
        {{{p.xx[i], p.xy[i], p.xz[i]}, {p.xy[i], p.yy[i], p.yz[i]}, {p.xz[i], p.yz[i], p.zz[i]}}},
        squares[i],
        start.parallax_px[i],
        range_m[i],
        (uint32_t)start.views[i]};
  }
}

void BORE_DEFINE_KERNEL(bore_meet_rays)(const bore_eyes *eyes, const bore_vec2 *pixels,
                                        bool *rejected, size_t count, bore_meeting *meetings) {
  group points = {.eyes = eyes, .pixels = pixels};
  points.rejected = rejected;
  for (size_t first = 0; first < count; first += REAL_LANES) {
    for (size_t lane = 0; lane < REAL_LANES; lane++) {
      points.rows[lane] = bore_min_size(first + lane, count - 1) * eyes->count;
    }
    meet_group(&points, bore_min_size(count - first, REAL_LANES), meetings + first);
  }
}
