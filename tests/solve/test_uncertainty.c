#include "math/mat6.h"
#include "math/pose.h"
#include "solve/uncertainty.h"
#include "support/check.h"

static const bore_vec3 pivot = {10, -20, 5};

typedef enum { FLOOR, CORRIDOR, PIPE, ROOM } shape;

// The information of distances along noisy normals. The pipe's axis runs along x, 1 m above the
// pivot.
static bore_mat6 information_of(shape kind) {
  bore_random random = {1};
  bore_mat6 information = {0};
  for (int i = 0; i < 3000; i++) {
    bore_vec3 point = random_vec3(&random, 2), normal = {0, 0, 1};
    if (kind == PIPE) {
      normal = bore_unit((bore_vec3){0, point.y, point.z});
      point = (bore_vec3){point.x, 2 * normal.y, 1 + 2 * normal.z};
    }
    if ((kind == CORRIDOR || kind == ROOM) && i % 3 == 1) normal = (bore_vec3){0, 1, 0};
    if (kind == ROOM && i % 3 == 2) normal = (bore_vec3){1, 0, 0};
    normal = bore_add(normal, random_vec3(&random, 0.01));
    double row[6];
    bore_vec3_to(normal, row);
    bore_vec3_to(bore_cross(point, normal), row + 3);
    bore_mat6_add_outer(&information, 1, row);
  }
  return information;
}

static bore_directions directions_of(const bore_mat6 *information) {
  bore_mat6 threshold = {0};
  for (int i = 0; i < 6; i++) threshold.m[i][i] = i < 3 ? 3 : 30;
  bore_directions directions = bore_directions_all_fixed(pivot, 3);
  const double least = bore_directions_find_free(&directions, information, &threshold);
  assert_int_equal(least<1, directions.free_count> 0);
  return directions;
}

static bore_pose_uncertainty uncertainty_of(shape kind) {
  const bore_mat6 information = information_of(kind);
  const bore_directions directions = directions_of(&information);
  bore_mat6 covariance;
  assert_true(bore_directions_invert(&directions, &information, &covariance));
  return bore_pose_uncertainty_from(bore_pose_from_translation(pivot), &covariance, &directions);
}

static void free_directions_are_named_despite_noise(void **state) {
  const char *const three =
      "translation along (1.00, 0.00, 0.00), translation along (0.00, 1.00, 0.00) and "
      "rotation about (0.00, 0.00, 1.00)";
  const char *const expected[] = {
      [FLOOR] = three,
      [CORRIDOR] = "translation along (1.00, 0.00, 0.00)",
      [PIPE] = "translation along (1.00, 0.00, 0.00) and rotation about (1.00, 0.00, 0.00)",
      [ROOM] = "",
  };
  for (shape kind = FLOOR; kind <= ROOM; kind++) {
    const bore_pose_uncertainty uncertainty = uncertainty_of(kind);
    bore_reason reason = {0};
    bore_reason_append_free(&reason, &uncertainty);
    assert_string_equal(reason.text, expected[kind]);
    assert_between(uncertainty.position_sigma_m, 0.01, 0.04);
    assert_int_equal(uncertainty.covariance.m[0][0] > 9, kind != ROOM);
  }
}

static void a_free_turn_names_a_point_on_its_axis(void **state) {
  const bore_vec3 through = uncertainty_of(PIPE).unobservable[1].through_m;
  assert_near(through.y, pivot.y, 0.01);
  assert_near(through.z, pivot.z + 1, 0.01);
}

static void the_free_part_of_a_motion_is_its_projection(void **state) {
  const bore_mat6 information = information_of(FLOOR);
  const bore_directions directions = directions_of(&information);
  const double motion[6] = {1, 2, 3, 0.4, 0.5, 0.6}, expected[6] = {1, 2, 0, 0, 0, 0.6};
  double part[6];
  bore_directions_free_part(&directions, motion, part);
  for (int i = 0; i < 6; i++) assert_near(part[i], expected[i], 0.01);
}

static void with_nothing_free_the_inverse_is_the_usual_one(void **state) {
  const bore_mat6 information = information_of(ROOM);
  const bore_directions directions = directions_of(&information);
  bore_mat6 inverse;
  assert_true(bore_directions_invert(&directions, &information, &inverse));
  for (int i = 0; i < 6; i++) {
    double column[6];
    bore_mat6_apply(&information, inverse.m[i], column);
    for (int j = 0; j < 6; j++) assert_near(column[j], i == j, 1e-12);
  }
  assert_false(bore_directions_invert(&directions, &(bore_mat6){0}, &inverse));
}

static void no_information_leaves_everything_free(void **state) {
  assert_int_equal(directions_of(&(bore_mat6){0}).free_count, 6);
}

static void the_public_covariance_follows_motions_about_the_pivot(void **state) {
  const double sigmas[6] = {0.01, 0.02, 0.03, 0.001, 0.002, 0.0005};
  bore_mat6 covariance = {0};
  for (int i = 0; i < 6; i++) covariance.m[i][i] = sigmas[i] * sigmas[i];
  bore_random random = {2};
  const bore_pose pose = random_pose(&random, 30);
  const bore_directions directions = bore_directions_all_fixed(pivot, 3);
  const bore_pose_uncertainty uncertainty =
      bore_pose_uncertainty_from(pose, &covariance, &directions);
  assert_near(uncertainty.position_sigma_m, 0.03, 1e-9);
  assert_near(uncertainty.rotation_sigma_rad, 0.002, 1e-9);
  int held = 0;
  for (int trial = 0; trial < 4000; trial++) {
    double motion[6];
    for (int i = 0; i < 6; i++) motion[i] = sigmas[i] * bore_random_normal(&random);
    held += region_holds_truth(pose, &uncertainty.covariance, bore_pose_moved(pose, motion, pivot));
  }
  assert_near(held / 4000.0, 0.95, 0.012);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(free_directions_are_named_despite_noise),
      cmocka_unit_test(a_free_turn_names_a_point_on_its_axis),
      cmocka_unit_test(the_free_part_of_a_motion_is_its_projection),
      cmocka_unit_test(with_nothing_free_the_inverse_is_the_usual_one),
      cmocka_unit_test(no_information_leaves_everything_free),
      cmocka_unit_test(the_public_covariance_follows_motions_about_the_pivot),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
