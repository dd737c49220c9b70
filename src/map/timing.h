// Whether frames would agree better, if they took their poses from another time.
#ifndef BORE_MAP_TIMING_H
#define BORE_MAP_TIMING_H

#include "map/voxels.h"

enum { BORE_MOST_TIMED_FRAMES = 256 };

// Some returns of a frame, in the body's frame.
typedef struct {
  int64_t stamp_ns;  // On the poses' clock.
  size_t count;
  bore_vec3 points_m[BORE_OFFERS];
} bore_timed_frame;

// Of the frame that the map fused last.
void bore_time_last_frame(const bore_map *map, bore_pose world_from_body, int64_t stamp_ns,
                          bore_timed_frame *frame);

// What to add to the frames' stamps, within a factor of two; or zero, if nothing is clearly better.
double bore_find_map_delay_s(const bore_timed_frame *frames, size_t count,
                             const bore_trajectory *world_from_body, double voxel_m,
                             bore_arena *arena);

#endif
