#include "calib/mount/lens_error.h"

#include <boresight/calibrate_cameras.h>
#include <string.h>

#include "base/sizes.h"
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

// The normal equations of the pixels, with a gradient for a unit of error in each intrinsic.
typedef struct {
  bore_step_matrix information;
  double gradients[BORE_MAX_INTRINSICS][SIZE];
} lens_sums;

static bool is_in_image(const bore_camera *camera, bore_vec2 pixel) {
  return camera->width == 0 || (pixel.x >= 0 && pixel.x <= (double)camera->width && pixel.y >= 0 &&
                                pixel.y <= (double)camera->height);
}

static void add_corner(const bore_camera *camera, bore_vec3 origin_m, bore_vec3 lever_m,
                       double pose_by_step[SIZE][6], lens_sums *sums) {
  bore_vec2 pixel;
  double by_point[2][3], by_intrinsics[2][BORE_MAX_INTRINSICS] = {0};
  if (!bore_camera_linearize(camera, bore_add(origin_m, lever_m), &pixel, by_point,
                             by_intrinsics) ||
      !is_in_image(camera, pixel)) {
    return;
  }
  bore_loop_rows rows = {0};  // Its first two channels are the pixel's.
  for (int i = 0; i < SIZE; i++) {
    const bore_vec3 swing = bore_cross(bore_vec3_from(pose_by_step[i] + 3), lever_m);
    const bore_vec3 move = bore_add(bore_vec3_from(pose_by_step[i]), swing);
    for (int axis = 0; axis < 2; axis++) {
      rows.by_step[i][axis] = bore_dot(bore_vec3_from(by_point[axis]), move);
      for (size_t k = 0; k < BORE_MAX_INTRINSICS; k++) {
        sums->gradients[k][i] += rows.by_step[i][axis] * by_intrinsics[axis][k];
      }
    }
  }
  bore_step_matrix_add(&sums->information, 1, &rows);
}

static void add_view(const bore_board_views *views, const bore_loop *loop,
                     const bore_mount_state *state, lens_sums *sums) {
  const bore_pose camera_from_board = bore_loop_predict(loop, state);
  double pose_by_step[SIZE][6];
  bore_loop_prediction_slopes(loop, state, pose_by_step);
  const size_t count = bore_board_corner_count(views->board);
  const size_t stride = bore_divide_up(count, MOST_CORNERS);
  for (size_t id = loop->row % stride; id < count; id += stride) {
    const bore_vec3 corner_m = bore_scale(state->scale, bore_board_corner(views->board, id));
    add_corner(views->camera, camera_from_board.translation,
               bore_mat3_apply(camera_from_board.rotation, corner_m), pose_by_step, sums);
  }
}

void bore_mount_allow_for_lens(const bore_board_views *views,
                               const bore_intrinsics_covariance *lens, const bore_loops *sample,
                               const bore_mount_fit *fit, bore_mat6 *covariance) {
  if (!(lens->m[0][0] > 0)) return;
  lens_sums sums = {0};
  for (size_t i = 0; i < sample->count; i++) add_view(views, &sample->at[i], &fit->state, &sums);
  bore_step_matrix_mirror(&sums.information);
  bore_lens_slopes slopes;
  for (size_t k = 0; k < BORE_MAX_INTRINSICS; k++) {
    double step[SIZE];
    bore_mount_solve(sample, fit, &sums.information, sums.gradients[k], step);
    memcpy(slopes.by_intrinsic[k], step + BORE_STEP_MOUNT, sizeof slopes.by_intrinsic[k]);
  }
  bore_add_lens_doubt(covariance, &slopes, lens);
}
