#include "base/lanes.h"
#include "map/frame.h"
#include "math/mat3.h"

// Neighbours on one surface differ by noise, and by its slope: here up to 85 degrees.
static const float noise_sigmas = 4, steepest_slope = 11.4F;

// Whether a neighbour, `step` either way, agrees with each depth. If neither does, the pixel hangs
// between two surfaces or sticks out of one.
BORE_INLINE bore_ints has_support(const float *raw, size_t step, bore_floats tolerance) {
  return (bore_abs(bore_load(raw - step) - bore_load(raw)) < tolerance) |
         (bore_abs(bore_load(raw + step) - bore_load(raw)) < tolerance);
}

bore_depth_counts BORE_DEFINE_KERNEL(bore_clean_depths)(const float *raw,
                                                        const bore_local_frame *frame) {
  const bore_depths image = frame->pinhole;
  const float slope = steepest_slope / fminf(image.fx, image.fy);
  const bore_floats lanes = __builtin_convertvector(bore_lane_numbers(), bore_floats);
  bore_ints read = {0}, kept = {0}, near = {0};
  for (size_t row = 0; row < image.height; row++) {
    const float y = ((float)row - image.cy) / image.fy;
    for (size_t column = 0; column < image.stride; column += BORE_LANES) {
      const size_t pixel = row * image.stride + column;
      const bore_floats depth = bore_load(raw + pixel);
      const bore_floats sigma = image.sigma_by_square * depth * depth;
      const bore_floats tolerance = bore_min(noise_sigmas * sigma + slope * depth, depth / 4);
      const bore_floats x = (lanes + ((float)column - image.cx)) * (1 / image.fx);
      const bore_floats range_squared = depth * depth * (x * x + (y * y + 1));
      const bore_ints is_kept = has_support(raw + pixel, 1, tolerance) &
                                has_support(raw + pixel, image.stride, tolerance) &
                                (depth < (float)BORE_MAP_REACH);
      bore_store(image.depths + pixel, bore_where(is_kept, depth));
      read -= depth > 0;
      kept -= is_kept;
      near -= is_kept & (range_squared <= frame->max_range * frame->max_range) &
              (sigma <= (float)BORE_MAP_BAND);
    }
  }
  bore_depth_counts counts = {0};
  for (int lane = 0; lane < BORE_LANES; lane++) {
    counts.read += (size_t)read[lane];
    counts.kept += (size_t)kept[lane];
    counts.near += (size_t)near[lane];
  }
  return counts;
}

// Fuses the voxels from `place` on, whose centres in the camera's frame are `at`.
BORE_INLINE void project(const bore_depths *image, float max_range, const bore_floats at[3],
                         bore_tsdf_block *block, int place) {
  const bore_floats inverse_z = 1 / at[2];
  const bore_floats x = at[0] * inverse_z, y = at[1] * inverse_z;
  const bore_floats u = image->fx * x + (image->cx + 0.5F), v = image->fy * y + (image->cy + 0.5F);
  const bore_ints is_seen =
      (at[2] > 0) & (u >= 0) & (u < (float)image->width) & (v >= 0) & (v < (float)image->height);
  const bore_ints column = __builtin_convertvector(bore_where(is_seen, u), bore_ints);
  const bore_ints row = __builtin_convertvector(bore_where(is_seen, v), bore_ints);
  const bore_floats depth = (bore_floats)bore_gather((const uint8_t *)image->depths,
                                                     4 * (row * (int)image->stride + column));
  const bore_floats stretch = bore_sqrt(x * x + y * y + 1);  // Of the range over the depth.
  const bore_floats distance = (depth - at[2]) * stretch;
  const bore_floats sigma = image->sigma_by_square * depth * depth;
  const bore_ints is_fused = is_seen & (depth > 0) & (distance > (float)-BORE_MAP_BAND) &
                             (depth * stretch <= max_range) & (sigma <= (float)BORE_MAP_BAND);
  if (!bore_mask_bits(is_fused)) return;

  const bore_floats range_sigma = bore_where(is_fused, sigma * stretch) + BORE_LEAST_SIGMA;
  const bore_floats weight = bore_where(is_fused, 1 / (range_sigma * range_sigma));
  const bore_floats total = bore_load(block->weight + place) + weight;
  const bore_floats old = bore_load(block->distance + place);
  const bore_floats held = bore_min(bore_where(is_fused, distance), bore_splat(BORE_MAP_BAND));
  bore_store(block->distance + place, old + bore_where(is_fused, (held - old) * weight / total));
  bore_store(block->weight + place, total);
}

void BORE_DEFINE_KERNEL(bore_project_block)(const bore_local_frame *frame, bore_vec3 offset,
                                            bore_tsdf_block *block) {
  const bore_depths image = frame->pinhole;
  const bore_floats lane_x = __builtin_convertvector(bore_lane_numbers() & 7, bore_floats);
  const bore_floats lane_y = __builtin_convertvector(bore_lane_numbers() >> 3, bore_floats);
  bore_floats first[3];
  float steps[3][3];
  for (int k = 0; k < 3; k++) {
    const bore_vec3 axis = bore_mat3_column(frame->world_from_sensor, k);
    for (int j = 0; j < 3; j++) steps[k][j] = (float)frame->world_from_sensor.m[j][k];
    first[k] = (float)bore_dot(axis, offset) + lane_x * steps[k][0] + lane_y * steps[k][1];
  }
  for (int place = 0; place < BORE_BLOCK_VOXELS; place += BORE_LANES) {
    const float x = (float)(place & 7), y = (float)(place >> 3 & 7), z = (float)(place >> 6);
    bore_floats at[3];
    for (int k = 0; k < 3; k++) {
      at[k] = first[k] + (x * steps[k][0] + y * steps[k][1] + z * steps[k][2]);
    }
    project(&image, frame->max_range, at, block, place);
  }
}
