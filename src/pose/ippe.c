// Infinitesimal plane-based pose estimation (Collins and Bartoli, 2014). The paper works in the
// image plane and turns the camera to the target. Here all is said with rays and projections across
// the line of sight, so no view is a special case.
#include "base/status.h"
#include "math/cholesky.h"
#include "math/pose.h"
#include "pose/both.h"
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

// The columns of their rotations.
typedef struct {
  both3 x, y, z;
} axes;

// A rectangle's points have no z.
static inline both3 turned(const axes *turn, bore_vec3 point, bool has_z) {
  const both3 by = for_both(point), flat = sum(scaled(by.x, turn->x), scaled(by.y, turn->y));
  return has_z ? sum(flat, scaled(by.z, turn->z)) : flat;
}

// The image shows the parts of the plane's two axes across the line of sight, up to scale. Their
// parts along it follow from the axes being orthonormal, up to one sign.
static inline axes find_rotations(homography view) {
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
  const double depths[2] = {shallower, deeper};  // A branch here would be a guess.
  const double x_depth = depths[xx < yy], y_depth = depths[xx >= yy];
  const both3 away = for_both(sight);
  const both scales = {scale, scale};
  const both3 x_axis = scaled(scales, sum(for_both(x), scaled((both){x_depth, -x_depth}, away)));
  const both3 y_axis = scaled(scales, sum(for_both(y), scaled((both){y_depth, -y_depth}, away)));
  return (axes){x_axis, y_axis, cross(x_axis, y_axis)};
}

// Brings the points nearest to their rays, by linear least squares.
static inline both3 find_translations(target seen, const axes *turn, bool has_z) {
  const double n = (double)seen.count;
  bore_mat3 stiffness = {{{n, 0, 0}, {0, n, 0}, {0, 0, n}}};
  both3 pull = for_both((bore_vec3){0});
#pragma GCC unroll 4
  for (size_t i = 0; i < seen.count; i++) {
    stiffness = bore_mat3_add(stiffness, -1, bore_mat3_outer(seen.rays[i], seen.rays[i]));
    const both3 ray = for_both(seen.rays[i]), point = turned(turn, seen.points_m[i], has_z);
    pull = sum(pull, sum(scaled(dot(ray, point), ray), scaled((both){-1, -1}, point)));
  }
  const bore_mat3 adjugate = bore_mat3_cofactors(stiffness);
  const double scale = 1 / bore_dot(bore_mat3_row(stiffness, 0), bore_mat3_row(adjugate, 0));
  return (both3){scale * dot(for_both(bore_mat3_row(adjugate, 0)), pull),
                 scale * dot(for_both(bore_mat3_row(adjugate, 1)), pull),
                 scale * dot(for_both(bore_mat3_row(adjugate, 2)), pull)};
}

// Inlined, a rectangle's loops unroll.
__attribute__((always_inline)) static inline void place_and_rank(target seen, const axes *turn,
                                                                 bool has_z,
                                                                 bore_ippe_result *result) {
  const both3 shift = find_translations(seen, turn, has_z);
  both squares = {0};
#pragma GCC unroll 4
  for (size_t i = 0; i < seen.count; i++) {
    const both3 point = sum(turned(turn, seen.points_m[i], has_z), shift);
    const both3 miss = cross(for_both(seen.rays[i]), point);
    squares += dot(miss, miss) / dot(point, point);
  }
  const int best = squares[1] < squares[0];
  bore_pose *const poses[2] = {&result->camera_from_object, &result->alternative};
  for (int k = 0; k < 2; k++) {
    const bore_mat3 columns =
        bore_mat3_from_rows(lane(turn->x, k), lane(turn->y, k), lane(turn->z, k));
    *poses[k != best] = (bore_pose){bore_mat3_transpose(columns), lane(shift, k)};
  }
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
  const axes turn = find_rotations(view);
  place_and_rank((target){corners_m, rays, 4}, &turn, false, result);
  return BORE_OK;
}

// The direct linear transform, in a frame whose z is the mean ray. There the centre's z can be 1.
static bool fit_homography(target seen, const bore_shape *shape, homography *view) {
  bore_vec3 total = {0};
  for (size_t i = 0; i < seen.count; i++) total = bore_add(total, seen.rays[i]);
  const bore_vec3 sight = bore_unit(total), side = bore_perpendicular(sight);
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
  const axes of_plane = find_rotations(view);
  const axes turn = {turned(&of_plane, bore_mat3_column(plane_from_object, 0), true),
                     turned(&of_plane, bore_mat3_column(plane_from_object, 1), true),
                     turned(&of_plane, bore_mat3_column(plane_from_object, 2), true)};
  place_and_rank(seen, &turn, true, result);
  if (isfinite(result->rmse_rad)) return BORE_OK;
  return bore_fail(reason, BORE_BAD_INPUT, "the rays are all the same; check the pixels");
}
