#include "calib/mount/noise.h"

#include "calib/mount/start.h"

// In metres or radians. Exact data would otherwise drown the free directions in rounding.
static const double LEAST_SIGMA = 1e-6;

bore_loop_noise bore_loop_noise_from(bore_loop_miss typical) {
  bore_loop_noise noise = {0};
  for (int k = 0; k < 6; k++) {
    noise.inverse_sigma[k] = 1 / fmax(k < 3 ? typical.distance_m : typical.angle_rad, LEAST_SIGMA);
  }
  return noise;
}

typedef struct {
  double squares[6];  // Weighted, in sigmas.
  double freedom[6];  // The loops, less what the fit takes up.
  size_t count;       // Of the loops that are not wrong.
} channel_sums;

// Restricted maximum likelihood (Patterson and Thompson, 1971): a gap counts for less by as much
// as it draws the fit to itself. Without that, few loops would seem free of noise.
static void subtract_leverage(const bore_loop_rows *rows, double weight,
                              const bore_step_matrix *covariance, double freedom[6]) {
  for (int i = 0; i < BORE_STEP_SIZE; i++) {
    if (covariance->m[i][i] == 0) continue;
    double half[6];
    for (int k = 0; k < 6; k++) half[k] = covariance->m[i][i] / 2 * rows->by_step[i][k];
    for (int j = 0; j < i; j++) {
      for (int k = 0; k < 6; k++) half[k] += covariance->m[i][j] * rows->by_step[j][k];
    }
    for (int k = 0; k < 6; k++) freedom[k] -= 2 * weight * half[k] * rows->by_step[i][k];
  }
}

static channel_sums sum_channels(const bore_loops *loops, const bore_mount_fit *fit) {
  const bool leverage_matters = loops->count <= BORE_MOUNT_SAMPLE;
  bore_step_matrix covariance;
  if (leverage_matters) {
    const bore_mount_sums all = bore_mount_sum(loops, 0, loops->count, fit);
    covariance = bore_mount_invert(loops, fit, &all.information);
  }
  channel_sums sums = {0};
  for (size_t i = 0; i < loops->count; i++) {
    const bore_loop *loop = &loops->at[i];
    bore_loop_rows rows;
    const double square = leverage_matters
                              ? bore_loop_linearize(loops, loop, &fit->state, &fit->noise, &rows)
                              : bore_loop_gap(loops, loop, &fit->state, &fit->noise, rows.gap);
    if (bore_loop_is_wrong(square)) continue;
    const double weight = bore_loop_weight(square);
    sums.count++;
    for (int k = 0; k < 6; k++) {
      sums.squares[k] += weight * rows.gap[k] * rows.gap[k];
      sums.freedom[k] += 1;
    }
    if (leverage_matters) subtract_leverage(&rows, weight, &covariance, sums.freedom);
  }
  return sums;
}

// Writes the variances of three channels, as multiples of the present ones. A motion's noise has no
// axes of its own, and across a line of sight no direction is special. Each side of that line is
// drawn towards the geometric mean, as if a few more gaps had that size, so that few loops get
// noise that is nearly alike in every direction.
static void estimate_growth(bool are_motions, const double squares[3], const double freedom[3],
                            const double inverse_sigma[3], double growth[3]) {
  const double prior_gaps = 2;
  const double overall =
      (squares[0] + squares[1] + squares[2]) / fmax(freedom[0] + freedom[1] + freedom[2], 1) + 1e-6;
  growth[0] = growth[1] = growth[2] = overall;
  if (are_motions) return;
  const double along_over_across = pow(inverse_sigma[0] / inverse_sigma[2], 2);
  const double across_prior = prior_gaps * overall * cbrt(along_over_across);
  const double along_prior = across_prior / along_over_across;
  growth[0] = growth[1] =
      (squares[0] + squares[1] + across_prior) / (fmax(freedom[0] + freedom[1], 0) + prior_gaps);
  growth[2] = (squares[2] + along_prior) / (fmax(freedom[2], 0) + prior_gaps);
}

// With a handful of loops, the fit can close all gaps of one kind at the cost of the other. So each
// kind gets one more gap, of a small part of what the other comes to across the scene.
static void tie_kinds_together(const bore_mount_fit *fit, channel_sums *sums) {
  const double share = 0.2;
  const double *inverse_sigma = fit->noise.inverse_sigma;
  const double turn_over_shift = fit->directions.radius_m * inverse_sigma[0] / inverse_sigma[3];
  for (int k = 0; k < 6; k++) {
    sums->squares[k] += pow(k < 3 ? share * turn_over_shift : share / turn_over_shift, 2) / 3;
  }
}

double bore_mount_learn_noise(const bore_loops *loops, bore_mount_fit *fit) {
  enum { HANDFUL = 5 };
  channel_sums sums = sum_channels(loops, fit);
  if (2 * sums.count <= loops->count) {  // What most loops exceed is no measure of the noise.
    for (int k = 0; k < 6; k++) fit->noise.inverse_sigma[k] /= 3;
    return log(3);
  }
  if (loops->count <= HANDFUL) tie_kinds_together(fit, &sums);
  double change = 0;
  fit->noise_freedom = INFINITY;
  for (int first = 0; first < 6; first += 3) {
    const double *freedom = sums.freedom + first;
    double *inverse_sigma = fit->noise.inverse_sigma + first, growth[3];
    estimate_growth(loops->are_motions, sums.squares + first, freedom, inverse_sigma, growth);
    fit->noise_freedom = fmin(fit->noise_freedom, fmax(freedom[0] + freedom[1] + freedom[2], 1));
    for (int k = 0; k < 3; k++) {
      const double learnt = fmin(inverse_sigma[k] / sqrt(growth[k]), 1 / LEAST_SIGMA);
      change = fmax(change, fabs(log(learnt / inverse_sigma[k])));
      inverse_sigma[k] = learnt;
    }
  }
  fit->noise.aim = bore_scale(1 / fit->state.scale, fit->state.pivot_m);
  if (loops->are_motions) {  // Midway between the sensors, so that neither's turns count for more.
    fit->state.pivot_m =
        bore_scale(0.5, bore_pose_inverse(fit->state.body_from_sensor).translation);
  }
  return change;
}

bool bore_mount_fit_with_noise(const bore_loops *loops, bore_arena *arena, bore_mount_fit *fit) {
  enum { MOST_ROUNDS = 12 };
  for (int round = 0; round < MOST_ROUNDS; round++) {
    if (!bore_mount_refine(loops, arena, fit)) return false;
    if (bore_mount_learn_noise(loops, fit) < 0.05) break;
  }
  return true;
}
