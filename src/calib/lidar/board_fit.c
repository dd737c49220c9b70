#include "calib/lidar/board_fit.h"

#include <string.h>

#include "math/cholesky.h"
#include "math/mat6.h"
#include "math/pose.h"
#include "solve/terms.h"

enum { MARGINS = 0, SCALE = 4, MOUNT = 5, BORDER = 11, ROUNDS = 5 };

static const double EDGE_SIGMA_M = 0.001;  // How far a board's edge is from straight.
// A misprint or a wrong focal length moves every board along its line of sight, by this share.
static const double SCALE_SIGMA = 0.005;
// The rays of neighbouring rings fall in step, so the errors of a side's rims do not average out
// beyond this many.
static const double INDEPENDENT_RIMS = 4;

// A residual's derivatives by the motions of its board and of the mount, each about its own origin.
typedef struct {
  double value;
  bore_vec3 by_shift;  // Of the mount. The board's is the opposite.
  bore_vec3 by_turn, by_board_turn;
} residual;

static void add_residual(bore_sums *sums, size_t index, const residual *error, size_t side,
                         double sigma) {
  const size_t border = bore_chain_size(sums->shape.chain);
  size_t columns[13];
  double by[13];
  for (size_t k = 0; k < 6; k++) {
    columns[k] = 6 * index + k;
    columns[7 + k] = border + MOUNT + k;
  }
  bore_vec3_to(bore_scale(-1, error->by_shift), by);
  bore_vec3_to(error->by_board_turn, by + 3);
  columns[6] = border + MARGINS + side % 4;
  by[6] = side < 4 ? -1 : 0;
  bore_vec3_to(error->by_shift, by + 7);
  bore_vec3_to(error->by_turn, by + 10);
  bore_add_row(sums, 13, columns, by, error->value, sigma);
}

// The board's slope as the LiDAR should see it, less the measured one, in deviations.
static void plane_residuals(const bore_pose *mount, const bore_pose *board,
                            const bore_ranged_plane *plane, residual errors[3]) {
  bore_mat3 factor = plane->information;
  (void)bore_cholesky_factor(3, (double *)factor.m);  // The plane's own fit did the same.
  factor.m[0][1] = factor.m[0][2] = factor.m[1][2] = 0;
  const bore_vec3 normal = bore_mat3_column(board->rotation, 2);
  const bore_vec3 offset_m = bore_subtract(board->translation, mount->translation);
  const double distance_m = bore_dot(normal, offset_m);
  for (int k = 0; k < 3; k++) {
    const bore_vec3 row = bore_scale(1 / plane->noise_m, bore_mat3_column(factor, k));
    const bore_vec3 gauge = bore_scale(1 / distance_m, bore_mat3_apply(mount->rotation, row));
    const double predicted = bore_dot(gauge, normal);
    const bore_vec3 by_shift = bore_scale(predicted / distance_m, normal);
    const bore_vec3 by_turn = bore_cross(gauge, normal);
    errors[k] = (residual){predicted - bore_dot(row, plane->slope), by_shift, by_turn,
                           bore_subtract(bore_cross(offset_m, by_shift), by_turn)};
  }
}

static bore_vec3 outward(const bore_pose *board, size_t side) {
  return bore_scale(side % 2 ? -1 : 1, bore_mat3_column(board->rotation, (int)side / 2));
}

// How far a rim lies outside a side of the board.
static residual rim_residual(const bore_board_fit *fit, const bore_board_state *state, size_t index,
                             const bore_rim *rim, size_t side) {
  const bore_pose *mount = &state->camera_from_lidar, *board = &state->camera_from_board[index];
  const bore_vec3 axis = outward(board, side);
  const bore_vec3 lever_m = bore_mat3_apply(mount->rotation, rim->middle_m);
  const bore_vec3 from_middle_m =
      bore_subtract(bore_add(lever_m, mount->translation), board->translation);
  const double edge_m = (side < 2 ? fit->size_m.x : fit->size_m.y) / 2 + state->margins_m[side];
  return (residual){bore_dot(axis, from_middle_m) - edge_m, axis, bore_cross(lever_m, axis),
                    bore_cross(axis, from_middle_m)};
}

// From where the camera has the board, at the state's scale, to where the state has it.
static void board_motion(const bore_board_fit *fit, const bore_board_state *state, size_t index,
                         double motion[6]) {
  bore_pose seen = fit->sightings[index]->camera_from_board;
  seen.translation = bore_scale(state->scale, seen.translation);
  bore_pose_motion(seen, state->camera_from_board[index], seen.translation, motion);
}

static bore_local_cost camera_cost(const bore_board_fit *fit, const bore_board_state *state,
                                   size_t index) {
  const bore_mat6 *information = &fit->sightings[index]->information;
  double motion[6];
  board_motion(fit, state, index, motion);
  bore_local_cost local = {.size = 6};
  bore_mat6_apply(information, motion, local.gradient);
  for (size_t k = 0; k < 6; k++) {
    local.cost += motion[k] * local.gradient[k];
    memcpy(local.information[k], information->m[k], sizeof information->m[k]);
  }
  return local;
}

static void add_sighting(bore_sums *sums, const bore_board_fit *fit, const bore_board_state *state,
                         size_t index) {
  const bore_board_sighting *sighting = fit->sightings[index];
  const bore_local_cost local = camera_cost(fit, state, index);
  bore_derivatives term = {0};
  bore_append_columns(&term, 6 * index, 6);
  for (size_t k = 0; k < 6; k++) term.by[k][k] = 1;
  bore_set_column(&term, 0, bore_append_columns(&term, 6 * fit->count + SCALE, 1),
                  bore_scale(-1, sighting->camera_from_board.translation));
  bore_add_term(sums, &local, &term);

  residual errors[3];
  plane_residuals(&state->camera_from_lidar, &state->camera_from_board[index],
                  &sighting->panel->plane, errors);
  for (size_t k = 0; k < 3; k++) add_residual(sums, index, &errors[k], SIZE_MAX, 1);
  for (size_t i = 0; i < sighting->panel->rim_count; i++) {
    const bore_rim_role role = fit->roles[index][i];
    if (isinf(role.sigma_m)) continue;
    const residual error = rim_residual(fit, state, index, &sighting->panel->rims[i], role.side);
    add_residual(sums, index, &error, role.side, role.sigma_m);
  }
}

static void linearize(void *context, const void *values, bore_normal_equations *equations) {
  bore_board_fit *fit = context;
  const bore_board_state *state = values;
  const bore_problem problem = bore_board_problem(fit);
  bore_sums sums = bore_sums_start(&problem, equations);
  for (size_t i = 0; i < fit->count; i++) add_sighting(&sums, fit, state, i);

  // The pattern lies loosely in the middle of the board.
  const size_t border = 6 * fit->count;
  for (size_t side = 0; side < 4; side += 2) {
    const size_t columns[2] = {border + MARGINS + side, border + MARGINS + side + 1};
    const double first_m = state->margins_m[side], second_m = state->margins_m[side + 1];
    bore_add_row(&sums, 2, columns, (double[]){1, -1}, first_m - second_m, 0.1 * fit->size_m.x);
    bore_add_row(&sums, 2, columns, (double[]){1, 1}, first_m + second_m, fit->size_m.x);
  }
  bore_add_prior(&sums, border + SCALE, state->scale - 1, fit->frees_scale ? 1 : SCALE_SIGMA);
  // Keeps the equations regular where no rim holds the mount.
  for (size_t k = 0; k < 6; k++) bore_add_prior(&sums, border + MOUNT + k, 0, 1);
}

static void retract(void *context, const void *values, const double *step, void *moved_values) {
  const bore_board_fit *fit = context;
  const bore_board_state *state = values;
  bore_board_state *moved = moved_values;
  for (size_t i = 0; i < fit->count; i++) {
    const bore_pose board = state->camera_from_board[i];
    moved->camera_from_board[i] = bore_pose_moved(board, step + 6 * i, board.translation);
  }
  const double *border = step + 6 * fit->count;
  for (size_t side = 0; side < 4; side++) {
    moved->margins_m[side] = state->margins_m[side] + border[MARGINS + side];
  }
  moved->scale = state->scale + border[SCALE];
  moved->camera_from_lidar = bore_pose_moved(state->camera_from_lidar, border + MOUNT,
                                             state->camera_from_lidar.translation);
}

bore_problem bore_board_problem(bore_board_fit *fit) {
  return (bore_problem){.size = 6 * fit->count + BORDER,
                        .state_bytes = sizeof(bore_board_state) + fit->count * sizeof(bore_pose),
                        .context = fit,
                        .linearize = linearize,
                        .retract = retract,
                        .max_steps = 20,
                        .least_gain = 1e-6,
                        .chain = {.blocks = fit->count, .block_size = 6},
                        .first_damping = 1e-8};
}

// Gives each rim the side that it is furthest out of, and a deviation that grows with its error, as
// under Cauchy's loss: a hand on the edge then counts for little. `slack_m` allows for the start.
static void cast_roles(const bore_board_fit *fit, const bore_board_state *state, size_t index,
                       double slack_m) {
  const bore_panel *panel = fit->sightings[index]->panel;
  bore_rim_role *roles = fit->roles[index];
  double weights[4] = {0}, heaviest[4] = {0};
  for (size_t i = 0; i < panel->rim_count; i++) {
    const bore_vec3 step_m =
        bore_mat3_apply(state->camera_from_lidar.rotation, panel->rims[i].step_m);
    double error_m = -INFINITY, across_m = 0;
    for (uint8_t side = 0; side < 4; side++) {
      const residual error = rim_residual(fit, state, index, &panel->rims[i], side);
      if (error.value <= error_m) continue;
      error_m = error.value;
      across_m = bore_dot(error.by_shift, step_m);
      roles[i].side = side;
    }
    const double sigma_m = hypot(across_m / sqrt(12), EDGE_SIGMA_M + slack_m);
    const bool crosses = across_m > 0.25 * bore_norm(step_m);
    roles[i].sigma_m = crosses ? hypot(sigma_m, error_m / 3) : INFINITY;
    const double weight = 1 / (roles[i].sigma_m * roles[i].sigma_m);
    weights[roles[i].side] += weight;
    heaviest[roles[i].side] = fmax(heaviest[roles[i].side], weight);
  }
  for (size_t i = 0; i < panel->rim_count; i++) {
    const size_t side = roles[i].side;
    roles[i].sigma_m *= sqrt(fmax(weights[side] / (INDEPENDENT_RIMS * heaviest[side]), 1));
  }
}

bool bore_board_fit_solve(bore_board_fit *fit, bore_arena *arena, bore_board_state *state) {
  for (size_t i = 0; i < fit->count; i++) {
    state->camera_from_board[i] = fit->sightings[i]->camera_from_board;
  }
  for (size_t side = 0; side < 4; side++) state->margins_m[side] = 0.05 * fit->size_m.x;
  state->scale = 1;
  const bore_problem problem = bore_board_problem(fit);
  for (int round = 0; round < ROUNDS; round++) {
    const double slack_m = round < ROUNDS - 2 ? ldexp(0.04 * fit->size_m.x, -2 * round) : 0;
    for (size_t i = 0; i < fit->count; i++) cast_roles(fit, state, i, slack_m);
    if (!bore_minimize(&problem, arena, state)) return false;
  }
  return true;
}

double bore_board_misfit(const bore_board_fit *fit, const bore_board_state *state, size_t index) {
  residual errors[3];
  plane_residuals(&state->camera_from_lidar, &state->camera_from_board[index],
                  &fit->sightings[index]->panel->plane, errors);
  double misfit = camera_cost(fit, state, index).cost;
  for (size_t k = 0; k < 3; k++) misfit += errors[k].value * errors[k].value;
  return misfit;
}
