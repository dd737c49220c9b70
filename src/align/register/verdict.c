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
  // A search could put any two stretches of gentle ground together cleanly. But the right two fit
  // far more tightly than they would after sliding by one scale, which adds the root of the grip.
  const bool is_tight = fit->evidence.misfit < 0.4 * sqrt(fit->evidence.grip);
  const bool is_excused =
      bore_fits_cleanly(fit) && (had_guess || is_tight || fit->directions.free_count > 0);
  if (!bore_is_plausible(&fit->evidence) && !is_excused)
    return refuse(&fit->evidence, had_guess, reason);
  if (fit->directions.free_count == 0) return BORE_OK;
  bore_fail(reason, BORE_UNDERDETERMINED, "the shared surface does not fix ");
  bore_reason_append_free(reason, uncertainty);
  bore_reason_append(reason,
                     ", so there the pose keeps %s. Scan something that stands across that motion, "
                     "or take it from odometry",
                     had_guess ? "the guess" : "the identity");
  return BORE_UNDERDETERMINED;
}
