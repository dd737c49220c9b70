#include "align/register/propose.h"

#include "align/graph.h"
#include "base/sizes.h"
#include "cloud/match.h"
#include "cloud/unsigned_features.h"

// Lengths in voxels.
static const double LENGTH_TOLERANCE = 1.5, INLIER_DISTANCE = 2.5;

enum { CLIQUES_PER_POSE = 4 };

// Matches up to `wanted` points from all over one surface, and appends them to the lists of each
// side's points.
static bool match_one_way(bore_work *work, bore_descriptors from, bore_descriptors to,
                          size_t wanted, uint32_t *from_points, uint32_t *to_points,
                          size_t *count) {
  const size_t first = *count, added = bore_min_size(wanted, from.count);
  for (size_t i = 0; i < added; i++) from_points[first + i] = (uint32_t)(i * from.count / added);
  *count += added;
  return bore_match_descriptors(work, from, from_points + first, added, to, to_points + first);
}

static void write_side(const bore_surface *surface, const uint32_t *indices, size_t count,
                       float *const points[3], float *const normals[3]) {
  for (size_t i = 0; i < count; i++) {
    const bore_entry point = bore_entry_from(bore_block_at(surface->tree.leaves, indices[i]), i);
    const bore_entry normal = bore_entry_from(bore_block_at(surface->normals, indices[i]), i);
    for (int axis = 0; axis < 3; axis++) {
      points[axis][i] = point.xyz[axis];
      normals[axis][i] = normal.xyz[axis];
    }
  }
}

static bool find_matches(bore_work *work, const bore_surface *source, const bore_surface *target,
                         const bore_proposal_options *options, bore_matches *matches) {
  const double radius_m = options->feature_radius_m;
  const size_t most = options->most_matches;
  uint32_t *source_points = BORE_NEW(work->arena, uint32_t, most);
  uint32_t *target_points = BORE_NEW(work->arena, uint32_t, most);
  bore_descriptors of_source, of_target;
  if (!bore_unsigned_features(work, source, options->features, radius_m, &of_source) ||
      !bore_unsigned_features(work, target, options->features, radius_m, &of_target)) {
    return false;
  }
  // The smaller surface asks more often, as more of it is likely to be shared.
  const size_t from_source = most * of_target.count / (of_source.count + of_target.count);
  size_t count = 0;
  if (!match_one_way(work, of_source, of_target, from_source, source_points, target_points,
                     &count) ||
      !match_one_way(work, of_target, of_source, most - from_source, target_points, source_points,
                     &count) ||
      !bore_matches_init(matches, work->arena, count, true)) {
    return false;
  }
  write_side(source, source_points, count, matches->source, matches->source_normal);
  write_side(target, target_points, count, matches->target, matches->target_normal);
  return true;
}

bool bore_propose_poses(bore_work *work, const bore_surface *source, const bore_surface *target,
                        const bore_proposal_options *options, bore_pose *poses, size_t *count) {
  const bore_arena_mark scratch = work->arena->top;
  const bore_graph_options agreement = {
      .length_tolerance = (float)(LENGTH_TOLERANCE * options->voxel_m),
      .cosine_tolerance = 0.25F,
      .unsigned_normals = true,
      .inlier_distance = (float)(INLIER_DISTANCE * options->voxel_m),
      .max_cliques = CLIQUES_PER_POSE * options->most_poses,
  };
  bore_clique *cliques = BORE_NEW(work->arena, bore_clique, agreement.max_cliques);
  bore_matches matches;
  if (!find_matches(work, source, target, options, &matches) ||
      !bore_find_cliques(work, &matches, &agreement, cliques, count)) {
    return false;
  }
  *count = bore_min_size(*count, options->most_poses);
  for (size_t i = 0; i < *count; i++) poses[i] = cliques[i].target_from_source;
  bore_arena_rewind(work->arena, scratch);
  return true;
}
