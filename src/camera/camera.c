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
LENS_INLINE bore_valid_region cone_with(const lens_model *lens, const bore_camera *camera,
                                        double angle_rad, double sine, double cosine) {
  const lens_depth depth = lens->depth(camera->distortion, (real3){sine, 0, cosine});
  const double radius = sine / depth.value;

  // A depth is proportional to the range, so the radius's slope by the angle has the sign of the
  // depth's slope by z.
  const bool grows = depth.value > 0 && depth.by_point.z > 0 &&
                     (!lens->bend || lens->bend->least_stretch(terms_of(lens, camera), radius) > 0);
  return (bore_valid_region){angle_rad, sine, cosine, grows ? radius : NAN};
}

static bore_valid_region cone_of(const bore_camera *camera, double angle_rad) {
  return cone_with(lenses[camera->lens], camera, angle_rad, sin(angle_rad), cos(angle_rad));
}

// Walks outward to the first fold, and closes in on it by halving.
LENS_INLINE bore_valid_region find_valid_region(const lens_model *lens, const bore_camera *camera) {
  enum { STEPS = 1800, HALVINGS = 8 };
  double step_rad = M_PI / STEPS;
  const double limit_rad = camera->max_angle_rad > 0 ? camera->max_angle_rad : M_PI;
  const double sine = sin(step_rad), cosine = cos(step_rad);
  bore_valid_region valid = {.cosine = 1};
  for (int i = 1; i < STEPS && valid.angle_rad < limit_rad + step_rad; i++) {
    const bore_valid_region wider =
        cone_with(lens, camera, i * step_rad, valid.sine * cosine + valid.cosine * sine,
                  valid.cosine * cosine - valid.sine * sine);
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
  return cone_of(camera, fmin((1 - margin) * valid.angle_rad, limit_rad));
}

bore_status bore_camera_prepare(bore_camera *camera, bore_reason *reason) {
  if (reason) reason->text[0] = '\0';
  if (!camera) return check_matrix(camera, reason);
  camera->valid = (bore_valid_region){0};
  bore_status status = check_matrix(camera, reason);
  if (status == BORE_OK) status = check_distortion(camera, reason);
  if (status != BORE_OK) return status;
  camera->valid = camera->lens == BORE_LENS_PINHOLE
                      ? find_valid_region(&pinhole, camera)
                      : find_valid_region(lenses[camera->lens], camera);
  if (camera->valid.radius > 0) return BORE_OK;
  return bore_fail(reason, BORE_BAD_INPUT,
                   "the distortion folds the image at its centre; calibrate again");
}

bore_vec2 bore_camera_central_focal_px(const bore_camera *camera) {
  const double depth = lenses[camera->lens]->depth(camera->distortion, (real3){0, 0, 1}).value;
  return (bore_vec2){camera->fx / depth, camera->fy / depth};
}

bore_status bore_camera_check(const bore_camera *camera, bore_reason *reason) {
  const bore_status status = check_matrix(camera, reason);
  if (status != BORE_OK || camera->valid.radius > 0) return status;
  return bore_fail(reason, BORE_BAD_INPUT,
                   "the camera is not prepared; call bore_camera_prepare() once it is filled in");
}

LENS_INLINE bool project(const lens_model *lens, const bore_camera *camera, bore_vec3 point,
                         bore_vec2 *pixel, double by_point[2][3],
                         double by_intrinsics[2][BORE_MAX_INTRINSICS]) {
  const lens_trace trace = trace_point(lens, camera, (real3){point.x, point.y, point.z});
  if (by_point) differentiate_by_point(camera, &trace, by_point);
  if (by_intrinsics) {
    real2 columns[BORE_MAX_INTRINSICS] = {0};
    differentiate_by_intrinsics(lens, camera, &trace, columns);
    for (size_t i = 0; i < BORE_MAX_INTRINSICS; i++) {
      by_intrinsics[0][i] = columns[i].x;
      by_intrinsics[1][i] = columns[i].y;
    }
  }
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
