// Kalibr's chains of cameras and IMUs, also as OpenVINS writes them, and EuRoC's sensor.yaml.
#include <stdlib.h>

#include "base/sizes.h"
#include "io/rig/reader.h"
#include "math/pose.h"

#define TERMS "distortion_coeffs distortion_coefficients"

// `intrinsics` lists a lens's own coefficients before fx, fy, cx and cy.
static const struct {
  const char *name;
  bore_lens lens;
  size_t leading;
} projections[] = {
    {"pinhole", BORE_LENS_PINHOLE, 0},
    {"omni", BORE_LENS_MEI, 1},
    {"eucm", BORE_LENS_EUCM, 2},
    {"ds", BORE_LENS_DOUBLE_SPHERE, 2},
};

static void read_distortion(bore_rig_reader *reader, const bore_node *map, bore_camera *camera) {
  const bore_node *model = bore_node_need(reader->document, map, "distortion_model");
  const char *name = bore_node_text(reader->document, model);
  const bool can_bend = camera->lens == BORE_LENS_PINHOLE || camera->lens == BORE_LENS_MEI;
  if (bore_name_among(name, "none")) {
    if (camera->lens == BORE_LENS_MEI) camera->distortion_count += 4;
    return;
  }
  if (camera->lens == BORE_LENS_PINHOLE && bore_name_among(name, "equidistant equi fisheye")) {
    camera->lens = BORE_LENS_KANNALA_BRANDT;
  } else if (!can_bend || !bore_name_among(name, "radtan radial_tangential plumb_bob")) {
    bore_reader_refuse_lens(reader, model, name);
  }
  bore_reader_distortion(reader, bore_node_need(reader->document, map, TERMS), camera);
}

static bore_sensor *read_camera(bore_rig_reader *reader, const bore_node *map, const char *name) {
  bore_document *document = reader->document;
  const bore_node *model = bore_node_need(document, map, "camera_model");
  const char *projection = bore_node_text(document, model);
  for (size_t i = 0; i < BORE_COUNT_OF(projections); i++) {
    if (!bore_name_among(projection, projections[i].name)) continue;
    const size_t leading = projections[i].leading;
    double values[6];
    bore_node_exactly(document, bore_node_need(document, map, "intrinsics"), values, leading + 4);
    bore_camera camera = {.lens = projections[i].lens, .distortion_count = leading};
    memcpy(camera.distortion, values, leading * sizeof *values);
    bore_camera_set_focal_and_centre(&camera, values + leading);
    read_distortion(reader, map, &camera);
    bore_reader_size_from(reader, bore_node_find(map, "resolution"), &camera);
    return bore_reader_add_camera(reader, map, name, &camera);
  }
  bore_reader_refuse_lens(reader, model, projection);
  return NULL;
}

static bore_sensor *read_imu(bore_rig_reader *reader, const bore_node *map, const char *name) {
  bore_document *document = reader->document;
  bore_sensor *imu = bore_reader_add(reader, map, name, BORE_SENSOR_IMU);
  if (!imu) return NULL;
  imu->imu_noise = (bore_imu_noise){
      bore_node_need_number(document, map, "gyroscope_noise_density"),
      bore_node_need_number(document, map, "gyroscope_random_walk"),
      bore_node_need_number(document, map, "accelerometer_noise_density"),
      bore_node_need_number(document, map, "accelerometer_random_walk"),
  };
  if (bore_node_find(map, "accelerometers gyroscopes tw ta")) {
    bore_reader_leave_out(reader, "the IMU's scale and misalignment");
  }
  return imu;
}

static bool is_camera(const bore_node *map) {
  return bore_node_find(map, "camera_model") && bore_node_find(map, "intrinsics");
}

static bool is_imu(const bore_node *map) {
  return bore_node_find(map, "gyroscope_noise_density accelerometer_noise_density") != NULL;
}

static void read_sensor(bore_rig_reader *reader, const bore_node *map, const char *name) {
  bore_sensor *sensor = (is_imu(map) ? read_imu : read_camera)(reader, map, name);
  if (!sensor) return;
  bore_reader_name(reader, bore_node_find(map, "rostopic"), sensor->topic);
  sensor->rate_hz = bore_node_number(reader->document, bore_node_find(map, "update_rate rate_hz"));
}

// The chain from camera to camera repeats what the mounts on the IMU say, where those are given.
static void read_chain_link(bore_rig_reader *reader, const bore_node *link, const char *name,
                            const char *previous) {
  const double tolerance = 1e-3;  // In metres, at a range of a metre.
  const bore_pose previous_from_camera = bore_pose_inverse(bore_reader_pose(reader, link));
  bore_pose by_imu;
  if (bore_rig_transform(reader->rig, previous, name, &by_imu, NULL, NULL) != BORE_OK) {
    bore_reader_mount(reader, link, previous, name, previous_from_camera);
    return;
  }
  double gap[6];
  bore_pose_motion(by_imu, previous_from_camera, by_imu.translation, gap);
  if (bore_motion_size(gap, 1) > tolerance) {
    bore_reader_leave_out(reader, "T_cn_cnm1, which contradicts the mounts on the IMU");
  }
}

static void read_camera_links(bore_rig_reader *reader, const bore_node *map, const char *previous) {
  const bore_node *mount = bore_node_find(map, "t_cam_imu t_imu_cam");
  const bore_node *shift = bore_node_find(map, "timeshift_cam_imu");
  const bore_node *link = bore_node_find(map, "t_cn_cnm1");
  if (mount || shift) bore_reader_add(reader, map, "imu0", BORE_SENSOR_IMU);
  if (mount) {
    const bore_pose pose = bore_reader_pose(reader, mount);
    bore_reader_mount(reader, mount, "imu0", map->key,
                      bore_name_among(mount->key, "t_imu_cam") ? pose : bore_pose_inverse(pose));
  }
  if (shift) {
    bore_reader_time_offset(reader, shift, "imu0", map->key,
                            bore_node_number(reader->document, shift));
  }
  if (link && previous) read_chain_link(reader, link, map->key, previous);
}

// Kalibr's body is the first IMU.
static void read_imu_links(bore_rig_reader *reader, const bore_node *map) {
  const bore_node *mount = bore_node_find(map, "t_i_b");
  const bore_node *shift = bore_node_find(map, "time_offset");
  if (strcmp(map->key, "imu0") == 0) return;
  if (mount) {
    bore_reader_mount(reader, mount, "imu0", map->key,
                      bore_pose_inverse(bore_reader_pose(reader, mount)));
  }
  if (shift) {
    bore_reader_time_offset(reader, shift, "imu0", map->key,
                            bore_node_number(reader->document, shift));
  }
}

static bool is_numbered_camera(const bore_node *map) {
  return strncmp(map->key, "cam", 3) == 0 && bore_is_digit(map->key[3]);
}

// The camera that T_cn_cnm1 starts from is the one numbered before, wherever it stands in the file.
static const char *previous_camera(const bore_node *root, const bore_node *camera) {
  char name[32];
  if (!is_numbered_camera(camera)) return NULL;
  snprintf(name, sizeof name, "cam%lu", strtoul(camera->key + 3, NULL, 10) - 1);
  const bore_node *previous = bore_node_find(root, name);
  return previous ? previous->key : NULL;
}

bool bore_read_kalibr(bore_rig_reader *reader, const bore_node *root) {
  const bore_node *sensor = root->first;
  while (sensor && !is_camera(sensor) && !is_imu(sensor)) sensor = sensor->next;
  if (!sensor) return false;
  reader->source->format = "kalibr";
  for (const bore_node *map = root->first; map; map = map->next) {
    // A camera that lacks a key must be refused, and not passed over.
    if (is_camera(map) || is_imu(map) || is_numbered_camera(map))
      read_sensor(reader, map, map->key);
  }
  for (const bore_node *map = root->first; map; map = map->next) {
    if (reader->document->status != BORE_OK) break;
    if (is_camera(map)) read_camera_links(reader, map, previous_camera(root, map));
    if (is_imu(map)) read_imu_links(reader, map);
  }
  return true;
}

// EuRoC names a sensor by the folder that its sensor.yaml lies in.
static void name_by_folder(const char *path, char name[BORE_NAME_BYTES]) {
  if (!bore_path_ends_with(path, "/sensor.yaml")) return;
  const char *end = strrchr(path, '/'), *start = end;
  while (start > path && start[-1] != '/') start--;
  if (bore_is_letter(*start)) snprintf(name, BORE_NAME_BYTES, "%.*s", (int)(end - start), start);
}

bool bore_read_euroc(bore_rig_reader *reader, const bore_node *root) {
  if (!is_camera(root) && !is_imu(root)) return false;
  const bore_node *mount = bore_node_find(root, "t_bs");
  reader->source->format = mount ? "euroc" : "kalibr";
  char name[BORE_NAME_BYTES];
  snprintf(name, sizeof name, "%s", is_imu(root) ? "imu0" : "cam0");
  name_by_folder(reader->document->input->path, name);
  read_sensor(reader, root, name);
  if (mount) bore_reader_mount(reader, mount, "body", name, bore_reader_pose(reader, mount));
  return true;
}
