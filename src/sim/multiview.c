#include <boresight/sim_pose.h>
#include <stdio.h>

#include "base/random.h"
#include "math/pose.h"

static const double RANGE_M = 3;

static bore_vec3 normal_vector(bore_random *random) {
  bore_vec3 vector;
  vector.x = bore_random_normal(random);
  vector.y = bore_random_normal(random);
  vector.z = bore_random_normal(random);
  return vector;
}

bore_status bore_sim_rig(size_t count, bore_rig *rig, bore_reason *reason) {
  bore_status status = BORE_OK;
  for (size_t c = 0; status == BORE_OK && c < count; c++) {
    bore_camera camera = {c % 2 ? BORE_LENS_KANNALA_BRANDT : BORE_LENS_PINHOLE,
                          800,
                          800,
                          639.5,
                          479.5,
                          .distortion = {-0.05, 0.01},
                          4,
                          1280,
                          960};
    char name[32];
    snprintf(name, sizeof name, "cam%zu", c);
    status = bore_camera_prepare(&camera, reason);
    if (status == BORE_OK) status = bore_rig_set_camera(rig, name, &camera, NULL, reason);
    if (status != BORE_OK || c == 0) continue;
    // On a circle through the first camera, each turned towards the points.
    const double angle_rad = 2 * M_PI * (double)c / (double)count;
    const bore_vec3 place_m = {0.5 * (1 - cos(angle_rad)), 0.5 * sin(angle_rad), 0};
    const bore_vec3 turn = {place_m.y / RANGE_M, -place_m.x / RANGE_M, 0};
    const bore_pose mount = {bore_rotation_from_vector(turn), place_m};
    status = bore_rig_set_mount(rig, "cam0", name, mount, NULL, reason);
  }
  return status;
}

void bore_sim_points(const bore_rig *rig, const bore_points_setup *setup, uint64_t seed,
                     size_t count, bore_vec3 *points_m, bore_vec2 *pixels) {
  bore_random random = {seed};
  for (size_t i = 0; i < count; i++) {
    points_m[i] = bore_add((bore_vec3){0, 0, RANGE_M}, bore_scale(0.4, normal_vector(&random)));
  }
  const double azimuth_rad = bore_random_between(&random, 0, 2 * M_PI);
  const bore_vec3 axis = {cos(azimuth_rad), sin(azimuth_rad), 0};
  const bore_pose knock = {.rotation =
                               bore_rotation_from_vector(bore_scale(setup->knock_rad, axis))};
  const size_t width = bore_rig_camera_count(rig);
  for (size_t c = 0; c < width; c++) {
    const bore_sensor *own = bore_rig_camera_at(rig, c);
    bore_pose own_from_first = bore_pose_identity();
    bore_rig_transform(rig, own->name, bore_rig_camera_at(rig, 0)->name, &own_from_first, NULL,
                       NULL);
    if (c == setup->knocked) own_from_first = bore_pose_compose(knock, own_from_first);
    for (size_t i = 0; i < count; i++) {
      bore_vec2 *pixel = &pixels[i * width + c];
      bore_camera_project(&own->camera, bore_transform(&own_from_first, points_m[i]), pixel, NULL);
      const bool is_wrong = bore_random_between(&random, 0, 1) < setup->wrong_share;
      const bore_vec3 error = bore_scale(is_wrong ? 60 : setup->noise_px, normal_vector(&random));
      *pixel = (bore_vec2){pixel->x + error.x, pixel->y + error.y};
    }
  }
}

bore_vec3 bore_sim_estimates(double shared, uint64_t seed, size_t count, bore_position *estimates) {
  const double across_m = 0.01, along_m = 0.05;
  bore_random random = {seed};
  const bore_vec3 truth_m = normal_vector(&random);
  const bore_vec3 common = bore_scale(sqrt(shared), normal_vector(&random));
  for (size_t i = 0; i < count; i++) {
    const bore_vec3 sight = bore_unit(normal_vector(&random));
    const bore_mat3 round = bore_mat3_add((bore_mat3){0}, across_m, bore_mat3_identity());
    const bore_mat3 root = bore_mat3_add(round, along_m - across_m, bore_mat3_outer(sight, sight));
    const bore_vec3 error = bore_add(common, bore_scale(sqrt(1 - shared), normal_vector(&random)));
    estimates[i] = (bore_position){bore_add(truth_m, bore_mat3_apply(root, error)),
                                   bore_mat3_multiply(root, root)};
  }
  return truth_m;
}
