// A ray enters one voxel at each face that it crosses, and the faces of one axis are evenly spaced.
// So the voxels of the usual stepwise walk can be found a vector at a time, with no branch.
#include "map/marks.h"

#include <stdlib.h>

#include "base/lanes.h"

typedef uint32_t words __attribute__((vector_size(4 * BORE_LANES)));

enum { BATCH = 128 };

typedef struct {
  uint32_t keys[BATCH], lines[BATCH], rows[BATCH], bits[BATCH];
} batch;

BORE_INLINE void mark_crossings(bore_marks *marks, const float sensor[3], const float offset[3],
                                int axis) {
  const int first = (int)sensor[axis];
  const int count = abs((int)(sensor[axis] + offset[axis]) - first);
  const int step = offset[axis] > 0 ? 1 : -1;
  const float to_first_face = fabsf((float)(first + (step > 0)) - sensor[axis]);
  const float share_per_face = 1 / fabsf(offset[axis]);
  for (int done = 0; done < count; done += BATCH) {
    const int size = count - done < BATCH ? count - done : BATCH;
    batch found;
    for (int i = 0; i < size; i += BORE_LANES) {
      const bore_ints face = bore_lane_numbers() + done + i;
      const bore_floats along = __builtin_convertvector(face, bore_floats) + to_first_face;
      const bore_floats share = bore_min(along * share_per_face, bore_splat(1));
      words at[3];
      for (int k = 0; k < 3; k++) {
        at[k] =
            (words)(k == axis ? first + step * (face + 1)
                              : __builtin_convertvector(sensor[k] + share * offset[k], bore_ints));
      }
      const words key = BORE_MARK_KEY(at[0], at[1], at[2]);
      bore_store_ints((int32_t *)found.keys + i, (bore_ints)key);
      bore_store_ints((int32_t *)found.lines + i, (bore_ints)BORE_MARK_LINE(key));
      bore_store_ints((int32_t *)found.rows + i, (bore_ints)((at[1] & 7) | (at[2] & 7) << 3));
      bore_store_ints((int32_t *)found.bits + i, (bore_ints)(1 << (at[0] & 7)));
    }
    for (int i = 0; i < size; i++) {
      bore_marks_of(marks, found.keys[i], found.lines[i])[found.rows[i]] |= (uint8_t)found.bits[i];
    }
  }
}

void BORE_DEFINE_KERNEL(bore_mark_ray)(bore_marks *marks, const float sensor[3],
                                       const float offset[3]) {
  mark_crossings(marks, sensor, offset, 0);
  mark_crossings(marks, sensor, offset, 1);
  mark_crossings(marks, sensor, offset, 2);
}

void BORE_DEFINE_KERNEL(bore_add_misses)(const uint8_t *bits, int8_t *odds) {
  uint64_t rows[BORE_MARK_BYTES];  // A byte for each bit.
  for (int i = 0; i < BORE_MARK_BYTES; i++) {
    rows[i] = bits[i] * 0x0101010101010101U & 0x8040201008040201U;
  }
  const uint8_t *is_marked = (const uint8_t *)rows;
  for (int i = 0; i < BORE_BLOCK_VOXELS; i++) {
    const int8_t sum = (int8_t)(odds[i] + BORE_ODDS_MISS);
    const int8_t held = (int8_t)(sum < BORE_ODDS_LOW ? BORE_ODDS_LOW : sum);
    const int8_t known = (int8_t)(held ? held : 1);
    odds[i] = (int8_t)(is_marked[i] ? known : odds[i]);
  }
}
