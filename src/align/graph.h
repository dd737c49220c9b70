// Finds the right matches among mostly wrong ones. A rigid motion keeps lengths and angles, so the
// right matches all agree with each other: they form a clique in the graph of agreement.
#ifndef BORE_ALIGN_GRAPH_H
#define BORE_ALIGN_GRAPH_H

#include "align/matches.h"

enum { BORE_MAX_CLIQUE = 64 };  // More members would only repeat the pose.

typedef struct {
  // Two matches agree if the lengths between their points differ by less than this. Points that
  // are nearer to each other than this say nothing about the pose, and do not agree.
  float length_tolerance;
  // With normals, the cosines among the two normals and the joining line must also agree.
  float cosine_tolerance;
  bool unsigned_normals;  // Any normal may point the wrong way.
  float inlier_distance;  // A match supports a pose that brings it this near.
  size_t max_cliques;
} bore_graph_options;

typedef struct {
  bore_pose target_from_source;  // Fitted to the members, then to the matches that support that.
  size_t support;
  size_t size;  // At least 3.
  uint32_t members[BORE_MAX_CLIQUE];
} bore_clique;

// Writes up to `max_cliques` cliques with distinct poses, the best supported first. Time and memory
// grow with the square of the matches: 12,000 take 18 MB, which is given back.
bool bore_find_cliques(bore_work *work, const bore_matches *matches,
                       const bore_graph_options *options, bore_clique *cliques, size_t *count);

#endif
