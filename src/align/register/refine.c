#include "align/register/refine.h"

#include <math.h>

#include "align/register/covariance.h"
#include "align/register/detail.h"
#include "align/register/freedom.h"
#include "align/register/icp.h"
#include "base/sizes.h"

enum { MAX_ROUNDS = 30, MAX_POINT_ROUNDS = 100, WEIGHED_PROBES = 2048 };

bool bore_approach(bore_work *work, const bore_job *job, bore_pose *target_from_source) {
  const size_t top = bore_min_size(job->source->level_count, job->target->level_count) - 1;
  for (size_t level = top; level > 0; level--) {
    const bore_level *source = job->source->levels + level, *target = job->target->levels + level;
    const double spacing_m = fmax(source->spacing_m, target->spacing_m);
    const bore_icp_stage stage = {
        .reach_m = 4 * spacing_m,
        .scale_m = level == top ? 2 * spacing_m : spacing_m,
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

static bore_icp_stage last_stage(const bore_job *job) {
  return (bore_icp_stage){
      .reach_m = job->reach_m,
      .scale_m = 2 * job->spacing_m,
      .settled_m = 0.02 * job->spacing_m,
      .max_rounds = job->method == BORE_REGISTER_POINT ? MAX_POINT_ROUNDS : MAX_ROUNDS,
  };
}

// Along free directions ICP drifts with the noise, so there the pose goes back to the guess, and is
// fitted again with those directions held. They are known better after that, so it is done twice.
static bool settle(bore_work *work, const bore_job *job, bore_pairing *pairing, bore_fit *fit) {
  bore_pose *pose = &fit->target_from_source;
  bore_icp_stage stage = last_stage(job);
  for (int slides = 0;;) {
    if (!bore_icp(work, pairing, stage, pose) || !bore_pairing_fetch(work, pairing)) return false;
    fit->directions = bore_find_freedom(pairing, *pose, job->spacing_m);
    const bool is_free = fit->directions.free_count > 0;
    if (is_free && slides++ < 2) {
      *pose = bore_slide_toward(&fit->directions, *pose, job->guess);
      stage.held = &fit->directions;
    } else if (!is_free && stage.held) {
      stage.held = NULL;  // They only seemed free, from a poor pose.
    } else {
      return true;
    }
  }
}

// The scale of the loss at which it cuts off only what lies well outside the pairs' own scatter.
static double scale_of_scatter(const bore_work *work, const bore_pairing *pairing, bore_pose pose,
                               double widest_m) {
  const double in_sigmas = 5, narrowest_share = 0.01;
  double scale_m = widest_m;
  for (int round = 0; round < 3; round++) {
    const bore_pair_sums sums = bore_pairing_sum(work, pairing, pose, scale_m);
    const double sigma_m = sqrt(sums.cost / bore_pair_sums_weight(&sums));
    scale_m = fmax(fmin(in_sigmas * sigma_m, scale_m), narrowest_share * widest_m);
  }
  return scale_m;
}

// A loss as wide as the points' spacing lets ICP converge, but leaves a pull from surfaces that
// only one scan saw. So does GICP's slight pull of each pair together, which on open ground also
// locks one scan's voxels onto the other's. The last fit has neither.
static bool polish(bore_work *work, const bore_job *job, bore_pairing *pairing,
                   bore_icp_stage *stage, bore_fit *fit) {
  const double widest_m = stage->scale_m;
  pairing->slides = true;
  stage->held = fit->directions.free_count > 0 ? &fit->directions : NULL;
  stage->reach_m = fmin(stage->reach_m, 2 * job->spacing_m);
  stage->scale_m = scale_of_scatter(work, pairing, fit->target_from_source, widest_m);
  stage->settled_m *= stage->scale_m / widest_m;
  return bore_icp(work, pairing, *stage, &fit->target_from_source) &&
         bore_pairing_fetch(work, pairing);
}

static void add_covariance(const bore_work *work, const bore_job *job, bore_pairing *pairing,
                           double scale_m, bore_fit *fit) {
  // Only surfaces really hold the pose. Measured against them, the covariance takes in the bias of
  // a method that also pulls pairs together.
  if (job->method == BORE_REGISTER_POINT) {
    pairing->method = BORE_REGISTER_GICP;
    bore_pairing_update(work, pairing, fit->target_from_source, job->reach_m);
  }
  pairing->slides = true;
  pairing->centre_m = fit->directions.pivot_m;
  const double roughness = (job->source->roughness + job->target->roughness) / 2;
  if (!bore_registration_covariance(work, pairing, fit->target_from_source, scale_m, roughness,
                                    &fit->directions, &fit->covariance)) {
    fit->directions.free_count = 6;
    fit->covariance = (bore_mat6){0};
  }
}

static bool weigh(bore_work *work, const bore_job *job, const bore_pairing *pairing,
                  bore_fit *fit) {
  bore_witness of_source, of_target;
  if (!bore_witness_init(work, job->source, bore_scan_surface(job->source), WEIGHED_PROBES,
                         &of_source) ||
      !bore_witness_init(work, job->target, bore_scan_surface(job->target), WEIGHED_PROBES,
                         &of_target) ||
      !bore_weigh(work, &of_source, &of_target, fit->target_from_source, job->scale_m,
                  &fit->evidence)) {
    return false;
  }
  const double tolerance_m = fmax(2 * fit->evidence.misfit, 0.05) * job->scale_m;
  const bore_detail detail = bore_detail_of(pairing, fit->target_from_source, tolerance_m);
  fit->is_at_guess = bore_same_pose(job, fit->target_from_source, job->guess);
  fit->detail = detail.share;
  const double little_grip = 0.02;
  if (!job->has_guess && fit->evidence.grip < little_grip) {
    const double apart_m = fmax(8 * detail.scatter_m, 0.1 * job->scale_m);
    fit->stray = bore_stray_share(pairing, fit->target_from_source, apart_m);
  }
  // Only gentle slopes add in proportion. Steep things just find other partners.
  const double slope = sqrt(fmin(fit->evidence.grip, 0.05));
  fit->looseness = detail.scatter_m / (slope * job->scale_m);
  return true;
}

static bool refine(bore_work *work, const bore_job *job, bore_fit *fit) {
  const bore_surface *source = bore_scan_surface(job->source);
  const bore_surface *target = bore_scan_surface(job->target);
  bore_pairing pairing;
  if (!bore_pairing_init(work, bore_probes_all(source), target, job->method, &pairing))
    return false;
  // With a given voxel size the fit is the plain one, which compares with other libraries'.
  const bool is_tuned = job->target->thinning.is_chosen && job->method != BORE_REGISTER_POINT;
  pairing.distrusts_roughness = is_tuned;
  if (!settle(work, job, &pairing, fit)) return false;
  bore_icp_stage stage = last_stage(job);
  if (is_tuned && !polish(work, job, &pairing, &stage, fit)) return false;
  if (!weigh(work, job, &pairing, fit)) return false;
  add_covariance(work, job, &pairing, stage.scale_m, fit);
  return true;
}

bool bore_refine(bore_work *work, const bore_job *job, bore_pose start, bore_fit *fit) {
  const bore_arena_mark scratch = work->arena->top;
  *fit = (bore_fit){.target_from_source = start};
  const bool done = refine(work, job, fit);
  bore_arena_rewind(work->arena, scratch);
  return done;
}
