#include "align/paired/search.h"

#include "align/paired/covariance.h"
#include "align/paired/doubts.h"
#include "align/paired/propose.h"
#include "align/paired/uniform.h"
#include "base/sizes.h"

// Samples bound the time and the memory. The first holds 50 right rows at 1.5%.
enum { FIRST_SAMPLE = 3584, LAST_SAMPLE = 12288, TIGHTER_SAMPLE = 1024 };

static void exchange(bore_consensus *a, bore_consensus *b) {
  const bore_consensus old_a = *a;
  *a = *b;
  *b = old_a;
}

// Inliers end at a gap where there is one. Real matches fade into the wrong ones instead.
static void settle(bore_work *work, const bore_rows *rows, const bore_hypothesis *hypothesis,
                   double reach_m, bore_consensus *consensus) {
  bore_consensus_take(work, rows, &hypothesis->fit, hypothesis->radius, consensus);
  consensus->patch_m = 0;
  if (bore_consensus_find_gap(work, rows, reach_m, consensus)) return;
  bore_consensus_take(work, rows, &hypothesis->fit, hypothesis->radius, consensus);
  bore_consensus_taper(work, rows, hypothesis->radius, consensus);
  consensus->patch_m = hypothesis->radius;
}

// Rows that are only a little wrong are far nearer than chance, and so pass for inliers. Looks
// among the inliers for a tighter subset, and takes it if it gives a surer pose. One that no gap
// bounds must be much surer, or it is only the luckier half of the noise.
static bool tighten(bore_work *work, const bore_rows *rows, bore_consensus *consensus,
                    bore_consensus *spare) {
  for (int round = 0; round < 3 && !bore_is_clean(rows, consensus); round++) {
    const bore_proposal_request request = {.sample_size = TIGHTER_SAMPLE,
                                           .noise_m = bore_consensus_rms_m(consensus)};
    bore_hypothesis tighter;
    if (!bore_propose(work, rows, consensus, request, &tighter)) return false;
    const bool is_likely_majority =
        2 * tighter.inliers > consensus->distinct && tighter.evidence > 3;
    if (!is_likely_majority && !bore_is_convincing(&tighter)) break;
    settle(work, rows, &tighter, fmin(consensus->threshold_m, 2 * request.noise_m), spare);
    if (consensus->patch_m == 0) spare->patch_m = 0;
    if (spare->distinct >= consensus->distinct) break;
    if (spare->tapered && tighter.evidence < 20) break;
    const double sigma_rad = (spare->tapered ? 2 : 1) * bore_rotation_sigma_rad(rows, spare);
    if (!(sigma_rad < bore_rotation_sigma_rad(rows, consensus))) break;
    exchange(consensus, spare);
  }
  return true;
}

static bool propose_until_convinced(bore_work *work, const bore_rows *rows,
                                    const bore_consensus *all, bore_hypothesis *best) {
  const bore_proposal_request efforts[] = {
      {.sample_size = FIRST_SAMPLE},
      {.sample_size = FIRST_SAMPLE, .loosely = true},
      {.sample_size = LAST_SAMPLE},
  };
  for (size_t i = 0; i < BORE_COUNT_OF(efforts); i++) {
    if (efforts[i].sample_size > FIRST_SAMPLE && rows->count <= FIRST_SAMPLE) break;
    if (!bore_propose(work, rows, all, efforts[i], best)) return false;
    if (bore_is_convincing(best)) break;
  }
  return true;
}

// The caller's threshold comes last, since few real matches may lie within it. Where it cuts a set
// that had seemed whole, it is knowledge that the search lacked, so that runs again.
static bool apply_threshold(bore_work *work, const bore_rows *rows, bore_consensus *consensus) {
  bore_similarity start = consensus->fit;
  if (!consensus->tapered && consensus->threshold_m > rows->threshold_m) {
    const bore_proposal_request request = {.sample_size = TIGHTER_SAMPLE,
                                           .max_radius_m = rows->threshold_m};
    bore_hypothesis within;
    if (!bore_propose(work, rows, consensus, request, &within)) return false;
    if (within.inliers > 0) start = within.fit;
  }
  bore_consensus_within(work, rows, &start, rows->threshold_m, consensus);
  return true;
}

// Noise that is large for the scene leaves no gap, and little evidence in a handful of rows.
static bool is_only_noisy(const bore_rows *rows, const bore_consensus *all) {
  return all->misfit < 0.4 * all->moments.target_square && bore_is_no_accident(rows, all) &&
         bore_is_uniform(rows, all);
}

bool bore_search(bore_work *work, const bore_rows *rows, bore_consensus *consensus,
                 bore_search_outcome *outcome) {
  bore_hypothesis best;
  bore_consensus spare;
  if (!propose_until_convinced(work, rows, consensus, &best)) return false;
  if (!bore_consensus_init(work, rows, &spare)) return false;
  if (bore_is_convincing(&best)) settle(work, rows, &best, best.reach, &spare);

  const bool has_subset = spare.distinct >= 3;
  const bool is_vague = !has_subset || (spare.tapered && 2 * spare.distinct > consensus->distinct);
  const bool keeps_all = is_vague && is_only_noisy(rows, consensus);
  *outcome = keeps_all || has_subset ? BORE_SEARCH_FOUND : BORE_SEARCH_CHANCE;
  if (*outcome == BORE_SEARCH_CHANCE) return true;
  if (!keeps_all) exchange(consensus, &spare);

  if (!tighten(work, rows, consensus, &spare)) return false;
  bool has_rival = false;
  if (!bore_find_rival(work, rows, consensus, &spare, &has_rival)) return false;
  if (has_rival) *outcome = BORE_SEARCH_AMBIGUOUS;
  if (rows->threshold_m > 0 && !apply_threshold(work, rows, consensus)) return false;
  if (has_subset && bore_drop_lucky_rows(work, rows, &best, consensus, &spare)) {
    exchange(consensus, &spare);
  }
  return true;
}
