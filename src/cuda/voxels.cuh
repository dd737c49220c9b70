// The voxel grid: a sort by key numbers the voxels, and each point adds itself to its own.
#pragma once

#include "cuda/surfaces.cuh"

// The points' rows in the order of their voxels. The dropped ones come last, and share one cell.
struct bore_sorted_rows {
  const uint64_t *keys;
  const uint32_t *rows;
  const uint32_t *cells;  // The number of each one's cell.
};

// `point_at` gives the points, of which there are some, on the GPU.
template <class PointAt>
static bore_sorted_rows bore_sort_by_voxel(bore_queue gpu, size_t count, PointAt point_at,
                                           bore_grid grid) {
  uint64_t *keys = gpu.take<uint64_t>(count), *sorted_keys = gpu.take<uint64_t>(count);
  uint32_t *rows = gpu.take<uint32_t>(count), *sorted_rows = gpu.take<uint32_t>(count);
  gpu.for_each(
      count, BORE_THREAD(size_t i) {
        const bore_vec3 point = point_at(i);
        const uint64_t key = bore_cell_at(&grid, point).key;
        keys[i] = bore_is_in_grid(key) && bore_is_return(point) ? key : UINT64_MAX;
        rows[i] = (uint32_t)i;
      });
  gpu.sort(keys, sorted_keys, rows, sorted_rows, count);
  uint32_t *cells = gpu.take<uint32_t>(count);
  gpu.for_each(
      count, BORE_THREAD(size_t i) { cells[i] = i > 0 && sorted_keys[i] != sorted_keys[i - 1]; });
  gpu.sum_up_to_each(cells, count);
  return {sorted_keys, sorted_rows, cells};
}

template <class PointAt>
static bool bore_find_centroids(bore_queue gpu, size_t count, PointAt point_at, bore_grid grid,
                                bore_voxels *voxels) {
  bore_entry *centroids = gpu.take<bore_entry>(count);
  const bore_scratch scratch(gpu.work);
  const bore_sorted_rows sorted = bore_sort_by_voxel(gpu, count, point_at, grid);
  uint32_t last_cell = 0;
  if (!gpu.ok() || !gpu.download(&last_cell, sorted.cells + count - 1, 1)) return false;

  const size_t cell_count = (size_t)last_cell + 1;
  bore_grid_cell *cells = gpu.take<bore_grid_cell>(cell_count);
  gpu.for_each(
      cell_count, BORE_THREAD(size_t i) { cells[i] = {}; });
  gpu.for_each(
      count, BORE_THREAD(size_t i) {
        const bore_grid_cell own = bore_cell_at(&grid, point_at(sorted.rows[i]));
        bore_grid_cell *cell = cells + sorted.cells[i];
        if (i == 0 || sorted.cells[i] != sorted.cells[i - 1]) cell->key = sorted.keys[i];
        for (int axis = 0; axis < 3; axis++) primitive::add(cell->sum + axis, own.sum[axis]);
        primitive::add(&cell->count, 1);
      });
  gpu.for_each(
      cell_count, BORE_THREAD(size_t i) {
        centroids[i] = bore_entry_from(bore_cell_centroid(&grid, cells + i), cells[i].count);
      });
  bore_grid_cell last;
  if (!gpu.ok() || !gpu.download(&last, cells + last_cell, 1)) return false;
  voxels->dropped = bore_is_in_grid(last.key) ? 0 : last.count;
  voxels->centroids = {grid.origin_m, centroids, cell_count - (voxels->dropped > 0)};
  return true;
}

struct bore_point_of_rows {
  bore_points points;
  BORE_ON_GPU bore_vec3 operator()(size_t i) const {
    return bore_point_at(&points, i);
  }
};

struct bore_point_of_leaves {
  const bore_block *leaves;
  BORE_ON_GPU bore_vec3 operator()(size_t i) const {
    return bore_block_at(leaves, i);
  }
};

static bool bore_device_voxelize(bore_work *work, const bore_points *points, bore_grid grid,
                                 bore_voxels *voxels) {
  const bore_queue gpu = {work};
  *voxels = {{grid.origin_m, nullptr, 0}, 0};
  if (points->count == 0) return gpu.ok();
  const bore_point_of_rows point_at = {bore_upload_points(gpu, *points)};
  return bore_find_centroids(gpu, points->count, point_at, grid, voxels);
}

static bool bore_device_voxelize_surface(bore_work *work, const bore_surface *surface,
                                         bore_grid grid, bore_voxels *voxels) {
  const bore_point_of_leaves point_at = {surface->on_device->arrays.tree.leaves};
  return bore_find_centroids({work}, surface->tree.count, point_at, grid, voxels);
}
