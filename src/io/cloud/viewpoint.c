#include "io/cloud/viewpoint.h"

#include "io/text/number.h"
#include "math/vec3.h"

static bool is_turned(bore_quat quat) {
  return quat.x != 0 || quat.y != 0 || quat.z != 0;
}

static bore_quat sensor_rotation(const bore_cloud_data *data) {
  return is_turned(data->view_rotation) ? data->view_rotation : (bore_quat){0, 0, 0, 1};
}

static bore_vec3 sensor_position(const bore_cloud *cloud) {
  return cloud->viewpoint_kind == BORE_VIEWPOINT_KNOWN ? cloud->viewpoint_m : (bore_vec3){0, 0, 0};
}

// A sensor at the origin is only the formats' default, so it stays unknown.
static void place_sensor(bore_cloud_data *data, bore_vec3 position, bore_quat rotation) {
  data->view_rotation = is_turned(rotation) ? rotation : (bore_quat){0, 0, 0, 0};
  data->cloud.viewpoint_m = position;
  if (bore_norm(position) > 0) data->cloud.viewpoint_kind = BORE_VIEWPOINT_KNOWN;
}

bool bore_has_viewpoint(const bore_cloud_data *data) {
  return data->cloud.viewpoint_kind == BORE_VIEWPOINT_KNOWN || is_turned(data->view_rotation);
}

void bore_move_viewpoint(bore_cloud_data *data, bore_pose new_from_old) {
  if (!bore_has_viewpoint(data)) return;
  const bore_pose old_from_sensor = {bore_rotation_from_quat(sensor_rotation(data)),
                                     sensor_position(&data->cloud)};
  const bore_pose new_from_sensor = bore_pose_compose(new_from_old, old_from_sensor);
  place_sensor(data, new_from_sensor.translation, bore_rotation_to_quat(new_from_sensor.rotation));
}

bool bore_parse_viewpoint(bore_cloud_data *data, bore_span text) {
  double values[7];
  for (size_t k = 0; k < 7; k++) {
    bore_number number;
    if (!bore_cell_number(bore_take_word(&text), &number) || !isfinite(number.real)) return false;
    values[k] = number.real;
  }
  place_sensor(data, bore_vec3_from(values),
               (bore_quat){values[4], values[5], values[6], values[3]});
  return true;
}

void bore_write_viewpoint(const bore_cloud_data *data, const char *prefix, FILE *stream) {
  const bore_vec3 at = sensor_position(&data->cloud);
  const bore_quat turn = sensor_rotation(data);
  const double values[7] = {at.x, at.y, at.z, turn.w, turn.x, turn.y, turn.z};
  fputs(prefix, stream);
  for (size_t k = 0; k < 7; k++) {
    char text[BORE_NUMBER_BYTES + 1];
    *bore_print_double(text, values[k]) = '\0';
    fprintf(stream, " %s", text);
  }
  fputc('\n', stream);
}
