// From a start to the result: the fit, what it leaves free, and how sure the rest is.
#ifndef BORE_CALIB_MOUNT_ESTIMATE_H
#define BORE_CALIB_MOUNT_ESTIMATE_H

#include "calib/mount/freedom.h"
#include "calib/mount/job.h"

typedef struct {
  bore_pairing pairing;
  bore_loops loops;
  size_t most_loops;  // For bore_pair_loops(), as the offset moves.
  bore_mount_fit fit;
  bore_stand_ins stand_ins;
  bool *is_outlier;  // For each loop.
  bool shows_scale;
  double better_scale_sigma;
  bore_mat6 covariance;  // Of the mount, without the free directions.
} bore_mount_estimate;

// Takes the pairing and its loops, and fills in the rest, and the result but for its reason and
// residuals. False if the work was cut short.
bool bore_estimate_mount(const bore_mount_job *job, const bore_mount_trial *trial,
                         bore_mount_estimate *estimate, bore_mount_result *result);

// Counts and sums the residuals, and lists them unless `residuals` is NULL.
void bore_list_residuals(const bore_mount_estimate *estimate, bore_mount_residual *residuals,
                         bore_mount_result *result);

#endif
