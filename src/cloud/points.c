#include "cloud/points.h"

bore_points bore_points_from_doubles(const double *xyz, size_t count) {
  return (bore_points){xyz, count, BORE_FLOAT64, 3 * sizeof *xyz, sizeof *xyz};
}

bore_points bore_points_from_floats(const float *xyz, size_t count) {
  return (bore_points){xyz, count, BORE_FLOAT32, 3 * sizeof *xyz, sizeof *xyz};
}
