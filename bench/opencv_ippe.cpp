// Times cv::solvePnP on tags: opencv_ippe FILE. The file holds doubles: the side, the camera
// matrix, five distortion coefficients, and eight for each tag, in the order of IPPE_SQUARE. Prints
// the seconds that one tag takes with the faster of the two IPPE methods, and with its pose
// refined.
#include <algorithm>
#include <cstdio>
#include <fstream>
#include <opencv2/calib3d.hpp>
#include <vector>

#include "timing.h"

int main(int count, char **arguments) {
  if (count != 2) return 1;
  std::ifstream file(arguments[1], std::ios::binary);
  std::vector<double> values;
  for (double value = 0; file.read(reinterpret_cast<char *>(&value), sizeof value);) {
    values.push_back(value);
  }
  const size_t head = 15;
  if (values.size() < head + 8) return 1;
  const size_t tags = (values.size() - head) / 8;
  const double half = values[0] / 2;
  const cv::Mat matrix(3, 3, CV_64F, &values[1]), distortion(1, 5, CV_64F, &values[10]);
  const std::vector<cv::Point3d> square = {
      {-half, half, 0}, {half, half, 0}, {half, -half, 0}, {-half, -half, 0}};
  cv::setNumThreads(1);
  cv::Mat rotation, translation;
  double least_s[2] = {INFINITY, INFINITY};
  for (int repeat = 0; repeat < 12; repeat++) {
    const int method = repeat % 2 ? cv::SOLVEPNP_IPPE : cv::SOLVEPNP_IPPE_SQUARE;
    const bool refines = repeat >= 8;
    const double start_s = cpu_time_s();
    for (size_t tag = 0; tag < tags; tag++) {
      const cv::Mat corners(4, 1, CV_64FC2, &values[head + 8 * tag]);
      cv::solvePnP(square, corners, matrix, distortion, rotation, translation, false, method);
      if (refines) cv::solvePnPRefineLM(square, corners, matrix, distortion, rotation, translation);
    }
    least_s[refines] = std::min(least_s[refines], cpu_time_s() - start_s);
  }
  std::printf("%g %g\n", least_s[0] / static_cast<double>(tags),
              least_s[1] / static_cast<double>(tags));
  return 0;
}
