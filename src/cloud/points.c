#include "cloud/points.h"

#include "base/status.h"

bore_points bore_points_from_doubles(const double *xyz, size_t count) {
  return (bore_points){xyz, count, BORE_FLOAT64, 3 * sizeof *xyz, sizeof *xyz};
}

bore_points bore_points_from_floats(const float *xyz, size_t count) {
  return (bore_points){xyz, count, BORE_FLOAT32, 3 * sizeof *xyz, sizeof *xyz};
}

bore_status bore_check_points(const bore_points *points, const char *name, bore_reason *reason) {
  const size_t most = 2000000000;
  if (points->count > 0 && !points->data) {
    return bore_fail(reason, BORE_BAD_INPUT, "%s has a count but no data", name);
  }
  if (points->count > most) {
    return bore_fail(reason, BORE_BAD_INPUT, "%s has %zu points, past the limit of %zu; split it",
                     name, points->count, most);
  }
  return BORE_OK;
}

bore_status bore_check_length(double length_m, const char *name, bore_reason *reason) {
  if (length_m >= 1e-9 && length_m <= 1e9) return BORE_OK;
  return bore_fail(reason, BORE_BAD_INPUT, "%s is %g m; it must lie between 1e-9 and 1e9", name,
                   length_m);
}
