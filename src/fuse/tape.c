#include "fuse/tape.h"

#include <string.h>

#include "imu/step.h"
#include "math/pose.h"

enum { MOVING = BORE_MOVING_ERRORS };
enum { POSITION = BORE_ERROR_POSITION, VELOCITY = BORE_ERROR_VELOCITY };

void bore_tape_carry(bore_tape *tape, const bore_filter *filter, const bore_error_step *step) {
  const bore_columns by_imu = {(double *)tape->by_imu, BORE_IMU_ERRORS, BORE_IMU_ERRORS};
  BORE_KERNEL(filter->errors.simd, bore_step_columns)(step, by_imu);
  tape->gyro_gap_variance += step->gyro_gap_variance;
  tape->accel_gap_variance += step->accel_gap_variance;
}

// This filter has no estimate, so it coasts through a gap under the force that it last felt.
static void begin_leg(bore_tape *tape, bore_filter *filter) {
  filter->state.body = (bore_imu_state){.world_from_imu = bore_pose_identity()};
  filter->state.gravity_m_s2 = bore_scale(-1, filter->imu.sample.accel_m_s2);
  filter->uncommitted_s = tape->gyro_gap_variance = tape->accel_gap_variance = 0;
  memset(tape->by_imu, 0, MOVING * sizeof *tape->by_imu);
  for (size_t i = 0; i < BORE_IMU_ERRORS; i++) tape->by_imu[BORE_ERROR_GYRO + i][i] = 1;
}

void bore_tape_add(bore_tape *tape, bore_filter *filter, const bore_entry *entry) {
  if (!filter->is_started) return;
  if (tape->leg_count == 0 || filter->uncommitted_s > 0) {
    const bore_nominal *state = &filter->state;
    bore_tape_leg *leg = &tape->legs[tape->leg_count++];
    leg->duration_s = filter->uncommitted_s;
    leg->end = bore_fallen(state->body, bore_scale(-1, state->gravity_m_s2), leg->duration_s);
    memcpy(leg->by_imu, tape->by_imu, sizeof leg->by_imu);
    leg->gyro_gap_variance = tape->gyro_gap_variance;
    leg->accel_gap_variance = tape->accel_gap_variance;
    leg->imu = filter->imu;
    leg->end_ns = filter->now_ns;
    begin_leg(tape, filter);
  }
  if (entry) tape->entries[tape->entry_count++] = *entry;
  tape->legs[tape->leg_count - 1].entries_end = tape->entry_count;
}

static void set_swing(bore_leg_map *map, size_t error, bore_vec3 gained) {
  const bore_mat3 swing = bore_mat3_cross(bore_scale(-1, gained));
  for (size_t i = 0; i < 3; i++)
    memcpy(&map->gain[error + i][BORE_ERROR_ROTATION], swing.m[i], sizeof swing.m[i]);
}

static void find_gain(const bore_tape_leg *leg, const bore_filter *filter, bore_leg_map *map) {
  const bore_mat3 *rotation = &filter->state.body.world_from_imu.rotation;
  const bore_matrix_view world_from_start = {(const double *)rotation->m, 3, 3, 3, 1};
  memset(map->gain, 0, sizeof map->gain);
  for (size_t error = 0; error < MOVING; error += 3) {
    const bore_columns by_imu = {(double *)(map->gain + error) + BORE_ERROR_GYRO,
                                 BORE_KALMAN_STATES, BORE_IMU_ERRORS};
    BORE_KERNEL(filter->errors.simd, bore_add_product)
    (1, &world_from_start, (const double *)(leg->by_imu + error), BORE_IMU_ERRORS, by_imu);
  }
  set_swing(map, POSITION, bore_mat3_apply(*rotation, leg->end.world_from_imu.translation));
  set_swing(map, VELOCITY, bore_mat3_apply(*rotation, leg->end.velocity_m_s));
  for (size_t i = 0; i < 3; i++) {
    map->gain[POSITION + i][VELOCITY + i] = leg->duration_s;
    map->gain[POSITION + i][BORE_ERROR_GRAVITY + i] = leg->duration_s * leg->duration_s / 2;
    map->gain[VELOCITY + i][BORE_ERROR_GRAVITY + i] = leg->duration_s;
  }
}

// The noise's mean over a leg acts as a bias does. Of the rest, only the accelerometer's counts.
static void find_noise(const bore_tape_leg *leg, bore_imu_noise noise, bore_leg_map *map) {
  const double time_s = leg->duration_s;
  const double gyro = noise.gyroscope_noise_density, accel = noise.accelerometer_noise_density;
  const double turn_rad = sqrt(gyro * gyro * time_s + leg->gyro_gap_variance);
  const double kick_m_s = sqrt(accel * accel * time_s + leg->accel_gap_variance);
  memset(map->noise, 0, sizeof map->noise);
  for (size_t k = 0; k < 3; k++) {
    for (size_t i = 0; i < MOVING; i++) {
      map->noise[BORE_FROM_GYRO + k][i] = turn_rad / time_s * map->gain[i][BORE_ERROR_GYRO + k];
      map->noise[BORE_FROM_ACCEL + k][i] = kick_m_s / time_s * map->gain[i][BORE_ERROR_ACCEL + k];
    }
    map->noise[BORE_FROM_STRAYING + k][POSITION + k] = kick_m_s * time_s / sqrt(12);
  }
  map->has_gap = leg->gyro_gap_variance > 0;
}

// The leg was integrated as if the IMU had no errors, and is corrected for them to first order.
static void move_body(const bore_tape_leg *leg, const bore_leg_map *map, bore_nominal *state) {
  const bore_imu_state start = state->body;
  const bore_vec3 gained = bore_mat3_apply(start.world_from_imu.rotation, leg->end.velocity_m_s);
  bore_pose end = bore_pose_compose(start.world_from_imu, leg->end.world_from_imu);
  end.translation = bore_add(end.translation, bore_scale(leg->duration_s, start.velocity_m_s));
  double shift[MOVING] = {0};
  for (size_t k = 0; k < BORE_IMU_ERRORS; k++) {
    for (size_t i = 0; i < MOVING; i++)
      shift[i] += map->gain[i][BORE_ERROR_GYRO + k] * state->imu[k];
  }
  const bore_imu_state pushed = {
      bore_pose_moved(end, shift, end.translation),
      bore_add(bore_add(start.velocity_m_s, gained), bore_vec3_from(shift + VELOCITY))};
  state->body = bore_fallen(pushed, state->gravity_m_s2, leg->duration_s);
}

void bore_take_leg(const bore_tape_leg *leg, bore_filter *filter) {
  const bore_filter_setup *setup = filter->setup;
  bore_leg_map unread;
  bore_leg_map *map =
      setup->journal ? &bore_journal_add(setup->journal, BORE_STAGE_LEG)->leg : &unread;
  find_gain(leg, filter, map);
  find_noise(leg, setup->noise.imu, map);
  map->wander = bore_wandering_over(&setup->noise, leg->duration_s);
  move_body(leg, map, &filter->state);
  bore_leg_carry_covariance(map, &filter->errors);
  filter->uncommitted_s = leg->duration_s;
  bore_filter_commit(filter);
}

bore_trial bore_tape_play(const bore_tape *tape, const bore_filter_setup *setup) {
  bore_filter filter = {.setup = setup, .imu.sample = tape->first_sample};
  if (setup->has_start) bore_filter_start_level(&filter);
  size_t next = 0;
  for (const bore_tape_leg *leg = tape->legs; leg < tape->legs + tape->leg_count; leg++) {
    filter.now_ns = leg->end_ns;
    filter.imu = leg->imu;
    if (filter.is_started && leg->duration_s > 0) bore_take_leg(leg, &filter);
    for (; next < leg->entries_end; next++) {
      const bore_entry *entry = &tape->entries[next];
      bore_filter_correct(&filter, entry, &tape->streams[entry->stream].placement);
    }
  }
  if (setup->journal) bore_journal_flush(setup->journal);
  return (bore_trial){filter.cost, filter.state};
}
