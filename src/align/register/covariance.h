// The covariance of a registration.
#ifndef BORE_ALIGN_REGISTER_COVARIANCE_H
#define BORE_ALIGN_REGISTER_COVARIANCE_H

#include "align/register/pairing.h"
#include "solve/uncertainty.h"

// For motions about the pairing's centre, and zero along the free directions. False if the pairs
// are too few or too close together to tell. `roughness` is the scans' (see scan.h).
bool bore_registration_covariance(const bore_work *work, const bore_pairing *pairing,
                                  bore_pose target_from_source, double scale_m, double roughness,
                                  const bore_directions *directions, bore_mat6 *covariance);

#endif
