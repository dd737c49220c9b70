// opencv_plates CORNERS.csv CAMERA.yaml: prints the CPU seconds of one cv::solvePnP with IPPE.
#include <algorithm>
#include <opencv2/calib3d.hpp>

#include "plates.h"
#include "timing.h"

int main(int argc, char **argv) {
  const timed_plates input = read_timed_plates(argc, argv);
  const bore_camera &lens = input.camera;
  const bore_track_table &table = input.list.table;
  const cv::Matx33d matrix(lens.fx, 0, lens.cx, 0, lens.fy, lens.cy, 0, 0, 1);
  const std::vector<double> distortion(lens.distortion, lens.distortion + lens.distortion_count);
  const double x = 0.135 / 2, y = 0.055 / 2;
  const std::vector<cv::Point3d> plate = {{-x, -y, 0}, {-x, y, 0}, {x, y, 0}, {x, -y, 0}};
  std::vector<cv::Point2d> pixels(4);
  cv::Vec3d rotation, translation;
  double best_s = INFINITY;
  for (int repeat = 0; repeat < 5; repeat++) {
    const double start_s = cpu_time_s();
    for (size_t row = 0; row < table.count; row++) {
      const bore_vec2 *corners = table.detections[row].corners;
      for (size_t c = 0; c < 4; c++) pixels[c] = {corners[c].x, corners[c].y};
      cv::solvePnP(plate, pixels, matrix, distortion, rotation, translation, false,
                   cv::SOLVEPNP_IPPE);
    }
    best_s = std::min(best_s, (cpu_time_s() - start_s) / static_cast<double>(table.count));
  }
  printf("%g\n", best_s);
}
