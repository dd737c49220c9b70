// Which of a rig's sensors the cameras are, and storing them there.
#include <stdio.h>
#include <string.h>

#include "base/sizes.h"
#include "calib/cameras/job.h"
#include "rig/tie.h"

typedef struct {
  char text[BORE_NAME_BYTES];
} short_name;

static bool is_number(const char *text) {
  return text[strspn(text, "0123456789")] == '\0';
}

// The part of a path that lies `depth` parts before its last. Empty if there is none, or for dots.
static short_name path_part(const char *path, size_t depth) {
  short_name part = {""};
  size_t start = path ? strlen(path) : 0, end = start;
  for (size_t i = 0; i <= depth; i++) {
    for (end = start; end > 0 && path[end - 1] == '/';) end--;
    for (start = end; start > 0 && path[start - 1] != '/';) start--;
  }
  if (end > start && strspn(path + start, ".") < end - start) {
    snprintf(part.text, sizeof part.text, "%.*s", (int)(end - start), path + start);
  }
  return part;
}

// Whether a part is what datasets and ROS put beneath every camera's name.
static bool is_generic(const char *path, size_t depth) {
  static const char *const parts[] = {"data",        "compressed", "image_raw",
                                      "image_color", "image_mono", "image_rect_raw"};
  const short_name above = path_part(path, depth + 1);
  for (size_t i = 0; above.text[0] && !strchr(above.text, ':') && i < BORE_COUNT_OF(parts); i++) {
    if (strcmp(path_part(path, depth).text, parts[i]) == 0) return true;
  }
  return false;
}

static bool parts_differ(const bore_camera_views *input, size_t depth) {
  for (size_t c = 0; c < input->camera_count; c++) {
    const short_name own = path_part(input->cameras[c].name, depth);
    if (!own.text[0] || (input->camera_count == 1 && is_generic(input->cameras[c].name, depth)))
      return false;
    for (size_t other = 0; other < c; other++) {
      if (strcmp(own.text, path_part(input->cameras[other].name, depth).text) == 0) return false;
    }
  }
  return true;
}

// Of cam0/data and cam1/data, that is cam0 and cam1. Whether all names are only numbers.
static bool shorten_names(const bore_camera_views *input, short_name *names) {
  enum { MAX_DEPTH = 8 };
  size_t depth = 0;
  while (depth < MAX_DEPTH && !parts_differ(input, depth)) depth++;
  bool are_numbers = true;
  for (size_t c = 0; c < input->camera_count; c++) {
    short_name part = path_part(input->cameras[c].name, depth);
    if (depth == MAX_DEPTH) snprintf(part.text, sizeof part.text, "%zu", c);
    are_numbers &= is_number(part.text);
    names[c] = part;
    if (is_number(part.text)) snprintf(names[c].text, sizeof names[c].text, "cam%.100s", part.text);
  }
  return are_numbers;
}

static const bore_sensor *camera_named(const bore_rig *rig, const char *name) {
  const bore_sensor *sensor = rig ? bore_rig_find(rig, name) : NULL;
  return sensor && sensor->kind == BORE_SENSOR_CAMERA ? sensor : NULL;
}

bool bore_identify_cameras(bore_calibration_job *job) {
  const size_t count = job->input.camera_count;
  const bore_rig *rig = job->options.rig;
  short_name names[BORE_MAX_CALIBRATED_CAMERAS];
  bool by_order = shorten_names(&job->input, names) && rig && bore_rig_camera_at(rig, count - 1) &&
                  !bore_rig_camera_at(rig, count);
  for (size_t c = 0; c < count; c++) by_order &= !camera_named(rig, names[c].text);
  for (size_t c = 0; c < count; c++) {
    const bore_sensor *sensor =
        by_order ? bore_rig_camera_at(rig, c) : camera_named(rig, names[c].text);
    const char *name = sensor ? sensor->name : names[c].text;
    bore_camera_setup *setup = job->setups + c;
    *setup = job->input.cameras[c];
    setup->name = job->result->cameras[c].name = bore_result_text(job, name, strlen(name));
    if (sensor && !setup->known && !job->options.refit) {
      setup->known = &sensor->camera;
      setup->known_covariance = &sensor->intrinsics_covariance;
    }
    const bore_camera *sized = setup->known;
    if (!sized && sensor) sized = &sensor->camera;
    if (sized && setup->width == 0) {
      setup->width = sized->width;
      setup->height = sized->height;
    }
  }
  job->input.cameras = job->setups;
  return bore_work_continues(job->work);
}

// A lens that was held keeps the covariance that the rig has for it.
static bore_status store_lens(bore_rig *rig, const bore_calibrated_camera *camera,
                              bore_reason *reason) {
  const bore_sensor *old = camera_named(rig, camera->name);
  const bool is_same = old && camera->model == BORE_MODEL_AUTO &&
                       old->camera.fx == camera->camera.fx && old->camera.cx == camera->camera.cx;
  const bore_intrinsics_covariance covariance =
      is_same ? old->intrinsics_covariance : camera->covariance;
  return bore_rig_set_camera(rig, camera->name, &camera->camera, &covariance, reason);
}

bore_status bore_rig_store_cameras(bore_rig *rig, const bore_calibrate_cameras_result *result,
                                   bore_reason *reason) {
  bore_status status = BORE_OK;
  for (size_t c = 0; status == BORE_OK && c < result->camera_count; c++) {
    const bore_calibrated_camera *camera = result->cameras + c;
    status = store_lens(rig, camera, reason);
    if (status != BORE_OK || c == 0) continue;
    const bore_tie mount =
        bore_tie_reversed(bore_tie_from(camera->camera_from_first, &camera->mount_covariance));
    status = bore_rig_set_mount(rig, result->cameras[0].name, camera->name, mount.a_from_b,
                                &mount.covariance, reason);
  }
  return status;
}
