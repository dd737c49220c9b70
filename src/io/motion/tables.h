// The two kinds of table that hold motion.
#ifndef BORE_IO_MOTION_TABLES_H
#define BORE_IO_MOTION_TABLES_H

#include "io/text/table.h"

typedef enum { BORE_WANT_POSES = 1, BORE_WANT_IMU = 2, BORE_WANT_EITHER = 3 } bore_motion_wanted;

// Each judges by the header, or else by most of the rows.
bool bore_table_holds_poses(bore_table *table);

// A stamp and three numbers count as a gyro's only if the caller `expects_motion`.
bool bore_table_holds_imu(const bore_table *table, bool expects_motion);

bore_status bore_poses_from_table(bore_table *table, bore_pose_convention named,
                                  bore_motion_data *data);
bore_status bore_imu_from_table(bore_table *table, bore_motion_data *data);

// A program of KUKA, Fanuc, ABB, UR or Yaskawa that holds positions. It is no table.
bool bore_is_robot_program(const bore_input *input);
bore_status bore_poses_from_program(const bore_input *input, bore_pose_convention named,
                                    bore_motion_data *data);

#endif
