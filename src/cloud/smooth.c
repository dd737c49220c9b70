#include "cloud/smooth.h"

enum { LEAVES_PER_TASK = 128 };

void bore_smooth(const bore_work *work, bore_entries centroids, double voxel_m, bore_tree *tree) {
  bore_smooth_job job = {tree, bore_smooth_radius_m(voxel_m), centroids.entries};
  bore_parallel_for(work->pool, tree->leaf_count, LEAVES_PER_TASK,
                    BORE_KERNEL(work->simd, bore_smooth_leaves), &job);
  bore_tree_refill(work, centroids, tree);
}
