#include "track_setup.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "describe/summary.h"
#include "options.h"

// Takes a word off the front of the text, if it is there.
static bool take(const char **text, const char *word) {
  if (strncasecmp(*text, word, strlen(word)) != 0) return false;
  *text += strlen(word);
  return true;
}

static bool take_size(const char **text, bore_plate_shape *shape) {
  char *end = NULL;
  shape->width_m = strtod(*text, &end);
  *text = end;
  if (!take(text, "x")) return false;
  shape->height_m = strtod(*text, &end);
  if (end == *text) return false;
  *text = end;
  const double unit_m = cli_take_unit(text, BORE_LENGTH);
  shape->width_m *= unit_m;
  shape->height_m *= unit_m;
  return isfinite(unit_m);
}

// BORE_PLATE_TYPES if there are several.
static bore_plate_type only_type(const bore_track_table *table) {
  bore_plate_type found = BORE_PLATE_TYPES;
  for (size_t i = 0; i < table->count; i++) {
    const bore_plate_type type = table->detections[i].type;
    if (type == BORE_PLATE_TYPES || type == found) continue;
    if (found != BORE_PLATE_TYPES) return BORE_PLATE_TYPES;
    found = type;
  }
  return found == BORE_PLATE_TYPES ? BORE_PLATE_SMALL : found;
}

bore_status cli_set_plate_sizes(cli_call *call, const char *sizes, const bore_track_table *table,
                                bore_track_options *options) {
  const char *rest = sizes;
  bool is_read = false;
  do {
    bore_plate_type type = 0;
    while (type < BORE_PLATE_TYPES && !take(&rest, bore_plate_type_name(type))) type++;
    if (type == BORE_PLATE_TYPES) type = only_type(table);
    if (type == BORE_PLATE_TYPES) {
      return cli_wrong_usage(call,
                             "the plates are of several types; name each size's, as in "
                             "--plate-size small=135x55mm,large=225x55mm");
    }
    take(&rest, "=");
    is_read = take_size(&rest, &options->shapes[type]);
  } while (is_read && take(&rest, ","));
  if (is_read && !*rest) return BORE_OK;
  return cli_wrong_usage(call, "--plate-size is \"%s\"; write it as 135x55mm or 0.135x0.055",
                         sizes);
}

// The frame whose attitude is meant if none is named; NULL for the camera itself.
static const char *usual_gimbal(cli_mount_choice choice, const bore_rig *rig,
                                const bore_sensor *camera) {
  if (!choice.has_own_file || !camera->parent[0]) return NULL;
  if (bore_rig_find(rig, "gimbal")) return "gimbal";
  return choice.uses_parent ? camera->parent : NULL;
}

bore_status cli_find_mount(cli_call *call, cli_mount_choice choice, const bore_rig *rig,
                           const bore_sensor *camera, bore_track_options *options,
                           double *time_offset_s) {
  bore_pose *gimbal_from_camera = &options->gimbal_from_camera;
  if (choice.mount && choice.gimbal)
    return cli_wrong_usage(call, "give --mount or --gimbal, not both");
  if (choice.mount && strcasecmp(choice.mount, "forward") == 0) {
    *gimbal_from_camera = bore_forward_mount();
    return BORE_OK;
  }
  if (choice.mount) return bore_read_transform(choice.mount, gimbal_from_camera, &call->reason);

  const char *gimbal = choice.gimbal ? choice.gimbal : usual_gimbal(choice, rig, camera);
  if (!gimbal) return BORE_OK;
  const bore_status status = bore_rig_transform(rig, gimbal, camera->name, gimbal_from_camera,
                                                &options->mount_covariance, &call->reason);
  if (status != BORE_OK) return status;
  double sigma_s = 0;
  const bool is_timed =
      bore_rig_time_offset(rig, gimbal, camera->name, time_offset_s, &sigma_s, NULL) == BORE_OK;
  if (!is_timed) *time_offset_s = 0;
  if (is_timed && choice.has_own_file && options->clock_sigma_s == 0)
    options->clock_sigma_s = sigma_s;
  bore_summary_line(call->summary, "attitude", "that of %s, which carries %s; %s", gimbal,
                    camera->name, is_timed ? "the rig gives the clocks' offset" : "one clock");
  return BORE_OK;
}
