#include "cloud/smooth.h"

#include "cloud/walk.h"

// Weights fall to zero at the radius, so the result changes smoothly with the points.
BORE_INLINE bore_lanes3 weighted_mean(const bore_tree *tree, bore_lanes3 queries, float radius_m) {
  const bore_floats square_reach = bore_splat(radius_m * radius_m), zero = {0};
  const bore_floats per_square_reach = 1 / square_reach;
  bore_floats total = zero;
  bore_lanes3 sum = {0};
  bore_walk walk;
  bore_walk_start(&walk, tree, queries, square_reach, BORE_NO_LEAF);
  for (size_t leaf; (leaf = bore_walk_next(&walk, square_reach)) != BORE_NO_LEAF;) {
    const size_t size = bore_leaf_size(tree, leaf);
    for (size_t slot = 0; slot < size; slot++) {
      const bore_lanes3 offset = bore_subtract3(bore_splat3(tree->leaves + leaf, slot), queries);
      const bore_floats nearness = bore_max(1 - bore_dot3(offset, offset) * per_square_reach, zero);
      const bore_floats weight = nearness * (float)tree->numbers[leaf * BORE_BLOCK + slot];
      total += weight;
      sum = bore_add3(sum, bore_scale3(weight, offset));
    }
  }
  return bore_add3(queries, bore_scale3(1 / total, sum));
}

void BORE_DEFINE_KERNEL(bore_smooth_leaves)(void *context, bore_chunk leaves) {
  const bore_smooth_job *job = (const bore_smooth_job *)context;
  const bore_tree *tree = job->tree;
  for (size_t i = leaves.begin * BORE_ITEM_POINTS; i < leaves.end * BORE_ITEM_POINTS;
       i += BORE_LANES) {
    const bore_lanes3 mean = weighted_mean(tree, bore_load3(tree->leaves, i), job->radius_m);
    for (size_t lane = 0; lane < BORE_LANES && i + lane < tree->count; lane++) {
      job->smoothed[i + lane] =
          (bore_entry){{mean.x[lane], mean.y[lane], mean.z[lane]}, tree->numbers[i + lane]};
    }
  }
}
