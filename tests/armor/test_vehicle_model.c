// The parts of the vehicle filter, each on its own.
#include "armor/vehicle/measurement.h"
#include "armor/vehicle/motion.h"
#include "armor/vehicle/sides.h"
#include "support/check.h"
#include "support/plates.h"

static bore_gaussian random_state(bore_random *random, const bore_sighting *sighting) {
  bore_gaussian state;
  const bore_upright plate = {bore_scale(3, sighting->direction), bore_random_normal(random)};
  bore_state_start(sighting, plate, true, &state);
  for (size_t i = BORE_STATE_RATES; i < BORE_STATE_SIZE; i++) {
    state.mean[i] += (i < BORE_STATE_RADII ? 3 : 0.04) * bore_random_normal(random);
  }
  state.mean[BORE_STATE_BLOOM] = 0;  // The turn of its direction is left out as too small.
  return state;
}

static bore_sighting first_sighting(const plate_trial *trial) {
  bore_sighting sighting;
  assert_null(bore_sighting_from(&trial->run.camera, &trial->options, trial->poses[0],
                                 trial->detections, &sighting));
  return sighting;
}

static void the_measurements_jacobian_matches_differences(void **state) {
  bore_random random = {1};
  plate_trial trial = begin_trial(scene_of(BORE_DRIVE_SPIN), 1);
  const bore_sighting sighting = first_sighting(&trial);
  for (size_t round = 0; round < 12; round++) {
    bore_measurement exact, sides[2];
    memcpy(exact.at, random_state(&random, &sighting).mean, sizeof exact.at);
    bore_measure_plate(&sighting, round % 4, &exact);
    for (size_t s = 0; s < BORE_STATE_SIZE; s++) {
      for (size_t k = 0; k < 2; k++) {
        sides[k] = exact;
        sides[k].at[s] += k ? 1e-6 : -1e-6;
        bore_measure_plate(&sighting, round % 4, &sides[k]);
      }
      for (size_t r = 0; r < BORE_CORNER_ROWS; r++) {
        assert_near(exact.jacobian[r][s], (sides[1].residual[r] - sides[0].residual[r]) / 2e-6,
                    1e-5);
      }
    }
  }
  end_trial(&trial);
}

// A covariance d d' is carried to (F d)(F d)', beside the noise that a covariance of zero gains.
static void the_motions_jacobian_matches_differences(void **state) {
  bore_random random = {2};
  plate_trial trial = begin_trial(scene_of(BORE_DRIVE_SPIN), 1);
  const bore_sighting sighting = first_sighting(&trial);
  const bore_interval interval = {0.1, 1e-5, {1e-4, 1e-4, 1e-3}};
  for (bore_motion_model model = 0; model < BORE_MOTIONS; model++) {
    bore_gaussian certain = random_state(&random, &sighting);
    memset(certain.covariance, 0, sizeof certain.covariance);
    bore_gaussian unsure = certain, nudged = certain;
    double d[BORE_STATE_SIZE];
    for (size_t i = 0; i < BORE_STATE_SIZE; i++) d[i] = bore_random_normal(&random);
    for (size_t i = 0; i < BORE_STATE_SIZE; i++) {
      nudged.mean[i] += 1e-7 * d[i];
      for (size_t j = 0; j < BORE_STATE_SIZE; j++) unsure.covariance[i][j] = d[i] * d[j];
    }
    bore_motion_predict(model, BORE_PLATE_SMALL, interval, &certain);
    bore_motion_predict(model, BORE_PLATE_SMALL, interval, &unsure);
    bore_motion_predict(model, BORE_PLATE_SMALL, interval, &nudged);
    for (size_t i = 0; i < BORE_STATE_SIZE; i++) d[i] = (nudged.mean[i] - certain.mean[i]) / 1e-7;
    for (size_t i = 0; i < BORE_STATE_SIZE; i++) {
      for (size_t j = 0; j < BORE_STATE_SIZE; j++) {
        assert_near(unsure.covariance[i][j] - certain.covariance[i][j], d[i] * d[j], 1e-5);
      }
    }
  }
  end_trial(&trial);
}

static void a_plate_whose_tilt_faces_the_camera_leaves_a_small_turn_in_doubt(void **state) {
  plate_trial trial = begin_trial(scene_of(BORE_DRIVE_STAND), 1);
  bore_sighting sighting = first_sighting(&trial);
  bore_plate_shape shape = *sighting.shape;
  shape.tilt_rad = -asin(sighting.direction.z);
  sighting.shape = &shape;
  bore_sides sides = {0};
  bore_sides_learn(&sides, &sighting, bore_azimuth(sighting.direction), 0, true);
  assert_between(sides.least_yaw_sigma_rad, 4 * DEGREE, 8 * DEGREE);
  end_trial(&trial);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_measurements_jacobian_matches_differences),
      cmocka_unit_test(the_motions_jacobian_matches_differences),
      cmocka_unit_test(a_plate_whose_tilt_faces_the_camera_leaves_a_small_turn_in_doubt),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
