// The start of a run that has no poses or landmarks, as ranges show it.
#include <string.h>

#include "base/sizes.h"
#include "fuse/run.h"
#include "imu/rest.h"
#include "math/cholesky.h"
#include "math/parabola.h"

enum { HEADINGS = 8, FIRST_RANGES = 24 };
static const double CLEAR_LEAD = 100, ONE_HEIGHT_M = 0.05, TRIAL_SIGMA_RAD = 0.15;

static bool is_same_source(const bore_arrival *a, const bore_arrival *b) {
  return a->stream == b->stream && bore_distance(a->seen->landmark_m, b->seen->landmark_m) == 0;
}

// Whether it is its beacon's first range or the wheels' first speed, and lies far off the line of
// the next few.
static bool is_wild_first(const bore_fuse_run *run, const bore_arrival *first) {
  enum { NEXT = 3 };
  if (!bore_is_beacon(first->seen) && first->seen->kind != BORE_OBSERVED_ODOMETRY) return false;
  for (const bore_arrival *at = first; at > run->arrivals;) {
    if (is_same_source(--at, first)) return false;
  }
  double last = first->seen->value[0], steps[NEXT];
  size_t count = 0;
  for (const bore_arrival *at = first + 1; at < run->arrivals + run->count && count < NEXT; at++) {
    if (!is_same_source(at, first)) continue;
    steps[count++] = at->seen->value[0] - last;
    last = at->seen->value[0];
  }
  if (count < NEXT) return false;
  const double usual = run->options.noise.sigma[first->seen->kind][0];
  const double bend = steps[0] - steps[1], next_bend = steps[1] - steps[2];
  return fabs(bend) > 5 * usual + fabs(next_bend);
}

void bore_run_screen_first_values(bore_fuse_run *run) {
  size_t ranges = 0;
  for (size_t i = 0; i < run->count && ranges < FIRST_RANGES;) {
    bore_arrival *at = run->arrivals + i;
    ranges += bore_is_beacon(at->seen);
    if (!is_wild_first(run, at) || !bore_observation_is_valid(at->seen)) {
      i++;
      continue;
    }
    bore_stream_health *health = &run->roster->streams[at->stream].health;
    health->received++;
    health->rejected++;
    memmove(at, at + 1, (--run->count - i) * sizeof *at);
  }
}

// From the first ranges, with |p|^2 as a fourth unknown. That leaves a mirror image, and `places`
// gets the lower one first. Returns how many of them to try: one, if the beacons hang at one
// height.
static size_t trilaterate(const bore_fuse_run *run, size_t from, bore_vec3 places[2]) {
  const bore_observation *ranges[FIRST_RANGES];
  size_t count = 0;
  bore_vec3 centre = {0};
  for (size_t i = bore_run_first_arrival(run, run->imu->stamps_ns[from]);
       i < run->count && count < FIRST_RANGES; i++) {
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
  if (!bore_cholesky_factor(4, normal)) return 0;
  bore_cholesky_solve(4, normal, solution);
  const double x = solution[0], y = solution[1], z = sqrt(fmax(0, solution[3] - x * x - y * y));
  places[0] = bore_add(centre, (bore_vec3){x, y, -z});
  places[1] = bore_add(centre, (bore_vec3){x, y, z});
  for (size_t k = 0; k < count; k++) {
    if (fabs(ranges[k]->landmark_m.z - centre.z) > ONE_HEIGHT_M) return 2;
  }
  return 1;
}

static bool has_beams(const bore_fuse_run *run) {
  for (size_t i = 0; i < run->count; i++) {
    if (run->arrivals[i].seen->kind == BORE_OBSERVED_RANGE) return true;
  }
  return false;
}

// Ranges do not show how the heading drifts while the robot stands, but then the gyro reads only
// its bias. A steady rate is a turn instead if few biases reach it, or if the robot leaves its
// place. Returns the sample at which the rest ends, or 0.
static size_t measure_gyro_bias(bore_fuse_run *run, bore_vec3 place_m) {
  const double most_rad_s = 0.06, most_m = 1;
  bore_imu_rest rest;
  bore_vec3 later_m[2];
  if (!bore_find_imu_rest(run->imu, &rest) || bore_norm(rest.rate_rad_s) > most_rad_s ||
      trilaterate(run, rest.end, later_m) == 0 ||
      hypot(later_m->x - place_m.x, later_m->y - place_m.y) > most_m)
    return 0;
  run->start.gyro_bias_rad_s = rest.rate_rad_s;
  run->start.gyro_bias_sigma_rad_s = rest.sigma_rad_s;
  return rest.end;
}

static double cost_on(bore_fuse_run *run, const bore_tape *tape) {
  return bore_run_try(run, tape, (bore_filter_setup){0}).cost;
}

// To the bottom of a parabola through the costs on either side, if that is near.
static void refine_heading(bore_fuse_run *run, const bore_tape *tape) {
  const double step_rad = M_PI / HEADINGS / 2, middle_rad = run->start.heading_rad;
  double costs[3];
  for (size_t i = 0; i < 3; i++) {
    run->start.heading_rad = middle_rad + ((double)i - 1) * step_rad;
    costs[i] = cost_on(run, tape);
  }
  const bore_parabola parabola = bore_parabola_through(costs);
  const double steps =
      parabola.bend > 0 ? bore_parabola_vertex(parabola) : -copysign(1, parabola.slope);
  run->start.heading_rad = middle_rad + step_rad * fmax(-2, fmin(steps, 2));
}

// The noise of a robot that stands passes for small moves, and so for signs of its heading. Only a
// start that is sure enough keeps those from leading the filter astray. The search has seen the
// same ranges as the filter will, so its own sigma counts twice.
static double heading_sigma_from(double lead) {
  const double least_rad = 0.1, most_rad = 0.5;
  return lead > CLEAR_LEAD ? hypot(least_rad, 2 * 2 / sqrt(lead)) : most_rad;
}

// Sets the best start. Returns how much more it would cost to face the other way.
static double try_starts(bore_fuse_run *run, const bore_vec3 *places, size_t sides,
                         const bore_tape *tape) {
  run->start.sigma_m = (bore_vec3){1, 1, 1};
  run->start.heading_sigma_rad = TRIAL_SIGMA_RAD;
  bore_fusion_start best = run->start;
  double least = INFINITY, lead = 0, costs[HEADINGS];
  for (size_t side = 0; side < sides; side++) {
    size_t winner = HEADINGS;
    for (size_t i = 0; i < HEADINGS; i++) {
      run->start.position_m = places[side];
      run->start.heading_rad = 2 * M_PI * (double)i / HEADINGS;
      costs[i] = cost_on(run, tape) + 10 * (double)side;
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
  const size_t sides = trilaterate(run, from, places);
  if (sides == 0) return;

  // The search leaves out a first rest, in which ranges that wander would feign a motion.
  const bool is_first = from == 0;
  if (is_first) from = measure_gyro_bias(run, places[0]);

  // Only motion shows the heading, and a robot may stand for long before it sets off.
  const bore_arena_mark mark = run->work->arena->top;
  const size_t count = run->imu->count;
  bore_tape tape;
  double lead;
  for (size_t to = bore_run_sample_after(run, from, BORE_STRETCH_S);;
       to = bore_min_size(2 * to - from, count)) {
    bore_run_record(run, from, to, &tape);
    lead = try_starts(run, places, sides, &tape);
    if (!(lead < CLEAR_LEAD) || !is_first || to == count) break;
    bore_arena_rewind(run->work->arena, mark);
  }
  refine_heading(run, &tape);
  run->start.heading_sigma_rad = heading_sigma_from(lead);
  if (is_first) run->lacks_heading = !(lead > CLEAR_LEAD);
  bore_arena_rewind(run->work->arena, mark);
}
