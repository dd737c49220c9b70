// Thinning that keeps the cloud's own points, so that their other fields keep their meaning.
#include "base/status.h"
#include "cloud/grid.h"
#include "cloud/lottery.h"
#include "cloud/points.h"

typedef struct {
  uint32_t index;
  float distance_m;  // From the cell's centroid.
} candidate;

static bore_status add_up(const bore_points *points, const bore_grid *grid, bore_cell_table *table,
                          bore_reason *reason) {
  bore_cell_table_clear(table, points->count);
  for (size_t i = 0; i < points->count; i++) {
    const bore_vec3 point = bore_point_at(points, i);
    if (!bore_is_return(point)) continue;
    bore_grid_cell cell;
    if (!bore_grid_locate(grid, point, &cell)) {
      return bore_fail(reason, BORE_BAD_INPUT,
                       "point %zu lies %.3g m from the rest, over a million voxels; remove it or "
                       "use a larger voxel",
                       i + 1, bore_distance(point, grid->origin_m));
    }
    bore_cell_table_add(table, &cell);
  }
  return BORE_OK;
}

static void pick_nearest(const bore_points *points, const bore_grid *grid,
                         const bore_cell_table *table, candidate *best) {
  for (size_t i = 0; i < table->count; i++) best[i].distance_m = INFINITY;
  for (size_t i = 0; i < points->count; i++) {
    const bore_vec3 point = bore_point_at(points, i);
    bore_grid_cell own;
    if (!bore_is_return(point) || !bore_grid_locate(grid, point, &own)) continue;
    const size_t number = *bore_cell_table_slot(table, own.key) - 1;
    const float distance_m = (float)bore_distance(bore_cell_centroid(grid, &own),
                                                  bore_cell_centroid(grid, table->cells + number));
    // Two points alone in a voxel tie.
    if (distance_m < best[number].distance_m ||
        (distance_m == best[number].distance_m &&
         bore_is_before(point, bore_point_at(points, best[number].index)))) {
      best[number] = (candidate){(uint32_t)i, distance_m};
    }
  }
}

static bore_status thin(bore_work *work, const bore_points *points, double voxel_m, size_t *kept,
                        size_t *kept_count, bore_reason *reason) {
  bore_cell_table table = bore_cell_table_take(work->arena, points->count);
  bore_bulk bulk;
  if (!bore_draw_bulk(work, points, &bulk)) return BORE_NO_MEMORY;
  const bore_grid grid = bore_grid_near(bulk.centre_m, voxel_m);
  const bore_status status = add_up(points, &grid, &table, reason);
  if (status != BORE_OK) return status;

  candidate *best = BORE_NEW(work->arena, candidate, table.count);
  bool *is_kept = BORE_NEW_ZEROS(work->arena, bool, points->count);
  if (!bore_work_continues(work)) return BORE_NO_MEMORY;
  pick_nearest(points, &grid, &table, best);
  for (size_t i = 0; i < table.count; i++) is_kept[best[i].index] = true;
  for (size_t i = 0; i < points->count; i++) {
    if (is_kept[i]) kept[(*kept_count)++] = i;
  }
  return BORE_OK;
}

bore_status bore_cloud_thin(bore_points points, double voxel_m, const bore_compute *compute,
                            size_t *kept, size_t *kept_count, bore_reason *reason) {
  *kept_count = 0;
  bore_work work;
  bore_status status = bore_check_points(&points, "the cloud", reason);
  if (status == BORE_OK) status = bore_check_length(voxel_m, "the voxel size", reason);
  if (status == BORE_OK) status = bore_work_begin(&work, compute, reason);
  if (status != BORE_OK) return status;
  return bore_work_end(&work, thin(&work, &points, voxel_m, kept, kept_count, reason), reason);
}
