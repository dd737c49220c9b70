// The filter on a timeline. A late observation sends it back to a checkpoint, from which it catches
// up when it is next needed.
#include <stdlib.h>
#include <string.h>

#include "base/nanoseconds.h"
#include "base/status.h"
#include "fuse/tape.h"
#include "math/vec3.h"

enum { CHECKPOINTS = 6 };               // All but two of them span the horizon.
static const double PATIENCE_S = 0.25;  // An observation waits this long for the IMU to pass it.

typedef struct {
  bore_filter filter;
  size_t position;  // Of the first entry that it has not taken.
} progress;

struct bore_fusion {
  bore_timeline *timeline;
  bore_filter_setup setup;
  size_t oldest, newest;  // Checkpoints, counted from the first that there ever was.
  size_t resets;
  bool is_in_order;
  bore_tape *tape;  // If set, it takes the motions and the observations in the filter's place.
  progress head, checkpoints[CHECKPOINTS];
};

static double either(double given, double otherwise) {
  return given != 0 ? given : otherwise;
}

static bore_imu_noise either_noise(bore_imu_noise given, bore_imu_noise otherwise) {
  return (bore_imu_noise){
      either(given.gyroscope_noise_density, otherwise.gyroscope_noise_density),
      either(given.gyroscope_random_walk, otherwise.gyroscope_random_walk),
      either(given.accelerometer_noise_density, otherwise.accelerometer_noise_density),
      either(given.accelerometer_random_walk, otherwise.accelerometer_random_walk)};
}

// NULL if no rig has it.
static const bore_sensor *imu_of(const bore_fusion_options *options) {
  const bore_rig *rig = options->timeline.rig;
  return rig ? bore_rig_find(rig, bore_timeline_imu(&options->timeline)) : NULL;
}

bore_imu_noise bore_given_imu_noise(const bore_fusion_options *options) {
  const bore_sensor *imu = imu_of(options);
  return either_noise(options->noise.imu, imu ? imu->imu_noise : (bore_imu_noise){0});
}

bore_fusion_noise bore_noise_or_usual(const bore_fusion_options *options) {
  bore_fusion_noise noise = options->noise;
  noise.imu = either_noise(bore_given_imu_noise(options), (bore_imu_noise){2e-3, 1e-4, 2e-2, 2e-3});
  const bore_sensor *imu = imu_of(options);
  double *of_matrices = noise.sigma[BORE_OBSERVED_IMU];
  for (size_t i = 0; imu && i < BORE_NOISE_PARTS; i++)
    of_matrices[i] = either(of_matrices[i], imu->imu_matrix_sigma);
  for (size_t kind = 0; kind < BORE_OBSERVATION_KINDS; kind++) {
    for (size_t i = 0; i < BORE_NOISE_PARTS; i++)
      noise.sigma[kind][i] = either(noise.sigma[kind][i], bore_kinds[kind].sigmas[i].usual);
  }
  return noise;
}

static bool is_sound(const bore_filter_setup *setup) {
  double figures[sizeof setup->noise / sizeof(double)];
  memcpy(figures, &setup->noise, sizeof figures);
  for (size_t i = 0; i < sizeof figures / sizeof *figures; i++) {
    if (!(figures[i] >= 0 && figures[i] < 1e6)) return false;
  }
  const bore_fusion_start *start = &setup->start;
  return isfinite(bore_norm(start->position_m) + bore_norm(start->sigma_m) + start->heading_rad +
                  start->heading_sigma_rad * start->heading_sigma_rad +
                  bore_norm(start->gyro_bias_rad_s) +
                  start->gyro_bias_sigma_rad_s * start->gyro_bias_sigma_rad_s);
}

bore_status bore_fusion_create(const bore_fusion_options *options, bore_fusion **fusion,
                               bore_reason *reason) {
  const bore_fusion_options given = options ? *options : (bore_fusion_options){0};
  bore_filter_setup setup = {bore_noise_or_usual(&given), .has_start = given.start != NULL};
  if (given.start) setup.start = *given.start;
  *fusion = NULL;
  if (!is_sound(&setup)) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "the noise and the start must be finite, and no noise may be negative");
  }
  bore_fusion *made = aligned_alloc(_Alignof(bore_fusion), sizeof *made);
  if (!made) return bore_fail(reason, BORE_NO_MEMORY, "out of memory");
  memset(made, 0, offsetof(bore_fusion, checkpoints));
  made->setup = setup;
  made->setup.workspace = bore_workspace_create();
  made->head.filter = (bore_filter){.setup = &made->setup, .now_ns = INT64_MIN};
  made->checkpoints[0] = made->head;
  const bore_status status = made->setup.workspace
                                 ? bore_timeline_create(&given.timeline, &made->timeline, reason)
                                 : bore_fail(reason, BORE_NO_MEMORY, "out of memory");
  if (status == BORE_OK) *fusion = made;
  if (status != BORE_OK) bore_fusion_destroy(made);
  return status;
}

void bore_fusion_destroy(bore_fusion *fusion) {
  if (!fusion) return;
  bore_workspace_destroy(fusion->setup.workspace);
  bore_timeline_destroy(fusion->timeline);
  free(fusion);
}

static progress *checkpoint(bore_fusion *fusion, size_t number) {
  return &fusion->checkpoints[number % CHECKPOINTS];
}

static void save(bore_fusion *fusion) {
  *checkpoint(fusion, ++fusion->newest) = fusion->head;
  fusion->oldest += fusion->newest - fusion->oldest == CHECKPOINTS;
}

// The IMU's next sample that is not frozen, unless it lies too far ahead to be of use.
static const bore_observation *next_sample(const bore_timeline *timeline, size_t position,
                                           bool *imu_has_passed) {
  const int64_t from_ns = bore_timeline_entry(timeline, position)->seen.stamp_ns;
  for (; position < timeline->end; position++) {
    const bore_entry *entry = bore_timeline_entry(timeline, position);
    if (entry->seen.kind == BORE_OBSERVED_IMU) {
      *imu_has_passed = true;
      return entry->is_unchanged ? NULL : &entry->seen;
    }
    if (bore_seconds_between(from_ns, entry->seen.stamp_ns) > PATIENCE_S) break;
  }
  *imu_has_passed = position < timeline->end;
  return NULL;
}

static void advance(bore_fusion *fusion, int64_t stamp_ns, const bore_observation *next) {
  bore_filter *filter = &fusion->head.filter;
  bore_error_step step;
  if (!bore_filter_advance(filter, stamp_ns, next, &step)) return;
  if (fusion->tape) {
    bore_tape_carry(fusion->tape, filter, &step);
  } else {
    bore_filter_carry(filter, &step);
  }
}

static void take(bore_fusion *fusion, const bore_entry *entry) {
  bore_filter *filter = &fusion->head.filter;
  const bool is_sample = entry->seen.kind == BORE_OBSERVED_IMU;
  if (is_sample) bore_filter_take_sample(filter, entry);
  const bool is_first = fusion->tape && fusion->tape->leg_count == 0;
  if (is_sample && !is_first && filter->uncommitted_s <= BORE_LONGEST_MOTION_S) return;
  if (fusion->tape) {
    bore_tape_add(fusion->tape, filter, is_sample ? NULL : entry);
  } else if (is_sample) {
    bore_filter_commit(filter);
  } else {
    bore_filter_correct(filter, entry, &fusion->timeline->streams[entry->stream].placement);
  }
}

// Takes the entries that need not wait, and at least those before `least`.
static void catch_up(bore_fusion *fusion, size_t least) {
  const bore_timeline *timeline = fusion->timeline;
  bore_filter *filter = &fusion->head.filter;
  while (fusion->head.position < timeline->end) {
    const bore_entry *entry = bore_timeline_entry(timeline, fusion->head.position);
    const int64_t stamp_ns = entry->seen.stamp_ns;
    if (stamp_ns != filter->now_ns) {
      bool imu_has_passed;
      const bore_observation *next = next_sample(timeline, fusion->head.position, &imu_has_passed);
      if (!imu_has_passed && fusion->head.position >= least &&
          (!filter->imu.has_sample ||
           bore_seconds_between(filter->imu.sample_ns, stamp_ns) <= PATIENCE_S))
        return;
      const double unsaved_s =
          bore_seconds_between(checkpoint(fusion, fusion->newest)->filter.now_ns, filter->now_ns);
      if (!fusion->is_in_order && unsaved_s >= timeline->horizon_s / (CHECKPOINTS - 2))
        save(fusion);
      advance(fusion, stamp_ns, next);
    }
    take(fusion, entry);
    fusion->head.position++;
  }
}

// Before the oldest entry gives way: no checkpoint may still need it.
static void make_room(bore_fusion *fusion) {
  bore_timeline *timeline = fusion->timeline;
  const size_t kept = timeline->first + (timeline->end - timeline->first == timeline->capacity);
  if (fusion->head.position < kept) catch_up(fusion, kept);
  if (checkpoint(fusion, fusion->newest)->position < kept) save(fusion);
  while (checkpoint(fusion, fusion->oldest)->position < kept) fusion->oldest++;
  timeline->floor_ns = checkpoint(fusion, fusion->oldest)->filter.now_ns;
}

// Time has gone back. A state that no fix can start again is kept as it is.
static void follow_reset(bore_fusion *fusion) {
  const bore_timeline *timeline = fusion->timeline;
  bore_filter *filter = &fusion->head.filter;
  fusion->resets = timeline->resets;
  fusion->head.position = timeline->first;
  filter->now_ns = filter->imu.sample_ns = timeline->now_ns;
  filter->is_started &= fusion->setup.has_start;
  filter->starts += filter->is_started;
  for (size_t i = 0; i < BORE_MAX_STREAMS; i++) {
    filter->records[i].has_anchored = false;
    filter->records[i].doubt = 0;
  }
  save(fusion);
  fusion->oldest = fusion->newest;
}

static bore_status expect_usable(const bore_timeline *timeline, const bore_stream *stream,
                                 bore_reason *reason) {
  const char *name = stream->health.sensor;
  if (stream->health.kind == BORE_OBSERVED_IMU && strcmp(name, timeline->imu) != 0) {
    return bore_fail(reason, BORE_BAD_INPUT, "the filter runs on %s; leave out the samples of %s",
                     timeline->imu, name);
  }
  if (!stream->is_mounted) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "the rig does not say how %s is mounted on %s; run calibrate imu", name,
                     timeline->imu);
  }
  if (bore_kind_is_sight(stream->health.kind) && !stream->placement.camera) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "%s has pixels but no lens; give a rig, and name one of its cameras", name);
  }
  return BORE_OK;
}

bore_status bore_fusion_add(bore_fusion *fusion, const bore_observation *observation,
                            bore_reason *reason) {
  bore_timeline *timeline = fusion->timeline;
  size_t stream;
  bore_status status = bore_timeline_stream(timeline, observation, &stream, reason);
  if (status == BORE_OK) status = expect_usable(timeline, &timeline->streams[stream], reason);
  if (status != BORE_OK) return status;
  make_room(fusion);
  const size_t position = bore_timeline_insert(timeline, stream, observation);
  if (fusion->resets != timeline->resets) follow_reset(fusion);
  if (position < fusion->head.position) {
    while (checkpoint(fusion, fusion->newest)->position > position) fusion->newest--;
    fusion->head = *checkpoint(fusion, fusion->newest);
  }
  if (observation->kind == BORE_OBSERVED_IMU) catch_up(fusion, 0);
  return BORE_OK;
}

bool bore_fusion_state(bore_fusion *fusion, bore_fused_state *state) {
  catch_up(fusion, 0);
  if (fusion->head.filter.is_started) bore_filter_state(&fusion->head.filter, state);
  return fusion->head.filter.is_started;
}

size_t bore_fusion_health(bore_fusion *fusion, bore_stream_health health[BORE_MAX_STREAMS]) {
  catch_up(fusion, 0);
  const size_t count = bore_timeline_health(fusion->timeline, health);
  for (size_t i = 0; i < count; i++) {
    const bore_stream_record *record = &fusion->head.filter.records[i];
    health[i].used = record->used;
    health[i].rejected += record->rejected;
    health[i].frozen = record->frozen;
  }
  return count;
}

const bore_timeline *bore_fusion_timeline(const bore_fusion *fusion) {
  return fusion->timeline;
}

const bore_filter *bore_fusion_filter(const bore_fusion *fusion) {
  return &fusion->head.filter;
}

void bore_fusion_expect_order(bore_fusion *fusion) {
  fusion->is_in_order = true;
}

void bore_fusion_record(bore_fusion *fusion, bore_tape *tape) {
  fusion->setup.has_start = true;
  fusion->setup.start = (bore_fusion_start){0};  // A tape holds the readings with their biases.
  fusion->tape = tape;
}
