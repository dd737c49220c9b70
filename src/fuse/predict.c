// Carrying the state along the IMU's samples. They are preintegrated, so the whole covariance moves
// only when something needs it.
#include <string.h>

#include "base/nanoseconds.h"
#include "fuse/filter.h"
#include "imu/preintegrate.h"
#include "imu/readings.h"
#include "math/mat3.h"

enum { MOVING = BORE_MOVING_ERRORS };

// Within a gap the readings may change this quickly. Past the longest, they tell nothing.
static const double TURN_JERK_RAD_S2 = 5, FORCE_JERK_M_S3 = 30, LONGEST_GAP_S = 0.25;

static void carry_errors(const bore_filter *filter, bore_carried_errors *carried) {
  BORE_KERNEL(filter->errors.simd, bore_carry_errors)
  (&filter->errors, &filter->motion, &filter->state.body.world_from_imu.rotation, carried);
}

static bore_imu_state body_now(const bore_filter *filter) {
  const bore_nominal *state = &filter->state;
  return bore_preintegration_predict(&filter->motion, state->body, state->bias,
                                     state->gravity_m_s2);
}

void bore_filter_restart_motion(bore_filter *filter) {
  filter->motion = bore_preintegration_start(filter->state.bias, filter->setup->noise.imu);
  filter->imu.has_gap = false;
}

void bore_filter_commit(bore_filter *filter) {
  const double duration_s = filter->motion.duration_s;
  if (duration_s == 0) return;
  double(*covariance)[BORE_KALMAN_STATES] = filter->errors.covariance;
  bore_carried_errors carried;
  carry_errors(filter, &carried);
  bore_lasting_carry(&filter->lasting, filter->errors.simd, &carried.transition);
  for (size_t i = 0; i < MOVING; i++) {
    memcpy(covariance[i], carried.covariance[i], BORE_ERRORS * sizeof(double));
    for (size_t j = MOVING; j < BORE_ERRORS; j++) covariance[j][i] = carried.covariance[i][j];
  }
  const bore_imu_noise noise = filter->setup->noise.imu;
  for (size_t i = 0; i < 6; i++) {
    const double walk = i < 3 ? noise.gyroscope_random_walk : noise.accelerometer_random_walk;
    covariance[BORE_ERROR_GYRO + i][BORE_ERROR_GYRO + i] += walk * walk * duration_s;
  }
  filter->state.body = body_now(filter);
  bore_mat3 *rotation = &filter->state.body.world_from_imu.rotation;
  *rotation = bore_rotation_from_quat(bore_rotation_to_quat(*rotation));  // Sheds rounding.
  bore_filter_restart_motion(filter);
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

bore_fused_state bore_filter_state(const bore_filter *filter) {
  const bore_nominal *state = &filter->state;
  const bore_imu_state body = body_now(filter);
  bore_fused_state now = {filter->now_ns,       body.world_from_imu,
                          body.velocity_m_s,    state->bias,
                          state->gravity_m_s2,  state->odometry_scale,
                          state->time_offset_s, .restarts = filter->starts - 1};
  bore_carried_errors carried;
  carry_errors(filter, &carried);
  for (size_t i = 0; i < 6; i++)
    memcpy(now.covariance.m[i], carried.covariance[i], sizeof now.covariance.m[i]);
  for (size_t i = 0; i < 3; i++) {
    memcpy(now.velocity_covariance.m[i],
           &carried.covariance[BORE_ERROR_VELOCITY + i][BORE_ERROR_VELOCITY],
           sizeof now.velocity_covariance.m[i]);
  }
  bore_lasting_widen(&filter->lasting, filter->errors.simd, &carried.transition, &now);
  add_arc(&now.covariance);
  return now;
}

static bore_imu_reading reading_of(const bore_observation *sample) {
  return (bore_imu_reading){bore_vec3_from(sample->value), bore_vec3_from(sample->value + 3)};
}

// What the IMU would read if it kept its velocity and did not turn.
static bore_imu_reading coasting(const bore_filter *filter) {
  const bore_mat3 imu_from_world = bore_mat3_transpose(body_now(filter).world_from_imu.rotation);
  const bore_vec3 weight = bore_mat3_apply(imu_from_world, filter->state.gravity_m_s2);
  const bore_imu_reading bias = filter->state.bias;
  return (bore_imu_reading){bias.gyro_rad_s, bore_subtract(bias.accel_m_s2, weight)};
}

void bore_filter_advance(bore_filter *filter, int64_t stamp_ns, const bore_observation *next) {
  const double step_s = bore_seconds_between(filter->now_ns, stamp_ns);
  filter->now_ns = stamp_ns;
  if (!filter->is_started || step_s <= 0) return;
  const double age_s = bore_seconds_between(filter->imu.sample_ns, stamp_ns);
  const double span_s = next ? bore_seconds_between(filter->imu.sample_ns, next->stamp_ns) : age_s;
  const bore_imu_reading later = next ? reading_of(next) : filter->imu.sample;
  bore_imu_reading mean =
      bore_imu_reading_between(filter->imu.sample, later, (age_s - step_s / 2) / span_s);
  filter->imu.gyro_rad_s =
      bore_imu_reading_between(filter->imu.sample, later, age_s / span_s).gyro_rad_s;
  if (span_s > LONGEST_GAP_S) {
    mean = coasting(filter);
    filter->imu.gyro_rad_s = mean.gyro_rad_s;
  }

  const bool is_gap = span_s > fmin(fmax(0.02, 2.5 * filter->imu.interval_s), LONGEST_GAP_S);
  const double gap_s = is_gap ? fmin(span_s, LONGEST_GAP_S) : 0;
  bore_imu_noise *noise = &filter->motion.noise;
  *noise = filter->setup->noise.imu;
  noise->gyroscope_noise_density += TURN_JERK_RAD_S2 * gap_s * sqrt(gap_s);
  noise->accelerometer_noise_density += FORCE_JERK_M_S3 * gap_s * sqrt(gap_s);
  filter->imu.gyro_error_rad_s = TURN_JERK_RAD_S2 * gap_s;
  filter->imu.has_gap |= is_gap;
  BORE_KERNEL(filter->errors.simd, bore_preintegrate)(&filter->motion, &mean, step_s);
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
    const double change =
        bore_distance(bore_vec3_from(entry->seen.value), filter->imu.sample.gyro_rad_s);
    filter->imu.gyro_scatter += (change * change / 6 - filter->imu.gyro_scatter) / 16;
  }
  filter->imu.has_sample = true;
  filter->imu.sample_ns = filter->now_ns;
  filter->imu.sample = reading_of(&entry->seen);
  filter->imu.gyro_rad_s = filter->imu.sample.gyro_rad_s;
  if (filter->starts == 0 && filter->setup->has_start) bore_filter_start_level(filter);
}
