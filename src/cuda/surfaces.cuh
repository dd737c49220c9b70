// The tree and the normals, in the CPU's layout.
#pragma once

#include "cuda/queue.cuh"

struct bore_device_surface {
  bore_surface arrays;           // On the host, with pointers into the GPU.
  const bore_surface *resident;  // The same on the GPU.
};

// The part of the points that holds a leaf, while the tree is being split.
struct bore_leaf_span {
  uint32_t begin, end;
  int axis;
};

// An integer that orders as the value does.
BORE_EITHER_SIDE uint32_t bore_ordered_bits(float value) {
  const int32_t bits = ((bore_ints)bore_splat(value + 0.0F))[0];  // The sum turns -0 into 0.
  return bits < 0 ? ~bits : bits ^ INT32_MIN;
}

// The widest axis of a span, which is made of up to 16 whole children of one node.
BORE_EITHER_SIDE int bore_span_axis(const bore_tree *tree, size_t begin, size_t end) {
  size_t child = BORE_BLOCK;
  int level = 0;
  for (; child * BORE_BLOCK < end - begin; level++) child *= BORE_BLOCK;
  const bore_boxes *boxes = tree->boxes[level] + begin / child / BORE_BLOCK;
  const size_t first = begin / child % BORE_BLOCK, count = bore_divide_up(end - begin, child);
  float low[3], high[3];
  bore_bound_axis(boxes->low.x + first, boxes->high.x + first, count, low, high);
  bore_bound_axis(boxes->low.y + first, boxes->high.y + first, count, low + 1, high + 1);
  bore_bound_axis(boxes->low.z + first, boxes->high.z + first, count, low + 2, high + 2);
  return bore_widest_axis(high[0] - low[0], high[1] - low[1], high[2] - low[2]);
}

// How many children the nodes of a level have together.
static size_t bore_children_at(const bore_tree *tree, int level) {
  return bore_divide_up(tree->leaf_count, (size_t)1 << 4 * level);
}

// Fills the GPU's tree from entries, in the order of `places` unless that is NULL.
static void bore_device_fill(bore_queue gpu, const bore_entry *entries, const uint32_t *places,
                             bore_tree tree) {
  gpu.for_each(
      bore_tree_slots(&tree), BORE_THREAD(size_t i) {
        const size_t slot = bore_min_size(i, tree.count - 1);
        const bore_entry entry = entries[places ? places[slot] : slot];
        bore_block_set(tree.leaves, i, bore_entry_point(entry));
        tree.numbers[i] = entry.number;
      });
  for (int level = 0; level < tree.levels; level++) {
    const size_t children = bore_children_at(&tree, level);
    const size_t grandchildren = level ? bore_children_at(&tree, level - 1) : 0;
    bore_boxes *boxes = tree.boxes[level], *below = level ? tree.boxes[level - 1] : nullptr;
    gpu.for_each(
        bore_round_up(children, BORE_BLOCK), BORE_THREAD(size_t child) {
          if (child >= children) {
            const bore_vec3 far = {BORE_FAR_AWAY_M, BORE_FAR_AWAY_M, BORE_FAR_AWAY_M};
            bore_block_set(&boxes[child / BORE_BLOCK].low, child % BORE_BLOCK, far);
            bore_block_set(&boxes[child / BORE_BLOCK].high, child % BORE_BLOCK, far);
          } else if (below) {
            const size_t size = bore_min_size(BORE_BLOCK, grandchildren - child * BORE_BLOCK);
            bore_bound(boxes, child, &below[child].low, &below[child].high, size);
          } else {
            bore_bound(boxes, child, tree.leaves + child, tree.leaves + child, BORE_BLOCK);
          }
        });
  }
}

static bool bore_device_fetch_tree(bore_queue gpu, bore_surface *surface) {
  const bore_tree *tree = &surface->on_device->arrays.tree, *copy = &surface->tree;
  for (int level = 0; level < tree->levels; level++) {
    gpu.download(copy->boxes[level], tree->boxes[level], bore_children_at(tree, level + 1));
  }
  gpu.download(copy->leaves, tree->leaves, tree->leaf_count);
  return gpu.download(copy->numbers, tree->numbers, bore_tree_slots(tree));
}

// Puts the entries in the order of bore_is_before(), which later stable sorts keep among ties.
// `keys` and `places` have room for two of each entry.
static const bore_entry *bore_device_presort(bore_queue gpu, bore_entries given, uint64_t *keys,
                                             uint32_t *places) {
  const size_t count = given.count;
  const bore_entry *entries = gpu.upload(given.entries, count);
  bore_entry *sorted = gpu.take<bore_entry>(count);
  for (int axis = 2; axis >= 0; axis--) {
    gpu.for_each(
        count, BORE_THREAD(size_t i) {
          places[i] = axis == 2 ? (uint32_t)i : places[count + i];
          keys[i] = bore_ordered_bits(entries[places[i]].xyz[axis]);
        });
    gpu.sort(keys, places, count, 32);
  }
  gpu.for_each(
      count, BORE_THREAD(size_t i) {
        sorted[i] = entries[places[count + i]];
        places[count + i] = (uint32_t)i;
      });
  return sorted;
}

// Fills the tree with the same leaves as the CPU's. One sort, by span and then along the span's
// axis, splits all the spans of a level.
static void bore_device_split(bore_queue gpu, bore_entries given, bore_tree tree) {
  const size_t count = given.count;
  int rounds = 0;
  while ((size_t)1 << rounds < tree.leaf_count) rounds++;
  uint64_t *keys = gpu.take<uint64_t>(2 * count);
  uint32_t *places = gpu.take<uint32_t>(2 * count);
  bore_leaf_span *spans = gpu.take<bore_leaf_span>(tree.leaf_count);
  const bore_entry *entries = bore_device_presort(gpu, given, keys, places);
  if (!gpu.ok()) return;

  bore_device_fill(gpu, entries, nullptr, tree);
  for (int round = 0; round < rounds; round++) {
    gpu.for_each(
        tree.leaf_count, BORE_THREAD(size_t leaf) {
          size_t begin = round ? spans[leaf].begin : 0, end = round ? spans[leaf].end : count;
          if (round && end - begin > BORE_BLOCK) {
            const size_t middle = begin + bore_first_part(end - begin);
            (leaf * BORE_BLOCK < middle ? end : begin) = middle;
          }
          spans[leaf] = {(uint32_t)begin, (uint32_t)end, bore_span_axis(&tree, begin, end)};
        });
    gpu.for_each(
        count, BORE_THREAD(size_t i) {
          const bore_leaf_span span = spans[i / BORE_BLOCK];
          const uint32_t place = places[count + i];
          keys[place] = (uint64_t)(span.begin / BORE_BLOCK) << 32 |
                        bore_ordered_bits(entries[place].xyz[span.axis]);
          places[place] = place;
        });
    gpu.sort(keys, places, count, 32 + rounds);
    bore_device_fill(gpu, entries, places + count, tree);
  }
}

static bool bore_device_build_tree(bore_work *work, bore_arena *home, bore_entries entries,
                                   bore_surface *surface) {
  const bore_queue gpu = {work};
  work->arena->exhausted |= !bore_tree_take(home, entries, &surface->tree);
  const size_t leaves = surface->tree.leaf_count, slots = bore_tree_slots(&surface->tree);
  surface->normals = gpu.take_on_host<bore_block>(leaves, home);
  surface->roughness = gpu.take_on_host<float>(slots, home);
  bore_device_surface *twin = gpu.take_on_host<bore_device_surface>(1, home);
  if (!gpu.ok()) return false;

  surface->on_device = twin;
  twin->arrays = {surface->tree, gpu.take<bore_block>(leaves, home), gpu.take<float>(slots, home)};
  bore_tree *tree = &twin->arrays.tree;
  tree->leaves = gpu.take<bore_block>(leaves, home);
  tree->numbers = gpu.take<uint32_t>(slots, home);
  for (int level = 0; level < tree->levels; level++) {
    tree->boxes[level] = gpu.take<bore_boxes>(bore_children_at(tree, level + 1), home);
  }
  twin->resident = gpu.upload(&twin->arrays, 1, home);

  const bore_scratch scratch(work);
  bore_device_split(gpu, entries, *tree);
  return bore_device_fetch_tree(gpu, surface);
}

static bool bore_device_fit_surface(bore_work *work, float smoothing_m, bore_surface *surface) {
  const bore_queue gpu = {work};
  const bore_surface *resident = surface->on_device->resident;
  if (smoothing_m > 0) {
    const bore_scratch scratch(work);
    bore_entry *smoothed = gpu.take<bore_entry>(surface->tree.count);
    gpu.for_each(
        surface->tree.count, BORE_THREAD(size_t i) {
          bore_smooth_job job = {&resident->tree, smoothing_m, smoothed};
          in_thread::bore_smooth_leaves(&job, {i, i, i + 1});
        });
    bore_device_fill(gpu, smoothed, nullptr, surface->on_device->arrays.tree);
    bore_device_fetch_tree(gpu, surface);
  }
  const size_t slots = bore_tree_slots(&surface->tree);
  gpu.for_each(
      slots, BORE_THREAD(size_t i) {
        in_thread::bore_fit_normals(resident, 0, {i, i, i + 1});
      });
  gpu.download(surface->normals, surface->on_device->arrays.normals, surface->tree.leaf_count);
  gpu.download(surface->roughness, surface->on_device->arrays.roughness, slots);
  return bore_work_continues(work);
}
