#include "pose/corners.h"

#include "base/status.h"
#include "math/vec3.h"

#define ORDER "bottom left, top left, top right, bottom right"

// A corner that is nearer to the line through its neighbours than this share of the longer
// diagonal lies on it. A square gets there when it is turned 89 degrees away.
static const double LEAST_BULGE = 0.02;

static bore_status refuse_order(const double turns[4], bore_reason *reason) {
  int lefts[4], left_count = 0, right = 0;
  for (int i = 0; i < 4; i++) {
    if (turns[i] < 0) lefts[left_count++] = i;
    if (turns[i] > 0) right = i;
  }
  if (left_count == 4) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "the corners run anticlockwise, as if seen from behind or in a mirror; give "
                     "them in the order " ORDER);
  }
  if (left_count == 2) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "corners %d and %d are crossed; swap them, so that the order is " ORDER,
                     lefts[0], lefts[1]);
  }
  return bore_fail(reason, BORE_BAD_INPUT,
                   "corner %d lies inside the triangle of the other three; check its detection",
                   left_count == 1 ? lefts[0] : right);
}

bore_status bore_corner_turns(const bore_vec3 rays[4], double turns[4], bore_reason *reason) {
  for (int i = 0; i < 4; i++) {
    if (bore_is_finite(rays[i])) continue;
    return bore_fail(reason, BORE_BAD_INPUT,
                     "corner %d is not a number, or lies outside what the lens sees; all four "
                     "corners are needed",
                     i);
  }
  // The planes through the camera and each diagonal. A normal is as long as its diagonal looks.
  const bore_vec3 normals[2] = {bore_cross(rays[1], rays[3]), bore_cross(rays[2], rays[0])};
  const double squares[2] = {bore_dot(normals[0], normals[0]), bore_dot(normals[1], normals[1])};
  const double longer = squares[0] > squares[1] ? squares[0] : squares[1];
  bool turns_right = true;
  for (int i = 0; i < 4; i++) {
    turns[i] = (i < 2 ? 1 : -1) * bore_dot(normals[i % 2], rays[i]);
    turns_right &= turns[i] > 0;
    if (fabs(turns[i]) > LEAST_BULGE * longer + 1e-15) continue;
    return bore_fail(reason, BORE_BAD_INPUT,
                     "corners %d, %d and %d are collinear or repeated; the target is seen edge on, "
                     "or a corner is wrong",
                     (i + 3) % 4, i, (i + 1) % 4);
  }
  return turns_right ? BORE_OK : refuse_order(turns, reason);
}

bore_status bore_check_corners(const bore_vec3 rays[4], bore_reason *reason) {
  double turns[4];
  if (reason) reason->text[0] = '\0';
  return bore_corner_turns(rays, turns, reason);
}
