// A prepared target as bytes: a header, and then its arrays as they lie in memory.
#include <stdlib.h>
#include <string.h>

#include "align/register/target.h"
#include "base/sizes.h"
#include "base/status.h"

enum { ARRAYS_PER_LEVEL = 4 + BORE_TREE_MAX_LEVELS, WIDEST_RANGE_IMAGE = 1024 };

typedef struct {
  char version[16];
  bore_scan scan;  // Its pointers mean nothing.
} header;

typedef struct {
  void *data;
  size_t bytes;
} array;

typedef struct {
  array items[BORE_MAX_LEVELS * ARRAYS_PER_LEVEL + 1];
  size_t count, bytes;
} array_list;

static void add(array_list *list, void *data, size_t bytes) {
  if (bytes == 0) return;
  list->items[list->count++] = (array){data, bytes};
  list->bytes += bytes;
}

static array_list arrays_of(const bore_scan *scan) {
  array_list list = {0};
  for (const bore_level *level = scan->levels; level < scan->levels + scan->level_count; level++) {
    const bore_tree *tree = &level->surface.tree;
    add(&list, tree->leaves, tree->leaf_count * sizeof(bore_block));
    add(&list, tree->numbers, bore_tree_slots(tree) * sizeof(uint32_t));
    add(&list, level->surface.normals, tree->leaf_count * sizeof(bore_block));
    add(&list, level->surface.roughness, bore_tree_slots(tree) * sizeof(float));
    size_t nodes = tree->leaf_count;
    for (int i = 0; i < tree->levels; i++) {
      nodes = bore_divide_up(nodes, BORE_BLOCK);
      add(&list, tree->boxes[i], nodes * sizeof(bore_boxes));
    }
  }
  const size_t side = scan->visibility.side;
  add(&list, scan->visibility.ranges, side * side * sizeof(float));
  return list;
}

size_t bore_target_save(const bore_target *target, void *bytes) {
  const array_list arrays = arrays_of(&target->scan);
  if (!bytes) return sizeof(header) + arrays.bytes;
  header head;
  memset(&head, 0, sizeof head);
  strncpy(head.version, bore_version(), sizeof head.version - 1);
  head.scan = target->scan;
  char *next = (char *)memcpy(bytes, &head, sizeof head) + sizeof head;
  for (const array *item = arrays.items; item < arrays.items + arrays.count; item++) {
    next = (char *)memcpy(next, item->data, item->bytes) + item->bytes;
  }
  return sizeof head + arrays.bytes;
}

// Gives a header's scan memory of its own. False if its sizes cannot be those of `size` bytes.
static bool take_arrays(bore_arena *memory, size_t size, bore_scan *scan) {
  const size_t side = scan->visibility.side;
  if (scan->level_count - 1 >= BORE_MAX_LEVELS || side > WIDEST_RANGE_IMAGE) return false;
  for (bore_level *level = scan->levels; level < scan->levels + scan->level_count; level++) {
    bore_tree *tree = &level->surface.tree;
    if (tree->count < BORE_LEAST_POINTS || tree->count > size / sizeof(bore_entry)) return false;
    bore_tree_take(memory, (bore_entries){tree->origin_m, NULL, tree->count}, tree);
    level->surface.normals = BORE_NEW(memory, bore_block, tree->leaf_count);
    level->surface.roughness = BORE_NEW(memory, float, bore_tree_slots(tree));
    level->surface.on_device = NULL;
  }
  scan->visibility.ranges = BORE_NEW(memory, float, side *side);
  return !memory->exhausted && sizeof(header) + arrays_of(scan).bytes == size;
}

static bool load(const char *bytes, size_t size, bore_target *target) {
  header head;
  if (size < sizeof head) return false;
  memcpy(&head, bytes, sizeof head);
  target->scan = head.scan;
  if (strncmp(head.version, bore_version(), sizeof head.version - 1) != 0 ||
      !take_arrays(&target->memory, size, &target->scan)) {
    return false;
  }
  const array_list arrays = arrays_of(&target->scan);
  bytes += sizeof head;
  for (const array *item = arrays.items; item < arrays.items + arrays.count; item++) {
    memcpy(item->data, bytes, item->bytes);
    bytes += item->bytes;
  }
  return true;
}

bore_status bore_target_load(const void *bytes, size_t size, bore_target **target,
                             bore_reason *reason) {
  *target = calloc(1, sizeof **target);
  if (*target && load(bytes, size, *target)) return BORE_OK;
  const bool is_full = !*target || (*target)->memory.exhausted;
  bore_target_destroy(*target);
  *target = NULL;
  if (is_full) return bore_fail(reason, BORE_NO_MEMORY, "out of memory while loading a target");
  return bore_fail(reason, BORE_BAD_INPUT,
                   "this is no whole target of boresight %s; prepare it again from its cloud",
                   bore_version());
}
