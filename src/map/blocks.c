#include "map/blocks.h"

#include <string.h>

enum { FIRST_SLOT_BITS = 10, BATCH = 32 };

// Leaves the table at most half full. The old arrays stay in the arena, and add up to the new.
static bool grow(bore_blocks *table) {
  const int bits = table->slot_bits ? table->slot_bits + 1 : FIRST_SLOT_BITS;
  bore_block *blocks = BORE_NEW(table->arena, bore_block, (size_t)1 << (bits - 1));
  uint32_t *slots = BORE_NEW_ZEROS(table->arena, uint32_t, (size_t)1 << bits);
  if (!blocks || !slots) return false;
  if (table->blocks) memcpy(blocks, table->blocks, table->count * sizeof *blocks);
  table->blocks = blocks;
  table->slots = slots;
  table->slot_bits = bits;
  for (uint32_t i = 0; i < table->count; i++) *bore_blocks_slot(table, blocks[i].key) = i + 1;
  return true;
}

void *bore_blocks_reach(bore_blocks *table, uint64_t key) {
  const bore_block *found = bore_blocks_find(table, key);
  if (found) return found->data;
  if (table->count >= table->limit) return NULL;
  const bool is_full = !table->blocks || 2 * table->count >= (size_t)1 << table->slot_bits;
  if (is_full && !grow(table)) return NULL;
  if (table->count % BATCH == 0) {
    table->spare = bore_arena_take_zeros(table->arena, BATCH, table->block_bytes);
    if (!table->spare) return NULL;
  }
  void *data = table->spare;
  table->spare += table->block_bytes;
  *bore_blocks_slot(table, key) = (uint32_t)table->count + 1;
  table->blocks[table->count++] = (bore_block){key, data};
  return data;
}
