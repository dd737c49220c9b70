// Plays a recording and a table of matches to a monitor, in the order of their times.
#include <boresight/check_recording.h>
#include <math.h>

#include "base/nanoseconds.h"
#include "base/status.h"
#include "io/check/matches.h"
#include "io/file.h"
#include "io/recording/message/motion.h"
#include "io/recording/topic/owners.h"

enum { INSTANTS = 200, WATCHED_KINDS = BORE_MESSAGE_IMU | BORE_MESSAGE_POSE | BORE_MESSAGE_CLOUD };

typedef struct {
  bore_input input;
  const bore_compute *compute;
  bore_monitor *monitor;
  const bore_rig *rig;
  bore_recording *recording;
  size_t *owners;  // For each topic that is played, its sensor.
  bore_match_frames matches;
  size_t frames_played;

  bore_check_result *result;
  bore_check_moment *moments;
  size_t moment_count, instants;
  double spacing_s, next_instant_s;
} player;

static bool select_topics(player *self) {
  const bore_recording_contents *contents = bore_recording_contents_of(self->recording);
  bore_sensor_topic *watched =
      BORE_NEW(self->input.arena, bore_sensor_topic, contents->topic_count);
  self->owners = BORE_NEW(self->input.arena, size_t, contents->topic_count);
  if (self->input.arena->exhausted) return false;
  size_t count = 0, owned = 0;
  for (size_t t = 0; t < contents->topic_count; t++) {
    if (contents->topics[t].kind & WATCHED_KINDS)
      watched[count++] = bore_sensor_topic_of(self->recording, contents->topics + t);
  }
  bore_find_owners(self->rig, watched, count);

  const bore_topic *selected[2 * BORE_MAX_CHECKED_SENSORS];
  bore_reason *warning = &self->input.storage->warning;
  *warning = contents->warning;
  for (const bore_sensor_topic *own = watched; own < watched + count; own++) {
    if (own->owner) {
      self->owners[own->topic - contents->topics] = (size_t)(own->owner - self->rig->sensors);
      selected[owned++] = own->topic;
    } else {
      bore_add_warning(warning, "%s is left out, as no sensor of the rig has it for its topic",
                       own->topic->name);
    }
  }
  bore_recording_select(self->recording, selected, owned);
  return true;
}

static void note_findings(player *self) {
  bore_monitor_result(self->monitor, self->result);
  self->instants++;
  self->next_instant_s = self->result->duration_s + self->spacing_s;
  for (size_t s = 0; s < self->result->sensor_count; s++) {
    const bore_sensor_check *check = self->result->sensors + s;
    const size_t sensor = (size_t)(bore_rig_find(self->rig, check->name) - self->rig->sensors);
    for (bore_aspect aspect = 0; aspect < BORE_ASPECTS; aspect++) {
      const bore_finding *found = check->findings + aspect;
      if (found->state == BORE_UNTESTED) continue;
      self->moments[self->moment_count++] = (bore_check_moment){
          self->result->duration_s, found->size, found->limit, sensor, aspect, found->state};
    }
  }
}

static bore_status play(player *self, const bore_check_sample *sample) {
  const bore_status status = bore_monitor_add(self->monitor, sample, self->input.reason);
  if (status != BORE_OK) return status;
  if (self->instants < INSTANTS && bore_monitor_elapsed_s(self->monitor) >= self->next_instant_s)
    note_findings(self);
  const bore_compute *compute = self->compute;
  const bool stops = compute && compute->should_stop && compute->should_stop(compute->user);
  return stops ? bore_fail(self->input.reason, BORE_CANCELLED, "cancelled") : BORE_OK;
}

static bore_status keep_rotation(void *rotation, const bore_pose_message *pose, size_t count) {
  (void)count;
  *(bore_mat3 *)rotation = bore_rotation_from_quat(pose->rotation);
  return BORE_OK;
}

static bore_status play_message(player *self, const bore_message *message) {
  bore_reason *reason = self->input.reason;
  bore_header header;
  bore_status status = bore_decode_header(message, &header, reason);
  if (status != BORE_OK) return status;
  const bore_topic *topics = bore_recording_contents_of(self->recording)->topics;
  bore_check_sample sample = {BORE_SAMPLE_POSE, self->owners[message->topic - topics],
                              .stamp_ns = header.stamp_ns};
  bore_cloud_data scan = {0};
  if (message->topic->kind == BORE_MESSAGE_IMU) {
    bore_imu_message imu = {0};
    status = bore_decode_imu(message, &imu, reason);
    sample.kind = BORE_SAMPLE_GYRO;
    sample.gyro_rad_s =
        imu.gyro_covariance.m[0][0] == -1 ? (bore_vec3){NAN, NAN, NAN} : imu.gyro_rad_s;
  } else if (message->topic->kind == BORE_MESSAGE_CLOUD) {
    status = bore_decode_cloud(message, &scan, reason);
    sample.kind = BORE_SAMPLE_SCAN;
    sample.scan = scan.cloud.points;
  } else {
    status = bore_visit_poses(message, keep_rotation, &sample.world_from_sensor, reason);
  }
  if (status == BORE_OK) status = play(self, &sample);
  bore_storage_destroy(scan.storage);
  return status;
}

// Looks one frame ahead, so that a wild stamp does not hold up the rest.
static bore_status play_matches_until(player *self, int64_t stamp_ns) {
  bore_status status = BORE_OK;
  for (; status == BORE_OK && self->frames_played < self->matches.count; self->frames_played++) {
    const bore_check_sample *frame = self->matches.frames + self->frames_played;
    const bool is_last = self->frames_played + 1 == self->matches.count;
    if (frame->stamp_ns > stamp_ns && (is_last || frame[1].stamp_ns > stamp_ns)) break;
    status = play(self, frame);
  }
  return status;
}

static bore_status play_recording(player *self) {
  const bore_recording_contents *contents = bore_recording_contents_of(self->recording);
  if (!select_topics(self)) return BORE_NO_MEMORY;

  // Matches on a clock far from the recorder's are taken to start with the recording.
  const int64_t first_ns = self->matches.count ? self->matches.frames->stamp_ns : 0;
  const double ahead_s = bore_seconds_between(contents->first_log_ns, first_ns);
  const double shift_s = ahead_s < -60 || first_ns > contents->last_log_ns ? ahead_s : 0;
  for (;;) {
    bore_message message;
    bore_status status = bore_recording_next(self->recording, &message, self->input.reason);
    if (status != BORE_OK || !message.topic) return status;
    status = play_matches_until(self, bore_stamp_after(message.log_ns, shift_s));
    if (status == BORE_OK) status = play_message(self, &message);
    if (status != BORE_OK) return status;
  }
}

static double duration_s(const player *self) {
  if (self->recording) {
    const bore_recording_contents *contents = bore_recording_contents_of(self->recording);
    return bore_seconds_between(contents->first_log_ns, contents->last_log_ns);
  }
  const bore_check_sample *frames = self->matches.frames;
  return frames ? bore_seconds_between(frames->stamp_ns, frames[self->matches.count - 1].stamp_ns)
                : 0;
}

static bore_status play_all(player *self) {
  self->result = BORE_NEW(self->input.arena, bore_check_result, 1);
  self->moments =
      BORE_NEW(self->input.arena, bore_check_moment, self->rig->count * BORE_ASPECTS * INSTANTS);
  if (!self->result || !self->moments) return BORE_NO_MEMORY;
  self->spacing_s = fmax(0.5, duration_s(self) / (INSTANTS - 2));
  const bore_status status = self->recording ? play_recording(self) : BORE_OK;
  return status == BORE_OK ? play_matches_until(self, INT64_MAX) : status;
}

bore_status bore_check_recording(bore_monitor *monitor, const char *recording, const char *matches,
                                 const bore_compute *compute, bore_check_history *history,
                                 bore_reason *reason) {
  *history = (bore_check_history){0};
  if (!recording && !matches)
    return bore_fail(reason, BORE_BAD_INPUT, "give a recording, or matches");
  player self = {.compute = compute, .monitor = monitor, .rig = bore_monitor_rig(monitor)};
  bore_status status = bore_input_start(&self.input, recording ? recording : matches, reason);
  if (status == BORE_OK && recording)
    status = bore_recording_open(recording, &self.recording, reason);
  if (status == BORE_OK && matches)
    status = bore_read_match_frames(matches, self.rig, &self.matches, reason);
  if (status == BORE_OK) status = play_all(&self);
  if (status == BORE_OK) *history = (bore_check_history){self.moments, self.moment_count, NULL};
  bore_recording_close(self.recording);
  bore_storage_destroy(self.matches.storage);
  return bore_input_finish(&self.input, status, &history->storage);
}
