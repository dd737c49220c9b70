// The clock of the timing programs, ours and the peers'.
#ifndef BORE_BENCH_TIMING_H
#define BORE_BENCH_TIMING_H

#include <time.h>

// CPU time of all threads, which other load on the machine disturbs least.
static inline double cpu_time_s(void) {
  struct timespec now;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

#endif
