// Casts a scanner's rays into a scene. The rays of one column share a plane, so each column tests
// only the few solids that reach that plane.
#include <stdlib.h>

#include "base/random.h"
#include "base/sizes.h"
#include "math/pose.h"
#include "sim/cast.h"
#include "sim/scene.h"

// `share` runs from 0 to 1 over the columns.
static bore_fan lidar_column(double share) {
  return (bore_fan){{cos(2 * M_PI * share), sin(2 * M_PI * share), 0}, {0, 0, 1}};
}

static bore_fan camera_column(double share) {
  return (bore_fan){{0.7 * (2 * share - 1), 0, 1}, {0, 1, 0}};
}

static const struct {
  bore_fan (*column_at)(double share);
  double columns_per_row;
  double first_slope, last_slope;
  double reach_m;
} scanners[] = {
    [BORE_SCANNER_LIDAR] = {lidar_column, 16, -0.577, 0.268, 60},
    [BORE_SCANNER_DEPTH_CAMERA] = {camera_column, 4.0 / 3, -0.525, 0.525, 12},
};

size_t bore_sim_scan(bore_scene scene, bore_scanner scanner, bore_pose world_from_sensor,
                     uint64_t seed, double *xyz) {
  bore_solid solids[BORE_MAX_SOLIDS];
  bore_placed_solid placed[BORE_MAX_SOLIDS];
  const size_t solid_count = bore_scene_solids(scene, solids);
  for (size_t i = 0; i < solid_count; i++)
    placed[i] = bore_place_solid(&solids[i], world_from_sensor);

  const size_t rows =
      bore_max_size(1, (size_t)sqrt((double)scanner.rays / scanners[scanner.kind].columns_per_row));
  const size_t columns = scanner.rays / rows;
  const double first_slope = scanners[scanner.kind].first_slope;
  const double slope_step = (scanners[scanner.kind].last_slope - first_slope) / (double)rows;
  bore_random random = {seed};
  size_t count = 0;
  for (size_t i = 0; i < columns; i++) {
    const bore_fan rays = scanners[scanner.kind].column_at(((double)i + 0.5) / (double)columns);
    const bore_placed_solid *near[BORE_MAX_SOLIDS];
    const size_t near_count = bore_cull_to_fan(placed, solid_count, rays, near);
    for (size_t row = 0; row < rows; row++) {
      const double slope = first_slope + ((double)row + 0.5) * slope_step;
      const bore_vec3 direction = bore_unit(bore_add(rays.forward, bore_scale(slope, rays.across)));
      const double range_m = bore_cast(near, near_count, direction).range_m;
      if (range_m > scanners[scanner.kind].reach_m) continue;
      const double measured_m = range_m + scanner.noise_m * bore_random_normal(&random);
      bore_vec3_to(bore_scale(measured_m, direction), xyz + 3 * count++);
    }
  }
  return count;
}

// The cloud's data is NULL if there is no memory.
static bore_cloud new_scan(bore_scene scene, bore_scanner scanner, bore_pose world_from_sensor,
                           uint64_t seed) {
  double *xyz = calloc(bore_max_size(1, scanner.rays), 3 * sizeof *xyz);
  const size_t count = xyz ? bore_sim_scan(scene, scanner, world_from_sensor, seed, xyz) : 0;
  // NOLINTNEXTLINE(clang-analyzer-unix.Malloc): the view holds the pointer.
  return (bore_cloud){.points = bore_points_from_doubles(xyz, count)};
}

bore_status bore_sim_scan_pair(bore_scene scene, bore_scanner scanner, uint64_t seed,
                               bore_scan_pair *pair) {
  bore_random seeds = {seed};
  const bore_pose world_from_source =
      bore_sim_viewpoint(scene, scanner.kind, bore_random_bits(&seeds));
  pair->world_from_target = bore_sim_viewpoint(scene, scanner.kind, bore_random_bits(&seeds));
  pair->target_from_source =
      bore_pose_compose(bore_pose_inverse(pair->world_from_target), world_from_source);
  pair->source = new_scan(scene, scanner, world_from_source, bore_random_bits(&seeds));
  pair->target = new_scan(scene, scanner, pair->world_from_target, bore_random_bits(&seeds));
  if (pair->source.points.data && pair->target.points.data) return BORE_OK;
  bore_scan_pair_free(pair);
  return BORE_NO_MEMORY;
}

void bore_scan_pair_free(bore_scan_pair *pair) {
  free((void *)pair->source.points.data);
  free((void *)pair->target.points.data);
  *pair = (bore_scan_pair){0};
}
