// Whether the gimbal's swings show in a target that does not share them. If they do, the attitudes
// are early or late, or the camera is rolled against its mount. The filter cannot learn much of
// either: it would take the attitudes' noise for swings.
#ifndef BORE_ARMOR_SWING_H
#define BORE_ARMOR_SWING_H

#include "armor/lag.h"
#include "armor/sighting.h"

enum { BORE_SWING_STAGES = 5, BORE_SWING_BANDS = 3 };

// An angle without its drift and its noise.
typedef struct {
  double stages[BORE_SWING_STAGES];
  double power_rad2;                // Its mean square, of late.
  double ticks_rad[2 * BORE_LAGS];  // The last ones twice over, so that they can be read in a row.
} bore_band;

// The fading sums of a line through the origin.
typedef struct {
  double seconds, xx, xy, yy;
} bore_trend;

// The azimuth or the elevation.
typedef struct {
  double camera_rad, target_rad;  // In the last frame. They start at 0, and are not wrapped.
  bore_band camera[BORE_SWING_BANDS], target[BORE_SWING_BANDS];
} bore_swing_axis;

// One track, for as long as it has had no gap.
typedef struct {
  size_t track;
  int64_t start_ns, stamp_ns;
  size_t ticks;
  double yaw_rad;            // The vehicle's, by its rate.
  bore_vec3 camera, target;  // Directions in the last frame.
  bore_swing_axis axes[2];
} bore_swing_stretch;

// Start from bore_swing_start().
typedef struct {
  double stated_sigma_s;
  bore_swing_stretch stretch;
  bore_lag_sums lags[2][BORE_SWING_BANDS];
  bore_trend rolls[2];
  double speed_rad2_s2;  // The mean square of the camera's rate.
  bore_lag lag;
} bore_swing;

// With the deviation that is stated for the clocks, or 0.
void bore_swing_start(bore_swing *swing, double stated_sigma_s);

// What the filter made of a sighting.
typedef struct {
  size_t track, frames_seen;
  int64_t stamp_ns;
  bore_vec3 plate_m, centre_m;
  double yaw_rad, yaw_rate_rad_s;
} bore_swing_sample;

void bore_swing_watch(bore_swing *swing, const bore_sighting *sighting,
                      const bore_swing_sample *sample);

// The attitudes are too old by the lag. The roll is clockwise, as seen from behind the camera.
typedef struct {
  double lag_s, roll_rad;  // Sizes to allow for, beyond the filter's own.
  double shaking_lag_s;    // For the filter to allow for: a lag that is certain counts more.
  double gross_lag_s, gross_roll_rad;  // 0 unless they are beyond doubt, and large.
} bore_swing_faults;

bore_swing_faults bore_swing_find(const bore_swing *swing);

// BORE_INCONSISTENT for a gross fault, or else BORE_OK.
bore_status bore_swing_verdict(const bore_swing_faults *faults, bore_reason *reason);

#endif
