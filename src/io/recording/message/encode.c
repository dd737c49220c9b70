#include "io/recording/message/encode.h"

#include "base/sizes.h"
#include "image/image.h"
#include "io/cloud/field.h"
#include "io/recording/message/cloud.h"
#include "io/recording/message/pixels.h"

typedef struct {
  bore_buffer *to;
  size_t origin;  // Numbers are aligned from here.
} cdr;

static cdr start(bore_buffer *to) {
  bore_buffer_append(to, "\0\1\0\0", 4);
  return (cdr){to, to->size};
}

static void put_numbers(cdr out, const void *numbers, size_t count, size_t size) {
  bore_put_whole(out.to, 0, (out.origin - out.to->size) % size);
  bore_buffer_append(out.to, numbers, count * size);
}

// From a vector, a quaternion, a matrix or an array.
#define PUT_DOUBLES(out, source) put_numbers(out, &(source), sizeof(source) / 8, sizeof(double))

static void put_whole(cdr out, size_t value) {
  put_numbers(out, &(uint32_t){(uint32_t)value}, 1, sizeof(uint32_t));
}

static void put_byte(cdr out, uint8_t value) {
  bore_put_whole(out.to, value, 1);
}

static void put_text(cdr out, const char *text) {
  put_whole(out, strlen(text) + 1);
  bore_buffer_append(out.to, text, strlen(text) + 1);
}

static void put_header(cdr out, int64_t stamp_ns, const char *frame) {
  put_whole(out, (size_t)(stamp_ns / 1000000000));
  put_whole(out, (size_t)(stamp_ns % 1000000000));
  put_text(out, frame);
}

static cdr start_stamped(bore_buffer *to, bore_address at) {
  const cdr out = start(to);
  put_header(out, at.stamp_ns, at.frame);
  return out;
}

static void put_pose(cdr out, bore_pose pose) {
  const bore_quat rotation = bore_rotation_to_quat(pose.rotation);
  PUT_DOUBLES(out, pose.translation);
  PUT_DOUBLES(out, rotation);
}

const char *bore_encode_imu(bore_buffer *to, bore_address at, bore_vec3 gyro_rad_s,
                            const bore_vec3 *accel_m_s2) {
  static const bore_mat3 missing = {{{-1}}};
  static const bore_mat3 unknown;
  const bore_quat orientation = {.w = 1};
  const bore_vec3 accel = accel_m_s2 ? *accel_m_s2 : (bore_vec3){0};
  const cdr out = start_stamped(to, at);
  PUT_DOUBLES(out, orientation);
  PUT_DOUBLES(out, missing);
  PUT_DOUBLES(out, gyro_rad_s);
  PUT_DOUBLES(out, unknown);
  PUT_DOUBLES(out, accel);
  PUT_DOUBLES(out, *(accel_m_s2 ? &unknown : &missing));
  return "sensor_msgs/msg/Imu";
}

const char *bore_encode_pose(bore_buffer *to, bore_address at, bore_pose pose,
                             const bore_mat6 *covariance) {
  const cdr out = start_stamped(to, at);
  put_pose(out, pose);
  if (!covariance) return "geometry_msgs/msg/PoseStamped";
  PUT_DOUBLES(out, *covariance);
  return "geometry_msgs/msg/PoseWithCovarianceStamped";
}

const char *bore_encode_odometry(bore_buffer *to, bore_address at, const char *child,
                                 bore_pose pose, const bore_vec3 twist[2]) {
  static const bore_mat6 unknown;
  static const bore_vec3 still[2];
  const cdr out = start_stamped(to, at);
  put_text(out, child);
  put_pose(out, pose);
  PUT_DOUBLES(out, unknown);
  put_numbers(out, twist ? twist : still, 6, sizeof(double));
  PUT_DOUBLES(out, unknown);
  return "nav_msgs/msg/Odometry";
}

static void put_transform(cdr out, bore_address at, const char *child, bore_pose pose) {
  put_header(out, at.stamp_ns, at.frame);
  put_text(out, child);
  put_pose(out, pose);
}

const char *bore_encode_transform(bore_buffer *to, bore_address at, const char *child,
                                  bore_pose pose) {
  const cdr out = start(to);
  put_whole(out, 1);
  put_transform(out, at, child, pose);
  return "tf2_msgs/msg/TFMessage";
}

const char *bore_encode_mounts(bore_buffer *to, int64_t stamp_ns, const bore_rig *rig) {
  const cdr out = start(to);
  size_t count = 0;
  for (size_t i = 0; i < rig->count; i++) count += rig->sensors[i].parent[0] != '\0';
  put_whole(out, count);
  for (size_t i = 0; i < rig->count; i++) {
    const bore_sensor *sensor = &rig->sensors[i];
    const bore_address at = {.frame = sensor->parent, .stamp_ns = stamp_ns};
    if (sensor->parent[0]) put_transform(out, at, sensor->name, sensor->parent_from_sensor);
  }
  return "tf2_msgs/msg/TFMessage";
}

const char *bore_encode_path(bore_buffer *to, bore_address at, const bore_trajectory *trajectory,
                             size_t step) {
  const cdr out = start_stamped(to, at);
  const size_t count = bore_divide_up(trajectory->count - 1, step) + 1;
  put_whole(out, count);
  for (size_t k = 0; k < count; k++) {
    const size_t i = bore_min_size(k * step, trajectory->count - 1);
    put_header(out, trajectory->stamps_ns[i], at.frame);
    put_pose(out, trajectory->poses[i]);
  }
  return "nav_msgs/msg/Path";
}

const char *bore_encode_image(bore_buffer *to, bore_address at, const bore_image *image) {
  const size_t row_bytes = bore_image_row_bytes(image);
  const cdr out = start_stamped(to, at);
  put_whole(out, image->height);
  put_whole(out, image->width);
  put_text(out, bore_encoding_of(image));
  put_byte(out, false);  // Not big-endian.
  put_whole(out, row_bytes);
  put_whole(out, row_bytes * image->height);
  for (size_t y = 0; y < image->height; y++) {
    bore_buffer_append(to, bore_image_row(image, y), row_bytes);
  }
  return "sensor_msgs/msg/Image";
}

const char *bore_encode_image_file(bore_buffer *to, bore_address at, const char *format,
                                   bore_bytes file) {
  const cdr out = start_stamped(to, at);
  put_text(out, format);
  put_whole(out, file.size);
  bore_buffer_append(to, file.at, file.size);
  return "sensor_msgs/msg/CompressedImage";
}

const char *bore_ros_lens_name(const bore_camera *camera) {
  if (camera->lens == BORE_LENS_KANNALA_BRANDT) return "equidistant";
  if (camera->lens != BORE_LENS_PINHOLE || camera->distortion_count > 8) return NULL;
  return camera->distortion_count > 5 ? "rational_polynomial" : "plumb_bob";
}

const char *bore_encode_camera(bore_buffer *to, bore_address at, const bore_camera *camera) {
  const double matrix[3][3] = {
      {camera->fx, camera->skew, camera->cx}, {0, camera->fy, camera->cy}, {0, 0, 1}};
  const double projection[3][4] = {
      {camera->fx, 0, camera->cx}, {0, camera->fy, camera->cy}, {0, 0, 1}};
  const bore_mat3 rectification = bore_pose_identity().rotation;
  const uint32_t binning_and_crop[6] = {0};
  double distortion[BORE_MAX_DISTORTION] = {0};
  memcpy(distortion, camera->distortion, camera->distortion_count * sizeof(double));
  const size_t count =
      bore_max_size(camera->distortion_count, camera->lens == BORE_LENS_PINHOLE ? 5 : 4);

  const cdr out = start_stamped(to, at);
  put_whole(out, camera->height);
  put_whole(out, camera->width);
  put_text(out, bore_ros_lens_name(camera));
  put_whole(out, count);
  put_numbers(out, distortion, count, sizeof(double));
  PUT_DOUBLES(out, matrix);
  PUT_DOUBLES(out, rectification);
  PUT_DOUBLES(out, projection);
  put_numbers(out, binning_and_crop, 6, sizeof(uint32_t));
  put_byte(out, false);  // No cropped part to rectify.
  return "sensor_msgs/msg/CameraInfo";
}

// x, y and z, and then the cloud's other fields.
static bore_field field_at(const bore_cloud_data *data, size_t index) {
  static const char *const names[] = {"x", "y", "z"};
  if (index >= 3) return data->fields[index - 3];
  bore_field axis = bore_points_axis(&data->cloud.points, index);
  axis.name = names[index];
  return axis;
}

// Most of ROS takes only floats for coordinates.
static bore_type type_of_axes(const bore_cloud_data *data) {
  for (size_t k = 0; data->cloud.points.precision == BORE_FLOAT64 && k < 3; k++) {
    const bore_field axis = field_at(data, k);
    for (size_t i = 0; i < data->cloud.points.count; i++) {
      if (!bore_float_holds(bore_field_at(&axis, i))) return BORE_TYPE_FLOAT64;
    }
  }
  return BORE_TYPE_FLOAT32;
}

static bore_type written_type(const bore_field *field, size_t index, bore_type axis_type) {
  if (index < 3) return axis_type;
  return bore_point_field_code(field->type) ? field->type : BORE_TYPE_FLOAT64;
}

static void put_points(const bore_cloud_data *data, bore_type axis_type, char *to, size_t step) {
  const size_t count = data->cloud.points.count;
  for (size_t f = 0; count > 0 && f < 3 + data->field_count; f++) {
    const bore_field field = field_at(data, f);
    const bore_type type = written_type(&field, f, axis_type);
    for (size_t k = 0; k < field.width; k++, to += bore_type_size(type)) {
      const bore_field part = bore_field_part(&field, k);
      if (type == field.type) bore_field_copy(&part, 0, count, to, step);
      for (size_t i = 0; type != field.type && i < count; i++) {
        bore_store(to + i * step, type, bore_field_at(&part, i));
      }
    }
  }
}

const char *bore_encode_cloud(bore_buffer *to, bore_address at, const bore_cloud_data *data) {
  const size_t count = data->cloud.points.count;
  const size_t height = data->grid_rows > 0 && count % data->grid_rows == 0 ? data->grid_rows : 1;
  const bore_type axis_type = type_of_axes(data);
  const cdr out = start_stamped(to, at);
  put_whole(out, height);
  put_whole(out, count / height);
  put_whole(out, 3 + data->field_count);
  size_t step = 0;
  for (size_t f = 0; f < 3 + data->field_count; f++) {
    const bore_field field = field_at(data, f);
    const bore_type type = written_type(&field, f, axis_type);
    put_text(out, field.name);
    put_whole(out, step);
    put_byte(out, bore_point_field_code(type));
    put_whole(out, field.width);
    step += field.width * bore_type_size(type);
  }
  put_byte(out, false);  // Not big-endian.
  put_whole(out, step);
  put_whole(out, step * (count / height));
  put_whole(out, step * count);
  char *points = bore_buffer_extend(to, step * count);
  if (points) put_points(data, axis_type, points, step);
  put_byte(out, bore_census_of(data->cloud.points).finite == count);
  return "sensor_msgs/msg/PointCloud2";
}
