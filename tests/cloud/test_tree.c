#include "cloud/entries.h"
#include "cloud/sample.h"
#include "cloud/walk.h"
#include "math/vec3.h"
#include "support/specimens.h"

static void check_every_tree(void (*check)(const specimen *, const bore_tree *)) {
  FOR_EACH_SPECIMEN(kind) {
    const specimen *cloud = specimen_of(kind);
    const bore_points points = view_of(cloud->points, cloud->count);
    FOR_EACH_SIMD(simd) {
      bore_work work;
      bore_entries entries;
      bore_tree tree;
      assert_int_equal(bore_work_begin(&work, &(bore_compute){.simd = simd}, NULL), BORE_OK);
      assert_true(
          bore_entries_of(&work, &points, bore_bulk_of(&points).centre_m, NULL, NULL, &entries));
      assert_true(bore_tree_build(&work, entries, &tree));
      check(cloud, &tree);
      assert_int_equal(bore_work_end(&work, BORE_OK, NULL), BORE_OK);
    }
  }
}

static void check_points_and_boxes(const specimen *cloud, const bore_tree *tree) {
  bool seen[SPECIMEN_CAPACITY] = {0};
  for (size_t slot = 0; slot < bore_tree_slots(tree); slot++) {
    const size_t row = tree->numbers[slot];
    assert_int_equal(seen[row], slot >= tree->count);
    seen[row] = true;
    const bore_vec3 point = bore_block_at(tree->leaves, slot);
    const bore_vec3 given = bore_subtract(cloud->points[row], tree->origin_m);
    assert_between(bore_distance(point, given), 0, 1e-7 * bore_norm(given));
    size_t child = slot / BORE_BLOCK;
    for (int level = 0; level < tree->levels; level++, child /= BORE_BLOCK) {
      const bore_boxes *boxes = tree->boxes[level] + child / BORE_BLOCK;
      const bore_vec3 low = bore_block_at(&boxes->low, child % BORE_BLOCK);
      const bore_vec3 high = bore_block_at(&boxes->high, child % BORE_BLOCK);
      assert_between(point.x, low.x, high.x);
      assert_between(point.y, low.y, high.y);
      assert_between(point.z, low.z, high.z);
    }
  }
  for (size_t row = 0; row < cloud->count; row++)
    assert_int_equal(seen[row], is_tame(cloud->points[row]));
}

static void holds_each_point_once_inside_its_boxes(void **state) {
  check_every_tree(check_points_and_boxes);
}

// A search is right in any order of the points, so only this shows that the order is a k-d tree's.
static void check_leaves_apart(const specimen *cloud, const bore_tree *tree) {
  for (size_t a = 0; a < tree->leaf_count; a++) {
    const bore_boxes *own = tree->boxes[0] + a / BORE_BLOCK;
    for (size_t b = 0; b < a; b++) {
      const bore_boxes *other = tree->boxes[0] + b / BORE_BLOCK;
      const bore_vec3 low = bore_block_at(&own->low, a % BORE_BLOCK);
      const bore_vec3 gap = bore_subtract(low, bore_block_at(&other->high, b % BORE_BLOCK));
      assert_true(fmax(gap.x, fmax(gap.y, gap.z)) >= -1e-4 * bore_norm(low));
    }
  }
}

static void later_leaves_lie_beyond_earlier_ones(void **state) {
  check_every_tree(check_leaves_apart);
}

static void check_nearest(const specimen *cloud, const bore_tree *tree) {
  const float reach_m = 0.1F;
  bore_random random = {2};
  bore_block block;
  for (size_t i = 0; i < BORE_BLOCK; i++) {
    const bore_vec3 point = bore_block_at(tree->leaves, bore_random_index(&random, tree->count));
    bore_block_set(&block, i, bore_add(point, random_vec3(&random, 0.06)));
  }
  for (size_t first = 0; first < BORE_BLOCK; first += BORE_LANES) {
    const bore_lanes3 queries = bore_load3(&block, first);
    const size_t near_leaf = first ? bore_leaf_near(tree, queries) : BORE_NO_LEAF;
    const bore_nearest found =
        bore_find_nearest(tree, queries, bore_splat(reach_m * reach_m), near_leaf);
    for (size_t lane = 0; lane < BORE_LANES; lane++) {
      const bore_vec3 query = bore_block_at(&block, first + lane);
      double least_m = reach_m, found_m = reach_m;
      for (size_t i = 0; i < tree->count; i++) {
        least_m = fmin(least_m, bore_distance(bore_block_at(tree->leaves, i), query));
      }
      if (found.index[lane] != -1) {
        assert_in_range(found.index[lane], 0, tree->count - 1);
        found_m = bore_distance(bore_block_at(tree->leaves, (size_t)found.index[lane]), query);
      }
      assert_near(found_m, least_m, 1e-6);
    }
  }
}

static void the_walk_finds_the_nearest_within_reach(void **state) {
  check_every_tree(check_nearest);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(holds_each_point_once_inside_its_boxes),
      cmocka_unit_test(later_leaves_lie_beyond_earlier_ones),
      cmocka_unit_test(the_walk_finds_the_nearest_within_reach),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
