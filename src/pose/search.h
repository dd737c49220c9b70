// Looks for a pose among rows of which many may be wrong, and needs no threshold: a pose is rated
// by how unlikely it is that chance brings so many rows so near, at the radius where that is least
// likely (Moisan and Stival, 2004).
#ifndef BORE_POSE_SEARCH_H
#define BORE_POSE_SEARCH_H

#include "pose/rows.h"

// Some of the rows, ready to be searched.
typedef struct {
  bore_pixel_rows rows;
  bore_pixel_rows decoys;  // The same points, with the pixels of other rows.
  double threshold_px;     // The widest radius.
  double spread_px;        // The usual distance between two pixels.
  double log_near_miss;    // Of the square of how far off a wrong pixel is taken to lie.
  bore_vec3 *rays;
  double *log_sets;  // Of the number of ways to choose so many rows.
} bore_pose_sample;

typedef struct {
  bore_pose pose;
  double merit;  // -INFINITY if there is no pose.
  double radius_px;
  size_t inliers;  // Within that radius.
} bore_pose_guess;

// Takes over the rows.
bool bore_pose_sample_init(bore_pixel_rows rows, double threshold_px, bore_pose_sample *sample);

bore_pose_guess bore_pose_rate(const bore_pose_sample *sample, const bore_pose *pose);

// The best of the poses that fit three of the rows.
bore_pose_guess bore_pose_try(const bore_pose_sample *sample, const uint32_t triple[3]);

// Refits a guess to its inliers for as long as it gains.
void bore_pose_polish(const bore_pose_sample *sample, bore_pose_guess *guess);

// Whether chance would seldom give a guess as good.
bool bore_pose_is_convincing(const bore_pose_sample *sample, const bore_pose_guess *guess);

// Tries at most so many random triples.
bore_pose_guess bore_pose_search(const bore_pose_sample *sample, size_t max_draws);

#endif
