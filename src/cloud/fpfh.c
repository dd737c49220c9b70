#include "cloud/fpfh.h"

enum { LEAVES_PER_TASK = 16 };

bool bore_fpfh(bore_work *work, const bore_surface *surface, double radius_m, float *descriptors) {
  const bore_tree *tree = &surface->tree;
  const bore_arena_mark scratch = work->arena->top;
  bore_fpfh_job job = {
      .surface = surface,
      .square_radius = (float)(radius_m * radius_m),
      .simple = BORE_NEW(work->arena, float, bore_tree_slots(tree) * BORE_FPFH_SIZE),
  };
  job.descriptors = descriptors;
  if (!bore_work_continues(work)) return false;
  const bool done = bore_work_loop(work, tree->leaf_count, LEAVES_PER_TASK,
                                   BORE_KERNEL(work->simd, bore_fpfh_count), &job) &&
                    bore_work_loop(work, tree->leaf_count, LEAVES_PER_TASK,
                                   BORE_KERNEL(work->simd, bore_fpfh_blend), &job);
  bore_arena_rewind(work->arena, scratch);
  return done;
}
