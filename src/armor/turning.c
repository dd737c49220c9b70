#include "armor/turning.h"

static const struct {
  double rate_s, slow_s, jolts_s;  // Time constants.
  double noise_rad_s2;             // An attitude's noise feigns this much acceleration.
  double smooth_rad_s2;            // A gimbal that follows a vehicle's centre stays below this.
  double shake_s;                  // For how long the error of a jolt's rate is taken to last.
} rules = {
    .rate_s = 0.015,
    .slow_s = 0.05,
    .jolts_s = 0.3,
    .noise_rad_s2 = 0.3,
    .smooth_rad_s2 = 1,
    .shake_s = 0.0125,
};

static bore_vec3 faded(bore_vec3 mean, bore_vec3 value, double elapsed_s, double memory_s) {
  const double share = elapsed_s / (memory_s + elapsed_s);
  return bore_add(mean, bore_scale(share, bore_subtract(value, mean)));
}

void bore_turning_follow(bore_turning *turning, bore_mat3 before, bore_mat3 after,
                         double elapsed_s) {
  const bore_mat3 turn = bore_mat3_multiply(after, bore_mat3_transpose(before));
  const bore_vec3 rate_rad_s = bore_scale(1 / elapsed_s, bore_rotation_to_vector(turn));
  turning->rate_rad_s = faded(turning->rate_rad_s, rate_rad_s, elapsed_s, rules.rate_s);
  turning->slow_rad_s = faded(turning->slow_rad_s, turning->rate_rad_s, elapsed_s, rules.slow_s);
  const bore_vec3 jolt =
      bore_scale(1 / rules.slow_s, bore_subtract(turning->rate_rad_s, turning->slow_rad_s));
  const double level = jolt.x * jolt.x + jolt.y * jolt.y;  // The level axis turns with the gimbal.
  const bore_vec3 squares = {level, level, jolt.z * jolt.z};
  turning->jolts_rad2_s4 = faded(turning->jolts_rad2_s4, squares, elapsed_s, rules.jolts_s);
}

static bore_vec3 jolts_beyond(const bore_turning *turning, double least_rad_s2) {
  const bore_vec3 jolts = turning->jolts_rad2_s4;
  const double least = least_rad_s2 * least_rad_s2;
  return (bore_vec3){fmax(jolts.x - least, 0), fmax(jolts.y - least, 0), fmax(jolts.z - least, 0)};
}

bore_vec3 bore_turning_rate_error(const bore_turning *turning, double lag_s) {
  return bore_scale(lag_s * lag_s, jolts_beyond(turning, rules.noise_rad_s2));
}

bore_vec3 bore_turning_shake(const bore_turning *turning, double lag_s) {
  return bore_scale(lag_s * lag_s * rules.shake_s, jolts_beyond(turning, rules.smooth_rad_s2));
}
