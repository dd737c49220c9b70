// KITTI's lines of "key: numbers": the raw recordings' calib_*.txt, and the benchmarks' calib.txt.
#include "io/rig/reader.h"
#include "io/tree/builder.h"
#include "math/pose.h"

enum { MOST_CAMERAS = 10 };

static bool split_line(bore_span line, bore_span *key, bore_span *value) {
  *key = bore_take_word(&line);
  *value = line.start ? bore_span_trim(line) : (bore_span){key->end, key->end};
  if (key->start < key->end && key->end[-1] == ':') key->end--;
  return key->start < key->end;
}

// Unlike YAML's, its values are bare rows of numbers.
bool bore_is_kitti(bore_lines lines) {
  for (bore_span line, key, value; bore_take_line(&lines, &line);) {
    if (!split_line(line, &key, &value)) continue;
    const bool is_row =
        value.start < value.end && (bore_is_digit(*value.start) || *value.start == '-');
    if (is_row && (bore_span_is(key, "p0") || bore_span_is(key, "k_00"))) return true;
    if (lines.number == 1 && bore_span_is(key, "calib_time")) return true;
  }
  return false;
}

static const bore_node *parse(bore_document *document) {
  bore_builder builder = {.document = document};
  bore_lines lines = bore_lines_of(document->input->bytes, document->input->size);
  bore_builder_open(&builder, (bore_node){.kind = BORE_NODE_MAP});
  for (bore_span line, key, value; document->status == BORE_OK && bore_take_line(&lines, &line);) {
    if (!split_line(line, &key, &value)) continue;
    bore_builder_add(&builder, (bore_node){.key = bore_builder_text(&builder, key),
                                           .text = bore_builder_text(&builder, value),
                                           .line = lines.number});
  }
  bore_builder_close(&builder);
  return builder.root;
}

static bore_excerpt numbered(const char *stem, int index) {
  bore_excerpt name;
  snprintf(name.text, sizeof name.text, "%s%d", stem, index);
  return name;
}

static void read_raw_camera(bore_rig_reader *reader, const bore_node *root, int index) {
  bore_document *document = reader->document;
  const bore_node *matrix = bore_node_find(root, numbered("K_0", index).text);
  if (!matrix) return;
  bore_camera camera = {0};
  double k[9];
  bore_node_exactly(document, matrix, k, 9);
  bore_reader_matrix(reader, matrix, k, &camera);
  bore_node_exactly(document, bore_node_need(document, root, numbered("D_0", index).text),
                    camera.distortion, camera.distortion_count = 5);
  bore_reader_size_from(reader, bore_node_need(document, root, numbered("S_0", index).text),
                        &camera);
  bore_reader_add_camera(reader, matrix, numbered("cam", index).text, &camera);
  if (bore_node_find(root, numbered("P_rect_0", index).text)) {
    bore_reader_leave_out(reader, "P_rect; these lenses are those of the unrectified images");
  }
  const bore_node *rotation = bore_node_need(document, root, numbered("R_0", index).text);
  const bore_node *translation = bore_node_need(document, root, numbered("T_0", index).text);
  if (index == 0) return;
  bore_reader_mount(reader, rotation, "cam0", numbered("cam", index).text,
                    bore_pose_inverse(bore_reader_pose_of_parts(reader, rotation, translation)));
}

// P = K [I t], where t is the position of the first camera in this one.
static void read_rectified_camera(bore_rig_reader *reader, const bore_node *root, int index) {
  const bore_node *projection = bore_node_find(root, numbered("P", index).text);
  if (!projection) return;
  bore_camera camera = {0};
  double p[12];
  bore_node_exactly(reader->document, projection, p, 12);
  bore_reader_matrix(reader, projection,
                     (double[]){p[0], p[1], p[2], p[4], p[5], p[6], p[8], p[9], p[10]}, &camera);
  bore_reader_add_camera(reader, projection, numbered("cam", index).text, &camera);
  bore_vec3 t = {.z = p[11]};
  t.y = (p[7] - camera.cy * t.z) / camera.fy;
  t.x = (p[3] - camera.cx * t.z - camera.skew * t.y) / camera.fx;
  if (index == 0) {
    if (bore_norm(t) == 0) return;
    bore_document_refuse(reader->document, projection, "P0 must end its rows in 0; correct it");
  }
  bore_reader_mount(reader, projection, "cam0", numbered("cam", index).text,
                    bore_pose_from_translation(bore_scale(-1, t)));
}

static void mount_lidar(bore_rig_reader *reader, const bore_node *node, bore_pose cam0_from_lidar) {
  bore_reader_add(reader, node, "velodyne", BORE_SENSOR_LIDAR);
  bore_reader_mount(reader, node, "cam0", "velodyne", cam0_from_lidar);
}

static void mount_imu(bore_rig_reader *reader, const bore_node *node, bore_pose lidar_from_imu) {
  bore_reader_add(reader, node, "velodyne", BORE_SENSOR_LIDAR);
  bore_reader_add(reader, node, "imu0", BORE_SENSOR_IMU);
  bore_reader_mount(reader, node, "velodyne", "imu0", lidar_from_imu);
}

static void read_benchmark_mounts(bore_rig_reader *reader, const bore_node *root) {
  const bore_node *lidar = bore_node_find(root, "tr tr_velo_to_cam tr_velo_cam");
  const bore_node *turn = bore_node_find(root, "r0_rect r_rect");
  const bore_node *imu = bore_node_find(root, "tr_imu_to_velo tr_imu_velo");
  if (lidar) {
    const bore_pose rectified_from_raw =
        turn ? bore_reader_pose_of_parts(reader, turn, NULL) : bore_pose_identity();
    mount_lidar(reader, lidar,
                bore_pose_compose(rectified_from_raw, bore_reader_pose(reader, lidar)));
  }
  if (imu) mount_imu(reader, imu, bore_reader_pose(reader, imu));
}

// Two of the raw files hold only R and T, so their names tell what those join.
static void read_raw_mount(bore_rig_reader *reader, const bore_node *root) {
  bore_document *document = reader->document;
  const bore_node *rotation = bore_node_need(document, root, "R");
  const bore_pose pose =
      bore_reader_pose_of_parts(reader, rotation, bore_node_need(document, root, "T"));
  if (bore_node_find(root, "delta_f") || strstr(document->input->path, "velo_to_cam")) {
    mount_lidar(reader, rotation, pose);
  } else if (strstr(document->input->path, "imu_to_velo")) {
    mount_imu(reader, rotation, pose);
  } else {
    bore_document_refuse(document, rotation,
                         "nothing says what R and T join; name the file calib_velo_to_cam.txt or "
                         "calib_imu_to_velo.txt");
  }
}

void bore_read_kitti(bore_rig_reader *reader) {
  reader->source->format = "kitti";
  const bore_node *root = parse(reader->document);
  for (int index = 0; index < MOST_CAMERAS; index++) {
    read_raw_camera(reader, root, index);
    read_rectified_camera(reader, root, index);
  }
  read_benchmark_mounts(reader, root);
  if (reader->rig->count == 0) read_raw_mount(reader, root);
}
