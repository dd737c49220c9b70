// A detection with the lens and the camera's attitude taken out: four rays in the world.
#ifndef BORE_ARMOR_SIGHTING_H
#define BORE_ARMOR_SIGHTING_H

#include "armor/plate.h"

// A point p from the camera lies (du.p, dv.p) / (ray.p) pixels from the corner. That holds to first
// order in the error for every lens, so the lens is visited once for each corner.
typedef struct {
  bore_vec3 ray, du, dv;
} bore_corner_ray;

typedef struct {
  bore_corner_ray corners[4];  // In the order of bore_plate_corner().
  bore_vec3 direction;         // A unit vector towards the plate's middle.
  size_t given[4];             // Where each stands in the detection.
  bore_pose world_from_camera;
  // The camera's rate, and bore_turning_shake(). Zero until the tracker sets them.
  bore_vec3 turn_rad_s, shake_rad2_s;
  const bore_plate_shape *shape;
  bore_plate_type type;
  int64_t id;
} bore_sighting;

// Returns why the detection cannot be used, or NULL. The world's z tells the corners apart.
const char *bore_sighting_from(const bore_camera *camera, const bore_track_options *options,
                               bore_pose world_from_camera, const bore_plate_detection *detection,
                               bore_sighting *sighting);

static inline bore_vec2 bore_corner_error(const bore_corner_ray *corner, bore_vec3 from_camera) {
  const double nearness = 1 / bore_dot(corner->ray, from_camera);
  return (bore_vec2){nearness * bore_dot(corner->du, from_camera),
                     nearness * bore_dot(corner->dv, from_camera)};
}

// One axis of a corner's error, with its gradient by the point.
typedef struct {
  double error_px;
  bore_vec3 slope;
} bore_corner_row;

static inline bore_corner_row bore_corner_linearize(const bore_corner_ray *corner, size_t axis,
                                                    bore_vec3 from_camera) {
  const bore_vec3 across = axis ? corner->dv : corner->du;
  const double nearness = 1 / bore_dot(corner->ray, from_camera);
  const double error_px = nearness * bore_dot(across, from_camera);
  const bore_vec3 slope = bore_subtract(across, bore_scale(error_px, corner->ray));
  return (bore_corner_row){error_px, bore_scale(nearness, slope)};
}

// The errors of a plate at this pose, in the detection's order.
void bore_sighting_residuals(const bore_sighting *sighting, bore_pose world_from_plate,
                             bore_vec2 residuals_px[4]);

static inline double bore_corners_cost(const bore_vec2 errors_px[4]) {
  double sum = 0;
  for (size_t c = 0; c < 4; c++)
    sum += errors_px[c].x * errors_px[c].x + errors_px[c].y * errors_px[c].y;
  return sum;
}

// How far the errors are from a parallelogram's. Any plate at any pose looks nearly like one, so
// this is noise alone, with a corner's variance on each axis.
static inline bore_vec2 bore_corners_twist(const bore_vec2 errors_px[4]) {
  return (bore_vec2){(errors_px[0].x - errors_px[1].x + errors_px[2].x - errors_px[3].x) / 2,
                     (errors_px[0].y - errors_px[1].y + errors_px[2].y - errors_px[3].y) / 2};
}

// The sum of the squares of those errors.
double bore_sighting_cost(const bore_sighting *sighting, bore_pose world_from_plate);

// IPPE's better pose and its other one. False if there are none.
bool bore_sighting_ippe(const bore_sighting *sighting, bore_pose world_from_plate[2]);

#endif
