#include "io/rig/reader.h"

#include "base/status.h"
#include "math/mat3.h"

void bore_reader_pass(bore_rig_reader *reader, const bore_node *node, bore_status status,
                      const bore_reason *cause) {
  if (status == BORE_BAD_INPUT) bore_document_refuse(reader->document, node, "%s", cause->text);
  if (reader->document->status == BORE_OK) reader->document->status = status;
}

bore_sensor *bore_reader_add(bore_rig_reader *reader, const bore_node *node, const char *name,
                             bore_sensor_kind kind) {
  bore_reason cause;
  if (reader->document->status != BORE_OK) return NULL;
  bore_reader_pass(reader, node, bore_rig_add(reader->rig, name, kind, &cause), &cause);
  return reader->document->status == BORE_OK ? bore_rig_find(reader->rig, name) : NULL;
}

bore_sensor *bore_reader_add_camera(bore_rig_reader *reader, const bore_node *node,
                                    const char *name, const bore_camera *camera) {
  const bore_sensor *namesake = bore_rig_find(reader->rig, name);
  if (namesake && namesake->kind == BORE_SENSOR_CAMERA) {
    bore_document_refuse(reader->document, node, "two cameras are named %s; rename one", name);
  }
  if (reader->document->status != BORE_OK) return NULL;
  bore_reason cause;
  const bore_status status = bore_rig_set_camera(reader->rig, name, camera, NULL, &cause);
  bore_reader_pass(reader, node, status, &cause);
  return status == BORE_OK ? bore_rig_find(reader->rig, name) : NULL;
}

void bore_reader_mount(bore_rig_reader *reader, const bore_node *node, const char *a, const char *b,
                       bore_pose a_from_b) {
  bore_reason cause;
  if (reader->document->status != BORE_OK) return;
  bore_reader_pass(reader, node, bore_rig_set_mount(reader->rig, a, b, a_from_b, NULL, &cause),
                   &cause);
}

void bore_reader_time_offset(bore_rig_reader *reader, const bore_node *node, const char *a,
                             const char *b, double offset_s) {
  bore_reason cause;
  if (reader->document->status != BORE_OK) return;
  bore_reader_pass(reader, node, bore_rig_set_time_offset(reader->rig, a, b, offset_s, 0, &cause),
                   &cause);
}

void bore_reader_leave_out(bore_rig_reader *reader, const char *what) {
  bore_reason *list = &reader->source->left_out;
  if (!strstr(list->text, what)) bore_reason_append(list, "%s%s", list->text[0] ? "; " : "", what);
}

static bore_pose pose_of_rows(bore_rig_reader *reader, const bore_node *node,
                              const double rows[16]) {
  bore_pose pose = bore_pose_identity();
  bore_reason cause;
  bore_reader_pass(reader, node, bore_pose_from_matrix(rows, &pose, &cause), &cause);
  return pose;
}

bore_pose bore_reader_pose(bore_rig_reader *reader, const bore_node *node) {
  double rows[16];
  if (bore_node_numbers(reader->document, node, rows, 16) == 12) {
    rows[15] = 1;
  } else {
    bore_node_exactly(reader->document, node, rows, 16);
  }
  return pose_of_rows(reader, node, rows);
}

bore_pose bore_reader_pose_of_parts(bore_rig_reader *reader, const bore_node *rotation,
                                    const bore_node *translation) {
  double turn[9], shift[3] = {0}, rows[16];
  if (translation) bore_node_exactly(reader->document, translation, shift, 3);
  bore_pose pose = {.translation = bore_vec3_from(shift)};
  if (bore_node_numbers(reader->document, rotation, turn, 9) == 3) {
    pose.rotation = bore_rotation_from_vector(bore_vec3_from(turn));
  } else {
    bore_node_exactly(reader->document, rotation, turn, 9);
    memcpy(pose.rotation.m, turn, sizeof turn);
  }
  bore_pose_to_matrix(pose, rows);
  return pose_of_rows(reader, rotation, rows);
}

void bore_reader_name(bore_rig_reader *reader, const bore_node *node, char name[BORE_NAME_BYTES]) {
  const char *text = bore_node_text(reader->document, node);
  if (snprintf(name, BORE_NAME_BYTES, "%s", text) < BORE_NAME_BYTES) return;
  bore_document_refuse(reader->document, node, "a name takes up to %d bytes; shorten it",
                       BORE_NAME_BYTES - 1);
}

void bore_reader_matrix(bore_rig_reader *reader, const bore_node *node, const double k[9],
                        bore_camera *camera) {
  if (k[3] != 0 || k[6] != 0 || k[7] != 0 || fabs(k[8] - 1) > 1e-9) {
    bore_document_refuse(reader->document, node,
                         "the camera matrix is not fx skew cx, 0 fy cy, 0 0 1; %s",
                         k[2] == 0 && k[6] != 0 ? "it looks transposed, so write it by rows"
                                                : "correct it, or calibrate the camera");
  }
  camera->fx = k[0];
  camera->skew = k[1];
  camera->cx = k[2];
  camera->fy = k[4];
  camera->cy = k[5];
}

void bore_reader_size(bore_rig_reader *reader, const bore_node *node, const double size[2],
                      bore_camera *camera) {
  const double longest_side = 1e6;
  for (int i = 0; i < 2; i++) {
    if (size[i] >= 0 && size[i] <= longest_side && size[i] == floor(size[i]) &&
        (size[0] > 0) == (size[1] > 0)) {
      continue;
    }
    bore_document_refuse(reader->document, node,
                         "the image is %g x %g; give its width and height in whole pixels", size[0],
                         size[1]);
    return;
  }
  camera->width = (size_t)size[0];
  camera->height = (size_t)size[1];
}

void bore_reader_size_from(bore_rig_reader *reader, const bore_node *node, bore_camera *camera) {
  double size[2] = {0};
  if (node) bore_node_exactly(reader->document, node, size, 2);
  bore_reader_size(reader, node, size, camera);
}

void bore_reader_distortion(bore_rig_reader *reader, const bore_node *node, bore_camera *camera) {
  enum { WITH_TILT = BORE_MAX_DISTORTION + 2 };
  double values[WITH_TILT];
  size_t count = bore_node_numbers(reader->document, node, values, WITH_TILT);
  if (count == WITH_TILT) {
    count = BORE_MAX_DISTORTION;
    if (values[count] != 0 || values[count + 1] != 0) {
      bore_reader_refuse_lens(reader, node, "OpenCV's tilted sensor, with 14 coefficients");
    }
  }
  if (camera->distortion_count + count > BORE_MAX_DISTORTION) {
    bore_document_refuse(reader->document, node,
                         "no lens takes %zu distortion coefficients; correct the list", count);
    return;
  }
  memcpy(camera->distortion + camera->distortion_count, values, count * sizeof *values);
  camera->distortion_count += count;
}

void bore_reader_refuse_lens(bore_rig_reader *reader, const bore_node *node, const char *name) {
  bore_document_refuse(reader->document, node,
                       "the lens '%s' is not supported; convert or calibrate it as a pinhole with "
                       "OpenCV's distortion, Kannala-Brandt, Mei, EUCM or double sphere",
                       bore_span_excerpt(bore_span_of(name)).text);
}
