// Checks the operations of base/lanes.h against scalar code.
#ifndef BORE_TESTS_LANES_CHECK_H
#define BORE_TESTS_LANES_CHECK_H

#include "base/simd.h"

// Each array holds BORE_MAX_LANES whole numbers. Returns the number of lanes.
BORE_DECLARE_KERNEL(int, check_lanes, (const float *a, const float *b));

#endif
