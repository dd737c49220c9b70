// Weighs a pose. A count of inliers cannot, as any two rooms share a floor and a wall. What tells
// is whether the shared surface holds the pose in every direction, and whether anything contradicts
// it.
#ifndef BORE_ALIGN_REGISTER_EVIDENCE_H
#define BORE_ALIGN_REGISTER_EVIDENCE_H

#include "align/register/pairing.h"
#include "align/register/scan.h"

// One scan, as the evidence sees it: some level of it, and an even share of that level's points.
typedef struct {
  const bore_scan *scan;
  const bore_surface *surface;
  bore_probes probes;
} bore_witness;

bool bore_witness_init(bore_work *work, const bore_scan *scan, const bore_surface *surface,
                       size_t most_probes, bore_witness *witness);

typedef struct {
  double source_overlap, target_overlap;  // The share of each that touches the other.
  double rmse_m;                          // Of the source's touching points.
  double misfit;                          // The same, in scales.
  double grip;      // The share of the contact that resists the weakest motion; at most a third.
  double conflict;  // Contradicting points for each touching one.
  double score;     // About overlap * grip / conflict.

  // There is more conflict than the scans' misfit explains: the scene changed, or the pose is
  // wrong.
  bool is_contradicted;
  bool is_disputed;  // It has half the unexplained conflict that would make it so.
} bore_evidence;

// `scale_m` is the size of the shapes that are compared, and sets every tolerance.
bool bore_weigh(bore_work *work, const bore_witness *source, const bore_witness *target,
                bore_pose target_from_source, double scale_m, bore_evidence *evidence);

#endif
