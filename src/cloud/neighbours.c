#include "cloud/neighbours.h"

#include "base/status.h"
#include "cloud/entries.h"
#include "cloud/points.h"
#include "cloud/sample.h"

enum { LEAVES_PER_TASK = 32 };

static bore_status search(bore_work *work, bore_neighbours_job *job) {
  for (size_t i = 0; i < job->queries->count * job->found.k; i++) {
    job->found.indices[i] = BORE_NO_NEIGHBOUR;
    job->found.distances_m[i] = INFINITY;
  }
  const bore_vec3 origin_m = bore_bulk_of(job->points).centre_m;
  bore_entries points, queries;
  if (!bore_entries_of(work, job->points, origin_m, NULL, NULL, &points) ||
      !bore_entries_of(work, job->queries, origin_m, NULL, NULL, &queries)) {
    return BORE_NO_MEMORY;
  }
  if (points.count == 0 || queries.count == 0) return BORE_OK;
  if (!bore_tree_build(work, points, &job->point_tree) ||
      !bore_tree_build(work, queries, &job->query_tree)) {
    return BORE_NO_MEMORY;
  }
  const bool done = bore_work_loop(work, job->query_tree.leaf_count, LEAVES_PER_TASK,
                                   BORE_KERNEL(work->simd, bore_list_neighbours), job);
  return done ? BORE_OK : BORE_CANCELLED;
}

bore_status bore_cloud_nearest(bore_points points, bore_points queries, double max_distance_m,
                               const bore_compute *compute, bore_neighbours found,
                               bore_reason *reason) {
  if (found.k < 1 || found.k > BORE_MAX_NEIGHBOURS) {
    return bore_fail(reason, BORE_BAD_INPUT, "k is %zu; it must lie between 1 and %d", found.k,
                     BORE_MAX_NEIGHBOURS);
  }
  if (!(max_distance_m > 0)) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "the greatest distance is %g m; it must be positive, or infinite for no limit",
                     max_distance_m);
  }
  bore_work work;
  bore_status status = bore_check_points(&points, "the cloud", reason);
  if (status == BORE_OK) status = bore_check_points(&queries, "the list of queries", reason);
  if (status == BORE_OK) status = bore_work_begin(&work, compute, reason);
  if (status != BORE_OK) return status;
  bore_neighbours_job job = {
      .points = &points, .queries = &queries, .max_distance_m = max_distance_m, .found = found};
  return bore_work_end(&work, search(&work, &job), reason);
}
