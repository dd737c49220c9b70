#include "rectify/remap.h"

#include "base/sizes.h"
#include "camera/real_lanes.h"

#include "camera/lenses.h"

typedef float narrow __attribute__((vector_size(sizeof(float) * REAL_LANES)));
typedef uint32_t lane_words __attribute__((vector_size(4 * BORE_LANES)));

BORE_INLINE void store_narrow(float *values, real lanes) {
  const narrow rounded = __builtin_convertvector(lanes, narrow);
  memcpy(values, &rounded, sizeof rounded);
}

enum { VECTORS = BORE_RUN_PIXELS / BORE_LANES };

// A run's positions along one axis of the source.
typedef struct {
  bore_floats at[VECTORS];
  int32_t first, span;  // The whole pixel before all that are seen, and the most past it.
} extent;

// The outer half of a border pixel is that pixel.
BORE_INLINE bore_ints is_within(bore_floats at, size_t side) {
  return bore_abs(2 * at - ((float)side - 1)) <= (float)side;
}

BORE_INLINE extent extent_of(const float *positions, const bore_ints is_seen[VECTORS],
                             size_t side) {
  const bore_floats zero = {0}, last = bore_splat((float)side - 1);
  bore_floats low = last - 1, high = zero;
  extent found;
  for (size_t k = 0; k < VECTORS; k++) {
    const bore_floats at = bore_where(is_seen[k], bore_load(positions + k * BORE_LANES));
    found.at[k] = bore_min(bore_max(at, zero), last);
    low = bore_min(low, bore_select(is_seen[k], found.at[k], last));
    high = bore_max(high, found.at[k]);
  }
  found.first = (int32_t)bore_min_of_lanes(low);
  const int32_t end = (int32_t)(bore_max_of_lanes(high) + 0x1p-10F);  // As rounding may reach it.
  found.span = end > found.first ? end - found.first : 0;
  return found;
}

BORE_INLINE bore_ints in_fixed_point(const extent *axis, size_t k, int fraction_bits) {
  const bore_floats from_first = axis->at[k] - (float)axis->first;
  return __builtin_convertvector(from_first * (float)(1 << fraction_bits) + 0.5F, bore_ints);
}

BORE_INLINE void pack_run(const bore_camera *source, const float *xs, const float *ys,
                          bore_remap_run *run) {
  bore_ints is_seen[VECTORS];
  for (size_t k = 0; k < VECTORS; k++) {
    is_seen[k] = is_within(bore_load(xs + k * BORE_LANES), source->width) &
                 is_within(bore_load(ys + k * BORE_LANES), source->height);
  }
  const extent x = extent_of(xs, is_seen, source->width),
               y = extent_of(ys, is_seen, source->height);
  int fraction_bits = 11;
  while (((x.span > y.span ? x.span : y.span) + 1) << fraction_bits > UINT16_MAX) fraction_bits--;
  run->left = (uint16_t)x.first;
  run->top = (uint16_t)y.first;
  run->columns = (uint8_t)(x.span < UINT8_MAX ? x.span : UINT8_MAX);
  run->rows = (uint8_t)(y.span < UINT8_MAX ? y.span : UINT8_MAX);
  run->fraction_bits = (uint8_t)fraction_bits;
  for (size_t k = 0; k < VECTORS; k++) {
    const lane_words above = (lane_words)in_fixed_point(&y, k, fraction_bits) << 16;
    bore_store_ints(run->places + k * BORE_LANES,
                    in_fixed_point(&x, k, fraction_bits) | (bore_ints)above | ~is_seen[k]);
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
                       const bore_rectification *view, bore_stretch stretch, float *xs, float *ys) {
  const double(*turn)[3] = view->ideal_from_source.m;
  const double y = ((double)stretch.row - view->ideal.cy) / view->ideal.fy;
  const double per_px = 1 / view->ideal.fx;
  real column = {0};
  for (size_t lane = 0; lane < REAL_LANES; lane++) column[lane] = (double)(stretch.first + lane);
  for (size_t first = 0; first < stretch.count; first += REAL_LANES) {
    const real x = (column - view->ideal.cx) * per_px;
    const real3 ray = {turn[0][0] * x + (turn[1][0] * y + turn[2][0]),
                       turn[0][1] * x + (turn[1][1] * y + turn[2][1]),
                       turn[0][2] * x + (turn[1][2] * y + turn[2][2])};
    real2 at = trace_point(lens, camera, ray).pixel;
    for (int round = 0; view->shutter.line_delay_s != 0 && round < 3; round++) {
      at = trace_point(lens, camera, ray_at_row(view, ray, at.y)).pixel;
    }
    store_narrow(xs + first, at.x);
    store_narrow(ys + first, at.y);
    column += (double)REAL_LANES;
  }
}

void BORE_DEFINE_KERNEL(bore_trace_stretch)(const bore_rectification *restrict view,
                                            bore_stretch stretch, bore_remap_run *runs) {
  float xs[BORE_STRETCH_PIXELS], ys[BORE_STRETCH_PIXELS];
  stretch.count = bore_round_up(stretch.count, BORE_RUN_PIXELS);
  WITH_LENS(trace, &view->source, view, stretch, xs, ys);
  for (size_t i = 0; i < stretch.count; i += BORE_RUN_PIXELS) {
    pack_run(&view->source, xs + i, ys + i, runs++);
  }
}
