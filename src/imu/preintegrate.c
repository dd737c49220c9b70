#include "imu/preintegrate.h"

#include "base/status.h"
#include "frames/stamps.h"
#include "imu/readings.h"
#include "math/pose.h"

enum { VELOCITY = 6, ERRORS = 9, GYRO = 0, ACCEL = 3 };

bore_preintegration bore_preintegration_start(bore_imu_reading bias, bore_imu_noise noise) {
  return (bore_preintegration){
      .start_from_end = bore_pose_identity(), .bias = bias, .noise = noise};
}

void bore_preintegration_add(bore_preintegration *motion, bore_imu_reading mean,
                             double duration_s) {
  BORE_KERNEL(bore_simd_widest(), bore_preintegrate)(motion, &mean, duration_s);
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
