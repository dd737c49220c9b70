#include "align/register/solve.h"

#include "align/register/diagnose.h"
#include "align/register/search.h"
#include "align/register/verdict.h"
#include "base/status.h"
#include "math/mat6.h"
#include "math/pose.h"

// Scores that are within this ratio do not choose between two poses.
static const double CLEARLY_BETTER = 1.5;

// A guess may be this far off, and the search may then still stand in for the refinement.
static const double GUESS_ERROR_RAD = M_PI / 4;

typedef struct {
  bore_fit fit;
  bool has_rival;  // Another pose, which the fit does not clearly beat.
  bore_pose rival;
} outcome;

static double angle_between(bore_pose a, bore_pose b) {
  return bore_norm(bore_rotation_to_vector(bore_pose_compose(a, bore_pose_inverse(b)).rotation));
}

static bool is_sure(const bore_fit *fit) {
  return fit->evidence.score >= BORE_SURE_SCORE;
}

// A fit that confirms its guess has to show less than one that was picked from many.
static bool needs_no_second_look(const bore_job *job, const bore_fit *fit) {
  const bool confirms_guess =
      job->has_guess && fit->is_at_guess && bore_is_plausible(&fit->evidence);
  return confirms_guess || is_sure(fit) || bore_fits_cleanly(fit) || bore_fits_tightly(fit);
}

// With little overlap, the coarse levels can drag a good guess away.
static bool refine_guess(bore_work *work, const bore_job *job, bore_fit *fit) {
  bore_pose pose = job->guess;
  if (!bore_approach(work, job, &pose)) return false;
  const bool went_far = bore_poses_apart_m(job, pose, job->guess) > 2 * job->scale_m;
  if (went_far && !bore_choose_pose(work, job, pose, job->guess, &pose)) return false;
  return bore_refine(work, job, pose, fit);
}

static bool search_and_refine(bore_work *work, const bore_job *job, bore_search_effort effort,
                              outcome *out) {
  bore_found found;
  if (!bore_search_poses(work, job, effort, &found)) return false;
  *out = (outcome){.has_rival = found.rival.score * CLEARLY_BETTER > found.best.score};
  if (!bore_refine(work, job, found.best.target_from_source, &out->fit)) return false;
  const bool may_be_outweighed = out->fit.evidence.is_disputed && found.rival.score > 0;
  if (!out->has_rival && !may_be_outweighed) return true;

  bore_fit fits[2] = {out->fit};
  if (!bore_refine(work, job, found.rival.target_from_source, fits + 1)) return false;
  if (!out->has_rival && !bore_outweighs(fits + 1, fits)) return true;
  out->has_rival = !bore_same_pose(job, fits[0].target_from_source, fits[1].target_from_source);
  if (!out->has_rival) return true;
  size_t chosen = bore_poses_apart_m(job, fits[1].target_from_source, job->guess) <
                  bore_poses_apart_m(job, fits[0].target_from_source, job->guess);
  if (bore_outweighs(fits + !chosen, fits + chosen)) chosen = !chosen;
  *out = (outcome){fits[chosen], !bore_outweighs(fits + chosen, fits + !chosen),
                   fits[!chosen].target_from_source};
  return true;
}

static bool solve_from_guess(bore_work *work, const bore_job *job, outcome *out) {
  if (!refine_guess(work, job, &out->fit)) return false;
  if (needs_no_second_look(job, &out->fit)) return true;

  // A poor guess can end in a false minimum that looks plausible until the true one is seen.
  outcome searched;
  if (!search_and_refine(work, job, BORE_SEARCH_QUICK, &searched)) return false;
  const bore_pose found = searched.fit.target_from_source;
  const double score = searched.fit.evidence.score;
  if (!bore_is_plausible(&searched.fit.evidence)) return true;
  if (score < CLEARLY_BETTER * out->fit.evidence.score) return true;
  const bool is_near_guess = angle_between(found, job->guess) < GUESS_ERROR_RAD &&
                             bore_poses_apart_m(job, found, job->guess) < job->source->radius_m;
  if (is_near_guess) {
    *out = searched;
  } else if (is_sure(&searched.fit) || score > 2 * out->fit.evidence.score) {
    out->has_rival = true;
    out->rival = found;
  }
  return true;
}

// Takes the better of two outcomes. The other is its rival if it is far away and nearly as good.
static outcome better_of(const bore_job *job, const outcome *a, const outcome *b) {
  if (bore_outweighs(&a->fit, &b->fit)) return *a;
  if (bore_outweighs(&b->fit, &a->fit)) return *b;
  const outcome *winner = a->fit.evidence.score >= b->fit.evidence.score ? a : b;
  const outcome *loser = winner == a ? b : a;
  outcome best = *winner;
  if (loser->fit.evidence.score * CLEARLY_BETTER < winner->fit.evidence.score) return best;
  if (!bore_same_pose(job, winner->fit.target_from_source, loser->fit.target_from_source)) {
    best.has_rival = true;
    best.rival = loser->fit.target_from_source;
  }
  return best;
}

static bool solve_without_guess(bore_work *work, const bore_job *job, outcome *out) {
  if (!search_and_refine(work, job, BORE_SEARCH_QUICK, out)) return false;
  // A room that is turned around can fit well by its walls, with only its furniture in the way.
  if (!is_sure(&out->fit) || out->fit.evidence.is_disputed) {
    outcome thorough;
    if (!search_and_refine(work, job, BORE_SEARCH_THOROUGH, &thorough)) return false;
    *out = better_of(job, out, &thorough);
  }
  const bool is_free = out->fit.directions.free_count > 0;
  const bool is_good = is_sure(&out->fit) || bore_fits_tightly(&out->fit);
  if (!is_free && is_good && !out->fit.evidence.is_disputed) return true;

  // A plane or a corridor also fits turned over or around. Of those poses, keep the identity's. And
  // open ground has few shapes to match, but georeferenced scans of it are nearly in place.
  bore_fit from_identity;
  if (!refine_guess(work, job, &from_identity)) return false;
  if ((is_free && bore_fits_cleanly(&from_identity)) || bore_outweighs(&from_identity, &out->fit)) {
    *out = (outcome){.fit = from_identity};
  }
  return true;
}

static void write_result(const bore_job *job, const outcome *out, bore_register_result *result) {
  const bore_fit *fit = &out->fit;
  bore_mat6 covariance = fit->covariance;
  if (out->has_rival && fit->directions.free_count == 0) {
    double to_rival[6];
    bore_pose_motion(fit->target_from_source, out->rival, fit->directions.pivot_m, to_rival);
    bore_mat6_add_outer(&covariance, 1, to_rival);
  }
  const bore_vec3 source_origin = bore_scan_origin(job->source);
  const bore_vec3 target_origin = bore_scan_origin(job->target);
  bore_directions directions = fit->directions;
  directions.pivot_m = bore_add(directions.pivot_m, target_origin);
  result->target_from_source = bore_pose_rebased(
      fit->target_from_source, bore_scale(-1, target_origin), bore_scale(-1, source_origin));
  result->uncertainty =
      bore_pose_uncertainty_from(result->target_from_source, &covariance, &directions);
  result->overlap = fit->evidence.source_overlap;
  result->rmse_m = fit->evidence.rmse_m;
  result->max_distance_m = job->reach_m;
}

static bore_status refuse_for_rival(const bore_job *job, const outcome *out, bore_reason *reason) {
  const bore_pose other = job->has_guess ? job->guess : out->fit.target_from_source;
  const double degrees = angle_between(out->rival, other) * 180 / M_PI;
  const double metres = bore_distance(out->rival.translation, other.translation);
  if (job->has_guess) {
    return bore_fail(
        reason, BORE_INCONSISTENT,
        "a pose %.0f degrees and %.3g m from the guess fits best; check that the guess "
        "is target_from_source and not its inverse, or give none",
        degrees, metres);
  }
  return bore_fail(reason, BORE_UNDERDETERMINED,
                   "two poses %.0f degrees and %.3g m apart fit about equally, as when a scene "
                   "repeats or is symmetric; give a guess (init) to choose between them",
                   degrees, metres);
}

bore_status bore_solve_registration(bore_work *work, const bore_cloud *cloud,
                                    const bore_scan *source, const bore_scan *target,
                                    const bore_register_options *options,
                                    bore_register_result *result) {
  const bore_job job = bore_job_for(source, target, options);
  const bool has_guess = job.has_guess;
  outcome out = {0};
  const bool done =
      has_guess ? solve_from_guess(work, &job, &out) : solve_without_guess(work, &job, &out);
  if (!done) return BORE_NO_MEMORY;
  write_result(&job, &out, result);

  bore_reason *reason = &result->reason;
  bore_status status = BORE_OK;
  const bool may_be_mirrored = !has_guess && out.fit.evidence.is_contradicted;
  if (!needs_no_second_look(&job, &out.fit) || may_be_mirrored) {
    const double score = out.fit.evidence.score;
    status = bore_diagnose_unit(work, cloud, target, score, reason);
    if (status == BORE_OK && !has_guess)
      status = bore_diagnose_mirror(work, cloud, target, score, reason);
    if (status != BORE_OK) return status;
  }
  status = bore_judge(&out.fit, has_guess, &result->uncertainty, reason);
  const bool rival_matters = out.has_rival && (has_guess || status == BORE_OK);
  return rival_matters ? refuse_for_rival(&job, &out, reason) : status;
}
