// A set of inliers with its fit, and the rules by which rows join and leave it.
#ifndef BORE_ALIGN_PAIRED_CONSENSUS_H
#define BORE_ALIGN_PAIRED_CONSENSUS_H

#include "align/fit.h"
#include "align/paired/rows.h"

typedef struct {
  double *weights;  // Of each row, and 0 for an outlier.
  double *squares;  // Each row's squared distance under the fit.
  bore_moments moments;
  bore_similarity fit;
  double misfit;    // The inliers' weighted sum of squares, and no less than rounding gives.
  size_t distinct;  // Inliers that repeat no other.
  double threshold_m;
} bore_consensus;

// Makes room. One of the next three calls follows.
bool bore_consensus_init(bore_work *work, const bore_rows *rows, bore_consensus *consensus);

// Fits the rows as `weights` has them, such as those of the rows or of another consensus.
void bore_consensus_fit(bore_work *work, const bore_rows *rows, const double *weights,
                        bore_consensus *consensus);

// From `start`, takes the rows within the threshold and refits, until they stay the same.
void bore_consensus_within(bore_work *work, const bore_rows *rows, const bore_similarity *start,
                           double threshold_m, bore_consensus *consensus);

// Grows or shrinks a consensus until a gap parts its inliers from the other rows. False if the
// threshold passes `reach_m` before that.
bool bore_consensus_find_gap(bore_work *work, const bore_rows *rows, double reach_m,
                             bore_consensus *consensus);

// Drops the rows beyond three times the RMS distance and refits, until there is none.
void bore_consensus_clip(bore_work *work, const bore_rows *rows, bore_consensus *consensus);

// The residuals that the fit leaves over to measure the noise; at least 1.
double bore_consensus_freedom(const bore_rows *rows, const bore_consensus *consensus);

// The weighted RMS distance of the inliers.
double bore_consensus_rms_m(const bore_consensus *consensus);

// The RMS distance of the inliers' target points from their mean.
double bore_consensus_spread_m(const bore_consensus *consensus);

// A distance that no inlier's noise reaches.
double bore_consensus_noise_limit_m(const bore_rows *rows, const bore_consensus *consensus);

// Lists at most `limit` distinct inliers, or outliers, spread over all rows. Returns how many.
size_t bore_consensus_pick(const bore_rows *rows, const bore_consensus *consensus, bool inliers,
                           size_t limit, uint32_t *picked);

// Whether one noise explains every inlier. A quick test, which errs on the side of no.
bool bore_consensus_is_uniform(const bore_rows *rows, const bore_consensus *consensus);

#endif
