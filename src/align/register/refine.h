// Takes a pose that is about right to the best one nearby, and says what holds it there.
#ifndef BORE_ALIGN_REGISTER_REFINE_H
#define BORE_ALIGN_REGISTER_REFINE_H

#include "align/register/evidence.h"
#include "align/register/job.h"
#include "solve/uncertainty.h"

typedef struct {
  bore_pose target_from_source;
  bore_evidence evidence;
  double detail;     // The share of the contact that lies beyond its three largest planes.
  double looseness;  // The pairs' scatter, over what sliding the weakest way by one scale adds.
  double stray;  // With no guess and little grip: the share of pairs that are parallel yet apart.
  bool is_at_guess;  // Or at the identity, if there is no guess.
  bore_directions directions;
  bore_mat6 covariance;  // About the directions' pivot.
} bore_fit;

// Improves a pose that may be far off, on the coarse levels of both scans.
bool bore_approach(bore_work *work, const bore_job *job, bore_pose *target_from_source);

// Improves a pose on the finest level, and holds it at the guess along any free direction.
bool bore_refine(bore_work *work, const bore_job *job, bore_pose start, bore_fit *fit);

#endif
