// The map's voxels, and how they are found.
#ifndef BORE_MAP_VOXELS_H
#define BORE_MAP_VOXELS_H

#include <boresight/map.h>

#include "cloud/grid.h"
#include "map/blocks.h"

// Occupancy is a byte of log-odds in 32nds, with OctoMap's steps and limits. Zero is unknown.
enum {
  BORE_ODDS_UNIT = 32,
  BORE_ODDS_HIT = 27,
  BORE_ODDS_MISS = -13,
  BORE_ODDS_LOW = -64,
  BORE_ODDS_HIGH = 112,
};

// In voxels. A weight is a sum of inverse variances, and zero is unknown.
typedef struct {
  float distance[BORE_BLOCK_VOXELS], weight[BORE_BLOCK_VOXELS];
} bore_tsdf_block;

// A voxel, counted from the corner of the map's grid.
typedef struct {
  int32_t at[3];
} bore_index;

// A return of some frame, in the map's grid.
typedef struct {
  bore_vec3 sensor, offset;
  double sigma;
} bore_witness;

enum { BORE_WITNESSES = 512, BORE_OFFERS = 128 };

#define BORE_POSE_SLACK_RAD 0.02  // What a good pose may be off by.

struct bore_map {
  bore_map_options options;  // With the defaults filled in.
  double corner[3];          // In voxels, and whole blocks. The first frame is amid the grid.
  bore_index low, high;      // The blocks lie from the one up to, but not at, the other.
  bore_blocks blocks;
  bore_map_census totals;
  bore_witness witnesses[BORE_WITNESSES];  // An even sample of those that were offered.
  bore_witness offers[BORE_OFFERS];        // Of the last frame.
  size_t offered, offer_count;
  bore_vec3 last_sensor;
  bore_arena arena;
  bore_workspace *workspace;  // For calls that bring none.
};

static inline uint64_t bore_block_key(bore_index voxel) {
  return (uint64_t)(voxel.at[0] >> 3) | (uint64_t)(voxel.at[1] >> 3) << BORE_KEY_BITS |
         (uint64_t)(voxel.at[2] >> 3) << 2 * BORE_KEY_BITS;
}

static inline int bore_place_in_block(bore_index voxel) {
  return (voxel.at[0] & 7) | (voxel.at[1] & 7) << 3 | (voxel.at[2] & 7) << 6;
}

static inline bore_index bore_index_of(uint64_t key, int place) {
  bore_index voxel;
  for (int axis = 0; axis < 3; axis++) {
    const int32_t block = (int32_t)(key >> axis * BORE_KEY_BITS & (2 * BORE_GRID_REACH - 1));
    voxel.at[axis] = 8 * block + (place >> 3 * axis & 7);
  }
  return voxel;
}

// A point of the world in the grid's coordinates, and back.
static inline bore_vec3 bore_map_locate(const bore_map *map, bore_vec3 point_m) {
  return bore_subtract(bore_scale(1 / map->options.voxel_m, point_m), bore_vec3_from(map->corner));
}

static inline bore_vec3 bore_map_world_point(const bore_map *map, bore_vec3 point) {
  return bore_scale(map->options.voxel_m, bore_add(point, bore_vec3_from(map->corner)));
}

static inline bore_vec3 bore_voxel_centre(bore_index voxel) {
  return (bore_vec3){voxel.at[0] + 0.5, voxel.at[1] + 0.5, voxel.at[2] + 0.5};
}

// The block may be NULL.
static inline bore_voxel_state bore_state_in(const bore_map *map, const bore_block *block,
                                             int place) {
  if (!block) return BORE_VOXEL_UNKNOWN;
  if (map->options.kind == BORE_MAP_TSDF) {
    const bore_tsdf_block *tsdf = block->data;
    if (tsdf->weight[place] == 0) return BORE_VOXEL_UNKNOWN;
    return tsdf->distance[place] < 0 ? BORE_VOXEL_OCCUPIED : BORE_VOXEL_FREE;
  }
  const int8_t *odds = block->data;
  if (odds[place] == 0) return BORE_VOXEL_UNKNOWN;
  return odds[place] > 0 ? BORE_VOXEL_OCCUPIED : BORE_VOXEL_FREE;
}

// As in bore_map_census.
double bore_conflict_in_hindsight(const bore_map *map);

// bore_map_cast() in the grid's coordinates and in voxels, along a unit direction.
bore_map_hit bore_cast_in_grid(const bore_map *map, bore_vec3 origin, bore_vec3 direction,
                               double range);

#endif
