#include "align/graph.h"

#include <string.h>

#include "align/graph_bits.h"
#include "base/sizes.h"
#include "math/mat3.h"

// Neighbours are sampled, so that a dense graph costs no more than a sparse one.
enum { SEED_SAMPLE = 16, GROWTH_SAMPLE = 192, SEEDS_PER_CHUNK = 256 };

typedef struct {
  bore_simd simd;
  const bore_matches *matches;
  const bore_graph_options *options;
  bore_graph graph;
  float *promise;        // Of each match as a seed; 0 once a clique has used it.
  uint64_t *candidates;  // The matches that agree with every member of the growing clique.
  uint64_t *taken;  // The support of the best pose so far, which would draw every clique to it.
  uint32_t *supporters;
} search;

static void connect_blocks(void *context, bore_chunk chunk) {
  const search *s = context;
  BORE_KERNEL(s->simd, bore_graph_connect)(&s->graph, s->matches, s->options, chunk.index);
}

// Two right matches share every other right match as a neighbour, and two that agree by chance
// share few (Chen, Sun, Yang and Tao, 2022). The square lets a few large counts stand out.
static void rate_seeds(void *context, bore_chunk chunk) {
  const search *s = context;
  for (size_t seed = chunk.begin; seed < chunk.end; seed++) {
    uint32_t neighbours[SEED_SAMPLE], shared[SEED_SAMPLE];
    size_t degree = 0;
    const size_t count = BORE_KERNEL(s->simd, bore_graph_survey)(
        &s->graph, bore_graph_row(&s->graph, seed), SEED_SAMPLE, neighbours, shared, &degree);
    float sum = 0;
    for (size_t i = 0; i < count; i++) sum += (float)shared[i] * (float)shared[i];
    s->promise[seed] = count ? sum / (float)(count * degree) : 0;
  }
}

static size_t best_seed(const search *s) {
  size_t best = 0;
  float highest = 0;
  for (size_t i = 0; i < s->matches->count; i++) {
    if (s->promise[i] <= highest) continue;
    highest = s->promise[i];
    best = i;
  }
  return best;
}

// Adds the best-connected candidates, until so many have dropped out that the counts are stale.
// False if there was none.
static bool extend(search *s, bore_clique *clique) {
  uint32_t listed[GROWTH_SAMPLE], shared[GROWTH_SAMPLE];
  size_t before = 0;
  size_t count = BORE_KERNEL(s->simd, bore_graph_survey)(&s->graph, s->candidates, GROWTH_SAMPLE,
                                                         listed, shared, &before);
  size_t left = before;
  while (count > 0 && 2 * left > before && clique->size < BORE_MAX_CLIQUE) {
    size_t best = 0;
    for (size_t i = 1; i < count; i++) best = shared[i] > shared[best] ? i : best;
    const uint32_t match = listed[best];
    count--;
    listed[best] = listed[count];
    shared[best] = shared[count];
    if (!(s->candidates[match / 64] >> (match % 64) & 1)) continue;
    clique->members[clique->size++] = match;
    left = BORE_KERNEL(s->simd, bore_graph_narrow)(&s->graph, s->candidates, match);
  }
  return left > 0;
}

static void grow(search *s, size_t seed, bore_clique *clique) {
  *clique = (bore_clique){.size = 1, .members = {(uint32_t)seed}};
  const uint64_t *neighbours = bore_graph_row(&s->graph, seed);
  for (size_t i = 0; i < s->graph.words; i++) s->candidates[i] = neighbours[i] & ~s->taken[i];
  while (clique->size < BORE_MAX_CLIQUE && extend(s, clique)) continue;
  for (size_t i = 0; i < clique->size; i++) s->promise[clique->members[i]] = 0;
}

static void fit_clique(search *s, bore_clique *clique) {
  bore_similarity fit =
      bore_matches_fit(s->matches, s->simd, clique->members, clique->size, NULL, false);
  clique->support = BORE_KERNEL(s->simd, bore_matches_within)(
      s->matches, &fit, s->options->inlier_distance, s->supporters);
  if (clique->support > clique->size) {
    fit = bore_matches_fit(s->matches, s->simd, s->supporters, clique->support, NULL, false);
  }
  clique->target_from_source = fit.pose;
  for (size_t i = 0; i < clique->support; i++) s->promise[s->supporters[i]] = 0;
}

static void take_supporters(search *s, size_t count) {
  memset(s->taken, 0, s->graph.words * sizeof *s->taken);
  for (size_t i = 0; i < count; i++) {
    s->taken[s->supporters[i] / 64] |= (uint64_t)1 << (s->supporters[i] % 64);
  }
}

// Whether two poses put the members of a clique in the same place.
static bool same_pose(const search *s, const bore_clique *clique, const bore_pose *other) {
  const bore_pose *own = &clique->target_from_source;
  const bore_mat3 turn = bore_mat3_add(own->rotation, -1, other->rotation);
  const bore_vec3 shift = bore_subtract(own->translation, other->translation);
  float *const *source = s->matches->source;
  for (size_t i = 0; i < clique->size; i++) {
    const uint32_t match = clique->members[i];
    const bore_vec3 point = {source[0][match], source[1][match], source[2][match]};
    const bore_vec3 apart = bore_add(bore_mat3_apply(turn, point), shift);
    if (bore_norm(apart) > s->options->inlier_distance) return false;
  }
  return true;
}

// Keeps the list in order of support, with the better of two cliques that have one pose.
static void insert(const search *s, const bore_clique *clique, bore_clique *list, size_t *count) {
  size_t place = 0;
  while (place < *count && !same_pose(s, clique, &list[place].target_from_source)) place++;
  if (place == *count) {
    ++*count;
  } else if (list[place].support >= clique->support) {
    return;
  }
  for (; place > 0 && list[place - 1].support < clique->support; place--) {
    list[place] = list[place - 1];
  }
  list[place] = *clique;
}

bool bore_find_cliques(bore_work *work, const bore_matches *matches,
                       const bore_graph_options *options, bore_clique *cliques, size_t *count) {
  *count = 0;
  if (matches->count < 3) return true;
  bore_arena *arena = work->arena;
  const bore_arena_mark mark = arena->top;
  const size_t words = bore_round_up(matches->padded / 64, BORE_MAX_LANES / 2);
  search s = {.simd = work->simd, .matches = matches, .options = options, .graph.words = words};
  s.graph.rows = BORE_NEW_ZEROS(arena, uint64_t, matches->padded * words);
  s.promise = BORE_NEW(arena, float, matches->count);
  s.candidates = BORE_NEW(arena, uint64_t, words);
  s.taken = BORE_NEW_ZEROS(arena, uint64_t, words);
  s.supporters = BORE_NEW(arena, uint32_t, matches->count);
  if (!bore_work_continues(work)) return false;

  bore_parallel_for(work->pool, matches->padded / 64, 1, connect_blocks, &s);
  bore_parallel_for(work->pool, matches->count, SEEDS_PER_CHUNK, rate_seeds, &s);
  for (size_t attempt = 0; attempt < options->max_cliques; attempt++) {
    const size_t seed = best_seed(&s);
    if (s.promise[seed] == 0) break;
    bore_clique clique;
    grow(&s, seed, &clique);
    if (clique.size < 3) continue;
    fit_clique(&s, &clique);
    if (*count == 0 || clique.support > cliques[0].support) take_supporters(&s, clique.support);
    insert(&s, &clique, cliques, count);
  }
  bore_arena_rewind(arena, mark);
  return true;
}
