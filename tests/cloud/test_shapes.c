// What registration learns of a cloud: its resolution, smooth sheets, empty space and matches.
#include "cloud/resolution.h"
#include "cloud/smooth.h"
#include "cloud/unsigned_features.h"
#include "cloud/visibility.h"
#include "cloud/voxel.h"
#include "support/scans.h"
#include "support/specimens.h"

static void begin(bore_work *work, bore_simd simd) {
  assert_int_equal(bore_work_begin(work, &(bore_compute){.simd = simd}, NULL), BORE_OK);
}

static bore_entries take_entries(bore_work *work, size_t count) {
  return (bore_entries){.entries = BORE_NEW(work->arena, bore_entry, count), .count = count};
}

static void a_chosen_voxel_gives_about_the_wanted_count_in_any_unit(void **state) {
  for (int trial = 0; trial < 4; trial++) {
    bore_scan_pair pair =
        make_scans(trial % 2 ? BORE_SCENE_STREET : BORE_SCENE_ROOM, BORE_SCANNER_LIDAR, 12000, 1);
    const bore_points *points = &pair.source.points;
    const double unit = trial / 2 ? 1000 : 1;
    for (size_t i = 0; i < points->count; i++)
      points_of(&pair.source)[i] =
          bore_scale(i > points->count / 4 ? unit : NAN, points_of(&pair.source)[i]);
    bore_work work;
    bore_resolution resolution;
    bore_voxels voxels;
    begin(&work, BORE_SIMD_WIDEST);
    assert_true(bore_resolution_of(&work, points, 1000, &resolution));
    assert_near(resolution.returns / (double)points->count, 0.75, 0.03);
    const bore_grid grid =
        bore_grid_near(resolution.centre_m, bore_voxel_for_count(resolution, 1000));
    assert_true(bore_voxelize(&work, points, grid, &voxels));
    assert_in_range(voxels.centroids.count, 700, 1600);
    bore_work_end(&work, BORE_OK, NULL);
    bore_scan_pair_free(&pair);
  }
}

static void a_common_voxel_lies_between_and_spares_the_smaller_cloud(void **state) {
  assert_near(bore_common_voxel(0.04, 0.09), 0.06, 1e-15);
  assert_near(bore_common_voxel(50, 0.05), 0.1, 1e-15);
}

static void smoothing_takes_the_weighted_mean_of_the_neighbours(void **state) {
  enum { COUNT = 301 };
  const double voxel_m = 0.2;
  FOR_EACH_SIMD(simd) {
    bore_random random = {1};
    bore_work work;
    begin(&work, simd);
    const bore_entries centroids = take_entries(&work, COUNT);
    for (size_t i = 0; i < COUNT; i++)
      centroids.entries[i] = bore_entry_from(random_vec3(&random, 0.4), 1 + i % 9);
    bore_tree tree;
    assert_true(bore_tree_build(&work, centroids, &tree));
    bore_entry before[COUNT];
    memcpy(before, centroids.entries, sizeof before);
    bore_smooth(&work, centroids, voxel_m, &tree);
    for (size_t i = 0; i < COUNT; i++) {
      bore_vec3 sum = {0};
      double total = 0;
      for (size_t k = 0; k < COUNT; k++) {
        const double apart =
            bore_distance(bore_entry_point(before[i]), bore_entry_point(before[k])) /
            (1.5 * voxel_m);
        const double weight = before[k].number * fmax(1 - apart * apart, 0);
        sum = bore_add(sum, bore_scale(weight, bore_entry_point(before[k])));
        total += weight;
      }
      assert_between(bore_distance(bore_block_at(tree.leaves, i), bore_scale(1 / total, sum)), 0,
                     1e-6);
      assert_int_equal(tree.numbers[i], before[i].number);
    }
    bore_work_end(&work, BORE_OK, NULL);
  }
}

// The sensor sits amid a sphere of 5 m that is open toward +x.
static void clearance_is_the_way_to_what_was_seen(void **state) {
  enum { COUNT = 6000 };
  const bore_vec3 viewpoint = {1, -2, 3};
  bore_random random = {2};
  bore_work work;
  begin(&work, BORE_SIMD_WIDEST);
  const bore_entries entries = take_entries(&work, COUNT);
  for (size_t i = 0; i < COUNT;) {
    const bore_vec3 ray = bore_unit(random_vec3(&random, 1));
    if (ray.x > 0.7) continue;
    entries.entries[i] = bore_entry_from(bore_add(viewpoint, bore_scale(5, ray)), i);
    i++;
  }
  bore_tree tree;
  bore_visibility seen;
  assert_true(bore_tree_build(&work, entries, &tree));
  assert_true(bore_visibility_build(&work, &tree, viewpoint, 0.2, &seen));
  for (int trial = 0; trial < 500; trial++) {
    const bore_vec3 ray =
        trial < 2 ? (bore_vec3){0, 0, 2 * trial - 1} : bore_unit(random_vec3(&random, 1));
    const double range_m = bore_random_between(&random, 0.1, 9);
    const double clearance_m = bore_clearance(&seen, bore_add(viewpoint, bore_scale(range_m, ray)));
    if (ray.x > 0.95) assert_true(isnan(clearance_m));
    if (ray.x < 0.5) assert_near(clearance_m, 5 - range_m, 1e-5);
  }
  bore_work_end(&work, BORE_OK, NULL);
}

static double square_distance(const float *a, const float *b, size_t size) {
  double sum = 0;
  for (size_t k = 0; k < size; k++) sum += (double)(a[k] - b[k]) * (a[k] - b[k]);
  return sum;
}

static void a_match_is_the_nearest_candidate(void **state) {
  enum { MOST = 101 };
  static float rows[2 * MOST * BORE_SHOT_SIZE];
  const size_t counts[] = {1, 2, 17, MOST};
  bore_random random = {3};
  for (size_t i = 0; i < BORE_COUNT_OF(rows); i++)
    rows[i] = (float)bore_random_between(&random, 0, 1);
  uint32_t chosen[MOST], nearest[MOST];
  for (size_t i = 0; i < MOST; i++) chosen[i] = (uint32_t)bore_random_index(&random, MOST);
  FOR_EACH_SIMD(simd) {
    for (size_t trial = 0; trial < 16; trial++) {
      const size_t size = trial % 3 ? BORE_FPFH_SIZE : BORE_SHOT_SIZE, count = counts[trial / 4];
      const bore_descriptors queries = {rows, MOST, size},
                             candidates = {rows + MOST * size, counts[trial % 4], size};
      bore_work work;
      begin(&work, simd);
      assert_true(bore_match_descriptors(&work, queries, chosen, count, candidates, nearest));
      for (size_t i = 0; i < count; i++) {
        const float *query = rows + chosen[i] * size;
        double least = INFINITY;
        for (size_t k = 0; k < candidates.count; k++)
          least = fmin(least, square_distance(query, candidates.rows + k * size, size));
        assert_in_range(nearest[i], 0, candidates.count - 1);
        assert_near(square_distance(query, candidates.rows + nearest[i] * size, size), least,
                    1e-5 * least);
      }
      bore_work_end(&work, BORE_OK, NULL);
    }
  }
}

static void unsigned_features_do_not_depend_on_the_side_that_normals_face(void **state) {
  enum { COUNT = 500 };
  const specimen *cloud = hills(COUNT, 1);
  for (bore_features kind = BORE_FEATURES_FPFH; kind <= BORE_FEATURES_SHOT; kind++) {
    FOR_EACH_SIMD(simd) {
      bore_work work;
      begin(&work, simd);
      const bore_entries entries = take_entries(&work, COUNT);
      for (size_t i = 0; i < COUNT; i++) entries.entries[i] = bore_entry_from(cloud->points[i], i);
      bore_surface surface;
      assert_true(bore_surface_build(&work, entries, 0, &surface));
      bore_descriptors sides[2];
      for (int side = 0; side < 2; side++) {
        bore_surface_face(&surface, (bore_vec3){0, 0, side ? -100 : 100});
        assert_true(bore_unsigned_features(&work, &surface, kind, 0.4, sides + side));
      }
      uint32_t all[COUNT], nearest[COUNT];
      for (uint32_t i = 0; i < COUNT; i++) all[i] = i;
      assert_true(bore_match_descriptors(&work, sides[0], all, COUNT, sides[1], nearest));
      size_t right = 0;
      for (size_t i = 0; i < COUNT; i++) right += nearest[i] == i;
      assert_in_range(right, 0.98 * COUNT, COUNT);
      bore_work_end(&work, BORE_OK, NULL);
    }
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_chosen_voxel_gives_about_the_wanted_count_in_any_unit),
      cmocka_unit_test(a_common_voxel_lies_between_and_spares_the_smaller_cloud),
      cmocka_unit_test(smoothing_takes_the_weighted_mean_of_the_neighbours),
      cmocka_unit_test(clearance_is_the_way_to_what_was_seen),
      cmocka_unit_test(a_match_is_the_nearest_candidate),
      cmocka_unit_test(unsigned_features_do_not_depend_on_the_side_that_normals_face),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
