#include "map/marks.h"

bore_marks *bore_marks_take(const bore_local_frame *frame) {
  bore_arena *arena = frame->work->arena;
  bore_marks *marks = BORE_NEW_ZEROS(arena, bore_marks, 1);
  if (!marks) return NULL;
  marks->table = (bore_blocks){arena, BORE_MARK_BYTES, .limit = frame->map->blocks.limit};
  return marks;
}

void bore_marks_load(bore_marks *marks, uint32_t key, uint32_t line) {
  uint8_t *bits = bore_blocks_reach(&marks->table, key);
  marks->failed |= !bits;
  marks->keys[line] = key;
  marks->bits[line] = bits ? bits : marks->overflow;
}

void **bore_marks_reach_map(const bore_marks *marks, const bore_local_frame *frame) {
  bore_map *map = frame->map;
  void **voxels = BORE_NEW(frame->work->arena, void *, marks->table.count);
  if (marks->failed || !bore_work_continues(frame->work)) return NULL;
  for (size_t i = 0; i < marks->table.count; i++) {
    const bore_index corner = bore_marked_corner(frame, marks->table.blocks[i].key);
    voxels[i] = bore_blocks_reach(&map->blocks, bore_block_key(corner));
    if (!voxels[i]) return NULL;
    for (int axis = 0; axis < 3; axis++) {
      if (corner.at[axis] < map->low.at[axis]) map->low.at[axis] = corner.at[axis];
      if (corner.at[axis] >= map->high.at[axis]) map->high.at[axis] = corner.at[axis] + 8;
    }
  }
  return voxels;
}
