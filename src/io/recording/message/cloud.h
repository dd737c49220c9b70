// The types of a PointCloud2's fields.
#ifndef BORE_IO_RECORDING_MESSAGE_CLOUD_H
#define BORE_IO_RECORDING_MESSAGE_CLOUD_H

#include <boresight/io.h>

// The `datatype` that every release of ROS knows for a type, or 0.
uint8_t bore_point_field_code(bore_type type);

#endif
