/// One robot's named sensors, with their lenses, mounts and clocks, and how sure each of those is.
///
/// Mounts join the sensors into rigid trees, and clock offsets into trees of their own. A
/// covariance or a sigma of zero was not measured.
#ifndef BORESIGHT_RIG_H
#define BORESIGHT_RIG_H

#include <boresight/camera.h>
#include <boresight/imu.h>

BORE_BEGIN_API

enum { BORE_MAX_SENSORS = 1000, BORE_NAME_BYTES = 128 };

typedef enum {
  BORE_SENSOR_FRAME,  ///< Only a place to mount things on, such as a base, a hand or a gimbal.
  BORE_SENSOR_CAMERA,
  BORE_SENSOR_IMU,
  BORE_SENSOR_LIDAR,
} bore_sensor_kind;

/// "frame", "camera", "imu" or "lidar"; NULL past the last kind.
const char *bore_sensor_kind_name(bore_sensor_kind kind);

/// Ordered fx, fy, cx, cy, skew and then each distortion coefficient.
typedef struct {
  double m[BORE_MAX_INTRINSICS][BORE_MAX_INTRINSICS];
} bore_intrinsics_covariance;

/// The calls below set the name, the kind, the lens, the mount and the clock. Write the rest
/// directly.
typedef struct {
  char name[BORE_NAME_BYTES];
  bore_sensor_kind kind;
  char topic[BORE_NAME_BYTES];  ///< Where a recording has its data, or empty.
  double rate_hz;               ///< Or 0.

  bore_camera camera;  ///< Prepared, if the sensor is a camera.
  bore_intrinsics_covariance intrinsics_covariance;
  double line_delay_s, line_delay_sigma_s;  ///< From row to row of a rolling shutter.
  bore_imu_noise imu_noise;
  double imu_matrix_sigma;  ///< Of each error of an IMU's scales and axes: 0.01 is a percent.

  char parent[BORE_NAME_BYTES];  ///< What it is mounted on. Empty at the root of a tree.
  bore_pose parent_from_sensor;
  bore_mat6 mount_covariance;  ///< As in bore_pose_uncertainty.

  char clock[BORE_NAME_BYTES];                ///< The sensor that it was timed against, or empty.
  double time_offset_s, time_offset_sigma_s;  ///< t_clock = t_sensor + offset.
} bore_sensor;

/// All zeros is an empty rig. Adding a sensor moves the others, so pointers to them lapse.
typedef struct {
  bore_sensor *sensors;  ///< In the order in which they were added.
  size_t count;
} bore_rig;

/// How one sensor's measurements fared against those of the others.
typedef struct {
  char name[BORE_NAME_BYTES];
  size_t rows, rejected;
  bool is_wrong;  ///< It disagrees with the rest throughout, so all its rows were rejected.
} bore_sensor_verdict;

typedef struct {
  bore_sensor_verdict *each;  ///< In the caller's memory.
  size_t count;
} bore_sensor_verdicts;

/// Leaves the rig empty.
void bore_rig_free(bore_rig *rig);

// Questions. They allocate nothing, and a refusal lists the names that the rig has.

/// NULL if there is none of this name.
bore_sensor *bore_rig_find(const bore_rig *rig, const char *name);

/// The cameras, counted from 0; NULL past the last.
const bore_sensor *bore_rig_camera_at(const bore_rig *rig, size_t index);

/// The camera of this name. A NULL name asks for the only one, and is refused if there are several.
bore_status bore_rig_camera(const bore_rig *rig, const char *name, const bore_sensor **camera,
                            bore_reason *reason);

/// Chains the mounts between two sensors. `covariance` may be NULL. It takes their errors as
/// independent, and is all zeros if any of them was not measured.
bore_status bore_rig_transform(const bore_rig *rig, const char *a, const char *b,
                               bore_pose *a_from_b, bore_mat6 *covariance, bore_reason *reason);

/// Likewise for the clocks: t_a = t_b + offset. `sigma_s` may be NULL.
bore_status bore_rig_time_offset(const bore_rig *rig, const char *a, const char *b,
                                 double *offset_s, double *sigma_s, bore_reason *reason);

/// Refuses a rig that was filled in directly and is unsound, such as one with a loop of mounts.
bore_status bore_rig_check(const bore_rig *rig, bore_reason *reason);

// Changes. Each keeps all that it does not set, and adds the names that the rig lacks.

/// A plain frame that is already there takes on the kind. A camera needs bore_rig_set_camera().
bore_status bore_rig_add(bore_rig *rig, const char *name, bore_sensor_kind kind,
                         bore_reason *reason);

/// `covariance` may be NULL, here and below.
bore_status bore_rig_set_camera(bore_rig *rig, const char *name, const bore_camera *camera,
                                const bore_intrinsics_covariance *covariance, bore_reason *reason);

/// Mounts b on a, and all that is rigid with b goes along. If the two were joined already, the
/// link on the way from b to a that first leaves b's kind of sensor gives way, or the very first
/// if a is of that kind too. So a new mount of either eye on a hand keeps a stereo pair whole.
bore_status bore_rig_set_mount(bore_rig *rig, const char *a, const char *b, bore_pose a_from_b,
                               const bore_mat6 *covariance, bore_reason *reason);

/// Likewise for the clocks: t_a = t_b + offset.
bore_status bore_rig_set_time_offset(bore_rig *rig, const char *a, const char *b, double offset_s,
                                     double sigma_s, bore_reason *reason);

BORE_END_API

#endif
