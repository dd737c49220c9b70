#include "math/mat3.h"
#include "support/check.h"

static bore_euler_order order_named(const char *name) {
  bore_euler_order order;
  assert_int_equal(bore_euler_order_from_name(name, &order, NULL), BORE_OK);
  return order;
}

// Each of the 24 orders.
static bore_euler_order order_numbered(unsigned number) {
  const unsigned first = number % 3, middle = (first + 1 + number / 3 % 2) % 3;
  const unsigned last = number / 6 % 2 ? first : 3 - first - middle;
  return (bore_euler_order){{first, middle, last}, number / 12 % 2};
}

static double angle_between(bore_mat3 a, bore_mat3 b) {
  return rotation_error_rad((bore_pose){.rotation = a}, (bore_pose){.rotation = b});
}

static void angles_agree_with_scipy(void **state) {
  const struct {
    const char *order;
    double angles[3];
  } cases[] = {
      {"xyz", {-0.2500352182077, -1.0978407432449, 0.9378136865514}},
      {"ZYX", {0.9378136865514, -1.0978407432449, -0.2500352182077}},
      {"YXZ", {-1.0144629516701, 0.5812478286731, 0.4549695383815}},
      {"zxz", {1.6967377332795, 1.1136888023685, -0.9123508220084}},
      {"XZX", {1.1795108591206, 1.2979604426950, -0.8286233594222}},
  };
  const bore_mat3 rotation = bore_rotation_from_vector((bore_vec3){0.3, -1.1, 0.7});
  for (size_t i = 0; i < BORE_COUNT_OF(cases); i++) {
    const bore_euler_order order = order_named(cases[i].order);
    double angles[3];
    bore_rotation_to_euler(rotation, order, angles);
    for (int k = 0; k < 3; k++) assert_near(angles[k], cases[i].angles[k], 1e-12);
    assert_between(angle_between(bore_rotation_from_euler(angles, order), rotation), 0, 1e-14);
  }
}

static void every_order_keeps_the_rotation_at_and_near_gimbal_lock(void **state) {
  const double gaps[] = {0, 1e-15, 1e-12, 1e-9, 1e-5, 1};
  bore_random random = {1};
  for (unsigned trial = 0; trial < 96 * BORE_COUNT_OF(gaps); trial++) {
    const bore_euler_order order = order_numbered(trial);
    const double gap = gaps[trial / 96], lowest = order.axes[0] == order.axes[2] ? 0 : -M_PI / 2;
    const double given[3] = {bore_random_between(&random, -M_PI, M_PI),
                             lowest + (trial / 24 % 2 ? gap : M_PI - gap),
                             bore_random_between(&random, -M_PI, M_PI)};
    const bore_mat3 rotation = bore_rotation_from_euler(given, order);
    double found[3];
    bore_rotation_to_euler(rotation, order, found);
    assert_between(angle_between(bore_rotation_from_euler(found, order), rotation), 0, 3e-12);
    assert_near(found[1], given[1], 1e-14);
    if (gap == 0) assert_near(found[2], 0, 0);
    if (gap >= 1e-5) assert_near(found[2], given[2], 1e-10);
  }
}

static void a_name_that_is_no_order_is_refused(void **state) {
  const char *names[] = {"", "xy", "xyzx", "xxy", "xYz", "rpy", "ZYX "};
  for (size_t i = 0; i < BORE_COUNT_OF(names); i++) {
    bore_euler_order order;
    bore_reason reason;
    assert_int_equal(bore_euler_order_from_name(names[i], &order, &reason), BORE_BAD_INPUT);
    assert_contains(reason.text, "lower case for fixed axes");
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(angles_agree_with_scipy),
      cmocka_unit_test(every_order_keeps_the_rotation_at_and_near_gimbal_lock),
      cmocka_unit_test(a_name_that_is_no_order_is_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
