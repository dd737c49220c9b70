// Builds a grid: one cell from saddles, and the rest by predicting each next corner. Only the first
// cell has to stand out in the image.
#ifndef BORE_DETECT_GROW_H
#define BORE_DETECT_GROW_H

#include "detect/corner.h"
#include "detect/saddles.h"

// Starts the grid afresh with a black cell that has this saddle as a corner. `attempt` counts the
// cells that were tried, and starts at 0. False if there are no more.
bool bore_seed_grid(const bore_sight *sight, const bore_saddles *saddles, const bore_saddle *saddle,
                    int *attempt, bore_grid *grid);

void bore_grow_grid(const bore_sight *sight, const bore_saddles *saddles, bore_grid *grid);

#endif
