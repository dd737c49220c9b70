// Cross-validation: how well a fit to every other pose of the board predicts the rest.
#ifndef BORE_CALIB_CAMERAS_HOLDOUT_H
#define BORE_CALIB_CAMERAS_HOLDOUT_H

#include "calib/cameras/adjust.h"

typedef struct {
  size_t *halves;          // Of each pose.
  bore_bundle trained[2];  // The cameras and the board, as fitted without each half.
  // For each snapshot, the sum of its square errors while it was held out and only the board's pose
  // was fitted.
  double *squares_px;      // With a pose of its own.
  double *rig_squares_px;  // With one pose for all cameras. Only from a final test.
} bore_heldout;

// The fits start from the bundle's estimate, and leave it as it is.
bool bore_train_halves(const bore_bundle *bundle, bore_fit fit, bore_heldout *heldout);

// Then finds the squares. A final test counts the outliers too.
bool bore_test_halves(const bore_bundle *bundle, bool is_final, bore_heldout *heldout);

// Over the kept corners of all cameras.
double bore_heldout_rms_px(const bore_bundle *bundle, const bore_heldout *heldout);

// Whether one predicts better than the other by more than chance, as the views' votes tell.
bool bore_heldout_is_surely_better(const bore_bundle *bundle, const bore_heldout *one,
                                   const bore_heldout *other);

#endif
