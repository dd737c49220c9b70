#include "support/allocations.h"
#include "support/check.h"
#include "support/derivatives.h"

enum { SIZE = 2 };

// Adds each residual of a problem in two parameters with add_residual().
typedef void residuals(const double *x, bore_normal_equations *equations);

static int informations;  // How often one was asked for.

static void add_residual(bore_normal_equations *equations, double value, double by_x0,
                         double by_x1) {
  equations->cost += value * value;
  equations->gradient[0] += by_x0 * value;
  equations->gradient[1] += by_x1 * value;
  if (!equations->information) return;
  equations->information[0] += by_x0 * by_x0;
  equations->information[2] += by_x1 * by_x0;
  equations->information[3] += by_x1 * by_x1;
}

static void linearize(void *context, const void *state, bore_normal_equations *equations) {
  equations->cost = 0;
  memset(equations->gradient, 0, SIZE * sizeof(double));
  if (equations->information) {
    memset(equations->information, 0, sizeof(double[SIZE][SIZE]));
    equations->information[1] = NAN;  // The upper triangle must not be read.
    informations++;
  }
  (**(residuals **)context)(state, equations);
}

static void retract(void *context, const void *state, const double *step, void *moved) {
  for (int i = 0; i < SIZE; i++) ((double *)moved)[i] = ((const double *)state)[i] + step[i];
}

static bore_problem problem_of(residuals **function, int max_steps) {
  return (bore_problem){.size = SIZE,
                        .state_bytes = sizeof(double[SIZE]),
                        .context = (void *)function,
                        .linearize = linearize,
                        .retract = retract,
                        .max_steps = max_steps,
                        .least_gain = 1e-14};
}

static bool minimize(residuals *function, int max_steps, double x[SIZE]) {
  bore_arena arena = {0};
  const bore_problem problem = problem_of(&function, max_steps);
  const bool done = bore_minimize(&problem, &arena, x);
  bore_arena_free(&arena);
  return done;
}

static void rosenbrock(const double *x, bore_normal_equations *equations) {
  add_residual(equations, 10 * (x[1] - x[0] * x[0]), -20 * x[0], 10);
  add_residual(equations, 1 - x[0], -1, 0);
}

static void rosenbrocks_valley_is_followed_to_its_end(void **state) {
  bore_random random = {1};
  residuals *function = rosenbrock;
  const bore_problem problem = problem_of(&function, 0);
  for (int trial = 0; trial < 20; trial++) {
    double x[SIZE] = {-1.2 + bore_random_normal(&random), 1};
    assert_gradient_matches(&problem, x, 1e-6, 1e-7);
    assert_true(minimize(rosenbrock, 100, x));
    assert_near(x[0], 1, 1e-9);
    assert_near(x[1], 1, 1e-9);
    assert_information_matches(&problem, x, 1e-5, 1e-7);
  }
}

// Problem 6 of More, Garbow and Hillstrom (1981), whose residuals stay large.
static void jennrich_sampson(const double *x, bore_normal_equations *equations) {
  for (int i = 1; i <= 10; i++) {
    const double a = exp(i * x[0]), b = exp(i * x[1]);
    add_residual(equations, 2 + 2 * i - a - b, -i * a, -i * b);
  }
}

static void a_minimum_with_large_residuals_is_the_published_one(void **state) {
  double x[SIZE] = {0.3, 0.4};
  assert_true(minimize(jennrich_sampson, 200, x));
  assert_near(x[0], 0.2578, 1e-4);
  assert_near(x[1], 0.2578, 1e-4);
}

// Problem 4 of the same set.
static void brown_badly_scaled(const double *x, bore_normal_equations *equations) {
  add_residual(equations, x[0] - 1e6, 1, 0);
  add_residual(equations, x[1] - 2e-6, 0, 1);
  add_residual(equations, x[0] * x[1] - 2, x[1], x[0]);
}

static void parameters_may_differ_by_twelve_orders(void **state) {
  double x[SIZE] = {1, 1};
  assert_true(minimize(brown_badly_scaled, 200, x));
  assert_near(x[0], 1e6, 1e-3);
  assert_near(x[1], 2e-6, 1e-15);
}

// The first full step from 10 goes below zero, where the cost is NaN.
static void logarithm(const double *x, bore_normal_equations *equations) {
  add_residual(equations, log(x[0]), 1 / x[0], 0);
}

static void a_step_into_nan_is_undone_and_what_nothing_measures_stays(void **state) {
  double x[SIZE] = {10, 7};
  assert_true(minimize(logarithm, 1, x));
  assert_near(x[0], 10, 0);
  assert_true(minimize(logarithm, 50, x));
  assert_near(x[0], 1, 1e-9);
  assert_near(x[1], 7, 0);
}

// Least at (1, 2), where a cost of 1 is left.
static void gently_curved(const double *x, bore_normal_equations *equations) {
  add_residual(equations, x[0] * x[1] - 2, x[1], x[0]);
  add_residual(equations, x[0] - 1, 1, 0);
  add_residual(equations, 1, 0, 0);
}

static void a_near_start_takes_one_factor_and_a_far_one_still_arrives(void **state) {
  residuals *function = gently_curved;
  bore_problem problem = problem_of(&function, 50);
  problem.least_gain = 1e-6;
  problem.starts_near = true;
  bore_arena arena = {0};
  double near[SIZE] = {1.01, 2.01}, far[SIZE] = {5, 9};
  informations = 0;
  assert_true(bore_minimize(&problem, &arena, near));
  assert_int_equal(informations, 1);
  assert_true(bore_minimize(&problem, &arena, far));
  for (int i = 0; i < SIZE; i++) {
    assert_near(near[i], i + 1, 1e-5);
    assert_near(far[i], i + 1, 1e-5);
  }
  bore_arena_free(&arena);
}

static void without_memory_the_state_stays(void **state) {
  double x[SIZE] = {-1.2, 1};
  fail_allocation_after(ALLOCATION_HEAP, 0);
  assert_false(minimize(rosenbrock, 100, x));
  assert_near(x[0], -1.2, 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(rosenbrocks_valley_is_followed_to_its_end),
      cmocka_unit_test(a_minimum_with_large_residuals_is_the_published_one),
      cmocka_unit_test(parameters_may_differ_by_twelve_orders),
      cmocka_unit_test(a_step_into_nan_is_undone_and_what_nothing_measures_stays),
      cmocka_unit_test(a_near_start_takes_one_factor_and_a_far_one_still_arrives),
      cmocka_unit_test(without_memory_the_state_stays),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
