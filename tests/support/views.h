// Simulated views of known points, for the tests of pose.
#ifndef BORE_TESTS_VIEWS_H
#define BORE_TESTS_VIEWS_H

#include <boresight/sim_pose.h>

#include "support/check.h"

enum { VIEW_CAPACITY = 20000 };

#define BOX ((bore_view_setup){.size_m = {2, 2, 2}, .range_m = 4, .tilt_rad = 0.5})
#define BOARD ((bore_view_setup){.size_m = {1, 1, 0}, .range_m = 2, .tilt_rad = 0.5})

typedef struct {
  bore_camera camera;
  bore_pose truth;
  size_t count;
  bore_vec3 points_m[VIEW_CAPACITY];
  bore_vec2 pixels[VIEW_CAPACITY];
} view;

// A prepared camera with a focal length of 800 pixels, and some distortion.
bore_camera camera_with(bore_lens lens);

// The result lasts until the next call of either.
view *view_through(bore_lens lens, bore_view_setup setup, size_t count, double noise_px,
                   uint64_t seed);
view *view_of_setup(bore_view_setup setup, size_t count, double noise_px, uint64_t seed);

bore_status solve_view(const view *seen, const bore_pose_options *options,
                       bore_pose_result *result);

// Whether the result's 95% region holds the truth.
bool holds_truth(const bore_pose_result *result, bore_pose truth);

#endif
