#include "armor/window/scan.h"

#include "base/lanes.h"

// The sum of logarithms is the logarithm of a product. Its exponent is kept apart, as it would
// overflow.
typedef struct {
  bore_floats mantissa;
  bore_ints exponent;
} product;

BORE_INLINE product times(product so_far, bore_floats factor) {
  const bore_ints bits = (bore_ints)(so_far.mantissa * factor);
  return (product){(bore_floats)((bits & 0x007fffff) | 0x3f800000),
                   so_far.exponent + ((bits >> 23) & 0xff) - 127};
}

BORE_INLINE bore_floats along(const float form[3], bore_floats cosine, bore_floats sine) {
  return form[0] * cosine + (form[1] * sine + form[2]);
}

// The product of 1 + error^2 over a plate's corners.
BORE_INLINE bore_floats plate_factor(const bore_plate_path *plate, bore_floats cosine,
                                     bore_floats sine) {
  bore_floats above = bore_splat(1), depths = bore_splat(1);
#pragma GCC unroll 4
  for (size_t c = 0; c < 4; c++) {
    const bore_floats u = along(plate->corners[c].u, cosine, sine);
    const bore_floats v = along(plate->corners[c].v, cosine, sine);
    const bore_floats depth = along(plate->corners[c].depth, cosine, sine);
    above *= depth * depth + u * u + v * v;
    depths *= depth;
  }
  return above / (depths * depths);
}

float BORE_DEFINE_KERNEL(bore_scan_window)(const bore_plate_path *plates, size_t plate_count,
                                           bore_yaw_grid grid, float *scores) {
  // The lanes' turns from the first lane are so small that two terms of each series are exact.
  const bore_floats turn =
      __builtin_convertvector(bore_lane_numbers(), bore_floats) * (float)grid.step_rad;
  const bore_floats lane_cosine = 1 - turn * turn / 2, lane_sine = turn - turn * turn * turn / 6;
  const double stride_cosine = cos(BORE_LANES * grid.step_rad);
  const double stride_sine = sin(BORE_LANES * grid.step_rad);
  double c = cos(grid.first_rad), s = sin(grid.first_rad);
  bore_floats least = bore_splat(INFINITY);
  for (size_t i = 0; i < grid.count; i += BORE_LANES) {
    const bore_floats cosine = (float)c * lane_cosine - (float)s * lane_sine;
    const bore_floats sine = (float)s * lane_cosine + (float)c * lane_sine;
    product cost = {.mantissa = bore_splat(1)};
    for (size_t p = 0; p < plate_count; p++) {
      cost = times(cost, plate_factor(&plates[p], cosine, sine));
    }
    const bore_floats score = __builtin_convertvector(cost.exponent, bore_floats) + cost.mantissa;
    const bore_ints is_wanted = bore_lane_numbers() < (int32_t)(grid.count - i);
    const bore_floats wanted = bore_select(is_wanted, score, bore_splat(INFINITY));
    bore_store(scores + i, wanted);
    least = bore_min(least, wanted);
    const double next_c = c * stride_cosine - s * stride_sine;
    s = s * stride_cosine + c * stride_sine;
    c = next_c;
  }
  return bore_min_of_lanes(least);
}
