// Scores a pose with no threshold: by how unlikely it is that chance brings so many pairs so near,
// at the distance where that is least likely (Moisan and Stival, 2004).
#ifndef BORE_ALIGN_PAIRED_EVIDENCE_H
#define BORE_ALIGN_PAIRED_EVIDENCE_H

#include "align/matches.h"
#include "align/paired/rows.h"

// Some of the rows, recentred and divided by `unit_m`.
typedef struct {
  bore_simd simd;
  bool with_scale;
  bore_vec3 source_centre, target_centre;
  double unit_m;
  double max_radius;
  bore_matches matches;

  // What chance is: the same points paired at random or, if this is positive, noise of this RMS.
  double noise;
  bore_matches decoys;

  float *squares;  // Scratch.
  uint32_t *subset;
} bore_sample;

// In the units of its sample.
typedef struct {
  bore_similarity fit;
  double evidence;  // Minus the log of how many sets as good chance would give.
  double radius;    // Where the evidence is strongest.
  size_t inliers;   // Within that radius.
  double chance;    // That a wrong pair is within it.
  double reach;     // Up to here, wrong pairs are rare among those that the fit brings near.
} bore_hypothesis;

// Takes the `count` rows in `picked`, of which there is at least one.
bool bore_sample_init(bore_work *work, const bore_rows *rows, const uint32_t *picked, size_t count,
                      bore_sample *sample);

bore_hypothesis bore_sample_rate(const bore_sample *sample, const bore_similarity *fit);

// Refits a hypothesis to its inliers for as long as that adds evidence.
void bore_sample_polish(const bore_sample *sample, bore_hypothesis *hypothesis);

// The hypothesis in the units and frames of the rows.
bore_hypothesis bore_sample_restore(const bore_sample *sample, bore_hypothesis hypothesis);

static inline bool bore_is_convincing(const bore_hypothesis *hypothesis) {
  return hypothesis->evidence > 8;
}

#endif
