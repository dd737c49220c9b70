// Places a corner where the image is most nearly the same after a half turn. That holds for two
// straight edges under any perspective, blur and exposure.
#ifndef BORE_DETECT_SYMMETRY_H
#define BORE_DETECT_SYMMETRY_H

#include "image/pyramid.h"

enum {
  BORE_MOST_WINDOW_RADIUS = 20,
  BORE_PATCH_SIDE = 2 * BORE_MOST_WINDOW_RADIUS + 6,
  BORE_PATCH_FLOATS = (BORE_PATCH_SIDE + 2) * BORE_PATCH_SIDE,
};

// The pixels that count: an ellipse, and within it a band along each edge. Lengths are in the
// plane's pixels, measured along the normals.
typedef struct {
  bore_vec2 normals[2];  // Of the two edges. Between their positive sides the image is bright.
  float reach[2], band[2];
  int radius;  // Of a square that holds the ellipse.
} bore_window;

// Start from all zeros, and keep it between calls.
typedef struct {
  float source[BORE_PATCH_FLOATS], across[BORE_PATCH_FLOATS], shifted[BORE_PATCH_FLOATS];
  float even[BORE_PATCH_FLOATS], odd[BORE_PATCH_FLOATS];
  float x[BORE_PATCH_FLOATS], y[BORE_PATCH_FLOATS];  // From the centre.
  float weights[BORE_PATCH_FLOATS], ideal[BORE_PATCH_FLOATS];
} bore_patch;

typedef struct {
  bore_vec2 centre;
  float sigma;      // Of the centre in its worse direction, roughly.
  float asymmetry;  // What changes under the half turn, against what does not.
  float likeness;   // The correlation with an ideal corner.
  float contrast;
  bore_vec2 edges[2];  // From the centre to the window's rim. The kernel leaves these.
} bore_symmetry;

typedef struct {
  bore_vec2 start;
  double leash;          // How far it may move.
  double tolerance;      // A step this short is the last.
  double light_damping;  // Holds the change of light across the window towards none.
} bore_centre_search;

// False if it finds no centre.
BORE_DECLARE_KERNEL(bool, bore_find_centre,
                    (const bore_plane *plane, const bore_window *window, bore_centre_search search,
                     bore_patch *patch, bore_symmetry *found));

#endif
