// A world_from_body over time: uniform cubic B-splines of position and, in cumulative form, of
// rotation (Sommer, Usenko, Schubert, Demmel and Cremers, 2020).
#ifndef BORE_MATH_SPLINE_H
#define BORE_MATH_SPLINE_H

#include <boresight/math.h>

enum { BORE_SPLINE_ORDER = 4 };  // How many knots bear on one instant.

// From a knot's predecessor to it.
typedef struct {
  bore_vec3 turn;
  bore_mat3 turn_by_knot;  // By the predecessor, it is the negative.
} bore_spline_link;

// Knot i has most weight at (i - 1) spacing_s. Knots shift and turn along the world's axes.
typedef struct {
  const bore_pose *knots;
  bore_spline_link *links;  // Room for one at each knot.
  size_t count;             // At least BORE_SPLINE_ORDER.
  double spacing_s;
} bore_spline;

typedef struct {
  bore_pose world_from_body;
  bore_vec3 velocity, acceleration;  // Along the world's axes.
  bore_vec3 rate;                    // Of turn, along the body's axes.

  // Derivatives by the knots from `first` on. The body turns along the world's axes too.
  size_t first;
  double position_by_knot[BORE_SPLINE_ORDER], acceleration_by_knot[BORE_SPLINE_ORDER];
  bore_mat3 turn_by_knot[BORE_SPLINE_ORDER], rate_by_knot[BORE_SPLINE_ORDER];
} bore_spline_point;

// Call it whenever the knots have moved.
void bore_spline_link_knots(const bore_spline *spline);

// Beyond either end, the end's own segment goes on.
void bore_spline_at(const bore_spline *spline, double time_s, bore_spline_point *point);

#endif
