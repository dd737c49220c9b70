/// Fits a pose to points that are paired: row i of the source is row i of the target.
#ifndef BORESIGHT_ALIGN_H
#define BORESIGHT_ALIGN_H

#include <boresight/cloud.h>
#include <boresight/solve.h>

BORE_BEGIN_API

/// How wrong pairs are found.
typedef enum {
  BORE_ALIGN_AUTO,           ///< Least squares if every pair fits, and a search if not.
  BORE_ALIGN_LEAST_SQUARES,  ///< Every pair counts.
  BORE_ALIGN_THREE_SIGMA,    ///< Drops large residuals and refits. Only for a few wrong pairs.
  BORE_ALIGN_RANSAC,         ///< Fits random triples (Fischler and Bolles, 1981).
  BORE_ALIGN_GRAPH,          ///< Looks for pairs whose distances from each other agree.
} bore_align_method;

/// "auto", "least-squares", "3-sigma", "ransac" or "graph"; NULL past the last method.
const char *bore_align_method_name(bore_align_method method);

/// Start from bore_align_defaults(), which is all zeros.
typedef struct {
  /// NULL, or one for each row, in proportion to 1 / variance. A row of weight 0 is dropped.
  const double *weights;
  bool scale;          ///< Also fit a scale.
  double threshold_m;  ///< A pair further apart, once aligned, is wrong. 0 finds it from the data.
  bore_align_method method;
  bool *inlier_mask;  ///< NULL, or room for one flag for each row: whether the fit used it.
  bore_compute compute;
} bore_align_options;

/// target = scale * rotation * source + translation. Lengths are in the target's unit.
typedef struct {
  bore_pose target_from_source;
  bore_pose_uncertainty uncertainty;
  double scale;        ///< 1 unless it was fitted.
  double scale_sigma;  ///< 0 unless it was fitted.
  double rmse_m;       ///< Of the inliers' distances, weighted.
  double threshold_m;  ///< As given or found, for a row of mean weight.
  size_t inliers;
  size_t dropped;  ///< Rows with a weight of 0, or with a point that is not finite.
  bore_reason reason;
} bore_align_result;

bore_align_options bore_align_defaults(void);

/// Finds target_from_source and judges it. NULL options mean the defaults.
/// With a workspace it allocates nothing.
bore_status bore_align(bore_points source, bore_points target, const bore_align_options *options,
                       bore_align_result *result);

typedef struct {
  bore_pose target_from_source;
  double scale;
  bore_reason reason;
} bore_fit_result;

/// The least-squares fit alone (Umeyama, 1991), in one pass and with no verdict: wrong pairs and
/// points on a line give BORE_OK and a wrong pose. Uses `weights`, `scale` and `compute` of the
/// options, drops the same rows as bore_align(), and allocates nothing.
bore_status bore_fit(bore_points source, bore_points target, const bore_align_options *options,
                     bore_fit_result *result);

BORE_END_API

#endif
