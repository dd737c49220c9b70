// Chooses a format for a rig, gives it lenses that it has, and says what it cannot hold.
#include <boresight/recording.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/sizes.h"
#include "base/status.h"
#include "io/rig/exporter.h"

typedef struct {
  bore_lens lens;
  size_t count;
} lens_choice;

typedef struct {
  const char *name;
  const char *extensions[2];
  bore_exporter *write;  // NULL for rig.yaml and for MCAP.
  size_t most_cameras;   // 0 if it holds mounts only.
  bool needs_size, holds_pairs, holds_imu;
  size_t lens_count;
  lens_choice lenses[5];  // The most widely understood first.
} rig_format;

// clang-format off
#define PINHOLE(count) {BORE_LENS_PINHOLE, count}
#define FISHEYE {BORE_LENS_KANNALA_BRANDT, 4}
#define MEI {BORE_LENS_MEI, 5}

static const rig_format formats[] = {
    {.name = "rig"},
    {"ros", {0}, bore_export_ros, 1, .needs_size = true,
     .lens_count = 3, {PINHOLE(5), PINHOLE(8), FISHEYE}},
    {"opencv", {".xml", ".json"}, bore_export_opencv, 2, .holds_pairs = true,
     .lens_count = 5, {PINHOLE(5), PINHOLE(8), PINHOLE(12), FISHEYE, MEI}},
    {"kalibr", {0}, bore_export_kalibr, BORE_MAX_SENSORS, .needs_size = true, .holds_pairs = true,
     .holds_imu = true,
     .lens_count = 5, {PINHOLE(4), FISHEYE, MEI, {BORE_LENS_EUCM, 2}, {BORE_LENS_DOUBLE_SPHERE, 2}}},
    {"colmap", {".txt"}, bore_export_colmap, BORE_MAX_SENSORS, .needs_size = true,
     .lens_count = 4, {PINHOLE(0), PINHOLE(4), PINHOLE(8), FISHEYE}},
    {"urdf", {".urdf", ".xacro"}, .write = bore_export_urdf},
    {"tf", {".sh"}, .write = bore_export_tf},
    {.name = "mcap", .extensions = {".mcap"}},
};
// clang-format on

const char *bore_rig_format_name(size_t index) {
  return index < BORE_COUNT_OF(formats) ? formats[index].name : NULL;
}

const bore_sensor *bore_first_imu(const bore_rig *rig) {
  for (size_t i = 0; i < rig->count; i++) {
    if (rig->sensors[i].kind == BORE_SENSOR_IMU) return &rig->sensors[i];
  }
  return NULL;
}

static const rig_format *find_format(const char *path, const char *name) {
  for (size_t i = 0; i < BORE_COUNT_OF(formats); i++) {
    if (name && strcmp(name, formats[i].name) == 0) return &formats[i];
    for (size_t k = 0; !name && k < 2 && formats[i].extensions[k]; k++) {
      if (bore_path_ends_with(path, formats[i].extensions[k])) return &formats[i];
    }
  }
  return name ? NULL : formats;
}

static bool holds_exactly(const bore_camera *camera, lens_choice choice) {
  bool holds = camera->lens == choice.lens && camera->skew == 0;
  for (size_t i = choice.count; i < camera->distortion_count; i++) {
    holds &= camera->distortion[i] == 0;
  }
  return holds;
}

// A hundredth of the image lost counts as an error of ten pixels.
static double badness(const bore_refit *fit) {
  return fit->max_px + 1000 * fit->lost_share;
}

// A rarer lens must be clearly nearer, and the rarest serve only their own kind.
static bore_status nearest_lens(const rig_format *format, const bore_camera *camera,
                                bore_refit *best, bore_reason *reason) {
  const double negligible_px = 0.01, clearly = 0.7;
  *best = (bore_refit){.max_px = INFINITY};
  bore_status status = BORE_OK;
  for (size_t i = 0; i < format->lens_count && badness(best) > negligible_px; i++) {
    const lens_choice choice = format->lenses[i];
    if (choice.lens > BORE_LENS_KANNALA_BRANDT && choice.lens != camera->lens) continue;
    bore_refit fit;
    status = bore_camera_refit(camera, choice.lens, choice.count, &fit, reason);
    if (status == BORE_OK && badness(&fit) < clearly * badness(best)) *best = fit;
  }
  return isfinite(best->max_px) ? BORE_OK : status;
}

static bore_status adapt_lens(const rig_format *format, bore_export_camera *camera,
                              bore_export_result *result) {
  const bore_sensor *sensor = camera->sensor;
  if (format->needs_size && !sensor->camera.width) {
    return bore_fail(&result->reason, BORE_BAD_INPUT,
                     "%s has no image size, which %s needs; add image_width and image_height to "
                     "its file, or image_size in a rig.yaml",
                     sensor->name, format->name);
  }
  for (size_t i = 0; i < format->lens_count; i++) {
    if (!holds_exactly(&sensor->camera, format->lenses[i])) continue;
    camera->lens = sensor->camera;
    camera->lens.distortion_count = format->lenses[i].count;
    return BORE_OK;
  }
  bore_refit fit;
  const bore_status status = nearest_lens(format, &sensor->camera, &fit, &result->reason);
  if (status != BORE_OK) return status;
  camera->lens = fit.camera;
  result->refit_max_px = fmax(result->refit_max_px, fit.max_px);
  result->refit_rms_px = fmax(result->refit_rms_px, fit.rms_px);
  result->refit_lost_share = fmax(result->refit_lost_share, fit.lost_share);
  bore_reason *text = &result->refitted;
  bore_reason_append(text,
                     "%s%s as %s with %zu coefficients, off by %.2g px rms and %.2g px at most",
                     text->text[0] ? "; " : "", sensor->name, bore_lens_name(fit.camera.lens),
                     fit.camera.distortion_count, fit.rms_px, fit.max_px);
  if (fit.lost_share > 0) {
    bore_reason_append(text, ", and not valid on %.2g%% of the image", 100 * fit.lost_share);
  }
  return BORE_OK;
}

// Kalibr refuses a figure of zero.
static bore_status choose_imu(const bore_sensor *imu, bore_export *job, bore_reason *reason) {
  const bore_imu_noise *noise = &imu->imu_noise;
  job->only_imu = imu;
  if (imu->rate_hz > 0 && noise->gyroscope_noise_density > 0 && noise->gyroscope_random_walk > 0 &&
      noise->accelerometer_noise_density > 0 && noise->accelerometer_random_walk > 0) {
    return BORE_OK;
  }
  return bore_fail(reason, BORE_BAD_INPUT,
                   "%s lacks its rate or a noise figure; add them to the rig, as calibrate "
                   "imu-noise does",
                   imu->name);
}

static bore_status choose_sensors(const rig_format *format, const char *name, bore_export *job,
                                  bore_export_camera *cameras, bore_export_result *result) {
  const bore_rig *rig = job->rig;
  const bore_sensor *imu = name ? bore_rig_find(rig, name) : bore_first_imu(rig);
  if (format->holds_imu && imu && imu->kind == BORE_SENSOR_IMU &&
      (name || !bore_rig_camera_at(rig, 0))) {
    return choose_imu(imu, job, &result->reason);
  }
  bore_status status = BORE_OK;
  if (name || !bore_rig_camera_at(rig, 0) || bore_rig_camera_at(rig, format->most_cameras)) {
    bore_reason cause;
    status = bore_rig_camera(rig, name, &cameras[job->camera_count++].sensor, &cause);
    if (status != BORE_OK) {
      return bore_fail(&result->reason, status, "for a file of %s, %s%s", format->name, cause.text,
                       bore_rig_camera_at(rig, 0) ? " as the sensor" : "");
    }
  } else {
    for (const bore_sensor *next; (next = bore_rig_camera_at(rig, job->camera_count));) {
      cameras[job->camera_count++].sensor = next;
    }
  }
  for (size_t i = 0; status == BORE_OK && i < job->camera_count; i++) {
    status = adapt_lens(format, &cameras[i], result);
  }
  return status;
}

static void note(bore_reason *left_out, bool is_lost, const char *what) {
  if (!is_lost || strstr(left_out->text, what)) return;
  bore_reason_append(left_out, "%s%s", left_out->text[0] ? ", " : "", what);
}

// Those that only a rig.yaml holds.
static void note_figures(const bore_sensor *sensor, bore_reason *left_out) {
  note(left_out, sensor->imu_noise.gyroscope_noise_density > 0, "IMU noise");
  note(left_out, sensor->line_delay_s != 0, "line delays");
  note(left_out,
       sensor->intrinsics_covariance.m[0][0] + sensor->mount_covariance.m[0][0] +
               sensor->imu_matrix_sigma >
           0,
       "uncertainty");
}

static bool is_written(const bore_export *job, const bore_sensor *imu, const bore_sensor *sensor) {
  for (size_t i = 0; i < job->camera_count; i++) {
    if (job->cameras[i].sensor == sensor) return true;
  }
  return sensor == imu;
}

// A file holds the mounts among its own sensors, and the time offsets of its cameras to its IMU.
static void note_links(const rig_format *format, const bore_export *job, const bore_sensor *sensor,
                       bore_reason *left_out) {
  const bore_sensor *imu = format->holds_imu ? bore_first_imu(job->rig) : NULL;
  const bore_sensor *parent = bore_rig_find(job->rig, sensor->parent);
  const bore_sensor *clock = bore_rig_find(job->rig, sensor->clock);
  const bool is_own = is_written(job, imu, sensor);
  if (parent && format->most_cameras > 0) {
    const bool has_mounts = format->holds_pairs && (imu || job->camera_count > 1);
    note(left_out, !has_mounts, "mounts");
    note(left_out, has_mounts && !(is_own && is_written(job, imu, parent)),
         "the mounts of other sensors");
  }
  if (!clock) return;
  if (imu && !(is_own && is_written(job, imu, clock))) {
    note(left_out, true, "the time offsets of other sensors");
    return;
  }
  double offset_s;
  const bool reaches_imu = imu && bore_rig_time_offset(job->rig, imu->name, sensor->name, &offset_s,
                                                       NULL, NULL) == BORE_OK;
  note(left_out, !reaches_imu, imu ? "time offsets between cameras" : "time offsets");
}

static void note_losses(const rig_format *format, const bore_export *job, bore_reason *left_out) {
  const bore_rig *rig = job->rig;
  if (job->only_imu) {
    note(left_out, rig->count > 1, "the other sensors");
    return;
  }
  const bool holds_lenses = format->most_cameras > 0;
  for (const bore_sensor *sensor = rig->sensors; sensor < rig->sensors + rig->count; sensor++) {
    note(left_out, sensor->kind == BORE_SENSOR_CAMERA && !holds_lenses, "lenses");
    note_links(format, job, sensor, left_out);
    note_figures(sensor, left_out);
    note(left_out, holds_lenses && sensor->camera.max_angle_rad > 0, "the valid region");
  }
  note(left_out, holds_lenses && bore_rig_camera_at(rig, job->camera_count), "the other cameras");
}

static bore_status expect_mounts(const bore_rig *rig, bore_reason *reason) {
  for (size_t i = 0; i < rig->count; i++) {
    if (rig->sensors[i].parent[0]) return BORE_OK;
  }
  return bore_fail(reason, BORE_BAD_INPUT,
                   "the rig has no mounts to write; calibrate one sensor against another");
}

static bore_status export_as(const rig_format *format, const char *camera, bore_export job,
                             bore_export_result *result) {
  bore_reason *reason = &result->reason;
  bore_export_camera *cameras = calloc(job.rig->count, sizeof *cameras);
  if (!cameras) return bore_fail(reason, BORE_NO_MEMORY, "there is no memory for the cameras");
  job.cameras = cameras;
  bore_output output;
  bore_status status = format->most_cameras ? choose_sensors(format, camera, &job, cameras, result)
                                            : expect_mounts(job.rig, reason);
  if (status == BORE_OK) status = bore_output_open(&output, job.path, reason);
  if (status == BORE_OK) {
    job.file = output.stream;
    format->write(&job);
    note_losses(format, &job, &result->left_out);
    status = bore_output_finish(&output, BORE_OK);
  }
  free(cameras);
  return status;
}

static bore_status record(const char *path, const bore_rig *rig, bore_export_result *result) {
  bore_recorder *recorder = NULL;
  const bore_status status = bore_recorder_open(path, &recorder, &result->reason);
  if (status != BORE_OK) return status;
  bore_record_rig(recorder, rig, 0, &result->left_out);
  for (size_t i = 0; i < rig->count; i++) {
    note(&result->left_out, rig->sensors[i].clock[0], "time offsets");
    note_figures(&rig->sensors[i], &result->left_out);
  }
  return bore_recorder_finish(recorder, BORE_OK, &result->reason);
}

bore_status bore_export_rig(const char *path, const char *format_name, const bore_rig *rig,
                            const char *camera, bore_export_result *result) {
  *result = (bore_export_result){0};
  const rig_format *format = find_format(path, format_name);
  if (!format) {
    bore_fail(&result->reason, BORE_BAD_INPUT, "there is no format '%.40s'; use", format_name);
    for (size_t i = 0; i < BORE_COUNT_OF(formats); i++) {
      bore_reason_append(&result->reason, "%s %s", i ? "," : "", formats[i].name);
    }
    return BORE_BAD_INPUT;
  }
  result->format = format->name;
  if (camera && !format->most_cameras) {
    return bore_fail(&result->reason, BORE_BAD_INPUT,
                     "the format %s holds the whole rig; name no sensor, or another format",
                     format->name);
  }
  if (strcmp(format->name, "mcap") == 0) return record(path, rig, result);
  if (!format->write) return bore_write_rig(path, rig, &result->reason);
  const bore_status status = bore_check_writable(rig, &result->reason);
  if (status != BORE_OK) return status;
  return export_as(format, camera, (bore_export){.path = path, .rig = rig}, result);
}
