#include <boresight/sim.h>

#include "base/work.h"
#include "cloud/voxel.h"
#include "support/specimens.h"

enum { RAYS = 140000, DESCRIBED = 6000, K = 3 };

typedef struct {
  bore_entry centroids[RAYS];
  float normals[3 * DESCRIBED], roughness[DESCRIBED];
  size_t indices[K * DESCRIBED];
  double distances_m[K * DESCRIBED];
  float fpfh[DESCRIBED * BORE_FPFH_SIZE], shot[DESCRIBED * BORE_SHOT_SIZE];
} results;

static void run_everything(bore_points scan, const bore_compute *compute, results *out) {
  bore_work work;
  bore_voxels voxels;
  assert_int_equal(bore_work_begin(&work, compute, NULL), BORE_OK);
  assert_true(bore_voxelize(&work, &scan, bore_grid_near((bore_vec3){0}, 0.05), &voxels));
  assert_in_range(voxels.centroids.count, DESCRIBED, RAYS);
  memcpy(out->centroids, voxels.centroids.entries, voxels.centroids.count * sizeof(bore_entry));
  assert_int_equal(bore_work_end(&work, BORE_OK, NULL), BORE_OK);

  bore_points some = bore_points_from_floats(out->centroids->xyz, DESCRIBED);
  some.point_stride = sizeof(bore_entry);
  const bore_points normals = bore_points_from_floats(out->normals, DESCRIBED);
  const bore_neighbours found = {K, out->indices, out->distances_m};
  assert_int_equal(
      bore_cloud_normals(some, 0, (bore_vec3){0}, compute, out->normals, out->roughness, NULL),
      BORE_OK);
  assert_int_equal(bore_cloud_nearest(scan, some, INFINITY, compute, found, NULL), BORE_OK);
  assert_int_equal(
      bore_cloud_describe(some, normals, BORE_FEATURES_FPFH, 0.3, compute, out->fpfh, NULL),
      BORE_OK);
  assert_int_equal(
      bore_cloud_describe(some, normals, BORE_FEATURES_SHOT, 0.3, compute, out->shot, NULL),
      BORE_OK);
}

static void threads_and_a_used_workspace_change_no_bit(void **state) {
  static results alone, shared;
  bore_scan_pair pair;
  assert_int_equal(bore_sim_scan_pair((bore_scene){BORE_SCENE_ROOM, 1},
                                      (bore_scanner){BORE_SCANNER_LIDAR, RAYS, 0.01}, 1, &pair),
                   BORE_OK);
  bore_compute compute = {.pool = bore_pool_create(3), .workspace = bore_workspace_create()};
  FOR_EACH_SIMD(simd) {
    compute.simd = simd;
    run_everything(pair.source.points, &(bore_compute){.simd = simd}, &alone);
    run_everything(pair.source.points, &compute, &shared);
    assert_true(memcmp(&alone, &shared, sizeof alone) == 0);
  }
  bore_workspace_destroy(compute.workspace);
  bore_pool_destroy(compute.pool);
  bore_scan_pair_free(&pair);
}

static bool stop_after(void *polls_left) {
  return (*(int *)polls_left)-- <= 0;
}

static void work_can_be_cancelled_at_every_stage(void **state) {
  static float shot[200 * BORE_SHOT_SIZE];
  const specimen *cloud = hills(200, 1);
  bore_status status = BORE_CANCELLED;
  int stages = 0;
  for (; status == BORE_CANCELLED; stages++) {
    int polls_left = stages;
    const bore_compute compute = {.should_stop = stop_after, .user = &polls_left};
    status = bore_cloud_describe(view_of(cloud->points, 200), view_of(cloud->normals, 200),
                                 BORE_FEATURES_SHOT, 0.5, &compute, shot, NULL);
  }
  assert_int_equal(status, BORE_OK);
  assert_true(stages > 2);
}

static void count_chunk(void *chunks, bore_chunk chunk) {
  ++*(int *)chunks;
}

static void a_long_loop_is_cancelled_between_chunks(void **state) {
  int polls_left = 3;
  int chunks = 0;
  bore_work work;
  bore_work_begin(&work, &(bore_compute){.should_stop = stop_after, .user = &polls_left}, NULL);
  assert_false(bore_work_loop(&work, 1000, 10, count_chunk, &chunks));
  assert_int_equal(chunks, 3);
  assert_int_equal(bore_work_end(&work, BORE_OK, NULL), BORE_CANCELLED);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(threads_and_a_used_workspace_change_no_bit),
      cmocka_unit_test(work_can_be_cancelled_at_every_stage),
      cmocka_unit_test(a_long_loop_is_cancelled_between_chunks),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
