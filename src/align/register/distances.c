// The distance of every point from a target's surface, for plots and for finding what changed.
#include "align/register/pairing.h"
#include "align/register/target.h"
#include "base/sizes.h"
#include "cloud/points.h"
#include "math/pose.h"

enum { BATCH_POINTS = 1 << 20 };

typedef struct {
  const bore_surface *target;
  bore_pose target_from_source;  // To the target's own origin.
  double reach_m;
} query;

// The points go through a tree of their own, so that neighbours search together.
static bool measure(bore_work *work, const query *ask, bore_points batch, float *distances_m) {
  bore_entries entries = {.entries = BORE_NEW(work->arena, bore_entry, batch.count)};
  if (!entries.entries) return false;
  for (size_t i = 0; i < batch.count; i++) {
    const bore_vec3 point = bore_point_at(&batch, i);
    const bore_vec3 moved = bore_transform(&ask->target_from_source, point);
    if (bore_is_return(point) && bore_norm(moved) < 1e15) {
      entries.entries[entries.count++] = bore_entry_from(moved, i);
    }
    distances_m[i] = NAN;
  }
  if (entries.count == 0) return true;
  bore_tree order;
  if (!bore_tree_build(work, entries, &order)) return false;

  // Point to plane reads no normal of the source, so the points stand in for those.
  const bore_probes probes = {order.count, order.leaf_count, order.leaves, .normals = order.leaves};
  bore_pairing pairing;
  if (!bore_pairing_init(work, probes, ask->target, BORE_REGISTER_PLANE, &pairing)) return false;
  bore_pairing_update(work, &pairing, bore_pose_identity(), ask->reach_m);
  for (size_t i = 0; i < order.count; i++) {
    if (pairing.partners[i] < 0) continue;
    const bore_vec3 offset =
        bore_subtract(bore_block_at(order.leaves, i), bore_block_at(pairing.partner_points, i));
    distances_m[order.numbers[i]] = (float)fabs(bore_dot(bore_block_at(pairing.axes, i), offset));
  }
  return true;
}

bore_status bore_target_distances(const bore_target *target, bore_points source,
                                  bore_pose target_from_source, double max_distance_m,
                                  const bore_compute *compute, float *distances_m,
                                  bore_reason *reason) {
  bore_work work;
  bore_status status = bore_check_points(&source, "the source", reason);
  if (status == BORE_OK)
    status = bore_check_length(max_distance_m, "the greatest distance", reason);
  if (status == BORE_OK) status = bore_work_begin(&work, compute, reason);
  if (status != BORE_OK) return status;

  const query ask = {
      bore_scan_surface(&target->scan),
      bore_pose_rebased(target_from_source, bore_scan_origin(&target->scan), (bore_vec3){0}),
      max_distance_m,
  };
  for (size_t first = 0; first < source.count; first += BATCH_POINTS) {
    bore_points batch = source;
    batch.data = (const char *)source.data + (ptrdiff_t)first * source.point_stride;
    batch.count = bore_min_size(source.count - first, BATCH_POINTS);
    const bore_arena_mark scratch = work.arena->top;
    if (!measure(&work, &ask, batch, distances_m + first)) break;
    bore_arena_rewind(work.arena, scratch);
  }
  return bore_work_end(&work, BORE_OK, reason);
}
