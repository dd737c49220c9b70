// Steps along a ray through each voxel that it meets (Amanatides and Woo, 1987).
#ifndef BORE_MAP_WALK_H
#define BORE_MAP_WALK_H

#include "map/voxels.h"

typedef struct {
  bore_index voxel;
  double entered;  // How far along the ray.
  double next[3], between[3];
  int step[3];
  uint64_t key;
  const bore_block *block;  // The voxel's, or NULL.
} bore_walk;

// Starts at `from` along a unit direction, which must be within the grid.
static inline bore_walk bore_walk_begin(const bore_map *map, bore_vec3 origin, bore_vec3 direction,
                                        double from) {
  double start[3], along[3];
  bore_vec3_to(bore_add(origin, bore_scale(from, direction)), start);
  bore_vec3_to(direction, along);
  bore_walk walk = {.entered = from};
  for (int axis = 0; axis < 3; axis++) {
    walk.voxel.at[axis] = (int32_t)start[axis];
    walk.step[axis] = along[axis] > 0 ? 1 : -1;
    walk.between[axis] = 1 / fabs(along[axis]);
    const double to_face = fabs(walk.voxel.at[axis] + (along[axis] > 0) - start[axis]);
    walk.next[axis] = isinf(walk.between[axis]) ? INFINITY : from + to_face * walk.between[axis];
  }
  walk.key = bore_block_key(walk.voxel);
  walk.block = bore_blocks_find(&map->blocks, walk.key);
  return walk;
}

static inline void bore_walk_on(const bore_map *map, bore_walk *walk) {
  const int nearer = walk->next[1] < walk->next[0];
  const int axis = walk->next[2] < walk->next[nearer] ? 2 : nearer;
  walk->entered = walk->next[axis];
  walk->next[axis] += walk->between[axis];
  walk->voxel.at[axis] += walk->step[axis];
  const uint64_t key = bore_block_key(walk->voxel);
  if (key != walk->key) walk->block = bore_blocks_find(&map->blocks, key);
  walk->key = key;
}

#endif
