// The filter's derivatives, against differences at random states.
#include "fuse/tape.h"
#include "imu/readings.h"
#include "math/pose.h"
#include "support/check.h"

static bore_camera camera = {BORE_LENS_PINHOLE,          460, 460, 370, 245,
                             .distortion = {-0.2, 0.05}, 4,   752, 480};

static bore_nominal random_state(bore_random *random) {
  bore_nominal state = {{random_pose(random, 2), random_vec3(random, 2)}, .odometry_scale = 1.1};
  state.gravity_m_s2 = random_vec3(random, 5);
  for (size_t i = 0; i < BORE_IMU_ERRORS; i++) state.imu[i] = 0.05 * bore_random_normal(random);
  return state;
}

// Each kind in turn, with a beam in the IMU's place.
static bore_observation observation_from(const bore_nominal *state, const bore_placement *place,
                                         size_t trial) {
  const bore_pose sensor = bore_pose_compose(state->body.world_from_imu, place->imu_from_sensor);
  bore_observation seen = {.landmark_m = bore_transform(&sensor, (bore_vec3){0.5, -0.4, 2})};
  bore_observation_set_pose(&seen, sensor);
  seen.kind = trial % 6 ? (bore_observation_kind)(trial % 6) : BORE_OBSERVED_RANGE;
  if (trial % 6 == 0) seen.normal = bore_mat3_apply(sensor.rotation, (bore_vec3){2, 1, -1});
  return seen;
}

static void each_jacobian_matches_differences(void **state) {
  bore_random random = {3};
  for (size_t trial = 0; trial < 24; trial++) {
    const bore_nominal at = random_state(&random);
    const bore_placement place = {random_pose(&random, 0.3), .camera = &camera};
    const bore_observation seen = observation_from(&at, &place, trial);
    const bore_kind_facts *kind = &bore_kinds[seen.kind];
    const bore_imu_reading felt = {random_vec3(&random, 1), random_vec3(&random, 5)};
    const bore_vantage from = {&at, &place, felt, felt};
    bore_measurement exact = {.rows = kind->rows};
    assert_true(kind->linearize(&from, &seen, &exact));
    for (size_t j = 0; j < BORE_ERRORS + BORE_CLOCK_SHIFT; j++) {
      double step[BORE_ERRORS + BORE_CLOCK_SHIFT] = {0}, by_placement[BORE_PLACEMENT_ERRORS];
      step[j] = 1e-7;
      const bore_nominal moved = bore_nominal_moved(at, step);
      bore_measurement there = {.rows = kind->rows};
      bore_placement shifted = place;
      shifted.imu_from_sensor = bore_pose_moved(place.imu_from_sensor, step + BORE_ERRORS,
                                                place.imu_from_sensor.translation);
      kind->linearize(&(bore_vantage){&moved, &shifted, felt, felt}, &seen, &there);
      for (size_t i = 0; i < kind->rows; i++) {
        bore_find_placement_slopes(&from, &seen, &exact, i, by_placement);
        const double slope = j < BORE_ERRORS ? exact.jacobian[i][j] : by_placement[j - BORE_ERRORS];
        assert_near((there.residual[i] - exact.residual[i]) / 1e-7, slope, 1e-3);
      }
    }
  }
}

static bore_imu_state stepped(bore_nominal from, bore_imu_reading reading, double step_s,
                              bore_error_step *step) {
  const bore_imu_reading mean = bore_imu_reading_less(reading, bore_imu_excess(&from, reading));
  *step = (bore_error_step){step_s, .level = reading};
  BORE_KERNEL(bore_simd_widest(), bore_step_body)(&mean, &from, step);
  return from.body;
}

// Writes the moving errors.
static void find_error(bore_imu_state from, bore_imu_state to, double error[BORE_ERRORS]) {
  bore_pose_motion(from.world_from_imu, to.world_from_imu, from.world_from_imu.translation, error);
  bore_vec3_to(bore_subtract(to.velocity_m_s, from.velocity_m_s), error + BORE_ERROR_VELOCITY);
}

// The error is what became of one that had this size.
static void assert_is_spread_of(const bore_gaussian *carried, const double *error, double size,
                                double tolerance) {
  for (size_t row = 0; row < BORE_ERRORS; row++) {
    for (size_t i = 0; i < BORE_MOVING_ERRORS; i++)
      assert_near(carried->covariance[row][i], error[row] * error[i] / size / size, tolerance);
  }
}

static void a_step_carries_errors_as_differences_do(void **state) {
  bore_random random = {5};
  for (size_t j = 0; j < BORE_ERRORS; j++) {
    const bore_nominal at = random_state(&random);
    const bore_imu_reading reading = {random_vec3(&random, 1), random_vec3(&random, 5)};
    double error[BORE_ERRORS] = {0};
    error[j] = 1e-6;
    bore_error_step step;
    const bore_imu_state there = stepped(bore_nominal_moved(at, error), reading, 0.005, &step);
    find_error(stepped(at, reading, 0.005, &step), there, error);
    bore_gaussian carried = {.size = BORE_ERRORS};
    carried.covariance[j][j] = 1;
    BORE_KERNEL(bore_simd_widest(), bore_step_covariance)(&step, &carried);
    assert_is_spread_of(&carried, error, 1e-6, 1e-6);
  }
}

// The motion and its slopes by the IMU's errors are random, as steps have made them.
static void a_leg_carries_errors_as_differences_do(void **state) {
  static const bore_filter_setup SETUP = {0};
  static bore_filter filter;
  bore_random random = {6};
  for (size_t j = 0; j < BORE_CAUSES; j++) {
    bore_nominal at = random_state(&random);
    memset(at.imu, 0, sizeof at.imu);
    bore_tape_leg leg = {{random_pose(&random, 1), random_vec3(&random, 2)}, .duration_s = 0.2};
    for (size_t i = 0; i < BORE_MOVING_ERRORS; i++) {
      for (size_t k = 0; k < BORE_IMU_ERRORS; k++) leg.by_imu[i][k] = bore_random_normal(&random);
    }
    double error[BORE_ERRORS] = {0};
    error[j] = 1e-7;
    filter = (bore_filter){.setup = &SETUP, .state = bore_nominal_moved(at, error)};
    bore_take_leg(&leg, &filter);
    const bore_imu_state there = filter.state.body;
    filter = (bore_filter){.setup = &SETUP, .state = at};
    filter.errors.covariance[j][j] = 1;
    bore_take_leg(&leg, &filter);
    find_error(filter.state.body, there, error);
    assert_is_spread_of(&filter.errors, error, 1e-7, 1e-5);
  }
}

static void clock_slopes_match_differences(void **state) {
  bore_random random = {7};
  for (size_t trial = 0; trial < 12; trial++) {
    const bore_nominal at = random_state(&random);
    const bore_placement place = {random_pose(&random, 0.3), &camera, .is_timed = true};
    const bore_observation seen = observation_from(&at, &place, trial);
    const bore_kind_facts *kind = &bore_kinds[seen.kind];
    const bore_imu_reading felt = {random_vec3(&random, 1), random_vec3(&random, 5)};
    bore_nominal later = at;
    bore_error_step unused;
    later.body = stepped(at, felt, 1e-7, &unused);
    const bore_vantage from = {&at, &place, felt, felt};
    bore_measurement exact = {.rows = kind->rows}, there = exact;
    assert_true(kind->linearize(&from, &seen, &exact));
    assert_true(kind->linearize(&(bore_vantage){&later, &place, felt, felt}, &seen, &there));
    for (size_t i = 0; i < kind->rows; i++) {
      double slopes[BORE_PLACEMENT_ERRORS];
      bore_find_placement_slopes(&from, &seen, &exact, i, slopes);
      assert_near((there.residual[i] - exact.residual[i]) / 1e-7, slopes[BORE_CLOCK_SHIFT], 1e-2);
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_jacobian_matches_differences),
      cmocka_unit_test(a_step_carries_errors_as_differences_do),
      cmocka_unit_test(a_leg_carries_errors_as_differences_do),
      cmocka_unit_test(clock_slopes_match_differences),
  };
  if (bore_camera_prepare(&camera, NULL) != BORE_OK) return 1;
  return cmocka_run_group_tests(tests, NULL, NULL);
}
