#include "align/register/job.h"

#include "cloud/resolution.h"
#include "math/pose.h"

static double outline_voxel(const bore_scan *scan) {
  const double count = (double)bore_scan_surface(scan)->tree.count;
  return scan->levels[0].spacing_m * sqrt(count / BORE_OUTLINE_POINTS);
}

bore_job bore_job_for(const bore_scan *source, const bore_scan *target,
                      const bore_register_options *options) {
  const double spacing_m = fmax(source->levels[0].spacing_m, target->levels[0].spacing_m);
  const bore_pose guess = options->init ? *options->init : bore_pose_identity();
  return (bore_job){
      .source = source,
      .target = target,
      .has_guess = options->init != NULL,
      .guess = bore_pose_rebased(guess, bore_scan_origin(target), bore_scan_origin(source)),
      .method = options->method,
      .features = options->features,
      .spacing_m = spacing_m,
      .reach_m = options->max_distance_m > 0 ? options->max_distance_m : 4 * spacing_m,
      .scale_m =
          fmax(bore_common_voxel(outline_voxel(source), outline_voxel(target)), 2 * spacing_m),
  };
}

double bore_poses_apart_m(const bore_job *job, bore_pose a, bore_pose b) {
  enum { SAMPLES = 32 };
  const bore_tree *tree = &bore_scan_surface(job->source)->tree;
  double square_sum = 0;
  for (size_t i = 0; i < SAMPLES; i++) {
    const bore_vec3 point = bore_block_at(tree->leaves, i * tree->count / SAMPLES);
    const bore_vec3 apart = bore_subtract(bore_transform(&a, point), bore_transform(&b, point));
    square_sum += bore_dot(apart, apart);
  }
  return sqrt(square_sum / SAMPLES);
}

bool bore_same_pose(const bore_job *job, bore_pose a, bore_pose b) {
  return bore_poses_apart_m(job, a, b) < 6 * job->scale_m;
}
