// The one Levenberg-Marquardt. A problem adds up its own normal equations, and says how a step
// moves its state, so states may be poses or anything else that is not a plain vector.
#ifndef BORE_SOLVE_MINIMIZE_H
#define BORE_SOLVE_MINIMIZE_H

#include "base/arena.h"
#include "math/envelope.h"

// After a step s the cost is about cost + 2 gradient's + s' information s.
typedef struct {
  double cost;
  double *gradient;
  double *information;  // By rows, as math/envelope.h stores them. Only the lower triangle is read.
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

  // The rest may be left zero, as it is for a small dense problem.
  bore_chain chain;  // The unknowns that come first, if the information is an envelope.
  bore_simd simd;
  // Of each unknown's information; 1e-4 if zero. Less suits a good start in a narrow valley.
  double first_damping;
  // Whether the first step may well be all but the last. The second is then tried with the first's
  // factor, for which linearize() must accept a NULL information.
  bool starts_near;
} bore_problem;

static inline bore_envelope bore_envelope_of(const bore_problem *problem) {
  return (bore_envelope){problem->size, problem->chain};
}

// Lowers the cost from `state`. False if out of memory.
bool bore_minimize(const bore_problem *problem, bore_arena *arena, void *state);

// Writes the inverse of the information at `state` among the last `count` unknowns, which lie in
// the border: their covariance, if the residuals have unit variance. False if the information is
// singular, or if memory ran out.
bool bore_border_covariance(const bore_problem *problem, bore_arena *arena, const void *state,
                            size_t count, double *covariance);

#endif
