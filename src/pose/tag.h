// One tag among others, which say what its own corners cannot.
#ifndef BORE_POSE_TAG_H
#define BORE_POSE_TAG_H

#include <boresight/pose.h>

typedef struct {
  const bore_camera *camera;
  const bore_intrinsics_covariance *lens_covariance;  // Or NULL.
  bore_tag_size size;
  bore_simd simd;
  double noise_px;        // 0 unless the caller gave it.
  double usual_noise_px;  // 0 unless other tags have shown it.
  bool takes_worse;       // Of the two poses. Their ambiguity is then 1.
} bore_tag_request;

bore_status bore_solve_requested_tag(const bore_vec2 corners[4], const bore_tag_request *request,
                                     bore_pose_result *result);

#endif
