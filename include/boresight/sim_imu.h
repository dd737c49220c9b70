/// A simulated IMU, with the cameras or poses that move with it.
#ifndef BORESIGHT_SIM_IMU_H
#define BORESIGHT_SIM_IMU_H

#include <boresight/calibrate_imu.h>
#include <boresight/sim_streams.h>

BORE_BEGIN_API

/// Start from bore_inertial_setup_defaults().
typedef struct {
  bore_turning_kind turning;
  double duration_s, imu_hz;
  bore_imu_noise noise;
  double matrix_error;  ///< The deviation of each error of the IMU's scales and axes.

  size_t sensors;       ///< Up to 2.
  bool gives_poses;     ///< Otherwise they are cameras that see an AprilGrid.
  double line_delay_s;  ///< Of the last camera.
  double noise_px, noise_m, noise_rad;
  bool circles;  ///< It also swings slowly about the board, as the calibration of a lens needs.
} bore_inertial_setup;

/// An IMU and its sensors, moved by hand. Their clocks are up to a tenth of a second apart.
typedef struct {
  bore_imu_samples imu;
  bore_imu_sensor sensors[2];
  size_t sensor_count;
  bore_pose imu_from_sensor[2];
  double time_offset_s[2];  ///< t_imu = t_sensor + time_offset_s.
  struct bore_inertial_memory *memory;
} bore_inertial_run;

/// Half a minute of one camera at 20 Hz and a common IMU at 200 Hz.
bore_inertial_setup bore_inertial_setup_defaults(void);

/// Fails only with BORE_NO_MEMORY.
bore_status bore_sim_inertial(const bore_inertial_setup *setup, uint64_t seed,
                              bore_inertial_run *run);
void bore_inertial_run_free(bore_inertial_run *run);

BORE_END_API

#endif
