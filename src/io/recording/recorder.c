// Checking what is to be recorded, and handing it to the encoders and to the MCAP writer.
#include "io/recording/recorder.h"

#include <math.h>
#include <stdlib.h>

#include "base/sizes.h"
#include "base/status.h"
#include "io/recording/container/container.h"
#include "io/recording/container/mcap_writer.h"
#include "io/recording/message/encode.h"
#include "io/text/span.h"

enum { MOST_PATH_POSES = 10000 };

struct bore_recorder {
  bore_mcap_writer writer;
  bore_buffer message;
  bore_status status;
  bore_reason fault;
  char path[];
};

bore_status bore_recorder_open(const char *path, bore_recorder **recorder, bore_reason *reason) {
  *recorder = NULL;
  bore_recorder *opened = calloc(1, sizeof *opened + strlen(path) + 1);
  if (!opened) return bore_explain_shortfall(reason, BORE_NO_MEMORY, "writing", path);
  memcpy(opened->path, path, strlen(path) + 1);
  const bore_status status = bore_output_open(&opened->writer.output, opened->path, reason);
  opened->writer.output.reason = &opened->fault;
  if (status == BORE_OK) {
    *recorder = opened;
  } else {
    free(opened);
  }
  return status;
}

bore_status bore_recorder_status(const bore_recorder *recorder, bore_reason *reason) {
  if (recorder->status == BORE_OK) return BORE_OK;
  bore_fail(reason, recorder->status, "%s", recorder->fault.text);
  return bore_explain_shortfall(reason, recorder->status, "writing", recorder->path);
}

bore_status bore_recorder_finish(bore_recorder *recorder, bore_status status, bore_reason *reason) {
  const bore_status so_far = status == BORE_OK ? recorder->status : status;
  recorder->status = bore_mcap_finish(&recorder->writer, so_far);
  if (status == BORE_OK) status = bore_recorder_status(recorder, reason);
  bore_buffer_free(&recorder->message);
  free(recorder);
  return status;
}

// Whether all is still well.
static bool expect(bore_recorder *recorder, bore_address to, bool holds, const char *fault) {
  if (!holds && recorder->status == BORE_OK) {
    recorder->status = bore_fail(&recorder->fault, BORE_BAD_INPUT, "%s:%.100s: %s", recorder->path,
                                 to.topic ? to.topic : "", fault);
  }
  return recorder->status == BORE_OK;
}

// MCAP's strings are UTF-8.
static bool is_name(const char *name) {
  if (!name || strlen(name) >= BORE_FRAME_BYTES) return false;
  size_t awaited = 0;
  for (const unsigned char *c = (const unsigned char *)name; *c; c++) {
    const bool continues = (*c & 0xC0) == 0x80;
    if (continues != (awaited > 0) || *c > 0xF4) return false;
    awaited = continues ? awaited - 1 : (size_t)(*c >= 0xC0) + (*c >= 0xE0) + (*c >= 0xF0);
  }
  return awaited == 0;
}

static bool begin(bore_recorder *recorder, bore_address to, const char *child) {
  recorder->message.size = 0;
  return expect(recorder, to,
                is_name(to.topic) && to.topic[0] && is_name(to.frame) && is_name(child),
                "name the topic and its frames in up to 255 bytes of UTF-8") &&
         expect(recorder, to, bore_stamp_fits_header(to.stamp_ns),
                "ROS 2 takes stamps from 0 to 2147483647 s; shift them into that range");
}

static bool is_finite(bore_pose pose) {
  double sum = pose.translation.x + pose.translation.y + pose.translation.z;
  for (int i = 0; i < 9; i++) sum += pose.rotation.m[i / 3][i % 3];
  return isfinite(sum);
}

static bool begin_pose(bore_recorder *recorder, bore_address to, const char *child,
                       bore_pose pose) {
  return begin(recorder, to, child) &&
         expect(recorder, to, is_finite(pose), "the pose is not finite; leave it out");
}

static void end(bore_recorder *recorder, bore_address to, const char *type) {
  const bore_bytes message = bore_buffer_bytes(&recorder->message);
  recorder->status = recorder->message.exhausted
                         ? BORE_NO_MEMORY
                         : bore_mcap_write(&recorder->writer, to.topic, type, to.stamp_ns, message);
}

void bore_record_imu(bore_recorder *recorder, bore_address to, bore_vec3 gyro_rad_s,
                     const bore_vec3 *accel_m_s2) {
  if (!begin(recorder, to, "")) return;
  end(recorder, to, bore_encode_imu(&recorder->message, to, gyro_rad_s, accel_m_s2));
}

void bore_record_image(bore_recorder *recorder, bore_address to, const bore_image *image) {
  bore_reason cause;
  const bool is_sound = bore_image_check(image, &cause) == BORE_OK;
  if (!begin(recorder, to, "") || !expect(recorder, to, is_sound, cause.text)) return;
  end(recorder, to, bore_encode_image(&recorder->message, to, image));
}

void bore_record_camera(bore_recorder *recorder, bore_address to, const bore_camera *camera) {
  bore_reason cause;
  const bool is_sound = bore_camera_check(camera, &cause) == BORE_OK;
  if (begin(recorder, to, "") && expect(recorder, to, is_sound, cause.text) &&
      expect(recorder, to, bore_ros_lens_name(camera),
             "ROS has no name for this lens; use Kannala-Brandt, or a pinhole of up to 8 "
             "coefficients")) {
    end(recorder, to, bore_encode_camera(&recorder->message, to, camera));
  }
}

void bore_record_cloud(bore_recorder *recorder, bore_address to, const bore_cloud_data *data) {
  if (!begin(recorder, to, "")) return;
  end(recorder, to, bore_encode_cloud(&recorder->message, to, data));
}

void bore_record_pose(bore_recorder *recorder, bore_address to, bore_pose frame_from_body,
                      const bore_mat6 *covariance) {
  if (!begin_pose(recorder, to, "", frame_from_body)) return;
  end(recorder, to, bore_encode_pose(&recorder->message, to, frame_from_body, covariance));
}

void bore_record_odometry(bore_recorder *recorder, bore_address to, const char *child,
                          bore_pose frame_from_child, const bore_vec3 twist[2]) {
  if (!begin_pose(recorder, to, child, frame_from_child)) return;
  end(recorder, to, bore_encode_odometry(&recorder->message, to, child, frame_from_child, twist));
}

void bore_record_transform(bore_recorder *recorder, bore_address to, const char *child,
                           bore_pose frame_from_child) {
  if (!begin_pose(recorder, to, child, frame_from_child)) return;
  end(recorder, to, bore_encode_transform(&recorder->message, to, child, frame_from_child));
}

bore_ros_name bore_topic_for(const char *frame, const char *leaf) {
  char word[BORE_NAME_BYTES] = "";
  frame += frame[0] == '/';
  for (size_t i = 0; frame[i] && i + 1 < sizeof word; i++) {
    word[i] = (char)(bore_is_letter(frame[i]) || bore_is_digit(frame[i]) ? frame[i] : '_');
  }
  bore_ros_name name;
  const char *lead = bore_is_digit(word[0]) || !word[0] ? "frame_" : "";
  snprintf(name.text, sizeof name.text, "/%s%s/%s", lead, word, leaf);
  return name;
}

// The poses that are finite, each with a stamp.
static bore_trajectory keep_finite(const bore_trajectory *all, bore_arena *arena) {
  bore_pose *poses = BORE_NEW(arena, bore_pose, all->count);
  int64_t *stamps_ns = BORE_NEW(arena, int64_t, all->count);
  size_t count = 0;
  for (size_t i = 0; poses && stamps_ns && i < all->count; i++) {
    if (!is_finite(all->poses[i])) continue;
    poses[count] = all->poses[i];
    stamps_ns[count++] = all->stamps_ns ? all->stamps_ns[i] : (int64_t)i * 1000000000;
  }
  return (bore_trajectory){.poses = poses, .stamps_ns = stamps_ns, .count = count};
}

void bore_record_trajectory(bore_recorder *recorder, const char *frame, const char *child,
                            const bore_trajectory *trajectory) {
  bore_arena arena = {0};
  const bore_trajectory kept = keep_finite(trajectory, &arena);
  if (arena.exhausted) recorder->status = BORE_NO_MEMORY;
  const bore_ros_name pose_topic = bore_topic_for(child, "pose");
  for (size_t i = 0; i < kept.count; i++) {
    bore_address to = {pose_topic.text, frame, kept.stamps_ns[i]};
    bore_record_pose(recorder, to, kept.poses[i], NULL);
    to.topic = "/tf";
    bore_record_transform(recorder, to, child, kept.poses[i]);
  }
  const bore_ros_name path_topic = bore_topic_for(child, "path");
  const bore_address to = {path_topic.text, frame, kept.count > 0 ? kept.stamps_ns[0] : 0};
  if (kept.count > 0 && begin(recorder, to, child)) {
    const size_t step = bore_divide_up(kept.count, MOST_PATH_POSES - 1);
    end(recorder, to, bore_encode_path(&recorder->message, to, &kept, step));
  }
  bore_arena_free(&arena);
}

void bore_record_rig(bore_recorder *recorder, const bore_rig *rig, int64_t stamp_ns,
                     bore_reason *left_out) {
  if (left_out) left_out->text[0] = '\0';
  const bore_address mounts = {"/tf_static", "", stamp_ns};
  bore_reason cause;
  if (!expect(recorder, mounts, bore_rig_check(rig, &cause) == BORE_OK, cause.text)) return;
  if (begin(recorder, mounts, "")) {
    end(recorder, mounts, bore_encode_mounts(&recorder->message, stamp_ns, rig));
  }
  const bore_sensor *sensor = NULL;
  for (size_t i = 0; (sensor = bore_rig_camera_at(rig, i)); i++) {
    if (bore_ros_lens_name(&sensor->camera)) {
      const bore_ros_name topic = bore_topic_for(sensor->name, "camera_info");
      const bore_address to = {topic.text, sensor->name, stamp_ns};
      bore_record_camera(recorder, to, &sensor->camera);
    } else if (left_out) {
      bore_add_warning(left_out, "the lens of %s, which ROS has no name for", sensor->name);
    }
  }
}
