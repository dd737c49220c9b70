// Recordings that are written here, and then read back whole, cut off and damaged.
#include <boresight/recording.h>
#include <stdlib.h>
#include <unistd.h>

#include "io/file.h"
#include "io/recording/message/encode.h"
#include "io/recording/message/types.h"
#include "support/check.h"

enum { SAMPLES = 9000, STEP_NS = 5000000 };
static const int64_t START_NS = 1700000000123456789;

static char folder[] = "/tmp/boresight-recording-XXXXXX";
static char path[64];

static int make_folder(void **state) {
  if (!mkdtemp(folder)) return -1;
  snprintf(path, sizeof path, "%s/run.mcap", folder);
  return 0;
}

static int remove_folder(void **state) {
  unlink(path);
  return rmdir(folder);
}

// One topic is written after the other, so their chunks overlap in time.
static void write_two_imus(size_t samples) {
  bore_recorder *recorder = NULL;
  assert_int_equal(bore_recorder_open(path, &recorder, NULL), BORE_OK);
  for (int k = 0; k < 2; k++) {
    for (size_t i = 0; i < samples; i++) {
      const bore_address to = {k ? "/b" : "/a", "imu", START_NS + (int64_t)i * STEP_NS + k};
      bore_record_imu(recorder, to, (bore_vec3){(double)i, k, 0}, &(bore_vec3){0, 0, 9.8});
    }
  }
  assert_int_equal(bore_recorder_finish(recorder, BORE_OK, NULL), BORE_OK);
}

// Checks each message against what was written, and returns how many there were before any failure.
static size_t play(bore_recording *recording, bore_status *status) {
  size_t count = 0;
  int64_t last_ns = 0;
  bore_message message;
  while ((*status = bore_recording_next(recording, &message, NULL)) == BORE_OK && message.topic) {
    bore_imu_message imu;
    assert_int_equal(bore_decode_imu(&message, &imu, NULL), BORE_OK);
    assert_true(message.log_ns > last_ns);
    assert_true(imu.header.stamp_ns ==
                START_NS + (int64_t)imu.gyro_rad_s.x * STEP_NS + (int64_t)imu.gyro_rad_s.y);
    last_ns = message.log_ns;
    count++;
  }
  return count;
}

static void overlapping_chunks_come_in_order(void **state) {
  write_two_imus(SAMPLES);
  bore_recording *recording = NULL;
  bore_status status = bore_recording_open(path, &recording, NULL);
  assert_int_equal(status, BORE_OK);
  const bore_recording_contents *contents = bore_recording_contents_of(recording);
  assert_string_equal(contents->warning.text, "");
  assert_true(contents->last_log_ns == START_NS + (SAMPLES - 1) * (int64_t)STEP_NS + 1);
  assert_int_equal(play(recording, &status), 2 * SAMPLES);

  const bore_topic *topic = NULL;
  assert_int_equal(bore_recording_find(recording, "b", BORE_MESSAGE_IMU, &topic, NULL), BORE_OK);
  bore_recording_select(recording, &topic, 1);
  assert_int_equal(play(recording, &status), SAMPLES);
  assert_int_equal(status, BORE_OK);
  bore_recording_close(recording);
}

static void each_cut_gives_whole_chunks_and_a_warning(void **state) {
  write_two_imus(SAMPLES);
  bore_input whole;
  assert_int_equal(bore_input_load(&whole, path, NULL), BORE_OK);
  size_t before = 2 * (size_t)SAMPLES;
  for (size_t size = whole.size - 1; size > 100; size = size * 2 / 3) {
    assert_int_equal(truncate(path, (off_t)size), 0);
    bore_recording *recording = NULL;
    bore_status status = bore_recording_open(path, &recording, NULL);
    assert_int_equal(status, BORE_OK);
    const bore_recording_contents *contents = bore_recording_contents_of(recording);
    assert_non_null(strstr(contents->warning.text, "cut off"));
    const size_t count = play(recording, &status);
    assert_int_equal(status, BORE_OK);
    assert_int_equal(count, contents->message_count);
    assert_true(size == whole.size - 1 ? count == before : count <= before);
    before = count;
    bore_recording_close(recording);
  }
  assert_int_equal(before, 0);
  bore_input_finish(&whole, BORE_OK, NULL);
}

static void a_flipped_bit_never_changes_a_message_unnoticed(void **state) {
  enum { FEW = 20 };
  write_two_imus(FEW);
  bore_input whole;
  assert_int_equal(bore_input_load(&whole, path, NULL), BORE_OK);
  for (size_t i = 0; i < whole.size; i += 3) {
    const char sound = whole.bytes[i];
    whole.bytes[i] = (char)(sound ^ 1 << i % 8);
    FILE *file = fopen(path, "r+be");
    fwrite(whole.bytes, 1, whole.size, file);
    fclose(file);
    whole.bytes[i] = sound;
    bore_recording *recording = NULL;
    bore_status status = bore_recording_open(path, &recording, NULL);
    const size_t count = status == BORE_OK ? play(recording, &status) : 0;
    assert_true(status == BORE_BAD_INPUT || count == 2 * (size_t)FEW);
    bore_recording_close(recording);
  }
  bore_input_finish(&whole, BORE_OK, NULL);
}

static bore_status decode(const bore_message *message) {
  bore_image_data image = {0};
  bore_cloud_data cloud = {0};
  bore_pose_message_list poses = {0};
  bore_camera camera;
  const bool is_read = bore_decode_image(message, BORE_READ_AS_STORED, &image, NULL) == BORE_OK ||
                       bore_decode_cloud(message, &cloud, NULL) == BORE_OK ||
                       bore_decode_poses(message, &poses, NULL) == BORE_OK ||
                       bore_decode_camera(message, &camera, NULL) == BORE_OK;
  assert_true(bore_census_of(cloud.cloud.points).finite <= message->size);
  bore_storage_destroy(image.storage);
  bore_storage_destroy(cloud.storage);
  bore_storage_destroy(poses.storage);
  return is_read ? BORE_OK : BORE_BAD_INPUT;
}

static const char *encode_specimen(size_t index, bore_buffer *to) {
  static const float values[12] = {1, 2, 3, 4, 5, 6, 7, 8, 9};
  const bore_address at = {.frame = "frame", .stamp_ns = START_NS};
  const bore_image image = bore_image_packed(values, 4, 2, 3, 16);
  const bore_cloud_data cloud = {.cloud.points = bore_points_from_floats(values, 4)};
  const bore_camera camera = {.fx = 500, .fy = 500, .width = 640, .height = 480};
  switch (index) {
    case 0:
      return bore_encode_image(to, at, &image);
    case 1:
      return bore_encode_cloud(to, at, &cloud);
    case 2:
      return bore_encode_camera(to, at, &camera);
    case 3:
      return bore_encode_transform(to, at, "child", bore_pose_identity());
    default:
      return bore_encode_odometry(to, at, "child", bore_pose_identity(), NULL);
  }
}

// The sanitizers judge the messages that are damaged but still decode.
static void messages_that_are_short_are_refused(void **state) {
  for (size_t k = 0; k < 5; k++) {
    bore_buffer bytes = {0};
    const bore_topic topic = bore_topic_of("/topic", encode_specimen(k, &bytes), "cdr");
    bore_message message = {"memory", &topic, .bytes = bytes.data, .size = bytes.size};
    assert_int_equal(decode(&message), BORE_OK);
    for (size_t i = 0; i < bytes.size; i++) {
      uint8_t *byte = (uint8_t *)bytes.data + i;
      message.size = bytes.size;
      *byte ^= 0xFF;
      decode(&message);
      *byte ^= 0xFF;
      message.size = i;
      assert_int_equal(decode(&message), BORE_BAD_INPUT);
    }
    bore_buffer_free(&bytes);
  }
}

static void a_failure_sticks_and_leaves_no_file(void **state) {
  unlink(path);
  bore_recorder *recorder = NULL;
  bore_reason reason;
  assert_int_equal(bore_recorder_open(path, &recorder, NULL), BORE_OK);
  bore_record_pose(recorder, (bore_address){"/a", "world", 1}, bore_pose_identity(), NULL);
  bore_record_imu(recorder, (bore_address){"/a", "imu", 2}, (bore_vec3){0}, NULL);
  bore_record_pose(recorder, (bore_address){"/a", "world", 3}, bore_pose_identity(), NULL);
  assert_int_equal(bore_recorder_finish(recorder, BORE_OK, &reason), BORE_BAD_INPUT);
  assert_non_null(strstr(reason.text, "/a holds geometry_msgs/msg/PoseStamped"));
  assert_true(access(path, F_OK) != 0);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(overlapping_chunks_come_in_order),
      cmocka_unit_test(each_cut_gives_whole_chunks_and_a_warning),
      cmocka_unit_test(a_flipped_bit_never_changes_a_message_unnoticed),
      cmocka_unit_test(messages_that_are_short_are_refused),
      cmocka_unit_test(a_failure_sticks_and_leaves_no_file),
  };
  return cmocka_run_group_tests(tests, make_folder, remove_folder);
}
