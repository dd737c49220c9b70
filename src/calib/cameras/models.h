// The lens models as the fit sees them: which numbers are unknown, and where they start.
#ifndef BORE_CALIB_CAMERAS_MODELS_H
#define BORE_CALIB_CAMERAS_MODELS_H

#include <boresight/calibrate_cameras.h>

enum { BORE_MODEL_COUNT = BORE_MODEL_MEI + 1 };

// Places among a camera's intrinsics.
enum { BORE_FX, BORE_FY, BORE_CX, BORE_CY, BORE_SKEW, BORE_FIRST_TERM };

typedef struct {
  size_t count;
  uint8_t places[BORE_MAX_INTRINSICS];  // Ascending.
} bore_unknowns;

// fx, fy, cx, cy, perhaps the skew, and the first `terms` of the distortion.
bore_unknowns bore_unknowns_of(size_t terms, bool skew);

size_t bore_model_terms(bore_model model);

// Whether OpenCV and ROS can use it.
bool bore_model_is_portable(bore_model model);

// The model that has this one's terms and those that it leaves out, or else the same.
bore_model bore_model_widened(bore_model model);

// A lens of the model that agrees with another near the axis. Like every lens in a fit, it has no
// valid region yet, and projects all that its formula can.
bore_camera bore_model_start(bore_model model, const bore_camera *near);

// Widens the valid region in that way.
void bore_lens_open(bore_camera *lens);

// Adds a step to the unknowns, within the values that the lens allows.
void bore_lens_step(bore_camera *lens, const bore_unknowns *unknowns, const double *step);

// Whether a term is at one of those limits, and a cost with this slope would push it past.
bool bore_lens_is_pinned(const bore_camera *lens, size_t term, double slope);

// From the principal point to the image's farthest corner, in focal lengths.
double bore_lens_corner_radius(const bore_camera *lens);

// A weak belief that a term stays near its start. It matters only where the views say little, and
// there it keeps terms from growing huge and cancelling.
typedef struct {
  double offset, sigma;
} bore_term_prior;

bore_term_prior bore_model_prior(bore_model model, const bore_camera *lens, double corner_radius,
                                 size_t term);

#endif
