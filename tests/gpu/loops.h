// What a test can see and do in the GPU of loops.cpp.
#ifndef BORE_TESTS_GPU_LOOPS_H
#define BORE_TESTS_GPU_LOOPS_H

#include <boresight/base.h>

BORE_BEGIN_API

// Allocations and copies are counted, and the one with the failing number fails.
extern size_t loops_calls, loops_failing_call, loops_blocks_held;

BORE_END_API

#endif
