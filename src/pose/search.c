#include "pose/search.h"

#include <string.h>

#include "base/random.h"
#include "base/sizes.h"
#include "camera/batch.h"
#include "math/pose.h"
#include "math/quantile.h"
#include "pose/fit.h"
#include "pose/p3p.h"
#include "solve/ransac.h"

// A square is binned by its exponent, from half a pixel to 2000. The last bin holds all beyond.
enum { FIRST_EXPONENT = -2, BINS = 26 };
enum { SPREAD_PAIRS = 24, POLISH_ROUNDS = 6 };

// Wrong pixels are often near misses. Ranking poses as if they lay no further off than this keeps
// a loose fit to all rows from beating a tight fit to the right ones.
static const double NEAR_MISS_PX = 120;

// A search does not end on a fit that is looser than this until it has looked for a tighter one.
static const double LOOSE_PX = 8;

static const double LEAST_EVIDENCE = 5;
static const double NO_MERIT = -1e9;  // Of a pose that is only better than none.

static double square_between(bore_vec2 a, bore_vec2 b) {
  return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y);
}

bool bore_pose_sample_init(bore_pixel_rows rows, double threshold_px, bore_pose_sample *sample) {
  const size_t count = rows.count, padded = bore_round_up(count, BORE_MAX_LANES);
  bore_arena *arena = rows.work->arena;
  *sample = (bore_pose_sample){.rows = rows, .decoys = rows, .threshold_px = threshold_px};
  sample->decoys.u = BORE_NEW(arena, double, padded);
  sample->decoys.v = BORE_NEW(arena, double, padded);
  sample->rays = BORE_NEW(arena, bore_vec3, count);
  sample->log_sets = BORE_NEW(arena, double, count + 1);
  bore_vec2 *pixels = BORE_NEW(arena, bore_vec2, count);
  if (!bore_work_continues(rows.work)) return false;

  for (size_t i = 0; i < count; i++) pixels[i] = bore_row_pixel(&rows, i);
  BORE_KERNEL(rows.work->simd, bore_unproject_rows)(rows.camera, pixels, count, sample->rays);
  bore_random random = {1};
  for (size_t i = 0; i < count; i++) {
    const size_t other = i + 1 + bore_random_index(&random, count - 1);
    const bore_vec2 decoy = pixels[other < count ? other : other - count];
    sample->decoys.u[i] = decoy.x;
    sample->decoys.v[i] = decoy.y;
  }
  for (size_t i = count; i < padded; i++) sample->decoys.u[i] = sample->decoys.v[i] = NAN;

  double log_sets = 0;
  for (size_t k = 0; 2 * k <= count; k++) {
    sample->log_sets[k] = sample->log_sets[count - k] = log_sets;
    log_sets += log((double)(count - k) / (double)(k + 1));
  }

  double squares[SPREAD_PAIRS];
  const size_t pairs = bore_min_size(count, SPREAD_PAIRS);
  for (size_t i = 0; i < pairs; i++) {
    const size_t row = i * count / pairs;
    squares[i] = square_between(pixels[row], bore_row_pixel(&sample->decoys, row));
  }
  const double pixel = bore_usual_pixel(rows.camera);
  // A high quantile looks past a cluster. For an even spread, this much of it is the median.
  sample->spread_px = 0.7 * sqrt(bore_quantile(squares, pairs, 0.8));
  sample->log_near_miss = 2 * log(fmax(LOOSE_PX, fmin(sample->spread_px / pixel, NEAR_MISS_PX)));
  return true;
}

static size_t bin_of(double square) {
  uint64_t bits;
  memcpy(&bits, &square, sizeof bits);
  const size_t first = 1022 + FIRST_EXPONENT;
  return bore_min_size(bore_max_size(bits >> 52, first) - first, BINS - 1);
}

// From the squares as they were measured. Three rows fit any pose, and so do not count.
static bore_pose_guess rate_squares(const bore_pose_sample *sample, const bore_pose *pose) {
  const bore_pixel_rows *rows = &sample->rows;
  const double pixel = bore_usual_pixel(rows->camera), per_square = 1 / (pixel * pixel);
  const double limit = sample->threshold_px * sample->threshold_px;
  uint32_t counts[4][BINS] = {0};  // Four sets, so that a row need not wait for the last.
  for (size_t i = 0; i < rows->count; i++) {
    counts[i % 4][bin_of(per_square * rows->squares[i])] += rows->squares[i] < limit;
  }
  bore_pose_guess best = {*pose, .merit = NO_MERIT};
  int best_exponent = FIRST_EXPONENT;
  size_t inliers = 0;
  for (int bin = 0; bin < BINS - 1; bin++) {
    inliers += counts[0][bin] + counts[1][bin] + counts[2][bin] + counts[3][bin];
    const int exponent = FIRST_EXPONENT + bin;
    const double surprise = sample->log_near_miss - M_LN2 * exponent;
    const double merit = ((double)inliers - 3) * surprise - sample->log_sets[inliers];
    if (inliers < 4 || merit <= best.merit) continue;
    best.merit = merit;
    best.inliers = inliers;
    best_exponent = exponent;
  }
  const double square = (double)(1 << (best_exponent - FIRST_EXPONENT)) / (1 << -FIRST_EXPONENT);
  best.radius_px = fmin(pixel * sqrt(square), sample->threshold_px);
  return best;
}

bore_pose_guess bore_pose_rate(const bore_pose_sample *sample, const bore_pose *pose) {
  bore_pixel_rows_measure(&sample->rows, pose, 0);
  return rate_squares(sample, pose);
}

// Poses that bring fewer than `least` rows anywhere near are not worth rating.
static bore_pose_guess try_triple(const bore_pose_sample *sample, const uint32_t triple[3],
                                  size_t least) {
  bore_vec3 points_m[3], rays[3];
  for (int i = 0; i < 3; i++) {
    points_m[i] = bore_row_point(&sample->rows, triple[i]);
    rays[i] = sample->rays[triple[i]];
  }
  bore_pose poses[4];
  const size_t count = bore_poses_of_triple(points_m, rays, poses);
  const double near_px = NEAR_MISS_PX / 5 * bore_usual_pixel(sample->rows.camera);
  bore_pose_guess best = {.merit = -INFINITY};
  for (size_t i = 0; i < count; i++) {
    if (bore_pixel_rows_measure(&sample->rows, &poses[i], near_px) < least) continue;
    const bore_pose_guess guess = rate_squares(sample, &poses[i]);
    if (guess.merit > best.merit) best = guess;
  }
  return best;
}

bore_pose_guess bore_pose_try(const bore_pose_sample *sample, const uint32_t triple[3]) {
  return try_triple(sample, triple, 0);
}

void bore_pose_polish(const bore_pose_sample *sample, bore_pose_guess *guess) {
  const bore_pixel_rows *rows = &sample->rows;
  bore_pixel_rows_measure(rows, &guess->pose, 0);
  for (int round = 0; round < POLISH_ROUNDS && guess->inliers > 0; round++) {
    const double reach_px = fmin(1.5 * guess->radius_px, sample->threshold_px);
    const bore_pixel_tally tally = bore_pixel_rows_weigh(rows, reach_px, INFINITY);
    if (round > 0 && tally.changes == 0) return;
    bore_pose pose = guess->pose;
    bore_reprojection reprojection = {rows, bore_pivot_of(rows, &pose)};
    bore_problem problem = bore_reprojection_problem(&reprojection);
    problem.max_steps = 4;
    problem.least_gain = 0.5;
    bore_minimize(&problem, rows->work->arena, &pose);
    const bore_pose_guess refitted = bore_pose_rate(sample, &pose);
    const double gain = refitted.merit - guess->merit;
    if (gain >= 0) *guess = refitted;
    if (!(gain > 0.05 * fabs(refitted.merit))) return;
  }
}

// The decoys show when pixels crowd, as they do for a pose that shrinks the object into a cluster.
bool bore_pose_is_convincing(const bore_pose_sample *sample, const bore_pose_guess *guess) {
  if (guess->inliers < 4) return false;
  const size_t decoys = bore_pixel_rows_measure(&sample->decoys, &guess->pose, guess->radius_px);
  const double reach = guess->radius_px / sample->spread_px, inliers = (double)guess->inliers;
  const double chance = fmax(reach * reach, ((double)decoys - 1) / (double)sample->rows.count);
  const double triples = inliers * (inliers - 1) * (inliers - 2) / 6;
  const double log_tries = sample->log_sets[guess->inliers] + log(triples);
  return chance < 0.25 && -(inliers - 3) * log(chance) - log_tries > LEAST_EVIDENCE;
}

typedef struct {
  const bore_pose_sample *sample;
  size_t draws;
  double best_merit;    // Before polishing.
  size_t most_inliers;  // Of a convincing guess.
} search;

// Whether a pose owes its inliers to pixels that crowd together, so that any point would fit them.
static bool is_crowded(const bore_pose_sample *sample, const bore_pose_guess *guess) {
  const size_t decoys = bore_pixel_rows_measure(&sample->decoys, &guess->pose, guess->radius_px);
  return decoys > 4 && guess->radius_px < sample->spread_px / 4 &&
         2 * decoys * sample->rows.count > guess->inliers * guess->inliers;
}

static bool solve_triple(void *context, const uint32_t *triple, void *model) {
  enum { UNSIFTED_DRAWS = 16, DRAWS_PER_POLL = 1024 };
  search *state = context;
  bore_work *work = state->sample->rows.work;
  if (++state->draws % DRAWS_PER_POLL == 0) bore_work_continues(work);
  if (work->cancelled) return false;
  size_t least = bore_max_size(4 + state->sample->rows.count / 64, state->most_inliers / 3);
  if (state->draws <= UNSIFTED_DRAWS && state->most_inliers == 0) least = 0;
  bore_pose_guess *guess = model;
  *guess = try_triple(state->sample, triple, least);
  if (!(guess->merit > state->best_merit)) return true;
  if (is_crowded(state->sample, guess)) guess->merit = NO_MERIT;
  state->best_merit = fmax(state->best_merit, guess->merit);
  return true;
}

static bore_ransac_score score(void *context, const void *model) {
  (void)context;
  return (bore_ransac_score){.merit = ((const bore_pose_guess *)model)->merit};
}

static bore_ransac_score improve(void *context, void *model) {
  search *state = context;
  const bore_pose_sample *sample = state->sample;
  bore_pose_guess *guess = model;
  bore_pose_polish(sample, guess);
  if (is_crowded(sample, guess)) guess->merit = NO_MERIT;
  if (!bore_pose_is_convincing(sample, guess)) return (bore_ransac_score){.merit = guess->merit};
  state->most_inliers = bore_max_size(state->most_inliers, guess->inliers);
  const bool is_loose = guess->radius_px > LOOSE_PX * bore_usual_pixel(sample->rows.camera);
  return (bore_ransac_score){guess->merit, is_loose ? guess->inliers / 2 : guess->inliers};
}

bore_pose_guess bore_pose_search(const bore_pose_sample *sample, size_t max_draws) {
  const size_t count = sample->rows.count;
  const size_t enough = 2 * count * (count - 1) * (count - 2);  // Twelve times each triple.
  search state = {.sample = sample, .best_merit = -INFINITY};
  const bore_ransac_problem problem = {.count = count,
                                       .sample_size = 3,
                                       .model_bytes = sizeof(bore_pose_guess),
                                       .max_draws = bore_min_size(max_draws, enough),
                                       .min_models = 3,
                                       .max_models = SIZE_MAX,
                                       .solve = solve_triple,
                                       .score = score,
                                       .improve = improve,
                                       .context = &state};
  bore_pose_guess best = {bore_pose_identity(), .merit = -INFINITY}, trial;
  bore_ransac(&problem, &best, &trial);
  return best;
}
