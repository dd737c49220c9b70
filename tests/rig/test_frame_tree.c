#include <boresight/frame_tree.h>

#include "math/mat6.h"
#include "math/pose.h"
#include "support/allocations.h"
#include "support/check.h"

enum { PARTS = 4 };

// lidar - base ~ world, and base - mast ~ camera, where ~ moves.
typedef struct {
  bore_rig rig;
  bore_pose poses[2][2];
  bore_moving_link links[3];
  bore_frame_tree tree;
} robot;

static const int64_t stamps_ns[] = {0, 1000000000};
static const bore_mat6 noise = {
    {{1e-6}, {0, 4e-6}, {0, 0, 9e-6}, {0, 0, 0, 1e-6}, {0, 0, 0, 0, 9e-6}, {0, 0, 0, 0, 0, 4e-6}}};
static bore_reason reason;

static void build(robot *made, const bore_pose parts[PARTS]) {
  *made = (robot){.poses = {{parts[2], parts[2]}, {parts[3], parts[3]}}};
  bore_rig_set_mount(&made->rig, "base", "lidar", parts[0], &noise, NULL);
  bore_rig_set_mount(&made->rig, "base", "mast", parts[1], &noise, NULL);
  made->links[0] =
      (bore_moving_link){"world", "base", {made->poses[0], stamps_ns, 2, 0}, &noise, 1, NULL};
  made->links[1] =
      (bore_moving_link){"mast", "camera", {made->poses[1], stamps_ns, 2, 0}, &noise, 1, NULL};
  made->tree = (bore_frame_tree){&made->rig, made->links, 2, NULL};
}

static void the_covariance_holds_the_truth_along_any_route(void **state) {
  const char *const names[] = {"world", "lidar", "camera", "base"};
  bore_random random = {1};
  size_t held = 0;
  for (size_t trial = 0; trial < trials(600); trial++) {
    bore_pose parts[PARTS], measured[PARTS], pose;
    for (size_t p = 0; p < PARTS; p++) {
      double error[6];
      for (size_t k = 0; k < 6; k++) error[k] = sqrt(noise.m[k][k]) * bore_random_normal(&random);
      parts[p] = random_pose(&random, 2);
      measured[p] = bore_pose_moved(parts[p], error, parts[p].translation);
    }
    const bore_pose base_from[] = {bore_pose_inverse(parts[2]), parts[0],
                                   bore_pose_compose(parts[1], parts[3]), bore_pose_identity()};
    const size_t a = trial % 4, b = (a + 1 + trial / 4 % 3) % 4;
    robot made;
    build(&made, measured);
    bore_mat6 covariance;
    const size_t before = allocations_made(ALLOCATION_HEAP);
    assert_int_equal(
        bore_frame_tree_at(&made.tree, names[a], names[b], 5, &pose, &covariance, NULL), BORE_OK);
    assert_int_equal(allocations_made(ALLOCATION_HEAP), before);
    held += region_holds_truth(pose, &covariance,
                               bore_pose_compose(bore_pose_inverse(base_from[a]), base_from[b]));
    bore_rig_free(&made.rig);
  }
  assert_share(held, trials(600), 0.92, 0.98);
}

static void build_plain(robot *made) {
  const bore_pose same = bore_pose_identity();
  build(made, (bore_pose[]){same, same, same, same});
}

static void a_link_on_another_clock_is_shifted_and_less_sure(void **state) {
  robot made;
  build_plain(&made);
  made.poses[0][1].translation.x = 2;
  made.links[0].clock = "lidar";
  bore_pose pose;
  bore_mat6 covariance;
  assert_int_equal(bore_frame_tree_at(&made.tree, "world", "base", 0, &pose, NULL, &reason),
                   BORE_BAD_INPUT);
  made.tree.clock = "base";
  bore_rig_set_time_offset(&made.rig, "lidar", "base", 0.25, 0.01, NULL);
  assert_int_equal(bore_frame_tree_at(&made.tree, "world", "base", 0, &pose, &covariance, &reason),
                   BORE_OK);
  assert_near(pose.translation.x, 0.5, 1e-12);
  assert_near(covariance.m[0][0], 1e-6 + 0.02 * 0.02, 1e-12);
  bore_rig_free(&made.rig);
}

static void what_has_no_single_answer_is_refused(void **state) {
  robot made;
  build_plain(&made);
  bore_pose pose;
  assert_int_equal(bore_frame_tree_at(&made.tree, "lidar", "mast", -1, &pose, NULL, NULL), BORE_OK);
  assert_int_equal(bore_frame_tree_at(&made.tree, "lidar", "camera", -1, &pose, NULL, &reason),
                   BORE_UNDERDETERMINED);
  assert_contains(reason.text, "from mast to camera");
  assert_int_equal(bore_frame_tree_at(&made.tree, "world", "sonar", 0, &pose, NULL, &reason),
                   BORE_BAD_INPUT);
  made.tree.link_count = 3;
  for (size_t c = 0; c < 2; c++) {
    made.links[2] = made.links[0];
    made.links[2].parent = c ? "lidar" : "camera";
    assert_int_equal(bore_frame_tree_at(&made.tree, "world", "lidar", 0, &pose, NULL, &reason),
                     BORE_BAD_INPUT);
    assert_contains(reason.text, "loop");
  }
  bore_rig_free(&made.rig);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(the_covariance_holds_the_truth_along_any_route),
      cmocka_unit_test(a_link_on_another_clock_is_shifted_and_less_sure),
      cmocka_unit_test(what_has_no_single_answer_is_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
