#include "cloud/split.h"

#include "base/lanes.h"

enum { MOST_TO_SORT = 64 };

// An entry as one register. A compiler may copy a struct in pieces, and a later load of the whole
// then stalls until they have all been stored.
typedef float whole_entry __attribute__((vector_size(sizeof(bore_entry)), aligned(4), may_alias));

static int widest_axis(bore_entry_span points) {
  enum { PER_VECTOR = BORE_LANES / 4 };
  const float *values = points.entries->xyz;
  const size_t last = points.count - PER_VECTOR;
  // As a float, an entry's number may be a slow subnormal.
  const bore_ints is_coordinate = (bore_lane_numbers() & 3) < 3;
  bore_floats low = bore_where(is_coordinate, bore_load(values + 4 * last)), high = low;
  for (size_t i = 0; i < last; i += PER_VECTOR) {
    const bore_floats some = bore_where(is_coordinate, bore_load(values + 4 * i));
    low = bore_min(low, some);
    high = bore_max(high, some);
  }
  for (int distance = 4; distance < BORE_LANES; distance *= 2) {
    low = bore_min(low, bore_swap_lanes(low, distance));
    high = bore_max(high, bore_swap_lanes(high, distance));
  }
  const bore_floats extent = high - low;
  return bore_widest_axis(extent[0], extent[1], extent[2]);
}

// Counts, for each point, those before it by the first of three keys, or by all in turn. Returns
// whether each has a rank of its own.
BORE_INLINE bool rank_few(float keys[3][MOST_TO_SORT], size_t count, bool by_all, int32_t *ranks) {
  for (size_t first = 0; first < count; first += BORE_LANES) {
    const bore_floats a = bore_load(keys[0] + first);
    const bore_floats b = bore_load(keys[1] + first);
    const bore_floats c = bore_load(keys[2] + first);
    bore_ints rank = {0};
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++) {
      const bore_ints wins_tie = (b > keys[1][i]) | ((b == keys[1][i]) & (c > keys[2][i]));
      rank -= by_all ? (a > keys[0][i]) | ((a == keys[0][i]) & wins_tie) : a > keys[0][i];
    }
    bore_store_ints(ranks + first, rank);
  }
  size_t sum = 0;
  for (size_t i = 0; i < count; i++) sum += (size_t)ranks[i];
  return 2 * sum == count * (count - 1);
}

// Sorts a few points by counting, for each, the points before it. That is quadratic, but it runs
// across lanes and has no branch to mispredict.
static void sort_few(bore_entry_span points, int axis) {
  const int second = axis == 0 ? 1 : 0, third = axis == 2 ? 1 : 2;
  float keys[3][MOST_TO_SORT] = {0};
  int32_t ranks[MOST_TO_SORT];
  bore_entry copies[MOST_TO_SORT];
  for (size_t i = 0; i < points.count; i++) {
    copies[i] = points.entries[i];
    keys[0][i] = points.entries[i].xyz[axis];
    keys[1][i] = points.entries[i].xyz[second];
    keys[2][i] = points.entries[i].xyz[third];
  }
  if (!rank_few(keys, points.count, false, ranks) && !rank_few(keys, points.count, true, ranks)) {
    int32_t copies_seen[MOST_TO_SORT] = {0};  // Of a point that is there more than once.
    for (size_t i = 0; i < points.count; i++) {
      const int32_t earlier = copies_seen[ranks[i]]++;
      ranks[i] += earlier;
    }
  }
  for (size_t i = 0; i < points.count; i++) points.entries[ranks[i]] = copies[i];
}

// Moves the points below `limit` to the front, again without a branch, and counts them.
static size_t partition(bore_entry_span points, int axis, float limit) {
  whole_entry *entries = (whole_entry *)points.entries;
  size_t below = 0;
#pragma GCC unroll 4
  for (size_t i = 0; i < points.count; i++) {
    const bool is_below = points.entries[i].xyz[axis] < limit;
    const whole_entry entry = entries[i];
    entries[i] = entries[below];
    entries[below] = entry;
    below += is_below;
  }
  return below;
}

// Aims a little past `rank`, toward the middle, so that the rank falls into the smaller part.
static float choose_pivot(bore_entry_span points, int axis, size_t rank) {
  enum { SAMPLES = 16 };
  bore_entry sample[SAMPLES];
  for (size_t i = 0; i < SAMPLES; i++) {
    // Steps of the golden ratio spread evenly, and cannot fall into step with a sensor's rows.
    const uint32_t share = (uint32_t)(i + 1) * 0x9e3779b9U;
    sample[i] = points.entries[share * (uint64_t)points.count >> 32];
  }
  sort_few((bore_entry_span){sample, SAMPLES}, axis);
  return sample[2 + rank * (SAMPLES - 4) / points.count].xyz[axis];
}

// Quickselect: brings the `rank` lowest points to the front.
static void select_lowest(bore_entry_span points, int axis, size_t rank) {
  for (int tie_axis = 0; points.count > MOST_TO_SORT;) {
    const float pivot = choose_pivot(points, axis, rank);
    size_t below = partition(points, axis, pivot);
    if (below == 0) {  // The pivot is the least value, so set its equals aside.
      below = partition(points, axis, nextafterf(pivot, INFINITY));
      if (rank < below && tie_axis == 3) return;  // They are copies of one point.
      if (rank < below) axis = tie_axis++;
    }
    if (rank < below) {
      points.count = below;
    } else {
      points = (bore_entry_span){points.entries + below, points.count - below};
      rank -= below;
    }
  }
  sort_few(points, axis);
}

size_t BORE_DEFINE_KERNEL(bore_split_once)(bore_entry_span points) {
  const size_t first_part = bore_first_part(points.count);
  select_lowest(points, widest_axis(points), first_part);
  return first_part;
}

void BORE_DEFINE_KERNEL(bore_split_fully)(bore_entry_span points) {
  bore_entry_span waiting[64] = {points};  // One for each level.
  for (size_t count = 1; count > 0;) {
    bore_entry_span part = waiting[--count];
    while (part.count > BORE_LANES) {
      const size_t first_part = BORE_DEFINE_KERNEL(bore_split_once)(part);
      waiting[count++] = (bore_entry_span){part.entries + first_part, part.count - first_part};
      part.count = first_part;
    }
  }
  // Each vector was sorted together with its sibling, but for the last, whose sibling may be large.
  const size_t last = (points.count - 1) / BORE_LANES * BORE_LANES;
  if (points.count > 0) sort_few((bore_entry_span){points.entries + last, points.count - last}, 0);
}
