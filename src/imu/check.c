#include "base/sizes.h"
#include "base/status.h"
#include "imu/readings.h"
#include "math/quantile.h"

static double usual_force(const bore_imu_samples *samples) {
  enum { LOOKS = 255 };
  double sizes[LOOKS];
  for (size_t i = 0; i < LOOKS; i++) {
    sizes[i] = bore_norm(samples->accel_m_s2[i * samples->count / LOOKS]);
  }
  return bore_quantile(sizes, LOOKS, 0.5);
}

static bore_status check_unit(const bore_imu_samples *samples, bore_reason *reason) {
  static const struct {
    double gravity;
    const char *name;
  } UNITS[] = {{1, "g"}, {1000, "thousandths of g, or cm/s^2"}, {32.17, "ft/s^2"}};
  const double force = usual_force(samples);
  if (force > 0.7 * BORE_STANDARD_GRAVITY_M_S2 && force < 2 * BORE_STANDARD_GRAVITY_M_S2) {
    return BORE_OK;
  }
  bore_fail(reason, BORE_INCONSISTENT,
            "the accelerometer usually reads %.3g, where gravity is 9.81 m/s^2; ", force);
  for (size_t i = 0; i < BORE_COUNT_OF(UNITS); i++) {
    if (fabs(force / UNITS[i].gravity - 1) > 0.15) continue;
    bore_reason_append(reason, "it seems to be in %s, so convert it to m/s^2", UNITS[i].name);
    return BORE_INCONSISTENT;
  }
  bore_reason_append(reason,
                     "give its readings in m/s^2 with gravity left in, after those of the gyro");
  return BORE_INCONSISTENT;
}

bore_status bore_imu_check(const bore_imu_samples *samples, bore_reason *reason) {
  if (samples->count < 2 || !samples->stamps_ns || !samples->gyro_rad_s || !samples->accel_m_s2) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "the IMU needs two or more samples, each with a stamp, a gyro's reading and "
                     "an accelerometer's");
  }
  size_t repeats = 0;
  for (size_t i = 0; i < samples->count; i++) {
    if (!bore_is_finite(samples->gyro_rad_s[i]) || !bore_is_finite(samples->accel_m_s2[i])) {
      return bore_fail(reason, BORE_BAD_INPUT, "IMU sample %zu is not finite; remove it", i + 1);
    }
    if (i > 0 && samples->stamps_ns[i] < samples->stamps_ns[i - 1]) {
      return bore_fail(reason, BORE_BAD_INPUT,
                       "IMU sample %zu is stamped before the one before it; sort them", i + 1);
    }
    repeats += i > 0 && samples->stamps_ns[i] == samples->stamps_ns[i - 1];
  }
  if (4 * repeats > 3 * samples->count || repeats + 1 == samples->count) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "%zu of the %zu IMU samples repeat the stamp before them; stamp each sample",
                     repeats, samples->count);
  }
  return check_unit(samples, reason);
}
