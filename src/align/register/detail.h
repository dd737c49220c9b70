// Any two rooms share a floor and two walls, and three planes fix a pose. So only the contact
// beyond its three largest planes can show that two scans are of the same place.
#ifndef BORE_ALIGN_REGISTER_DETAIL_H
#define BORE_ALIGN_REGISTER_DETAIL_H

#include "align/register/pairing.h"

typedef struct {
  double share;      // Of the pairs that agree, those that lie on none of the three planes.
  double scatter_m;  // A robust deviation of the pairs' distances, which foliage does not widen.
} bore_detail;

// Pairs agree if they are parallel, and within `tolerance_m` of each other's surface.
bore_detail bore_detail_of(const bore_pairing *pairing, bore_pose target_from_source,
                           double tolerance_m);

// The share of smooth, parallel pairs that lie further apart than this, along their normal.
double bore_stray_share(const bore_pairing *pairing, bore_pose target_from_source, double apart_m);

#endif
