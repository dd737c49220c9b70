// Follows a simulated LiDAR down a street. Each scan is registered to one prepared map, starting
// from the last pose. With a workspace, the calls stop allocating once it has grown to fit.
#include <boresight/boresight.h>

#include <cmath>
#include <cstdio>
#include <memory>
#include <vector>

namespace {

const bore_scene street{BORE_SCENE_STREET, 1};
const bore_scanner lidar{BORE_SCANNER_LIDAR, 30000, 0.01};

// A scan in `xyz`, as a driver would give it.
bore_cloud scan_from(bore_pose world_from_sensor, uint64_t seed, std::vector<double> &xyz) {
  xyz.resize(3 * lidar.rays);
  const size_t count = bore_sim_scan(street, lidar, world_from_sensor, seed, xyz.data());
  return {bore_points_from_doubles(xyz.data(), count), BORE_VIEWPOINT_KNOWN, {0, 0, 0}};
}

int fail(const bore_reason &reason) {
  std::fprintf(stderr, "%s\n", reason.text);
  return 1;
}

}  // namespace

int main() {
  const std::unique_ptr<bore_workspace, decltype(&bore_workspace_destroy)> workspace(
      bore_workspace_create(), bore_workspace_destroy);
  bore_register_options options = bore_register_defaults();
  options.compute.workspace = workspace.get();

  std::vector<double> xyz;
  const bore_pose world_from_map = bore_sim_viewpoint(street, lidar.kind, 1);
  const bore_cloud first = scan_from(world_from_map, 0, xyz);
  bore_target *prepared = nullptr;
  bore_reason reason;
  if (bore_target_create(&first, &options, &prepared, &reason) != BORE_OK) return fail(reason);
  const std::unique_ptr<bore_target, decltype(&bore_target_destroy)> map(prepared,
                                                                         bore_target_destroy);

  bore_pose map_from_sensor = bore_pose_identity();
  options.init = &map_from_sensor;
  bore_pose world_from_sensor = world_from_map;
  for (unsigned step = 1; step <= 10; step++) {
    world_from_sensor.translation.x += 0.3;
    const bore_cloud scan = scan_from(world_from_sensor, step, xyz);
    bore_register_result result;
    if (bore_register_to(&scan, map.get(), &options, &result) != BORE_OK)
      return fail(result.reason);
    map_from_sensor = result.target_from_source;

    const bore_vec3 at = map_from_sensor.translation;
    std::printf("scan %2u: %.2f m from the start, give or take %.1f mm\n", step,
                std::hypot(at.x, at.y, at.z), 1e3 * result.uncertainty.position_sigma_m);
  }
}
