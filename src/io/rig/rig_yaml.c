// rig.yaml, in format 1. Its keys keep their meaning for ever. A key that is not known is refused,
// since it is either mistyped or would be lost when the rig is written again.
#include "base/sizes.h"
#include "io/rig/reader.h"
#include "io/rig/writer.h"

enum { FORMAT = 1, MATRIX_TERMS = BORE_MAX_INTRINSICS - BORE_MAX_DISTORTION };

// A file with the first of these lines and without the second is cut short.
#define OPENING "# A boresight rig."
#define CLOSING "# End of the rig."

// The numbers of a sensor that are left out when they are zero.
static const struct {
  const char *section, *key;
  size_t offset;
} figures[] = {
    {"", "rate_hz", offsetof(bore_sensor, rate_hz)},
    {"shutter", "line_delay_s", offsetof(bore_sensor, line_delay_s)},
    {"shutter", "sigma_s", offsetof(bore_sensor, line_delay_sigma_s)},
    {"noise", "gyroscope_noise_density", offsetof(bore_sensor, imu_noise.gyroscope_noise_density)},
    {"noise", "gyroscope_random_walk", offsetof(bore_sensor, imu_noise.gyroscope_random_walk)},
    {"noise", "accelerometer_noise_density",
     offsetof(bore_sensor, imu_noise.accelerometer_noise_density)},
    {"noise", "accelerometer_random_walk",
     offsetof(bore_sensor, imu_noise.accelerometer_random_walk)},
    {"noise", "matrix_sigma", offsetof(bore_sensor, imu_matrix_sigma)},
};

static const bore_node *expect_keys(bore_document *document, const bore_node *map,
                                    const char *keys) {
  if (map && map->kind != BORE_NODE_MAP) {
    bore_document_refuse(document, map, "this must hold keys, from: %s", keys);
  }
  for (const bore_node *node = map ? map->first : NULL; node; node = node->next) {
    if (bore_name_among(node->key, keys)) {
      bore_node_need(document, map, node->key);
      continue;
    }
    bore_document_refuse(document, node,
                         "the key '%s' is not known here; use one of: %s. If a newer boresight "
                         "wrote it, update this one",
                         bore_span_excerpt(bore_span_of(node->key)).text, keys);
    break;
  }
  return map;
}

static bore_sensor *read_camera(bore_rig_reader *reader, const bore_node *entry) {
  bore_document *document = reader->document;
  const bore_node *lens =
      expect_keys(document, bore_node_need(document, entry, "lens"),
                  "model image_size fx fy cx cy skew distortion max_angle_rad covariance");
  const bore_node *model = bore_node_need(document, lens, "model");
  const char *name = bore_node_text(document, model);
  bore_camera camera = {0};
  while (bore_lens_name(camera.lens) && !bore_name_among(name, bore_lens_name(camera.lens))) {
    camera.lens++;
  }
  if (!bore_lens_name(camera.lens)) bore_reader_refuse_lens(reader, model, name);
  camera.fx = bore_node_need_number(document, lens, "fx");
  camera.fy = bore_node_need_number(document, lens, "fy");
  camera.cx = bore_node_need_number(document, lens, "cx");
  camera.cy = bore_node_need_number(document, lens, "cy");
  camera.skew = bore_node_number(document, bore_node_find(lens, "skew"));
  camera.max_angle_rad = bore_node_number(document, bore_node_find(lens, "max_angle_rad"));
  bore_reader_size_from(reader, bore_node_find(lens, "image_size"), &camera);
  bore_reader_distortion(reader, bore_node_need(document, lens, "distortion"), &camera);
  bore_sensor *sensor = bore_reader_add_camera(reader, lens, entry->key, &camera);

  const bore_node *covariance = bore_node_find(lens, "covariance");
  if (!sensor || !covariance) return sensor;
  double values[BORE_MAX_INTRINSICS * BORE_MAX_INTRINSICS];
  const size_t size = MATRIX_TERMS + camera.distortion_count;
  bore_node_exactly(document, covariance, values, size * size);
  for (size_t row = 0; row < size; row++) {
    memcpy(sensor->intrinsics_covariance.m[row], values + row * size, size * sizeof *values);
  }
  return sensor;
}

static void read_links(bore_rig_reader *reader, const bore_node *entry, bore_sensor *sensor) {
  bore_document *document = reader->document;
  const bore_node *mount =
      expect_keys(document, bore_node_find(entry, "mount"), "parent parent_from_sensor covariance");
  const bore_node *covariance = bore_node_find(mount, "covariance");
  if (mount) {
    bore_reader_name(reader, bore_node_need(document, mount, "parent"), sensor->parent);
    sensor->parent_from_sensor =
        bore_reader_pose(reader, bore_node_need(document, mount, "parent_from_sensor"));
  }
  if (covariance) bore_node_exactly(document, covariance, (double *)sensor->mount_covariance.m, 36);

  const bore_node *clock =
      expect_keys(document, bore_node_find(entry, "clock"), "reference time_offset_s sigma_s");
  if (clock) {
    bore_reader_name(reader, bore_node_need(document, clock, "reference"), sensor->clock);
    sensor->time_offset_s = bore_node_need_number(document, clock, "time_offset_s");
    sensor->time_offset_sigma_s = bore_node_number(document, bore_node_find(clock, "sigma_s"));
  }
  if ((mount && !sensor->parent[0]) || (clock && !sensor->clock[0])) {
    bore_document_refuse(document, entry, "a parent or a reference is empty; name it");
  }
}

static void read_sensor(bore_rig_reader *reader, const bore_node *entry) {
  bore_document *document = reader->document;
  expect_keys(document, entry, "kind topic rate_hz lens shutter noise mount clock");
  expect_keys(document, bore_node_find(entry, "shutter"), "line_delay_s sigma_s");
  expect_keys(document, bore_node_find(entry, "noise"),
              "gyroscope_noise_density gyroscope_random_walk accelerometer_noise_density "
              "accelerometer_random_walk matrix_sigma");
  const char *name = bore_node_text(document, bore_node_need(document, entry, "kind"));
  bore_sensor_kind kind = BORE_SENSOR_FRAME;
  while (bore_sensor_kind_name(kind) && !bore_name_among(name, bore_sensor_kind_name(kind))) kind++;
  if (!bore_sensor_kind_name(kind)) {
    bore_document_refuse(document, entry, "the kind is '%s'; use camera, imu, lidar or frame",
                         bore_span_excerpt(bore_span_of(name)).text);
  } else if (kind != BORE_SENSOR_CAMERA && bore_node_find(entry, "lens")) {
    bore_document_refuse(document, entry, "only a camera has a lens; correct the kind");
  }
  bore_sensor *sensor = kind == BORE_SENSOR_CAMERA
                            ? read_camera(reader, entry)
                            : bore_reader_add(reader, entry, entry->key, kind);
  if (!sensor) return;
  bore_reader_name(reader, bore_node_find(entry, "topic"), sensor->topic);
  for (size_t i = 0; i < BORE_COUNT_OF(figures); i++) {
    const bore_node *map = *figures[i].section ? bore_node_find(entry, figures[i].section) : entry;
    const double value = bore_node_number(document, bore_node_find(map, figures[i].key));
    memcpy((char *)sensor + figures[i].offset, &value, sizeof value);
  }
  read_links(reader, entry, sensor);
}

// Those that bore_write_rig() would not write again.
static bool has_own_comments(const char *bytes) {
  static const char *const written[] = {OPENING, CLOSING, "# A camera has x right", "# Ordered ",
                                        "# t_reference = "};
  for (const char *at = bytes; (at = strchr(at, '#')); at++) {
    bool is_own = at == bytes || strchr(" \n", at[-1]);
    for (size_t i = 0; i < BORE_COUNT_OF(written); i++) {
      is_own &= strncmp(at, written[i], strlen(written[i])) != 0;
    }
    if (is_own) return true;
  }
  return false;
}

bool bore_read_rig_yaml(bore_rig_reader *reader, const bore_node *root) {
  bore_document *document = reader->document;
  const char *bytes = document->input->bytes;
  const bore_node *format = bore_node_find(root, "format");
  const bool is_numbered = format && bore_is_digit(format->text[0]);
  if (!is_numbered && !strstr(bytes, OPENING)) return false;
  reader->source->format = "rig";
  reader->source->has_comments = has_own_comments(bytes);
  const double version = bore_node_need_number(document, root, "format");
  if (version != FORMAT) {
    bore_document_refuse(document, format,
                         "the rig is in format %g, and this boresight reads format %d; update it",
                         version, FORMAT);
  }
  if (strstr(bytes, OPENING) && !strstr(bytes, CLOSING)) {
    bore_document_refuse(document, NULL,
                         "its last line, '" CLOSING
                         "', is missing, so it seems cut short; copy it again");
  }
  const bore_node *sensors =
      bore_node_need(document, expect_keys(document, root, "format sensors"), "sensors");
  if (!sensors || sensors->kind != BORE_NODE_MAP || !sensors->first) {
    bore_document_refuse(document, sensors, "'sensors' needs a key for each sensor; add one");
    return true;
  }
  for (const bore_node *entry = sensors->first; entry; entry = entry->next) {
    read_sensor(reader, entry);
  }
  return true;
}

static void write_covariance(FILE *file, const char *order, const double *values, size_t size,
                             size_t stride) {
  bool is_measured = false;
  for (size_t i = 0; i < size; i++) is_measured |= values[i * stride + i] != 0;
  if (!is_measured) return;
  fprintf(file, "      # Ordered %s.\n", order);
  bore_put_rows(file, "      covariance", values, size, stride);
}

static void write_lens(FILE *file, const bore_sensor *sensor) {
  const bore_camera *camera = &sensor->camera;
  fprintf(file, "    lens:\n      model: %s\n", bore_lens_name(camera->lens));
  if (camera->width) fprintf(file, "      image_size: [%zu, %zu]\n", camera->width, camera->height);
  bore_put_entry(file, "      fx", camera->fx);
  bore_put_entry(file, "      fy", camera->fy);
  bore_put_entry(file, "      cx", camera->cx);
  bore_put_entry(file, "      cy", camera->cy);
  if (camera->skew != 0) bore_put_entry(file, "      skew", camera->skew);
  bore_put_list(file, "      distortion", camera->distortion, camera->distortion_count);
  if (camera->max_angle_rad > 0) bore_put_entry(file, "      max_angle_rad", camera->max_angle_rad);
  write_covariance(file, "fx, fy, cx, cy, skew, then the distortion",
                   (const double *)sensor->intrinsics_covariance.m,
                   MATRIX_TERMS + camera->distortion_count, BORE_MAX_INTRINSICS);
}

static void write_figures(FILE *file, const bore_sensor *sensor) {
  const char *section = "";
  for (size_t i = 0; i < BORE_COUNT_OF(figures); i++) {
    double value;
    memcpy(&value, (const char *)sensor + figures[i].offset, sizeof value);
    if (value == 0) continue;
    if (strcmp(section, figures[i].section) != 0) fprintf(file, "    %s:\n", figures[i].section);
    section = figures[i].section;
    fputs(section[0] ? "      " : "    ", file);
    bore_put_entry(file, figures[i].key, value);
  }
}

static void write_sensor(FILE *file, const bore_sensor *sensor) {
  fputs("\n  ", file);
  bore_put_text(file, sensor->name);
  fprintf(file, ":\n    kind: %s\n", bore_sensor_kind_name(sensor->kind));
  if (sensor->topic[0]) bore_put_text_entry(file, "    topic", sensor->topic);
  write_figures(file, sensor);
  if (sensor->kind == BORE_SENSOR_CAMERA) write_lens(file, sensor);
  if (sensor->parent[0]) {
    bore_put_text_entry(file, "    mount:\n      parent", sensor->parent);
    bore_put_pose(file, "      parent_from_sensor", sensor->parent_from_sensor);
    write_covariance(file, "x, y, z, then rotation about x, y, z, along the parent's axes",
                     (const double *)sensor->mount_covariance.m, 6, 6);
  }
  if (sensor->clock[0]) {
    fputs("    clock:  # t_reference = t_sensor + time_offset_s\n", file);
    bore_put_text_entry(file, "      reference", sensor->clock);
    bore_put_entry(file, "      time_offset_s", sensor->time_offset_s);
    if (sensor->time_offset_sigma_s > 0) {
      bore_put_entry(file, "      sigma_s", sensor->time_offset_sigma_s);
    }
  }
}

bore_status bore_write_rig(const char *path, const bore_rig *rig, bore_reason *reason) {
  bore_output output;
  bore_status status = bore_check_writable(rig, reason);
  if (status == BORE_OK) status = bore_output_open(&output, path, reason);
  if (status != BORE_OK) return status;
  fprintf(output.stream,
          OPENING
          " Units are metres, seconds, radians and pixels.\n"
          "# A camera has x right, y down and z forward. Its first pixel is centred on (0, 0).\n"
          "format: %d\nsensors:",
          FORMAT);
  for (size_t i = 0; i < rig->count; i++) write_sensor(output.stream, &rig->sensors[i]);
  fputs(CLOSING "\n", output.stream);
  return bore_output_finish(&output, BORE_OK);
}
