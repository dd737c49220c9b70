// Prints the seconds that OpenCV takes to project a point, with no Jacobian.
// Arguments: pinhole|kannala-brandt COUNT FOCAL CX CY DISTORTION...
#include <cstdio>
#include <opencv2/calib3d.hpp>
#include <string>
#include <vector>

#include "timing.h"

int main(int count, char **arguments) {
  if (count < 7) return 2;
  cv::setNumThreads(1);
  std::vector<double> numbers;
  for (int i = 3; i < count; i++) numbers.push_back(std::stod(arguments[i]));
  const cv::Matx33d matrix(numbers[0], 0, numbers[1], 0, numbers[0], numbers[2], 0, 0, 1);
  const std::vector<double> distortion(numbers.begin() + 3, numbers.end());

  cv::Mat points(std::stoi(arguments[2]), 1, CV_64FC3), pixels;
  cv::randu(points, cv::Scalar(-0.8, -0.6, 1), cv::Scalar(0.8, 0.6, 1.1));
  const cv::Vec3d still(0, 0, 0);
  double best_s = 1e9;
  for (int repeat = 0; repeat < 15; repeat++) {
    const double start_s = cpu_time_s();
    if (std::string(arguments[1]) == "pinhole") {
      cv::projectPoints(points, still, still, matrix, distortion, pixels);
    } else {
      cv::fisheye::projectPoints(points, pixels, still, still, matrix, distortion);
    }
    best_s = std::min(best_s, cpu_time_s() - start_s);
  }
  std::printf("%g\n", best_s / points.rows);
}
