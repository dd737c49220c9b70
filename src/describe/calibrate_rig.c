#include <boresight/calibrate_rig.h>
#include <math.h>
#include <string.h>

#include "base/sizes.h"
#include "describe/summary.h"

#define TEXT(function, type, value)                \
  static bore_value function(const void *record) { \
    const type *own = record;                      \
    return (bore_value){.text = (value)};          \
  }

TEXT(sensor_name, bore_recorded_sensor, own->name)
TEXT(sensor_topic, bore_recorded_sensor, own->topic)
TEXT(sensor_kind, bore_recorded_sensor, bore_sensor_kind_name(own->kind))
TEXT(sensor_status, bore_recorded_sensor, bore_status_name(own->status))
TEXT(sensor_reason, bore_recorded_sensor, own->reason.text)
TEXT(reference, bore_rig_calibration, own->reference)

static bore_value lens_fits(const void *record) {
  const bore_recorded_sensor *sensor = record;
  return (bore_value){.description = &bore_calibrated_camera_description,
                      .records = sensor->lens_fit.cameras,
                      .rows = sensor->has_lens ? sensor->lens_fit.camera_count : 0,
                      .row_bytes = sizeof *sensor->lens_fit.cameras};
}

#define SENSOR(name, kind) BORE_MEMBER(bore_recorded_sensor, name, BORE_MEMBER_##kind)

static const bore_member sensor_members[] = {
    BORE_DERIVED_MEMBER(name, sensor_name),
    BORE_DERIVED_MEMBER(topic, sensor_topic),
    BORE_DERIVED_MEMBER(kind, sensor_kind),
    SENSOR(messages, COUNT),
    SENSOR(rate_hz, NUMBER),
    SENSOR(plan, TEXT),
    SENSOR(reference_from_sensor, POSE),
    SENSOR(covariance, COVARIANCE),
    SENSOR(position_sigma_m, NUMBER),
    SENSOR(rotation_sigma_rad, NUMBER),
    SENSOR(partial_mount, POSE),
    SENSOR(free_axis, VECTOR),
    SENSOR(partial_position_sigma_m, NUMBER),
    SENSOR(partial_rotation_sigma_rad, NUMBER),
    SENSOR(time_offset_s, NUMBER),
    SENSOR(time_offset_sigma_s, NUMBER),
    BORE_DERIVED_MEMBER(lens_fits, lens_fits),
    SENSOR(line_delay_s, NUMBER),
    SENSOR(line_delay_sigma_s, NUMBER),
    SENSOR(measurements, COUNT),
    SENSOR(rms_px, NUMBER),
    SENSOR(rmse_m, NUMBER),
    BORE_DERIVED_MEMBER(status, sensor_status),
    SENSOR(undetermined, TEXT),
    BORE_DERIVED_MEMBER(reason, sensor_reason),
};

static bore_value sensors(const void *record) {
  static const bore_description each = {sensor_members, BORE_COUNT_OF(sensor_members), NULL};
  const bore_rig_calibration *result = record;
  return (bore_value){.description = &each,
                      .records = result->sensors,
                      .rows = result->sensor_count,
                      .row_bytes = sizeof *result->sensors};
}

static const bore_member members[] = {
    BORE_DERIVED_MEMBER(reference, reference),
    BORE_DERIVED_MEMBER(sensors, sensors),
    BORE_MEMBER(bore_rig_calibration, duration_s, BORE_MEMBER_NUMBER),
    BORE_MEMBER(bore_rig_calibration, determined, BORE_MEMBER_COUNT),
};

static void summarize_lens(const bore_recorded_sensor *sensor, FILE *text) {
  const bore_camera *lens = &sensor->camera;
  bore_summary_line(text, "  lens", "%s; fx %.2f, fy %.2f, cx %.2f, cy %.2f px",
                    bore_lens_name(lens->lens), lens->fx, lens->fy, lens->cx, lens->cy);
  if (isnan(sensor->line_delay_s)) return;
  bore_summary_line(text, "  shutter", "%s %.2f +- %.2f us a row",
                    sensor->line_delay_s != 0 ? "rolling, by" : "no roll shows:",
                    1e6 * sensor->line_delay_s, 1e6 * sensor->line_delay_sigma_s);
}

static void summarize_mount(bore_pose mount, double sigma_m, double sigma_rad, const char *on,
                            FILE *text) {
  if (isnan(sigma_m)) return;
  bore_summary_line(text, "  position", "%s m in %s, +- %s",
                    bore_phrase_vector(mount.translation).text, on,
                    bore_phrase_length(sigma_m).text);
  bore_summary_line(text, "  rotation", "%s rad as a vector, +- %s",
                    bore_phrase_vector(bore_rotation_to_vector(mount.rotation)).text,
                    bore_phrase_angle(sigma_rad).text);
}

static void summarize_place(const bore_recorded_sensor *sensor, const char *on, FILE *text) {
  summarize_mount(sensor->reference_from_sensor, sensor->position_sigma_m,
                  sensor->rotation_sigma_rad, on, text);
  summarize_mount(sensor->partial_mount, sensor->partial_position_sigma_m,
                  sensor->partial_rotation_sigma_rad, on, text);
  if (!isnan(sensor->free_axis.x)) {
    bore_summary_line(text, "  free", "the position along %s, so the mount is not written",
                      bore_phrase_vector(sensor->free_axis).text);
  }
  if (isnan(sensor->time_offset_s)) return;
  bore_summary_line(text, "  clock", "t_%s = t_%s %c %.6f s, +- %s", on, sensor->name,
                    sensor->time_offset_s < 0 ? '-' : '+', fabs(sensor->time_offset_s),
                    bore_phrase_time(sensor->time_offset_sigma_s).text);
}

static void summarize(const void *untyped, bore_status status, bore_frame_names names, FILE *text) {
  (void)status;
  (void)names;
  const bore_rig_calibration *result = untyped;
  for (size_t i = 0; i < result->sensor_count; i++) {
    const bore_recorded_sensor *sensor = result->sensors + i;
    const bool is_reference = strcmp(sensor->name, result->reference) == 0;
    fprintf(text, "%s%s: %zu messages on %s\n", sensor->name, is_reference ? ", the reference" : "",
            sensor->messages, sensor->topic);
    if (sensor->has_lens) summarize_lens(sensor, text);
    if (!is_reference) summarize_place(sensor, result->reference, text);
    if (!isnan(sensor->rms_px))
      bore_summary_line(text, "  residuals", "%.3f px rms", sensor->rms_px);
    if (!isnan(sensor->rmse_m))
      bore_summary_line(text, "  residuals", "%s rms", bore_phrase_length(sensor->rmse_m).text);
    if (sensor->status == BORE_OK) continue;
    bore_summary_line(text, "  lacks", "its %s: %s", sensor->undetermined, sensor->reason.text);
  }
}

const bore_description bore_rig_calibration_description = {members, BORE_COUNT_OF(members),
                                                           summarize};
