#include <stdlib.h>

#include "cloud/lottery.h"
#include "cloud/points.h"
#include "cloud/voxel.h"
#include "support/specimens.h"

// A power of two, so that which voxel a point on a face belongs to is not a matter of rounding.
static const double VOXEL_M = 0.0625;

typedef struct {
  bore_vec3 point;
  size_t row;
} numbered;

static int voxel_order(const void *a, const void *b) {
  double first[3], second[3];
  bore_vec3_to(((const numbered *)a)->point, first);
  bore_vec3_to(((const numbered *)b)->point, second);
  for (int axis = 0; axis < 3; axis++) {
    const double gap = floor(first[axis] / VOXEL_M) - floor(second[axis] / VOXEL_M);
    if (gap != 0) return gap > 0 ? 1 : -1;
  }
  return 0;
}

// The usable points, sorted by voxel, and the centroid of each voxel in that order.
typedef struct {
  numbered *members, *centroids;
  size_t member_count, count;
} sorted_voxels;

static sorted_voxels voxelize_by_sorting(bore_arena *arena, bore_points points) {
  sorted_voxels sorted = {.members = BORE_NEW(arena, numbered, points.count),
                          .centroids = BORE_NEW(arena, numbered, points.count)};
  for (size_t row = 0; row < points.count; row++) {
    const bore_vec3 point = bore_point_at(&points, row);
    if (is_tame(point) && bore_is_return(point)) {
      sorted.members[sorted.member_count++] = (numbered){point, row};
    }
  }
  qsort(sorted.members, sorted.member_count, sizeof(numbered), voxel_order);
  const numbered *end = sorted.members + sorted.member_count;
  for (const numbered *first = sorted.members, *next = first; first < end; first = next) {
    bore_vec3 sum = {0};
    for (; next < end && voxel_order(first, next) == 0; next++) {
      sum = bore_add(sum, bore_subtract(next->point, first->point));
    }
    sorted.centroids[sorted.count++] =
        (numbered){bore_add(first->point, bore_scale(1 / (double)(next - first), sum)), first->row};
  }
  return sorted;
}

static void check_centroids(bore_points points, bore_simd simd) {
  bore_work work;
  assert_int_equal(bore_work_begin(&work, &(bore_compute){.simd = simd}, NULL), BORE_OK);
  const sorted_voxels expected = voxelize_by_sorting(work.arena, points);
  bore_voxels voxels;
  bore_bulk bulk;
  assert_true(bore_draw_bulk(&work, &points, &bulk));
  assert_true(bore_voxelize(&work, &points, bore_grid_near(bulk.centre_m, VOXEL_M), &voxels));
  assert_int_equal(voxels.dropped, points.count - expected.member_count);
  assert_int_equal(voxels.centroids.count, expected.count);

  bore_vec3 *found = BORE_NEW(work.arena, bore_vec3, expected.count);
  bore_vec3 *wanted = BORE_NEW(work.arena, bore_vec3, expected.count);
  for (size_t i = 0; i < expected.count; i++) {
    found[i] = bore_entry_point(voxels.centroids.entries[i]);
    wanted[i] = bore_subtract(expected.centroids[i].point, voxels.centroids.origin_m);
  }
  const bore_neighbours nearest = {1, BORE_NEW(work.arena, size_t, expected.count),
                                   BORE_NEW(work.arena, double, expected.count)};
  assert_int_equal(
      bore_cloud_nearest(view_of(found, expected.count), view_of(wanted, expected.count), INFINITY,
                         NULL, nearest, NULL),
      BORE_OK);
  for (size_t i = 0; i < expected.count; i++) {
    assert_between(nearest.distances_m[i], 0, 1e-6 + 1e-7 * bore_norm(wanted[i]));
  }
  assert_int_equal(bore_work_end(&work, BORE_OK, NULL), BORE_OK);
}

static void centroids_agree_with_sorting(void **state) {
  FOR_EACH_SPECIMEN(kind) {
    const specimen *cloud = specimen_of(kind);
    FOR_EACH_SIMD(simd) check_centroids(view_of(cloud->points, cloud->count), simd);
  }
}

// Floats stored by coordinate: half in a dense clump, half over 300 m, and a few with no return.
static void centroids_agree_when_added_up_in_chunks(void **state) {
  enum { COUNT = 100001 };
  static float columns[3][COUNT];
  bore_random random = {3};
  for (size_t i = 0; i < COUNT; i++) {
    const double reach_m = i % 2 ? 0.3 : 150;
    for (int axis = 0; axis < 3; axis++) {
      columns[axis][i] = i % 1000 ? (float)bore_random_between(&random, -reach_m, reach_m) : 0;
    }
  }
  const bore_points points = {columns, COUNT, BORE_FLOAT32, sizeof(float), sizeof *columns};
  FOR_EACH_SIMD(simd) check_centroids(points, simd);
}

static void check_thinning(const specimen *cloud) {
  static size_t kept[SPECIMEN_CAPACITY];
  static bool is_kept[SPECIMEN_CAPACITY];
  const bore_points points = view_of(cloud->points, cloud->count);
  bore_arena arena = {0};
  const sorted_voxels expected = voxelize_by_sorting(&arena, points);
  size_t count;
  assert_int_equal(bore_cloud_thin(points, VOXEL_M, NULL, kept, &count, NULL), BORE_OK);
  assert_int_equal(count, expected.count);
  memset(is_kept, 0, sizeof is_kept);
  for (size_t i = 0; i < count; i++) {
    assert_true(i == 0 || kept[i - 1] < kept[i]);
    is_kept[kept[i]] = true;
  }
  const numbered *member = expected.members, *end = member + expected.member_count;
  for (const numbered *voxel = expected.centroids; voxel < expected.centroids + count; voxel++) {
    double nearest_m = INFINITY, kept_m = INFINITY;
    for (const numbered *first = member; member < end && !voxel_order(first, member); member++) {
      nearest_m = fmin(nearest_m, bore_distance(member->point, voxel->point));
      if (is_kept[member->row]) kept_m = bore_distance(member->point, voxel->point);
    }
    assert_near(kept_m, nearest_m, 1e-6);
  }
  bore_arena_free(&arena);
}

static void thinning_keeps_the_point_nearest_each_centroid(void **state) {
  FOR_EACH_SPECIMEN(kind) {
    if (kind != SPECIMEN_WILD) check_thinning(specimen_of(kind));
  }
}

static void thinning_names_a_point_out_of_reach(void **state) {
  const specimen *cloud = specimen_of(SPECIMEN_WILD);
  const bore_points points = view_of(cloud->points, cloud->count);
  size_t kept[SPECIMEN_CAPACITY], count;
  bore_reason reason;
  assert_int_equal(bore_cloud_thin(points, VOXEL_M, NULL, kept, &count, &reason), BORE_BAD_INPUT);
  assert_contains(reason.text, "point 41 lies 1e+30 m");
  assert_int_equal(bore_cloud_thin(points, 0, NULL, kept, &count, &reason), BORE_BAD_INPUT);
  assert_contains(reason.text, "voxel size");
}

static void a_cloud_with_no_returns_has_no_voxels(void **state) {
  const bore_vec3 none[] = {{0, 0, 0}, {NAN, 1, 1}};
  for (size_t count = 0; count <= 2; count++)
    check_centroids(view_of(none, count), BORE_SIMD_WIDEST);
}

static void wild_points_do_not_move_the_bulk(void **state) {
  const specimen *cloud = specimen_of(SPECIMEN_WILD);
  const bore_points points = view_of(cloud->points, cloud->count);
  const bore_bulk bulk = bore_bulk_of(&points);
  assert_between(bore_norm(bulk.centre_m), 0, 0.2);
  assert_between(bulk.radius_m, 0.6, 0.9);
}

static void huge_marks_may_be_most_of_a_scan(void **state) {
  specimen *cloud = specimen_of(SPECIMEN_UTM);
  for (size_t i = 0; i < cloud->count; i++) {
    if (i % 4) cloud->points[i] = (bore_vec3){3e38, 3e38, 3e38};
  }
  check_centroids(view_of(cloud->points, cloud->count), BORE_SIMD_WIDEST);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(centroids_agree_with_sorting),
      cmocka_unit_test(centroids_agree_when_added_up_in_chunks),
      cmocka_unit_test(thinning_keeps_the_point_nearest_each_centroid),
      cmocka_unit_test(thinning_names_a_point_out_of_reach),
      cmocka_unit_test(a_cloud_with_no_returns_has_no_voxels),
      cmocka_unit_test(wild_points_do_not_move_the_bulk),
      cmocka_unit_test(huge_marks_may_be_most_of_a_scan),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
