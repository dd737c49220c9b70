#include "align/paired/propose.h"

#include "align/graph.h"
#include "base/random.h"
#include "base/sizes.h"
#include "math/quantile.h"
#include "solve/ransac.h"

enum {
  FEW_ROWS = 32,  // Up to here, trying triples is cheaper and surer than the graph.
  LENGTH_SAMPLE = 2048,
  CLIQUES = 24,
  POLISHED_CLIQUES = 4,
  MAX_DRAWS = 3000000,  // Enough for 1.5% inliers.
};

static double length_between(float *const axes[3], size_t i, size_t j) {
  return bore_norm(
      (bore_vec3){axes[0][i] - axes[0][j], axes[1][i] - axes[1][j], axes[2][i] - axes[2][j]});
}

// The length tolerance at which this share of all pairs of matches agree. It needs no unit, bounds
// the work, and shrinks to the noise where right matches are many.
static float tolerance_for(const bore_matches *matches, double density) {
  const size_t count = bore_min_size(LENGTH_SAMPLE, matches->count * matches->count);
  double differences[LENGTH_SAMPLE];
  bore_random random = {2};
  for (size_t n = 0; n < count; n++) {
    const size_t i = bore_random_index(&random, matches->count);
    const size_t j = (i + 1 + bore_random_index(&random, matches->count - 1)) % matches->count;
    const double difference =
        length_between(matches->source, i, j) - length_between(matches->target, i, j);
    differences[n] = isnan(difference) ? INFINITY : fabs(difference);
  }
  const double float_rounding = 4e-6;
  return (float)fmax(bore_quantile(differences, count, density), float_rounding);
}

static void keep_better(bore_hypothesis *best, const bore_hypothesis *other) {
  if (other->evidence > best->evidence) *best = *other;
}

static bool try_cliques(bore_work *work, const bore_sample *sample, bool loosely,
                        bore_hypothesis *best) {
  const double density = (loosely ? 0.08 : 0.02) + 4 / (double)sample->matches.count;
  const float tolerance = tolerance_for(&sample->matches, fmin(density, 0.7));
  const bore_graph_options options = {.length_tolerance = tolerance,
                                      .inlier_distance = 2 * tolerance,
                                      .max_cliques = loosely ? 8 * CLIQUES : CLIQUES};
  bore_clique *cliques = BORE_NEW(work->arena, bore_clique, options.max_cliques);
  bore_hypothesis *rated = BORE_NEW(work->arena, bore_hypothesis, options.max_cliques);
  size_t count = 0;
  if (!rated || !bore_find_cliques(work, &sample->matches, &options, cliques, &count)) return false;

  for (size_t i = 0; i < count; i++) {
    rated[i] = bore_sample_rate(sample, &(bore_similarity){cliques[i].target_from_source, 1});
  }
  for (int round = 0; round < POLISHED_CLIQUES && count > 0; round++) {
    size_t top = 0;
    for (size_t i = 1; i < count; i++) top = rated[i].evidence > rated[top].evidence ? i : top;
    bore_sample_polish(sample, &rated[top]);
    keep_better(best, &rated[top]);
    rated[top] = rated[--count];
  }
  return true;
}

typedef struct {
  const bore_sample *sample;
  double tolerance;  // Of each side of a triangle, as a share of its perimeter.
} triples;

// Comparing the triangles' sides turns down nearly all wrong triples, for a tenth of a fit's cost.
static bool solve_triple(void *context, const uint32_t *triple, void *model) {
  const triples *search = context;
  const bore_sample *sample = search->sample;
  double source[3], target[3];
  for (int k = 0; k < 3; k++) {
    source[k] = length_between(sample->matches.source, triple[k], triple[(k + 1) % 3]);
    target[k] = length_between(sample->matches.target, triple[k], triple[(k + 1) % 3]);
  }
  const double perimeter = target[0] + target[1] + target[2];
  const double scale = sample->with_scale ? perimeter / (source[0] + source[1] + source[2]) : 1;
  bool alike = true;
  for (int k = 0; k < 3; k++) {
    alike &= fabs(scale * source[k] - target[k]) < search->tolerance * perimeter;
  }
  if (!alike) return false;
  *(bore_similarity *)model =
      bore_matches_fit(&sample->matches, sample->simd, triple, 3, NULL, sample->with_scale);
  return true;
}

static bore_ransac_score score_of(const bore_hypothesis *hypothesis) {
  return (bore_ransac_score){hypothesis->evidence,
                             bore_is_convincing(hypothesis) ? hypothesis->inliers : 0};
}

static bore_ransac_score score_fit(void *context, const void *model) {
  const bore_hypothesis hypothesis = bore_sample_rate(((triples *)context)->sample, model);
  return score_of(&hypothesis);
}

static bore_ransac_score improve_fit(void *context, void *model) {
  const bore_sample *sample = ((triples *)context)->sample;
  bore_hypothesis hypothesis = bore_sample_rate(sample, model);
  bore_sample_polish(sample, &hypothesis);
  *(bore_similarity *)model = hypothesis.fit;
  return score_of(&hypothesis);
}

static void try_triples(const bore_sample *sample, bool loosely, bore_hypothesis *best) {
  const size_t count = sample->matches.count, ordered_triples = count * (count - 1) * (count - 2);
  triples search = {sample, (loosely ? 0.03 : 0.01) / (sample->with_scale ? 2 : 1)};
  // Among inliers every triangle is alike to that tolerance, so compare with their noise.
  if (sample->noise > 0) search.tolerance = fmin(search.tolerance, sample->noise / 40);
  const bore_ransac_problem problem = {
      .count = count,
      .sample_size = 3,
      .model_bytes = sizeof(bore_similarity),
      .max_draws = bore_min_size(ordered_triples, sample->noise > 0 ? MAX_DRAWS / 50 : MAX_DRAWS),
      .min_models = 16,
      .max_models = sample->noise > 0 ? 256 : 8192,
      .solve = solve_triple,
      .score = score_fit,
      .improve = improve_fit,
      .context = &search,
  };
  bore_similarity fit, trial;
  if (bore_ransac(&problem, &fit, &trial).merit == -INFINITY) return;
  const bore_hypothesis found = bore_sample_rate(sample, &fit);
  keep_better(best, &found);
}

static bool search_sample(bore_work *work, const bore_rows *rows, const bore_sample *sample,
                          bool loosely, bore_hypothesis *best) {
  const size_t count = sample->matches.count;
  const bore_similarity plain =
      bore_matches_fit(&sample->matches, sample->simd, NULL, count, NULL, sample->with_scale);
  *best = bore_sample_rate(sample, &plain);
  bore_sample_polish(sample, best);

  // A scale changes every length, which leaves the graph nothing to compare.
  const bool by_graph =
      !rows->with_scale &&
      (rows->method == BORE_ALIGN_GRAPH || (rows->method != BORE_ALIGN_RANSAC && count > FEW_ROWS));
  if (by_graph) return try_cliques(work, sample, loosely, best);
  try_triples(sample, loosely, best);
  return true;
}

bool bore_propose(bore_work *work, const bore_rows *rows, const bore_consensus *consensus,
                  bore_proposal_request request, bore_hypothesis *best) {
  *best = (bore_hypothesis){.evidence = -INFINITY};
  const bore_arena_mark mark = work->arena->top;
  const size_t limit = bore_min_size(request.sample_size, rows->count);
  uint32_t *picked = BORE_NEW(work->arena, uint32_t, limit);
  if (!picked) return false;
  const size_t count = bore_consensus_pick(rows, consensus, !request.among_outliers, limit, picked);
  if (count >= 3) {
    bore_sample sample;
    if (!bore_sample_init(work, rows, picked, count, &sample)) return false;
    sample.noise = request.noise_m / sample.unit_m;
    if (request.max_radius_m > 0) sample.max_radius = request.max_radius_m / sample.unit_m;
    if (!search_sample(work, rows, &sample, request.loosely, best)) return false;
    *best = bore_sample_restore(&sample, *best);
  }
  bore_arena_rewind(work->arena, mark);
  return true;
}
