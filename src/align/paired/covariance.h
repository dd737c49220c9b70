// How sure the fit of a consensus is.
#ifndef BORE_ALIGN_PAIRED_COVARIANCE_H
#define BORE_ALIGN_PAIRED_COVARIANCE_H

#include "align/paired/consensus.h"

// Also writes the sigma of the scale, or 0 if none was fitted. The consensus has an inlier.
bore_pose_uncertainty bore_consensus_uncertainty(const bore_rows *rows,
                                                 const bore_consensus *consensus,
                                                 double *scale_sigma);

// About the worst axis; INFINITY if one is free.
double bore_rotation_sigma_rad(const bore_rows *rows, const bore_consensus *consensus);

#endif
