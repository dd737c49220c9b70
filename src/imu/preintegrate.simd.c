// With all errors along the start's axes, a step carries them on by one cross product, and white
// noise adds the same to every axis.
#include "imu/preintegrate.h"

#include "imu/readings.h"
#include "imu/step.h"

enum { POSITION = 0, ROTATION = 3, VELOCITY = 6, ERRORS = 9, GYRO = 0, ACCEL = 3, BIASES = 6 };

// Carries each column of errors through a step that adds `kick` to the velocity.
static inline void carry(double *errors, size_t columns, bore_vec3 kick, double duration_s) {
  for (double *column = errors; column < errors + columns; column++) {
    const double *turn = column + ROTATION * columns;
    double stray[3];
    bore_vec3_to(bore_cross((bore_vec3){turn[0], turn[columns], turn[2 * columns]}, kick), stray);
    for (size_t i = 0; i < 3; i++) {
      double *velocity = column + (VELOCITY + i) * columns;
      column[(POSITION + i) * columns] += duration_s * (*velocity + stray[i] / 2);
      *velocity += stray[i];
    }
  }
}

static void carry_covariance(bore_preintegration *motion, bore_vec3 kick, double duration_s) {
  double(*covariance)[ERRORS] = motion->covariance;
  carry((double *)covariance, ERRORS, kick, duration_s);
  for (int row = 0; row < ERRORS; row++) carry(covariance[row], 1, kick, duration_s);

  const double gyro = motion->noise.gyroscope_noise_density;
  const double accel = motion->noise.accelerometer_noise_density;
  const double speed_variance = accel * accel * duration_s;
  for (int i = 0; i < 3; i++) {
    covariance[ROTATION + i][ROTATION + i] += gyro * gyro * duration_s;
    covariance[VELOCITY + i][VELOCITY + i] += speed_variance;
    covariance[VELOCITY + i][POSITION + i] += speed_variance * duration_s / 2;
    covariance[POSITION + i][VELOCITY + i] += speed_variance * duration_s / 2;
    covariance[POSITION + i][POSITION + i] += speed_variance * duration_s * duration_s / 3;
  }
}

static void add_by_bias(bore_preintegration *motion, int error, int bias, double factor,
                        bore_mat3 block) {
  for (int i = 0; i < 3; i++) {
    for (int j = 0; j < 3; j++) motion->by_bias[error + i][bias + j] += factor * block.m[i][j];
  }
}

void BORE_DEFINE_KERNEL(bore_preintegrate)(bore_preintegration *motion,
                                           const bore_imu_reading *mean, double duration_s) {
  const bore_imu_step step =
      bore_take_imu_step(bore_imu_reading_less(*mean, motion->bias), duration_s,
                         &motion->start_from_end, &motion->velocity_m_s);
  motion->duration_s += duration_s;

  const double half_s = duration_s / 2;
  carry_covariance(motion, step.kick_m_s, duration_s);
  add_by_bias(motion, ROTATION, GYRO, -half_s, bore_mat3_multiply(step.middle, step.half.jacobian));
  carry((double *)motion->by_bias, BIASES, step.kick_m_s, duration_s);
  add_by_bias(motion, ROTATION, GYRO, -half_s, bore_mat3_multiply(step.end, step.half.jacobian));
  add_by_bias(motion, POSITION, ACCEL, -half_s * duration_s, step.middle);
  add_by_bias(motion, VELOCITY, ACCEL, -duration_s, step.middle);
}
