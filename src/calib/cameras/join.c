#include "calib/cameras/join.h"

#include "calib/cameras/adjust.h"
#include "math/quantile.h"
#include "math/vec3.h"

// A shared pose may strain a view this many times more than it does a typical one, and in any
// case by as much as the noise.
static const double STRAIN_RATIO = 4;

// The views of one instant. Each also has the rig_from_pattern that it alone suggests.
typedef struct {
  size_t count;
  bore_snapshot snapshots[BORE_MAX_CALIBRATED_CAMERAS];
  bore_pose poses[BORE_MAX_CALIBRATED_CAMERAS];
} instant_views;

// A snapshot's error if the board lay there.
static double error_px(const bore_bundle *rig, const bore_snapshot *snapshot,
                       bore_pose rig_from_pattern) {
  const bore_pose camera_from_pattern =
      bore_pose_compose(rig->at.camera_from_rig[snapshot->camera], rig_from_pattern);
  return sqrt(bore_snapshot_measure(rig, snapshot, camera_from_pattern) / (double)snapshot->kept);
}

// In radians, and no larger than where a view has nothing to do with the pose.
static double miss_rad(const bore_bundle *rig, const bore_snapshot *snapshot,
                       bore_pose rig_from_pattern, double limit_rad) {
  const double scale_px = bore_camera_central_focal_px(rig->at.lenses + snapshot->camera).x;
  return fmin(error_px(rig, snapshot, rig_from_pattern) / scale_px, limit_rad);
}

static void add_unpaired(bore_bundle *rig, bore_snapshot snapshot, const bore_pose *pose) {
  snapshot.record->use = BORE_VIEW_UNPAIRED;
  bore_bundle_add(rig, snapshot, pose);
}

// Takes the suggestion that suits all best, since a small board's own pose may be mirrored.
static void add_instant(bore_bundle *rig, const instant_views *views) {
  const double limit_rad = 0.15;
  size_t best = 0;
  double least = INFINITY;
  for (size_t i = 0; views->count > 1 && i < views->count; i++) {
    double sum = 0;
    for (size_t j = 0; j < views->count; j++) {
      sum += miss_rad(rig, views->snapshots + j, views->poses[i], limit_rad);
    }
    if (sum < least) best = i;
    least = fmin(least, sum);
  }
  bool is_stray[BORE_MAX_CALIBRATED_CAMERAS] = {0};
  const bore_pose *pose = views->poses + best;
  for (size_t i = 0; i < views->count; i++) {
    is_stray[i] = i != best &&
                  miss_rad(rig, views->snapshots + i, views->poses[best], limit_rad) == limit_rad;
    if (is_stray[i]) continue;
    bore_bundle_add(rig, views->snapshots[i], pose);
    pose = NULL;
  }
  for (size_t i = 0; i < views->count; i++) {
    if (is_stray[i]) add_unpaired(rig, views->snapshots[i], views->poses + i);
  }
}

// Each camera's snapshots are in the order of their instants.
static void add_instants(const bore_bundle *alone, size_t instants, bore_bundle *rig,
                         bore_link *links) {
  size_t next[BORE_MAX_CALIBRATED_CAMERAS] = {0};
  for (size_t instant = 0; instant < instants; instant++) {
    instant_views views;
    views.count = 0;
    for (size_t c = 0; c < rig->camera_count; c++) {
      const bore_snapshot *snapshot = alone[c].snapshots + next[c];
      if (next[c] == alone[c].snapshot_count || snapshot->instant != instant) continue;
      next[c]++;
      views.poses[views.count] = bore_pose_compose(bore_pose_inverse(rig->at.camera_from_rig[c]),
                                                   alone[c].at.rig_from_pattern[snapshot->pose]);
      views.snapshots[views.count] = *snapshot;
      views.snapshots[views.count++].camera = c;
    }
    for (size_t i = 0; views.count > 1 && i < views.count; i++) {
      bore_snapshot *shared = views.snapshots + i;
      shared->alone_px = error_px(rig, shared, views.poses[i]);
      links[shared->camera].offered++;
    }
    add_instant(rig, &views);
  }
}

// The error that sharing its pose adds to a snapshot's own, in units of the noise.
static double strain_of(const bore_bundle *rig, size_t index) {
  const bore_snapshot *snapshot = rig->snapshots + index;
  const double noise_px = fmax(M_SQRT2 * rig->roles[snapshot->camera].noise_px, 0.05);
  const double joined_px = error_px(rig, snapshot, rig->at.rig_from_pattern[snapshot->pose]);
  return sqrt(fmax(joined_px * joined_px - snapshot->alone_px * snapshot->alone_px, 0)) /
         fmax(snapshot->alone_px, noise_px);
}

static size_t most_strained(const bore_bundle *rig, size_t first, size_t end, double *strain) {
  size_t worst = first;
  *strain = 0;
  for (size_t i = first; end - first > 1 && i < end; i++) {
    const double own = strain_of(rig, i);
    if (own > *strain) worst = i;
    *strain = fmax(*strain, own);
  }
  return worst;
}

// Gives the worst view of each strained instant a pose of its own.
static bool release_strained(bore_bundle *rig, bool *changed) {
  bore_bundle eased;
  double *strains = BORE_NEW(rig->work->arena, double, rig->pose_count);
  if (!bore_bundle_like(rig, rig->snapshot_count, &eased)) return false;
  size_t shared = 0;
  for (size_t first = 0, end = 0; first < rig->snapshot_count; first = end) {
    end = bore_bundle_pose_end(rig, first);
    if (end - first > 1) most_strained(rig, first, end, strains + shared++);
  }
  *changed = false;
  if (shared == 0) return true;
  const double limit = fmax(STRAIN_RATIO * bore_select_rank(strains, shared, shared / 2), 1);
  for (size_t first = 0, end = 0; first < rig->snapshot_count; first = end) {
    end = bore_bundle_pose_end(rig, first);
    double strain = 0;
    const size_t worst = most_strained(rig, first, end, &strain);
    const bore_pose *shared_pose = rig->at.rig_from_pattern + rig->snapshots[first].pose;
    const bore_pose *pose = shared_pose;
    for (size_t i = first; i < end; i++) {
      if (i == worst && strain > limit) continue;
      bore_bundle_add(&eased, rig->snapshots[i], pose);
      pose = NULL;
    }
    if (strain > limit) add_unpaired(&eased, rig->snapshots[worst], shared_pose);
    *changed |= strain > limit;
  }
  *rig = eased;
  return true;
}

bool bore_join_views(const bore_bundle *alone, size_t instants, bore_bundle *rig,
                     bore_link *links) {
  enum { ROUNDS = 4 };
  add_instants(alone, instants, rig, links);
  bool changed = rig->camera_count > 1;
  // The lenses are held at first, so that a stray view cannot bend them to suit it.
  for (int round = 0; changed && round < ROUNDS; round++) {
    const bore_fit fit = {.lenses = round > 0, .mounts = true, .is_robust = true, .is_rough = true};
    if (!bore_adjust(rig, fit) || !release_strained(rig, &changed)) return false;
    changed |= round == 0;
  }
  return true;
}
