// What each kind of observation is, and what it says about a state.
#ifndef BORE_FUSE_KINDS_H
#define BORE_FUSE_KINDS_H

#include <boresight/fuse.h>

#include "math/vec3.h"
#include "solve/kalman.h"

// The errors of a state. Position, rotation and velocity lie along the world's axes.
enum {
  BORE_ERROR_POSITION = 0,
  BORE_ERROR_ROTATION = 3,
  BORE_ERROR_VELOCITY = 6,
  BORE_ERROR_GRAVITY = 9,

  // The IMU reads too much by its biases, and by a matrix times the reading for its scales and
  // axes.
  BORE_ERROR_GYRO = 12,
  BORE_ERROR_ACCEL = 15,
  BORE_ERROR_GYRO_MATRIX = 18,
  BORE_ERROR_ACCEL_MATRIX = 27,

  BORE_ERROR_SCALE = 36,
  BORE_ERROR_OFFSET = 37,
  BORE_ERROR_WANDER = 38,  // The error that poses' attitudes keep for a while.
  BORE_ERRORS = 41,

  BORE_MOVING_ERRORS = BORE_ERROR_GRAVITY,  // Motion changes only the first ones,
  BORE_CAUSES = BORE_ERROR_SCALE,           // and by way of these.
  BORE_IMU_ERRORS = BORE_CAUSES - BORE_ERROR_GYRO,
};

static inline size_t bore_gyro_matrix_error(size_t row, size_t column) {
  return BORE_ERROR_GYRO_MATRIX + 3 * row + column;
}

static inline size_t bore_accel_matrix_error(size_t row, size_t column) {
  return BORE_ERROR_ACCEL_MATRIX + 3 * row + column;
}

// The errors of a sensor's mount, and of its clock.
enum { BORE_MOUNT_SHIFT = 0, BORE_MOUNT_TURN = 3, BORE_CLOCK_SHIFT = 6, BORE_PLACEMENT_ERRORS = 7 };
enum { BORE_MOST_PLACEMENT_ERRORS = BORE_PLACEMENT_ERRORS * BORE_MAX_STREAMS };

typedef struct {
  bore_imu_state body;
  bore_vec3 gravity_m_s2;
  double imu[BORE_IMU_ERRORS];
  double odometry_scale, time_offset_s;
  bore_vec3 wander_rad;
} bore_nominal;

bore_nominal bore_nominal_moved(bore_nominal state, const double error[BORE_ERRORS]);

// By how much the IMU reads too much, at a level of its readings.
static inline bore_imu_reading bore_imu_excess(const bore_nominal *state, bore_imu_reading level) {
  double rate[3], force[3], excess[6];
  bore_vec3_to(level.gyro_rad_s, rate);
  bore_vec3_to(level.accel_m_s2, force);
  for (size_t i = 0; i < 3; i++) {
    excess[i] = state->imu[i];
    excess[3 + i] = state->imu[3 + i];
    for (size_t j = 0; j < 3; j++) {
      excess[i] += rate[j] * state->imu[bore_gyro_matrix_error(i, j) - BORE_ERROR_GYRO];
      excess[3 + i] += force[j] * state->imu[bore_accel_matrix_error(i, j) - BORE_ERROR_GYRO];
    }
  }
  return (bore_imu_reading){bore_vec3_from(excess), bore_vec3_from(excess + 3)};
}

enum { BORE_GYRO_PART, BORE_ACCEL_PART, BORE_TURN_PART };  // Of the IMU's sigmas.
enum { BORE_WANDER_PART = 2 };                             // Of a pose's.

// Over some time, the wander keeps a share of itself and gains a random part of this sigma.
typedef struct {
  double kept, added_rad;
} bore_wandering;

bore_wandering bore_wandering_over(const bore_fusion_noise *noise, double duration_s);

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
  bore_imu_reading reading, level;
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

// Those of one row of a linearized measurement.
void bore_find_placement_slopes(const bore_vantage *from, const bore_observation *seen,
                                const bore_measurement *measurement, size_t row,
                                double slopes[BORE_PLACEMENT_ERRORS]);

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
