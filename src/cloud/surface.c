#include "cloud/surface.h"

#include "math/vec3.h"

enum { LEAVES_PER_TASK = 64 };

typedef struct {
  bore_simd simd;
  const bore_surface *surface;
  float radius_m;
} normals_job;

static void fit_normals(void *context, bore_chunk leaves) {
  const normals_job *job = context;
  BORE_KERNEL(job->simd, bore_fit_normals)(job->surface, job->radius_m, leaves);
}

bool bore_surface_fit(bore_work *work, double radius_m, bore_surface *surface) {
  surface->on_device = NULL;
  surface->normals = BORE_NEW(work->arena, bore_block, surface->tree.leaf_count);
  surface->roughness = BORE_NEW(work->arena, float, bore_tree_slots(&surface->tree));
  if (!bore_work_continues(work)) return false;
  normals_job job = {work->simd, surface, (float)radius_m};
  return bore_work_loop(work, surface->tree.leaf_count, LEAVES_PER_TASK, fit_normals, &job);
}

bool bore_surface_build(bore_work *work, bore_entries entries, double radius_m,
                        bore_surface *surface) {
  return bore_tree_build(work, entries, &surface->tree) &&
         bore_surface_fit(work, radius_m, surface);
}

void bore_surface_face(const bore_surface *surface, bore_vec3 viewpoint) {
  for (size_t i = 0; i < bore_tree_slots(&surface->tree); i++) {
    const bore_vec3 normal = bore_block_at(surface->normals, i);
    const bore_vec3 to_viewpoint = bore_subtract(viewpoint, bore_block_at(surface->tree.leaves, i));
    bore_block_set(surface->normals, i,
                   bore_scale(copysign(1, bore_dot(normal, to_viewpoint)), normal));
  }
}
