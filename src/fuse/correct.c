// Judging an observation and using it, and what is done when good data keeps being rejected.
#include <string.h>

#include "base/nanoseconds.h"
#include "base/sizes.h"
#include "fuse/filter.h"
#include "imu/readings.h"
#include "math/cholesky.h"
#include "math/mat3.h"

// The chi-squares that one good observation in 10,000 passes, by its rows.
static const double GATES[] = {0, 15.14, 18.42, 21.11, 23.51, 25.74, 27.86};

enum { LOCKING_DOUBT = 3, MOST_DOUBT = 30 };
static const double LOCKING_S = 0.5, ANCHOR_S = 1.5, LOST_M = 1000;
static const double SETTLING_S = 0.5;  // So long, innovations show where the start was linearized.

// Whether it ties the position to the world.
static bool is_anchor(const bore_observation *seen) {
  return bore_kind_is_fix(seen->kind) || bore_is_beacon(seen);
}

// A trial leaves beacons' biases in the ranges, so the noise that it finds includes them.
static bool follows_biases(const bore_filter *filter, const bore_observation *seen) {
  return !filter->setup->is_trial && bore_is_beacon(seen);
}

static double spread_of(const bore_filter *filter, size_t first) {
  double sum = 0;
  for (size_t i = first; i < first + 3; i++) sum += filter->errors.covariance[i][i];
  return sum;
}

static bool travels(const bore_filter *filter) {
  return bore_norm(filter->state.body.velocity_m_s) >
         0.05 + 3 * sqrt(spread_of(filter, BORE_ERROR_VELOCITY));
}

// The variance that a row's linear model leaves out: the products of errors, and the gyro's noise.
static double unmodelled_in_pose(const bore_filter *filter, const bore_placement *placement,
                                 const double *row) {
  const double(*covariance)[BORE_KALMAN_STATES] = filter->errors.covariance;
  const double rotation = spread_of(filter, BORE_ERROR_ROTATION);
  const double offset = placement->is_timed ? 0 : covariance[BORE_ERROR_OFFSET][BORE_ERROR_OFFSET];
  if (bore_norm(bore_vec3_from(row + BORE_ERROR_POSITION)) == 0)
    return offset * filter->imu.gyro_error_rad_s * filter->imu.gyro_error_rad_s;
  const bore_vec3 lever = bore_vec3_from(row + BORE_ERROR_ROTATION);
  const double swing = rotation < 1 ? bore_dot(lever, lever) * rotation * rotation / 8 : 0;
  return swing + offset * spread_of(filter, BORE_ERROR_VELOCITY) / 3;
}

static double unmodelled_in_odometry(const bore_filter *filter, const double *row) {
  const double density = filter->setup->noise.imu.gyroscope_noise_density;
  const double gyro =
      fmin(density * density / fmax(filter->imu.interval_s, 1e-3), filter->imu.gyro_scatter) +
      filter->imu.gyro_error_rad_s * filter->imu.gyro_error_rad_s;
  const bore_vec3 slope = bore_vec3_from(row + BORE_ERROR_GYRO);
  return gyro * bore_dot(slope, slope);
}

static double unmodelled(const bore_filter *filter, const bore_observation *seen,
                         const bore_placement *placement, const double *row) {
  if (seen->kind == BORE_OBSERVED_POSE) return unmodelled_in_pose(filter, placement, row);
  if (seen->kind == BORE_OBSERVED_ODOMETRY) return unmodelled_in_odometry(filter, row);
  const double position = spread_of(filter, BORE_ERROR_POSITION);
  const double rotation = spread_of(filter, BORE_ERROR_ROTATION);
  double bend_m;
  if (bore_is_beacon(seen)) {
    bend_m = position / seen->value[0];
  } else if (seen->kind == BORE_OBSERVED_RANGE) {
    const size_t heading = BORE_ERROR_ROTATION + 2;
    bend_m = (rotation - filter->errors.covariance[heading][heading]) * seen->value[0];
  } else {
    const bore_vec3 camera_m =
        bore_pose_apply(filter->state.body.world_from_imu, placement->imu_from_sensor.translation);
    const double range_m = bore_distance(seen->landmark_m, camera_m);
    bend_m = position / range_m + rotation * range_m;
  }
  const bore_vec3 slope = bore_vec3_from(row + BORE_ERROR_POSITION);
  return bore_dot(slope, slope) * bend_m * bend_m / 4;
}

static void whiten_rows(const bore_filter *filter, size_t rows, const double *factor,
                        double *values, size_t length) {
  BORE_KERNEL(filter->errors.simd, bore_whiten_columns)
  (rows, factor, (bore_columns){values, length, bore_min_size(length, BORE_ERRORS)});
}

// Makes the rows independent, each with a variance of 1, and gives `update` its slopes by the
// noise. Returns the logarithm of the determinant of their covariance, or NaN.
static double whiten(const bore_filter *filter, const bore_observation *seen,
                     const bore_placement *placement, bore_measurement *measurement,
                     bore_update_map *update) {
  const size_t rows = measurement->rows;
  double factor[36], volume = 1;
  for (size_t i = 0; i < rows; i++) {
    memcpy(factor + i * rows, seen->covariance.m[i], rows * sizeof *factor);
    if (seen->covariance.m[i][i] == 0) {
      const double sigma = filter->setup->noise.sigma[seen->kind][bore_kinds[seen->kind].parts[i]];
      factor[i * rows + i] = sigma * sigma;
      update->others[i][BORE_BY_NOISE + i] = sigma;
    }
    if (follows_biases(filter, seen))
      factor[i * rows + i] *= 1 + bore_range_bias_variance(&filter->lasting.range_biases);
    factor[i * rows + i] += unmodelled(filter, seen, placement, measurement->jacobian[i]);
  }
  if (!bore_cholesky_factor(rows, factor)) return NAN;
  bore_cholesky_forward(rows, factor, measurement->residual);
  whiten_rows(filter, rows, factor, (double *)measurement->jacobian, BORE_KALMAN_STATES);
  whiten_rows(filter, rows, factor, (double *)update->others, BORE_OTHER_SLOPES);
  for (size_t i = 0; i < rows; i++) volume *= factor[i * rows + i];
  return 2 * log(volume);
}

// What a correction does to the errors that remain. An error of rotation turns the correction along
// with the rest (Barrau and Bonnabel, 2017), unless a beacon has tied the position to the world.
// The errors of tilt and velocity are tied to the body's biases, so they turn with its heading.
// Without either, what nothing observes would seem known.
static void find_recentring(const bore_nominal *state, const double *change,
                            bore_update_map *update) {
  enum { POSITION = BORE_ERROR_POSITION, TURN = BORE_ERROR_ROTATION, SPEED = BORE_ERROR_VELOCITY };
  const bore_vec3 down = bore_unit(state->gravity_m_s2);
  const double turn_rad = bore_dot(down, bore_vec3_from(change + TURN));
  const bore_mat3 heading = bore_rotation_from_vector(bore_scale(turn_rad, down));
  const bore_vec3 before = state->body.velocity_m_s;
  const bore_vec3 after = bore_add(before, bore_vec3_from(change + SPEED));
  const bore_vec3 lost_m_s = bore_subtract(bore_mat3_apply(heading, before), after);
  const bore_vec3 back_m =
      bore_scale(update->is_anchor ? 0 : -1, bore_vec3_from(change + POSITION));
  const bore_mat3 swing = bore_mat3_multiply(bore_mat3_cross(back_m), heading);
  const bore_mat3 swerve = bore_mat3_multiply(bore_mat3_cross(lost_m_s), heading);
  double(*gain)[BORE_MOVING_ERRORS] = update->recentring;
  memset(gain, 0, sizeof update->recentring);
  for (size_t i = 0; i < 3; i++) {
    for (size_t j = 0; j < 3; j++) {
      gain[TURN + i][TURN + j] = gain[SPEED + i][SPEED + j] = heading.m[i][j] - (i == j);
      gain[POSITION + i][TURN + j] = swing.m[i][j];
      gain[SPEED + i][TURN + j] = swerve.m[i][j];
    }
  }
}

// A tilt hides behind biases that are its cross product with the corrected readings. A correction
// of those would otherwise pass for a change of the motion, which shows the tilt.
static void find_recentring_of_biases(const bore_nominal *before, const bore_nominal *after,
                                      bore_imu_reading level, bore_update_map *update) {
  const bore_imu_reading change =
      bore_imu_reading_less(bore_imu_excess(after, level), bore_imu_excess(before, level));
  const bore_vec3 down = bore_unit(before->gravity_m_s2);
  const bore_mat3 levelled = bore_mat3_add(bore_mat3_identity(), -1, bore_mat3_outer(down, down));
  const bore_mat3 tilt =
      bore_mat3_multiply(bore_mat3_transpose(before->body.world_from_imu.rotation), levelled);
  update->biases_by_rotation[0] = bore_mat3_multiply(bore_mat3_cross(change.gyro_rad_s), tilt);
  update->biases_by_rotation[1] = bore_mat3_multiply(bore_mat3_cross(change.accel_m_s2), tilt);
}

static void apply(bore_filter *filter, const bore_innovation *innovation, bore_update_map *update) {
  bore_gaussian *errors = &filter->errors;
  bore_kalman_update(errors, innovation);
  filter->has_poses |= update->kind == BORE_OBSERVED_POSE;
  const bore_nominal moved = bore_nominal_moved(filter->state, errors->mean);
  if (update->is_recentred) {
    find_recentring(&filter->state, errors->mean, update);
    find_recentring_of_biases(&filter->state, &moved, filter->imu.level, update);
    bore_update_recentre(update, errors);
  }
  filter->state = moved;
  for (size_t i = 0; i < BORE_ERRORS; i++) {
    filter->is_started &= isfinite(errors->mean[i]) && errors->covariance[i][i] > -1e-9;
    errors->mean[i] = 0;
  }
}

static bore_beacon_range beacon_range_of(const bore_filter *filter, const bore_entry *entry,
                                         const bore_update_map *update) {
  const double stated_m = sqrt(entry->seen.covariance.m[0][0]);
  return (bore_beacon_range){
      .key = bore_landmark_key(entry),
      .stamp_ns = filter->now_ns,
      .noise_m = stated_m > 0 ? stated_m : filter->setup->noise.sigma[BORE_OBSERVED_RANGE][0],
      .innovation = update->innovation[0],
      .slope = bore_vec3_from(update->slopes[0] + BORE_ERROR_POSITION),
      .travels = travels(filter)};
}

// Completes the map, for the journal or for the errors that last.
static void pass_on(bore_filter *filter, const bore_entry *entry,
                    const bore_measurement *measurement, const bore_innovation *innovation,
                    bore_update_map *update) {
  const size_t rows = measurement->rows;
  update->stream = entry->stream;
  update->rows = rows;
  update->is_settled = bore_seconds_between(filter->start_ns, filter->now_ns) > SETTLING_S;
  memcpy(update->innovation, innovation->value, sizeof update->innovation);
  memcpy(update->slopes, measurement->jacobian, rows * sizeof *update->slopes);
  memcpy(update->gains, innovation->cross, rows * sizeof *update->gains);
  bore_cholesky_forward(rows, innovation->factor, update->innovation);
  whiten_rows(filter, rows, innovation->factor, (double *)update->slopes, BORE_KALMAN_STATES);
  whiten_rows(filter, rows, innovation->factor, (double *)update->gains, BORE_KALMAN_STATES);
  whiten_rows(filter, rows, innovation->factor, (double *)update->others, BORE_OTHER_SLOPES);
  if (filter->setup->journal) {
    bore_journal_add(filter->setup->journal, BORE_STAGE_UPDATE)->update = *update;
  } else if (update->is_used && bore_is_beacon(&entry->seen)) {
    const bore_beacon_range range = beacon_range_of(filter, entry, update);
    bore_lasting_take_range(&filter->lasting, filter->errors.simd, &range, update, &filter->state);
  } else if (update->is_used) {
    bore_lasting_update(&filter->lasting, filter->errors.simd, entry, update, innovation->factor);
  }
}

// Past the gate the cost grows slowly, so that outliers count little.
static double cost_of(const bore_innovation *innovation) {
  const double gate = GATES[innovation->rows], chi_square = innovation->chi_square;
  const double cost = -2 * bore_innovation_log_density(innovation);
  if (chi_square <= gate) return cost;
  return cost + gate - chi_square +
         1.5 * fmin((double)innovation->rows, 3) * log(chi_square / gate);
}

// Uses the observation if it passes the gate. `miss` gets the size of its first residual.
static bool try_update(bore_filter *filter, const bore_entry *entry,
                       const bore_placement *placement, double *miss) {
  static const double ONES[BORE_KALMAN_ROWS] = {1, 1, 1, 1, 1, 1, 1, 1};
  const bore_filter_setup *setup = filter->setup;
  const bore_observation *seen = &entry->seen;
  const bore_imu_feed *imu = &filter->imu;
  const bore_vantage from = {
      &filter->state, placement, {imu->gyro_rad_s, imu->sample.accel_m_s2}, imu->level};
  bore_measurement measurement = {.rows = bore_kinds[seen->kind].rows};
  if (!bore_kinds[seen->kind].linearize(&from, seen, &measurement)) return false;
  if (follows_biases(filter, seen)) {
    measurement.residual[0] +=
        bore_range_bias_m(&filter->lasting.range_biases, bore_landmark_key(entry));
  }
  *miss = bore_norm(bore_vec3_from(measurement.residual));

  bore_update_map update;
  memset(update.others, 0, sizeof update.others);
  const bool has_doubt = !setup->is_trial && bore_has_doubt(&placement->doubt);
  for (size_t r = 0; r < measurement.rows && (has_doubt || setup->journal); r++)
    bore_find_placement_slopes(&from, seen, &measurement, r, update.others[r] + BORE_BY_PLACEMENT);
  const double log_volume = whiten(filter, seen, placement, &measurement, &update);
  bore_innovation innovation;
  bore_innovation_from(&filter->errors, &measurement, &innovation);
  if (!isfinite(log_volume) || !bore_innovation_weigh(&innovation, ONES)) return false;

  filter->cost += log_volume + cost_of(&innovation);
  update.is_used = innovation.chi_square <= GATES[measurement.rows];
  update.trust = update.is_used ? 1 : GATES[measurement.rows] / innovation.chi_square;
  update.kind = seen->kind;
  update.is_anchor = is_anchor(seen);
  update.is_recentred = update.is_used && !bore_kind_is_fix(seen->kind);
  if (update.is_used) apply(filter, &innovation, &update);
  if (has_doubt) bore_lasting_add_placement(&filter->lasting, entry->stream, &placement->doubt);
  const bool has_effects = bore_kind_is_sight(seen->kind) || bore_is_beacon(seen) ||
                           bore_lasting_effects(&filter->lasting).count > 0;
  if (setup->is_trial ? setup->journal != NULL : has_effects)
    pass_on(filter, entry, &measurement, &innovation, &update);
  return update.is_used;
}

static bool is_moving(const bore_filter *filter) {
  const bore_imu_reading excess = bore_imu_excess(&filter->state, filter->imu.level);
  const bore_vec3 rate = bore_subtract(filter->imu.gyro_rad_s, excess.gyro_rad_s);
  return bore_norm(rate) > 0.1 || travels(filter);
}

// A stream that keeps being rejected is right, unless another one vouches for the estimate.
static bool is_locked_out(const bore_filter *filter, size_t stream) {
  const bore_stream_record *own = &filter->records[stream];
  if (own->doubt < LOCKING_DOUBT ||
      bore_seconds_between(own->doubted_ns, filter->now_ns) < LOCKING_S)
    return false;
  for (size_t i = 0; i < BORE_MAX_STREAMS; i++) {
    const bore_stream_record *other = &filter->records[i];
    if (other->has_anchored && other->doubt == 0 &&
        bore_seconds_between(other->anchored_ns, filter->now_ns) < ANCHOR_S)
      return false;
  }
  return true;
}

// A range or a velocity gives no new start, so the estimate only becomes unsure enough to take it.
// In a world with any axis up, a wild early value may have misled it about gravity too.
static void give_way(bore_filter *filter, const bore_entry *entry, double miss) {
  double(*covariance)[BORE_KALMAN_STATES] = filter->errors.covariance;
  const double pull_m_s2 =
      filter->setup->has_start ? 0 : fmin(miss / LOCKING_S, BORE_STANDARD_GRAVITY_M_S2);
  for (size_t i = 0; i < 3; i++) {
    covariance[BORE_ERROR_POSITION + i][BORE_ERROR_POSITION + i] += miss * miss;
    covariance[BORE_ERROR_VELOCITY + i][BORE_ERROR_VELOCITY + i] += miss * miss;
    covariance[BORE_ERROR_ROTATION + i][BORE_ERROR_ROTATION + i] += 0.1 * 0.1;
    covariance[BORE_ERROR_GRAVITY + i][BORE_ERROR_GRAVITY + i] += pull_m_s2 * pull_m_s2;
  }
  filter->records[entry->stream].doubt = 0;
  filter->starts++;
}

static void note_verdict(bore_filter *filter, const bore_entry *entry, bool is_used) {
  bore_stream_record *record = &filter->records[entry->stream];
  if (!is_used) {
    record->rejected++;
    if (record->doubt == 0) record->doubted_ns = filter->now_ns;
    record->doubt += record->doubt < MOST_DOUBT;
    return;
  }
  record->used++;
  record->doubt -= record->doubt < 3 ? record->doubt : 3;
  if (entry->is_unchanged) return;
  record->has_anchored = is_anchor(&entry->seen);
  record->anchored_ns = filter->now_ns;
}

void bore_filter_correct(bore_filter *filter, const bore_entry *entry,
                         const bore_placement *placement) {
  const bool is_fix = bore_kind_is_fix(entry->seen.kind);
  if (filter->is_started) bore_filter_commit(filter);
  const bool is_lost =
      !filter->is_started || (is_fix && spread_of(filter, BORE_ERROR_POSITION) > LOST_M * LOST_M);
  if (is_lost && !bore_filter_start_from(filter, entry, placement)) return;

  // Wheels at a steady speed, and a beam over a floor, may well repeat a value in motion.
  double miss = 0;
  const bool is_stale = entry->is_unchanged && is_anchor(&entry->seen) && is_moving(filter);
  const bool is_used = !is_stale && try_update(filter, entry, placement, &miss);
  if (!is_used && entry->is_unchanged) {
    filter->records[entry->stream].frozen++;
    return;
  }
  note_verdict(filter, entry, is_used);
  if (is_used || !is_locked_out(filter, entry->stream)) return;
  if (!is_fix) give_way(filter, entry, miss);
  if (bore_filter_start_from(filter, entry, placement)) try_update(filter, entry, placement, &miss);
}
