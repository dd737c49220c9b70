// The graph of agreement among matches, as one set of bits for each match.
#ifndef BORE_ALIGN_GRAPH_BITS_H
#define BORE_ALIGN_GRAPH_BITS_H

#include "align/graph.h"

typedef struct {
  size_t words;  // In each set. A whole number of the widest vectors.
  uint64_t *rows;
} bore_graph;

static inline uint64_t *bore_graph_row(const bore_graph *graph, size_t match) {
  return graph->rows + match * graph->words;
}

// Writes the edges among the 64 matches of `block`, and both ways between them and later matches.
BORE_DECLARE_KERNEL(void, bore_graph_connect,
                    (const bore_graph *graph, const bore_matches *matches,
                     const bore_graph_options *options, size_t block));

// Lists at most `limit` members of a set, evenly spread, and how many neighbours each has in the
// set. Returns how many it listed, and writes the set's size.
BORE_DECLARE_KERNEL(size_t, bore_graph_survey,
                    (const bore_graph *graph, const uint64_t *set, size_t limit, uint32_t *members,
                     uint32_t *shared, size_t *size));

// Keeps only the neighbours of `match` in a set, and counts them.
BORE_DECLARE_KERNEL(size_t, bore_graph_narrow,
                    (const bore_graph *graph, uint64_t *set, size_t match));

#endif
