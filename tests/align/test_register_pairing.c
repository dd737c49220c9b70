#include "align/register/pairing.h"
#include "math/pose.h"
#include "support/derivatives.h"
#include "support/specimens.h"

enum { COUNT = 203 };

// Hills, and a moved copy of them, paired at the true pose.
typedef struct {
  bore_work work;
  bore_surface source, target;
  bore_pairing pairing;
  bore_pose truth;
  double scale_m;
} fixture;

static void build_hills(bore_work *work, size_t count, bore_pose pose, bore_surface *surface) {
  const specimen *cloud = hills(count, 1);
  const bore_entries entries = {.entries = BORE_NEW(work->arena, bore_entry, count),
                                .count = count};
  for (size_t i = 0; i < count; i++)
    entries.entries[i] = bore_entry_from(bore_transform(&pose, cloud->points[i]), i);
  assert_true(bore_surface_build(work, entries, 0, surface));
}

static void set_up(bore_random *random, bore_simd simd, bore_register_method method,
                   fixture *self) {
  *self = (fixture){.truth = random_pose(random, 1), .scale_m = 1e3};
  assert_int_equal(bore_work_begin(&self->work, &(bore_compute){.simd = simd}, NULL), BORE_OK);
  build_hills(&self->work, COUNT, bore_pose_identity(), &self->source);
  build_hills(&self->work, COUNT, self->truth, &self->target);
  assert_true(bore_pairing_init(&self->work, bore_probes_all(&self->source), &self->target, method,
                                &self->pairing));
  bore_pairing_update(&self->work, &self->pairing, self->truth, 0.5);
  assert_int_equal(self->pairing.count, COUNT);
}

static void linearize(void *context, const void *state, bore_normal_equations *equations) {
  const fixture *self = context;
  const bore_pair_sums sums =
      bore_pairing_sum(&self->work, &self->pairing, *(const bore_pose *)state, self->scale_m);
  equations->cost = sums.cost;
  memcpy(equations->gradient, sums.gradient, sizeof sums.gradient);
  memcpy(equations->information, &sums.information, sizeof sums.information);
}

static void retract(void *context, const void *state, const double *step, void *moved) {
  const fixture *self = context;
  *(bore_pose *)moved = bore_pose_moved(*(const bore_pose *)state, step, self->pairing.centre_m);
}

static bore_pose moved_at_random(bore_random *random, const fixture *self, double sigma) {
  double motion[6];
  for (int i = 0; i < 6; i++) motion[i] = sigma * bore_random_normal(random);
  return bore_pose_moved(self->truth, motion, self->pairing.centre_m);
}

static void sums_are_the_derivatives_of_the_cost(void **state) {
  bore_random random = {1};
  FOR_EACH_SIMD(simd) {
    for (size_t trial = 0; trial < 12; trial++) {
      fixture self;
      set_up(&random, simd, trial % 3, &self);
      const bore_problem problem = {.size = 6,
                                    .state_bytes = sizeof(bore_pose),
                                    .context = &self,
                                    .linearize = linearize,
                                    .retract = retract};
      self.pairing.distrusts_roughness = trial % 2;
      bore_pairing_update(&self.work, &self.pairing, self.truth, 0.5);
      // Off the centroid, the terms that couple shifts and turns do not vanish.
      self.pairing.centre_m = bore_add(self.pairing.centre_m, random_vec3(&random, 0.5));
      assert_information_matches(&problem, &self.truth, 2e-3, 2e-4);

      // Some pairs are now lost, the normals differ, and the loss bends.
      bore_pairing_update(&self.work, &self.pairing, moved_at_random(&random, &self, 0.04), 0.15);
      const bore_pose pose = moved_at_random(&random, &self, 0.1);
      self.scale_m = 0.2;
      assert_gradient_matches(&problem, &pose, 1e-3, 3e-4);
      bore_work_end(&self.work, BORE_OK, NULL);
    }
  }
}

static void partners_are_the_nearest_points_also_after_a_jump(void **state) {
  bore_random random = {2};
  FOR_EACH_SIMD(simd) {
    fixture self;
    set_up(&random, simd, BORE_REGISTER_PLANE, &self);
    for (int jump = 0; jump < 5; jump++) {
      const bore_pose pose = moved_at_random(&random, &self, 0.15);
      bore_pairing_update(&self.work, &self.pairing, pose, 0.2);
      for (size_t i = 0; i < COUNT; i++) {
        const bore_vec3 probe = bore_transform(&pose, bore_block_at(self.source.tree.leaves, i));
        double nearest_m = INFINITY;
        for (size_t k = 0; k < COUNT; k++)
          nearest_m =
              fmin(nearest_m, bore_distance(probe, bore_block_at(self.target.tree.leaves, k)));
        assert_int_equal(self.pairing.partners[i] >= 0, nearest_m < 0.2);
        if (nearest_m >= 0.2) continue;
        assert_near(bore_distance(probe, bore_block_at(self.pairing.partner_points, i)), nearest_m,
                    1e-5);
      }
    }
    bore_work_end(&self.work, BORE_OK, NULL);
  }
}

// The inverse of the sum of two discs' covariances (Segal, Haehnel and Thrun, 2009), scaled to give
// 1 along parallel normals.
static bore_mat3 textbook_weight(bore_vec3 n, bore_vec3 m) {
  const double thickness = 1e-3;
  bore_mat3 sum = bore_mat3_add(bore_mat3_identity(), 1, bore_mat3_identity());
  sum = bore_mat3_add(sum, thickness - 1, bore_mat3_outer(n, n));
  sum = bore_mat3_add(sum, thickness - 1, bore_mat3_outer(m, m));
  return bore_mat3_add((bore_mat3){0}, 2 * thickness / bore_mat3_determinant(sum),
                       bore_mat3_cofactors(sum));
}

// The information that one pair gives about shifts is its weight matrix.
static void gicp_weighs_a_pair_as_the_textbook_does(void **state) {
  bore_random random = {3};
  FOR_EACH_SIMD(simd) {
    fixture self;
    set_up(&random, simd, BORE_REGISTER_GICP, &self);
    self.pairing.source.count = 1;
    const bore_vec3 m = bore_block_at(self.target.normals, (size_t)self.pairing.partners[0]);
    for (int degrees = 0; degrees <= 30; degrees++) {
      const bore_vec3 axis = bore_unit(bore_cross(m, random_vec3(&random, 1)));
      const double angle = degrees * DEGREE + degrees % 2 * M_PI;  // A normal has no sign.
      const bore_vec3 n = bore_mat3_apply(bore_rotation_from_vector(bore_scale(angle, axis)), m);
      bore_block_set(self.source.normals, 0,
                     bore_mat3_apply(bore_mat3_transpose(self.truth.rotation), n));
      bore_pairing_update(&self.work, &self.pairing, self.truth, 0.5);
      const bore_mat6 ours = bore_pairing_sum(&self.work, &self.pairing, self.truth, 1).information;
      const bore_mat3 textbook = textbook_weight(n, m);
      for (int i = 0; i < 9; i++)
        assert_near(ours.m[i / 3][i % 3], textbook.m[i / 3][i % 3],
                    0.01 * bore_mat3_trace(textbook));
    }
    bore_work_end(&self.work, BORE_OK, NULL);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(sums_are_the_derivatives_of_the_cost),
      cmocka_unit_test(partners_are_the_nearest_points_also_after_a_jump),
      cmocka_unit_test(gicp_weighs_a_pair_as_the_textbook_does),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
