// Finds the pose with no guess: proposes poses from local shapes, then fits and weighs each.
#ifndef BORE_ALIGN_REGISTER_SEARCH_H
#define BORE_ALIGN_REGISTER_SEARCH_H

#include "align/register/job.h"

typedef enum {
  BORE_SEARCH_QUICK,
  BORE_SEARCH_THOROUGH,  // Finer shapes and more matches, in about three times as long.
} bore_search_effort;

typedef struct {
  bore_pose target_from_source;
  double score;  // The evidence's, and higher for a tighter fit. Only its ratio to another means
                 // anything.
} bore_candidate;

typedef struct {
  bore_candidate best;
  bore_candidate
      rival;  // The best pose that is far from that one. Its score is 0 if there is none.
} bore_found;

bool bore_search_poses(bore_work *work, const bore_job *job, bore_search_effort effort,
                       bore_found *found);

// Fits two poses roughly, and writes the one with the better evidence.
bool bore_choose_pose(bore_work *work, const bore_job *job, bore_pose a, bore_pose b,
                      bore_pose *better);

#endif
