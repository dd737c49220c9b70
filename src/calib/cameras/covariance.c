#include "calib/cameras/covariance.h"

#include <math.h>
#include <string.h>

#include "base/sizes.h"
#include "calib/cameras/adjust.h"
#include "calib/cameras/poses.h"
#include "math/cholesky.h"

// More poses than this are grouped with their neighbours, whose errors are alike in a video.
enum { MAX_GROUPS = 40 };

// Normal equations over the cameras' unknowns alone. The matrix is whole.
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

// Subtracts what one pose can absorb. That overwrites its coupling to the cameras.
static void eliminate_pose(const bore_adjustment *adjustment, const bore_normal_equations *at,
                           size_t pose, reduced *left) {
  const size_t first = 6 * pose;
  const size_t *camera_rows = adjustment->rows + adjustment->first_of_camera[0];
  double factor[36];
  for (size_t i = 0; i < 6; i++) {
    memcpy(factor + 6 * i, at->information + adjustment->rows[first + i] + first,
           (i + 1) * sizeof(double));
  }
  if (!bore_cholesky_factor(6, factor)) return;
  bore_cholesky_forward(6, factor, at->gradient + first);
  for (size_t i = 0; i < left->size; i++) {
    double *coupling = at->information + camera_rows[i] + first;
    bore_cholesky_forward(6, factor, coupling);
    left->gradient[i] -= dot(6, coupling, at->gradient + first);
    for (size_t j = 0; j <= i; j++) {
      left->information[i * left->size + j] -=
          dot(6, coupling, at->information + camera_rows[j] + first);
    }
  }
}

// With the board's shape held.
static bool reduce(const bore_bundle *bundle, bool has_no_priors, reduced *left) {
  const bore_fit fit = {
      .lenses = true, .mounts = true, .is_unbounded = true, .has_no_priors = has_no_priors};
  bore_adjustment adjustment;
  bore_normal_equations at;
  if (!bore_adjustment_init(&adjustment, bundle, fit) ||
      !bore_adjustment_equations(&adjustment, &at)) {
    return false;
  }
  left->cost = at.cost;
  const size_t n = left->size, first = adjustment.first_of_camera[0];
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
  if (arena->exhausted || !reduce(group, true, &own)) return false;
  for (size_t i = 0; i < n; i++) {
    own.gradient[i] += dot(n, own.information + i * n, sums->step);
    effect[i] = own.gradient[i];
  }
  double *rest = own.information;
  for (size_t i = 0; i < n * n; i++) rest[i] = sums->all.information[i] - rest[i];
  // The others may not determine everything, as when this group alone joins two cameras.
  for (size_t i = 0; i < n * n; i += n + 1) rest[i] += 1e-12 * sums->all.information[i];
  const bore_envelope dense = {.size = n};
  if (!bore_envelope_factor(&dense, group->work->simd, rest)) return true;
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
  if (arena->exhausted || !reduce(bundle, false, &sums->all)) return false;
  memcpy(factor, sums->all.information, n * n * sizeof *factor);
  if (!bore_envelope_factor(&dense, bundle->work->simd, factor)) return false;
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

static bool cost_of(const bore_adjustment *adjustment, double *cost) {
  bore_normal_equations at;
  if (!bore_adjustment_equations(adjustment, &at)) return false;
  *cost = at.cost;
  return true;
}

// A few groups tell how large the excess is, but not along which directions. Those are taken from
// the scatter as the groups come to outnumber the unknowns.
static void widen(const jackknife *sums, size_t groups, double variance,
                  bore_joint_covariance *covariance) {
  const size_t n = covariance->size;
  const double widened = fmax(variance, sums->disagreement / (double)n);
  const double excess = (widened - variance) * (double)groups / (double)(groups + n);
  const double scatter_size = dot(n * n, sums->scatter, sums->all.information) / (double)n;
  for (size_t i = 0; i < n * n; i++) {
    double *entry = covariance->matrix + i;
    *entry = widened * *entry + sums->step[i / n] * sums->step[i % n];
    if (excess > 0) *entry += excess * (sums->scatter[i] / scatter_size - sums->inverse[i]);
  }
  covariance->inflation = variance > 0 ? sqrt(widened / variance) : 1;
}

bool bore_estimate_covariance(const bore_bundle *bundle, bore_board_shape shape,
                              bore_joint_covariance *covariance) {
  bore_arena *arena = bundle->work->arena;
  const bore_fit fit = {.lenses = true, .mounts = true, .shape = shape, .is_unbounded = true};
  bore_adjustment adjustment;
  if (!bore_adjustment_init(&adjustment, bundle, fit)) return false;
  const size_t n = adjustment.problem.size - adjustment.first_of_camera[0];
  *covariance = (bore_joint_covariance){n, BORE_NEW(arena, double, n *n), .inflation = 1};
  for (size_t c = 0; c < bundle->camera_count; c++) {
    covariance->first[c] = adjustment.first_of_camera[c] - adjustment.first_of_camera[0];
  }
  size_t *labels = BORE_NEW(arena, size_t, 2 * bundle->pose_count);
  jackknife sums = {.all = take_reduced(arena, n)};
  if (arena->exhausted) return false;
  const size_t distinct = bore_label_poses(bundle, labels, labels + bundle->pose_count);
  const size_t groups = bore_min_size(distinct, MAX_GROUPS);
  for (size_t pose = 0; pose < bundle->pose_count; pose++) {
    labels[pose] = labels[pose] * groups / distinct;
  }

  const bool is_regular =
      run_jackknife(bundle, labels, groups, &sums) &&
      (shape == BORE_SHAPE_EXACT ||
       bore_border_covariance(&adjustment.problem, arena, bundle->state, n, covariance->matrix));
  double cost = sums.all.cost;
  if (shape != BORE_SHAPE_EXACT && !cost_of(&adjustment, &cost)) return false;
  if (is_regular) {
    if (shape == BORE_SHAPE_EXACT) memcpy(covariance->matrix, sums.inverse, n * n * sizeof(double));
    // The noises have brought this near 1. Each unknown of the shape has a prior to balance it.
    const double freedom =
        2 * (double)bore_bundle_kept_corners(bundle) - (double)(6 * bundle->pose_count + n);
    const double variance = cost / fmax(freedom, 1);
    widen(&sums, groups, variance, covariance);
  } else {
    for (size_t i = 0; i < n * n; i++) covariance->matrix[i] = NAN;
  }
  return bore_work_continues(bundle->work);
}
