// Each cloud format's reader and writers. formats.c holds the table of them.
#ifndef BORE_IO_CLOUD_FORMATS_H
#define BORE_IO_CLOUD_FORMATS_H

#include "io/cloud/reader.h"
#include "io/cloud/viewpoint.h"
#include "io/cloud/writer.h"

// Such as ".pcd", or NULL if no format has this name.
const char *bore_cloud_format_extension(const char *name);

// As bore_read_cloud(), but it also takes coordinates that are no lengths, to show or to copy them.
bore_status bore_read_any_cloud(const char *path, bore_cloud_data *data, bore_reason *reason);

// A reader is given zeroed data, and sets its `format`.

bool bore_is_ply(const bore_input *input);
bore_status bore_read_ply(const bore_input *input, bore_cloud_data *data);
bore_status bore_write_ply(bore_writer *writer);
bore_status bore_write_ply_ascii(bore_writer *writer);

bool bore_is_pcd(const bore_input *input);
bore_status bore_read_pcd(const bore_input *input, bore_cloud_data *data);
bore_status bore_write_pcd(bore_writer *writer);
bore_status bore_write_pcd_ascii(bore_writer *writer);
bore_status bore_write_pcd_compressed(bore_writer *writer);

bool bore_is_las(const bore_input *input);
bore_status bore_read_las(const bore_input *input, bore_cloud_data *data);
bore_status bore_write_las(bore_writer *writer);

bore_status bore_read_bin(const bore_input *input, bore_cloud_data *data);
bore_status bore_write_kitti(bore_writer *writer);
bore_status bore_write_nuscenes(bore_writer *writer);

bore_status bore_read_xyz(const bore_input *input, bore_cloud_data *data);
bore_status bore_write_xyz(bore_writer *writer);
bore_status bore_write_csv(bore_writer *writer);
bore_status bore_write_pts(bore_writer *writer);

#endif
