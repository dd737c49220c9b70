// Bundle adjustment: the least squares of the corners' errors, in units of their cameras' noise.
#ifndef BORE_CALIB_CAMERAS_ADJUST_H
#define BORE_CALIB_CAMERAS_ADJUST_H

#include "calib/cameras/bundle.h"
#include "solve/minimize.h"

// What a fit changes, and how. All zeros moves only the board's poses.
typedef struct {
  bool holds_poses;
  bool lenses, mounts;
  bore_board_shape shape;  // How much of it is fitted. What is not stays as it is.

  bool is_robust;
  bool is_rough;       // Stops early, for a start that another fit will finish.
  bool is_one_step;    // For a start so near that the problem is as good as linear.
  bool is_unbounded;   // Leaves out the guards against folding, and the limits of the terms.
  bool has_no_priors;  // Leaves out all but the corners.
} bore_fit;

// Where the unknowns lie. Whichever of the poses and the points are more come first, as the chain.
// The cameras come last, each with its lens and then its mount.
typedef struct {
  const bore_bundle *bundle;
  bore_fit fit;
  size_t first_pose, first_point, first_bend;
  size_t *first_of_camera;  // And one more, which is the size.
  size_t *rows;             // bore_envelope_row() of each unknown.
  double *columns;
  bore_problem problem;
} bore_adjustment;

// The adjustment must stay in place while its problem is used.
bool bore_adjustment_init(bore_adjustment *adjustment, const bore_bundle *bundle, bore_fit fit);

// The normal equations at the bundle's estimate, in the bundle's arena.
bool bore_adjustment_equations(const bore_adjustment *adjustment, bore_normal_equations *equations);

// Moves the bundle's estimate to the optimum.
bool bore_adjust(const bore_bundle *bundle, bore_fit fit);

// If a lens of an adjusted bundle folds, adjusts it again with guards against that. It then sets
// `refitted`, which may be NULL.
bool bore_unfold(const bore_bundle *bundle, bore_fit fit, bool *refitted);

#endif
