// A fix's cost is first written in the sensor's own shift and turn, along its own axes, and only
// then chained to the knots. So a hundred corners cost little more than one pose.
#include "calib/imu/sighted.h"

#include "base/sizes.h"
#include "math/loss.h"
#include "math/mat6.h"
#include "math/pose.h"
#include "math/turn.h"

enum { SHIFT = 0, TURN = 3, ROLL = 6 };  // The local values. The last is the line delay.

// A rolling shutter's corners are cut into bands of rows. Within one, the motion counts as steady.
enum { BANDS = 3 };

static const double OUTLYING_CORNER_SIGMAS = 4, OUTLYING_POSE_SIGMAS = 6;

// The sensor at one time, in the world's own units.
typedef struct {
  bore_spline_point imu;
  bore_pose world_from_sensor, sensor_from_world;
  bore_vec3 lever_m;         // From the IMU, along the world's axes.
  bore_vec3 velocity, rate;  // Along its own axes.
} placing;

// `rows` counts from the row that the stamp belongs to.
static void place(const bore_motion_model *model, const bore_motion_state *state, size_t sensor,
                  double time_s, double rows, placing *out) {
  const bore_sensor_state *own = state->sensors + sensor;
  bore_spline_at(&model->spline, time_s + own->offset_s + rows * own->line_delay_s, &out->imu);
  const bore_mat3 world_from_imu = out->imu.world_from_body.rotation;
  out->lever_m = bore_mat3_apply(world_from_imu, own->imu_from_sensor.translation);
  out->world_from_sensor = (bore_pose){
      bore_mat3_multiply(world_from_imu, own->imu_from_sensor.rotation),
      bore_scale(1 / state->scale, bore_add(out->imu.world_from_body.translation, out->lever_m))};
  out->sensor_from_world = bore_pose_inverse(out->world_from_sensor);

  const bore_vec3 world_rate = bore_mat3_apply(world_from_imu, out->imu.rate);
  const bore_vec3 velocity_m_s = bore_add(out->imu.velocity, bore_cross(world_rate, out->lever_m));
  out->velocity =
      bore_mat3_apply(out->sensor_from_world.rotation, bore_scale(1 / state->scale, velocity_m_s));
  out->rate = bore_mat3_apply(out->sensor_from_world.rotation, world_rate);
}

bore_row_motion bore_row_motion_of(const bore_motion_model *model, const bore_motion_state *state,
                                   size_t sensor, const bore_fix *fix) {
  const double delay_s = state->sensors[sensor].line_delay_s;
  placing at;
  place(model, state, sensor, fix->time_s, 0, &at);
  return (bore_row_motion){bore_scale(delay_s, at.velocity), bore_scale(delay_s, at.rate)};
}

static void derive(const bore_motion_model *model, const bore_motion_state *state, size_t sensor,
                   const placing *at, double rows, bore_derivatives *term) {
  const double per_scale = 1 / state->scale;
  const bore_mat3 from_world = at->sensor_from_world.rotation;
  const bore_mat3 shift_by_turn = bore_mat3_multiply(from_world, bore_mat3_cross(at->lever_m));
  *term = (bore_derivatives){0};
  for (size_t i = 0; i < BORE_SPLINE_ORDER; i++) {
    const size_t knot = bore_append_columns(term, 6 * (at->imu.first + i), 6);
    const bore_mat3 turn = at->imu.turn_by_knot[i];
    bore_set_block(term, SHIFT, knot, per_scale * at->imu.position_by_knot[i], from_world);
    bore_set_block(term, SHIFT, knot + 3, -per_scale, bore_mat3_multiply(shift_by_turn, turn));
    bore_set_block(term, TURN, knot + 3, 1, bore_mat3_multiply(from_world, turn));
  }
  const size_t scale = bore_append_columns(term, bore_first_constant(model) + BORE_AT_SCALE, 1);
  bore_set_column(term, SHIFT, scale, at->sensor_from_world.translation);

  const size_t own =
      bore_append_columns(term, bore_first_of_sensor(model, sensor), BORE_SENSOR_UNKNOWNS);
  const bore_mat3 from_imu = bore_mat3_transpose(state->sensors[sensor].imu_from_sensor.rotation);
  bore_set_block(term, SHIFT, own, per_scale, from_imu);
  bore_set_block(term, TURN, own + 3, 1, from_imu);
  bore_set_column(term, SHIFT, own + BORE_AT_OFFSET, at->velocity);
  bore_set_column(term, TURN, own + BORE_AT_OFFSET, at->rate);
  if (!model->sensors[sensor].rolls) return;
  bore_set_column(term, SHIFT, own + BORE_AT_LINE_DELAY, bore_scale(rows, at->velocity));
  bore_set_column(term, TURN, own + BORE_AT_LINE_DELAY, bore_scale(rows, at->rate));
  term->by[ROLL][own + BORE_AT_LINE_DELAY] = 1;
}

typedef struct {
  const bore_seen_corner *corners;
  size_t count;
  const bore_camera *camera;
  double mean_row, line_delay_s;
  placing at;
} band;

// False past the last band.
static bool band_of(const bore_motion_model *model, const bore_motion_state *state, size_t sensor,
                    const bore_fix *fix, size_t index, band *out) {
  const size_t size = bore_divide_up(fix->corner_count, model->sensors[sensor].rolls ? BANDS : 1);
  if (index * size >= fix->corner_count) return false;
  out->corners = fix->corners + index * size;
  out->count = bore_min_size(size, fix->corner_count - index * size);
  out->camera = model->data->tracks[sensor].camera;
  out->line_delay_s = state->sensors[sensor].line_delay_s;
  out->mean_row = 0;
  for (size_t i = 0; i < out->count; i++) out->mean_row += out->corners[i].pixel.y;
  out->mean_row /= (double)out->count;
  place(model, state, sensor, fix->time_s, out->mean_row - out->camera->cy, &out->at);
  return true;
}

typedef struct {
  double residual[2], by[2][BORE_TERM_VALUES];
} corner_fit;

// A corner that the lens cannot see is far off, and pulls nowhere.
static corner_fit fit_corner(const band *rows, const bore_seen_corner *corner) {
  const double unseen_px = 1000, rows_below = corner->pixel.y - rows->mean_row;
  const bore_vec3 point = bore_transform(&rows->at.sensor_from_world, corner->point_m);
  const bore_vec3 by_delay =
      bore_scale(rows_below, bore_subtract(bore_cross(point, rows->at.rate), rows->at.velocity));
  bore_vec2 pixel;
  double by_point[2][3];
  if (!bore_camera_project(rows->camera, bore_add(point, bore_scale(rows->line_delay_s, by_delay)),
                           &pixel, by_point)) {
    return (corner_fit){.residual = {unseen_px, 0}};
  }
  corner_fit fit;
  fit.residual[0] = pixel.x - corner->pixel.x;
  fit.residual[1] = pixel.y - corner->pixel.y;
  for (int i = 0; i < 2; i++) {
    const bore_vec3 slope = bore_vec3_from(by_point[i]);
    bore_vec3_to(bore_scale(-1, slope), fit.by[i] + SHIFT);
    bore_vec3_to(bore_cross(slope, point), fit.by[i] + TURN);
    fit.by[i][ROLL] = bore_dot(slope, by_delay);
  }
  return fit;
}

static double square_of(const corner_fit *fit) {
  return fit->residual[0] * fit->residual[0] + fit->residual[1] * fit->residual[1];
}

static bore_loss loss_of(const corner_fit *fit, double information) {
  return bore_cauchy(information * square_of(fit), OUTLYING_CORNER_SIGMAS * OUTLYING_CORNER_SIGMAS);
}

static bore_local_cost cost_of_band(const band *rows, double pixel_sigma) {
  const double information = 1 / (pixel_sigma * pixel_sigma);
  bore_local_cost local = {.size = BORE_TERM_VALUES};
  for (size_t c = 0; c < rows->count; c++) {
    const corner_fit fit = fit_corner(rows, rows->corners + c);
    const bore_loss loss = loss_of(&fit, information);
    local.cost += loss.cost;
    for (int i = 0; i < BORE_TERM_VALUES; i++) {
      const double x = loss.weight * information * fit.by[0][i];
      const double y = loss.weight * information * fit.by[1][i];
      local.gradient[i] += x * fit.residual[0] + y * fit.residual[1];
      for (int j = 0; j <= i; j++) local.information[i][j] += x * fit.by[0][j] + y * fit.by[1][j];
    }
  }
  return local;
}

// How far a change moves the pixel at which a corner should be.
static void move_pixel(const band *rows, bore_vec3 corner_m, const bore_lens_change *change,
                       double move_px[2]) {
  const bore_pose *camera_from_board = &rows->at.sensor_from_world;
  bore_vec2 pixel;
  double by_point[2][3], by_intrinsics[2][BORE_MAX_INTRINSICS] = {{0}};
  if (!bore_camera_linearize(rows->camera, bore_transform(camera_from_board, corner_m), &pixel,
                             by_point, by_intrinsics)) {
    return;
  }
  bore_vec3 move_m = {0};
  for (size_t i = 0; i < BORE_BENDS; i++)
    move_m = bore_add(move_m, bore_scale(change->bends[i], bore_move_by_bend(corner_m, i)));
  move_m = bore_mat3_apply(camera_from_board->rotation, move_m);
  for (int axis = 0; axis < 2; axis++) {
    move_px[axis] = bore_dot(bore_vec3_from(by_point[axis]), move_m);
    for (size_t i = 0; i < BORE_MAX_INTRINSICS; i++)
      move_px[axis] += by_intrinsics[axis][i] * change->intrinsics[i];
  }
}

void bore_add_pull_of_change(const bore_motion_model *model, const bore_motion_state *state,
                             size_t sensor, const bore_lens_change *change, double *gradient) {
  const bore_fix_track *track = model->data->tracks + sensor;
  const double information = pow(model->sensors[sensor].pixel_sigma, -2);
  bore_normal_equations only_gradient = {0};
  only_gradient.gradient = gradient;
  for (const bore_fix *fix = track->fixes; fix < track->fixes + track->count; fix++) {
    band rows;
    for (size_t index = 0; band_of(model, state, sensor, fix, index, &rows); index++) {
      bore_local_cost local = {.size = BORE_TERM_VALUES};
      for (const bore_seen_corner *at = rows.corners; at < rows.corners + rows.count; at++) {
        const corner_fit fit = fit_corner(&rows, at);
        const double weight = information * loss_of(&fit, information).weight;
        double move_px[2] = {0};
        move_pixel(&rows, at->point_m, change, move_px);
        for (int i = 0; i < BORE_TERM_VALUES; i++)
          local.gradient[i] += weight * (fit.by[0][i] * move_px[0] + fit.by[1][i] * move_px[1]);
      }
      bore_derivatives term;
      derive(model, state, sensor, &rows.at, rows.mean_row - rows.camera->cy, &term);
      bore_add_term(&(bore_sums){.equations = &only_gradient}, &local, &term);
    }
  }
}

void bore_corner_squares(const bore_motion_model *model, const bore_motion_state *state,
                         size_t sensor, const bore_fix *fix, double *squares_px2) {
  band rows;
  for (size_t index = 0; band_of(model, state, sensor, fix, index, &rows); index++) {
    for (size_t c = 0; c < rows.count; c++) {
      const corner_fit fit = fit_corner(&rows, rows.corners + c);
      *squares_px2++ = square_of(&fit);
    }
  }
}

// Returns the transpose of the residual's derivative by the shift and the turn.
static bore_mat6 compare_poses(const bore_fix *fix, const placing *at, double residual[6]) {
  const bore_pose fix_from_sensor =
      bore_pose_compose(bore_pose_inverse(fix->world_from_sensor), at->world_from_sensor);
  const bore_vec3 turn = bore_rotation_to_vector(fix_from_sensor.rotation);
  const bore_mat3 by_turn = bore_turn_inverse_jacobian(turn);
  bore_vec3_to(fix_from_sensor.translation, residual + SHIFT);
  bore_vec3_to(turn, residual + TURN);
  bore_mat6 transposed = {0};
  for (int i = 0; i < 3; i++) {
    bore_vec3_to(bore_mat3_column(fix_from_sensor.rotation, i), transposed.m[SHIFT + i] + SHIFT);
    bore_vec3_to(bore_mat3_column(by_turn, i), transposed.m[TURN + i] + TURN);
  }
  return transposed;
}

void bore_pose_residual(const bore_motion_model *model, const bore_motion_state *state,
                        size_t sensor, const bore_fix *fix, double residual[6]) {
  placing at;
  place(model, state, sensor, fix->time_s, 0, &at);
  compare_poses(fix, &at, residual);
}

static bore_local_cost cost_of_pose(const bore_fix *fix, const placing *at,
                                    const bore_mat6 *information) {
  double residual[6], pull[6], gradient[6], square = 0;
  const bore_mat6 transposed = compare_poses(fix, at, residual);
  bore_mat6_apply(information, residual, pull);
  bore_mat6_apply(&transposed, pull, gradient);
  for (int i = 0; i < 6; i++) square += residual[i] * pull[i];
  const bore_loss loss = bore_cauchy(square, OUTLYING_POSE_SIGMAS * OUTLYING_POSE_SIGMAS);
  const bore_mat6 curvature = bore_mat6_sandwich(&transposed, information);
  bore_local_cost local = {.size = 6, .cost = loss.cost};
  for (int i = 0; i < 6; i++) {
    local.gradient[i] = loss.weight * gradient[i];
    for (int j = 0; j <= i; j++) local.information[i][j] = loss.weight * curvature.m[i][j];
  }
  return local;
}

void bore_add_fix(const bore_motion_model *model, const bore_motion_state *state, size_t sensor,
                  const bore_fix *fix, bore_sums *sums) {
  const bore_sensor_noise *noise = model->sensors + sensor;
  bore_derivatives term;
  if (fix->corner_count == 0) {
    placing at;
    place(model, state, sensor, fix->time_s, 0, &at);
    derive(model, state, sensor, &at, 0, &term);
    const bore_local_cost local = cost_of_pose(fix, &at, &noise->pose_information);
    bore_add_term(sums, &local, &term);
  }
  band rows;
  for (size_t index = 0; band_of(model, state, sensor, fix, index, &rows); index++) {
    derive(model, state, sensor, &rows.at, rows.mean_row - rows.camera->cy, &term);
    const bore_local_cost local = cost_of_band(&rows, noise->pixel_sigma);
    bore_add_term(sums, &local, &term);
  }
}
