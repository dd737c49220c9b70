// The one traversal of a tree, for *.simd.c files. Each lane holds a query, and the queries, being
// neighbours themselves, walk together: a leaf is visited if any of them reaches it.
//
//   bore_walk walk;
//   bore_walk_start(&walk, tree, queries, square_reach, BORE_NO_LEAF);
//   for (size_t leaf; (leaf = bore_walk_next(&walk, square_reach)) != BORE_NO_LEAF;) { ... }
//
// The reach may shrink as the walk goes on. Leaves come in the tree's order, so a search with a
// loose reach should visit a near leaf first, by itself, and have the walk skip that one.
#ifndef BORE_CLOUD_WALK_H
#define BORE_CLOUD_WALK_H

#include <float.h>

#include "base/sizes.h"
#include "cloud/lanes3.h"
#include "cloud/tree.h"

#define BORE_NO_LEAF SIZE_MAX

// A square reach that takes in every point, and no missing child.
#define BORE_EVERYWHERE 1e35F

typedef struct {
  bore_lanes3 queries;
  float low[3], high[3];  // A box around all that the queries reach.
  const bore_tree *tree;
  size_t skipped_leaf;
  int level;
  uint32_t nodes[BORE_TREE_MAX_LEVELS];
  uint32_t unvisited[BORE_TREE_MAX_LEVELS];  // A bit for each child of that level's node.
} bore_walk;

// A square reach that surely takes in a point at this square distance, however that is rounded.
BORE_INLINE bore_floats bore_just_beyond(bore_floats square_distance) {
  return square_distance * 1.00001F + 4 * FLT_MIN;
}

// Square distances with a slot's number in their lowest bits, so that one minimum finds both. They
// are kept above the subnormal range, which a program may have set the processor to flush to zero.
BORE_INLINE bore_floats bore_tagged(bore_floats square_distance, bore_ints slot) {
  return (bore_floats)(((bore_ints)(square_distance + FLT_MIN) & -BORE_BLOCK) | slot);
}

BORE_INLINE bore_ints bore_tag_of(bore_floats tagged) {
  return (bore_ints)tagged & (BORE_BLOCK - 1);
}

BORE_INLINE bore_floats bore_square_box_distance(bore_lanes3 point, bore_lanes3 low,
                                                 bore_lanes3 high) {
  const bore_lanes3 nearest = {bore_min(bore_max(point.x, low.x), high.x),
                               bore_min(bore_max(point.y, low.y), high.y),
                               bore_min(bore_max(point.z, low.z), high.z)};
  return bore_square_distance3(point, nearest);
}

BORE_INLINE bool bore_walk_reaches(const bore_walk *walk, const bore_boxes *boxes, size_t child,
                                   bore_floats square_reach) {
  const bore_floats square_distance = bore_square_box_distance(
      walk->queries, bore_splat3(&boxes->low, child), bore_splat3(&boxes->high, child));
  return bore_less_bits(square_distance, square_reach) != 0;
}

// Tests all children against the walk's box at once. Those that pass meet each query in their turn,
// when the reach may have shrunk.
BORE_INLINE void bore_walk_enter(bore_walk *walk, int level, size_t node) {
  const bore_boxes *boxes = walk->tree->boxes[level] + node;
  uint32_t near = 0;
  for (size_t first = 0; first < BORE_BLOCK; first += BORE_LANES) {
    const bore_lanes3 low = bore_load3(&boxes->low, first), high = bore_load3(&boxes->high, first);
    const bore_floats gap_x = bore_max(low.x - walk->high[0], walk->low[0] - high.x);
    const bore_floats gap_y = bore_max(low.y - walk->high[1], walk->low[1] - high.y);
    const bore_floats gap_z = bore_max(low.z - walk->high[2], walk->low[2] - high.z);
    near |= bore_less_bits(bore_max(gap_x, bore_max(gap_y, gap_z)), bore_splat(FLT_MIN)) << first;
  }
  walk->level = level;
  walk->nodes[level] = (uint32_t)node;
  walk->unvisited[level] = near;
}

BORE_INLINE void bore_walk_start(bore_walk *walk, const bore_tree *tree, bore_lanes3 queries,
                                 bore_floats square_reach, size_t skipped_leaf) {
  const bore_floats reach = bore_sqrt(square_reach);
  const bore_floats axes[3] = {queries.x, queries.y, queries.z};
  for (int axis = 0; axis < 3; axis++) {
    walk->low[axis] = bore_min_of_lanes(axes[axis] - reach);
    walk->high[axis] = bore_max_of_lanes(axes[axis] + reach);
  }
  walk->queries = queries;
  walk->tree = tree;
  walk->skipped_leaf = skipped_leaf;
  bore_walk_enter(walk, tree->levels - 1, 0);
}

BORE_INLINE size_t bore_walk_next(bore_walk *walk, bore_floats square_reach) {
  for (int level = walk->level; level < walk->tree->levels; level = walk->level) {
    if (!walk->unvisited[level]) {
      walk->level++;
      continue;
    }
    const size_t child = (size_t)__builtin_ctz(walk->unvisited[level]);
    walk->unvisited[level] &= walk->unvisited[level] - 1;
    const size_t node = (size_t)walk->nodes[level] * BORE_BLOCK + child;
    const bore_boxes *boxes = walk->tree->boxes[level] + walk->nodes[level];
    if (!bore_walk_reaches(walk, boxes, child, square_reach)) continue;
    if (level > 0) {
      bore_walk_enter(walk, level - 1, node);
    } else if (node != walk->skipped_leaf) {
      return node;
    }
  }
  return BORE_NO_LEAF;
}

// A bit for each point of a leaf that any query reaches. Here the points lie across the lanes, so
// that one comparison gives many bits.
BORE_INLINE uint32_t bore_slots_in_reach(const bore_tree *tree, size_t leaf, bore_lanes3 queries,
                                         bore_floats square_reach) {
  uint32_t slots = 0;
#pragma GCC unroll 4
  for (size_t first = 0; first < BORE_BLOCK; first += BORE_LANES) {
    const bore_lanes3 points = bore_load3(tree->leaves + leaf, first);
    bore_ints reached = {0};
#pragma GCC unroll 16
    for (int lane = 0; lane < BORE_LANES; lane++) {
      reached |=
          bore_square_distance3(points, bore_splat_lane3(queries, lane)) < square_reach[lane];
    }
    slots |= bore_mask_bits(reached) << first;
  }
  return slots & ((1U << bore_leaf_size(tree, leaf)) - 1);
}

// A walk that yields, one at a time, the points within a fixed reach of any query.
typedef struct {
  bore_walk walk;
  bore_floats square_reach;
  size_t leaf;
  uint32_t slots;  // Those of `leaf` that are still to come.
} bore_ball;

typedef struct {
  size_t leaf, slot;
  bore_lanes3 offset;  // From each query.
  bore_floats square_distance;
  bore_ints inside;  // The queries that reach the point, but for those that coincide with it.
} bore_neighbour;

BORE_INLINE void bore_ball_start(bore_ball *ball, const bore_tree *tree, bore_lanes3 queries,
                                 bore_floats square_reach) {
  bore_walk_start(&ball->walk, tree, queries, square_reach, BORE_NO_LEAF);
  ball->square_reach = square_reach;
  ball->leaf = 0;
  ball->slots = 0;
}

BORE_INLINE bool bore_ball_next(bore_ball *ball, bore_neighbour *next) {
  const bore_tree *tree = ball->walk.tree;
  while (!ball->slots) {
    ball->leaf = bore_walk_next(&ball->walk, ball->square_reach);
    if (ball->leaf == BORE_NO_LEAF) return false;
    ball->slots = bore_slots_in_reach(tree, ball->leaf, ball->walk.queries, ball->square_reach);
  }
  next->leaf = ball->leaf;
  next->slot = (size_t)__builtin_ctz(ball->slots);
  ball->slots &= ball->slots - 1;
  next->offset =
      bore_subtract3(bore_splat3(tree->leaves + next->leaf, next->slot), ball->walk.queries);
  next->square_distance = bore_dot3(next->offset, next->offset);
  next->inside = (next->square_distance < ball->square_reach) & (next->square_distance > FLT_MIN);
  return true;
}

// A leaf near the first query, by always descending into the nearest box.
BORE_INLINE size_t bore_leaf_near(const bore_tree *tree, bore_lanes3 queries) {
  const bore_lanes3 point = bore_splat_lane3(queries, 0);
  size_t node = 0;
  for (int level = tree->levels - 1; level >= 0; level--) {
    const bore_boxes *boxes = tree->boxes[level] + node;
    bore_floats nearest = bore_tagged(bore_splat(BORE_EVERYWHERE), (bore_ints){0});
    for (int first = 0; first < BORE_BLOCK; first += BORE_LANES) {
      const bore_floats square_distance = bore_square_box_distance(
          point, bore_load3(&boxes->low, (size_t)first), bore_load3(&boxes->high, (size_t)first));
      nearest = bore_min(nearest, bore_tagged(square_distance, bore_lane_numbers() + first));
    }
    node = node * BORE_BLOCK + (size_t)bore_tag_of(bore_splat(bore_min_of_lanes(nearest)))[0];
  }
  return node;
}

// The nearest point found so far, for each lane.
typedef struct {
  bore_floats square_distance;
  bore_ints index;  // In the tree's order; -1 if none was within reach.
} bore_nearest;

BORE_INLINE void bore_nearest_in_leaf(const bore_tree *tree, size_t leaf, bore_lanes3 queries,
                                      bore_nearest *nearest) {
  bore_floats best[2] = {bore_splat(BORE_EVERYWHERE), bore_splat(BORE_EVERYWHERE)};
#pragma GCC unroll 16
  for (int slot = 0; slot < BORE_BLOCK; slot++) {
    const bore_lanes3 point = bore_splat3(tree->leaves + leaf, (size_t)slot);
    const bore_floats tagged =
        bore_tagged(bore_square_distance3(queries, point), (bore_ints){0} + slot);
    best[slot % 2] = bore_min(best[slot % 2], tagged);
  }
  const bore_floats in_leaf = bore_min(best[0], best[1]);
  const bore_ints index = bore_tag_of(in_leaf) + (int32_t)(leaf * BORE_BLOCK);
  nearest->index = bore_select_ints(in_leaf < nearest->square_distance, index, nearest->index);
  nearest->square_distance = bore_min(in_leaf, nearest->square_distance);
}

// The nearest point within reach of each query. A tight reach needs no near leaf to start from.
BORE_INLINE bore_nearest bore_find_nearest(const bore_tree *tree, bore_lanes3 queries,
                                           bore_floats square_reach, size_t near_leaf) {
  bore_nearest nearest = {square_reach, (bore_ints){0} - 1};
  if (near_leaf != BORE_NO_LEAF) bore_nearest_in_leaf(tree, near_leaf, queries, &nearest);
  bore_walk walk;
  bore_walk_start(&walk, tree, queries, nearest.square_distance, near_leaf);
  for (size_t leaf; (leaf = bore_walk_next(&walk, nearest.square_distance)) != BORE_NO_LEAF;) {
    bore_nearest_in_leaf(tree, leaf, queries, &nearest);
  }
  return nearest;
}

enum { BORE_TRAIL_LEAVES = 64 };

// The points that a search took up, so that a second pass over them needs no second walk.
typedef struct {
  bore_floats least_square_reach;  // The search takes up all within this, however near the k are.
  size_t count;                    // If over BORE_TRAIL_LEAVES, the trail is incomplete.
  uint32_t leaves[BORE_TRAIL_LEAVES], slots[BORE_TRAIL_LEAVES];
} bore_trail;

// Takes in points that tie with the kth, but stays zero among copies of one point: to visit them
// all from each would take quadratic time.
BORE_INLINE bore_floats bore_trail_reach(const bore_trail *trail, bore_floats kth_nearest) {
  return bore_max(kth_nearest * 1.00001F, trail->least_square_reach);
}

// Lowers `nearest`, the k least square distances in ascending order, with the points of a leaf.
BORE_INLINE void bore_k_nearest_in_leaf(const bore_tree *tree, size_t leaf, bore_lanes3 queries,
                                        size_t k, bore_floats *nearest, bore_trail *trail) {
  uint32_t slots =
      bore_slots_in_reach(tree, leaf, queries, bore_trail_reach(trail, nearest[k - 1]));
  trail->leaves[trail->count % BORE_TRAIL_LEAVES] = (uint32_t)leaf;
  trail->slots[trail->count++ % BORE_TRAIL_LEAVES] = slots;
  for (; slots; slots &= slots - 1) {
    const bore_lanes3 point = bore_splat3(tree->leaves + leaf, (size_t)__builtin_ctz(slots));
    bore_floats carried = bore_square_distance3(queries, point);
#pragma GCC unroll 10
    for (size_t rank = 0; rank < k; rank++) {
      const bore_floats lower = bore_min(nearest[rank], carried);
      carried = bore_max(nearest[rank], carried);
      nearest[rank] = lower;
    }
  }
}

// Finds the k least square distances from each query; BORE_EVERYWHERE where the points run out.
// That is much quicker than carrying indices along.
BORE_INLINE void bore_find_k_nearest(const bore_tree *tree, bore_lanes3 queries, size_t near_leaf,
                                     size_t k, bore_floats *nearest, bore_trail *trail) {
  // The walk starts from a run of leaves that holds k points, so that its reach is finite.
  const size_t full_leaves = tree->count / BORE_BLOCK, run = bore_divide_up(k, BORE_BLOCK);
  const size_t end = bore_min_size(bore_max_size(near_leaf + (run + 1) / 2, run), tree->leaf_count);
  const size_t begin = bore_max_size(bore_min_size(end, full_leaves), run) - run;
  for (size_t rank = 0; rank < k; rank++) nearest[rank] = bore_splat(BORE_EVERYWHERE);
  trail->count = 0;
  for (size_t leaf = begin; leaf < end; leaf++) {
    bore_k_nearest_in_leaf(tree, leaf, queries, k, nearest, trail);
  }
  bore_walk walk;
  bore_walk_start(&walk, tree, queries, bore_trail_reach(trail, nearest[k - 1]), near_leaf);
  for (size_t leaf;
       (leaf = bore_walk_next(&walk, bore_trail_reach(trail, nearest[k - 1]))) != BORE_NO_LEAF;) {
    if (leaf < begin || leaf >= end) bore_k_nearest_in_leaf(tree, leaf, queries, k, nearest, trail);
  }
}

// A square reach that takes in the k nearest points of each query, or all there are. `nearest` is
// scratch for k vectors.
BORE_INLINE bore_floats bore_reach_of_k(const bore_tree *tree, bore_lanes3 queries,
                                        size_t near_leaf, size_t k, bore_floats *nearest) {
  bore_trail unused;
  unused.least_square_reach = bore_splat(0);
  bore_find_k_nearest(tree, queries, near_leaf, k, nearest, &unused);
  return bore_just_beyond(nearest[k - 1]);
}

#endif
