// Single precision finds the candidates, with a margin for its rounding. The caller's own
// coordinates then rank them, so that the answer is exact.
#include "cloud/neighbours.h"

#include "cloud/points.h"
#include "cloud/walk.h"

// One query's neighbours so far, nearest first.
typedef struct {
  bore_vec3 query;
  size_t count;
  size_t *indices;
  double *square_distances;
} ranking;

static void offer(ranking *list, size_t k, size_t index, double square_distance) {
  size_t rank = list->count;
  for (; rank > 0; rank--) {
    const double before = list->square_distances[rank - 1];
    if (before < square_distance) break;
    if (before == square_distance && list->indices[rank - 1] < index) break;
    if (rank == k) continue;
    list->square_distances[rank] = before;
    list->indices[rank] = list->indices[rank - 1];
  }
  if (rank == k) return;
  list->square_distances[rank] = square_distance;
  list->indices[rank] = index;
  list->count += list->count < k;
}

BORE_INLINE bore_floats square_reach_of_k(const bore_tree *tree, bore_lanes3 queries, size_t k) {
  const size_t near_leaf = bore_leaf_near(tree, queries);
  if (k == 1) {
    return bore_find_nearest(tree, queries, bore_splat(BORE_EVERYWHERE), near_leaf).square_distance;
  }
  bore_floats scratch[BORE_MAX_NEIGHBOURS];
  return bore_reach_of_k(tree, queries, near_leaf, k, scratch);
}

BORE_INLINE bore_floats square_reach_of(const bore_neighbours_job *job, bore_lanes3 queries) {
  const bore_floats of_k = square_reach_of_k(&job->point_tree, queries, job->found.k);
  const float limit_m = (float)fmin(job->max_distance_m, FLT_MAX);
  const bore_floats rounding = 3 * FLT_EPSILON * bore_sqrt(bore_dot3(queries, queries));
  const bore_floats reach = bore_min(bore_sqrt(of_k), bore_splat(limit_m)) + rounding;
  return bore_just_beyond(reach * reach);
}

BORE_INLINE void rank_candidates(const bore_neighbours_job *job, bore_lanes3 queries,
                                 bore_floats square_reach, ranking lists[BORE_LANES]) {
  const size_t k = job->found.k;
  const double square_limit = job->max_distance_m * job->max_distance_m;
  bore_ball ball;
  bore_ball_start(&ball, &job->point_tree, queries, square_reach);
  for (bore_neighbour other; bore_ball_next(&ball, &other);) {
    const size_t index = job->point_tree.numbers[other.leaf * BORE_BLOCK + other.slot];
    const bore_vec3 point = bore_point_at(job->points, index);
    for (uint32_t lanes = bore_less_bits(other.square_distance, ball.square_reach); lanes;
         lanes &= lanes - 1) {
      const int lane = __builtin_ctz(lanes);
      ranking *list = lists + lane;
      const bore_vec3 offset = bore_subtract(point, list->query);
      const double square_distance = bore_dot(offset, offset);
      if (square_distance <= square_limit) offer(list, k, index, square_distance);
      // Among many copies of one point, to visit them all from each would take quadratic time.
      if (list->square_distances[k - 1] == 0) ball.square_reach[lane] = 0;
    }
  }
}

void BORE_DEFINE_KERNEL(bore_list_neighbours)(void *context, bore_chunk leaves) {
  const bore_neighbours_job *job = context;
  const size_t end = bore_min_size(leaves.end * BORE_BLOCK, job->query_tree.count);
  for (size_t first = leaves.begin * BORE_BLOCK; first < end; first += BORE_LANES) {
    const size_t used = bore_min_size(BORE_LANES, end - first);
    ranking lists[BORE_LANES];
    for (size_t lane = 0; lane < BORE_LANES; lane++) {
      const size_t row = job->query_tree.numbers[first + lane];
      lists[lane] =
          (ranking){bore_point_at(job->queries, row), 0, job->found.indices + row * job->found.k,
                    job->found.distances_m + row * job->found.k};
    }
    const bore_lanes3 queries = bore_load3(job->query_tree.leaves, first);
    const bore_ints is_used = bore_lane_numbers() < (int32_t)used;
    rank_candidates(job, queries, bore_where(is_used, square_reach_of(job, queries)), lists);
    for (ranking *list = lists; list < lists + used; list++) {
      for (size_t rank = 0; rank < list->count; rank++) {
        list->square_distances[rank] = sqrt(list->square_distances[rank]);
      }
    }
  }
}
