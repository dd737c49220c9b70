/// Vectors, rotations and poses. A pose named `a_from_b` takes points in frame b to frame a.
#ifndef BORESIGHT_MATH_H
#define BORESIGHT_MATH_H

#include <boresight/base.h>

BORE_BEGIN_API

typedef struct {
  double x, y;
} bore_vec2;

typedef struct {
  double x, y, z;
} bore_vec3;

/// Stored by rows: m[row][column].
typedef struct {
  double m[3][3];
} bore_mat3;

typedef struct {
  double m[6][6];
} bore_mat6;

/// A Hamilton quaternion.
typedef struct {
  double x, y, z, w;
} bore_quat;

/// p_a = rotation p_b + translation.
typedef struct {
  bore_mat3 rotation;
  bore_vec3 translation;
} bore_pose;

typedef enum { BORE_AXIS_X, BORE_AXIS_Y, BORE_AXIS_Z } bore_axis;

/// The order of three turns. No axis follows itself.
typedef struct {
  bore_axis axes[3];
  bool intrinsic;  ///< Each turn is about the axes as they have turned, and not about fixed ones.
} bore_euler_order;

/// The rotation about `vector` by its length in radians.
bore_mat3 bore_rotation_from_vector(bore_vec3 vector);

/// The axis times the angle, which lies between 0 and pi.
bore_vec3 bore_rotation_to_vector(bore_mat3 rotation);

/// The quaternion may have any length but zero.
bore_mat3 bore_rotation_from_quat(bore_quat quat);

/// A unit quaternion with w >= 0.
bore_quat bore_rotation_to_quat(bore_mat3 rotation);

/// Reads an order as SciPy names it: three of x, y and z, in lower case for fixed axes and in upper
/// case for turning ones. ROS's roll, pitch and yaw are "xyz"; yaw, pitch and roll are "ZYX".
bore_status bore_euler_order_from_name(const char *name, bore_euler_order *order,
                                       bore_reason *reason);

/// The angles are in the order of the turns.
bore_mat3 bore_rotation_from_euler(const double angles_rad[3], bore_euler_order order);

/// The first and the last angle lie between -pi and pi. The middle one lies between -pi/2 and pi/2,
/// or between 0 and pi if the first axis is also the last. At gimbal lock the last angle is zero.
void bore_rotation_to_euler(bore_mat3 rotation, bore_euler_order order, double angles_rad[3]);

/// The rotation nearest to any finite matrix. Its determinant is +1, also for a reflection.
bore_mat3 bore_rotation_repair(bore_mat3 matrix);

bore_pose bore_pose_identity(void);

/// a_from_c.
bore_pose bore_pose_compose(bore_pose a_from_b, bore_pose b_from_c);

/// b_from_a.
bore_pose bore_pose_inverse(bore_pose a_from_b);

/// The point in frame a.
bore_vec3 bore_pose_apply(bore_pose a_from_b, bore_vec3 point_b);

/// Writes the 4x4 matrix by rows.
void bore_pose_to_matrix(bore_pose pose, double rows[16]);

/// Reads a 4x4 matrix by rows, and repairs the rounding of its rotation. A matrix that is not
/// finite, or that is transposed, scaled, sheared or mirrored, is BORE_BAD_INPUT.
bore_status bore_pose_from_matrix(const double rows[16], bore_pose *pose, bore_reason *reason);

BORE_END_API

#endif
