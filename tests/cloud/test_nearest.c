#include <stdlib.h>

#include "math/vec3.h"
#include "support/specimens.h"

enum { QUERIES = 53, ROOM = QUERIES * BORE_MAX_NEIGHBOURS };

static size_t indices[ROOM];
static double distances_m[ROOM];

static int ascending(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

// Points of the cloud, some as they are, some nearby and some well outside it.
static void make_queries(const specimen *cloud, bore_vec3 queries[QUERIES]) {
  const double sigmas_m[] = {0, 0.03, 0, 2};
  bore_random random = {1};
  for (size_t i = 0; i < QUERIES; i++) {
    queries[i] = bore_add(cloud->points[bore_random_index(&random, cloud->count)],
                          random_vec3(&random, sigmas_m[i % 4]));
  }
}

static void sort_by_brute_force(const specimen *cloud, bore_vec3 query,
                                double sorted_m[BORE_MAX_NEIGHBOURS]) {
  static double all_m[SPECIMEN_CAPACITY];
  size_t count = 0;
  for (size_t i = 0; is_tame(query) && i < cloud->count; i++) {
    if (is_tame(cloud->points[i])) all_m[count++] = bore_distance(cloud->points[i], query);
  }
  qsort(all_m, count, sizeof *all_m, ascending);
  for (size_t i = 0; i < BORE_MAX_NEIGHBOURS; i++) sorted_m[i] = i < count ? all_m[i] : INFINITY;
}

static void check_row(const specimen *cloud, bore_vec3 query, const double *sorted_m,
                      double limit_m, size_t k, size_t first) {
  for (size_t rank = 0; rank < k; rank++) {
    const size_t index = indices[first + rank];
    if (isinf(sorted_m[rank]) || sorted_m[rank] > limit_m) {
      assert_true(index == BORE_NO_NEIGHBOUR && isinf(distances_m[first + rank]));
      continue;
    }
    const double tolerance_m = 1e-14 * sorted_m[rank];
    assert_in_range(index, 0, cloud->count - 1);
    assert_near(distances_m[first + rank], sorted_m[rank], tolerance_m);
    assert_near(bore_distance(cloud->points[index], query), sorted_m[rank], tolerance_m);
    assert_true(rank == 0 || index != indices[first + rank - 1]);
  }
}

static void check_against_brute_force(const specimen *cloud) {
  static const size_t ks[] = {1, 7, 16, 17, 40, BORE_MAX_NEIGHBOURS};
  static double sorted_m[QUERIES][BORE_MAX_NEIGHBOURS];
  bore_vec3 queries[QUERIES];
  make_queries(cloud, queries);
  for (size_t i = 0; i < QUERIES; i++) sort_by_brute_force(cloud, queries[i], sorted_m[i]);
  FOR_EACH_SIMD(simd) {
    for (size_t trial = 0; trial < 2 * BORE_COUNT_OF(ks); trial++) {
      const bore_neighbours found = {ks[trial / 2], indices, distances_m};
      const double limit_m = trial % 2 ? 0.125 : INFINITY;  // A distance in the lattice.
      assert_int_equal(
          bore_cloud_nearest(view_of(cloud->points, cloud->count), view_of(queries, QUERIES),
                             limit_m, &(bore_compute){.simd = simd}, found, NULL),
          BORE_OK);
      for (size_t i = 0; i < QUERIES; i++) {
        check_row(cloud, queries[i], sorted_m[i], limit_m, found.k, i * found.k);
      }
    }
  }
}

static void agrees_with_brute_force(void **state) {
  FOR_EACH_SPECIMEN(kind) check_against_brute_force(specimen_of(kind));
}

static void is_exact_where_single_precision_is_coarser_than_the_spacing(void **state) {
  specimen *cloud = specimen_of(SPECIMEN_HILLS);
  for (size_t i = 0; i < cloud->count; i += 3) cloud->points[i].y += 5e6;
  check_against_brute_force(cloud);
}

static void reads_padded_floats_and_prefers_the_earlier_of_equals(void **state) {
  const float padded[][4] = {{3, 4, 0, 9}, {0, 0, 0, 9}, {0, 0, -5, 9}, {0, 5, 0, 9}};
  bore_points points = bore_points_from_floats(padded[0], 4);
  points.point_stride = sizeof *padded;
  const bore_neighbours found = {3, indices, distances_m};
  assert_int_equal(
      bore_cloud_nearest(points, view_of(&(bore_vec3){0}, 1), INFINITY, NULL, found, NULL),
      BORE_OK);
  assert_true(indices[0] == 1 && indices[1] == 0 && indices[2] == 2);
  assert_near(distances_m[2], 5, 0);
}

static void an_empty_cloud_has_no_neighbours(void **state) {
  const bore_points none = bore_points_from_doubles(NULL, 0), one = view_of(&(bore_vec3){0}, 1);
  const bore_neighbours found = {1, indices, distances_m};
  assert_int_equal(bore_cloud_nearest(one, none, 1, NULL, found, NULL), BORE_OK);
  assert_int_equal(bore_cloud_nearest(none, one, 1, NULL, found, NULL), BORE_OK);
  assert_true(indices[0] == BORE_NO_NEIGHBOUR);
}

static void check_refusal(bore_points queries, double limit_m, size_t k, const char *cause) {
  bore_reason reason;
  assert_int_equal(bore_cloud_nearest(view_of(&(bore_vec3){0}, 1), queries, limit_m, NULL,
                                      (bore_neighbours){k, indices, distances_m}, &reason),
                   BORE_BAD_INPUT);
  assert_contains(reason.text, cause);
}

static void refuses_bad_arguments(void **state) {
  const bore_points one = view_of(&(bore_vec3){0}, 1);
  check_refusal(one, 1, 0, "k is 0");
  check_refusal(one, 1, BORE_MAX_NEIGHBOURS + 1, "between 1 and 256");
  check_refusal(one, 0, 1, "infinite for no limit");
  check_refusal(one, NAN, 1, "must be positive");
  check_refusal(bore_points_from_doubles(NULL, 1), 1, 1, "queries has a count but no data");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(agrees_with_brute_force),
      cmocka_unit_test(is_exact_where_single_precision_is_coarser_than_the_spacing),
      cmocka_unit_test(reads_padded_floats_and_prefers_the_earlier_of_equals),
      cmocka_unit_test(an_empty_cloud_has_no_neighbours),
      cmocka_unit_test(refuses_bad_arguments),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
