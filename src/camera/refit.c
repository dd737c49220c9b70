// Fits one lens to another, on a grid over the image.
#include <math.h>
#include <string.h>

#include "base/status.h"
#include "solve/minimize.h"

#include <boresight/camera.h>

enum { GRID = 41, SKEW = 4 };

typedef struct {
  bore_vec3 ray;
  bore_vec2 pixel;
} sample;

typedef struct {
  sample *samples;
  size_t count;
} refit_problem;

// The unknowns are the intrinsics without the skew.
static size_t unknown_count(const bore_camera *camera) {
  return SKEW + camera->distortion_count;
}

static void linearize(void *context, const void *state, bore_normal_equations *equations) {
  const refit_problem *problem = context;
  const bore_camera *camera = state;
  const size_t size = unknown_count(camera);
  equations->cost = 0;
  memset(equations->gradient, 0, size * sizeof(double));
  memset(equations->information, 0, size * size * sizeof(double));
  for (const sample *at = problem->samples; at < problem->samples + problem->count; at++) {
    bore_vec2 pixel;
    double slopes[2][BORE_MAX_INTRINSICS];
    if (!bore_camera_linearize(camera, at->ray, &pixel, NULL, slopes)) continue;
    const double miss[2] = {pixel.x - at->pixel.x, pixel.y - at->pixel.y};
    for (int axis = 0; axis < 2; axis++) {
      double *slope = slopes[axis];
      memmove(slope + SKEW, slope + SKEW + 1, camera->distortion_count * sizeof *slope);
      equations->cost += miss[axis] * miss[axis];
      for (size_t i = 0; i < size; i++) {
        equations->gradient[i] += slope[i] * miss[axis];
        for (size_t j = 0; j <= i; j++) equations->information[i * size + j] += slope[i] * slope[j];
      }
    }
  }
}

static void retract(void *context, const void *state, const double *step, void *moved) {
  (void)context;
  bore_camera camera = *(const bore_camera *)state;
  camera.fx += step[0];
  camera.fy += step[1];
  camera.cx += step[2];
  camera.cy += step[3];
  for (size_t i = 0; i < camera.distortion_count; i++) camera.distortion[i] += step[SKEW + i];
  memcpy(moved, &camera, sizeof camera);
}

// An image of unknown size is taken as centred on the axis.
static size_t sample_image(const bore_camera *camera, sample *samples) {
  const double right = camera->width ? (double)camera->width - 1 : 2 * camera->cx;
  const double bottom = camera->height ? (double)camera->height - 1 : 2 * camera->cy;
  size_t count = 0;
  for (int row = 0; row < GRID; row++) {
    for (int column = 0; column < GRID; column++) {
      sample *next = &samples[count];
      next->pixel = (bore_vec2){right * column / (GRID - 1), bottom * row / (GRID - 1)};
      count += bore_camera_unproject(camera, next->pixel, &next->ray);
    }
  }
  return count;
}

// The camera itself if it has this lens, and else the lens with no distortion.
static bore_camera first_guess(const bore_camera *camera, bore_lens lens, size_t count) {
  static const double undistorted[][2] = {
      [BORE_LENS_MEI] = {1, 0}, [BORE_LENS_EUCM] = {0.5, 1}, [BORE_LENS_DOUBLE_SPHERE] = {0, 0.5}};
  bore_camera guess = *camera;
  guess.lens = lens;
  guess.skew = 0;
  guess.distortion_count = count;
  for (size_t i = 0; i < BORE_MAX_DISTORTION; i++) {
    const bool keeps = lens == camera->lens && count >= camera->distortion_count;
    if (!keeps) guess.distortion[i] = i < 2 && bore_lens_name(lens) ? undistorted[lens][i] : 0;
  }
  return guess;
}

static void match_focal_length(const bore_camera *camera, bore_camera *guess) {
  const bore_vec2 wanted = bore_camera_central_focal_px(camera);
  const bore_vec2 found = bore_camera_central_focal_px(guess);
  guess->fx *= wanted.x / found.x;
  guess->fy *= wanted.y / found.y;
}

static void measure(const refit_problem *problem, bore_refit *result) {
  size_t count = 0;
  double sum_px2 = 0;
  for (const sample *at = problem->samples; at < problem->samples + problem->count; at++) {
    bore_vec2 pixel;
    if (!bore_camera_project(&result->camera, at->ray, &pixel, NULL)) continue;
    const double miss_px = hypot(pixel.x - at->pixel.x, pixel.y - at->pixel.y);
    result->max_px = fmax(result->max_px, miss_px);
    sum_px2 += miss_px * miss_px;
    count++;
  }
  result->rms_px = count ? sqrt(sum_px2 / (double)count) : 0;
  result->lost_share = 1 - (double)count / (double)problem->count;
}

static bore_status fit(const bore_camera *camera, bore_arena *arena, bore_refit *result,
                       bore_reason *reason) {
  const double widest_pinhole_rad = 1.4;  // Beyond it, a few rays would outweigh all the others.
  refit_problem problem = {.samples = BORE_NEW(arena, sample, (size_t)GRID * GRID)};
  if (!problem.samples) return BORE_NO_MEMORY;
  problem.count = sample_image(camera, problem.samples);
  if (problem.count < GRID) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "the lens is valid on almost none of its image; check the image's size");
  }

  // The valid region stays that of the first guess, so that the same samples count at every step.
  bore_camera *fitted = &result->camera;
  if (fitted->lens == BORE_LENS_PINHOLE) fitted->max_angle_rad = widest_pinhole_rad;
  bore_status status = bore_camera_prepare(fitted, reason);
  if (status != BORE_OK) return status;
  match_focal_length(camera, fitted);
  const bore_problem least_squares = {.size = unknown_count(fitted),
                                      .state_bytes = sizeof *fitted,
                                      .context = &problem,
                                      .linearize = linearize,
                                      .retract = retract,
                                      .max_steps = 100,
                                      .least_gain = 1e-9};
  if (!bore_minimize(&least_squares, arena, fitted)) return BORE_NO_MEMORY;
  fitted->max_angle_rad = camera->max_angle_rad;
  status = bore_camera_prepare(fitted, reason);
  if (status == BORE_OK) measure(&problem, result);
  return status;
}

bore_status bore_camera_refit(const bore_camera *camera, bore_lens lens, size_t distortion_count,
                              bore_refit *result, bore_reason *reason) {
  bore_status status = bore_camera_check(camera, reason);
  if (status != BORE_OK) return status;
  *result = (bore_refit){.camera = first_guess(camera, lens, distortion_count)};
  bore_arena arena = {0};
  status = fit(camera, &arena, result, reason);
  bore_arena_free(&arena);
  if (status == BORE_NO_MEMORY) bore_fail(reason, status, "there is no memory to refit the lens");
  return status;
}
