// The order of the CPU's tree, from one sorted list of the points for each axis. Each round splits
// every span of all three lists and keeps their order, so nothing is sorted again (Brown, 2015).
#pragma once

#include "cuda/queue.cuh"

// An integer that orders as the value does.
BORE_EITHER_SIDE uint32_t bore_ordered_bits(float value) {
  const int32_t bits = ((bore_ints)bore_splat(value + 0.0F))[0];  // The sum turns -0 into 0.
  return bits < 0 ? ~bits : bits ^ INT32_MIN;
}

// Three lists of all places, end to end. Each is sorted along its axis, then by bore_is_before().
static uint32_t *bore_sort_along_axes(bore_queue gpu, const bore_entry *entries, size_t count) {
  uint32_t *lists = gpu.take<uint32_t>(3 * count);
  uint32_t *keys = gpu.take<uint32_t>(count), *sorted_keys = gpu.take<uint32_t>(count);
  if (!gpu.ok()) return nullptr;
  gpu.for_each(
      count, BORE_THREAD(size_t i) { lists[2 * count + i] = (uint32_t)i; });
  // The first three stable sorts make the list for x, and borrow the others. Those follow from it.
  const struct {
    int from, axis, to;
  } sorts[] = {{2, 2, 1}, {1, 1, 2}, {2, 0, 0}, {0, 1, 1}, {0, 2, 2}};
  for (const auto &sort : sorts) {
    const uint32_t *places = lists + sort.from * count;
    const int axis = sort.axis;
    gpu.for_each(
        count,
        BORE_THREAD(size_t i) { keys[i] = bore_ordered_bits(entries[places[i]].xyz[axis]); });
    gpu.sort(keys, sorted_keys, places, lists + sort.to * count, count);
  }
  return lists;
}

// A stretch of each list, which holds the same points in all three.
struct bore_span {
  size_t begin, middle, end;  // A leaf is not split: its middle is its end.
};

// The span that holds an index in some round. The sizes of spans do not depend on the points.
BORE_EITHER_SIDE bore_span bore_span_at(size_t index, size_t count, int round) {
  for (bore_span span = {0, 0, count};; round--) {
    const size_t size = span.end - span.begin;
    span.middle = size > BORE_BLOCK ? span.begin + bore_first_part(size) : span.end;
    if (round == 0) return span;
    (index < span.middle ? span.end : span.begin) = span.middle;
  }
}

// Marks the points that go to the second part of their span, across its widest axis.
static void bore_choose_sides(bore_queue gpu, bore_entries given, const uint32_t *lists, int round,
                              bool *is_second) {
  gpu.for_each(
      given.count, BORE_THREAD(size_t i) {
        const bore_span span = bore_span_at(i, given.count, round);
        float extents_m[3];
        for (int axis = 0; axis < 3; axis++) {
          const uint32_t *list = lists + axis * given.count;
          extents_m[axis] = given.entries[list[span.end - 1]].xyz[axis] -
                            given.entries[list[span.begin]].xyz[axis];
        }
        const int widest = bore_widest_axis(extents_m[0], extents_m[1], extents_m[2]);
        is_second[lists[widest * given.count + i]] = i >= span.middle;
      });
}

// The places of entries that are on the GPU, in an order that gives the same leaves as the CPU's.
static const uint32_t *bore_device_split(bore_queue gpu, bore_entries given) {
  const size_t count = given.count;
  uint32_t *lists = bore_sort_along_axes(gpu, given.entries, count);
  uint32_t *parted = gpu.take<uint32_t>(3 * count), *seconds = gpu.take<uint32_t>(3 * count);
  bool *is_second = gpu.take<bool>(count);
  for (int round = 0; (size_t)BORE_BLOCK << round < count; round++) {
    bore_choose_sides(gpu, given, lists, round, is_second);
    gpu.for_each(
        3 * count, BORE_THREAD(size_t k) { seconds[k] = is_second[lists[k]]; });
    gpu.sum_up_to_each(seconds, 3 * count);
    gpu.for_each(
        3 * count, BORE_THREAD(size_t k) {
          const size_t i = k % count, list = k - i;
          const bore_span span = bore_span_at(i, count, round);
          const size_t first = list + span.begin;
          const uint32_t so_far = seconds[k] - (first ? seconds[first - 1] : 0);
          parted[is_second[lists[k]] ? list + span.middle + so_far - 1 : k - so_far] = lists[k];
        });
    uint32_t *const spare = lists;
    lists = parted;
    parted = spare;
  }
  return lists;
}
