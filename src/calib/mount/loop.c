#include "calib/mount/loop.h"

#include <string.h>

#include "base/sizes.h"

// A loop's gap before it is weighed, in the sensor's frame.
typedef struct {
  bore_mat3 sensor_from_body, sensor_from_world;
  bore_vec3 target_m;     // As predicted.
  bore_quat difference;   // From the measured rotation to the predicted one.
  bore_vec3 shift, turn;  // The turn is twice the quaternion's vector, which needs no arctangent.
  bore_vec3 shift_rate, turn_rate;  // Of the prediction, by the delay.
  bore_vec3 lever_m;                // From the target's origin to the pivot.
  bore_mat3 weigh_shift, weigh_turn;
} raw_gap;

// A point of the body, in the world.
static bore_vec3 carried(const bore_loop *loop, const bore_mount_state *state, bore_vec3 point_m) {
  return bore_add(bore_transform(&loop->world_from_body, point_m),
                  bore_scale(state->axis_gap_m, loop->by_axis_gap));
}

bore_pose bore_loop_predict(const bore_loop *loop, const bore_mount_state *state) {
  const bore_pose *mount = &state->body_from_sensor;
  const bore_pose world_from_sensor = {
      bore_mat3_multiply(loop->world_from_body.rotation, mount->rotation),
      carried(loop, state, mount->translation)};
  return bore_pose_compose(bore_pose_inverse(world_from_sensor), state->world_from_target);
}

void bore_loop_prediction_slopes(const bore_loop *loop, const bore_mount_state *state,
                                 double by_step[BORE_STEP_SIZE][6]) {
  const bore_vec3 target_m = bore_loop_predict(loop, state).translation;
  const bore_mat3 body_from_sensor = state->body_from_sensor.rotation;
  const bore_mat3 world_from_sensor =
      bore_mat3_multiply(loop->world_from_body.rotation, body_from_sensor);
  memset(by_step, 0, BORE_STEP_SIZE * sizeof *by_step);
  for (int i = 0; i < 3; i++) {
    const bore_vec3 against_body = bore_scale(-1, bore_mat3_row(body_from_sensor, i));
    bore_vec3_to(against_body, by_step[BORE_STEP_MOUNT + i]);
    bore_vec3_to(bore_cross(against_body, target_m), by_step[BORE_STEP_MOUNT + 3 + i]);
    bore_vec3_to(against_body, by_step[BORE_STEP_MOUNT + 3 + i] + 3);
    bore_vec3_to(bore_mat3_row(world_from_sensor, i), by_step[BORE_STEP_TARGET + i]);
    bore_vec3_to(bore_mat3_row(world_from_sensor, i), by_step[BORE_STEP_TARGET + 3 + i] + 3);
  }
  bore_vec3_to(bore_scale(-1 / state->scale, target_m), by_step[BORE_STEP_SCALE]);
  const bore_vec3 parting =
      bore_mat3_apply(bore_mat3_transpose(world_from_sensor), loop->by_axis_gap);
  bore_vec3_to(bore_scale(-1, parting), by_step[BORE_STEP_AXIS_GAP]);
}

static bore_pose scaled_sight(const bore_loop *loop, const bore_mount_state *state) {
  return (bore_pose){loop->sensor_from_target.rotation,
                     bore_scale(state->scale, loop->sensor_from_target.translation)};
}

bore_pose bore_loop_implied_body(const bore_loop *loop, const bore_mount_state *state) {
  const bore_pose body_from_target =
      bore_pose_compose(state->body_from_sensor, scaled_sight(loop, state));
  bore_pose body = bore_pose_compose(state->world_from_target, bore_pose_inverse(body_from_target));
  body.translation = bore_add(body.translation, bore_scale(-state->axis_gap_m, loop->by_axis_gap));
  return body;
}

bore_loop_miss bore_loop_miss_of(const bore_loop *loop, const bore_mount_state *state) {
  const bore_pose sight = scaled_sight(loop, state);
  const bore_mat3 *mount = &state->body_from_sensor.rotation;
  const bore_mat3 world_from_target = bore_mat3_multiply(
      loop->world_from_body.rotation, bore_mat3_multiply(*mount, sight.rotation));
  const double chord = bore_chord_between(&world_from_target, &state->world_from_target.rotation);
  const bore_vec3 in_body = bore_transform(&state->body_from_sensor, sight.translation);
  const bore_vec3 in_world = carried(loop, state, in_body);
  return (bore_loop_miss){bore_distance(in_world, state->world_from_target.translation),
                          2 * asin(fmin(chord / 2, 1))};
}

// The channels' axes in the sensor's frame, by rows.
static bore_mat3 channel_axes(const bore_loops *loops, const bore_pose *sight, bore_vec3 aim) {
  const bore_vec3 line = bore_transform(sight, aim);
  if (loops->are_motions || !(bore_dot(line, line) > 1e-18)) return bore_mat3_identity();
  const bore_vec3 along = bore_unit(line), across = bore_perpendicular(along);
  return bore_mat3_from_rows(across, bore_cross(along, across), along);
}

static bore_mat3 rows_scaled(const bore_mat3 *axes, const double factors[3]) {
  return bore_mat3_from_rows(bore_scale(factors[0], bore_mat3_row(*axes, 0)),
                             bore_scale(factors[1], bore_mat3_row(*axes, 1)),
                             bore_scale(factors[2], bore_mat3_row(*axes, 2)));
}

static void find_rates(const bore_loops *loops, const bore_loop *loop,
                       const bore_mount_state *state, raw_gap *raw) {
  bore_vec3 velocity = bore_scale(state->scale, loop->velocity_m_s), spin = loop->spin_rad_s;
  if (!loops->sensor_is_interpolated) {
    const bore_vec3 swing = bore_cross(spin, state->body_from_sensor.translation);
    velocity = bore_mat3_apply(raw->sensor_from_body, bore_add(loop->velocity_m_s, swing));
    spin = bore_mat3_apply(raw->sensor_from_body, spin);
  }
  raw->shift_rate = bore_subtract(bore_cross(raw->target_m, spin), velocity);
  raw->turn_rate = bore_scale(-1, spin);
}

static void measure(const bore_loops *loops, const bore_loop *loop, const bore_mount_state *state,
                    const bore_loop_noise *noise, raw_gap *raw) {
  const bore_pose sight = scaled_sight(loop, state);
  const bore_vec3 sensor_in_world = carried(loop, state, state->body_from_sensor.translation);
  raw->sensor_from_body = bore_mat3_transpose(state->body_from_sensor.rotation);
  raw->sensor_from_world = bore_mat3_multiply(raw->sensor_from_body,
                                              bore_mat3_transpose(loop->world_from_body.rotation));
  raw->target_m = bore_mat3_apply(
      raw->sensor_from_world, bore_subtract(state->world_from_target.translation, sensor_in_world));
  const bore_mat3 predicted =
      bore_mat3_multiply(raw->sensor_from_world, state->world_from_target.rotation);
  raw->difference =
      bore_rotation_to_quat(bore_mat3_multiply(predicted, bore_mat3_transpose(sight.rotation)));

  find_rates(loops, loop, state, raw);
  const bore_vec3 half_turn = {raw->difference.x, raw->difference.y, raw->difference.z};
  raw->turn = bore_add(bore_scale(2, half_turn), bore_scale(state->delay_s, raw->turn_rate));
  raw->shift = bore_add(bore_subtract(raw->target_m, sight.translation),
                        bore_scale(state->delay_s, raw->shift_rate));
  raw->lever_m = bore_subtract(bore_mat3_apply(sight.rotation, state->pivot_m),
                               bore_scale(state->pivot_share, sight.translation));

  const bore_mat3 axes = channel_axes(loops, &loop->sensor_from_target, noise->aim);
  raw->weigh_shift = rows_scaled(&axes, noise->inverse_sigma);
  raw->weigh_turn = rows_scaled(&axes, noise->inverse_sigma + 3);
}

// Weighs a shift of the target's origin and a turn about it.
static void weigh(const raw_gap *raw, bore_vec3 shift, bore_vec3 turn, double channels[6]) {
  const bore_vec3 at_pivot = bore_add(shift, bore_cross(turn, raw->lever_m));
  bore_vec3_to(bore_mat3_apply(raw->weigh_shift, at_pivot), channels);
  bore_vec3_to(bore_mat3_apply(raw->weigh_turn, turn), channels + 3);
}

static void weigh_shift(const raw_gap *raw, bore_vec3 shift, double channels[6]) {
  bore_vec3_to(bore_mat3_apply(raw->weigh_shift, shift), channels);
  bore_vec3_to((bore_vec3){0}, channels + 3);
}

static double square_of(const double gap[6]) {
  double sum = 0;
  for (int i = 0; i < 6; i++) sum += gap[i] * gap[i];
  return sum;
}

double bore_loop_gap(const bore_loops *loops, const bore_loop *loop, const bore_mount_state *state,
                     const bore_loop_noise *noise, double gap[6]) {
  raw_gap raw;
  measure(loops, loop, state, noise, &raw);
  weigh(&raw, raw.shift, raw.turn, gap);
  return square_of(gap);
}

// What a small turn of the prediction adds to the gap's turn.
static bore_vec3 turn_change(const raw_gap *raw, bore_vec3 turn) {
  const bore_quat q = raw->difference;
  return bore_add(bore_scale(q.w, turn), bore_cross(turn, (bore_vec3){q.x, q.y, q.z}));
}

// In a motion, the target's pose is the mount.
static void join_unknowns(bore_loop_rows *rows) {
  for (int i = 0; i < 6; i++) {
    double *by_target = rows->by_step[BORE_STEP_TARGET + i];
    for (int k = 0; k < 6; k++) rows->by_step[BORE_STEP_MOUNT + i][k] += by_target[k];
    memset(by_target, 0, sizeof rows->gap);
  }
}

double bore_loop_linearize(const bore_loops *loops, const bore_loop *loop,
                           const bore_mount_state *state, const bore_loop_noise *noise,
                           bore_loop_rows *rows) {
  raw_gap raw;
  measure(loops, loop, state, noise, &raw);
  weigh(&raw, raw.shift, raw.turn, rows->gap);

  double(*by)[6] = rows->by_step;
  for (int i = 0; i < 3; i++) {
    const bore_vec3 against_body = bore_scale(-1, bore_mat3_column(raw.sensor_from_body, i));
    const bore_vec3 along_world = bore_mat3_column(raw.sensor_from_world, i);
    const bore_vec3 along_target = bore_mat3_column(loop->sensor_from_target.rotation, i);
    weigh_shift(&raw, against_body, by[BORE_STEP_MOUNT + i]);
    weigh(&raw, bore_cross(against_body, raw.target_m), turn_change(&raw, against_body),
          by[BORE_STEP_MOUNT + 3 + i]);
    weigh_shift(&raw, along_world, by[BORE_STEP_TARGET + i]);
    weigh(&raw, (bore_vec3){0}, turn_change(&raw, along_world), by[BORE_STEP_TARGET + 3 + i]);
    weigh_shift(&raw, bore_cross(raw.turn, along_target), by[BORE_STEP_PIVOT + i]);
  }
  const bore_vec3 to_sensor = bore_scale(-1, loop->sensor_from_target.translation);
  const bore_vec3 swing = bore_cross(raw.turn, to_sensor);
  weigh(&raw, raw.shift_rate, raw.turn_rate, by[BORE_STEP_DELAY]);
  weigh_shift(&raw, bore_add(to_sensor, bore_scale(state->pivot_share, swing)),
              by[BORE_STEP_SCALE]);
  weigh_shift(&raw, bore_scale(state->scale, swing), by[BORE_STEP_PIVOT_SHARE]);
  const bore_vec3 parting = bore_mat3_apply(raw.sensor_from_world, loop->by_axis_gap);
  weigh_shift(&raw, bore_scale(-1, parting), by[BORE_STEP_AXIS_GAP]);
  if (loops->are_motions) join_unknowns(rows);
  return square_of(rows->gap);
}

static bore_pose moved_about_origin(bore_pose pose, const double motion[6]) {
  return bore_pose_moved(pose, motion, pose.translation);
}

bore_mount_state bore_mount_state_moved(const bore_mount_state *state,
                                        const double step[BORE_STEP_SIZE], bool are_motions) {
  const bore_pose mount = moved_about_origin(state->body_from_sensor, step + BORE_STEP_MOUNT);
  return (bore_mount_state){
      .body_from_sensor = mount,
      .world_from_target =
          are_motions ? mount
                      : moved_about_origin(state->world_from_target, step + BORE_STEP_TARGET),
      .delay_s = state->delay_s + step[BORE_STEP_DELAY],
      .scale = state->scale + step[BORE_STEP_SCALE],
      .axis_gap_m = state->axis_gap_m + step[BORE_STEP_AXIS_GAP],
      .pivot_m = bore_add(state->pivot_m, bore_vec3_from(step + BORE_STEP_PIVOT)),
      .pivot_share = state->pivot_share + step[BORE_STEP_PIVOT_SHARE],
  };
}

bore_loops bore_loops_sample(const bore_loops *loops, size_t most, bore_loop *room) {
  bore_loops sample = *loops;
  sample.at = room;
  sample.count = bore_min_size(loops->count, most);
  for (size_t i = 0; i < sample.count; i++) {
    room[i] = loops->at[(2 * i + 1) * loops->count / (2 * sample.count)];
  }
  return sample;
}
