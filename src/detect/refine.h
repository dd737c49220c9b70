// The last step: from corners that are found to corners that can be trusted.
#ifndef BORE_DETECT_REFINE_H
#define BORE_DETECT_REFINE_H

#include "detect/corner.h"

// Fills `fine` with the corners of `rough` that lie on the board, less any that something disturbs.
bool bore_refine_grid(bore_work *work, const bore_sight *sight, const bore_grid *rough,
                      bore_placement placement, bore_grid *fine);

// A lens bends the edges, and a window sees their mean, which lies inside the bend. This is the
// corner itself, by the bends that its neighbours show.
bore_vec2 bore_unbend_corner(const bore_grid *grid, const bore_corner *corner);

#endif
