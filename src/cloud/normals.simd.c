#include "cloud/surface.h"
#include "cloud/walk.h"

// The covariance of the points within reach of each query, scaled to a trace of one. Sums are taken
// about the query, so they lose no precision.
BORE_INLINE bore_symmetric3 shape_of_neighbours(const bore_tree *tree, bore_lanes3 queries,
                                                bore_floats square_reach) {
  bore_floats count = {0};
  bore_lanes3 sum = {0};
  bore_symmetric3 moments = {0};
  bore_walk walk;
  bore_walk_start(&walk, tree, queries, square_reach, BORE_NO_LEAF);
  for (size_t leaf; (leaf = bore_walk_next(&walk, square_reach)) != BORE_NO_LEAF;) {
    const size_t size = bore_leaf_size(tree, leaf);
    for (size_t slot = 0; slot < size; slot++) {
      const bore_lanes3 offset = bore_subtract3(bore_splat3(tree->leaves + leaf, slot), queries);
      const bore_floats inside =
          bore_where(bore_dot3(offset, offset) < square_reach, bore_splat(1));
      const bore_lanes3 counted = bore_scale3(inside, offset);
      count += inside;
      sum = bore_add3(sum, counted);
      bore_add_outer3(&moments, counted, offset);
    }
  }
  const bore_lanes3 mean = bore_scale3(1 / bore_max(count, bore_splat(1)), sum);
  const bore_floats xx = moments.xx - mean.x * sum.x, xy = moments.xy - mean.x * sum.y;
  const bore_floats xz = moments.xz - mean.x * sum.z, yy = moments.yy - mean.y * sum.y;
  const bore_floats yz = moments.yz - mean.y * sum.z, zz = moments.zz - mean.z * sum.z;
  const bore_floats scale = 1 / bore_max(xx + yy + zz, bore_splat(1e-30F));
  return (bore_symmetric3){scale * xx, scale * xy, scale * xz, scale * yy, scale * yz, scale * zz};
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
  const bore_tree *tree = &surface->tree;
  for (size_t i = leaves.begin * BORE_BLOCK; i < leaves.end * BORE_BLOCK; i += BORE_LANES) {
    const bore_lanes3 points = bore_load3(tree->leaves, i);
    bore_floats nearest[BORE_NORMAL_NEIGHBOURS];
    const bore_floats of_nearest =
        bore_reach_of_k(tree, points, i / BORE_BLOCK, BORE_NORMAL_NEIGHBOURS, nearest);
    // Copies of one point have no shape, and to visit them all from each would take quadratic time.
    const bore_ints is_spread = nearest[BORE_NORMAL_NEIGHBOURS - 1] > 0;
    const bore_floats square_reach =
        bore_max(bore_where(is_spread, of_nearest), bore_splat(radius_m * radius_m));
    const bore_symmetric3 shape = shape_of_neighbours(tree, points, square_reach);
    const eigenvalues spread = eigenvalues_of(shape);
    const bore_floats thickness = spread.least + line_share * spread.greatest;
    bore_store3(surface->normals, i, thinnest_direction(shape, spread));
    bore_store(surface->roughness + i, thickness / bore_max(spread.middle, thickness));
  }
}
