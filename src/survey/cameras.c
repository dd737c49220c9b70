// Lenses and motion are fitted in turn. The first lenses come from each camera's calmest views as
// they are. The motion then undoes a rolling shutter's skew, and the lens is fitted again.
//
// Each lens is fitted alone, but for still pictures. A joint fit would need views moved across half
// a frame, and the errors of that move would go into the principal points.
#include <boresight/offset.h>
#include <string.h>

#include "base/sizes.h"
#include "base/status.h"
#include "math/pose.h"
#include "rig/lens_doubt.h"
#include "survey/cameras.h"
#include "survey/motion.h"

enum { MOST_ROUNDS = 5 };

static bore_status fit_alone(bore_survey *job, const bore_eye *eye, bool is_rough,
                             bore_calibrate_cameras_result *fit) {
  bore_view views[BORE_EYE_BINS];
  size_t count = 0;
  for (size_t bin = 0; bin < eye->bins; bin++) {
    views[count] = eye->views[eye->calmest[bin]];
    bore_vec2 *pixels = BORE_NEW(job->work.arena, bore_vec2, views[count].count);
    if (!pixels) return BORE_NO_MEMORY;
    if (bore_eye_retime(eye, eye->calmest[bin], 0, pixels)) views[count++].pixels = pixels;
  }
  bore_survey_announce(job, "fitting the lens of", eye->sensor);
  const bore_camera_views input = {eye->board, &eye->setup, 1, views, count};
  const bore_calibrate_cameras_options options = {.exact_board = is_rough,
                                                  .compute = job->options->compute};
  bore_calibrate_cameras_release(fit);
  return bore_calibrate_cameras(&input, &options, fit);
}

// A rough lens may be underdetermined. If the last one is, that of CameraInfo takes its place.
static bool fit_lens(bore_survey *job, bore_eye *eye, bool is_rough) {
  bore_calibrate_cameras_result *fit = &eye->sensor->lens_fit;
  bore_status status = fit_alone(job, eye, is_rough, fit);
  if (status == BORE_UNDERDETERMINED && eye->sensor->has_lens && !eye->setup.known) {
    bore_reason note = {""};
    bore_reason_append(&note, "the views do not fix the lens of %s, so it is that of CameraInfo",
                       eye->sensor->name);
    bore_survey_warn(job, note.text);
    eye->setup.known = &eye->sensor->camera;
    status = fit_alone(job, eye, is_rough, fit);
  }
  eye->sensor->status = BORE_OK;
  const bool will_do = is_rough && status == BORE_UNDERDETERMINED && fit->camera_count > 0 &&
                       bore_camera_check(&fit->cameras->camera, NULL) == BORE_OK;
  if (!will_do && !bore_survey_accept(job, eye->sensor, status, &fit->reason)) return false;
  eye->lens = fit->cameras->camera;
  eye->was_unskewed = eye->line_delay_s != 0;
  if (is_rough) eye->rough_lens = eye->lens;
  return true;
}

static bool follow_imu(bore_camera_set *set) {
  bore_imu_sensor sensors[BORE_MOST_EYES];
  for (size_t i = 0; i < set->count; i++) {
    const bore_eye *eye = set->eyes + i;
    sensors[i] = (bore_imu_sensor){&eye->lens, eye->board, eye->views, eye->stamps_ns,
                                   .view_count = eye->count};
  }
  if (!bore_fit_first_imu(set->job, sensors, set->count, set->on_imu)) return false;
  const bore_imu_calibration *first = set->on_imu;
  for (size_t i = 0; i < set->count; i++) {
    const bore_imu_calibration *own = set->on_imu + i;
    bore_eye *eye = set->eyes + i;
    eye->line_delay_s = own->line_delay_s;
    eye->line_delay_sigma_s = own->line_delay_sigma_s;
    eye->offset_s = eye->path_offset_s = own->time_offset_s - first->time_offset_s;
    eye->offset_sigma_s = own->offset_from_first_sigma_s;
    eye->path = set->job->path;
    eye->body_from_camera =
        bore_pose_compose(bore_pose_inverse(first->imu_from_sensor), own->imu_from_sensor);
  }
  return true;
}

static void follow_views(bore_camera_set *set) {
  bore_survey *job = set->job;
  for (bore_eye *eye = set->eyes; eye < set->eyes + set->count; eye++) {
    bore_survey_announce(job, "tracing the motion of", eye->sensor);
    bore_eye_trace(job->work.arena, eye);
    bore_eye_time_rows(job->work.arena, eye);
    if (eye->line_delay_s != 0) bore_eye_trace(job->work.arena, eye);
    if (eye == set->eyes || eye->path.count == 0 || set->eyes->path.count == 0) continue;
    const bore_motion_stream first = {.trajectory = set->eyes->traced},
                             own = {.trajectory = eye->traced};
    const bore_offset_options options = {.compute = job->options->compute};
    bore_offset_result offset;
    const bore_status status = bore_sync_offset(&first, &own, &options, &offset);
    eye->sensor->status = BORE_OK;
    const bool is_found = bore_survey_accept(job, eye->sensor, status, &offset.reason);
    eye->offset_s = is_found ? offset.time_offset_s : 0;
    eye->offset_sigma_s = is_found ? offset.sigma_s : NAN;
  }
  job->path = set->eyes->path;
  job->measured = job->path.count > 0 ? set->eyes->traced : (bore_trajectory){0};
}

// Returns whether a line delay is still changing.
static bool fit_motion(bore_camera_set *set) {
  double before_s[BORE_MOST_EYES] = {0};
  for (size_t i = 0; i < set->count; i++) before_s[i] = set->eyes[i].line_delay_s;
  set->follows_imu = follow_imu(set);
  if (!set->follows_imu && bore_survey_continues(set->job)) follow_views(set);
  bool changes = false;
  for (size_t i = 0; i < set->count; i++)
    changes |= fabs(set->eyes[i].line_delay_s - before_s[i]) > set->eyes[i].line_delay_sigma_s;
  return changes;
}

static void drop_eye(bore_camera_set *set, size_t index) {
  bore_storage_destroy(set->eyes[index].storage);
  set->count--;
  memmove(set->eyes + index, set->eyes + index + 1, (set->count - index) * sizeof *set->eyes);
}

// The caller's storage goes, so the corners are copied.
static void keep_calm_views(bore_survey *job, const bore_eye *eye) {
  bore_arena *arena = job->work.arena;
  job->calm.views = BORE_NEW(arena, bore_view, eye->bins);
  job->calm.stamps_ns = BORE_NEW(arena, int64_t, eye->bins);
  for (size_t bin = 0; bin < eye->bins; bin++) {
    const bore_view *view = eye->views + eye->calmest[bin];
    uint32_t *ids = BORE_NEW(arena, uint32_t, view->count);
    bore_vec2 *pixels = BORE_NEW(arena, bore_vec2, view->count);
    if (arena->exhausted) return;
    memcpy(ids, view->ids, view->count * sizeof *ids);
    if (!bore_eye_retime(eye, eye->calmest[bin], 0, pixels)) continue;
    job->calm.views[job->calm.count] = (bore_view){.count = view->count, ids, pixels, NULL};
    job->calm.stamps_ns[job->calm.count++] = eye->stamps_ns[eye->calmest[bin]];
  }
}

// Two errors run through all views, so their scatter cannot show them. The detector and the lens's
// model err alike wherever the board is held alike, which is taken to move the matrix by twice the
// residual. And of the bias that the skew gave the rough lens, a share is left: that of the doubt
// about the line delay.
static void add_shared_errors(const bore_eye *eye, bore_calibrated_camera *fitted) {
  const bore_camera *lens = &eye->lens, *rough = &eye->rough_lens;
  const double share = eye->line_delay_s != 0 ? eye->line_delay_sigma_s / eye->line_delay_s : 0;
  const double centre_px = hypot(lens->cx - rough->cx, lens->cy - rough->cy);
  const double focal_px = lens->lens == rough->lens ? lens->fx - rough->fx : 0;
  const double sigma_px = hypot(2 * fitted->inlier_rms_px, share * hypot(centre_px, focal_px));
  for (int i = 0; i < 4; i++) {
    fitted->covariance.m[i][i] += sigma_px * sigma_px;
    fitted->sigmas[i] = sqrt(fitted->covariance.m[i][i]);
  }
}

static void write_lens(const bore_eye *eye) {
  bore_recorded_sensor *sensor = eye->sensor;
  bore_calibrated_camera *fitted = sensor->lens_fit.cameras;
  sensor->has_lens = true;
  sensor->camera = eye->lens;
  if (!eye->setup.known) {
    add_shared_errors(eye, fitted);
    sensor->intrinsics_covariance = fitted->covariance;
  }
  sensor->line_delay_s = isnan(eye->line_delay_sigma_s) ? NAN : eye->line_delay_s;
  sensor->line_delay_sigma_s = eye->line_delay_sigma_s;
  sensor->measurements = eye->count;
  sensor->rms_px = fitted->rms_px;
}

static void write_results(bore_camera_set *set) {
  bore_survey *job = set->job;
  const bool is_mounted = bore_fit_stills(set);
  for (size_t i = 0; i < set->count; i++) write_lens(set->eyes + i);
  bore_make_reference(job, set->eyes->sensor);
  job->lens_covariance = bore_eye_frame_covariance(set->eyes);
  for (const bore_eye *eye = set->eyes + 1; eye < set->eyes + set->count; eye++) {
    if (isnan(eye->offset_sigma_s)) continue;
    // The stamp belongs to the row of the principal point, which is itself uncertain.
    const double row_sigma_s = eye->line_delay_s * sqrt(eye->sensor->intrinsics_covariance.m[3][3]);
    eye->sensor->time_offset_s = eye->offset_s;
    eye->sensor->time_offset_sigma_s = hypot(eye->offset_sigma_s, row_sigma_s);
  }
  if (set->count > 1 && !is_mounted) bore_mount_cameras(set);
  keep_calm_views(job, set->eyes);
  bore_place_first_imu(job);
}

// Returns whether the motion must be fitted again.
static bool refit_lenses(bore_camera_set *set, bool are_rough) {
  bool changes = !set->follows_imu;
  for (size_t i = set->count; i-- > 0;) {
    bore_eye *eye = set->eyes + i;
    if (!are_rough && eye->line_delay_s == 0 && !eye->was_unskewed) continue;
    const bore_camera before = eye->lens;
    const bool is_fitted = fit_lens(set->job, eye, false);
    changes |= !is_fitted || eye->lens.fx != before.fx || eye->lens.cx != before.cx;
    if (!is_fitted) drop_eye(set, i);
  }
  return changes;
}

static void settle(bore_camera_set *set) {
  fit_motion(set);
  for (int round = 0; round < MOST_ROUNDS && bore_survey_continues(set->job); round++) {
    if (!refit_lenses(set, round == 0) || set->count == 0) return;
    set->eyes->offset_s = 0;
    const bool changes = fit_motion(set);
    bool rolls = false;  // Then the first motion came from a skewed lens, and cannot be the last.
    for (size_t i = 0; i < set->count; i++) rolls |= set->eyes[i].line_delay_s != 0;
    if (!changes && (round > 0 || !rolls)) return;
  }
}

// Compares a lens that is held with the one that the views give by themselves, if they give any.
static bool test_held_lens(bore_survey *job, bore_eye *eye) {
  bore_eye freed = *eye;
  freed.setup.known = NULL;
  bore_calibrate_cameras_result fit = {0};
  const bore_status status = fit_alone(job, &freed, false, &fit);
  if (status == BORE_OK) {
    double changes_px[4];
    bore_change_between_lenses(&eye->lens, &fit.cameras->camera, changes_px);
    for (size_t i = 0; i < BORE_COUNT_OF(changes_px); i++)
      bore_note_lens_change(&eye->held_test, i, changes_px[i], fit.cameras->sigmas[i]);
  } else if (status == BORE_NO_MEMORY || status == BORE_CANCELLED) {
    bore_survey_accept(job, eye->sensor, status, &fit.reason);
  }
  bore_calibrate_cameras_release(&fit);
  const bore_status verdict = bore_judge_lens(&eye->lens, &eye->held_test, &eye->sensor->reason);
  if (verdict != BORE_OK) eye->sensor->status = verdict;
  return verdict == BORE_OK;
}

// Returns whether it dropped any.
static bool drop_wrong_lenses(bore_camera_set *set) {
  const size_t before = set->count;
  for (size_t i = set->count; i-- > 0 && bore_survey_continues(set->job);) {
    if (set->eyes[i].setup.known && !test_held_lens(set->job, set->eyes + i)) drop_eye(set, i);
  }
  return set->count < before;
}

static void add_eye(bore_camera_set *set, bore_recorded_sensor *sensor) {
  bore_eye *eye = set->eyes + set->count;
  if (!bore_eye_open(set->job, sensor, eye)) return;
  set->count++;
  const bore_sensor *known = bore_rig_find(&set->job->result->rig, sensor->name);
  if (known && known->kind == BORE_SENSOR_CAMERA) eye->setup.known = &sensor->camera;
  if (!fit_lens(set->job, eye, true)) drop_eye(set, set->count - 1);
}

void bore_survey_cameras(bore_survey *job) {
  bore_camera_set *set = BORE_NEW_ZEROS(job->work.arena, bore_camera_set, 1);
  if (!set || !job->options->board) return;
  set->job = job;
  BORE_EACH_SENSOR(sensor, job, BORE_SENSOR_CAMERA) {
    if (set->count == BORE_MOST_EYES) {
      sensor->status = bore_fail(&sensor->reason, BORE_UNDERDETERMINED,
                                 "one run takes %d cameras; choose them with --topics, and add the "
                                 "rest with --rig",
                                 BORE_MOST_EYES);
    } else {
      add_eye(set, sensor);
    }
  }
  if (set->count > 0 && bore_survey_continues(job)) settle(set);
  if (drop_wrong_lenses(set) && set->count > 0) settle(set);
  if (set->count > 0 && bore_survey_continues(job)) write_results(set);
  if (set->count == 0) job->path = job->measured = (bore_trajectory){0};
  while (set->count > 0) drop_eye(set, set->count - 1);
}
