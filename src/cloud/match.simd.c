#include "cloud/match.h"

#include "base/lanes.h"
#include "base/sizes.h"

// The products of this many vectors of queries and this many candidates stay in registers.
enum { VECTORS = 3, CANDIDATES = 4, QUERIES = VECTORS * BORE_LANES };

typedef struct {
  bore_floats values[BORE_SHOT_SIZE][VECTORS];
  bore_floats best_score[VECTORS];  // q.c - c.c / 2, which is greatest for the nearest c.
  bore_ints best[VECTORS];
} query_group;

static void load_queries(const bore_match_job *job, size_t first, size_t end, query_group *group) {
  for (size_t i = 0; i < QUERIES; i++) {
    const size_t query = job->chosen[bore_min_size(first + i, end - 1)];
    const float *row = job->queries.rows + query * job->queries.size;
    for (size_t k = 0; k < job->queries.size; k++) {
      group->values[k][i / BORE_LANES][i % BORE_LANES] = row[k];
    }
  }
  for (int v = 0; v < VECTORS; v++) {
    group->best_score[v] = bore_splat(-INFINITY);
    group->best[v] = (bore_ints){0};
  }
}

// Past the last candidate, that one is tried again.
BORE_INLINE void try_candidates(const bore_match_job *job, size_t first, query_group *group) {
  const size_t size = job->candidates.size;
  const float *rows[CANDIDATES];
  bore_floats scores[CANDIDATES][VECTORS];
#pragma GCC unroll 4
  for (size_t c = 0; c < CANDIDATES; c++) {
    const size_t candidate = bore_min_size(first + c, job->candidates.count - 1);
    rows[c] = job->candidates.rows + candidate * size;
    for (int v = 0; v < VECTORS; v++) scores[c][v] = bore_splat(-job->half_squares[candidate]);
  }
  for (size_t k = 0; k < size; k++) {
#pragma GCC unroll 4
    for (int c = 0; c < CANDIDATES; c++) {
#pragma GCC unroll 3
      for (int v = 0; v < VECTORS; v++) scores[c][v] += group->values[k][v] * rows[c][k];
    }
  }
#pragma GCC unroll 3
  for (int v = 0; v < VECTORS; v++) {
#pragma GCC unroll 4
    for (size_t c = 0; c < CANDIDATES; c++) {
      const bore_ints number = (bore_ints){0} + (int32_t)(first + c);
      group->best[v] =
          bore_select_ints(scores[c][v] > group->best_score[v], number, group->best[v]);
      group->best_score[v] = bore_max(scores[c][v], group->best_score[v]);
    }
  }
}

void BORE_DEFINE_KERNEL(bore_match_queries)(void *context, bore_chunk queries) {
  const bore_match_job *job = context;
  for (size_t first = queries.begin; first < queries.end; first += QUERIES) {
    query_group group;
    load_queries(job, first, queries.end, &group);
    for (size_t c = 0; c < job->candidates.count; c += CANDIDATES) try_candidates(job, c, &group);
    for (size_t i = 0; i < QUERIES && first + i < queries.end; i++) {
      job->nearest[first + i] = (uint32_t)group.best[i / BORE_LANES][i % BORE_LANES];
    }
  }
}
