// `info` and `convert` for the files of cameras and rigs.
#include <string.h>

#include "base/status.h"
#include "cameras.h"
#include "describe/summary.h"
#include "json.h"
#include "kinds.h"
#include "math/vec3.h"

static bool holds(const char *path, const cli_file_options *options) {
  (void)options;
  return bore_is_rig_file(path);
}

static bool is_measured(const bore_mat6 *covariance) {
  return covariance->m[0][0] + covariance->m[1][1] + covariance->m[2][2] > 0;
}

static void describe_sensor(json_t *object, const bore_sensor *sensor) {
  const bore_imu_noise *noise = &sensor->imu_noise;
  json_object_set_new(object, "kind", json_string(bore_sensor_kind_name(sensor->kind)));
  if (sensor->topic[0]) json_object_set_new(object, "topic", cli_json_text(sensor->topic));
  if (sensor->rate_hz > 0) json_object_set_new(object, "rate_hz", json_real(sensor->rate_hz));
  if (sensor->line_delay_s != 0) {
    json_object_set_new(object, "line_delay_s", json_real(sensor->line_delay_s));
  }
  if (noise->gyroscope_noise_density > 0) {
    json_object_update_new(
        object,
        json_pack("{sf sf sf sf}", "gyroscope_noise_density", noise->gyroscope_noise_density,
                  "gyroscope_random_walk", noise->gyroscope_random_walk,
                  "accelerometer_noise_density", noise->accelerometer_noise_density,
                  "accelerometer_random_walk", noise->accelerometer_random_walk));
  }
  if (sensor->imu_matrix_sigma > 0) {
    json_object_set_new(object, "matrix_sigma", json_real(sensor->imu_matrix_sigma));
  }
  if (sensor->parent[0]) {
    json_object_set_new(object, "parent", cli_json_text(sensor->parent));
    json_object_set_new(object, "parent_from_sensor", cli_json_pose(sensor->parent_from_sensor));
  }
  if (sensor->clock[0]) {
    json_object_set_new(object, "clock", cli_json_text(sensor->clock));
    json_object_set_new(object, "time_offset_s", json_real(sensor->time_offset_s));
  }
}

static void summarize_lens(FILE *text, const bore_sensor *sensor) {
  const bore_camera *camera = &sensor->camera;
  bore_summary_line(text, "  lens", "%s, %s, valid to %s from the axis",
                    bore_lens_name(camera->lens),
                    camera->width ? bore_phrase_from("%zux%zu", camera->width, camera->height).text
                                  : "of unknown size",
                    bore_phrase_angle(camera->valid.angle_rad).text);
  cli_summarize_matrix(text, "  matrix", camera);
  const double(*variance)[BORE_MAX_INTRINSICS] = sensor->intrinsics_covariance.m;
  if (variance[0][0] > 0) {
    bore_summary_line(text, "  sigma", "fx %.2g, fy %.2g, cx %.2g, cy %.2g px",
                      sqrt(variance[0][0]), sqrt(variance[1][1]), sqrt(variance[2][2]),
                      sqrt(variance[3][3]));
  }
  bore_reason terms = {{0}};
  for (size_t i = 0; i < camera->distortion_count; i++) {
    bore_reason_append(&terms, "%s%.6g", i ? "  " : "", camera->distortion[i]);
  }
  if (terms.text[0]) bore_summary_line(text, "  distortion", "%s", terms.text);
}

static void summarize_mount(FILE *text, const bore_sensor *sensor) {
  const bore_vec3 at = sensor->parent_from_sensor.translation;
  const bore_vec3 turn = bore_rotation_to_vector(sensor->parent_from_sensor.rotation);
  const double(*variance)[6] = sensor->mount_covariance.m;
  bore_summary_line(text, "  mount", "on %s at %.4f  %.4f  %.4f m, turned by %s", sensor->parent,
                    at.x + 0, at.y + 0, at.z + 0, bore_phrase_angle(bore_norm(turn)).text);
  if (!is_measured(&sensor->mount_covariance)) return;
  bore_summary_line(text, "  sigma", "%s, %s",
                    bore_phrase_length(sqrt(variance[0][0] + variance[1][1] + variance[2][2])).text,
                    bore_phrase_angle(sqrt(variance[3][3] + variance[4][4] + variance[5][5])).text);
}

static void summarize_sensor(FILE *text, const bore_sensor *sensor) {
  const bore_imu_noise *noise = &sensor->imu_noise;
  bore_summary_line(text, bore_sensor_kind_name(sensor->kind), "%s%s%s", sensor->name,
                    sensor->topic[0] ? ", on " : "", sensor->topic);
  if (sensor->kind == BORE_SENSOR_CAMERA) summarize_lens(text, sensor);
  if (noise->gyroscope_noise_density > 0) {
    bore_summary_line(text, "  noise", "%g rad/s and %g m/s^2, each per root Hz",
                      noise->gyroscope_noise_density, noise->accelerometer_noise_density);
  }
  if (sensor->parent[0]) summarize_mount(text, sensor);
  if (sensor->clock[0]) {
    bore_summary_line(text, "  clock", "t_%s = t_%s %+.6f s", sensor->clock, sensor->name,
                      sensor->time_offset_s);
  }
}

static bore_status info(cli_call *call, const cli_file_options *options) {
  (void)options;
  bore_rig rig;
  bore_rig_source source;
  const bore_status status = bore_read_rig(call->operands[0], &rig, &source, &call->reason);
  if (status != BORE_OK) return status;
  bore_summary_line(call->summary, "rig", "%s, read as %s", call->operands[0], source.format);
  json_t *cameras = json_array(), *sensors = json_array();
  for (const bore_sensor *sensor = rig.sensors; sensor < rig.sensors + rig.count; sensor++) {
    const bool is_camera = sensor->kind == BORE_SENSOR_CAMERA;
    json_t *object = json_pack("{so}", "name", cli_json_text(sensor->name));
    if (is_camera) json_object_update_new(object, cli_json_lens(&sensor->camera));
    describe_sensor(object, sensor);
    summarize_sensor(call->summary, sensor);
    json_array_append_new(is_camera ? cameras : sensors, object);
  }
  json_object_update_new(
      call->json, json_pack("{ss ss so so}", "kind", "rig", "format", source.format, "cameras",
                            cameras, "other_sensors", sensors));
  if (source.left_out.text[0]) {
    bore_summary_line(call->summary, "not read", "%s", source.left_out.text);
    json_object_set_new(call->json, "left_out", cli_json_text(source.left_out.text));
  }
  bore_rig_free(&rig);
  return BORE_OK;
}

static bore_status convert(cli_call *call, const cli_file_options *options) {
  const char *path = call->operands[1];
  bore_rig rig;
  bore_export_result result;
  bore_status status = cli_read_rig(call, call->operands[0], &rig);
  if (status != BORE_OK) return status;
  const bool holds_all = !options->format || strcmp(options->format, "rig") == 0;
  status = cli_keep_older_rig(call, path, holds_all ? &rig : NULL, true);
  if (status == BORE_OK) {
    status = bore_export_rig(path, options->format, &rig, options->sensor, &result);
    call->reason = result.reason;
  }
  bore_rig_free(&rig);
  if (status != BORE_OK) return status;
  bore_summary_line(call->summary, "wrote", "%s as %s", path, result.format);
  json_object_update_new(
      call->json,
      json_pack("{ss sf sf sf}", "format", result.format, "refit_rms_px", result.refit_rms_px,
                "refit_max_px", result.refit_max_px, "refit_lost_share", result.refit_lost_share));
  if (result.refitted.text[0]) {
    bore_summary_line(call->summary, "refitted", "%s", result.refitted.text);
    json_object_set_new(call->json, "refitted", cli_json_text(result.refitted.text));
  }
  if (result.left_out.text[0]) {
    bore_summary_line(call->summary, "left out", "%s", result.left_out.text);
    json_object_set_new(call->json, "left_out", cli_json_text(result.left_out.text));
  }
  return BORE_OK;
}

const cli_kind cli_rig_kind = {"a rig", " to sensor ", holds, bore_rig_format_name, info, convert};
