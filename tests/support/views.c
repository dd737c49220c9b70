#include "support/views.h"

bore_camera camera_with(bore_lens lens) {
  static bore_camera cameras[] = {
      {BORE_LENS_PINHOLE, .distortion = {-0.1, 0.05, 1e-4}, .distortion_count = 4},
      {BORE_LENS_KANNALA_BRANDT, .distortion = {0.0035, 0.0007, -0.002}, .distortion_count = 4},
      {BORE_LENS_MEI, .distortion = {0.8, -0.2, 0.01, 4e-4, -5e-4}, .distortion_count = 5},
      {BORE_LENS_EUCM, .distortion = {0.63, 1.04}, .distortion_count = 2},
      {BORE_LENS_DOUBLE_SPHERE, .distortion = {-0.17, 0.59}, .distortion_count = 2},
  };
  bore_camera *camera = &cameras[lens];
  if (camera->fx == 0) {
    camera->fx = camera->fy = 800;
    camera->cx = 640;
    camera->cy = 480;
    assert_int_equal(bore_camera_prepare(camera, NULL), BORE_OK);
  }
  return *camera;
}

view *view_through(bore_lens lens, bore_view_setup setup, size_t count, double noise_px,
                   uint64_t seed) {
  static view seen;
  setup.noise_px = noise_px;
  seen.camera = camera_with(lens);
  seen.count = count;
  seen.truth = bore_sim_view(&seen.camera, &setup, seed, count, seen.points_m, seen.pixels);
  return &seen;
}

view *view_of_setup(bore_view_setup setup, size_t count, double noise_px, uint64_t seed) {
  return view_through(BORE_LENS_PINHOLE, setup, count, noise_px, seed);
}

bore_status solve_view(const view *seen, const bore_pose_options *options,
                       bore_pose_result *result) {
  const bore_points points_m = view_of(seen->points_m, seen->count);
  return bore_solve_pose(points_m, seen->pixels, &seen->camera, options, result);
}

bool holds_truth(const bore_pose_result *result, bore_pose truth) {
  return region_holds_truth(result->camera_from_object, &result->uncertainty.covariance, truth);
}
