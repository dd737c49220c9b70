#include "calib/mount/estimate.h"

#include "calib/mount/arm_error.h"
#include "calib/mount/covariance.h"
#include "calib/mount/lens_error.h"
#include "calib/mount/noise.h"
#include "calib/mount/reproject.h"
#include "math/mat6.h"
#include "rig/lens_doubt.h"

// The size of the scene, which weighs turns against shifts.
static double radius_of(const bore_mount_trial *trial) {
  if (!trial->are_motions) return fmax(trial->reach_m, 0.2);
  return fmax(1, fmin(bore_norm(trial->start.state.body_from_sensor.translation), 3));
}

static bool fit_all(const bore_mount_job *job, const bore_loops *loops, bore_mount_fit *fit) {
  if (loops->count > BORE_MOUNT_SAMPLE) {
    bore_mount_learn_noise(loops, fit);
  } else if (!bore_mount_fit_with_noise(loops, job->work->arena, fit)) {
    return false;
  }
  return bore_mount_refine(loops, job->work->arena, fit) && bore_work_continues(job->work);
}

// The noise settles on a sample, where each round is cheap, and all loops then polish the fit.
static bool fit_loops(const bore_mount_job *job, const bore_loops *loops, bore_mount_fit *fit) {
  bore_loop room[BORE_MOUNT_SAMPLE];
  const bore_loops sample = bore_loops_sample(loops, BORE_MOUNT_SAMPLE, room);
  if (loops->count > sample.count && !bore_mount_fit_with_noise(&sample, job->work->arena, fit)) {
    return false;
  }
  return fit_all(job, loops, fit);
}

// The fit moves each pose along its rate, which holds for a short delay. So pair again, until the
// delay is a small part of the time between poses.
static bool settle_offset(const bore_mount_job *job, bore_mount_estimate *estimate) {
  enum { MOST_ROUNDS = 6 };
  const double settled_s = 2e-5, longest_step_s = 1;
  bore_arena *arena = job->work->arena;
  const bore_arena_mark before_loops = arena->top;
  bore_mount_fit *fit = &estimate->fit;
  for (int round = 0; round < MOST_ROUNDS && fabs(fit->state.delay_s) > settled_s; round++) {
    bore_pairing moved = estimate->pairing;
    moved.offset_s += fmax(-longest_step_s, fmin(fit->state.delay_s, longest_step_s));
    fit->state.delay_s = 0;
    bore_arena_rewind(arena, before_loops);
    if (!bore_pair_loops(&moved, estimate->most_loops, arena, &estimate->loops)) return false;
    if (estimate->loops.count < BORE_MOUNT_FEWEST) {  // It ran off the end of the recording.
      return bore_pair_loops(&estimate->pairing, estimate->most_loops, arena, &estimate->loops);
    }
    estimate->pairing = moved;
    if (!fit_all(job, &estimate->loops, fit)) return false;
  }
  return true;
}

static bool hold_free_directions(const bore_mount_job *job, bore_mount_estimate *estimate,
                                 const bore_step_matrix *floor, bore_mount_evidence *evidence) {
  const bore_loops *loops = &estimate->loops;
  bore_mount_fit *fit = &estimate->fit;
  bore_mount_find_free(loops, &evidence->all.information, floor, fit);
  estimate->shows_scale = bore_mount_shows_scale(loops, &evidence->all.information, floor, fit);
  if (fit->directions.free_count == 0) return true;

  bore_mount_slide(loops, job->options, fit, NULL);
  if (!fit_loops(job, loops, fit)) return false;
  bore_mount_gather_evidence(loops, fit, evidence);
  return true;
}

// A board that was printed a little off moves the mount, and hardly shows in the gaps. Where the
// loops clearly ask for another scale, the covariance reaches to the mount that it would give.
// Among few loops the gaps of a wrong scale pass for noise, so it shows only once it is fitted.
static bool allow_for_scale(const bore_mount_job *job, bore_mount_estimate *estimate,
                            bore_mount_evidence *evidence, bore_mount_result *result) {
  const double hint_sigmas = 1.5, clear_sigmas = 3.5;
  const bore_loops *loops = &estimate->loops;
  result->better_scale = 1;
  if (estimate->fit.fits_scale || !estimate->shows_scale) return true;
  bore_mount_fit freed = estimate->fit;
  freed.fits_scale = true;
  bore_mount_covariance scaled = bore_mount_covariance_of(loops, &freed, evidence);
  if (loops->count <= BORE_MOUNT_SAMPLE &&
      fabs(scaled.step[BORE_STEP_SCALE]) > hint_sigmas * scaled.sigmas[BORE_STEP_SCALE]) {
    if (!fit_all(job, loops, &freed)) return false;
    bore_mount_gather_evidence(loops, &freed, evidence);
    scaled = bore_mount_covariance_of(loops, &freed, evidence);
  }
  const bore_mount_state better =
      bore_mount_state_moved(&freed.state, scaled.step, loops->are_motions);
  if (!(fabs(better.scale - 1) > clear_sigmas * scaled.sigmas[BORE_STEP_SCALE])) return true;
  result->better_scale = better.scale;
  estimate->better_scale_sigma = scaled.sigmas[BORE_STEP_SCALE];
  const bore_pose mount = estimate->fit.state.body_from_sensor;
  double change[6];
  bore_pose_motion(mount, better.body_from_sensor, mount.translation, change);
  bore_mat6_add_outer(&estimate->covariance, 1, change);
  return true;
}

// The lens is as unsure as it says, and as wrong as the views show by themselves and together
// with the hand. A board of another size must not pass for another lens.
static bool judge_lens(const bore_mount_job *job, const bore_loops *sample,
                       const bore_mount_estimate *estimate, bore_intrinsics_covariance *lens,
                       bore_mount_result *result) {
  if (job->options->lens_covariance) *lens = *job->options->lens_covariance;
  double change_px[4];
  if (!bore_find_lens_change(job->views, job->work, change_px)) return false;
  bore_mount_fit scaled = estimate->fit;
  scaled.fits_scale |= estimate->shows_scale;
  const double by_gaps_px = bore_mount_doubt_lens(job->views, sample, &scaled, lens);
  bore_add_lens_change(lens, 1, change_px);
  if (change_px[0] == 0) change_px[0] = by_gaps_px;
  result->better_focal = 1 + change_px[0] / job->views->camera->fx;
  return true;
}

// Pixels take the arm as exact, so the covariance is that of the fit to poses, which does not. A
// noisy arm leads them far astray: where the two fits differ by more than the covariance allows,
// theirs must predict clearly better, and the covariance takes on half of the square difference.
static bool fit_pixels(const bore_mount_job *job, bore_mount_estimate *estimate,
                       bore_mount_result *result) {
  const double chance_square = 22.5, clear_gain = 0.9;
  bore_reprojection pixels;
  if (!bore_mount_reproject(job->views, &estimate->loops, job->work->arena, &estimate->fit,
                            &pixels)) {
    return false;
  }
  const bore_pose before = estimate->fit.state.body_from_sensor;
  double change[6], pull[6] = {0}, square = 0;
  bore_pose_motion(before, pixels.state.body_from_sensor, before.translation, change);
  bore_mat6 information;
  if (bore_directions_invert(&estimate->fit.directions, &estimate->covariance, &information)) {
    bore_mat6_apply(&information, change, pull);
  }
  for (int i = 0; i < 6; i++) square += pull[i] * change[i];
  result->rms_px = pixels.start_rms_px;
  if (square > chance_square && !(pixels.heldout_rms_px < clear_gain * pixels.start_rms_px)) {
    return true;
  }
  result->rms_px = pixels.rms_px;
  estimate->fit.state = pixels.state;
  bore_mat6_add_outer(&estimate->covariance, 0.5 * square / (square + 6), change);
  return true;
}

// Precise poses miss by far more than their noise wherever they are interpolated across a dropped
// frame. The fit gives such loops little weight, but they are no sign of a fault.
static void find_outliers(const bore_loops *sample, bore_mount_estimate *estimate) {
  const bore_loops *loops = &estimate->loops;
  const bore_mount_fit *fit = &estimate->fit;
  const bore_loop_miss acceleration = bore_usual_acceleration(&estimate->pairing, sample);
  const double swing_m_s2 = acceleration.angle_rad * fit->directions.radius_m;
  const double scale = loops->sensor_is_interpolated ? fit->state.scale : 1;
  const double shift_m_s2 = hypot(scale * acceleration.distance_m, swing_m_s2);
  for (size_t i = 0; i < loops->count; i++) {
    const bore_loop *loop = &loops->at[i];
    bore_loop_noise noise = fit->noise;
    for (int k = 0; k < 6; k++) {
      const double stray = loop->chord_s2 * (k < 3 ? shift_m_s2 : acceleration.angle_rad);
      if (stray * noise.inverse_sigma[k] > 1) noise.inverse_sigma[k] = 1 / stray;
    }
    double gap[6];
    estimate->is_outlier[i] =
        bore_loop_is_wrong(bore_loop_gap(loops, loop, &fit->state, &noise, gap));
  }
}

static void fill_in(const bore_mount_estimate *estimate, bore_mount_result *result) {
  const bore_mount_state *state = &estimate->fit.state;
  result->parent_from_sensor = state->body_from_sensor;
  if (!estimate->loops.are_motions) result->base_from_target = state->world_from_target;
  result->uncertainty = bore_pose_uncertainty_from(state->body_from_sensor, &estimate->covariance,
                                                   &estimate->stand_ins.still_free);
  result->time_offset_s = estimate->pairing.offset_s + state->delay_s;
  result->scale = state->scale;
  result->axis_gap_m = state->axis_gap_m;
  bore_mount_measure_turns(&estimate->loops, &result->turn_axes, &result->turn_rad);
}

bool bore_estimate_mount(const bore_mount_job *job, const bore_mount_trial *trial,
                         bore_mount_estimate *estimate, bore_mount_result *result) {
  bore_arena *arena = job->work->arena;
  const bore_loops *loops = &estimate->loops;
  bore_mount_fit *fit = &estimate->fit;
  *fit = (bore_mount_fit){
      .state = trial->start.state,
      .noise = bore_loop_noise_from(trial->start.typical),
      .noise_freedom = 1,
      .fits_delay = estimate->pairing.by_time && isnan(job->options->time_offset_s),
      .fits_scale = job->options->scale,
      .directions = bore_directions_all_fixed((bore_vec3){0}, radius_of(trial)),
  };
  if (!fit_loops(job, loops, fit) || !settle_offset(job, estimate)) return false;

  bore_mount_evidence *evidence = BORE_NEW(arena, bore_mount_evidence, 1);
  estimate->is_outlier = BORE_NEW(arena, bool, loops->count);
  if (!bore_work_continues(job->work)) return false;
  bore_mount_gather_evidence(loops, fit, evidence);
  bore_loop room[BORE_MOUNT_SAMPLE];
  const bore_loops sample = bore_loops_sample(loops, BORE_MOUNT_SAMPLE, room);
  const bore_step_matrix floor = bore_mount_noise_floor(&sample, loops->count, fit);
  if (!hold_free_directions(job, estimate, &floor, evidence)) return false;
  const bore_mount_covariance covariance = bore_mount_covariance_of(loops, fit, evidence);
  estimate->covariance = covariance.mount;
  result->time_offset_sigma_s = covariance.sigmas[BORE_STEP_DELAY];
  result->scale_sigma = covariance.sigmas[BORE_STEP_SCALE];
  result->axis_gap_sigma_m = covariance.sigmas[BORE_STEP_AXIS_GAP];
  bore_mount_allow_for_dilution(loops, &evidence->all.information, &floor, fit,
                                &estimate->covariance);
  if (!allow_for_scale(job, estimate, evidence, result)) return false;

  find_outliers(&sample, estimate);
  const bore_arm_error arm = bore_find_arm_error(job->kind, loops, fit, covariance.lasting_loops);
  if (fit->fits_scale) {
    result->scale_sigma = hypot(result->scale_sigma, fit->state.scale * arm.slope_sigma);
  }
  bore_intrinsics_covariance lens = {0};
  if (job->views && !judge_lens(job, &sample, estimate, &lens, result)) return false;
  const bool has_pixels = job->views && !loops->sensor_is_interpolated;
  if (has_pixels && !fit_pixels(job, estimate, result)) return false;
  if (job->views) bore_mount_allow_for_lens(job->views, &lens, &sample, fit, &estimate->covariance);
  bore_mat6_add(&estimate->covariance, 1, &arm.mount);
  estimate->stand_ins = bore_mount_slide(loops, job->options, fit, &estimate->covariance);
  fill_in(estimate, result);
  return true;
}

void bore_list_residuals(const bore_mount_estimate *estimate, bore_mount_residual *residuals,
                         bore_mount_result *result) {
  const bore_loops *loops = &estimate->loops;
  const bool *is_outlier = estimate->is_outlier;
  double distances = 0, angles = 0;
  for (size_t i = 0; i < loops->count; i++) {
    const bore_loop_miss miss = bore_loop_miss_of(&loops->at[i], &estimate->fit.state);
    if (residuals) {
      residuals[i] =
          (bore_mount_residual){loops->at[i].row, miss.distance_m, miss.angle_rad, is_outlier[i]};
    }
    result->outliers += is_outlier[i];
    if (is_outlier[i]) continue;
    distances += miss.distance_m * miss.distance_m;
    angles += miss.angle_rad * miss.angle_rad;
  }
  result->pairs = loops->count;
  result->rmse_m = sqrt(distances / (double)(result->pairs - result->outliers));
  result->rmse_rad = sqrt(angles / (double)(result->pairs - result->outliers));
}
