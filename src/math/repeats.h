// Finds rows that were given twice. They confirm nothing, and add no certainty.
#ifndef BORE_MATH_REPEATS_H
#define BORE_MATH_REPEATS_H

#include <boresight/math.h>

#include "base/arena.h"

uint64_t bore_hash_point(bore_vec3 point);

// Marks each row whose two points both equal those of an earlier row. False if out of memory.
bool bore_mark_repeats(bore_arena *arena, const bore_vec3 *first, const bore_vec3 *second,
                       size_t count, bool *repeats);

#endif
