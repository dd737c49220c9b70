#include "solve/uncertainty.h"

#include <string.h>

#include "base/status.h"
#include "math/cholesky.h"
#include "math/eigen.h"
#include "math/mat3.h"
#include "math/mat6.h"

// The inner product of two motions, in square metres of the data's displacement.
static double overlap_of(const double a[6], const double b[6], double radius_m) {
  const double shifts = bore_dot(bore_vec3_from(a), bore_vec3_from(b));
  const double turns = bore_dot(bore_vec3_from(a + 3), bore_vec3_from(b + 3));
  return shifts + radius_m * radius_m * turns;
}

static void add_motion(double sum[6], double factor, const double motion[6]) {
  for (int i = 0; i < 6; i++) sum[i] += factor * motion[i];
}

// Gram-Schmidt, which keeps the span of the leading rows.
static void orthonormalise(bore_mat6 *motions, double radius_m) {
  for (int i = 0; i < 6; i++) {
    double *motion = motions->m[i];
    for (int j = 0; j < i; j++) {
      add_motion(motion, -overlap_of(motion, motions->m[j], radius_m), motions->m[j]);
    }
    const double length = sqrt(overlap_of(motion, motion, radius_m));
    for (int k = 0; k < 6; k++) motion[k] /= length;
  }
}

// Recombines the free motions into ones that a person can read: shifts apart from turns, and along
// the frame's axes where there is a choice. They are the principal axes of a form that weighs turns
// far above shifts, and each axis a little differently.
static void make_readable(bore_directions *directions) {
  const double square = directions->radius_m * directions->radius_m;
  const double weights[6] = {0, 0.01, 0.02, square, 1.01 * square, 1.02 * square};
  const size_t n = directions->free_count;
  const bore_mat6 mixed = directions->motions;
  double form[36] = {0}, values[6], combinations[36];
  for (size_t i = 0; i < n * n; i++) {
    for (int k = 0; k < 6; k++) form[i] += weights[k] * (mixed.m[i / n][k] * mixed.m[i % n][k]);
  }
  bore_symmetric_eigen(n, form, values, combinations);
  for (size_t i = 0; i < n; i++) {
    double *motion = memset(directions->motions.m[i], 0, sizeof mixed.m[i]);
    for (size_t j = 0; j < n; j++) add_motion(motion, combinations[i * n + j], mixed.m[j]);
  }
}

bore_directions bore_directions_all_fixed(bore_vec3 pivot_m, double radius_m) {
  bore_directions directions = {.pivot_m = pivot_m, .radius_m = radius_m};
  for (int i = 0; i < 6; i++) directions.motions.m[i][i] = i < 3 ? 1 : 1 / radius_m;
  return directions;
}

double bore_directions_find_free(bore_directions *directions, const bore_mat6 *information,
                                 const bore_mat6 *threshold) {
  bore_mat6 factor = *threshold;
  if (!bore_cholesky_factor(6, (double *)factor.m)) {
    directions->free_count = 6;
    return 0;
  }
  // With threshold = L L', the ratios are the eigenvalues of L^-1 information L^-T.
  bore_mat6 whitening = bore_mat6_identity();
  for (int i = 0; i < 6; i++) bore_cholesky_backward(6, (double *)factor.m, whitening.m[i]);
  bore_mat6 whitened = bore_mat6_sandwich(&whitening, information);
  double ratios[6];
  bore_symmetric_eigen(6, (double *)whitened.m, ratios, (double *)directions->motions.m);

  directions->free_count = 0;
  for (int i = 0; i < 6; i++) {
    bore_cholesky_backward(6, (double *)factor.m, directions->motions.m[i]);
    directions->free_count += !(ratios[i] >= 1);
  }
  orthonormalise(&directions->motions, directions->radius_m);
  make_readable(directions);
  return ratios[0];
}

void bore_directions_free_part(const bore_directions *directions, const double motion[6],
                               double free_part[6]) {
  memset(free_part, 0, 6 * sizeof *free_part);
  for (size_t i = 0; i < directions->free_count; i++) {
    const double *along = directions->motions.m[i];
    add_motion(free_part, overlap_of(motion, along, directions->radius_m), along);
  }
}

// With the fixed motions as the rows of B, and B information B' = L L', the inverse is the sum of
// the outer products of the rows of L^-1 B.
bool bore_directions_invert(const bore_directions *directions, const bore_mat6 *information,
                            bore_mat6 *inverse) {
  const size_t first = directions->free_count, n = 6 - first;
  const bore_mat6 projected = bore_mat6_sandwich(&directions->motions, information);
  double factor[36];
  for (size_t i = 0; i < n; i++) {
    memcpy(factor + i * n, projected.m[first + i] + first, n * sizeof *factor);
  }
  if (!bore_cholesky_factor(n, factor)) return false;

  *inverse = (bore_mat6){0};
  double rows[6][6] = {0};
  for (size_t i = 0; i < n; i++) {
    const double pivot = factor[i * n + i];
    add_motion(rows[i], 1 / pivot, directions->motions.m[first + i]);
    for (size_t j = 0; j < i; j++) add_motion(rows[i], -factor[i * n + j] / pivot, rows[j]);
    bore_mat6_add_outer(inverse, 1, rows[i]);
  }
  return true;
}

bore_vec3 bore_positive_unit(bore_vec3 axis) {
  const double highest = fmax(axis.x, fmax(axis.y, axis.z));
  const double lowest = fmin(axis.x, fmin(axis.y, axis.z));
  return bore_unit(highest >= -lowest ? axis : bore_scale(-1, axis));
}

static bore_free_direction describe(const bore_directions *directions, const double motion[6]) {
  const bore_vec3 shift = bore_vec3_from(motion), turn = bore_vec3_from(motion + 3);
  const bool axis_is_near = directions->radius_m * bore_norm(turn) > 0.2 * bore_norm(shift);
  if (!axis_is_near) {
    return (bore_free_direction){BORE_FREE_TRANSLATION, bore_positive_unit(shift),
                                 directions->pivot_m};
  }
  const bore_vec3 to_axis = bore_scale(1 / bore_dot(turn, turn), bore_cross(turn, shift));
  return (bore_free_direction){BORE_FREE_ROTATION, bore_positive_unit(turn),
                               bore_add(directions->pivot_m, to_axis)};
}

static double worst_sigma(const bore_mat6 *covariance, int first) {
  const bore_mat3 block = bore_mat3_from_rows(bore_vec3_from(covariance->m[first] + first),
                                              bore_vec3_from(covariance->m[first + 1] + first),
                                              bore_vec3_from(covariance->m[first + 2] + first));
  return sqrt(fmax(bore_mat3_largest_eigenvalue(block), 0));
}

bore_pose_uncertainty bore_pose_uncertainty_from(bore_pose a_from_b, const bore_mat6 *covariance,
                                                 const bore_directions *directions) {
  bore_pose_uncertainty uncertainty = {
      .centre_m = directions->pivot_m,
      .position_sigma_m = worst_sigma(covariance, 0),
      .rotation_sigma_rad = worst_sigma(covariance, 3),
      .unobservable_count = directions->free_count,
  };
  bore_mat6 about_pivot = *covariance;
  const double unknown_m = M_PI * directions->radius_m;
  for (size_t i = 0; i < directions->free_count; i++) {
    uncertainty.unobservable[i] = describe(directions, directions->motions.m[i]);
    bore_mat6_add_outer(&about_pivot, unknown_m * unknown_m, directions->motions.m[i]);
  }

  // A turn w about the pivot moves the origin of frame b by (pivot - translation) x w.
  const bore_mat3 lever = bore_mat3_cross(bore_subtract(directions->pivot_m, a_from_b.translation));
  bore_mat6 origin_from_pivot = bore_mat6_identity();
  for (int i = 0; i < 3; i++) bore_vec3_to(bore_mat3_row(lever, i), origin_from_pivot.m[i] + 3);
  uncertainty.covariance = bore_mat6_sandwich(&origin_from_pivot, &about_pivot);
  return uncertainty;
}

// Rounded to two decimals, with no negative zero.
static double tidy(double value) {
  return round(100 * value) / 100 + 0.0;
}

void bore_reason_append_free(bore_reason *reason, const bore_pose_uncertainty *uncertainty) {
  const size_t count = uncertainty->unobservable_count;
  for (size_t i = 0; i < count; i++) {
    const bore_free_direction direction = uncertainty->unobservable[i];
    if (i > 0) bore_reason_append(reason, i + 1 < count ? ", " : " and ");
    bore_reason_append(
        reason, "%s (%.2f, %.2f, %.2f)",
        direction.kind == BORE_FREE_ROTATION ? "rotation about" : "translation along",
        tidy(direction.axis.x), tidy(direction.axis.y), tidy(direction.axis.z));
  }
}
