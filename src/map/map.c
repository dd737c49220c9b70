// The map's life, and the way of a frame into it.
#include <stdlib.h>

#include "base/sizes.h"
#include "base/status.h"
#include "cloud/points.h"
#include "map/frame.h"
#include "math/pose.h"

// A conflict between these may be something that has moved, which the map should learn.
static const double flagged_conflict = 0.12, refused_conflict = 0.3;

const char *bore_map_kind_name(bore_map_kind kind) {
  static const char *const names[] = {[BORE_MAP_OCCUPANCY] = "occupancy", [BORE_MAP_TSDF] = "tsdf"};
  return (size_t)kind < BORE_COUNT_OF(names) ? names[kind] : NULL;
}

bore_status bore_map_create(const bore_map_options *options, bore_map **map, bore_reason *reason) {
  *map = NULL;
  if (!options || !(options->voxel_m >= 1e-6 && options->voxel_m <= 1e6)) {
    return bore_fail(reason, BORE_BAD_INPUT, "give a voxel size between 1e-6 and 1e6 metres");
  }
  if (!bore_map_kind_name(options->kind) || !(options->max_range_m >= 0)) {
    return bore_fail(reason, BORE_BAD_INPUT, "give a kind of map, and a range from zero up");
  }
  bore_map *made = calloc(1, sizeof *made);
  if (made) made->workspace = bore_workspace_create();
  if (!made || !made->workspace) {
    free(made);
    return bore_fail(reason, BORE_NO_MEMORY, "out of memory");
  }
  made->options = *options;
  if (options->max_range_m == 0) made->options.max_range_m = INFINITY;
  if (options->max_bytes == 0) made->options.max_bytes = (size_t)2 << 30;
  const size_t bytes = options->kind == BORE_MAP_TSDF ? sizeof(bore_tsdf_block) : BORE_BLOCK_VOXELS;
  made->blocks = (bore_blocks){&made->arena, bytes,
                               .limit = bore_min_size(made->options.max_bytes / bytes, INT32_MAX)};
  made->low = (bore_index){{INT32_MAX, INT32_MAX, INT32_MAX}};
  *map = made;
  return BORE_OK;
}

void bore_map_destroy(bore_map *map) {
  if (!map) return;
  bore_arena_free(&map->arena);
  bore_workspace_destroy(map->workspace);
  free(map);
}

// Lays the frame's grid about its sensor. The first frame also lays the map's.
static bore_status place(bore_local_frame *frame, const bore_map_frame *given,
                         bore_reason *reason) {
  bore_map *map = frame->map;
  double rows[16], sensor[3];
  bore_pose pose;
  bore_pose_to_matrix(given->world_from_sensor, rows);
  const bore_status status = bore_pose_from_matrix(rows, &pose, reason);
  if (status != BORE_OK) return status;
  const bool has_viewpoint = given->scan && given->scan->viewpoint_kind == BORE_VIEWPOINT_KNOWN;
  const bore_vec3 sensor_m =
      has_viewpoint ? bore_transform(&pose, given->scan->viewpoint_m) : pose.translation;
  bore_vec3_to(bore_scale(1 / map->options.voxel_m, sensor_m), sensor);
  for (int axis = 0; axis < 3; axis++) {
    if (!map->blocks.count) map->corner[axis] = 8 * (floor(sensor[axis] / 8) - BORE_GRID_REACH);
    const double at = sensor[axis] - map->corner[axis];
    if (!(fabs(at - 8 * BORE_GRID_REACH) < 8e6 && fabs(sensor[axis]) < 1e12)) {
      return bore_fail(reason, BORE_BAD_INPUT,
                       "the sensor is at (%g, %g, %g), and a map reaches 8 million voxels from its "
                       "first frame; check the poses",
                       sensor_m.x, sensor_m.y, sensor_m.z);
    }
    frame->corner.at[axis] = 8 * (int32_t)(at / 8) - BORE_FRAME_MIDDLE;
    frame->sensor[axis] = (float)(at - frame->corner.at[axis]);
  }
  frame->world_from_sensor = pose.rotation;
  frame->max_range = (float)fmin(map->options.max_range_m / map->options.voxel_m, BORE_MAP_REACH);
  return BORE_OK;
}

static bore_status explain_empty(const bore_map *map, bore_map_frame_result *result) {
  if (!result->dropped && !result->distant) {
    return bore_fail(&result->reason, BORE_UNDERDETERMINED, "it has no readings");
  }
  return bore_fail(
      &result->reason, BORE_UNDERDETERMINED,
      "%zu readings lie past %g m or have no neighbours that agree, %zu are out of range "
      "or too noisy, and %zu are left; check the unit, and the voxel size",
      result->dropped, BORE_MAP_REACH * map->options.voxel_m, result->distant, result->points);
}

static bore_status fuse(const bore_local_frame *frame, bool overlaps,
                        bore_map_frame_result *result) {
  bore_map *map = frame->map;
  const bool is_tsdf = map->options.kind == BORE_MAP_TSDF;
  if (!(is_tsdf ? bore_fuse_tsdf(frame) : bore_fuse_occupancy(frame))) {
    if (map->arena.exhausted) return bore_fail(&result->reason, BORE_NO_MEMORY, "out of memory");
    return bore_fail(&result->reason, BORE_BAD_INPUT,
                     "the map would pass its limit of %zu MiB; use larger voxels, a shorter range "
                     "or more memory",
                     map->options.max_bytes >> 20);
  }
  result->is_fused = true;
  bore_remember_frame(frame, overlaps);
  map->totals.frames++;
  map->totals.points += result->points;
  map->totals.distant += result->distant;
  map->totals.dropped += result->dropped;
  return BORE_OK;
}

static bore_status add(bore_local_frame *frame, const bore_map_frame *given,
                       bore_map_frame_result *result) {
  const bore_map *map = frame->map;
  if (!given->scan == !given->depth || !(given->noise >= 0 && given->noise < 1e6)) {
    return bore_fail(&result->reason, BORE_BAD_INPUT,
                     "give either a scan or a depth image, and a noise from zero up");
  }
  bore_status status = place(frame, given, &result->reason);
  if (status != BORE_OK) return status;
  status = (given->scan ? bore_take_scan : bore_take_depths)(frame, given, result);
  if (status != BORE_OK) return status;
  // What is left of a frame that is nearly all wild is wild too.
  if (!frame->count || result->dropped > 9 * (result->points + result->distant) ||
      (!result->points && map->options.kind == BORE_MAP_TSDF)) {
    return explain_empty(map, result);
  }
  const bore_agreement agreement = bore_judge_frame(frame);
  result->conflict = agreement.conflict;
  if (result->conflict < refused_conflict || map->options.keeps_all)
    status = fuse(frame, agreement.overlaps, result);
  if (status != BORE_OK || result->conflict < flagged_conflict) return status;
  return bore_fail(&result->reason, BORE_INCONSISTENT,
                   "%s, as the map denies %.0f%% of the points that it can judge; unless the scene "
                   "changed, check the frame's pose, time and unit",
                   result->is_fused ? "fused in doubt" : "left out", 100 * result->conflict);
}

bore_status bore_map_add(bore_map *map, const bore_map_frame *frame, const bore_compute *compute,
                         bore_map_frame_result *result) {
  *result = (bore_map_frame_result){0};
  bore_compute own = compute ? *compute : (bore_compute){0};
  if (!own.workspace) own.workspace = map->workspace;
  bore_work work;
  const bore_status status = bore_work_begin(&work, &own, &result->reason);
  if (status != BORE_OK) return status;
  bore_local_frame local = {.map = map, .work = &work};
  return bore_work_end(&work, add(&local, frame, result), &result->reason);
}
