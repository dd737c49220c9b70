#include "math/cholesky.h"
#include "solve/kalman.h"
#include "support/check.h"

enum { SIZE = 7, ROWS = 6 };

static const double variances[ROWS] = {0.1, 0.2, 0.3, 0.4, 0.5, 0.6};

static void draw(bore_random *random, bore_gaussian *state, bore_measurement *measurement) {
  *state = (bore_gaussian){.size = SIZE};
  *measurement = (bore_measurement){.rows = ROWS};
  for (size_t term = 0; term < 2 * (size_t)SIZE; term++) {
    for (size_t i = 0; i < SIZE; i++) state->mean[i] = bore_random_normal(random);
    for (size_t i = 0; i < SIZE; i++) {
      for (size_t j = 0; j < SIZE; j++) state->covariance[i][j] += state->mean[i] * state->mean[j];
    }
  }
  for (size_t i = 0; i < SIZE; i++) measurement->at[i] = bore_random_normal(random);
  for (size_t r = 0; r < ROWS; r++) {
    measurement->residual[r] = bore_random_normal(random);
    for (size_t i = r % 3; i < SIZE; i++) measurement->jacobian[r][i] = bore_random_normal(random);
  }
}

static bore_innovation weighed(const bore_gaussian *state, const bore_measurement *measurement,
                               const double *noise) {
  bore_innovation innovation;
  bore_innovation_from(state, measurement, &innovation);
  assert_true(bore_innovation_weigh(&innovation, noise));
  return innovation;
}

static void one_number_follows_the_textbook(void **state) {
  bore_gaussian belief = {.size = 1, .mean = {10}, .covariance = {{4}}};
  const bore_measurement twelve = {.rows = 1, .at = {10}, .residual = {-2}, .jacobian = {{1}}};
  const bore_innovation innovation = weighed(&belief, &twelve, (double[]){1});
  bore_kalman_update(&belief, &innovation);

  assert_near(belief.mean[0], 11.6, 1e-14);
  assert_near(belief.covariance[0][0], 0.8, 1e-14);
  assert_near(innovation.chi_square, 0.8, 1e-14);
  assert_near(bore_innovation_log_density(&innovation), -0.4 - log(5) / 2, 1e-14);
}

// At the least-squares solution, the prior's pull cancels the measurement's.
static void the_update_solves_least_squares(void **state) {
  bore_random random = {1};
  bore_gaussian before;
  bore_measurement seen;
  draw(&random, &before, &seen);
  bore_gaussian after = before;
  const bore_innovation innovation = weighed(&before, &seen, variances);
  bore_kalman_update(&after, &innovation);

  double factor[SIZE][SIZE], pull[SIZE];
  for (size_t i = 0; i < SIZE; i++) {
    memcpy(factor[i], before.covariance[i], sizeof factor[i]);
    pull[i] = after.mean[i] - before.mean[i];
  }
  assert_true(bore_cholesky_factor(SIZE, (double *)factor));
  bore_cholesky_solve(SIZE, (double *)factor, pull);
  for (size_t r = 0; r < ROWS; r++) {
    double left = seen.residual[r];
    for (size_t i = 0; i < SIZE; i++) left += seen.jacobian[r][i] * (after.mean[i] - seen.at[i]);
    for (size_t i = 0; i < SIZE; i++) pull[i] += seen.jacobian[r][i] * left / variances[r];
  }
  for (size_t i = 0; i < SIZE; i++) assert_near(pull[i], 0, 1e-10);
}

static void rows_may_come_together_or_singly(void **state) {
  bore_random random = {2};
  bore_gaussian together;
  bore_measurement seen;
  draw(&random, &together, &seen);
  bore_gaussian singly = together;
  const bore_innovation whole = weighed(&together, &seen, variances);
  bore_kalman_update(&together, &whole);
  for (size_t r = 0; r < ROWS; r++) {
    bore_measurement one = seen;
    one.rows = 1;
    one.residual[0] = seen.residual[r];
    memcpy(one.jacobian[0], seen.jacobian[r], sizeof one.jacobian[0]);
    const bore_innovation part = weighed(&singly, &one, &variances[r]);
    bore_kalman_update(&singly, &part);
  }
  for (size_t i = 0; i < SIZE; i++) {
    assert_near(singly.mean[i], together.mean[i], 1e-11);
    for (size_t j = 0; j < SIZE; j++) {
      assert_near(singly.covariance[i][j], together.covariance[j][i], 1e-11);
    }
  }
}

static void a_pair_left_out_takes_its_chi_square_along(void **state) {
  bore_random random = {3};
  bore_gaussian belief;
  bore_measurement seen;
  draw(&random, &belief, &seen);
  const bore_innovation whole = weighed(&belief, &seen, variances);
  double chi_squares[ROWS / 2];
  bore_innovation_leave_pairs_out(&whole, chi_squares);
  seen.rows = ROWS - 2;

  assert_near(chi_squares[2], whole.chi_square - weighed(&belief, &seen, variances).chi_square,
              1e-10);
}

static void two_gaussians_merge_by_their_moments_on_every_target(void **state) {
  FOR_EACH_SIMD(simd) {
    bore_gaussian merged = {.size = 2, .simd = simd, .covariance = {{1}, {0, 1}}};
    const bore_gaussian other = {.size = 2, .mean = {4, 2}, .covariance = {{5}, {0, 1}}};
    bore_gaussian_absorb(&merged, 0.25, &other);
    assert_near(merged.mean[0], 1, 1e-14);
    assert_near(merged.covariance[0][0], 2 + 3, 1e-14);
    assert_near(merged.covariance[1][0], 1.5, 1e-14);
  }
}

static void widening_keeps_what_is_known_beside_the_state(void **state) {
  bore_gaussian belief = {.size = 2, .covariance = {{1, 2}, {2, 5}}};
  bore_gaussian_widen(&belief, 0, 0.5);
  assert_near(belief.covariance[0][0], 1, 0);
  bore_gaussian_widen(&belief, 0, 4);
  assert_near(belief.covariance[0][1], 8, 1e-14);
  assert_near(belief.covariance[1][1], 4 * 4 + 1, 1e-13);
}

static void a_measurement_that_is_not_a_number_is_refused(void **state) {
  const bore_gaussian belief = {.size = 1, .covariance = {{1}}};
  const bore_measurement seen = {.rows = 1, .residual = {NAN}, .jacobian = {{1}}};
  bore_innovation innovation;
  bore_innovation_from(&belief, &seen, &innovation);
  assert_false(bore_innovation_weigh(&innovation, variances));
}

static void a_copy_brings_its_padding_along(void **state) {
  bore_random random = {9};
  bore_gaussian original, copy;
  bore_measurement measurement;
  draw(&random, &original, &measurement);
  memset(&copy, 0xff, sizeof copy);
  bore_gaussian_copy(&copy, &original);
  assert_int_equal(copy.size, SIZE);
  for (size_t j = 0; j < 8; j++) {
    assert_near(copy.mean[j], original.mean[j], 0);
    for (size_t i = 0; i < SIZE; i++)
      assert_near(copy.covariance[i][j], original.covariance[i][j], 0);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(one_number_follows_the_textbook),
      cmocka_unit_test(the_update_solves_least_squares),
      cmocka_unit_test(rows_may_come_together_or_singly),
      cmocka_unit_test(a_pair_left_out_takes_its_chi_square_along),
      cmocka_unit_test(two_gaussians_merge_by_their_moments_on_every_target),
      cmocka_unit_test(widening_keeps_what_is_known_beside_the_state),
      cmocka_unit_test(a_copy_brings_its_padding_along),
      cmocka_unit_test(a_measurement_that_is_not_a_number_is_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
