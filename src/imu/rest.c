#include "imu/rest.h"

#include "base/nanoseconds.h"
#include "frames/stamps.h"
#include "math/vec3.h"

// The last blocks are left out, as a motion may have begun faintly in them.
enum { FEWEST_BLOCKS = 4, LAST_BLOCKS = 2, FEWEST_SAMPLES = 8 };
static const double BLOCK_S = 0.5;

// A block's mean may stray by so many sigmas, and by the drift of a bias.
static const double MOST_SIGMAS = 6, GYRO_DRIFT_RAD_S = 1e-3, ACCEL_DRIFT_M_S2 = 0.02;

typedef struct {
  bore_vec3 mean;
  double sigma;  // Of the mean along each axis, as the steps from sample to sample show it.
} average;

static average average_of(const bore_vec3 *readings, size_t from, size_t end) {
  const double count = (double)(end - from);
  bore_vec3 sum = readings[from];
  double squares = 0;
  for (size_t i = from + 1; i < end; i++) {
    const bore_vec3 step = bore_subtract(readings[i], readings[i - 1]);
    sum = bore_add(sum, readings[i]);
    squares += bore_dot(step, step);
  }
  return (average){bore_scale(1 / count, sum), sqrt(squares / (6 * (count - 1) * count))};
}

static bool agree(average first, average later, double drift) {
  return bore_distance(first.mean, later.mean) <= drift + MOST_SIGMAS * first.sigma;
}

static size_t block_end(const bore_imu_samples *imu, size_t from) {
  return bore_stamps_up_to(imu->stamps_ns, imu->count,
                           bore_stamp_after(imu->stamps_ns[from], BLOCK_S));
}

bool bore_find_imu_rest(const bore_imu_samples *imu, bore_imu_rest *rest) {
  average gyro = {0}, accel = {0};
  size_t blocks = 0, starts[LAST_BLOCKS] = {0};
  for (size_t start = 0, end; start < imu->count; start = end, blocks++) {
    end = block_end(imu, start);
    if (end < start + FEWEST_SAMPLES) break;
    const average rate = average_of(imu->gyro_rad_s, start, end);
    const average force = average_of(imu->accel_m_s2, start, end);
    if (blocks == 0) {
      gyro = rate;
      accel = force;
    }
    if (!agree(gyro, rate, GYRO_DRIFT_RAD_S) || !agree(accel, force, ACCEL_DRIFT_M_S2)) break;
    starts[blocks % LAST_BLOCKS] = start;
  }
  if (blocks < FEWEST_BLOCKS) return false;
  rest->end = starts[blocks % LAST_BLOCKS];
  const average whole = average_of(imu->gyro_rad_s, 0, rest->end);
  rest->rate_rad_s = whole.mean;
  rest->sigma_rad_s = hypot(2 * whole.sigma, GYRO_DRIFT_RAD_S / 2);
  return true;
}
