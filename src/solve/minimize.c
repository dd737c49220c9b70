#include "solve/minimize.h"

#include <math.h>
#include <string.h>

// A step that leaves less than this share of its gain to the next has hardly changed the
// information.
static const double LINEAR_SHARE = 3e-3;

static bore_normal_equations take_equations(bore_arena *arena, const bore_envelope *shape) {
  bore_normal_equations equations = {.gradient = BORE_NEW(arena, double, shape->size)};
  equations.information = BORE_NEW(arena, double, bore_envelope_entries(shape));
  return equations;
}

// Each parameter is damped by its own information, so units do not matter.
static bool factor_damped(const bore_problem *problem, bore_arena *arena, double damping,
                          double *matrix) {
  const bore_envelope shape = bore_envelope_of(problem);
  for (size_t i = 0; i < shape.size; i++) {
    double *diagonal = matrix + bore_envelope_row(&shape, i) + i;
    *diagonal = *diagonal > 0 ? *diagonal * (1 + damping) : 1;  // Holds what nothing measures.
  }
  return bore_envelope_factor(&shape, problem->simd, arena, matrix);
}

// Writes the damped step, and returns the fall in cost that it promises; NaN if there is no step.
static double propose_step(const bore_problem *problem, bore_arena *arena,
                           const bore_normal_equations *at, double damping, double *factor,
                           double *step) {
  const bore_envelope shape = bore_envelope_of(problem);
  memcpy(factor, at->information, bore_envelope_entries(&shape) * sizeof *factor);
  if (!factor_damped(problem, arena, damping, factor)) return NAN;
  for (size_t i = 0; i < shape.size; i++) step[i] = -at->gradient[i];
  bore_envelope_solve(&shape, factor, step);
  double promised = 0;
  for (size_t i = 0; i < shape.size; i++) {
    const double diagonal = at->information[bore_envelope_row(&shape, i) + i];
    promised += step[i] * (damping * diagonal * step[i] - at->gradient[i]);
  }
  return promised;
}

// Writes the step from `state` by `factor`, which is that of the state before, and returns the fall
// in cost that it promises. `at` gets the cost and the gradient.
static double propose_cheaply(const bore_problem *problem, const void *state, const double *factor,
                              bore_normal_equations *at, double *step) {
  const bore_envelope shape = bore_envelope_of(problem);
  problem->linearize(problem->context, state, at);
  for (size_t i = 0; i < shape.size; i++) step[i] = -at->gradient[i];
  bore_envelope_solve(&shape, factor, step);
  double promised = 0;
  for (size_t i = 0; i < shape.size; i++) promised -= step[i] * at->gradient[i];
  return promised;
}

bool bore_minimize(const bore_problem *problem, bore_arena *arena, void *state) {
  const bore_envelope shape = bore_envelope_of(problem);
  const bore_arena_mark scratch = arena->top;
  bore_normal_equations current = take_equations(arena, &shape);
  bore_normal_equations trial = take_equations(arena, &shape);
  double *factor = BORE_NEW(arena, double, bore_envelope_entries(&shape));
  double *step = BORE_NEW(arena, double, shape.size);
  void *moved = bore_arena_take(arena, 1, problem->state_bytes);
  if (arena->exhausted) return false;

  problem->linearize(problem->context, state, &current);
  const double first_damping = problem->first_damping > 0 ? problem->first_damping : 1e-4;
  double damping = first_damping;
  for (int steps = 0; steps < problem->max_steps; steps++) {
    const double promised = propose_step(problem, arena, &current, damping, factor, step);
    if (isnan(promised)) {
      damping *= 10;
      continue;
    }
    problem->retract(problem->context, state, step, moved);
    if (promised <= problem->least_gain * current.cost) {
      memcpy(state, moved, problem->state_bytes);
      break;
    }
    if (problem->starts_near && steps == 0) {
      bore_normal_equations at = {.gradient = trial.gradient};
      const double left = propose_cheaply(problem, moved, factor, &at, step);
      if (at.cost < current.cost &&
          left <= fmin(problem->least_gain * at.cost, LINEAR_SHARE * promised)) {
        problem->retract(problem->context, moved, step, state);
        break;
      }
    }
    problem->linearize(problem->context, moved, &trial);
    if (!(trial.cost < current.cost)) {
      damping = fmax(10 * damping, 100 * first_damping);
      continue;
    }
    memcpy(state, moved, problem->state_bytes);
    const bore_normal_equations spare = current;
    current = trial;
    trial = spare;
    damping /= 10;
  }
  bore_arena_rewind(arena, scratch);
  return !arena->exhausted;
}

bool bore_border_covariance(const bore_problem *problem, bore_arena *arena, const void *state,
                            size_t count, double *covariance) {
  const bore_envelope shape = bore_envelope_of(problem);
  const bore_arena_mark scratch = arena->top;
  bore_normal_equations at = take_equations(arena, &shape);
  if (arena->exhausted) return false;

  problem->linearize(problem->context, state, &at);
  bool is_regular = true;
  for (size_t i = shape.size - count; i < shape.size; i++) {
    is_regular &= at.information[bore_envelope_row(&shape, i) + i] > 0;
  }
  is_regular = is_regular && factor_damped(problem, arena, 0, at.information);
  if (is_regular) bore_envelope_invert_last(&shape, at.information, count, covariance);
  bore_arena_rewind(arena, scratch);
  return is_regular;
}
