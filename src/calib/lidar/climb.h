// Climbs from a mount to the nearest peak of the match, in all six directions.
#ifndef BORE_CALIB_LIDAR_CLIMB_H
#define BORE_CALIB_LIDAR_CLIMB_H

#include "calib/lidar/probes.h"

#define BORE_GUESS_SIGMA_M 0.05

// The marks as they lie at one mount. A climb is short, so each mark's pixel is taken as linear in
// the motion from there, and its threshold as fixed.
typedef struct {
  bore_simd simd;
  bore_pose origin;
  bore_probes *batches;
  size_t count;
} bore_terrain;

// Takes the memory. False if there is none.
bool bore_terrain_init(bore_terrain *terrain, const bore_evidence *evidence, bore_arena *arena);

void bore_terrain_move(bore_terrain *terrain, const bore_evidence *evidence,
                       bore_pose camera_from_lidar);

typedef struct {
  const bore_terrain *terrain;
  bore_blend blend;
  double gain;        // The log of the likelihood, for each unit of the blended score.
  bore_vec3 guess_m;  // The translation, which is held with the deviation above.
} bore_climb;

// On the coarsest level, which is the grid's.
double bore_climb_score(const bore_climb *climb, bore_pose camera_from_lidar);

enum { BORE_CLIMB_BYTES = 1 << 14 };  // The most memory that a climb takes.

// On each level of the images in turn, from `first_level` to the finest. False if out of memory.
bool bore_climb_from(const bore_climb *climb, int first_level, bore_arena *arena,
                     bore_pose *camera_from_lidar);

#endif
