#include "cloud/split.h"

#include "base/lanes.h"
#include "cloud/points.h"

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

static bool comes_before(bore_entry a, bore_entry b, int axis) {
  if (a.xyz[axis] != b.xyz[axis]) return a.xyz[axis] < b.xyz[axis];
  return bore_is_before(bore_entry_point(a), bore_entry_point(b));
}

// For points that are in order but for their ties.
static void order_ties(bore_entry_span points, int axis) {
  for (size_t i = 1; i < points.count; i++) {
    const bore_entry entry = points.entries[i];
    size_t place = i;
    for (; place > 0 && comes_before(entry, points.entries[place - 1], axis); place--) {
      points.entries[place] = points.entries[place - 1];
    }
    points.entries[place] = entry;
  }
}

// Sorts a few points by counting, for each, the points before it. That is quadratic, but it runs
// across lanes and has no branch to mispredict.
static void sort_few(bore_entry_span points, int axis) {
  float keys[MOST_TO_SORT] = {0};
  int32_t ranks[MOST_TO_SORT];
  bore_entry copies[MOST_TO_SORT];
  for (size_t i = 0; i < points.count; i++) {
    copies[i] = points.entries[i];
    keys[i] = points.entries[i].xyz[axis];
  }
  for (size_t first = 0; first < points.count; first += BORE_LANES) {
    const bore_floats own = bore_load(keys + first);
    bore_ints rank = {0};
#pragma GCC unroll 8
    for (size_t i = 0; i < points.count; i++) rank -= own > keys[i];
    bore_store_ints(ranks + first, rank);
  }
  uint8_t taken[MOST_TO_SORT] = {0}, ties = 0;
  for (size_t i = 0; i < points.count; i++) {
    ties |= taken[ranks[i]];
    points.entries[ranks[i] + taken[ranks[i]]++] = copies[i];
  }
  if (ties) order_ties(points, axis);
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
