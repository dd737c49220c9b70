#include "pose/certainty.h"

#include "base/status.h"
#include "math/cholesky.h"
#include "math/mat6.h"
#include "math/pose.h"
#include "pose/rig_error.h"
#include "solve/uncertainty.h"

enum { MOST_ROWS_WITH_LEVERAGE = 500 };

static const double USUAL_NOISE_PX = 0.5;
static const double LEAST_AMBIGUITY = 0.01;  // Longer odds do not widen the covariance.

// A turn in radians, or a shift as a share of the range, that is less sure is as good as free.
static const double MAX_SIGMA = 0.7;

bore_status bore_check_pixel_noise(double noise_px, bore_reason *reason) {
  if (noise_px >= 0 && noise_px < 1e9) return BORE_OK;
  return bore_fail(reason, BORE_BAD_INPUT,
                   "noise_px is %g; give a deviation in pixels, or 0 to learn it", noise_px);
}

// What is known of the pixels' noise.
typedef struct {
  bool is_given;
  double variance;                     // The best guess.
  double prior_freedom, prior_misfit;  // What the usual noise counts for, in residuals.
} noise_model;

// Two residuals may be tiny by luck, so the usual noise counts as a third. That fades fast as the
// residuals grow in number.
static noise_model noise_of(const bore_pose_fit *fit, double misfit, double usual_px) {
  const double freedom = bore_pose_fit_freedom(fit), given = fit->noise_px * fit->noise_px;
  if (misfit < given * (freedom + 5 * sqrt(freedom) + 5)) return (noise_model){true, given, 0, 0};
  if (usual_px == 0) usual_px = USUAL_NOISE_PX * bore_usual_pixel(fit->rows->camera);
  const double prior_freedom = 4 / (freedom * freedom);
  const double prior_misfit = prior_freedom * usual_px * usual_px;
  return (noise_model){false, (misfit + prior_misfit) / (freedom + prior_freedom), prior_freedom,
                       prior_misfit};
}

bore_pose bore_pose_flipped(const bore_pose *camera_from_object, const bore_shape *shape) {
  const bore_vec3 centre = bore_transform(camera_from_object, shape->centre_m);
  const bore_mat3 rotation = bore_mat3_multiply(
      bore_reflection_along(bore_unit(centre)),
      bore_mat3_multiply(camera_from_object->rotation, bore_reflection_along(shape->normal)));
  return (bore_pose){rotation, bore_subtract(centre, bore_mat3_apply(rotation, shape->centre_m))};
}

bool bore_poses_coincide(const bore_pose *a, const bore_pose *b) {
  const double angle_rad = 0.01;
  return bore_mat3_dot(a->rotation, b->rotation) > 3 - angle_rad * angle_rad;
}

bool bore_pose_fit_compare(bore_pose_fit *fit, const bore_pose *other) {
  double own = fit->tally.squares, others = NAN;
  if (other && !bore_poses_coincide(&fit->pose, other)) {
    others = bore_reprojection_sums(&(bore_reprojection){fit->rows, fit->pivot_m}, other).misfit;
  }
  fit->ambiguity = 0;
  if (!other || !isfinite(others)) {
    fit->alternative_squares = NAN;
    return false;
  }
  const bool is_better = others < own;
  fit->alternative = is_better ? fit->pose : *other;
  fit->alternative_squares = fmax(own, others);
  if (is_better) fit->pose = *other;

  own = fmin(own, others);
  const noise_model noise = noise_of(fit, own, fit->usual_noise_px);
  const double gap = fit->alternative_squares - own;
  const double freedom = bore_pose_fit_freedom(fit) + noise.prior_freedom;
  const double log_odds =
      noise.is_given ? gap / noise.variance : freedom * log1p(gap / (own + noise.prior_misfit));
  fit->ambiguity = exp(-log_odds / 2);
  return is_better;
}

// Whether the inliers lie on one line, for all that their pixels can tell.
static bool looks_collinear(const bore_shape *shape, double noise_m) {
  return shape->width_m < 2.5 * noise_m && shape->width_m <= 0.2 * shape->length_m;
}

// The inliers as the camera sees them.
typedef struct {
  bore_mat6 information;  // For a noise of 1 pixel.
  double variance;        // Of a pixel, widened if few residuals measure it.
  double metres_per_px, range_m;
  bore_vec3 pivot_m, sight, along, across;
} view;

static void add_turn(bore_mat6 *sum, double factor, bore_vec3 axis) {
  bore_mat6_add_outer(sum, factor, (double[6]){0, 0, 0, axis.x, axis.y, axis.z});
}

static void add_shift(bore_mat6 *sum, double factor, bore_vec3 axis) {
  bore_mat6_add_outer(sum, factor, (double[6]){axis.x, axis.y, axis.z, 0, 0, 0});
}

static view view_of(const bore_pose_fit *fit, double variance) {
  const bore_reprojection reprojection = {fit->rows, fit->pivot_m};
  const bore_vec3 pivot_m = bore_transform(&fit->pose, fit->pivot_m);
  view seen = {
      .information =
          bore_mat6_mirrored(bore_reprojection_sums(&reprojection, &fit->pose).information),
      .variance = variance,
      .pivot_m = pivot_m,
      .sight = bore_norm(pivot_m) > 0 ? bore_unit(pivot_m) : (bore_vec3){0, 0, 1},
      .along = bore_mat3_apply(fit->pose.rotation, fit->shape.along),
      .across = bore_mat3_apply(fit->pose.rotation, fit->shape.across),
  };
  double(*information)[6] = seen.information.m;
  const double by_shifts = information[0][0] + information[1][1] + information[2][2];
  seen.metres_per_px = by_shifts > 0 ? sqrt(2 * fit->tally.slope / by_shifts) : 1;
  seen.range_m = seen.metres_per_px * fit->rows->camera->fx;
  return seen;
}

// A plane that faces the camera has no slope by its tilt, and yet cannot tilt far: it would look
// shorter, by half the tilt's square. This adds that bound.
static bore_mat6 information_with_foreshortening(const bore_pose_fit *fit, const view *seen) {
  const double per_metre = 0.3 * sqrt(seen->variance * fit->tally.slope) / seen->metres_per_px;
  bore_mat6 information = seen->information;
  add_turn(&information, per_metre * fit->shape.width_m, seen->along);
  add_turn(&information, per_metre * fit->shape.length_m, seen->across);
  return information;
}

// For the same reason, the poses that fit lie along a curve: with the square of the tilt's error,
// the range and the turn about the line of sight stray from the ellipsoid.
static void add_curvature(const view *seen, bore_mat6 *covariance) {
  const double sight[6] = {0, 0, 0, seen->sight.x, seen->sight.y, seen->sight.z};
  double spun[6];
  bore_mat6_apply(covariance, sight, spun);
  const double turns = covariance->m[3][3] + covariance->m[4][4] + covariance->m[5][5];
  const double tilts = turns - bore_dot(seen->sight, bore_vec3_from(spun + 3));
  const double stray = 0.3 * tilts;
  add_shift(covariance, stray * stray * seen->range_m * seen->range_m, seen->sight);
  add_turn(covariance, stray * stray, seen->sight);
}

// A small tilt that rests on foreshortening is less sure towards facing than its slope says: by
// half, where noise alone could have made it.
static void add_doubt_of_tilt(const bore_pose_fit *fit, const view *seen, bore_mat6 *covariance) {
  const bore_vec3 turn = bore_cross(seen->sight, bore_cross(seen->along, seen->across));
  const double tilt = bore_norm(turn);
  if (!(tilt > 0)) return;
  const bore_vec3 axis = bore_unit(turn);
  double with_tilt[6];
  bore_mat6_apply(covariance, (double[6]){0, 0, 0, axis.x, axis.y, axis.z}, with_tilt);
  const double variance = bore_dot(axis, bore_vec3_from(with_tilt + 3));
  if (!(variance > 0)) return;

  const double length_m = fit->shape.length_m * bore_dot(axis, seen->across);
  const double width_m = fit->shape.width_m * bore_dot(axis, seen->along);
  const double slope_px =
      tilt * sqrt(length_m * length_m + width_m * width_m) / seen->metres_per_px;
  const double share = fmin(1, variance * fit->tally.slope * slope_px * slope_px / seen->variance);
  const double clearness = tilt * tilt / (64 * variance);  // 1 at eight sigmas.
  bore_mat6_add_outer(covariance, 3 * share / (1 + clearness * clearness) / variance, with_tilt);
}

// Noise in the points gives information even about the turn around a line, so that turn is judged
// by the shape, and not by its deviation.
static bore_directions find_directions(const bore_pose_fit *fit, const view *seen,
                                       const bore_mat6 *information, const bore_shape *line) {
  const double least = seen->variance / (MAX_SIGMA * MAX_SIGMA);
  const double beyond_doubt =
      1e4 * (information->m[3][3] + information->m[4][4] + information->m[5][5]);
  const double noise_m = sqrt(seen->variance) * seen->metres_per_px;
  const bool is_a_dot = fit->shape.length_m <
                        fmax(noise_m, bore_usual_pixel(fit->rows->camera) * seen->metres_per_px);
  bore_mat6 threshold = {0};
  for (int i = 0; i < 3; i++) {
    threshold.m[i][i] = least / (seen->range_m * seen->range_m);
    threshold.m[3 + i][3 + i] = least + is_a_dot * beyond_doubt;
  }
  if (line) add_turn(&threshold, beyond_doubt, bore_mat3_apply(fit->pose.rotation, line->along));

  bore_directions directions =
      bore_directions_all_fixed(seen->pivot_m, fmax(fit->shape.length_m, 1e-3 * seen->range_m));
  bore_mat6 surplus = *information;
  bore_mat6_add(&surplus, -1, &threshold);
  if (!bore_cholesky_factor(6, (double *)surplus.m)) {
    bore_directions_find_free(&directions, information, &threshold);
  }
  return directions;
}

// The share of a row's own noise that the pose absorbs.
static double leverage_of(const bore_pose_fit *fit, const bore_mat6 *inverse, size_t row) {
  double slopes[2][6], spread[6], leverage = 0;
  bore_pose_fit_row_slopes(fit, row, slopes, NULL);
  for (int axis = 0; axis < 2; axis++) {
    bore_mat6_apply(inverse, slopes[axis], spread);
    for (int i = 0; i < 6; i++) leverage += slopes[axis][i] * spread[i] / 2;
  }
  return fmin(fit->rows->weights[row] * leverage, 0.8);
}

// Two estimates, blended. One takes all rows' noise as alike, which needs few rows. The other sums
// the pulls that were seen, which holds for any noise and needs many (MacKinnon and White, 1985).
static bore_mat6 covariance_of(const bore_pose_fit *fit, const view *seen, const bore_mat6 *inverse,
                               bool is_given) {
  const bore_pixel_tally *tally = &fit->tally;
  const double trust = is_given || tally->count < 16 ? 0 : tally->count / (tally->count + 20);
  bore_mat6 covariance = {0};
  bore_mat6_add(&covariance, (1 - trust) * seen->variance, inverse);
  if (trust == 0) return covariance;

  bore_pixel_rows pulls = *fit->rows;
  pulls.weights = pulls.squares;
  for (size_t i = 0; i < pulls.count || i % (BORE_MAX_LANES / 2); i++) {
    const double weight = fit->rows->weights[i];
    const bool may_absorb = weight > 0 && tally->count < MOST_ROWS_WITH_LEVERAGE;
    const double left = may_absorb ? 1 - leverage_of(fit, inverse, i) : 1;
    pulls.weights[i] = weight > 0 ? weight * pulls.squares[i] / (2 * left * left) : 0;
  }
  const bore_reprojection reprojection = {&pulls, fit->pivot_m};
  const bore_mat6 pull =
      bore_mat6_mirrored(bore_reprojection_sums(&reprojection, &fit->pose).information);
  const bore_mat6 of_pulls = bore_mat6_sandwich(inverse, &pull);
  bore_mat6_add(&covariance, trust * (1 + 4 / tally->slope), &of_pulls);
  return covariance;
}

// The alternative counts for twice its odds, so that a 95% region reaches it from a chance of one
// in 25. It is no small motion, so it is taken at the object's origin, as the public form has it.
static void span_alternative(const bore_pose_fit *fit, bore_pose_uncertainty *uncertainty) {
  const double chance = fmin(0.5, 2 * fit->ambiguity);
  double at_origin[6], at_centre[6];
  bore_pose_motion(fit->pose, fit->alternative, fit->pose.translation, at_origin);
  bore_pose_motion(fit->pose, fit->alternative, uncertainty->centre_m, at_centre);
  bore_mat6_add_outer(&uncertainty->covariance, chance, at_origin);
  uncertainty->position_sigma_m =
      hypot(uncertainty->position_sigma_m, sqrt(chance) * bore_norm(bore_vec3_from(at_centre)));
  uncertainty->rotation_sigma_rad = hypot(uncertainty->rotation_sigma_rad,
                                          sqrt(chance) * bore_norm(bore_vec3_from(at_centre + 3)));
}

static bore_status explain_freedom(const bore_shape *line, bore_pose_result *result) {
  if (result->uncertainty.unobservable_count == 0) return BORE_OK;
  bore_fail(&result->reason, BORE_UNDERDETERMINED, "%s, which leaves free the ",
            line ? "the points that fit are collinear"
                 : "the points cover too few pixels for their noise");
  bore_reason_append_free(&result->reason, &result->uncertainty);
  bore_reason_append(&result->reason, "; %s",
                     line ? "add points off that line"
                          : "move nearer, spread the points, and give pixels, not fractions of "
                            "the image");
  return BORE_UNDERDETERMINED;
}

bore_status bore_pose_fit_conclude(const bore_pose_fit *fit, const bore_shape *line,
                                   bore_pose_result *result) {
  const bore_pixel_tally *tally = &fit->tally;
  const double freedom = bore_pose_fit_freedom(fit);
  const double misfit = tally->count * tally->pull / tally->slope;
  // A row holds the pose by the slope of its pull, which is the square of Cauchy's weight.
  for (size_t i = 0; i < fit->rows->count; i++) fit->rows->weights[i] *= fit->rows->weights[i];
  // Other fits do not narrow this: much of a real corner's error leaves no residual.
  const noise_model noise = noise_of(fit, misfit, 0);
  const double widened = bore_few_residuals_factor(freedom) * misfit / freedom;
  const view seen = view_of(fit, noise.is_given ? noise.variance : fmax(noise.variance, widened));
  if (looks_collinear(&fit->shape, sqrt(seen.variance) * seen.metres_per_px)) {
    line = &fit->shape;
  }

  const bore_mat6 information = information_with_foreshortening(fit, &seen);
  bore_directions directions = find_directions(fit, &seen, &information, line);
  bore_mat6 inverse = {0};
  if (!bore_directions_invert(&directions, &information, &inverse)) directions.free_count = 6;
  bore_mat6 covariance = covariance_of(fit, &seen, &inverse, noise.is_given);
  // Where a threshold cuts through the noise, a pose that strays finds other rows to hold it.
  const bore_mat6 uncut = covariance;
  bore_mat6_add(&covariance, expm1(8 * fit->crowding) + fit->widening, &uncut);
  add_doubt_of_tilt(fit, &seen, &covariance);
  add_curvature(&seen, &covariance);
  bore_add_rig_errors(fit, &inverse, &covariance);
  bore_mat6_add(&covariance, 1, &fit->model_error);

  const bool has_alternative = !isnan(fit->alternative_squares);
  result->camera_from_object = fit->pose;
  result->uncertainty = bore_pose_uncertainty_from(fit->pose, &covariance, &directions);
  result->rmse_px = sqrt(tally->squares / tally->count);
  result->alternative = has_alternative ? fit->alternative : fit->pose;
  result->alternative_rmse_px =
      has_alternative ? sqrt(fit->alternative_squares / tally->count) : result->rmse_px;
  result->ambiguity = fit->ambiguity;
  result->noise_px = noise.is_given ? fit->noise_px : bore_pose_fit_seen_noise_px(fit);
  result->threshold_px = fit->threshold_px;
  result->inliers = (size_t)tally->count;
  result->reason.text[0] = '\0';
  if (fit->ambiguity > LEAST_AMBIGUITY && directions.free_count == 0) {
    span_alternative(fit, &result->uncertainty);
  }
  return explain_freedom(line, result);
}
