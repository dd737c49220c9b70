#include "pose/triangulate/audit.h"

#include <string.h>

#include "base/random.h"
#include "base/sizes.h"
#include "base/status.h"
#include "math/pose.h"
#include "math/quantile.h"
#include "math/vec2.h"
#include "pose/placed.h"
#include "pose/rows.h"

enum { SAMPLE = 256, ENOUGH_POINTS = 8, MAX_ROUNDS = 12 };

static const double USUAL_NOISE_PX = 0.5;
static const double HARMLESS_PX = 0.25;  // No camera is blamed for less.
static const double STATED_SIGMAS = 4;
static const double WILD_ANGLE = 0.0125;  // A noise of so many radians is no noise.

typedef struct {
  bore_eyes eyes;
  double pixel;  // See bore_usual_pixel().
  double stated_px;
  bore_sensor_verdict *verdicts;
  size_t count;
  bore_vec2 *pixels, *trial_pixels;
  bool *rejected, *trial_rejected;
  bore_triangulated *points;
  bore_meeting *meetings;
} sample;

// One from each run of the points, since a fixed stride could fall in step with the data.
static bool take_sample(bore_work *work, const bore_point_views *views, sample *some) {
  const size_t width = some->eyes.count, runs = bore_min_size(views->count, SAMPLE);
  some->pixels = BORE_NEW(work->arena, bore_vec2, runs * width);
  some->trial_pixels = BORE_NEW(work->arena, bore_vec2, runs * width);
  some->rejected = BORE_NEW(work->arena, bool, runs *width);
  some->trial_rejected = BORE_NEW(work->arena, bool, runs *width);
  some->points = BORE_NEW(work->arena, bore_triangulated, runs);
  some->meetings = BORE_NEW(work->arena, bore_meeting, runs);
  if (!bore_work_continues(work)) return false;
  bore_random random = {0};
  for (size_t i = 0; i < runs; i++) {
    const size_t begin = i * views->count / runs, end = (i + 1) * views->count / runs;
    const size_t row = begin + bore_random_index(&random, end - begin);
    memcpy(some->pixels + i * width, views->pixels + row * width, width * sizeof(bore_vec2));
  }
  some->count = runs;
  return true;
}

typedef struct {
  size_t placed, missed;
  double squares, freedom;
} residuals;

static residuals settle_sample(sample *some) {
  bore_start_points(&some->eyes, some->verdicts, some->pixels, some->count, some->rejected);
  bore_settle_points(&some->eyes, some->pixels, some->rejected, some->count, some->points);
  residuals sums = {0};
  for (size_t i = 0; i < some->count; i++) {
    const bore_triangulated *point = &some->points[i];
    sums.missed += point->status == BORE_POINT_INCONSISTENT;
    if (point->status != BORE_POINT_OK) continue;
    sums.placed++;
    sums.squares += point->views * point->rmse_px * point->rmse_px;
    sums.freedom += 2 * point->views - 3;
  }
  return sums;
}

// A few residuals may be tiny by luck, so the usual noise counts too, and fades as they grow.
static double noise_of(const sample *some, residuals sums, double given_px) {
  const double most = sums.freedom + 5 * sqrt(sums.freedom) + 5;
  if (sums.squares < given_px * given_px * most) return given_px;
  const double usual_px = USUAL_NOISE_PX * some->pixel;
  const double prior = 100 / (25 + sums.freedom * sums.freedom), freedom = sums.freedom + prior;
  return sqrt((sums.squares + prior * usual_px * usual_px) / freedom * (1 + 4 / freedom));
}

static void expect(sample *some, double noise_px) {
  bore_eyes_expect(&some->eyes, hypot(noise_px, some->stated_px));
  some->eyes.noise_px = noise_px;
}

// The threshold grows from below, so that wrong views never get a say.
static void learn_noise(sample *some, double given_px) {
  const double first_px = some->count < ENOUGH_POINTS ? 2 * USUAL_NOISE_PX : USUAL_NOISE_PX;
  expect(some, given_px > 0 ? given_px : first_px * some->pixel);
  for (int round = 0; round < MAX_ROUNDS; round++) {
    const double threshold_px = some->eyes.threshold_px;
    const residuals sums = settle_sample(some);
    // Under a threshold that had to grow so far, no range is sure any more.
    if (round > 0 && sums.placed + sums.missed == 0) return;
    const bool is_too_tight = sums.missed >= ENOUGH_POINTS && sums.missed > 2 * sums.placed;
    expect(some, is_too_tight ? threshold_px / 2 : noise_of(some, sums, given_px));
    if (sums.placed + sums.missed < ENOUGH_POINTS) some->eyes.threshold_px = threshold_px;
    if (some->eyes.threshold_px < 1.03 * threshold_px) return;
  }
}

// The variance of a coordinate, if this point's squares were the median of their chi-square.
static double variance_by(double squares, uint32_t views) {
  const double freedom = 2.0 * views - 3;
  return fmin(squares / (freedom - 2.0 / 3 + 0.12 / freedom), INFINITY);
}

// The median variance of some of the points, when a camera is left out.
static double variance_without(const sample *some, const size_t *rows, size_t count,
                               size_t camera) {
  const size_t width = some->eyes.count;
  for (size_t i = 0; i < count; i++) {
    memcpy(some->trial_pixels + i * width, some->pixels + rows[i] * width,
           width * sizeof(bore_vec2));
    memcpy(some->trial_rejected + i * width, some->rejected + rows[i] * width, width);
    some->trial_rejected[i * width + camera] = true;
  }
  BORE_KERNEL(some->eyes.simd, bore_meet_rays)
  (&some->eyes, some->trial_pixels, some->trial_rejected, count, some->meetings);
  double variances[SAMPLE];
  for (size_t i = 0; i < count; i++) {
    variances[i] = variance_by(some->meetings[i].squares, some->meetings[i].views);
  }
  return bore_quantile(variances, count, 0.5);
}

// How the points that a camera shares with two others fit with it, and without it.
typedef struct {
  size_t camera;
  bool is_suspect;
  double with, without;
} hearing;

static hearing hear(const sample *some, size_t camera) {
  size_t rows[SAMPLE], count = 0;
  double variances[SAMPLE];
  for (size_t i = 0; i < some->count; i++) {
    const bore_triangulated *point = &some->points[i];
    const size_t cell = i * some->eyes.count + camera;
    if (!bore_is_seen(some->pixels[cell]) || point->views + some->rejected[cell] < 3) continue;
    const double squares = point->views * point->rmse_px * point->rmse_px;
    variances[count] = some->rejected[cell] ? INFINITY : variance_by(squares, point->views);
    rows[count++] = i;
  }
  hearing heard = {.camera = camera};
  if (count < ENOUGH_POINTS || some->verdicts[camera].is_wrong) return heard;
  heard.with = bore_quantile(variances, count, 0.5);
  if (sqrt(heard.with) < fmax(HARMLESS_PX * some->pixel, STATED_SIGMAS * some->stated_px))
    return heard;
  const bool is_outvoted = heard.with == INFINITY;
  heard.without = is_outvoted ? 0 : variance_without(some, rows, count, camera);
  heard.is_suspect = heard.with > 3 * exp(5 / sqrt((double)count)) * heard.without;
  return heard;
}

// The two suspects without which the rest fit best.
static void find_suspects(const sample *some, hearing suspects[2]) {
  suspects[0] = suspects[1] = (hearing){.without = INFINITY};
  for (size_t c = 0; c < some->eyes.count; c++) {
    const hearing heard = hear(some, c);
    if (!heard.is_suspect) continue;
    if (heard.without < suspects[1].without) suspects[1] = heard;
    if (heard.without >= suspects[0].without) continue;
    suspects[1] = suspects[0];
    suspects[0] = heard;
  }
}

// Whether a camera's residuals all point one way, as noise does not.
static bool is_biased(const sample *some, size_t camera) {
  const bore_placed_camera *placed = &some->eyes.cameras[camera];
  bore_vec2 sum = {0};
  double count = 0, squares = 0;
  for (size_t i = 0; i < some->count; i++) {
    const size_t cell = i * some->eyes.count + camera;
    const bore_vec3 seen = bore_transform(&placed->camera_from_first, some->points[i].position_m);
    bore_vec2 image;
    bore_camera_project(&placed->sensor->camera, seen, &image, NULL);
    const bore_vec2 miss = bore_vec2_sub(some->pixels[cell], image);
    if (some->rejected[cell] || !bore_is_seen(miss)) continue;
    sum = bore_vec2_add(sum, 1, miss);
    squares += miss.x * miss.x + miss.y * miss.y;
    count++;
  }
  const double bias_px = bore_vec2_norm(sum) / count;
  return count >= ENOUGH_POINTS && bias_px > fmax(some->pixel, STATED_SIGMAS * some->stated_px) &&
         bias_px * bias_px > 0.7 * squares / count;
}

static bore_status check_fit(const sample *some, double given_px, bore_reason *reason) {
  const double noise_px = some->eyes.noise_px;
  if (noise_px <= given_px || noise_px < USUAL_NOISE_PX * some->pixel) return BORE_OK;
  bool is_unsound = noise_px > WILD_ANGLE * some->eyes.cameras->sensor->camera.fx;
  for (size_t c = 0; c < some->eyes.count; c++) is_unsound |= is_biased(some, c);
  if (!is_unsound) return BORE_OK;
  return bore_fail(reason, BORE_INCONSISTENT,
                   "the rays miss each other by about %.2g px, which does not look like noise; "
                   "check the cameras' order and the points' pairing, and calibrate the rig "
                   "again, or give that much as the noise",
                   noise_px);
}

static bool looks_normalized(const sample *some) {
  const bore_camera *camera = &some->eyes.cameras->sensor->camera;
  double farthest_px = 0;
  for (size_t i = 0; i < some->count * some->eyes.count; i++)
    farthest_px = fmax(farthest_px, bore_vec2_norm(some->pixels[i]));
  return farthest_px > 0 && farthest_px < 3 && camera->cx > 30;
}

bore_status bore_audit_cameras(bore_work *work, const bore_point_views *views, double given_px,
                               bore_eyes *eyes, bore_reason *reason) {
  sample some = {*eyes, bore_usual_pixel(&eyes->cameras->sensor->camera),
                 bore_stated_miss_px(eyes->cameras, eyes->count), .verdicts = views->cameras};
  if (!take_sample(work, views, &some)) return BORE_NO_MEMORY;
  if (looks_normalized(&some)) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "all views lie within 3 px of the image's corner, as normalized coordinates "
                     "would; give pixels");
  }
  while (bore_work_continues(work)) {
    learn_noise(&some, given_px);
    *eyes = some.eyes;
    hearing suspects[2];
    find_suspects(&some, suspects);
    if (!suspects[0].is_suspect) return check_fit(&some, given_px, reason);
    if (suspects[1].without < 3 * suspects[0].without) {
      return bore_fail(reason, BORE_INCONSISTENT,
                       "the cameras disagree by %.2g px, and leaving out %s or %s mends that "
                       "equally well; one of them has moved, so calibrate the rig again",
                       sqrt(suspects[0].with), some.verdicts[suspects[0].camera].name,
                       some.verdicts[suspects[1].camera].name);
    }
    some.verdicts[suspects[0].camera].is_wrong = true;
  }
  return BORE_NO_MEMORY;
}
