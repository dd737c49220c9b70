// Writing a rig over an older one, of which nothing may be lost.
#include <limits.h>
#include <string.h>
#include <sys/stat.h>

#include "base/status.h"
#include "cameras.h"
#include "describe/summary.h"
#include "io/file.h"
#include "io/folder.h"

// What an older sensor has that its namesake in the rig lacks, or NULL.
static const char *loss_of(const bore_sensor *older, const bore_rig *rig) {
  const bore_sensor *newer = rig ? bore_rig_find(rig, older->name) : NULL;
  bore_pose pose;
  double offset_s;
  if (!newer || (older->kind != BORE_SENSOR_FRAME && older->kind != newer->kind)) return "";
  if (older->topic[0] && !newer->topic[0]) return "the topic of ";
  if (older->line_delay_s != 0 && newer->line_delay_s == 0) return "the shutter of ";
  if (older->imu_noise.gyroscope_noise_density > 0 &&
      newer->imu_noise.gyroscope_noise_density == 0) {
    return "the noise of ";
  }
  if (older->imu_matrix_sigma > 0 && newer->imu_matrix_sigma == 0) return "the matrix_sigma of ";
  if (older->parent[0] &&
      bore_rig_transform(rig, older->parent, older->name, &pose, NULL, NULL) != BORE_OK) {
    return "the mount of ";
  }
  if (older->clock[0] &&
      bore_rig_time_offset(rig, older->clock, older->name, &offset_s, NULL, NULL) != BORE_OK) {
    return "the clock of ";
  }
  return NULL;
}

// What writing `rig` to a file would cost. Empty if nothing.
static bore_reason loss_in(const char *path, const bore_rig *rig, bool is_export) {
  bore_reason loss = {""};
  bore_rig older;
  bore_rig_source source = {0};
  const bool is_read = bore_read_rig(path, &older, &source, NULL) == BORE_OK;
  const bool is_rig = source.format && strcmp(source.format, "rig") == 0;
  const bool is_yaml = bore_path_ends_with(path, ".yaml") || bore_path_ends_with(path, ".yml");
  for (size_t i = 0; is_rig && i < older.count && !loss.text[0]; i++) {
    const char *part = loss_of(&older.sensors[i], rig);
    if (part)
      bore_reason_append(&loss, "%s%s; add to a rig with --rig", part, older.sensors[i].name);
  }
  if (!loss.text[0] && source.has_comments) bore_reason_append(&loss, "its comments");
  if (!loss.text[0] && (is_rig ? !is_read : is_yaml && !is_export)) {
    bore_reason_append(&loss, "what a rig does not hold");
  }
  bore_rig_free(&older);
  return loss;
}

bore_status cli_keep_older_rig(cli_call *call, const char *path, const bore_rig *rig,
                               bool is_export) {
  struct stat about;
  if (stat(path, &about) != 0 || !S_ISREG(about.st_mode) || about.st_size == 0) return BORE_OK;
  const bore_reason loss = loss_in(path, rig, is_export);
  if (!loss.text[0]) return BORE_OK;
  char spare[PATH_MAX + 32];
  snprintf(spare, sizeof spare, "%s.old.yaml", path);
  for (unsigned number = 2; bore_path_exists(spare); number++) {
    snprintf(spare, sizeof spare, "%s.old%u.yaml", path, number);
  }
  bore_input input;
  bore_reason cause;  // Apart, so that an estimate's own reason outlasts a good write.
  bore_status status = bore_input_load(&input, path, &cause);
  if (status == BORE_OK) status = bore_write_file(spare, input.bytes, input.size, &cause);
  status = bore_input_finish(&input, status, NULL);
  if (status != BORE_OK) return bore_fail(&call->reason, status, "%s", cause.text);
  bore_summary_line(call->summary, "kept", "the older file as %s, for %s", spare, loss.text);
  return BORE_OK;
}

bore_status cli_write_rig(cli_call *call, const char *path, const bore_rig *rig) {
  bore_reason cause;
  bore_status status = cli_keep_older_rig(call, path, rig, false);
  if (status != BORE_OK) return status;
  status = bore_write_rig(path, rig, &cause);
  if (status != BORE_OK) return bore_fail(&call->reason, status, "%s", cause.text);
  bore_summary_line(call->summary, "wrote", "%s: a rig of %zu", path, rig->count);
  return BORE_OK;
}

bore_status cli_export_mount(cli_call *call, const char *path, const bore_rig *rig,
                             bore_frame_names names) {
  bore_export_result written;
  bore_status status = cli_keep_older_rig(call, path, rig, false);
  if (status != BORE_OK) return status;
  status = bore_export_rig(path, NULL, rig, NULL, &written);
  if (status != BORE_OK) return bore_fail(&call->reason, status, "%s", written.reason.text);
  bore_summary_line(call->summary, "wrote", "%s as %s, with %s mounted on %s", path, written.format,
                    names.source, names.target);
  if (written.left_out.text[0]) {
    bore_summary_line(call->summary, "left out", "%s", written.left_out.text);
  }
  return BORE_OK;
}
