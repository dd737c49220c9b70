#include "align/paired/covariance.h"

#include <string.h>

#include "math/eigen.h"
#include "math/mat6.h"
#include "solve/uncertainty.h"

enum { PATCH_SLOTS = 256 };  // Patches that share a slot count as one, which adds no bias.

// A turn that is less sure than this is as good as free. Noise on a line gives about 1.
static const double MAX_SIGMA_RAD = 0.15;

// The variance of the pull that noise exerts on the fit: on a motion about the inliers' mean, and
// on the logarithm of the scale.
typedef struct {
  bore_mat6 motion;
  double scale;
} pull_variance;

static void put_block(bore_mat6 *matrix, int first, bore_mat3 block) {
  for (int i = 0; i < 3; i++) bore_vec3_to(bore_mat3_row(block, i), matrix->m[first + i] + first);
}

static bore_mat3 diagonal(double value) {
  return (bore_mat3){{{value, 0, 0}, {0, value, 0}, {0, 0, value}}};
}

// The inertia of points with these second moments.
static bore_mat3 inertia_of(bore_mat3 scatter) {
  return bore_mat3_add(diagonal(bore_mat3_trace(scatter)), -1, scatter);
}

// The pull of rows whose noise is unrelated to all others': one row, or those of one patch.
typedef struct {
  double motion[6], scale;
  double leverage;  // The share of their noise that the fit absorbs.
} group_pull;

typedef struct {
  pull_variance variance;
  double leverage_square;
  double echo;  // The sum of each inlier's weighted residual times that of the one before.
  double square;
} seen_pulls;

static void add_group(seen_pulls *seen, const group_pull *group) {
  const double left = group->leverage < 0.7 ? 1 - group->leverage : 0.3;
  const double restored = 1 / (left * left);
  bore_mat6_add_outer(&seen->variance.motion, restored, group->motion);
  seen->variance.scale += restored * group->scale * group->scale;
  seen->leverage_square += group->leverage * group->leverage;
}

// Also writes the second moments of the source's inliers, as they lie in the target's frame.
static seen_pulls sum_pulls(const bore_rows *rows, const bore_consensus *consensus,
                            bore_mat3 *scatter) {
  const bore_moments *moments = &consensus->moments;
  const bore_mat3 linear =
      bore_mat3_add(diagonal(0), consensus->fit.scale, consensus->fit.pose.rotation);
  const double arms = consensus->fit.scale * consensus->fit.scale * moments->source_square;
  const double per_weight = 1 / moments->weight, per_arm = arms > 0 ? 1 / arms : 0;
  const size_t patch_count = consensus->patch_m > 0 ? PATCH_SLOTS : 0;
  group_pull patches[PATCH_SLOTS];
  memset(patches, 0, patch_count * sizeof *patches);

  seen_pulls seen = {0};
  bore_vec3 last_force = {0};
  for (size_t i = 0; i < rows->count; i++) {
    const double weight = consensus->weights[i];
    if (weight == 0) continue;
    const bore_vec3 arm =
        bore_mat3_apply(linear, bore_subtract(rows->source[i], moments->source_mean));
    const bore_vec3 force = bore_scale(
        weight, bore_subtract(bore_subtract(rows->target[i], moments->target_mean), arm));
    const bore_vec3 torque = bore_cross(arm, force);
    const group_pull row = {{force.x, force.y, force.z, torque.x, torque.y, torque.z},
                            bore_dot(arm, force),
                            weight * (per_weight + per_arm * bore_dot(arm, arm))};
    *scatter = bore_mat3_add(*scatter, weight, bore_mat3_outer(arm, arm));
    if (patch_count == 0) {
      add_group(&seen, &row);
      seen.echo += bore_dot(force, last_force);
      seen.square += bore_dot(force, force);
      last_force = force;
      continue;
    }
    group_pull *patch =
        &patches[bore_patch_of(rows->target[i], 2 * consensus->patch_m) % PATCH_SLOTS];
    for (int k = 0; k < 6; k++) patch->motion[k] += row.motion[k];
    patch->scale += row.scale;
    patch->leverage += row.leverage;
  }
  for (size_t i = 0; i < patch_count; i++) add_group(&seen, &patches[i]);
  return seen;
}

// Along a path or a scan line, errors that drift make many rows count as one. Returns how many,
// from the correlation of successive residuals beyond what chance gives.
static double rows_per_drift(const seen_pulls *seen, double count) {
  const double correlation = seen->echo / seen->square;
  if (!(correlation > 3 / sqrt(count))) return 1;
  return fmin((1 + correlation) / (1 - correlation), count / 3);
}

// Two estimates, blended. One takes the noise as round and as the weights have it, which needs few
// rows. The other sums the pulls that were seen, which holds for any noise and needs many
// (MacKinnon and White, 1985).
static pull_variance pull_of_noise(const bore_rows *rows, const bore_consensus *consensus) {
  const bore_moments *moments = &consensus->moments;
  bore_mat3 scatter = {0};
  const seen_pulls seen = sum_pulls(rows, consensus, &scatter);
  const double freedom = bore_consensus_freedom(rows, consensus);
  const double firmness = bore_consensus_firmness(rows, consensus);
  const double widening =
      rows_per_drift(&seen, (double)consensus->distinct) / (firmness * firmness);
  const double copies = (double)moments->count / (double)consensus->distinct;
  const double groups = 4 / seen.leverage_square;  // Of equal say, since leverages add up to 2.

  // Within a patch the noise is shared, so the model counts for no more than among separate rows.
  const double say = consensus->patch_m > 0 ? (double)consensus->distinct : groups;
  const double trust = say / (say + 14);
  const double of_seen = widening * trust * copies * (1 + 5 / groups);
  const double of_model =
      widening * (1 - trust) * bore_few_residuals_factor(freedom) * consensus->misfit / freedom;
  pull_variance pull = {.scale =
                            of_seen * seen.variance.scale + of_model * bore_mat3_trace(scatter)};
  put_block(&pull.motion, 0, diagonal(of_model * moments->weight));
  put_block(&pull.motion, 3, bore_mat3_add(diagonal(0), of_model, inertia_of(scatter)));
  bore_mat6_add(&pull.motion, of_seen, &seen.variance.motion);
  return pull;
}

// Inverts the curvature of the misfit for turns, about the axes that it holds, and lists the others
// as free. Noise on the two sides is unrelated, so it adds nothing to their cross moments.
static bore_mat3 invert_turns(const bore_consensus *consensus, const bore_mat6 *pull,
                              bore_directions *directions) {
  const bore_mat3 aligned = bore_mat3_multiply(consensus->moments.cross,
                                               bore_mat3_transpose(consensus->fit.pose.rotation));
  const bore_mat3 curvature = bore_mat3_add(diagonal(0), consensus->fit.scale, inertia_of(aligned));
  const bore_mat3 torque =
      bore_mat3_from_rows(bore_vec3_from(pull->m[3] + 3), bore_vec3_from(pull->m[4] + 3),
                          bore_vec3_from(pull->m[5] + 3));
  const double rounding = 1e-11 * fabs(bore_mat3_trace(curvature));

  // Most data passes on a bound for the least curvature, with no decomposition.
  const bore_mat3 cofactors = bore_mat3_cofactors(curvature);
  const double determinant = bore_mat3_determinant(curvature);
  const double bound = determinant / bore_mat3_trace(cofactors);
  if (consensus->distinct >= 3 && bound > 1e6 * rounding &&
      bound * MAX_SIGMA_RAD > sqrt(bore_mat3_trace(torque)) &&
      bore_mat3_trace(cofactors) > rounding * bore_mat3_trace(curvature)) {
    return bore_mat3_add(diagonal(0), 1 / determinant, cofactors);
  }

  const bore_eigen3 eigen = bore_mat3_eigen(bore_mat3_add(
      bore_mat3_add(diagonal(0), 0.5, curvature), 0.5, bore_mat3_transpose(curvature)));
  bore_mat3 inverse = {0};
  for (int k = 0; k < 3; k++) {
    const bore_vec3 axis = bore_mat3_row(eigen.vectors, k);
    const double held = eigen.values[k], noise = bore_dot(axis, bore_mat3_apply(torque, axis));
    const bool has_rows =
        consensus->distinct >= (k == 0 ? 3 : 2);  // Two hold no turn about their line.
    if (has_rows && held > rounding && held * MAX_SIGMA_RAD > sqrt(fabs(noise))) {
      inverse = bore_mat3_add(inverse, 1 / held, bore_mat3_outer(axis, axis));
    } else {
      double *motion = directions->motions.m[directions->free_count++];
      bore_vec3_to((bore_vec3){0}, motion);
      bore_vec3_to(bore_scale(1 / directions->radius_m, axis), motion + 3);
    }
  }
  return inverse;
}

// Noise in the source shrinks the fitted scale, by up to the misfit over the target's spread. The
// residuals cannot tell which side the noise is on, so half of that counts as a sigma.
static double relative_scale_variance(const bore_consensus *consensus, double pull) {
  const double scale = consensus->fit.scale;
  const double curvature = scale * scale * consensus->moments.source_square;
  if (!(curvature > 0)) return 1;
  const double bias = consensus->misfit / curvature / 2;
  return pull / (curvature * curvature) + bias * bias;
}

bore_pose_uncertainty bore_consensus_uncertainty(const bore_rows *rows,
                                                 const bore_consensus *consensus,
                                                 double *scale_sigma) {
  const bore_moments *moments = &consensus->moments;
  const pull_variance pull = pull_of_noise(rows, consensus);
  const double spread_m = bore_consensus_spread_m(consensus);
  bore_directions directions =
      bore_directions_all_fixed(moments->target_mean, spread_m > 0 ? spread_m : 1);
  bore_mat6 inverse = {0};
  put_block(&inverse, 0, diagonal(1 / moments->weight));
  put_block(&inverse, 3, invert_turns(consensus, &pull.motion, &directions));
  const bore_mat6 covariance = bore_mat6_sandwich(&inverse, &pull.motion);
  bore_pose_uncertainty uncertainty =
      bore_pose_uncertainty_from(consensus->fit.pose, &covariance, &directions);

  *scale_sigma = 0;
  if (rows->with_scale) {
    // The scale stretches about the mean, which moves the source's origin along this arm.
    const double variance = relative_scale_variance(consensus, pull.scale);
    const bore_vec3 arm = bore_subtract(moments->target_mean, consensus->fit.pose.translation);
    bore_mat6_add_outer(&uncertainty.covariance, variance, (double[6]){arm.x, arm.y, arm.z});
    *scale_sigma = consensus->fit.scale * sqrt(variance);
  }
  return uncertainty;
}

double bore_rotation_sigma_rad(const bore_rows *rows, const bore_consensus *consensus) {
  if (consensus->distinct < 3) return INFINITY;
  double scale_sigma = 0;
  const bore_pose_uncertainty uncertainty =
      bore_consensus_uncertainty(rows, consensus, &scale_sigma);
  return uncertainty.unobservable_count ? INFINITY : uncertainty.rotation_sigma_rad;
}
