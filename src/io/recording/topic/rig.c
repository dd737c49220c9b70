// A recording's lenses and static transforms, as a rig.
#include <string.h>

#include "base/status.h"
#include "io/recording/message/camera.h"
#include "io/recording/message/motion.h"
#include "io/recording/topic/readers.h"
#include "io/recording/topic/source.h"
#include "io/recording/topic/transforms.h"

typedef struct {
  bore_source source;
  bore_rig *rig;
  bore_reason *left_out;
} rig_reading;

static bore_status pass(const rig_reading *job, bore_status status, const bore_reason *cause) {
  return status == BORE_BAD_INPUT ? bore_refuse(&job->source.input, 0, "%s", cause->text) : status;
}

// A camera goes by its frame, which joins it to the mounts. If that frame may be another camera's,
// as in a rectified pair, it goes by its topic and has no mount.
static bore_status add_camera(rig_reading *job, const bore_message *message,
                              const bore_camera_message *lens) {
  char space[BORE_NAME_BYTES];
  snprintf(space, sizeof space, "%s", message->topic->name);
  char *leaf = strrchr(space, '/');
  if (leaf && leaf > space && strcmp(leaf, "/camera_info") == 0) *leaf = '\0';

  const char *name = bore_frame_name(lens->header.frame);
  const bore_sensor *namesake = bore_rig_find(job->rig, name);
  if (!name[0] || namesake || lens->has_baseline) {
    name = bore_rig_find(job->rig, bore_frame_name(space)) ? message->topic->name
                                                           : bore_frame_name(space);
  }
  bore_reason cause;
  const bore_status status = bore_rig_set_camera(job->rig, name, &lens->camera, NULL, &cause);
  const bore_topic *images = NULL;
  if (status == BORE_OK && bore_recording_find(job->source.recording, space, BORE_MESSAGE_IMAGE,
                                               &images, NULL) == BORE_OK) {
    snprintf(bore_rig_find(job->rig, name)->topic, BORE_NAME_BYTES, "%s", images->name);
  }
  return pass(job, status, &cause);
}

static bore_status read_named_camera(rig_reading *job) {
  bore_message message;
  bore_camera_message lens;
  if (!job->source.pick) job->source.pick = "0";
  bore_status status = bore_source_find(&job->source, BORE_MESSAGE_CAMERA);
  if (status == BORE_OK) status = bore_source_pick(&job->source, &message);
  if (status == BORE_OK) status = bore_decode_lens(&message, &lens, job->source.input.reason);
  return status == BORE_OK ? add_camera(job, &message, &lens) : status;
}

// A camera that was never calibrated does not keep the others from being read.
static bore_status read_all_cameras(rig_reading *job) {
  const bore_recording_contents *contents = bore_recording_contents_of(job->source.recording);
  bore_status status = BORE_OK;
  for (size_t t = 0; t < contents->topic_count; t++) {
    const bore_topic *topic = &contents->topics[t];
    if (topic->kind != BORE_MESSAGE_CAMERA) continue;
    bore_recording_select(job->source.recording, &topic, 1);
    bore_message message;
    bore_camera_message lens;
    bore_reason cause;
    if (!bore_source_next(&job->source, &message, &status)) continue;
    if (bore_decode_lens(&message, &lens, &cause) == BORE_OK) {
      status = add_camera(job, &message, &lens);
    } else {
      bore_add_warning(job->left_out, "%s", cause.text);
    }
  }
  return status;
}

static bore_status add_mount(void *user, const bore_pose_message *link, size_t count) {
  (void)count;
  const rig_reading *job = user;
  const char *parent = bore_frame_name(link->header.frame);
  const char *child = bore_frame_name(link->child);
  const bore_pose_row row = bore_row_of_message(link);
  bore_pose pose;
  bore_reason cause;
  bore_status status =
      bore_pose_from_row(&row, (bore_pose_convention){.form = BORE_ROTATION_XYZW}, &pose, &cause);
  if (status == BORE_OK) status = bore_rig_set_mount(job->rig, parent, child, pose, NULL, &cause);
  if (status != BORE_BAD_INPUT) return status;
  bore_add_warning(job->left_out, "the mount of %s on %s: %s", child, parent, cause.text);
  return BORE_OK;
}

static bore_status read_mounts(rig_reading *job, const bore_topic *topic) {
  bore_recording_select(job->source.recording, &topic, 1);
  bore_status status = BORE_OK;
  for (bore_message message; bore_source_next(&job->source, &message, &status);) {
    status = bore_visit_poses(&message, add_mount, job, job->source.input.reason);
  }
  return status;
}

static bore_status read_sensors(rig_reading *job) {
  const bore_source *source = &job->source;
  const bore_topic *named = NULL;
  if (source->name[0]) {
    bore_recording_find(source->recording, source->name, BORE_MESSAGE_TRANSFORMS, &named, NULL);
  }
  const bool names_mounts = named && bore_is_static_topic(named);
  const bore_topic *mounts = names_mounts ? named : bore_static_topic(source->recording, "/tf");
  bore_status status =
      source->name[0] && !names_mounts ? read_named_camera(job) : read_all_cameras(job);
  if (status == BORE_OK && mounts) status = read_mounts(job, mounts);
  if (status != BORE_OK || job->rig->count > 0) return status;
  return read_named_camera(job);  // Which says what is missing.
}

bore_status bore_read_topic_rig(const char *path, bore_rig *rig, bore_rig_source *about,
                                bore_reason *reason) {
  bore_rig_source found = {0};
  rig_reading job = {.rig = rig, .left_out = &found.left_out};
  bore_status status = bore_source_open(&job.source, path, reason);
  if (status == BORE_OK) {
    found.format = bore_recording_contents_of(job.source.recording)->format;
    found.left_out = job.source.input.storage->warning;
    status = read_sensors(&job);
  }
  if (status != BORE_OK) bore_rig_free(rig);
  if (about) *about = found;
  return bore_source_finish(&job.source, status, NULL);
}

void bore_rig_note_topic(bore_rig *rig, const char *sensor_name, const char *path) {
  bore_sensor *sensor = bore_rig_find(rig, sensor_name);
  if (!sensor || !path || !bore_is_recording(path)) return;
  const unsigned kind = sensor->kind == BORE_SENSOR_CAMERA ? BORE_MESSAGE_IMAGE : BORE_MESSAGE_IMU;
  bore_source source;
  bore_reason unused;
  bore_status status = bore_source_open(&source, path, &unused);
  if (status == BORE_OK) status = bore_source_find(&source, kind);
  if (status == BORE_OK && strlen(source.topic->name) < sizeof sensor->topic) {
    snprintf(sensor->topic, sizeof sensor->topic, "%s", source.topic->name);
  }
  bore_source_finish(&source, status, NULL);
}
