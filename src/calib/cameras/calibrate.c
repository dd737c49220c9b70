// Each camera is fitted alone, then all together, and then the board's shape with them.
#include <math.h>

#include "base/status.h"
#include "calib/cameras/job.h"
#include "calib/cameras/outliers.h"
#include "calib/cameras/start.h"

static bool is_chosen(const bore_calibration_job *job, size_t camera) {
  return job->options.model == BORE_MODEL_AUTO && !job->setups[camera].known;
}

static bool choose_model(bore_calibration_job *job, size_t camera, bore_bundle *alone) {
  bore_model_trial *trials = bore_result_take(job, BORE_TRIAL_COUNT, sizeof *trials);
  if (!trials) return false;
  job->result->cameras[camera].trials = trials;
  return bore_choose_model(alone, job->options.skew, trials,
                           &job->result->cameras[camera].trial_count);
}

// How well the views would fit if a known lens were not held.
static bool try_freeing(const bore_bundle *alone, double *noise_px) {
  bore_bundle freed;
  if (!bore_bundle_copy(alone, &freed)) return false;
  freed.roles->unknowns = bore_unknowns_of(freed.at.lenses->distortion_count, false);
  if (!bore_adjust(&freed, (bore_fit){.lenses = true, .is_rough = true})) {
    return false;
  }
  const double residuals = 2 * (double)bore_bundle_kept_corners(&freed);
  const double unknowns = (double)(6 * freed.pose_count + freed.roles->unknowns.count);
  *noise_px = residuals > 2 * unknowns ? sqrt(bore_bundle_measure(&freed) / (residuals - unknowns))
                                       : INFINITY;
  return true;
}

static bool fit_lens(bore_calibration_job *job, size_t camera) {
  bore_bundle *alone = job->alone + camera;
  if (job->setups[camera].known) return try_freeing(alone, &job->notes[camera].free_noise_px);
  job->notes[camera].free_noise_px = alone->roles->noise_px;
  return is_chosen(job, camera) ? choose_model(job, camera, alone)
                                : bore_fit_model(alone, job->options.model, job->options.skew);
}

static bore_status fit_alone(bore_calibration_job *job, size_t camera) {
  bore_bundle *alone = job->alone + camera;
  const char *name = job->result->cameras[camera].name;
  if (!bore_start_camera(alone, job->setups + camera)) return BORE_NO_MEMORY;
  if (alone->snapshot_count == 0) {
    return bore_fail(&job->result->reason, BORE_BAD_INPUT,
                     "%s has no view with %d corners or more that are not on one line; add views "
                     "that show more of the board",
                     name, BORE_LEAST_CORNERS);
  }
  size_t *labels = BORE_NEW(job->work->arena, size_t, 2 * alone->pose_count);
  const double seen_rad = alone->roles->seen_rad;
  if (!labels || !fit_lens(job, camera)) return BORE_NO_MEMORY;
  if (!isfinite(bore_bundle_measure(alone))) {
    return bore_fail(&job->result->reason, BORE_BAD_INPUT,
                     "%s sees the board %.0f degrees off its axis, which the %s model cannot "
                     "reach; leave the model to be chosen",
                     name, seen_rad * 180 / M_PI, bore_model_name(alone->roles->model));
  }
  bore_update_noises(alone);
  alone->roles->alone_noise_px = alone->roles->noise_px;
  job->notes[camera].distinct_poses = bore_label_poses(alone, labels, labels + alone->pose_count);
  return BORE_OK;
}

// A bent board's errors had hidden the differences between the models, or had posed as some.
static bool choose_models_again(bore_calibration_job *job, bore_fit fit) {
  bore_bundle rival;
  bool differs = false;
  if (!bore_bundle_copy(&job->rig, &rival)) return false;
  for (size_t c = 0; c < rival.camera_count; c++) {
    bore_bundle alone;
    if (!is_chosen(job, c)) continue;
    if (!bore_bundle_of_camera(&job->rig, c, &alone) || !choose_model(job, c, &alone)) return false;
    if (alone.roles->model == rival.roles[c].model) continue;
    alone.roles->is_anchor = rival.roles[c].is_anchor;
    rival.roles[c] = *alone.roles;
    rival.at.lenses[c] = *alone.at.lenses;
    differs = true;
  }
  return !differs || bore_challenge(&job->rig, &job->shape.heldout, &rival, fit);
}

// With one camera and no outliers, a final test of the halves is like any other.
static bool is_plain(const bore_bundle *rig) {
  for (size_t i = 0; i < rig->snapshot_count; i++) {
    if (rig->snapshots[i].kept < rig->snapshots[i].count) return false;
  }
  return rig->camera_count == 1;
}

static bool fit_rig(bore_calibration_job *job) {
  bore_bundle *rig = &job->rig;
  bore_fit fit = {.lenses = true, .mounts = true};
  const bool is_adjusted = job->input.camera_count == 1 && !job->setups->known;
  if (!bore_link_cameras(job->alone, job->input.camera_count, rig, job->links) ||
      !(is_adjusted || bore_adjust(rig, fit)) || !bore_settle_outliers(rig, fit, NULL)) {
    return false;
  }
  if (!job->options.exact_board && !bore_choose_shape(rig, &job->shape)) return false;
  job->result->board_shape = fit.shape = job->shape.fitted;
  bool needs_halves = fit.shape == BORE_SHAPE_EXACT;
  if (fit.shape != BORE_SHAPE_EXACT &&
      !(choose_models_again(job, fit) && bore_settle_outliers(rig, fit, &needs_halves))) {
    return false;
  }
  job->heldout = job->shape.heldout;
  if (!needs_halves && is_plain(rig)) return true;
  return (!needs_halves || bore_train_halves(rig, fit, &job->heldout)) &&
         bore_test_halves(rig, true, &job->heldout);
}

// That the choice of model left out a term does not show that the term is zero.
static void widen_chosen_models(const bore_calibration_job *job) {
  for (size_t c = 0; c < job->rig.camera_count; c++) {
    bore_camera_role *role = job->rig.roles + c;
    job->result->cameras[c].model = role->model;
    const bore_model wider = bore_model_widened(role->model);
    if (!is_chosen(job, c) || wider == role->model) continue;
    role->model = wider;
    role->unknowns = bore_unknowns_of(bore_model_terms(wider), job->options.skew);
    job->rig.at.lenses[c].distortion_count = bore_model_terms(wider);
  }
}

static bore_status calibrate(bore_calibration_job *job) {
  if (!bore_begin_result(job) || !bore_identify_cameras(job)) return BORE_NO_MEMORY;
  bore_status status = bore_gather_views(job);
  for (size_t c = 0; status == BORE_OK && c < job->input.camera_count; c++) {
    status = fit_alone(job, c);
  }
  if (status != BORE_OK) return status;
  if (!fit_rig(job)) return BORE_NO_MEMORY;
  widen_chosen_models(job);
  if (!bore_estimate_covariance(&job->rig, job->shape.possible, &job->covariance) ||
      !bore_measure_tilts(&job->rig, job->tilts) || !bore_finish_result(job)) {
    return BORE_NO_MEMORY;
  }
  return bore_judge_calibration(job);
}

bore_status bore_calibrate_cameras(const bore_camera_views *input,
                                   const bore_calibrate_cameras_options *options,
                                   bore_calibrate_cameras_result *result) {
  *result = (bore_calibrate_cameras_result){0};
  bore_work work;
  bore_calibration_job job = {.result = result, .work = &work};
  if (options) job.options = *options;
  bore_status status = bore_check_camera_views(input, &job.options, &result->reason);
  if (status == BORE_OK) status = bore_work_begin(&work, &job.options.compute, &result->reason);
  if (status != BORE_OK) return status;
  job.input = *input;
  status = bore_work_end(&work, calibrate(&job), &result->reason);
  if (status != BORE_OK && status != BORE_UNDERDETERMINED && status != BORE_INCONSISTENT) {
    bore_calibrate_cameras_release(result);
  }
  return status;
}
