// The tree and the normals, in the CPU's layout.
#pragma once

#include "cuda/queue.cuh"

struct bore_device_surface {
  bore_surface arrays;           // On the host, with pointers into the GPU.
  const bore_surface *resident;  // The same on the GPU.
};

// Splits by the CPU's rule, so that leaves have the size from which a scan's spacing is judged. One
// sort, by span and then along the span's axis, splits all the spans of a level.
static const bore_entry *bore_device_order(bore_queue gpu, bore_entries given, size_t leaf_count) {
  const size_t count = given.count;
  int rounds = 0;
  while ((size_t)1 << rounds < leaf_count) rounds++;
  bore_entry *entries = gpu.upload(given.entries, count), *sorted = gpu.take<bore_entry>(count);
  uint64_t *keys = gpu.take<uint64_t>(2 * count);
  uint32_t *places = gpu.take<uint32_t>(2 * count);
  uint32_t *begins = gpu.take<uint32_t>(leaf_count), *ends = gpu.take<uint32_t>(leaf_count);
  int *axes = gpu.take<int>(leaf_count);  // These three describe the span that holds each leaf.

  for (int round = 0; round < rounds; round++) {
    gpu.for_each(
        leaf_count, BORE_THREAD(size_t leaf) {
          size_t begin = round ? begins[leaf] : 0, end = round ? ends[leaf] : count;
          if (round && end - begin > BORE_BLOCK) {
            const size_t middle = begin + bore_first_part(end - begin);
            (leaf * BORE_BLOCK < middle ? end : begin) = middle;
          }
          begins[leaf] = (uint32_t)begin;
          ends[leaf] = (uint32_t)end;
          axes[leaf] = bore_widest_axis({entries + begin, end - begin});
        });
    gpu.for_each(
        count, BORE_THREAD(size_t i) {
          const size_t leaf = i / BORE_BLOCK;
          const int32_t bits = ((bore_ints)bore_splat(entries[i].xyz[axes[leaf]]))[0];
          const uint32_t ordered = bits < 0 ? ~bits : bits ^ INT32_MIN;
          keys[i] = (uint64_t)(begins[leaf] / BORE_BLOCK) << 32 | ordered;
          places[i] = (uint32_t)i;
        });
    gpu.sort(keys, places, count, 32 + rounds);
    gpu.for_each(
        count, BORE_THREAD(size_t i) { sorted[i] = entries[places[count + i]]; });
    bore_entry *spare = entries;
    entries = sorted;
    sorted = spare;
  }
  return entries;
}

// How many children the nodes of a level have together.
static size_t bore_children_at(const bore_tree *tree, int level) {
  return bore_divide_up(tree->leaf_count, (size_t)1 << 4 * level);
}

// Fills the GPU's tree from ordered entries, and copies it to the host's.
static bool bore_device_fill(bore_queue gpu, const bore_entry *entries, bore_surface *surface) {
  const bore_tree tree = surface->on_device->arrays.tree, *copy = &surface->tree;
  gpu.for_each(
      bore_tree_slots(&tree), BORE_THREAD(size_t i) {
        const bore_entry entry = entries[bore_min_size(i, tree.count - 1)];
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
    gpu.download(copy->boxes[level], boxes, bore_divide_up(children, BORE_BLOCK));
  }
  gpu.download(copy->leaves, tree.leaves, tree.leaf_count);
  return gpu.download(copy->numbers, tree.numbers, bore_tree_slots(&tree));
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
  return bore_device_fill(gpu, bore_device_order(gpu, entries, leaves), surface);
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
    bore_device_fill(gpu, smoothed, surface);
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
