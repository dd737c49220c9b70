// The fields of the types that are written, which an MCAP file carries so that any viewer can read
// it. A definition is followed by those of all the types within it.
#include <stdio.h>

#include "base/sizes.h"
#include "io/recording/message/encode.h"

#define HEADER "std_msgs/Header header\n"

typedef struct {
  const char *package, *name, *fields;
} definition;

// A type comes before all that it uses.
static const definition definitions[] = {
    {"sensor_msgs", "Image",
     HEADER "uint32 height\nuint32 width\nstring encoding\nuint8 is_bigendian\nuint32 step\n"
            "uint8[] data\n"},
    {"sensor_msgs", "CameraInfo",
     HEADER "uint32 height\nuint32 width\nstring distortion_model\nfloat64[] d\nfloat64[9] k\n"
            "float64[9] r\nfloat64[12] p\nuint32 binning_x\nuint32 binning_y\n"
            "sensor_msgs/RegionOfInterest roi\n"},
    {"sensor_msgs", "RegionOfInterest",
     "uint32 x_offset\nuint32 y_offset\nuint32 height\nuint32 width\nbool do_rectify\n"},
    {"sensor_msgs", "Imu",
     HEADER "geometry_msgs/Quaternion orientation\nfloat64[9] orientation_covariance\n"
            "geometry_msgs/Vector3 angular_velocity\nfloat64[9] angular_velocity_covariance\n"
            "geometry_msgs/Vector3 linear_acceleration\n"
            "float64[9] linear_acceleration_covariance\n"},
    {"sensor_msgs", "PointCloud2",
     HEADER "uint32 height\nuint32 width\nsensor_msgs/PointField[] fields\nbool is_bigendian\n"
            "uint32 point_step\nuint32 row_step\nuint8[] data\nbool is_dense\n"},
    {"sensor_msgs", "PointField",
     "uint8 INT8=1\nuint8 UINT8=2\nuint8 INT16=3\nuint8 UINT16=4\nuint8 INT32=5\nuint8 UINT32=6\n"
     "uint8 FLOAT32=7\nuint8 FLOAT64=8\nstring name\nuint32 offset\nuint8 datatype\n"
     "uint32 count\n"},
    {"nav_msgs", "Odometry",
     HEADER "string child_frame_id\ngeometry_msgs/PoseWithCovariance pose\n"
            "geometry_msgs/TwistWithCovariance twist\n"},
    {"nav_msgs", "Path", HEADER "geometry_msgs/PoseStamped[] poses\n"},
    {"tf2_msgs", "TFMessage", "geometry_msgs/TransformStamped[] transforms\n"},
    {"geometry_msgs", "TransformStamped",
     HEADER "string child_frame_id\ngeometry_msgs/Transform transform\n"},
    {"geometry_msgs", "Transform",
     "geometry_msgs/Vector3 translation\ngeometry_msgs/Quaternion rotation\n"},
    {"geometry_msgs", "PoseStamped", HEADER "geometry_msgs/Pose pose\n"},
    {"geometry_msgs", "PoseWithCovarianceStamped",
     HEADER "geometry_msgs/PoseWithCovariance pose\n"},
    {"geometry_msgs", "PoseWithCovariance", "geometry_msgs/Pose pose\nfloat64[36] covariance\n"},
    {"geometry_msgs", "Pose",
     "geometry_msgs/Point position\ngeometry_msgs/Quaternion orientation\n"},
    {"geometry_msgs", "TwistWithCovariance", "geometry_msgs/Twist twist\nfloat64[36] covariance\n"},
    {"geometry_msgs", "Twist", "geometry_msgs/Vector3 linear\ngeometry_msgs/Vector3 angular\n"},
    {"geometry_msgs", "Point", "float64 x\nfloat64 y\nfloat64 z\n"},
    {"geometry_msgs", "Vector3", "float64 x\nfloat64 y\nfloat64 z\n"},
    {"geometry_msgs", "Quaternion", "float64 x\nfloat64 y\nfloat64 z\nfloat64 w\n"},
    {"std_msgs", "Header", "builtin_interfaces/Time stamp\nstring frame_id\n"},
    {"builtin_interfaces", "Time", "int32 sec\nuint32 nanosec\n"},
};

static void append(bore_buffer *to, const char *text) {
  bore_buffer_append(to, text, strlen(text));
}

static bool mentions(bore_bytes text, const char *name) {
  char word[64];
  for (const char *end = " ["; *end; end++) {
    const int length = snprintf(word, sizeof word, "/%s%c", name, *end);
    if (memmem(text.at, text.size, word, (size_t)length)) return true;
  }
  return false;
}

void bore_append_definition(bore_buffer *to, const char *type) {
  const size_t start = to->size;
  for (size_t i = 0; i < BORE_COUNT_OF(definitions); i++) {
    const definition *next = &definitions[i];
    bore_bytes so_far = bore_buffer_bytes(to);
    bore_take_bytes(&so_far, start);
    if (mentions(so_far, next->name)) {
      for (int k = 0; k < 80; k++) append(to, "=");
      append(to, "\nMSG: ");
      append(to, next->package);
      append(to, "/");
      append(to, next->name);
      append(to, "\n");
    } else if (strcmp(strrchr(type, '/') + 1, next->name) != 0) {
      continue;
    }
    append(to, next->fields);
  }
}
