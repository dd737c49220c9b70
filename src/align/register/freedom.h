// Finds the motions that the shared surface does not resist, as along a corridor.
#ifndef BORE_ALIGN_REGISTER_FREEDOM_H
#define BORE_ALIGN_REGISTER_FREEDOM_H

#include "align/register/pairing.h"
#include "solve/uncertainty.h"

// Pairs further apart than `tolerance_m` along their normal are left out.
bore_directions bore_find_freedom(const bore_pairing *pairing, bore_pose target_from_source,
                                  double tolerance_m);

// Slides a pose along the free directions, as near to `guess` as they lead.
bore_pose bore_slide_toward(const bore_directions *directions, bore_pose pose, bore_pose guess);

#endif
