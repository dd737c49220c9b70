// A frame on its way into the map. It has a small grid of its own, with the map's voxels and axes
// and the sensor in the middle, so that floats and 32-bit keys suffice. Lengths are in voxels.
#ifndef BORE_MAP_FRAME_H
#define BORE_MAP_FRAME_H

#include "base/simd.h"
#include "base/work.h"
#include "map/voxels.h"

enum { BORE_FRAME_KEY_BITS = 10, BORE_FRAME_MIDDLE = 4 << BORE_FRAME_KEY_BITS };

typedef struct {
  float offset[3];  // From the sensor.
  float sigma;
} bore_return;

// Cleaned depths, with zero for a hole.
typedef struct {
  float *depths;
  size_t width, height, stride;  // The stride is a multiple of BORE_MAX_LANES.
  float fx, fy, cx, cy;
  float sigma_by_square;  // A depth's sigma is this times its square.
} bore_depths;

typedef struct {
  bore_map *map;
  bore_work *work;
  bore_index corner;  // Of the frame's grid, in the map's.
  float sensor[3];    // In the frame's grid.
  bore_mat3 world_from_sensor;
  float max_range;
  bore_return *returns;
  size_t count;
  bore_depths pinhole;  // Set if voxels are to be projected. The returns are then only a sample.
} bore_local_frame;

// A smaller sigma would give one return a weight that no other could change.
#define BORE_LEAST_SIGMA 1e-3F

static inline bore_vec3 bore_sensor_in_map(const bore_local_frame *frame) {
  const int32_t *corner = frame->corner.at;
  return bore_add((bore_vec3){corner[0], corner[1], corner[2]},
                  (bore_vec3){frame->sensor[0], frame->sensor[1], frame->sensor[2]});
}

static inline bore_vec3 bore_offset_of(const bore_return *point) {
  return (bore_vec3){point->offset[0], point->offset[1], point->offset[2]};
}

static inline float bore_range_of(const bore_return *point) {
  const float *offset = point->offset;
  return sqrtf(offset[0] * offset[0] + offset[1] * offset[1] + offset[2] * offset[2]);
}

static inline bool bore_marks_surface(const bore_local_frame *frame, float range, float sigma) {
  return range <= frame->max_range && sigma <= BORE_MAP_BAND;
}

// These fill in the returns, and count them in the result. They refuse what cannot be used.
bore_status bore_take_scan(bore_local_frame *frame, const bore_map_frame *given,
                           bore_map_frame_result *result);
bore_status bore_take_depths(bore_local_frame *frame, const bore_map_frame *given,
                             bore_map_frame_result *result);

typedef struct {
  double conflict;  // As in bore_map_frame_result.
  bool overlaps;    // Whether the map could judge more than a few of the points.
} bore_agreement;

bore_agreement bore_judge_frame(const bore_local_frame *frame);

// Keeps some returns of a frame that was fused, and counts it if it is isolated.
void bore_remember_frame(const bore_local_frame *frame, bool overlaps);

// False, with no voxel changed, if memory ran out or reached its limit, or the user cancelled.
bool bore_fuse_occupancy(const bore_local_frame *frame);
bool bore_fuse_tsdf(const bore_local_frame *frame);

// Pixels that were readings, that were kept, and that mark a surface.
typedef struct {
  size_t read, kept, near;
} bore_depth_counts;

// Copies `raw`, which has a border of zeros, to the pinhole's depths without flying and wild
// pixels.
BORE_DECLARE_KERNEL(bore_depth_counts, bore_clean_depths,
                    (const float *raw, const bore_local_frame *frame));

// Fuses the pinhole's depths into a block whose first centre lies at `offset` from the sensor.
BORE_DECLARE_KERNEL(void, bore_project_block,
                    (const bore_local_frame *frame, bore_vec3 offset, bore_tsdf_block *block));

#endif
