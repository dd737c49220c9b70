// The overlapping Allan variance (IEEE Std 952), and a fit to it of three kinds of noise, and of
// what the IMU's own low-pass filter takes from the first:
//   variance(t) = density^2 / t + flicker + walk^2 t / 3 - hidden / t^2.
#include "base/sizes.h"
#include "base/status.h"
#include "base/work.h"
#include "imu/readings.h"
#include "math/cholesky.h"
#include "math/quantile.h"

enum { WHITE, FLICKER, WALK, HIDDEN, KINDS };

// Over shorter times, the filter hides more than its one term can say.
static const double SHORTEST_FITTED_S = 0.2, SHORTEST_RECORDING_S = 10;

// What is hidden, over density^2, is about the filter's time constant. This is its deviation.
static const double FILTER_S = 0.02;

// An octave's variance shares much of its error with its neighbours'. From simulation.
static const double SHARED_ERROR = 2;

typedef struct {
  size_t count;
  double averaging_s[BORE_MAX_ALLAN_POINTS], variance[BORE_MAX_ALLAN_POINTS];
  double duration_s;
  bore_vec3 mean;
  double jolt, jolt_s;  // The greatest step between brief means, in usual steps, and its time.
} curve;

// Of the means of two adjoining runs of `length` samples.
static bore_vec3 step_at(const bore_vec3 *sums, size_t first, size_t length) {
  const bore_vec3 ends = bore_add(sums[first], sums[first + 2 * length]);
  return bore_scale(1 / (double)length, bore_add(ends, bore_scale(-2, sums[first + length])));
}

// Runs that start less than an eighth of their length apart add next to nothing.
static double variance_over(const bore_vec3 *sums, size_t count, size_t length) {
  double square_sum = 0, terms = 0;
  for (size_t i = 0; i + 2 * length <= count; i += bore_divide_up(length, 8)) {
    const bore_vec3 step = step_at(sums, i, length);
    square_sum += bore_dot(step, step);
    terms += 3;
  }
  return square_sum / (2 * terms);
}

static void find_jolt(const bore_vec3 *sums, size_t count, double interval_s, double *scratch,
                      curve *out) {
  const size_t length = (size_t)ceil(SHORTEST_FITTED_S / interval_s), steps = count / length - 1;
  size_t worst = 0;
  for (size_t i = 0; i < steps; i++) {
    scratch[i] = bore_norm(step_at(sums, i * length, length));
    if (scratch[i] > scratch[worst]) worst = i;
  }
  const double greatest = scratch[worst];
  out->jolt = greatest / bore_quantile(scratch, steps, 0.5);
  out->jolt_s = (double)((worst + 1) * length) * interval_s;
}

// `sums` has room for one more than the values.
static curve curve_of(const bore_vec3 *values, size_t count, double interval_s, bore_vec3 *sums,
                      double *scratch) {
  sums[0] = (bore_vec3){0};
  for (size_t i = 0; i < count; i++) {
    sums[i + 1] = bore_add(sums[i], bore_subtract(values[i], values[0]));
  }
  curve out = {.duration_s = (double)count * interval_s};
  out.mean = bore_add(values[0], bore_scale(1 / (double)count, sums[count]));
  for (size_t length = 1; 5 * length <= count && out.count < BORE_MAX_ALLAN_POINTS; length *= 2) {
    out.averaging_s[out.count] = (double)length * interval_s;
    out.variance[out.count++] = variance_over(sums, count, length);
  }
  find_jolt(sums, count, interval_s, scratch, &out);
  return out;
}

typedef struct {
  double strength[KINDS], sigma[KINDS];
} noise_fit;

typedef struct {
  double information[KINDS][KINDS], right[KINDS];
} normal_equations;

// Errors are in proportion to the last fit or, if that is NULL, to the curve itself.
static normal_equations weigh_curve(const curve *allan, const noise_fit *last) {
  normal_equations sums = {0};
  size_t first = 0;
  while (first + 1 < allan->count && allan->averaging_s[first] < SHORTEST_FITTED_S) first++;
  const double rough_white = allan->variance[first] * allan->averaging_s[first];
  sums.information[HIDDEN][HIDDEN] = pow(FILTER_S * rough_white, -2);
  for (size_t i = first; i < allan->count; i++) {
    const double t = allan->averaging_s[i], shape[KINDS] = {1 / t, 1, t / 3, -1 / (t * t)};
    const double expected =
        last ? bore_dot(bore_vec3_from(shape), bore_vec3_from(last->strength)) : allan->variance[i];
    const double freedom = 3 * (allan->duration_s / t - 1);
    const double weight = freedom / (2 * SHARED_ERROR * expected * expected);
    for (int a = 0; a < KINDS; a++) {
      sums.right[a] += weight * shape[a] * allan->variance[i];
      for (int b = 0; b < KINDS; b++) sums.information[a][b] += weight * shape[a] * shape[b];
    }
  }
  return sums;
}

// Kinds that `is_absent` names are held at zero, but the sigmas allow for them.
static noise_fit solve(normal_equations sums, const bool is_absent[KINDS]) {
  double held[KINDS][KINDS];
  noise_fit fit;
  for (int a = 0; a < KINDS; a++) {
    fit.strength[a] = is_absent[a] ? 0 : sums.right[a];
    for (int b = 0; b < KINDS; b++)
      held[a][b] = is_absent[a] || is_absent[b] ? a == b : sums.information[a][b];
  }
  bore_cholesky_factor(KINDS, held[0]);
  bore_cholesky_solve(KINDS, held[0], fit.strength);
  bore_cholesky_factor(KINDS, sums.information[0]);
  for (int a = 0; a < KINDS; a++) {
    double column[KINDS] = {0};
    column[a] = 1;
    bore_cholesky_solve(KINDS, sums.information[0], column);
    fit.sigma[a] = sqrt(column[a]);
  }
  return fit;
}

static noise_fit fit_noise(const curve *allan) {
  noise_fit fit = {0};
  for (int round = 0; round < 4; round++) {
    const normal_equations sums = weigh_curve(allan, round ? &fit : NULL);
    bool is_absent[KINDS] = {0};
    for (int attempt = 0; attempt < HIDDEN; attempt++) {
      fit = solve(sums, is_absent);
      for (int kind = 0; kind < HIDDEN; kind++) is_absent[kind] |= fit.strength[kind] < 0;
    }
  }
  return fit;
}

typedef struct {
  double density, density_sigma, walk, walk_sigma, instability;
  bool shows_walk;
} figures;

static figures figures_of(const curve *allan) {
  const noise_fit fit = fit_noise(allan);
  figures out = {.density = sqrt(fit.strength[WHITE]), .instability = INFINITY};
  out.density_sigma = sqrt(fit.strength[WHITE] + fit.sigma[WHITE]) - out.density;
  out.shows_walk = fit.strength[WALK] > 2 * fit.sigma[WALK];
  out.walk = sqrt(fit.strength[WALK] + (out.shows_walk ? 0 : 2 * fit.sigma[WALK]));
  out.walk_sigma = fit.sigma[WALK] / (2 * out.walk);
  for (size_t i = 0; i < allan->count; i++) {
    out.instability = fmin(out.instability, sqrt(allan->variance[i]) / 0.664);
  }
  return out;
}

static bore_status check_still(const curve *allan, const char *name, double most_density,
                               double density, bore_reason *reason) {
  const double most_jolt = 10;
  if (!(density > 0) && allan->variance[0] == 0) {
    return bore_fail(reason, BORE_INCONSISTENT, "the %s never changes; check that it is on", name);
  }
  if (allan->jolt > most_jolt) {
    return bore_fail(reason, BORE_INCONSISTENT,
                     "the IMU moved about %.0f s into the recording, where the %s jumps by %.0f "
                     "times its noise; cut that part off, or record it standing still",
                     allan->jolt_s, name, fmin(allan->jolt, 1e9));
  }
  if (density > 0 && density < most_density) return BORE_OK;
  return bore_fail(reason, BORE_INCONSISTENT,
                   "the %s varies more than noise does; record the IMU standing still, in rad/s "
                   "and m/s^2",
                   name);
}

static bore_status judge(const curve *gyro, const curve *accel, bore_imu_noise_result *result) {
  const double most_gyro_density = 3e-3, most_accel_density = 0.1;  // Ten times a cheap IMU's.
  const figures g = figures_of(gyro), a = figures_of(accel);
  result->noise = (bore_imu_noise){g.density, g.walk, a.density, a.walk};
  result->noise_sigma =
      (bore_imu_noise){g.density_sigma, g.walk_sigma, a.density_sigma, a.walk_sigma};
  result->gyroscope_bias_instability = g.instability;
  result->accelerometer_bias_instability = a.instability;
  result->gyro_bias_rad_s = gyro->mean;
  result->curve_count = gyro->count;
  for (size_t i = 0; i < gyro->count; i++) {
    result->curve[i] =
        (bore_allan_point){gyro->averaging_s[i], sqrt(gyro->variance[i]), sqrt(accel->variance[i])};
  }

  bore_reason *reason = &result->reason;
  bore_status status = check_still(gyro, "gyro", most_gyro_density, g.density, reason);
  if (status == BORE_OK) {
    status = check_still(accel, "accelerometer", most_accel_density, a.density, reason);
  }
  if (status != BORE_OK || (g.shows_walk && a.shows_walk)) return status;
  return bore_fail(reason, BORE_UNDERDETERMINED,
                   "%.0f s is too short to show the random walk of %s, so only an upper bound is "
                   "given. The noise densities hold. Record for %s",
                   result->duration_s,
                   g.shows_walk   ? "the accelerometer"
                   : a.shows_walk ? "the gyro"
                                  : "either sensor",
                   result->duration_s < 3600 ? "three hours" : "several times as long");
}

bore_status bore_imu_noise_of(const bore_imu_samples *samples, const bore_compute *compute,
                              bore_imu_noise_result *result) {
  *result = (bore_imu_noise_result){0};
  bore_reason *reason = &result->reason;
  bore_status status = bore_imu_check(samples, reason);
  if (status != BORE_OK) return status;
  const size_t count = samples->count;
  const bore_stamp_census census = bore_census_of_stamps(samples->stamps_ns, count);
  const double interval_s = census.duration_s / (double)(count - 1);
  result->duration_s = census.duration_s;
  result->rate_hz = 1 / interval_s;
  if (census.duration_s < SHORTEST_RECORDING_S || interval_s > SHORTEST_FITTED_S) {
    return bore_fail(
        reason, BORE_BAD_INPUT,
        "the IMU has %.3g s at %.3g Hz; its noise needs %.0f s or more, at 5 Hz or more",
        census.duration_s, result->rate_hz, SHORTEST_RECORDING_S);
  }
  // Samples count as evenly spaced, so the time that is lost in gaps would stretch the curve.
  if (census.longest_step_s > 0.05 * census.duration_s) {
    return bore_fail(reason, BORE_BAD_INPUT, "the IMU has a gap of %.3g s; keep one side of it",
                     census.longest_step_s);
  }

  bore_work work;
  status = bore_work_begin(&work, compute, reason);
  if (status != BORE_OK) return status;
  bore_vec3 *sums = BORE_NEW(work.arena, bore_vec3, count + 1);
  double *scratch = BORE_NEW(work.arena, double, count);
  if (bore_work_continues(&work)) {
    const curve gyro = curve_of(samples->gyro_rad_s, count, interval_s, sums, scratch);
    const curve accel = curve_of(samples->accel_m_s2, count, interval_s, sums, scratch);
    status = judge(&gyro, &accel, result);
  }
  return bore_work_end(&work, status, reason);
}
