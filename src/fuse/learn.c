// What a recording says about its own noise and start: the values under which the filter is least
// surprised.
#include "base/nanoseconds.h"
#include "frames/stamps.h"
#include "fuse/run.h"
#include "math/cholesky.h"
#include "math/vec3.h"

enum { STRETCHES = 4, HEADINGS = 8, MOST_FIGURES = 2 + BORE_NOISE_PARTS * BORE_OBSERVATION_KINDS };
static const double STRETCH_S = 15, CLEAR_LEAD = 100;

static size_t sample_after(const bore_imu_samples *imu, size_t from, double seconds) {
  return bore_stamps_up_to(imu->stamps_ns, imu->count,
                           bore_stamp_after(imu->stamps_ns[from], seconds));
}

// From the first ranges, with |p|^2 as a fourth unknown. Beacons often hang at one height, which
// leaves a mirror image; `places` gets the lower one first.
static bool trilaterate(const bore_fuse_run *run, size_t from, bore_vec3 places[2]) {
  const bore_observation *ranges[24];
  size_t count = 0;
  bore_vec3 centre = {0};
  for (size_t i = bore_run_first_arrival(run, run->imu->stamps_ns[from]);
       i < run->count && count < 24; i++) {
    const bore_observation *seen = run->arrivals[i].seen;
    if (!bore_is_beacon(seen) || !bore_observation_is_valid(seen)) continue;
    ranges[count++] = seen;
    centre =
        bore_add(centre, bore_scale(1 / (double)count, bore_subtract(seen->landmark_m, centre)));
  }
  double normal[16] = {[0] = 1, [5] = 1, [10] = 1}, solution[4] = {0};
  for (size_t k = 0; k < count; k++) {
    const bore_vec3 beacon = bore_subtract(ranges[k]->landmark_m, centre);
    const double row[4] = {-2 * beacon.x, -2 * beacon.y, -2 * beacon.z, 1};
    const double target = ranges[k]->value[0] * ranges[k]->value[0] - bore_dot(beacon, beacon);
    for (size_t i = 0; i < 16; i++) normal[i] += row[i / 4] * row[i % 4];
    for (size_t i = 0; i < 4; i++) solution[i] += row[i] * target;
  }
  if (!bore_cholesky_factor(4, normal)) return false;
  bore_cholesky_solve(4, normal, solution);
  const double x = solution[0], y = solution[1], z = sqrt(fmax(0, solution[3] - x * x - y * y));
  places[0] = bore_add(centre, (bore_vec3){x, y, -z});
  places[1] = bore_add(centre, (bore_vec3){x, y, z});
  return true;
}

static bool has_beams(const bore_fuse_run *run) {
  for (size_t i = 0; i < run->count; i++) {
    if (run->arrivals[i].seen->kind == BORE_OBSERVED_RANGE) return true;
  }
  return false;
}

// A filter that is held to each trial shows which is best. It is then only linearized there.
static void refine_heading(bore_fuse_run *run, size_t from, size_t to) {
  const double sigma_rad = run->start.heading_sigma_rad, step_rad = M_PI / HEADINGS;
  double costs[3];
  run->start.heading_sigma_rad = 0.01;
  for (size_t i = 0; i < 3; i++) {
    run->start.heading_rad += i == 0 ? -step_rad : step_rad;
    costs[i] = bore_run_cost(run, from, to);
  }
  const double bend = costs[0] - 2 * costs[1] + costs[2];
  const double steps = bend > 0 ? (costs[0] - costs[2]) / (2 * bend) : 0;
  run->start.heading_rad += step_rad * (fmax(-2, fmin(steps, 2)) - 1);
  run->start.heading_sigma_rad = sigma_rad;
}

// Sets the best start. Returns how much more it would cost to face the other way.
static double try_starts(bore_fuse_run *run, const bore_vec3 places[2], size_t from, size_t to) {
  bore_fusion_start best = run->start;
  double least = INFINITY, lead = 0, costs[HEADINGS];
  for (size_t side = 0; side < 2; side++) {
    size_t winner = HEADINGS;
    for (size_t i = 0; i < HEADINGS; i++) {
      run->start =
          (bore_fusion_start){places[side], {1, 1, 1}, 2 * M_PI * (double)i / HEADINGS, 0.5};
      costs[i] = bore_run_cost(run, from, to) + 10 * (double)side;
      if (!(costs[i] < least)) continue;
      best = run->start;
      least = costs[i];
      winner = i;
    }
    if (winner < HEADINGS) lead = costs[(winner + HEADINGS / 2) % HEADINGS] - least;
  }
  run->start = best;
  return lead;
}

void bore_run_find_start(bore_fuse_run *run, size_t from) {
  if (run->options.start != &run->start) return;
  bore_vec3 places[2];
  run->start = (bore_fusion_start){.sigma_m = {1e-6, 1e-6, has_beams(run) ? 100 : 1e-6},
                                   .heading_sigma_rad = 1e-6};
  if (!trilaterate(run, from, places)) return;
  run->has_beacons = true;

  // Only motion shows the heading, and a robot may stand for long before it sets off.
  size_t to = sample_after(run->imu, from, STRETCH_S);
  while (try_starts(run, places, from, to) < CLEAR_LEAD && from == 0 && to < run->imu->count)
    to = 2 * to < run->imu->count ? 2 * to : run->imu->count;
  refine_heading(run, from, to);
}

// A long recording is judged by a few stretches.
typedef struct {
  bore_fuse_run *run;
  size_t count, from[STRETCHES], to[STRETCHES];
  bore_fusion_start starts[STRETCHES];
} excerpt;

static excerpt choose_excerpt(bore_fuse_run *run) {
  const bore_imu_samples *imu = run->imu;
  const size_t length = sample_after(imu, 0, STRETCH_S);
  if (length * STRETCHES >= imu->count) return (excerpt){run, 1, {0}, {imu->count}, {run->start}};
  if (run->options.start && run->options.start != &run->start)
    return (excerpt){run, 1, .to = {length * STRETCHES}};
  excerpt chosen = {run, STRETCHES, {0}, {length}, {run->start}};
  for (size_t i = 1; i < STRETCHES; i++) {
    chosen.from[i] = i * (imu->count - length) / (STRETCHES - 1);
    chosen.to[i] = chosen.from[i] + length;
    bore_run_find_start(run, chosen.from[i]);
    chosen.starts[i] = run->start;
  }
  return chosen;
}

static double cost_of(const excerpt *chosen) {
  double cost = 0;
  for (size_t i = chosen->count; i-- > 0;) {
    chosen->run->start = chosen->starts[i];
    cost += bore_run_cost(chosen->run, chosen->from[i], chosen->to[i]);
  }
  return cost;
}

typedef struct {
  double *value, least, most;
} figure;

// Multiplies a figure by the factor for as long as that gains enough to be more than chance.
static bool descend(const excerpt *chosen, figure one, double factor, double *cost) {
  for (bool has_moved = false;; has_moved = true) {
    const double before = *one.value;
    *one.value = fmax(one.least, fmin(before * factor, one.most));
    const double tried = *one.value == before ? INFINITY : cost_of(chosen);
    if (!(tried < *cost - (factor < 1 ? 1 : 0))) {
      *one.value = before;
      return has_moved;
    }
    *cost = tried;
  }
}

void bore_run_learn(bore_fuse_run *run, bore_imu_noise floor) {
  bore_fusion_noise *noise = &run->options.noise;
  figure figures[MOST_FIGURES];
  size_t count = 0;
  for (size_t kind = 0; kind < BORE_OBSERVATION_KINDS; kind++) {
    for (size_t i = 0; i < BORE_NOISE_PARTS; i++) {
      if (!run->has_unknown[kind][i]) continue;
      figures[count++] = (figure){&noise->sigma[kind][i], bore_kinds[kind].sigmas[i].least,
                                  10 * bore_kinds[kind].sigmas[i].most};
    }
  }
  const double gyro = floor.gyroscope_noise_density, accel = floor.accelerometer_noise_density;
  figures[count++] = (figure){&noise->imu.gyroscope_noise_density, gyro > 0 ? gyro : 1e-4, 1};
  figures[count++] =
      (figure){&noise->imu.accelerometer_noise_density, accel > 0 ? accel : 1e-3, 10};
  // From above, as a filter that is too sure rejects the data that would say so.
  noise->imu.gyroscope_noise_density = fmax(gyro, 2e-3);
  noise->imu.accelerometer_noise_density = fmax(accel, 2e-2);

  static const double FACTORS[] = {4, 2, 1.4, 1.15};
  const excerpt chosen = choose_excerpt(run);
  double cost = cost_of(&chosen);
  for (size_t round = 0; round < sizeof FACTORS / sizeof *FACTORS; round++) {
    for (size_t i = 0; i < count; i++) {
      if (!descend(&chosen, figures[i], 1 / FACTORS[round], &cost))
        descend(&chosen, figures[i], FACTORS[round], &cost);
    }
  }
}
