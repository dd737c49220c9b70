// Searches a sample of the rows for the pose with the most evidence.
#ifndef BORE_ALIGN_PAIRED_PROPOSE_H
#define BORE_ALIGN_PAIRED_PROPOSE_H

#include "align/paired/consensus.h"
#include "align/paired/evidence.h"

typedef struct {
  bool among_outliers;  // Of the consensus, and not among its inliers.
  size_t sample_size;
  bool loosely;    // Admit larger errors, at a higher cost.
  double noise_m;  // If positive, look for a subset that is tighter than this noise would give.
  double max_radius_m;  // If positive, no row further than this counts.
} bore_proposal_request;

// The hypothesis is in the units of the rows. Its evidence is -INFINITY if there is none.
bool bore_propose(bore_work *work, const bore_rows *rows, const bore_consensus *consensus,
                  bore_proposal_request request, bore_hypothesis *best);

#endif
