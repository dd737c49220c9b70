/// What an IMU's samples say by themselves: the motion between two instants, and their own noise.
#ifndef BORESIGHT_IMU_H
#define BORESIGHT_IMU_H

#include <boresight/frames.h>

BORE_BEGIN_API

/// Continuous-time figures, as Kalibr takes them.
typedef struct {
  double gyroscope_noise_density;      ///< rad / s / sqrt(Hz)
  double gyroscope_random_walk;        ///< rad / s^2 / sqrt(Hz)
  double accelerometer_noise_density;  ///< m / s^2 / sqrt(Hz)
  double accelerometer_random_walk;    ///< m / s^3 / sqrt(Hz)
} bore_imu_noise;

/// A sample, or a bias: what a sample reads beyond the truth.
typedef struct {
  bore_vec3 gyro_rad_s, accel_m_s2;
} bore_imu_reading;

/// Refuses samples that are missing, not finite or out of order as BORE_BAD_INPUT. An accelerometer
/// that does not read about one g in m/s^2 is BORE_INCONSISTENT, and the reason names its unit.
bore_status bore_imu_check(const bore_imu_samples *samples, bore_reason *reason);

/// The motion of an IMU against a frame that had its pose and velocity at the start, and that falls
/// freely (Forster, Carlone, Dellaert and Scaramuzza, 2017). A plain value; no call allocates.
typedef struct {
  bore_pose start_from_end;
  bore_vec3 velocity_m_s;
  double duration_s;

  /// Ordered position, rotation and velocity, all along the start's axes. It has the white noise
  /// only; a drifting bias belongs in the caller's state.
  double covariance[9][9];
  double by_bias[9][6];  ///< Derivatives in that order, by the gyro's bias and the accelerometer's.

  bore_imu_reading bias;  ///< Taken from each sample.
  bore_imu_noise noise;
} bore_preintegration;

/// No motion, in no time.
bore_preintegration bore_preintegration_start(bore_imu_reading bias, bore_imu_noise noise);

/// Adds a step, given the mean reading over it.
void bore_preintegration_add(bore_preintegration *motion, bore_imu_reading mean, double duration_s);

/// Adds the samples between two stamps, joined by straight lines. A span that they do not cover, or
/// in which they lie over `max_gap_ns` apart, is BORE_UNDERDETERMINED, and adds nothing. A
/// `max_gap_ns` of 0 stands for bore_usual_gap_ns().
bore_status bore_preintegration_add_span(bore_preintegration *motion,
                                         const bore_imu_samples *samples, int64_t from_ns,
                                         int64_t to_ns, int64_t max_gap_ns, bore_reason *reason);

typedef struct {
  bore_pose world_from_imu;
  bore_vec3 velocity_m_s;  ///< Along the world's axes.
} bore_imu_state;

/// The state at the end, from that at the start. `bias` may differ a little from the one that was
/// integrated with. With z up, gravity is about (0, 0, -9.81).
bore_imu_state bore_preintegration_predict(const bore_preintegration *motion, bore_imu_state start,
                                           bore_imu_reading bias, bore_vec3 gravity_m_s2);

enum { BORE_MAX_ALLAN_POINTS = 32 };

/// The Allan deviation over some averaging time: the root mean square of the three axes.
typedef struct {
  double averaging_s, gyro_rad_s, accel_m_s2;
} bore_allan_point;

typedef struct {
  bore_imu_noise noise, noise_sigma;
  double gyroscope_bias_instability;      ///< rad / s: the least of the curve, over 0.664.
  double accelerometer_bias_instability;  ///< m / s^2
  bore_vec3 gyro_bias_rad_s;              ///< The mean reading.
  double duration_s, rate_hz;

  size_t curve_count;
  bore_allan_point curve[BORE_MAX_ALLAN_POINTS];
  bore_reason reason;
} bore_imu_noise_result;

/// Finds the noise figures of an IMU that stood still, by Allan variance. One that moved is
/// BORE_INCONSISTENT. If the recording is too short to show a random walk, the status is
/// BORE_UNDERDETERMINED and that figure is an upper bound. `compute` may be NULL.
bore_status bore_imu_noise_of(const bore_imu_samples *samples, const bore_compute *compute,
                              bore_imu_noise_result *result);

BORE_END_API

#endif
