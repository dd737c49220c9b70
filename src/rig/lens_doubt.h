// How a lens's error is stated, and carried to a pose that was found through the lens.
#ifndef BORE_RIG_LENS_DOUBT_H
#define BORE_RIG_LENS_DOUBT_H

#include <boresight/rig.h>

// Writes the changes of fx, fy, cx and cy that would make one lens like another. Focal lengths are
// compared on the axis, where they mean the same in every model.
void bore_change_between_lenses(const bore_camera *from, const bore_camera *to,
                                double change_px[4]);

// Widens a covariance by a share of the square of such a change.
void bore_add_lens_change(bore_intrinsics_covariance *lens, double share,
                          const double change_px[4]);

// How a pose moves with a unit of error in each intrinsic.
typedef struct {
  double by_intrinsic[BORE_MAX_INTRINSICS][6];
} bore_lens_slopes;

// Adds what the lens's errors do to the pose.
void bore_add_lens_doubt(bore_mat6 *covariance, const bore_lens_slopes *slopes,
                         const bore_intrinsics_covariance *lens);

#endif
