#include "calib/mount/lens_error.h"

#include <boresight/calibrate_cameras.h>
#include <string.h>

#include "base/sizes.h"
#include "math/cholesky.h"
#include "math/mat6.h"
#include "rig/lens_doubt.h"

enum { SIZE = BORE_STEP_SIZE, MOST_CORNERS = 30, MOST_VIEWS = 20 };

// A model whose fx and fy are the focal lengths at the centre, and that can stand for the lens.
static bore_model model_like(const bore_camera *camera) {
  if (camera->lens != BORE_LENS_PINHOLE) return BORE_MODEL_KANNALA_BRANDT;
  return camera->distortion_count > 5 ? BORE_MODEL_RATIONAL : BORE_MODEL_PINHOLE;
}

// An image of unknown size is taken as centred on the axis, unless corners lie beyond that.
static bore_camera_setup setup_like(const bore_camera *camera, const bore_view *views,
                                    size_t count) {
  if (camera->width) return (bore_camera_setup){.width = camera->width, .height = camera->height};
  bore_vec2 size_px = {fmax(2 * camera->cx, 0), fmax(2 * camera->cy, 0)};
  for (const bore_view *view = views; view < views + count; view++) {
    for (size_t n = 0; n < view->count; n++) {
      size_px = (bore_vec2){fmax(size_px.x, view->pixels[n].x), fmax(size_px.y, view->pixels[n].y)};
    }
  }
  return (bore_camera_setup){.width = (size_t)fmin(size_px.x, 1e6),
                             .height = (size_t)fmin(size_px.y, 1e6)};
}

static void compare(const bore_camera *given, const bore_calibrated_camera *found,
                    double change_px[4]) {
  const double clear_sigmas = 4;
  double changes[4];
  bore_change_between_lenses(given, &found->camera, changes);
  const bore_vec2 focal_px = bore_camera_central_focal_px(given);
  const double in_found_px[4] = {focal_px.x / given->fx, focal_px.y / given->fy, 1, 1};
  for (size_t i = 0; i < 4; i++) {
    if (fabs(changes[i]) * in_found_px[i] > clear_sigmas * found->sigmas[i])
      memcpy(change_px, changes, sizeof changes);
  }
}

bool bore_find_lens_change(const bore_board_views *views, bore_work *work, double change_px[4]) {
  memset(change_px, 0, sizeof(double[4]));
  size_t seen = 0, count = 0;
  for (size_t v = 0; v < views->count; v++) seen += views->views[v].count > 0;
  bore_view sample[MOST_VIEWS];
  for (size_t v = 0, rank = 0; v < views->count; v++) {
    if (views->views[v].count == 0 || rank++ * MOST_VIEWS < count * seen) continue;
    sample[count] = views->views[v];
    sample[count].camera = 0;
    sample[count++].instant = rank;
  }
  const bore_camera_setup setup = setup_like(views->camera, sample, count);
  const bore_camera_views input = {views->board, &setup, 1, sample, count};
  bore_calibrate_cameras_options options = {model_like(views->camera), .compute = work->compute};
  options.compute.workspace = NULL;  // This call is using it.
  bore_calibrate_cameras_result anew;
  const bore_status status = bore_calibrate_cameras(&input, &options, &anew);
  if (status == BORE_OK) compare(views->camera, anew.cameras, change_px);
  bore_calibrate_cameras_release(&anew);
  work->cancelled |= status == BORE_CANCELLED;
  work->arena->exhausted |= status == BORE_NO_MEMORY;
  return bore_work_continues(work);
}

// The normal equations of a view's pixels, over a shift of the board and a turn about its origin,
// with a gradient for a unit of error in each intrinsic.
typedef struct {
  bore_mat6 information;
  double gradients[BORE_MAX_INTRINSICS][6];
} view_sums;

static bool is_in_image(const bore_camera *camera, bore_vec2 pixel) {
  return camera->width == 0 || (pixel.x >= 0 && pixel.x <= (double)camera->width && pixel.y >= 0 &&
                                pixel.y <= (double)camera->height);
}

static void add_corner(const bore_camera *camera, bore_vec3 origin_m, bore_vec3 lever_m,
                       view_sums *sums) {
  bore_vec2 pixel;
  double by_point[2][3], by_intrinsics[2][BORE_MAX_INTRINSICS] = {0};
  if (!bore_camera_linearize(camera, bore_add(origin_m, lever_m), &pixel, by_point,
                             by_intrinsics) ||
      !is_in_image(camera, pixel)) {
    return;
  }
  for (int axis = 0; axis < 2; axis++) {
    double by_motion[6];
    bore_vec3_to(bore_vec3_from(by_point[axis]), by_motion);
    bore_vec3_to(bore_cross(lever_m, bore_vec3_from(by_point[axis])), by_motion + 3);
    bore_mat6_add_outer(&sums->information, 1, by_motion);
    for (size_t k = 0; k < BORE_MAX_INTRINSICS; k++) {
      for (int i = 0; i < 6; i++) sums->gradients[k][i] += by_motion[i] * by_intrinsics[axis][k];
    }
  }
}

static view_sums sum_view(const bore_board_views *views, const bore_loop *loop,
                          const bore_mount_state *state) {
  bore_camera camera = *views->camera;
  if (camera.distortion_count == 0) camera.distortion_count = 4;  // Terms at zero can be wrong too.
  const bore_pose camera_from_board = bore_loop_predict(loop, state);
  const size_t count = bore_board_corner_count(views->board);
  const size_t stride = bore_divide_up(count, MOST_CORNERS);
  view_sums sums = {0};
  for (size_t id = loop->row % stride; id < count; id += stride) {
    const bore_vec3 corner_m = bore_scale(state->scale, bore_board_corner(views->board, id));
    add_corner(&camera, camera_from_board.translation,
               bore_mat3_apply(camera_from_board.rotation, corner_m), &sums);
  }
  return sums;
}

static double dot(size_t count, const double *a, const double *b) {
  double sum = 0;
  for (size_t i = 0; i < count; i++) sum += a[i] * b[i];
  return sum;
}

// The ways in which a poor lens errs, each by its usual size, as changes of the intrinsics.
enum { FOCAL, CENTRE_X, CENTRE_Y, BULGE, FLAWS };

typedef struct {
  double changes[FLAWS][BORE_MAX_INTRINSICS];
} lens_flaws;

static lens_flaws flaws_of(const bore_camera *camera) {
  return (lens_flaws){{[FOCAL] = {0.01 * camera->fx, 0.01 * camera->fy},
                       [CENTRE_X] = {[2] = 0.005 * camera->fx},
                       [CENTRE_Y] = {[3] = 0.005 * camera->fy},
                       [BULGE] = {[5] = 0.01}}};
}

// The normal equations of the loops' gaps over the flaws, and what joins those to the state.
typedef struct {
  double information[FLAWS][FLAWS], gradient[FLAWS], coupling[FLAWS][SIZE];
} flaw_sums;

// A flaw moves the pose that the corners give, and with it the gap.
static void add_loop(const bore_board_views *views, const bore_loops *loops, const bore_loop *loop,
                     const bore_mount_fit *fit, flaw_sums *sums) {
  const double small = 1e-3;
  const lens_flaws flaws = flaws_of(views->camera);
  view_sums view = sum_view(views, loop, &fit->state);
  if (!bore_cholesky_factor(6, (double *)view.information.m)) return;
  bore_loop_rows rows;
  const double weight =
      bore_loop_weight(bore_loop_linearize(loops, loop, &fit->state, &fit->noise, &rows));
  double by_flaw[FLAWS][6];
  for (int f = 0; f < FLAWS; f++) {
    double motion[6] = {0};
    for (size_t k = 0; k < BORE_MAX_INTRINSICS; k++) {
      for (int i = 0; i < 6; i++) motion[i] -= small * flaws.changes[f][k] * view.gradients[k][i];
    }
    bore_cholesky_solve(6, (double *)view.information.m, motion);
    for (int i = 0; i < 3; i++) motion[i] /= fit->state.scale;
    bore_loop flawed = *loop;
    const bore_pose sight = loop->sensor_from_target;
    flawed.sensor_from_target = bore_pose_moved(sight, motion, sight.translation);
    bore_loop_gap(loops, &flawed, &fit->state, &fit->noise, by_flaw[f]);
    for (int i = 0; i < 6; i++) by_flaw[f][i] = (by_flaw[f][i] - rows.gap[i]) / small;
  }
  for (int f = 0; f < FLAWS; f++) {
    sums->gradient[f] += weight * dot(6, by_flaw[f], rows.gap);
    for (int g = 0; g < FLAWS; g++)
      sums->information[f][g] += weight * dot(6, by_flaw[f], by_flaw[g]);
    for (int i = 0; i < SIZE; i++)
      sums->coupling[f][i] += weight * dot(6, by_flaw[f], rows.by_step[i]);
  }
}

// What is left once the state has followed the flaws, with their usual sizes as a prior.
static flaw_sums weigh_flaws(const bore_board_views *views, const bore_loops *sample,
                             const bore_mount_fit *fit) {
  flaw_sums sums = {0};
  for (size_t i = 0; i < sample->count; i++) add_loop(views, sample, sample->at + i, fit, &sums);
  const bore_mount_sums state = bore_mount_sum(sample, 0, sample->count, fit);
  const double trust = 1 / (BORE_MOUNT_WEIGHTING * bore_few_residuals_factor(fit->noise_freedom));
  for (int f = 0; f < FLAWS; f++) {
    double step[SIZE];
    bore_mount_solve(sample, fit, &state.information, sums.coupling[f], step);
    sums.gradient[f] = trust * (sums.gradient[f] + dot(SIZE, step, state.gradient));
    for (int g = 0; g < FLAWS; g++) {
      const double left = sums.information[f][g] + dot(SIZE, step, sums.coupling[g]);
      sums.information[f][g] = trust * left + (f == g);
    }
  }
  return sums;
}

// What the gaps say if the lens has the first few flaws and no others.
typedef struct {
  double log_odds;  // Against a lens with none.
  double sizes[FLAWS], spread[FLAWS][FLAWS];
} finding;

static finding suppose(const flaw_sums *sums, size_t count) {
  double factor[FLAWS][FLAWS] = {0};
  for (size_t f = 0; f < FLAWS; f++) {
    for (size_t g = 0; g <= f; g++) factor[f][g] = f < count ? sums->information[f][g] : f == g;
  }
  finding found = {0};
  if (!bore_cholesky_factor(FLAWS, (double *)factor)) return (finding){.log_odds = -INFINITY};
  bore_cholesky_invert(FLAWS, (double *)factor, (double *)found.spread);
  for (size_t f = count; f < FLAWS; f++) found.spread[f][f] = 0;
  for (size_t f = 0; f < count; f++) {
    found.sizes[f] = -dot(FLAWS, found.spread[f], sums->gradient);
    found.log_odds -= found.sizes[f] * sums->gradient[f] / 2 + log(factor[f][f]);
  }
  return found;
}

static void add_finding(const finding *found, double chance, const lens_flaws *flaws,
                        bore_intrinsics_covariance *lens) {
  for (int f = 0; f < FLAWS; f++) {
    for (int g = 0; g < FLAWS; g++) {
      const double moment = chance * (found->spread[f][g] + found->sizes[f] * found->sizes[g]);
      for (size_t k = 0; k < BORE_MAX_INTRINSICS; k++) {
        for (size_t l = 0; l < BORE_MAX_INTRINSICS; l++) {
          lens->m[k][l] += moment * flaws->changes[f][k] * flaws->changes[g][l];
        }
      }
    }
  }
}

// The lens is as good as it says, or was focused anew, or was calibrated poorly, and the gaps give
// the odds of each. So where they pin the lens down and find nothing, little is added.
double bore_mount_doubt_lens(const bore_board_views *views, const bore_loops *sample,
                             const bore_mount_fit *fit, bore_intrinsics_covariance *lens) {
  const double clear_sigmas = 4;
  const lens_flaws flaws = flaws_of(views->camera);
  const flaw_sums sums = weigh_flaws(views, sample, fit);
  const finding refocused = suppose(&sums, 1), poor = suppose(&sums, FLAWS);
  const double sound = lens->m[0][0] > 0 ? log(100) : 0;  // One that knows its errors is believed.
  const double top = fmax(sound, fmax(refocused.log_odds, poor.log_odds));
  const double odds[3] = {exp(refocused.log_odds - top), exp(poor.log_odds - top),
                          exp(sound - top)};
  const double total = odds[0] + odds[1] + odds[2];
  add_finding(&refocused, odds[0] / total, &flaws, lens);
  add_finding(&poor, odds[1] / total, &flaws, lens);
  const finding *likelier = odds[0] > odds[1] ? &refocused : &poor;
  const double focal = likelier->sizes[FOCAL];
  const bool is_clear = fabs(focal) > clear_sigmas * sqrt(likelier->spread[FOCAL][FOCAL]);
  return is_clear ? focal * flaws.changes[FOCAL][0] : 0;
}

void bore_mount_allow_for_lens(const bore_board_views *views,
                               const bore_intrinsics_covariance *lens, const bore_loops *sample,
                               const bore_mount_fit *fit, bore_mat6 *covariance) {
  bore_step_matrix information = {0};
  double gradients[BORE_MAX_INTRINSICS][SIZE] = {0};
  for (const bore_loop *loop = sample->at; loop < sample->at + sample->count; loop++) {
    const view_sums view = sum_view(views, loop, &fit->state);
    double by_step[SIZE][6];
    bore_loop_prediction_slopes(loop, &fit->state, by_step);
    for (int i = 0; i < SIZE; i++) {
      double weighted[6];
      bore_mat6_apply(&view.information, by_step[i], weighted);
      for (int j = 0; j < SIZE; j++) information.m[i][j] += dot(6, weighted, by_step[j]);
      for (size_t k = 0; k < BORE_MAX_INTRINSICS; k++) {
        gradients[k][i] += dot(6, by_step[i], view.gradients[k]);
      }
    }
  }
  bore_lens_slopes slopes;
  for (size_t k = 0; k < BORE_MAX_INTRINSICS; k++) {
    double step[SIZE];
    bore_mount_solve(sample, fit, &information, gradients[k], step);
    memcpy(slopes.by_intrinsic[k], step + BORE_STEP_MOUNT, sizeof slopes.by_intrinsic[k]);
  }
  bore_add_lens_doubt(covariance, &slopes, lens);
}
