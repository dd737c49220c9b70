// The one Levenberg-Marquardt. A problem adds up its own normal equations, and says how a step
// moves its state, so states may be poses or anything else that is not a plain vector.
#ifndef BORE_SOLVE_MINIMIZE_H
#define BORE_SOLVE_MINIMIZE_H

#include "base/arena.h"

// After a step s the cost is about cost + 2 gradient's + s' information s.
typedef struct {
  double cost;
  double *gradient;
  double *information;  // By rows. Only the lower triangle is read.
} bore_normal_equations;

typedef struct {
  size_t size;         // Of a step.
  size_t state_bytes;  // States are copied as bytes.
  void *context;
  void (*linearize)(void *context, const void *state, bore_normal_equations *equations);
  void (*retract)(void *context, const void *state, const double *step, void *moved);

  int max_steps;
  // A step that promises less than this share of the cost is the last, and is taken untested.
  double least_gain;
} bore_problem;

// Lowers the cost from `state`. False if out of memory.
bool bore_minimize(const bore_problem *problem, bore_arena *arena, void *state);

#endif
