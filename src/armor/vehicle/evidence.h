// What a sighting would tell a vehicle's filter, if it were one of its plates.
#ifndef BORE_ARMOR_VEHICLE_EVIDENCE_H
#define BORE_ARMOR_VEHICLE_EVIDENCE_H

#include "armor/vehicle/measurement.h"
#include "armor/vehicle/mixture.h"
#include "armor/vehicle/noise.h"

// One model, the judge, chooses the linearization and the stray corners for all, so that their
// likelihoods compare.
typedef struct {
  const bore_sighting *sighting;
  size_t plate;
  double variance_px2;
  const double *last_at;  // Where the last sighting was linearized, or NULL.
  bool is_suspect;        // It must fit more closely.

  bore_motion_model judge;
  bore_measurement measurement;
  double variances[BORE_CORNER_ROWS];
  bore_innovation innovations[BORE_MOTIONS];
} bore_evidence;

// Fills in the rest from the first five members. Returns the logarithm of the likelihood, which is
// -infinity if the sighting cannot be this plate however the vehicle dodged.
double bore_evidence_weigh(const bore_mixture *mixture, bore_evidence *evidence);

// Updates the mixture that it was weighed with, and the noise.
void bore_evidence_apply(bore_evidence *evidence, bore_mixture *mixture, bore_corner_noise *noise);

#endif
