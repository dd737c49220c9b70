// pcl_descriptors fpfh|shot RADIUS IN OUT: what descriptors.c does, with PCL.
#include <pcl/features/fpfh.h>
#include <pcl/features/shot.h>
#include <pcl/point_types.h>

#include <cstring>
#include <string>

#include "mapped.h"
#include "timing.h"

template <template <typename...> class Estimator, typename Descriptor>
static double describe(double radius_m, mapped_floats in, mapped_floats out) {
  const auto points = pcl::make_shared<pcl::PointCloud<pcl::PointXYZ>>();
  const auto normals = pcl::make_shared<pcl::PointCloud<pcl::Normal>>();
  for (const float *row = in.values; row < in.values + in.count; row += 6) {
    points->emplace_back(row[0], row[1], row[2]);
    normals->emplace_back(row[3], row[4], row[5]);
  }
  pcl::PointCloud<Descriptor> descriptors;
  double best_s = INFINITY;
  for (int repeat = 0; repeat < 3; repeat++) {
    const double start_s = cpu_time_s();
    Estimator<pcl::PointXYZ, pcl::Normal, Descriptor> estimator;
    estimator.setInputCloud(points);
    estimator.setInputNormals(normals);
    estimator.setRadiusSearch(radius_m);
    estimator.compute(descriptors);
    best_s = std::min(best_s, cpu_time_s() - start_s);
  }
  const size_t size = out.count / points->size();
  for (size_t i = 0; i < points->size(); i++) {
    std::memcpy(out.values + i * size, &descriptors[i], size * sizeof(float));
  }
  return best_s;
}

int main(int count, char **arguments) {
  if (count != 5) return EXIT_FAILURE;
  pcl::console::setVerbosityLevel(pcl::console::L_ALWAYS);  // It warns of every lonely point.
  const auto run = std::string(arguments[1]) == "shot"
                       ? describe<pcl::SHOTEstimation, pcl::SHOT352>
                       : describe<pcl::FPFHEstimation, pcl::FPFHSignature33>;
  printf("%g\n", run(std::stod(arguments[2]), map_floats(arguments[3]), map_floats(arguments[4])));
  return EXIT_SUCCESS;
}
