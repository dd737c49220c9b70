// The sums over pairs, and the table of all steps. The primitives must be included first.
#pragma once

#include "cuda/surfaces.cuh"
#include "cuda/voxels.cuh"

enum { BORE_SPREAD_COLUMNS = 5, BORE_TERM_COLUMNS = sizeof(bore_pair_terms) / sizeof(float) };

struct bore_device_pairs {
  bore_queue gpu;
  bore_pairing arrays;  // Only its pointers count, which lead into the GPU.
  float *table;         // What each thread adds to a sum.
  double *sums, *sums_on_host;
};

static bool bore_device_start_pairs(bore_work *work, bore_pairing *pairing) {
  const bore_queue gpu = {work};
  const size_t blocks = pairing->source.block_count, slots = blocks * BORE_BLOCK;
  const size_t most_sums = bore_min_size(blocks, BORE_DEVICE_MAX_PARTS) * BORE_TERM_COLUMNS;
  bore_device_pairs *pairs = gpu.take_on_host<bore_device_pairs>(1);
  if (!pairs) return false;
  *pairs = {gpu, *pairing};
  pairs->arrays.source = bore_probes_all(&pairing->source.on_device->arrays);
  pairs->arrays.target = pairing->target->on_device->resident;
  pairs->arrays.partners = gpu.take<int32_t>(slots);
  pairs->arrays.partner_points = gpu.take<bore_block>(blocks);
  pairs->arrays.axes = gpu.take<bore_block>(blocks);
  pairs->arrays.weights = gpu.take<float>(slots);
  pairs->table =
      gpu.take<float>(bore_max_size(slots * BORE_SPREAD_COLUMNS, blocks * BORE_TERM_COLUMNS));
  pairs->sums = gpu.take<double>(most_sums);
  pairs->sums_on_host = gpu.take_on_host<double>(most_sums);
  pairing->on_device = pairs;
  return gpu.ok();
}

// The pairing as it is now, for a thread.
static bore_pairing bore_pairing_for_threads(const bore_pairing *pairing) {
  bore_pairing view = pairing->on_device->arrays;
  view.method = pairing->method;
  view.distrusts_roughness = pairing->distrusts_roughness;
  view.slides = pairing->slides;
  view.is_fresh = pairing->is_fresh;
  view.centre_m = pairing->centre_m;
  view.radius_m = pairing->radius_m;
  return view;
}

// The sums of the table's columns for each `grain` rows, on the host.
static const double *bore_sum_table(const bore_device_pairs *pairs, size_t rows, size_t columns,
                                    size_t grain) {
  const bore_queue gpu = pairs->gpu;
  const size_t count = bore_divide_up(rows, grain) * columns;
  if (gpu.ok()) gpu.check(primitive::sum_rows(pairs->table, rows, columns, grain, pairs->sums));
  if (!gpu.download(pairs->sums_on_host, pairs->sums, count)) {
    memset(pairs->sums_on_host, 0, count * sizeof(double));
  }
  return pairs->sums_on_host;
}

static void bore_device_find_partners(const bore_pairing *pairing, bore_pose target_from_source,
                                      float reach_m, size_t grain, bore_pair_spread *spreads) {
  const bore_pairing view = bore_pairing_for_threads(pairing);
  const size_t blocks = view.source.block_count, rows = blocks * BORE_BLOCK;
  float *table = pairing->on_device->table;
  pairing->on_device->gpu.for_each(
      rows, BORE_THREAD(size_t i) {
        const bore_pair_spread own =
            in_thread::bore_find_partners(&view, &target_from_source, reach_m, {i, i, i + 1});
        const double row[] = {(double)own.count, own.sum.x, own.sum.y, own.sum.z, own.square_sum};
        for (size_t k = 0; k < BORE_SPREAD_COLUMNS; k++) table[k * rows + i] = (float)row[k];
      });
  const double *row =
      bore_sum_table(pairing->on_device, rows, BORE_SPREAD_COLUMNS, grain * BORE_BLOCK);
  for (size_t part = 0; part * grain < blocks; part++, row += BORE_SPREAD_COLUMNS) {
    spreads[part] = {(size_t)row[0], bore_vec3_from(row + 1), row[4]};
  }
}

static void bore_device_sum_pairs(const bore_pairing *pairing, bore_pose target_from_source,
                                  float scale_m, size_t grain, bore_pair_sums *sums) {
  const bore_pairing view = bore_pairing_for_threads(pairing);
  const size_t blocks = view.source.block_count;
  float *table = pairing->on_device->table;
  pairing->on_device->gpu.for_each(
      blocks, BORE_THREAD(size_t i) {
        const bore_pair_terms own =
            bore_terms_of_pairs(&view, &target_from_source, scale_m, {i, i, i + 1});
        float row[BORE_TERM_COLUMNS];
        memcpy(row, &own, sizeof row);
        for (size_t k = 0; k < BORE_TERM_COLUMNS; k++) table[k * blocks + i] = row[k];
      });
  const double *wide = bore_sum_table(pairing->on_device, blocks, BORE_TERM_COLUMNS, grain);
  for (size_t part = 0; part * grain < blocks; part++) {
    float row[BORE_TERM_COLUMNS];
    for (float &value : row) value = (float)*wide++;
    bore_pair_terms terms;
    memcpy(&terms, row, sizeof row);
    bore_write_pair_sums(&terms, sums + part);
  }
}

static bool bore_device_fetch_pairs(const bore_pairing *pairing) {
  const bore_device_pairs *pairs = pairing->on_device;
  const size_t blocks = pairing->source.block_count;
  pairs->gpu.download(pairing->partners, pairs->arrays.partners, blocks * BORE_BLOCK);
  return pairs->gpu.download(pairing->partner_points, pairs->arrays.partner_points, blocks);
}

static bool bore_device_sum_moments(bore_work *work, const bore_pairs *given, size_t grain,
                                    bore_moments *parts) {
  const bore_queue gpu = {work};
  const bore_scratch scratch(work);
  const size_t count = given->source.count, part_count = bore_divide_up(count, grain);
  const bore_pairs pairs = {bore_upload_points(gpu, given->source),
                            bore_upload_points(gpu, given->target),
                            given->weights ? gpu.upload(given->weights, count) : nullptr, nullptr};
  bore_moments *sums = gpu.take<bore_moments>(part_count);
  gpu.for_each(
      part_count, BORE_THREAD(size_t i) {
        in_thread::bore_sum_moments(&pairs, i * grain, bore_min_size((i + 1) * grain, count),
                                    sums + i);
      });
  return gpu.download(parts, sums, part_count);
}

static const bore_device BORE_DEVICE_STEPS = {
    bore_device_voxelize,    bore_device_voxelize_surface, bore_device_build_tree,
    bore_device_fit_surface, bore_device_start_pairs,      bore_device_find_partners,
    bore_device_sum_pairs,   bore_device_fetch_pairs,      bore_device_sum_moments,
};
