#include "cloud/grid.h"

#include <string.h>

bore_grid bore_grid_near(bore_vec3 centre_m, double voxel_m) {
  const bore_vec3 voxels = bore_scale(1 / voxel_m, centre_m);
  const bore_vec3 whole = {floor(voxels.x), floor(voxels.y), floor(voxels.z)};
  return (bore_grid){bore_scale(voxel_m, whole), voxel_m, 1 / voxel_m};
}

// Enough to leave the table at most half full.
static int slot_bits_for(size_t capacity) {
  int bits = 4;
  while (((size_t)1 << bits) < 2 * capacity) bits++;
  return bits;
}

bore_cell_table bore_cell_table_take(bore_arena *arena, size_t capacity) {
  bore_cell_table table = {.cells = BORE_NEW(arena, bore_grid_cell, capacity)};
  table.slots = BORE_NEW(arena, uint32_t, (size_t)1 << slot_bits_for(capacity));
  return table;
}

void bore_cell_table_clear(bore_cell_table *table, size_t capacity) {
  table->count = 0;
  table->slot_bits = slot_bits_for(capacity);
  memset(table->slots, 0, sizeof *table->slots << table->slot_bits);
}
