// The measurements of one calibration. Times are seconds on the IMU's clock, from the start of the
// part that is used.
#ifndef BORE_CALIB_IMU_DATA_H
#define BORE_CALIB_IMU_DATA_H

#include <boresight/calibrate_imu.h>

#include "base/work.h"

typedef struct {
  double time_s;
  bore_imu_reading reading;
  bore_vec3 jerk_m_s3;  // How fast the accelerometer's reading changes, but for its shaking.
  bool is_made_up;      // It bridges a gap, and only keeps the motion there from running wild.
} bore_imu_row;

typedef struct {
  bore_vec3 point_m;
  bore_vec2 pixel;
} bore_seen_corner;

// A pose of a sensor, with the corners that it came from, if any. They are ordered by their row.
typedef struct {
  int64_t stamp_ns;
  double time_s;  // By the first estimate of the clock's offset.
  bore_pose world_from_sensor;
  const bore_view *view;
  size_t numbering;  // Which of the board's symmetries its ids need.
  bore_seen_corner *corners;
  size_t corner_count;
} bore_fix;

typedef struct {
  const bore_camera *camera;  // NULL if the fixes are plain poses.
  const bore_intrinsics_covariance *lens_covariance;
  const bore_board *board;
  bore_fix *fixes;
  size_t count;
  double alone_rms_px;  // What a view's own pose usually leaves.

  int64_t offset_ns;  // The first estimates.
  bore_mat3 imu_from_sensor;
} bore_fix_track;

typedef struct {
  int64_t start_ns;
  double duration_s, interval_s;
  bore_imu_row *rows;
  size_t row_count;
  bore_fix_track tracks[BORE_MAX_IMU_SENSORS];
  size_t track_count;
} bore_imu_data;

// Samples that arrive in a burst are stamped almost alike, and only the last about on time. This
// spreads the others back over the time before it. False if out of memory.
bool bore_spread_bursts(bore_arena *arena, bore_imu_samples *imu);

// Checks a sensor, and finds its pose at each of its stamps.
bore_status bore_find_fixes(bore_work *work, const bore_imu_sensor *sensor, bore_fix_track *track,
                            bore_reason *reason);

// Gives a camera's fixes their corners, which are counted from `origin_m`. False if out of memory.
bool bore_take_corners(bore_arena *arena, bore_vec3 origin_m, bore_fix_track *track);

// Finds the track's offset and rotation, from how it and the gyro turn.
bore_status bore_match_track(bore_work *work, const bore_imu_samples *imu, bore_fix_track *track,
                             bore_reason *reason);

// Chooses the time to use, fills in the rows, and cuts the tracks down to it.
bore_status bore_choose_span(bore_work *work, const bore_imu_samples *imu, bore_imu_data *data,
                             bore_reason *reason);

#endif
