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

BORE_INLINE sample sample_at(const bore_plane *plane, pair at) {
  const bore_ints is_inside = (at.x >= 0) & (at.y >= 0) & (at.x < (float)(plane->width - 1)) &
                              (at.y < (float)(plane->height - 1));
  const bore_ints x = __builtin_convertvector(bore_where(is_inside, at.x), bore_ints);
  const bore_ints y = __builtin_convertvector(bore_where(is_inside, at.y), bore_ints);
  const bore_floats right = bore_where(is_inside, at.x - floats_of(x));
  const bore_floats down = bore_where(is_inside, at.y - floats_of(y));

  // Each word holds two neighbours.
  const bore_ints offsets = 2 * (y * plane->width + x);
  const bore_ints above = bore_gather((const uint8_t *)bore_plane_row(plane, 0), offsets);
  const bore_ints below = bore_gather((const uint8_t *)bore_plane_row(plane, 1), offsets);
  const bore_floats upper_step = floats_of((above >> 16 & 0xffff) - (above & 0xffff));
  const bore_floats lower_step = floats_of((below >> 16 & 0xffff) - (below & 0xffff));
  const bore_floats upper = floats_of(above & 0xffff) + right * upper_step;
  const bore_floats lower = floats_of(below & 0xffff) + right * lower_step;
  return (sample){upper + down * (lower - upper),
                  {upper_step + down * (lower_step - upper_step), lower - upper},
                  is_inside};
}

// Up to about 1 on an edge, and 0 on average and outside the image. It levels off, so that a faint
// edge in an even place counts as much as a strong one, and more than any in foliage. Paint that is
// bright to the LiDAR must be bright in the image; an outline may have either sign.
BORE_INLINE sample respond(const bore_plane *grey, pair at, pair reach, bore_floats threshold,
                           bore_ints is_outline) {
  const float usual_outline = 0.15F;
  const sample ahead = sample_at(grey, (pair){at.x + reach.x, at.y + reach.y});
  const sample behind = sample_at(grey, (pair){at.x - reach.x, at.y - reach.y});
  const bore_ints counts = ahead.is_inside & behind.is_inside & (threshold > 0);
  const bore_floats rise = ahead.value - behind.value;
  const bore_floats per_size =
      bore_where(counts, 1 / bore_sqrt(rise * rise + threshold * threshold));
  const bore_floats paint = rise * per_size;
  const bore_floats paint_by_rise = (1 - paint * paint) * per_size;
  const bore_floats by_rise = bore_select(is_outline, 2 * paint * paint_by_rise, paint_by_rise);
  return (sample){
      bore_where(counts, bore_select(is_outline, paint * paint - usual_outline, paint)),
      {by_rise * (ahead.slope.x - behind.slope.x), by_rise * (ahead.slope.y - behind.slope.y)},
      counts};
}

typedef struct {
  bore_floats score, slope[6], products[6][6];
} lane_sums;

BORE_INLINE void add_probes(const bore_probes *batch, size_t first, const double motion[6],
                            lane_sums *sums) {
  pair at = {bore_load(batch->at[0] + first), bore_load(batch->at[1] + first)}, by_motion[6];
  for (int k = 0; k < 6; k++) {
    by_motion[k].x = bore_load(batch->by_motion[0][k] + first);
    by_motion[k].y = bore_load(batch->by_motion[1][k] + first);
    at.x += (float)motion[k] * by_motion[k].x;
    at.y += (float)motion[k] * by_motion[k].y;
  }
  const pair reach = {bore_load(batch->reach[0] + first), bore_load(batch->reach[1] + first)};
  const sample response = respond(batch->grey, at, reach, bore_load(batch->threshold + first),
                                  bore_load_ints(batch->cue + first) == (int32_t)BORE_CUE_DEPTH);
  const bore_floats weight = bore_load(batch->weight + first);
  bore_floats slope[6];
  sums->score += weight * response.value;
#pragma GCC unroll 6
  for (int i = 0; i < 6; i++) {
    slope[i] = response.slope.x * by_motion[i].x + response.slope.y * by_motion[i].y;
    sums->slope[i] += weight * slope[i];
#pragma GCC unroll 6
    for (int j = 0; j <= i; j++) sums->products[i][j] += weight * slope[i] * slope[j];
  }
}

void BORE_DEFINE_KERNEL(bore_sum_probes)(const bore_probes *batches, size_t count,
                                         const double motion[6], bore_probe_sums *sums) {
  lane_sums lanes = {0};
  for (const bore_probes *batch = batches; batch < batches + count; batch++) {
    for (size_t first = 0; first < batch->count; first += BORE_LANES)
      add_probes(batch, first, motion, &lanes);
  }
  sums->score = bore_sum_of_lanes(lanes.score);
  for (int i = 0; i < 6; i++) {
    sums->slope[i] = bore_sum_of_lanes(lanes.slope[i]);
    for (int j = 0; j <= i; j++) sums->products[i][j] = bore_sum_of_lanes(lanes.products[i][j]);
  }
}

enum { MAP_SIDE = BORE_TURN_SIDE + 2 * BORE_MOST_SHIFT, MAP_STRIDE = MAP_SIDE + BORE_LANES - 1 };

BORE_INLINE pair in_plane(const bore_plane *plane, pair pixel) {
  const float per_scale = (float)(1 / plane->scale);
  return (pair){(pixel.x + 0.5F) * per_scale - 0.5F, (pixel.y + 0.5F) * per_scale - 0.5F};
}

// As bore_edge_threshold() has it.
BORE_INLINE bore_floats threshold_at(const bore_mark_places *places, pair pixel) {
  const bore_edge_level *level = places->level;
  const pair at = in_plane(&level->contrast, pixel);
  const sample usual =
      sample_at(&level->contrast, (pair){bore_where(at.x > 0, at.x), bore_where(at.y > 0, at.y)});
  return bore_where(usual.is_inside,
                    bore_edge_gain(level, places->mark) * (usual.value + level->least_contrast));
}

BORE_INLINE void map_columns(const bore_mark_places *places, int first, float (*map)[MAP_STRIDE]) {
  const int rows_a_threshold = 3;
  const bore_plane *grey = &places->level->grey;
  const bore_vec2 step = bore_edge_reach(places->level, places->mark);
  const pair reach = {bore_splat((float)step.x), bore_splat((float)step.y)};
  const bore_ints is_outline = (bore_ints){0} - (places->mark->cue == BORE_CUE_DEPTH);
  const float weight = (float)places->mark->weight;
  const float down_x = (float)places->by_row.x, down_y = (float)places->by_row.y;

  const bore_floats columns = floats_of(first + bore_lane_numbers());
  pair pixel = {(float)places->first_px.x + columns * (float)places->by_column.x,
                (float)places->first_px.y + columns * (float)places->by_column.y};
  bore_floats threshold = {0};
  for (int row = 0; row < places->rows; row++) {
    const pair next = {pixel.x + down_x, pixel.y + down_y};
    if (row % rows_a_threshold == 0) threshold = threshold_at(places, next);
    const sample response = respond(grey, in_plane(grey, pixel), reach, threshold, is_outline);
    bore_store(map[row] + first, weight * response.value);
    pixel = next;
  }
}

BORE_INLINE void add_scaled(float weight, const float *values, int count, float *sums) {
  int i = 0;
  for (; i + BORE_LANES <= count; i += BORE_LANES)
    bore_store(sums + i, bore_load(sums + i) + weight * bore_load(values + i));
  for (; i < count; i++) sums[i] += weight * values[i];
}

void BORE_DEFINE_KERNEL(bore_score_turns)(const bore_mark_places *places, float *scores) {
  float map[MAP_SIDE][MAP_STRIDE];
  for (int first = 0; first < places->columns; first += BORE_LANES) map_columns(places, first, map);
  for (int roll = 0; roll < BORE_TURN_ROLLS; roll++) {
    for (int tilt = 0; tilt < BORE_TURN_SIDE; tilt++, scores += BORE_TURN_SIDE)
      add_scaled(1, map[places->tops[roll] + tilt] + places->lefts[roll], BORE_TURN_SIDE, scores);
  }
}

void BORE_DEFINE_KERNEL(bore_add_turn_scores)(float weight, const float *scores, float *sums) {
  add_scaled(weight, scores, BORE_TURNS, sums);
}
