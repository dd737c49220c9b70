// The Jacobian of one snapshot's residuals, with the corners across the vector lanes.
#ifndef BORE_CALIB_CAMERAS_COLUMNS_H
#define BORE_CALIB_CAMERAS_COLUMNS_H

#include "base/simd.h"
#include "base/sizes.h"
#include "calib/cameras/bundle.h"

enum { BORE_MAX_COLUMNS = 6 + BORE_BENDS + BORE_MAX_INTRINSICS + 6 + 1 };

typedef struct {
  const bore_snapshot *snapshot;
  const bore_pattern *pattern;
  const bore_vec3 *points_m;
  const bore_camera *lens;
  bore_pose camera_from_pattern;
  double noise_px;  // The unit of the residuals.
  bool is_robust;   // Then a residual of several units pulls no harder as it grows.

  // The columns are the board's motion in its own frame, then those of these that are asked for,
  // and last the residuals themselves.
  bool with_bends;
  const bore_unknowns *unknowns;
  const bore_pose *camera_from_rig;  // For its motion, as in bore_pose_uncertainty. Or NULL.
} bore_column_job;

// A column has this many values for the kept corners' x, padded with zeros, and as many for y.
static inline size_t bore_half_column(size_t corners) {
  return bore_round_up(corners, BORE_MAX_LANES / 2);
}

// Returns the cost.
BORE_DECLARE_KERNEL(double, bore_write_columns, (const bore_column_job *job, double *columns));

// To three entries of rows[i] for each corner, from three times its id, adds the products of the
// first three columns with column `first + i`. It may add zero to the entry after those.
BORE_DECLARE_KERNEL(void, bore_add_point_products,
                    (const bore_snapshot *snapshot, const double *columns, size_t first,
                     double *const *rows, size_t count));

#endif
