// Writing the filter's states, and observations.
#include <boresight/observations.h>
#include <boresight/recording.h>
#include <stdlib.h>

#include "base/sizes.h"
#include "base/status.h"
#include "io/file.h"

static bore_status record(const char *path, const bore_fused_state *states, size_t count,
                          bore_reason *reason) {
  bore_recorder *recorder = NULL;
  const bore_status status = bore_recorder_open(path, &recorder, reason);
  if (status != BORE_OK) return status;
  for (const bore_fused_state *state = states; state < states + count; state++) {
    bore_record_pose(recorder, (bore_address){"/imu/pose", "world", state->stamp_ns},
                     state->world_from_imu, &state->covariance);
    bore_record_transform(recorder, (bore_address){"/tf", "world", state->stamp_ns}, "imu",
                          state->world_from_imu);
  }
  return bore_recorder_finish(recorder, BORE_OK, reason);
}

static bore_status write_poses(const char *path, const bore_fused_state *states, size_t count,
                               bore_reason *reason) {
  bore_pose *poses = calloc(count, sizeof *poses + sizeof(int64_t));
  if (!poses) return bore_fail(reason, BORE_NO_MEMORY, "out of memory while writing %s", path);
  int64_t *stamps_ns = (int64_t *)(poses + count);
  for (size_t i = 0; i < count; i++) {
    poses[i] = states[i].world_from_imu;
    stamps_ns[i] = states[i].stamp_ns;
  }
  const bore_motion_data data = {{poses, stamps_ns, count, 0}, .has_positions = true};
  const bore_status status = bore_write_motion(path, NULL, &data, NULL, reason);
  free(poses);
  return status;
}

// A column for each name, up to a NULL, of numbers that lie side by side.
static bore_table_column *add_columns(bore_table_column *column, const char *const *names,
                                      const void *first, size_t stride) {
  for (size_t i = 0; names[i]; i++)
    *column++ = (bore_table_column){names[i], (const double *)first + i, .stride = stride};
  return column;
}

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

static bore_status write_table(const char *path, const bore_fused_state *states, size_t count,
                               bore_reason *reason) {
  static const char *const UPPER[6][7] = {
      {"cov_x_x", "cov_x_y", "cov_x_z", "cov_x_rx", "cov_x_ry", "cov_x_rz"},
      {"cov_y_y", "cov_y_z", "cov_y_rx", "cov_y_ry", "cov_y_rz"},
      {"cov_z_z", "cov_z_rx", "cov_z_ry", "cov_z_rz"},
      {"cov_rx_rx", "cov_rx_ry", "cov_rx_rz"},
      {"cov_ry_ry", "cov_ry_rz"},
      {"cov_rz_rz"}};
  bore_quat *quats = calloc(count, sizeof *quats);
  if (!quats) return bore_fail(reason, BORE_NO_MEMORY, "out of memory while writing %s", path);
  for (size_t i = 0; i < count; i++)
    quats[i] = bore_rotation_to_quat(states[i].world_from_imu.rotation);
  const size_t stride = sizeof *states;
  bore_table_column columns[38] = {{"t", .stamps_ns = &states->stamp_ns, .stride = stride}};
  bore_table_column *end = columns + 1;
  end = add_columns(end, NAMES("x", "y", "z"), &states->world_from_imu.translation, stride);
  end = add_columns(end, NAMES("qx", "qy", "qz", "qw"), quats, sizeof *quats);
  end = add_columns(end, NAMES("vx", "vy", "vz"), &states->velocity_m_s, stride);
  end = add_columns(end, NAMES("bias_wx", "bias_wy", "bias_wz", "bias_ax", "bias_ay", "bias_az"),
                    &states->bias, stride);
  for (size_t i = 0; i < 6; i++)
    end = add_columns(end, UPPER[i], &states->covariance.m[i][i], stride);
  const bore_status status = bore_write_table(path, columns, BORE_COUNT_OF(columns), count, reason);
  free(quats);
  return status;
}

bore_status bore_write_fused(const char *path, const bore_fused_state *states, size_t count,
                             bore_reason *reason) {
  if (count == 0) return bore_fail(reason, BORE_BAD_INPUT, "%s: there are no states", path);
  if (bore_path_ends_with(path, ".mcap")) return record(path, states, count, reason);
  if (bore_path_ends_with(path, ".csv")) return write_table(path, states, count, reason);
  return write_poses(path, states, count, reason);
}

bore_status bore_write_observations(const char *path, bore_observation_kind kind,
                                    const bore_observation *observations, size_t count,
                                    bore_reason *reason) {
  static const char *const VALUES[BORE_OBSERVATION_KINDS][8] = {
      {"wx", "wy", "wz", "ax", "ay", "az"},
      {"x", "y", "z", "qx", "qy", "qz", "qw"},
      {"vx", "vy", "vz", "wz"},
      {"range"},
      {"u", "v"},
      {"u", "v", "depth"}};
  if (!bore_observation_kind_name(kind)) return bore_fail(reason, BORE_BAD_INPUT, "no such kind");
  bore_observation *rows = calloc(count + 1, sizeof *rows);
  if (!rows) return bore_fail(reason, BORE_NO_MEMORY, "out of memory while writing %s", path);
  size_t kept = 0;
  for (size_t i = 0; i < count; i++) {
    if (observations[i].kind == kind) rows[kept++] = observations[i];
  }
  bore_table_column columns[8] = {{"t", .stamps_ns = &rows->stamp_ns, .stride = sizeof *rows}};
  bore_table_column *end = columns + 1;
  if (kind >= BORE_OBSERVED_RANGE)
    end = add_columns(end, NAMES("x", "y", "z"), &rows->landmark_m, sizeof *rows);
  add_columns(end, VALUES[kind], rows->value, sizeof *rows);
  const bore_status status = bore_write_table(path, columns, BORE_COUNT_OF(columns), kept, reason);
  free(rows);
  return status;
}
