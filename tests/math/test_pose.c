#include "math/pose.h"
#include "support/check.h"

static void assert_is_rotation(bore_mat3 rotation) {
  const bore_mat3 square = bore_mat3_multiply(rotation, bore_mat3_transpose(rotation));
  const bore_mat3 error = bore_mat3_add(square, -1, bore_mat3_identity());
  assert_between(sqrt(bore_mat3_dot(error, error)), 0, 1e-14);
  assert_near(bore_mat3_determinant(rotation), 1, 1e-14);
}

static void rotations_agree_with_scipy(void **state) {
  const bore_mat3 rotation = bore_rotation_from_vector((bore_vec3){0.3, -1.1, 0.7});
  const bore_vec3 expected = {-3.1615379651053, 0.2215845912263, 1.9888634855436};
  assert_between(bore_distance(bore_mat3_apply(rotation, (bore_vec3){1, 2, 3}), expected), 0,
                 1e-12);
  const bore_quat quat = bore_rotation_to_quat(rotation);
  assert_near(quat.x, 0.13906016971871, 1e-13);
  assert_near(quat.y, -0.50988728896862, 1e-13);
  assert_near(quat.z, 0.32447372934367, 1e-13);
  assert_near(quat.w, 0.78447053527322, 1e-13);
}

static void a_rotation_vector_survives_from_no_turn_to_half_a_turn(void **state) {
  const double angles[] = {0, 1e-100, 1e-9, 1e-4, 1, 3, M_PI - 1e-9};
  bore_random random = {1};
  for (size_t trial = 0; trial < 50 * BORE_COUNT_OF(angles); trial++) {
    const double angle = angles[trial / 50];
    const bore_vec3 vector = bore_scale(angle, bore_unit(random_vec3(&random, 1)));
    const bore_mat3 rotation = bore_rotation_from_vector(vector);
    assert_is_rotation(rotation);
    assert_between(bore_distance(bore_rotation_to_vector(rotation), vector), 0, 1e-14 * angle);
    assert_true(bore_rotation_to_quat(rotation).w >= 0);
  }
}

static void poses_form_a_group(void **state) {
  bore_random random = {2};
  for (int trial = 0; trial < 200; trial++) {
    const bore_pose a = random_pose(&random, 3), b = random_pose(&random, 3),
                    c = random_pose(&random, 3);
    const bore_pose ab = bore_pose_compose(a, b);
    assert_pose_near(bore_pose_compose(ab, c), bore_pose_compose(a, bore_pose_compose(b, c)), 1e-13,
                     1e-14);
    assert_pose_near(bore_pose_compose(a, bore_pose_inverse(a)), bore_pose_identity(), 1e-13,
                     1e-14);
    assert_pose_near(bore_pose_compose(bore_pose_identity(), a), a, 0, 1e-15);
    const bore_vec3 point = random_vec3(&random, 3);
    assert_between(
        bore_distance(bore_pose_apply(ab, point), bore_pose_apply(a, bore_pose_apply(b, point))), 0,
        1e-13);
  }
}

static void a_motion_shifts_its_pivot_and_can_be_recovered(void **state) {
  bore_random random = {3};
  for (int trial = 0; trial < 200; trial++) {
    const bore_pose from = random_pose(&random, 30);
    const bore_vec3 point = random_vec3(&random, 30), pivot = bore_pose_apply(from, point);
    double motion[6], recovered[6];
    for (int i = 0; i < 6; i++) motion[i] = bore_random_between(&random, -1, 1);
    const bore_pose to = bore_pose_moved(from, motion, pivot);
    assert_between(
        bore_distance(bore_pose_apply(to, point), bore_add(pivot, bore_vec3_from(motion))), 0,
        1e-12);
    bore_pose_motion(from, to, pivot, recovered);
    for (int i = 0; i < 6; i++) assert_near(recovered[i], motion[i], 1e-12);
  }
}

static void a_rebased_pose_moves_the_same_points(void **state) {
  bore_random random = {7};
  for (int trial = 0; trial < 50; trial++) {
    const bore_pose a_from_b = random_pose(&random, 30);
    const bore_vec3 origin_a = random_vec3(&random, 30), origin_b = random_vec3(&random, 30);
    const bore_vec3 point = random_vec3(&random, 30);
    const bore_vec3 rebased = bore_pose_apply(bore_pose_rebased(a_from_b, origin_a, origin_b),
                                              bore_subtract(point, origin_b));
    assert_between(bore_distance(bore_add(rebased, origin_a), bore_pose_apply(a_from_b, point)), 0,
                   1e-12);
  }
}

static void a_small_motion_moves_a_point_as_its_form_and_size_say(void **state) {
  bore_random random = {8};
  for (int trial = 0; trial < 50; trial++) {
    const bore_vec3 pivot = random_vec3(&random, 3), lever = random_vec3(&random, 3);
    const bore_lever_moments levers = {1, lever, bore_mat3_outer(lever, lever)};
    const bore_mat6 form = bore_displacement_form(&levers);
    double motion[6], square = 0;
    for (int i = 0; i < 6; i++) motion[i] = 1e-6 * bore_random_normal(&random);
    for (int i = 0; i < 36; i++) square += motion[i / 6] * form.m[i / 6][i % 6] * motion[i % 6];
    const bore_vec3 point = bore_add(pivot, lever);
    const double moved_m = bore_distance(
        bore_pose_apply(bore_pose_moved(bore_pose_identity(), motion, pivot), point), point);
    assert_near(sqrt(square), moved_m, 1e-10);
    assert_between(moved_m, 0, bore_motion_size(motion, bore_norm(lever)));
  }
}

// The product of the singular vectors alone would leave a reflection as it is.
static void repair_gives_the_nearest_rotation_also_for_a_reflection(void **state) {
  const bore_mat3 stretches[] = {{{{1.1, 0, 0}, {0, 1, 0}, {0, 0, 0.8}}},
                                 {{{1.1, 0, 0}, {0, -0.8, 0}, {0, 0, 1}}},
                                 {{{0, 0, 0}, {0, 2, 0}, {0, 0, 1}}}};
  bore_random random = {4};
  for (int trial = 0; trial < 90; trial++) {
    const bore_pose truth = random_pose(&random, 0);
    const bore_pose repaired = {
        .rotation = bore_rotation_repair(bore_mat3_multiply(truth.rotation, stretches[trial % 3]))};
    assert_is_rotation(repaired.rotation);
    assert_between(rotation_error_rad(repaired, truth), 0, 1e-14);
  }
  assert_is_rotation(bore_rotation_repair((bore_mat3){0}));
}

static void a_typed_matrix_is_repaired(void **state) {
  bore_random random = {5};
  for (int trial = 0; trial < 200; trial++) {
    const bore_pose truth = random_pose(&random, 3);
    double rows[16];
    bore_pose_to_matrix(truth, rows);
    for (int i = 0; i < 16; i++) rows[i] = round(100 * rows[i]) / 100;
    bore_pose pose;
    assert_int_equal(bore_pose_from_matrix(rows, &pose, NULL), BORE_OK);
    assert_is_rotation(pose.rotation);
    assert_pose_near(pose, truth, 0.01, 0.01);
  }
}

static void a_matrix_that_is_no_pose_is_refused(void **state) {
  const struct {
    int index;
    double value;
    const char *cause;
  } cases[] = {{3, NAN, "finite"},
               {12, 2, "transpose"},
               {5, -1, "mirrors"},
               {0, 1000, "rigid"},
               {1, 0.3, "rigid"}};
  for (size_t i = 0; i < BORE_COUNT_OF(cases); i++) {
    double rows[16];
    bore_pose_to_matrix(bore_pose_identity(), rows);
    rows[cases[i].index] = cases[i].value;
    bore_pose pose;
    bore_reason reason;
    assert_int_equal(bore_pose_from_matrix(rows, &pose, &reason), BORE_BAD_INPUT);
    assert_contains(reason.text, cases[i].cause);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(rotations_agree_with_scipy),
      cmocka_unit_test(a_rotation_vector_survives_from_no_turn_to_half_a_turn),
      cmocka_unit_test(poses_form_a_group),
      cmocka_unit_test(a_motion_shifts_its_pivot_and_can_be_recovered),
      cmocka_unit_test(a_rebased_pose_moves_the_same_points),
      cmocka_unit_test(a_small_motion_moves_a_point_as_its_form_and_size_say),
      cmocka_unit_test(repair_gives_the_nearest_rotation_also_for_a_reflection),
      cmocka_unit_test(a_typed_matrix_is_repaired),
      cmocka_unit_test(a_matrix_that_is_no_pose_is_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
