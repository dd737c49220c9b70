// The nearest neighbours of the caller's own points.
#ifndef BORE_CLOUD_NEIGHBOURS_H
#define BORE_CLOUD_NEIGHBOURS_H

#include <boresight/cloud.h>

#include "cloud/tree.h"

typedef struct {
  const bore_points *points, *queries;
  bore_tree point_tree, query_tree;  // With one origin. The second only groups the queries.
  double max_distance_m;
  bore_neighbours found;  // Starts as BORE_NO_NEIGHBOUR at an infinite distance.
} bore_neighbours_job;

// Fills the rows of the queries in a range of their tree's leaves.
BORE_DECLARE_KERNEL(void, bore_list_neighbours, (void *job, bore_chunk leaves));

#endif
