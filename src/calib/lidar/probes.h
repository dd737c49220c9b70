// The responses of many marks at one mount, and of one mark at many rotations.
#ifndef BORE_CALIB_LIDAR_PROBES_H
#define BORE_CALIB_LIDAR_PROBES_H

#include "calib/lidar/turns.h"

// Marks of one scene, in the pixels of one level. Lanes that are not used hold zeros.
typedef struct {
  float at[2][BORE_MAX_LANES], reach[2][BORE_MAX_LANES], by_motion[2][6][BORE_MAX_LANES];
  float weight[BORE_MAX_LANES], threshold[BORE_MAX_LANES];
  int32_t cue[BORE_MAX_LANES];
  const bore_plane *grey;
  size_t count;
} bore_probes;

// Weighted sums of the responses, of their slopes by the motion, and of the slopes' products.
typedef struct {
  double score, slope[6], products[6][6];  // Only the lower triangle.
} bore_probe_sums;

BORE_DECLARE_KERNEL(void, bore_sum_probes,
                    (const bore_probes *batches, size_t count, const double motion[6],
                     bore_probe_sums *sums));

enum { BORE_MOST_SHIFT = 2 * BORE_TURN_REACH };

// A mark's places in the image, in rows of tilt and columns of pan.
typedef struct {
  const bore_mark *mark;
  const bore_edge_level *level;
  bore_vec2 first_px, by_row, by_column;
  int rows, columns;
  int tops[BORE_TURN_ROLLS], lefts[BORE_TURN_ROLLS];  // Where each roll's grid lies among them.
} bore_mark_places;

// Adds the mark's weighted response to the score of each of the grid's turns.
BORE_DECLARE_KERNEL(void, bore_score_turns, (const bore_mark_places *places, float *scores));

// Adds a multiple of the score of each turn to its sum.
BORE_DECLARE_KERNEL(void, bore_add_turn_scores, (float weight, const float *scores, float *sums));

#endif
