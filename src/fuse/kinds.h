// What each kind of observation is, and what it says about a state.
#ifndef BORE_FUSE_KINDS_H
#define BORE_FUSE_KINDS_H

#include <boresight/fuse.h>

#include "solve/kalman.h"

// The errors of a state. Position, rotation and velocity lie along the world's axes.
enum {
  BORE_ERROR_POSITION = 0,
  BORE_ERROR_ROTATION = 3,
  BORE_ERROR_VELOCITY = 6,
  BORE_ERROR_GYRO = 9,
  BORE_ERROR_ACCEL = 12,
  BORE_ERROR_GRAVITY = 15,
  BORE_ERROR_SCALE = 18,
  BORE_ERROR_OFFSET = 19,
  BORE_ERRORS = 20,
  BORE_MOVING_ERRORS = 9,  // Motion changes only the first ones.

  // A measurement's slopes go on with those by the errors of its sensor's mount and clock.
  BORE_ERROR_MOUNT = BORE_ERRORS,
  BORE_ERROR_CLOCK = BORE_ERROR_MOUNT + 6,
  BORE_PLACEMENT_ERRORS = 7,
  BORE_SLOPES = BORE_ERRORS + BORE_PLACEMENT_ERRORS,
};

typedef struct {
  bore_imu_state body;
  bore_imu_reading bias;
  bore_vec3 gravity_m_s2;
  double odometry_scale, time_offset_s;
} bore_nominal;

bore_nominal bore_nominal_moved(bore_nominal state, const double error[BORE_ERRORS]);

typedef struct {
  bore_mat6 mount;  // A covariance.
  double clock_sigma_s;
} bore_placement_doubt;

bool bore_has_doubt(const bore_placement_doubt *doubt);

typedef struct {
  bore_pose imu_from_sensor;
  const bore_camera *camera;
  bool is_timed;  // Whether its clock is known.
  bore_placement_doubt doubt;
} bore_placement;

// A sensor at one instant.
typedef struct {
  const bore_nominal *state;
  const bore_placement *placement;
  bore_imu_reading reading;
} bore_vantage;

typedef struct {
  const char *name;
  size_t width, rows;
  size_t parts[6];  // Which of the kind's sigmas each row has.
  struct {
    const char *unit;
    double usual, least, most;  // The last is for a sensor that works.
  } sigmas[BORE_NOISE_PARTS];

  // Fills in a measurement of zeros. False if the state could not have observed this.
  bool (*linearize)(const bore_vantage *from, const bore_observation *seen, bore_measurement *out);
} bore_kind_facts;

extern const bore_kind_facts bore_kinds[BORE_OBSERVATION_KINDS];

// Completes a linearized measurement.
void bore_add_placement_slopes(const bore_vantage *from, const bore_observation *seen,
                               bore_measurement *measurement);

bool bore_observation_is_valid(const bore_observation *observation);

bore_pose bore_observed_pose(const bore_observation *observation);

static inline bool bore_kind_is_sight(bore_observation_kind kind) {
  return kind == BORE_OBSERVED_PIXEL || kind == BORE_OBSERVED_DEPTH;
}

// Whether the kind gives a whole pose, from which a filter can start.
static inline bool bore_kind_is_fix(bore_observation_kind kind) {
  return kind == BORE_OBSERVED_POSE || bore_kind_is_sight(kind);
}

static inline bool bore_is_beacon(const bore_observation *seen) {
  return seen->kind == BORE_OBSERVED_RANGE && seen->normal.x == 0 && seen->normal.y == 0 &&
         seen->normal.z == 0;
}

#endif
