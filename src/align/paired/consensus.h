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
  bool exact;    // The misfit is that of rounding.
  bool tapered;  // Weights fall to 0 towards the threshold.
  // 0 if a gap parts the inliers from the rest. Real matches have none, and those within a patch of
  // this size tend to be right or wrong together.
  double patch_m;
} bore_consensus;

// Makes room.
bool bore_consensus_init(bore_work *work, const bore_rows *rows, bore_consensus *consensus);

// Fits the rows as `weights` has them, such as those of the rows or of another consensus.
void bore_consensus_fit(bore_work *work, const bore_rows *rows, const double *weights,
                        bore_consensus *consensus);

// Fits the rows that `start` brings within the threshold.
void bore_consensus_take(bore_work *work, const bore_rows *rows, const bore_similarity *start,
                         double threshold_m, bore_consensus *consensus);

// Repeats bore_consensus_take() from its own fit, until the rows stay the same.
void bore_consensus_within(bore_work *work, const bore_rows *rows, const bore_similarity *start,
                           double threshold_m, bore_consensus *consensus);

// Weighs the rows by Tukey's biweight, at the threshold near `radius_m` that gives the surest fit.
void bore_consensus_taper(bore_work *work, const bore_rows *rows, double radius_m,
                          bore_consensus *consensus);

// Grows or shrinks a consensus until a gap parts its inliers from the other rows. False if the
// threshold passes `reach_m` before that.
bool bore_consensus_find_gap(bore_work *work, const bore_rows *rows, double reach_m,
                             bore_consensus *consensus);

// Drops the rows beyond three times the RMS distance and refits, until there is none.
void bore_consensus_clip(bore_work *work, const bore_rows *rows, bore_consensus *consensus);

// Where a threshold cuts through a crowd of rows, a fit that strays gains rows on one side and
// loses them on the other, so it is held less firmly. Returns the share of firmness that is left.
double bore_consensus_firmness(const bore_rows *rows, const bore_consensus *consensus);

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

// A hash of the cube of side `size_m` that holds a point.
uint64_t bore_patch_of(bore_vec3 point, double size_m);

#endif
