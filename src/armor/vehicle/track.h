// One vehicle that is being followed: its filter, and what it makes of each sighting.
#ifndef BORE_ARMOR_VEHICLE_TRACK_H
#define BORE_ARMOR_VEHICLE_TRACK_H

#include "armor/moment.h"
#include "armor/vehicle/evidence.h"
#include "armor/vehicle/sides.h"

typedef struct {
  bool is_known;              // It was ever taken.
  bool is_taken, is_refused;  // In the track's frame.
  bool was_refused;           // In the frame before.
} bore_plate_record;

typedef struct {
  size_t number;
  bore_plate_type type;
  int64_t id;
  int64_t stamp_ns;  // Of the mixture.
  int64_t seen_ns;
  size_t frames_seen;
  double frame_s;  // The least time between two frames.
  bool knows_gravity;
  bool began_amid_another;
  bool is_blended;
  bore_plate_record plates[BORE_MOST_PLATES];
  bore_corner_noise noise;
  bore_stamp_jitter jitter;
  bore_sides sides;
  double linearized_at[BORE_KALMAN_STATES];  // For its last sighting.
  bore_mixture *mixture;
} bore_vehicle_track;

// Starts from a sighting, in the track's own mixture. False if it is no plate.
bool bore_vehicle_start(bore_vehicle_track *track, const bore_moment *moment,
                        const bore_sighting *sighting, bore_simd simd, bore_evidence *scratch);

// A cheap test, which spares most pairs of sighting and track the filter.
bool bore_vehicle_may_reach(const bore_vehicle_track *track, const bore_sighting *sighting,
                            int64_t stamp_ns);

// Moves the track on to the stamp, and weighs the sighting as the likeliest of its free plates.
// Returns the logarithm of the likelihood, or -infinity.
double bore_vehicle_weigh(bore_vehicle_track *track, const bore_sighting *sighting,
                          int64_t stamp_ns, bore_evidence *evidence);

void bore_vehicle_take(bore_vehicle_track *track, bore_evidence *evidence);

// The estimate as of the track's stamp. It may lie in `scratch`.
const bore_gaussian *bore_vehicle_now(bore_vehicle_track *track, bore_gaussian *scratch);

// The estimate some time after that. It lies in `future`.
const bore_gaussian *bore_vehicle_ahead(const bore_vehicle_track *track, double ahead_s,
                                        bore_mixture *future);

// Whether its yaw rate turns each plate past half way to the next one's place within a frame. The
// frames then fit a slower turn the other way just as well.
bool bore_vehicle_is_aliased(const bore_vehicle_track *track, const bore_plate_shape *shape);

// Whether two tracks of one frame have their plates in the same places.
bool bore_vehicles_coincide(bore_vehicle_track *a, bore_vehicle_track *b,
                            const bore_plate_shape *shape);

#endif
