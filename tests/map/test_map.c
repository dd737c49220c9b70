#include <boresight/map.h>
#include <boresight/sim_map.h>

#include "math/pose.h"
#include "support/allocations.h"
#include "support/check.h"

enum { WIDTH = 80, HEIGHT = 60, PIXELS = WIDTH * HEIGHT, RAYS = 4000 };

#define FOR_EACH_KIND(kind) for (bore_map_kind kind = 0; bore_map_kind_name(kind); (kind)++)

static const bore_vec3 origin = {0}, forward = {0, 0, 1};
static const bore_scene room = {BORE_SCENE_ROOM, 1};
static bore_map_frame_result added;
static bore_compute compute;
static bore_camera camera;
static float depths[PIXELS];

static bore_map *new_map(bore_map_options options) {
  camera = (bore_camera){.fx = 150, .fy = 150, .cx = 39.5, .cy = 29.5};
  assert_int_equal(bore_camera_prepare(&camera, NULL), BORE_OK);
  bore_map *map;
  assert_int_equal(bore_map_create(&options, &map, NULL), BORE_OK);
  return map;
}

static void make_wall(double depth_m, double sigma_m, uint64_t seed) {
  bore_random random = {seed};
  for (size_t i = 0; i < PIXELS; i++)
    depths[i] = (float)(depth_m + sigma_m * bore_random_normal(&random));
}

static bore_status add_depths(bore_map *map, double baseline_m, double noise) {
  const bore_depth_image depth = {bore_image_packed(depths, WIDTH, HEIGHT, 1, 32), &camera,
                                  baseline_m, 0};
  return bore_map_add(map, &(bore_map_frame){NULL, &depth, bore_pose_identity(), noise}, &compute,
                      &added);
}

static bore_status add_points(bore_map *map, const bore_vec3 *points, size_t count,
                              bore_pose pose) {
  const bore_cloud scan = {.points = view_of(points, count)};
  return bore_map_add(map, &(bore_map_frame){&scan, NULL, pose, 0}, &compute, &added);
}

// A scan from a `share` of the way round the room, which claims a pose that is moved by `claim`.
static bore_status add_scan(bore_map *map, double share, bore_pose claim) {
  static bore_vec3 points[RAYS];
  const bore_scanner lidar = {BORE_SCANNER_LIDAR, RAYS, 0.02};
  const size_t count = bore_sim_scan(room, lidar, bore_sim_round(share), 1, (double *)points);
  return add_points(map, points, count, bore_pose_compose(claim, bore_sim_round(share)));
}

static void a_ray_frees_just_the_voxels_that_it_meets(void **state) {
  bore_random random = {1};
  FOR_EACH_SIMD(simd) {
    compute.simd = simd;
    for (size_t trial = 0; trial < trials(20); trial++) {
      bore_map *map = new_map((bore_map_options){.voxel_m = 0.1});
      const bore_pose pose = random_pose(&random, 1e6);
      const bore_vec3 point = random_vec3(&random, 10), end = bore_pose_apply(pose, point);
      assert_int_equal(add_points(map, &point, 1, pose), BORE_OK);
      const bore_vec3 start = pose.translation;
      const double faces = fabs(floor(10 * end.x) - floor(10 * start.x)) +
                           fabs(floor(10 * end.y) - floor(10 * start.y)) +
                           fabs(floor(10 * end.z) - floor(10 * start.z));
      assert_near((double)bore_census_of_map(map).free, faces, 2);
      assert_near(bore_map_at(map, end).probability, 0.7, 0.002);
      assert_near(bore_map_at(map, start).probability, 0.4, 0.002);
      const bore_map_hit hit = bore_map_cast(map, start, bore_subtract(end, start), INFINITY);
      assert_between(bore_norm(point) - hit.range_m, 0, 0.18);
      bore_map_destroy(map);
    }
  }
  compute.simd = BORE_SIMD_WIDEST;
}

static void holes_flying_pixels_and_wild_depths_leave_no_trace(void **state) {
  FOR_EACH_SIMD(simd) FOR_EACH_KIND(kind) {
    compute.simd = simd;
    bore_map *map = new_map((bore_map_options){0.04, .kind = kind});
    make_wall(1.02, 0.002, 1);
    for (size_t i = 0; i < PIXELS; i++)
      depths[i] += i % WIDTH > 40 ? 1.0F : i % WIDTH == 40 ? 0.5F : 0;
    const float faults[] = {0, NAN, INFINITY, -1, 0.3F, 5, 1e30F};
    for (size_t i = 0; i < PIXELS; i += 37) depths[i] = faults[i % BORE_COUNT_OF(faults)];
    assert_int_equal(add_depths(map, 0, 0), BORE_OK);
    assert_in_range(added.dropped, HEIGHT, 3 * HEIGHT);
    bore_mesh mesh;
    assert_int_equal(bore_map_surface(map, &mesh, NULL), BORE_OK);
    assert_true(mesh.vertex_count > 200);
    for (size_t i = 0; i < mesh.vertex_count; i++) {
      assert_near(fabs(mesh.vertices[i].z - 1.52), 0.5, 0.17);
    }
    assert_int_equal(bore_map_at(map, (bore_vec3){0.2, 0, 2.3}).state, BORE_VOXEL_UNKNOWN);
    assert_near(bore_map_cast(map, (bore_vec3){-0.1, 0, 0}, forward, 9).range_m, 1.02, 0.021);
    bore_mesh_free(&mesh);
    bore_map_destroy(map);
  }
  compute.simd = BORE_SIMD_WIDEST;
}

static void distances_are_weighted_by_noise_and_their_sigma_holds(void **state) {
  bore_map *map = new_map((bore_map_options){0.02, .kind = BORE_MAP_TSDF});
  make_wall(1, 0.002, 1);
  assert_int_equal(add_depths(map, 0, 0.002), BORE_OK);
  make_wall(1, 0.01, 2);
  assert_int_equal(add_depths(map, 0, 0.01), BORE_OK);
  size_t covered = 0;
  for (int i = 0; i < 400; i++) {
    const int column = i % 20, row = i / 20;
    const bore_vec3 centre = {0.02 * column - 0.19, 0.02 * row - 0.19, 0.99};
    const bore_voxel voxel = bore_map_at(map, centre);
    assert_near(voxel.sigma_m, 0.002, 0.0001);
    covered += fabs(voxel.distance_m - 0.01 * bore_norm(centre) / centre.z) < 1.96 * voxel.sigma_m;
  }
  assert_share(covered, 400, 0.91, 0.98);
  bore_map_destroy(map);
}

static void disparities_through_a_bent_lens_give_a_flat_wall(void **state) {
  const bore_stereo_depth depth = bore_depth_from_disparity(10, 0.5, 200, 0.1);
  assert_near(depth.depth_m, 2, 1e-12);
  assert_near(depth.variance_m2, 0.01, 1e-12);
  assert_true(isnan(bore_depth_from_disparity(0, 0.5, 200, 0.1).depth_m));
  bore_map *map = new_map((bore_map_options){0.05, .kind = BORE_MAP_TSDF});
  camera.distortion[0] = -0.5;
  camera.distortion_count = 4;
  assert_int_equal(bore_camera_prepare(&camera, NULL), BORE_OK);
  make_wall(15, 0.05, 1);
  assert_int_equal(add_depths(map, 0.2, 0.05), BORE_OK);
  // The corner of the image lies at x = 0.53 m without the bend, and at 0.56 m with it.
  assert_near(bore_map_cast(map, (bore_vec3){0.57, 0.38, 0}, forward, 9).range_m, 2, 0.03);
  bore_mesh mesh;
  assert_int_equal(bore_map_surface(map, &mesh, NULL), BORE_OK);
  assert_true(mesh.triangle_count > 500);
  for (size_t i = 0; i < mesh.triangle_count; i++) {
    const bore_vec3 a = mesh.vertices[mesh.triangles[i][0]];
    const bore_vec3 normal = bore_cross(bore_subtract(mesh.vertices[mesh.triangles[i][1]], a),
                                        bore_subtract(mesh.vertices[mesh.triangles[i][2]], a));
    assert_near(a.z, 2, 0.02);
    assert_between(bore_unit(normal).z, -1.01, -0.9);
  }
  bore_mesh_free(&mesh);
  bore_map_destroy(map);
}

static void a_wrong_pose_is_flagged_and_changes_nothing(void **state) {
  const bore_pose turned = {bore_rotation_from_vector((bore_vec3){0, 0, 25 * DEGREE}), origin};
  FOR_EACH_KIND(kind) {
    bore_map *map = new_map((bore_map_options){0.1, .kind = kind});
    for (int i = 0; i < 5; i++)
      assert_int_equal(add_scan(map, i / 5.0, bore_pose_identity()), BORE_OK);
    const bore_map_census before = bore_census_of_map(map);
    assert_int_equal(add_scan(map, 0.1, bore_pose_from_translation((bore_vec3){2, 2, 0})),
                     BORE_INCONSISTENT);
    assert_false(added.is_fused);
    const bore_map_census after = bore_census_of_map(map);
    assert_memory_equal(&before, &after, sizeof before);
    assert_int_equal(add_scan(map, 0.1, turned), BORE_INCONSISTENT);
    assert_contains(added.reason.text, "pose");
    bore_map_destroy(map);
  }
}

static void a_map_that_keeps_all_forgets_what_has_gone(void **state) {
  bore_map *map = new_map((bore_map_options){0.05, .keeps_all = true, .max_range_m = 3});
  make_wall(1.02, 0.002, 1);
  assert_int_equal(add_depths(map, 0, 0), BORE_OK);
  make_wall(2.02, 0.002, 2);
  for (int i = 0; i < 3; i++)
    assert_int_equal(add_depths(map, 0, 0), i ? BORE_OK : BORE_INCONSISTENT);
  const bore_map_hit hit = bore_map_cast(map, origin, forward, 9);
  assert_near(hit.range_m, 2, 1e-6);
  assert_true(isinf(hit.unknown_m));
  make_wall(4, 0.002, 3);
  for (int i = 0; i < 9; i++) assert_int_equal(add_depths(map, 0, 0), BORE_OK);
  assert_int_equal(added.distant, PIXELS);
  assert_near(bore_map_cast(map, origin, forward, 9).unknown_m, 3, 0.051);
  bore_map_destroy(map);
}

static void known_space_takes_no_memory_and_failures_lose_nothing(void **state) {
  const size_t held = allocations_held();
  FOR_EACH_KIND(kind) {
    bore_map *map = new_map((bore_map_options){0.05, .kind = kind});
    make_wall(2, 0.005, 1);
    size_t made = 0;
    for (int i = 0; i < 5; i++) {
      if (i == 2) made = allocations_made(ALLOCATION_HEAP);
      assert_int_equal(add_depths(map, 0, 0), BORE_OK);
    }
    assert_int_equal(allocations_made(ALLOCATION_HEAP), made);
    bore_map_destroy(map);
    bore_status status = BORE_NO_MEMORY;
    for (size_t successes = 0; status != BORE_OK; successes++) {
      map = new_map((bore_map_options){0.1, .kind = kind});
      fail_allocation_after(ALLOCATION_ARENA, successes);
      status = add_depths(map, 0, 0);
      assert_int_equal(status, bore_census_of_map(map).occupied ? BORE_OK : BORE_NO_MEMORY);
      bore_map_destroy(map);
    }
    fail_allocation_after(ALLOCATION_ARENA, SIZE_MAX / 2);
  }
  assert_int_equal(allocations_held(), held);
}

static void bad_frames_are_refused(void **state) {
  bore_map *map = new_map((bore_map_options){0.05, .max_bytes = 8192});
  assert_true(isinf(bore_map_cast(map, origin, forward, INFINITY).range_m));
  assert_true(isnan(bore_map_cast(map, origin, origin, 1).range_m));
  assert_int_equal(bore_map_at(map, (bore_vec3){NAN, 0, 0}).state, BORE_VOXEL_UNKNOWN);
  const bore_vec3 points[] = {{0, 0, 0}, {NAN, 1, 1}, {2000, 1, 1}, {1, 0, 0}, {100, 0, 0}};
  assert_int_equal(add_points(map, points, 3, bore_pose_identity()), BORE_UNDERDETERMINED);
  assert_contains(added.reason.text, "unit");
  assert_int_equal(add_points(map, points, 4, bore_pose_identity()), BORE_OK);
  assert_int_equal(added.dropped, 1);
  assert_int_equal(add_points(map, points, 5, bore_pose_identity()), BORE_BAD_INPUT);
  assert_contains(added.reason.text, "limit");
  assert_int_equal(add_points(map, points, 4, (bore_pose){0}), BORE_BAD_INPUT);
  assert_int_equal(add_points(map, points, 4, bore_pose_from_translation((bore_vec3){1e9, 0, 0})),
                   BORE_BAD_INPUT);
  assert_int_equal(bore_census_of_map(map).frames, 1);
  bore_map_destroy(map);
}

static void deskewing_undoes_the_motion(void **state) {
  bore_random random = {1};
  const int64_t stamps_ns[] = {1800000000000000000, 1800000000100000000};
  const bore_pose poses[] = {bore_sim_round(0), bore_sim_round(0.05)},
                  mount = random_pose(&random, 1);
  const double times_s[] = {-0.05, 0, 0.03, 0.06};
  const bore_vec3 spot = {4, 2, 1};
  bore_vec3 seen[4], points[4];
  for (int i = 0; i < 4; i++) {
    const bore_pose body = bore_pose_between(poses[0], poses[1], 0.5 + 10 * times_s[i]);
    seen[i] = bore_pose_apply(bore_pose_inverse(bore_pose_compose(body, mount)), spot);
  }
  const bore_timed_scan scan = {view_of(seen, 4), times_s, stamps_ns[0] + 50000000};
  assert_int_equal(
      bore_deskew(&scan, &(bore_trajectory){poses, stamps_ns, 2, 0}, mount, points, NULL), BORE_OK);
  for (int i = 0; i < 3; i++) assert_near(bore_distance(points[i], seen[1]), 0, 1e-9);
  assert_true(isnan(points[3].x));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_ray_frees_just_the_voxels_that_it_meets),
      cmocka_unit_test(holes_flying_pixels_and_wild_depths_leave_no_trace),
      cmocka_unit_test(distances_are_weighted_by_noise_and_their_sigma_holds),
      cmocka_unit_test(disparities_through_a_bent_lens_give_a_flat_wall),
      cmocka_unit_test(a_wrong_pose_is_flagged_and_changes_nothing),
      cmocka_unit_test(a_map_that_keeps_all_forgets_what_has_gone),
      cmocka_unit_test(known_space_takes_no_memory_and_failures_lose_nothing),
      cmocka_unit_test(bad_frames_are_refused),
      cmocka_unit_test(deskewing_undoes_the_motion),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
