// Small motions of poses. A motion is six numbers in frame a of an `a_from_b`: how far a pivot
// moves, then a rotation vector about that pivot. With the pivot amid the data, the two halves are
// nearly independent, however far away the origin is.
#ifndef BORE_MATH_POSE_H
#define BORE_MATH_POSE_H

#include "math/mat3.h"

// bore_pose_apply(), for loops.
static inline bore_vec3 bore_transform(const bore_pose *a_from_b, bore_vec3 point_b) {
  return bore_add(bore_mat3_apply(a_from_b->rotation, point_b), a_from_b->translation);
}

bore_pose bore_pose_from_translation(bore_vec3 translation);

// The same pose between two frames whose origins lie at these points of frames a and b.
bore_pose bore_pose_rebased(bore_pose a_from_b, bore_vec3 origin_a, bore_vec3 origin_b);

// The pose after a motion.
bore_pose bore_pose_moved(bore_pose a_from_b, const double motion[6], bore_vec3 pivot_a);

// The motion that takes `from` to `to`.
void bore_pose_motion(bore_pose from, bore_pose to, bore_vec3 pivot_a, double motion[6]);

// About how far a motion carries points that lie `radius` from its pivot.
double bore_motion_size(const double motion[6], double radius);

// Weighted sums over points, measured from a pivot.
typedef struct {
  double weight;
  bore_vec3 first;
  bore_mat3 second;  // Of p p'. Only the lower triangle is read.
} bore_lever_moments;

// The matrix F for which m' F m is the weighted sum of the points' square moves under a motion m.
bore_mat6 bore_displacement_form(const bore_lever_moments *levers);

#endif
