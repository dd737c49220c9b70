// All three methods measure a pair's offset r as  weight (along (axis.r)^2 + around r.r / weight).
//
// GICP gives each point the covariance I - k n n', with k = 0.999. For normals n and m with
// c = n.m >= 0, the inverse of the two covariances' sum is I/2 + k/4 u u' / (2 - k (1 + c)), where
// u = n + m, plus a term along n - m that is left out: it is under 1% of this up to 30 degrees.
// So GICP is point-to-plane along the mean normal, trusting pairs less as their normals differ.
#include "align/register/pairing.h"

#include "cloud/walk.h"
#include "math/mat6.h"
#include "math/pose.h"

static const float FLATNESS = 0.999F;

// Beyond this, pairs fade out. The few points far from the rest have the poorest normals and the
// most leverage, and would otherwise decide the rotation.
static const float REMOTE_IN_RADII = 3;

typedef struct {
  float along, around;
} metric;

static const metric METRICS[] = {
    [BORE_REGISTER_GICP] = {1, 1 - FLATNESS},
    [BORE_REGISTER_PLANE] = {1, 0},
    [BORE_REGISTER_POINT] = {0, 1},
};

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
    weight = (1 - FLATNESS) * one_plus_cosine / (2 - FLATNESS * one_plus_cosine);
  }
  if (pairing->distrusts_roughness) weight *= trust(pairing, first, partners & paired);
  bore_store_ints(pairing->partners + first, partners);
  bore_store3(pairing->partner_points, first,
              gather(pairing->target->tree.leaves, partners & paired));
  bore_store3(pairing->axes, first, axis);
  bore_store(pairing->weights + first, bore_where(paired, weight));
}

BORE_INLINE bore_vec3 sum_of_lanes3(bore_lanes3 a) {
  return (bore_vec3){bore_sum_of_lanes(a.x), bore_sum_of_lanes(a.y), bore_sum_of_lanes(a.z)};
}

bore_pair_spread BORE_DEFINE_KERNEL(bore_find_partners)(const bore_pairing *pairing,
                                                        const bore_pose *target_from_source,
                                                        float reach_m, bore_chunk blocks) {
  const bore_lanes_pose pose = bore_splat_pose(target_from_source);
  bore_floats count = {0}, square_sum = {0};
  bore_lanes3 sum = {0};
  for (size_t i = blocks.begin * BORE_BLOCK; i < blocks.end * BORE_BLOCK; i += BORE_LANES) {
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
  return (bore_pair_spread){(size_t)bore_sum_of_lanes(count), sum_of_lanes3(sum),
                            bore_sum_of_lanes(square_sum)};
}

// The terms along each pair's axis, whose Jacobian is (axis, lever x axis).
typedef struct {
  bore_floats information[21];  // The lower triangle, by rows.
  bore_floats gradient[6];
} axial_sums;

// The terms that are the same in all directions. They need only the moments of the levers.
typedef struct {
  bore_floats weight, squares[6];
  bore_lanes3 lever, force, torque;
} isotropic_sums;

BORE_INLINE void add_axial(axial_sums *sums, bore_floats weight, bore_lanes3 lever,
                           bore_lanes3 axis, bore_floats distance) {
  const bore_lanes3 moment = bore_cross3(lever, axis);
  const bore_floats jacobian[6] = {axis.x, axis.y, axis.z, moment.x, moment.y, moment.z};
#pragma GCC unroll 6
  for (int i = 0; i < 6; i++) {
    const bore_floats weighted = weight * jacobian[i];
    sums->gradient[i] += weighted * distance;
#pragma GCC unroll 6
    for (int j = 0; j <= i; j++) sums->information[i * (i + 1) / 2 + j] += weighted * jacobian[j];
  }
}

BORE_INLINE void add_isotropic(isotropic_sums *sums, bore_floats weight, bore_lanes3 lever,
                               bore_lanes3 offset) {
  const bore_lanes3 weighted = bore_scale3(weight, lever);
  sums->weight += weight;
  sums->lever = bore_add3(sums->lever, weighted);
  sums->force = bore_add3(sums->force, bore_scale3(weight, offset));
  sums->torque = bore_add3(sums->torque, bore_cross3(weighted, offset));
  sums->squares[0] += weighted.x * lever.x;
  sums->squares[1] += weighted.y * lever.x;
  sums->squares[2] += weighted.y * lever.y;
  sums->squares[3] += weighted.z * lever.x;
  sums->squares[4] += weighted.z * lever.y;
  sums->squares[5] += weighted.z * lever.z;
}

BORE_INLINE void write_sums(const axial_sums *axial, const isotropic_sums *isotropic,
                            bore_pair_sums *sums) {
  bore_lever_moments levers = {.weight = bore_sum_of_lanes(isotropic->weight),
                               .first = sum_of_lanes3(isotropic->lever)};
  bore_mat6 lower = {0};
  bore_vec3_to(sum_of_lanes3(isotropic->force), sums->gradient);
  bore_vec3_to(sum_of_lanes3(isotropic->torque), sums->gradient + 3);
  for (int i = 0, k = 0; i < 6; i++) {
    sums->gradient[i] += bore_sum_of_lanes(axial->gradient[i]);
    for (int j = 0; j <= i; j++, k++) {
      lower.m[i][j] = bore_sum_of_lanes(axial->information[k]);
      if (i < 3) levers.second.m[i][j] = bore_sum_of_lanes(isotropic->squares[k]);
    }
  }
  const bore_mat6 around = bore_displacement_form(&levers);
  sums->information = bore_mat6_mirrored(lower);
  bore_mat6_add(&sums->information, 1, &around);
}

// The loss is Geman and McClure's: square / (1 + square / scale^2).
void BORE_DEFINE_KERNEL(bore_sum_pairs)(const bore_pairing *pairing,
                                        const bore_pose *target_from_source, float scale_m,
                                        bore_chunk blocks, bore_pair_sums *sums) {
  const bore_lanes_pose pose = bore_splat_pose(target_from_source);
  const bore_lanes3 centre = bore_splat_vec3(pairing->centre_m);
  const metric shape = METRICS[pairing->method];
  const float inverse_square_scale = 1 / (scale_m * scale_m);
  const float remote_m = REMOTE_IN_RADII * (float)pairing->radius_m + scale_m;
  const float inverse_square_remote = 1 / (remote_m * remote_m);
  axial_sums axial = {0};
  isotropic_sums isotropic = {0};
  bore_floats cost = {0};
  for (size_t i = blocks.begin * BORE_BLOCK; i < blocks.end * BORE_BLOCK; i += BORE_LANES) {
    const bore_floats weight = bore_load(pairing->weights + i);
    const bore_lanes3 moved = bore_transform3(&pose, bore_load3(pairing->source.points, i));
    const bore_lanes3 partner = bore_load3(pairing->partner_points, i);
    const bore_lanes3 offset = bore_subtract3(moved, partner);
    const bore_lanes3 axis = bore_load3(pairing->axes, i);
    const bore_floats distance = bore_dot3(axis, offset);

    const bore_floats along = shape.along * weight;
    const bore_floats around = bore_where(weight > 0, bore_splat(shape.around));
    const bore_floats square = along * distance * distance + around * bore_dot3(offset, offset);
    const bore_floats scaled = bore_max(weight, bore_splat(1e-6F));
    const bore_floats softening = scaled / (scaled + square * inverse_square_scale);
    const bore_floats remoteness = bore_square_distance3(partner, centre) * inverse_square_remote;
    const bore_floats restraint = 1 / (1 + remoteness * remoteness);
    const bore_floats slope = restraint * softening * softening;

    const bore_lanes3 lever = bore_subtract3(moved, centre);
    cost += restraint * square * softening;
    add_axial(&axial, slope * along, lever, axis, distance);
    add_isotropic(&isotropic, slope * around, lever, offset);
  }
  sums->cost = bore_sum_of_lanes(cost);
  write_sums(&axial, &isotropic, sums);
}
