// One step of dead reckoning. Half of the turn comes before the push, and half after it.
#ifndef BORE_IMU_STEP_H
#define BORE_IMU_STEP_H

#include <boresight/imu.h>

#include "math/turn.h"

typedef struct {
  bore_turn half;
  bore_mat3 middle, end;  // Attitudes.
  bore_vec3 kick_m_s;
} bore_imu_step;

// Moves a pose and a velocity on, in a frame that falls freely, by a reading that has no bias.
static inline bore_imu_step bore_take_imu_step(bore_imu_reading mean, double duration_s,
                                               bore_pose *pose, bore_vec3 *velocity_m_s) {
  bore_imu_step step;
  step.half = bore_turn_of(bore_scale(duration_s / 2, mean.gyro_rad_s));
  step.middle = bore_mat3_multiply(pose->rotation, step.half.rotation);
  step.end = bore_mat3_multiply(step.middle, step.half.rotation);
  step.kick_m_s = bore_scale(duration_s, bore_mat3_apply(step.middle, mean.accel_m_s2));

  const bore_vec3 mean_velocity = bore_add(*velocity_m_s, bore_scale(0.5, step.kick_m_s));
  *pose = (bore_pose){step.end, bore_add(pose->translation, bore_scale(duration_s, mean_velocity))};
  *velocity_m_s = bore_add(*velocity_m_s, step.kick_m_s);
  return step;
}

// Adds what gravity does in that time.
static inline bore_imu_state bore_fallen(bore_imu_state body, bore_vec3 gravity_m_s2,
                                         double duration_s) {
  const bore_vec3 fall_m_s = bore_scale(duration_s, gravity_m_s2);
  bore_vec3 *position_m = &body.world_from_imu.translation;
  *position_m = bore_add(*position_m, bore_scale(duration_s / 2, fall_m_s));
  body.velocity_m_s = bore_add(body.velocity_m_s, fall_m_s);
  return body;
}

#endif
