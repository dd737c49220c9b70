#include "cameras.h"

#include <string.h>

#include "base/status.h"
#include "describe/summary.h"
#include "json.h"

bore_status cli_read_rig(cli_call *call, const char *path, bore_rig *rig) {
  *rig = (bore_rig){0};
  if (!path) return BORE_OK;
  bore_rig_source source;
  const bore_status status = bore_read_rig(path, rig, &source, &call->reason);
  if (status == BORE_OK && source.left_out.text[0]) {
    bore_summary_line(call->summary, "not read", "from %s: %s", path, source.left_out.text);
  }
  return status;
}

static const char *chosen_path(const cli_camera_choice *choice) {
  return choice->camera ? choice->camera : choice->rig;
}

bore_status cli_read_chosen_rig(cli_call *call, const cli_camera_choice *choice, bore_rig *rig) {
  *rig = (bore_rig){0};
  if (!chosen_path(choice)) return cli_wrong_usage(call, "give the lens with --camera FILE");
  if (choice->camera && choice->rig) {
    return cli_wrong_usage(call, "give --camera or --rig, but not both");
  }
  return cli_read_rig(call, chosen_path(choice), rig);
}

bore_status cli_choose_camera(cli_call *call, const cli_camera_choice *choice, const bore_rig *rig,
                              const bore_sensor **camera) {
  bore_reason cause;
  const bore_status status = bore_rig_camera(rig, choice->sensor, camera, &cause);
  if (status == BORE_OK) return BORE_OK;
  return bore_fail(&call->reason, status, "%s: %s%s", chosen_path(choice), cause.text,
                   bore_rig_camera_at(rig, 0) ? " with --sensor" : "");
}

const bore_sensor *cli_camera_named_in(const bore_rig *rig, const char *path) {
  const char *colon = strrchr(path, ':');
  for (const bore_sensor *camera = rig->sensors; colon && camera < rig->sensors + rig->count;
       camera++) {
    if (camera->kind == BORE_SENSOR_CAMERA && strcmp(camera->topic, colon + 1) == 0) return camera;
  }
  const bore_sensor *last = NULL;
  for (size_t length; *path; path += length + (path[length] == '/')) {
    length = strcspn(path, "/");
    for (size_t i = 0; i < rig->count; i++) {
      const bore_sensor *sensor = rig->sensors + i;
      const bool is_named = strncmp(sensor->name, path, length) == 0 && !sensor->name[length];
      if (is_named && sensor->kind == BORE_SENSOR_CAMERA) last = sensor;
    }
  }
  return last;
}

bore_status cli_check_image_size(cli_call *call, const bore_view_camera *seen,
                                 const bore_camera *lens) {
  if (!seen->width || !lens->width) return BORE_OK;
  if (seen->width == lens->width && seen->height == lens->height) return BORE_OK;
  return bore_fail(
      &call->reason, BORE_BAD_INPUT,
      "the images are %zux%zu, but the lens is for %zux%zu; give the lens of that size",
      seen->width, seen->height, lens->width, lens->height);
}

json_t *cli_json_lens(const bore_camera *camera) {
  json_t *distortion = json_array();
  for (size_t i = 0; i < camera->distortion_count; i++) {
    json_array_append_new(distortion, json_real(camera->distortion[i]));
  }
  return json_pack("{ss sf sf sf sf sf so so? so? sf}", "model", bore_lens_name(camera->lens), "fx",
                   camera->fx, "fy", camera->fy, "cx", camera->cx, "cy", camera->cy, "skew",
                   camera->skew, "distortion", distortion, "width",
                   camera->width ? cli_json_count(camera->width) : NULL, "height",
                   camera->height ? cli_json_count(camera->height) : NULL, "valid_angle_rad",
                   camera->valid.angle_rad);
}

void cli_summarize_matrix(FILE *text, const char *label, const bore_camera *camera) {
  bore_summary_line(text, label, "fx %.3f, fy %.3f, cx %.3f, cy %.3f px%s", camera->fx, camera->fy,
                    camera->cx, camera->cy,
                    camera->skew != 0 ? bore_phrase_from(", skew %.3f", camera->skew).text : "");
}
