// Names the cubes of space, and adds up the points in each.
#ifndef BORE_CLOUD_GRID_H
#define BORE_CLOUD_GRID_H

#include <string.h>

#include "base/arena.h"
#include "math/vec3.h"

// A key holds three coordinates of this many bits, so a grid reaches a million voxels each way.
enum { BORE_KEY_BITS = 21, BORE_GRID_REACH = 1 << (BORE_KEY_BITS - 1) };

typedef struct {
  bore_vec3 origin_m;  // A corner of a voxel. All corners lie at multiples of the voxel size.
  double voxel_m, voxels_per_m;
} bore_grid;

// Within a voxel, a coordinate is a fixed-point number with this many bits.
enum { BORE_FRACTION_BITS = 52 - BORE_KEY_BITS };

typedef struct {
  uint64_t key;
  uint64_t sum[3];  // From the cell's own corner. Whole numbers add up alike in any order.
  uint64_t count;
} bore_grid_cell;

// Cells by key: an open-addressed hash table over an array that is in order of arrival.
typedef struct {
  bore_grid_cell *cells;
  size_t count;
  uint32_t *slots;  // The number of a cell plus one, or zero.
  int slot_bits;
} bore_cell_table;

bore_grid bore_grid_near(bore_vec3 centre_m, double voxel_m);

// The mean of a cell's points, measured from the grid's origin.
static inline bore_vec3 bore_cell_centroid(const bore_grid *grid, const bore_grid_cell *cell) {
  const double share = 1 / (double)(int64_t)(cell->count << BORE_FRACTION_BITS);
  double voxels[3];
  for (int axis = 0; axis < 3; axis++) {
    const int64_t whole =
        (int64_t)(cell->key >> (axis * BORE_KEY_BITS)) & (2 * BORE_GRID_REACH - 1);
    voxels[axis] = (double)(whole - BORE_GRID_REACH) + share * (double)(int64_t)cell->sum[axis];
  }
  return bore_scale(grid->voxel_m, bore_vec3_from(voxels));
}

// Takes the memory for up to `capacity` cells. The table must be cleared before use.
bore_cell_table bore_cell_table_take(bore_arena *arena, size_t capacity);

// Empties the table, for up to `capacity` cells.
void bore_cell_table_clear(bore_cell_table *table, size_t capacity);

// Where a coordinate lies along one axis of a grid: the bits of a double between 2^21 and 2^22. Its
// mantissa is a fixed-point number, with the voxel above the place within it, and any other
// exponent means that the grid does not reach. That takes no branch and no conversion, so it runs
// in lanes.
static inline uint64_t bore_grid_place(double coordinate_m, double origin_m, double voxels_per_m) {
  const double shifted = (coordinate_m - origin_m) * voxels_per_m + 3.0 * BORE_GRID_REACH;
  uint64_t bits;
  memcpy(&bits, &shifted, sizeof bits);
  return bits ^ (uint64_t)(1023 + BORE_KEY_BITS) << 52;
}

// The cell of one point. Its key has the top bit set if the grid does not reach the point.
static inline bore_grid_cell bore_cell_at(const bore_grid *grid, bore_vec3 point) {
  const uint64_t x = bore_grid_place(point.x, grid->origin_m.x, grid->voxels_per_m);
  const uint64_t y = bore_grid_place(point.y, grid->origin_m.y, grid->voxels_per_m);
  const uint64_t z = bore_grid_place(point.z, grid->origin_m.z, grid->voxels_per_m);
  const uint64_t voxel = x >> BORE_FRACTION_BITS | y >> BORE_FRACTION_BITS << BORE_KEY_BITS |
                         z >> BORE_FRACTION_BITS << 2 * BORE_KEY_BITS;
  const uint64_t is_outside = -((x | y | z) >> 52) & (uint64_t)1 << 63;
  const uint64_t within = ((uint64_t)1 << BORE_FRACTION_BITS) - 1;
  return (bore_grid_cell){voxel | is_outside, {x & within, y & within, z & within}, 1};
}

static inline bool bore_is_in_grid(uint64_t key) {
  return key >> 63 == 0;
}

// Makes a cell of one point. False if the point is not finite or the grid does not reach it.
static inline bool bore_grid_locate(const bore_grid *grid, bore_vec3 point, bore_grid_cell *cell) {
  *cell = bore_cell_at(grid, point);
  return bore_is_in_grid(cell->key);
}

static inline void bore_cell_merge(bore_grid_cell *total, const bore_grid_cell *cell) {
  for (int axis = 0; axis < 3; axis++) total->sum[axis] += cell->sum[axis];
  total->count += cell->count;
}

// The slot that holds `key`, or the empty one where it belongs.
static inline uint32_t *bore_cell_table_slot(const bore_cell_table *table, uint64_t key) {
  const size_t last = ((size_t)1 << table->slot_bits) - 1;
  size_t slot = (key * 0x9e3779b97f4a7c15) >> (64 - table->slot_bits);
  while (table->slots[slot] && table->cells[table->slots[slot] - 1].key != key) {
    slot = (slot + 1) & last;
  }
  return table->slots + slot;
}

static inline void bore_cell_table_add(bore_cell_table *table, const bore_grid_cell *cell) {
  uint32_t *slot = bore_cell_table_slot(table, cell->key);
  if (*slot == 0) {
    table->cells[table->count++] = *cell;
    *slot = (uint32_t)table->count;
    return;
  }
  bore_cell_merge(table->cells + (*slot - 1), cell);
}

#endif
