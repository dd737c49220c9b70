#include "math/repeats.h"

#include <string.h>

#include "base/random.h"
#include "math/vec3.h"

uint64_t bore_hash_point(bore_vec3 point) {
  const double blend = 1 + bore_dot(point, (bore_vec3){M_E, M_SQRT2, M_PI});
  bore_random mixer;
  memcpy(&mixer.state, &blend, sizeof blend);
  return bore_random_bits(&mixer);
}

static bool same_point(bore_vec3 a, bore_vec3 b) {
  return a.x == b.x && a.y == b.y && a.z == b.z;
}

bool bore_mark_repeats(bore_arena *arena, const bore_vec3 *first, const bore_vec3 *second,
                       size_t count, bool *repeats) {
  enum { MAX_PROBES = 64 };  // Bounds the time on points that the hash cannot tell apart.
  const bore_arena_mark mark = arena->top;
  size_t slots = 64;
  while (slots < 3 * count) slots *= 2;
  uint32_t *table = BORE_NEW_ZEROS(arena, uint32_t, slots + MAX_PROBES);  // Rows, counted from 1.
  if (!table) return false;
  for (size_t i = 0; i < count; i++) {
    const bore_vec3 a = first[i], b = second[i];
    uint32_t *slot = table + (bore_hash_point(bore_add(a, bore_scale(M_LN2, b))) & (slots - 1));
    bool seen = false;
    for (int probe = 1; probe < MAX_PROBES && *slot && !seen; probe++) {
      seen = same_point(first[*slot - 1], a) && same_point(second[*slot - 1], b);
      slot += !seen;
    }
    *slot = (uint32_t)i + 1;
    repeats[i] = seen;
  }
  bore_arena_rewind(arena, mark);
  return true;
}
