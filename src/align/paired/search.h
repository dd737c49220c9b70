// Finds the right rows among wrong ones.
#ifndef BORE_ALIGN_PAIRED_SEARCH_H
#define BORE_ALIGN_PAIRED_SEARCH_H

#include "align/paired/consensus.h"

typedef enum {
  BORE_SEARCH_FOUND,
  BORE_SEARCH_CHANCE,     // Chance explains every pose. The consensus still holds every row.
  BORE_SEARCH_AMBIGUOUS,  // Other rows agree nearly as well on another pose.
} bore_search_outcome;

// Replaces a consensus of every row with the best one.
bool bore_search(bore_work *work, const bore_rows *rows, bore_consensus *consensus,
                 bore_search_outcome *outcome);

#endif
