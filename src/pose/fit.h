// A pose with the rows that fit it, and the rules by which rows join and leave.
#ifndef BORE_POSE_FIT_H
#define BORE_POSE_FIT_H

#include "pose/rows.h"
#include "pose/shape.h"

// The rows hold the squares and the weights of `pose`.
typedef struct {
  const bore_pixel_rows *rows;
  double noise_px;                                    // 0 unless the caller gave it.
  double usual_noise_px;                              // 0 unless other fits have shown it.
  const bore_intrinsics_covariance *lens_covariance;  // Or NULL. A rig's cameras have their own.

  bore_pose pose;
  bore_vec3 pivot_m;  // In the object's frame, as is the shape.
  bore_shape shape;   // Of the inliers.
  double threshold_px;
  bore_pixel_tally tally;
  // A threshold that the caller gave may cut through the noise. This is then the power, from 0 to
  // 1, of the threshold's square by which the inliers grow.
  double crowding;
  // The share by which the covariance grows, as a rig's cameras disagree, or gives way to the error
  // below.
  double widening;
  double left_by_other_lens;  // The share of the misfit.
  bore_mat6 model_error;      // What another lens, or errors of the points, add to the covariance.

  bore_pose alternative;
  double alternative_squares;  // Of the same inliers.
  double ambiguity;
} bore_pose_fit;

// A point amid the rows that have weight. Near points say more about position, and count for more.
bore_vec3 bore_pivot_of(const bore_pixel_rows *rows, const bore_pose *camera_from_object);

// Fits the rows within the threshold until they stay the same. If `adapts`, the threshold follows
// their noise.
bool bore_pose_fit_settle(bore_pose_fit *fit, bool adapts);

// If the inliers' noise has heavy tails, refits with the Cauchy weights that give the surest pose.
bool bore_pose_fit_soften(bore_pose_fit *fit);

// Those of a row's pixel by the pose's motion about the pivot and, unless NULL, by its lens.
void bore_pose_fit_row_slopes(const bore_pose_fit *fit, size_t row, double by_pose[2][6],
                              double by_lens[2][BORE_MAX_INTRINSICS]);

// The residuals that the pose leaves over to measure the noise.
static inline double bore_pose_fit_freedom(const bore_pose_fit *fit) {
  return fit->tally.count > 3 ? 2 * fit->tally.count - 6 : 1;
}

// The deviation of a pixel's coordinates, as the residuals alone have it.
double bore_pose_fit_seen_noise_px(const bore_pose_fit *fit);

#endif
