// The figures by which a run is judged without truth.
#ifndef BORE_ARMOR_STEADINESS_H
#define BORE_ARMOR_STEADINESS_H

#include <boresight/armor.h>

#include "base/arena.h"

// Fills in the result's figures, which are those of the rows that were not skipped. False if out
// of memory.
bool bore_measure_steadiness(const bore_track_table *table, const bore_track_row *rows,
                             bore_arena *arena, bore_track_result *result);

// The end of the frame that starts at this row.
static inline size_t bore_frame_end(const bore_track_table *table, size_t first) {
  size_t end = first + 1;
  while (end < table->count && table->stamps_ns[end] == table->stamps_ns[first]) end++;
  return end;
}

#endif
