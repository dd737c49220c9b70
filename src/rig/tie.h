// A pose with its covariance, and how both pass along a chain.
#ifndef BORE_RIG_TIE_H
#define BORE_RIG_TIE_H

#include <boresight/rig.h>

typedef struct {
  bore_pose a_from_b;
  bore_mat6 covariance;
  bool is_unmeasured;
} bore_tie;

// A covariance that is NULL or zero was not measured.
bore_tie bore_tie_from(bore_pose a_from_b, const bore_mat6 *covariance);

bore_tie bore_tie_reversed(bore_tie link);

// Takes the errors of the two as independent.
bore_tie bore_tie_chained(bore_tie first, bore_tie second);

#endif
