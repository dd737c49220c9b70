// Two ways in which a search finds a convincing pose that is wrong. Both overwrite `spare`.
#ifndef BORE_ALIGN_PAIRED_DOUBTS_H
#define BORE_ALIGN_PAIRED_DOUBTS_H

#include "align/paired/consensus.h"
#include "align/paired/evidence.h"

// Finds whether the outliers agree on another pose nearly as well as the inliers do on theirs.
bool bore_find_rival(bore_work *work, const bore_rows *rows, const bore_consensus *consensus,
                     bore_consensus *spare, bool *has_rival);

// Right rows on a line leave a turn free, and the search spends it on catching wrong rows, which
// then seem to fix it. True if chance explains the rows off the line; `spare` then lacks them.
bool bore_drop_lucky_rows(bore_work *work, const bore_rows *rows, const bore_hypothesis *origin,
                          const bore_consensus *consensus, bore_consensus *spare);

#endif
