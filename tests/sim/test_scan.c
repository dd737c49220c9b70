#include "cloud/points.h"
#include "math/pose.h"
#include "sim/scene.h"
#include "support/check.h"

enum { RAYS = 2000 };

static void ranges_match_geometry(void **state) {
  const bore_solid box = {.shape = BORE_SHAPE_BOX, .half_size_m = {1, 2, 3}};
  const bore_solid cylinder = {.shape = BORE_SHAPE_CYLINDER, .half_size_m = {5, 5, 1}};
  const bore_solid sphere = {.shape = BORE_SHAPE_SPHERE, .half_size_m = {5, 5, 5}};
  const bore_vec3 east = {1, 0, 0};
  const bore_vec3 down = {0, 0, -1};

  assert_near(bore_solid_range(&box, (bore_vec3){-4, 0, 0}, east), 3, 1e-12);
  assert_near(bore_solid_range(&box, (bore_vec3){0}, (bore_vec3){0, 0.8, 0.6}), 2.5, 1e-12);
  assert_true(isinf(bore_solid_range(&box, (bore_vec3){4, 0, 0}, east)));
  assert_true(isinf(bore_solid_range(&box, (bore_vec3){-4, 2.1, 0}, east)));
  assert_near(bore_solid_range(&cylinder, (bore_vec3){-10, 3, 0.9}, east), 6, 1e-12);
  assert_near(bore_solid_range(&cylinder, (bore_vec3){3, 3, 4}, down), 3, 1e-12);
  assert_true(isinf(bore_solid_range(&cylinder, (bore_vec3){4, 4, 4}, down)));
  assert_near(bore_solid_range(&sphere, (bore_vec3){0, 4, 10}, down), 7, 1e-12);
}

// Against every solid, in the world's frame.
static double true_range(const bore_solid *solids, size_t count, bore_vec3 from, bore_vec3 to) {
  double nearest_m = INFINITY;
  for (size_t i = 0; i < count; i++) {
    const bore_pose solid_from_world = bore_pose_inverse(solids[i].world_from_solid);
    const bore_vec3 origin = bore_pose_apply(solid_from_world, from);
    const bore_vec3 ray = bore_subtract(bore_pose_apply(solid_from_world, to), origin);
    nearest_m = fmin(nearest_m, bore_solid_range(&solids[i], origin, bore_unit(ray)));
  }
  return nearest_m;
}

static double range_rms_error(bore_scene scene, bore_pose world_from_sensor, bore_points points) {
  bore_solid solids[BORE_MAX_SOLIDS];
  const size_t count = bore_scene_solids(scene, solids);
  double sum = 0;
  for (size_t i = 0; i < points.count; i++) {
    const bore_vec3 point = bore_point_at(&points, i);
    const double truth_m = true_range(solids, count, world_from_sensor.translation,
                                      bore_pose_apply(world_from_sensor, point));
    sum += pow(bore_norm(point) - truth_m, 2);
  }
  return sqrt(sum / (double)points.count);
}

static void pairs_lie_on_the_scene_within_their_noise(void **state) {
  for (bore_scene_kind kind = BORE_SCENE_ROOM; kind <= BORE_SCENE_TUNNEL; kind++) {
    for (bore_scanner_kind sensor = 0; sensor <= BORE_SCANNER_DEPTH_CAMERA; sensor++) {
      const bore_scene scene = {kind, 7};
      bore_scan_pair pair;
      assert_int_equal(bore_sim_scan_pair(scene, (bore_scanner){sensor, RAYS, 0.01}, 3, &pair),
                       BORE_OK);
      const bore_pose world_from_source =
          bore_pose_compose(pair.world_from_target, pair.target_from_source);

      assert_in_range(pair.source.points.count, RAYS / 3, RAYS);
      assert_near(range_rms_error(scene, world_from_source, pair.source.points), 0.01, 0.001);
      assert_near(range_rms_error(scene, pair.world_from_target, pair.target.points), 0.01, 0.001);
      bore_scan_pair_free(&pair);
    }
  }
}

static void viewpoints_are_clear_of_objects(void **state) {
  static double xyz[3 * RAYS];
  for (uint64_t seed = 0; seed < 200; seed++) {
    const bore_scene scene = {(bore_scene_kind)(seed % 5), seed};
    const bore_pose viewpoint = bore_sim_viewpoint(scene, BORE_SCANNER_LIDAR, seed);
    const size_t count = bore_sim_scan(scene, (bore_scanner){.rays = 500}, viewpoint, 0, xyz);
    for (size_t i = 0; i < count; i++) {
      assert_between(bore_norm(bore_vec3_from(xyz + 3 * i)), 0.25, 60);
    }
  }
}

static void the_seed_decides_the_scene(void **state) {
  static double scans[3][3 * RAYS];
  const bore_pose viewpoint = bore_pose_from_translation((bore_vec3){.z = 1});
  for (uint64_t i = 0; i < 3; i++) {
    bore_sim_scan((bore_scene){BORE_SCENE_ROOM, i / 2}, (bore_scanner){.rays = RAYS}, viewpoint, 0,
                  scans[i]);
  }
  assert_memory_equal(scans[0], scans[1], sizeof scans[0]);
  assert_memory_not_equal(scans[0], scans[2], sizeof scans[0]);
}

static void matches_have_their_share_of_wrong_rows(void **state) {
  bore_scan_pair pair;
  const bore_scanner scanner = {BORE_SCANNER_LIDAR, RAYS, 0.001};
  assert_int_equal(bore_sim_matches((bore_scene){0}, scanner, 0.25, 1, &pair), BORE_OK);
  const size_t count = pair.source.points.count;
  double right = 0;
  double sum_m2 = 0;
  for (size_t i = 0; i < count; i++) {
    const bore_vec3 moved =
        bore_pose_apply(pair.target_from_source, bore_point_at(&pair.source.points, i));
    const double distance_m = bore_distance(moved, bore_point_at(&pair.target.points, i));
    if (distance_m > 0.01) continue;
    right++;
    sum_m2 += distance_m * distance_m;
  }
  assert_int_equal(pair.target.points.count, count);
  assert_near(right / (double)count, 0.75, 0.03);
  assert_near(sqrt(sum_m2 / right / 6), 0.001, 5e-5);  // Three coordinates, on two sides.
  bore_scan_pair_free(&pair);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(ranges_match_geometry),
      cmocka_unit_test(pairs_lie_on_the_scene_within_their_noise),
      cmocka_unit_test(viewpoints_are_clear_of_objects),
      cmocka_unit_test(the_seed_decides_the_scene),
      cmocka_unit_test(matches_have_their_share_of_wrong_rows),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
