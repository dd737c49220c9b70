#include "cloud/shot.h"

enum { LEAVES_PER_TASK = 8 };

bool bore_shot(bore_work *work, const bore_surface *surface, double radius_m, float *descriptors) {
  bore_shot_job job = {.surface = surface, .radius_m = (float)radius_m};
  job.descriptors = descriptors;
  if (!bore_work_continues(work)) return false;
  return bore_work_loop(work, surface->tree.leaf_count, LEAVES_PER_TASK,
                        BORE_KERNEL(work->simd, bore_shot_rows), &job);
}
