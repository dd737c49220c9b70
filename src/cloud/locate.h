// Finds the cells, or the hashes, of many points at once.
#ifndef BORE_CLOUD_LOCATE_H
#define BORE_CLOUD_LOCATE_H

#include <boresight/cloud.h>

#include "base/simd.h"
#include "cloud/grid.h"

// Adds the points from `begin` to `end` to the table. Returns how many it dropped: those that are
// no returns, or that the grid does not reach.
BORE_DECLARE_KERNEL(size_t, bore_add_to_cells,
                    (const bore_points *points, size_t begin, size_t end, const bore_grid *grid,
                     bore_cell_table *table));

// Writes a hash of each point from `begin` to `end`, which is 0 only if it is no measurement. A
// point has the same hash at twice its size.
BORE_DECLARE_KERNEL(void, bore_hash_points,
                    (const bore_points *points, size_t begin, size_t end, uint32_t *hashes));

#endif
