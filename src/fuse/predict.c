// Carrying the state and its errors along the IMU's samples.
#include "base/nanoseconds.h"
#include "fuse/filter.h"
#include "imu/readings.h"
#include "math/mat3.h"

// Within a gap the readings may change this quickly. Past the longest, they tell nothing.
static const double TURN_JERK_RAD_S2 = 5, FORCE_JERK_M_S3 = 30, LONGEST_GAP_S = 0.25;

// In a root second. That makes 0.2% in an hour, as warming up may.
static const double MATRIX_WALK = 3e-5;

static void add_drift(bore_gaussian *errors, size_t first, size_t count, double variance) {
  for (size_t i = first; i < first + count; i++) errors->covariance[i][i] += variance;
}

void bore_filter_carry(bore_filter *filter, const bore_error_step *step) {
  bore_gaussian *errors = &filter->errors;
  BORE_KERNEL(errors->simd, bore_step_covariance)(step, errors);
  BORE_KERNEL(errors->simd, bore_step_columns)(step, bore_lasting_effects(&filter->lasting));

  const bore_imu_noise noise = filter->setup->noise.imu;
  const double gyro = noise.gyroscope_noise_density, accel = noise.accelerometer_noise_density;
  const double time_s = step->duration_s;
  const double speed_variance = accel * accel * time_s + step->accel_gap_variance;
  add_drift(errors, BORE_ERROR_ROTATION, 3, gyro * gyro * time_s + step->gyro_gap_variance);
  add_drift(errors, BORE_ERROR_VELOCITY, 3, speed_variance);
  add_drift(errors, BORE_ERROR_POSITION, 3, speed_variance * time_s * time_s / 3);
  for (size_t i = 0; i < 3; i++) {
    const size_t position = BORE_ERROR_POSITION + i, velocity = BORE_ERROR_VELOCITY + i;
    errors->covariance[position][velocity] += speed_variance * time_s / 2;
    errors->covariance[velocity][position] += speed_variance * time_s / 2;
  }
}

static void let_wander(bore_filter *filter, bore_wandering wander) {
  double(*covariance)[BORE_KALMAN_STATES] = filter->errors.covariance;
  filter->state.wander_rad = bore_scale(wander.kept, filter->state.wander_rad);
  bore_fade_wander(wander, bore_lasting_effects(&filter->lasting));
  bore_fade_wander(wander, (bore_columns){(double *)covariance, BORE_KALMAN_STATES, BORE_ERRORS});
  for (size_t i = 0; i < BORE_ERRORS; i++) {
    for (size_t j = 0; j < 3; j++) covariance[i][BORE_ERROR_WANDER + j] *= wander.kept;
  }
  add_drift(&filter->errors, BORE_ERROR_WANDER, 3, wander.added_rad * wander.added_rad);
}

void bore_filter_commit(bore_filter *filter) {
  const double time_s = filter->uncommitted_s;
  if (time_s == 0) return;
  filter->uncommitted_s = 0;
  bore_gaussian *errors = &filter->errors;
  const bore_imu_noise noise = filter->setup->noise.imu;
  const double gyro = noise.gyroscope_random_walk, accel = noise.accelerometer_random_walk;
  add_drift(errors, BORE_ERROR_GYRO, 3, gyro * gyro * time_s);
  add_drift(errors, BORE_ERROR_ACCEL, 3, accel * accel * time_s);
  add_drift(errors, BORE_ERROR_GYRO_MATRIX, BORE_CAUSES - BORE_ERROR_GYRO_MATRIX,
            MATRIX_WALK * MATRIX_WALK * time_s);
  let_wander(filter, bore_wandering_over(&filter->setup->noise, time_s));

  // These shed rounding.
  bore_mat3 *rotation = &filter->state.body.world_from_imu.rotation;
  *rotation = bore_rotation_from_quat(bore_rotation_to_quat(*rotation));
  for (size_t i = 0; i < BORE_MOVING_ERRORS; i++) {
    for (size_t j = 0; j < i; j++) errors->covariance[j][i] = errors->covariance[i][j];
  }
}

// A wrong heading swings the position along an arc, not along its tangent. With z up, that adds
// half the heading's error times the position's, turned by a right angle. This is its mean square.
static void add_arc(bore_mat6 *covariance) {
  double(*m)[6] = covariance->m;
  const double heading = m[5][5], with_x = m[0][5], with_y = m[1][5];
  const double xx = (heading * m[1][1] + 2 * with_y * with_y) / 4;
  const double yy = (heading * m[0][0] + 2 * with_x * with_x) / 4;
  const double xy = (heading * m[0][1] + 2 * with_x * with_y) / 4;
  m[0][0] += xx;
  m[1][1] += yy;
  m[0][1] = m[1][0] = m[0][1] - xy;
}

static bore_imu_reading excess_now(const bore_filter *filter) {
  return bore_imu_excess(&filter->state, filter->imu.level);
}

void bore_filter_state(const bore_filter *filter, bore_fused_state *now) {
  const bore_nominal *state = &filter->state;
  now->stamp_ns = filter->now_ns;
  now->world_from_imu = state->body.world_from_imu;
  now->velocity_m_s = state->body.velocity_m_s;
  now->bias = bore_imu_excess(state, (bore_imu_reading){0});
  now->gravity_m_s2 = state->gravity_m_s2;
  now->odometry_scale = state->odometry_scale;
  now->time_offset_s = state->time_offset_s;
  now->restarts = filter->starts - 1;

  const double(*moving)[BORE_KALMAN_STATES] = filter->errors.covariance;
  for (size_t i = 0; i < 6; i++) {
    for (size_t j = 0; j <= i; j++)
      now->covariance.m[i][j] = now->covariance.m[j][i] = moving[i][j];
  }
  double(*velocity)[3] = now->velocity_covariance.m;
  for (size_t i = 0; i < 3; i++) {
    for (size_t j = 0; j <= i; j++)
      velocity[i][j] = velocity[j][i] = moving[BORE_ERROR_VELOCITY + i][BORE_ERROR_VELOCITY + j];
  }
  bore_lasting_widen(&filter->lasting, filter->errors.simd, now);
  add_arc(&now->covariance);

  // An error that wanders for a second has a slower part too, which the gyro cannot tell from its
  // own drift. That is presumed to be as large.
  const double wander_rad = filter->setup->noise.sigma[BORE_OBSERVED_POSE][BORE_WANDER_PART];
  for (size_t i = 3; i < 6 && filter->has_poses && !filter->lasting.has_draws; i++)
    now->covariance.m[i][i] += wander_rad * wander_rad;
}

static bore_imu_reading reading_of(const bore_observation *sample) {
  return (bore_imu_reading){bore_vec3_from(sample->value), bore_vec3_from(sample->value + 3)};
}

// What a perfect IMU would read if it kept its velocity and did not turn.
static bore_imu_reading coasting(const bore_nominal *state) {
  const bore_mat3 imu_from_world = bore_mat3_transpose(state->body.world_from_imu.rotation);
  const bore_vec3 weight = bore_mat3_apply(imu_from_world, state->gravity_m_s2);
  return (bore_imu_reading){.accel_m_s2 = bore_scale(-1, weight)};
}

// An IMU's scales and axes act on a level: the reading itself while that changes, and its mean once
// it has been calm for a while. A filter at rest would explain the noise by ever smaller scales.
static double level_of(bore_imu_channel *channel, double reading, double play, double step_s) {
  const double memory_s = 0.25, settling_s = 2;
  channel->mean += (reading - channel->mean) * step_s / memory_s;
  if (fabs(channel->mean - channel->held) > play) {
    channel->held = channel->mean;
    channel->restless_s = settling_s;
  }
  if (channel->restless_s <= 0) return channel->held;
  channel->restless_s -= step_s;
  if (channel->restless_s <= 0) channel->held = channel->mean;
  return reading;
}

static bore_vec3 levels_of(bore_imu_channel *axes, bore_vec3 reading, double play, double step_s) {
  return (bore_vec3){level_of(axes, reading.x, play, step_s),
                     level_of(axes + 1, reading.y, play, step_s),
                     level_of(axes + 2, reading.z, play, step_s)};
}

static void follow_level(bore_imu_feed *imu, bore_imu_reading mean, double step_s) {
  const double play_rad_s = 0.003 + sqrt(imu->gyro_scatter);
  const double play_m_s2 = 0.02 + sqrt(imu->accel_scatter);
  imu->level.gyro_rad_s = levels_of(imu->channels, mean.gyro_rad_s, play_rad_s, step_s);
  imu->level.accel_m_s2 = levels_of(imu->channels + 3, mean.accel_m_s2, play_m_s2, step_s);
}

// Returns the mean reading since the last stamp, less the IMU's errors.
static bore_imu_reading read_between(bore_filter *filter, const bore_observation *next,
                                     double span_s, double step_s) {
  bore_imu_feed *imu = &filter->imu;
  if (span_s > LONGEST_GAP_S) {
    imu->gyro_rad_s = excess_now(filter).gyro_rad_s;
    return coasting(&filter->state);
  }
  const double age_s = bore_seconds_between(imu->sample_ns, filter->now_ns);
  const bore_imu_reading later = next ? reading_of(next) : imu->sample;
  const bore_imu_reading mean =
      bore_imu_reading_between(imu->sample, later, (age_s - step_s / 2) / span_s);
  imu->gyro_rad_s = bore_imu_reading_between(imu->sample, later, age_s / span_s).gyro_rad_s;
  follow_level(imu, mean, step_s);
  return bore_imu_reading_less(mean, excess_now(filter));
}

bool bore_filter_advance(bore_filter *filter, int64_t stamp_ns, const bore_observation *next,
                         bore_error_step *step) {
  const double step_s = bore_seconds_between(filter->now_ns, stamp_ns);
  filter->now_ns = stamp_ns;
  if (!filter->is_started || step_s <= 0) return false;
  filter->uncommitted_s += step_s;
  const double span_s =
      bore_seconds_between(filter->imu.sample_ns, next ? next->stamp_ns : stamp_ns);
  const bore_imu_reading mean = read_between(filter, next, span_s, step_s);
  step->duration_s = step_s;
  step->level = filter->imu.level;
  BORE_KERNEL(filter->errors.simd, bore_step_body)(&mean, &filter->state, step);

  const bool is_gap =
      span_s > LONGEST_GAP_S || (span_s > 0.02 && span_s > 2.5 * filter->imu.interval_s);
  const double gap_s = is_gap ? fmin(span_s, LONGEST_GAP_S) : 0;
  const double turning = TURN_JERK_RAD_S2 * gap_s, pushing = FORCE_JERK_M_S3 * gap_s;
  filter->imu.gyro_error_rad_s = turning;
  step->gyro_gap_variance = turning * turning * gap_s * step_s;
  step->accel_gap_variance = pushing * pushing * gap_s * step_s;
  return true;
}

// Smooth motion hardly shows in second differences, which have six times a sample's variance.
static void follow_scatter(bore_imu_feed *imu, bore_imu_reading sample) {
  const bore_imu_reading change = bore_imu_reading_less(sample, imu->sample);
  const bore_imu_reading bend = bore_imu_reading_less(change, imu->change);
  imu->gyro_scatter += (bore_dot(bend.gyro_rad_s, bend.gyro_rad_s) / 18 - imu->gyro_scatter) / 16;
  imu->accel_scatter += (bore_dot(bend.accel_m_s2, bend.accel_m_s2) / 18 - imu->accel_scatter) / 16;
  imu->change = change;
}

// A working IMU never gives the same six numbers twice, so such a sample counts as missing.
void bore_filter_take_sample(bore_filter *filter, const bore_entry *entry) {
  bore_stream_record *record = &filter->records[entry->stream];
  ++*(entry->is_unchanged ? &record->frozen : &record->used);
  if (entry->is_unchanged) return;
  if (filter->imu.has_sample) {
    const double span_s = bore_seconds_between(filter->imu.sample_ns, filter->now_ns);
    if (filter->imu.interval_s == 0) filter->imu.interval_s = fmin(span_s, LONGEST_GAP_S);
    filter->imu.interval_s +=
        (fmin(span_s, 4 * filter->imu.interval_s) - filter->imu.interval_s) / 16;
    follow_scatter(&filter->imu, reading_of(&entry->seen));
  }
  filter->imu.has_sample = true;
  filter->imu.sample_ns = filter->now_ns;
  filter->imu.sample = reading_of(&entry->seen);
  filter->imu.gyro_rad_s = filter->imu.sample.gyro_rad_s;
  if (filter->starts == 0 && filter->setup->has_start) bore_filter_start_level(filter);
}
