// The steps that a GPU can take over. The host keeps a copy of each surface, for the search and the
// verdict. A step that fails says why in its work, as base/work.h describes.
#ifndef BORE_ALIGN_DEVICE_H
#define BORE_ALIGN_DEVICE_H

#include "align/fit.h"
#include "align/register/pairing.h"
#include "cloud/voxel.h"

enum { BORE_DEVICE_MAX_PARTS = 64 };  // Of a sum over a pairing.

struct bore_device {
  // As bore_voxelize(), but the centroids stay on the GPU. The second thins a surface that is
  // there.
  bool (*voxelize)(bore_work *work, const bore_points *points, bore_grid grid, bore_voxels *voxels);
  bool (*voxelize_surface)(bore_work *work, const bore_surface *surface, bore_grid grid,
                           bore_voxels *voxels);

  // Builds a surface's tree from such centroids; so far the host gets only the leaves' boxes. All
  // of the surface, on both sides, lives as long as `home` holds it.
  bool (*build_tree)(bore_work *work, bore_arena *home, bore_entries entries,
                     bore_surface *surface);

  // Smooths that surface over `smoothing_m`, unless that is 0, fits its normals, and copies it to
  // the host.
  bool (*fit_surface)(bore_work *work, float smoothing_m, bore_surface *surface);

  // Sets `on_device`. The pairs stay there, and only sums come back: one for each `grain` blocks,
  // all zero after a failure.
  bool (*start_pairs)(bore_work *work, bore_pairing *pairing);
  void (*find_partners)(const bore_pairing *pairing, bore_pose target_from_source, float reach_m,
                        size_t grain, bore_pair_spread *spreads);
  void (*sum_pairs)(const bore_pairing *pairing, bore_pose target_from_source, float scale_m,
                    size_t grain, bore_pair_sums *sums);
  bool (*fetch_pairs)(const bore_pairing *pairing);

  // The moments of each `grain` pairs, of which there is no subset.
  bool (*sum_moments)(bore_work *work, const bore_pairs *pairs, size_t grain, bore_moments *parts);

  void *memory;  // The GPU's pool.
};

#endif
