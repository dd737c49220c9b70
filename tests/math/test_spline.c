#include "math/pose.h"
#include "math/spline.h"
#include "math/turn.h"
#include "support/check.h"

enum { KNOTS = 6 };

static const double STEP = 1e-6;

static void assert_slope(bore_vec3 change, bore_vec3 slope, double tolerance) {
  assert_near(bore_distance(bore_scale(1 / STEP, change), slope), 0, tolerance);
}

static void turns_match_the_exponential_map(void **state) {
  bore_random random = {1};
  for (int trial = 0; trial < 200; trial++) {
    const bore_vec3 vector = bore_scale(3 * pow(0.95, trial), bore_unit(random_vec3(&random, 1)));
    const bore_vec3 way = random_vec3(&random, 1);
    const bore_turn turn = bore_turn_of(vector);
    assert_near(bore_norm(bore_turn_between(turn.rotation, bore_rotation_from_vector(vector))), 0,
                1e-14);
    const bore_mat3 moved = bore_rotation_from_vector(bore_add(vector, bore_scale(STEP, way)));
    const bore_vec3 slope = bore_mat3_apply(turn.jacobian, way);
    assert_slope(bore_turn_between(turn.rotation, moved), slope, 1e-5);
    assert_near(bore_distance(bore_mat3_apply(bore_turn_inverse_jacobian(vector), slope), way), 0,
                1e-10);
  }
}

static bore_spline_point point_of(const bore_pose knots[KNOTS], double time_s) {
  bore_spline_link links[KNOTS];
  const bore_spline spline = {knots, links, KNOTS, 0.5};
  bore_spline_point point;
  bore_spline_link_knots(&spline);
  bore_spline_at(&spline, time_s, &point);
  return point;
}

static void random_knots(bore_random *random, bore_pose knots[KNOTS]) {
  knots[0] = random_pose(random, 1);
  for (int i = 1; i < KNOTS; i++) {
    const bore_mat3 turn = bore_rotation_from_vector(random_vec3(random, 0.5));
    knots[i] = bore_pose_compose(knots[i - 1], (bore_pose){turn, random_vec3(random, 1)});
  }
}

// Every other trial steps across the border between two segments.
static void rates_are_the_slopes_in_time(void **state) {
  bore_random random = {2};
  for (int trial = 0; trial < 50; trial++) {
    bore_pose knots[KNOTS];
    random_knots(&random, knots);
    const double time_s = trial % 2 ? bore_random_between(&random, 0, 1.5) : 1 - STEP / 2;
    const bore_spline_point a = point_of(knots, time_s), b = point_of(knots, time_s + STEP);
    assert_slope(bore_turn_between(a.world_from_body.rotation, b.world_from_body.rotation), a.rate,
                 1e-4);
    assert_slope(bore_subtract(b.world_from_body.translation, a.world_from_body.translation),
                 a.velocity, 1e-4);
    assert_slope(bore_subtract(b.velocity, a.velocity), a.acceleration, 1e-4);
  }
}

static void derivatives_by_knots_match_differences(void **state) {
  bore_random random = {3};
  for (size_t trial = 0; trial < 100; trial++) {
    bore_pose knots[KNOTS];
    random_knots(&random, knots);
    const double time_s = bore_random_between(&random, 0, 1.5);
    const bore_spline_point a = point_of(knots, time_s);
    const size_t i = trial % BORE_SPLINE_ORDER;
    const bore_vec3 shift = random_vec3(&random, 1), turn = random_vec3(&random, 1);
    double motion[6];
    bore_vec3_to(bore_scale(STEP, shift), motion);
    bore_vec3_to(bore_scale(STEP, turn), motion + 3);
    bore_pose *knot = knots + a.first + i;
    *knot = bore_pose_moved(*knot, motion, knot->translation);

    const bore_spline_point b = point_of(knots, time_s);
    bore_pose_motion(a.world_from_body, b.world_from_body, a.world_from_body.translation, motion);
    assert_slope(bore_vec3_from(motion), bore_scale(a.position_by_knot[i], shift), 1e-5);
    assert_slope(bore_vec3_from(motion + 3), bore_mat3_apply(a.turn_by_knot[i], turn), 1e-5);
    assert_slope(bore_subtract(b.rate, a.rate), bore_mat3_apply(a.rate_by_knot[i], turn), 1e-4);
    assert_slope(bore_subtract(b.acceleration, a.acceleration),
                 bore_scale(a.acceleration_by_knot[i], shift), 1e-5);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(turns_match_the_exponential_map),
      cmocka_unit_test(rates_are_the_slopes_in_time),
      cmocka_unit_test(derivatives_by_knots_match_differences),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
