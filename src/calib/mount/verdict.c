#include "calib/mount/verdict.h"

#include "base/status.h"
#include "calib/mount/rivals.h"

static const char *parent_of(const bore_mount_job *job) {
  return job->kind == BORE_LOOP_FIXED ? "the base" : bore_job_side_name(job, 0);
}

static bore_status check_misses(const bore_mount_job *job, const bore_mount_trial *trial,
                                const bore_mount_timing *timing, bore_mount_result *result) {
  bore_reason *reason = &result->reason;
  if (!bore_trial_fits(trial) && !timing->is_found) {
    return bore_fail(reason, BORE_INCONSISTENT,
                     "no mount fits, so check that both sides are of one recording; also, %s",
                     timing->doubt.text);
  }
  if (!bore_trial_fits(trial)) {
    bore_fail(reason, BORE_INCONSISTENT,
              "no rigid mount fits: the poses typically miss by %.3g m and %.3g degrees",
              trial->start.typical.distance_m, trial->start.typical.angle_rad * 180 / M_PI);
  } else if (5 * result->outliers > 2 * result->pairs) {
    bore_fail(reason, BORE_INCONSISTENT, "%zu of the %zu pairs do not fit the rest",
              result->outliers, result->pairs);
  } else {
    return BORE_OK;
  }
  bore_reason_append(reason, "; check that both sides are of one recording, and that %s",
                     job->kind == BORE_LOOP_MOTION
                         ? "the two sensors are rigidly joined"
                         : "neither the camera nor the target slipped on its mount");
  return BORE_INCONSISTENT;
}

static bore_status check_lens(bore_mount_result *result) {
  const double most_error = 0.02;
  if (!(fabs(result->better_focal - 1) > most_error)) return BORE_OK;
  return bore_fail(
      &result->reason, BORE_INCONSISTENT,
      "the views fit a focal length %.3f times the lens's; check that the lens is this "
      "camera's at this size and focus, or calibrate it anew",
      result->better_focal);
}

// Two sides in millimetres fit each other perfectly.
static bore_status check_size(const bore_mount_job *job, const bore_mount_trial *trial,
                              bore_mount_result *result) {
  const double most_m = 60;
  const bool is_motion = job->kind == BORE_LOOP_MOTION;
  const double size_m = is_motion ? bore_norm(result->a_from_b.translation) : trial->reach_m;
  if (!(size_m > most_m)) return BORE_OK;
  return bore_fail(&result->reason, BORE_INCONSISTENT,
                   "%s would be %.0f m apart, as if lengths were in millimetres; add mm to "
                   "--%s-convention and --%s-convention",
                   is_motion ? "the sensors" : "the camera and the target", size_m,
                   bore_job_option_name(job, 0), bore_job_option_name(job, 1));
}

// With both sides inverted every loop closes, and the two unknowns change places. Only their sizes
// and the way that the camera looks can tell.
static bore_status check_places(const bore_mount_job *job, const bore_trajectory *sights,
                                bore_mount_result *result) {
  const double aimed = 0.75;
  if (job->kind == BORE_LOOP_MOTION || job->views || !(bore_aim_of(sights, true) > aimed)) {
    return BORE_OK;
  }
  const bool is_aimed = bore_aim_of(sights, false) > 0;
  const bool is_on_hand = job->kind == BORE_LOOP_HAND;
  const double camera_m = bore_norm(result->parent_from_sensor.translation);
  const double target_m = bore_norm(result->base_from_target.translation);
  const double carried_m = is_on_hand ? camera_m : target_m;
  const double standing_m = is_on_hand ? target_m : camera_m;
  const double most_m = is_aimed ? fmax(4 * standing_m, 0.5) : fmax(standing_m, 0.3);
  if (carried_m < most_m) return BORE_OK;
  const char *hand_verb = job->sides[0].invert ? "drop" : "add";
  bore_fail(&result->reason, BORE_INCONSISTENT,
            "the hand would hold the %s %.2g m away, with the %s only %.2g m from the base, as "
            "happens when two mistakes cancel: %s --invert-camera, and also %s --invert-hand or "
            "change --mount",
            is_on_hand ? "camera" : "target", carried_m, is_on_hand ? "target" : "camera",
            standing_m, job->sides[1].invert ? "drop" : "add", hand_verb);
  if (is_aimed) {
    bore_reason_append(&result->reason,
                       "; or if the camera's poses are right, %s --invert-hand and use --mount %s",
                       hand_verb, is_on_hand ? "fixed" : "hand");
  }
  return BORE_INCONSISTENT;
}

static bore_status check_measured(const bore_mount_job *job, const bore_mount_estimate *estimate,
                                  bore_mount_result *result) {
  double measured_m[3], found_m[3];
  bore_vec3_to(job->options->measured_m, measured_m);
  bore_vec3_to(result->parent_from_sensor.translation, found_m);
  for (int axis = 0; axis < 3; axis++) {
    const double sigma_m = sqrt(result->uncertainty.covariance.m[axis][axis]);
    const double most_m = 4 * hypot(sigma_m, job->options->measured_sigma_m);
    if (estimate->stand_ins.is_used[axis] || !(fabs(measured_m[axis] - found_m[axis]) > most_m)) {
      continue;
    }
    return bore_fail(&result->reason, BORE_INCONSISTENT,
                     "%c was measured as %.4g m, but the motion shows %.4g +- %.2g m; measure it "
                     "along the axes of %s, or leave it out",
                     "xyz"[axis], measured_m[axis], found_m[axis], sigma_m, parent_of(job));
  }
  return BORE_OK;
}

static int nearest_axis(bore_vec3 direction) {
  const double x = fabs(direction.x), y = fabs(direction.y), z = fabs(direction.z);
  return x > y && x > z ? 0 : y > z ? 1 : 2;
}

static bore_status check_freedom(const bore_mount_job *job, bore_mount_result *result) {
  const bore_pose_uncertainty *uncertainty = &result->uncertainty;
  bore_reason *reason = &result->reason;
  if (uncertainty->unobservable_count == 0) return BORE_OK;
  size_t shifts = 0;
  for (size_t i = 0; i < uncertainty->unobservable_count; i++) {
    shifts += uncertainty->unobservable[i].kind == BORE_FREE_TRANSLATION;
  }
  bore_fail(reason, BORE_UNDERDETERMINED,
            "against its noise, the motion does not show the mount's ");
  bore_reason_append_free(reason, uncertainty);
  bore_reason_append(reason, " in the frame of %s; add wide turns about %s", parent_of(job),
                     shifts > 1 ? "two different axes" : "another axis");
  if (shifts < uncertainty->unobservable_count) {
    bore_reason_append(reason, ", and travel in two directions");
  } else if (shifts == 1) {
    bore_reason_append(reason, ", or measure that coordinate and give it with --measured %c=METRES",
                       "xyz"[nearest_axis(uncertainty->unobservable[0].axis)]);
  } else {
    bore_reason_append(reason, ", or measure the position and give it with --measured x=X,y=Y,z=Z");
  }
  return BORE_UNDERDETERMINED;
}

static bore_status check_scale(const bore_mount_job *job, const bore_mount_estimate *estimate,
                               bore_mount_result *result) {
  if (!job->options->scale || estimate->shows_scale) return BORE_OK;
  result->scale_sigma = fabs(result->scale);
  return bore_fail(&result->reason, BORE_UNDERDETERMINED,
                   "the motion does not show the scale, as it only turns about one point; add "
                   "travel, or drop --scale");
}

// A wrong offset leaves gaps that change no faster than the motions do. So among motions that
// mostly overlap, only what neighbours share counts, and not the poses' jitter.
static double lasting_miss_rad(const bore_mount_estimate *estimate,
                               const bore_mount_result *result) {
  enum { LAG = 2 };  // Next neighbours may be interpolated from the same pose.
  const bore_loops *loops = &estimate->loops;
  if (loops->span < 4 * LAG) return result->rmse_rad;
  const bore_loop_noise in_radians = {.inverse_sigma = {0, 0, 0, 1, 1, 1}};
  double shared = 0, count = 0;
  for (size_t i = LAG; i < loops->count; i++) {
    if (estimate->is_outlier[i] || estimate->is_outlier[i - LAG]) continue;
    double now[6], before[6];
    bore_loop_gap(loops, loops->at + i, &estimate->fit.state, &in_radians, now);
    bore_loop_gap(loops, loops->at + i - LAG, &estimate->fit.state, &in_radians, before);
    shared += bore_dot(bore_vec3_from(now + 3), bore_vec3_from(before + 3));
    count++;
  }
  // With what chance may hide.
  return sqrt(fabs(shared) / count + 2 * pow(result->rmse_rad, 2) / sqrt(count));
}

// Whole poses can fix an offset that turns alone do not, but only a close fit vouches for it.
static bore_status check_timing(const bore_mount_timing *timing,
                                const bore_mount_estimate *estimate, bore_mount_result *result) {
  const double close_share = 0.05, most_sigma_s = 0.01;
  if (timing->is_found) return BORE_OK;
  const bore_loops *loops = &estimate->loops;
  size_t at_rest = 0;
  for (size_t i = 0; i < loops->count; i++) at_rest += loops->at[i].is_at_rest;
  if (3 * at_rest > 2 * loops->count) {
    result->time_offset_sigma_s = INFINITY;
    return bore_fail(&result->reason, BORE_UNDERDETERMINED,
                     "the mount fits, but its poses were taken at rest and do not show the clocks' "
                     "offset; give it, as --time-offset 0 if both sides share a clock");
  }
  const bool is_close = lasting_miss_rad(estimate, result) < close_share * result->turn_rad.x &&
                        result->time_offset_sigma_s < most_sigma_s;
  if (is_close && !timing->repeats) return BORE_OK;
  return bore_fail(&result->reason, BORE_UNDERDETERMINED,
                   "the mount fits at an offset of %.4f s, but %s; or give it with --time-offset",
                   result->time_offset_s, timing->doubt.text);
}

bore_status bore_judge_mount(const bore_mount_job *job, const bore_mount_trial *trial,
                             const bore_mount_estimate *estimate, const bore_mount_timing *timing,
                             bore_mount_result *result) {
  const double most_scale_error = 0.05 + 3 * estimate->better_scale_sigma;
  bore_status status = check_misses(job, trial, timing, result);
  if (status == BORE_OK) status = check_lens(result);
  if (status == BORE_OK && fabs(result->better_scale - 1) > most_scale_error) {
    status = bore_fail_as_scaled(job, result->better_scale, &result->reason);
  }
  if (status == BORE_OK) status = check_size(job, trial, result);
  if (status == BORE_OK) status = check_places(job, &estimate->pairing.second, result);
  if (status == BORE_OK) status = check_measured(job, estimate, result);
  if (status == BORE_OK) status = check_scale(job, estimate, result);
  if (status == BORE_OK) status = check_freedom(job, result);
  return status == BORE_OK ? check_timing(timing, estimate, result) : status;
}
