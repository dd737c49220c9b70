// Clouds made by formula, plain and awkward, that every algorithm on clouds is tried on.
#ifndef BORE_TESTS_SPECIMENS_H
#define BORE_TESTS_SPECIMENS_H

#include "support/check.h"

enum { SPECIMEN_CAPACITY = 4500 };

// A little over three times the spacing of the larger specimens, and no distance in their lattice.
#define SPECIMEN_RADIUS_M 0.171

typedef enum {
  SPECIMEN_HILLS,
  SPECIMEN_UTM,    // Hills, 5000 km from the origin.
  SPECIMEN_WIDE,   // Patches of hills, spread over 300 m.
  SPECIMEN_WILD,   // Hills, among NaN, infinity, 1e30, (0, 0, 0) and a few strays.
  SPECIMEN_LARGE,  // Hills, with a tree of three levels that threads build together.
  SPECIMEN_LATTICE,
  SPECIMEN_COPIES,
  SPECIMEN_UPRIGHT_LINE,
  SPECIMEN_SLANTED_LINE,
  SPECIMEN_TINY,  // One point. Each later kind has one more.
  SPECIMEN_KINDS = SPECIMEN_TINY + 40,
  SPECIMEN_SMOOTH_KINDS = SPECIMEN_LATTICE,  // Those before have no ties, and true normals.
} specimen_kind;

typedef struct {
  size_t count;
  bore_vec3 points[SPECIMEN_CAPACITY], normals[SPECIMEN_CAPACITY];
} specimen;

// The result lasts until the next call.
specimen *specimen_of(specimen_kind kind);

// `count` points on a sunflower spiral over a disc, lifted onto a wavy surface.
specimen *hills(size_t count, double disc_radius_m);

// Whether the public calls use this point of a specimen.
bool is_tame(bore_vec3 point);

#define FOR_EACH_SPECIMEN(kind) for (specimen_kind kind = 0; (kind) < SPECIMEN_KINDS; (kind)++)

#endif
