// A hash of its coordinates gives each point a prize to compete for, and the lowest hash
// wins each prize (Li, Owen and Zhang, 2012).
#include "cloud/lottery.h"

#include <stdatomic.h>

#include "cloud/locate.h"
#include "cloud/points.h"

enum { POINTS_PER_TASK = 8192, BULK_PRIZES = 63 };

// A claim is a hash in the upper half, and a row in the lower.
static const uint64_t UNCLAIMED = UINT64_MAX;

typedef struct {
  bore_simd simd;
  const bore_points *points;
  size_t prizes;
  _Atomic uint64_t *claims;
  atomic_size_t returns;
} contest;

static bool beats(const bore_points *points, uint64_t claim, uint64_t held) {
  if (claim >> 32 != held >> 32 || held == UNCLAIMED) return claim < held;
  return bore_is_before(bore_point_at(points, (uint32_t)claim),
                        bore_point_at(points, (uint32_t)held));
}

static void compete(void *context, bore_chunk rows) {
  contest *all = context;
  uint32_t hashes[POINTS_PER_TASK];
  BORE_KERNEL(all->simd, bore_hash_points)(all->points, rows.begin, rows.end, hashes);
  _Atomic uint64_t *claims = all->claims;
  const size_t prizes = all->prizes;
  size_t returns = 0;
  for (size_t row = rows.begin; row < rows.end; row++) {
    const uint64_t hash = hashes[row - rows.begin], claim = hash << 32 | row;
    if (hash == 0) continue;
    returns++;
    _Atomic uint64_t *prize = claims + (hash * prizes >> 32);
    uint64_t held = atomic_load_explicit(prize, memory_order_relaxed);
    while (beats(all->points, claim, held) && !atomic_compare_exchange_weak(prize, &held, claim)) {
    }
  }
  all->returns += returns;
}

bool bore_draw_lottery(bore_work *work, const bore_points *points, size_t most,
                       bore_lottery *drawn) {
  *drawn = (bore_lottery){.points = BORE_NEW(work->arena, bore_vec3, most)};
  contest all = {work->simd, points, most, BORE_NEW(work->arena, _Atomic uint64_t, most), 0};
  if (!bore_work_continues(work)) return false;
  for (size_t i = 0; i < most; i++) atomic_init(all.claims + i, UNCLAIMED);
  bore_parallel_for(work->pool, points->count, POINTS_PER_TASK, compete, &all);

  for (size_t i = 0; i < most; i++) {
    const uint64_t claim = all.claims[i];
    if (claim != UNCLAIMED) drawn->points[drawn->count++] = bore_point_at(points, (uint32_t)claim);
  }
  const bore_points winners = bore_points_from_doubles((const double *)drawn->points, drawn->count);
  drawn->returns = all.returns;
  drawn->bulk = bore_bulk_of(&winners);
  return true;
}

bool bore_draw_bulk(bore_work *work, const bore_points *points, bore_bulk *bulk) {
  const bore_arena_mark scratch = work->arena->top;
  bore_lottery drawn;
  const bool done = bore_draw_lottery(work, points, BULK_PRIZES, &drawn);
  *bulk = drawn.bulk;
  bore_arena_rewind(work->arena, scratch);
  return done;
}
