#include <boresight/sim_check.h>

#include "math/mat3.h"
#include "support/allocations.h"
#include "support/check.h"

enum { IMU, MARKER, CAM0, CAM1, CAM2 };
static const int64_t SECOND_NS = 1000000000;

// Changes a sample, or drops it by returning false.
typedef bool tamperer(bore_check_sample *sample, double time_s);

static bore_check_run *run;
static bore_monitor *monitor;
static bore_check_result result;

static int finish(void **state) {
  (void)state;
  bore_monitor_destroy(monitor);
  bore_check_run_destroy(run);
  monitor = NULL;
  run = NULL;
  return 0;
}

static void start(bore_check_scene scene) {
  finish(NULL);
  assert_int_equal(bore_check_run_create(&scene, 1, &run, NULL), BORE_OK);
  assert_int_equal(bore_monitor_create(bore_check_run_rig(run), &monitor, NULL), BORE_OK);
}

static bore_status watch_until(double end_s, tamperer *tamper) {
  for (bore_check_sample sample; bore_check_run_next(run, end_s, &sample);) {
    const double time_s = 1e-9 * (double)(sample.stamp_ns - 1800000000 * SECOND_NS);
    if (tamper && !tamper(&sample, time_s)) continue;
    assert_int_equal(bore_monitor_add(monitor, &sample, NULL), BORE_OK);
  }
  return bore_monitor_result(monitor, &result);
}

static bore_finding_state state_of(size_t sensor, bore_aspect aspect) {
  return result.sensors[sensor].findings[aspect].state;
}

static size_t alarms(void) {
  size_t count = 0;
  for (size_t s = 0; s < result.sensor_count; s++) {
    for (bore_aspect k = 0; k < BORE_ASPECTS; k++) count += state_of(s, k) >= BORE_SUSPECT;
  }
  return count;
}

// The root and a leaf of the rig's trees, and either end of a pair, so that every sign is tested.
static void names_the_sensor_and_corrects_the_rig(void **state) {
  (void)state;
  const bore_check_scene scenes[] = {
      {.sensor = "cam0", .aspect = BORE_ASPECT_ROTATION, .size = 0.3 * DEGREE},
      {.sensor = "imu", .aspect = BORE_ASPECT_ROTATION, .size = 0.5 * DEGREE},
      {.sensor = "imu", .aspect = BORE_ASPECT_CLOCK, .size = 0.005},
      {.sensor = "marker", .aspect = BORE_ASPECT_CLOCK, .size = -0.005},
      {.sensor = "cam1", .aspect = BORE_ASPECT_FOCAL, .size = 0.01},
      {.sensor = "cam2", .aspect = BORE_ASPECT_POSITION, .size = 0.03},
      {.is_parked = true,
       .sensor = "lidar1",
       .aspect = BORE_ASPECT_ROTATION,
       .size = 0.5 * DEGREE}};
  for (const bore_check_scene *scene = scenes; scene < scenes + BORE_COUNT_OF(scenes); scene++) {
    start(*scene);
    assert_int_equal(watch_until(6.1, NULL), BORE_INCONSISTENT);
    const bore_rig *stated = bore_check_run_rig(run);
    const bore_finding *found =
        &result.sensors[bore_rig_find(stated, scene->sensor) - stated->sensors]
             .findings[scene->aspect];
    assert_int_equal(found->state, BORE_DRIFTED);
    assert_int_equal(alarms(), 1);
    assert_between(bore_distance(found->change, bore_check_run_change(run)), 0, found->limit / 2);

    bore_rig corrected;
    assert_int_equal(bore_monitor_correct(monitor, NULL, &corrected, NULL), BORE_OK);
    bore_monitor_destroy(monitor);
    assert_int_equal(bore_monitor_create(&corrected, &monitor, NULL), BORE_OK);
    bore_rig_free(&corrected);
    assert_int_equal(watch_until(11.2, NULL), BORE_OK);
  }
}

static void finds_a_knock_in_ten_seconds_and_allocates_nothing(void **state) {
  (void)state;
  start((bore_check_scene){.sensor = "cam1", .size = 0.3 * DEGREE, .at_s = 9});
  assert_int_equal(watch_until(1, NULL), BORE_UNDERDETERMINED);
  const size_t made = allocations_made(ALLOCATION_HEAP);
  assert_int_equal(watch_until(9, NULL), BORE_OK);
  assert_int_equal(state_of(CAM1, BORE_ASPECT_CLOCK), BORE_UNTESTED);
  assert_int_equal(state_of(MARKER, BORE_ASPECT_POSITION), BORE_UNTESTED);
  assert_int_equal(watch_until(19, NULL), BORE_INCONSISTENT);
  assert_int_equal(state_of(CAM1, BORE_ASPECT_ROTATION), BORE_DRIFTED);
  assert_int_equal(allocations_made(ALLOCATION_HEAP), made);

  start((bore_check_scene){.is_parked = true});
  watch_until(2, NULL);
  const size_t warm = allocations_made(ALLOCATION_HEAP);
  watch_until(3.5, NULL);
  assert_int_equal(allocations_made(ALLOCATION_HEAP), warm);
}

static bool keep_imu_and_marker(bore_check_sample *sample, double time_s) {
  (void)time_s;
  return sample->sensor <= MARKER;
}

static void two_sensors_cannot_tell_which_has_moved(void **state) {
  (void)state;
  start((bore_check_scene){.sensor = "imu", .size = DEGREE});
  assert_int_equal(watch_until(6, keep_imu_and_marker), BORE_INCONSISTENT);
  assert_contains(result.reason.text,
                  "whether it is the rotation of imu or the rotation of marker");
  bore_rig corrected;
  assert_int_equal(bore_monitor_correct(monitor, NULL, &corrected, NULL), BORE_UNDERDETERMINED);
  assert_int_equal(bore_monitor_correct(monitor, "cam0", &corrected, NULL), BORE_UNDERDETERMINED);
  assert_int_equal(bore_monitor_correct(monitor, "imu", &corrected, NULL), BORE_OK);
  bore_rig_free(&corrected);
}

static void too_little_motion_tests_nothing(void **state) {
  (void)state;
  start((bore_check_scene){.turning = BORE_TURNING_NONE, .sensor = "imu", .size = DEGREE});
  assert_int_equal(watch_until(9, keep_imu_and_marker), BORE_UNDERDETERMINED);
  assert_contains(result.reason.text, "nothing is tested of imu, marker");
  start((bore_check_scene){.turning = BORE_TURNING_ONE_AXIS});
  watch_until(9, keep_imu_and_marker);
  assert_int_equal(state_of(MARKER, BORE_ASPECT_ROTATION), BORE_UNTESTED);
  assert_int_equal(state_of(MARKER, BORE_ASPECT_CLOCK), BORE_HOLDS);
}

static void a_large_change_is_not_corrected(void **state) {
  (void)state;
  for (int degrees = 10; degrees < 100; degrees += 80) {
    start((bore_check_scene){.sensor = "marker", .size = degrees * DEGREE});
    assert_int_equal(watch_until(6, keep_imu_and_marker), BORE_INCONSISTENT);
    assert_contains(result.reason.text, "no small change fits");
    bore_rig corrected;
    assert_int_equal(bore_monitor_correct(monitor, "marker", &corrected, NULL), BORE_INCONSISTENT);
  }
}

static bool misbehave(bore_check_sample *sample, double time_s) {
  static bore_mat3 stuck;
  if (sample->sensor == IMU && fabs(time_s - 1) < 1e-3) sample->gyro_rad_s.x = NAN;
  if (sample->sensor == IMU && fabs(time_s - 2) < 1e-3) sample->stamp_ns = INT64_MAX;
  if (sample->sensor == IMU && fabs(time_s - 3) < 1e-3) sample->stamp_ns -= SECOND_NS / 200;
  if (sample->sensor == MARKER && time_s < 4) stuck = sample->world_from_sensor;
  if (sample->sensor == MARKER && time_s < 5) sample->world_from_sensor = stuck;
  if (sample->kind == BORE_SAMPLE_POSE && sample->sensor == CAM0 && time_s > 6)
    sample->stamp_ns -= 100 * SECOND_NS;
  if (sample->other_sensor == CAM2 && time_s > 7) return false;
  return sample->sensor != IMU || time_s < 8 || time_s > 11;
}

static void faulty_streams_are_counted_and_raise_no_alarm(void **state) {
  (void)state;
  start((bore_check_scene){0});
  assert_int_equal(watch_until(18, misbehave), BORE_UNDERDETERMINED);
  assert_contains(result.reason.text, "nothing is tested of cam2;");
  const bore_sensor_check *imu = result.sensors + IMU;
  assert_true(imu->invalid == 1 && imu->jumps == 1 && imu->repeats == 1 && imu->dropouts == 1);
  assert_int_equal(result.sensors[MARKER].freezes, 1);
  assert_int_equal(result.sensors[CAM0].jumps, 1);
  assert_int_equal(result.sensors[CAM2].dropouts, 1);
  assert_int_equal(state_of(MARKER, BORE_ASPECT_CLOCK), BORE_HOLDS);
  assert_int_equal(state_of(CAM0, BORE_ASPECT_CLOCK), BORE_UNTESTED);
  assert_near(result.duration_s, 18, 0.1);
}

static void a_rig_is_held_only_to_what_it_states(void **state) {
  (void)state;
  start((bore_check_scene){.sensor = "marker", .aspect = BORE_ASPECT_CLOCK, .size = 0.005});
  bore_monitor_destroy(monitor);
  bore_check_run_rig(run)->sensors[MARKER].time_offset_sigma_s = 0.003;
  assert_int_equal(bore_monitor_create(bore_check_run_rig(run), &monitor, NULL), BORE_OK);
  watch_until(6, keep_imu_and_marker);
  assert_int_equal(alarms(), 0);
  assert_between(result.sensors[MARKER].findings[BORE_ASPECT_CLOCK].limit, 0.012, 0.02);
}

static bool spoil_matches(bore_check_sample *sample, double time_s) {
  (void)time_s;
  static bore_pixel_match spoilt[64];
  bore_random random = {(uint64_t)sample->stamp_ns + sample->other_sensor};
  for (size_t i = 0; i < sample->match_count; i++) {
    spoilt[i] = sample->matches[i];
    if (i % 4) continue;
    spoilt[i].other_pixel.x = bore_random_between(&random, 0, 200);
    spoilt[i].other_pixel.y += bore_random_between(&random, 60, 200);
  }
  sample->matches = spoilt;
  return true;
}

static void wrong_matches_that_pull_one_way_raise_no_alarm(void **state) {
  (void)state;
  start((bore_check_scene){0});
  assert_int_equal(watch_until(8.1, spoil_matches), BORE_OK);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(names_the_sensor_and_corrects_the_rig),
      cmocka_unit_test(finds_a_knock_in_ten_seconds_and_allocates_nothing),
      cmocka_unit_test(two_sensors_cannot_tell_which_has_moved),
      cmocka_unit_test(too_little_motion_tests_nothing),
      cmocka_unit_test(a_large_change_is_not_corrected),
      cmocka_unit_test(faulty_streams_are_counted_and_raise_no_alarm),
      cmocka_unit_test(a_rig_is_held_only_to_what_it_states),
      cmocka_unit_test(wrong_matches_that_pull_one_way_raise_no_alarm),
  };
  return cmocka_run_group_tests(tests, NULL, finish);
}
