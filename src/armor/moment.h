// One frame, as the methods see it.
#ifndef BORE_ARMOR_MOMENT_H
#define BORE_ARMOR_MOMENT_H

#include "armor/sighting.h"
#include "base/arena.h"
#include "base/nanoseconds.h"

typedef struct {
  int64_t stamp_ns;
  bool knows_gravity;
  double variance_px2;  // Of a corner on each axis, as the detector has shown so far.
  size_t count;
  const bore_sighting *sightings;         // Of the detections that can be used.
  bore_plate_estimate *const *estimates;  // One for each sighting, to be filled in.
  bore_arena *arena;
} bore_moment;

// A reason for a skip that may be the fault of the options, and not of the detection.
#define BORE_NO_PLATE_FITS "no upright plate of this type fits the corners"

#endif
