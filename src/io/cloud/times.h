// When each point of a scan was measured.
#ifndef BORE_IO_CLOUD_TIMES_H
#define BORE_IO_CLOUD_TIMES_H

#include <boresight/io.h>

// NULL if the points have no times.
const bore_field *bore_time_field(const bore_cloud_data *data);

// Writes each point's seconds after the stamp. Drivers write seconds or nanoseconds, after the
// stamp or on its clock. False if none of these puts the points within a second of the stamp.
bool bore_read_point_times(const bore_cloud_data *data, const bore_field *field, int64_t stamp_ns,
                           double *times_s);

#endif
