// The three depths meet three quadrics, one for each side of the triangle. Two combinations of
// those are cones, and some blend of the cones is a pair of planes. That leaves a cubic and two
// quadratics (Persson and Nordberg, 2018; Ding, Yang, Larsson, Olsson and Astrom, 2023).
#include "pose/p3p.h"

#include "math/pose.h"

// Side i lies opposite to point i.
typedef struct {
  const bore_vec3 *rays;
  double squares[3];  // Of the sides.
  bore_mat3 frame;    // Its rows are the triangle's own axes.
  bore_vec3 first_point;
} triangle;

// The real root of x^3 + b x^2 + c x + d that lies furthest from the others. From beyond it,
// Newton's method cannot overshoot.
static double outer_root(double b, double c, double d) {
  const double inflection = -b / 3;
  const double slope = c + b * inflection;
  const double value = d + inflection * (c + inflection * (b + inflection));
  const double height = fabs(value);
  const double discriminant = height * height / 4 + slope * slope * slope / 27;
  double reach;
  if (discriminant > 0) {
    const double cube_root = cbrt(height / 2 + sqrt(discriminant));
    reach = cube_root - slope / (3 * cube_root);
  } else {
    reach = 2 * sqrt(-slope / 3);
    for (int i = 0; i < 4 && reach > 0; i++) {
      reach -= (reach * (reach * reach + slope) - height) / (3 * reach * reach + slope);
    }
  }
  const double root = inflection - copysign(reach, value);
  const double derivative = c + root * (2 * b + 3 * root);
  return derivative > 0 ? root - (d + root * (c + root * (b + root))) / derivative : root;
}

// Blends two cones into a singular one. Also chooses the cone that differs more from the blend.
static bore_mat3 singular_blend(const bore_mat3 cones[2], bore_mat3 *other) {
  const bore_mat3 cofactors[2] = {bore_mat3_cofactors(cones[0]), bore_mat3_cofactors(cones[1])};
  const double determinants[2] = {
      bore_dot(bore_mat3_row(cones[0], 0), bore_mat3_row(cofactors[0], 0)),
      bore_dot(bore_mat3_row(cones[1], 0), bore_mat3_row(cofactors[1], 0))};
  const int added = fabs(determinants[1]) > fabs(determinants[0]), base = 1 - added;
  double share = 0;
  if (determinants[added] != 0) {
    const double scale = 1 / determinants[added];
    share = outer_root(scale * bore_mat3_dot(cofactors[added], cones[base]),
                       scale * bore_mat3_dot(cofactors[base], cones[added]),
                       scale * determinants[base]);
  }
  *other = cones[fabs(share) < 1 ? added : base];
  return bore_mat3_add(cones[base], share, cones[added]);
}

// A pair of planes with normals l and m is l m' + m l'. Its cofactors give l x m, which is the line
// that they share, and adding that as a cross product leaves l m'. False if they are not real.
static bool split_planes(bore_mat3 pair, bore_vec3 normals[2], bore_vec3 *shared) {
  const bore_mat3 cofactors = bore_mat3_cofactors(pair);
  int row = 0, column = 0;
  for (int i = 1; i < 3; i++) row = cofactors.m[i][i] < cofactors.m[row][row] ? i : row;
  if (!(cofactors.m[row][row] < 0)) return false;
  *shared = bore_scale(1 / sqrt(-cofactors.m[row][row]), bore_mat3_row(cofactors, row));

  const bore_mat3 product = bore_mat3_add(pair, 1, bore_mat3_cross(*shared));
  double largest = 0;
  for (int i = 0; i < 9; i++) {
    const double size = fabs(product.m[i / 3][i % 3]);
    row = size > largest ? i / 3 : row;
    column = size > largest ? i % 3 : column;
    largest = size > largest ? size : largest;
  }
  normals[0] = bore_mat3_row(product, row);
  normals[1] = bore_mat3_column(product, column);
  return true;
}

// The two directions in the plane of a and b that lie on the cone. False if there are none.
static bool meet_cone(const bore_mat3 *cone, bore_vec3 a, bore_vec3 b, bore_vec3 directions[2]) {
  const bore_vec3 cone_a = bore_mat3_apply(*cone, a);
  const double aa = bore_dot(a, cone_a), ab = bore_dot(b, cone_a);
  const double bb = bore_dot(b, bore_mat3_apply(*cone, b));
  const double discriminant = ab * ab - aa * bb;
  if (!(discriminant > -1e-10 * ab * ab)) return false;  // Rounding may part a double root.
  const double pivot = -ab - copysign(sqrt(fabs(discriminant)), ab);
  directions[0] = bore_add(bore_scale(pivot, a), bore_scale(aa, b));
  directions[1] = bore_add(bore_scale(bb, a), bore_scale(pivot, b));
  return true;
}

static inline void place(const bore_vec3 rays[3], const double depths[3], bore_vec3 sides[3]) {
  for (int i = 0; i < 3; i++) {
    const int from = (i + 1) % 3, to = (i + 2) % 3;
    sides[i] =
        bore_subtract(bore_scale(depths[to], rays[to]), bore_scale(depths[from], rays[from]));
  }
}

// Scales the depths to the triangle's size, and takes Newton steps until its sides are right.
static bool fit_depths(const triangle *seen, double depths[3], bore_vec3 sides[3]) {
  const double perimeter = seen->squares[0] + seen->squares[1] + seen->squares[2];
  place(seen->rays, depths, sides);
  const double unscaled =
      bore_dot(sides[0], sides[0]) + bore_dot(sides[1], sides[1]) + bore_dot(sides[2], sides[2]);
  const double scale = copysign(sqrt(perimeter / unscaled), depths[0]);
  for (int i = 0; i < 3; i++) depths[i] *= scale;

  for (int steps = 0;; steps++) {
    place(seen->rays, depths, sides);
    double misses[3];
    for (int i = 0; i < 3; i++) misses[i] = bore_dot(sides[i], sides[i]) - seen->squares[i];
    const double miss = fabs(misses[0]) + fabs(misses[1]) + fabs(misses[2]);
    if (miss < 1e-11 * perimeter) return true;
    if (steps == 4) return miss < 1e-6 * perimeter;
    bore_mat3 by_depths = {0};
    for (int i = 0; i < 3; i++) {
      const int from = (i + 1) % 3, to = (i + 2) % 3;
      by_depths.m[from][i] = -2 * bore_dot(sides[i], seen->rays[from]);
      by_depths.m[to][i] = 2 * bore_dot(sides[i], seen->rays[to]);
    }
    const bore_mat3 adjugate = bore_mat3_cofactors(by_depths);
    const double determinant = bore_mat3_determinant(by_depths);
    for (int i = 0; i < 3; i++) {
      depths[i] -= bore_dot(bore_mat3_row(adjugate, i), bore_vec3_from(misses)) / determinant;
    }
  }
}

// Orthonormal rows: along a side, across it, and along the normal.
static inline bore_mat3 frame_of(bore_vec3 side, bore_vec3 normal) {
  const bore_vec3 along = bore_unit(side), up = bore_unit(normal);
  return bore_mat3_from_rows(along, bore_cross(up, along), up);
}

// The pose that takes one frame to another, and the object's point to the camera's.
static inline bore_pose pose_between(bore_mat3 object_frame, bore_vec3 object_point,
                                     bore_mat3 camera_frame, bore_vec3 camera_point) {
  const bore_mat3 rotation = bore_mat3_multiply(bore_mat3_transpose(camera_frame), object_frame);
  return (bore_pose){rotation,
                     bore_subtract(camera_point, bore_mat3_apply(rotation, object_point))};
}

static bool pose_along(const triangle *seen, bore_vec3 direction, bore_pose *pose) {
  if (!((direction.x * direction.y > 0) & (direction.x * direction.z > 0))) return false;
  double depths[3] = {direction.x, direction.y, direction.z};
  bore_vec3 sides[3];
  if (!fit_depths(seen, depths, sides)) return false;
  *pose = pose_between(seen->frame, seen->first_point,
                       frame_of(sides[2], bore_cross(sides[1], sides[2])),
                       bore_scale(depths[0], seen->rays[0]));
  return depths[0] > 0 && depths[1] > 0 && depths[2] > 0 && bore_is_finite(pose->translation);
}

size_t bore_p3p(const bore_vec3 points_m[3], const bore_vec3 rays[3], bore_pose poses[4]) {
  triangle seen = {.rays = rays, .first_point = points_m[0]};
  bore_vec3 sides[3];
  double cosines[3];
  for (int i = 0; i < 3; i++) {
    sides[i] = bore_subtract(points_m[(i + 2) % 3], points_m[(i + 1) % 3]);
    seen.squares[i] = bore_dot(sides[i], sides[i]);
    cosines[i] = bore_dot(rays[(i + 1) % 3], rays[(i + 2) % 3]);
  }
  const bore_vec3 normal = bore_cross(sides[1], sides[2]);
  if (!(bore_dot(normal, normal) > 1e-12 * seen.squares[1] * seen.squares[2])) return 0;
  seen.frame = frame_of(sides[2], normal);

  // The quadrics of sides 2 and 1, each less as much of side 0's as cancels its constant.
  const double a = seen.squares[2] / seen.squares[0], b = seen.squares[1] / seen.squares[0];
  const bore_mat3 cones[2] = {
      {{{1, -cosines[2], 0}, {-cosines[2], 1 - a, a * cosines[0]}, {0, a * cosines[0], -a}}},
      {{{1, 0, -cosines[1]}, {0, -b, b * cosines[0]}, {-cosines[1], b * cosines[0], 1 - b}}}};
  bore_mat3 cone;
  bore_vec3 normals[2], shared, directions[2];
  if (!split_planes(singular_blend(cones, &cone), normals, &shared)) return 0;
  size_t count = 0;
  for (int plane = 0; plane < 2; plane++) {
    if (!meet_cone(&cone, shared, bore_cross(normals[plane], shared), directions)) continue;
    count += pose_along(&seen, directions[0], &poses[count]);
    count += pose_along(&seen, directions[1], &poses[count]);
  }
  return count;
}

// The middle ray divides the line in a known ratio, which by the law of sines gives the ratio of
// the depths of its ends.
static bool pose_of_line(const bore_vec3 points_m[3], const bore_vec3 rays[3], bore_pose *pose) {
  const bore_vec3 line = bore_subtract(points_m[2], points_m[0]);
  const bore_vec3 to_middle = bore_subtract(points_m[1], points_m[0]);
  const double length_m = bore_norm(line), middle_m = bore_norm(to_middle);
  const double last_m = bore_distance(points_m[1], points_m[2]);
  const double longest_m = fmax(length_m, fmax(middle_m, last_m));
  if (!(bore_norm(bore_cross(line, to_middle)) < 0.05 * longest_m * longest_m)) return false;

  const bore_vec3 first = bore_scale(middle_m * bore_norm(bore_cross(rays[1], rays[2])), rays[0]);
  const bore_vec3 last = bore_scale(last_m * bore_norm(bore_cross(rays[0], rays[1])), rays[2]);
  const bore_vec3 seen_line = bore_subtract(last, first);
  *pose = pose_between(frame_of(line, bore_perpendicular(line)), points_m[0],
                       frame_of(seen_line, bore_perpendicular(seen_line)),
                       bore_scale(length_m / bore_norm(seen_line), first));
  return bore_is_finite(pose->translation);
}

size_t bore_poses_of_triple(const bore_vec3 points_m[3], const bore_vec3 rays[3],
                            bore_pose poses[4]) {
  const size_t count = bore_p3p(points_m, rays, poses);
  return count ? count : pose_of_line(points_m, rays, poses);
}
