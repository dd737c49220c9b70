// What the columns of pixels are called.
#ifndef BORE_IO_PIXEL_COLUMNS_H
#define BORE_IO_PIXEL_COLUMNS_H

#include <boresight/io.h>

#include "io/text/table.h"

#define BORE_U_NAMES "u px pixel_x pixel_u image_x img_x col column"
#define BORE_V_NAMES "v py pixel_y pixel_v image_y img_y row"

// Four corners, which may be called u, v or x, y, and be counted from 0 or from 1.
bool bore_find_corner_pixels(const bore_table *table, size_t columns[8]);

// The columns x, y, z, u, v.
bore_status bore_table_sightings(bore_table *table, bore_sighting_list *sightings);

#endif
