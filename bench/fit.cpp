// Times the fit of paired points beside Eigen's umeyama, both in double precision.
// Prints one line for each case: its name, our seconds, Eigen's, and the poses' largest difference.
#include <boresight/align.h>

#include <Eigen/Geometry>
#include <algorithm>
#include <cstdio>
#include <vector>

#include "timing.h"

namespace {

// The least time of one call, over several passes through the sets.
template <typename Call>
double seconds_each(size_t sets, Call call) {
  double best = INFINITY;
  for (int pass = 0; pass < 15; pass++) {
    const double start = cpu_time_s();
    for (size_t i = 0; i < sets; i++) call(i);
    best = std::min(best, (cpu_time_s() - start) / static_cast<double>(sets));
  }
  return best;
}

// Each set has a pose of its own, so that neither side gains from predicted branches.
template <typename Points>
void compare(const char *name, Eigen::Index count, size_t sets, bool with_verdict) {
  std::vector<Points> sources, targets;
  for (size_t i = 0; i < sets; i++) {
    sources.push_back(Points::Random(3, count));
    const Points turned = Eigen::Quaterniond::UnitRandom().toRotationMatrix() * sources[i];
    const Eigen::Vector3d shift = Eigen::Vector3d::Random();
    targets.push_back((turned + 0.01 * Points::Random(3, count)).colwise() + shift);
  }
  std::vector<bore_pose> ours(sets);
  const double our_s = seconds_each(sets, [&](size_t i) {
    const bore_points source = bore_points_from_doubles(sources[i].data(), count);
    const bore_points target = bore_points_from_doubles(targets[i].data(), count);
    if (with_verdict) {
      bore_align_result result;
      bore_align(source, target, nullptr, &result);
      ours[i] = result.target_from_source;
    } else {
      bore_fit_result result;
      bore_fit(source, target, nullptr, &result);
      ours[i] = result.target_from_source;
    }
  });
  std::vector<Eigen::Matrix4d> theirs(sets);
  const double their_s = seconds_each(
      sets, [&](size_t i) { theirs[i] = Eigen::umeyama(sources[i], targets[i], false); });

  double difference = 0;
  for (size_t i = 0; i < sets; i++) {
    Eigen::Matrix<double, 4, 4, Eigen::RowMajor> matrix;
    bore_pose_to_matrix(ours[i], matrix.data());
    difference = std::max(difference, (matrix - theirs[i]).cwiseAbs().maxCoeff());
  }
  std::printf("%s %g %g %g\n", name, our_s, their_s, difference);
}

}  // namespace

int main() {
  compare<Eigen::Matrix3Xd>("four", 4, 2000, false);
  compare<Eigen::Matrix<double, 3, 4>>("four_fixed", 4, 2000, false);
  compare<Eigen::Matrix3Xd>("million", 1000000, 1, false);
  compare<Eigen::Matrix3Xd>("fifteen_judged", 15, 1000, true);
}
