// Blocks of 8 x 8 x 8 voxels, by key. Within a block x runs fastest.
#ifndef BORE_MAP_BLOCKS_H
#define BORE_MAP_BLOCKS_H

#include "base/arena.h"

enum { BORE_BLOCK_VOXELS = 512 };

typedef struct {
  uint64_t key;
  void *data;
} bore_block;

// An open-addressed hash table over an array that is in order of arrival. To start one, set the
// first three members.
typedef struct {
  bore_arena *arena;
  size_t block_bytes, limit;
  bore_block *blocks;
  size_t count;
  uint32_t *slots;  // The number of a block plus one, or zero.
  int slot_bits;
  char *spare;  // The rest of the last batch of memory.
} bore_blocks;

// The slot that holds `key`, or the empty one where it belongs. The table is not empty.
static inline uint32_t *bore_blocks_slot(const bore_blocks *table, uint64_t key) {
  const size_t last = ((size_t)1 << table->slot_bits) - 1;
  size_t slot = (key * 0x9e3779b97f4a7c15) >> (64 - table->slot_bits);
  while (table->slots[slot] && table->blocks[table->slots[slot] - 1].key != key) {
    slot = (slot + 1) & last;
  }
  return table->slots + slot;
}

// NULL if there is none.
static inline const bore_block *bore_blocks_find(const bore_blocks *table, uint64_t key) {
  const uint32_t number = table->count ? *bore_blocks_slot(table, key) : 0;
  return number ? table->blocks + number - 1 : NULL;
}

// A block's data, which is zeros if it is new. NULL at the limit, or if memory has run out.
void *bore_blocks_reach(bore_blocks *table, uint64_t key);

#endif
