// Whether the detections can be the plates that the options describe, and if not, what they are.
#ifndef BORE_ARMOR_AUDIT_H
#define BORE_ARMOR_AUDIT_H

#include "armor/readings.h"

// A running mean, in which old votes fade.
typedef struct {
  double mean, votes;
} bore_poll;

// Start from bore_audit_start().
typedef struct {
  const bore_camera *camera;
  const bore_track_options *options;
  size_t offered;
  double variance_px2;  // Of a corner, on each axis.

  bore_poll misfits;              // The share of sampled detections that are no such plate.
  bore_poll rivals[BORE_RIVALS];  // How well each explains those, from 0 to 1.
  bore_plate_type type;           // Of the last such one.

  bore_poll skips, strays, strains;  // Shares of all detections.
  double takeovers;                  // Recent tracks that began amid another, and lasted.
  const char *skipped;               // The last reason for a skip.
  const char *strain;                // The last thing about a vehicle that cannot be.
} bore_audit;

bore_audit bore_audit_start(const bore_camera *camera, const bore_track_options *options);

// Fits an upright plate to a sample of the detections whose corners are in order.
void bore_audit_detection(bore_audit *audit, const bore_plate_detection *detection,
                          const bore_pose *world_from_gimbal, bore_arena *arena);

// Counts how the method fared with any detection.
void bore_audit_estimate(bore_audit *audit, const bore_plate_detection *detection,
                         bool knows_gravity, const bore_plate_estimate *estimate);

// BORE_OK or BORE_INCONSISTENT.
bore_status bore_audit_verdict(const bore_audit *audit, bore_reason *reason);

#endif
