#include "calib/cameras/covariance.h"

#include <math.h>
#include <string.h>

#include "base/sizes.h"
#include "calib/cameras/adjust.h"
#include "calib/cameras/poses.h"
#include "math/cholesky.h"
#include "rig/lens_doubt.h"

// More poses than this are grouped with their neighbours, whose errors are alike in a video.
enum { MAX_GROUPS = 40 };

// Normal equations over the board's bends, if those are unknown, and the cameras' unknowns. The
// matrix is whole.
typedef struct {
  size_t size;
  double *information, *gradient;
  double cost;
} reduced;

static reduced take_reduced(bore_arena *arena, size_t size) {
  return (reduced){size, BORE_NEW_ZEROS(arena, double, size *size),
                   BORE_NEW_ZEROS(arena, double, size), 0};
}

static double dot(size_t n, const double *a, const double *b) {
  double sum = 0;
  for (size_t i = 0; i < n; i++) sum += a[i] * b[i];
  return sum;
}

// Subtracts what one pose can absorb. That overwrites its coupling to the rest.
static void eliminate_pose(const bore_adjustment *adjustment, const bore_normal_equations *at,
                           size_t pose, reduced *left) {
  const size_t first = 6 * pose;
  const size_t *border_rows = adjustment->rows + adjustment->first_bend;
  double factor[36];
  for (size_t i = 0; i < 6; i++) {
    memcpy(factor + 6 * i, at->information + adjustment->rows[first + i] + first,
           (i + 1) * sizeof(double));
  }
  if (!bore_cholesky_factor(6, factor)) return;
  bore_cholesky_forward(6, factor, at->gradient + first);
  for (size_t i = 0; i < left->size; i++) {
    double *coupling = at->information + border_rows[i] + first;
    bore_cholesky_forward(6, factor, coupling);
    left->gradient[i] -= dot(6, coupling, at->gradient + first);
    for (size_t j = 0; j <= i; j++) {
      left->information[i * left->size + j] -=
          dot(6, coupling, at->information + border_rows[j] + first);
    }
  }
}

// The corners' own errors are held.
static bool reduce(const bore_bundle *bundle, bore_fit fit, reduced *left) {
  if (fit.shape == BORE_SHAPE_FREE) fit.shape = BORE_SHAPE_BENT;
  bore_adjustment adjustment;
  bore_normal_equations at;
  if (!bore_adjustment_init(&adjustment, bundle, fit) ||
      !bore_adjustment_equations(&adjustment, &at)) {
    return false;
  }
  left->cost = at.cost;
  const size_t n = left->size, first = adjustment.first_bend;
  for (size_t i = 0; i < n; i++) {
    left->gradient[i] = at.gradient[first + i];
    memcpy(left->information + i * n, at.information + adjustment.rows[first + i] + first,
           (i + 1) * sizeof(double));
  }
  for (size_t pose = 0; pose < bundle->pose_count; pose++) {
    eliminate_pose(&adjustment, &at, pose, left);
  }
  for (size_t i = 0; i < n; i++) {
    for (size_t j = 0; j < i; j++) left->information[j * n + i] = left->information[i * n + j];
  }
  return true;
}

// What leaving out each group of poses in turn would do, to first order.
typedef struct {
  bore_fit fit;
  reduced all;
  double *inverse;  // Of its information.
  double *step;     // To its optimum.
  double *scatter;  // The sum of the outer products of the groups' effects.
  // The sum of their falls in cost. With independent errors that averages to the number of
  // unknowns, however few the groups.
  double disagreement;
} jackknife;

static bool leave_out(const bore_bundle *group, jackknife *sums) {
  bore_arena *arena = group->work->arena;
  const size_t n = sums->all.size;
  reduced own = take_reduced(arena, n);
  double *effect = BORE_NEW(arena, double, n);
  bore_fit fit = sums->fit;
  fit.has_no_priors = true;
  if (arena->exhausted || !reduce(group, fit, &own)) return false;
  for (size_t i = 0; i < n; i++) {
    own.gradient[i] += dot(n, own.information + i * n, sums->step);
    effect[i] = own.gradient[i];
  }
  double *rest = own.information;
  for (size_t i = 0; i < n * n; i++) rest[i] = sums->all.information[i] - rest[i];
  // The others may not determine everything, as when this group alone joins two cameras.
  for (size_t i = 0; i < n * n; i += n + 1) rest[i] += 1e-12 * sums->all.information[i];
  const bore_envelope dense = {.size = n};
  if (!bore_envelope_factor(&dense, group->work->simd, arena, rest)) return !arena->exhausted;
  bore_envelope_solve(&dense, rest, effect);
  sums->disagreement += dot(n, effect, own.gradient);
  for (size_t i = 0; i < n * n; i++) sums->scatter[i] += effect[i / n] * effect[i % n];
  return true;
}

// False also if the information is singular.
static bool run_jackknife(const bore_bundle *bundle, const size_t *labels, size_t groups,
                          jackknife *sums) {
  bore_arena *arena = bundle->work->arena;
  const size_t n = sums->all.size;
  const bore_envelope dense = {.size = n};
  double *factor = BORE_NEW(arena, double, n *n);
  sums->inverse = BORE_NEW(arena, double, n *n);
  sums->scatter = BORE_NEW_ZEROS(arena, double, n *n);
  sums->step = BORE_NEW(arena, double, n);
  if (arena->exhausted || !reduce(bundle, sums->fit, &sums->all)) return false;
  memcpy(factor, sums->all.information, n * n * sizeof *factor);
  if (!bore_envelope_factor(&dense, bundle->work->simd, arena, factor)) return false;
  bore_envelope_invert_last(&dense, factor, n, sums->inverse);
  for (size_t i = 0; i < n; i++) sums->step[i] = -dot(n, sums->inverse + i * n, sums->all.gradient);

  for (size_t label = 0; label < groups; label++) {
    const bore_arena_mark scratch = arena->top;
    bore_bundle group;
    if (!bore_bundle_part(bundle, labels, label, &group) || !leave_out(&group, sums)) return false;
    bore_arena_rewind(arena, scratch);
  }
  return true;
}

// The textbook covariance and the cost, with the corners' own errors unknown too. False also if the
// information is singular.
static bool invert_with_points(const bore_adjustment *adjustment, bore_joint_covariance *covariance,
                               double *cost) {
  const bore_envelope shape = bore_envelope_of(&adjustment->problem);
  const bore_work *work = adjustment->bundle->work;
  bore_normal_equations at;
  if (!bore_adjustment_equations(adjustment, &at) ||
      !bore_envelope_factor(&shape, work->simd, work->arena, at.information)) {
    return false;
  }
  bore_envelope_invert_last(&shape, at.information, covariance->size, covariance->matrix);
  *cost = at.cost;
  return true;
}

// A few groups tell how large the excess is, but not along which directions. Those are taken from
// the scatter as the groups come to outnumber the unknowns.
static void widen(const jackknife *sums, size_t groups, double variance,
                  bore_joint_covariance *covariance) {
  const size_t n = covariance->size;
  // An excess that only a few groups show is itself uncertain, as Student's t allows for.
  const double student = (double)groups / fmax((double)groups - 2, 1);
  const double widened = variance + student * fmax(sums->disagreement / (double)n - variance, 0);
  const double excess = (widened - variance) * (double)groups / (double)(groups + n);
  const double scatter_size = dot(n * n, sums->scatter, sums->all.information) / (double)n;
  for (size_t i = 0; i < n * n; i++) {
    double *entry = covariance->matrix + i;
    *entry = widened * *entry + sums->step[i / n] * sums->step[i % n];
    if (excess > 0) *entry += excess * (sums->scatter[i] / scatter_size - sums->inverse[i]);
  }
  covariance->inflation = variance > 0 ? sqrt(widened / variance) : 1;
}

// How a mount follows the `count` intrinsics of a known lens. `inverse_rows` are the mount's, of
// the fit that held the lens. `freed` has the intrinsics too, from `first`.
static bore_lens_slopes follow_lens(const double *inverse_rows, const reduced *freed, size_t first,
                                    size_t count) {
  const size_t held_size = freed->size - count;
  bore_lens_slopes slopes = {0};
  for (size_t k = 0; k < count; k++) {
    const double *coupling = freed->information + (first + k) * freed->size;
    for (size_t i = 0; i < 6; i++) {
      const double *row = inverse_rows + i * held_size;
      const double before = dot(first, row, coupling);
      const double after = dot(held_size - first, row + first, coupling + first + count);
      slopes.by_intrinsic[k][i] = -before - after;
    }
  }
  return slopes;
}

static bool allow_for_known_lens(const bore_bundle *bundle, const jackknife *sums, size_t known,
                                 bore_joint_covariance *covariance) {
  const bore_intrinsics_covariance *lens = bundle->roles[known].known_covariance;
  if (bundle->camera_count == 1 || !lens || !(lens->m[0][0] > 0)) return true;
  bore_arena *arena = bundle->work->arena;
  const bore_arena_mark scratch = arena->top;
  bore_bundle copy;
  if (!bore_bundle_copy(bundle, &copy)) return false;
  copy.roles[known].unknowns = bore_unknowns_of(copy.at.lenses[known].distortion_count, true);
  const size_t count = copy.roles[known].unknowns.count, n = covariance->size;
  reduced freed = take_reduced(arena, n + count);
  if (arena->exhausted || !reduce(&copy, sums->fit, &freed)) return false;
  for (size_t c = 0; c < bundle->camera_count; c++) {
    if (bundle->roles[c].is_anchor) continue;
    const size_t mount = covariance->first[c] + bundle->roles[c].unknowns.count;
    const bore_lens_slopes slopes =
        follow_lens(sums->inverse + mount * n, &freed, covariance->first[known], count);
    bore_add_lens_doubt(covariance->from_known_lenses + c, &slopes, lens);
  }
  bore_arena_rewind(arena, scratch);
  return true;
}

bool bore_estimate_covariance(const bore_bundle *bundle, bore_board_shape shape,
                              bore_joint_covariance *covariance) {
  bore_arena *arena = bundle->work->arena;
  const bore_fit fit = {.lenses = true, .mounts = true, .shape = shape, .is_unbounded = true};
  bore_adjustment adjustment;
  if (!bore_adjustment_init(&adjustment, bundle, fit)) return false;
  const size_t n = adjustment.problem.size - adjustment.first_bend;
  *covariance = (bore_joint_covariance){n, BORE_NEW(arena, double, n *n), .inflation = 1};
  for (size_t c = 0; c < bundle->camera_count; c++) {
    covariance->first[c] = adjustment.first_of_camera[c] - adjustment.first_bend;
  }
  covariance->from_known_lenses = BORE_NEW_ZEROS(arena, bore_mat6, bundle->camera_count);
  size_t *labels = BORE_NEW(arena, size_t, 2 * bundle->pose_count);
  jackknife sums = {.fit = fit, .all = take_reduced(arena, n)};
  if (arena->exhausted) return false;
  const size_t distinct = bore_label_poses(bundle, labels, labels + bundle->pose_count);
  const size_t groups = bore_min_size(distinct, MAX_GROUPS);
  for (size_t pose = 0; pose < bundle->pose_count; pose++) {
    labels[pose] = labels[pose] * groups / distinct;
  }

  bool is_regular = run_jackknife(bundle, labels, groups, &sums);
  double cost = sums.all.cost;
  if (is_regular) memcpy(covariance->matrix, sums.inverse, n * n * sizeof(double));
  if (is_regular && shape == BORE_SHAPE_FREE)
    is_regular = invert_with_points(&adjustment, covariance, &cost);
  if (is_regular) {
    // The noises have brought this near 1. Each unknown of the shape has a prior to balance it.
    const size_t unknowns = 6 * bundle->pose_count + n - covariance->first[0];
    const double freedom = 2 * (double)bore_bundle_kept_corners(bundle) - (double)unknowns;
    const double variance = cost / fmax(freedom, 1);
    widen(&sums, groups, variance, covariance);
    for (size_t c = 0; c < bundle->camera_count; c++) {
      if (!allow_for_known_lens(bundle, &sums, c, covariance)) return false;
    }
  } else {
    for (size_t i = 0; i < n * n; i++) covariance->matrix[i] = NAN;
  }
  return bore_work_continues(bundle->work);
}
