// ceres_window CORNERS.csv CAMERA.yaml: the window's problem in Ceres, started from IPPE's yaw.
// Prints the CPU seconds of all rows, and then each row's yaw. IPPE and the lens are not timed.
#include <ceres/ceres.h>

#include <algorithm>
#include <vector>

#include "plates.h"
#include "timing.h"

namespace {

// One corner of one frame, in the camera's frame: the plate's middle, and its arm's three parts.
struct Corner {
  Eigen::Vector3d fixed, by_cosine, by_sine;
  Eigen::Vector2d seen, focal;

  template <typename T>
  bool operator()(const T *yaw, T *residuals) const {
    const T cosine = cos(*yaw), sine = sin(*yaw);
    T point[3];
    for (int i = 0; i < 3; i++) point[i] = fixed[i] + by_cosine[i] * cosine + by_sine[i] * sine;
    for (int i = 0; i < 2; i++) residuals[i] = focal[i] * (point[i] / point[2] - seen[i]);
    return true;
  }
};

struct Window {
  std::vector<Corner> corners;  // The newest first.
  double heading_rad, start_rad;
};

std::vector<bore_track_row> track(const timed_plates &input, bore_track_method method) {
  bore_track_options options = bore_track_defaults();
  options.method = method;
  std::vector<bore_track_row> rows(input.list.table.count);
  bore_track_result result;
  if (bore_track(&input.camera, &input.list.table, &options, nullptr, rows.data(), &result) !=
      BORE_OK)
    exit(EXIT_FAILURE);
  return rows;
}

Window window_of(const timed_plates &input, size_t row, const bore_track_row &ippe) {
  const bore_plate_detection &detection = input.list.table.detections[row];
  const bore_plate_shape shape = bore_track_defaults().shapes[detection.type];
  // The rows of world_from_camera are the columns of camera_from_world.
  const Eigen::Matrix3d turn(&input.list.table.world_from_gimbal[row].rotation.m[0][0]);
  Window window;
  window.heading_rad = atan2(turn(2, 1), turn(2, 0));
  window.start_rad = ippe.yaw_rad;
  for (size_t c = 0; c < 4; c++) {
    const double left = (c < 2 ? 0.5 : -0.5) * shape.width_m;
    const double along = (c % 3 != 0 ? 0.5 : -0.5) * shape.height_m;
    const double inward = along * sin(shape.tilt_rad), up = along * cos(shape.tilt_rad);
    bore_vec2 seen;
    bore_camera_undistort(&input.camera, detection.corners[c], &seen);
    const bore_vec3 middle = ippe.position_m;
    window.corners.push_back({turn * Eigen::Vector3d(middle.x, middle.y, middle.z + up),
                              turn * Eigen::Vector3d(inward, left, 0),
                              turn * Eigen::Vector3d(-left, inward, 0),
                              {seen.x, seen.y},
                              {input.camera.fx, input.camera.fy}});
  }
  return window;
}

// The same windows as ours.
std::vector<Window> windows_of(const timed_plates &input) {
  const std::vector<bore_track_row> ippe = track(input, BORE_TRACK_IPPE);
  const std::vector<bore_track_row> ours = track(input, BORE_TRACK_WINDOW);
  std::vector<Window> windows;
  for (size_t row = 0; row < ours.size(); row++) {
    Window window = window_of(input, row, ippe[row]);
    if (ours[row].frames_seen > 1) {
      size_t before = row - 1;
      while (ours[before].track != ours[row].track) before--;
      const std::vector<Corner> &older = windows[before].corners;
      const size_t kept =
          std::min(older.size(), 4 * static_cast<size_t>(ours[row].frames_seen - 1));
      std::copy_n(older.begin(), kept, std::back_inserter(window.corners));
    }
    windows.push_back(window);
  }
  return windows;
}

double solve(const Window &window, const bore_window_options &tuning) {
  const double limit = tuning.yaw_limit_rad;
  double yaw =
      window.heading_rad +
      std::clamp(remainder(window.start_rad - window.heading_rad, 2 * M_PI), -limit, limit);
  ceres::Problem problem;
  auto *loss = new ceres::CauchyLoss(tuning.yaw_cauchy_px);
  for (const Corner &corner : window.corners) {
    problem.AddResidualBlock(new ceres::AutoDiffCostFunction<Corner, 2, 1>(new Corner(corner)),
                             loss, &yaw);
  }
  problem.SetParameterLowerBound(&yaw, 0, window.heading_rad - limit);
  problem.SetParameterUpperBound(&yaw, 0, window.heading_rad + limit);
  ceres::Solver::Options options;
  options.linear_solver_type = ceres::DENSE_QR;
  options.function_tolerance = options.parameter_tolerance = 1e-6;
  options.logging_type = ceres::SILENT;
  ceres::Solver::Summary summary;
  ceres::Solve(options, &problem, &summary);
  return yaw;
}

}  // namespace

int main(int argc, char **argv) {
  const std::vector<Window> windows = windows_of(read_timed_plates(argc, argv));
  const bore_window_options tuning = bore_track_defaults().window;
  std::vector<double> yaws(windows.size());
  double best_s = INFINITY;
  for (int repeat = 0; repeat < 3; repeat++) {
    const double start_s = cpu_time_s();
    for (size_t row = 0; row < windows.size(); row++) yaws[row] = solve(windows[row], tuning);
    best_s = std::min(best_s, cpu_time_s() - start_s);
  }
  printf("%g\n", best_s);
  for (const double yaw : yaws) printf("%.9g\n", yaw);
}
