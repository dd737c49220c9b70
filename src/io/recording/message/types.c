#include "io/recording/message/types.h"

#include <string.h>

#include "base/sizes.h"

enum { STAMPED = BORE_HAS_HEADER, LINK = BORE_HAS_HEADER | BORE_HAS_CHILD };

// A Transform is laid out as a Pose is.
static const bore_message_type types[] = {
    {"sensor_msgs/msg/Image", BORE_MESSAGE_IMAGE, STAMPED, 0},
    {"sensor_msgs/msg/CompressedImage", BORE_MESSAGE_IMAGE, STAMPED | BORE_HAS_IMAGE_FILE, 0},
    {"sensor_msgs/msg/CameraInfo", BORE_MESSAGE_CAMERA, STAMPED, 0},
    {"sensor_msgs/msg/Imu", BORE_MESSAGE_IMU, STAMPED, 0},
    {"sensor_msgs/msg/PointCloud2", BORE_MESSAGE_CLOUD, STAMPED, 0},
    {"livox_ros_driver/msg/CustomMsg", BORE_MESSAGE_CLOUD, STAMPED | BORE_HAS_LIVOX_POINTS, 0},
    {"livox_ros_driver2/msg/CustomMsg", BORE_MESSAGE_CLOUD, STAMPED | BORE_HAS_LIVOX_POINTS, 0},
    {"livox_interfaces/msg/CustomMsg", BORE_MESSAGE_CLOUD, STAMPED | BORE_HAS_LIVOX_POINTS, 0},
    {"nav_msgs/msg/Odometry", BORE_MESSAGE_POSE, LINK | BORE_HAS_COVARIANCE | BORE_HAS_TWIST, 0},
    {"geometry_msgs/msg/Pose", BORE_MESSAGE_POSE, 0, 0},
    {"geometry_msgs/msg/PoseStamped", BORE_MESSAGE_POSE, STAMPED, 0},
    {"geometry_msgs/msg/PoseWithCovariance", BORE_MESSAGE_POSE, BORE_HAS_COVARIANCE, 0},
    {"geometry_msgs/msg/PoseWithCovarianceStamped", BORE_MESSAGE_POSE,
     STAMPED | BORE_HAS_COVARIANCE, 0},
    {"geometry_msgs/msg/Transform", BORE_MESSAGE_POSE, 0, 0},
    {"geometry_msgs/msg/TransformStamped", BORE_MESSAGE_POSE, LINK, 0},
    {"geometry_msgs/msg/PoseArray", BORE_MESSAGE_PATH, STAMPED, 0},
    {"nav_msgs/msg/Path", BORE_MESSAGE_PATH, STAMPED, STAMPED},
    {"tf2_msgs/msg/TFMessage", BORE_MESSAGE_TRANSFORMS, 0, LINK},
    {"tf/msg/tfMessage", BORE_MESSAGE_TRANSFORMS, 0, LINK},
};

static const struct {
  bore_message_kind kind;
  const char *name, *noun;
} kinds[] = {
    {BORE_MESSAGE_IMAGE, "image", "images"},
    {BORE_MESSAGE_CAMERA, "camera", "a camera's lens"},
    {BORE_MESSAGE_IMU, "imu", "an IMU's samples"},
    {BORE_MESSAGE_CLOUD, "cloud", "clouds"},
    {BORE_MESSAGE_POSE, "pose", "poses"},
    {BORE_MESSAGE_PATH, "path", "paths"},
    {BORE_MESSAGE_TRANSFORMS, "transforms", "transforms"},
};

const char *bore_message_kind_name(bore_message_kind kind) {
  for (size_t i = 0; i < BORE_COUNT_OF(kinds); i++) {
    if (kinds[i].kind == kind) return kinds[i].name;
  }
  return "other";
}

const char *bore_noun_of_kinds(unsigned wanted) {
  for (size_t i = 0; i < BORE_COUNT_OF(kinds); i++) {
    if (kinds[i].kind == wanted) return kinds[i].noun;
  }
  if (wanted & BORE_MESSAGE_OTHER) return "messages";
  if (wanted & BORE_MESSAGE_IMAGE) return "a sensor's data";
  return wanted & BORE_MESSAGE_IMU ? "poses or an IMU's samples" : "poses";
}

bool bore_can_decode(const char *encoding) {
  return strcmp(encoding, "cdr") == 0 || strcmp(encoding, "ros1") == 0;
}

bore_topic bore_topic_of(const char *name, const char *type, const char *encoding) {
  bore_topic topic = {name, type, encoding, .kind = BORE_MESSAGE_OTHER};
  for (size_t i = 0; bore_can_decode(encoding) && i < BORE_COUNT_OF(types); i++) {
    if (strcmp(type, types[i].name) != 0) continue;
    topic.kind = types[i].kind;
    topic.layout = &types[i];
  }
  return topic;
}
