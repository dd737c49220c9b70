#include "fuse/kinds.h"

#include <string.h>

#include "imu/readings.h"
#include "math/cholesky.h"
#include "math/pose.h"

bore_nominal bore_nominal_moved(bore_nominal state, const double error[BORE_ERRORS]) {
  bore_imu_state *body = &state.body;
  body->world_from_imu =
      bore_pose_moved(body->world_from_imu, error, body->world_from_imu.translation);
  body->velocity_m_s = bore_add(body->velocity_m_s, bore_vec3_from(error + BORE_ERROR_VELOCITY));
  for (size_t i = 0; i < BORE_IMU_ERRORS; i++) state.imu[i] += error[BORE_ERROR_GYRO + i];
  state.gravity_m_s2 = bore_add(state.gravity_m_s2, bore_vec3_from(error + BORE_ERROR_GRAVITY));
  state.odometry_scale += error[BORE_ERROR_SCALE];
  state.time_offset_s += error[BORE_ERROR_OFFSET];
  state.wander_rad = bore_add(state.wander_rad, bore_vec3_from(error + BORE_ERROR_WANDER));
  return state;
}

bore_wandering bore_wandering_over(const bore_fusion_noise *noise, double duration_s) {
  const double memory_s = 1, kept = exp(-duration_s / memory_s);
  const double sigma_rad = noise->sigma[BORE_OBSERVED_POSE][BORE_WANDER_PART];
  return (bore_wandering){kept, sigma_rad * sqrt(1 - kept * kept)};
}

bool bore_has_doubt(const bore_placement_doubt *doubt) {
  double sum = doubt->clock_sigma_s;
  for (size_t i = 0; i < 6; i++) sum += doubt->mount.m[i][i];
  return sum > 0;
}

bore_pose bore_observed_pose(const bore_observation *observation) {
  const double *value = observation->value;
  return (bore_pose){bore_rotation_from_quat((bore_quat){value[3], value[4], value[5], value[6]}),
                     bore_vec3_from(value)};
}

void bore_observation_set_pose(bore_observation *observation, bore_pose world_from_sensor) {
  const bore_quat q = bore_rotation_to_quat(world_from_sensor.rotation);
  observation->kind = BORE_OBSERVED_POSE;
  bore_vec3_to(world_from_sensor.translation, observation->value);
  memcpy(observation->value + 3, (double[]){q.x, q.y, q.z, q.w}, sizeof q);
}

static bore_pose sensor_pose(const bore_vantage *from) {
  return bore_pose_compose(from->state->body.world_from_imu, from->placement->imu_from_sensor);
}

static bore_imu_reading corrected_reading(const bore_vantage *from) {
  return bore_imu_reading_less(from->reading, bore_imu_excess(from->state, from->level));
}

// A row that changes by `slope` with the gyro's bias.
static void set_gyro_slope(const bore_vantage *from, bore_vec3 slope, double *row) {
  double rate[3];
  bore_vec3_to(from->level.gyro_rad_s, rate);
  bore_vec3_to(slope, row + BORE_ERROR_GYRO);
  for (size_t i = 0; i < 3; i++) {
    for (size_t j = 0; j < 3; j++)
      row[bore_gyro_matrix_error(i, j)] += row[BORE_ERROR_GYRO + i] * rate[j];
  }
}

// A row that changes by `slope` as a point of the body moves in the world.
static void set_slope(const bore_vantage *from, bore_vec3 point, bore_vec3 slope, double *row) {
  const bore_vec3 lever = bore_subtract(point, from->state->body.world_from_imu.translation);
  bore_vec3_to(slope, row + BORE_ERROR_POSITION);
  bore_vec3_to(bore_cross(lever, slope), row + BORE_ERROR_ROTATION);
}

// A pose whose clock is not known was taken a little along the motion.
static bool linearize_pose(const bore_vantage *from, const bore_observation *seen,
                           bore_measurement *out) {
  const bore_nominal *state = from->state;
  const bore_pose imu = state->body.world_from_imu, measured = bore_observed_pose(seen);
  const bore_vec3 rate = bore_mat3_apply(imu.rotation, corrected_reading(from).gyro_rad_s);
  const double offset_s = from->placement->is_timed ? 0 : state->time_offset_s;
  double twist[6], motion[6];
  bore_vec3_to(state->body.velocity_m_s, twist);
  bore_vec3_to(rate, twist + 3);
  for (int i = 0; i < 6; i++) motion[i] = offset_s * twist[i];
  const bore_pose sensor = sensor_pose(from);
  bore_pose predicted = bore_pose_moved(sensor, motion, imu.translation);
  predicted.rotation =
      bore_mat3_multiply(bore_rotation_from_vector(state->wander_rad), predicted.rotation);
  bore_pose_motion(measured, predicted, measured.translation, out->residual);
  for (int i = 0; i < 3; i++) {
    set_slope(from, sensor.translation, bore_mat3_row(bore_mat3_identity(), i), out->jacobian[i]);
    out->jacobian[i][BORE_ERROR_VELOCITY + i] = offset_s;
    out->jacobian[3 + i][BORE_ERROR_ROTATION + i] = out->jacobian[3 + i][BORE_ERROR_WANDER + i] = 1;
  }
  for (int i = 0; i < 6 && !from->placement->is_timed; i++) {
    for (int j = 0; j < 6; j++)
      out->jacobian[i][BORE_ERROR_OFFSET] += out->jacobian[i][j] * twist[j];
  }
  return true;
}

static bool linearize_odometry(const bore_vantage *from, const bore_observation *seen,
                               bore_measurement *out) {
  const bore_nominal *state = from->state;
  const bore_pose mount = from->placement->imu_from_sensor;
  const bore_vec3 rate = corrected_reading(from).gyro_rad_s;
  const bore_vec3 swing = bore_cross(rate, mount.translation), velocity = state->body.velocity_m_s;
  const double scale = state->odometry_scale;
  for (int i = 0; i < 3; i++) {
    const bore_vec3 axis_imu = bore_mat3_column(mount.rotation, i);
    const bore_vec3 axis = bore_mat3_apply(state->body.world_from_imu.rotation, axis_imu);
    const double speed = bore_dot(axis, velocity) + bore_dot(axis_imu, swing);
    double *row = out->jacobian[i];
    out->residual[i] = scale * speed - seen->value[i];
    bore_vec3_to(bore_scale(scale, bore_cross(axis, velocity)), row + BORE_ERROR_ROTATION);
    bore_vec3_to(bore_scale(scale, axis), row + BORE_ERROR_VELOCITY);
    set_gyro_slope(from, bore_scale(scale, bore_cross(axis_imu, mount.translation)), row);
    row[BORE_ERROR_SCALE] = speed;
  }
  if (isnan(seen->value[3])) {
    out->rows = 3;
    return true;
  }
  const bore_vec3 up_imu = bore_mat3_column(mount.rotation, 2);
  out->residual[3] = bore_dot(up_imu, rate) - seen->value[3];
  set_gyro_slope(from, bore_scale(-1, up_imu), out->jacobian[3]);
  return true;
}

static bool linearize_range(const bore_vantage *from, const bore_observation *seen,
                            bore_measurement *out) {
  const bore_pose sensor = sensor_pose(from);
  const bore_vec3 towards = bore_subtract(seen->landmark_m, sensor.translation);
  if (bore_is_beacon(seen)) {
    const double range_m = bore_norm(towards);
    out->residual[0] = range_m - seen->value[0];
    set_slope(from, sensor.translation, bore_scale(-1 / range_m, towards), out->jacobian[0]);
    return range_m > 0;
  }
  const bore_vec3 beam = bore_mat3_column(sensor.rotation, 0), normal = bore_unit(seen->normal);
  const double facing = bore_dot(normal, beam), range_m = bore_dot(normal, towards) / facing;
  const bore_vec3 hit = bore_add(sensor.translation, bore_scale(range_m, beam));
  out->residual[0] = range_m - seen->value[0];
  set_slope(from, hit, bore_scale(-1 / facing, normal), out->jacobian[0]);
  return fabs(facing) > 0.1;
}

static bool linearize_sight(const bore_vantage *from, const bore_observation *seen,
                            bore_measurement *out) {
  const bore_pose sensor = sensor_pose(from);
  const bore_vec3 point = bore_mat3_apply(bore_mat3_transpose(sensor.rotation),
                                          bore_subtract(seen->landmark_m, sensor.translation));
  double by_point[3][3] = {[2] = {0, 0, 1}};
  bore_vec2 pixel;
  if (!bore_camera_project(from->placement->camera, point, &pixel, by_point)) return false;
  const double predicted[3] = {pixel.x, pixel.y, point.z};
  for (size_t i = 0; i < (seen->kind == BORE_OBSERVED_DEPTH ? 3 : 2); i++) {
    const bore_vec3 slope = bore_mat3_apply(sensor.rotation, bore_vec3_from(by_point[i]));
    out->residual[i] = predicted[i] - seen->value[i];
    set_slope(from, seen->landmark_m, bore_scale(-1, slope), out->jacobian[i]);
  }
  return true;
}

// Most sensors cannot tell a move of their mount from the same move of the whole body.
static void find_slopes_as_body(const bore_vantage *from, const double *row, double *slopes) {
  const bore_mat3 imu_from_world = bore_mat3_transpose(from->state->body.world_from_imu.rotation);
  const bore_vec3 by_shift =
      bore_mat3_apply(imu_from_world, bore_vec3_from(row + BORE_ERROR_POSITION));
  const bore_vec3 by_turn =
      bore_mat3_apply(imu_from_world, bore_vec3_from(row + BORE_ERROR_ROTATION));
  const bore_vec3 by_swing = bore_cross(from->placement->imu_from_sensor.translation, by_shift);
  bore_vec3_to(by_shift, slopes + BORE_MOUNT_SHIFT);
  bore_vec3_to(bore_subtract(by_turn, by_swing), slopes + BORE_MOUNT_TURN);
}

static void find_slopes_of_odometry(const bore_vantage *from, bore_vec3 rate, size_t row,
                                    double *slopes) {
  const bore_nominal *state = from->state;
  const bore_pose mount = from->placement->imu_from_sensor;
  if (row == 3) {
    bore_vec3_to((bore_vec3){0}, slopes + BORE_MOUNT_SHIFT);
    bore_vec3_to(bore_cross(bore_mat3_column(mount.rotation, 2), rate), slopes + BORE_MOUNT_TURN);
    return;
  }
  const bore_mat3 imu_from_world = bore_mat3_transpose(state->body.world_from_imu.rotation);
  const bore_vec3 velocity = bore_add(bore_mat3_apply(imu_from_world, state->body.velocity_m_s),
                                      bore_cross(rate, mount.translation));
  const bore_vec3 axis =
      bore_scale(state->odometry_scale, bore_mat3_column(mount.rotation, (int)row));
  bore_vec3_to(bore_cross(axis, rate), slopes + BORE_MOUNT_SHIFT);
  bore_vec3_to(bore_cross(axis, velocity), slopes + BORE_MOUNT_TURN);
}

// A later instant has moved the state on. Readings are too noisy to say how the rate has changed.
static double clock_slope(const bore_nominal *state, bore_imu_reading felt, const double *row) {
  const bore_mat3 rotation = state->body.world_from_imu.rotation;
  const bore_vec3 rate = bore_mat3_apply(rotation, felt.gyro_rad_s);
  const bore_vec3 acceleration =
      bore_add(bore_mat3_apply(rotation, felt.accel_m_s2), state->gravity_m_s2);
  return bore_dot(bore_vec3_from(row + BORE_ERROR_POSITION), state->body.velocity_m_s) +
         bore_dot(bore_vec3_from(row + BORE_ERROR_ROTATION), rate) +
         bore_dot(bore_vec3_from(row + BORE_ERROR_VELOCITY), acceleration);
}

void bore_find_placement_slopes(const bore_vantage *from, const bore_observation *seen,
                                const bore_measurement *measurement, size_t row,
                                double slopes[BORE_PLACEMENT_ERRORS]) {
  const bore_imu_reading felt = corrected_reading(from);
  const bool has_own_offset = seen->kind == BORE_OBSERVED_POSE && !from->placement->is_timed;
  slopes[BORE_CLOCK_SHIFT] =
      has_own_offset ? 0 : clock_slope(from->state, felt, measurement->jacobian[row]);
  if (seen->kind == BORE_OBSERVED_ODOMETRY) {
    find_slopes_of_odometry(from, felt.gyro_rad_s, row, slopes);
  } else {
    find_slopes_as_body(from, measurement->jacobian[row], slopes);
  }
}

const bore_kind_facts bore_kinds[BORE_OBSERVATION_KINDS] = {
    // Its sigmas have no unit, and `most` only bounds what is learnt.
    {"imu", 6, 6,
     .sigmas = {{NULL, 0.01, 3e-4, 0.03}, {NULL, 0.01, 3e-4, 0.03}, {NULL, 0.01, 3e-4, 0.03}}},
    {"pose",
     7,
     6,
     {0, 0, 0, 1, 1, 1},
     {{"m", 0.03, 1e-4, 20}, {"rad", 0.01, 1e-4, 0.1}, {"rad", 0, 1e-5, 0.1}},
     linearize_pose},
    {"odometry",
     4,
     4,
     {0, 1, 1, 2},
     {{"m/s", 0.05, 2e-3, 0.3}, {"m/s", 0.05, 5e-3, 0.3}, {"rad/s", 0.05, 2e-3, 0.3}},
     linearize_odometry},
    {"range", 1, 1, {0}, {{"m", 0.1, 1e-3, 1}}, linearize_range},
    {"pixel", 2, 2, {0}, {{"px", 2, 0.05, 10}}, linearize_sight},
    {"depth", 3, 3, {0, 0, 1}, {{"px", 2, 0.05, 10}, {"m", 0.05, 1e-3, 1}}, linearize_sight},
};

const char *bore_observation_kind_name(bore_observation_kind kind) {
  return (size_t)kind < BORE_OBSERVATION_KINDS ? bore_kinds[kind].name : NULL;
}

size_t bore_observation_width(bore_observation_kind kind) {
  return (size_t)kind < BORE_OBSERVATION_KINDS ? bore_kinds[kind].width : 0;
}

static bool is_covariance(const bore_mat6 *covariance, size_t rows) {
  double factor[36];
  for (size_t i = 0; i < rows; i++) {
    memcpy(factor + i * rows, covariance->m[i], rows * sizeof *factor);
    if (covariance->m[i][i] == 0) factor[i * rows + i] = 1;
    if (!isfinite(covariance->m[i][i])) return false;
  }
  return bore_cholesky_factor(rows, factor);
}

bool bore_observation_is_valid(const bore_observation *observation) {
  const double *value = observation->value, most = 1e9;
  const bore_observation_kind kind = observation->kind;
  const bore_vec3 first = bore_vec3_from(value), second = bore_vec3_from(value + 3);
  if (kind == BORE_OBSERVED_IMU) {
    return bore_norm(first) < 200 && bore_norm(second) < 500 * BORE_STANDARD_GRAVITY_M_S2;
  }
  for (size_t i = 0; i < bore_kinds[kind].width; i++) {
    const bool is_absent = kind == BORE_OBSERVED_ODOMETRY && i == 3 && isnan(value[i]);
    if (!is_absent && !(fabs(value[i]) < most)) return false;
  }
  if (kind == BORE_OBSERVED_POSE && fabs(hypot(bore_norm(second), value[6]) - 1) > 0.1)
    return false;
  if (kind == BORE_OBSERVED_RANGE && value[0] <= 0) return false;
  if (kind == BORE_OBSERVED_DEPTH && value[2] <= 0) return false;
  return bore_norm(observation->landmark_m) < most && bore_is_finite(observation->normal) &&
         is_covariance(&observation->covariance, bore_kinds[kind].rows);
}
