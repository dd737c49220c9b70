// The tree and the normals, in the CPU's layout.
#pragma once

#include "cuda/split.cuh"

struct bore_device_surface {
  bore_surface arrays;           // On the host, with pointers into the GPU.
  const bore_surface *resident;  // The same on the GPU.
};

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

static void bore_device_fetch_surface(bore_queue gpu, bore_surface *copy) {
  const bore_surface *own = &copy->on_device->arrays;
  const bore_tree *tree = &own->tree;
  for (int level = 0; level < tree->levels; level++) {
    gpu.download(copy->tree.boxes[level], tree->boxes[level], bore_children_at(tree, level + 1));
  }
  gpu.download(copy->tree.leaves, tree->leaves, tree->leaf_count);
  gpu.download(copy->tree.numbers, tree->numbers, bore_tree_slots(tree));
  gpu.download(copy->normals, own->normals, tree->leaf_count);
  gpu.download(copy->roughness, own->roughness, bore_tree_slots(tree));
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
  bore_device_fill(gpu, entries.entries, bore_device_split(gpu, entries), *tree);
  return gpu.download(surface->tree.boxes[0], tree->boxes[0], bore_children_at(tree, 1));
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
  }
  gpu.for_each(
      bore_tree_slots(&surface->tree), BORE_THREAD(size_t i) {
        in_thread::bore_fit_normals(resident, 0, {i, i, i + 1});
      });
  bore_device_fetch_surface(gpu, surface);
  return bore_work_continues(work);
}
