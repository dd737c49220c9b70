/// Poses over time, and the conventions that they are written in. Stamps are nanoseconds: a double
/// resolves today's Unix time to only 240 ns. Nothing here allocates, unless it says so.
#ifndef BORESIGHT_FRAMES_H
#define BORESIGHT_FRAMES_H

#include <boresight/math.h>

BORE_BEGIN_API

/// A view of the poses of one body, each a world_from_body.
typedef struct {
  const bore_pose *poses;
  const int64_t *stamps_ns;  ///< None is earlier than the one before. NULL for a plain list.
  size_t count;

  /// Nothing is known between poses that lie further apart. 0 stands for bore_usual_gap_ns(), which
  /// is then worked out at every call.
  int64_t max_gap_ns;
} bore_trajectory;

/// A view of an IMU's samples, along its own axes.
typedef struct {
  const int64_t *stamps_ns;  ///< None is earlier than the one before.
  const bore_vec3 *gyro_rad_s;
  const bore_vec3 *accel_m_s2;  ///< NULL for a gyro alone.
  size_t count;
} bore_imu_samples;

/// The median time between distinct stamps, judged by a few hundred. 0 if there is none.
int64_t bore_usual_interval_ns(const int64_t *stamps_ns, size_t count);

/// The longest time between stamps that is no gap: it bridges three missing samples in a row.
int64_t bore_usual_gap_ns(const int64_t *stamps_ns, size_t count);

/// The pose a `share` of the way from one to the other, at a steady speed and rate of turn.
bore_pose bore_pose_between(bore_pose from, bore_pose to, double share);

/// Interpolates. A stamp in a gap, or beyond either end, is BORE_UNDERDETERMINED.
bore_status bore_trajectory_at(const bore_trajectory *trajectory, int64_t stamp_ns, bore_pose *pose,
                               bore_reason *reason);

typedef struct {
  double duration_s, interval_s;  ///< From the first stamp to the last, and the usual step.
  size_t gaps;
  double longest_step_s;
} bore_stamp_census;

bore_stamp_census bore_census_of_stamps(const int64_t *stamps_ns, size_t count);

double bore_trajectory_length_m(const bore_trajectory *trajectory);

typedef enum {
  BORE_ROTATION_UNNAMED,  ///< Left to a file's header, or to its number of columns.
  BORE_ROTATION_MATRIX,   ///< By rows.
  BORE_ROTATION_XYZW,     ///< A quaternion.
  BORE_ROTATION_WXYZ,
  BORE_ROTATION_VECTOR,  ///< The axis times the angle.
  BORE_ROTATION_EULER,
} bore_rotation_form;

/// How many numbers a rotation takes. 0 if the form is unnamed.
size_t bore_rotation_width(bore_rotation_form form);

/// What the numbers of a pose mean. All zeros names nothing.
typedef struct {
  bore_rotation_form form;
  bore_euler_order euler;
  double unit_m;    ///< Such as 0.001. 0 if unnamed, which means metres.
  double unit_rad;  ///< Of a vector or Euler angles. 0 if unnamed, which means radians.
} bore_pose_convention;

/// Reads words with commas between them, such as "kuka", "ur,mm" or "euler-ZYX,deg":
/// - a robot: ur, kuka, fanuc, abb, abb-euler, yaskawa;
/// - a form: matrix, xyzw, wxyz, rotvec, or euler- and a name for bore_euler_order_from_name();
/// - units: m, cm, mm, in; rad, deg.
/// A later word overrides an earlier one. NULL names nothing.
bore_status bore_convention_from_name(const char *name, bore_pose_convention *convention,
                                      bore_reason *reason);

typedef struct {
  char text[32];
} bore_convention_name;

/// What bore_convention_from_name() reads: a robot's name where one fits.
bore_convention_name bore_name_of_convention(bore_pose_convention convention);

/// A pose as it was written.
typedef struct {
  bore_vec3 position;
  double rotation[9];  ///< 3, 4 or 9 numbers.
} bore_pose_row;

/// Numbers that are not finite, or that are no rotation, are BORE_BAD_INPUT.
bore_status bore_pose_from_row(const bore_pose_row *row, bore_pose_convention convention,
                               bore_pose *pose, bore_reason *reason);

/// The reverse. An unnamed form is a matrix.
bore_pose_row bore_pose_to_row(bore_pose pose, bore_pose_convention convention);

/// The other ways to read the rotations of the same rows, the likelier first: the other order of a
/// quaternion; for three angles, a vector and every Euler order, in either unit. They keep
/// `unit_m`, as a wrong length shows as a scale. False past the last.
bool bore_rival_convention(bore_pose_convention read_as, size_t index, bore_pose_convention *rival);

BORE_END_API

#endif
