#include <string.h>

#include "base/status.h"
#include "math/mat3.h"

// Nearer to gimbal lock than this, rounding decides how the outer angles share their turn.
static const double LOCK_RAD = 1e-12;

bore_status bore_euler_order_from_name(const char *name, bore_euler_order *order,
                                       bore_reason *reason) {
  const bool fixed = strspn(name, "xyz") == 3, turning = strspn(name, "XYZ") == 3;
  if (!(fixed || turning) || name[3] || name[0] == name[1] || name[1] == name[2]) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "'%.40s' is no order of Euler angles; give three axes, none twice in a row, "
                     "in lower case for fixed axes (xyz) or in upper case for turning ones (ZYX)",
                     name);
  }
  order->intrinsic = turning;
  for (int i = 0; i < 3; i++) order->axes[i] = (bore_axis)(name[i] - (turning ? 'X' : 'x'));
  return BORE_OK;
}

static bore_mat3 turn_about(bore_axis axis, double angle_rad) {
  const unsigned from = (axis + 1) % 3, to = (axis + 2) % 3;
  bore_mat3 turn = bore_mat3_identity();
  turn.m[from][from] = turn.m[to][to] = cos(angle_rad);
  turn.m[to][from] = sin(angle_rad);
  turn.m[from][to] = -turn.m[to][from];
  return turn;
}

bore_mat3 bore_rotation_from_euler(const double angles_rad[3], bore_euler_order order) {
  bore_mat3 rotation = turn_about(order.axes[0], angles_rad[0]);
  for (int i = 1; i < 3; i++) {
    const bore_mat3 turn = turn_about(order.axes[i], angles_rad[i]);
    rotation =
        order.intrinsic ? bore_mat3_multiply(rotation, turn) : bore_mat3_multiply(turn, rotation);
  }
  return rotation;
}

// Bernardes and Viollet, "Quaternion to Euler angles conversion: a direct, general and
// computationally efficient method", 2022. For turns about the fixed axes i, j, i, the quaternion
// is two plane vectors. Their directions are half the sum and half the difference of the outer
// angles, and their lengths are the cosine and the sine of half the middle one.
void bore_rotation_to_euler(bore_mat3 rotation, bore_euler_order order, double angles_rad[3]) {
  const int first = order.intrinsic ? 2 : 0, last = 2 - first;
  const unsigned i = order.axes[first], j = order.axes[1], k = 3 - i - j;
  const double handedness = j == (i + 1) % 3 ? 1 : -1;
  const bool three_axes = order.axes[0] != order.axes[2];

  const bore_quat quat = bore_rotation_to_quat(rotation);
  const double q[3] = {quat.x, quat.y, quat.z};
  bore_vec2 sum = {quat.w, q[i]}, difference = {q[j], handedness * q[k]};
  if (three_axes) {  // A quarter turn about j takes k to i.
    const bore_vec2 turned_sum = {sum.x - difference.x, sum.y + difference.y};
    difference = (bore_vec2){difference.x + sum.x, difference.y - sum.y};
    sum = turned_sum;
  }

  const double middle = 2 * atan2(hypot(difference.x, difference.y), hypot(sum.x, sum.y));
  double half_sum = atan2(sum.y, sum.x), half_difference = atan2(difference.y, difference.x);
  const double to_zero_last = order.intrinsic ? 1 : -1;
  if (middle < LOCK_RAD) half_difference = to_zero_last * half_sum;
  if (middle > M_PI - LOCK_RAD) half_sum = to_zero_last * half_difference;

  angles_rad[first] = remainder(half_sum - half_difference, 2 * M_PI);
  angles_rad[1] = three_axes ? middle - M_PI / 2 : middle;
  angles_rad[last] = remainder(half_sum + half_difference, 2 * M_PI);
  if (three_axes) angles_rad[last] *= handedness;
}
