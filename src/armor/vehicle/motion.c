#include "armor/vehicle/motion.h"

#include <string.h>

// Spectral densities: of jerk in m^2/s^5 and rad^2/s^5, and of the lean's rate in deg^2/s. An axis
// without jerk is at rest.
typedef struct {
  double drive, spin, lean;
} agility;

static const agility robot[BORE_MOTIONS] = {
    [BORE_MOTION_STILL] = {.drive = 0, .spin = 0, .lean = 0},
    [BORE_MOTION_STEADY] = {.drive = 0.003, .spin = 1.5, .lean = 0.01},
    [BORE_MOTION_DRIVING] = {.drive = 3, .spin = 3, .lean = 0.1},
    [BORE_MOTION_FEINTING] = {.drive = 0.1, .spin = 300, .lean = 0.1},
    [BORE_MOTION_DODGING] = {.drive = 200, .spin = 1000, .lean = 1},
};

// An outpost is fixed, and its motor holds the rate. It seems to move when the camera does.
static const agility outpost[BORE_MOTIONS] = {
    [BORE_MOTION_STILL] = {.drive = 0, .spin = 0, .lean = 0},
    [BORE_MOTION_STEADY] = {.drive = 0, .spin = 0.001, .lean = 0},
    [BORE_MOTION_DRIVING] = {.drive = 0.3, .spin = 1, .lean = 0.01},
    [BORE_MOTION_FEINTING] = {.drive = 0, .spin = 10, .lean = 0},
    [BORE_MOTION_DODGING] = {.drive = 200, .spin = 100, .lean = 1},
};

static const struct {
  double drive_memory_s, spin_memory_s;  // Over which an acceleration dies away.
  double attitude_memory_s;
  double climb_share;  // Of the level jerk, in height.
} dynamics = {
    .drive_memory_s = 0.5,
    .spin_memory_s = 0.5,
    .attitude_memory_s = 0.3,
    .climb_share = 0.003,
};

// One row of P = F P F', in which state `to` becomes `own` times itself and a sum of others.
static inline void transform_row(bore_gaussian *state, size_t to, double own, size_t count,
                                 const size_t *from, const double *by) {
  double(*covariance)[BORE_KALMAN_STATES] = state->covariance;
  enum { LENGTH = (BORE_STATE_SIZE + 7) / 8 * 8 };  // Whole vectors.
  double row[LENGTH];
  for (size_t i = 0; i < LENGTH; i++) {
    row[i] = own * covariance[to][i];
    for (size_t k = 0; k < count; k++) row[i] += by[k] * covariance[from[k]][i];
  }
  row[to] *= own;
  for (size_t k = 0; k < count; k++) row[to] += by[k] * row[from[k]];
  memcpy(covariance[to], row, sizeof row);
  for (size_t i = 0; i < BORE_STATE_SIZE; i++) covariance[i][to] = row[i];
}

// Makes the state's position the centre's (sign -1), or plate 0's again (sign 1).
static void shift_by_spoke(bore_gaussian *state, double sign) {
  const bore_chassis chassis = bore_state_chassis(state->mean);
  bore_plate_slope slopes[BORE_SPOKE_SLOPES];
  bore_spoke_slopes(&chassis, slopes);
  size_t from[BORE_SPOKE_SLOPES];
  double by[3][BORE_SPOKE_SLOPES];
  for (size_t s = 0; s < BORE_SPOKE_SLOPES; s++) {
    from[s] = slopes[s].state;
    by[0][s] = sign * slopes[s].shift.x;
    by[1][s] = sign * slopes[s].shift.y;
    by[2][s] = sign * slopes[s].shift.z;
  }
  for (size_t axis = 0; axis < 3; axis++) {
    transform_row(state, BORE_STATE_POSITION + axis, 1, BORE_SPOKE_SLOPES, from, by[axis]);
  }
  const bore_vec3 position = bore_vec3_from(&state->mean[BORE_STATE_POSITION]);
  bore_vec3_to(bore_add(position, bore_scale(sign, chassis.spoke_m)),
               &state->mean[BORE_STATE_POSITION]);
}

static void shrink(bore_gaussian *state, size_t index, double factor) {
  transform_row(state, index, factor, 0, NULL, NULL);
  state->mean[index] *= factor;
}

// Singer's model: white jerk drives an acceleration that decays.
static void advance_axis(bore_gaussian *state, size_t axis, double jerk, double memory_s,
                         double t) {
  const size_t at[3] = {axis, BORE_STATE_RATES + axis, BORE_STATE_ACCELERATIONS + axis};
  if (jerk == 0) {
    shrink(state, at[1], 0);
    shrink(state, at[2], 0);
    return;
  }
  const double faded = -expm1(-t / memory_s), gained_s = memory_s * faded;
  const double driven_s = t - state->mean[BORE_STATE_JITTER];  // Since the last exposure.
  const size_t causes[3] = {at[1], at[2], BORE_STATE_JITTER};
  const double travels[3] = {driven_s, memory_s * (t - gained_s), -state->mean[at[1]]};
  transform_row(state, at[0], 1, 3, causes, travels);
  state->mean[at[0]] += travels[0] * state->mean[at[1]] + travels[1] * state->mean[at[2]];
  transform_row(state, at[1], 1, 1, &at[2], &gained_s);
  state->mean[at[1]] += gained_s * state->mean[at[2]];
  shrink(state, at[2], 1 - faded);

  const double reach[3] = {t * t / 2, t, 1};
  for (size_t i = 0; i < 3; i++) {
    for (size_t j = 0; j < 3; j++) {
      state->covariance[at[i]][at[j]] += jerk * t * (reach[i] * reach[j]) / (double)(5 - i - j);
    }
  }
}

// The axes have been brought to the new stamp. The exposure lies an unknown time after it.
static void draw_jitter(bore_gaussian *state, double variance_s2) {
  shrink(state, BORE_STATE_JITTER, 0);
  const double *rates = &state->mean[BORE_STATE_RATES];
  const size_t at[BORE_AXES + 1] = {0, 1, 2, BORE_STATE_YAW, BORE_STATE_JITTER};
  const double by[BORE_AXES + 1] = {rates[0], rates[1], rates[2], rates[3], 1};
  for (size_t i = 0; i <= BORE_AXES; i++) {
    for (size_t j = 0; j <= BORE_AXES; j++) {
      state->covariance[at[i]][at[j]] += variance_s2 * (by[i] * by[j]);
    }
  }
}

void bore_motion_predict(bore_motion_model model, bore_plate_type type, bore_interval interval,
                         bore_gaussian *state) {
  const double elapsed_s = interval.elapsed_s;
  const agility noise = (type == BORE_PLATE_OUTPOST ? outpost : robot)[model];
  if (noise.spin > 0) shift_by_spoke(state, -1);
  advance_axis(state, 0, noise.drive, dynamics.drive_memory_s, elapsed_s);
  advance_axis(state, 1, noise.drive, dynamics.drive_memory_s, elapsed_s);
  advance_axis(state, 2, noise.drive * dynamics.climb_share, dynamics.drive_memory_s, elapsed_s);
  advance_axis(state, BORE_STATE_YAW, noise.spin, dynamics.spin_memory_s, elapsed_s);
  draw_jitter(state, interval.jitter_s2);
  if (noise.spin > 0) shift_by_spoke(state, 1);

  for (size_t i = BORE_STATE_LEAN; i < BORE_STATE_LEAN + 2; i++) {
    state->covariance[i][i] += noise.lean * BORE_DEGREE * BORE_DEGREE * elapsed_s;
  }
  const double kept = exp(-elapsed_s / dynamics.attitude_memory_s);
  const double drift_rad2 = (1 - kept * kept) * BORE_ATTITUDE_SIGMA_RAD * BORE_ATTITUDE_SIGMA_RAD;
  double shakes_rad2[3];
  bore_vec3_to(bore_scale(elapsed_s, interval.shake_rad2_s), shakes_rad2);
  for (size_t axis = 0; axis < 3; axis++) {
    const size_t i = BORE_STATE_ATTITUDE + axis;
    shrink(state, i, kept);
    state->covariance[i][i] += drift_rad2 + shakes_rad2[axis];
  }
}
