// GICP gives each point the covariance I - k n n', with k = 0.999. For normals n and m with
// c = n.m >= 0, the inverse of the two covariances' sum is I/2 + k/4 u u' / (2 - k (1 + c)), where
// u = n + m, plus a term along n - m that is left out: it is under 1% of this up to 30 degrees.
// So GICP is point-to-plane along the mean normal, trusting pairs less as their normals differ.
#include "align/register/pairing.h"

#include "cloud/walk.h"

BORE_INLINE bore_lanes3 gather(const bore_block *blocks, bore_ints indices) {
  bore_block gathered;
  for (int lane = 0; lane < BORE_LANES; lane++) {
    const uint32_t index = (uint32_t)indices[lane];
    const bore_block *block = blocks + index / BORE_BLOCK;
    gathered.x[lane] = block->x[index % BORE_BLOCK];
    gathered.y[lane] = block->y[index % BORE_BLOCK];
    gathered.z[lane] = block->z[index % BORE_BLOCK];
  }
  return bore_load3(&gathered, 0);
}

BORE_INLINE bore_ints search(const bore_pairing *pairing, size_t first, bore_lanes3 queries,
                             bore_floats square_reach) {
  const bore_tree *tree = &pairing->target->tree;
  if (pairing->is_fresh) {
    return bore_find_nearest(tree, queries, square_reach, bore_leaf_near(tree, queries)).index;
  }
  // A probe that had no partner was given point 0, which bounds the search as well as any other.
  const bore_floats to_last =
      bore_square_distance3(queries, bore_load3(pairing->partner_points, first));
  return bore_find_nearest(tree, queries, bore_min(square_reach, bore_just_beyond(to_last)),
                           BORE_NO_LEAF)
      .index;
}

// The normal of a lone scan line is that of the cone of its rays. Far from a spinning LiDAR, such
// normals would lock ring onto ring, even onto the next one.
BORE_INLINE bore_floats trust(const bore_pairing *pairing, size_t first, bore_ints partners) {
  const float halving_roughness = 0.25F;
  bore_floats theirs = {0};
  for (int lane = 0; lane < BORE_LANES; lane++)
    theirs[lane] = pairing->target->roughness[partners[lane]];
  const bore_floats rough =
      bore_max(theirs, bore_load(pairing->source.roughness + first)) / halving_roughness;
  return 1 / (1 + rough * rough);
}

BORE_INLINE void store_pairs(const bore_pairing *pairing, size_t first, bore_ints partners,
                             bore_lanes3 source_normal) {
  const bore_ints paired = partners >= 0;
  const bore_lanes3 target_normal = gather(pairing->target->normals, partners & paired);
  const bore_floats signed_cosine = bore_dot3(source_normal, target_normal);
  const bore_lanes3 turned_normal = bore_times_sign3(source_normal, signed_cosine);
  const bore_floats one_plus_cosine = 1 + bore_min(bore_abs(signed_cosine), bore_splat(1));

  bore_lanes3 axis = target_normal;
  bore_floats weight = bore_splat(1);
  if (pairing->method == BORE_REGISTER_GICP) {
    axis = bore_scale3(1 / bore_sqrt(2 * one_plus_cosine), bore_add3(target_normal, turned_normal));
    weight = (1 - BORE_FLATNESS) * one_plus_cosine / (2 - BORE_FLATNESS * one_plus_cosine);
  }
  if (pairing->distrusts_roughness) weight *= trust(pairing, first, partners & paired);
  bore_store_ints(pairing->partners + first, partners);
  bore_store3(pairing->partner_points, first,
              gather(pairing->target->tree.leaves, partners & paired));
  bore_store3(pairing->axes, first, axis);
  bore_store(pairing->weights + first, bore_where(paired, weight));
}

bore_pair_spread BORE_DEFINE_KERNEL(bore_find_partners)(const bore_pairing *pairing,
                                                        const bore_pose *target_from_source,
                                                        float reach_m, bore_chunk blocks) {
  const bore_lanes_pose pose = bore_splat_pose(target_from_source);
  bore_floats count = {0}, square_sum = {0};
  bore_lanes3 sum = {0};
  for (size_t i = blocks.begin * BORE_ITEM_POINTS; i < blocks.end * BORE_ITEM_POINTS;
       i += BORE_LANES) {
    const bore_lanes3 points = bore_load3(pairing->source.points, i);
    const bore_ints is_padding = bore_lane_numbers() + (int32_t)i >= (int32_t)pairing->source.count;
    const bore_ints partners =
        search(pairing, i, bore_transform3(&pose, points), bore_splat(reach_m * reach_m)) |
        is_padding;
    store_pairs(pairing, i, partners, bore_rotate3(&pose, bore_load3(pairing->source.normals, i)));

    const bore_floats paired = bore_where(partners >= 0, bore_splat(1));
    count += paired;
    sum = bore_add3(sum, bore_scale3(paired, points));
    square_sum += paired * bore_dot3(points, points);
  }
  return (bore_pair_spread){(size_t)bore_sum_of_lanes(count), bore_sum_of_lanes3(sum),
                            bore_sum_of_lanes(square_sum)};
}
