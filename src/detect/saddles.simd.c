#include "detect/saddles.h"
#include "base/lanes.h"

// A corner of contrast 1, blurred by a Gaussian of variance v, has a curvature of 1 / (pi v).
static const float contrast_per_curvature = 6;

// A saddle counts for a pixel if it is this near. Above a half, so that none slips between two.
static const float reach = 0.65F;

// The smoothed value of pixel x lands at index x - 2.
void BORE_DEFINE_KERNEL(bore_smooth_row)(const bore_plane *plane, int y,
                                         const bore_smooth_rows *rows) {
  const int width = plane->width;
  const uint16_t *middle = bore_plane_row(plane, y);
  float *sums = rows->scratch, *smooth = rows->below;
  for (int x = 0; x < width; x += BORE_LANES) {
    const uint16_t *at = middle + x;
    const bore_ints outer = bore_load_shorts(at - 2 * width) + bore_load_shorts(at + 2 * width);
    const bore_ints inner = bore_load_shorts(at - width) + bore_load_shorts(at + width);
    const bore_ints centre = bore_load_shorts(at);
    const bore_ints sum = outer + ((inner + centre) << 2) + (centre << 1);
    bore_store(sums + x, __builtin_convertvector(sum, bore_floats));
  }
  for (int x = 0; x < width; x += BORE_LANES) {
    const bore_floats outer = bore_load(sums + x) + bore_load(sums + x + 4);
    const bore_floats inner = bore_load(sums + x + 1) + bore_load(sums + x + 3);
    bore_store(smooth + x, (outer + 4 * inner + 6 * bore_load(sums + x + 2)) * (1.0F / 256));
  }
}

size_t BORE_DEFINE_KERNEL(bore_saddles_in_row)(const bore_smooth_rows *rows, int width,
                                               float least_strength, bore_saddle *saddles) {
  const float least_curvature = least_strength / contrast_per_curvature;
  const bore_floats least = bore_splat(least_curvature * least_curvature);
  const float *above = rows->above, *middle = rows->middle, *below = rows->below;
  size_t count = 0;
  for (int i = 1; i < width - 5; i += BORE_LANES) {
    const bore_floats centre = bore_load(middle + i);
    const bore_floats left = bore_load(middle + i - 1), right = bore_load(middle + i + 1);
    const bore_floats up = bore_load(above + i), down = bore_load(below + i);
    const bore_floats xx = left + right - 2 * centre, yy = up + down - 2 * centre;
    const bore_floats xy = 0.25F * (bore_load(above + i - 1) + bore_load(below + i + 1) -
                                    bore_load(above + i + 1) - bore_load(below + i - 1));
    const bore_floats depth = xy * xy - xx * yy;

    // Newton's step to where the slope vanishes, times `depth`.
    const bore_floats x = 0.5F * (right - left), y = 0.5F * (down - up);
    const bore_floats step_x = yy * x - xy * y, step_y = xx * y - xy * x;
    const bore_floats step = bore_max(bore_abs(step_x), bore_abs(step_y));
    uint32_t found = bore_less_bits(least, depth) & bore_less_bits(step, reach * depth);
    for (; found; found &= found - 1) {
      const int lane = __builtin_ctz(found);
      if (i + lane >= width - 5) break;
      const float cosine = 0.5F * (xx[lane] - yy[lane]), sine = xy[lane];
      const float length = sqrtf(cosine * cosine + sine * sine);
      saddles[count++] = (bore_saddle){.x = (float)(i + lane + 2) + step_x[lane] / depth[lane],
                                       .y = step_y[lane] / depth[lane],
                                       .strength = contrast_per_curvature * sqrtf(depth[lane]),
                                       .axis = {cosine / length, sine / length}};
    }
  }
  return count;
}
