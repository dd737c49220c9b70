#include "align/register/pairing.h"

#include "align/device.h"
#include "base/sizes.h"
#include "math/mat6.h"
#include "math/pose.h"

enum { MAX_TASKS = 64, LEAST_BLOCKS_PER_TASK = 64 };

bore_probes bore_probes_all(const bore_surface *surface) {
  const bore_tree *tree = &surface->tree;
  return (bore_probes){tree->count,      tree->leaf_count,   tree->leaves,
                       surface->normals, surface->roughness, surface->on_device};
}

bool bore_probes_some(bore_work *work, const bore_surface *surface, size_t most,
                      bore_probes *probes) {
  *probes = bore_probes_all(surface);
  if (probes->count <= most) return true;
  const size_t block_count = most / BORE_BLOCK, count = block_count * BORE_BLOCK;
  bore_block *points = BORE_NEW(work->arena, bore_block, block_count);
  bore_block *normals = BORE_NEW(work->arena, bore_block, block_count);
  float *roughness = BORE_NEW(work->arena, float, count);
  if (!bore_work_continues(work)) return false;
  for (size_t i = 0; i < count; i++) {
    const size_t chosen = i * probes->count / count;
    bore_block_set(points, i, bore_block_at(probes->points, chosen));
    bore_block_set(normals, i, bore_block_at(probes->normals, chosen));
    roughness[i] = probes->roughness[chosen];
  }
  *probes = (bore_probes){count, block_count, points, normals, roughness, NULL};
  return true;
}

size_t bore_pairing_bytes(size_t probes) {
  const size_t per_block = 2 * sizeof(bore_block) + BORE_BLOCK * (sizeof(int32_t) + sizeof(float));
  const size_t for_solver = 8192;
  return bore_divide_up(probes, BORE_BLOCK) * per_block + for_solver;
}

bool bore_pairing_init(bore_work *work, bore_probes source, const bore_surface *target,
                       bore_register_method method, bore_pairing *pairing) {
  *pairing = (bore_pairing){.source = source, .target = target, .method = method, .is_fresh = true};
  pairing->partners = BORE_NEW(work->arena, int32_t, source.block_count * BORE_BLOCK);
  pairing->partner_points = BORE_NEW(work->arena, bore_block, source.block_count);
  pairing->axes = BORE_NEW(work->arena, bore_block, source.block_count);
  pairing->weights = BORE_NEW(work->arena, float, source.block_count *BORE_BLOCK);
  if (!bore_work_continues(work)) return false;
  const bore_device *device = work->compute.device;
  return !device || !source.on_device || !target->on_device || device->start_pairs(work, pairing);
}

bool bore_pairing_fetch(const bore_work *work, const bore_pairing *pairing) {
  return !pairing->on_device || work->compute.device->fetch_pairs(pairing);
}

typedef struct {
  bore_simd simd;
  const bore_pairing *pairing;
  bore_pose target_from_source;
  float length_m;
  bore_pair_spread *spreads;
  bore_pair_sums *sums;
} pairing_job;

static size_t task_count(const bore_pairing *pairing) {
  return bore_min_size(MAX_TASKS,
                       bore_divide_up(pairing->source.block_count, LEAST_BLOCKS_PER_TASK));
}

// Runs a task on at most `most` equal parts of the blocks, and counts them.
static size_t run_in_parts(const bore_work *work, size_t most, bore_task *task, pairing_job *job) {
  const size_t blocks = job->pairing->source.block_count, grain = bore_divide_up(blocks, most);
  const bore_device *device = work->compute.device;
  if (!job->pairing->on_device) {
    bore_parallel_for(blocks > LEAST_BLOCKS_PER_TASK ? work->pool : NULL, blocks, grain, task, job);
  } else if (job->sums) {
    device->sum_pairs(job->pairing, job->target_from_source, job->length_m, grain, job->sums);
  } else {
    device->find_partners(job->pairing, job->target_from_source, job->length_m, grain,
                          job->spreads);
  }
  return bore_divide_up(blocks, grain);
}

static void find_partners(void *context, bore_chunk blocks) {
  const pairing_job *job = context;
  job->spreads[blocks.index] = BORE_KERNEL(job->simd, bore_find_partners)(
      job->pairing, &job->target_from_source, job->length_m, blocks);
}

void bore_pairing_update(const bore_work *work, bore_pairing *pairing, bore_pose target_from_source,
                         double reach_m) {
  bore_pair_spread spreads[MAX_TASKS], all = {0};
  pairing_job job = {work->simd, pairing, target_from_source, (float)reach_m, .spreads = spreads};
  const size_t parts = run_in_parts(work, task_count(pairing), find_partners, &job);
  for (size_t i = 0; i < parts; i++) {
    all.count += spreads[i].count;
    all.sum = bore_add(all.sum, spreads[i].sum);
    all.square_sum += spreads[i].square_sum;
  }
  const double share = 1 / (double)bore_max_size(all.count, 1);
  const bore_vec3 centre = bore_scale(share, all.sum);
  pairing->is_fresh = false;
  pairing->count = all.count;
  pairing->centre_m = bore_transform(&target_from_source, centre);
  pairing->radius_m = sqrt(fmax(share * all.square_sum - bore_dot(centre, centre), 0));
}

static void sum_pairs(void *context, bore_chunk blocks) {
  const pairing_job *job = context;
  BORE_KERNEL(job->simd, bore_sum_pairs)
  (job->pairing, &job->target_from_source, job->length_m, blocks, job->sums + blocks.index);
}

size_t bore_pairing_sum_regions(const bore_work *work, const bore_pairing *pairing,
                                bore_pose target_from_source, double scale_m, size_t most,
                                bore_pair_sums *regions) {
  pairing_job job = {work->simd, pairing, target_from_source, (float)scale_m, .sums = regions};
  return run_in_parts(work, most, sum_pairs, &job);
}

bore_pair_sums bore_pair_sums_total(const bore_pair_sums *parts, size_t count) {
  bore_pair_sums all = {0};
  for (const bore_pair_sums *part = parts; part < parts + count; part++) {
    all.cost += part->cost;
    for (int i = 0; i < 6; i++) all.gradient[i] += part->gradient[i];
    bore_mat6_add(&all.information, 1, &part->information);
  }
  return all;
}

bore_pair_sums bore_pairing_sum(const bore_work *work, const bore_pairing *pairing,
                                bore_pose target_from_source, double scale_m) {
  bore_pair_sums parts[MAX_TASKS];
  const size_t count = bore_pairing_sum_regions(work, pairing, target_from_source, scale_m,
                                                task_count(pairing), parts);
  return bore_pair_sums_total(parts, count);
}
