// The IMU is integrated once, from rest and without gravity. Over under a second, that reckoning is
// right but for a turn, a velocity and gravity. Second differences of position remove the velocity,
// and leave an equation in accelerations that is linear in gravity, the lever and the scale:
//   scale D(sensor's position) - D(IMU's rotation) lever - gravity = turn D(reckoned position).
#include "calib/imu/start.h"

#include "base/status.h"
#include "imu/readings.h"
#include "imu/step.h"
#include "math/cholesky.h"
#include "math/eigen.h"

enum { GRAVITY = 0, LEVER = 3, SCALE = 6, UNKNOWNS = 7, LEAST_BENDS = 8, YAWS = 36 };

static const double SHORTEST_STEP_S = 0.25, LONGEST_STEP_S = 1.1;

// A lever of one metre must be shaken by this much to show. A gyro's bias alone can fake a fifth.
static const double LEAST_SHAKE_M_S2 = 0.1;

typedef struct {
  const bore_imu_data *data;
  bore_pose *reckoned;  // At each row.
} reckoning;

static void reckon(const reckoning *path) {
  const bore_imu_row *rows = path->data->rows;
  bore_vec3 velocity_m_s = {0};
  path->reckoned[0] = bore_pose_identity();
  for (size_t i = 1; i < path->data->row_count; i++) {
    const bore_imu_reading mean =
        bore_imu_reading_between(rows[i - 1].reading, rows[i].reading, 0.5);
    path->reckoned[i] = path->reckoned[i - 1];
    bore_take_imu_step(mean, rows[i].time_s - rows[i - 1].time_s, path->reckoned + i,
                       &velocity_m_s);
  }
}

// The row before a time. Neither it nor the next lies past the end.
static size_t row_before(const bore_imu_data *data, double time_s) {
  size_t low = 0, high = data->row_count - 1;
  while (high - low > 1) {
    const size_t middle = low + (high - low) / 2;
    *(data->rows[middle].time_s <= time_s ? &low : &high) = middle;
  }
  return low;
}

static bore_mat3 attitude_at(const reckoning *path, double time_s) {
  const size_t i = row_before(path->data, time_s);
  const bore_imu_row *row = path->data->rows + i;
  const double share = (time_s - row->time_s) / (row[1].time_s - row->time_s);
  return bore_pose_between(path->reckoned[i], path->reckoned[i + 1], share).rotation;
}

static bore_mat3 world_from_reckoning(const reckoning *path, const bore_fix *fix,
                                      bore_mat3 imu_from_sensor) {
  const bore_mat3 reckoning_from_sensor =
      bore_mat3_multiply(attitude_at(path, fix->time_s), imu_from_sensor);
  return bore_mat3_multiply(fix->world_from_sensor.rotation,
                            bore_mat3_transpose(reckoning_from_sensor));
}

// The second differences over three fixes.
typedef struct {
  const bore_fix *middle;
  bore_vec3 sensor;
  bore_pose reckoned;
} bend;

static void curve_weights(const double times_s[3], double weights[3]) {
  const double half_s = (times_s[2] - times_s[0]) / 2;
  weights[0] = 1 / (half_s * (times_s[1] - times_s[0]));
  weights[2] = 1 / (half_s * (times_s[2] - times_s[1]));
  weights[1] = -weights[0] - weights[2];
}

static bend bend_of(const reckoning *path, const bore_fix *const fixes[3]) {
  size_t rows[3];
  double fix_times_s[3], row_times_s[3], by_fix[3], by_row[3];
  for (int i = 0; i < 3; i++) {
    rows[i] = row_before(path->data, fixes[i]->time_s);
    fix_times_s[i] = fixes[i]->time_s;
    row_times_s[i] = path->data->rows[rows[i]].time_s;
  }
  curve_weights(fix_times_s, by_fix);
  curve_weights(row_times_s, by_row);
  bend out = {.middle = fixes[1]};
  for (int i = 0; i < 3; i++) {
    const bore_pose *reckoned = path->reckoned + rows[i];
    out.sensor =
        bore_add(out.sensor, bore_scale(by_fix[i], fixes[i]->world_from_sensor.translation));
    out.reckoned.rotation = bore_mat3_add(out.reckoned.rotation, by_row[i], reckoned->rotation);
    out.reckoned.translation =
        bore_add(out.reckoned.translation, bore_scale(by_row[i], reckoned->translation));
  }
  return out;
}

static size_t find_bends(const reckoning *path, const bore_fix_track *track, bend *bends) {
  const bore_fix *last[3] = {0};
  size_t count = 0;
  for (const bore_fix *fix = track->fixes; fix < track->fixes + track->count; fix++) {
    const double step_s = last[2] ? fix->time_s - last[2]->time_s : INFINITY;
    if (step_s < SHORTEST_STEP_S) continue;
    last[0] = last[1];
    last[1] = step_s < LONGEST_STEP_S ? last[2] : NULL;
    last[2] = fix;
    if (last[0] && last[1]) bends[count++] = bend_of(path, last);
  }
  return count;
}

typedef struct {
  bore_mat3 imu_from_sensor;
  double values[UNKNOWNS], scale_sigma;
  double variance;  // Of the accelerations that it leaves.
} linear_fit;

// Weighs down the bends that `last`, unless it is NULL, fitted badly.
static linear_fit fit_bends(const reckoning *path, const bend *bends, size_t count,
                            bore_mat3 imu_from_sensor, const linear_fit *last) {
  double normal[UNKNOWNS][UNKNOWNS] = {0}, right[UNKNOWNS] = {0}, square_sum = 0, weight_sum = 0;
  for (const bend *at = bends; at < bends + count; at++) {
    const bore_mat3 turn = world_from_reckoning(path, at->middle, imu_from_sensor);
    const bore_mat3 by_lever = bore_mat3_multiply(turn, at->reckoned.rotation);
    double felt[3], moved[3];
    bore_vec3_to(bore_mat3_apply(turn, at->reckoned.translation), felt);
    bore_vec3_to(at->sensor, moved);
    for (int axis = 0; axis < 3; axis++) {
      double row[UNKNOWNS] = {[SCALE] = moved[axis]}, miss = -felt[axis];
      row[GRAVITY + axis] = -1;
      bore_vec3_to(bore_scale(-1, bore_mat3_row(by_lever, axis)), row + LEVER);
      for (int i = 0; last && i < UNKNOWNS; i++) miss += row[i] * last->values[i];
      const double weight = last ? 1 / (1 + miss * miss / (4 * last->variance)) : 1;
      square_sum += weight * felt[axis] * felt[axis];
      weight_sum += weight;
      for (int i = 0; i < UNKNOWNS; i++) {
        right[i] += weight * row[i] * felt[axis];
        for (int j = 0; j <= i; j++) normal[i][j] += weight * row[i] * row[j];
      }
    }
  }
  // What is hardly shaken stays near zero.
  const double hold = 0.1 * LEAST_SHAKE_M_S2 * LEAST_SHAKE_M_S2 * (double)count;
  for (int i = LEVER; i < UNKNOWNS; i++) normal[i][i] += i == SCALE ? 1e-9 * hold : hold;

  linear_fit fit = {.imu_from_sensor = imu_from_sensor};
  bore_cholesky_factor(UNKNOWNS, normal[0]);
  for (int i = 0; i < UNKNOWNS; i++) fit.values[i] = right[i];
  bore_cholesky_solve(UNKNOWNS, normal[0], fit.values);
  for (int i = 0; i < UNKNOWNS; i++) square_sum -= fit.values[i] * right[i];
  fit.variance = fmax(square_sum / weight_sum, 1e-10);
  fit.scale_sigma = sqrt(fit.variance) / normal[SCALE][SCALE];
  return fit;
}

static linear_fit fit_robustly(const reckoning *path, const bend *bends, size_t count,
                               bore_mat3 imu_from_sensor) {
  linear_fit fit = fit_bends(path, bends, count, imu_from_sensor, NULL);
  for (int round = 0; round < 4; round++)
    fit = fit_bends(path, bends, count, imu_from_sensor, &fit);
  return fit;
}

static bool shows_scale(const linear_fit *fit) {
  return fit->values[SCALE] > 10 * fit->scale_sigma;
}

// Turning about one axis leaves the mount's own turn about it open, and only accelerations show it.
static linear_fit fit_best_yaw(const reckoning *path, const bend *bends, size_t count,
                               bore_vec3 axis, linear_fit best) {
  const bore_mat3 first = best.imu_from_sensor;
  for (int i = 1; i < YAWS; i++) {
    const bore_mat3 yaw = bore_rotation_from_vector(bore_scale(2 * M_PI * i / YAWS, axis));
    const linear_fit fit = fit_robustly(path, bends, count, bore_mat3_multiply(yaw, first));
    if (shows_scale(&fit) && (!shows_scale(&best) || fit.variance < best.variance)) best = fit;
  }
  return best;
}

static bore_status start_sensor(const reckoning *path, const bore_fix_track *track, bend *bends,
                                linear_fit *fit, bore_excitation *excitation, bore_reason *reason) {
  const size_t count = find_bends(path, track, bends);
  if (count < LEAST_BENDS) {
    return bore_fail(reason, BORE_UNDERDETERMINED,
                     "the sensor's poses are too few, or over a second apart; record 30 s or more, "
                     "at 10 Hz or more");
  }
  bore_mat3 shaking = {0};
  for (const bend *at = bends; at < bends + count; at++) {
    const bore_mat3 by_lever = at->reckoned.rotation;
    shaking = bore_mat3_add(shaking, 1 / (double)count,
                            bore_mat3_multiply(bore_mat3_transpose(by_lever), by_lever));
  }
  const bore_eigen3 shake = bore_mat3_eigen(shaking);
  const double least = LEAST_SHAKE_M_S2 * LEAST_SHAKE_M_S2, lopsided = 0.01;
  *excitation = (bore_excitation){shake.values[0] < least, bore_mat3_row(shake.vectors, 0)};

  *fit = fit_robustly(path, bends, count, track->imu_from_sensor);
  if (excitation->has_lone_axis || shake.values[0] < lopsided * shake.values[1]) {
    *fit = fit_best_yaw(path, bends, count, excitation->lone_axis, *fit);
  }
  if (shake.values[1] < least || (excitation->has_lone_axis && !shows_scale(fit))) {
    return bore_fail(
        reason, BORE_UNDERDETERMINED,
        "the IMU turns %s, which does not fix the mount; turn it briskly about each "
        "of its axes, and move it along each",
        shake.values[1] < least ? "too little, or too slowly" : "about one axis and hardly moves");
  }
  return BORE_OK;
}

static bore_status check_gravity(const linear_fit *fit, bore_reason *reason) {
  const double gravity = bore_norm(bore_vec3_from(fit->values + GRAVITY));
  const double most_left_m_s2 = 1.5;
  if (fabs(gravity / BORE_STANDARD_GRAVITY_M_S2 - 1) < 0.15 &&
      fit->variance < most_left_m_s2 * most_left_m_s2) {
    return BORE_OK;
  }
  return bore_fail(reason, BORE_INCONSISTENT,
                   "the gyro follows the sensor, but the accelerometer does not: it leaves %.2g "
                   "m/s^2 and a gravity of %.3g; check that it has the gyro's axes, and that they "
                   "are right-handed",
                   sqrt(fit->variance), gravity);
}

// Between fixes, the reckoning gives the shape of the turn.
static void place_knots(const reckoning *path, const bore_motion_model *model,
                        bore_motion_state *state) {
  const bore_fix_track *track = path->data->tracks;
  const bore_pose mount = state->sensors[0].imu_from_sensor;
  const bore_fix *fix = track->fixes;
  for (size_t knot = 0; knot < model->spline.count; knot++) {
    const double time_s = ((double)knot - 1) * model->spline.spacing_s;
    while (fix + 2 < track->fixes + track->count && fix[1].time_s <= time_s) fix++;
    bore_pose ends[2];
    for (int i = 0; i < 2; i++) {
      ends[i] = (bore_pose){world_from_reckoning(path, fix + i, mount.rotation),
                            bore_scale(state->scale, fix[i].world_from_sensor.translation)};
    }
    const double share = (time_s - fix->time_s) / (fix[1].time_s - fix->time_s);
    const bore_pose blend = bore_pose_between(ends[0], ends[1], fmin(fmax(share, 0), 1));
    const bore_mat3 rotation = bore_mat3_multiply(blend.rotation, attitude_at(path, time_s));
    state->knots[knot] = (bore_pose){
        rotation, bore_subtract(blend.translation, bore_mat3_apply(rotation, mount.translation))};
  }
}

bore_status bore_start_motion(bore_work *work, bore_motion_model *model, bore_motion_state *state,
                              bore_excitation *excitation, bore_reason *reason) {
  const bore_imu_data *data = model->data;
  const bore_arena_mark scratch = work->arena->top;
  const reckoning path = {data, BORE_NEW(work->arena, bore_pose, data->row_count)};
  bend *bends = BORE_NEW(work->arena, bend, (size_t)(data->duration_s / SHORTEST_STEP_S) + 1);
  if (!bore_work_continues(work)) return BORE_NO_MEMORY;
  reckon(&path);

  // The first sensor comes last, as its world and its scale are those of the state.
  linear_fit fit = {0};
  for (size_t i = data->track_count; i-- > 0;) {
    bore_status status = start_sensor(&path, data->tracks + i, bends, &fit, excitation, reason);
    if (status == BORE_OK) status = check_gravity(&fit, reason);
    if (status != BORE_OK) return status;
    state->sensors[i].imu_from_sensor =
        (bore_pose){fit.imu_from_sensor, bore_vec3_from(fit.values + LEVER)};
  }
  state->scale = model->scale_guess = shows_scale(&fit) ? fit.values[SCALE] : 1;
  state->gravity_m_s2 = bore_vec3_from(fit.values + GRAVITY);
  state->gyro_matrix = state->accel_matrix = bore_mat3_identity();
  place_knots(&path, model, state);
  bore_arena_rewind(work->arena, scratch);
  return BORE_OK;
}
