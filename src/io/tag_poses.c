// The table of a tag's poses.
#include <boresight/io.h>
#include <stdlib.h>

#include "base/sizes.h"
#include "base/status.h"
#include "io/file.h"
#include "io/recording/estimates.h"

typedef struct {
  int64_t stamp_ns;
  const char *id;
  double line;
  bore_vec3 position_m, other_position_m;
  bore_quat rotation, other_rotation;
  double position_sigma_m, rotation_sigma_rad, rmse_px, other_rmse_px, ambiguity;
} table_row;

static table_row row_of(const bore_corner_list *corners, size_t row, const bore_tag_pose *pose) {
  return (table_row){.stamp_ns = corners->stamps_ns ? corners->stamps_ns[row] : 0,
                     .id = corners->ids ? corners->ids[row] : NULL,
                     .line = (double)corners->lines[row],
                     .position_m = pose->camera_from_object.translation,
                     .other_position_m = pose->alternative.translation,
                     .rotation = bore_rotation_to_quat(pose->camera_from_object.rotation),
                     .other_rotation = bore_rotation_to_quat(pose->alternative.rotation),
                     .position_sigma_m = pose->position_sigma_m,
                     .rotation_sigma_rad = pose->rotation_sigma_rad,
                     .rmse_px = pose->rmse_px,
                     .other_rmse_px = pose->alternative_rmse_px,
                     .ambiguity = pose->ambiguity};
}

bore_status bore_write_tag_poses(const char *path, const bore_corner_list *corners,
                                 const bore_tag_pose *poses, bore_reason *reason) {
  if (bore_path_ends_with(path, ".mcap"))
    return bore_record_tag_poses(path, corners, poses, reason);
  table_row *rows = calloc(corners->count + 1, sizeof *rows);
  if (!rows) return bore_fail(reason, BORE_NO_MEMORY, "out of memory while writing %s", path);
  size_t count = 0;
  for (size_t i = 0; i < corners->count; i++) {
    if (poses[i].status == BORE_OK) rows[count++] = row_of(corners, i, &poses[i]);
  }
  bore_table_column columns[] = {
      {"t", .stamps_ns = corners->stamps_ns ? &rows->stamp_ns : NULL},
      {"x", .numbers = &rows->position_m.x},
      {"y", .numbers = &rows->position_m.y},
      {"z", .numbers = &rows->position_m.z},
      {"qx", .numbers = &rows->rotation.x},
      {"qy", .numbers = &rows->rotation.y},
      {"qz", .numbers = &rows->rotation.z},
      {"qw", .numbers = &rows->rotation.w},
      {"id", .texts = corners->ids ? &rows->id : NULL},
      {"line", .numbers = &rows->line},
      {"position_sigma_m", .numbers = &rows->position_sigma_m},
      {"rotation_sigma_rad", .numbers = &rows->rotation_sigma_rad},
      {"rmse_px", .numbers = &rows->rmse_px},
      {"ambiguity", .numbers = &rows->ambiguity},
      {"alt_x", .numbers = &rows->other_position_m.x},
      {"alt_y", .numbers = &rows->other_position_m.y},
      {"alt_z", .numbers = &rows->other_position_m.z},
      {"alt_qx", .numbers = &rows->other_rotation.x},
      {"alt_qy", .numbers = &rows->other_rotation.y},
      {"alt_qz", .numbers = &rows->other_rotation.z},
      {"alt_qw", .numbers = &rows->other_rotation.w},
      {"alt_rmse_px", .numbers = &rows->other_rmse_px},
  };
  for (size_t c = 0; c < BORE_COUNT_OF(columns); c++) columns[c].stride = sizeof *rows;
  const bore_status status = bore_write_table(path, columns, BORE_COUNT_OF(columns), count, reason);
  free(rows);
  return status;
}
