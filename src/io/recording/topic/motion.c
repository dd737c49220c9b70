// A whole topic of poses or of an IMU's samples, in the order of its stamps.
#include "io/recording/message/motion.h"

#include "base/status.h"
#include "io/motion/order.h"
#include "io/recording/bytes.h"
#include "io/recording/topic/readers.h"
#include "io/recording/topic/samples.h"
#include "io/recording/topic/transforms.h"
#include "math/vec3.h"

#define STANDARD_GRAVITY_M_S2 9.80665

static bore_status collect_imu(bore_source *source, bore_samples *samples, bool *has_accel) {
  bore_status status = BORE_OK;
  for (bore_message message; bore_source_next(source, &message, &status);) {
    bore_imu_message imu;
    status = bore_decode_imu(&message, &imu, source->input.reason);
    if (status != BORE_OK) break;
    const bool lacks_accel = imu.accel_covariance.m[0][0] == -1;
    const bore_vec3 pair[2] = {imu.gyro_rad_s, lacks_accel ? (bore_vec3){0} : imu.accel_m_s2};
    const double accel_m_s2 = bore_norm(pair[1]);
    const bool is_missing =
        imu.gyro_covariance.m[0][0] == -1 || !isfinite(bore_norm(pair[0]) + accel_m_s2);
    *has_accel |= accel_m_s2 > 0;
    status = bore_samples_add(samples, imu.header.stamp_ns, message.log_ns, pair, is_missing);
  }
  const bore_vec3 *vectors = samples->values.data;
  bool *missing = samples->missing.data;
  for (size_t i = 0; *has_accel && i < BORE_LENGTH(samples->missing, bool); i++) {
    missing[i] |= bore_norm(vectors[2 * i + 1]) == 0;
  }
  return status;
}

// Some drivers publish in g, against the type's definition. Only g makes nearly all readings 1
// long.
static bore_status mend_unit(const bore_input *input, bore_vec3 *accel, size_t count) {
  size_t near_one = 0;
  for (size_t i = 0; i < count; i++) near_one += fabs(bore_norm(accel[i]) - 1) < 0.3;
  if (2 * near_one <= count) return BORE_OK;
  if (10 * near_one < 9 * count) {
    return bore_refuse(input, 0,
                       "most accelerations are about 1 long, so they may be in g or lack gravity; "
                       "record the raw readings in m/s^2");
  }
  for (size_t i = 0; i < count; i++) accel[i] = bore_scale(STANDARD_GRAVITY_M_S2, accel[i]);
  bore_add_warning(&input->storage->warning,
                   "%s has its accelerations in g; they are converted to m/s^2", input->path);
  return BORE_OK;
}

static bore_status read_imu(bore_source *source, bore_samples *samples, bore_motion_data *data) {
  bool has_accel = false;
  bore_row_order order;
  samples->value_bytes = 2 * sizeof(bore_vec3);
  bore_status status = collect_imu(source, samples, &has_accel);
  if (status == BORE_OK) status = bore_samples_order(samples, &source->input, &order, data);
  if (status != BORE_OK) return status;
  bore_vec3 *gyro = BORE_NEW(source->input.arena, bore_vec3, order.count);
  bore_vec3 *accel = BORE_NEW(source->input.arena, bore_vec3, order.count);
  if (!gyro || !accel) return BORE_NO_MEMORY;
  const bore_vec3 *vectors = samples->values.data;
  for (size_t i = 0; i < order.count; i++) {
    gyro[i] = vectors[2 * order.rows[i]];
    accel[i] = vectors[2 * order.rows[i] + 1];
  }
  data->imu = (bore_imu_samples){order.stamps_ns, gyro, has_accel ? accel : NULL, order.count};
  return mend_unit(&source->input, accel, order.count);
}

typedef struct {
  bore_samples *samples;
  int64_t log_ns;
  bool has_stamps;
  bore_header first;
  const bore_input *input;
} pose_collection;

static bore_status add_pose(void *user, const bore_pose_message *pose, size_t count) {
  (void)count;
  pose_collection *all = user;
  if (all->samples->values.size == 0 || !all->first.frame[0]) all->first = pose->header;
  if (pose->header.frame[0] && strcmp(all->first.frame, pose->header.frame) != 0) {
    return bore_refuse(all->input, 0, "it has poses in %s and in %s; give each frame its own topic",
                       all->first.frame, pose->header.frame);
  }
  all->has_stamps |= pose->header.stamp_ns != all->first.stamp_ns;
  return bore_samples_add_pose(all->samples, pose, all->log_ns);
}

// Each message of a path holds the whole of it so far, so the last one counts. Its poses may have
// no stamps of their own, and are then a plain list.
static bore_status read_poses(bore_source *source, bore_samples *samples, bore_motion_data *data) {
  const bool is_path = source->topic->kind == BORE_MESSAGE_PATH;
  pose_collection all = {.samples = samples, .input = &source->input};
  bore_status status = BORE_OK;
  for (bore_message message; bore_source_next(source, &message, &status);) {
    if (is_path && message.index + 1 != source->topic->count) continue;
    all.log_ns = message.log_ns;
    status = bore_visit_poses(&message, add_pose, &all, source->input.reason);
  }
  samples->is_plain_list = is_path && !all.has_stamps;
  return status == BORE_OK ? bore_samples_to_poses(samples, &source->input, data) : status;
}

static bore_status read_motion(bore_source *source, bore_pose_convention named,
                               bore_motion_data *data) {
  if (named.form != BORE_ROTATION_UNNAMED && named.form != BORE_ROTATION_XYZW &&
      named.form != BORE_ROTATION_WXYZ) {
    return bore_refuse(&source->input, 0, "messages hold quaternions; leave out the convention %s",
                       bore_name_of_convention(named).text);
  }
  data->convention = named;
  if (!named.form) data->convention.form = BORE_ROTATION_XYZW;
  if (source->topic->kind == BORE_MESSAGE_TRANSFORMS) return bore_read_transforms(source, data);
  bore_samples samples = {0};
  const bore_status status = source->topic->kind == BORE_MESSAGE_IMU
                                 ? read_imu(source, &samples, data)
                                 : read_poses(source, &samples, data);
  bore_samples_free(&samples);
  return status;
}

bore_status bore_read_topic_motion(const char *path, bore_pose_convention named,
                                   bore_motion_wanted wanted, bore_motion_data *data,
                                   bore_reason *reason) {
  bore_source source;
  bore_status status = bore_source_open(&source, path, reason);
  if (status == BORE_OK) status = bore_source_expect_whole(&source);
  if (status == BORE_OK) {
    status = bore_source_find(&source, (wanted & BORE_WANT_POSES ? BORE_POSE_KINDS : 0) |
                                           (wanted & BORE_WANT_IMU ? BORE_MESSAGE_IMU : 0));
  }
  if (status == BORE_OK) status = read_motion(&source, named, data);
  if (status != BORE_OK) *data = (bore_motion_data){0};
  return bore_source_finish(&source, status, &data->storage);
}
