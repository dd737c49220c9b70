// One frame, as the methods see it.
#ifndef BORE_ARMOR_MOMENT_H
#define BORE_ARMOR_MOMENT_H

#include "armor/sighting.h"
#include "base/arena.h"

typedef struct {
  int64_t stamp_ns;
  bool knows_gravity;
  double variance_px2;  // Of a corner on each axis, as the detector has shown so far.
  size_t count;
  const bore_sighting *sightings;         // Of the detections that can be used.
  bore_plate_estimate *const *estimates;  // One for each sighting, to be filled in.
  bore_arena *arena;
} bore_moment;

// Subtracts before converting, and without overflow. `from_ns` is not the later.
static inline double bore_seconds_between(int64_t from_ns, int64_t to_ns) {
  return 1e-9 * (double)((uint64_t)to_ns - (uint64_t)from_ns);
}

// A reason for a skip that may be the fault of the options, and not of the detection.
#define BORE_NO_PLATE_FITS "no upright plate of this type fits the corners"

#endif
