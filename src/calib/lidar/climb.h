// Climbs from a mount to the nearest peak of the match, in all six directions.
#ifndef BORE_CALIB_LIDAR_CLIMB_H
#define BORE_CALIB_LIDAR_CLIMB_H

#include "calib/lidar/turns.h"

#define BORE_GUESS_SIGMA_M 0.05

typedef struct {
  const bore_evidence *evidence;
  bore_blend blend;
  double gain;        // The log of the likelihood, for each unit of the blended score.
  bore_vec3 guess_m;  // The translation, which is held with the deviation above.
  int level;          // Of the images.
} bore_climb;

// Zero if out of memory.
double bore_climb_score(const bore_climb *climb, bore_arena *arena, bore_pose camera_from_lidar);

// The most memory that a climb takes.
size_t bore_climb_bytes(const bore_evidence *evidence);

// False if out of memory.
bool bore_climb_from(const bore_climb *climb, bore_arena *arena, bore_pose *camera_from_lidar);

#endif
