#include "support/derivatives.h"

#include "support/check.h"

static bore_normal_equations linearized(const bore_problem *problem, const void *state,
                                        bore_arena *arena) {
  const bore_envelope shape = bore_envelope_of(problem);
  bore_normal_equations equations = {0, BORE_NEW(arena, double, shape.size),
                                     BORE_NEW(arena, double, bore_envelope_entries(&shape))};
  assert_false(arena->exhausted);
  problem->linearize(problem->context, state, &equations);
  return equations;
}

// At or below the diagonal.
static double entry(const bore_problem *problem, const double *information, size_t i, size_t j) {
  const bore_envelope shape = bore_envelope_of(problem);
  return j < bore_envelope_first(&shape, i) ? 0 : information[bore_envelope_row(&shape, i) + j];
}

// The cost after a step of `along_i` in parameter i and `along_j` in parameter j.
static double cost_after(const bore_problem *problem, const void *state, size_t i, double along_i,
                         size_t j, double along_j) {
  bore_arena arena = {0};
  double *step = BORE_NEW_ZEROS(&arena, double, problem->size);
  void *moved = bore_arena_take(&arena, 1, problem->state_bytes);
  step[i] += along_i;
  step[j] += along_j;
  problem->retract(problem->context, state, step, moved);
  const double cost = linearized(problem, moved, &arena).cost;
  bore_arena_free(&arena);
  return cost;
}

void assert_gradient_matches(const bore_problem *problem, const void *state, double step,
                             double tolerance) {
  bore_arena arena = {0};
  const bore_normal_equations at = linearized(problem, state, &arena);
  const bore_envelope shape = bore_envelope_of(problem);
  assert_true(at.cost > 0);
  for (size_t i = 0; i < problem->size; i++) {
    const double rise =
        cost_after(problem, state, i, step, i, 0) - cost_after(problem, state, i, -step, i, 0);
    const double greatest = sqrt(at.cost * at.information[bore_envelope_row(&shape, i) + i]);
    assert_near(at.gradient[i], rise / (4 * step), tolerance * greatest);
  }
  bore_arena_free(&arena);
}

void assert_information_matches(const bore_problem *problem, const void *state, double step,
                                double tolerance) {
  bore_arena arena = {0};
  const size_t n = problem->size;
  const double *information = linearized(problem, state, &arena).information;
  for (size_t i = 0; i < n; i++) {
    for (size_t j = 0; j <= i; j++) {
      const double together = cost_after(problem, state, i, step, j, step) +
                              cost_after(problem, state, i, -step, j, -step);
      const double opposed = cost_after(problem, state, i, step, j, -step) +
                             cost_after(problem, state, i, -step, j, step);
      const double greatest =
          sqrt(entry(problem, information, i, i) * entry(problem, information, j, j));
      assert_near(entry(problem, information, i, j), (together - opposed) / (8 * step * step),
                  tolerance * greatest);
    }
  }
  bore_arena_free(&arena);
}
