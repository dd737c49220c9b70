// Deciding where in a LAS file each of a cloud's values goes.
#ifndef BORE_IO_CLOUD_LAS_PLAN_H
#define BORE_IO_CLOUD_LAS_PLAN_H

#include "io/cloud/las.h"
#include "io/cloud/writer.h"

typedef struct {
  bore_writer *writer;
  bore_las_source source;
  bore_las_grid grids[3];
  double low[3], high[3];  // Of the points that are written.
  bore_las_slot *slots;
  bore_field *values;  // What goes into each slot: bytes if it has bits. No data means zeros.
  size_t slot_count, point_size;
  bore_las_extra *extras;
  size_t extra_count;
} bore_las_plan;

// Drops from the writer the points that LAS cannot hold.
bore_status bore_plan_las(bore_writer *writer, bore_las_plan *plan);

#endif
