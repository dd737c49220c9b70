#include "base/status.h"
#include "calib/mount/rivals.h"
#include "calib/mount/sights.h"
#include "calib/mount/slips.h"
#include "calib/mount/verdict.h"
#include "frames/stamps.h"

const char *bore_mounting_name(bore_mounting mounting) {
  return mounting == BORE_MOUNT_HAND ? "hand" : mounting == BORE_MOUNT_FIXED ? "fixed" : NULL;
}

bore_mount_options bore_mount_defaults(void) {
  return (bore_mount_options){
      .time_offset_s = NAN, .measured_m = {NAN, NAN, NAN}, .measured_sigma_m = 0.002};
}

static bore_status check_options(const bore_mount_options *options, bore_reason *reason) {
  const bore_vec3 measured = options->measured_m;
  if (fabs(options->time_offset_s) > 9e9 || !(options->max_offset_s >= 0)) {
    return bore_fail(reason, BORE_BAD_INPUT, "the time offset is out of range; give it in seconds");
  }
  if (fabs(measured.x) > 1e9 || fabs(measured.y) > 1e9 || fabs(measured.z) > 1e9) {
    return bore_fail(reason, BORE_BAD_INPUT, "a measured coordinate is out of range");
  }
  if (!(options->measured_sigma_m >= 0 && options->measured_sigma_m < 1e9)) {
    return bore_fail(reason, BORE_BAD_INPUT, "the sigma of a measurement must be 0 or more");
  }
  return BORE_OK;
}

static bool is_rigid(const bore_pose *pose) {
  const bore_mat3 cofactors = bore_mat3_cofactors(pose->rotation);
  return bore_chord_between(&cofactors, &pose->rotation) < 1e-3 &&
         bore_mat3_dot(cofactors, pose->rotation) > 1 && bore_norm(pose->translation) < 1e12;
}

static bore_status check_side(const bore_mount_job *job, int side, bore_reason *reason) {
  const bore_trajectory *poses = &job->sides[side].trajectory;
  const char *name = bore_job_side_name(job, side);
  if (poses->count < BORE_MOUNT_FEWEST || !poses->poses) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "%s has %zu poses, and at least 3 are needed; record 15 or more, with wide "
                     "turns about two axes",
                     name, poses->poses ? poses->count : 0);
  }
  for (size_t i = 0; i < poses->count; i++) {
    if (!bore_pose_is_usable(&poses->poses[i]) || is_rigid(&poses->poses[i])) continue;
    return bore_fail(reason, BORE_BAD_INPUT,
                     "%s's pose %zu is not a rotation and a translation in metres", name, i + 1);
  }
  const size_t late =
      poses->stamps_ns ? bore_first_step_back(poses->stamps_ns, poses->count) : poses->count;
  if (late == poses->count) return BORE_OK;
  return bore_fail(
      reason, BORE_BAD_INPUT,
      "%s's pose %zu is stamped before the one that it follows; sort the poses by time", name,
      late + 1);
}

static bore_status fail_as_uneven(const bore_mount_job *job, const bore_pairing *pairing,
                                  bore_reason *reason) {
  if (bore_check_slips(job, pairing, NULL, reason) != BORE_OK) return BORE_INCONSISTENT;
  const bool is_timed = pairing->first.stamps_ns && pairing->second.stamps_ns;
  return bore_fail(
      reason, BORE_BAD_INPUT,
      "%s has %zu poses and %s has %zu; give one row of each for every stop, or %s",
      bore_job_side_name(job, 0), pairing->first.count, bore_job_side_name(job, 1),
      pairing->second.count,
      is_timed     ? "give --time-offset to pair them by time, as they lie too far apart to find it"
      : job->views ? "a stamped hand and images that are named in nanoseconds"
                   : "two streams that both have stamps");
}

static bore_status fail_as_few(const bore_pairing *pairing, size_t count,
                               const bore_mount_timing *timing, bore_reason *reason) {
  if (!timing->is_found) return bore_fail(reason, BORE_UNDERDETERMINED, "%s", timing->doubt.text);
  bore_fail(reason, BORE_UNDERDETERMINED, "only %zu pairs of poses are usable and differ; ", count);
  if (pairing->by_time) bore_reason_append(reason, "check that the streams overlap in time, and ");
  bore_reason_append(reason, "record 15 or more, with wide turns about two axes");
  return BORE_UNDERDETERMINED;
}

// Nothing is known yet, and every direction is free.
static void clear(bore_mount_result *result) {
  bore_directions directions = bore_directions_all_fixed((bore_vec3){0}, 1);
  directions.free_count = 6;
  const bore_mat6 none = {0};
  *result = (bore_mount_result){
      .uncertainty = bore_pose_uncertainty_from(bore_pose_identity(), &none, &directions),
      .scale = 1,
      .better_scale = 1,
      .better_focal = 1,
      .rmse_m = NAN,
      .rmse_rad = NAN,
      .rms_px = NAN,
      .turn_axes = bore_mat3_identity(),
  };
  result->parent_from_sensor = result->base_from_target = bore_pose_identity();
}

// A mistake leaves misses of a good part of the motion, or passes for outliers. In a long list a
// few outliers are only that.
static bool is_beyond_doubt(const bore_mount_trial *trial, const bore_mount_result *result) {
  const size_t long_list = 100;
  const size_t most_outliers = result->pairs / (result->pairs > long_list ? 6 : 20);
  const bore_loop_miss typical = trial->start.typical;
  const double turn_rad = bore_norm(result->turn_rad);
  return result->outliers <= most_outliers && typical.angle_rad < 0.02 * turn_rad &&
         typical.distance_m < 0.01 * turn_rad * trial->reach_m;
}

static bore_status look_for_mistakes(const bore_mount_job *job, const bore_pairing *pairing,
                                     bool is_timed, const bore_mount_trial *trial,
                                     bore_mount_result *result) {
  if (is_beyond_doubt(trial, result)) return BORE_OK;
  const bore_status status = bore_check_conventions(job, pairing, is_timed, trial, &result->reason);
  if (status != BORE_OK || pairing->by_time || result->pairs == 0) return status;
  return bore_check_slips(job, pairing, &trial->start.state, &result->reason);
}

// Slow turns may stand out from the poses' jitter only over a longer time.
static bool try_longer_motions(const bore_mount_job *job, bore_mount_trial *trial,
                               bore_mount_estimate *estimate, bore_mount_result *result) {
  const double longer_s = 5;
  const size_t free_count = estimate->fit.directions.free_count;
  bore_mount_estimate longer = {.pairing = estimate->pairing, .most_loops = SIZE_MAX};
  longer.pairing.span = bore_pairing_span(&longer.pairing, longer_s);
  if (job->kind != BORE_LOOP_MOTION || free_count == 0 ||
      longer.pairing.span < 2 * estimate->pairing.span) {
    return true;
  }
  if (!bore_pair_loops(&longer.pairing, SIZE_MAX, job->work->arena, &longer.loops)) return false;
  const bore_mount_trial other =
      bore_mount_try(&longer.loops, BORE_MOUNT_SAMPLE, job->options->scale);
  if (!bore_trial_fits(&other)) return true;
  bore_mount_result attempt = *result;
  if (!bore_estimate_mount(job, &other, &longer, &attempt)) return false;
  if (longer.fit.directions.free_count >= free_count) return true;
  *trial = other;
  *estimate = longer;
  *result = attempt;
  return true;
}

// A fit that is bound to be refused serves only the report, and converges slowly.
static bool thin_if_hopeless(const bore_mount_job *job, const bore_mount_trial *trial,
                             bore_mount_estimate *estimate) {
  const size_t enough = 2000;
  if (bore_trial_fits(trial) || estimate->loops.count < 2 * enough) return true;
  estimate->most_loops = enough;
  return bore_pair_loops(&estimate->pairing, enough, job->work->arena, &estimate->loops);
}

static bore_status solve(const bore_mount_job *job, bore_mount_result *result) {
  bore_mount_estimate estimate = {.most_loops = SIZE_MAX};
  bore_pairing *pairing = &estimate.pairing;
  if (!bore_job_pairing(job, job->sides, pairing)) return BORE_NO_MEMORY;
  result->is_paired_by_time = pairing->by_time;
  if (!pairing->by_time && pairing->first.count != pairing->second.count) {
    return fail_as_uneven(job, pairing, &result->reason);
  }
  const bore_mount_timing timing = bore_job_find_offset(job, pairing);
  if (!bore_pair_loops(pairing, SIZE_MAX, job->work->arena, &estimate.loops)) return BORE_NO_MEMORY;

  bore_mount_trial trial = bore_mount_try(&estimate.loops, BORE_MOUNT_SAMPLE, job->options->scale);
  const bool has_enough = trial.count >= BORE_MOUNT_FEWEST;
  if (has_enough) {
    if (!thin_if_hopeless(job, &trial, &estimate)) return BORE_NO_MEMORY;
    if (!bore_estimate_mount(job, &trial, &estimate, result)) return BORE_NO_MEMORY;
    if (!try_longer_motions(job, &trial, &estimate, result)) return BORE_NO_MEMORY;
    bore_list_residuals(&estimate, job->options->residuals, result);
  }
  const bore_status status = look_for_mistakes(job, pairing, timing.is_found, &trial, result);
  if (status != BORE_OK) return status;
  if (!has_enough) return fail_as_few(pairing, trial.count, &timing, &result->reason);
  return bore_judge_mount(job, &trial, &estimate, &timing, result);
}

static bore_status calibrate(bore_mount_job job, bore_mount_result *result) {
  const bore_mount_options defaults = bore_mount_defaults();
  if (!job.options) job.options = &defaults;
  bore_reason *reason = &result->reason;
  bore_work work;
  bore_status status = bore_work_begin(&work, &job.options->compute, reason);
  if (status != BORE_OK) return status;
  job.work = &work;
  status = check_options(job.options, reason);
  if (status == BORE_OK) status = check_side(&job, 0, reason);
  if (status == BORE_OK && job.views)
    status = bore_job_sight_board(&job, &result->renumbered, reason);
  if (status == BORE_OK) status = check_side(&job, 1, reason);
  if (status == BORE_OK) status = solve(&job, result);
  return bore_work_end(&work, status, reason);
}

static bore_status calibrate_hand_eye(bore_mount_job job, bore_mounting mounting,
                                      bore_mount_result *result) {
  clear(result);
  if (!bore_mounting_name(mounting)) {
    return bore_fail(&result->reason, BORE_BAD_INPUT, "the mounting is neither hand nor fixed");
  }
  job.kind = mounting == BORE_MOUNT_HAND ? BORE_LOOP_HAND : BORE_LOOP_FIXED;
  return calibrate(job, result);
}

bore_status bore_calibrate_hand_eye(const bore_mount_poses *hand, const bore_mount_poses *camera,
                                    bore_mounting mounting, const bore_mount_options *options,
                                    bore_mount_result *result) {
  return calibrate_hand_eye((bore_mount_job){.sides = {*hand, *camera}, .options = options},
                            mounting, result);
}

bore_status bore_calibrate_hand_eye_from_views(const bore_mount_poses *hand,
                                               const bore_board_views *views,
                                               bore_mounting mounting,
                                               const bore_mount_options *options,
                                               bore_mount_result *result) {
  return calibrate_hand_eye((bore_mount_job){.sides = {*hand}, .views = views, .options = options},
                            mounting, result);
}

bore_status bore_calibrate_motion(const bore_mount_poses *a, const bore_mount_poses *b,
                                  const bore_mount_options *options, bore_mount_result *result) {
  clear(result);
  return calibrate((bore_mount_job){BORE_LOOP_MOTION, {*a, *b}, .options = options}, result);
}
