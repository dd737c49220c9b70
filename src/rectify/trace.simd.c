#include "rectify/remap.h"

#include "base/sizes.h"
#include "camera/real_lanes.h"

#include "camera/lenses.h"

typedef float narrow __attribute__((vector_size(sizeof(float) * REAL_LANES)));

BORE_INLINE void store_narrow(float *values, real lanes) {
  const narrow rounded = __builtin_convertvector(lanes, narrow);
  memcpy(values, &rounded, sizeof rounded);
}

// The outer half of a border pixel is that pixel.
static void clamp_to_image(const bore_camera *camera, bore_remap_row positions) {
  const bore_floats last_x = bore_splat((float)camera->width - 1),
                    last_y = bore_splat((float)camera->height - 1);
  const bore_floats zero = {0};
  for (size_t first = 0; first < positions.count; first += BORE_LANES) {
    const bore_floats x = bore_load(positions.x + first), y = bore_load(positions.y + first);
    const bore_ints is_inside =
        (bore_abs(2 * x - last_x) <= last_x + 1) & (bore_abs(2 * y - last_y) <= last_y + 1);
    const bore_floats near_x = bore_min(bore_max(bore_where(is_inside, x), zero), last_x);
    bore_store(positions.x + first, bore_select(is_inside, near_x, zero - 1));
    bore_store(positions.y + first, bore_min(bore_max(bore_where(is_inside, y), zero), last_y));
  }
}

BORE_INLINE real3 cross_with(bore_vec3 a, real3 b) {
  return (real3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

// The inverse of bore_shutter_correct(): the ray as the camera had it when it exposed a row. The
// turn is small, so its series ends at the square.
BORE_INLINE real3 ray_at_row(const bore_rectification *view, real3 ray, real row) {
  const real back_s = (view->source.cy - row) * view->shutter.line_delay_s;
  const real3 once = cross_with(view->shutter.rate_rad_s, ray);
  const real3 twice = cross_with(view->shutter.rate_rad_s, once);
  return (real3){ray.x + back_s * (once.x + 0.5 * back_s * twice.x),
                 ray.y + back_s * (once.y + 0.5 * back_s * twice.y),
                 ray.z + back_s * (once.z + 0.5 * back_s * twice.z)};
}

BORE_INLINE void trace(const lens_model *lens, const bore_camera *camera,
                       const bore_rectification *view, size_t row, bore_remap_row positions) {
  const double(*turn)[3] = view->ideal_from_source.m;
  const double y = ((double)row - view->ideal.cy) / view->ideal.fy;
  const double per_px = 1 / view->ideal.fx;
  real column = {0};
  for (int lane = 0; lane < REAL_LANES; lane++) column[lane] = lane;
  for (size_t first = 0; first < positions.count; first += REAL_LANES) {
    const real x = (column - view->ideal.cx) * per_px;
    const real3 ray = {turn[0][0] * x + (turn[1][0] * y + turn[2][0]),
                       turn[0][1] * x + (turn[1][1] * y + turn[2][1]),
                       turn[0][2] * x + (turn[1][2] * y + turn[2][2])};
    real2 at = trace_point(lens, camera, ray).pixel;
    for (int round = 0; view->shutter.line_delay_s != 0 && round < 3; round++) {
      at = trace_point(lens, camera, ray_at_row(view, ray, at.y)).pixel;
    }
    store_narrow(positions.x + first, at.x);
    store_narrow(positions.y + first, at.y);
    column += (double)REAL_LANES;
  }
}

void BORE_DEFINE_KERNEL(bore_trace_row)(const bore_rectification *view, size_t row,
                                        bore_remap_row positions) {
  const bore_rectification own = *view;  // The compiler then knows that no store changes it.
  positions.count = bore_round_up(positions.count, BORE_MAX_LANES);
  WITH_LENS(trace, &own.source, &own, row, positions);
  clamp_to_image(&own.source, positions);
}
