#include "align/register/refine.h"

#include <math.h>

#include "align/register/covariance.h"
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
    if (!bore_icp(work, pairing, stage, pose)) return false;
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

static void add_covariance(const bore_work *work, const bore_job *job, bore_pairing *pairing,
                           bore_fit *fit) {
  // Pairs slide, so only surfaces really hold the pose. Measured against them, the covariance takes
  // in the bias of point to point as well.
  if (job->method == BORE_REGISTER_POINT) {
    pairing->method = BORE_REGISTER_GICP;
    bore_pairing_update(work, pairing, fit->target_from_source, job->reach_m);
    pairing->centre_m = fit->directions.pivot_m;
  }
  const double roughness = (job->source->roughness + job->target->roughness) / 2;
  if (!bore_registration_covariance(work, pairing, fit->target_from_source, last_stage(job).scale_m,
                                    roughness, &fit->directions, &fit->covariance)) {
    fit->directions.free_count = 6;
    fit->covariance = (bore_mat6){0};
  }
}

static bool refine(bore_work *work, const bore_job *job, bore_fit *fit) {
  const bore_surface *source = bore_scan_surface(job->source);
  const bore_surface *target = bore_scan_surface(job->target);
  bore_pairing pairing;
  if (!bore_pairing_init(work, bore_probes_all(source), target, job->method, &pairing))
    return false;
  pairing.distrusts_roughness =
      job->target->thinning.is_chosen && job->method != BORE_REGISTER_POINT;
  if (!settle(work, job, &pairing, fit)) return false;
  add_covariance(work, job, &pairing, fit);

  bore_witness of_source, of_target;
  return bore_witness_init(work, job->source, source, WEIGHED_PROBES, &of_source) &&
         bore_witness_init(work, job->target, target, WEIGHED_PROBES, &of_target) &&
         bore_weigh(work, &of_source, &of_target, fit->target_from_source, job->scale_m,
                    &fit->evidence);
}

bool bore_refine(bore_work *work, const bore_job *job, bore_pose start, bore_fit *fit) {
  const bore_arena_mark scratch = work->arena->top;
  *fit = (bore_fit){.target_from_source = start};
  const bool done = refine(work, job, fit);
  bore_arena_rewind(work->arena, scratch);
  return done;
}
