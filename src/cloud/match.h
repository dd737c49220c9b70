// Finds each descriptor's nearest among others. In so many dimensions a tree prunes little, so this
// compares every pair, as a matrix product. Callers bound the queries, which keeps it linear.
#ifndef BORE_CLOUD_MATCH_H
#define BORE_CLOUD_MATCH_H

#include <boresight/cloud.h>

#include "base/simd.h"
#include "base/work.h"

typedef struct {
  const float *rows;
  size_t count, size;  // Rows, and values in each: at most BORE_SHOT_SIZE.
} bore_descriptors;

// For each of the `count` rows of `queries` that `chosen` names, writes the nearest candidate.
bool bore_match_descriptors(bore_work *work, bore_descriptors queries, const uint32_t *chosen,
                            size_t count, bore_descriptors candidates, uint32_t *nearest);

typedef struct {
  bore_descriptors queries, candidates;
  const uint32_t *chosen;
  const float *half_squares;  // Half of each candidate's square length.
  uint32_t *nearest;
} bore_match_job;

BORE_DECLARE_KERNEL(void, bore_match_queries, (void *job, bore_chunk queries));

#endif
