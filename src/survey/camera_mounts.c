// Cameras need not share a trigger: each view is moved along the rig's path to an instant that the
// others share. Such views tie two cameras best. The IMU ties those that have none.
#include <string.h>

#include "base/nanoseconds.h"
#include "frames/stamps.h"
#include "math/mat6.h"
#include "math/vec3.h"
#include "survey/cameras.h"

static const double NEAREST_S = 0.06;  // A view is moved no further in time.

typedef struct {
  bore_view *views;
  size_t count, instants;
  bool *is_used[BORE_MOST_EYES];  // For each view.
} view_choice;

// Adds a camera's view that is nearest to a stamp of its own clock, moved to that stamp.
static void add_nearest(bore_camera_set *set, size_t camera, int64_t stamp_ns,
                        view_choice *choice) {
  const bore_eye *eye = set->eyes + camera;
  size_t view = bore_stamps_up_to(eye->stamps_ns, eye->count, stamp_ns);
  if (view == eye->count || (view > 0 && bore_ns_between(eye->stamps_ns[view - 1], stamp_ns) <
                                             bore_ns_between(stamp_ns, eye->stamps_ns[view]))) {
    view--;
  }
  const double later_s = bore_seconds_between(eye->stamps_ns[view], stamp_ns);
  if (fabs(later_s) > NEAREST_S || choice->is_used[camera][view]) return;
  bore_view moved = eye->views[view];
  bore_vec2 *pixels = BORE_NEW(set->job->work.arena, bore_vec2, moved.count);
  if (!pixels || !bore_eye_retime(eye, view, later_s, pixels)) return;
  moved.camera = camera;
  moved.instant = choice->instants;
  moved.pixels = pixels;
  choice->views[choice->count++] = moved;
  choice->is_used[camera][view] = true;
}

// A camera adds an instant for each of its bins that the cameras before it left empty.
static view_choice choose_views(bore_camera_set *set) {
  bore_arena *arena = set->job->work.arena;
  view_choice choice = {.views =
                            BORE_NEW(arena, bore_view, BORE_EYE_BINS * set->count * set->count)};
  for (size_t i = 0; i < set->count; i++)
    choice.is_used[i] = BORE_NEW_ZEROS(arena, bool, set->eyes[i].count);
  for (size_t leader = 0; leader < set->count && !arena->exhausted; leader++) {
    const bore_eye *eye = set->eyes + leader;
    for (size_t bin = 0; bin < eye->bins; bin++) {
      const size_t first = bin * eye->count / eye->bins, end = (bin + 1) * eye->count / eye->bins;
      if (memchr(choice.is_used[leader] + first, true, end - first)) continue;
      for (size_t i = leader; i < set->count; i++) {
        const double ahead_s = eye->offset_s - set->eyes[i].offset_s;
        add_nearest(set, i, bore_stamp_after(eye->stamps_ns[eye->calmest[bin]], ahead_s), &choice);
      }
      choice.instants++;
    }
  }
  return choice;
}

static bool is_tied(const bore_calibrate_cameras_result *fit, bore_status status, size_t camera) {
  if (status != BORE_OK && (status != BORE_UNDERDETERMINED || fit->unobservable_count == 0))
    return false;
  for (size_t i = 0; i < fit->unobservable_count; i++) {
    if (fit->unobservable[i].camera == camera) return false;
  }
  return isfinite(fit->cameras[camera].baseline_m);
}

// A misprinted board would pass its error on to the baseline. Where the IMU hints at one but may
// itself be wrong, its scale is put two sigmas away.
static bore_tie tie_by_board(const bore_camera_set *set, const bore_calibrated_camera *camera) {
  bore_tie mount =
      bore_tie_reversed(bore_tie_from(camera->camera_from_first, &camera->mount_covariance));
  const bore_imu_calibration *imu = set->on_imu;
  if (!set->follows_imu || fabs(imu->scale - 1) < 3 * imu->scale_sigma) return mount;
  const double doubt = imu->is_misscaled ? imu->scale_sigma : (imu->scale - 1) / 2;
  double doubt_m[6] = {0};
  bore_vec3_to(bore_scale(doubt, mount.a_from_b.translation), doubt_m);
  bore_mat6_add_outer(&mount.covariance, 1, doubt_m);
  if (imu->is_misscaled)
    mount.a_from_b.translation = bore_scale(imu->scale, mount.a_from_b.translation);
  return mount;
}

static bore_tie tie_to_imu(const bore_imu_calibration *fit) {
  return bore_tie_from(fit->imu_from_sensor, &fit->uncertainty.covariance);
}

static void place(const bore_camera_set *set, size_t camera, bore_tie first_from_camera) {
  const bore_mat6 of_lens = bore_eye_frame_covariance(set->eyes + camera);
  const bore_tie lens = bore_tie_reversed(bore_tie_from(bore_pose_identity(), &of_lens));
  bore_place_on_path(set->job, set->eyes[camera].sensor, bore_tie_chained(first_from_camera, lens));
}

static bore_status fit_together(bore_camera_set *set, bool holds_lenses,
                                bore_calibrate_cameras_result *fit) {
  bore_survey *job = set->job;
  bore_survey_announce(job, "mounting the cameras on", set->eyes->sensor);
  const view_choice choice = choose_views(set);
  *fit = (bore_calibrate_cameras_result){0};
  if (job->work.arena->exhausted) return BORE_NO_MEMORY;
  bore_camera_setup setups[BORE_MOST_EYES];
  for (size_t i = 0; i < set->count; i++) {
    setups[i] = set->eyes[i].setup;
    if (holds_lenses) setups[i].known = &set->eyes[i].lens;
  }
  const bore_camera_views input = {job->options->board, setups, set->count, choice.views,
                                   choice.count};
  const bore_calibrate_cameras_options options = {.compute = job->options->compute};
  return bore_calibrate_cameras(&input, &options, fit);
}

bool bore_fit_stills(bore_camera_set *set) {
  if (set->count < 2 || set->follows_imu) return false;
  for (size_t i = 0; i < set->count; i++) {
    if (set->eyes[i].path.count > 0) return false;
  }
  bore_calibrate_cameras_result fit;
  const bool is_fitted = fit_together(set, false, &fit) == BORE_OK;
  for (size_t i = 0; is_fitted && i < set->count; i++) {
    bore_eye *eye = set->eyes + i;
    const bore_calibrated_camera *joint = fit.cameras + i;
    bore_calibrated_camera *own = eye->sensor->lens_fit.cameras;
    eye->lens = own->camera = joint->camera;
    own->covariance = joint->covariance;
    own->rms_px = joint->rms_px;
    own->inlier_rms_px = joint->inlier_rms_px;
    memcpy(own->sigmas, joint->sigmas, sizeof own->sigmas);
    if (i > 0) bore_place_sensor(eye->sensor, tie_by_board(set, joint));
  }
  bore_calibrate_cameras_release(&fit);
  return is_fitted;
}

void bore_mount_cameras(bore_camera_set *set) {
  bore_survey *job = set->job;
  bore_calibrate_cameras_result fit;
  const bore_status status = fit_together(set, true, &fit);
  if (job->work.arena->exhausted) {
    bore_calibrate_cameras_release(&fit);
    return;
  }
  for (size_t i = 1; i < set->count; i++) {
    if (is_tied(&fit, status, i)) {
      place(set, i, tie_by_board(set, fit.cameras + i));
    } else if (set->follows_imu && job->imu->status == BORE_OK) {
      const bore_tie first_from_imu = bore_tie_reversed(tie_to_imu(set->on_imu));
      place(set, i, bore_tie_chained(first_from_imu, tie_to_imu(set->on_imu + i)));
    } else {
      bore_survey_accept(job, set->eyes[i].sensor, status, &fit.reason);
    }
  }
  bore_calibrate_cameras_release(&fit);
}
