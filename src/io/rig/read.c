// Tells the formats of camera and rig files apart, by their content.
#include <sys/stat.h>

#include "base/sizes.h"
#include "base/status.h"
#include "io/recording/topic/readers.h"
#include "io/rig/reader.h"
#include "io/text/plain.h"

typedef void format_reader(bore_rig_reader *reader);

static void read_tree(bore_rig_reader *reader) {
  static bore_tree_format *const tree_formats[] = {bore_read_rig_yaml, bore_read_basalt,
                                                   bore_read_mrcal,    bore_read_euroc,
                                                   bore_read_kalibr,   bore_read_opencv};
  bore_document *document = reader->document;
  const bool has_keys = strpbrk(document->input->bytes, ":<[{") != NULL;
  const bore_node *root = has_keys ? bore_parse_document(document) : NULL;
  for (size_t i = 0; root && i < BORE_COUNT_OF(tree_formats); i++) {
    if (tree_formats[i](reader, root)) return;
  }
  bore_document_refuse(document, NULL,
                       "it has no camera_matrix as a list of numbers, and no other sensor; give a "
                       "rig.yaml, a file of OpenCV, ROS, Kalibr, EuRoC, KITTI, COLMAP, Basalt or "
                       "mrcal, or YAML with K: [fx, 0, cx, 0, fy, cy, 0, 0, 1] and D: [k1, k2, p1, "
                       "p2, k3]");
}

static format_reader *reader_for(const bore_input *input) {
  const bore_lines lines = bore_lines_of(input->bytes, input->size);
  if (bore_path_ends_with(input->path, ".bin")) return bore_read_colmap_binary;
  if (bore_is_ros_ini(lines)) return bore_read_ros_ini;
  if (bore_is_kitti(lines)) return bore_read_kitti;
  return bore_is_colmap(lines) ? bore_read_colmap : read_tree;
}

bool bore_is_rig_file(const char *path) {
  static const char *const endings[] = {".yaml", ".yml",         ".xml",       ".json",
                                        ".ini",  ".cameramodel", "cameras.bin"};
  for (size_t i = 0; i < BORE_COUNT_OF(endings); i++) {
    if (bore_path_ends_with(path, endings[i])) return true;
  }
  if (bore_is_cloud_path(path)) return false;
  bore_input input;
  const bool found = bore_peek_text(&input, path) == BORE_OK &&
                     (reader_for(&input) != read_tree || strstr(input.bytes, "camera_matrix") ||
                      strstr(input.bytes, "distortion_model"));
  bore_input_finish(&input, BORE_OK, NULL);
  return found;
}

bore_status bore_read_rig(const char *path, bore_rig *rig, bore_rig_source *source,
                          bore_reason *reason) {
  *rig = (bore_rig){0};
  if (bore_is_recording(path)) return bore_read_topic_rig(path, rig, source, reason);
  struct stat about;
  if (stat(path, &about) == 0 && about.st_size > BORE_MAX_DOCUMENT_BYTES) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "%s: a camera or rig file may hold up to %d MiB; check the path", path,
                     BORE_MAX_DOCUMENT_BYTES >> 20);
  }
  bore_input input;
  bore_rig_source found = {0};
  bore_document document = {&input, bore_input_load(&input, path, reason)};
  if (document.status == BORE_OK && !bore_path_ends_with(path, ".bin")) {
    document.status = bore_decode_text(&input);
  }
  bore_rig_reader reader = {&document, rig, &found};
  if (document.status == BORE_OK) reader_for (&input)(&reader);
  if (rig->count == 0) bore_document_refuse(&document, NULL, "it lists no camera; export it again");
  bore_reason cause;
  if (document.status == BORE_OK) {
    bore_reader_pass(&reader, NULL, bore_rig_check(rig, &cause), &cause);
  }
  if (document.status != BORE_OK) bore_rig_free(rig);
  if (source) *source = found;
  return bore_input_finish(&input, document.status, NULL);
}

bore_status bore_read_camera(const char *path, const char *name, bore_camera *camera,
                             bore_reason *reason) {
  bore_rig rig;
  bore_status status = bore_read_rig(path, &rig, NULL, reason);
  if (status != BORE_OK) return status;
  const bore_sensor *sensor;
  bore_reason cause;
  status = bore_rig_camera(&rig, name, &sensor, &cause);
  if (status == BORE_OK) {
    *camera = sensor->camera;
  } else {
    bore_fail(reason, status, "%s: %s", path, cause.text);
  }
  bore_rig_free(&rig);
  return status;
}
