// Basalt's calibration.json: a list for each of the cameras' lenses, sizes and mounts on the IMU.
#include "base/sizes.h"
#include "io/rig/reader.h"
#include "math/vec3.h"

static const struct {
  const char *name;
  bore_lens lens;
  const char *terms[9];
} models[] = {
    {"pinhole", BORE_LENS_PINHOLE, {0}},
    {"pinhole-radtan8", BORE_LENS_PINHOLE, {"k1", "k2", "p1", "p2", "k3", "k4", "k5", "k6"}},
    {"kb4", BORE_LENS_KANNALA_BRANDT, {"k1", "k2", "k3", "k4"}},
    {"eucm", BORE_LENS_EUCM, {"alpha", "beta"}},
    {"ucm", BORE_LENS_EUCM, {"alpha"}},
    {"ds", BORE_LENS_DOUBLE_SPHERE, {"xi", "alpha"}},
};

static bore_camera read_lens(bore_rig_reader *reader, const bore_node *entry) {
  bore_document *document = reader->document;
  const bore_node *type = bore_node_need(document, entry, "camera_type");
  const bore_node *values = bore_node_need(document, entry, "intrinsics");
  const char *name = bore_node_text(document, type);
  bore_camera camera = {0};
  camera.fx = bore_node_need_number(document, values, "fx");
  camera.fy = bore_node_need_number(document, values, "fy");
  camera.cx = bore_node_need_number(document, values, "cx");
  camera.cy = bore_node_need_number(document, values, "cy");
  camera.max_angle_rad = atan(bore_node_number(document, bore_node_find(values, "rpmax")));
  for (size_t i = 0; i < BORE_COUNT_OF(models); i++) {
    if (strcmp(name, models[i].name) != 0) continue;
    camera.lens = models[i].lens;
    for (const char *const *term = models[i].terms; *term; term++) {
      camera.distortion[camera.distortion_count++] = bore_node_need_number(document, values, *term);
    }
    if (strcmp(name, "ucm") == 0) camera.distortion[camera.distortion_count++] = 1;
    return camera;
  }
  bore_reader_refuse_lens(reader, type, name);
  return camera;
}

static bore_pose read_pose(bore_document *document, const bore_node *entry) {
  static const char *const keys[] = {"px", "py", "pz", "qx", "qy", "qz", "qw"};
  double v[7];
  for (size_t i = 0; i < 7; i++) v[i] = bore_node_need_number(document, entry, keys[i]);
  const double length = hypot(bore_norm(bore_vec3_from(v + 3)), v[6]);
  if (fabs(length - 1) > 0.02) {
    bore_document_refuse(document, entry, "the quaternion's length is %g, not 1; correct it",
                         length);
  }
  return (bore_pose){bore_rotation_from_quat((bore_quat){v[3], v[4], v[5], v[6]}),
                     bore_vec3_from(v)};
}

// Basalt has a figure for each axis, and a rig keeps the worst.
static double worst_axis(bore_document *document, const bore_node *map, const char *key) {
  double axes[3];
  bore_node_numbers(document, bore_node_find(map, key), axes, 3);
  return fmax(axes[0], fmax(axes[1], axes[2]));
}

static void read_imu(bore_rig_reader *reader, const bore_node *map) {
  bore_document *document = reader->document;
  bore_sensor *imu = bore_reader_add(reader, map, "imu0", BORE_SENSOR_IMU);
  if (!imu) return;
  imu->rate_hz = bore_node_number(document, bore_node_find(map, "imu_update_rate"));
  imu->imu_noise = (bore_imu_noise){
      worst_axis(document, map, "gyro_noise_std"), worst_axis(document, map, "gyro_bias_std"),
      worst_axis(document, map, "accel_noise_std"), worst_axis(document, map, "accel_bias_std")};
  if (bore_node_find(map, "calib_accel_bias vignette")) {
    bore_reader_leave_out(reader, "the IMU's biases and scales, and the vignettes");
  }
}

bool bore_read_basalt(bore_rig_reader *reader, const bore_node *root) {
  bore_document *document = reader->document;
  const bore_node *map = bore_node_find(root, "value0");
  const bore_node *lenses = bore_node_find(map, "intrinsics");
  if (!lenses) return false;
  reader->source->format = "basalt";
  const bore_node *sizes = bore_node_need(document, map, "resolution");
  const bore_node *mounts = bore_node_need(document, map, "t_imu_cam");
  const bore_node *shift = bore_node_find(map, "cam_time_offset_ns");
  if (!sizes || !mounts || sizes->count != lenses->count || mounts->count != lenses->count) {
    bore_document_refuse(document, lenses,
                         "intrinsics, resolution and T_imu_cam differ in length; give each an "
                         "entry for every camera");
    return true;
  }
  read_imu(reader, map);
  const bore_node *size = sizes->first, *mount = mounts->first;
  size_t index = 0;
  for (const bore_node *lens = lenses->first; lens; lens = lens->next) {
    char name[32];
    snprintf(name, sizeof name, "cam%zu", index++);
    bore_camera camera = read_lens(reader, lens);
    bore_reader_size_from(reader, size, &camera);
    bore_reader_add_camera(reader, lens, name, &camera);
    bore_reader_mount(reader, mount, "imu0", name, read_pose(document, mount));
    if (shift) {
      bore_reader_time_offset(reader, shift, "imu0", name, bore_node_number(document, shift) / 1e9);
    }
    size = size->next;
    mount = mount->next;
  }
  return true;
}
