// The responses of many marks at one mount, and of one mark at many rotations.
#ifndef BORE_CALIB_LIDAR_PROBES_H
#define BORE_CALIB_LIDAR_PROBES_H

#include <stdlib.h>

#include "base/sizes.h"
#include "calib/lidar/turns.h"

// Marks of one patch of one scene, in the pixels of its image. Lanes that are not used hold zeros.
typedef struct {
  float at[2][BORE_MAX_LANES], by_motion[2][6][BORE_MAX_LANES];
  float across[2][BORE_MAX_LANES], half_gap[BORE_MAX_LANES];
  float weight[BORE_MAX_LANES], threshold[BORE_EDGE_LEVELS][BORE_MAX_LANES];
  int32_t cue[BORE_MAX_LANES];
  const bore_edge_image *image;
  size_t patch, count;
} bore_probes;

// Sets the contrast between each mark's two rays that counts as half an edge.
BORE_DECLARE_KERNEL(void, bore_find_thresholds, (bore_probes * batch));

// Sums of the weights, and weighted sums of the responses, of their slopes by the motion, and of
// the slopes' products.
typedef struct {
  double weight, score, slope[6], products[6][6];  // Only the lower triangle.
} bore_probe_sums;

BORE_DECLARE_KERNEL(void, bore_sum_probes,
                    (const bore_probes *batches, size_t count, const bore_blend *blend, int level,
                     const double motion[6], bore_probe_sums *sums));

// The coarsest level of an image, by azimuth and elevation. A cell is half a step of the grid.
typedef struct {
  bore_vec2 corner;  // The first cell's angles from the axis, in cells.
  size_t rows, half_width;
  float *grey;      // A row has its even columns first, so pans are neighbours. NaN outside.
  float *contrast;  // That is usual. Only for the even columns of the even rows.
} bore_chart;

static inline size_t bore_chart_place(const bore_chart *chart, size_t column) {
  return column % 2 * chart->half_width + column / 2;
}

// Writes the chart's values at BORE_MAX_LANES pixels of the image. `contrast` may be NULL.
BORE_DECLARE_KERNEL(void, bore_sample_level,
                    (const bore_edge_level *level, const bore_vec2 *pixels, float *grey,
                     float *contrast));

// The steps that move a mark as the grid's greatest roll does.
typedef struct {
  int tilts, pans;
} bore_roll_shift;

enum { BORE_MOST_SHIFT = BORE_TURN_SIDE, BORE_MAP_SIDE = BORE_TURN_SIDE + 2 * BORE_MOST_SHIFT };

// A map has a row for each tilt and a column for each pan, with room for the shifts.
static inline int bore_map_rows(bore_roll_shift shift) {
  return BORE_TURN_SIDE + 2 * abs(shift.tilts);
}

static inline int bore_map_columns(bore_roll_shift shift) {
  return (int)bore_round_up(BORE_TURN_SIDE + 2 * (size_t)abs(shift.pans), BORE_MAX_LANES);
}

// Where a mark's map lies on the chart, in cells from the axis.
typedef struct {
  bore_vec2 first, by_tilt;  // Of its first ray.
  int gap[2];                // To its second.
  bore_roll_shift shift;
  float gain, weight;
  bore_cue cue;
} bore_window;

// Adds the mark's weighted responses to a map.
BORE_DECLARE_KERNEL(void, bore_map_responses,
                    (const bore_chart *chart, const bore_window *window, float *map));

// Adds a map to the scores of all turns.
BORE_DECLARE_KERNEL(void, bore_add_map, (const float *map, bore_roll_shift shift, float *scores));

// These two take whole slabs.
BORE_DECLARE_KERNEL(void, bore_add_scores,
                    (float weight, const float *scores, size_t count, float *sums));
BORE_DECLARE_KERNEL(size_t, bore_highest_score, (const float *scores, size_t count));

#endif
