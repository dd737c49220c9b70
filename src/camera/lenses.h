// The one table of lenses, and the way through any of them. Include real_scalar.h or real_lanes.h
// first.
#ifndef BORE_CAMERA_LENSES_H
#define BORE_CAMERA_LENSES_H

#include "camera/lens/double_sphere.h"
#include "camera/lens/eucm.h"
#include "camera/lens/kannala_brandt.h"
#include "camera/lens/mei.h"
#include "camera/lens/pinhole.h"

static const lens_model *const lenses[] = {
    [BORE_LENS_PINHOLE] = &pinhole,
    [BORE_LENS_KANNALA_BRANDT] = &kannala_brandt,
    [BORE_LENS_MEI] = &mei,
    [BORE_LENS_EUCM] = &eucm,
    [BORE_LENS_DOUBLE_SPHERE] = &double_sphere,
};

// Runs `step(lens, camera, ...)`. The commonest lens gets a copy of it with no indirect call.
#define WITH_LENS(step, camera, ...)                                         \
  ((camera)->lens == BORE_LENS_PINHOLE ? step(&pinhole, camera, __VA_ARGS__) \
                                       : step(lenses[(camera)->lens], camera, __VA_ARGS__))

LENS_INLINE lens_terms terms_of(const lens_model *lens, const bore_camera *camera) {
  return (lens_terms){camera->distortion + lens->depth_count,
                      camera->distortion_count - lens->depth_count};
}

// The point's angle is below the rim's if z sin(rim) > side cos(rim). Here both are squared with
// their signs kept, which saves a root.
LENS_INLINE real_mask is_in_region(const bore_valid_region *valid, real3 point) {
  const real side2 = point.x * point.x + point.y * point.y;
  return valid->sine * valid->sine * point.z * real_abs(point.z) >
         valid->cosine * fabs(valid->cosine) * side2;
}

// The stages of a projection. All from `inverse_depth` on are NaN outside the valid region.
typedef struct {
  lens_depth depth;
  real inverse_depth;
  real2 flat;
  lens_bent bent;
  real2 pixel;
} lens_trace;

LENS_INLINE real2 scale_to_pixels(const bore_camera *camera, real2 v) {
  return (real2){camera->fx * v.x + camera->skew * v.y, camera->fy * v.y};
}

LENS_INLINE lens_trace trace_point(const lens_model *lens, const bore_camera *camera, real3 point) {
  lens_trace trace;
  trace.depth = lens->depth(camera->distortion, point);
  trace.inverse_depth =
      real_select(is_in_region(&camera->valid, point), 1 / trace.depth.value, real_of(NAN));
  trace.flat = (real2){point.x * trace.inverse_depth, point.y * trace.inverse_depth};
  trace.bent = lens->bend ? lens->bend->apply(terms_of(lens, camera), trace.flat)
                          : (lens_bent){trace.flat, {.x = real_of(1)}, {.y = real_of(1)}};
  const real2 offset = scale_to_pixels(camera, trace.bent.at);
  trace.pixel = (real2){offset.x + camera->cx, offset.y + camera->cy};
  return trace;
}

// The pixel's ray at a depth of 1. Its x and y are NaN outside the valid region.
LENS_INLINE real3 trace_pixel(const lens_model *lens, const bore_camera *camera, real2 pixel) {
  const double tolerance_px = 1e-6;
  const double max_radius = camera->valid.radius;
  real2 flat;
  flat.y = (pixel.y - camera->cy) * (1 / camera->fy);
  flat.x = (pixel.x - camera->cx - camera->skew * flat.y) * (1 / camera->fx);
  if (lens->bend) {
    const double tolerance = tolerance_px / (camera->fx + camera->fy + fabs(camera->skew));
    flat = lens->bend->undo(terms_of(lens, camera), flat, max_radius, tolerance);
  }
  const real_mask is_valid = squared_length(flat) < max_radius * max_radius;
  flat = select2(is_valid, flat, (real2){real_of(NAN), real_of(NAN)});
  return (real3){flat.x, flat.y, lens->lift(camera->distortion, squared_length(flat))};
}

LENS_INLINE real3 unit_ray(real3 ray) {
  const real scale = 1 / real_sqrt(ray.x * ray.x + ray.y * ray.y + ray.z * ray.z);
  return (real3){scale * ray.x, scale * ray.y, scale * ray.z};
}

LENS_INLINE real2 undistort_pixel(const lens_model *lens, const bore_camera *camera, real2 pixel) {
  const real3 ray = trace_pixel(lens, camera, pixel);
  const real scale = real_select(ray.z > 0, 1 / ray.z, real_of(NAN));
  return (real2){scale * ray.x, scale * ray.y};
}

#endif
