// What a lens supplies. Include real_scalar.h or real_lanes.h first: the same text then works on
// one point or on a vector of them.
//
// Every lens divides a point's x and y by a depth of its own, which is z for a pinhole. Some then
// bend that plane with a polynomial.
#ifndef BORE_CAMERA_LENS_LENS_H
#define BORE_CAMERA_LENS_LENS_H

#include <boresight/camera.h>

#define LENS_INLINE static inline __attribute__((always_inline))

typedef struct {
  real x, y;
} real2;

typedef struct {
  real x, y, z;
} real3;

enum { MAX_DEPTH_COEFFICIENTS = 2 };

typedef struct {
  real value;
  real3 by_point;
  real by_coefficient[MAX_DEPTH_COEFFICIENTS];
} lens_depth;

typedef struct {
  real2 at, by_x, by_y;
} lens_bent;

// The coefficients of a bend: those of the camera that the depth leaves.
typedef struct {
  const double *k;
  size_t count;
} lens_terms;

typedef struct {
  lens_bent (*apply)(lens_terms terms, real2 flat);
  real2 (*undo)(lens_terms terms, real2 bent, double max_radius, double tolerance);
  void (*by_terms)(lens_terms terms, real2 flat, real2 *derivatives);
  // The least that any short line at this radius is stretched by. Where that stays above zero
  // all over a disc, no two points of the disc meet.
  real (*least_stretch)(lens_terms terms, real radius);
} lens_bend;

typedef struct {
  const char *name;
  const char *coefficients;          // For a person.
  unsigned counts;                   // Bit n is set if it takes n coefficients.
  size_t depth_count;                // How many of them, from the first, belong to the depth.
  bool (*accepts)(const double *k);  // NULL if any finite values will do.
  lens_depth (*depth)(const double *k, real3 point);
  real (*lift)(const double *k, real radius2);  // The z that gives a depth of 1 at x^2 + y^2.
  const lens_bend *bend;                        // Or NULL.
} lens_model;

LENS_INLINE real squared_length(real2 v) {
  return v.x * v.x + v.y * v.y;
}

LENS_INLINE real2 select2(real_mask mask, real2 then, real2 otherwise) {
  return (real2){real_select(mask, then.x, otherwise.x), real_select(mask, then.y, otherwise.y)};
}

// A bend along the radius, by a factor that has this slope by the squared radius.
LENS_INLINE lens_bent bend_radially(real2 flat, real factor, real slope) {
  const real cross = 2 * slope * flat.x * flat.y;
  return (lens_bent){.at = {factor * flat.x, factor * flat.y},
                     .by_x = {factor + 2 * slope * flat.x * flat.x, cross},
                     .by_y = {cross, factor + 2 * slope * flat.y * flat.y}};
}

// Undoes a bend by Newton's method, from the centre, where every bend is the identity. A step that
// leaves the valid disc or brings no gain is halved. NaN unless it ends within the tolerance.
LENS_INLINE real2 undo_bend(lens_bent (*apply)(lens_terms, real2), lens_terms terms, real2 goal,
                            double max_radius, double tolerance) {
  enum { MAX_STEPS = 60 };
  real2 best = {real_of(0), real_of(0)};
  real2 step = goal;
  real best_miss2 = squared_length(goal);
  for (int i = 0; i < MAX_STEPS; i++) {
    const real2 trial = {best.x + step.x, best.y + step.y};
    const lens_bent bent = apply(terms, trial);
    const real2 miss = {goal.x - bent.at.x, goal.y - bent.at.y};
    const real_mask is_inside = squared_length(trial) < max_radius * max_radius;
    const real_mask is_nearer = squared_length(miss) < best_miss2;
    const real_mask gains = is_inside & is_nearer;
    best = select2(gains, trial, best);
    best_miss2 = real_select(gains, squared_length(miss), best_miss2);
    if (!real_any(best_miss2 > tolerance * tolerance)) break;

    const real inverse = 1 / (bent.by_x.x * bent.by_y.y - bent.by_y.x * bent.by_x.y);
    const real2 newton = {(bent.by_y.y * miss.x - bent.by_y.x * miss.y) * inverse,
                          (bent.by_x.x * miss.y - bent.by_x.y * miss.x) * inverse};
    step = select2(gains, newton, (real2){0.5 * step.x, 0.5 * step.y});
  }
  return select2(best_miss2 <= tolerance * tolerance, best, (real2){real_of(NAN), real_of(NAN)});
}

#endif
