// A set of a frame's voxels: a bit for each, in blocks behind a cache.
#ifndef BORE_MAP_MARKS_H
#define BORE_MAP_MARKS_H

#include "map/frame.h"

enum { BORE_MARK_CACHE_BITS = 12, BORE_MARK_BYTES = BORE_BLOCK_VOXELS / 8 };
#define BORE_MARK_HASH 0x9e3779b1U

typedef struct {
  bore_blocks table;
  uint32_t keys[1 << BORE_MARK_CACHE_BITS];  // No ray reaches the block whose key is zero.
  uint8_t *bits[1 << BORE_MARK_CACHE_BITS];
  bool failed;  // A block could not be added, and its bits went to `overflow`.
  uint8_t overflow[BORE_MARK_BYTES];
} bore_marks;

// These serve scalars and vectors alike.
#define BORE_MARK_KEY(x, y, z) \
  ((x) >> 3 | (y) >> 3 << BORE_FRAME_KEY_BITS | (z) >> 3 << 2 * BORE_FRAME_KEY_BITS)
#define BORE_MARK_LINE(key) ((key)*BORE_MARK_HASH >> (32 - BORE_MARK_CACHE_BITS))

typedef struct {
  uint32_t key, place;
} bore_spot;

// The voxel that lies a `share` of the way from the sensor to a return.
static inline bore_spot bore_spot_along(const bore_local_frame *frame, const bore_return *point,
                                        float share) {
  const uint32_t x = (uint32_t)(int32_t)(frame->sensor[0] + share * point->offset[0]);
  const uint32_t y = (uint32_t)(int32_t)(frame->sensor[1] + share * point->offset[1]);
  const uint32_t z = (uint32_t)(int32_t)(frame->sensor[2] + share * point->offset[2]);
  return (bore_spot){BORE_MARK_KEY(x, y, z), (x & 7) | (y & 7) << 3 | (z & 7) << 6};
}

// The first voxel of a block, in the map's grid.
static inline bore_index bore_marked_corner(const bore_local_frame *frame, uint64_t key) {
  bore_index voxel = frame->corner;
  for (int axis = 0; axis < 3; axis++) {
    const uint64_t block = key >> axis * BORE_FRAME_KEY_BITS & ((1 << BORE_FRAME_KEY_BITS) - 1);
    voxel.at[axis] += 8 * (int32_t)block;
  }
  return voxel;
}

// NULL if out of memory.
bore_marks *bore_marks_take(const bore_local_frame *frame);

void bore_marks_load(bore_marks *marks, uint32_t key, uint32_t line);

// The bits of a block, which is added if need be.
static inline uint8_t *bore_marks_of(bore_marks *marks, uint32_t key, uint32_t line) {
  if (__builtin_expect(marks->keys[line] != key, 0)) bore_marks_load(marks, key, line);
  return marks->bits[line];
}

// Adds the marked blocks to the map, and lists their voxels in the same order. NULL on failure.
void **bore_marks_reach_map(const bore_marks *marks, const bore_local_frame *frame);

// Marks each voxel that a segment from the sensor enters.
BORE_DECLARE_KERNEL(void, bore_mark_ray,
                    (bore_marks * marks, const float sensor[3], const float offset[3]));

// Adds a miss to the log-odds of a block's marked voxels.
BORE_DECLARE_KERNEL(void, bore_add_misses, (const uint8_t *bits, int8_t *odds));

#endif
