// The caller's points as entries, one for one, so that results can go back in the caller's order.
#ifndef BORE_CLOUD_ENTRIES_H
#define BORE_CLOUD_ENTRIES_H

#include <boresight/cloud.h>

#include "base/work.h"
#include "cloud/block.h"

// Says whether to keep the point in this row.
typedef bool bore_row_filter(const bore_points *rows, size_t row);

// Numbers each entry by its row. Leaves out points that are not finite or lie over 1e9 m from
// `origin_m`, and those that `keep`, unless it is NULL, refuses by their row in `judged`.
bool bore_entries_of(bore_work *work, const bore_points *points, bore_vec3 origin_m,
                     bore_row_filter *keep, const bore_points *judged, bore_entries *entries);

#endif
