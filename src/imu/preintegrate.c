// With all errors along the start's axes, a step carries them on by one cross product, and white
// noise adds the same to every axis.
#include "base/status.h"
#include "frames/stamps.h"
#include "imu/readings.h"
#include "imu/step.h"
#include "math/pose.h"

enum { POSITION = 0, ROTATION = 3, VELOCITY = 6, ERRORS = 9, GYRO = 0, ACCEL = 3, BIASES = 6 };

bore_preintegration bore_preintegration_start(bore_imu_reading bias, bore_imu_noise noise) {
  return (bore_preintegration){
      .start_from_end = bore_pose_identity(), .bias = bias, .noise = noise};
}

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

void bore_preintegration_add(bore_preintegration *motion, bore_imu_reading mean,
                             double duration_s) {
  const bore_imu_step step =
      bore_take_imu_step(bore_imu_reading_less(mean, motion->bias), duration_s,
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

bore_status bore_preintegration_add_span(bore_preintegration *motion,
                                         const bore_imu_samples *samples, int64_t from_ns,
                                         int64_t to_ns, int64_t max_gap_ns, bore_reason *reason) {
  const int64_t *stamps = samples->stamps_ns;
  if (samples->count < 2 || !samples->accel_m_s2 || to_ns < from_ns) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "preintegration needs samples with an accelerometer, and a span that runs "
                     "forward");
  }
  if (from_ns < stamps[0] || to_ns > stamps[samples->count - 1]) {
    return bore_fail(reason, BORE_UNDERDETERMINED,
                     "the span reaches beyond the IMU's samples; check its unit and its clock");
  }
  if (max_gap_ns == 0) max_gap_ns = bore_usual_gap_ns(stamps, samples->count);

  bore_preintegration longer = *motion;
  for (size_t i = bore_stamps_up_to(stamps, samples->count, from_ns); from_ns < to_ns; i++) {
    const int64_t step_ns = stamps[i] - stamps[i - 1];
    if (step_ns == 0) continue;
    if (step_ns > max_gap_ns) {
      return bore_fail(reason, BORE_UNDERDETERMINED,
                       "the IMU has a gap of %.3g s after sample %zu; start anew after it",
                       1e-9 * (double)step_ns, i);
    }
    const int64_t end_ns = stamps[i] < to_ns ? stamps[i] : to_ns;
    const double middle_ns = (double)(from_ns - stamps[i - 1]) + (double)(end_ns - from_ns) / 2;
    const bore_imu_reading mean =
        bore_imu_reading_between(bore_imu_reading_at(samples, i - 1),
                                 bore_imu_reading_at(samples, i), middle_ns / (double)step_ns);
    bore_preintegration_add(&longer, mean, 1e-9 * (double)(end_ns - from_ns));
    from_ns = end_ns;
  }
  if (!bore_is_finite(longer.velocity_m_s)) {
    return bore_fail(reason, BORE_BAD_INPUT, "a sample in the span, or the bias, is not finite");
  }
  *motion = longer;
  return BORE_OK;
}

bore_imu_state bore_preintegration_predict(const bore_preintegration *motion, bore_imu_state start,
                                           bore_imu_reading bias, bore_vec3 gravity_m_s2) {
  const bore_imu_reading change = bore_imu_reading_less(bias, motion->bias);
  double shift[ERRORS];
  for (int i = 0; i < ERRORS; i++) {
    shift[i] = bore_dot(bore_vec3_from(motion->by_bias[i] + GYRO), change.gyro_rad_s) +
               bore_dot(bore_vec3_from(motion->by_bias[i] + ACCEL), change.accel_m_s2);
  }
  const bore_pose fallen_from_end =
      bore_pose_moved(motion->start_from_end, shift, motion->start_from_end.translation);
  const bore_vec3 gained = bore_add(motion->velocity_m_s, bore_vec3_from(shift + VELOCITY));

  const bore_vec3 fall_m_s = bore_scale(motion->duration_s, gravity_m_s2);
  const bore_vec3 mean_velocity = bore_add(start.velocity_m_s, bore_scale(0.5, fall_m_s));
  bore_pose world_from_fallen = start.world_from_imu;
  world_from_fallen.translation =
      bore_add(world_from_fallen.translation, bore_scale(motion->duration_s, mean_velocity));
  return (bore_imu_state){
      bore_pose_compose(world_from_fallen, fallen_from_end),
      bore_add(bore_add(start.velocity_m_s, fall_m_s),
               bore_mat3_apply(world_from_fallen.rotation, gained)),
  };
}
