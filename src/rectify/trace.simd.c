#include "rectify/remap.h"

#include "camera/real_lanes.h"

#include "camera/lenses.h"

typedef float narrow __attribute__((vector_size(sizeof(float) * REAL_LANES)));

BORE_INLINE void store_narrow(float *values, real lanes) {
  const narrow rounded = __builtin_convertvector(lanes, narrow);
  memcpy(values, &rounded, sizeof rounded);
}

// The outer half of a border pixel is that pixel.
BORE_INLINE real clamped(real position, double last) {
  return real_select(position > 0, real_select(position < last, position, real_of(last)),
                     real_of(0));
}

BORE_INLINE void trace(const lens_model *lens, const bore_camera *camera,
                       const bore_rectification *view, size_t row, bore_remap_row positions) {
  const double(*turn)[3] = view->ideal_from_source.m;
  const double last_x = (double)camera->width - 1, last_y = (double)camera->height - 1;
  const double y = ((double)row - view->ideal.cy) / view->ideal.fy;
  const double per_px = 1 / view->ideal.fx;
  real column = {0};
  for (int lane = 0; lane < REAL_LANES; lane++) column[lane] = lane;
  for (size_t first = 0; first < positions.count; first += REAL_LANES) {
    const real x = (column - view->ideal.cx) * per_px;
    const real3 ray = {turn[0][0] * x + (turn[1][0] * y + turn[2][0]),
                       turn[0][1] * x + (turn[1][1] * y + turn[2][1]),
                       turn[0][2] * x + (turn[1][2] * y + turn[2][2])};
    const real2 at = trace_point(lens, camera, ray).pixel;
    const real2 near = {clamped(at.x, last_x), clamped(at.y, last_y)};
    const real x_if_inside = real_select(real_abs(at.x - near.x) <= 0.5, near.x, real_of(-1));
    store_narrow(positions.x + first,
                 real_select(real_abs(at.y - near.y) <= 0.5, x_if_inside, real_of(-1)));
    store_narrow(positions.y + first, near.y);
    column += (double)REAL_LANES;
  }
}

void BORE_DEFINE_KERNEL(bore_trace_row)(const bore_rectification *view, size_t row,
                                        bore_remap_row positions) {
  const bore_rectification own = *view;  // The compiler then knows that no store changes it.
  positions.count = (positions.count + BORE_MAX_LANES - 1) / BORE_MAX_LANES * BORE_MAX_LANES;
  WITH_LENS(trace, &own.source, &own, row, positions);
}
