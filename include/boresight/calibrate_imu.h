/// Where sensors are mounted on an IMU, and how their clocks differ from its own.
#ifndef BORESIGHT_CALIBRATE_IMU_H
#define BORESIGHT_CALIBRATE_IMU_H

#include <boresight/board.h>
#include <boresight/rig.h>
#include <boresight/solve.h>

BORE_BEGIN_API

enum { BORE_MAX_IMU_SENSORS = 8, BORE_IMU_TIMELINE = 60 };

/// Of a longer recording, the fit takes the stretch of this length that turns most.
enum { BORE_MAX_IMU_SECONDS = 300 };

/// What moved with the IMU: a camera that saw a fixed board or, if `camera` is NULL, anything that
/// knows its own world_from_sensor. Several sensors must share their board or their world.
typedef struct {
  const bore_camera *camera;
  const bore_board *board;
  const bore_view *views;
  const int64_t *view_stamps_ns;  ///< One for each view. None is earlier than the one before.
  size_t view_count;
  const bore_intrinsics_covariance *lens_covariance;  ///< Goes into the mount's. May be NULL.

  bore_trajectory trajectory;
} bore_imu_sensor;

/// All zeros are the defaults.
typedef struct {
  /// The IMU is taken to be at least this noisy. Densities are learnt from the data; random walks
  /// of 0 stand for those of a cheap MEMS part.
  bore_imu_noise noise;
  bore_compute compute;

  /// NULL, or room for as many poses as the IMU has samples: the first sensor's fitted
  /// world_from_sensor, in the world's own metres unless it `is_misscaled`. They run evenly from
  /// the start to the end of the time that was used, and are NaN where no sensor saw anything.
  /// Written if there are `measurements`.
  bore_pose *path;
} bore_imu_calibration_options;

/// One of equal parts of the time that was used.
typedef struct {
  double time_s;         ///< Of its middle, from the IMU's first sample.
  bore_vec3 rate_rad_s;  ///< The root mean square about each of the IMU's axes.
  bore_imu_reading bias;
  double misfit;  ///< The sensor's residuals, in units of its noise. NaN where it saw nothing.
} bore_imu_moment;

typedef struct {
  bore_pose imu_from_sensor;
  bore_pose_uncertainty uncertainty;

  /// t_imu = t_sensor + time_offset_s. For a camera, at the row of its principal point.
  double time_offset_s, time_offset_sigma_s;
  double offset_from_first_sigma_s;  ///< Of this offset less the first sensor's.

  /// From each row of a rolling shutter to the next. 0 if the data shows none.
  double line_delay_s, line_delay_sigma_s;

  size_t measurements;    ///< Views or poses that were used.
  double rms_px;          ///< Of the corners that fit; NaN for poses.
  double rms_m, rms_rad;  ///< Of the poses that fit; NaN for corners.
  double outlier_share;   ///< Of corners or poses, beyond five times the noise.

  // The rest is the same for all sensors.
  double start_s, duration_s;  ///< The time that was used, from the IMU's first sample.
  bore_imu_reading bias;       ///< The mean over that time.
  bore_vec3 gravity_m_s2;      ///< In the frame of the board or the world.
  double scale, scale_sigma;   ///< True metres for each metre of the board or the poses.
  bool is_misscaled;           ///< The scale is further from 1 than an accelerometer errs.
  bore_imu_noise noise;        ///< As it was learnt or given.

  /// A sensor reads its matrix times the truth, plus its bias. The gyro's is symmetric: its axes
  /// define the IMU's frame.
  bore_mat3 gyro_matrix, accel_matrix;
  double accel_delay_s;  ///< How long its readings lag the gyro's, whose clock is the IMU's.
  bore_imu_moment timeline[BORE_IMU_TIMELINE];
  bore_reason reason;
} bore_imu_calibration;

/// Fits one continuous motion to the IMU and all sensors, with no guess, and writes one result for
/// each sensor. The first has the reason. Of a longer recording it uses the five minutes that turn
/// most, with no gap of over a second in the IMU. NULL options mean the defaults.
///
/// Motion about one axis is BORE_UNDERDETERMINED, and the mount is zero along that axis. Wrong
/// units, inverted poses, a lens that does not fit its corners and streams that do not match are
/// BORE_INCONSISTENT.
bore_status bore_calibrate_imu(const bore_imu_samples *imu, const bore_imu_sensor *sensors,
                               size_t sensor_count, const bore_imu_calibration_options *options,
                               bore_imu_calibration *results);

/// Puts a sensor's mount, clock and line delay into a rig. Unless `moves_mount` is set, a sensor
/// that the rig has joined to the IMU already keeps its mount: set it for only one camera of a
/// stereo pair, whose own calibration is the surer.
bore_status bore_rig_store_imu_calibration(bore_rig *rig, const char *imu, const char *sensor,
                                           const bore_imu_calibration *result, bool moves_mount,
                                           bore_reason *reason);

BORE_END_API

#endif
