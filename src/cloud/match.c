#include "cloud/match.h"

enum { QUERIES_PER_TASK = 96 };

bool bore_match_descriptors(bore_work *work, bore_descriptors queries, const uint32_t *chosen,
                            size_t count, bore_descriptors candidates, uint32_t *nearest) {
  const bore_arena_mark scratch = work->arena->top;
  float *half_squares = BORE_NEW(work->arena, float, candidates.count);
  if (!bore_work_continues(work)) return false;
  for (size_t i = 0; i < candidates.count; i++) {
    const float *row = candidates.rows + i * candidates.size;
    float square = 0;
    for (size_t k = 0; k < candidates.size; k++) square += row[k] * row[k];
    half_squares[i] = square / 2;
  }
  bore_match_job job = {queries, candidates, chosen, half_squares, NULL};
  job.nearest = nearest;
  const bool done = bore_work_loop(work, count, QUERIES_PER_TASK,
                                   BORE_KERNEL(work->simd, bore_match_queries), &job);
  bore_arena_rewind(work->arena, scratch);
  return done;
}
