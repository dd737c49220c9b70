// The most likely state under Student's t noise, whose size in each channel is learnt from the
// gaps.
#ifndef BORE_CALIB_MOUNT_FIT_H
#define BORE_CALIB_MOUNT_FIT_H

#include "calib/mount/loop.h"
#include "solve/minimize.h"
#include "solve/uncertainty.h"

typedef struct {
  bore_mount_state state;
  bore_loop_noise noise;
  double noise_freedom;  // The degrees of freedom behind the least certain sigma.

  bool fits_delay, fits_scale;
  bore_directions directions;  // Of the mount. The free ones are held where they are.
} bore_mount_fit;

// Over whole steps, and symmetric.
typedef struct {
  double m[BORE_STEP_SIZE][BORE_STEP_SIZE];
} bore_step_matrix;

// The normal equations of solve/minimize.h.
typedef struct {
  double cost;
  double gradient[BORE_STEP_SIZE];
  bore_step_matrix information;
} bore_mount_sums;

// Reweighting overstates the curvature of Student's t. This factor undoes that in a covariance.
#define BORE_MOUNT_WEIGHTING 1.25

// The weight of a loop whose gap has this square, and whether the loop counts as wrong.
double bore_loop_weight(double square);
bool bore_loop_is_wrong(double square);

// Adds weight * by_step by_step' to the lower triangle.
void bore_step_matrix_add(bore_step_matrix *sum, double weight, const bore_loop_rows *rows);
void bore_step_matrix_mirror(bore_step_matrix *matrix);

// Of `count` loops from `first`, with nothing held and no prior.
bore_mount_sums bore_mount_sum(const bore_loops *loops, size_t first, size_t count,
                               const bore_mount_fit *fit);

// The inverse of the loops' information among what is fitted, and zero for what is held.
bore_step_matrix bore_mount_invert(const bore_loops *loops, const bore_mount_fit *fit,
                                   const bore_step_matrix *information);

// The step that this inverse gives for a gradient.
void bore_mount_solve(const bore_loops *loops, const bore_mount_fit *fit,
                      const bore_step_matrix *information, const double gradient[BORE_STEP_SIZE],
                      double step[BORE_STEP_SIZE]);

// The least-squares problem at the fit's noise, whose state is a bore_mount_state.
typedef struct {
  const bore_loops *loops;
  const bore_mount_fit *fit;
} bore_mount_task;

bore_problem bore_mount_problem(bore_mount_task *task);

// Hands sums to the solver, without what the fit holds. For problems that have their own cost.
void bore_mount_write_equations(const bore_mount_task *task, bore_mount_sums sums,
                                bore_normal_equations *equations);

// Moves the state at fixed noise, until steps are a small part of a sigma. False if out of memory.
bool bore_mount_refine(const bore_loops *loops, bore_arena *arena, bore_mount_fit *fit);

#endif
