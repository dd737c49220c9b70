// Infinitesimal plane-based pose estimation (Collins and Bartoli, 2014). The paper works in the
// image plane and turns the camera to the target. Here all is said with rays and projections across
// the line of sight, so no view is a special case.
#include "base/status.h"
#include "math/cholesky.h"
#include "math/pose.h"
#include "pose/corners.h"
#include "pose/shape.h"

// The plane's point (a, b) is seen along centre + a x + b y.
typedef struct {
  bore_vec3 x, y, centre;
} homography;

typedef struct {
  const bore_vec3 *points_m, *rays;
  size_t count;
} target;

static inline bore_vec3 across_ray(bore_vec3 ray, bore_vec3 vector) {
  return bore_subtract(vector, bore_scale(bore_dot(ray, vector), ray));
}

// The image shows the parts of the plane's two axes across the line of sight, up to scale. Their
// parts along it follow from the axes being orthonormal, up to one sign.
static inline void find_rotations(homography view, bore_pose poses[2]) {
  const bore_vec3 sight = bore_unit(view.centre);
  // Cross products turn both parts alike, and need not wait for the unit vector.
  const bore_vec3 x_turned = bore_cross(view.centre, view.x);
  const bore_vec3 y_turned = bore_cross(view.centre, view.y);
  const bore_vec3 x = bore_cross(x_turned, sight), y = bore_cross(y_turned, sight);
  const double xx = bore_dot(x_turned, x_turned), yy = bore_dot(y_turned, y_turned);
  const double xy = bore_dot(x_turned, y_turned);
  const double gap = sqrt((xx - yy) * (xx - yy) + 4 * xy * xy);  // Between the eigenvalues.
  const double scale = 1 / sqrt((xx + yy + gap) / 2);
  const double deeper = sqrt((gap + fabs(xx - yy)) / 2);
  const double shallower = deeper > 0 ? -xy / deeper : 0;
  const double x_depth = xx < yy ? deeper : shallower, y_depth = xx < yy ? shallower : deeper;
  for (int k = 0; k < 2; k++) {
    const bore_vec3 away = bore_scale(k ? -1 : 1, sight);
    const bore_vec3 x_axis = bore_scale(scale, bore_add(x, bore_scale(x_depth, away)));
    const bore_vec3 y_axis = bore_scale(scale, bore_add(y, bore_scale(y_depth, away)));
    poses[k].rotation =
        bore_mat3_transpose(bore_mat3_from_rows(x_axis, y_axis, bore_cross(x_axis, y_axis)));
  }
}

// Brings the points nearest to their rays, by linear least squares.
static inline void find_translations(target seen, bore_pose poses[2]) {
  const double n = (double)seen.count;
  bore_mat3 stiffness = {{{n, 0, 0}, {0, n, 0}, {0, 0, n}}};
  bore_vec3 pulls[2] = {{0}};
  for (size_t i = 0; i < seen.count; i++) {
    stiffness = bore_mat3_add(stiffness, -1, bore_mat3_outer(seen.rays[i], seen.rays[i]));
    for (int k = 0; k < 2; k++) {
      const bore_vec3 turned = bore_mat3_apply(poses[k].rotation, seen.points_m[i]);
      pulls[k] = bore_subtract(pulls[k], across_ray(seen.rays[i], turned));
    }
  }
  const bore_mat3 adjugate = bore_mat3_cofactors(stiffness);
  const double scale = 1 / bore_dot(bore_mat3_row(stiffness, 0), bore_mat3_row(adjugate, 0));
  for (int k = 0; k < 2; k++) {
    poses[k].translation = bore_scale(scale, bore_mat3_apply(adjugate, pulls[k]));
  }
}

static inline void rank(target seen, const bore_pose poses[2], bore_ippe_result *result) {
  double squares[2] = {0};
  for (size_t i = 0; i < seen.count; i++) {
    for (int k = 0; k < 2; k++) {
      const bore_vec3 point = bore_transform(&poses[k], seen.points_m[i]);
      const bore_vec3 miss = bore_cross(seen.rays[i], point);
      squares[k] += bore_dot(miss, miss) / bore_dot(point, point);
    }
  }
  const int best = squares[1] < squares[0];
  result->camera_from_object = poses[best];
  result->alternative = poses[1 - best];
  result->rmse_rad = sqrt(squares[best] / (double)seen.count);
  result->alternative_rmse_rad = sqrt(squares[1 - best] / (double)seen.count);
  result->ambiguity = squares[1 - best] > 0 ? sqrt(squares[best] / squares[1 - best]) : 1;
  result->reason.text[0] = '\0';
}

bore_status bore_ippe_rectangle(const bore_vec3 rays[4], double width_m, double height_m,
                                bore_ippe_result *result) {
  if (!(width_m > 0 && height_m > 0 && width_m + height_m < INFINITY)) {
    return bore_fail(&result->reason, BORE_BAD_INPUT,
                     "the target measures %g by %g; give its sides in metres, above zero", width_m,
                     height_m);
  }
  double turns[4];
  const bore_status status = bore_corner_turns(rays, turns, &result->reason);
  if (status != BORE_OK) return status;

  // Rays that are as long as the opposite corner's turn end in a parallelogram.
  const bore_vec3 bottom_left = bore_scale(turns[2], rays[0]);
  const bore_vec3 top_left = bore_scale(turns[3], rays[1]);
  const bore_vec3 top_right = bore_scale(turns[0], rays[2]);
  const homography view = {bore_scale(height_m, bore_subtract(top_right, top_left)),
                           bore_scale(width_m, bore_subtract(top_left, bottom_left)),
                           bore_add(bottom_left, top_right)};
  bore_vec3 corners_m[4];
  bore_rectangle_corners(width_m, height_m, corners_m);
  const target seen = {corners_m, rays, 4};
  bore_pose poses[2];
  find_rotations(view, poses);
  find_translations(seen, poses);
  rank(seen, poses, result);
  return BORE_OK;
}

// The direct linear transform, in a frame whose z is the mean ray. There the centre's z can be 1.
static bool fit_homography(target seen, const bore_shape *shape, homography *view) {
  bore_vec3 sum = {0};
  for (size_t i = 0; i < seen.count; i++) sum = bore_add(sum, seen.rays[i]);
  const bore_vec3 sight = bore_unit(sum), side = bore_perpendicular(sight);
  const bore_mat3 sight_from_camera = bore_mat3_from_rows(side, bore_cross(sight, side), sight);
  double normal[64] = {0}, h[8] = {0};
  for (size_t i = 0; i < seen.count; i++) {
    const bore_vec3 ray = bore_mat3_apply(sight_from_camera, seen.rays[i]);
    const bore_vec3 lever = bore_subtract(seen.points_m[i], shape->centre_m);
    const double a = bore_dot(shape->along, lever), b = bore_dot(shape->across, lever);
    const double first[8] = {ray.z * a, ray.z * b, ray.z, 0, 0, 0, -ray.x * a, -ray.x * b};
    const double second[8] = {0, 0, 0, ray.z * a, ray.z * b, ray.z, -ray.y * a, -ray.y * b};
    for (int j = 0; j < 8; j++) {
      h[j] += first[j] * ray.x + second[j] * ray.y;
      for (int k = 0; k <= j; k++) normal[8 * j + k] += first[j] * first[k] + second[j] * second[k];
    }
  }
  if (!bore_cholesky_factor(8, normal)) return false;
  bore_cholesky_solve(8, normal, h);
  const bore_mat3 camera_from_sight = bore_mat3_transpose(sight_from_camera);
  *view = (homography){bore_mat3_apply(camera_from_sight, (bore_vec3){h[0], h[3], h[6]}),
                       bore_mat3_apply(camera_from_sight, (bore_vec3){h[1], h[4], h[7]}),
                       bore_mat3_apply(camera_from_sight, (bore_vec3){h[2], h[5], 1})};
  return true;
}

// A homography needs four points with no three on a line. It lacks them if leaving out one point
// puts the rest on a line, which is when that point's leverage on a fitted plane is 1.
static bool spans_plane(target seen, const bore_shape *shape) {
  const double n = (double)seen.count;
  for (size_t i = 0; i < seen.count; i++) {
    const bore_vec3 lever = bore_subtract(seen.points_m[i], shape->centre_m);
    const double a = bore_dot(shape->along, lever) / shape->length_m;
    const double b = bore_dot(shape->across, lever) / shape->width_m;
    if (!((1 + a * a + b * b) / n < 0.999)) return false;
  }
  return shape->width_m > 1e-3 * shape->length_m;
}

bore_status bore_ippe(const bore_vec3 *points_m, const bore_vec3 *rays, size_t count,
                      bore_ippe_result *result) {
  bore_reason *reason = &result->reason;
  if (count < 4) {
    return bore_fail(reason, BORE_BAD_INPUT, "IPPE needs four points, but got %zu", count);
  }
  for (size_t i = 0; i < count; i++) {
    if (bore_is_finite(points_m[i]) && bore_is_finite(rays[i])) continue;
    return bore_fail(reason, BORE_BAD_INPUT, "point %zu or its ray is not finite; leave it out", i);
  }
  const target seen = {points_m, rays, count};
  const bore_shape shape = bore_shape_of(points_m, count);
  homography view;
  if (!spans_plane(seen, &shape) || !fit_homography(seen, &shape, &view)) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "IPPE needs four points of which no three are collinear or repeated");
  }
  if (!bore_shape_is_flat(&shape)) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "the points lie %.3g m off their plane, but IPPE needs a flat target",
                     shape.thickness_m);
  }
  const bore_mat3 plane_from_object = bore_mat3_from_rows(shape.along, shape.across, shape.normal);
  bore_pose poses[2];
  find_rotations(view, poses);
  for (int k = 0; k < 2; k++) {
    poses[k].rotation = bore_mat3_multiply(poses[k].rotation, plane_from_object);
  }
  find_translations(seen, poses);
  rank(seen, poses, result);
  if (isfinite(result->rmse_rad)) return BORE_OK;
  return bore_fail(reason, BORE_BAD_INPUT, "the rays are all the same; check the pixels");
}
