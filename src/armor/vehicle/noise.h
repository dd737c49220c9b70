// How far a vehicle's corners and their stamps are to be trusted, as learned from the detections.
#ifndef BORE_ARMOR_VEHICLE_NOISE_H
#define BORE_ARMOR_VEHICLE_NOISE_H

#include <boresight/armor.h>

typedef struct {
  double variance_px2;  // What the filter takes for a corner's, on each axis.
  double sightings;
  double memory;                          // The correlation of successive frames' errors.
  bore_vec2 twists_px[BORE_MOST_PLATES];  // Each plate's last.
} bore_corner_noise;

// From what single frames have shown of the detector.
bore_corner_noise bore_noise_start(double variance_px2);

// Learns from a sighting's chi-square at that variance, and from the twist of its errors.
void bore_noise_learn(bore_corner_noise *noise, size_t plate, double chi_square,
                      bore_vec2 twist_px);

// Stamps that are taken on arrival stray from the exposures. At 15 rad/s, a millisecond is a
// degree.
typedef struct {
  double variance_s2;
  double information;  // About that variance's logarithm, in the recent frames.
} bore_stamp_jitter;

bore_stamp_jitter bore_jitter_start(void);

// Learns from what a frame made of its own stamp's error: a mean, and the variance that was left.
void bore_jitter_learn(bore_stamp_jitter *jitter, double error_s, double left_s2);

#endif
