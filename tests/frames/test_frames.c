#include <boresight/frames.h>

#include "math/mat3.h"
#include "support/check.h"

#define NOW_NS 1800000000000000000

static bore_reason reason;

static bore_pose_convention named(const char *name) {
  bore_pose_convention convention;
  assert_int_equal(bore_convention_from_name(name, &convention, &reason), BORE_OK);
  return convention;
}

static bore_pose pose_of(bore_pose_row row, bore_pose_convention convention) {
  bore_pose pose;
  assert_int_equal(bore_pose_from_row(&row, convention, &pose, &reason), BORE_OK);
  return pose;
}

static bore_pose screw(double amount) {
  return (bore_pose){bore_rotation_from_vector((bore_vec3){0, 0.6 * amount, 0.8 * amount}),
                     {amount, 0, 2}};
}

static void interpolation_resolves_a_nanosecond_and_stays_within_the_data(void **state) {
  const int64_t times[] = {0, 4, 4, 8, 12, 28, 60, 64};
  int64_t stamps_ns[BORE_COUNT_OF(times)];
  bore_pose poses[BORE_COUNT_OF(times)], pose;
  for (size_t i = 0; i < BORE_COUNT_OF(times); i++) {
    stamps_ns[i] = NOW_NS + times[i];
    poses[i] = screw(0.15 * (double)times[i]);
  }
  const bore_trajectory trajectory = {poses, stamps_ns, .count = BORE_COUNT_OF(times)};
  for (int64_t time = -2; time < 67; time++) {
    const bool is_known = (time >= 0 && time <= 28) || (time >= 60 && time <= 64);
    assert_int_equal(bore_trajectory_at(&trajectory, NOW_NS + time, &pose, &reason),
                     is_known ? BORE_OK : BORE_UNDERDETERMINED);
    if (is_known) assert_pose_near(pose, screw(0.15 * (double)time), 1e-12, 1e-12);
    if (!is_known) assert_contains(reason.text, time > 0 && time < 60 ? "gap" : "extrapolated");
  }
  assert_int_equal(bore_trajectory_at(&trajectory, INT64_MIN, &pose, NULL), BORE_UNDERDETERMINED);
  assert_int_equal(bore_trajectory_at(&(bore_trajectory){poses, .count = 2}, 0, &pose, NULL),
                   BORE_BAD_INPUT);
  assert_int_equal(bore_census_of_stamps(stamps_ns, trajectory.count).gaps, 1);
}

// A quarter turn about x, and then one about the fixed z, takes x to y, y to z and z to x.
static void each_robot_writes_one_pose_its_own_way(void **state) {
  const bore_pose expected = {{{{0, 0, 1}, {1, 0, 0}, {0, 1, 0}}}, {0.1, 0.2, 0.3}};
  const double part = 2 * M_PI / 3 / sqrt(3);
  const struct {
    const char *name;
    bore_pose_row row;
  } cases[] = {
      {"ur", {{0.1, 0.2, 0.3}, {part, part, part}}},
      {"UR, mm", {{100, 200, 300}, {part, part, part}}},
      {"kuka", {{100, 200, 300}, {90, 0, 90}}},
      {"fanuc", {{100, 200, 300}, {90, 0, 90}}},
      {"abb", {{100, 200, 300}, {0.5, 0.5, 0.5, 0.5}}},
      {"cm,euler-ZYZ,deg", {{10, 20, 30}, {0, 90, 90}}},
  };
  for (size_t c = 0; c < BORE_COUNT_OF(cases); c++) {
    assert_pose_near(pose_of(cases[c].row, named(cases[c].name)), expected, 1e-12, 1e-12);
  }
  const bore_pose_row first_angle = {.rotation = {90}};
  assert_near(pose_of(first_angle, named("kuka")).rotation.m[1][0], 1, 1e-12);
  assert_near(pose_of(first_angle, named("yaskawa")).rotation.m[2][1], 1, 1e-12);
  bore_pose_convention convention;
  assert_int_equal(bore_convention_from_name("kuka,yards", &convention, &reason), BORE_BAD_INPUT);
  assert_contains(reason.text, "\"yards\"");
}

static void every_rival_differs_and_has_a_name_that_reads_back(void **state) {
  const struct {
    const char *name;
    size_t rivals;
  } cases[] = {{"matrix", 0}, {"xyzw", 1},  {"abb", 1},
               {"ur", 49},    {"kuka", 49}, {"euler-zxz,in", 49}};
  const bore_pose_row row = {{1, 2, 3}, {0.1, 0.7, -0.5, 0.5}};
  for (size_t c = 0; c < BORE_COUNT_OF(cases); c++) {
    const bore_pose_convention own = named(cases[c].name);
    assert_string_equal(bore_name_of_convention(own).text, cases[c].name);
    size_t count = 0;
    for (bore_pose_convention rival; bore_rival_convention(own, count, &rival); count++) {
      const bore_pose pose = pose_of(row, rival);
      assert_pose_near(pose_of(row, named(bore_name_of_convention(rival).text)), pose, 0, 1e-15);
      assert_between(rotation_error_rad(pose, pose_of(row, own)), 1e-6, M_PI);
    }
    assert_int_equal(count, cases[c].rivals);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(interpolation_resolves_a_nanosecond_and_stays_within_the_data),
      cmocka_unit_test(each_robot_writes_one_pose_its_own_way),
      cmocka_unit_test(every_rival_differs_and_has_a_name_that_reads_back),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
