#include "calib/lidar/probes.h"

#include "base/lanes.h"

typedef struct {
  bore_floats x, y;
} pair;

// A bilinear sample and its derivatives. They mean nothing outside the plane.
typedef struct {
  bore_floats value;
  pair slope;
  bore_ints is_inside;
} sample;

BORE_INLINE bore_floats floats_of(bore_ints values) {
  return __builtin_convertvector(values, bore_floats);
}

// A sample is taken in three steps, so that many can go through each together.
typedef struct {
  bore_floats right, down;
  bore_ints is_inside;
  int32_t places[BORE_LANES];
  int32_t above[BORE_LANES], below[BORE_LANES];  // Each word holds two neighbours.
} spot;

BORE_INLINE void locate(const bore_plane *plane, pair at, spot *found) {
  const bore_ints is_inside = (at.x >= 0) & (at.y >= 0) & (at.x < (float)(plane->width - 1)) &
                              (at.y < (float)(plane->height - 1));
  const bore_ints x = __builtin_convertvector(bore_where(is_inside, at.x), bore_ints);
  const bore_ints y = __builtin_convertvector(bore_where(is_inside, at.y), bore_ints);
  found->right = bore_where(is_inside, at.x - floats_of(x));
  found->down = bore_where(is_inside, at.y - floats_of(y));
  found->is_inside = is_inside;
  bore_store_ints(found->places, y * plane->width + x);
}

// Plain loads are quicker here than the instruction that gathers.
BORE_INLINE void fetch(const bore_plane *plane, spot *at) {
  const uint16_t *above = bore_plane_row(plane, 0), *below = bore_plane_row(plane, 1);
#pragma GCC unroll 16
  for (int lane = 0; lane < BORE_LANES; lane++) {
    const int32_t place = at->places[lane];
    memcpy(at->above + lane, above + place, sizeof *at->above);
    memcpy(at->below + lane, below + place, sizeof *at->below);
  }
}

BORE_INLINE sample interpolate(const spot *at) {
  const bore_ints above = bore_load_ints(at->above), below = bore_load_ints(at->below);
  const bore_floats upper_step = floats_of((above >> 16 & 0xffff) - (above & 0xffff));
  const bore_floats lower_step = floats_of((below >> 16 & 0xffff) - (below & 0xffff));
  const bore_floats upper = floats_of(above & 0xffff) + at->right * upper_step;
  const bore_floats lower = floats_of(below & 0xffff) + at->right * lower_step;
  return (sample){upper + at->down * (lower - upper),
                  {upper_step + at->down * (lower_step - upper_step), lower - upper},
                  at->is_inside};
}

BORE_INLINE sample sample_at(const bore_plane *plane, pair at) {
  spot found;
  locate(plane, at, &found);
  fetch(plane, &found);
  return interpolate(&found);
}

BORE_INLINE pair in_plane(const bore_plane *plane, pair pixel) {
  const float per_scale = (float)(1 / plane->scale);
  return (pair){(pixel.x + 0.5F) * per_scale - 0.5F, (pixel.y + 0.5F) * per_scale - 0.5F};
}

// Zero outside the image.
BORE_INLINE bore_floats usual_contrast(const bore_edge_level *level, pair pixel) {
  const pair at = in_plane(&level->contrast, pixel);
  const sample usual =
      sample_at(&level->contrast, (pair){bore_where(at.x > 0, at.x), bore_where(at.y > 0, at.y)});
  return bore_where(usual.is_inside, usual.value + level->least_contrast);
}

typedef struct {
  bore_floats value, by_rise;
} response;

// Up to about 1 on an edge, and 0 on average and where it does not count. It levels off, so that a
// faint edge in an even place counts as much as a strong one, and more than any in foliage. Paint
// that is bright to the LiDAR must be bright in the image; an outline may have either sign.
BORE_INLINE response respond(bore_floats rise, bore_floats threshold, bore_ints is_outline,
                             bore_ints counts) {
  const float usual_outline = 0.15F;
  counts &= threshold > 0;
  const bore_floats per_size =
      bore_where(counts, 1 / bore_sqrt(rise * rise + threshold * threshold));
  const bore_floats paint = rise * per_size;
  const bore_floats paint_by_rise = (1 - paint * paint) * per_size;
  return (response){
      bore_where(counts, bore_select(is_outline, paint * paint - usual_outline, paint)),
      bore_select(is_outline, 2 * paint * paint_by_rise, paint_by_rise)};
}

// As bore_edge_reach() has it.
BORE_INLINE bore_floats reach_of(const bore_probes *batch, size_t first, const bore_plane *grey) {
  return bore_max(bore_load(batch->half_gap + first) * (float)(1 / grey->scale), bore_splat(1));
}

void BORE_DEFINE_KERNEL(bore_find_thresholds)(bore_probes *batch) {
  for (size_t first = 0; first < batch->count; first += BORE_LANES) {
    const pair pixel = {bore_load(batch->at[0] + first), bore_load(batch->at[1] + first)};
    for (int i = 0; i < BORE_EDGE_LEVELS; i++) {
      const bore_edge_level *level = batch->image->levels + i;
      const bore_floats gain = BORE_EDGE_GAIN * bore_sqrt(reach_of(batch, first, &level->grey));
      bore_store(batch->threshold[i] + first, gain * usual_contrast(level, pixel));
    }
  }
}

typedef struct {
  bore_floats weight, score, slope[6], products[6][6];
} lane_sums;

typedef struct {
  int level;
  float motion[6], cues[BORE_CUES];
} probing;

// A vector of marks on its way through the steps.
typedef struct {
  const bore_probes *batch;
  size_t first;
  const bore_plane *grey;
  spot ahead, behind;
} flight;

BORE_INLINE void locate_rays(const bore_probes *batch, size_t first, const probing *how,
                             flight *marks) {
  marks->batch = batch;
  marks->first = first;
  marks->grey = &batch->image->levels[how->level].grey;
  pair pixel = {bore_load(batch->at[0] + first), bore_load(batch->at[1] + first)};
  for (int k = 0; k < 6; k++) {
    pixel.x += how->motion[k] * bore_load(batch->by_motion[0][k] + first);
    pixel.y += how->motion[k] * bore_load(batch->by_motion[1][k] + first);
  }
  const pair at = in_plane(marks->grey, pixel);
  const bore_floats length = reach_of(batch, first, marks->grey);
  const pair reach = {length * bore_load(batch->across[0] + first),
                      length * bore_load(batch->across[1] + first)};
  locate(marks->grey, (pair){at.x + reach.x, at.y + reach.y}, &marks->ahead);
  locate(marks->grey, (pair){at.x - reach.x, at.y - reach.y}, &marks->behind);
}

BORE_INLINE void add_responses(const flight *marks, const probing *how, lane_sums *sums) {
  const bore_probes *batch = marks->batch;
  const size_t first = marks->first;
  const sample ahead = interpolate(&marks->ahead), behind = interpolate(&marks->behind);
  const bore_ints is_outline = bore_load_ints(batch->cue + first) == (int32_t)BORE_CUE_DEPTH;
  const response found =
      respond(ahead.value - behind.value, bore_load(batch->threshold[how->level] + first),
              is_outline, ahead.is_inside & behind.is_inside);

  const bore_floats by_step = found.by_rise * (float)(1 / marks->grey->scale);
  const pair by_pixel = {by_step * (ahead.slope.x - behind.slope.x),
                         by_step * (ahead.slope.y - behind.slope.y)};
  const bore_floats weight = bore_load(batch->weight + first) *
                             bore_select(is_outline, bore_splat(how->cues[BORE_CUE_DEPTH]),
                                         bore_splat(how->cues[BORE_CUE_INTENSITY]));
  bore_floats slope[6];
  sums->weight += weight;
  sums->score += weight * found.value;
#pragma GCC unroll 6
  for (int i = 0; i < 6; i++) {
    slope[i] = by_pixel.x * bore_load(batch->by_motion[0][i] + first) +
               by_pixel.y * bore_load(batch->by_motion[1][i] + first);
    sums->slope[i] += weight * slope[i];
#pragma GCC unroll 6
    for (int j = 0; j <= i; j++) sums->products[i][j] += weight * slope[i] * slope[j];
  }
}

static void land(flight *all, size_t count, const probing *how, lane_sums *restrict sums) {
  for (flight *marks = all; marks < all + count; marks++) {
    fetch(marks->grey, &marks->ahead);
    fetch(marks->grey, &marks->behind);
  }
  for (size_t i = 0; i < count; i++) add_responses(all + i, how, sums);
}

void BORE_DEFINE_KERNEL(bore_sum_probes)(const bore_probes *batches, size_t count,
                                         const bore_blend *blend, int level, const double motion[6],
                                         bore_probe_sums *sums) {
  probing how = {.level = level};
  for (int k = 0; k < 6; k++) how.motion[k] = (float)motion[k];
  for (bore_cue cue = 0; cue < BORE_CUES; cue++) how.cues[cue] = (float)blend->cues[cue];
  enum { AT_ONCE = 16 };
  flight flights[AT_ONCE];
  size_t flying = 0;
  lane_sums lanes = {0};
  for (const bore_probes *batch = batches; batch < batches + count; batch++) {
    if (blend->skips[batch->patch]) continue;
    for (size_t first = 0; first < batch->count; first += BORE_LANES) {
      locate_rays(batch, first, &how, flights + flying++);
      if (flying < AT_ONCE) continue;
      land(flights, flying, &how, &lanes);
      flying = 0;
    }
  }
  land(flights, flying, &how, &lanes);
  sums->weight = bore_sum_of_lanes(lanes.weight);
  sums->score = bore_sum_of_lanes(lanes.score);
  for (int i = 0; i < 6; i++) {
    sums->slope[i] = bore_sum_of_lanes(lanes.slope[i]);
    for (int j = 0; j <= i; j++) sums->products[i][j] = bore_sum_of_lanes(lanes.products[i][j]);
  }
}

void BORE_DEFINE_KERNEL(bore_sample_level)(const bore_edge_level *level, const bore_vec2 *pixels,
                                           float *grey, float *contrast) {
  for (int first = 0; first < BORE_MAX_LANES; first += BORE_LANES) {
    float x[BORE_LANES], y[BORE_LANES];
    for (int lane = 0; lane < BORE_LANES; lane++) {
      x[lane] = (float)pixels[first + lane].x;
      y[lane] = (float)pixels[first + lane].y;
    }
    const pair pixel = {bore_load(x), bore_load(y)};
    const sample found = sample_at(&level->grey, in_plane(&level->grey, pixel));
    bore_store(grey + first, bore_select(found.is_inside, found.value, bore_splat(NAN)));
    if (contrast) bore_store(contrast + first, usual_contrast(level, pixel));
  }
}

void BORE_DEFINE_KERNEL(bore_map_responses)(const bore_chart *chart, const bore_window *window,
                                            float *map) {
  const int rows = bore_map_rows(window->shift), columns = bore_map_columns(window->shift);
  const bore_ints is_outline = (bore_ints){0} - (window->cue == BORE_CUE_DEPTH);
  const float gain = window->gain, weight = window->weight;
  const size_t half = chart->half_width;
  // With half a cell more, so that cutting off the fraction rounds.
  bore_vec2 at = {window->first.x - chart->corner.x + 0.5, window->first.y - chart->corner.y + 0.5};
  for (int row = 0; row < rows; row++, map += columns) {
    const int x = (int)at.x, far_x = x + window->gap[0];
    const int y = (int)at.y, far_y = y + window->gap[1];
    const float *behind = chart->grey + 2 * half * y + bore_chart_place(chart, x);
    const float *ahead = chart->grey + 2 * half * far_y + bore_chart_place(chart, far_x);
    const float *contrast = chart->contrast + half * ((y + far_y) / 4) + (x + far_x) / 4;
    for (int i = 0; i < columns; i += BORE_LANES) {
      const bore_floats rise = bore_load(ahead + i) - bore_load(behind + i);
      const bore_ints is_inside = bore_abs(rise) < INFINITY;
      const response found = respond(rise, gain * bore_load(contrast + i), is_outline, is_inside);
      bore_store(map + i, bore_load(map + i) + weight * found.value);
    }
    at = bore_vec2_add(at, 1, window->by_tilt);
  }
}

BORE_INLINE void add_scaled(float weight, const float *values, size_t count, float *sums) {
#pragma GCC unroll 4
  for (size_t i = 0; i < count; i += BORE_LANES) {
    bore_store(sums + i, bore_load(sums + i) + weight * bore_load(values + i));
  }
}

// Where a roll's slab starts along a side of the map, to the nearest step.
BORE_INLINE int slab_start(int shift, int roll) {
  const int middle = BORE_TURN_ROLLS / 2;
  return (abs(shift) * middle + shift * (roll - middle) + middle / 2) / middle;
}

void BORE_DEFINE_KERNEL(bore_add_map)(const float *map, bore_roll_shift shift, float *scores) {
  const int columns = bore_map_columns(shift);
  for (int roll = 0; roll < BORE_TURN_ROLLS; roll++) {
    const int first = slab_start(shift.tilts, roll) * columns + slab_start(shift.pans, roll);
    const float *row = map + first;
    for (int tilt = 0; tilt < BORE_TURN_SIDE; tilt++, row += columns, scores += BORE_TURN_SIDE) {
      add_scaled(1, row, BORE_TURN_SIDE, scores);
    }
  }
}

void BORE_DEFINE_KERNEL(bore_add_scores)(float weight, const float *scores, size_t count,
                                         float *sums) {
  add_scaled(weight, scores, count, sums);
}

size_t BORE_DEFINE_KERNEL(bore_highest_score)(const float *scores, size_t count) {
  bore_floats most = bore_load(scores);
  for (size_t i = 0; i < count; i += BORE_LANES) most = bore_max(most, bore_load(scores + i));
  const float top = bore_max_of_lanes(most);
  for (size_t i = 0; i < count; i += BORE_LANES) {
    const uint32_t bits = bore_mask_bits(bore_load(scores + i) == top);
    if (bits) return i + (size_t)__builtin_ctz(bits);
  }
  return 0;
}
