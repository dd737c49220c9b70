// How sure a fit is, also when its loops are few or their errors last from one to the next.
#ifndef BORE_CALIB_MOUNT_COVARIANCE_H
#define BORE_CALIB_MOUNT_COVARIANCE_H

#include "calib/mount/fit.h"

enum { BORE_MOUNT_BLOCKS = 12, BORE_MOUNT_CHAINS = 12 };

// The normal equations of runs of consecutive loops, and of all.
typedef struct {
  bore_mount_sums blocks[BORE_MOUNT_BLOCKS], all;
  size_t block_count;

  // A chain holds motions that start where others of it end. These are its gradients in each block.
  double links[BORE_MOUNT_BLOCKS][BORE_MOUNT_CHAINS][BORE_STEP_SIZE];
  size_t chain_count;  // 0 if there would be too few.
} bore_mount_evidence;

void bore_mount_gather_evidence(const bore_loops *loops, const bore_mount_fit *fit,
                                bore_mount_evidence *evidence);

typedef struct {
  bore_mat6 mount;                // Zero along the free directions.
  double sigmas[BORE_STEP_SIZE];  // Of each part of the state by itself; 0 if it is held.
  double step[BORE_STEP_SIZE];    // What the loops alone still ask of the state.
  double lasting_loops;           // For about how many loops an error lasts; 1 or more.
} bore_mount_covariance;

bore_mount_covariance bore_mount_covariance_of(const bore_loops *loops, const bore_mount_fit *fit,
                                               const bore_mount_evidence *evidence);

#endif
