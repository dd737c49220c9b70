// The table of a tag's poses.
#include <boresight/io.h>

#include "base/sizes.h"
#include "io/file.h"
#include "io/recording/estimates.h"
#include "io/text/write_table.h"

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

typedef struct {
  const bore_corner_list *corners;
  const bore_tag_pose *poses;
  table_row row;
} row_source;

static bool make_row(void *user, size_t row) {
  row_source *source = user;
  if (source->poses[row].status != BORE_OK) return false;
  source->row = row_of(source->corners, row, &source->poses[row]);
  return true;
}

bore_status bore_write_tag_poses(const char *path, const bore_corner_list *corners,
                                 const bore_tag_pose *poses, bore_reason *reason) {
  if (bore_path_ends_with(path, ".mcap"))
    return bore_record_tag_poses(path, corners, poses, reason);
  row_source source = {.corners = corners, .poses = poses};
  const table_row *row = &source.row;
  const bore_table_column columns[] = {
      {"t", .stamps_ns = corners->stamps_ns ? &row->stamp_ns : NULL},
      {"x", .numbers = &row->position_m.x},
      {"y", .numbers = &row->position_m.y},
      {"z", .numbers = &row->position_m.z},
      {"qx", .numbers = &row->rotation.x},
      {"qy", .numbers = &row->rotation.y},
      {"qz", .numbers = &row->rotation.z},
      {"qw", .numbers = &row->rotation.w},
      {"id", .texts = corners->ids ? &row->id : NULL},
      {"line", .numbers = &row->line},
      {"position_sigma_m", .numbers = &row->position_sigma_m},
      {"rotation_sigma_rad", .numbers = &row->rotation_sigma_rad},
      {"rmse_px", .numbers = &row->rmse_px},
      {"ambiguity", .numbers = &row->ambiguity},
      {"alt_x", .numbers = &row->other_position_m.x},
      {"alt_y", .numbers = &row->other_position_m.y},
      {"alt_z", .numbers = &row->other_position_m.z},
      {"alt_qx", .numbers = &row->other_rotation.x},
      {"alt_qy", .numbers = &row->other_rotation.y},
      {"alt_qz", .numbers = &row->other_rotation.z},
      {"alt_qw", .numbers = &row->other_rotation.w},
      {"alt_rmse_px", .numbers = &row->other_rmse_px},
  };
  const bore_row_maker rows = {corners->count, make_row, &source};
  return bore_write_made_table(path, columns, BORE_COUNT_OF(columns), rows, reason);
}
