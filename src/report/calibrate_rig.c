// The page of `calibrate rig`.
#include <boresight/report.h>
#include <math.h>

#include "base/sizes.h"
#include "base/status.h"
#include "describe/summary.h"
#include "report/camera_maps.h"
#include "report/imu.h"
#include "report/views.h"

static bore_phrase sigma_phrase(double sigma, bore_phrase (*phrase)(double)) {
  if (sigma > 0) return phrase(sigma);
  return bore_phrase_from(sigma == 0 ? "the reference" : "not known");
}

static void write_sensors(bore_page *page, const bore_rig_calibration *result) {
  static const char *const heading[] = {"Sensor",   "Topic", "Messages", "Position",
                                        "Rotation", "Clock", "Residuals"};
  bore_page_section(page, "Sensors", "One sigma of each mount and clock, against the reference.");
  bore_page_begin_table(page);
  bore_page_table_row(page, heading, BORE_COUNT_OF(heading), false);
  for (size_t i = 0; i < result->sensor_count; i++) {
    const bore_recorded_sensor *sensor = result->sensors + i;
    const bore_phrase phrases[] = {bore_phrase_from("%zu", sensor->messages),
                                   sigma_phrase(sensor->position_sigma_m, bore_phrase_length),
                                   sigma_phrase(sensor->rotation_sigma_rad, bore_phrase_angle),
                                   sigma_phrase(sensor->time_offset_sigma_s, bore_phrase_time),
                                   !isnan(sensor->rms_px)
                                       ? bore_phrase_from("%.3f px", sensor->rms_px)
                                   : !isnan(sensor->rmse_m) ? bore_phrase_length(sensor->rmse_m)
                                                            : (bore_phrase){""}};
    const char *cells[BORE_COUNT_OF(heading)] = {sensor->name, sensor->topic};
    for (size_t k = 0; k < BORE_COUNT_OF(phrases); k++) cells[2 + k] = phrases[k].text;
    bore_page_table_row(page, cells, BORE_COUNT_OF(cells), sensor->status != BORE_OK);
  }
  bore_page_end_table(page);
  for (size_t i = 0; i < result->sensor_count; i++) {
    const bore_recorded_sensor *sensor = result->sensors + i;
    bore_reason lack = {""};
    bore_reason_append(&lack, "%s lacks its %s", sensor->name, sensor->undetermined);
    if (sensor->status != BORE_OK) bore_page_section(page, lack.text, sensor->reason.text);
  }
  if (result->warning.text[0]) bore_page_section(page, "Warnings", result->warning.text);
}

static void draw_rig(bore_page *page, const bore_rig_calibration *result, bore_arena *arena) {
  bore_frame frames[BORE_MAX_RECORDED_SENSORS];
  size_t count = 0;
  for (size_t i = 0; i < result->sensor_count; i++) {
    const bore_recorded_sensor *sensor = result->sensors + i;
    frames[count] = (bore_frame){sensor->name, sensor->reference_from_sensor};
    count += !isnan(sensor->position_sigma_m);
  }
  if (count < 2) return;
  bore_page_section(
      page, "The rig",
      "Each sensor with its axes, in the reference's frame. Compare it with the robot.");
  bore_page_frames(page, frames, count, (bore_layer){0}, arena);
}

bore_status bore_report_rig(const char *path, const char *recording,
                            const bore_rig_calibration *result, bore_status status,
                            bore_reason *reason) {
  bore_page page;
  const bore_status begun = bore_page_begin(&page, reason, "The rig of %s", recording);
  if (begun != BORE_OK) return begun;
  bore_arena arena = {0};
  bore_page_verdict(&page, status, &result->reason);
  write_sensors(&page, result);
  draw_rig(&page, result, &arena);
  for (size_t i = 0; i < result->sensor_count; i++) {
    const bore_recorded_sensor *sensor = result->sensors + i;
    if (sensor->lens_fit.camera_count == 0) continue;
    bore_page_section(&page, sensor->name,
                      "The lens is known only where the board has been. The residuals are those "
                      "left once the shutter's skew is undone, and should point every way.");
    bore_page_camera_maps(&page, &sensor->lens_fit, 0, &arena);
  }
  if (result->imu.measurements > 0) bore_page_imu_motion(&page, &result->imu);
  bore_page_summary(&page, &bore_rig_calibration_description, result, status,
                    (bore_frame_names){0});
  const bool is_whole = !arena.exhausted;
  bore_arena_free(&arena);
  const bore_status ended = bore_page_end(&page, is_whole ? path : NULL, reason);
  return is_whole ? ended : bore_fail(reason, BORE_NO_MEMORY, "out of memory");
}
