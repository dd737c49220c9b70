// The GPU beside all the CPU's cores, on simulated streets of growing size. Transfers are included.
#include <boresight/align.h>
#include <boresight/cuda.h>
#include <stdio.h>
#include <time.h>

#include "support/scans.h"

enum { RUNS = 4, GICP = 0, FINE_GICP, TO_TARGET, FIT, TASKS };

static const char *const task_names[] = {"GICP", "GICP, 2 cm voxels", "GICP to a prepared target",
                                         "paired fit"};

static double now_ms(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return 1e3 * (double)now.tv_sec + 1e-6 * (double)now.tv_nsec;
}

static bore_status run(int task, const bore_scan_pair *pair, const bore_target *target,
                       const bore_register_options *options) {
  bore_register_result result;
  if (task == TO_TARGET) return bore_register_to(&pair->source, target, options, &result);
  if (task != FIT) return bore_register(&pair->source, &pair->target, options, &result);
  bore_points other = pair->target.points, own = pair->source.points;
  own.count = other.count = bore_min_size(own.count, other.count);
  bore_fit_result fit;
  return bore_fit(own, other, &(bore_align_options){.compute = options->compute}, &fit);
}

// The best of several runs, or NaN if one is refused.
static double time_ms(int task, const bore_scan_pair *pair, bore_compute compute) {
  bore_random random = {1};
  const bore_pose guess = disturbed(&random, pair->target_from_source, 0.2, 2 * DEGREE);
  const bore_register_options options = {
      .init = &guess, .voxel_m = task == FINE_GICP ? 0.02 : 0, .compute = compute};
  bore_target *target = NULL;
  if (task == TO_TARGET && bore_target_create(&pair->target, &options, &target, NULL)) return NAN;
  double best_ms = INFINITY;
  for (int i = 0; i < RUNS && !isnan(best_ms); i++) {
    const double start_ms = now_ms();
    const bore_status status = run(task, pair, target, &options);
    best_ms = status == BORE_OK ? fmin(best_ms, now_ms() - start_ms) : NAN;
  }
  bore_target_destroy(target);
  return best_ms;
}

int main(void) {
  bore_device *device;
  bore_reason reason;
  if (bore_cuda_open(&device, &reason) != BORE_OK) {
    fprintf(stderr, "%s\n", reason.text);
    return 1;
  }
  const bore_compute cpu = {.pool = bore_pool_create(0), .workspace = bore_workspace_create()};
  const bore_compute gpu = {.pool = cpu.pool, .workspace = cpu.workspace, .device = device};
  const size_t rays[] = {10000, 30000, 100000, 300000, 1200000, 3000000};
  size_t wins_from[TASKS] = {0};
  printf("%-26s %9s %9s %9s %7s\n", "task", "points", "CPU ms", "GPU ms", "ratio");
  for (size_t i = 0; i < BORE_COUNT_OF(rays); i++) {
    bore_scan_pair pair = make_scans(BORE_SCENE_STREET, BORE_SCANNER_LIDAR, rays[i], 1);
    const size_t points = pair.source.points.count;
    for (int task = 0; task < TASKS; task++) {
      const double cpu_ms = time_ms(task, &pair, cpu), gpu_ms = time_ms(task, &pair, gpu);
      printf("%-26s %9zu %9.2f %9.2f %7.2f\n", task_names[task], points, cpu_ms, gpu_ms,
             cpu_ms / gpu_ms);
      if (!wins_from[task]) wins_from[task] = points;
      if (!(gpu_ms < cpu_ms)) wins_from[task] = 0;
    }
    bore_scan_pair_free(&pair);
  }
  for (int task = 0; task < TASKS; task++) {
    if (wins_from[task]) {
      printf("%s: the GPU wins from %zu points\n", task_names[task], wins_from[task]);
    } else {
      printf("%s: the GPU does not win at the largest size\n", task_names[task]);
    }
  }
  bore_workspace_destroy(cpu.workspace);
  bore_pool_destroy(cpu.pool);
  bore_cuda_close(device);
  return 0;
}
