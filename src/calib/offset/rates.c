#include "calib/offset/rates.h"

#include "base/nanoseconds.h"
#include "base/sizes.h"
#include "math/mat3.h"

// Cells in a stream, which bounds the memory; and the widest smoothing that is worth having.
enum { MOST_CELLS = 1 << 19 };
#define WIDEST_SMOOTHING_S 0.7

// A gap this short is always bridged: stamps that were taken on arrival come in bursts.
#define BRIDGED_S 0.1

static const bore_vec3 unknown = {NAN, NAN, NAN};

const int64_t *bore_stream_stamps(const bore_motion_stream *stream, size_t *count) {
  *count = bore_stream_has_poses(stream) ? stream->trajectory.count : stream->imu.count;
  return bore_stream_has_poses(stream) ? stream->trajectory.stamps_ns : stream->imu.stamps_ns;
}

static double step_for(const bore_motion_stream *stream) {
  size_t count;
  const int64_t *stamps_ns = bore_stream_stamps(stream, &count);
  const double interval_s = bore_seconds_between(0, bore_usual_interval_ns(stamps_ns, count));
  const double duration_s = bore_seconds_between(stamps_ns[0], stamps_ns[count - 1]);
  return fmax(fmin(fmax(interval_s, 0.01), 0.05), duration_s / MOST_CELLS);
}

double bore_common_step_s(const bore_motion_stream *first, const bore_motion_stream *second) {
  return fmax(step_for(first), step_for(second));
}

// Averages, over each cell, the sum of all turns so far. That sum runs straight between samples.
typedef struct {
  bore_vec3 *means;
  size_t count;
  double step_s, gap_s;
  int64_t first_ns;
  double now;  // In steps.
  bore_vec3 turned;
} integrator;

// A turn that is NaN, or that spans a gap, spoils the cells that it touches.
static inline void advance(integrator *sum, int64_t stamp_ns, bore_vec3 turn) {
  const double start = sum->now;
  const double end = bore_seconds_between(sum->first_ns, stamp_ns) / sum->step_s;
  const bool is_known = (end - start) * sum->step_s <= sum->gap_s && bore_dot(turn, turn) < 1e12;
  if (!is_known) turn = unknown;
  for (size_t cell = (size_t)start; (double)cell < end && cell < sum->count; cell++) {
    const double from = start > (double)cell ? start : (double)cell;
    const double to = end < (double)cell + 1 ? end : (double)cell + 1;
    const double share = to > from ? (0.5 * (from + to) - start) / (end - start) : 0;
    const bore_vec3 middle = bore_add(sum->turned, bore_scale(share, turn));
    sum->means[cell] = bore_add(sum->means[cell], bore_scale(to - from, middle));
  }
  if (is_known) sum->turned = bore_add(sum->turned, turn);
  sum->now = end;
}

static void integrate_gyro(const bore_imu_samples *imu, integrator *sum) {
  for (size_t i = 1; i < imu->count; i++) {
    const double interval_s = bore_seconds_between(imu->stamps_ns[i - 1], imu->stamps_ns[i]);
    const bore_vec3 twice = bore_add(imu->gyro_rad_s[i - 1], imu->gyro_rad_s[i]);
    advance(sum, imu->stamps_ns[i], bore_scale(0.5 * interval_s, twice));
  }
}

// About the square of the angle between two poses.
static double square_apart(const bore_pose *poses, size_t i, size_t j) {
  return 3 - bore_mat3_dot(poses[i].rotation, poses[j].rotation);
}

// The next pose after `last` that is no spike. A spike leaps away and is soon back, as when a
// marker flips; real motion takes many samples to turn round.
static size_t next_sound(const bore_trajectory *trajectory, size_t last) {
  enum { LONGEST_SPIKE = 3 };
  const double least_leap_rad = 0.05;
  const bore_pose *poses = trajectory->poses;
  size_t next = last + 1;
  while (next + 1 < trajectory->count && isnan(poses[next].rotation.m[0][0])) next++;
  const double leap = square_apart(poses, last, next);
  if (!(leap > least_leap_rad * least_leap_rad)) return next;
  const double before = last > 0 ? square_apart(poses, last - 1, last) : 0;
  for (size_t k = next + 1; k <= next + LONGEST_SPIKE && k < trajectory->count; k++) {
    const double onward = k + 1 < trajectory->count ? square_apart(poses, k, k + 1) : 0;
    if (9 * fmax(square_apart(poses, last, k), fmin(before, onward)) < leap) return k;
  }
  return next;
}

// A step that dwarfs most of those around it is no motion, but a tracker that lost or found its
// way.
static bool is_jump(const bore_trajectory *trajectory, size_t from, size_t to) {
  enum { REACH = 6 };
  const double least_leap_rad = 0.1;
  const double leap = square_apart(trajectory->poses, from, to);
  if (leap < least_leap_rad * least_leap_rad) return false;
  const double dwarfed = leap / (100 * (double)((to - from) * (to - from)));
  size_t small = 0, large = 0;
  for (size_t i = from > REACH ? from - REACH : 0; i < to + REACH && i + 1 < trajectory->count;
       i++) {
    const double step = square_apart(trajectory->poses, i, i + 1);
    small += step < dwarfed;
    large += step >= dwarfed;
  }
  return 2 * small > large;
}

static void integrate_poses(const bore_trajectory *trajectory, bool inverted, integrator *sum) {
  for (size_t from = 0, to; from + 1 < trajectory->count; from = to) {
    to = next_sound(trajectory, from);
    const bore_mat3 back = bore_mat3_transpose(trajectory->poses[inverted ? to : from].rotation);
    const bore_mat3 ahead = trajectory->poses[inverted ? from : to].rotation;
    const bore_mat3 turn =
        inverted ? bore_mat3_multiply(ahead, back) : bore_mat3_multiply(back, ahead);
    const bool is_known = isfinite(bore_mat3_trace(turn)) && !is_jump(trajectory, from, to);
    advance(sum, trajectory->stamps_ns[to], is_known ? bore_rotation_to_vector(turn) : unknown);
  }
}

// The binomial filter 1 4 6 4 1, with its taps `spacing` cells apart.
static bore_vec3 *smoothed(const bore_vec3 *cells, size_t count, size_t spacing,
                           bore_arena *arena) {
  bore_vec3 *result = BORE_NEW(arena, bore_vec3, count);
  if (!result) return NULL;
  const size_t margin = bore_min_size(2 * spacing, count);
  for (size_t k = 0; k < margin; k++) result[k] = result[count - 1 - k] = unknown;
  for (size_t k = margin; k + margin < count; k++) {
    const bore_vec3 near = bore_add(cells[k - spacing], cells[k + spacing]);
    const bore_vec3 far = bore_add(cells[k - margin], cells[k + margin]);
    const bore_vec3 total = bore_add(bore_add(bore_scale(6, cells[k]), bore_scale(4, near)), far);
    result[k] = bore_scale(1.0 / 16, total);
  }
  return result;
}

bool bore_rates_of(const bore_motion_stream *stream, bool inverted, double step_s,
                   bore_arena *arena, bore_rates *rates) {
  size_t samples;
  const int64_t *stamps_ns = bore_stream_stamps(stream, &samples);
  const int64_t given_gap_ns = bore_stream_has_poses(stream) ? stream->trajectory.max_gap_ns : 0;
  const int64_t gap_ns = given_gap_ns ? given_gap_ns : bore_usual_gap_ns(stamps_ns, samples);
  const size_t cells =
      (size_t)(bore_seconds_between(stamps_ns[0], stamps_ns[samples - 1]) / step_s);
  integrator sum = {.means = BORE_NEW_ZEROS(arena, bore_vec3, cells + 1),
                    .count = cells,
                    .step_s = step_s,
                    .gap_s = fmax(bore_seconds_between(0, gap_ns), BRIDGED_S),
                    .first_ns = stamps_ns[0]};
  if (!sum.means) return false;
  if (bore_stream_has_poses(stream)) {
    integrate_poses(&stream->trajectory, inverted, &sum);
  } else {
    integrate_gyro(&stream->imu, &sum);
  }

  *rates = (bore_rates){stamps_ns[0], step_s, .count = cells ? cells - 1 : 0};
  for (size_t k = 0; k < rates->count; k++) {
    sum.means[k] = bore_scale(1 / step_s, bore_subtract(sum.means[k + 1], sum.means[k]));
  }
  const bore_vec3 *level = sum.means;
  do {
    level = smoothed(level, rates->count, (size_t)1 << rates->level_count, arena);
    rates->levels[rates->level_count++] = level;
  } while (!arena->exhausted && rates->level_count < BORE_RATE_LEVELS &&
           bore_smoothing_s(rates, rates->level_count) < WIDEST_SMOOTHING_S);
  return !arena->exhausted;
}

double bore_smoothing_s(const bore_rates *rates, size_t level) {
  return ldexp(rates->step_s, (int)level + 1) / sqrt(3);
}

size_t bore_level_for(const bore_rates *rates, double smoothing_s) {
  size_t level = rates->level_count - 1;
  while (level > 0 && bore_smoothing_s(rates, level) > smoothing_s) level--;
  return level;
}

double bore_rate_spread(const bore_rates *rates, size_t level) {
  double count = 0, squares = 0;
  bore_vec3 sum = {0, 0, 0};
  for (size_t k = 0; k < rates->count; k++) {
    const bore_vec3 rate = rates->levels[level][k];
    if (isnan(rate.x)) continue;
    count++;
    sum = bore_add(sum, rate);
    squares += bore_dot(rate, rate);
  }
  return count > 0 ? sqrt(fmax(0, squares - bore_dot(sum, sum) / count) / count) : NAN;
}
