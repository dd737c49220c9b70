#include "calib/cameras/outliers.h"

#include <math.h>

#include "math/quantile.h"

// Real corners have heavier tails than a normal law, and those are no mistakes.
static const double OUTLIER_SIGMAS = 5;
static const double LEAST_OUTLIER_PX = 0.25;
static const double BAD_VIEW_RATIO = 10;
static const double LEAST_BAD_VIEW_PX = 1;
static const double LEAST_NOISE_PX = 1e-4;
static const double SAME_NOISE_SHARE = 0.02;  // So small a change of weights moves no fit.

typedef enum {
  JUDGE_VISIBILITY,  // Keeps all corners that the lens can see.
  JUDGE_FIRST,       // Leaves out corners and views with large errors.
  JUDGE_AGAIN,       // Leaves out corners with large errors, if the first lens missed them too.
} judgement;

// The deviation of x or y that the median error suggests.
static double robust_noise_px(const bore_snapshot *snapshot, double *scratch) {
  for (size_t n = 0; n < snapshot->count; n++) {
    scratch[n] = bore_corner_square_px(snapshot->corners + n);
  }
  return sqrt(bore_quantile(scratch, snapshot->count, 0.5) / (2 * M_LN2));
}

static double typical_noise_px(const bore_bundle *bundle, size_t camera, const double *noises_px,
                               double *scratch) {
  size_t count = 0;
  for (size_t i = 0; i < bundle->snapshot_count; i++) {
    if (bundle->snapshots[i].camera == camera) scratch[count++] = noises_px[i];
  }
  return count > 0 ? bore_quantile(scratch, count, 0.5) : 0;
}

// An error that has more than doubled since the first lens is the model's, as at the rim of a wide
// lens. A fit without such corners would miss them ever more, so they stay in for good.
static bool is_outlier(bore_seen_corner *corner, judgement kind, double limit_px) {
  const double square = bore_corner_square_px(corner);
  if (isinf(square)) return true;
  if (kind == JUDGE_FIRST) corner->first_square_px = square;
  if (square <= limit_px * limit_px) return false;
  if (square > 4 * corner->first_square_px) corner->first_square_px = 0;
  return corner->first_square_px > 0;
}

// Whether any corner changed sides.
static bool sort_out(bore_snapshot *snapshot, judgement kind, double limit_px) {
  bool changed = false;
  size_t kept = 0;
  for (size_t n = 0; n < snapshot->count; n++) {
    const bool is_out = is_outlier(snapshot->corners + n, kind, limit_px);
    changed |= is_out == (n < snapshot->kept);
    if (is_out) continue;
    const bore_seen_corner corner = snapshot->corners[n];
    snapshot->corners[n] = snapshot->corners[kept];
    snapshot->corners[kept++] = corner;
  }
  snapshot->kept = kept;
  return changed;
}

static void remove_empty_snapshots(bore_bundle *bundle) {
  const size_t count = bundle->snapshot_count;
  size_t last_pose = SIZE_MAX;
  bundle->snapshot_count = bundle->pose_count = 0;
  for (size_t i = 0; i < count; i++) {
    const bore_snapshot snapshot = bundle->snapshots[i];
    if (snapshot.kept < 4) {
      snapshot.record->use = BORE_VIEW_REJECTED;
      continue;
    }
    const bore_pose pose = bundle->at.rig_from_pattern[snapshot.pose];
    bore_bundle_add(bundle, snapshot, snapshot.pose == last_pose ? NULL : &pose);
    last_pose = snapshot.pose;
  }
}

// In a rig the cameras keep the noises that they had alone, and share what they then fit worse, as
// that comes from their disagreement. Otherwise the camera that gave way would be trusted ever
// less.
void bore_update_noises(const bore_bundle *bundle) {
  double squares = 0, alone_squares = 0;
  for (const bore_snapshot *snapshot = bundle->snapshots;
       snapshot < bundle->snapshots + bundle->snapshot_count; snapshot++) {
    const double alone_px = bundle->roles[snapshot->camera].alone_noise_px;
    alone_squares += (double)snapshot->kept * alone_px * alone_px;
    for (size_t n = 0; n < snapshot->kept; n++)
      squares += bore_corner_square_px(snapshot->corners + n);
  }
  const double corners = (double)bore_bundle_kept_corners(bundle);
  const double variance = squares / (2 * corners - 6 * (double)bundle->pose_count);
  const double alone_variance = alone_squares / corners;
  for (bore_camera_role *role = bundle->roles; role < bundle->roles + bundle->camera_count;
       role++) {
    const double own = role->alone_noise_px * role->alone_noise_px;
    const double scaled = variance < alone_variance ? own * variance / alone_variance
                                                    : own + variance - alone_variance;
    role->noise_px = fmax(sqrt(scaled), LEAST_NOISE_PX);
  }
}

// Judges all corners afresh, so an outlier can return.
static bool judge(bore_bundle *bundle, judgement kind, bool *changed) {
  bore_arena *arena = bundle->work->arena;
  const bore_arena_mark mark = arena->top;
  double *noises_px = BORE_NEW_ZEROS(arena, double, bundle->snapshot_count);
  double *scratch = BORE_NEW(arena, double, bundle->snapshot_count + bundle->pattern->count);
  if (arena->exhausted) return false;
  *changed = false;
  bore_bundle_measure(bundle);
  for (size_t i = 0; i < bundle->snapshot_count; i++) {
    noises_px[i] =
        kind == JUDGE_VISIBILITY ? INFINITY : robust_noise_px(bundle->snapshots + i, scratch);
  }
  for (size_t c = 0; c < bundle->camera_count; c++) {
    const double typical_px = typical_noise_px(bundle, c, noises_px, scratch);
    const double bad_px = fmax(BAD_VIEW_RATIO * typical_px, LEAST_BAD_VIEW_PX);
    for (size_t i = 0; i < bundle->snapshot_count; i++) {
      if (bundle->snapshots[i].camera != c) continue;
      // A blurred view is judged by its own noise.
      const double noise_px = fmax(typical_px, noises_px[i]);
      const bool is_bad = kind == JUDGE_FIRST && noise_px > bad_px;
      const double limit_px = is_bad ? 0 : fmax(OUTLIER_SIGMAS * noise_px, LEAST_OUTLIER_PX);
      *changed |= sort_out(bundle->snapshots + i, kind, limit_px);
    }
  }
  remove_empty_snapshots(bundle);
  if (kind != JUDGE_VISIBILITY) bore_update_noises(bundle);
  bore_arena_rewind(arena, mark);
  return true;
}

bool bore_adjust_robustly(bore_bundle *bundle, bore_fit fit) {
  bool changed = false;
  fit.is_robust = fit.is_rough = true;
  bore_bundle_readmit(bundle);
  const bool sees_all_round = bundle->at.lenses->lens != BORE_LENS_PINHOLE;
  return (sees_all_round || judge(bundle, JUDGE_VISIBILITY, &changed)) &&
         bore_adjust(bundle, fit) && judge(bundle, JUDGE_FIRST, &changed);
}

// Judging also renews the noises, and so the weights of the cameras and of the board's shape.
static bool judge_and_weigh(bore_bundle *bundle, bool has_weights, bool *changed) {
  double old_px[BORE_MAX_CALIBRATED_CAMERAS];
  const size_t count = has_weights ? bundle->camera_count : 0;
  for (size_t c = 0; c < count; c++) old_px[c] = bundle->roles[c].noise_px;
  if (!judge(bundle, JUDGE_AGAIN, changed)) return false;
  for (size_t c = 0; c < count; c++) {
    *changed |= fabs(bundle->roles[c].noise_px / old_px[c] - 1) > SAME_NOISE_SHARE;
  }
  return true;
}

bool bore_settle_outliers(bore_bundle *bundle, bore_fit fit, bool *refitted) {
  enum { ROUNDS = 3 };
  const bool has_weights = bundle->camera_count > 1 || fit.shape != BORE_SHAPE_EXACT;
  for (int round = 0; round < ROUNDS; round++) {
    bool changed = false;
    if (!judge_and_weigh(bundle, has_weights && round == 0, &changed)) return false;
    if (!changed) break;
    if (!bore_adjust(bundle, fit)) return false;
    if (refitted) *refitted = true;
  }
  return bore_unfold(bundle, fit, refitted);
}
