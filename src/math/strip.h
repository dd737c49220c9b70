// Factors an envelope's border a strip of rows at a time, with those rows across the vector lanes.
#ifndef BORE_MATH_STRIP_H
#define BORE_MATH_STRIP_H

#include "math/envelope.h"

enum { BORE_STRIP_ROWS = BORE_MAX_LANES / 2 };

// Factors the strip that starts at row `top`, once all above it is factored. `scratch` is aligned,
// and has BORE_STRIP_ROWS values for each column and for as many more. False if a pivot is not
// positive.
BORE_DECLARE_KERNEL(bool, bore_factor_strip,
                    (const bore_envelope *shape, double *matrix, size_t top, void *scratch));

#endif
