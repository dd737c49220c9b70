// What both calibrations of a mount fit: loops of transforms that should close.
//
//   world_from_body * body_from_sensor * sensor_from_target = world_from_target
//
// A camera on a hand has the base for its world. A fixed camera has the hand for its world and the
// base for its body. Of two trajectories a loop holds one motion of each: the world is the body as
// the motion starts and the target is the sensor then, so that both unknowns are the mount.
#ifndef BORE_CALIB_MOUNT_LOOP_H
#define BORE_CALIB_MOUNT_LOOP_H

#include "math/pose.h"

typedef struct {
  bore_pose world_from_body, sensor_from_target;
  // How fast the interpolated side moves as the time offset grows, about its origin and along its
  // own axes. Zero for paired rows.
  bore_vec3 velocity_m_s, spin_rad_s;
  bore_vec3 by_axis_gap;  // How the body moves in the world as a gimbal's axes part; or zero.
  double chord_s2;        // Times the acceleration, how far interpolation may have cut the corner.
  size_t row;             // Of the input that was not interpolated.
  bool is_at_rest;        // Then its rates are only noise.
} bore_loop;

typedef struct {
  bore_loop *at;
  size_t count;
  size_t span;  // A motion ends where the one so many loops later starts. 0 for poses.
  bool are_motions;
  bool sensor_is_interpolated;  // And not the body.
  bool are_of_gimbal;
} bore_loops;

typedef struct {
  bore_pose body_from_sensor, world_from_target;
  double delay_s;     // What the time offset has grown by since the loops were paired.
  double scale;       // Of the sensor's translations.
  double axis_gap_m;  // From a gimbal's yaw axis to its pitch axis.

  // A wrong rotation carries the target about some pivot: a board's centre if the camera errs, and
  // a point near the camera if the arm does. Only there are the errors of position and rotation
  // independent. It lies at `pivot_m` on the target, moved by a share of the way to the sensor.
  // For motions `pivot_m` is not fitted, and lies midway between the two sensors.
  bore_vec3 pivot_m;
  double pivot_share;
} bore_mount_state;

// Where each part of the state lies in a step. Poses move as in math/pose.h, about their origins.
enum {
  BORE_STEP_MOUNT = 0,
  BORE_STEP_TARGET = 6,
  BORE_STEP_DELAY = 12,
  BORE_STEP_SCALE = 13,
  BORE_STEP_PIVOT = 14,
  BORE_STEP_PIVOT_SHARE = 17,
  BORE_STEP_AXIS_GAP = 18,
  BORE_STEP_SIZE = 19,
};

// A gap has six channels, three of position and three of rotation. For motions they lie along the
// sensor's axes. For sights of a target the third of each lies along the line of sight, where a
// camera is worst at position and best at rotation.
typedef struct {
  double inverse_sigma[6];
  bore_vec3 aim;  // Where the line of sight meets the target, in the sensor's unit of length.
} bore_loop_noise;

// By how much a loop fails to close, in sigmas, and the derivatives of that by a step.
typedef struct {
  double gap[6];
  double by_step[BORE_STEP_SIZE][6];
} bore_loop_rows;

// 2 sin(angle / 2), of the angle between two rotations.
static inline double bore_chord_between(const bore_mat3 *a, const bore_mat3 *b) {
  const bore_mat3 difference = bore_mat3_add(*a, -1, *b);
  return sqrt(bore_mat3_dot(difference, difference) / 2);
}

// The sensor_from_target that would close the loop, in metres.
bore_pose bore_loop_predict(const bore_loop *loop, const bore_mount_state *state);

// How a step moves that prediction: a shift, and a turn about the target's origin. A larger scale
// counts as the shift that a camera could not tell from it.
void bore_loop_prediction_slopes(const bore_loop *loop, const bore_mount_state *state,
                                 double by_step[BORE_STEP_SIZE][6]);

// The world_from_body that would close the loop.
bore_pose bore_loop_implied_body(const bore_loop *loop, const bore_mount_state *state);

// The gap at the target's origin, for a person.
typedef struct {
  double distance_m, angle_rad;
} bore_loop_miss;

bore_loop_miss bore_loop_miss_of(const bore_loop *loop, const bore_mount_state *state);

// Writes the gap in sigmas, and returns its square.
double bore_loop_gap(const bore_loops *loops, const bore_loop *loop, const bore_mount_state *state,
                     const bore_loop_noise *noise, double gap[6]);

// The same, with derivatives.
double bore_loop_linearize(const bore_loops *loops, const bore_loop *loop,
                           const bore_mount_state *state, const bore_loop_noise *noise,
                           bore_loop_rows *rows);

bore_mount_state bore_mount_state_moved(const bore_mount_state *state,
                                        const double step[BORE_STEP_SIZE], bool are_motions);

// At most `most` loops, evenly spaced, copied to `room`.
bore_loops bore_loops_sample(const bore_loops *loops, size_t most, bore_loop *room);

#endif
