#include <boresight/sim_pose.h>

#include "base/random.h"
#include "math/pose.h"
#include "pose/corners.h"

static bore_mat3 turn_sideways(bore_random *random, double angle_rad) {
  const double azimuth_rad = bore_random_between(random, 0, 2 * M_PI);
  return bore_rotation_from_vector(
      (bore_vec3){angle_rad * cos(azimuth_rad), angle_rad * sin(azimuth_rad), 0});
}

static bore_pose place(const bore_view_setup *setup, bore_random *random) {
  const bore_mat3 upright = {{{1, 0, 0}, {0, -1, 0}, {0, 0, -1}}};
  const bore_vec3 roll = {0, 0, bore_random_between(random, -M_PI, M_PI)};
  const bore_mat3 rolled = bore_mat3_multiply(bore_rotation_from_vector(roll), upright);
  const bore_pose sight_from_object = {
      bore_mat3_multiply(turn_sideways(random, setup->tilt_rad), rolled), {0, 0, setup->range_m}};
  const double off_axis_rad = bore_random_between(random, 0, 0.15);
  const bore_pose camera_from_sight = {.rotation = turn_sideways(random, off_axis_rad)};
  return bore_pose_compose(camera_from_sight, sight_from_object);
}

static bore_vec3 point_in(bore_vec3 size_m, bore_random *random) {
  bore_vec3 point_m;
  point_m.x = size_m.x * bore_random_between(random, -0.5, 0.5);
  point_m.y = size_m.y * bore_random_between(random, -0.5, 0.5);
  point_m.z = size_m.z * bore_random_between(random, -0.5, 0.5);
  return point_m;
}

static bore_vec2 look(const bore_camera *camera, bore_vec3 point_m, double noise_px,
                      bore_random *random) {
  bore_vec2 pixel;
  bore_camera_project(camera, point_m, &pixel, NULL);
  pixel.x += noise_px * bore_random_normal(random);
  pixel.y += noise_px * bore_random_normal(random);
  return pixel;
}

bore_pose bore_sim_view(const bore_camera *camera, const bore_view_setup *setup, uint64_t seed,
                        size_t count, bore_vec3 *points_m, bore_vec2 *pixels) {
  bore_random random = {seed};
  const bore_pose camera_from_object = place(setup, &random);
  for (size_t i = 0; i < count; i++) {
    points_m[i] = point_in(setup->size_m, &random);
    const bool is_wrong =
        floor(setup->wrong_share * (double)(i + 1)) > floor(setup->wrong_share * (double)i);
    const bore_vec3 seen_m = is_wrong ? point_in(setup->size_m, &random) : points_m[i];
    pixels[i] = look(camera, bore_transform(&camera_from_object, seen_m), setup->noise_px, &random);
  }
  return camera_from_object;
}

bore_pose bore_sim_tag(const bore_camera *camera, const bore_view_setup *setup, uint64_t seed,
                       bore_vec2 corners[4]) {
  bore_random random = {seed};
  const bore_pose camera_from_tag = place(setup, &random);
  bore_vec3 corners_m[4];
  bore_rectangle_corners(setup->size_m.x, setup->size_m.y, corners_m);
  for (int i = 0; i < 4; i++) {
    corners[i] =
        look(camera, bore_transform(&camera_from_tag, corners_m[i]), setup->noise_px, &random);
  }
  return camera_from_tag;
}
