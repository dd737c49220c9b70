#include <boresight/align.h>
#include <string.h>

#include "align/paired/covariance.h"
#include "align/paired/diagnose.h"
#include "align/paired/search.h"
#include "align/paired/uniform.h"
#include "base/sizes.h"
#include "base/status.h"
#include "solve/uncertainty.h"

// Noise around one repeated point looks like wrong pairs. Only its size tells them apart.
static const double ONE_POINT_M = 0.05;

const char *bore_align_method_name(bore_align_method method) {
  static const char *const names[] = {
      [BORE_ALIGN_AUTO] = "auto",           [BORE_ALIGN_LEAST_SQUARES] = "least-squares",
      [BORE_ALIGN_THREE_SIGMA] = "3-sigma", [BORE_ALIGN_RANSAC] = "ransac",
      [BORE_ALIGN_GRAPH] = "graph",
  };
  return (size_t)method < BORE_COUNT_OF(names) ? names[method] : NULL;
}

bore_align_options bore_align_defaults(void) {
  return (bore_align_options){0};
}

static bool searches(bore_align_method method) {
  return method != BORE_ALIGN_LEAST_SQUARES && method != BORE_ALIGN_THREE_SIGMA;
}

static bore_status check_options(const bore_align_options *options, bore_reason *reason) {
  const char *method = bore_align_method_name(options->method);
  if (!method) return bore_fail(reason, BORE_BAD_INPUT, "there is no method %d", options->method);
  if (!(options->threshold_m >= 0 && options->threshold_m < INFINITY)) {
    return bore_fail(reason, BORE_BAD_INPUT, "the threshold is %g; give a positive distance",
                     options->threshold_m);
  }
  if (options->threshold_m > 0 && !searches(options->method)) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "the method %s takes no threshold; leave out one of the two", method);
  }
  if (options->scale && options->method == BORE_ALIGN_GRAPH) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "the method graph compares lengths, so it cannot fit a scale; use auto");
  }
  return BORE_OK;
}

static bool needs_search(const bore_rows *rows, const bore_consensus *all) {
  if (rows->method != BORE_ALIGN_AUTO) return true;
  if (rows->threshold_m == 0) return !bore_is_clean(rows, all);
  for (size_t i = 0; i < rows->count; i++) {
    if (all->squares[i] > rows->threshold_m * rows->threshold_m) return true;
  }
  return !bore_is_no_accident(rows, all);
}

static bool find_consensus(bore_work *work, const bore_rows *rows, bore_consensus *consensus,
                           bore_search_outcome *outcome) {
  if (!bore_consensus_init(work, rows, consensus)) return false;
  bore_consensus_fit(work, rows, rows->weights, consensus);
  consensus->threshold_m = bore_consensus_noise_limit_m(rows, consensus);
  *outcome = BORE_SEARCH_FOUND;
  if (searches(rows->method)) {
    if (needs_search(rows, consensus)) return bore_search(work, rows, consensus, outcome);
    if (rows->threshold_m > 0) consensus->threshold_m = rows->threshold_m;
    return true;
  }
  if (rows->method == BORE_ALIGN_THREE_SIGMA) bore_consensus_clip(work, rows, consensus);
  if (!bore_is_no_accident(rows, consensus)) *outcome = BORE_SEARCH_CHANCE;
  return true;
}

static void describe(const bore_rows *rows, const bore_consensus *consensus, bool *inlier_mask,
                     bore_align_result *result) {
  result->target_from_source = consensus->fit.pose;
  result->scale = consensus->fit.scale;
  result->uncertainty = bore_consensus_uncertainty(rows, consensus, &result->scale_sigma);
  result->rmse_m = bore_consensus_rms_m(consensus);
  result->threshold_m = consensus->threshold_m;
  result->inliers = consensus->moments.count;
  for (size_t i = 0; inlier_mask && i < rows->count; i++) {
    inlier_mask[rows->numbers[i]] = consensus->weights[i] > 0;
  }
}

static bore_status fail_as_free(const char *cause, bore_align_result *result) {
  bore_fail(&result->reason, BORE_UNDERDETERMINED, "%s, which leaves free the ", cause);
  bore_reason_append_free(&result->reason, &result->uncertainty);
  bore_reason_append(&result->reason, "; add pairs that lie far apart and off any one line");
  return BORE_UNDERDETERMINED;
}

static bore_status fail_as_chance(const bore_rows *rows, bore_align_result *result) {
  bore_reason *reason = &result->reason;
  result->inliers = 0;
  bore_fail(reason, BORE_INCONSISTENT, "no pose fits the %zu pairs better than chance would; ",
            rows->count);

  if (!searches(rows->method)) bore_reason_append(reason, "try the default method, and ");
  bore_reason_append(reason,
                     "check that each source row and its target row are the same point; "
                     "for points that are not paired, use `register`");
  return BORE_INCONSISTENT;
}

static bool is_one_point(const bore_consensus *all, double threshold_m) {
  const double size_m = fmax(ONE_POINT_M, threshold_m);
  const double limit = size_m * size_m * all->moments.weight;
  return all->moments.source_square < limit || all->moments.target_square < limit;
}

static bore_status judge(bore_work *work, const bore_rows *rows, const bore_consensus *consensus,
                         bore_search_outcome outcome, bore_align_result *result) {
  const size_t free_turns = result->uncertainty.unobservable_count;
  if (consensus->distinct < 3) {
    return fail_as_free("fewer than three of the pairs are distinct", result);
  }
  const bore_status status =
      bore_diagnose(work, rows, consensus, outcome == BORE_SEARCH_FOUND, &result->reason);
  if (status != BORE_OK) return status;
  if (outcome == BORE_SEARCH_AMBIGUOUS) {
    return bore_fail(&result->reason, BORE_INCONSISTENT,
                     "%zu of the %zu pairs agree on one pose, and others agree nearly as well on "
                     "another; check that the two sets overlap, and remove the pairs on anything "
                     "that moved or that repeats",
                     result->inliers, rows->count);
  }
  const bool is_blob = free_turns > 1 && consensus->moments.count < rows->count;
  if ((outcome == BORE_SEARCH_CHANCE || is_blob) &&
      !(free_turns > 0 && is_one_point(consensus, rows->threshold_m))) {
    return fail_as_chance(rows, result);
  }
  if (free_turns == 0) return BORE_OK;
  return fail_as_free(free_turns == 1 ? "the points lie on one line, to within their noise"
                                      : "the points spread little further than their noise",
                      result);
}

// The status does not count if the work was cut short.
static bore_status align(bore_work *work, const bore_points *source, const bore_points *target,
                         const bore_align_options *options, bore_align_result *result) {
  bore_rows rows;
  if (!bore_rows_load(work, source, target, options, &rows)) return BORE_OK;
  result->dropped = source->count - rows.count;
  if (rows.count == 0) return bore_fail_without_rows(result->dropped, &result->reason);
  bore_consensus consensus;
  bore_search_outcome outcome = BORE_SEARCH_CHANCE;
  if (!find_consensus(work, &rows, &consensus, &outcome)) return BORE_OK;
  if (rows.threshold_m > 0 && consensus.moments.count < bore_min_size(3, rows.count)) {
    return bore_fail(&result->reason, BORE_INCONSISTENT,
                     "no three pairs fit within the threshold of %g m; raise it, or leave it out",
                     rows.threshold_m);
  }
  describe(&rows, &consensus, options->inlier_mask, result);
  const bore_status status = judge(work, &rows, &consensus, outcome, result);
  if (options->inlier_mask && result->inliers == 0) memset(options->inlier_mask, 0, source->count);
  return status;
}

bore_status bore_align(bore_points source, bore_points target, const bore_align_options *options,
                       bore_align_result *result) {
  const bore_align_options chosen = options ? *options : bore_align_defaults();
  *result = (bore_align_result){.target_from_source = bore_pose_identity(), .scale = 1};
  bore_status status = check_options(&chosen, &result->reason);
  if (status == BORE_OK)
    status = bore_check_pairs(&source, &target, chosen.weights, &result->reason);
  bore_work work;
  if (status == BORE_OK) status = bore_work_begin(&work, &chosen.compute, &result->reason);
  if (status != BORE_OK) return status;
  if (chosen.inlier_mask) memset(chosen.inlier_mask, 0, source.count);
  return bore_work_end(&work, align(&work, &source, &target, &chosen, result), &result->reason);
}

bore_status bore_fit(bore_points source, bore_points target, const bore_align_options *options,
                     bore_fit_result *result) {
  static const bore_align_options defaults = {0};
  if (!options) options = &defaults;
  bore_status status = bore_check_pairs(&source, &target, options->weights, &result->reason);
  bore_work work;
  if (status == BORE_OK) status = bore_work_begin(&work, &options->compute, &result->reason);
  if (status != BORE_OK) return status;

  bore_moments moments;
  bore_moments_of(&work, &(bore_pairs){source, target, options->weights, NULL}, &moments);
  if (work.compute.device) status = bore_work_end(&work, BORE_OK, &result->reason);
  if (status != BORE_OK) return status;
  if (moments.count == 0) return bore_fail_without_rows(source.count, &result->reason);
  const bore_similarity fit = bore_fit_moments(&moments, options->scale);
  result->target_from_source = fit.pose;
  result->scale = fit.scale;
  if (bore_is_finite(fit.pose.translation)) return BORE_OK;
  return bore_fail(&result->reason, BORE_BAD_INPUT,
                   "the points or the weights are too large to square; check their units");
}
