#include "calib/cameras/link.h"

#include "base/sizes.h"
#include "calib/cameras/join.h"
#include "math/pose.h"

enum { PROPOSERS = 8, VOTERS = 40, MAX_SYMMETRIES = 8 };

// Poses further apart than this, in radians and in shares of the range, have nothing in common.
static const double FAR = 0.35;

typedef struct {
  const bore_bundle *alone;
  size_t camera_count;
  bore_bundle *rig;
  size_t symmetry_count;
  bore_pose symmetries[MAX_SYMMETRIES];
  bore_pose *rig_from_pattern;  // By instant.
  bool *is_posed;               // Likewise.
  bool is_placed[BORE_MAX_CALIBRATED_CAMERAS];
  size_t *shared;  // The snapshots of the camera at hand whose instants are posed.
} linking;

static size_t find_shared(const linking *state, size_t camera) {
  const bore_bundle *own = state->alone + camera;
  size_t count = 0;
  for (size_t i = 0; i < own->snapshot_count; i++) {
    if (state->is_posed[own->snapshots[i].instant]) state->shared[count++] = i;
  }
  return count;
}

// A snapshot's camera_from_pattern, were its corners renumbered.
static bore_pose renumbered_pose(const linking *state, const bore_bundle *own, size_t snapshot,
                                 size_t symmetry) {
  return bore_pose_compose(own->at.rig_from_pattern[own->snapshots[snapshot].pose],
                           bore_pose_inverse(state->symmetries[symmetry]));
}

// The camera_from_rig that it would imply.
static bore_pose implied_mount(const linking *state, const bore_bundle *own, size_t snapshot,
                               size_t symmetry) {
  const bore_pose rig_from_pattern = state->rig_from_pattern[own->snapshots[snapshot].instant];
  return bore_pose_compose(renumbered_pose(state, own, snapshot, symmetry),
                           bore_pose_inverse(rig_from_pattern));
}

typedef struct {
  size_t symmetry;
  double gap;
} match;

// The numbering that brings a snapshot's pose nearest to what a mount predicts.
static match best_match(const linking *state, const bore_bundle *own, size_t snapshot,
                        bore_pose camera_from_rig) {
  const bore_pose predicted =
      bore_pose_compose(camera_from_rig, state->rig_from_pattern[own->snapshots[snapshot].instant]);
  match best = {0, INFINITY};
  for (size_t symmetry = 0; symmetry < state->symmetry_count; symmetry++) {
    const bore_pose seen = renumbered_pose(state, own, snapshot, symmetry);
    const double turn = sqrt(fmax(3 - bore_mat3_dot(seen.rotation, predicted.rotation), 0));
    const double shift = bore_distance(seen.translation, predicted.translation);
    const double gap = turn + shift / bore_norm(seen.translation);
    if (gap < best.gap) best = (match){symmetry, gap};
  }
  return best;
}

static double mean_gap(const linking *state, const bore_bundle *own, size_t shared,
                       bore_pose camera_from_rig) {
  const size_t voters = bore_min_size(VOTERS, shared);
  double sum = 0;
  for (size_t i = 0; i < voters; i++) {
    const size_t snapshot = state->shared[i * shared / voters];
    sum += fmin(best_match(state, own, snapshot, camera_from_rig).gap, FAR);
  }
  return sum / (double)voters;
}

// Each of some views proposes a mount for each numbering, and all vote. A wrong numbering turns the
// camera about the board, so it gives another mount wherever the board goes.
static bore_pose find_mount(const linking *state, const bore_bundle *own, size_t shared,
                            bool *is_ambiguous) {
  const size_t proposers = bore_min_size(PROPOSERS, shared);
  bore_pose best = bore_pose_identity();
  double least = INFINITY;
  for (size_t i = 0; i < proposers; i++) {
    double first = INFINITY, second = INFINITY;
    for (size_t symmetry = 0; symmetry < state->symmetry_count; symmetry++) {
      const bore_pose mount =
          implied_mount(state, own, state->shared[i * shared / proposers], symmetry);
      const double gap = mean_gap(state, own, shared, mount) + 1e-6 * (double)symmetry;
      second = fmin(second, fmax(first, gap));
      first = fmin(first, gap);
      if (gap < least) best = mount;
      least = fmin(least, gap);
    }
    if (first == least) *is_ambiguous = second < 1.5 * first + 0.01;
  }
  return best;
}

static void renumber(const linking *state, const bore_bundle *own, size_t index, size_t symmetry) {
  const bore_snapshot *snapshot = own->snapshots + index;
  own->at.rig_from_pattern[snapshot->pose] = renumbered_pose(state, own, index, symmetry);
  for (bore_seen_corner *corner = snapshot->corners; corner < snapshot->corners + snapshot->count;
       corner++) {
    corner->id = (uint32_t)bore_board_renumber(&own->pattern->numbering, symmetry, corner->id);
  }
  snapshot->record->reordered = true;
}

static void place(linking *state, size_t camera, size_t shared, bore_link *link) {
  const bore_bundle *own = state->alone + camera;
  const bore_pose mount =
      shared > 0 ? find_mount(state, own, shared, &link->is_ambiguous) : bore_pose_identity();
  for (size_t i = 0; i < shared; i++) {
    const match found = best_match(state, own, state->shared[i], mount);
    if (found.symmetry != 0 && found.gap < FAR)
      renumber(state, own, state->shared[i], found.symmetry);
  }
  const bore_pose rig_from_camera = bore_pose_inverse(mount);
  for (size_t i = 0; i < own->snapshot_count; i++) {
    const bore_snapshot *snapshot = own->snapshots + i;
    if (state->is_posed[snapshot->instant]) continue;
    state->is_posed[snapshot->instant] = true;
    state->rig_from_pattern[snapshot->instant] =
        bore_pose_compose(rig_from_camera, own->at.rig_from_pattern[snapshot->pose]);
  }
  state->is_placed[camera] = true;
  state->rig->roles[camera] = *own->roles;
  state->rig->roles[camera].is_anchor = shared == 0;
  state->rig->at.lenses[camera] = *own->at.lenses;
  state->rig->at.camera_from_rig[camera] = mount;
}

// The camera that shares most views with those that are placed, or else the first that is not.
static size_t next_camera(const linking *state) {
  size_t next = SIZE_MAX, most = 0;
  for (size_t c = 0; c < state->camera_count; c++) {
    if (state->is_placed[c]) continue;
    const size_t shared = find_shared(state, c);
    if (next != SIZE_MAX && shared <= most) continue;
    next = c;
    most = shared;
  }
  return next;
}

bool bore_link_cameras(const bore_bundle *alone, size_t camera_count, bore_bundle *rig,
                       bore_link *links) {
  size_t snapshots = 0, instants = 0;
  for (const bore_bundle *own = alone; own < alone + camera_count; own++) {
    snapshots += own->snapshot_count;
    for (size_t i = 0; i < own->snapshot_count; i++) {
      instants = bore_max_size(instants, own->snapshots[i].instant + 1);
    }
  }
  bore_arena *arena = alone->work->arena;
  linking state = {.alone = alone, .camera_count = camera_count, .rig = rig};
  state.rig_from_pattern = BORE_NEW(arena, bore_pose, instants);
  state.is_posed = BORE_NEW_ZEROS(arena, bool, instants);
  state.shared = BORE_NEW(arena, size_t, snapshots);
  if (!bore_bundle_init(rig, alone->work, alone->pattern, camera_count, snapshots)) return false;
  state.symmetry_count = bore_board_symmetry_count(&alone->pattern->numbering);
  for (size_t i = 0; i < state.symmetry_count; i++) {
    state.symmetries[i] = bore_pattern_symmetry(alone->pattern, i);
  }

  size_t anchor = 0;
  for (size_t placed = 0; placed < camera_count; placed++) {
    const size_t camera = next_camera(&state), shared = find_shared(&state, camera);
    if (shared == 0) anchor = camera;
    links[camera] = (bore_link){.anchor = anchor};
    place(&state, camera, shared, links + camera);
  }
  return bore_join_views(alone, instants, rig, links);
}
