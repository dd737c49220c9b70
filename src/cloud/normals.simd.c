#include "cloud/surface.h"
#include "cloud/walk.h"

// Sums over each query's neighbours. They are taken about the query, so they lose no precision.
typedef struct {
  bore_floats count;
  bore_lanes3 offsets;
  bore_symmetric3 products;
} moments;

BORE_INLINE void add_points(moments *sums, const bore_block *leaf, uint32_t slots,
                            bore_lanes3 queries, bore_floats square_reach) {
  for (; slots; slots &= slots - 1) {
    const bore_lanes3 offset =
        bore_subtract3(bore_splat3(leaf, (size_t)__builtin_ctz(slots)), queries);
    const bore_floats inside = bore_where(bore_dot3(offset, offset) < square_reach, bore_splat(1));
    const bore_lanes3 counted = bore_scale3(inside, offset);
    sums->count += inside;
    sums->offsets = bore_add3(sums->offsets, counted);
    bore_add_outer3(&sums->products, counted, offset);
  }
}

BORE_INLINE moments moments_of_neighbours(const bore_tree *tree, size_t first, float radius_m) {
  const bore_lanes3 queries = bore_load3(tree->leaves, first);
  bore_floats nearest[BORE_NORMAL_NEIGHBOURS];
  bore_trail trail;
  trail.least_square_reach = bore_splat(radius_m * radius_m);
  bore_find_k_nearest(tree, queries, first / BORE_BLOCK, BORE_NORMAL_NEIGHBOURS, nearest, &trail);
  const bore_floats square_reach = bore_trail_reach(&trail, nearest[BORE_NORMAL_NEIGHBOURS - 1]);

  moments sums = {0};
  if (trail.count <= BORE_TRAIL_LEAVES) {
    for (size_t i = 0; i < trail.count; i++) {
      add_points(&sums, tree->leaves + trail.leaves[i], trail.slots[i], queries, square_reach);
    }
    return sums;
  }
  bore_walk walk;
  bore_walk_start(&walk, tree, queries, square_reach, BORE_NO_LEAF);
  for (size_t leaf; (leaf = bore_walk_next(&walk, square_reach)) != BORE_NO_LEAF;) {
    const uint32_t slots = bore_slots_in_reach(tree, leaf, queries, square_reach);
    add_points(&sums, tree->leaves + leaf, slots, queries, square_reach);
  }
  return sums;
}

// The covariance, scaled to a trace of one.
BORE_INLINE bore_symmetric3 shape_of(moments sums) {
  const bore_lanes3 sum = sums.offsets;
  const bore_floats share = 1 / bore_max(sums.count, bore_splat(1));
  bore_symmetric3 a = sums.products;
  bore_add_outer3(&a, bore_scale3(-share, sum), sum);
  const bore_floats scale = 1 / bore_max(a.xx + a.yy + a.zz, bore_splat(1e-30F));
  return (bore_symmetric3){scale * a.xx, scale * a.xy, scale * a.xz,
                           scale * a.yy, scale * a.yz, scale * a.zz};
}

// The adjugate of (a - shift I).
BORE_INLINE bore_symmetric3 adjugate(bore_symmetric3 a, bore_floats shift) {
  const bore_floats xx = a.xx - shift, yy = a.yy - shift, zz = a.zz - shift;
  return (bore_symmetric3){
      .xx = yy * zz - a.yz * a.yz,
      .xy = a.xz * a.yz - a.xy * zz,
      .xz = a.xy * a.yz - a.xz * yy,
      .yy = xx * zz - a.xz * a.xz,
      .yz = a.xy * a.xz - xx * a.yz,
      .zz = xx * yy - a.xy * a.xy,
  };
}

typedef struct {
  bore_floats least, middle, greatest;
} eigenvalues;

// The eigenvalues are the roots of v^3 - v^2 + pairs v - determinant. From zero, Newton's method
// climbs to the least without overshooting; the other two then solve a quadratic.
BORE_INLINE eigenvalues eigenvalues_of(bore_symmetric3 shape) {
  const bore_floats zero = {0};
  const bore_symmetric3 minors = adjugate(shape, zero);
  const bore_floats pairs = minors.xx + minors.yy + minors.zz;
  const bore_floats determinant =
      shape.xx * minors.xx + shape.xy * minors.xy + shape.xz * minors.xz;
  bore_floats least = zero;
  for (int step = 0; step < 5; step++) {
    const bore_floats value = ((least - 1) * least + pairs) * least - determinant;
    const bore_floats slope = (3 * least - 2) * least + pairs;
    least = bore_max(least - value / bore_max(slope, bore_splat(1e-4F)), zero);
  }
  const bore_floats half_sum = (1 - least) / 2;
  const bore_floats product = pairs - 2 * least * half_sum;
  const bore_floats half_gap = bore_sqrt(bore_max(half_sum * half_sum - product, zero));
  return (eigenvalues){least, half_sum - half_gap, half_sum + half_gap};
}

// Every column of the adjugate at the least eigenvalue lies along its eigenvector, and the one with
// the largest diagonal is the most precise. For points in a line that adjugate vanishes, but at a
// slightly lower value its columns lie across the line.
BORE_INLINE bore_lanes3 thinnest_direction(bore_symmetric3 shape, eigenvalues spread) {
  const bore_symmetric3 a = adjugate(shape, bore_min(spread.least, spread.middle - 1e-4F));
  const bore_lanes3 x = {a.xx, a.xy, a.xz}, y = {a.xy, a.yy, a.yz}, z = {a.xz, a.yz, a.zz};
  const bore_lanes3 column =
      bore_select3(a.zz >= bore_max(a.xx, a.yy), z, bore_select3(a.yy > a.xx, y, x));
  return bore_scale3(1 / bore_sqrt(bore_dot3(column, column)), column);
}

void BORE_DEFINE_KERNEL(bore_fit_normals)(const bore_surface *surface, float radius_m,
                                          bore_chunk leaves) {
  // A patch a tenth as wide as it is long counts as a line.
  const float line_share = 0.01F;
  for (size_t i = leaves.begin * BORE_ITEM_POINTS; i < leaves.end * BORE_ITEM_POINTS;
       i += BORE_LANES) {
    const bore_symmetric3 shape = shape_of(moments_of_neighbours(&surface->tree, i, radius_m));
    const eigenvalues spread = eigenvalues_of(shape);
    const bore_floats thickness = spread.least + line_share * spread.greatest;
    bore_store3(surface->normals, i, thinnest_direction(shape, spread));
    bore_store(surface->roughness + i, thickness / bore_max(spread.middle, thickness));
  }
}
