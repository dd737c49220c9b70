#include "calib/cameras/columns.h"

#include "camera/real_lanes.h"

#include "camera/lenses.h"

// The square of the residual at which the pseudo-Huber loss turns from a square to a line.
static const double ROBUST_SQUARE = 9;

typedef struct {
  real3 point;
  real2 pixel;
  real presence;  // 1, and 0 in lanes past the last corner, which repeat it.
} corner_lanes;

BORE_INLINE corner_lanes load_corners(const bore_snapshot *snapshot, const bore_vec3 *points_m,
                                      size_t first) {
  real x = {0}, y = {0}, z = {0}, u = {0}, v = {0}, row = {0};
#pragma GCC unroll 8
  for (size_t lane = 0; lane < REAL_LANES; lane++) {
    const bore_seen_corner *corner =
        snapshot->corners + bore_min_size(first + lane, snapshot->kept - 1);
    x[lane] = points_m[corner->id].x;
    y[lane] = points_m[corner->id].y;
    z[lane] = points_m[corner->id].z;
    u[lane] = corner->pixel.x;
    v[lane] = corner->pixel.y;
    row[lane] = (double)lane;
  }
  const real_mask is_present = row + (double)first < (double)snapshot->kept;
  return (corner_lanes){{x, y, z}, {u, v}, real_select(is_present, real_of(1), real_of(0))};
}

typedef struct {
  double *next;
  size_t half;
  real weight;
} column_writer;

BORE_INLINE void put(column_writer *writer, real x, real y) {
  const real weighted[2] = {writer->weight * x, writer->weight * y};
  memcpy(writer->next, weighted, sizeof(real));
  memcpy(writer->next + writer->half, weighted + 1, sizeof(real));
  writer->next += 2 * writer->half;
}

// A shift, and then a turn about the point from which `lever` leads to the corner.
BORE_INLINE void put_motion(column_writer *writer, real by_point[2][3], real3 lever) {
  const real *x = by_point[0], *y = by_point[1];
  put(writer, x[0], y[0]);
  put(writer, x[1], y[1]);
  put(writer, x[2], y[2]);
  put(writer, lever.y * x[2] - lever.z * x[1], lever.y * y[2] - lever.z * y[1]);
  put(writer, lever.z * x[0] - lever.x * x[2], lever.z * y[0] - lever.x * y[2]);
  put(writer, lever.x * x[1] - lever.y * x[0], lever.x * y[1] - lever.y * y[0]);
}

BORE_INLINE void put_bends(column_writer *writer, const bore_column_job *job, size_t first,
                           real by_point[2][3]) {
  const real3 flat = load_corners(job->snapshot, job->pattern->points_m, first).point;
  const real a = flat.x * (1 / job->pattern->radius_m), b = flat.y * (1 / job->pattern->radius_m);
  const real *x = by_point[0], *y = by_point[1];
  const real heights[BORE_BOWS] = BORE_BOW_HEIGHTS(a, b);
  for (size_t i = 0; i < BORE_BOWS; i++) put(writer, heights[i] * x[2], heights[i] * y[2]);
  put(writer, a * x[0] - b * x[1], a * y[0] - b * y[1]);
  put(writer, b * x[0] + a * x[1], b * y[0] + a * y[1]);
}

BORE_INLINE real3 transform(const bore_pose *a_from_b, real3 p) {
  const double(*r)[3] = a_from_b->rotation.m;
  return (real3){r[0][0] * p.x + r[0][1] * p.y + r[0][2] * p.z + a_from_b->translation.x,
                 r[1][0] * p.x + r[1][1] * p.y + r[1][2] * p.z + a_from_b->translation.y,
                 r[2][0] * p.x + r[2][1] * p.y + r[2][2] * p.z + a_from_b->translation.z};
}

// Returns the corners' costs.
BORE_INLINE real put_corners(const lens_model *lens, const bore_camera *camera,
                             const bore_column_job *job, size_t first, column_writer writer) {
  const corner_lanes corners = load_corners(job->snapshot, job->points_m, first);
  const real3 seen = transform(&job->camera_from_pattern, corners.point);
  const lens_trace trace = trace_point(lens, camera, seen);
  const real2 error = {trace.pixel.x - corners.pixel.x, trace.pixel.y - corners.pixel.y};
  writer.weight = corners.presence * (1 / job->noise_px);
  real cost = writer.weight * writer.weight * squared_length(error);
  if (job->is_robust) {
    const real growth = real_sqrt(1 + cost * (1 / ROBUST_SQUARE));
    cost *= 2 / (growth + 1);
    writer.weight /= real_sqrt(growth);
  }

  real by_seen[2][3], by_point[2][3];
  differentiate_by_point(camera, &trace, by_seen);
  const double(*r)[3] = job->camera_from_pattern.rotation.m;
  for (int axis = 0; axis < 2; axis++) {
    const real *by = by_seen[axis];
    for (int k = 0; k < 3; k++)
      by_point[axis][k] = by[0] * r[0][k] + by[1] * r[1][k] + by[2] * r[2][k];
  }
  put_motion(&writer, by_point, corners.point);
  if (job->with_bends) put_bends(&writer, job, first, by_point);
  if (job->unknowns->count > 0) {
    real2 by_intrinsics[BORE_MAX_INTRINSICS];
    differentiate_by_intrinsics(lens, camera, &trace, by_intrinsics);
    for (size_t i = 0; i < job->unknowns->count; i++) {
      const real2 *column = by_intrinsics + job->unknowns->places[i];
      put(&writer, column->x, column->y);
    }
  }
  if (job->camera_from_rig) {
    const bore_vec3 pivot = job->camera_from_rig->translation;
    put_motion(&writer, by_seen, (real3){seen.x - pivot.x, seen.y - pivot.y, seen.z - pivot.z});
  }
  put(&writer, error.x, error.y);
  return cost;
}

double BORE_DEFINE_KERNEL(bore_write_columns)(const bore_column_job *job, double *columns) {
  const size_t half = bore_half_column(job->snapshot->kept);
  real costs = real_of(0);
  for (size_t first = 0; first < half; first += REAL_LANES) {
    column_writer writer = {.half = half};
    writer.next = columns + first;
    costs += WITH_LENS(put_corners, job->lens, job, first, writer);
  }
  double cost = 0;
  for (size_t lane = 0; lane < REAL_LANES; lane++) cost += costs[lane];
  return cost;
}

void BORE_DEFINE_KERNEL(bore_add_point_products)(const bore_snapshot *snapshot,
                                                 const double *columns, size_t first,
                                                 double *const *rows, size_t count) {
  const size_t half = bore_half_column(snapshot->kept), length = 2 * half;
  for (size_t n = 0; n < snapshot->kept; n++) {
    const double *x = columns + n, *y = x + half;
    const bore_quad by_x = {x[0], x[length], x[2 * length]};
    const bore_quad by_y = {y[0], y[length], y[2 * length]};
    const size_t point = 3 * (size_t)snapshot->corners[n].id;
    for (size_t i = 0, at = first * length; i < count; i++, at += length) {
      bore_quad sums;
      memcpy(&sums, rows[i] + point, sizeof sums);
      sums += x[at] * by_x + y[at] * by_y;
      memcpy(rows[i] + point, &sums, sizeof sums);
    }
  }
}
