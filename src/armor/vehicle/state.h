// What the filter knows of a vehicle, and where that puts its plates.
#ifndef BORE_ARMOR_VEHICLE_STATE_H
#define BORE_ARMOR_VEHICLE_STATE_H

#include "armor/frame.h"
#include "solve/kalman.h"

// Systematic errors outweigh pixel noise (at 4 m, one degree of roll passes for three of yaw), so
// they are states too.
//
// The position is plate 0's, while the rates are the centre's. A standing vehicle shows where one
// plate is, and nothing of its radius. With the centre as the state, each change of the
// linearization would feign knowledge of the radius and the yaw.
enum {
  BORE_AXES = 4,  // x, y, z and yaw. Each has a value, a rate and an acceleration.
  BORE_STATE_POSITION = 0,
  BORE_STATE_YAW = 3,  // Of plate 0. It is not wrapped, so that estimates can be averaged.
  BORE_STATE_RATES = BORE_AXES,
  BORE_STATE_ACCELERATIONS = 2 * BORE_AXES,
  BORE_STATE_RADII = 3 * BORE_AXES,  // Of the even plates, and of the odd ones.
  BORE_STATE_HEIGHT_STEP = BORE_STATE_RADII + 2,
  BORE_STATE_TILTS,  // Each plate's, beyond the nominal.
  BORE_STATE_ROLLS = BORE_STATE_TILTS + BORE_MOST_PLATES,
  BORE_STATE_LEAN = BORE_STATE_ROLLS + BORE_MOST_PLATES,  // Of the axis, about the world's x and y.
  BORE_STATE_ATTITUDE = BORE_STATE_LEAN + 2,              // The gimbal's error, a rotation vector.
  BORE_STATE_LAG = BORE_STATE_ATTITUDE + 3,  // Seconds by which the attitude is too old.
  BORE_STATE_JITTER,   // Seconds from the stamp to the exposure, of which the axes are.
  BORE_STATE_BLOOM,    // Pixels by which bar ends seem too long.
  BORE_STATE_STRETCH,  // The share by which the bars are longer than their nominal length.
  BORE_STATE_SIZE
};

// A vehicle whose plate 0 is about here. It is vague, since the sighting is yet to be used.
void bore_state_start(const bore_sighting *sighting, bore_upright plate, bool knows_gravity,
                      bore_gaussian *state);

// How one state moves a plate.
typedef struct {
  size_t state;
  bore_vec3 shift, turn;
} bore_plate_slope;

enum { BORE_PLATE_SLOPES = 11, BORE_SPOKE_SLOPES = 4 };

typedef struct {
  bore_pose world_from_plate;
  bore_plate_slope slopes[BORE_PLATE_SLOPES];  // Those of one state add up.
} bore_placed_plate;

// The vehicle's own axes, which all its plates share.
typedef struct {
  bore_mat3 world_from_body;  // The body's x is plate 0's inward direction.
  bore_vec3 lean_axis;        // Of the second angle of lean. That of the first is the world's x.
  bore_vec3 spoke_m;          // From the centre to plate 0.
} bore_chassis;

bore_chassis bore_state_chassis(const double *state);

static inline bore_vec3 bore_state_centre(const double *state) {
  return bore_subtract(bore_vec3_from(&state[BORE_STATE_POSITION]),
                       bore_state_chassis(state).spoke_m);
}

// How the states change the spoke.
void bore_spoke_slopes(const bore_chassis *chassis, bore_plate_slope slopes[BORE_SPOKE_SLOPES]);

bore_vec3 bore_state_plate_position(const double *state, const bore_chassis *chassis,
                                    const bore_plate_shape *shape, size_t plate);

void bore_state_place(const double *state, const bore_plate_shape *shape, size_t plate,
                      bore_placed_plate *placed);

static inline double bore_state_plate_yaw(const double *state, const bore_plate_shape *shape,
                                          size_t plate) {
  return state[BORE_STATE_YAW] + 2 * M_PI * (double)plate / (double)shape->count;
}

// Which of the two radii a plate has.
static inline size_t bore_plate_level(const bore_plate_shape *shape, size_t plate) {
  return shape->count == 4 ? plate % 2 : 0;
}

#endif
