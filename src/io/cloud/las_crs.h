// The records that name a LAS file's coordinate system. Nothing is ever reprojected.
#ifndef BORE_IO_CLOUD_LAS_CRS_H
#define BORE_IO_CLOUD_LAS_CRS_H

#include "io/cloud/las.h"

// Lists a record of either length if it is one of them.
void bore_las_note_crs(bore_las_source *las, bore_las_crs_record record);

// For a cloud that was moved into the frame of `target`, which must outlast its writing: LAS then
// names the target's coordinate system. False if the target has none, or the same.
bool bore_las_take_crs(bore_cloud_data *moved, const bore_cloud_data *target);

#endif
