// The 95% regions hold the truth 90 to 98% of the time.
#include "math/mat6.h"
#include "math/pose.h"
#include "support/mounts.h"

typedef struct {
  size_t runs, mounts, offsets;
  size_t trusted, in_half;  // Runs that are ok, and whose region would hold at half its size.
} tally;

static void count_run(tally *sums, const bore_mount_recording *truth, bore_status status,
                      const bore_mount_result *result) {
  assert_true(status == BORE_OK || status == BORE_UNDERDETERMINED);
  sums->runs++;
  sums->mounts += region_holds_truth(result->parent_from_sensor, &result->uncertainty.covariance,
                                     truth->parent_from_sensor);
  sums->trusted += status == BORE_OK;
  bore_mat6 half = {0};
  bore_mat6_add(&half, 0.25, &result->uncertainty.covariance);
  sums->in_half += region_holds_truth(result->parent_from_sensor, &half, truth->parent_from_sensor);
  sums->offsets += fabs(result->time_offset_s) < 1.96 * result->time_offset_sigma_s;
}

// Half of the runs have a poor arm, and half a fixed camera.
static tally run_rows(size_t count, double wrong_share, size_t runs) {
  tally sums = {0};
  for (uint64_t seed = 0; seed < trials(runs); seed++) {
    const mount_case kind = seed % 2 ? FIXED : ON_HAND;
    bore_mount_scene scene = rows_of(count, seed);
    scene.wrong_share = wrong_share;
    bore_mount_recording truth = record(kind, scene);
    if (seed & 2) shake_poses(&truth.first, 3e-4, 0.05 * DEGREE, seed);
    bore_mount_result result;
    count_run(&sums, &truth, calibrate(kind, &truth, NULL, &result), &result);
    bore_mount_recording_free(&truth);
  }
  return sums;
}

static void with_few_poses(void **state) {
  for (size_t count = 4; count <= 12; count += 4) {
    const tally sums = run_rows(count, 0, 200);
    assert_share(sums.mounts, sums.runs, 0.9, 0.98);
  }
}

static void with_outliers(void **state) {
  const tally sums = run_rows(30, 0.07, 100);
  assert_share(sums.mounts, sums.runs, 0.9, 0.98);
}

static void with_errors_that_last(void **state) {
  tally sums = {0};
  for (uint64_t seed = 0; seed < trials(100); seed++) {
    const mount_case kind = seed % 2 ? ODOMETRY : ON_HAND;
    const bore_mount_scene scene = {.count = 600, .noise = 1, .seed = seed, .as_streams = true};
    bore_mount_recording truth = record(kind, scene);
    bore_mount_result result;
    count_run(&sums, &truth, calibrate(kind, &truth, NULL, &result), &result);
    bore_mount_recording_free(&truth);
  }
  assert_share(sums.mounts, sums.runs, 0.9, 0.98);
  assert_share(sums.offsets, sums.runs, 0.9, 0.99);
}

typedef struct {
  bore_vec3 rates_rad_s[2], phases_rad[2];
} waving;

static bore_pose waved(const waving *wave, double time_s) {
  bore_vec3 parts[2];
  for (int i = 0; i < 2; i++) {
    const bore_vec3 at = bore_add(wave->phases_rad[i], bore_scale(time_s, wave->rates_rad_s[i]));
    parts[i] = (bore_vec3){sin(at.x), sin(at.y), sin(at.z)};
  }
  return (bore_pose){bore_rotation_from_vector(bore_scale(0.4, parts[0])),
                     bore_scale(0.15, parts[1])};
}

// Twenty seconds with white noise on both sides, the second of which has 10 Hz.
static tally run_waves(mount_case kind, size_t first_hz, double rate_rad_s, size_t runs) {
  enum { SECONDS = 20, MOST = 100 * SECONDS };
  static bore_pose poses[2][MOST];
  static int64_t stamps_ns[2][MOST];
  const bore_pose target = {bore_mat3_identity(), {0, 0, 0.6}};
  const bore_vec3 usual_rad_s = bore_scale(rate_rad_s, (bore_vec3){0.7, 1, 1.3});
  bore_random random = {3};
  tally sums = {0};
  for (uint64_t seed = 0; seed < trials(runs); seed++) {
    bore_mount_recording truth = {.parent_from_sensor = random_pose(&random, 0.07)};
    waving wave;
    for (int i = 0; i < 2; i++) {
      wave.rates_rad_s[i] = bore_add(usual_rad_s, random_vec3(&random, 0.1 * rate_rad_s));
      wave.phases_rad[i] = random_vec3(&random, 3);
    }
    for (size_t side = 0; side < 2; side++) {
      const size_t hz = side ? 10 : first_hz;
      for (size_t i = 0; i < SECONDS * hz; i++) {
        stamps_ns[side][i] = (int64_t)(i * (1000000000 / hz) + side * 37000000);
        bore_pose pose = waved(&wave, 1e-9 * (double)stamps_ns[side][i]);
        if (side) pose = bore_pose_compose(pose, truth.parent_from_sensor);
        if (side && kind == ON_HAND) pose = bore_pose_compose(bore_pose_inverse(pose), target);
        poses[side][i] = pose;
      }
      bore_mount_poses *stream = side ? &truth.second : &truth.first;
      stream->trajectory = (bore_trajectory){poses[side], stamps_ns[side], .count = SECONDS * hz};
      shake_poses(stream, 1e-3, 1e-3, 2 * seed + side);
    }
    bore_mount_result result;
    count_run(&sums, &truth, calibrate(kind, &truth, NULL, &result), &result);
  }
  return sums;
}

static void with_brisk_motion_between_few_poses(void **state) {
  const tally sums = run_waves(ON_HAND, 10, 3, 30);
  assert_share(sums.mounts, sums.runs, 0.85, 1);
  assert_share(sums.offsets, sums.runs, 0.85, 1);
}

static void with_slow_motion_between_many_poses(void **state) {
  const tally sums = run_waves(ODOMETRY, 100, 0.4, 40);
  assert_int_equal(sums.trusted, sums.runs);
  assert_share(sums.mounts, sums.runs, 0.85, 1);
  assert_share(sums.in_half, sums.runs, 0, 0.6);
  assert_share(sums.offsets, sums.runs, 0.8, 1);
}

static void with_a_measured_height(void **state) {
  tally sums = {0};
  bore_random random = {1};
  for (uint64_t seed = 0; seed < trials(100); seed++) {
    bore_mount_scene scene = rows_of(15, seed);
    scene.path = BORE_PATH_SCARA;
    bore_mount_recording truth = record(ON_HAND, scene);
    bore_mount_options options = bore_mount_defaults();
    options.measured_m.z = truth.parent_from_sensor.translation.z +
                           options.measured_sigma_m * bore_random_normal(&random);
    bore_mount_result result;
    assert_int_equal(calibrate(ON_HAND, &truth, &options, &result), BORE_OK);
    count_run(&sums, &truth, BORE_OK, &result);
    bore_mount_recording_free(&truth);
  }
  assert_share(sums.mounts, sums.runs, 0.9, 0.98);
}

// Many poses shrink the scatter, but not the bias from noise that is a good part of the tilt.
static void with_little_tilt_and_a_noisy_hand(void **state) {
  enum { COUNT = 1000 };
  static bore_pose hands[COUNT], sights[COUNT];
  const bore_mount_poses hand = {.trajectory = {hands, .count = COUNT}};
  const bore_mount_poses camera = {.trajectory = {sights, .count = COUNT}};
  const bore_pose target = {bore_rotation_from_vector((bore_vec3){3, 0, 0}), {0, 0, -0.6}};
  bore_random random = {2};
  size_t held = 0;
  for (uint64_t seed = 0; seed < trials(20); seed++) {
    const bore_pose mount = random_pose(&random, 0.05);
    for (size_t i = 0; i < COUNT; i++) {
      bore_vec3 turn = random_vec3(&random, DEGREE);
      turn.z *= 30;
      hands[i] = (bore_pose){bore_rotation_from_vector(turn), random_vec3(&random, 0.08)};
      sights[i] = bore_pose_compose(bore_pose_inverse(bore_pose_compose(hands[i], mount)), target);
    }
    shake_poses(&hand, 5e-4, 0.15 * DEGREE, 2 * seed);
    shake_poses(&camera, 5e-4, 0.15 * DEGREE, 2 * seed + 1);
    bore_mount_result result;
    assert_int_equal(bore_calibrate_hand_eye(&hand, &camera, BORE_MOUNT_HAND, NULL, &result),
                     BORE_OK);
    held += region_holds_truth(result.hand_from_camera, &result.uncertainty.covariance, mount);
  }
  assert_share(held, trials(20), 0.85, 1);
}

static void from_corners(void **state) {
  tally sums = {0};
  for (uint64_t seed = 0; seed < trials(100); seed++) {
    bore_mount_recording truth = record(ON_HAND, rows_of(12, seed));
    if (seed % 2) shake_poses(&truth.first, 3e-4, 0.05 * DEGREE, seed);
    const bore_board_views views = {&truth.camera, &truth.board, truth.views, 12, NULL};
    bore_mount_result result;
    const bore_status status =
        bore_calibrate_hand_eye_from_views(&truth.first, &views, BORE_MOUNT_HAND, NULL, &result);
    count_run(&sums, &truth, status, &result);
    bore_mount_recording_free(&truth);
  }
  assert_share(sums.mounts, sums.runs, 0.9, 0.98);
}

static void through_a_lens_that_is_as_wrong_as_it_says(void **state) {
  const double sigma_px = 1.5;
  bore_intrinsics_covariance lens = {0};
  lens.m[0][0] = lens.m[0][1] = lens.m[1][0] = lens.m[1][1] = sigma_px * sigma_px;
  lens.m[2][2] = lens.m[3][3] = sigma_px * sigma_px;
  bore_mount_options options = bore_mount_defaults();
  options.lens_covariance = &lens;
  bore_random random = {5};
  tally sums = {0};
  for (uint64_t seed = 0; seed < trials(80); seed++) {
    bore_mount_recording truth = record(ON_HAND, rows_of(20, seed));
    const bore_vec3 error_px = random_vec3(&random, sigma_px);
    truth.camera.fx += error_px.z;
    truth.camera.fy += error_px.z;
    truth.camera.cx += error_px.x;
    truth.camera.cy += error_px.y;
    const bore_board_views views = {&truth.camera, &truth.board, truth.views, 20, NULL};
    bore_mount_result result;
    const bore_status status = bore_calibrate_hand_eye_from_views(
        &truth.first, &views, BORE_MOUNT_HAND, &options, &result);
    count_run(&sums, &truth, status, &result);
    bore_mount_recording_free(&truth);
  }
  assert_share(sums.mounts, sums.runs, 0.88, 0.99);
}

// Denavit and Hartenberg's angle, offset, length and twist of each link of a six-axis arm.
typedef struct {
  double m[6][4];
} arm_links;

static bore_pose flange_at(const arm_links *links, const double joints_rad[6]) {
  bore_pose flange = {.rotation = bore_mat3_identity()};
  for (int i = 0; i < 6; i++) {
    const double *link = links->m[i];
    const bore_pose about_z = {bore_rotation_from_vector((bore_vec3){.z = joints_rad[i] + link[0]}),
                               {.z = link[1]}};
    const bore_pose about_x = {bore_rotation_from_vector((bore_vec3){.x = link[3]}),
                               {.x = link[2]}};
    flange = bore_pose_compose(flange, bore_pose_compose(about_z, about_x));
  }
  return flange;
}

// Each number of the links is off by 1 mm or 1 mrad, but for those that only move base or flange.
static bore_status run_arm(mount_case kind, size_t count, bore_random *random,
                           bore_mount_recording *truth, bore_mount_result *result) {
  static const arm_links believed = {{{0, 0.4, 0.03, -M_PI_2},
                                      {-1.2, 0, 0.56, 0},
                                      {-0.1, 0, 0.04, -M_PI_2},
                                      {0, 0.5, 0, M_PI_2},
                                      {1.2, 0, 0, -M_PI_2},
                                      {0, 0.08, 0, 0}}};
  static bore_pose hands[60], sights[60];
  arm_links real = believed;
  for (int i = 2; i < 20; i++) real.m[i / 4][i % 4] += 1e-3 * bore_random_normal(random);
  double joints_rad[6] = {0};
  const bore_pose held = {bore_mat3_identity(), random_vec3(random, 0.05)};
  const bore_pose ahead = {bore_rotation_from_vector((bore_vec3){3, 0, 0}), {.z = 0.6}};
  const bore_pose standing = bore_pose_compose(flange_at(&believed, joints_rad), ahead);
  for (size_t i = 0; i < count; i++) {
    for (int j = 0; j < 6; j++) joints_rad[j] = (j < 3 ? 0.15 : 0.3) * bore_random_normal(random);
    hands[i] = flange_at(&believed, joints_rad);
    const bore_pose carried = bore_pose_compose(flange_at(&real, joints_rad), held);
    sights[i] = bore_pose_compose(bore_pose_inverse(carried), standing);
    if (kind == FIXED) sights[i] = bore_pose_inverse(sights[i]);
  }
  *truth = (bore_mount_recording){.parent_from_sensor = kind == FIXED ? standing : held};
  truth->first.trajectory = (bore_trajectory){hands, .count = count};
  truth->second.trajectory = (bore_trajectory){sights, .count = count};
  shake_poses(&truth->second, 5e-5, 1e-4, random->state);
  return calibrate(kind, truth, NULL, result);
}

static void on_an_arm_whose_links_are_a_little_off(void **state) {
  bore_random random = {7};
  tally sums = {0};
  for (size_t run = 0; run < trials(100); run++) {
    bore_mount_recording truth;
    bore_mount_result result;
    const bore_status status =
        run_arm(run % 2 ? FIXED : ON_HAND, run & 2 ? 60 : 20, &random, &truth, &result);
    count_run(&sums, &truth, status, &result);
  }
  assert_int_equal(sums.trusted, sums.runs);
  assert_share(sums.mounts, sums.runs, 0.9, 1);
  assert_share(sums.in_half, sums.runs, 0, 0.75);
}

enum { GIMBAL_VIEWS = 20, CORNERS = 54 };

// Sweeps a board a metre away across the image, and calibrates with a focal length that is off.
static bore_status run_gimbal(double focal, bore_pose mount, bore_random *random,
                              bore_mount_result *result) {
  const bore_board board = {.columns = 9, .rows = 6, .square_m = 0.04};
  bore_camera camera = {
      .fx = 1200, .fy = 1200, .cx = 640, .cy = 512, .width = 1280, .height = 1024};
  assert_int_equal(bore_camera_prepare(&camera, NULL), BORE_OK);
  const bore_pose ahead = {bore_rotation_from_vector(random_vec3(random, 0.2)), {-0.16, -0.1, 1}};
  const bore_pose base_from_board = bore_pose_compose(mount, ahead);
  bore_pose hands[GIMBAL_VIEWS];
  bore_view seen[GIMBAL_VIEWS];
  static bore_vec2 pixels[GIMBAL_VIEWS][CORNERS];
  uint32_t ids[CORNERS];
  for (size_t v = 0; v < GIMBAL_VIEWS; v++) {
    const bore_vec3 yaw = {.z = bore_random_between(random, -0.28, 0.28)};
    const bore_vec3 pitch = {.y = bore_random_between(random, -0.25, 0.25)};
    const bore_mat3 turn =
        bore_mat3_multiply(bore_rotation_from_vector(yaw), bore_rotation_from_vector(pitch));
    const bore_pose camera_from_board = bore_pose_compose(
        bore_pose_inverse(bore_pose_compose((bore_pose){.rotation = turn}, mount)),
        base_from_board);
    for (uint32_t id = 0; id < CORNERS; id++) {
      bore_vec2 *pixel = &pixels[v][ids[id] = id];
      bore_camera_project(
          &camera, bore_transform(&camera_from_board, bore_board_corner(&board, id)), pixel, NULL);
      pixel->x += 0.2 * bore_random_normal(random);
      pixel->y += 0.2 * bore_random_normal(random);
    }
    const bore_mat3 error = bore_rotation_from_vector(random_vec3(random, 0.02 * DEGREE));
    hands[v] = (bore_pose){.rotation = bore_mat3_multiply(turn, error)};
    seen[v] = (bore_view){0, v, CORNERS, ids, pixels[v], NULL};
  }
  camera.fx = camera.fy = focal * camera.fx;
  const bore_mount_poses hand = {.trajectory = {hands, .count = GIMBAL_VIEWS}};
  const bore_board_views views = {&camera, &board, seen, GIMBAL_VIEWS, NULL};
  return bore_calibrate_hand_eye_from_views(&hand, &views, BORE_MOUNT_HAND, NULL, result);
}

static void on_a_gimbal_through_a_lens_that_does_not_say_it_is_wrong(void **state) {
  const bore_pose mount = {{{{0, 0, 1}, {-1, 0, 0}, {0, -1, 0}}}, {0.1, 0, 0.05}};
  bore_random random = {6};
  bore_mount_result result;
  size_t held = 0, sharp = 0;
  for (size_t run = 0; run < trials(20); run++) {
    assert_int_equal(run_gimbal(run % 2 ? 1.01 : 0.99, mount, &random, &result), BORE_OK);
    held += region_holds_truth(result.hand_from_camera, &result.uncertainty.covariance, mount);
    assert_int_equal(run_gimbal(1, mount, &random, &result), BORE_OK);
    sharp += result.uncertainty.position_sigma_m < 0.003;
  }
  assert_share(held, trials(20), 0.85, 1);
  assert_share(sharp, trials(20), 0.8, 1);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(with_few_poses),
      cmocka_unit_test(with_outliers),
      cmocka_unit_test(with_errors_that_last),
      cmocka_unit_test(with_brisk_motion_between_few_poses),
      cmocka_unit_test(with_slow_motion_between_many_poses),
      cmocka_unit_test(with_a_measured_height),
      cmocka_unit_test(from_corners),
      cmocka_unit_test(with_little_tilt_and_a_noisy_hand),
      cmocka_unit_test(through_a_lens_that_is_as_wrong_as_it_says),
      cmocka_unit_test(on_an_arm_whose_links_are_a_little_off),
      cmocka_unit_test(on_a_gimbal_through_a_lens_that_does_not_say_it_is_wrong),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
