#include "align/paired/evidence.h"

#include <string.h>

#include "base/random.h"
#include "base/sizes.h"
#include "math/quantile.h"

// A squared distance is binned by its float's exponent and first bit, from 2^-38 to 2^10. The last
// bin holds all beyond, and NaN.
enum { BIN_SHIFT = 22, FIRST_BIN = 2 * (127 - 38), BINS = 97 };
enum { CENTRE_SAMPLE = 255, TRUSTED_DECOYS = 8, POLISH_ROUNDS = 12 };

static const double MAX_CHANCE = 0.5;  // Nearer to 1, its error outweighs the evidence.
static const double MAX_SHARE_OF_CHANCE = 0.05;

// Medians, so that points far astray cost the others no precision.
static bore_vec3 middle_of(const bore_vec3 *points, const uint32_t *picked, size_t count) {
  const size_t used = bore_min_size(count, CENTRE_SAMPLE);
  double axes[3][CENTRE_SAMPLE];
  for (size_t i = 0; i < used; i++) {
    const bore_vec3 point = points[picked[i * count / used]];
    axes[0][i] = point.x;
    axes[1][i] = point.y;
    axes[2][i] = point.z;
  }
  return (bore_vec3){bore_quantile(axes[0], used, 0.5), bore_quantile(axes[1], used, 0.5),
                     bore_quantile(axes[2], used, 0.5)};
}

static double radius_of(const bore_vec3 *points, bore_vec3 centre, const uint32_t *picked,
                        size_t count) {
  double distances[CENTRE_SAMPLE];
  size_t used = 0;
  for (size_t i = 0; i < count; i += bore_divide_up(count, CENTRE_SAMPLE)) {
    distances[used] = bore_distance(points[picked[i]], centre);
    used += distances[used] > 0;
  }
  return used ? bore_quantile(distances, used, 0.5) : 1;
}

static void store(float *const axes[3], size_t index, bore_vec3 point) {
  axes[0][index] = (float)point.x;
  axes[1][index] = (float)point.y;
  axes[2][index] = (float)point.z;
}

static void pair_at_random(const bore_matches *matches, bore_matches *decoys) {
  bore_random random = {1};
  for (size_t i = 0; i < decoys->count; i++) {
    const size_t source = i % matches->count;
    const size_t target =
        (source + 1 + bore_random_index(&random, matches->count - 1)) % matches->count;
    for (int k = 0; k < 3; k++) {
      decoys->source[k][i] = matches->source[k][source];
      decoys->target[k][i] = matches->target[k][target];
    }
  }
}

bool bore_sample_init(bore_work *work, const bore_rows *rows, const uint32_t *picked, size_t count,
                      bore_sample *sample) {
  *sample = (bore_sample){.simd = work->simd,
                          .with_scale = rows->with_scale,
                          .source_centre = middle_of(rows->source, picked, count),
                          .target_centre = middle_of(rows->target, picked, count)};
  sample->unit_m = radius_of(rows->target, sample->target_centre, picked, count);
  sample->max_radius = INFINITY;
  const size_t decoys = bore_max_size(count, bore_min_size(16 * count, 2048));
  bore_matches_init(&sample->matches, work->arena, count, false);
  bore_matches_init(&sample->decoys, work->arena, decoys, false);
  sample->squares = BORE_NEW(work->arena, float, sample->decoys.padded);
  sample->subset = BORE_NEW(work->arena, uint32_t, count);
  if (!bore_work_continues(work)) return false;

  for (size_t i = 0; i < count; i++) {
    const bore_vec3 source = bore_subtract(rows->source[picked[i]], sample->source_centre);
    const bore_vec3 target = bore_subtract(rows->target[picked[i]], sample->target_centre);
    store(sample->matches.source, i, bore_scale(1 / sample->unit_m, source));
    store(sample->matches.target, i, bore_scale(1 / sample->unit_m, target));
  }
  pair_at_random(&sample->matches, &sample->decoys);
  return true;
}

// The square at which a bin ends.
static double end_of(int bin) {
  const uint32_t bits = (uint32_t)(FIRST_BIN + bin + 1) << BIN_SHIFT;
  float square;
  memcpy(&square, &bits, sizeof square);
  return square;
}

// Counts the matches in each bin and those before it.
static void count_within(const bore_sample *sample, const bore_matches *matches,
                         const bore_similarity *fit, uint32_t within[BINS]) {
  BORE_KERNEL(sample->simd, bore_matches_squares)(matches, fit, sample->squares);
  memset(within, 0, BINS * sizeof *within);
  for (size_t i = 0; i < matches->count; i++) {
    uint32_t bits;
    memcpy(&bits, &sample->squares[i], sizeof bits);
    within[bore_min_size(bore_max_size(bits >> BIN_SHIFT, FIRST_BIN) - FIRST_BIN, BINS - 1)]++;
  }
  for (int bin = 1; bin < BINS; bin++) within[bin] += within[bin - 1];
}

// Counting decoys allows for scenes that are flat, clustered or regular. A search favours poses for
// which the count happens to be low, so that is raised by its error. Where decoys are too few to
// count, the chance falls as on a surface, which overstates it in a volume.
static void chances_of_decoys(const bore_sample *sample, const bore_similarity *fit,
                              double chances[BINS]) {
  uint32_t within[BINS];
  count_within(sample, &sample->decoys, fit, within);
  double per_square = 0;
  for (int bin = BINS - 1; bin >= 0; bin--) {
    const double share = (within[bin] + sqrt(within[bin])) / (double)sample->decoys.count;
    if (within[bin] >= TRUSTED_DECOYS) per_square = share / end_of(bin);
    const double extrapolated = per_square * end_of(bin);
    chances[bin] = share > extrapolated ? share : extrapolated;
  }
}

// Noise may lie along one axis, which makes a few small residuals likely, and not so most of them.
// Among many rows that matters less, since a subset that is merely lucky has no gap around it.
static double chance_of_noise(const bore_sample *sample, double square, size_t inliers) {
  const double count = (double)sample->matches.count;
  const double dimensions = (count > 32 ? 2 : 1) + (double)inliers / count;
  return pow(square / (sample->noise * sample->noise), dimensions / 2);
}

// There are at most exp(count * entropy) sets of this size, and the fit uses up about two pairs.
static double evidence_of(const bore_sample *sample, size_t inliers, double chance) {
  const double count = (double)sample->matches.count, in = (double)inliers, out = count - in;
  const double log_sets = in * log(count / in) + (out > 0 ? out * log(count / out) : 0);
  return -log_sets - (in - (sample->with_scale ? 2.4 : 2)) * log(chance);
}

bore_hypothesis bore_sample_rate(const bore_sample *sample, const bore_similarity *fit) {
  uint32_t within[BINS];
  double chances[BINS] = {0};
  count_within(sample, &sample->matches, fit, within);
  if (sample->noise == 0) chances_of_decoys(sample, fit, chances);

  // A regular pattern, such as a board's corners, is full of small figures that are exactly alike.
  const size_t least_inliers = 3 + (sample->matches.count > 8) + (sample->matches.count > 40);
  bore_hypothesis best = {.fit = *fit, .evidence = -INFINITY, .reach = INFINITY};
  for (int bin = 0; bin < BINS - 1; bin++) {
    const size_t inliers = within[bin];
    if (inliers < least_inliers) continue;
    const double radius = sqrt(end_of(bin));
    const double by_chance = chances[bin] * (double)(sample->matches.count - inliers);
    if (by_chance > MAX_SHARE_OF_CHANCE * (double)inliers) best.reach = fmin(best.reach, radius);
    if (bin > 0 && (inliers == within[bin - 1] || radius > sample->max_radius)) continue;
    const double chance =
        sample->noise > 0 ? chance_of_noise(sample, end_of(bin), inliers) : chances[bin];
    if (chance > MAX_CHANCE) continue;
    const double evidence = evidence_of(sample, inliers, chance);
    if (evidence > best.evidence) {
      best = (bore_hypothesis){*fit, evidence, radius, inliers, chance, .reach = INFINITY};
    }
  }
  return best;
}

void bore_sample_polish(const bore_sample *sample, bore_hypothesis *hypothesis) {
  for (int round = 0; round < POLISH_ROUNDS && hypothesis->inliers > 0; round++) {
    const size_t count = BORE_KERNEL(sample->simd, bore_matches_within)(
        &sample->matches, &hypothesis->fit, (float)hypothesis->radius, sample->subset);
    const bore_similarity fit = bore_matches_fit(&sample->matches, sample->simd, sample->subset,
                                                 count, NULL, sample->with_scale);
    const bore_hypothesis refitted = bore_sample_rate(sample, &fit);
    if (!(refitted.evidence > hypothesis->evidence)) return;
    *hypothesis = refitted;
  }
}

bore_hypothesis bore_sample_restore(const bore_sample *sample, bore_hypothesis hypothesis) {
  bore_pose *pose = &hypothesis.fit.pose;
  pose->translation =
      bore_add(bore_scale(sample->unit_m, pose->translation), sample->target_centre);
  pose->translation = bore_similarity_apply(&hypothesis.fit, bore_scale(-1, sample->source_centre));
  hypothesis.radius *= sample->unit_m;
  hypothesis.reach *= sample->unit_m;
  return hypothesis;
}
