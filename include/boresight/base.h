/// What every call shares: its status, and the threads, vectors and memory that it may use.
#ifndef BORESIGHT_BASE_H
#define BORESIGHT_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// Declarations between these two have C linkage and are exported from the shared libraries.
#ifdef __cplusplus
#define BORE_BEGIN_API _Pragma("GCC visibility push(default)") extern "C" {
#define BORE_END_API \
  }                  \
  _Pragma("GCC visibility pop")
#else
#define BORE_BEGIN_API _Pragma("GCC visibility push(default)")
#define BORE_END_API _Pragma("GCC visibility pop")
#endif

BORE_BEGIN_API

/// The library's version, such as "0.1.0".
const char *bore_version(void);

typedef enum {
  BORE_OK,               ///< The answer can be trusted to its stated uncertainty.
  BORE_BAD_INPUT,        ///< An argument or a file's content cannot be used.
  BORE_UNDERDETERMINED,  ///< The data leaves some directions free. The rest is still given.
  BORE_INCONSISTENT,     ///< Nothing fits. The result holds the best attempt, for diagnosis only.
  BORE_FILE_ERROR,       ///< The system refused to read or write a file. `errno` says why.
  BORE_NO_MEMORY,
  BORE_CANCELLED,  ///< `should_stop` asked for it.
} bore_status;

/// The status in lower case, such as "bad_input".
const char *bore_status_name(bore_status status);

/// Why a call did not end in BORE_OK: the cause and the remedy, for a person. Empty otherwise.
typedef struct {
  char text[512];
} bore_reason;

/// The instruction sets that the kernels are built for.
typedef enum {
  BORE_SIMD_WIDEST,    ///< The widest that this CPU has.
  BORE_SIMD_BASELINE,  ///< 128-bit vectors that every CPU of the architecture has.
  BORE_SIMD_AVX2,
  BORE_SIMD_AVX512,
  BORE_SIMD_NEON,  ///< The baseline of 64-bit Arm.
} bore_simd;

bool bore_simd_supported(bore_simd simd);

/// The target that BORE_SIMD_WIDEST stands for on this CPU.
bore_simd bore_simd_widest(void);

/// "widest", "baseline", "avx2", "avx512" or "neon"; NULL past the last target.
const char *bore_simd_name(bore_simd simd);

/// Worker threads. They start with the first job that is large enough to share. A call that finds
/// the pool busy, or that runs in a forked child, does its work on the calling thread.
typedef struct bore_pool bore_pool;

/// `threads` counts the caller; 0 means every core that this process may use. NULL if out of
/// memory.
bore_pool *bore_pool_create(size_t threads);
void bore_pool_destroy(bore_pool *pool);

/// Scratch memory that is kept between calls. Once it has grown to fit the work, calls that use it
/// allocate nothing. It serves one call at a time.
typedef struct bore_workspace bore_workspace;

/// NULL if out of memory.
bore_workspace *bore_workspace_create(void);
void bore_workspace_destroy(bore_workspace *workspace);

/// A GPU, from bore_cuda_open().
typedef struct bore_device bore_device;

/// How a call runs. All zeros is valid: one thread, the widest vectors and temporary memory.
/// Results have the same bits at every thread count, and agree to rounding across SIMD targets.
typedef struct {
  bore_pool *pool;
  bore_workspace *workspace;
  bore_simd simd;                   ///< A target that the CPU lacks is BORE_BAD_INPUT.
  bool (*should_stop)(void *user);  ///< Polled often during work, on the calling thread.
  void *user;
  const bore_device *device;  ///< NULL for the CPU. boresight/cuda.h lists the calls that use one.
} bore_compute;

BORE_END_API

#endif
