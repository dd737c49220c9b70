#include "camera/batch.h"

#include "camera/real_lanes.h"

#include "camera/lenses.h"

// Lanes past the last row repeat it.
BORE_INLINE size_t row_of(size_t first, size_t lane, size_t count) {
  return first + lane < count ? first + lane : count - 1;
}

// One column of rows of `width` doubles.
BORE_INLINE real load_column(const void *rows, size_t width, size_t column, size_t first,
                             size_t count) {
  const double *values = rows;
  real lanes = {0};
#pragma GCC unroll 8
  for (size_t lane = 0; lane < REAL_LANES; lane++) {
    lanes[lane] = values[width * row_of(first, lane, count) + column];
  }
  return lanes;
}

BORE_INLINE real2 load2(const bore_vec2 *rows, size_t first, size_t count) {
  return (real2){load_column(rows, 2, 0, first, count), load_column(rows, 2, 1, first, count)};
}

BORE_INLINE real3 load3(const bore_vec3 *rows, size_t first, size_t count) {
  return (real3){load_column(rows, 3, 0, first, count), load_column(rows, 3, 1, first, count),
                 load_column(rows, 3, 2, first, count)};
}

BORE_INLINE void store2(bore_vec2 *rows, size_t first, size_t count, real2 lanes) {
#pragma GCC unroll 8
  for (size_t lane = 0; lane < REAL_LANES; lane++) {
    rows[row_of(first, lane, count)] = (bore_vec2){lanes.x[lane], lanes.y[lane]};
  }
}

BORE_INLINE void store3(bore_vec3 *rows, size_t first, size_t count, real3 lanes) {
#pragma GCC unroll 8
  for (size_t lane = 0; lane < REAL_LANES; lane++) {
    rows[row_of(first, lane, count)] = (bore_vec3){lanes.x[lane], lanes.y[lane], lanes.z[lane]};
  }
}

BORE_INLINE real2 project(const lens_model *lens, const bore_camera *camera, real3 point) {
  return trace_point(lens, camera, point).pixel;
}

void BORE_DEFINE_KERNEL(bore_project_rows)(const bore_camera *restrict camera,
                                           const bore_vec3 *points, size_t count,
                                           bore_vec2 *pixels) {
  for (size_t first = 0; first < count; first += REAL_LANES) {
    const real3 point = load3(points, first, count);
    // Inlined, a fisheye is spared the two divisions of its derivatives.
    const bool is_fisheye = camera->lens == BORE_LENS_KANNALA_BRANDT;
    store2(
        pixels, first, count,
        is_fisheye ? project(&kannala_brandt, camera, point) : WITH_LENS(project, camera, point));
  }
}

void BORE_DEFINE_KERNEL(bore_unproject_rows)(const bore_camera *restrict camera,
                                             const bore_vec2 *pixels, size_t count,
                                             bore_vec3 *rays) {
  for (size_t first = 0; first < count; first += REAL_LANES) {
    const real2 pixel = load2(pixels, first, count);
    store3(rays, first, count, unit_ray(WITH_LENS(trace_pixel, camera, pixel)));
  }
}

void BORE_DEFINE_KERNEL(bore_undistort_rows)(const bore_camera *restrict camera,
                                             const bore_vec2 *pixels, size_t count,
                                             bore_vec2 *on_plane) {
  for (size_t first = 0; first < count; first += REAL_LANES) {
    const real2 pixel = load2(pixels, first, count);
    store2(on_plane, first, count, WITH_LENS(undistort_pixel, camera, pixel));
  }
}
