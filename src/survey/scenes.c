// With no board: the mount of a camera, from the edges that it shares with a LiDAR that stood
// still. Their scene does not change, so one scan and one image say all that there is.
#include <boresight/calibrate_lidar.h>

#include "base/nanoseconds.h"
#include "base/status.h"
#include "survey/survey.h"

// The first message of a sensor that was logged at this time or later, or else its last.
static bore_status seek(bore_survey *job, const bore_recorded_sensor *sensor, int64_t log_ns,
                        bore_message *message, bore_reason *reason) {
  const bore_topic *topic = NULL;
  bore_status status = bore_recording_find(job->recording, sensor->topic,
                                           BORE_MESSAGE_IMAGE | BORE_MESSAGE_CLOUD, &topic, reason);
  if (status != BORE_OK) return status;
  bore_recording_select(job->recording, &topic, 1);
  do {
    status = bore_recording_next(job->recording, message, reason);
  } while (status == BORE_OK && message->topic && message->log_ns < log_ns &&
           message->index + 1 < sensor->messages);
  if (status != BORE_OK || message->topic) return status;
  return bore_fail(reason, BORE_BAD_INPUT, "%s ends early", sensor->topic);
}

static bore_status fit_scene(bore_survey *job, const bore_recorded_sensor *camera, bore_pose guess,
                             bore_lidar_result *fit) {
  bore_reason *reason = &fit->reason;
  bore_message message = {0};
  bore_image_data image = {0};
  bore_cloud_data scan = {0};
  bore_lidar_scene scene = {0};
  const bore_recording_contents *contents = bore_recording_contents_of(job->recording);
  const int64_t midway_ns = bore_stamp_after(contents->first_log_ns, job->result->duration_s / 2);
  bore_status status = seek(job, camera, midway_ns, &message, reason);
  if (status == BORE_OK) status = bore_decode_image(&message, BORE_READ_AS_STORED, &image, reason);
  if (status == BORE_OK) status = seek(job, job->still_lidar, message.log_ns, &message, reason);
  if (status == BORE_OK) status = bore_decode_cloud(&message, &scan, reason);
  if (status == BORE_OK) status = bore_cloud_data_intensity(&scan, &scene.intensity, reason);
  scene.points = scan.cloud.points;
  scene.image = image.image;
  if (status == BORE_OK)
    status = bore_calibrate_lidar(&scene, 1, &camera->camera, guess, &job->options->compute, fit);
  bore_storage_destroy(scan.storage);
  bore_storage_destroy(image.storage);
  return status;
}

static void place_by_scene(bore_survey *job, bore_recorded_sensor *camera) {
  const bore_recorded_sensor *lidar = job->still_lidar;
  bore_pose guess;
  bore_lidar_result fit;
  if (bore_rig_transform(&job->result->rig, camera->name, lidar->name, &guess, NULL, NULL) !=
          BORE_OK &&
      bore_rig_transform(&job->published, camera->name, lidar->name, &guess, NULL, NULL) !=
          BORE_OK) {
    camera->status =
        bore_fail(&camera->reason, BORE_UNDERDETERMINED,
                  "no board was named; wave the rig before one and give it as --board, "
                  "or give a rough mount on %s in --rig or /tf_static",
                  lidar->name);
    return;
  }
  bore_survey_announce(job, "matching the edges of", camera);
  if (!bore_survey_accept(job, camera, fit_scene(job, camera, guess, &fit), &fit.reason)) return;
  const bore_tie camera_from_lidar =
      bore_tie_from(fit.camera_from_lidar, &fit.uncertainty.covariance);
  const bore_tie reference_from_lidar =
      bore_tie_from(lidar->reference_from_sensor, &lidar->covariance);
  bore_place_sensor(camera,
                    bore_tie_chained(reference_from_lidar, bore_tie_reversed(camera_from_lidar)));
  camera->measurements = fit.points;
  if (fit.guessed == 0) return;
  bore_reason note = {""};
  bore_reason_append(&note,
                     "along %zu of 3 directions, the position of %s is mostly the rough mount's",
                     fit.guessed, camera->name);
  bore_survey_warn(job, note.text);
}

void bore_survey_scenes(bore_survey *job) {
  if (job->options->board || !job->still_lidar) return;
  BORE_EACH_SENSOR(camera, job, BORE_SENSOR_CAMERA) {
    if (camera->has_lens) place_by_scene(job, camera);
  }
}
