#include "align/register/refine.h"

#include "align/register/covariance.h"
#include "align/register/freedom.h"
#include "align/register/icp.h"
#include "base/sizes.h"
#include "cloud/resolution.h"
#include "math/pose.h"

enum { MAX_ROUNDS = 30, MAX_POINT_ROUNDS = 100, WEIGHED_PROBES = 2048 };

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
      .guess = bore_pose_rebased(guess, bore_scan_origin(target), bore_scan_origin(source)),
      .method = options->method,
      .features = options->features,
      .spacing_m = spacing_m,
      .reach_m = options->max_distance_m > 0 ? options->max_distance_m : 4 * spacing_m,
      .scale_m =
          fmax(bore_common_voxel(outline_voxel(source), outline_voxel(target)), 1.5 * spacing_m),
  };
}

bool bore_approach(bore_work *work, const bore_job *job, bore_pose *target_from_source) {
  const size_t top = bore_min_size(job->source->level_count, job->target->level_count) - 1;
  for (size_t level = top; level > 0; level--) {
    const bore_level *source = job->source->levels + level, *target = job->target->levels + level;
    const double spacing_m = fmax(source->spacing_m, target->spacing_m);
    const bore_icp_stage stage = {
        .reach_m = (level == top ? 4 : 3) * spacing_m,
        .scale_m = (level == top ? 2 : 1) * spacing_m,
        .settled_m = 0.05 * spacing_m,
        .max_rounds = MAX_ROUNDS,
    };
    if (!bore_icp_probes(work, bore_probes_all(&source->surface), &target->surface, stage,
                         target_from_source)) {
      return false;
    }
  }
  return true;
}

// With the method that the user chose. Along free directions ICP drifts with the noise, so there
// the pose goes back to the guess, and is fitted again with those directions held.
static bool settle(bore_work *work, const bore_job *job, bore_pairing *pairing, bore_fit *fit) {
  bore_pose *pose = &fit->target_from_source;
  bore_icp_stage stage = {
      .reach_m = job->reach_m,
      .scale_m = 1 * job->spacing_m,
      .settled_m = 0.02 * job->spacing_m,
      .max_rounds = job->method == BORE_REGISTER_POINT ? MAX_POINT_ROUNDS : MAX_ROUNDS,
  };
  if (!bore_icp(work, pairing, stage, pose)) return false;
  fit->directions = bore_find_freedom(pairing, *pose, stage.scale_m);
  for (int pass = 0; pass < 2 && fit->directions.free_count > 0; pass++) {
    *pose = bore_slide_toward(&fit->directions, *pose, job->guess);
    stage.held = &fit->directions;
    if (!bore_icp(work, pairing, stage, pose)) return false;
    fit->directions = bore_find_freedom(pairing, *pose, stage.scale_m);
  }
  if (fit->directions.free_count == 0 && stage.held) {
    stage.held = NULL;
    if (!bore_icp(work, pairing, stage, pose)) return false;
    fit->directions.pivot_m = pairing->centre_m;
  }
  // Pairs slide, so only surfaces really hold the pose. Measured against them, the covariance takes
  // in the bias of point to point as well.
  if (job->method == BORE_REGISTER_POINT) {
    pairing->method = BORE_REGISTER_GICP;
    bore_pairing_update(work, pairing, *pose, stage.reach_m);
    pairing->centre_m = fit->directions.pivot_m;
  }
  if (!bore_registration_covariance(work, pairing, *pose, stage.scale_m, &fit->directions,
                                    &fit->covariance)) {
    fit->directions.free_count = 6;
    fit->covariance = (bore_mat6){0};
  }
  return true;
}

bool bore_refine(bore_work *work, const bore_job *job, bore_pose start, bore_fit *fit) {
  const bore_arena_mark scratch = work->arena->top;
  const bore_surface *source = bore_scan_surface(job->source),
                     *target = bore_scan_surface(job->target);
  *fit = (bore_fit){.target_from_source = start};
  bore_pairing pairing;
  bore_witness source_witness, target_witness;
  const bool done =
      bore_pairing_init(work, bore_probes_all(source), target, job->method, &pairing) &&
      settle(work, job, &pairing, fit) &&
      bore_witness_init(work, job->source, source, WEIGHED_PROBES, &source_witness) &&
      bore_witness_init(work, job->target, target, WEIGHED_PROBES, &target_witness) &&
      bore_weigh(work, &source_witness, &target_witness, fit->target_from_source, job->scale_m,
                 &fit->evidence);
  bore_arena_rewind(work->arena, scratch);
  return done;
}
