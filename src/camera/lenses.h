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

// How the pixel moves when the point on the lens's plane moves by `move`, before the bend.
LENS_INLINE real2 pixel_motion(const bore_camera *camera, const lens_bent *bent, real2 move) {
  return scale_to_pixels(camera, (real2){bent->by_x.x * move.x + bent->by_y.x * move.y,
                                         bent->by_x.y * move.x + bent->by_y.y * move.y});
}

LENS_INLINE real2 pixel_by_depth(const bore_camera *camera, const lens_trace *trace) {
  const real shrink = -trace->inverse_depth;
  return pixel_motion(camera, &trace->bent,
                      (real2){shrink * trace->flat.x, shrink * trace->flat.y});
}

LENS_INLINE void differentiate_by_point(const bore_camera *camera, const lens_trace *trace,
                                        real by_point[2][3]) {
  const real2 by_x = scale_to_pixels(camera, trace->bent.by_x);
  const real2 by_y = scale_to_pixels(camera, trace->bent.by_y);
  const real2 by_depth = pixel_by_depth(camera, trace);
  const real3 depth = trace->depth.by_point;
  by_point[0][0] = by_x.x * trace->inverse_depth + by_depth.x * depth.x;
  by_point[1][0] = by_x.y * trace->inverse_depth + by_depth.y * depth.x;
  by_point[0][1] = by_y.x * trace->inverse_depth + by_depth.x * depth.y;
  by_point[1][1] = by_y.y * trace->inverse_depth + by_depth.y * depth.y;
  by_point[0][2] = by_depth.x * depth.z;
  by_point[1][2] = by_depth.y * depth.z;
}

// Writes a column for each of fx, fy, cx, cy, skew and the camera's distortion coefficients.
LENS_INLINE void differentiate_by_intrinsics(const lens_model *lens, const bore_camera *camera,
                                             const lens_trace *trace, real2 *columns) {
  const real2 at = trace->bent.at;
  const real zero = real_of(0), one = real_of(1);
  real2 *next = columns;
  *next++ = (real2){at.x, zero};
  *next++ = (real2){zero, at.y};
  *next++ = (real2){one, zero};
  *next++ = (real2){zero, one};
  *next++ = (real2){at.y, zero};

  const real2 by_depth = pixel_by_depth(camera, trace);
  for (size_t i = 0; i < lens->depth_count; i++) {
    const real slope = trace->depth.by_coefficient[i];
    *next++ = (real2){slope * by_depth.x, slope * by_depth.y};
  }
  if (lens->bend) {
    const lens_terms terms = terms_of(lens, camera);
    real2 by_terms[BORE_MAX_DISTORTION];
    lens->bend->by_terms(terms, trace->flat, by_terms);
    for (size_t i = 0; i < terms.count; i++) *next++ = scale_to_pixels(camera, by_terms[i]);
  }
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
