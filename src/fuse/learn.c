// What a recording says about its own noise and start: the values under which the filter is least
// surprised.
#include "base/nanoseconds.h"
#include "base/sizes.h"
#include "frames/stamps.h"
#include "fuse/run.h"
#include "math/cholesky.h"
#include "math/vec3.h"

enum {
  STRETCHES = 4,
  HEADINGS = 8,
  FRAME_SIGHTS = 24,
  MOST_FIGURES = 2 + BORE_NOISE_PARTS * BORE_OBSERVATION_KINDS
};
static const double SHORTEST_STRETCH_S = 3, STRETCH_S = 15, CLEAR_LEAD = 100;
static const double POSE_STEP_S = 0.19;
static const double STRETCH_ROWS = 3000, STRETCH_INSTANTS = 50, ENOUGH_FRAMES = 250;

static size_t sample_after(const bore_imu_samples *imu, size_t from, double seconds) {
  return bore_stamps_up_to(imu->stamps_ns, imu->count,
                           bore_stamp_after(imu->stamps_ns[from], seconds));
}

// After a frame of some fixes. A few landmarks need every frame, to hold the filter.
static double least_step_s(bore_observation_kind kind, size_t fixes, double duration_s) {
  if (kind == BORE_OBSERVED_POSE) return fmin(POSE_STEP_S, duration_s / ENOUGH_FRAMES);
  return fixes >= BORE_START_SIGHTS ? fmin(0.09, duration_s / ENOUGH_FRAMES) : 0;
}

// Fixes that lie close, in time or in an image, share their errors. A few of them, over a longer
// time, show more.
void bore_run_choose_taped(bore_fuse_run *run) {
  const int64_t *stamps_ns = run->imu->stamps_ns;
  const double duration_s = bore_seconds_between(stamps_ns[0], stamps_ns[run->imu->count - 1]);
  struct {
    int64_t stamp_ns;
    size_t seen, stride;  // The stride is what the frame before would have needed.
  } frames[BORE_MAX_STREAMS] = {0};
  for (bore_arrival *at = run->arrivals; at < run->arrivals + run->count; at++) {
    at->is_taped = !bore_kind_is_fix(at->seen->kind);
    if (at->is_taped) continue;
    const size_t i = at->stream;
    const double step_s = bore_seconds_between(frames[i].stamp_ns, at->stamp_ns);
    if (frames[i].seen == 0 || step_s > least_step_s(at->seen->kind, frames[i].seen, duration_s)) {
      frames[i].stamp_ns = at->stamp_ns;
      frames[i].stride = 1 + frames[i].seen / FRAME_SIGHTS;
      frames[i].seen = 0;
    }
    at->is_taped = at->stamp_ns == frames[i].stamp_ns && frames[i].seen++ % frames[i].stride == 0;
  }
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

// The cost of a tape under the run's noise, from the run's start if it has one.
static double cost_on(bore_fuse_run *run, const bore_tape *tape) {
  if (run->status == BORE_OK && !bore_work_continues(run->work)) run->status = BORE_CANCELLED;
  if (run->status != BORE_OK) return INFINITY;
  bore_filter_setup setup = {run->options.noise, .has_start = run->options.start != NULL,
                             .is_trial = true};
  setup.traces = run->traces;
  if (setup.has_start) setup.start = *run->options.start;
  return bore_tape_cost(tape, &setup);
}

// A filter that is held to each trial shows which is best. It is then only linearized there.
static void refine_heading(bore_fuse_run *run, const bore_tape *tape) {
  const double sigma_rad = run->start.heading_sigma_rad, step_rad = M_PI / HEADINGS;
  double costs[3];
  run->start.heading_sigma_rad = 0.01;
  for (size_t i = 0; i < 3; i++) {
    run->start.heading_rad += i == 0 ? -step_rad : step_rad;
    costs[i] = cost_on(run, tape);
  }
  const double bend = costs[0] - 2 * costs[1] + costs[2];
  const double steps = bend > 0 ? (costs[0] - costs[2]) / (2 * bend) : 0;
  run->start.heading_rad += step_rad * (fmax(-2, fmin(steps, 2)) - 1);
  run->start.heading_sigma_rad = sigma_rad;
}

// Sets the best start. Returns how much more it would cost to face the other way.
static double try_starts(bore_fuse_run *run, const bore_vec3 places[2], const bore_tape *tape) {
  bore_fusion_start best = run->start;
  double least = INFINITY, lead = 0, costs[HEADINGS];
  for (size_t side = 0; side < 2; side++) {
    size_t winner = HEADINGS;
    for (size_t i = 0; i < HEADINGS; i++) {
      run->start =
          (bore_fusion_start){places[side], {1, 1, 1}, 2 * M_PI * (double)i / HEADINGS, 0.5};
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

static void find_start(bore_fuse_run *run, size_t from) {
  if (run->options.start != &run->start) return;
  bore_vec3 places[2];
  run->start = (bore_fusion_start){.sigma_m = {1e-6, 1e-6, has_beams(run) ? 100 : 1e-6},
                                   .heading_sigma_rad = 1e-6};
  if (!trilaterate(run, from, places)) return;
  run->has_beacons = true;

  // Only motion shows the heading, and a robot may stand for long before it sets off.
  const bore_arena_mark mark = run->work->arena->top;
  const size_t count = run->imu->count;
  bore_tape tape;
  for (size_t to = sample_after(run->imu, from, STRETCH_S);; to = bore_min_size(2 * to, count)) {
    bore_run_record(run, from, to, &tape);
    if (!(try_starts(run, places, &tape) < CLEAR_LEAD) || from > 0 || to == count) break;
    bore_arena_rewind(run->work->arena, mark);
  }
  refine_heading(run, &tape);
  bore_arena_rewind(run->work->arena, mark);
}

void bore_run_find_start(bore_fuse_run *run) {
  find_start(run, 0);
}

// As long as a bounded number of rows allows, but long enough for the slowest kind of observation.
// Without fixes, a start takes time to settle.
static double stretch_s(const bore_fuse_run *run) {
  if (!run->has_fixes) return STRETCH_S;
  double instants[BORE_OBSERVATION_KINDS] = {0}, rows = 0;
  int64_t last_ns[BORE_OBSERVATION_KINDS] = {0};
  for (const bore_arrival *at = run->arrivals; at < run->arrivals + run->count; at++) {
    if (!at->is_taped) continue;
    const bore_observation_kind kind = at->seen->kind;
    instants[kind] += instants[kind] == 0 || at->stamp_ns != last_ns[kind];
    last_ns[kind] = at->stamp_ns;
    rows += (double)bore_kinds[kind].rows;
  }
  double share = STRETCH_ROWS / rows;
  for (size_t kind = 0; kind < BORE_OBSERVATION_KINDS; kind++) {
    if (instants[kind] > 0) share = fmax(share, STRETCH_INSTANTS / instants[kind]);
  }
  const double duration_s =
      bore_seconds_between(run->arrivals->stamp_ns, run->arrivals[run->count - 1].stamp_ns);
  return fmax(SHORTEST_STRETCH_S, fmin(share * duration_s, STRETCH_S));
}

// A long recording is judged by a few stretches.
typedef struct {
  bore_fuse_run *run;
  size_t count;
  bore_tape tapes[STRETCHES];
  bore_fusion_start starts[STRETCHES];
} excerpt;

// Each stretch begins at an observation, so that none is lost in a dropout. A start that was given
// holds only for the first.
static void choose_excerpt(bore_fuse_run *run, excerpt *chosen) {
  const bore_imu_samples *imu = run->imu;
  const double length_s = stretch_s(run);
  const bool is_given = run->options.start && run->options.start != &run->start;
  const size_t whole = sample_after(imu, 0, STRETCHES * length_s);
  const bool is_one = whole == imu->count || is_given || run->count == 0;
  *chosen = (excerpt){run, is_one ? 1 : STRETCHES, .starts = {run->start}};
  if (is_one) bore_run_record(run, 0, whole, chosen->tapes);
  for (size_t i = 0; !is_one && i < STRETCHES; i++) {
    const int64_t from_ns = run->arrivals[i * run->count / STRETCHES].stamp_ns;
    const size_t from =
        i > 0 || run->has_fixes ? bore_stamps_up_to(imu->stamps_ns, imu->count, from_ns) - 1 : 0;
    if (i > 0) find_start(run, from);
    chosen->starts[i] = run->start;
    bore_run_record(run, from, sample_after(imu, from, length_s), &chosen->tapes[i]);
  }
}

// Leaves the run with its first start.
static double cost_of(const excerpt *chosen) {
  double cost = 0;
  for (size_t i = chosen->count; i-- > 0;) {
    chosen->run->start = chosen->starts[i];
    cost += cost_on(chosen->run, &chosen->tapes[i]);
  }
  return cost;
}

typedef struct {
  double *value, least, most;
} figure;

// Steps a figure down or up by the factor, for as long as that gains more than chance would.
// Returns the value at the bottom of a parabola through where it stops and the steps beside that.
static double descend(const excerpt *chosen, figure one, double factor, double *cost) {
  enum { DOWN, UP };
  double beside[2] = {INFINITY, INFINITY};
  bool has_moved = false;
  for (int way = DOWN; way <= UP && !has_moved; way++) {
    for (;; has_moved = true) {
      const double before = *one.value;
      *one.value = fmax(one.least, fmin(way == UP ? before * factor : before / factor, one.most));
      beside[way] = *one.value == before ? INFINITY : cost_of(chosen);
      if (!(beside[way] < *cost - (way == DOWN ? 1 : 0))) {
        *one.value = before;
        break;
      }
      beside[1 - way] = *cost;
      *cost = beside[way];
    }
  }
  const double bend = beside[DOWN] - 2 * *cost + beside[UP];
  const double steps = bend > 1 && isfinite(bend) ? (beside[DOWN] - beside[UP]) / (2 * bend) : 0;
  return fmax(one.least, *one.value * pow(factor, fmax(-0.5, fmin(steps, 0.5))));
}

static void find_misplacements(const excerpt *chosen) {
  bore_fuse_run *run = chosen->run;
  bore_traces traces = bore_traces_start(run->work->arena, run->roster);
  run->traces = &traces;
  if (!run->work->arena->exhausted) cost_of(chosen);
  run->traces = NULL;
  bore_traces_conclude(&traces, run->work->arena, run->roster);
  if (run->work->arena->exhausted) run->status = BORE_NO_MEMORY;
}

static void learn_figures(bore_fuse_run *run, bore_imu_noise floor, excerpt *chosen) {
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

  static const double FACTORS[] = {4, 2, 1.4};
  choose_excerpt(run, chosen);
  double cost = cost_of(chosen);
  double finest[MOST_FIGURES] = {0};
  for (size_t round = 0; round < BORE_COUNT_OF(FACTORS); round++) {
    for (size_t i = 0; i < count; i++)
      finest[i] = descend(chosen, figures[i], FACTORS[round], &cost);
  }
  for (size_t i = 0; i < count; i++) *figures[i].value = finest[i];
}

// Noisy attitudes hide the gyro's errors from a thinned tape, though the filter, which has them
// all, would feel those. Returns whether that put more poses on the tape.
static bool tape_noisy_poses_whole(bore_fuse_run *run) {
  enum { ROTATION = 1, HIDING_RATIO = 10 };
  const bore_fusion_noise *noise = &run->options.noise;
  const double drift_rad = noise->imu.gyroscope_noise_density * sqrt(POSE_STEP_S);
  if (!(noise->sigma[BORE_OBSERVED_POSE][ROTATION] > HIDING_RATIO * drift_rad)) return false;
  bool has_more = false;
  for (bore_arrival *at = run->arrivals; at < run->arrivals + run->count; at++) {
    if (at->is_taped || at->seen->kind != BORE_OBSERVED_POSE) continue;
    at->is_taped = has_more = true;
  }
  return has_more;
}

void bore_run_learn(bore_fuse_run *run, bore_imu_noise floor) {
  excerpt chosen;
  learn_figures(run, floor, &chosen);
  if (tape_noisy_poses_whole(run)) learn_figures(run, floor, &chosen);
  find_misplacements(&chosen);
}
