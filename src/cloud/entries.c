#include "cloud/entries.h"

#include "cloud/points.h"

bool bore_entries_of(bore_work *work, const bore_points *points, bore_vec3 origin_m,
                     bore_row_filter *keep, const bore_points *judged, bore_entries *entries) {
  const double farthest_m = 1e9;
  *entries = (bore_entries){origin_m, BORE_NEW(work->arena, bore_entry, points->count), 0};
  if (!bore_work_continues(work)) return false;
  for (size_t row = 0; row < points->count; row++) {
    const bore_vec3 offset = bore_subtract(bore_point_at(points, row), origin_m);
    if (bore_dot(offset, offset) <= farthest_m * farthest_m && (!keep || keep(judged, row))) {
      entries->entries[entries->count++] = bore_entry_from(offset, row);
    }
  }
  return true;
}
