// Choosing a lens's model and the board's shape, by how well each predicts views held out.
#ifndef BORE_CALIB_CAMERAS_CHOOSE_H
#define BORE_CALIB_CAMERAS_CHOOSE_H

#include "calib/cameras/holdout.h"

// Changes the lens of a bundle with one camera to this model, and fits it. It may fold.
bool bore_fit_model(bore_bundle *bundle, bore_model model, bool skew);

enum { BORE_TRIAL_COUNT = BORE_MODEL_COUNT - 1 };

// The same for the model that predicts best, or a plainer one that is nearly as good. If none can
// be used the bundle stays as it is.
bool bore_choose_model(bore_bundle *bundle, bool skew, bore_model_trial trials[BORE_TRIAL_COUNT],
                       size_t *trial_count);

typedef struct {
  bore_board_shape fitted;
  bore_board_shape possible;  // Bent for an exact board, unless the views rule that out.
  bore_heldout heldout;       // Unless the board is exact.
} bore_shape_choice;

// Gives a fitted bundle with an exact board the shape that predicts best.
bool bore_choose_shape(bore_bundle *bundle, bore_shape_choice *chosen);

// Fits a rival with other models, and takes it and its halves unless the bundle predicts better.
bool bore_challenge(bore_bundle *bundle, bore_heldout *heldout, const bore_bundle *rival,
                    bore_fit fit);

#endif
