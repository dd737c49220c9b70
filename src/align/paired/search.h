// Finds the right rows among wrong ones.
#ifndef BORE_ALIGN_PAIRED_SEARCH_H
#define BORE_ALIGN_PAIRED_SEARCH_H

#include "align/paired/consensus.h"

// Whether a fit to every row leaves so little of the target unexplained that it is no accident.
bool bore_explains_all(const bore_rows *rows, const bore_consensus *all);

// Whether a fit to every row leaves no reason to search.
bool bore_is_clean(const bore_rows *rows, const bore_consensus *all);

// Replaces a consensus of every row with the best one. If chance explains every pose, `found` is
// false and the consensus is left alone.
bool bore_search(bore_work *work, const bore_rows *rows, bore_consensus *consensus, bool *found);

// Counts the distinct outliers that agree on some other pose, if they may be nearly as many as the
// inliers.
bool bore_count_rivals(bore_work *work, const bore_rows *rows, const bore_consensus *consensus,
                       size_t *rivals);

#endif
