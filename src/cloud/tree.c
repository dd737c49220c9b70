#include "cloud/tree.h"

#include "base/sizes.h"
#include "cloud/split.h"

enum { SERIAL_POINTS = 4096, SHARED_LEVELS = 7, LEAVES_PER_TASK = 512 };

// The top of the tree, as a binary heap: span i splits into spans 2i and 2i + 1.
typedef struct {
  bore_simd simd;
  bore_entry_span spans[2 << SHARED_LEVELS];
  size_t level_start;
} split_job;

static void split_span(void *context, bore_chunk chunk) {
  split_job *job = context;
  const size_t node = job->level_start + chunk.index;
  const bore_entry_span points = job->spans[node];
  if (points.count <= SERIAL_POINTS || job->level_start == 1 << SHARED_LEVELS) {
    BORE_KERNEL(job->simd, bore_split_fully)(points);
    return;
  }
  const size_t first_part = BORE_KERNEL(job->simd, bore_split_once)(points);
  job->spans[2 * node] = (bore_entry_span){points.entries, first_part};
  job->spans[2 * node + 1] =
      (bore_entry_span){points.entries + first_part, points.count - first_part};
}

static void order_entries(const bore_work *work, bore_entries entries) {
  split_job job = {.simd = work->simd, .spans[1] = {entries.entries, entries.count}};
  bool unfinished = true;
  for (job.level_start = 1; unfinished; job.level_start *= 2) {
    bore_parallel_for(work->pool, job.level_start, 1, split_span, &job);
    unfinished = false;
    for (size_t i = 2 * job.level_start; i < 4 * job.level_start && i < BORE_COUNT_OF(job.spans);
         i++) {
      unfinished |= job.spans[i].count > 0;
    }
  }
}

typedef struct {
  const bore_entry *entries;
  bore_tree *tree;
} fill_job;

static void fill_leaves(void *context, bore_chunk chunk) {
  const fill_job *job = context;
  const bore_tree *tree = job->tree;
  for (size_t leaf = chunk.begin; leaf < chunk.end; leaf++) {
    bore_block *points = tree->leaves + leaf;
    for (size_t slot = 0; slot < BORE_BLOCK; slot++) {
      const size_t index = leaf * BORE_BLOCK + slot;
      const bore_entry entry = job->entries[bore_min_size(index, tree->count - 1)];
      points->x[slot] = entry.xyz[0];
      points->y[slot] = entry.xyz[1];
      points->z[slot] = entry.xyz[2];
      tree->numbers[index] = entry.number;
    }
    bore_bound(tree->boxes[0], leaf, points, points, BORE_BLOCK);
  }
}

static bool take_levels(bore_arena *arena, bore_tree *tree) {
  const bore_vec3 far = {BORE_FAR_AWAY_M, BORE_FAR_AWAY_M, BORE_FAR_AWAY_M};
  size_t nodes = tree->leaf_count;
  do {
    nodes = bore_divide_up(nodes, BORE_BLOCK);
    bore_boxes *level = BORE_NEW(arena, bore_boxes, nodes);
    if (!level) return false;
    for (size_t slot = 0; slot < BORE_BLOCK; slot++) {
      bore_block_set(&level[nodes - 1].low, slot, far);
      bore_block_set(&level[nodes - 1].high, slot, far);
    }
    tree->boxes[tree->levels++] = level;
  } while (nodes > 1);
  return true;
}

static void bound_upper_levels(const bore_tree *tree) {
  size_t grandchildren = tree->leaf_count;
  for (int level = 1; level < tree->levels; level++) {
    const size_t children = bore_divide_up(grandchildren, BORE_BLOCK);
    for (size_t child = 0; child < children; child++) {
      const bore_boxes *below = tree->boxes[level - 1] + child;
      const size_t count = bore_min_size(BORE_BLOCK, grandchildren - child * BORE_BLOCK);
      bore_bound(tree->boxes[level], child, &below->low, &below->high, count);
    }
    grandchildren = children;
  }
}

void bore_tree_refill(const bore_work *work, bore_entries entries, bore_tree *tree) {
  fill_job job = {entries.entries, tree};
  bore_parallel_for(work->pool, tree->leaf_count, LEAVES_PER_TASK, fill_leaves, &job);
  bound_upper_levels(tree);
}

bool bore_tree_take(bore_arena *arena, bore_entries entries, bore_tree *tree) {
  *tree = (bore_tree){
      .origin_m = entries.origin_m,
      .count = entries.count,
      .leaf_count = bore_divide_up(entries.count, BORE_BLOCK),
  };
  tree->leaves = BORE_NEW(arena, bore_block, tree->leaf_count);
  tree->numbers = BORE_NEW(arena, uint32_t, bore_tree_slots(tree));
  return take_levels(arena, tree);
}

bool bore_tree_build(bore_work *work, bore_entries entries, bore_tree *tree) {
  if (!bore_tree_take(work->arena, entries, tree) || !bore_work_continues(work)) return false;
  order_entries(work, entries);
  bore_tree_refill(work, entries, tree);
  return true;
}
