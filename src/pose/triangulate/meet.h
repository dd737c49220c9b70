// Where a point's rays meet, and which of its views agree about that.
#ifndef BORE_POSE_TRIANGULATE_MEET_H
#define BORE_POSE_TRIANGULATE_MEET_H

#include <boresight/multiview.h>
#include <math.h>

#include "base/simd.h"

enum { BORE_MEETING_BATCH = 32 };

typedef struct {
  const bore_placed_camera *cameras;
  size_t count;
  bore_simd simd;
  double noise_px;
  double threshold_px;  // How far two views may miss their point.
  bool with_rig;        // Whether covariances include the rig's own.
} bore_eyes;

typedef struct {
  bore_vec3 position_m;
  bore_mat3 covariance;
  double squares;      // Of the distances in pixels. NaN if a camera cannot see the position.
  double parallax_px;  // The root of the sum of the rays' square angles from their mean.
  double range_m;      // From the nearest camera along its ray, and so negative behind it.
  uint32_t views;
} bore_meeting;

// The least squares in pixels for each of `count` points. Also rejects pixels that have no ray.
BORE_DECLARE_KERNEL(void, bore_meet_rays,
                    (const bore_eyes *eyes, const bore_vec2 *pixels, bool *rejected, size_t count,
                     bore_meeting *meetings));

bore_meeting bore_meet(const bore_eyes *eyes, const bore_vec2 *pixels, bool *rejected);

// A point that has only its status.
bore_triangulated bore_marked_point(bore_point_status status);

// Sets the noise, and the threshold that goes with it.
void bore_eyes_expect(bore_eyes *eyes, double noise_px);

// Triangulates points with the views that are not rejected yet, and rejects those that disagree.
void bore_settle_points(const bore_eyes *eyes, const bore_vec2 *pixels, bool *rejected,
                        size_t count, bore_triangulated *points);

// Rejects the views of the cameras that are wrong, and no others. `verdicts` may be NULL.
void bore_start_points(const bore_eyes *eyes, const bore_sensor_verdict *verdicts,
                       const bore_vec2 *pixels, size_t count, bool *rejected);

static inline bool bore_is_seen(bore_vec2 pixel) {
  return !isunordered(pixel.x, pixel.y);
}

#endif
