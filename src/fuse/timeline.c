#include "fuse/timeline.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/nanoseconds.h"
#include "base/status.h"
#include "math/mat6.h"
#include "math/vec3.h"

enum { MOST_CAPACITY = 1 << 22, AHEAD_TO_FOLLOW = 3, BEHIND_TO_FOLLOW = 50, DROPOUT_INTERVALS = 5 };

const char *bore_timeline_imu(const bore_timeline_options *options) {
  if (options->imu) return options->imu;
  const bore_rig *rig = options->rig;
  for (size_t i = 0; rig && i < rig->count; i++) {
    if (rig->sensors[i].kind == BORE_SENSOR_IMU) return rig->sensors[i].name;
  }
  return "imu";
}

bore_status bore_timeline_create(const bore_timeline_options *options, bore_timeline **timeline,
                                 bore_reason *reason) {
  const bore_timeline_options given = options ? *options : (bore_timeline_options){0};
  size_t capacity = given.capacity ? 1 : 8192;
  while (capacity < given.capacity && capacity <= MOST_CAPACITY) capacity *= 2;
  *timeline = NULL;
  if (!(given.horizon_s >= 0 && given.horizon_s <= 3600) || capacity > MOST_CAPACITY) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "the horizon may be up to 3600 s, and the capacity up to %d", MOST_CAPACITY);
  }
  bore_timeline *made = malloc(sizeof *made + capacity * sizeof *made->entries);
  if (!made) return bore_fail(reason, BORE_NO_MEMORY, "out of memory");
  *made = (bore_timeline){.rig = given.rig && given.rig->count ? given.rig : NULL,
                          .horizon_s = given.horizon_s > 0 ? given.horizon_s : 1,
                          .floor_ns = INT64_MIN,
                          .capacity = capacity};
  snprintf(made->imu, sizeof made->imu, "%s", bore_timeline_imu(&given));
  *timeline = made;
  return BORE_OK;
}

void bore_timeline_destroy(bore_timeline *timeline) {
  free(timeline);
}

static size_t find_stream(const bore_timeline *timeline, const bore_observation *observation) {
  const char *name = observation->sensor ? observation->sensor : timeline->imu;
  size_t i = 0;
  for (; i < timeline->stream_count; i++) {
    const bore_stream_health *known = &timeline->streams[i].health;
    if (known->kind == observation->kind && strcmp(known->sensor, name) == 0) break;
  }
  return i;
}

// A sensor that was never timed against the IMU is taken to share its clock.
static bore_status place_stream(const bore_timeline *timeline, bore_stream *stream,
                                bore_reason *reason) {
  const bore_rig *rig = timeline->rig;
  const char *name = stream->health.sensor;
  if (!rig || strcmp(name, timeline->imu) == 0) return BORE_OK;
  const bore_sensor *sensor = bore_rig_find(rig, name);
  bore_placement *placement = &stream->placement;
  stream->is_mounted = bore_rig_transform(rig, timeline->imu, name, &placement->imu_from_sensor,
                                          &placement->doubt.mount, NULL) == BORE_OK;
  if (!sensor) return bore_rig_time_offset(rig, name, name, &stream->offset_s, NULL, reason);
  if (sensor->kind == BORE_SENSOR_CAMERA) placement->camera = &sensor->camera;
  placement->is_timed = bore_rig_time_offset(rig, timeline->imu, name, &stream->offset_s,
                                             &placement->doubt.clock_sigma_s, NULL) == BORE_OK;
  if (!placement->is_timed) stream->offset_s = placement->doubt.clock_sigma_s = 0;
  return BORE_OK;
}

bore_status bore_timeline_stream(bore_timeline *timeline, const bore_observation *observation,
                                 size_t *stream, bore_reason *reason) {
  *stream = find_stream(timeline, observation);
  if (*stream < timeline->stream_count) return BORE_OK;
  const char *name = observation->sensor ? observation->sensor : timeline->imu;
  if (!bore_observation_kind_name(observation->kind) || strlen(name) >= BORE_NAME_BYTES) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "an observation has no known kind, or its sensor's name is too long");
  }
  if (*stream == BORE_MAX_STREAMS) {
    return bore_fail(reason, BORE_BAD_INPUT, "there are over %d streams; leave some out",
                     BORE_MAX_STREAMS);
  }
  bore_stream *added = &timeline->streams[*stream];
  *added = (bore_stream){.health.kind = observation->kind,
                         .placement = {.imu_from_sensor = bore_pose_identity()},
                         .is_mounted = true};
  memcpy(added->health.sensor, name, strlen(name) + 1);
  const bore_status status = place_stream(timeline, added, reason);
  timeline->stream_count += status == BORE_OK;
  return status;
}

// Whether a stamp lies within the horizon, once the timeline has followed a jump of all streams.
static bool is_timely(bore_timeline *timeline, int64_t stamp_ns) {
  if (timeline->end == 0) timeline->now_ns = stamp_ns;
  const double lead_s = bore_seconds_between(timeline->now_ns, stamp_ns);
  if (fabs(lead_s) <= timeline->horizon_s) {
    timeline->behind = 0;
    if (stamp_ns != timeline->stray_ns) timeline->ahead = 0;
    return stamp_ns >= timeline->floor_ns;
  }
  *(lead_s > 0 ? &timeline->ahead : &timeline->behind) += stamp_ns != timeline->stray_ns;
  timeline->stray_ns = stamp_ns;
  if (lead_s > 0) return timeline->ahead >= AHEAD_TO_FOLLOW;
  if (timeline->behind < BEHIND_TO_FOLLOW) return false;
  timeline->first = timeline->end;
  timeline->now_ns = stamp_ns;
  timeline->floor_ns = INT64_MIN;
  timeline->ahead = timeline->behind = 0;
  timeline->resets++;
  for (size_t i = 0; i < timeline->stream_count; i++) timeline->streams[i].frames = 0;
  return true;
}

static uint64_t hash_of(const double *values, size_t count) {
  uint64_t hash = 1;
  for (size_t i = 0; i < count; i++) {
    uint64_t bits;
    memcpy(&bits, values + i, sizeof bits);
    hash = (hash ^ bits) * 0x9E3779B97F4A7C15U;
    hash ^= hash >> 32;
  }
  return hash;
}

static bool is_dropout(const bore_stream *stream, double silence_s) {
  return stream->frames > 1 && silence_s > DROPOUT_INTERVALS * stream->interval_s;
}

static void keep_pace(bore_stream *stream, int64_t stamp_ns) {
  const double step_s = bore_seconds_between(stream->newest_ns, stamp_ns);
  if (stream->frames > 0 && step_s <= 0) return;
  stream->health.dropouts += stream->frames > 4 && is_dropout(stream, step_s);
  if (stream->frames > 0) {
    const double usual_s = stream->frames > 4 ? fmin(step_s, 3 * stream->interval_s) : step_s;
    stream->interval_s += (usual_s - stream->interval_s) / fmin((double)stream->frames, 16);
  }
  stream->newest_ns = stamp_ns;
  stream->frames++;
}

// The first position whose stamp lies after this one.
static size_t position_after(const bore_timeline *timeline, int64_t stamp_ns) {
  size_t position = timeline->end;
  while (position > timeline->first &&
         bore_timeline_entry(timeline, position - 1)->seen.stamp_ns > stamp_ns)
    position--;
  return position;
}

static bool is_about(const bore_entry *entry, size_t stream, const bore_observation *wanted) {
  return entry->stream == stream &&
         bore_distance(entry->seen.landmark_m, wanted->landmark_m) == 0 &&
         bore_distance(entry->seen.normal, wanted->normal) == 0;
}

static bool is_held(const bore_timeline *timeline, size_t stream, const bore_observation *wanted,
                    int64_t stamp_ns) {
  for (size_t at = position_after(timeline, stamp_ns); at > timeline->first; at--) {
    const bore_entry *entry = bore_timeline_entry(timeline, at - 1);
    if (entry->seen.stamp_ns != stamp_ns) break;
    if (is_about(entry, stream, wanted)) return true;
  }
  return false;
}

static bool echoes(bore_stream *stream, const bore_observation *observation) {
  double place[3];
  bore_vec3_to(observation->landmark_m, place);
  const bore_echo now = {hash_of(place, 3),
                         hash_of(observation->value, bore_kinds[observation->kind].width)};
  // The landmark's own slot or a free one, among a few. Otherwise the last of them gives way.
  bore_echo *last = &stream->echoes[now.landmark % (BORE_ECHOES - 3)];
  for (size_t i = 0; i < 3 && last->landmark != 0 && last->landmark != now.landmark; i++) last++;
  const bool is_same = last->landmark == now.landmark && last->value == now.value;
  *last = now;
  return is_same;
}

size_t bore_timeline_insert(bore_timeline *timeline, size_t stream,
                            const bore_observation *observation) {
  bore_stream *own = &timeline->streams[stream];
  const int64_t stamp_ns = bore_stamp_after(observation->stamp_ns, own->offset_s);
  own->health.received++;
  size_t *fault = !bore_observation_is_valid(observation)            ? &own->health.invalid
                  : !is_timely(timeline, stamp_ns)                   ? &own->health.mistimed
                  : is_held(timeline, stream, observation, stamp_ns) ? &own->health.repeated
                                                                     : NULL;
  if (fault) {
    ++*fault;
    return SIZE_MAX;
  }
  keep_pace(own, stamp_ns);
  own->health.reordered += stamp_ns < timeline->now_ns;
  if (stamp_ns > timeline->now_ns) timeline->now_ns = stamp_ns;

  timeline->first += timeline->end - timeline->first == timeline->capacity;
  const size_t position = position_after(timeline, stamp_ns);
  for (size_t at = timeline->end++; at > position; at--)
    timeline->entries[at & (timeline->capacity - 1)] = *bore_timeline_entry(timeline, at - 1);
  bore_entry *entry = &timeline->entries[position & (timeline->capacity - 1)];
  entry->stream = stream;
  entry->is_unchanged = echoes(own, observation);
  entry->seen = *observation;
  entry->seen.sensor = own->health.sensor;
  entry->seen.stamp_ns = stamp_ns;
  return position;
}

bore_status bore_timeline_add(bore_timeline *timeline, const bore_observation *observation,
                              bore_reason *reason) {
  size_t stream;
  const bore_status status = bore_timeline_stream(timeline, observation, &stream, reason);
  if (status == BORE_OK) bore_timeline_insert(timeline, stream, observation);
  return status;
}

const bore_observation *bore_timeline_at(const bore_timeline *timeline, size_t index) {
  if (index >= timeline->end - timeline->first) return NULL;
  return &bore_timeline_entry(timeline, timeline->first + index)->seen;
}

size_t bore_timeline_health(const bore_timeline *timeline,
                            bore_stream_health health[BORE_MAX_STREAMS]) {
  for (size_t i = 0; i < timeline->stream_count; i++) {
    const bore_stream *stream = &timeline->streams[i];
    const double silence_s = bore_seconds_between(stream->newest_ns, timeline->now_ns);
    health[i] = stream->health;
    health[i].dropouts += silence_s > timeline->horizon_s && is_dropout(stream, silence_s);
  }
  return timeline->stream_count;
}

size_t bore_timeline_group(const bore_timeline *timeline, int64_t stamp_ns, double tolerance_s,
                           const bore_observation **group, size_t room) {
  if (!(tolerance_s >= 0)) return 0;
  const int64_t from_ns = bore_stamp_after(stamp_ns, -tolerance_s - 1e-9);
  const size_t from = position_after(timeline, from_ns);
  const size_t to = position_after(timeline, bore_stamp_after(stamp_ns, tolerance_s));
  const bore_observation *nearest[BORE_MAX_STREAMS] = {0};
  for (size_t at = from; at < to; at++) {
    const bore_entry *entry = bore_timeline_entry(timeline, at);
    const bore_observation **best = &nearest[entry->stream];
    if (!*best || fabs(bore_ns_between(stamp_ns, entry->seen.stamp_ns)) <
                      fabs(bore_ns_between(stamp_ns, (*best)->stamp_ns)))
      *best = &entry->seen;
  }
  size_t count = 0;
  for (size_t at = from; at < to; at++) {
    const bore_entry *entry = bore_timeline_entry(timeline, at);
    const bore_observation *best = nearest[entry->stream];
    if (!best || entry->seen.stamp_ns != best->stamp_ns) continue;
    if (count < room) group[count] = &entry->seen;
    count++;
  }
  return count;
}

// The covariance is mixed and not shrunk, as neighbouring errors are often alike.
static void mix(const bore_observation *a, const bore_observation *b, bore_observation *wanted) {
  const double span_ns = bore_ns_between(a->stamp_ns, b->stamp_ns);
  const double share = span_ns > 0 ? bore_ns_between(a->stamp_ns, wanted->stamp_ns) / span_ns : 0;
  for (size_t i = 0; i < bore_kinds[a->kind].width; i++)
    wanted->value[i] = a->value[i] + share * (b->value[i] - a->value[i]);
  if (a->kind == BORE_OBSERVED_POSE) {
    bore_observation_set_pose(
        wanted, bore_pose_between(bore_observed_pose(a), bore_observed_pose(b), share));
  }
  wanted->covariance = (bore_mat6){0};
  bore_mat6_add(&wanted->covariance, 1 - share, &a->covariance);
  bore_mat6_add(&wanted->covariance, share, &b->covariance);
}

bore_status bore_timeline_interpolate(const bore_timeline *timeline, bore_observation *wanted,
                                      bore_reason *reason) {
  const size_t stream = find_stream(timeline, wanted);
  const bore_observation *before = NULL, *after = NULL;
  for (size_t at = timeline->end; !before && at > timeline->first; at--) {
    const bore_entry *entry = bore_timeline_entry(timeline, at - 1);
    if (!is_about(entry, stream, wanted)) continue;
    if (entry->seen.stamp_ns >= wanted->stamp_ns) after = &entry->seen;
    if (entry->seen.stamp_ns <= wanted->stamp_ns) before = &entry->seen;
  }
  if (!before || !after) {
    return bore_fail(reason, BORE_UNDERDETERMINED, "the stream has nothing %s that stamp; %s",
                     before ? "after" : "before",
                     before ? "wait for more" : "check its name, or raise the capacity");
  }
  const double span_s = bore_seconds_between(before->stamp_ns, after->stamp_ns);
  if (is_dropout(&timeline->streams[stream], span_s)) {
    return bore_fail(reason, BORE_UNDERDETERMINED,
                     "the stream was silent for %.3g s about that stamp; skip this frame", span_s);
  }
  mix(before, after, wanted);
  return BORE_OK;
}
