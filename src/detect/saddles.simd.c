#include "detect/saddles.h"
#include "base/lanes.h"

// A corner of contrast 1, blurred by a Gaussian of variance v, has a curvature of 1 / (pi v).
static const float contrast_per_curvature = 6;

// A saddle counts for a pixel if Newton's step to it is shorter than this. The step overshoots, and
// most of all for a sharp corner midway between four pixels.
static const float longest_step = 0.85F;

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
    uint32_t found = bore_less_bits(least, depth) & bore_less_bits(step, longest_step * depth);
    for (; found; found &= found - 1) {
      const int lane = __builtin_ctz(found);
      if (i + lane >= width - 5) break;
      const float cosine = 0.5F * (xx[lane] - yy[lane]), sine = xy[lane];
      const float length = sqrtf(cosine * cosine + sine * sine);
      const float shortened = 1 / (depth[lane] + 0.5F * step[lane]);
      saddles[count++] = (bore_saddle){.x = (float)(i + lane + 2) + shortened * step_x[lane],
                                       .y = shortened * step_y[lane],
                                       .strength = contrast_per_curvature * sqrtf(depth[lane]),
                                       .axis = {cosine / length, sine / length}};
    }
  }
  return count;
}

size_t BORE_DEFINE_KERNEL(bore_nearest_opposites)(const bore_saddles *saddles,
                                                  bore_saddle_range range,
                                                  const bore_saddle *centre, float reach,
                                                  const bore_saddle **opposites) {
  const bore_saddle_columns *of = &saddles->columns;
  float nearest[BORE_MOST_OPPOSITES], limit = reach * reach;  // Squares of distances.
  size_t count = 0;
  for (size_t i = range.first; i < range.end; i += BORE_LANES) {
    const bore_floats dx = bore_load(of->x + i) - centre->x, dy = bore_load(of->y + i) - centre->y;
    const bore_floats squares = dx * dx + dy * dy, strengths = bore_load(of->strength + i);
    const bore_floats turn =
        bore_load(of->cosine + i) * centre->axis[0] + bore_load(of->sine + i) * centre->axis[1];
    const bore_ints are_opposite =
        (turn < -0.6F) & (strengths < 2 * centre->strength) & (2 * strengths > centre->strength);
    for (uint32_t found = bore_mask_bits(are_opposite & (squares < limit)); found;
         found &= found - 1) {
      const int lane = __builtin_ctz(found);
      if (squares[lane] >= limit) continue;
      count += count < BORE_MOST_OPPOSITES;
      size_t place = count - 1;
      for (; place > 0 && nearest[place - 1] > squares[lane]; place--) {
        nearest[place] = nearest[place - 1];
        opposites[place] = opposites[place - 1];
      }
      nearest[place] = squares[lane];
      opposites[place] = &saddles->all[i + (size_t)lane];
      if (count == BORE_MOST_OPPOSITES) limit = nearest[count - 1];
    }
  }
  return count;
}
