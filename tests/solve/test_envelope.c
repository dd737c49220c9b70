#include "math/cholesky.h"
#include "solve/minimize.h"
#include "support/check.h"

enum { MAX_SIZE = 80 };

// A linear problem, kept as a plain square matrix to compare with.
typedef struct {
  bore_envelope shape;
  double information[MAX_SIZE * MAX_SIZE];
  double optimum[MAX_SIZE];
} quadratic;

// L L' has the envelope of L.
static void make_quadratic(bore_random *random, bore_envelope shape, quadratic *made) {
  const size_t n = shape.size;
  static double root[MAX_SIZE][MAX_SIZE];
  memset(root, 0, sizeof root);
  made->shape = shape;
  for (size_t i = 0; i < n; i++) {
    made->optimum[i] = bore_random_normal(random);
    for (size_t j = bore_envelope_first(&shape, i); j <= i; j++) {
      root[i][j] = i == j ? 5 : bore_random_normal(random);
    }
    for (size_t j = 0; j <= i; j++) {
      double sum = 0;
      for (size_t k = 0; k <= j; k++) sum += root[i][k] * root[j][k];
      made->information[i * n + j] = made->information[j * n + i] = sum;
    }
  }
}

static void linearize(void *context, const void *state, bore_normal_equations *equations) {
  const quadratic *form = context;
  const size_t n = form->shape.size;
  const double *x = state;
  for (size_t i = 0; i < bore_envelope_entries(&form->shape); i++) equations->information[i] = NAN;
  equations->cost = 1;
  for (size_t i = 0; i < n; i++) {
    double *row = equations->information + bore_envelope_row(&form->shape, i);
    for (size_t j = bore_envelope_first(&form->shape, i); j <= i; j++) {
      row[j] = form->information[i * n + j];
    }
    equations->gradient[i] = 0;
    for (size_t j = 0; j < n; j++) {
      equations->gradient[i] += form->information[i * n + j] * (x[j] - form->optimum[j]);
    }
    equations->cost += equations->gradient[i] * (x[i] - form->optimum[i]);
  }
}

static void retract(void *context, const void *state, const double *step, void *moved) {
  const quadratic *form = context;
  for (size_t i = 0; i < form->shape.size; i++) {
    ((double *)moved)[i] = ((const double *)state)[i] + step[i];
  }
}

static bore_problem problem_of(quadratic *form, bore_simd simd) {
  return (bore_problem){.size = form->shape.size,
                        .state_bytes = sizeof form->optimum,
                        .context = form,
                        .linearize = linearize,
                        .retract = retract,
                        .max_steps = 1,
                        .chain = form->shape.chain,
                        .simd = simd,
                        .first_damping = 1e-15};
}

static bore_envelope random_shape(bore_random *random) {
  const bore_chain chain = {bore_random_index(random, 8), 1 + bore_random_index(random, 6),
                            bore_random_index(random, 4)};
  return (bore_envelope){bore_chain_size(chain) + bore_random_index(random, 30), chain};
}

static void any_envelope_gives_the_dense_step_and_covariance(void **state) {
  static quadratic form;
  static double covariance[MAX_SIZE * MAX_SIZE];
  bore_random random = {1};
  bore_arena arena = {0};
  for (int trial = 0; trial < 40; trial++) {
    FOR_EACH_SIMD(simd) {
      make_quadratic(&random, random_shape(&random), &form);
      const bore_problem problem = problem_of(&form, simd);
      const size_t n = problem.size;
      const size_t count = bore_random_index(&random, n - bore_chain_size(problem.chain) + 1);
      double x[MAX_SIZE] = {0};
      assert_true(bore_minimize(&problem, &arena, x));
      for (size_t i = 0; i < n; i++) assert_near(x[i], form.optimum[i], 1e-9);

      assert_true(bore_border_covariance(&problem, &arena, x, count, covariance));
      assert_true(bore_cholesky_factor(n, form.information));
      for (size_t i = 0; i < count; i++) {
        double column[MAX_SIZE] = {0};
        column[n - count + i] = 1;
        bore_cholesky_solve(n, form.information, column);
        for (size_t j = 0; j < count; j++) {
          assert_near(covariance[i * count + j], column[n - count + j], 1e-10);
        }
      }
    }
  }
  bore_arena_free(&arena);
}

static void a_singular_border_has_no_covariance(void **state) {
  static quadratic form;
  bore_random random = {2};
  bore_arena arena = {0};
  const size_t n = 30;
  double x[MAX_SIZE] = {0}, covariance[4];
  make_quadratic(&random, (bore_envelope){n, {4, 6, 1}}, &form);
  const bore_problem problem = problem_of(&form, bore_simd_widest());
  form.information[n * n - 1] = 1e-9;
  assert_false(bore_border_covariance(&problem, &arena, x, 2, covariance));
  memset(form.information + (n - 1) * n, 0, n * sizeof(double));
  assert_false(bore_border_covariance(&problem, &arena, x, 2, covariance));
  bore_arena_free(&arena);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(any_envelope_gives_the_dense_step_and_covariance),
      cmocka_unit_test(a_singular_border_has_no_covariance),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
