// Questions about points and rays, and the count of the voxels.
#include "map/walk.h"

bore_voxel bore_map_at(const bore_map *map, bore_vec3 point_m) {
  bore_voxel found = {BORE_VOXEL_UNKNOWN, NAN, NAN, NAN};
  double at[3];
  bore_index voxel;
  bore_vec3_to(bore_map_locate(map, point_m), at);
  for (int axis = 0; axis < 3; axis++) {
    if (!(at[axis] >= map->low.at[axis] && at[axis] < map->high.at[axis])) return found;
    voxel.at[axis] = (int32_t)at[axis];
  }
  const bore_block *block = bore_blocks_find(&map->blocks, bore_block_key(voxel));
  const int place = bore_place_in_block(voxel);
  found.state = bore_state_in(map, block, place);
  if (found.state == BORE_VOXEL_UNKNOWN) return found;
  if (map->options.kind == BORE_MAP_TSDF) {
    const bore_tsdf_block *tsdf = block->data;
    found.distance_m = map->options.voxel_m * tsdf->distance[place];
    found.sigma_m = map->options.voxel_m / sqrtf(tsdf->weight[place]);
  } else {
    const int8_t *odds = block->data;
    found.probability = 1 / (1 + exp(-(double)odds[place] / BORE_ODDS_UNIT));
  }
  return found;
}

// Narrows a span of the ray to the box about the blocks.
static void clip(const bore_map *map, bore_vec3 origin, bore_vec3 direction, double span[2]) {
  double start[3], along[3];
  bore_vec3_to(origin, start);
  bore_vec3_to(direction, along);
  for (int axis = 0; axis < 3; axis++) {
    const double low = map->low.at[axis] - start[axis], high = map->high.at[axis] - start[axis];
    if (along[axis] == 0) {
      if (low > 0 || high <= 0) span[0] = INFINITY;
      continue;
    }
    span[0] = fmax(span[0], (along[axis] > 0 ? low : high) / along[axis]);
    span[1] = fmin(span[1], (along[axis] > 0 ? high : low) / along[axis]);
  }
}

// Where the distance passes zero between the centres of a free voxel and of the next, along the
// ray.
static double zero_crossing(const bore_walk *before, const bore_walk *behind, bore_vec3 origin,
                            bore_vec3 direction) {
  double along[2], distance[2];
  for (int i = 0; i < 2; i++) {
    const bore_walk *walk = i ? behind : before;
    const bore_tsdf_block *tsdf = walk->block->data;
    along[i] = bore_dot(bore_subtract(bore_voxel_centre(walk->voxel), origin), direction);
    distance[i] = tsdf->distance[bore_place_in_block(walk->voxel)];
  }
  return fmax(0, along[0] + (along[1] - along[0]) * distance[0] / (distance[0] - distance[1]));
}

bore_map_hit bore_cast_in_grid(const bore_map *map, bore_vec3 origin, bore_vec3 direction,
                               double range) {
  double span[2] = {0, range};
  clip(map, origin, direction, span);
  // From further off, a double could not tell one step from the next.
  if (!map->blocks.count || !(span[0] <= span[1] && span[0] < 1e12)) {
    return (bore_map_hit){INFINITY, 0};
  }
  bore_map_hit hit = {INFINITY, span[0] > 0 ? 0 : INFINITY};
  bore_walk before = {0};  // Its block is set if the last voxel was free.
  bore_walk walk = bore_walk_begin(map, origin, direction, span[0]);
  for (; walk.entered <= span[1]; bore_walk_on(map, &walk)) {
    const bore_voxel_state state = bore_state_in(map, walk.block, bore_place_in_block(walk.voxel));
    if (state == BORE_VOXEL_OCCUPIED) {
      const bool is_crossing = map->options.kind == BORE_MAP_TSDF && before.block;
      hit.range_m = is_crossing ? zero_crossing(&before, &walk, origin, direction) : walk.entered;
      return hit;
    }
    if (state == BORE_VOXEL_UNKNOWN && walk.entered < hit.unknown_m) hit.unknown_m = walk.entered;
    before.block = state == BORE_VOXEL_FREE ? walk.block : NULL;
    before.voxel = walk.voxel;
  }
  if (span[1] < range) hit.unknown_m = fmin(hit.unknown_m, span[1]);
  return hit;
}

bore_map_hit bore_map_cast(const bore_map *map, bore_vec3 origin_m, bore_vec3 direction,
                           double max_range_m) {
  const double voxel_m = map->options.voxel_m, length = bore_norm(direction);
  const bore_vec3 origin = bore_map_locate(map, origin_m);
  if (!bore_is_finite(origin) || !(length > 0 && length < INFINITY) || !(max_range_m >= 0)) {
    return (bore_map_hit){NAN, NAN};
  }
  const bore_map_hit hit =
      bore_cast_in_grid(map, origin, bore_unit(direction), max_range_m / voxel_m);
  return (bore_map_hit){voxel_m * hit.range_m, voxel_m * hit.unknown_m};
}

bore_map_census bore_census_of_map(const bore_map *map) {
  bore_map_census census = map->totals;
  census.kind = bore_map_kind_name(map->options.kind);
  census.voxel_m = map->options.voxel_m;
  census.conflict = bore_conflict_in_hindsight(map);
  census.bytes = map->blocks.count * map->blocks.block_bytes;
  for (size_t i = 0; i < map->blocks.count; i++) {
    for (int place = 0; place < BORE_BLOCK_VOXELS; place++) {
      const bore_voxel_state state = bore_state_in(map, map->blocks.blocks + i, place);
      census.occupied += state == BORE_VOXEL_OCCUPIED;
      census.free += state == BORE_VOXEL_FREE;
    }
  }
  return census;
}
