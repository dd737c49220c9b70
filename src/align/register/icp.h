// Iterative closest point: pairs the points, moves the source to fit the pairs, and repeats.
#ifndef BORE_ALIGN_REGISTER_ICP_H
#define BORE_ALIGN_REGISTER_ICP_H

#include "align/register/pairing.h"
#include "solve/uncertainty.h"

typedef struct {
  double reach_m;    // Points further apart are no pair.
  double scale_m;    // Pairs further apart count less and less.
  double settled_m;  // A round that moves the points less than this is the last.
  int max_rounds;
  const bore_directions *held;  // NULL, or the free directions along which the pose must not move.
} bore_icp_stage;

// Improves the pose, and leaves the last pairs in `pairing`.
bool bore_icp(bore_work *work, bore_pairing *pairing, bore_icp_stage stage,
              bore_pose *target_from_source);

// The same by GICP, for a caller that does not need the pairs.
bool bore_icp_probes(bore_work *work, bore_probes source, const bore_surface *target,
                     bore_icp_stage stage, bore_pose *target_from_source);

#endif
