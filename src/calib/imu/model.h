// The least-squares problem: a spline for the IMU's motion, and all that is constant or slow.
//
// The unknowns of a step are, in order: a shift and a turn of each knot; the biases at each of a
// few times; gravity; the gyro's and the accelerometer's matrices; the latter's delay; the
// logarithm of the scale; and for each sensor its mount, its offset and its line delay.
#ifndef BORE_CALIB_IMU_MODEL_H
#define BORE_CALIB_IMU_MODEL_H

#include "calib/imu/data.h"
#include "math/spline.h"
#include "solve/minimize.h"

enum { BORE_MAX_BIAS_KNOTS = 16 };

// Places among the unknowns that follow the biases, and within a sensor's own.
enum {
  BORE_AT_GRAVITY = 0,
  BORE_AT_GYRO_MATRIX = 3,
  BORE_AT_ACCEL_MATRIX = 9,
  BORE_AT_ACCEL_DELAY = 18,
  BORE_AT_SCALE = 19,
  BORE_AT_SENSORS = 20,
  BORE_AT_OFFSET = 6,
  BORE_AT_LINE_DELAY = 7,
  BORE_SENSOR_UNKNOWNS = 8,
};

// The row and the column of each of the gyro's six unknowns.
static const int BORE_SYMMETRIC_ENTRIES[6][2] = {{0, 0}, {1, 0}, {1, 1}, {2, 0}, {2, 1}, {2, 2}};

typedef struct {
  bore_pose imu_from_sensor;
  double offset_s;  // Beyond the track's first estimate.
  double line_delay_s;
} bore_sensor_state;

typedef struct {
  bore_imu_reading biases[BORE_MAX_BIAS_KNOTS];  // Evenly spaced, and joined by straight lines.
  bore_vec3 gravity_m_s2;
  bore_mat3 gyro_matrix, accel_matrix;
  double accel_delay_s, scale;
  bore_sensor_state sensors[BORE_MAX_IMU_SENSORS];
  bore_pose knots[];  // world_from_imu, in true metres.
} bore_motion_state;

typedef struct {
  double pixel_sigma;
  bore_mat6 pose_information;  // Of a shift and a turn along the sensor's axes.
  bool rolls;                  // Otherwise its line delay is held at zero.
} bore_sensor_noise;

typedef struct {
  const bore_imu_data *data;
  bore_spline spline;  // Follows the state that was last looked at.
  size_t bias_count;
  double scale_guess;

  double gyro_sigma, accel_sigma;  // Of one sample.
  double gyro_walk, accel_walk;
  bore_sensor_noise sensors[BORE_MAX_IMU_SENSORS];
} bore_motion_model;

static inline size_t bore_first_bias(const bore_motion_model *model) {
  return 6 * model->spline.count;
}

static inline size_t bore_first_constant(const bore_motion_model *model) {
  return bore_first_bias(model) + 6 * model->bias_count;
}

static inline size_t bore_first_of_sensor(const bore_motion_model *model, size_t sensor) {
  return bore_first_constant(model) + BORE_AT_SENSORS + BORE_SENSOR_UNKNOWNS * sensor;
}

// Lays out the knots, and takes the memory of a state. NULL if there is none.
bore_motion_state *bore_motion_model_init(bore_arena *arena, const bore_imu_data *data,
                                          bore_motion_model *model);

bore_problem bore_motion_problem(bore_motion_model *model, bore_simd simd);

// Points the model's spline at a state.
void bore_motion_look_at(bore_motion_model *model, const bore_motion_state *state);

// Adds the gradient of the measurements between two times, at the state that was last looked at.
void bore_add_gradient_between(bore_motion_model *model, const bore_motion_state *state,
                               double from_s, double to_s, double *gradient);

#endif
