#include "solve/minimize.h"

#include <math.h>
#include <string.h>

#include "math/cholesky.h"

static bore_normal_equations take_equations(bore_arena *arena, size_t n) {
  bore_normal_equations equations = {.gradient = BORE_NEW(arena, double, n)};
  equations.information = BORE_NEW(arena, double, n *n);
  return equations;
}

// Writes the damped step, and returns the fall in cost that it promises; NaN if there is no step.
// Each parameter is damped by its own information, so units do not matter.
static double propose_step(size_t n, const bore_normal_equations *at, double damping,
                           double *factor, double *step) {
  memcpy(factor, at->information, n * n * sizeof *factor);
  for (size_t i = 0; i < n; i++) {
    double *diagonal = factor + i * n + i;
    *diagonal = *diagonal > 0 ? *diagonal * (1 + damping) : 1;  // Holds what nothing measures.
    step[i] = -at->gradient[i];
  }
  if (!bore_cholesky_factor(n, factor)) return NAN;
  bore_cholesky_solve(n, factor, step);
  double promised = 0;
  for (size_t i = 0; i < n; i++) {
    promised += step[i] * (damping * at->information[i * n + i] * step[i] - at->gradient[i]);
  }
  return promised;
}

bool bore_minimize(const bore_problem *problem, bore_arena *arena, void *state) {
  const size_t n = problem->size;
  const bore_arena_mark scratch = arena->top;
  bore_normal_equations current = take_equations(arena, n), trial = take_equations(arena, n);
  double *factor = BORE_NEW(arena, double, n *n), *step = BORE_NEW(arena, double, n);
  void *moved = bore_arena_take(arena, 1, problem->state_bytes);
  if (arena->exhausted) return false;

  problem->linearize(problem->context, state, &current);
  double damping = 1e-4;
  for (int steps = 0; steps < problem->max_steps; steps++) {
    const double promised = propose_step(n, &current, damping, factor, step);
    if (isnan(promised)) {
      damping *= 10;
      continue;
    }
    problem->retract(problem->context, state, step, moved);
    if (promised <= problem->least_gain * current.cost) {
      memcpy(state, moved, problem->state_bytes);
      break;
    }
    problem->linearize(problem->context, moved, &trial);
    if (!(trial.cost < current.cost)) {
      damping = fmax(10 * damping, 1e-2);
      continue;
    }
    memcpy(state, moved, problem->state_bytes);
    const bore_normal_equations spare = current;
    current = trial;
    trial = spare;
    damping /= 10;
  }
  bore_arena_rewind(arena, scratch);
  return true;
}
