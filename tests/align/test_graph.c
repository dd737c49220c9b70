#include "align/graph.h"
#include "math/pose.h"
#include "support/check.h"

enum { MAX_CLIQUES = 100 };

static const bore_graph_options options = {.length_tolerance = 0.05F,
                                           .cosine_tolerance = 0.2F,
                                           .inlier_distance = 0.08F,
                                           .max_cliques = MAX_CLIQUES};

typedef struct {
  bore_work work;
  bore_random random;
  bore_matches matches;
  bore_clique cliques[MAX_CLIQUES];
  size_t count;
} scene;

static void store(float *const axes[3], size_t index, bore_vec3 value) {
  axes[0][index] = (float)value.x;
  axes[1][index] = (float)value.y;
  axes[2][index] = (float)value.z;
}

// Every match starts out wrong.
static void begin(scene *s, bore_compute compute, size_t count, bool with_normals) {
  s->random = (bore_random){7};
  assert_int_equal(bore_work_begin(&s->work, &compute, NULL), BORE_OK);
  assert_true(bore_matches_init(&s->matches, s->work.arena, count, with_normals));
  for (size_t i = 0; i < count; i++) {
    store(s->matches.source, i, random_vec3(&s->random, 1));
    store(s->matches.target, i, random_vec3(&s->random, 1));
    if (!with_normals) continue;
    store(s->matches.source_normal, i, bore_unit(random_vec3(&s->random, 1)));
    store(s->matches.target_normal, i, bore_unit(random_vec3(&s->random, 1)));
  }
}

// Makes every `step`-th match from `first` follow a new pose.
static bore_pose plant(scene *s, size_t first, size_t step, bool flip_normals) {
  const bore_pose pose = random_pose(&s->random, 0.3);
  for (size_t i = first; i < s->matches.count; i += step) {
    const bore_vec3 point = random_vec3(&s->random, 1);
    store(s->matches.source, i, point);
    store(s->matches.target, i,
          bore_add(bore_transform(&pose, point), random_vec3(&s->random, 0.01)));
    if (!s->matches.source_normal[0]) continue;
    const bore_vec3 normal = bore_unit(random_vec3(&s->random, 1));
    const double sign = flip_normals && bore_random_index(&s->random, 2) ? -1 : 1;
    store(s->matches.source_normal, i, normal);
    store(s->matches.target_normal, i, bore_scale(sign, bore_mat3_apply(pose.rotation, normal)));
  }
  return pose;
}

static void search_and_end(scene *s, const bore_graph_options *with) {
  assert_true(bore_find_cliques(&s->work, &s->matches, with, s->cliques, &s->count));
  assert_int_equal(bore_work_end(&s->work, BORE_OK, NULL), BORE_OK);
}

static void finds_the_pose_from_one_percent_to_all(void **state) {
  const size_t steps[] = {100, 10, 2, 1};
  FOR_EACH_SIMD(simd) {
    for (size_t i = 0; i < 2 * BORE_COUNT_OF(steps); i++) {
      scene s;
      begin(&s, (bore_compute){.simd = simd}, 2500, i % 2);
      const size_t step = steps[i / 2];
      const bore_pose truth = plant(&s, 0, step, false);
      search_and_end(&s, &options);
      assert_pose_near(s.cliques[0].target_from_source, truth, 0.02, 1 * DEGREE);
      assert_near(s.cliques[0].support * step, 2500, 100);
    }
  }
}

static void normals_of_unknown_sign_agree_only_when_declared(void **state) {
  FOR_EACH_SIMD(simd) {
    size_t sizes[2];
    for (int declared = 0; declared < 2; declared++) {
      scene s;
      begin(&s, (bore_compute){.simd = simd}, 1000, true);
      plant(&s, 0, 25, true);
      bore_graph_options with = options;
      with.unsigned_normals = declared;
      search_and_end(&s, &with);
      sizes[declared] = s.cliques[0].size;
    }
    assert_between(sizes[0], 3, 30);
    assert_between(sizes[1], 36, 41);
  }
}

static void two_motions_come_once_each_and_in_order(void **state) {
  scene s;
  begin(&s, (bore_compute){0}, 1200, false);
  const bore_pose minor = plant(&s, 1, 30, false), major = plant(&s, 0, 3, false);
  search_and_end(&s, &options);
  assert_pose_near(s.cliques[0].target_from_source, major, 0.02, 1 * DEGREE);
  assert_pose_near(s.cliques[1].target_from_source, minor, 0.02, 1 * DEGREE);
  for (size_t i = 1; i < s.count; i++) {
    assert_true(s.cliques[i].support <= s.cliques[i - 1].support);
  }
}

static void fewer_than_three_matches_have_no_clique(void **state) {
  for (size_t count = 0; count <= 3; count++) {
    scene s;
    begin(&s, (bore_compute){0}, count, false);
    plant(&s, 0, 1, false);
    search_and_end(&s, &options);
    assert_int_equal(s.count, count == 3);
  }
}

static void threads_give_the_same_bits(void **state) {
  bore_pool *pool = bore_pool_create(3);
  scene runs[2];
  for (int i = 0; i < 2; i++) {
    begin(&runs[i], (bore_compute){.pool = i ? pool : NULL}, 1500, true);
    plant(&runs[i], 0, 40, false);
    search_and_end(&runs[i], &options);
  }
  bore_pool_destroy(pool);
  assert_int_equal(runs[0].count, runs[1].count);
  assert_memory_equal(runs[0].cliques, runs[1].cliques, runs[0].count * sizeof(bore_clique));
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(finds_the_pose_from_one_percent_to_all),
      cmocka_unit_test(normals_of_unknown_sign_agree_only_when_declared),
      cmocka_unit_test(two_motions_come_once_each_and_in_order),
      cmocka_unit_test(fewer_than_three_matches_have_no_clique),
      cmocka_unit_test(threads_give_the_same_bits),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
