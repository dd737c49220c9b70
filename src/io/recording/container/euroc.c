// Reading EuRoC's folders, which TUM-VI and others use too. Their rows, images and sensor.yaml are
// turned into ROS 2 messages, so that nothing above needs to know. A block is a range of rows.
#include "io/recording/container/euroc.h"

#include <stdlib.h>

#include "base/sizes.h"
#include "base/status.h"
#include "io/recording/container/container.h"
#include "io/recording/message/encode.h"
#include "io/text/stamps.h"

enum { ROWS, LENS, MOUNTS };  // The channels' ids.
enum { ROWS_PER_BLOCK = 2048 };

typedef struct {
  const char *name;
  const int64_t *stamps_ns;
  size_t count;
  const char *const *files;  // Of a camera.
  bore_motion_data motion;
  bore_storage *table;
  bore_rig rig;
} sensor;

bore_status bore_find_euroc_sensors(const char *folder, bore_arena *arena, bore_name_list *sensors,
                                    bore_reason *reason) {
  *sensors = (bore_name_list){0};
  const char *body = bore_join_path(arena, folder, "mav0");
  if (body && bore_is_folder(body)) folder = body;
  bore_name_list all;
  const bore_status status = bore_list_folder(folder, arena, &all, reason);
  sensors->names = all.names;
  for (size_t i = 0; i < all.count; i++) {
    const char *path = bore_join_path(arena, folder, all.names[i]);
    const char *table = path ? bore_join_path(arena, path, "data.csv") : NULL;
    if (!table) return BORE_NO_MEMORY;
    if (bore_path_exists(table)) sensors->names[sensors->count++] = path;
  }
  return status;
}

// A camera's list of files, or the stamps of a table that is not decoded.
static bore_status read_list(const bore_input *input, sensor *found) {
  bore_table table;
  bore_status status = bore_read_table(input, "timestamp filename", &table);
  if (status != BORE_OK) return status;
  const size_t named_stamps = bore_table_find_stamps(&table);
  const size_t named_files = bore_table_find(&table, "filename", 0);
  status = bore_table_stamps(&table, named_stamps == BORE_NO_COLUMN ? 0 : named_stamps,
                             &found->stamps_ns);
  if (status != BORE_OK) return status;
  found->count = table.rows.count;
  if (table.rows.column_count < 2) return BORE_OK;
  const char *const *texts =
      bore_table_texts(&table, named_files == BORE_NO_COLUMN ? 1 : named_files);
  if (!texts) return BORE_NO_MEMORY;
  if (bore_is_image_path(texts[0])) found->files = texts;
  return BORE_OK;
}

static bore_status read_rows(const bore_part *part, sensor *found) {
  const char *path = bore_join_path(part->input.arena, part->input.path, "data.csv");
  if (!path) return BORE_NO_MEMORY;
  if (!bore_is_motion_file(path)) {
    bore_input input;
    bore_status status = bore_input_load(&input, path, part->input.reason);
    if (status == BORE_OK) status = read_list(&input, found);
    return bore_input_finish(&input, status, &found->table);
  }
  const bore_status status = bore_read_motion(path, NULL, &found->motion, part->input.reason);
  const bore_motion_data *motion = &found->motion;
  found->stamps_ns = motion->imu.count > 0 ? motion->imu.stamps_ns : motion->trajectory.stamps_ns;
  found->count = motion->imu.count + motion->trajectory.count;
  if (motion->missing > 0) {
    bore_add_warning(&part->commons->warning, "%zu rows of %s lack values, and are left out",
                     motion->missing, path);
  }
  if (status != BORE_OK || found->stamps_ns) return status;
  return bore_refuse(&part->input, 0, "its data.csv has no stamps; add them as the first column");
}

// Where no camera is concerned, a file that describes nothing that a rig can hold is passed over.
static bore_status read_description(const bore_part *part, sensor *found) {
  const char *path = bore_join_path(part->input.arena, part->input.path, "sensor.yaml");
  if (!path) return BORE_NO_MEMORY;
  if (!bore_path_exists(path)) return BORE_OK;
  bore_reason cause;
  const bore_status status = bore_read_rig(path, &found->rig, NULL, &cause);
  if (status != BORE_OK && found->files)
    bore_add_warning(&part->commons->warning, "%s", cause.text);
  for (size_t i = 0; i < found->rig.count; i++) {
    bore_sensor *own = &found->rig.sensors[i];
    if (own->parent[0]) snprintf(own->name, sizeof own->name, "%s", found->name);
  }
  return status == BORE_NO_MEMORY ? status : BORE_OK;
}

static bore_status add_channel(bore_part *part, uint64_t id, const char *leaf, const char *type) {
  const sensor *found = part->state;
  bore_reason topic;
  bore_fail(&topic, BORE_OK, "/%s%s", id == MOUNTS ? "" : found->name, leaf);
  const bore_bytes names[3] = {bore_bytes_of(topic.text), bore_bytes_of(type),
                               bore_bytes_of(type[0] ? "cdr" : "csv")};
  return bore_channel_add(part, &part->channels, id, names);
}

static bore_status add_channels(bore_part *part, const sensor *found) {
  const char *type = "";
  if (found->files) type = "sensor_msgs/msg/CompressedImage";
  if (found->motion.imu.count > 0) type = "sensor_msgs/msg/Imu";
  if (found->motion.trajectory.count > 0) type = "geometry_msgs/msg/PoseStamped";
  bore_status status = add_channel(part, ROWS, found->files ? "/image_raw" : "", type);
  const bore_sensor *camera = bore_rig_camera_at(&found->rig, 0);
  if (status == BORE_OK && camera && bore_ros_lens_name(&camera->camera)) {
    status = add_channel(part, LENS, "/camera_info", "sensor_msgs/msg/CameraInfo");
  }
  if (status == BORE_OK && found->rig.count > 1) {
    status = add_channel(part, MOUNTS, "tf_static", "tf2_msgs/msg/TFMessage");
  }
  return status;
}

// The lens and the mount go with the first row.
static bore_status add_blocks(bore_part *part, const sensor *found) {
  const size_t rows = found->files ? 1 : ROWS_PER_BLOCK;
  bore_status status = BORE_OK;
  for (size_t start = 0; status == BORE_OK && start < found->count; start += rows) {
    bore_block block = bore_empty_block(start);
    block.size = bore_min_size(rows, found->count - start);
    for (size_t i = start; i < start + block.size; i++) {
      if (!bore_stamp_fits_header(found->stamps_ns[i])) {
        return bore_refuse(&part->input, 0, "a stamp lies before 0 or after 2038; shift them all");
      }
      for (uint64_t id = ROWS; id <= (i == 0 ? MOUNTS : ROWS); id++) {
        bore_channel *channel = bore_channel_find(&part->channels, id);
        if (channel) bore_block_count(&block, channel, found->stamps_ns[i]);
      }
    }
    status = bore_block_add(part, block);
  }
  return status;
}

static bore_status survey(bore_part *part) {
  sensor *found = BORE_NEW_ZEROS(part->input.arena, sensor, 1);
  part->state = found;
  if (!found) return BORE_NO_MEMORY;
  found->name = strrchr(part->input.path, '/') + 1;
  bore_status status = read_rows(part, found);
  if (status == BORE_OK) status = read_description(part, found);
  if (status == BORE_OK) status = add_channels(part, found);
  return status == BORE_OK ? add_blocks(part, found) : status;
}

static bore_status encode_file(const bore_part *part, bore_address at, const char *name,
                               bore_buffer *to) {
  if (strchr(name, '/')) {
    return bore_refuse(&part->input, 0, "its data.csv lists %s; give only names of files in data",
                       bore_span_excerpt(bore_span_of(name)).text);
  }
  char *path = NULL;
  if (asprintf(&path, "%s/data/%s", part->input.path, name) < 0) return BORE_NO_MEMORY;
  bore_input input;
  bore_status status = bore_input_load(&input, path, part->input.reason);
  if (status == BORE_OK && input.size > BORE_MOST_BLOCK_BYTES) status = BORE_NO_MEMORY;
  if (status == BORE_OK) {
    const bore_bytes file = {.at = input.bytes, .size = input.size};
    bore_encode_image_file(to, at, bore_bytes_start_with(file, "\xFF\xD8") ? "jpeg" : "png", file);
  }
  status = bore_input_finish(&input, status, NULL);
  free(path);
  return status;
}

static bore_status encode(const bore_part *part, uint64_t id, size_t row, bore_buffer *to) {
  const sensor *found = part->state;
  const bore_imu_samples *imu = &found->motion.imu;
  bore_address at = {.frame = found->name, .stamp_ns = found->stamps_ns[row]};
  if (id == LENS) {
    bore_encode_camera(to, at, &bore_rig_camera_at(&found->rig, 0)->camera);
  } else if (id == MOUNTS) {
    bore_encode_mounts(to, at.stamp_ns, &found->rig);
  } else if (found->files) {
    return encode_file(part, at, found->files[row], to);
  } else if (imu->count > 0) {
    bore_encode_imu(to, at, imu->gyro_rad_s[row], imu->accel_m_s2 ? &imu->accel_m_s2[row] : NULL);
  } else if (found->motion.trajectory.count > 0) {
    at.frame = "world";
    bore_encode_pose(to, at, found->motion.trajectory.poses[row], NULL);
  }
  return BORE_OK;
}

static bore_status load(bore_part *part, const bore_block *block, bore_batch *batch) {
  const sensor *found = part->state;
  bore_status status = BORE_OK;
  for (size_t i = block->start; i < block->start + block->size; i++) {
    for (uint64_t id = ROWS; status == BORE_OK && id <= (i == 0 ? MOUNTS : ROWS); id++) {
      const bore_channel *channel = bore_channel_find(&part->channels, id);
      if (!channel || !channel->is_chosen) continue;
      const size_t start = batch->bytes.size;
      status = encode(part, id, i, &batch->bytes);
      if (!bore_buffer_extend(&batch->bytes, 0)) return BORE_NO_MEMORY;
      bore_bytes message = bore_buffer_bytes(&batch->bytes);
      bore_take_bytes(&message, start);
      if (status == BORE_OK) status = bore_batch_add(batch, part, id, found->stamps_ns[i], message);
    }
  }
  return status;
}

static void destroy(bore_part *part) {
  sensor *found = part->state;
  if (!found) return;
  bore_storage_destroy(found->motion.storage);
  bore_storage_destroy(found->table);
  bore_rig_free(&found->rig);
}

const bore_container bore_euroc = {"euroc", NULL, survey, load, .destroy = destroy};
