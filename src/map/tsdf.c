// A truncated signed distance field (Curless and Levoy, 1996). Voxels are projected into a plain
// pinhole's image. For any other sensor, each ray is walked through the band about its return.
#include "map/marks.h"
#include "map/walk.h"

static void mark_band(const bore_local_frame *frame, const bore_return *point, float range,
                      bore_marks *marks) {
  for (int along = -BORE_MAP_BAND; along <= BORE_MAP_BAND; along += BORE_MAP_BAND / 2) {
    const uint32_t key = bore_spot_along(frame, point, 1 + (float)along / range).key;
    bore_marks_of(marks, key, BORE_MARK_LINE(key));
  }
}

// A block that the band only grazes may be missing, and is passed over.
static void fuse_ray(const bore_map *map, bore_vec3 sensor, const bore_return *point, float range) {
  const bore_vec3 direction = bore_scale(1.0 / range, bore_offset_of(point));
  const float weight = 1 / (point->sigma * point->sigma);
  bore_walk walk = bore_walk_begin(map, sensor, direction, fmax(0, range - BORE_MAP_BAND));
  for (; walk.entered < range + BORE_MAP_BAND; bore_walk_on(map, &walk)) {
    if (!walk.block) continue;
    const bore_vec3 centre = bore_subtract(bore_voxel_centre(walk.voxel), sensor);
    const float distance = range - (float)bore_dot(centre, direction);
    bore_tsdf_block *block = walk.block->data;
    const int place = bore_place_in_block(walk.voxel);
    block->weight[place] += weight;
    block->distance[place] += (distance - block->distance[place]) * weight / block->weight[place];
  }
}

bool bore_fuse_tsdf(const bore_local_frame *frame) {
  bore_marks *marks = bore_marks_take(frame);
  if (!marks) return false;
  for (const bore_return *point = frame->returns; point < frame->returns + frame->count; point++) {
    const float range = bore_range_of(point);
    if (bore_marks_surface(frame, range, point->sigma)) mark_band(frame, point, range, marks);
  }
  void **voxels = bore_marks_reach_map(marks, frame);
  if (!voxels) return false;

  const bore_vec3 sensor = bore_sensor_in_map(frame);
  if (frame->pinhole.depths) {
    for (size_t i = 0; i < marks->table.count; i++) {
      const bore_index corner = bore_marked_corner(frame, marks->table.blocks[i].key);
      const bore_vec3 offset = bore_subtract(bore_voxel_centre(corner), sensor);
      BORE_KERNEL(frame->work->simd, bore_project_block)(frame, offset, voxels[i]);
    }
    return true;
  }
  for (const bore_return *point = frame->returns; point < frame->returns + frame->count; point++) {
    const float range = bore_range_of(point);
    if (bore_marks_surface(frame, range, point->sigma)) fuse_ray(frame->map, sensor, point, range);
  }
  return true;
}
