// The CPU's own kernels, compiled for one thread. Everything that they declare `inline` becomes a
// function of the GPU too, so the system's headers, which must not, come first.
#pragma once

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#ifdef __CUDACC__
#define inline __host__ __device__ inline
#define BORE_EITHER_SIDE static __host__ __device__
#else
#define BORE_EITHER_SIDE static
#endif
#ifdef __CUDA_ARCH__
#define __builtin_ctz(bits) (__ffs(bits) - 1)
#endif

#include "cuda/lane.cuh"

extern "C" {
#include "align/device.h"
#include "align/register/pair_terms.h"
#include "base/status.h"
#include "cloud/grid.h"
#include "cloud/points.h"
#include "cloud/smooth.h"
#include "cloud/split.h"
#include "cloud/walk.h"
}

#undef BORE_DEFINE_KERNEL
#define BORE_DEFINE_KERNEL(name) inline name

namespace in_thread {
#include "align/fit.simd.c"
#include "align/register/pairing.simd.c"
#include "cloud/normals.simd.c"
#include "cloud/smooth.simd.c"
}  // namespace in_thread

#undef inline
