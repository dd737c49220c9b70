#include "fuzz/readers.h"

#include <boresight/boresight.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/sizes.h"
#include "io/check/matches.h"
#include "io/file.h"
#include "io/recording/message/types.h"

// Defines read_NAME() for a call that fills `out`, which has storage.
#define READER(name, type, call)                                          \
  static bore_status read_##name(const char *path, bore_reason *reason) { \
    type out = {0};                                                       \
    const bore_status status = call;                                      \
    if (status == BORE_OK) bore_storage_destroy(out.storage);             \
    return status;                                                        \
  }

static bore_sensor cameras[] = {
    {.name = "cam0", .kind = BORE_SENSOR_CAMERA},
    {.name = "cam1", .kind = BORE_SENSOR_CAMERA},
    {.name = "cam2", .kind = BORE_SENSOR_CAMERA},
    {.name = "cam3", .kind = BORE_SENSOR_CAMERA},
};
static const bore_rig rig = {cameras, BORE_COUNT_OF(cameras)};

READER(image, bore_image_data, bore_read_image(path, BORE_READ_AS_STORED, &out, reason))
READER(matches, bore_match_list, bore_read_matches(path, &out, reason))
READER(weights, bore_weight_list, bore_read_weights(path, &out, reason))
READER(sightings, bore_sighting_list, bore_read_sightings(path, &out, reason))
READER(plates, bore_plate_list, bore_read_plates(path, NULL, &out, reason))
READER(motion, bore_motion_data, bore_read_motion(path, NULL, &out, reason))
READER(robot_poses, bore_motion_data, bore_read_trajectory(path, "kuka", &out, reason))
READER(stamps, bore_stamp_list, bore_read_stamps(path, &out, reason))
READER(stamp_pairs, bore_stamp_pair_list, bore_read_stamp_pairs(path, &out, reason))
READER(pixels, bore_pixel_table, bore_read_pixel_table(path, &out, reason))
READER(views, bore_view_list, bore_read_views(path, &out, reason))
READER(board, bore_board_data, bore_read_board(path, &out, reason))
READER(point_views, bore_view_table, bore_read_point_views(path, &rig, &out, reason))
READER(camera_matches, bore_match_frames, bore_read_match_frames(path, &rig, &out, reason))
READER(estimates, bore_estimate_table, bore_read_estimates(path, &out, reason))
READER(odometry, bore_observation_list,
       bore_read_observations(path, BORE_OBSERVED_ODOMETRY, NULL, &out, reason))
READER(ranges, bore_observation_list,
       bore_read_observations(path, BORE_OBSERVED_RANGE, NULL, &out, reason))
READER(landmarks, bore_observation_list,
       bore_read_observations(path, BORE_OBSERVED_PIXEL, NULL, &out, reason))

static bore_status read_rig_sightings(const char *path, bore_reason *reason) {
  bore_rig_sightings sightings;
  bore_storage *storage = NULL;
  const bore_status status = bore_read_rig_sightings(path, &rig, &sightings, &storage, reason);
  bore_storage_destroy(storage);
  return status;
}

static bore_status read_view_stamps(const char *path, bore_reason *reason) {
  const bore_view views[] = {{.name = "a"}, {.instant = 1, .name = "b"}};
  const bore_view_list list = {views, 2, .instant_count = 2};
  return bore_read_view_stamps(path, &list, (int64_t[2]){0}, reason);
}

static bore_status read_transform(const char *path, bore_reason *reason) {
  return bore_read_transform(path, &(bore_pose){0}, reason);
}

static bore_status read_rig(const char *path, bore_reason *reason) {
  bore_rig read;
  const bore_status status = bore_read_rig(path, &read, NULL, reason);
  if (status == BORE_OK) bore_write_rig("/dev/null", &read, NULL);
  bore_rig_free(&read);
  return status;
}

static bore_status read_board_description(const char *path, bore_reason *reason) {
  bore_input input;
  bore_status status = bore_input_load(&input, path, reason);
  if (status == BORE_OK && !strchr(input.bytes, '/')) status = read_board(input.bytes, reason);
  return bore_input_finish(&input, status, NULL);
}

// What is written as PLY, PCD or LAS must read back.
static void write_again(const bore_cloud_data *cloud, const char *format) {
  bore_write_cloud_result result;
  unlink("copy");
  if (bore_write_cloud("copy", format, cloud, &result) != BORE_OK) return;
  if (!strstr(format, "ply") && !strstr(format, "pcd") && !strstr(format, "las")) return;
  bore_cloud_data copy;
  bore_read_cloud("copy", &copy, &result.reason);
  if (!copy.storage || copy.cloud.points.count != result.points) {
    fprintf(stderr, "as %s: %s\n", format, result.reason.text);
    abort();
  }
  bore_storage_destroy(copy.storage);
}

// Writing follows the views into the file's bytes, and gives the writers odd fields too.
static void write_and_destroy(const bore_cloud_data *cloud) {
  for (size_t i = 0; cloud->cloud.points.count < 100 && bore_cloud_format_name(i); i++) {
    write_again(cloud, bore_cloud_format_name(i));
  }
  bore_storage_destroy(cloud->storage);
}

static bore_status read_cloud(const char *path, bore_reason *reason) {
  bore_cloud_data cloud;
  const bore_status status = bore_read_cloud(path, &cloud, reason);
  if (status == BORE_OK) write_and_destroy(&cloud);
  return status;
}

static bore_status decode(const bore_message *message, bore_reason *reason) {
  const bore_message_kind kind = message->topic->kind;
  bore_decode_header(message, &(bore_header){0}, NULL);
  if (kind == BORE_MESSAGE_IMU) return bore_decode_imu(message, &(bore_imu_message){0}, reason);
  if (kind == BORE_MESSAGE_CAMERA) return bore_decode_camera(message, &(bore_camera){0}, reason);
  if (kind == BORE_MESSAGE_CLOUD) {
    bore_cloud_data cloud;
    const bore_status status = bore_decode_cloud(message, &cloud, reason);
    if (status == BORE_OK) write_and_destroy(&cloud);
    return status;
  }
  bore_image_data image = {0};
  bore_pose_message_list poses = {0};
  const bore_status status = kind == BORE_MESSAGE_IMAGE
                                 ? bore_decode_image(message, BORE_READ_AS_STORED, &image, reason)
                                 : bore_decode_poses(message, &poses, reason);
  bore_storage_destroy(image.storage);
  bore_storage_destroy(poses.storage);
  return status;
}

// The file holds the encoding and the type, each with a zero byte, and then the message.
static bore_status read_message(const char *path, bore_reason *reason) {
  bore_input input;
  bore_status status = bore_input_load(&input, path, reason);
  const size_t type = status == BORE_OK ? strlen(input.bytes) + 1 : SIZE_MAX;
  const size_t start = type < input.size ? type + strlen(input.bytes + type) + 1 : SIZE_MAX;
  if (start <= input.size) {
    const bore_topic topic = bore_topic_of("/topic", input.bytes + type, input.bytes);
    const size_t size = input.size - start;
    status = decode(&(bore_message){path, &topic, .bytes = input.bytes + start, size}, reason);
  }
  return bore_input_finish(&input, status, NULL);
}

static bore_status read_recording(const char *path, bore_reason *reason) {
  bore_recording *recording = NULL;
  bore_status status = bore_recording_open(path, &recording, reason);
  for (bore_message message; status == BORE_OK;) {
    status = bore_recording_next(recording, &message, reason);
    if (status != BORE_OK || !message.topic) break;
    bore_decode_header(&message, &(bore_header){0}, NULL);
  }
  bore_recording_close(recording);
  if (status != BORE_OK) return status;

  static const char *const topics[] = {"imu", "odom", "tf:world.camera"};
  for (size_t i = 0; i < BORE_COUNT_OF(topics); i++) {
    char topic[64];
    snprintf(topic, sizeof topic, "%s:/%s", path, topics[i]);
    read_motion(topic, NULL);
  }
  read_rig(path, NULL);
  return BORE_OK;
}

static bore_status read_euroc(const char *path, bore_reason *reason) {
  mkdir("mav0", 0777);
  mkdir("mav0/imu", 0777);
  if (rename(path, "mav0/imu/data.csv") != 0) abort();
  return read_recording("mav0", reason);
}

static const struct {
  const char *name, *file;
  bore_status (*read)(const char *path, bore_reason *reason);
} readers[] = {
    {"ply", "a.ply", read_cloud},
    {"pcd", "a.pcd", read_cloud},
    {"las", "a.las", read_cloud},
    {"bin", "a.bin", read_cloud},
    {"image", "a.png", read_image},
    {"mcap", "a.mcap", read_recording},
    {"ros1", "a.bag", read_recording},
    {"sqlite", "a.db3", read_recording},
    {"euroc", "data.csv", read_euroc},
    {"message", "message", read_message},
    {"xyz", "a.xyz", read_cloud},
    {"matches", "a.csv", read_matches},
    {"weights", "a.csv", read_weights},
    {"sightings", "a.csv", read_sightings},
    {"plates", "a.csv", read_plates},
    {"motion", "a.txt", read_motion},
    {"robot_poses", "a.txt", read_robot_poses},
    {"view_stamps", "a.csv", read_view_stamps},
    {"stamps", "a.txt", read_stamps},
    {"stamp_pairs", "a.csv", read_stamp_pairs},
    {"pixels", "a.csv", read_pixels},
    {"views", "a.csv", read_views},
    {"point_views", "a.csv", read_point_views},
    {"rig_sightings", "a.csv", read_rig_sightings},
    {"camera_matches", "a.csv", read_camera_matches},
    {"estimates", "a.csv", read_estimates},
    {"odometry", "a.csv", read_odometry},
    {"ranges", "a.csv", read_ranges},
    {"landmarks", "a.csv", read_landmarks},
    {"transform", "a.txt", read_transform},
    {"rig", "a.txt", read_rig},
    {"board", "board", read_board},
    {"board_description", "description", read_board_description},
};

bore_status feed_reader(const uint8_t *bytes, size_t size, bore_reason *reason) {
  const char *name = getenv("READER");
  for (size_t i = 0; name && i < BORE_COUNT_OF(readers); i++) {
    if (strcmp(name, readers[i].name) != 0) continue;
    FILE *file = fopen(readers[i].file, "wbe");
    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) != 0) abort();
    reason->text[0] = '\0';
    const bore_status status = readers[i].read(readers[i].file, reason);
    if (status != BORE_OK && !reason->text[0]) abort();
    return status;
  }
  fputs("set READER to a name in tests/fuzz/readers.c\n", stderr);
  exit(2);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size) {
  feed_reader(bytes, size, &(bore_reason){""});
  return 0;
}
