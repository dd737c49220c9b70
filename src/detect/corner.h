// Looks for one corner where the board's perspective expects it.
#ifndef BORE_DETECT_CORNER_H
#define BORE_DETECT_CORNER_H

#include "detect/grid.h"
#include "detect/symmetry.h"

// What every step of a detection looks through.
typedef struct {
  bore_pyramid pyramid;
  bore_simd simd;
  bore_patch *patch;

  // In a grid's units: how far a corner's edges surely run, and how far beside them nothing else
  // is printed.
  double reach, band;
} bore_sight;

bool bore_sight_create(bore_work *work, const bore_image *image, const bore_grid *grid,
                       bore_sight *sight);

// The coarsest plane in which a length of the full image still spans `least` pixels.
const bore_plane *bore_sight_plane(const bore_sight *sight, double length_px, double least);

// The coarsest plane in which the bands along the edges are still wide enough to see.
const bore_plane *bore_sight_working_plane(const bore_sight *sight, const bore_perspective *near);

// Starts from `corner->pixel`, and fills in the rest if a corner with the colours of
// `corner->place` is near. It is then placed to about a tenth of a pixel of the plane used.
bool bore_probe_corner(const bore_sight *sight, const bore_perspective *expected,
                       bore_corner *corner);

// Places such a corner as finely as the image allows, in a window of this share of the full size.
bool bore_refine_corner(const bore_sight *sight, const bore_perspective *around, double share,
                        bore_corner *corner);

#endif
