// Which topics are sensors, what each is called, and what is known of it beforehand.
#include <stdio.h>
#include <string.h>

#include "base/nanoseconds.h"
#include "base/sizes.h"
#include "base/status.h"
#include "io/recording/topic/owners.h"
#include "io/recording/topic/transforms.h"
#include "survey/survey.h"

static const struct {
  bore_message_kind message;
  const char *plan;
} KINDS[] = {
    {BORE_MESSAGE_IMAGE, "lens, shutter, mount and clock, from the board"},
    {BORE_MESSAGE_IMU, "mount and clock, from the rig's motion"},
    {BORE_MESSAGE_CLOUD, "mount and clock, from the surfaces that it scans"},
    {BORE_MESSAGE_POSE, "mount and clock, from its poses"},
};
static const unsigned SENSOR_MESSAGES =
    BORE_MESSAGE_IMAGE | BORE_MESSAGE_IMU | BORE_MESSAGE_CLOUD | BORE_MESSAGE_POSE;

typedef struct {
  char text[BORE_NAME_BYTES];
} label;

typedef struct {
  bore_survey *job;
  bore_sensor_topic topics[BORE_MAX_RECORDED_SENSORS];  // Of each sensor.
} roll_call;

// Of /cam0/image_raw and /cam0/image_raw/compressed, that is cam0.
static label space_of(const char *topic) {
  label space;
  snprintf(space.text, sizeof space.text, "%s", bore_frame_name(topic));
  char *leaf = strrchr(space.text, '/');
  if (leaf && strcmp(leaf, "/compressed") == 0) {
    *leaf = '\0';
    leaf = strrchr(space.text, '/');
  }
  if (leaf) *leaf = '\0';
  return space;
}

static bool has_word(const bore_topic *topic, const char *const *words) {
  while (*words && !strstr(topic->name, *words)) words++;
  return *words;
}

// Whether a topic is a better form of the same sensor's data than another. Drivers publish several:
// compressed, filtered, converted, rectified or drawn on.
static bool is_source_of(const bore_sensor_topic *source, const bore_sensor_topic *form) {
  static const char *const converted[] = {"_mono", "_color", "_rect", NULL};
  static const char *const drawn[] = {"debug", "detect", "overlay", NULL};
  const bore_topic *a = source->topic, *b = form->topic;
  if (a == b || a->kind != b->kind || strcmp(source->frame, form->frame) != 0) return false;
  const size_t length = strlen(a->name);
  if (strncmp(a->name, b->name, length) == 0 && (b->name[length] == '/' || b->name[length] == '_'))
    return form->frame[0] || strcmp(b->name + length, "/compressed") == 0;
  if (!form->frame[0] || has_word(a, drawn)) return false;
  if (has_word(b, drawn)) return true;
  if (strcmp(space_of(a->name).text, space_of(b->name).text) != 0) return false;
  if (strstr(b->name, "_rect") && !strstr(a->name, "_rect")) return true;
  return has_word(b, converted) && !has_word(a, converted);
}

// Such a topic is taken only if it is asked for.
static bool seems_no_sensor(const bore_sensor_topic *own, const bore_sensor_topic *all,
                            size_t count) {
  const size_t least_poses = 10;  // Fewer are goals or guesses.
  const bore_topic *topic = own->topic;
  if (topic->kind == BORE_MESSAGE_POSE && topic->count < least_poses) return true;
  if (topic->kind != BORE_MESSAGE_POSE && topic->kind != BORE_MESSAGE_IMU &&
      strstr(topic->name, "depth"))
    return true;
  for (size_t i = 0; i < count; i++) {
    if (is_source_of(all + i, own)) return true;
  }
  return false;
}

static bore_status add_sensor(roll_call *roll, const bore_sensor_topic *own, const char *plan) {
  bore_survey *job = roll->job;
  bore_rig_calibration *result = job->result;
  const bore_topic *topic = own->topic;
  if (result->sensor_count == BORE_MAX_RECORDED_SENSORS || strlen(topic->name) >= BORE_NAME_BYTES) {
    return bore_fail(&result->reason, BORE_BAD_INPUT,
                     "%s: choose up to %d topics, with names of under %d bytes, by --topics",
                     job->file, BORE_MAX_RECORDED_SENSORS, BORE_NAME_BYTES);
  }
  roll->topics[result->sensor_count] = *own;
  bore_recorded_sensor *sensor = result->sensors + result->sensor_count++;
  *sensor = (bore_recorded_sensor){
      .kind = bore_sensor_kind_of(topic),
      .messages = topic->count,
      .rate_hz = (double)topic->count / result->duration_s,
      .plan = plan,
      .line_delay_s = NAN,
      .line_delay_sigma_s = NAN,
      .reference_from_sensor = bore_unknown_pose(),
      .partial_mount = bore_unknown_pose(),
      .free_axis = {NAN, NAN, NAN},
      .partial_position_sigma_m = NAN,
      .partial_rotation_sigma_rad = NAN,
      .position_sigma_m = NAN,
      .rotation_sigma_rad = NAN,
      .time_offset_s = NAN,
      .time_offset_sigma_s = NAN,
      .rms_px = NAN,
      .rmse_m = NAN,
      .undetermined = "",
  };
  for (int i = 0; i < 36; i++) sensor->covariance.m[i / 6][i % 6] = NAN;
  snprintf(sensor->topic, sizeof sensor->topic, "%s", topic->name);
  return BORE_OK;
}

// Lists the topics that were asked for, or else all of sensors, in the recording's order.
static bore_status list_topics(bore_survey *job, bore_sensor_topic *topics, size_t *count) {
  const bore_recording_contents *contents = bore_recording_contents_of(job->recording);
  bool *is_chosen = BORE_NEW_ZEROS(job->work.arena, bool, contents->topic_count);
  if (!is_chosen) return BORE_NO_MEMORY;
  for (size_t i = 0; i < job->options->topic_count; i++) {
    const bore_topic *topic;
    const bore_status status = bore_recording_find(job->recording, job->options->topics[i],
                                                   SENSOR_MESSAGES, &topic, &job->result->reason);
    if (status != BORE_OK) return status;
    is_chosen[topic - contents->topics] = true;
  }
  for (size_t t = 0; t < contents->topic_count; t++) {
    const bore_topic *topic = contents->topics + t;
    const bool is_wanted = job->options->topic_count ? is_chosen[t] : topic->kind & SENSOR_MESSAGES;
    if (is_wanted && topic->count > 0)
      topics[(*count)++] = bore_sensor_topic_of(job->recording, topic);
  }
  return BORE_OK;
}

static bore_status list_sensors(roll_call *roll) {
  bore_survey *job = roll->job;
  bore_sensor_topic *topics = BORE_NEW(job->work.arena, bore_sensor_topic,
                                       bore_recording_contents_of(job->recording)->topic_count);
  size_t count = 0;
  bore_reason passed = {""};
  bore_status status = topics ? list_topics(job, topics, &count) : BORE_NO_MEMORY;
  for (size_t kind = 0; kind < BORE_COUNT_OF(KINDS); kind++) {
    for (size_t t = 0; status == BORE_OK && t < count; t++) {
      const bore_sensor_topic *own = topics + t;
      if (own->topic->kind != KINDS[kind].message) continue;
      if (job->options->topic_count == 0 && seems_no_sensor(own, topics, count)) {
        bore_reason_append(&passed, "%s%s", passed.text[0] ? ", " : "", own->topic->name);
      } else {
        status = add_sensor(roll, own, KINDS[kind].plan);
      }
    }
  }
  if (passed.text[0]) {
    bore_add_warning(&job->result->warning, "passed over %s, as derived or sparse; see --topics",
                     passed.text);
  }
  if (status != BORE_OK || job->result->sensor_count > 0) return status;
  return bore_fail(&job->result->reason, BORE_BAD_INPUT,
                   "%s has no images, IMU samples, clouds or poses; see its topics with info",
                   job->file);
}

static bool is_taken(const bore_rig_calibration *result, const char *name) {
  for (size_t i = 0; i < result->sensor_count; i++) {
    if (strcmp(result->sensors[i].name, name) == 0) return true;
  }
  return false;
}

static bool is_free_name(const bore_rig_calibration *result, const bore_recorded_sensor *sensor,
                         const char *name) {
  const bore_sensor *known = bore_rig_find(&result->rig, name);
  return name[0] && !is_taken(result, name) &&
         (!known || known->kind == sensor->kind || known->kind == BORE_SENSOR_FRAME);
}

// A sensor goes by its frame, as tf does, unless others share that or the rig has its namespace.
static void name_sensor(const roll_call *roll, size_t index) {
  bore_rig_calibration *result = roll->job->result;
  bore_recorded_sensor *sensor = result->sensors + index;
  const label space = space_of(sensor->topic);
  const char *frame = roll->topics[index].frame;
  for (size_t i = 0; i < result->sensor_count; i++) {
    if (i != index && strcmp(roll->topics[i].frame, frame) == 0) frame = "";
  }
  if (bore_rig_find(&result->rig, space.text) && !bore_rig_find(&result->rig, frame)) frame = "";
  const char *name = is_free_name(result, sensor, frame)        ? frame
                     : is_free_name(result, sensor, space.text) ? space.text
                                                                : sensor->topic;
  memmove(sensor->name, name, strlen(name) + 1);
}

// A lens of the rig is held. One from CameraInfo serves if the board gives none.
static void take_lens(bore_survey *job, bore_recorded_sensor *sensor) {
  const bore_rig *published = &job->published;
  const bore_sensor *known = bore_rig_find(&job->result->rig, sensor->name);
  const bool is_held = known && known->kind == BORE_SENSOR_CAMERA;
  if (!is_held) known = NULL;
  for (size_t i = 0; !known && i < published->count; i++) {
    const bore_sensor *info = published->sensors + i;
    const bool is_namesake = strcmp(info->name, sensor->name) == 0 && !info->topic[0];
    if (info->kind == BORE_SENSOR_CAMERA &&
        (is_namesake || strcmp(info->topic, sensor->topic) == 0))
      known = info;
  }
  if (known) {
    sensor->has_lens = true;
    sensor->camera = known->camera;
    sensor->intrinsics_covariance = known->intrinsics_covariance;
  }
  if (!job->options->board && known && bore_next_sensor(job, NULL, BORE_SENSOR_LIDAR)) {
    sensor->plan = "mount, from the edges that it shares with a still LiDAR, as there is no board";
  } else if (!job->options->board) {
    sensor->plan = is_held ? "nothing, as there is no board; the rig has its lens"
                   : known ? "only its lens, from CameraInfo, as there is no board"
                           : "nothing, as there is no board";
  } else if (is_held) {
    sensor->plan = "shutter, mount and clock, from the board; the rig has its lens";
  }
}

bore_status bore_find_sensors(bore_survey *job) {
  bore_rig_calibration *result = job->result;
  const bore_recording_contents *contents = bore_recording_contents_of(job->recording);
  result->duration_s = bore_seconds_between(contents->first_log_ns, contents->last_log_ns);
  result->warning = contents->warning;
  roll_call roll = {.job = job};
  const bore_status status = list_sensors(&roll);
  if (status != BORE_OK) return status;
  bore_find_owners(&result->rig, roll.topics, result->sensor_count);
  for (size_t i = 0; i < result->sensor_count; i++) {
    const bore_sensor *owner = roll.topics[i].owner;
    if (owner && owner->kind == result->sensors[i].kind)
      memcpy(result->sensors[i].name, owner->name, sizeof owner->name);
  }
  for (size_t i = 0; i < result->sensor_count; i++) {
    if (!result->sensors[i].name[0]) name_sensor(&roll, i);
  }
  bore_reason none_there;
  (void)bore_read_rig(job->file, &job->published, NULL, &none_there);
  BORE_EACH_SENSOR(sensor, job, BORE_SENSOR_CAMERA) take_lens(job, sensor);
  return BORE_OK;
}
