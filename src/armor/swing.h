// Whether the gimbal's swings show in a target that does not share them. If they do, the attitudes
// are early or late, or the camera is rolled against its mount. The filter cannot learn much of
// either: it would take the attitudes' noise for swings.
#ifndef BORE_ARMOR_SWING_H
#define BORE_ARMOR_SWING_H

#include "armor/sighting.h"

enum { BORE_SWING_STAGES = 5 };

// An angle without its drift and its noise: what is left lies between about 1 and 4 Hz.
typedef struct {
  double last_rad;
  double stages[BORE_SWING_STAGES];
  double angle_rad, rate_rad_s;
  double power_rad2;  // The mean square of that angle, of late.
} bore_band;

// The fading sums of a line through the origin.
typedef struct {
  double seconds, xx, xy, yy;
} bore_trend;

// All zeros to start. Each pair is for azimuth and elevation.
typedef struct {
  size_t track;  // The one that is watched.
  int64_t stamp_ns;
  double watched_s;
  double speed_rad2_s2;  // The mean square of the camera's rate.
  bore_band camera[2], target[2];
  bore_trend lags[2], rolls[2];
} bore_swing;

// What the filter made of a sighting.
typedef struct {
  size_t track, frames_seen;
  int64_t stamp_ns;
  bore_vec3 plate_m, centre_m;
} bore_swing_sample;

void bore_swing_watch(bore_swing *swing, const bore_sighting *sighting,
                      const bore_swing_sample *sample);

// The attitudes are too old by the lag. The roll is clockwise, as seen from behind the camera.
typedef struct {
  double clear_lag_s, clear_roll_rad;  // Sizes that the covariance must allow for.
  double gross_lag_s, gross_roll_rad;  // 0 unless they are beyond doubt, and large.
} bore_swing_faults;

bore_swing_faults bore_swing_find(const bore_swing *swing);

// BORE_INCONSISTENT for a gross fault, or else BORE_OK.
bore_status bore_swing_verdict(const bore_swing_faults *faults, bore_reason *reason);

#endif
