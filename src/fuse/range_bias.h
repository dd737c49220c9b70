// The errors that ranges to beacons keep: a bias of each beacon, one that all share, as a delay in
// the robot's own antenna is, and a part that wanders with the echoes. Each has columns among the
// lasting errors. The biases are estimated beside the filter, by regressing its innovations on what
// their columns add to them (Friedland, 1969). Of the wander, only the size is. Errors of the
// beacons' places count with the wander.
#ifndef BORE_FUSE_RANGE_BIAS_H
#define BORE_FUSE_RANGE_BIAS_H

#include "fuse/draws.h"
#include "fuse/stage.h"

// The columns are the beacons' own biases, the shared one, and random draws of the wander. Further
// beacons share the first columns, and what those miss passes for wander.
enum { BORE_OWN_BIASES = 15, BORE_BIASES = BORE_OWN_BIASES + 1 };
enum { BORE_RANGE_EFFECTS = BORE_BIASES + BORE_DRAWS, BORE_KNOWN_BEACONS = 4 * BORE_OWN_BIASES };

// All zeros is a start.
typedef struct {
  double unit_m;  // Of the columns' causes. It is the noise of the first range.
  size_t ranges;  // That were learnt from.
  struct {
    uint64_t key;
    int64_t stamp_ns;
    double innovation;  // As it would be with no biases taken off. Zero before the first.
  } last[BORE_KNOWN_BEACONS];

  // Normal equations in the biases, with only their lower triangle.
  double normal[BORE_BIASES][BORE_BIASES], pull[BORE_BIASES];

  // Sums over pairs of a beacon's last innovation and its next.
  double pairs, spans_s, products;
  double shown;  // What the products would be, if the wander had a variance of 1.

  // The estimates. The biases' covariance is `root` times its transpose.
  double biases[BORE_BIASES], root[BORE_BIASES][BORE_BIASES], wander_variance;
} bore_range_biases;

typedef struct {
  uint64_t key;
  int64_t stamp_ns;
  double noise_m;
  double innovation;  // With a sigma of 1.
  bore_vec3 slope;    // Of the innovation by the position.
  bool travels;       // Whether the robot surely does.
} bore_beacon_range;

// By how much the beacon's ranges are too long, as far as is known.
double bore_range_bias_m(const bore_range_biases *known, uint64_t key);

// What biases that are not known yet add to a range's variance, over that of the noise.
double bore_range_bias_variance(const bore_range_biases *known);

// Fills in zeros with what the cause of each column adds to the innovation.
void bore_range_biases_show(bore_range_biases *known, const bore_beacon_range *range,
                            double shown[BORE_RANGE_EFFECTS]);

// `shown` now includes what the columns' effects on the filter add. Every so often this revises
// the estimates. It then returns true, and gives the biases' `change`.
bool bore_range_biases_learn(bore_range_biases *known, const bore_beacon_range *range,
                             const double shown[BORE_RANGE_EFFECTS], double change[BORE_BIASES]);

// Adds to a state's covariances what the estimates leave in doubt.
void bore_range_biases_widen(const bore_range_biases *known, bore_simd simd, const double *effects,
                             size_t stride, bore_fused_state *state);

#endif
