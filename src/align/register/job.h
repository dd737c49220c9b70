// Two scans, and how to align them. Every length that later steps use comes from here.
#ifndef BORE_ALIGN_REGISTER_JOB_H
#define BORE_ALIGN_REGISTER_JOB_H

#include <boresight/register.h>

#include "align/register/scan.h"

typedef struct {
  const bore_scan *source, *target;
  bool has_guess;
  bore_pose guess;  // The user's, or the identity.
  bore_register_method method;
  bore_features features;
  double spacing_m;  // Of the sparser scan.
  double reach_m;    // Of the last stage.
  double scale_m;    // The voxel size of the scans' outlines, at which poses are weighed.
} bore_job;

bore_job bore_job_for(const bore_scan *source, const bore_scan *target,
                      const bore_register_options *options);

// How far apart two poses put the source's points, as a root mean square.
double bore_poses_apart_m(const bore_job *job, bore_pose a, bore_pose b);

// Whether two poses are one answer, differently converged.
bool bore_same_pose(const bore_job *job, bore_pose a, bore_pose b);

#endif
