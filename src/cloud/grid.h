// Names the cubes of space, and adds up the points in each.
#ifndef BORE_CLOUD_GRID_H
#define BORE_CLOUD_GRID_H

#include "base/arena.h"
#include "math/vec3.h"

// A key holds three coordinates of this many bits, so a grid reaches a million voxels each way.
enum { BORE_KEY_BITS = 21, BORE_GRID_REACH = 1 << (BORE_KEY_BITS - 1) };

typedef struct {
  bore_vec3 origin_m;  // A corner of a voxel. All corners lie at multiples of the voxel size.
  double voxel_m, voxels_per_m;
} bore_grid;

typedef struct {
  uint64_t key;
  float sum[3];  // In voxels, from the cell's own corner, which keeps floats precise.
  float count;
} bore_cell;

// Cells by key: an open-addressed hash table over an array that is in order of arrival.
typedef struct {
  bore_cell *cells;
  size_t count;
  uint32_t *slots;  // The number of a cell plus one, or zero.
  int slot_bits;
} bore_cell_table;

bore_grid bore_grid_near(bore_vec3 centre_m, double voxel_m);

// The mean of a cell's points, measured from the grid's origin.
bore_vec3 bore_cell_centroid(const bore_grid *grid, const bore_cell *cell);

// Takes the memory for up to `capacity` cells. The table must be cleared before use.
bore_cell_table bore_cell_table_take(bore_arena *arena, size_t capacity);

// Empties the table, for up to `capacity` cells.
void bore_cell_table_clear(bore_cell_table *table, size_t capacity);

// Makes a cell of one point. False if the point is not finite or the grid does not reach it.
static inline bool bore_grid_locate(const bore_grid *grid, bore_vec3 point, bore_cell *cell) {
  double voxels[3];
  bore_vec3_to(bore_scale(grid->voxels_per_m, bore_subtract(point, grid->origin_m)), voxels);
  const double reach = BORE_GRID_REACH - 1;
  if (!(fabs(voxels[0]) < reach && fabs(voxels[1]) < reach && fabs(voxels[2]) < reach)) {
    return false;
  }
  *cell = (bore_cell){.count = 1};
  for (int axis = 0; axis < 3; axis++) {
    const double positive = voxels[axis] + BORE_GRID_REACH;
    const int64_t whole = (int64_t)positive;
    cell->key |= (uint64_t)whole << (axis * BORE_KEY_BITS);
    cell->sum[axis] = (float)(positive - (double)whole);
  }
  return true;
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

static inline void bore_cell_table_add(bore_cell_table *table, const bore_cell *cell) {
  uint32_t *slot = bore_cell_table_slot(table, cell->key);
  if (*slot == 0) {
    table->cells[table->count++] = *cell;
    *slot = (uint32_t)table->count;
    return;
  }
  bore_cell *total = table->cells + (*slot - 1);
  for (int axis = 0; axis < 3; axis++) total->sum[axis] += cell->sum[axis];
  total->count += cell->count;
}

#endif
