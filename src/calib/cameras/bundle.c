#include "calib/cameras/bundle.h"

#include <string.h>

#include "base/sizes.h"
#include "camera/batch.h"
#include "math/pose.h"

// The poses come last, so the state grows as they are added.
static size_t bytes_with(const bore_bundle *bundle, size_t poses) {
  return bundle->camera_count * (sizeof(bore_camera) + sizeof(bore_pose)) +
         sizeof(double[BORE_BENDS]) + bundle->pattern->count * sizeof(bore_vec3) +
         poses * sizeof(bore_pose);
}

size_t bore_bundle_state_bytes(const bore_bundle *bundle) {
  return bytes_with(bundle, bundle->pose_count);
}

bore_estimate bore_bundle_estimate(const bore_bundle *bundle, void *state) {
  bore_estimate at = {.lenses = state};
  at.camera_from_rig = (bore_pose *)(at.lenses + bundle->camera_count);
  at.bends_m = (double *)(at.camera_from_rig + bundle->camera_count);
  at.points_m = (bore_vec3 *)(at.bends_m + BORE_BENDS);
  at.rig_from_pattern = (bore_pose *)(at.points_m + bundle->pattern->count);
  return at;
}

bool bore_bundle_init(bore_bundle *bundle, bore_work *work, const bore_pattern *pattern,
                      size_t camera_count, size_t capacity) {
  *bundle = (bore_bundle){.work = work, .pattern = pattern, .camera_count = camera_count};
  bundle->roles = BORE_NEW(work->arena, bore_camera_role, camera_count);
  bundle->snapshots = BORE_NEW(work->arena, bore_snapshot, capacity);
  bundle->state = bore_arena_take(work->arena, 1, bytes_with(bundle, capacity));
  if (!bore_work_continues(work)) return false;
  memset(bundle->state, 0, bytes_with(bundle, 0));
  bundle->at = bore_bundle_estimate(bundle, bundle->state);
  memcpy(bundle->at.points_m, pattern->points_m, pattern->count * sizeof(bore_vec3));
  for (size_t c = 0; c < camera_count; c++) {
    bundle->roles[c] = (bore_camera_role){.is_anchor = true, .noise_px = 1};
    bundle->at.camera_from_rig[c] = bore_pose_identity();
  }
  return true;
}

void bore_bundle_copy_setup(const bore_bundle *from, bore_bundle *to) {
  memcpy(to->roles, from->roles, from->camera_count * sizeof *to->roles);
  memcpy(to->state, from->state, bytes_with(from, 0));
  to->point_sigma_m = from->point_sigma_m;
}

bool bore_bundle_like(const bore_bundle *whole, size_t capacity, bore_bundle *part) {
  if (!bore_bundle_init(part, whole->work, whole->pattern, whole->camera_count, capacity)) {
    return false;
  }
  bore_bundle_copy_setup(whole, part);
  return true;
}

void bore_bundle_add(bore_bundle *bundle, bore_snapshot snapshot,
                     const bore_pose *rig_from_pattern) {
  if (rig_from_pattern) bundle->at.rig_from_pattern[bundle->pose_count++] = *rig_from_pattern;
  snapshot.pose = bundle->pose_count - 1;
  bundle->snapshots[bundle->snapshot_count++] = snapshot;
}

bool bore_bundle_part(const bore_bundle *whole, const size_t *labels, size_t label,
                      bore_bundle *part) {
  if (!bore_bundle_like(whole, whole->snapshot_count, part)) return false;
  for (size_t i = 0; i < whole->snapshot_count; i++) {
    const size_t pose = whole->snapshots[i].pose;
    if (labels && labels[pose] != label) continue;
    const bool is_first = i == 0 || whole->snapshots[i - 1].pose != pose;
    bore_bundle_add(part, whole->snapshots[i], is_first ? whole->at.rig_from_pattern + pose : NULL);
  }
  return true;
}

bool bore_bundle_copy(const bore_bundle *whole, bore_bundle *copy) {
  return bore_bundle_part(whole, NULL, 0, copy);
}

bool bore_bundle_of_camera(const bore_bundle *whole, size_t camera, bore_bundle *part) {
  if (!bore_bundle_init(part, whole->work, whole->pattern, 1, whole->snapshot_count)) return false;
  part->roles[0] = whole->roles[camera];
  part->roles[0].is_anchor = true;
  part->at.lenses[0] = whole->at.lenses[camera];
  memcpy(part->at.bends_m, whole->at.bends_m, sizeof(double[BORE_BENDS]));
  memcpy(part->at.points_m, whole->at.points_m, whole->pattern->count * sizeof(bore_vec3));
  for (size_t i = 0; i < whole->snapshot_count; i++) {
    bore_snapshot snapshot = whole->snapshots[i];
    if (snapshot.camera != camera) continue;
    const bore_pose camera_from_pattern = bore_bundle_camera_from_pattern(whole, &snapshot);
    snapshot.camera = 0;
    bore_bundle_add(part, snapshot, &camera_from_pattern);
  }
  return true;
}

bool bore_bundle_sample(const bore_bundle *whole, size_t count, bore_bundle *sample) {
  count = bore_min_size(count, whole->snapshot_count);
  if (!bore_bundle_like(whole, count, sample)) return false;
  for (size_t i = 0; i < count; i++) {
    const bore_snapshot snapshot = whole->snapshots[i * whole->snapshot_count / count];
    bore_bundle_add(sample, snapshot, whole->at.rig_from_pattern + snapshot.pose);
  }
  return true;
}

bore_pose bore_bundle_camera_from_pattern(const bore_bundle *bundle,
                                          const bore_snapshot *snapshot) {
  return bore_pose_compose(bundle->at.camera_from_rig[snapshot->camera],
                           bundle->at.rig_from_pattern[snapshot->pose]);
}

size_t bore_bundle_pose_end(const bore_bundle *bundle, size_t first) {
  size_t end = first;
  while (end < bundle->snapshot_count &&
         bundle->snapshots[end].pose == bundle->snapshots[first].pose) {
    end++;
  }
  return end;
}

double bore_snapshot_measure(const bore_bundle *bundle, const bore_snapshot *snapshot,
                             bore_pose camera_from_pattern) {
  enum { BATCH = 64 };
  double squares = 0;
  for (size_t first = 0; first < snapshot->count; first += BATCH) {
    const size_t count = bore_min_size(BATCH, snapshot->count - first);
    bore_seen_corner *corners = snapshot->corners + first;
    bore_vec3 points_m[BATCH];
    bore_vec2 pixels[BATCH];
    for (size_t i = 0; i < count; i++) {
      points_m[i] = bore_transform(&camera_from_pattern, bundle->at.points_m[corners[i].id]);
    }
    BORE_KERNEL(bundle->work->simd, bore_project_rows)
    (bundle->at.lenses + snapshot->camera, points_m, count, pixels);
    for (size_t i = 0; i < count; i++) {
      const bore_vec2 error = {pixels[i].x - corners[i].pixel.x, pixels[i].y - corners[i].pixel.y};
      corners[i].error_px = isfinite(error.x + error.y) ? error : (bore_vec2){INFINITY, INFINITY};
      if (first + i < snapshot->kept) squares += bore_corner_square_px(corners + i);
    }
  }
  return squares;
}

double bore_bundle_measure(const bore_bundle *bundle) {
  double squares = 0;
  for (size_t i = 0; i < bundle->snapshot_count; i++) {
    const bore_snapshot *snapshot = bundle->snapshots + i;
    squares +=
        bore_snapshot_measure(bundle, snapshot, bore_bundle_camera_from_pattern(bundle, snapshot));
  }
  return squares;
}

size_t bore_bundle_kept_corners(const bore_bundle *bundle) {
  size_t count = 0;
  for (size_t i = 0; i < bundle->snapshot_count; i++) count += bundle->snapshots[i].kept;
  return count;
}

void bore_bundle_readmit(const bore_bundle *bundle) {
  for (size_t i = 0; i < bundle->snapshot_count; i++) {
    bundle->snapshots[i].kept = bundle->snapshots[i].count;
  }
}
