#include "solve/ransac.h"

#include <string.h>

#include "base/random.h"

static const double RISK_OF_MISSING = 1e-4;

static void draw(const bore_ransac_problem *problem, bore_random *random, uint32_t *sample) {
  for (size_t taken = 0; taken < problem->sample_size;) {
    sample[taken] = (uint32_t)bore_random_index(random, problem->count);
    bool is_new = true;
    for (size_t i = 0; i < taken; i++) is_new &= sample[i] != sample[taken];
    taken += is_new;
  }
}

static double draws_needed(const bore_ransac_problem *problem, size_t inliers) {
  if (inliers < problem->sample_size) return INFINITY;
  double all_inliers = 1;
  for (size_t i = 0; i < problem->sample_size; i++) {
    all_inliers *= (double)(inliers - i) / (double)(problem->count - i);
  }
  return log(RISK_OF_MISSING) / log1p(-all_inliers);
}

bore_ransac_score bore_ransac(const bore_ransac_problem *problem, void *best, void *trial) {
  bore_ransac_score best_score = {.merit = -INFINITY};
  if (problem->count < problem->sample_size) return best_score;
  bore_random random = {0};
  double needed = INFINITY;
  double best_unimproved = -INFINITY;  // A raw sample would seldom beat an improved model.
  size_t models = 0;
  for (size_t draws = 0; draws < problem->max_draws && models < problem->max_models; draws++) {
    if ((double)draws >= needed && models >= problem->min_models) break;
    uint32_t sample[BORE_RANSAC_MAX_SAMPLE];
    draw(problem, &random, sample);
    if (!problem->solve(problem->context, sample, trial)) continue;
    models++;
    const double merit = problem->score(problem->context, trial).merit;
    if (!(merit > best_unimproved)) continue;
    best_unimproved = merit;
    const bore_ransac_score score = problem->improve(problem->context, trial);
    if (!(score.merit > best_score.merit)) continue;
    best_score = score;
    memcpy(best, trial, problem->model_bytes);
    needed = draws_needed(problem, score.inliers);
  }
  return best_score;
}
