// What `ros2 topic echo --csv` prints has no header.
#ifndef BORE_IO_TEXT_ROS_ECHO_H
#define BORE_IO_TEXT_ROS_ECHO_H

#include "io/text/rows.h"

// The header that such rows lack, with commas between its names. Empty for any other rows.
bore_reason bore_ros_echo_header(const bore_rows *rows);

#endif
