// Decides whether a fit can be trusted, and says why not.
#ifndef BORE_ALIGN_REGISTER_VERDICT_H
#define BORE_ALIGN_REGISTER_VERDICT_H

#include "align/register/refine.h"

// On real scans nearly all wrong poses score below the first of these, and hardly any reach the
// second. Between the two, a fit stands only if a harder look finds nothing better.
#define BORE_PLAUSIBLE_SCORE 0.04
#define BORE_SURE_SCORE 0.12

// A contradicted fit needs the higher score.
bool bore_is_plausible(const bore_evidence *evidence);

// Whether the scans share much of a surface, with nothing against it. A corridor or gentle ground
// has little grip, and so a low score, through no fault of the pose.
bool bore_fits_cleanly(const bore_fit *fit);

// Whether the scans share a shape that is more than planes, and fit it far more closely than they
// would a little to one side. That vouches for a pose on open ground, even at a low overlap.
bool bore_fits_tightly(const bore_fit *fit);

// Whether one fit is tight where the other is loose, is only planes, or is disputed. That decides
// between them whatever their scores: on open ground, a pose that slid a long way can score as
// well.
bool bore_outweighs(const bore_fit *a, const bore_fit *b);

// Judges a fit on its own evidence.
bore_status bore_judge(const bore_fit *fit, bool had_guess,
                       const bore_pose_uncertainty *uncertainty, bore_reason *reason);

#endif
