#include "cloud/split.h"

#include "base/lanes.h"

enum { MOST_TO_SORT = 64 };

// An entry as one register. A compiler may copy a struct in pieces, and a later load of the whole
// then stalls until they have all been stored.
typedef float whole_entry __attribute__((vector_size(sizeof(bore_entry)), aligned(4), may_alias));

// An integer that orders as the value does, made unique by the place in its lowest bits.
static int32_t sort_key(float value, size_t place) {
  int32_t bits;
  memcpy(&bits, &value, sizeof bits);
  const int32_t ordered = bits < 0 ? bits ^ INT32_MAX : bits;
  return (ordered & -MOST_TO_SORT) | (int32_t)place;
}

// Sorts a few points by counting, for each, the points before it. That is quadratic, but it runs
// across lanes and has no branch to mispredict.
static void sort_few(bore_entry_span points, int axis) {
  int32_t keys[MOST_TO_SORT] = {0}, ranks[MOST_TO_SORT];
  bore_entry copies[MOST_TO_SORT];
  for (size_t i = 0; i < points.count; i++) {
    copies[i] = points.entries[i];
    keys[i] = sort_key(points.entries[i].xyz[axis], i);
  }
  for (size_t first = 0; first < points.count; first += BORE_LANES) {
    const bore_ints own = bore_load_ints(keys + first);
    bore_ints rank = {0};
#pragma GCC unroll 8
    for (size_t i = 0; i < points.count; i++) rank -= own > keys[i];
    bore_store_ints(ranks + first, rank);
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
  while (points.count > MOST_TO_SORT) {
    const float pivot = choose_pivot(points, axis, rank);
    size_t below = partition(points, axis, pivot);
    if (below == 0) {  // The pivot is the least value, so set its equals aside.
      below = partition(points, axis, nextafterf(pivot, INFINITY));
      if (rank <= below) return;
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
  select_lowest(points, bore_widest_axis(points), first_part);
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
}
