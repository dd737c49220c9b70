// Quick tests of whether a consensus needs a search.
#ifndef BORE_ALIGN_PAIRED_UNIFORM_H
#define BORE_ALIGN_PAIRED_UNIFORM_H

#include "align/paired/consensus.h"

// Whether the fit leaves so little of the target unexplained that it is no accident.
bool bore_is_no_accident(const bore_rows *rows, const bore_consensus *consensus);

// Whether one noise seems to explain every inlier.
bool bore_is_uniform(const bore_rows *rows, const bore_consensus *consensus);

// Whether that noise is also too small to hide anything.
bool bore_is_clean(const bore_rows *rows, const bore_consensus *consensus);

#endif
