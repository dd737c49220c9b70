// A hash of its coordinates gives each point a prize to compete for, and a ticket. The lowest
// ticket wins each prize (Li, Owen and Zhang, 2012).
#include "cloud/lottery.h"

#include <stdatomic.h>

#include "cloud/points.h"

enum { POINTS_PER_TASK = 1 << 16, BULK_PRIZES = 63 };

// A claim is a ticket in the upper half, and a row in the lower.
static const uint64_t UNCLAIMED = UINT64_MAX;

typedef struct {
  const bore_points *points;
  size_t prizes;
  _Atomic uint64_t *claims;
  atomic_size_t returns;
} contest;

static uint64_t bits_of(double value) {
  uint64_t bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

// Exponents count from the point's own, so a cloud of twice the size has the same winners.
static uint64_t hash_of(bore_vec3 point) {
  const uint64_t exponent = bits_of(fabs(point.x) + fabs(point.y) + fabs(point.z)) >> 52 << 52;
  const uint64_t x = bits_of(point.x) - exponent;
  const uint64_t y = bits_of(point.y) - exponent;
  const uint64_t z = bits_of(point.z) - exponent;
  const uint64_t mixed = (x ^ (y << 21 | y >> 43) ^ (z << 42 | z >> 22)) * 0x9e3779b97f4a7c15;
  return (mixed ^ mixed >> 32) * 0xbf58476d1ce4e5b9;
}

static bool beats(const bore_points *points, uint64_t claim, uint64_t held) {
  if (held == UNCLAIMED || claim >> 32 != held >> 32) return claim < held;
  return bore_is_before(bore_point_at(points, (uint32_t)claim),
                        bore_point_at(points, (uint32_t)held));
}

static void compete(void *context, bore_chunk rows) {
  contest *all = context;
  const bore_points points = *all->points;
  const size_t prizes = all->prizes;
  size_t returns = 0;
  for (size_t row = rows.begin; row < rows.end; row++) {
    const bore_vec3 point = bore_point_at(&points, row);
    if (!bore_is_measured(point)) continue;
    returns++;
    const uint64_t hash = hash_of(point), claim = hash << 32 | row;
    _Atomic uint64_t *prize = all->claims + ((hash >> 32) * prizes >> 32);
    uint64_t held = atomic_load_explicit(prize, memory_order_relaxed);
    while (beats(&points, claim, held) && !atomic_compare_exchange_weak(prize, &held, claim)) {
    }
  }
  all->returns += returns;
}

bool bore_draw_lottery(bore_work *work, const bore_points *points, size_t most,
                       bore_lottery *drawn) {
  *drawn = (bore_lottery){.points = BORE_NEW(work->arena, bore_vec3, most)};
  contest all = {points, most, BORE_NEW(work->arena, _Atomic uint64_t, most), 0};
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
