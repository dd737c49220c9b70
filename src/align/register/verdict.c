#include "align/register/verdict.h"

#include <math.h>

#include "base/status.h"

static double larger_overlap(const bore_evidence *evidence) {
  return fmax(evidence->source_overlap, evidence->target_overlap);
}

bool bore_is_plausible(const bore_evidence *evidence) {
  return evidence->score >= (evidence->is_contradicted ? BORE_SURE_SCORE : BORE_PLAUSIBLE_SCORE);
}

bool bore_fits_cleanly(const bore_fit *fit) {
  const double least_overlap = fit->directions.free_count > 0 ? 0.3 : 0.5;
  return larger_overlap(&fit->evidence) > least_overlap && fit->evidence.conflict < 0.1;
}

// Large planes hide a conflict among the things that stand on them, which tell places apart.
static bool is_only_planes(const bore_fit *fit) {
  const double tolerated = fit->evidence.is_contradicted ? 1.5 : 3;  // For each part of detail.
  return fit->evidence.conflict > 0.02 + tolerated * fit->detail;
}

// On open ground, what disagrees is a small share of the scans, but so is what holds the pose.
static bool is_lookalike(const bore_fit *fit) {
  const double by_noise = 0.008;
  return fit->stray > fmax(fit->evidence.grip, by_noise);
}

bool bore_fits_tightly(const bore_fit *fit) {
  // Where little holds the pose, a search may have put one small object onto another like it.
  const double loosest = fit->is_at_guess || fit->evidence.grip > 0.01 ? 0.7 : 0.15;
  const bool is_contact = fit->evidence.score > 0 && larger_overlap(&fit->evidence) > 0.1;
  return is_contact && fit->looseness < loosest && fit->detail > 0.03 && !is_only_planes(fit);
}

// Whether one fit joins about as much of the scans as a disputed one, with far less against it.
static bool settles_dispute(const bore_evidence *a, const bore_evidence *b) {
  return b->is_disputed && a->conflict < b->conflict / 5 &&
         larger_overlap(a) > 0.8 * larger_overlap(b);
}

bool bore_outweighs(const bore_fit *a, const bore_fit *b) {
  if (!bore_fits_tightly(a)) return false;
  return !(b->looseness < 5 * a->looseness) || is_only_planes(b) ||
         settles_dispute(&a->evidence, &b->evidence);
}

static bore_status refuse(const bore_evidence *evidence, bool had_guess, bore_reason *reason) {
  bore_fail(reason, BORE_INCONSISTENT, "no pose%s fits: at best the scans overlap by %.0f%%",
            had_guess ? " near the guess" : "", 100 * larger_overlap(evidence));
  if (evidence->is_contradicted) {
    bore_reason_append(reason, ", and contradict each other around that");
  } else if (larger_overlap(evidence) > 0.05) {
    bore_reason_append(reason, ", on shapes too plain to tell one place from another");
  }
  bore_reason_append(
      reason,
      ". Check that they show the same place, in the same unit, and share a quarter of it or more");
  return BORE_INCONSISTENT;
}

bore_status bore_judge(const bore_fit *fit, bool had_guess,
                       const bore_pose_uncertainty *uncertainty, bore_reason *reason) {
  const bool is_fixed = fit->directions.free_count == 0;
  const bool was_searched = !had_guess && !fit->is_at_guess;
  // A search could put any two stretches of gentle ground together cleanly, but not tightly.
  const bool is_tight = bore_fits_tightly(fit) && !(was_searched && fit->evidence.is_contradicted);
  const bool is_excused = is_tight || (bore_fits_cleanly(fit) && (had_guess || !is_fixed));
  if (!bore_is_plausible(&fit->evidence) && !is_excused) {
    return refuse(&fit->evidence, had_guess, reason);
  }
  const bool is_bare_corner = was_searched && fit->detail < 0.01;  // It would fit any other.
  if (is_fixed && !had_guess && (is_only_planes(fit) || is_bare_corner)) {
    return bore_fail(reason, BORE_INCONSISTENT,
                     "only a few planes fit, such as the floor and two walls that any two rooms "
                     "share, and nothing else does. Check that the scans show the same place; if "
                     "they do, give a guess (init)");
  }
  if (is_fixed && was_searched && is_lookalike(fit)) {
    return bore_fail(reason, BORE_INCONSISTENT,
                     "only small things on a large plain surface hold the best pose, and they do "
                     "not quite agree, as when one parked car is put onto another. Check that the "
                     "scans show the same things; if they do, give a guess (init)");
  }
  if (is_fixed) return BORE_OK;
  bore_fail(reason, BORE_UNDERDETERMINED, "the shared surface does not fix ");
  bore_reason_append_free(reason, uncertainty);
  bore_reason_append(reason,
                     ", so there the pose keeps %s. Scan something that stands across that motion, "
                     "or take it from odometry",
                     had_guess ? "the guess" : "the identity");
  return BORE_UNDERDETERMINED;
}
