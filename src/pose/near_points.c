#include "pose/near_points.h"

#include "math/cholesky.h"
#include "math/mat6.h"
#include "math/pose.h"
#include "solve/uncertainty.h"

// Among more rows than these, the pulls that were seen give the covariance.
enum { LEAST_ROWS = 5, MOST_ROWS = 256 };

static const double LEAST_DEPTH = 2;    // The ratio of the ranges, for near rows to differ.
static const double FULL_LOG_ODDS = 2;  // At which the error counts in full.

// The fit to first order, if a row's variance grows as 1 + (crossover / range)^2.
typedef struct {
  double log_likelihood;  // Of the residuals that the pose leaves.
  double variance;        // Of a far row.
  bore_pixel_sums sums;   // Factored, with the step half solved.
} weighted_fit;

// The rows' squares hold those of their ranges.
static weighted_fit fit_with(const bore_pose_fit *fit, const bore_pixel_rows *rows,
                             double crossover_m2) {
  double log_weights = 0, product = 1;
  for (size_t i = 0; i < rows->count; i++) {
    rows->weights[i] = rows->squares[i] / (rows->squares[i] + crossover_m2);
    product *= rows->weights[i];
    if (product > 1e-100) continue;
    log_weights += log(product);
    product = 1;
  }
  weighted_fit found = {
      .log_likelihood = -INFINITY,
      .sums = bore_reprojection_sums(&(bore_reprojection){rows, fit->pivot_m}, &fit->pose)};
  double *factor = (double *)found.sums.information.m, left = found.sums.misfit;
  if (!bore_cholesky_factor(6, factor)) return found;
  bore_cholesky_forward(6, factor, found.sums.gradient);
  for (int j = 0; j < 6; j++) {
    left -= found.sums.gradient[j] * found.sums.gradient[j];
    product /= found.sums.information.m[j][j];
  }
  const double freedom = 2 * (double)rows->count - 6;
  found.variance = left / freedom;
  if (left > 0) found.log_likelihood = log_weights + log(product) - freedom / 2 * log(left);
  return found;
}

static void add_error(weighted_fit *found, double share, double freedom, bore_mat6 *error) {
  const double *factor = (const double *)found->sums.information.m;
  bore_mat6 inverse;
  bore_cholesky_backward(6, factor, found->sums.gradient);
  bore_cholesky_invert(6, factor, (double *)inverse.m);
  bore_mat6_add(error, share * bore_few_residuals_factor(freedom) * found->variance, &inverse);
  bore_mat6_add_outer(error, share, found->sums.gradient);
}

bool bore_doubt_near_points(bore_pose_fit *fit) {
  if (fit->tally.count < LEAST_ROWS || fit->tally.count > MOST_ROWS) return true;
  bore_pixel_rows rows;
  if (!bore_pixel_rows_pick(fit->rows, MOST_ROWS, 0, &rows)) return false;
  const bore_vec3 camera_m = bore_pose_inverse(fit->pose).translation;
  double nearest_m2 = INFINITY, furthest_m2 = 0;
  for (size_t i = 0; i < rows.count; i++) {
    const bore_vec3 sight = bore_subtract(bore_row_point(&rows, i), camera_m);
    rows.squares[i] = bore_dot(sight, sight);
    nearest_m2 = rows.squares[i] < nearest_m2 ? rows.squares[i] : nearest_m2;
    furthest_m2 = rows.squares[i] > furthest_m2 ? rows.squares[i] : furthest_m2;
  }
  if (!(furthest_m2 > LEAST_DEPTH * LEAST_DEPTH * nearest_m2)) return true;

  const weighted_fit alike = fit_with(fit, &rows, 0);
  weighted_fit midway = fit_with(fit, &rows, sqrt(nearest_m2 * furthest_m2));
  if (!(midway.log_likelihood > alike.log_likelihood)) return true;
  weighted_fit far = fit_with(fit, &rows, furthest_m2);
  weighted_fit *likelier = far.log_likelihood > midway.log_likelihood ? &far : &midway;
  const double share = (likelier->log_likelihood - alike.log_likelihood) / FULL_LOG_ODDS;
  add_error(likelier, fmin(share, 1), 2 * (double)rows.count - 6, &fit->model_error);
  fit->widening -= fmin(share, 1) / 2;  // The rows that were set aside were mostly near ones.
  return true;
}
