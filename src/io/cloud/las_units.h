// The units of a LAS file's coordinates, from its GeoTIFF keys or its well-known text (WKT).
#ifndef BORE_IO_CLOUD_LAS_UNITS_H
#define BORE_IO_CLOUD_LAS_UNITS_H

#include "io/cloud/las.h"

// Sets `units` from the listed records, and warns of any but the metre.
void bore_las_find_units(const bore_input *input, bore_las_source *las);

// Those of the file that a cloud was read from. Any other format is in metres.
bore_las_units bore_units_of_file(const bore_cloud_data *data);

#endif
