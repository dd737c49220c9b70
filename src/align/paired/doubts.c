#include "align/paired/doubts.h"

#include "align/paired/covariance.h"
#include "align/paired/propose.h"
#include "base/sizes.h"
#include "math/quantile.h"

enum { LINE_SAMPLE = 63, RIVAL_ROWS = 64, MAX_RIVAL_SAMPLE = 3584, PATCH_WORDS = 1024 };

// The patches that hold a row within `distance_m`, leaving out the rows that `taken` has as near.
static double count_patches(const bore_rows *rows, const double *squares, const double *taken,
                            double distance_m, double patch_m) {
  const double limit = distance_m * distance_m;
  uint64_t seen[PATCH_WORDS] = {0};
  double count = 0;
  for (size_t i = 0; i < rows->count; i++) {
    if (squares[i] > limit || rows->repeats[i] || (taken && taken[i] <= limit)) continue;
    if (patch_m == 0) {
      count++;
      continue;
    }
    const uint64_t patch = bore_patch_of(rows->target[i], patch_m);
    uint64_t *word = &seen[patch / 64 % PATCH_WORDS], bit = (uint64_t)1 << (patch % 64);
    count += !(*word & bit);
    *word |= bit;
  }
  return count;
}

// Descriptors match whole patches wrongly, which is far more than chance would do. So among real
// matches a pose must hold clearly more patches than the best of those wrong poses.
bool bore_find_rival(bore_work *work, const bore_rows *rows, const bore_consensus *consensus,
                     bore_consensus *spare, bool *has_rival) {
  *has_rival = false;
  const double patch_m = consensus->patch_m;
  const double fringe_m = patch_m > 0 ? 2 * patch_m : consensus->threshold_m;
  size_t others = 0;
  for (size_t i = 0; i < rows->count; i++) {
    spare->weights[i] = consensus->weights[i] > 0 || consensus->squares[i] < fringe_m * fringe_m;
    others += spare->weights[i] == 0;
  }
  if (2 * others < consensus->distinct || consensus->distinct == 0) return true;

  const size_t enough = RIVAL_ROWS * others / consensus->distinct + RIVAL_ROWS;
  const bore_proposal_request request = {.among_outliers = true,
                                         .sample_size = bore_min_size(enough, MAX_RIVAL_SAMPLE)};
  bore_hypothesis other;
  if (!bore_propose(work, rows, spare, request, &other)) return false;
  const double distance_m = patch_m > 0 ? patch_m / 2 : consensus->threshold_m;
  const double own = count_patches(rows, consensus->squares, NULL, distance_m, patch_m);
  const bool is_patchy = count_patches(rows, consensus->squares, NULL, distance_m, 0) > 1.5 * own;
  if (other.inliers == 0 || !(is_patchy || bore_is_convincing(&other))) return true;

  bore_consensus_within(work, rows, &other.fit, distance_m, spare);
  const double rival = count_patches(rows, spare->squares, consensus->squares, distance_m, patch_m);
  const double margin = patch_m > 0 ? 3.1 * sqrt(own + rival) : fmax(0.2 * own, 2.5);
  *has_rival = rival >= 3 && own - rival < margin;
  return true;
}

typedef struct {
  bore_vec3 point, direction;
} line;

static double distance_from(line axis, bore_vec3 point) {
  return bore_norm(bore_cross(axis.direction, bore_subtract(point, axis.point)));
}

// Whether most inliers, and more than the two that it is drawn through, lie on one line.
static bool find_line(const bore_rows *rows, const bore_consensus *consensus, line *best) {
  uint32_t picked[LINE_SAMPLE];
  const size_t count = bore_consensus_pick(rows, consensus, true, LINE_SAMPLE, picked);
  double least = consensus->threshold_m;
  for (size_t i = 0; count > 3 && i < bore_min_size(count, 12); i++) {
    const bore_vec3 from = rows->target[picked[i]];
    const bore_vec3 along = bore_subtract(rows->target[picked[(i + count / 2) % count]], from);
    if (bore_norm(along) == 0) continue;
    const line axis = {from, bore_unit(along)};
    double distances[LINE_SAMPLE];
    for (size_t j = 0; j < count; j++) distances[j] = distance_from(axis, rows->target[picked[j]]);
    const double median = bore_quantile(distances, count, 0.5);
    if (median >= least) continue;
    least = median;
    *best = axis;
  }
  return least < consensus->threshold_m;
}

bool bore_drop_lucky_rows(bore_work *work, const bore_rows *rows, const bore_hypothesis *origin,
                          const bore_consensus *consensus, bore_consensus *spare) {
  line axis = {0};
  if (consensus->moments.count == rows->count || !find_line(rows, consensus, &axis)) return false;
  double caught = 0, worst = 0;
  for (size_t i = 0; i < rows->count; i++) {
    const bool off = distance_from(axis, rows->target[i]) > 2 * consensus->threshold_m;
    spare->weights[i] = off ? 0 : consensus->weights[i];
    if (!off || consensus->weights[i] == 0) continue;
    caught += !rows->repeats[i];
    worst = fmax(worst, consensus->squares[i]);
  }
  if (caught == 0) return false;
  const double radius_m = fmax(sqrt(worst), origin->radius), widened = radius_m / origin->radius;
  const double candidates = (double)(rows->count - consensus->moments.count) + caught;
  const double expected = candidates * origin->chance * widened * widened;
  const double turns = M_PI * bore_consensus_spread_m(consensus) / radius_m;
  const double odds = turns * pow(M_E * expected / caught, caught);  // Chernoff's bound.
  if (odds < 0.01) return false;
  bore_consensus_fit(work, rows, spare->weights, spare);
  spare->threshold_m = consensus->threshold_m;
  spare->tapered = consensus->tapered;
  spare->patch_m = consensus->patch_m;
  return bore_rotation_sigma_rad(rows, spare) == INFINITY;
}
