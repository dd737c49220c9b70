#include "calib/cameras/field.h"

#include <math.h>

#include "calib/cameras/models.h"
#include "math/angles.h"

// The radius must grow by at least this share of its rate at the axis.
static const double LEAST_GROWTH = 0.15;

static double limit_rad(double seen_rad) {
  return fmax(95 * BORE_DEGREE, seen_rad + 3 * BORE_DEGREE);
}

bool bore_field_prepare(bore_camera *lens, double seen_rad) {
  if (lens->lens != BORE_LENS_PINHOLE) lens->max_angle_rad = limit_rad(seen_rad);
  return bore_camera_prepare(lens, NULL) == BORE_OK;
}

bool bore_field_is_covered(const bore_camera *lens, double seen_rad) {
  if (lens->valid.angle_rad >= limit_rad(seen_rad)) return true;
  for (int corner = 0; corner < 4; corner++) {
    const bore_vec2 pixel = {corner & 1 ? (double)lens->width - 1 : 0,
                             corner & 2 ? (double)lens->height - 1 : 0};
    bore_vec3 ray;
    if (!bore_camera_unproject(lens, pixel, &ray)) return false;
  }
  return lens->valid.angle_rad > seen_rad;
}

bool bore_field_folds(const bore_camera *lens, double seen_rad) {
  // Most pinholes cover their image within this angle, and the search for a fold can end there.
  bore_camera prepared = *lens;
  prepared.max_angle_rad = atan(1.4 * bore_lens_corner_radius(lens));
  if (lens->lens == BORE_LENS_PINHOLE && bore_field_prepare(&prepared, seen_rad) &&
      bore_field_is_covered(&prepared, seen_rad)) {
    return false;
  }
  prepared = *lens;
  return !bore_field_prepare(&prepared, seen_rad) || !bore_field_is_covered(&prepared, seen_rad);
}

// The distance from the principal point in units of fx, averaged over the two sides of the axis so
// that only the radial terms count.
static bore_fold_guard radius_at(const bore_camera *lens, double angle_rad) {
  bore_fold_guard radius = {0};
  for (int side = -1; side <= 1; side += 2) {
    bore_vec2 pixel;
    double by_intrinsics[2][BORE_MAX_INTRINSICS];
    const bore_vec3 ray = {side * sin(angle_rad), 0, cos(angle_rad)};
    bore_camera_linearize(lens, ray, &pixel, NULL, by_intrinsics);
    radius.value += side * pixel.x / (2 * lens->fx);
    for (size_t i = BORE_FIRST_TERM; i < BORE_MAX_INTRINSICS; i++) {
      radius.by_intrinsics[i] += side * by_intrinsics[0][i] / (2 * lens->fx);
    }
  }
  return radius;
}

static double least_growth(const bore_camera *lens) {
  return LEAST_GROWTH * bore_camera_central_focal_px(lens).x / lens->fx;
}

// A little past the field's limit. Only a pinhole, which cannot get there, must always have reached
// the image's corners by then.
static double farthest_end_rad(const bore_camera *lens, double seen_rad) {
  return lens->lens == BORE_LENS_PINHOLE ? fmax(85 * BORE_DEGREE, (seen_rad + 3 * M_PI_2) / 4)
                                         : limit_rad(seen_rad) + 2 * BORE_DEGREE;
}

double bore_field_end_rad(const bore_camera *lens, double seen_rad) {
  const double edge = radius_at(lens, seen_rad).value;
  const double growth = (edge - radius_at(lens, 0.8 * seen_rad).value) / (0.2 * seen_rad);
  const double left = fmax(bore_lens_corner_radius(lens) - edge, 0) + 0.03 * edge;
  const double end_rad = seen_rad + left / fmax(0.7 * growth, least_growth(lens));
  return fmin(end_rad, farthest_end_rad(lens, seen_rad));
}

// How far `outer - inner` falls short of a length, as a share of it. False if it does not.
static bool falls_short(const bore_fold_guard *inner, const bore_fold_guard *outer, double length,
                        bore_fold_guard *guard) {
  guard->value = (outer->value - inner->value - length) / length;
  for (size_t i = 0; i < BORE_MAX_INTRINSICS; i++) {
    guard->by_intrinsics[i] = (outer->by_intrinsics[i] - inner->by_intrinsics[i]) / length;
  }
  return guard->value < 0;
}

size_t bore_field_guards(const bore_camera *lens, double seen_rad, double end_rad,
                         bore_fold_guard guards[BORE_MAX_FOLD_GUARDS]) {
  enum { STEPS = BORE_MAX_FOLD_GUARDS - 1 };
  const double step_rad = (end_rad - seen_rad) / STEPS;
  const double least = least_growth(lens) * step_rad;
  size_t count = 0;
  bore_fold_guard inner = radius_at(lens, seen_rad);
  for (int i = 1; i <= STEPS; i++) {
    const bore_fold_guard outer = radius_at(lens, seen_rad + i * step_rad);
    count += falls_short(&inner, &outer, least, guards + count);
    inner = outer;
  }
  if (lens->lens == BORE_LENS_PINHOLE || end_rad < farthest_end_rad(lens, seen_rad)) {
    const double radius = bore_lens_corner_radius(lens), margin = 0.03 * radius;
    const bore_fold_guard corner = {radius, .by_intrinsics = {[BORE_FX] = -radius / lens->fx}};
    count += falls_short(&corner, &inner, margin, guards + count);
  }
  return count;
}
