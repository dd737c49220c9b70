// The forms in which clouds are worked on: single precision, measured from an origin amid the data,
// so that georeferenced points lose nothing.
#ifndef BORE_CLOUD_BLOCK_H
#define BORE_CLOUD_BLOCK_H

#include <boresight/math.h>

#include "base/simd.h"

enum { BORE_BLOCK = BORE_MAX_LANES };

// Sixteen vectors, stored by coordinate.
typedef struct {
  float x[BORE_BLOCK], y[BORE_BLOCK], z[BORE_BLOCK];
} bore_block;

// A point that can be reordered without losing its number.
typedef struct {
  float xyz[3];
  uint32_t number;
} bore_entry;

typedef struct {
  bore_vec3 origin_m;  // The entries are measured from here.
  bore_entry *entries;
  size_t count;
} bore_entries;

static inline bore_vec3 bore_block_at(const bore_block *blocks, size_t index) {
  const bore_block *block = blocks + index / BORE_BLOCK;
  const size_t slot = index % BORE_BLOCK;
  return (bore_vec3){block->x[slot], block->y[slot], block->z[slot]};
}

static inline void bore_block_set(bore_block *blocks, size_t index, bore_vec3 value) {
  bore_block *block = blocks + index / BORE_BLOCK;
  const size_t slot = index % BORE_BLOCK;
  block->x[slot] = (float)value.x;
  block->y[slot] = (float)value.y;
  block->z[slot] = (float)value.z;
}

static inline bore_entry bore_entry_from(bore_vec3 point, size_t number) {
  return (bore_entry){{(float)point.x, (float)point.y, (float)point.z}, (uint32_t)number};
}

static inline bore_vec3 bore_entry_point(bore_entry entry) {
  return (bore_vec3){entry.xyz[0], entry.xyz[1], entry.xyz[2]};
}

#endif
