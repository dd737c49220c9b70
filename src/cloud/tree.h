// The index for neighbour search: a k-d tree's order, with full leaves of 16 points, under a
// hierarchy of boxes with 16 children each. One vector operation tests all the children of a node.
// Everything computed for a cloud is stored in its tree's order.
#ifndef BORE_CLOUD_TREE_H
#define BORE_CLOUD_TREE_H

#include "base/work.h"
#include "cloud/block.h"

enum { BORE_TREE_MAX_LEVELS = 7 };  // Enough for 2^32 points.

#define BORE_FAR_AWAY_M 1e18F  // Where a missing child lies. Its square is still finite.

// The boxes of the 16 children of a node. A missing child's lies out of every search's reach.
typedef struct {
  bore_block low, high;
} bore_boxes;

typedef struct {
  bore_vec3 origin_m;  // The points are measured from here.
  size_t count, leaf_count;
  bore_block *leaves;  // The last is padded with copies of the last point.
  uint32_t *numbers;   // Each point's number as an entry.
  int levels;
  bore_boxes *boxes[BORE_TREE_MAX_LEVELS];  // Level 0 bounds the leaves; the top has one node.
} bore_tree;

// Takes the memory for a tree of these entries.
bool bore_tree_take(bore_arena *arena, bore_entries entries, bore_tree *tree);

// Builds a tree of one or more entries, which it reorders.
bool bore_tree_build(bore_work *work, bore_entries entries, bore_tree *tree);

// Takes in the same entries, in the order in which the build left them, after they moved a little.
void bore_tree_refill(const bore_work *work, bore_entries entries, bore_tree *tree);

// The length of an array that has an item for each point and for the padding.
static inline size_t bore_tree_slots(const bore_tree *tree) {
  return tree->leaf_count * BORE_BLOCK;
}

static inline size_t bore_leaf_size(const bore_tree *tree, size_t leaf) {
  return leaf + 1 < tree->leaf_count ? (size_t)BORE_BLOCK : tree->count - leaf * BORE_BLOCK;
}

static inline void bore_bound_axis(const float *lows, const float *highs, size_t count, float *low,
                                   float *high) {
  float least = lows[0], most = highs[0];
  for (size_t i = 1; i < count; i++) {
    least = least < lows[i] ? least : lows[i];
    most = most > highs[i] ? most : highs[i];
  }
  *low = least;
  *high = most;
}

// Sets the box of `child` to hold the first `count` boxes between `low` and `high`.
static inline void bore_bound(bore_boxes *level, size_t child, const bore_block *low,
                              const bore_block *high, size_t count) {
  bore_boxes *boxes = level + child / BORE_BLOCK;
  const size_t slot = child % BORE_BLOCK;
  bore_bound_axis(low->x, high->x, count, boxes->low.x + slot, boxes->high.x + slot);
  bore_bound_axis(low->y, high->y, count, boxes->low.y + slot, boxes->high.y + slot);
  bore_bound_axis(low->z, high->z, count, boxes->low.z + slot, boxes->high.z + slot);
}

#endif
