// What a recording says about its own noise and mounts: the values under which the filter is least
// surprised.
#include "base/nanoseconds.h"
#include "base/sizes.h"
#include "frames/stamps.h"
#include "fuse/evidence.h"
#include "fuse/misplacement.h"
#include "fuse/run.h"
#include "math/cholesky.h"

enum { STRETCHES = 4, FRAME_SIGHTS = 24, MOST_ROUNDS = 16, MOST_STAGES = 2048 };
static const double SHORTEST_STRETCH_S = 3, POSE_STEP_S = 0.19;
static const double STRETCH_ROWS = 3000, STRETCH_INSTANTS = 50, ENOUGH_FRAMES = 250;

// In squared sigmas. What such a step leaves is well within one.
static const double LAST_STEP = 6;

// Each figure is drawn towards its start with this weight, in squared sigmas. One that the data
// hardly show then ends near the largest value that they allow, and not at zero. Most poses have no
// wander at all. Of the IMU's matrices, a few entries that the motion shows must speak for the
// rest.
static const double CAUTION = 0.7, WANDER_CAUTION = 0.1, MATRIX_CAUTION = 1;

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

// As long as a bounded number of rows allows, but long enough for the slowest kind of observation.
// Without fixes, a start takes time to settle.
static double stretch_s(const bore_fuse_run *run) {
  if (!run->has_fixes) return BORE_STRETCH_S;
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
  return fmax(SHORTEST_STRETCH_S, fmin(share * duration_s, BORE_STRETCH_S));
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
  const size_t whole = bore_run_sample_after(run, 0, STRETCHES * length_s);
  const bool is_one = whole == imu->count || is_given || run->count == 0;
  *chosen = (excerpt){run, is_one ? 1 : STRETCHES, .starts = {run->start}};
  if (is_one) bore_run_record(run, 0, whole, chosen->tapes);
  for (size_t i = 0; !is_one && i < STRETCHES; i++) {
    const int64_t from_ns = run->arrivals[i * run->count / STRETCHES].stamp_ns;
    const size_t from =
        i > 0 || run->has_fixes ? bore_stamps_up_to(imu->stamps_ns, imu->count, from_ns) - 1 : 0;
    if (i > 0) bore_run_find_start(run, from);
    chosen->starts[i] = run->start;
    bore_run_record(run, from, bore_run_sample_after(run, from, length_s), &chosen->tapes[i]);
  }
}

// Leaves the run with its first start. Returns how the IMU seems to be turned in its rig.
static bore_vec3 play(const excerpt *chosen, bore_filter_setup setup) {
  bore_vec3 sum = {0};
  for (size_t i = chosen->count; i-- > 0;) {
    chosen->run->start = chosen->starts[i];
    const bore_trial trial = bore_run_try(chosen->run, &chosen->tapes[i], setup);
    sum = bore_add(sum, bore_imu_turn_of(&trial.last));
  }
  return bore_scale(1 / (double)chosen->count, sum);
}

// A turn of the IMU would hide the same turn of all mounts, so it is held and counted as theirs.
static void find_misplacements(const excerpt *chosen, bore_vec3 imu_turn_rad) {
  bore_fuse_run *run = chosen->run;
  bore_traces traces = bore_traces_start(run->work->arena, run->roster);
  traces.imu_turn_rad = imu_turn_rad;
  bore_stage stage;
  bore_journal journal = {&stage, 0, 1, bore_traces_add, &traces};
  if (!run->work->arena->exhausted) {
    play(chosen, (bore_filter_setup){.journal = &journal, .imu_turn_rad = &imu_turn_rad});
    bore_traces_conclude(&traces, run->work->arena, run->roster);
  }
  if (run->work->arena->exhausted) run->status = BORE_NO_MEMORY;
}

typedef struct {
  double *sigma, start, least, most, caution;
  double last_step, reach;  // In the logarithm of the variance.
} figure;

static figure figure_from(double *sigma, double start, double least, double most) {
  *sigma = fmax(least, start);
  return (figure){sigma, *sigma, least, most, CAUTION, .reach = 6};
}

// They start high, as a filter that is too sure rejects the data that would say so.
static bore_figure_places list_figures(bore_fuse_run *run, bore_imu_noise floor, figure *figures) {
  bore_fusion_noise *noise = &run->options.noise;
  const double gyro = floor.gyroscope_noise_density, accel = floor.accelerometer_noise_density;
  figures[BORE_GYRO_FIGURE] =
      figure_from(&noise->imu.gyroscope_noise_density, 2e-3, gyro > 0 ? gyro : 1e-4, 1);
  figures[BORE_ACCEL_FIGURE] =
      figure_from(&noise->imu.accelerometer_noise_density, 2e-2, accel > 0 ? accel : 1e-3, 10);
  bore_figure_places places = {.count = 2};
  for (size_t i = 0; i < BORE_NOISE_PARTS; i++) {
    const bore_kind_facts *imu = &bore_kinds[BORE_OBSERVED_IMU];
    double *sigma = &noise->sigma[BORE_OBSERVED_IMU][i];
    places.of_sigma[BORE_OBSERVED_IMU][i] = places.count;
    figures[places.count++] = figure_from(sigma, *sigma, imu->sigmas[i].least, imu->sigmas[i].most);
  }
  for (size_t kind = 0; kind < BORE_OBSERVATION_KINDS; kind++) {
    for (size_t i = 0; i < BORE_NOISE_PARTS; i++) {
      if (!run->has_unknown[kind][i]) continue;
      const bool is_wander = kind == BORE_OBSERVED_POSE && i == BORE_WANDER_PART;
      double *sigma = &noise->sigma[kind][i];
      places.of_sigma[kind][i] = places.count;
      figure *added = &figures[places.count++];
      *added = figure_from(sigma, is_wander ? fmax(*sigma, 2e-3) : *sigma,
                           bore_kinds[kind].sigmas[i].least, 10 * bore_kinds[kind].sigmas[i].most);
      if (is_wander) added->caution = WANDER_CAUTION;
    }
  }
  return places;
}

static double pull_on(const figure *one, double found, double expected) {
  if (expected == 0) return 0;
  const double rise = *one->sigma / one->start, upward = one->caution / (1 + rise * rise);
  return (found + one->caution) * log((found + upward) / (expected + one->caution - upward));
}

// A figure goes less far once it has turned back, or if only the others' steps drive it.
static void take_step(figure *one, double step, double pull) {
  if (step * one->last_step < 0) one->reach = fmax(0.3, fabs(one->last_step) / 2);
  const double reach = step * pull < 0 ? fmin(1, one->reach) : one->reach;
  one->last_step = fmax(-reach, fmin(step, reach));
  *one->sigma = fmax(one->least, fmin(*one->sigma * exp(one->last_step / 2), one->most));
}

// One step of Newton's, in the logarithms of the variances, towards as much of each noise being
// found as is expected. Returns the step's square, in sigmas.
static double improve(const bore_evidence *evidence, figure *figures) {
  const size_t count = evidence->places.count;
  double normal[BORE_MOST_FIGURES * BORE_MOST_FIGURES], pulls[BORE_MOST_FIGURES],
      steps[BORE_MOST_FIGURES];
  for (size_t i = 0; i < count; i++) {
    const figure *one = &figures[i];
    steps[i] = pulls[i] = pull_on(one, evidence->found[i], evidence->expected[i]);
    for (size_t j = 0; j <= i; j++) normal[i * count + j] = evidence->information[i][j];
    const bool is_held = pulls[i] < 0 ? *one->sigma <= one->least : *one->sigma >= one->most;
    normal[i * count + i] += is_held ? 1e12 : one->caution;
  }
  if (!bore_cholesky_factor(count, normal)) return 0;
  bore_cholesky_solve(count, normal, steps);
  double square = 0;
  for (size_t i = 0; i < count; i++) square += steps[i] * pulls[i] / 2;
  for (size_t i = 0; i < count && isfinite(square); i++) take_step(&figures[i], steps[i], pulls[i]);
  return square;
}

// It holds a whole tape, unless that is long. A start is a stage too.
static bore_journal journal_for(const excerpt *chosen) {
  const size_t usual_starts = 8;
  bore_journal journal = {.read = bore_evidence_add};
  for (const bore_tape *tape = chosen->tapes; tape < chosen->tapes + chosen->count; tape++)
    journal.capacity = bore_max_size(journal.capacity, tape->leg_count + tape->entry_count);
  journal.capacity = bore_min_size(journal.capacity + usual_starts, MOST_STAGES);
  journal.stages = BORE_NEW(chosen->run->work->arena, bore_stage, journal.capacity);
  if (!journal.stages) chosen->run->status = BORE_NO_MEMORY;
  return journal;
}

static bool is_noisier(const bore_fusion_noise *noise, const bore_fusion_noise *than) {
  return noise->sigma[BORE_OBSERVED_RANGE][0] > than->sigma[BORE_OBSERVED_RANGE][0] ||
         noise->sigma[BORE_OBSERVED_ODOMETRY][0] > than->sigma[BORE_OBSERVED_ODOMETRY][0] ||
         noise->imu.accelerometer_noise_density > than->imu.accelerometer_noise_density;
}

void bore_run_learn(bore_fuse_run *run, bore_imu_noise floor) {
  figure figures[BORE_MOST_FIGURES];
  const bore_figure_places places = list_figures(run, floor, figures);
  const bore_fusion_noise presumed = run->options.noise;
  excerpt chosen;
  choose_excerpt(run, &chosen);
  // Each stretch shows the same errors of the IMU's matrices again.
  for (size_t i = 0; i < BORE_NOISE_PARTS; i++)
    figures[places.of_sigma[BORE_OBSERVED_IMU][i]].caution = MATRIX_CAUTION * (double)chosen.count;
  bore_journal journal = journal_for(&chosen);
  bore_vec3 imu_turn_rad = {0};
  for (size_t round = 0; round < MOST_ROUNDS && run->status == BORE_OK; round++) {
    bore_evidence evidence = {.places = places};
    journal.reader = &evidence;
    imu_turn_rad = play(&chosen, (bore_filter_setup){.journal = &journal});
    if (!(improve(&evidence, figures) > LAST_STEP)) break;
  }
  // Less noise than the search presumed may show the heading, and more may have feigned it.
  if (run->lacks_heading || is_noisier(&run->options.noise, &presumed)) {
    bore_run_find_start(run, 0);
    chosen.starts[0] = run->start;
  }
  find_misplacements(&chosen, imu_turn_rad);
}
