// A 3-vector in each lane, for *.simd.c files.
#ifndef BORE_CLOUD_LANES3_H
#define BORE_CLOUD_LANES3_H

#include "base/lanes.h"
#include "cloud/block.h"

// The points in each item of a kernel's chunk: a block, or one for a GPU's thread.
enum { BORE_ITEM_POINTS = BORE_LANES > 1 ? BORE_BLOCK : 1 };

typedef struct {
  bore_floats x, y, z;
} bore_lanes3;

// The vectors from `index` on, which is a multiple of the lane count.
BORE_INLINE bore_lanes3 bore_load3(const bore_block *blocks, size_t index) {
  const bore_block *block = blocks + index / BORE_BLOCK;
  const size_t slot = index % BORE_BLOCK;
  return (bore_lanes3){bore_load(block->x + slot), bore_load(block->y + slot),
                       bore_load(block->z + slot)};
}

BORE_INLINE void bore_store3(bore_block *blocks, size_t index, bore_lanes3 values) {
  bore_block *block = blocks + index / BORE_BLOCK;
  const size_t slot = index % BORE_BLOCK;
  bore_store(block->x + slot, values.x);
  bore_store(block->y + slot, values.y);
  bore_store(block->z + slot, values.z);
}

// One vector of a block, in every lane.
BORE_INLINE bore_lanes3 bore_splat3(const bore_block *block, size_t slot) {
  return (bore_lanes3){bore_splat(block->x[slot]), bore_splat(block->y[slot]),
                       bore_splat(block->z[slot])};
}

BORE_INLINE bore_lanes3 bore_splat_lane3(bore_lanes3 a, int lane) {
  return (bore_lanes3){bore_splat(a.x[lane]), bore_splat(a.y[lane]), bore_splat(a.z[lane])};
}

BORE_INLINE bore_lanes3 bore_splat_vec3(bore_vec3 a) {
  return (bore_lanes3){bore_splat((float)a.x), bore_splat((float)a.y), bore_splat((float)a.z)};
}

BORE_INLINE bore_lanes3 bore_add3(bore_lanes3 a, bore_lanes3 b) {
  return (bore_lanes3){a.x + b.x, a.y + b.y, a.z + b.z};
}

BORE_INLINE bore_lanes3 bore_subtract3(bore_lanes3 a, bore_lanes3 b) {
  return (bore_lanes3){a.x - b.x, a.y - b.y, a.z - b.z};
}

BORE_INLINE bore_lanes3 bore_scale3(bore_floats factor, bore_lanes3 a) {
  return (bore_lanes3){factor * a.x, factor * a.y, factor * a.z};
}

BORE_INLINE bore_floats bore_dot3(bore_lanes3 a, bore_lanes3 b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

BORE_INLINE bore_lanes3 bore_cross3(bore_lanes3 a, bore_lanes3 b) {
  return (bore_lanes3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

BORE_INLINE bore_floats bore_square_distance3(bore_lanes3 a, bore_lanes3 b) {
  const bore_lanes3 offset = bore_subtract3(a, b);
  return bore_dot3(offset, offset);
}

BORE_INLINE bore_lanes3 bore_select3(bore_ints mask, bore_lanes3 then, bore_lanes3 otherwise) {
  return (bore_lanes3){bore_select(mask, then.x, otherwise.x),
                       bore_select(mask, then.y, otherwise.y),
                       bore_select(mask, then.z, otherwise.z)};
}

// The vectors, reversed where `sign` is negative.
BORE_INLINE bore_lanes3 bore_times_sign3(bore_lanes3 a, bore_floats sign) {
  return (bore_lanes3){bore_times_sign(a.x, sign), bore_times_sign(a.y, sign),
                       bore_times_sign(a.z, sign)};
}

BORE_INLINE bore_vec3 bore_sum_of_lanes3(bore_lanes3 a) {
  return (bore_vec3){bore_sum_of_lanes(a.x), bore_sum_of_lanes(a.y), bore_sum_of_lanes(a.z)};
}

// A symmetric matrix in each lane.
typedef struct {
  bore_floats xx, xy, xz, yy, yz, zz;
} bore_symmetric3;

// Adds the outer product of two parallel vectors.
BORE_INLINE void bore_add_outer3(bore_symmetric3 *sum, bore_lanes3 a, bore_lanes3 b) {
  sum->xx += a.x * b.x;
  sum->xy += a.x * b.y;
  sum->xz += a.x * b.z;
  sum->yy += a.y * b.y;
  sum->yz += a.y * b.z;
  sum->zz += a.z * b.z;
}

// A pose, in every lane.
typedef struct {
  bore_lanes3 rows[3], translation;
} bore_lanes_pose;

BORE_INLINE bore_lanes_pose bore_splat_pose(const bore_pose *pose) {
  bore_lanes_pose lanes = {.translation = bore_splat_vec3(pose->translation)};
  for (int i = 0; i < 3; i++) {
    const double *row = pose->rotation.m[i];
    lanes.rows[i] = bore_splat_vec3((bore_vec3){row[0], row[1], row[2]});
  }
  return lanes;
}

BORE_INLINE bore_lanes3 bore_rotate3(const bore_lanes_pose *pose, bore_lanes3 a) {
  return (bore_lanes3){bore_dot3(pose->rows[0], a), bore_dot3(pose->rows[1], a),
                       bore_dot3(pose->rows[2], a)};
}

BORE_INLINE bore_lanes3 bore_transform3(const bore_lanes_pose *pose, bore_lanes3 point) {
  return bore_add3(bore_rotate3(pose, point), pose->translation);
}

#endif
