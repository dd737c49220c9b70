// descriptors fpfh|shot RADIUS IN OUT SIMD: describes the float rows of point and normal in IN,
// writes the descriptors to OUT, and prints the least CPU seconds, or nan if the CPU lacks SIMD.
#include <boresight/cloud.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "mapped.h"
#include "timing.h"

enum { REPEATS = 5 };

int main(int count, char **arguments) {
  if (count != 6) return EXIT_FAILURE;
  const bore_features kind = strcmp(arguments[1], "shot") ? BORE_FEATURES_FPFH : BORE_FEATURES_SHOT;
  const double radius_m = strtod(arguments[2], NULL);
  const mapped_floats in = map_floats(arguments[3]), out = map_floats(arguments[4]);
  bore_points points = bore_points_from_floats(in.values, in.count / 6);
  points.point_stride = 6 * sizeof(float);
  bore_points normals = points;
  normals.data = in.values + 3;

  bore_compute compute = {0};
  while (bore_simd_name(compute.simd) && strcmp(bore_simd_name(compute.simd), arguments[5]) != 0) {
    compute.simd++;
  }
  double best_s = NAN;
  for (int repeat = 0; repeat < REPEATS && bore_simd_supported(compute.simd); repeat++) {
    bore_reason reason;
    const double start_s = cpu_time_s();
    if (bore_cloud_describe(points, normals, kind, radius_m, &compute, out.values, &reason)) {
      fprintf(stderr, "%s\n", reason.text);
      return EXIT_FAILURE;
    }
    best_s = fmin(best_s, cpu_time_s() - start_s);
  }
  printf("%g\n", best_s);
  return EXIT_SUCCESS;
}
