// How well a detection fits under one reading of its numbers, and the usual misreadings.
#ifndef BORE_ARMOR_READINGS_H
#define BORE_ARMOR_READINGS_H

#include "armor/slack.h"
#include "base/arena.h"

typedef struct {
  const bore_camera *camera;
  const bore_track_options *options;
  const bore_plate_detection *detection;
  bore_pose world_from_gimbal, gimbal_from_camera;
  bore_plate_shape shape;
  bore_slack slack;
} bore_reading;

// An upright plate leaves four degrees of freedom in the corners. Two are the twist, which is noise
// whatever the plate is. The other two tell a wrong plate.
typedef struct {
  double twist_px2;   // NaN if no plate fits.
  double chi_square;  // Of the other two. Infinite if no detector would see such a plate.
  double view_rad;    // By which the plate is turned away, to either side.
  double rise;        // The upward part of the line of sight.
  double camera_roll, camera_pitch;  // The upward parts of its x and z.
} bore_trial;

bore_trial bore_try_reading(const bore_reading *reading, bore_arena *arena);

typedef enum {
  BORE_RIVAL_NARROW,
  BORE_RIVAL_WIDE,
  BORE_RIVAL_GIMBAL_AXES,
  BORE_RIVAL_OPTICAL_AXES,
  BORE_RIVAL_INVERTED,
  BORE_RIVAL_W_FIRST,
  BORE_RIVAL_Z_DOWN,
  BORE_RIVAL_OTHER_TILT,
  BORE_RIVAL_SHORT_BARS,
  BORE_RIVAL_LONG_BARS,
  BORE_RIVALS
} bore_rival;

bore_trial bore_try_rival(bore_reading given, bore_rival rival, bore_arena *arena);

// What to tell a person whose corners fit the rival.
const char *bore_rival_advice(bore_rival rival);

// The upward part of the camera's axis 0, 1 or 2.
double bore_image_rise(const bore_reading *reading, int axis);

#endif
