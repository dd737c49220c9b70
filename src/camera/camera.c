// A camera's checks and valid region, and its calls for one point.
#include "base/sizes.h"
#include "base/status.h"
#include "camera/real_scalar.h"

#include "camera/lenses.h"

const char *bore_lens_name(bore_lens lens) {
  return (size_t)lens < BORE_COUNT_OF(lenses) ? lenses[lens]->name : NULL;
}

static bore_status check_distortion(const bore_camera *camera, bore_reason *reason) {
  const lens_model *lens = lenses[camera->lens];
  const size_t count = camera->distortion_count;
  if (count > BORE_MAX_DISTORTION || !(lens->counts >> count & 1)) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "there are %zu distortion coefficients, but the %s lens takes %s", count,
                     lens->name, lens->coefficients);
  }
  for (size_t i = 0; i < BORE_MAX_DISTORTION; i++) {
    if (i < count ? isfinite(camera->distortion[i]) : camera->distortion[i] == 0) continue;
    return bore_fail(reason, BORE_BAD_INPUT, "distortion coefficient %zu %s", i + 1,
                     i < count ? "is not finite; calibrate again"
                               : "is set, but lies past distortion_count; raise the count");
  }
  if (!lens->accepts || lens->accepts(camera->distortion)) return BORE_OK;
  return bore_fail(reason, BORE_BAD_INPUT,
                   "the distortion starts with %g and %g, but the %s lens takes %s",
                   camera->distortion[0], camera->distortion[1], lens->name, lens->coefficients);
}

static bore_status check_matrix(const bore_camera *camera, bore_reason *reason) {
  if (!camera) return bore_fail(reason, BORE_BAD_INPUT, "there is no camera; give one");
  if (!bore_lens_name(camera->lens)) {
    return bore_fail(reason, BORE_BAD_INPUT, "the lens is %d; give a bore_lens", (int)camera->lens);
  }
  const double sum = camera->fx + camera->fy + camera->cx + camera->cy + camera->skew;
  if (camera->fx > 0 && camera->fy > 0 && isfinite(sum)) return BORE_OK;
  return bore_fail(reason, BORE_BAD_INPUT,
                   "fx, fy, cx, cy and skew are %g, %g, %g, %g and %g, but must be finite with fx "
                   "and fy above zero; calibrate the camera",
                   camera->fx, camera->fy, camera->cx, camera->cy, camera->skew);
}

// The cone of this angle. Its radius is NaN if the image has stopped growing at its rim.
static bore_valid_region cone_of(const bore_camera *camera, double angle_rad) {
  const lens_model *lens = lenses[camera->lens];
  const double sine = sin(angle_rad);
  const double cosine = cos(angle_rad);
  const lens_depth depth = lens->depth(camera->distortion, (real3){sine, 0, cosine});
  const double radius = sine / depth.value;

  // A depth is proportional to the range, so the radius's slope by the angle has the sign of the
  // depth's slope by z.
  const bool grows = depth.value > 0 && depth.by_point.z > 0 &&
                     (!lens->bend || lens->bend->least_stretch(terms_of(lens, camera), radius) > 0);
  return (bore_valid_region){angle_rad, sine, cosine, grows ? radius : NAN};
}

// Walks outward to the first fold, and closes in on it by halving.
static bore_valid_region find_valid_region(const bore_camera *camera) {
  enum { STEPS = 1800, HALVINGS = 8 };
  double step_rad = M_PI / STEPS;
  bore_valid_region valid = {0};
  for (int i = 1; i < STEPS; i++) {
    const bore_valid_region wider = cone_of(camera, i * step_rad);
    if (isnan(wider.radius)) break;
    valid = wider;
  }
  for (int i = 0; i < HALVINGS; i++) {
    step_rad /= 2;
    const bore_valid_region wider = cone_of(camera, valid.angle_rad + step_rad);
    if (!isnan(wider.radius)) valid = wider;
  }

  // At the fold itself a pixel no longer fixes its ray.
  const double margin = 1e-4;
  return cone_of(camera, (1 - margin) * valid.angle_rad);
}

bore_status bore_camera_prepare(bore_camera *camera, bore_reason *reason) {
  if (reason) reason->text[0] = '\0';
  if (camera) camera->valid = (bore_valid_region){0};
  bore_status status = check_matrix(camera, reason);
  if (status == BORE_OK) status = check_distortion(camera, reason);
  if (status != BORE_OK) return status;
  camera->valid = find_valid_region(camera);
  if (camera->valid.radius > 0) return BORE_OK;
  return bore_fail(reason, BORE_BAD_INPUT,
                   "the distortion folds the image at its centre; calibrate again");
}

bore_status bore_camera_check(const bore_camera *camera, bore_reason *reason) {
  const bore_status status = check_matrix(camera, reason);
  if (status != BORE_OK || camera->valid.radius > 0) return status;
  return bore_fail(reason, BORE_BAD_INPUT,
                   "the camera is not prepared; call bore_camera_prepare() once it is filled in");
}

// How the pixel moves when the point on the lens's plane moves by `move`, before the bend.
LENS_INLINE real2 pixel_motion(const bore_camera *camera, const lens_bent *bent, real2 move) {
  return scale_to_pixels(camera, (real2){bent->by_x.x * move.x + bent->by_y.x * move.y,
                                         bent->by_x.y * move.x + bent->by_y.y * move.y});
}

LENS_INLINE real2 pixel_by_depth(const bore_camera *camera, const lens_trace *trace) {
  const double shrink = -trace->inverse_depth;
  return pixel_motion(camera, &trace->bent,
                      (real2){shrink * trace->flat.x, shrink * trace->flat.y});
}

LENS_INLINE void differentiate_by_point(const bore_camera *camera, const lens_trace *trace,
                                        double by_point[2][3]) {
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

static void differentiate_by_intrinsics(const bore_camera *camera, const lens_trace *trace,
                                        double by_intrinsics[2][BORE_MAX_INTRINSICS]) {
  enum { FIRST_COEFFICIENT = BORE_MAX_INTRINSICS - BORE_MAX_DISTORTION };
  const lens_model *lens = lenses[camera->lens];
  const real2 at = trace->bent.at;
  real2 columns[BORE_MAX_INTRINSICS] = {{at.x, 0}, {0, at.y}, {1, 0}, {0, 1}, {at.y, 0}};
  real2 *next = columns + FIRST_COEFFICIENT;

  const real2 by_depth = pixel_by_depth(camera, trace);
  for (size_t i = 0; i < lens->depth_count; i++) {
    const double slope = trace->depth.by_coefficient[i];
    *next++ = (real2){slope * by_depth.x, slope * by_depth.y};
  }
  if (lens->bend) {
    const lens_terms terms = terms_of(lens, camera);
    real2 by_terms[BORE_MAX_DISTORTION];
    lens->bend->by_terms(terms, trace->flat, by_terms);
    for (size_t i = 0; i < terms.count; i++) *next++ = scale_to_pixels(camera, by_terms[i]);
  }
  for (size_t i = 0; i < BORE_MAX_INTRINSICS; i++) {
    by_intrinsics[0][i] = columns[i].x;
    by_intrinsics[1][i] = columns[i].y;
  }
}

LENS_INLINE bool project(const lens_model *lens, const bore_camera *camera, bore_vec3 point,
                         bore_vec2 *pixel, double by_point[2][3],
                         double by_intrinsics[2][BORE_MAX_INTRINSICS]) {
  const lens_trace trace = trace_point(lens, camera, (real3){point.x, point.y, point.z});
  if (by_point) differentiate_by_point(camera, &trace, by_point);
  if (by_intrinsics) differentiate_by_intrinsics(camera, &trace, by_intrinsics);
  *pixel = (bore_vec2){trace.pixel.x, trace.pixel.y};
  return !isnan(trace.pixel.x);
}

bool bore_camera_project(const bore_camera *camera, bore_vec3 point, bore_vec2 *pixel,
                         double by_point[2][3]) {
  return WITH_LENS(project, camera, point, pixel, by_point, NULL);
}

bool bore_camera_linearize(const bore_camera *camera, bore_vec3 point, bore_vec2 *pixel,
                           double by_point[2][3], double by_intrinsics[2][BORE_MAX_INTRINSICS]) {
  return WITH_LENS(project, camera, point, pixel, by_point, by_intrinsics);
}

bool bore_camera_unproject(const bore_camera *camera, bore_vec2 pixel, bore_vec3 *ray) {
  const real2 at = {pixel.x, pixel.y};
  const real3 unit = unit_ray(WITH_LENS(trace_pixel, camera, at));
  *ray = (bore_vec3){unit.x, unit.y, unit.z};
  return !isnan(unit.x);
}

bool bore_camera_undistort(const bore_camera *camera, bore_vec2 pixel, bore_vec2 *on_plane) {
  const real2 at = {pixel.x, pixel.y};
  const real2 ideal = WITH_LENS(undistort_pixel, camera, at);
  *on_plane = (bore_vec2){ideal.x, ideal.y};
  return !isnan(ideal.x);
}
