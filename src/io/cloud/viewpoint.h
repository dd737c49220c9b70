// Where a cloud's sensor stood, and the seven numbers x y z qw qx qy qz that say so in a header.
#ifndef BORE_IO_CLOUD_VIEWPOINT_H
#define BORE_IO_CLOUD_VIEWPOINT_H

#include <boresight/io.h>
#include <stdio.h>

#include "io/text/span.h"

// Whether the cloud says where the sensor stood or how it was turned.
bool bore_has_viewpoint(const bore_cloud_data *data);

// An origin that nobody called a viewpoint does not become one by being moved.
void bore_move_viewpoint(bore_cloud_data *data, bore_pose new_from_old);

// False unless there are seven finite numbers.
bool bore_parse_viewpoint(bore_cloud_data *data, bore_span text);

// Writes a line that starts with `prefix`.
void bore_write_viewpoint(const bore_cloud_data *data, const char *prefix, FILE *stream);

#endif
