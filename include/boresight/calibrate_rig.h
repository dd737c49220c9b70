/// Every sensor of a recording, in one frame and on one clock. Part of libboresight-io.
#ifndef BORESIGHT_CALIBRATE_RIG_H
#define BORESIGHT_CALIBRATE_RIG_H

#include <boresight/calibrate_cameras.h>
#include <boresight/calibrate_imu.h>

BORE_BEGIN_API

enum { BORE_MAX_RECORDED_SENSORS = 24 };

/// One topic's sensor, against the result's reference. What was not determined is NaN.
typedef struct {
  char name[BORE_NAME_BYTES], topic[BORE_NAME_BYTES];
  bore_sensor_kind kind;  ///< A plain frame for a topic of poses.
  size_t messages;
  double rate_hz;    ///< Its messages over the recording's duration.
  const char *plan;  ///< What is to be found, and from what, for a person.

  bool has_lens;
  bore_camera camera;
  bore_intrinsics_covariance intrinsics_covariance;
  bore_calibrate_cameras_result lens_fit;   ///< Of this camera alone, if it saw the board.
  double line_delay_s, line_delay_sigma_s;  ///< The delay is 0 if the data shows none.

  bore_pose reference_from_sensor;
  bore_mat6 covariance;  ///< As in bore_pose_uncertainty. It includes the errors of the lenses.
  double position_sigma_m, rotation_sigma_rad;  ///< In the worst direction.
  double time_offset_s, time_offset_sigma_s;    ///< t_reference = t_sensor + time_offset_s.

  /// What is known of a mount that is left out of the rig, as it is too loose or has a free axis.
  bore_pose partial_mount;
  bore_vec3 free_axis;  ///< In the reference's frame. The position along it means nothing.
  double partial_position_sigma_m, partial_rotation_sigma_rad;  ///< In the worst other direction.

  size_t measurements;    ///< The views, samples, points or poses that the answer rests on,
  double rms_px, rmse_m;  ///< and how well they fit.

  bore_status status;        ///< BORE_OK if it lacks nothing.
  const char *undetermined;  ///< Such as "mount and clock", or empty.
  bore_reason reason;        ///< Why, and what would fix it.
} bore_recorded_sensor;

typedef struct {
  bore_recorded_sensor sensors[BORE_MAX_RECORDED_SENSORS];  ///< Cameras, IMUs, LiDARs and poses.
  size_t sensor_count;
  char reference[BORE_NAME_BYTES];  ///< The sensor whose motion is known best, or empty.
  double duration_s;

  /// The rig that was given, with all that was determined. Whatever the status, each value that was
  /// put in can be trusted to its uncertainty.
  bore_rig rig;
  size_t determined;  ///< How many lenses, mounts and clocks were put in.

  bore_imu_calibration imu;  ///< That of the first IMU, if it has `measurements`.

  bore_reason warning;  ///< Such as that the recording is cut off, or that topics were passed over.
  bore_reason reason;
} bore_rig_calibration;

/// All zeros are the defaults.
typedef struct {
  /// What the cameras saw. Without it their mounts need a still LiDAR, and a rough mount in the rig
  /// or in the recording's static transforms.
  const bore_board *board;

  /// To add to a copy of. Its sensors are matched by topic or name, and its cameras keep their
  /// lenses. Other lenses are fitted, or else taken from CameraInfo.
  const bore_rig *rig;

  const char *const *topics;  ///< If there are any, only these are calibrated.
  size_t topic_count;

  /// Either may be NULL. The first is called once the sensors are found and each has its `plan`.
  void (*on_plan)(void *user, const bore_rig_calibration *plan);
  void (*on_step)(void *user, const char *doing, const char *sensor);
  void *user;
  bore_compute compute;
} bore_rig_calibration_options;

/// Finds the cameras, IMUs, LiDARs and poses of a recording, and calibrates all that its data
/// allows. It holds the corners and the samples, but only a few images or scans at a time.
///
/// The status is BORE_INCONSISTENT if some sensor's data cannot be used, and otherwise
/// BORE_UNDERDETERMINED if one lacks anything. Release the result after any status.
bore_status bore_calibrate_rig(const char *recording, const bore_rig_calibration_options *options,
                               bore_rig_calibration *result);

void bore_rig_calibration_release(bore_rig_calibration *result);

BORE_END_API

#endif
