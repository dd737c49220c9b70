// What the readers of camera and rig files share. As in a document, the first refusal sticks.
#ifndef BORE_IO_RIG_READER_H
#define BORE_IO_RIG_READER_H

#include "io/tree/tree.h"

typedef struct {
  bore_document *document;
  bore_rig *rig;
  bore_rig_source *source;
} bore_rig_reader;

// Each returns false, and does nothing, if the document is not in its format.
typedef bool bore_tree_format(bore_rig_reader *reader, const bore_node *root);
bore_tree_format bore_read_rig_yaml, bore_read_kalibr, bore_read_euroc, bore_read_basalt,
    bore_read_mrcal, bore_read_opencv;

// The formats with a syntax of their own.
bool bore_is_ros_ini(bore_lines lines);
bool bore_is_kitti(bore_lines lines);
bool bore_is_colmap(bore_lines lines);
void bore_read_ros_ini(bore_rig_reader *reader);
void bore_read_kitti(bore_rig_reader *reader);
void bore_read_colmap(bore_rig_reader *reader);
void bore_read_colmap_binary(bore_rig_reader *reader);

// Turns the failure of a call on the rig into a refusal at the node.
void bore_reader_pass(bore_rig_reader *reader, const bore_node *node, bore_status status,
                      const bore_reason *cause);

// These add a sensor. It stays in place until the next is added, and is NULL after a refusal.
bore_sensor *bore_reader_add(bore_rig_reader *reader, const bore_node *node, const char *name,
                             bore_sensor_kind kind);
bore_sensor *bore_reader_add_camera(bore_rig_reader *reader, const bore_node *node,
                                    const char *name, const bore_camera *camera);

void bore_reader_mount(bore_rig_reader *reader, const bore_node *node, const char *a, const char *b,
                       bore_pose a_from_b);

// t_a = t_b + offset.
void bore_reader_time_offset(bore_rig_reader *reader, const bore_node *node, const char *a,
                             const char *b, double offset_s);

// Notes something that the file holds and the rig does not.
void bore_reader_leave_out(bore_rig_reader *reader, const char *what);

// From a 4x4 matrix, or its first three rows.
bore_pose bore_reader_pose(bore_rig_reader *reader, const bore_node *node);

// From a rotation, as a matrix or a vector, and a translation, which may be NULL.
bore_pose bore_reader_pose_of_parts(bore_rig_reader *reader, const bore_node *rotation,
                                    const bore_node *translation);

// Copies a name or a topic.
void bore_reader_name(bore_rig_reader *reader, const bore_node *node, char name[BORE_NAME_BYTES]);

// These fill in parts of a camera. The matrix is 3x3 by rows, and the size is a width and a height.
void bore_reader_matrix(bore_rig_reader *reader, const bore_node *node, const double k[9],
                        bore_camera *camera);
void bore_reader_size(bore_rig_reader *reader, const bore_node *node, const double size[2],
                      bore_camera *camera);
void bore_reader_size_from(bore_rig_reader *reader, const bore_node *node, bore_camera *camera);

static inline void bore_camera_set_focal_and_centre(bore_camera *camera, const double values[4]) {
  camera->fx = values[0];
  camera->fy = values[1];
  camera->cx = values[2];
  camera->cy = values[3];
}

// Adds the node's numbers to the camera's distortion.
void bore_reader_distortion(bore_rig_reader *reader, const bore_node *node, bore_camera *camera);

// Refuses a lens by its name.
void bore_reader_refuse_lens(bore_rig_reader *reader, const bore_node *node, const char *name);

#endif
