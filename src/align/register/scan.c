#include "align/register/scan.h"

#include "align/device.h"
#include "base/sizes.h"
#include "cloud/smooth.h"
#include "cloud/voxel.h"
#include "math/eigen.h"
#include "math/mat3.h"
#include "math/quantile.h"
#include "math/vec3.h"

enum { SAMPLES = 1024, LEVEL_RATIO = 3, LEAST_COARSE_POINTS = 60 };

// A copy of the work whose memory comes from `home`.
static bore_work at_home(const bore_work *work, bore_arena *home) {
  bore_work moved = *work;
  moved.arena = home;
  return moved;
}

// Passes on what cut the copy short.
static bool back_from_home(bore_work *work, const bore_work *moved) {
  work->arena->exhausted |= moved->arena->exhausted;
  work->cancelled |= moved->cancelled;
  return bore_work_continues(work);
}

// A leaf is a patch of about four points by four, whose box has a diagonal of up to six spacings.
static double spacing_of(const bore_tree *tree) {
  double diagonals[SAMPLES];
  const size_t count = bore_min_size(tree->leaf_count, SAMPLES);
  for (size_t i = 0; i < count; i++) {
    const size_t leaf = i * tree->leaf_count / count, slot = leaf % BORE_BLOCK;
    const bore_boxes *boxes = tree->boxes[0] + leaf / BORE_BLOCK;
    diagonals[i] =
        bore_distance(bore_block_at(&boxes->high, slot), bore_block_at(&boxes->low, slot));
  }
  return bore_quantile(diagonals, count, 0.5) / 6;
}

// Takes whole leaves from all over a tree, as the order within a leaf differs between processors.
static size_t sample_points(const bore_tree *tree, size_t indices[SAMPLES]) {
  const size_t full_leaves = tree->count / BORE_BLOCK;
  const size_t leaves = bore_min_size(full_leaves, SAMPLES / BORE_BLOCK);
  for (size_t i = 0; i < leaves * BORE_BLOCK; i++) {
    indices[i] = i / BORE_BLOCK * full_leaves / leaves * BORE_BLOCK + i % BORE_BLOCK;
  }
  return leaves * BORE_BLOCK;
}

static double distance_quantile(const bore_tree *tree, bore_vec3 from, double share) {
  size_t indices[SAMPLES];
  double distances[SAMPLES];
  const size_t count = sample_points(tree, indices);
  for (size_t i = 0; i < count; i++) {
    distances[i] = bore_distance(bore_block_at(tree->leaves, indices[i]), from);
  }
  return bore_quantile(distances, count, share);
}

static double noise_roughness(const bore_surface *surface) {
  size_t indices[SAMPLES];
  double values[SAMPLES];
  const size_t count = sample_points(&surface->tree, indices);
  for (size_t i = 0; i < count; i++) values[i] = surface->roughness[indices[i]];
  return bore_quantile(values, count, 0.25);
}

static double relief_of(const bore_surface *surface) {
  const double smooth = 0.06;
  size_t indices[SAMPLES];
  const size_t count = sample_points(&surface->tree, indices);
  bore_mat3 facing = {0};
  for (size_t i = 0; i < count; i++) {
    if (surface->roughness[indices[i]] > smooth) continue;
    const bore_vec3 normal = bore_block_at(surface->normals, indices[i]);
    facing = bore_mat3_add(facing, 1, bore_mat3_outer(normal, normal));
  }
  return bore_mat3_eigen(facing).values[0] / fmax(bore_mat3_trace(facing), 1);
}

static bool add_level(bore_work *work, bore_arena *home, bore_entries entries,
                      bore_thinning thinning, bore_scan *scan) {
  bore_level *level = scan->levels + scan->level_count++;
  const bore_device *device = work->compute.device;
  if (device) {
    if (!device->build_tree(work, home, entries, &level->surface)) return false;
    level->spacing_m = fmax(thinning.voxel_m, spacing_of(&level->surface.tree));
    const float smoothing_m = thinning.is_chosen ? bore_smooth_radius_m(thinning.voxel_m) : 0;
    return device->fit_surface(work, smoothing_m, &level->surface);
  }
  bore_work kept = at_home(work, home);
  if (bore_tree_build(&kept, entries, &level->surface.tree)) {
    level->spacing_m = fmax(thinning.voxel_m, spacing_of(&level->surface.tree));
    if (thinning.is_chosen) bore_smooth(work, entries, thinning.voxel_m, &level->surface.tree);
    bore_surface_fit(&kept, 0, &level->surface);
  }
  return back_from_home(work, &kept);
}

static bool voxelize_surface(bore_work *work, const bore_surface *surface, bore_grid grid,
                             bore_voxels *voxels) {
  const bore_tree *tree = &surface->tree;
  bore_entry *rows = BORE_NEW(work->arena, bore_entry, tree->count);
  if (!rows) return false;
  for (size_t i = 0; i < tree->count; i++) {
    rows[i] = bore_entry_from(bore_block_at(tree->leaves, i), i);
  }
  const bore_points points = {rows, tree->count, BORE_FLOAT32, sizeof *rows, sizeof(float)};
  return bore_voxelize(work, &points, grid, voxels);
}

// Keeps the surface's origin. The entries are on the device, if one is given.
static bool thin_further(bore_work *work, const bore_device *device, const bore_surface *surface,
                         double voxel_m, bore_entries *entries) {
  const bore_grid grid = bore_grid_near((bore_vec3){0}, voxel_m);
  bore_voxels voxels;
  if (!(device ? device->voxelize_surface : voxelize_surface)(work, surface, grid, &voxels)) {
    return false;
  }
  *entries = voxels.centroids;
  entries->origin_m = surface->tree.origin_m;
  return true;
}

bool bore_scan_coarsen(bore_work *work, const bore_scan *scan, double voxel_m, double radius_m,
                       bore_surface *surface) {
  bore_entries entries;
  if (!thin_further(work, NULL, bore_scan_surface(scan), voxel_m, &entries)) return false;
  if (!bore_surface_build(work, entries, radius_m, surface)) return false;
  bore_surface_face(surface, scan->front);
  return true;
}

static bool add_coarse_levels(bore_work *work, bore_arena *home, bore_scan *scan) {
  while (scan->level_count < BORE_MAX_LEVELS) {
    const bore_level *finer = scan->levels + scan->level_count - 1;
    const double voxel_m = LEVEL_RATIO * finer->spacing_m;
    bore_entries entries;
    if (!thin_further(work, work->compute.device, &finer->surface, voxel_m, &entries)) return false;
    if (entries.count < LEAST_COARSE_POINTS) break;
    if (!add_level(work, home, entries, (bore_thinning){voxel_m, false}, scan)) return false;
  }
  return true;
}

// No test of one cloud tells surely whether its origin saw it, so any origin that is near enough is
// taken on trial. The evidence for a pose is weighed both with it and without.
static bool add_viewpoint(bore_work *work, bore_arena *home, const bore_cloud *cloud,
                          bore_scan *scan) {
  const double furthest_in_radii = 20, finest_pixel_rad = 0.008, coarsest_pixel_rad = 0.05;
  const bore_tree *tree = &bore_scan_surface(scan)->tree;
  scan->is_viewpoint_known = cloud->viewpoint_kind == BORE_VIEWPOINT_KNOWN;
  const bore_vec3 viewpoint =
      bore_subtract(scan->is_viewpoint_known ? cloud->viewpoint_m : (bore_vec3){0}, tree->origin_m);
  const bool is_near = bore_norm(viewpoint) < furthest_in_radii * scan->radius_m;
  if (cloud->viewpoint_kind == BORE_VIEWPOINT_NONE || !is_near) return true;

  scan->front = viewpoint;
  const double pixel_rad =
      1.5 * scan->levels[0].spacing_m / distance_quantile(tree, viewpoint, 0.5);
  bore_work kept = at_home(work, home);
  bore_visibility_build(&kept, tree, viewpoint,
                        fmin(fmax(pixel_rad, finest_pixel_rad), coarsest_pixel_rad),
                        &scan->visibility);
  return back_from_home(work, &kept);
}

bool bore_scan_prepare(bore_work *work, bore_arena *home, const bore_cloud *cloud,
                       bore_vec3 centre_m, bore_thinning thinning, bore_scan *scan) {
  const bore_device *device = work->compute.device;
  const bore_grid grid = bore_grid_near(centre_m, thinning.voxel_m);
  bore_voxels voxels;
  if (!(device ? device->voxelize : bore_voxelize)(work, &cloud->points, grid, &voxels)) {
    return false;
  }
  *scan = (bore_scan){
      .thinning = thinning,
      .returns = cloud->points.count - voxels.dropped,
      .dropped = voxels.dropped,
  };
  if (voxels.centroids.count < BORE_LEAST_POINTS) return true;
  if (!add_level(work, home, voxels.centroids, thinning, scan)) return false;
  scan->roughness = noise_roughness(bore_scan_surface(scan));
  scan->relief = relief_of(bore_scan_surface(scan));
  scan->radius_m = distance_quantile(&bore_scan_surface(scan)->tree, (bore_vec3){0}, 0.75);
  return add_coarse_levels(work, home, scan) && add_viewpoint(work, home, cloud, scan);
}
