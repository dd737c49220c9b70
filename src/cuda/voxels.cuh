// The voxel grid: points are sorted by their voxel's key, and a thread adds up each run.
#pragma once

#include "cuda/queue.cuh"

static bool bore_device_voxelize(bore_work *work, const bore_points *given, bore_grid grid,
                                 bore_voxels *voxels) {
  const bore_queue gpu = {work};
  const size_t count = given->count;
  *voxels = {{grid.origin_m, gpu.take_on_host<bore_entry>(count), 0}, 0};
  if (count == 0) return gpu.ok();

  const bore_scratch scratch(work);
  const bore_points points = bore_upload_points(gpu, *given);
  uint64_t *keys = gpu.take<uint64_t>(2 * count);
  uint32_t *rows = gpu.take<uint32_t>(2 * count);
  gpu.for_each(
      count, BORE_THREAD(size_t i) {
        const bore_vec3 point = bore_point_at(&points, i);
        const uint64_t key = bore_cell_at(&grid, point).key;
        keys[i] = bore_is_in_grid(key) && bore_is_return(point) ? key : UINT64_MAX;
        rows[i] = (uint32_t)i;
      });
  gpu.sort(keys, rows, count, 64);

  // The dropped points come last. Each other point learns how many runs have begun up to it.
  uint32_t *runs = gpu.take<uint32_t>(count);
  gpu.for_each(
      count, BORE_THREAD(size_t i) {
        const uint64_t *sorted = keys + count;
        runs[i] = bore_is_in_grid(sorted[i]) && (i == 0 || sorted[i] != sorted[i - 1]);
      });
  gpu.sum_up_to_each(runs, count);
  uint32_t filled = 0;
  if (!gpu.ok() || !gpu.download(&filled, runs + count - 1, 1)) return false;

  bore_entry *centroids = gpu.take<bore_entry>(filled);
  gpu.for_each(
      count, BORE_THREAD(size_t first) {
        if (runs[first] == (first ? runs[first - 1] : 0)) return;
        const uint64_t *sorted = keys + count;
        bore_grid_cell cell = {sorted[first], {0, 0, 0}, 0};
        for (size_t i = first; i < count && sorted[i] == cell.key; i++) {
          const bore_grid_cell own = bore_cell_at(&grid, bore_point_at(&points, rows[count + i]));
          bore_cell_merge(&cell, &own);
        }
        centroids[runs[first] - 1] = bore_entry_from(bore_cell_centroid(&grid, &cell), cell.count);
      });
  if (!gpu.download(voxels->centroids.entries, centroids, filled)) return false;
  voxels->centroids.count = filled;
  voxels->dropped = count;
  for (size_t i = 0; i < filled; i++) voxels->dropped -= voxels->centroids.entries[i].number;
  return true;
}
