/// Recordings: MCAP, ROS 2 and ROS 1 bags, and EuRoC folders. Part of libboresight-io; what io.h
/// says of failures holds here too.
///
/// The readers of images, clouds, motion and cameras also take RECORDING:/topic for a path, or the
/// recording alone if only one topic fits. The calls here are for going through its messages.
#ifndef BORESIGHT_RECORDING_H
#define BORESIGHT_RECORDING_H

#include <boresight/pictures.h>

BORE_BEGIN_API

/// What a message decodes into. These are bits, so that several can be asked for.
typedef enum {
  BORE_MESSAGE_OTHER = 1,
  BORE_MESSAGE_IMAGE = 2,         ///< Image and CompressedImage.
  BORE_MESSAGE_CAMERA = 4,        ///< CameraInfo.
  BORE_MESSAGE_IMU = 8,           ///< Imu.
  BORE_MESSAGE_CLOUD = 16,        ///< PointCloud2, and Livox's CustomMsg.
  BORE_MESSAGE_POSE = 32,         ///< Odometry, and Pose and Transform in their variants.
  BORE_MESSAGE_PATH = 64,         ///< Path and PoseArray.
  BORE_MESSAGE_TRANSFORMS = 128,  ///< tf.
  BORE_MESSAGE_DECODED = 254,
  BORE_MESSAGE_ANY = 255,
} bore_message_kind;

/// "other", "image", "camera", "imu", "cloud", "pose", "path" or "transforms".
const char *bore_message_kind_name(bore_message_kind kind);

typedef struct {
  const char *name;
  const char *type;      ///< As ROS 2 spells it, such as "sensor_msgs/msg/Imu".
  const char *encoding;  ///< "cdr" and "ros1" can be decoded.
  bore_message_kind kind;
  size_t count;
  const struct bore_message_type *layout;  ///< For the decoders.
} bore_topic;

typedef struct {
  const char *path;
  const char *format;        ///< "mcap", "sqlite3", "ros1" or "euroc".
  const bore_topic *topics;  ///< By name.
  size_t topic_count, message_count, file_count;
  int64_t first_log_ns, last_log_ns;  ///< 0 if there is no message.
  bore_reason warning;                ///< Such as that it is cut off. Otherwise empty.
} bore_recording_contents;

/// Serves one thread at a time.
typedef struct bore_recording bore_recording;

/// Whether a path is that of a recording or of one of its topics. It does not read from a pipe.
bool bore_is_recording(const char *path);

/// Has a camera or an IMU remember the topic that `path` stands for, if it is of a recording.
void bore_rig_note_topic(bore_rig *rig, const char *sensor, const char *path);

/// Opens a file, or the folder of a recording, with every topic selected. It reads the index, or
/// the whole recording if there is none. One that is cut off gives its whole chunks, and a warning.
bore_status bore_recording_open(const char *path, bore_recording **recording, bore_reason *reason);

/// NULL is allowed.
void bore_recording_close(bore_recording *recording);

const bore_recording_contents *bore_recording_contents_of(const bore_recording *recording);

/// Finds the topic of this name, or else the only one beneath it, among those of some `kinds`. NULL
/// asks for the only one of all. A refusal lists the topics that fit.
bore_status bore_recording_find(const bore_recording *recording, const char *name, unsigned kinds,
                                const bore_topic **topic, bore_reason *reason);

/// Goes back to the start, to read only these topics. NULL stands for all.
void bore_recording_select(bore_recording *recording, const bore_topic *const *topics,
                           size_t count);

typedef struct {
  const char *path;         ///< Of the recording.
  const bore_topic *topic;  ///< NULL past the last message.
  size_t index;             ///< Within its topic, from 0.
  int64_t log_ns;           ///< When it was recorded.
  const void *bytes;        ///< Valid until the next call on the recording.
  size_t size;
} bore_message;

/// Gives the messages in the order of their log times. It holds only the chunks that overlap in
/// time, and of those at most 96 MiB beside the one in use.
bore_status bore_recording_next(bore_recording *recording, bore_message *message,
                                bore_reason *reason);

// Decoding. A message of another kind or encoding is refused by name. No result points into it.

enum { BORE_FRAME_BYTES = 256 };

typedef struct {
  int64_t stamp_ns;  ///< The sensor's time. For a type that has none, the log time.
  char frame[BORE_FRAME_BYTES];
} bore_header;

/// For tf, that of the first transform.
bore_status bore_decode_header(const bore_message *message, bore_header *header,
                               bore_reason *reason);

/// As in ROS, a covariance of zeros is unknown, and one that starts with -1 marks a missing value.
typedef struct {
  bore_header header;
  bore_quat orientation;
  bore_vec3 gyro_rad_s, accel_m_s2;
  bore_mat3 orientation_covariance, gyro_covariance, accel_covariance;
} bore_imu_message;

bore_status bore_decode_imu(const bore_message *message, bore_imu_message *imu,
                            bore_reason *reason);

/// A frame_from_child, as it was recorded. What its type lacks is zero.
typedef struct {
  bore_header header;
  char child[BORE_FRAME_BYTES];
  bore_vec3 position_m;
  bore_quat rotation;
  bore_mat6 covariance;
  bore_vec3 velocity_m_s, turn_rad_s;  ///< Along the child's axes.
  bore_mat6 twist_covariance;
} bore_pose_message;

typedef struct {
  const bore_pose_message *poses;
  size_t count;  ///< 1 for BORE_MESSAGE_POSE.
  bore_storage *storage;
} bore_pose_message_list;

/// Takes a pose, a path or transforms.
bore_status bore_decode_poses(const bore_message *message, bore_pose_message_list *list,
                              bore_reason *reason);

/// Gives grey, or red, green and blue; a Bayer mosaic is interpolated. Depth in metres becomes 16
/// bits in millimetres, with 0 for no reading. `format` is the encoding, or "png" or "jpeg".
bore_status bore_decode_image(const bore_message *message, bore_image_reading reading,
                              bore_image_data *data, bore_reason *reason);

bore_status bore_decode_cloud(const bore_message *message, bore_cloud_data *data,
                              bore_reason *reason);

/// The prepared lens of the raw images, after any binning and cropping.
bore_status bore_decode_camera(const bore_message *message, bore_camera *camera,
                               bore_reason *reason);

// Whole topics, by a path as the readers take it.

/// What the topic holds that a path names.
bore_status bore_recording_kind_of(const char *path, bore_message_kind *kind, bore_reason *reason);

typedef struct {
  size_t files;  ///< That were written, also before a failure.
  bore_reason warning, left_out;
  bore_reason reason;
} bore_extract_result;

/// Writes each image or cloud into a folder, named by its stamp in nanoseconds. `format` is an
/// image's extension or a cloud's format, or NULL for PNG and PCD.
bore_status bore_extract_topic(const char *path, const char *folder, const char *format,
                               bore_extract_result *result);

// Writing ROS 2 MCAP, whole or not at all. The first failure sticks, and makes later calls do
// nothing; bore_recorder_finish() tells it. A message is logged at its stamp, which must lie
// between 0 and the year 2038.

typedef struct bore_recorder bore_recorder;

bore_status bore_recorder_open(const char *path, bore_recorder **recorder, bore_reason *reason);

/// Frees the recorder. Puts the file in place if `status` is BORE_OK and every call succeeded.
bore_status bore_recorder_finish(bore_recorder *recorder, bore_status status, bore_reason *reason);

/// The first failure so far, or BORE_OK.
bore_status bore_recorder_status(const bore_recorder *recorder, bore_reason *reason);

/// Where a message goes. A topic keeps the type of its first message.
typedef struct {
  const char *topic, *frame;
  int64_t stamp_ns;
} bore_address;

/// The acceleration is NULL for a gyro alone.
void bore_record_imu(bore_recorder *recorder, bore_address to, bore_vec3 gyro_rad_s,
                     const bore_vec3 *accel_m_s2);

void bore_record_image(bore_recorder *recorder, bore_address to, const bore_image *image);

/// ROS knows a pinhole with up to 8 coefficients, and Kannala-Brandt. Other lenses are refused.
void bore_record_camera(bore_recorder *recorder, bore_address to, const bore_camera *camera);

/// Coordinates become floats where that rounds by under 0.03 mm. Whole numbers of 64 bits become
/// doubles.
void bore_record_cloud(bore_recorder *recorder, bore_address to, const bore_cloud_data *data);

/// PoseStamped or, with a covariance, PoseWithCovarianceStamped.
void bore_record_pose(bore_recorder *recorder, bore_address to, bore_pose frame_from_body,
                      const bore_mat6 *covariance);

/// `twist` is the velocity and then the rate of turn, along the child's axes. It may be NULL.
void bore_record_odometry(bore_recorder *recorder, bore_address to, const char *child,
                          bore_pose frame_from_child, const bore_vec3 twist[2]);

/// One transform, usually on /tf.
void bore_record_transform(bore_recorder *recorder, bore_address to, const char *child,
                           bore_pose frame_from_child);

/// For viewing: each pose on /CHILD/pose and /tf, and the whole on /CHILD/path, which keeps up to
/// 10,000 of them. Poses with no stamps are put a second apart, and those that are NaN left out.
void bore_record_trajectory(bore_recorder *recorder, const char *frame, const char *child,
                            const bore_trajectory *trajectory);

/// The mounts on /tf_static, and each lens that ROS knows on /NAME/camera_info. `left_out`, which
/// may be NULL, names the other lenses.
void bore_record_rig(bore_recorder *recorder, const bore_rig *rig, int64_t stamp_ns,
                     bore_reason *left_out);

BORE_END_API

#endif
