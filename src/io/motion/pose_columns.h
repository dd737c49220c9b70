// Which columns of a table hold a pose, and in what convention. Every reader of poses asks here.
#ifndef BORE_IO_MOTION_POSE_COLUMNS_H
#define BORE_IO_MOTION_POSE_COLUMNS_H

#include "io/text/axes.h"

// For bore_read_table().
#define BORE_POSE_NAMES                                                                     \
  "t time stamp timestamp x y z tx ty tz px py pz pos_x pos_y pos_z position_x position_y " \
  "position_z qx qy qz qw quat_x quat_y quat_z quat_w orientation_w ori_w rot_w rx ry rz "  \
  "roll pitch yaw rvec_x rvec_y rvec_z tvec_x tvec_y tvec_z"

typedef struct {
  size_t stamp;              // BORE_NO_COLUMN if there is none.
  bore_column_set position;  // Its count is 0 if there is none.
  size_t rotation[9];        // In the order of the convention. BORE_NO_COLUMN stands for zeros.
  size_t last_row[4];        // Of a 4x4 matrix, if `has_last_row`.
  bool has_last_row;
  bool is_roll_pitch_yaw;
  bore_pose_convention convention;  // Its form is unnamed if the header shows no rotation.
} bore_pose_columns;

// Goes by the header's names alone: finds what there is of a position and a rotation.
bore_status bore_find_named_pose(const bore_table *table, bore_pose_columns *columns);

// Goes by the header, the convention that the user `named`, and the number of columns. Refuses a
// table with no rotation.
bore_status bore_find_pose_columns(const bore_table *table, bore_pose_convention named,
                                   bore_pose_columns *columns);

// The numbers of every row. Text is NaN, unless it `is_strict` or fills a column.
bore_status bore_read_pose_rows(bore_table *table, const bore_pose_columns *columns, bool is_strict,
                                bore_pose_row **rows);

// Refuses angles with no unit that are too large for radians.
bore_status bore_expect_radians(const bore_table *table, const bore_pose_columns *columns,
                                const bore_pose_row *rows);

#endif
