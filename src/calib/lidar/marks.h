// The places in a scan where an image should show an edge.
#ifndef BORE_CALIB_LIDAR_MARKS_H
#define BORE_CALIB_LIDAR_MARKS_H

#include <boresight/calibrate_lidar.h>

#include "base/work.h"

typedef enum { BORE_CUE_DEPTH, BORE_CUE_INTENSITY, BORE_CUES } bore_cue;

// Marks that lie together share their errors, so evidence is counted by patches of the image.
enum { BORE_PATCHES = 48 };

// The edge lies between two neighbouring rays.
typedef struct {
  bore_vec3 middle_m;  // In the LiDAR's frame, at the range of the nearer return.
  bore_vec2 across;    // A unit vector in the image, toward the return of higher intensity.
  double half_gap_px;
  double weight;
  bore_cue cue;
  uint16_t scene, patch;
} bore_mark;

typedef struct {
  bore_mark *marks;
  size_t count;
} bore_marks;

// Appends up to `quota` of the strongest marks that the camera sees from `guess`.
bool bore_find_marks(bore_work *work, const bore_lidar_scene *scene, const bore_camera *camera,
                     bore_pose guess, uint16_t number, size_t quota, bore_marks *found);

#endif
