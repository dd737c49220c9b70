// Arithmetic on 6x6 matrices: the information and covariance of poses.
#ifndef BORE_MATH_MAT6_H
#define BORE_MATH_MAT6_H

#include <boresight/math.h>

bore_mat6 bore_mat6_identity(void);

// Takes a motion, a shift and then a turn, from the axes of frame b to those of frame a.
bore_mat6 bore_mat6_from_rotation(bore_mat3 a_from_b);

// Takes a motion about one point to the same motion about the point at the end of this lever.
bore_mat6 bore_mat6_from_lever(bore_vec3 lever);

// The symmetric matrix with this lower triangle.
bore_mat6 bore_mat6_mirrored(bore_mat6 lower);

// sum += factor * a.
void bore_mat6_add(bore_mat6 *sum, double factor, const bore_mat6 *a);

// sum += factor * v v'.
void bore_mat6_add_outer(bore_mat6 *sum, double factor, const double v[6]);

// product = a v.
void bore_mat6_apply(const bore_mat6 *a, const double v[6], double product[6]);

// outer * inner * outer'.
bore_mat6 bore_mat6_sandwich(const bore_mat6 *outer, const bore_mat6 *inner);

#endif
