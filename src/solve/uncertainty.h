// Which motions of a pose the data determines, and how well. Matrices here are over the motions of
// math/pose.h, about a pivot amid the data.
#ifndef BORE_SOLVE_UNCERTAINTY_H
#define BORE_SOLVE_UNCERTAINTY_H

#include <boresight/solve.h>

// Six motions that span all others. The free ones come first.
typedef struct {
  bore_vec3 pivot_m;
  double
      radius_m;  // The data's typical distance from the pivot, which weighs turns against shifts.
  size_t free_count;
  bore_mat6 motions;  // By rows. Orthonormal once their rotations are multiplied by the radius.
} bore_directions;

// No motion is free. The radius must be positive.
bore_directions bore_directions_all_fixed(bore_vec3 pivot_m, double radius_m);

// Marks as free the motions whose information is less than `threshold`'s, and returns the least
// ratio of the two. Noise alone gives information about every motion, so a test of rank would pass
// degenerate data; `threshold` is a multiple of what noise alone would give, and positive definite.
double bore_directions_find_free(bore_directions *directions, const bore_mat6 *information,
                                 const bore_mat6 *threshold);

// Writes the part of `motion` that lies along the free directions.
void bore_directions_free_part(const bore_directions *directions, const double motion[6],
                               double free_part[6]);

// The inverse of `information` among the fixed motions, and zero along the free ones. False if the
// information is singular there.
bool bore_directions_invert(const bore_directions *directions, const bore_mat6 *information,
                            bore_mat6 *inverse);

// The public form of a covariance about the pivot that is zero along the free directions.
bore_pose_uncertainty bore_pose_uncertainty_from(bore_pose a_from_b, const bore_mat6 *covariance,
                                                 const bore_directions *directions);

// Noise that is itself estimated, from `freedom` residuals, needs the F distribution where its
// reader will use chi-square. This is the ratio of the two for a 95% region in six dimensions, to
// within 3% from three residuals.
static inline double bore_few_residuals_factor(double freedom) {
  return 1 + 4.3 / freedom + 16 / (freedom * freedom);
}

// Of an axis's two unit vectors, the one whose largest component is positive.
bore_vec3 bore_positive_unit(bore_vec3 axis);

// Appends a list such as "translation along (1.00, 0.00, 0.00) and rotation about (0.00, ...)".
void bore_reason_append_free(bore_reason *reason, const bore_pose_uncertainty *uncertainty);

#endif
