#include "align/paired/search.h"

#include "align/paired/covariance.h"
#include "align/paired/propose.h"
#include "base/sizes.h"
#include "math/quantile.h"

// Samples bound the time and the memory. The first holds 50 right rows at 1.5%.
enum { FIRST_SAMPLE = 3584, LAST_SAMPLE = 12288, TIGHTER_SAMPLE = 1024, LINE_SAMPLE = 63 };

bool bore_explains_all(const bore_rows *rows, const bore_consensus *all) {
  const double explained = all->moments.target_square / all->misfit;
  return bore_consensus_freedom(rows, all) / 2 * log(explained) > 7;
}

bool bore_is_clean(const bore_rows *rows, const bore_consensus *all) {
  if (!bore_explains_all(rows, all)) return false;
  if (rows->threshold_m == 0) {
    return all->misfit < 0.4 * all->moments.target_square && bore_consensus_is_uniform(rows, all);
  }
  for (size_t i = 0; i < rows->count; i++) {
    if (all->squares[i] > rows->threshold_m * rows->threshold_m) return false;
  }
  return true;
}

static void exchange(bore_consensus *a, bore_consensus *b) {
  const bore_consensus old_a = *a;
  *a = *b;
  *b = old_a;
}

// Inliers end at a gap where there is one. Real matches fade into the wrong ones instead, and are
// cut where their evidence is strongest.
static void settle(bore_work *work, const bore_rows *rows, const bore_hypothesis *hypothesis,
                   bore_consensus *consensus) {
  if (rows->threshold_m > 0) {
    bore_consensus_within(work, rows, &hypothesis->fit, rows->threshold_m, consensus);
    return;
  }
  bore_consensus_within(work, rows, &hypothesis->fit, hypothesis->radius, consensus);
  if (bore_consensus_find_gap(work, rows, hypothesis->reach, consensus)) return;
  bore_consensus_within(work, rows, &hypothesis->fit, hypothesis->radius, consensus);
}

static double rotation_sigma_rad(const bore_rows *rows, const bore_consensus *consensus) {
  if (consensus->distinct < 3) return INFINITY;
  double scale_sigma = 0;
  const bore_pose_uncertainty uncertainty =
      bore_consensus_uncertainty(rows, consensus, &scale_sigma);
  return uncertainty.unobservable_count ? INFINITY : uncertainty.rotation_sigma_rad;
}

// Rows that are only a little wrong are far nearer than chance, and so pass for inliers. Looks
// among the inliers for a subset that a gap parts from them, and takes it if it is more precise.
static bool tighten(bore_work *work, const bore_rows *rows, bore_consensus *consensus,
                    bore_consensus *spare) {
  for (int round = 0; round < 3 && !bore_consensus_is_uniform(rows, consensus); round++) {
    const bore_proposal_request request = {.sample_size = TIGHTER_SAMPLE,
                                           .noise_m = bore_consensus_rms_m(consensus)};
    bore_hypothesis tighter;
    if (!bore_propose(work, rows, consensus, request, &tighter)) return false;
    if (!bore_is_convincing(&tighter)) break;
    bore_consensus_within(work, rows, &tighter.fit, tighter.radius, spare);
    if (!bore_consensus_find_gap(work, rows, consensus->threshold_m, spare)) break;
    if (spare->distinct >= consensus->distinct) break;
    if (!(rotation_sigma_rad(rows, spare) < rotation_sigma_rad(rows, consensus))) break;
    exchange(consensus, spare);
  }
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

// Right rows on a line leave a turn free, and the search spends it on catching wrong rows, which
// then seem to fix it. Drops the rows off the line if chance explains them.
static void drop_lucky_rows(bore_work *work, const bore_rows *rows, const bore_hypothesis *origin,
                            bore_consensus *consensus, bore_consensus *spare) {
  line axis = {0};
  if (consensus->moments.count == rows->count || !find_line(rows, consensus, &axis)) return;
  double caught = 0, worst = 0;
  for (size_t i = 0; i < rows->count; i++) {
    const bool off = distance_from(axis, rows->target[i]) > 2 * consensus->threshold_m;
    spare->weights[i] = off ? 0 : consensus->weights[i];
    if (!off || consensus->weights[i] == 0) continue;
    caught += !rows->repeats[i];
    worst = fmax(worst, consensus->squares[i]);
  }
  if (caught == 0) return;
  const double radius_m = fmax(sqrt(worst), origin->radius), widened = radius_m / origin->radius;
  const double candidates = (double)(rows->count - consensus->moments.count) + caught;
  const double expected = candidates * origin->chance * widened * widened;
  const double turns = M_PI * bore_consensus_spread_m(consensus) / radius_m;
  const double odds = turns * pow(M_E * expected / caught, caught);  // Chernoff's bound.
  if (odds < 0.01) return;
  bore_consensus_fit(work, rows, spare->weights, spare);
  spare->threshold_m = consensus->threshold_m;
  if (rotation_sigma_rad(rows, spare) == INFINITY) exchange(consensus, spare);
}

bool bore_search(bore_work *work, const bore_rows *rows, bore_consensus *consensus, bool *found) {
  const bore_proposal_request efforts[] = {
      {.sample_size = FIRST_SAMPLE},
      {.sample_size = FIRST_SAMPLE, .loosely = true},
      {.sample_size = LAST_SAMPLE},
  };
  bore_hypothesis best = {.evidence = -INFINITY};
  for (size_t i = 0; i < BORE_COUNT_OF(efforts) && !bore_is_convincing(&best); i++) {
    if (efforts[i].sample_size > FIRST_SAMPLE && rows->count <= FIRST_SAMPLE) break;
    if (!bore_propose(work, rows, consensus, efforts[i], &best)) return false;
  }
  *found = bore_is_convincing(&best);
  if (!*found) return true;

  bore_consensus spare;
  if (!bore_consensus_init(work, rows, &spare)) return false;
  settle(work, rows, &best, &spare);
  *found = spare.distinct >= 3;
  if (!*found) return true;
  exchange(consensus, &spare);
  if (rows->threshold_m == 0 && !tighten(work, rows, consensus, &spare)) return false;
  drop_lucky_rows(work, rows, &best, consensus, &spare);
  return true;
}

bool bore_count_rivals(bore_work *work, const bore_rows *rows, const bore_consensus *consensus,
                       size_t *rivals) {
  *rivals = 0;
  const size_t inliers = consensus->moments.count, outliers = rows->count - inliers;
  if (2 * outliers < consensus->distinct) return true;

  // A rival of the inliers' size shows in a sample that holds a few dozen of its rows.
  const bore_proposal_request request = {
      .among_outliers = true,
      .sample_size = bore_min_size(FIRST_SAMPLE, 48 * outliers / consensus->distinct + 48)};
  bore_hypothesis other;
  bore_consensus rival;
  if (!bore_propose(work, rows, consensus, request, &other)) return false;
  if (!bore_is_convincing(&other)) return true;
  if (!bore_consensus_init(work, rows, &rival)) return false;
  bore_consensus_within(work, rows, &other.fit, consensus->threshold_m, &rival);
  for (size_t i = 0; i < rows->count; i++) {
    *rivals += rival.weights[i] > 0 && consensus->weights[i] == 0 && !rows->repeats[i];
  }
  return true;
}
