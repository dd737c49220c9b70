#include "math/cholesky.h"
#include "math/eigen.h"
#include "math/mat3.h"
#include "math/mat6.h"
#include "support/check.h"

// Distinct, repeated, zero, negative and widely spread values.
static const double spectra[][3] = {{3, 2, 1}, {1, 1, 1}, {2, 2, 1},  {2, 1, 1},        {2, 1, 0},
                                    {1, 0, 0}, {0, 0, 0}, {3, 2, -1}, {1, 1e-6, 1e-12}, {1, 1, -1}};

static bore_mat3 compose(bore_mat3 u, const double values[3], bore_mat3 v) {
  bore_mat3 sum = {0};
  for (int k = 0; k < 3; k++) {
    sum = bore_mat3_add(sum, values[k],
                        bore_mat3_outer(bore_mat3_column(u, k), bore_mat3_column(v, k)));
  }
  return sum;
}

static double distance_between(bore_mat3 a, bore_mat3 b) {
  const bore_mat3 difference = bore_mat3_add(a, -1, b);
  return sqrt(bore_mat3_dot(difference, difference));
}

static void values_agree_with_numpy(void **state) {
  const bore_mat3 matrix = {{{1, 2, 3}, {4, -5, 6}, {7, 8, -10}}};
  const double singular[] = {15.638992038272802, 6.923364998394618, 3.3895346473881007};
  const double eigen[] = {-30.636061655862846, -9.311111086903828, 11.947172742766668};
  const bore_mat3 symmetric = bore_mat3_add(matrix, 1, bore_mat3_transpose(matrix));
  for (int k = 0; k < 3; k++) {
    assert_near(bore_mat3_svd(matrix).values[k], singular[k], 1e-13);
    assert_near(bore_mat3_eigen(symmetric).values[k], eigen[k], 1e-13);
  }
}

static void the_svd_holds_at_any_rank_and_size(void **state) {
  const double ones[3] = {1, 1, 1}, sizes[] = {1, 1e-60, 1e60};
  bore_random random = {1};
  for (size_t trial = 0; trial < 3000; trial++) {
    const double *values = spectra[trial % BORE_COUNT_OF(spectra)], size = sizes[trial % 3];
    const bore_mat3 u = random_pose(&random, 0).rotation, v = random_pose(&random, 0).rotation;
    const bore_mat3 matrix = bore_mat3_add((bore_mat3){0}, size, compose(u, values, v));
    const bore_svd3 svd = bore_mat3_svd(matrix);
    assert_between(distance_between(compose(svd.u, svd.values, svd.v), matrix), 0, 2e-14 * size);
    for (int k = 0; k < 3; k++) assert_near(svd.values[k] / size, values[k], 1e-14);
    assert_between(distance_between(compose(svd.u, ones, svd.u), bore_mat3_identity()), 0, 1e-14);
    assert_near(bore_mat3_determinant(svd.u), 1, 1e-14);
    assert_near(bore_mat3_determinant(svd.v), 1, 1e-14);
  }
}

static void eigenvectors_hold_where_values_repeat(void **state) {
  bore_random random = {2};
  for (size_t trial = 0; trial < 1000; trial++) {
    const double *values = spectra[trial % BORE_COUNT_OF(spectra)];
    const bore_mat3 axes = random_pose(&random, 0).rotation, matrix = compose(axes, values, axes);
    const bore_eigen3 eigen = bore_mat3_eigen(matrix);
    const bore_mat3 columns = bore_mat3_transpose(eigen.vectors);
    assert_between(distance_between(compose(columns, eigen.values, columns), matrix), 0, 1e-14);
    for (int k = 0; k < 3; k++) assert_near(eigen.values[k], values[2 - k], 1e-14);
    assert_near(bore_mat3_largest_eigenvalue(matrix), values[0], 1e-7);
  }
}

static bore_mat6 random_information(bore_random *random, int rank) {
  bore_mat6 sum = {0};
  for (int i = 0; i < rank; i++) {
    double row[6];
    for (int k = 0; k < 6; k++) row[k] = bore_random_normal(random);
    bore_mat6_add_outer(&sum, 1, row);
  }
  return sum;
}

static void six_eigenvectors_make_a_matrix_diagonal(void **state) {
  bore_random random = {3};
  for (int trial = 0; trial < 200; trial++) {
    const bore_mat6 matrix = random_information(&random, trial % 9);
    bore_mat6 scratch = matrix, vectors;
    double values[6];
    bore_symmetric_eigen(6, (double *)scratch.m, values, (double *)vectors.m);
    const bore_mat6 diagonal = bore_mat6_sandwich(&vectors, &matrix);
    for (int i = 0; i < 6; i++) {
      assert_int_equal(values[i] < 1e-12, i < 6 - trial % 9);
      for (int j = 0; j < 6; j++) assert_near(diagonal.m[i][j], i == j ? values[i] : 0, 1e-12);
    }
  }
}

static void cholesky_solves_what_is_positive_definite(void **state) {
  bore_random random = {4};
  for (int trial = 0; trial < 200; trial++) {
    bore_mat6 matrix = random_information(&random, 10);
    const double solution[6] = {1, -2, 3, -4, 5, -6};
    double vector[6];
    bore_mat6_apply(&matrix, solution, vector);
    assert_true(bore_cholesky_factor(6, (double *)matrix.m));
    bore_cholesky_solve(6, (double *)matrix.m, vector);
    for (int k = 0; k < 6; k++) assert_near(vector[k], solution[k], 1e-11);
  }
  assert_false(bore_cholesky_factor(2, (double[]){1, 2, 2, 1}));
  assert_false(bore_cholesky_factor(2, (double[]){1, 1, 1, 1}));
  assert_false(bore_cholesky_factor(2, (double[]){1, NAN, NAN, 1}));
}

static void nan_ends_the_sweeps_and_stays_visible(void **state) {
  const bore_mat3 matrix = {{{1, 2, 3}, {2, NAN, 4}, {3, 4, 5}}};
  const bore_svd3 svd = bore_mat3_svd(matrix);
  const bore_eigen3 eigen = bore_mat3_eigen(matrix);
  assert_false(bore_is_finite(bore_vec3_from(svd.values)));
  assert_false(bore_is_finite(bore_vec3_from(eigen.values)));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(values_agree_with_numpy),
      cmocka_unit_test(the_svd_holds_at_any_rank_and_size),
      cmocka_unit_test(eigenvectors_hold_where_values_repeat),
      cmocka_unit_test(six_eigenvectors_make_a_matrix_diagonal),
      cmocka_unit_test(cholesky_solves_what_is_positive_definite),
      cmocka_unit_test(nan_ends_the_sweeps_and_stays_visible),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
