// Errors that stay the same from one observation to the next, and so do not average out: those of
// mounts and clocks, and those that a landmark's pixels or a beacon's ranges keep. They are not
// among the filter's states. This keeps track of their effects on its errors, for the covariance
// that it gives out.
#ifndef BORE_FUSE_LASTING_H
#define BORE_FUSE_LASTING_H

#include "fuse/range_bias.h"
#include "fuse/timeline.h"

// Each part is whole groups of columns.
enum { BORE_MOST_EFFECTS = BORE_RANGE_EFFECTS + BORE_DRAWS + BORE_MOST_PLACEMENT_ERRORS };

// All zeros is a start.
typedef struct {
  // A column each. First those of beacons. Then those of random draws of all landmarks' errors, as
  // large as the noise. Then those of each placement: one sigma along each axis of its mount, and
  // of its clock.
  _Alignas(64) double effects[BORE_ERRORS][BORE_MOST_EFFECTS];
  bool has_beacons, has_draws;
  bore_range_biases range_biases;

  size_t placement_count;
  struct {
    size_t stream;
    double axes[6][6], clock_sigma_s;
  } placements[BORE_MAX_STREAMS];

  // Each landmark's last whitened innovation, and sums over pairs of a last and a next one.
  struct {
    uint64_t key;
    float white[2];
  } last[BORE_ECHOES];
  double products, pairs;
  double shown;      // What the products would be, if all the noise were kept.
  double landmarks;  // How many there have been.
} bore_lasting_errors;

// Does nothing for a stream that it has.
void bore_lasting_add_placement(bore_lasting_errors *lasting, size_t stream,
                                const bore_placement_doubt *doubt);

// Those that are in use.
bore_columns bore_lasting_effects(bore_lasting_errors *lasting);

// Of a landmark or a beacon, and the sensor that observes it. It looks random.
uint64_t bore_landmark_key(const bore_entry *entry);

// `noise_factor` is Cholesky's, of the innovations' covariance where the noise has a variance of 1.
void bore_lasting_update(bore_lasting_errors *lasting, bore_simd simd, const bore_entry *entry,
                         const bore_update_map *update, const double *noise_factor);

// In its place, for a range to a beacon. The state becomes what it would be, had all ranges been
// corrected by the latest biases.
void bore_lasting_take_range(bore_lasting_errors *lasting, bore_simd simd,
                             const bore_beacon_range *range, const bore_update_map *update,
                             bore_nominal *state);

// Adds the effects to a state's covariances.
void bore_lasting_widen(const bore_lasting_errors *lasting, bore_simd simd,
                        bore_fused_state *state);

#endif
