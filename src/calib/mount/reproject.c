#include "calib/mount/reproject.h"

#include "math/loss.h"
#include "math/mat6.h"

// The normal equations of one view, over a shift of its target and a turn about the target's
// origin, both along the camera's axes.
typedef struct {
  double cost, squares;
  size_t corners;
  double gradient[6];
  bore_mat6 information;
} view_sums;

// The scale is the board's, so that the pixels see only the translation over the scale.
static view_sums sum_view(const bore_pixel_task *task, const bore_loop *loop,
                          const bore_mount_state *state) {
  const bore_view *view = &task->views->views[loop->row];
  const bore_pose camera_from_board = bore_loop_predict(loop, state);
  const double loss = task->loss_px * task->loss_px;
  view_sums sums = {0};
  for (size_t i = 0; i < view->count; i++) {
    const bore_vec3 corner = bore_board_corner(task->views->board, view->ids[i]);
    const bore_vec3 lever =
        bore_mat3_apply(camera_from_board.rotation, bore_scale(state->scale, corner));
    bore_vec2 pixel;
    double by_point[2][3];
    bore_camera_project(task->views->camera, bore_add(camera_from_board.translation, lever), &pixel,
                        by_point);
    const double error[2] = {pixel.x - view->pixels[i].x, pixel.y - view->pixels[i].y};
    const double square = error[0] * error[0] + error[1] * error[1];
    const bore_loss robust = bore_cauchy(fmin(square, 1e8), loss);  // Out of sight costs the most.
    sums.cost += robust.cost;
    if (isnan(square)) continue;
    sums.squares += square;
    sums.corners++;
    const double weight = robust.weight;
    for (int axis = 0; axis < 2; axis++) {
      double by_motion[6];
      bore_vec3_to(bore_vec3_from(by_point[axis]), by_motion);
      bore_vec3_to(bore_cross(lever, bore_vec3_from(by_point[axis])), by_motion + 3);
      bore_mat6_add_outer(&sums.information, weight, by_motion);
      for (int k = 0; k < 6; k++) sums.gradient[k] += weight * error[axis] * by_motion[k];
    }
  }
  return sums;
}

static bool is_used(const bore_pixel_task *task, const bore_loop *loop) {
  const bore_mount_fit *fit = task->poses.fit;
  double gap[6];
  return !bore_loop_is_wrong(bore_loop_gap(task->poses.loops, loop, &fit->state, &fit->noise, gap));
}

static void add_view(const view_sums *view, double by_step[BORE_STEP_SIZE][6],
                     bore_mount_sums *sums) {
  sums->cost += view->cost;
  for (int i = 0; i < BORE_STEP_SIZE; i++) {
    double weighted[6];
    bore_mat6_apply(&view->information, by_step[i], weighted);
    for (int k = 0; k < 6; k++) {
      sums->gradient[i] += by_step[i][k] * view->gradient[k];
      for (int j = 0; j < BORE_STEP_SIZE; j++)
        sums->information.m[i][j] += weighted[k] * by_step[j][k];
    }
  }
}

static void linearize(void *context, const void *state, bore_normal_equations *equations) {
  const bore_pixel_task *task = context;
  const bore_loops *loops = task->poses.loops;
  bore_mount_sums sums = {0};
  for (size_t i = 0; i < loops->count; i++) {
    if (!is_used(task, &loops->at[i])) continue;
    const view_sums view = sum_view(task, &loops->at[i], state);
    double by_step[BORE_STEP_SIZE][6];
    bore_loop_prediction_slopes(&loops->at[i], state, by_step);
    add_view(&view, by_step, &sums);
  }
  bore_mount_write_equations(&task->poses, sums, equations);
}

bore_problem bore_pixel_problem(bore_pixel_task *task) {
  bore_problem problem = bore_mount_problem(&task->poses);  // Its context is the first member.
  problem.linearize = linearize;
  problem.least_gain = 1e-7;
  return problem;
}

static double rms_at(const bore_pixel_task *task, const bore_mount_state *state) {
  const bore_loops *loops = task->poses.loops;
  double squares = 0, corners = 0;
  for (size_t i = 0; i < loops->count; i++) {
    if (!is_used(task, &loops->at[i])) continue;
    const view_sums view = sum_view(task, &loops->at[i], state);
    squares += view.squares;
    corners += (double)view.corners;
  }
  return sqrt(squares / corners);
}

static bool fit_to(bore_pixel_task task, const bore_loops *loops, bore_arena *arena,
                   bore_mount_state *state) {
  task.poses.loops = loops;
  const bore_problem problem = bore_pixel_problem(&task);
  *state = task.poses.fit->state;
  return bore_minimize(&problem, arena, state);
}

// Fits every other view and tests on the rest, and then the other way round.
static bool hold_out(bore_pixel_task task, bore_arena *arena, double *rms_px) {
  const bore_loops *all = task.poses.loops;
  bore_loops halves[2] = {*all, *all};
  for (size_t half = 0; half < 2; half++) {
    halves[half].at = BORE_NEW(arena, bore_loop, all->count / 2 + 1);
    halves[half].count = 0;
  }
  if (arena->exhausted) return false;
  for (size_t i = 0; i < all->count; i++) halves[i % 2].at[halves[i % 2].count++] = all->at[i];
  *rms_px = 0;
  for (size_t half = 0; half < 2; half++) {
    bore_mount_state state;
    if (!fit_to(task, &halves[half], arena, &state)) return false;
    task.poses.loops = &halves[1 - half];
    *rms_px = hypot(*rms_px, rms_at(&task, &state) * sqrt(0.5));
  }
  return true;
}

bool bore_mount_reproject(const bore_board_views *views, const bore_loops *loops, bore_arena *arena,
                          const bore_mount_fit *fit, bore_reprojection *result) {
  bore_mount_fit timed = *fit;
  timed.fits_delay = false;  // The loops are paired at the offset that the poses gave.
  bore_pixel_task task = {{loops, &timed}, views, .loss_px = 1};
  result->start_rms_px = rms_at(&task, &fit->state);
  task.loss_px = 3 * fmax(result->start_rms_px, 0.01);
  if (!fit_to(task, loops, arena, &result->state)) return false;
  result->rms_px = rms_at(&task, &result->state);
  return hold_out(task, arena, &result->heldout_rms_px);
}
