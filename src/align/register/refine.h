// Takes a pose that is about right to the best one nearby, and says what holds it there.
#ifndef BORE_ALIGN_REGISTER_REFINE_H
#define BORE_ALIGN_REGISTER_REFINE_H

#include "align/register/evidence.h"
#include "solve/uncertainty.h"

// Two scans, and how to align them.
typedef struct {
  const bore_scan *source, *target;
  bore_pose guess;  // The user's, or the identity.
  bore_register_method method;
  bore_features features;
  double spacing_m;  // Of the sparser scan.
  double reach_m;    // Of the last stage.
  double scale_m;    // The voxel size of the scans' outlines, at which poses are weighed.
} bore_job;

bore_job bore_job_for(const bore_scan *source, const bore_scan *target,
                      const bore_register_options *options);

typedef struct {
  bore_pose target_from_source;
  bore_evidence evidence;
  bore_directions directions;
  bore_mat6 covariance;  // About the directions' pivot.
} bore_fit;

// Improves a pose that may be far off, on the coarse levels of both scans.
bool bore_approach(bore_work *work, const bore_job *job, bore_pose *target_from_source);

// Improves a pose on the finest level, and holds it at the guess along any free direction.
bool bore_refine(bore_work *work, const bore_job *job, bore_pose start, bore_fit *fit);

#endif
