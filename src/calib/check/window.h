// How far two sensors have strayed from what the rig says of them, by their recent residuals.
#ifndef BORE_CALIB_CHECK_WINDOW_H
#define BORE_CALIB_CHECK_WINDOW_H

#include <boresight/base.h>

// The terms of a change. The first six are as in a covariance of a_from_b, the delay adds to the
// offset in t_a = t_b + offset, and the focal lengths' are shares. Rows may also depend on the
// errors of a gyro, which are fitted and then forgotten.
enum {
  BORE_TERM_SHIFT = 0,
  BORE_TERM_TURN = 3,
  BORE_TERM_DELAY = 6,
  BORE_TERM_FOCAL_A,
  BORE_TERM_FOCAL_B,
  BORE_PAIR_TERMS,
  BORE_TERM_GYRO_BIAS = BORE_PAIR_TERMS,
  BORE_TERM_GYRO_MATRIX = BORE_TERM_GYRO_BIAS + 3,
  BORE_ROW_TERMS = BORE_TERM_GYRO_MATRIX + 6,
};

enum { BORE_WINDOW_BLOCKS = 16, BORE_BLOCK_ROWS = 256, BORE_PAST_WINDOWS = 8 };

// value = by . terms + noise.
typedef struct {
  double value, by[BORE_ROW_TERMS];
} bore_residual_row;

// What one way of comparing sensors says of its rows, in their unit.
typedef struct {
  size_t terms;
  double least_noise;
  double most_noise;  // Beyond it, no small change explains the rows.
  double pattern;     // An error that is the same in every frame, and so never averages out.
} bore_row_model;

typedef struct {
  double matrix[BORE_ROW_TERMS * BORE_ROW_TERMS], vector[BORE_ROW_TERMS];
} bore_normal_sums;

typedef struct {
  bool is_known;
  double mean[BORE_PAIR_TERMS], covariance[BORE_PAIR_TERMS][BORE_PAIR_TERMS];
} bore_pair_change;

typedef enum { BORE_SPAN_RECENT, BORE_SPAN_LONG, BORE_SPANS } bore_time_span;

// All zeros, with a model, is empty.
typedef struct {
  bore_row_model model;
  bore_residual_row rows[BORE_WINDOW_BLOCKS][BORE_BLOCK_ROWS];
  size_t counts[BORE_WINDOW_BLOCKS], closed_blocks;
  double fit[BORE_ROW_TERMS];
  bore_normal_sums past[BORE_PAST_WINDOWS];
  size_t past_count;

  bool is_misfit;
  bore_pair_change changes[BORE_SPANS];
} bore_pair_window;

// How many more rows the open block takes.
size_t bore_pair_window_room(const bore_pair_window *window);

// Leaves out a row that is not finite, or for which there is no room.
void bore_pair_window_add(bore_pair_window *window, const bore_residual_row *row);

// Updates `changes` and `is_misfit`, and opens a new block in place of the oldest.
void bore_pair_window_close_block(bore_pair_window *window);

// Forgets all before the recent span.
void bore_pair_window_forget(bore_pair_window *window);

#endif
