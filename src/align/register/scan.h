// A cloud, made ready for registration. Poses within this folder are between the scans' own frames,
// whose origins lie amid their points.
#ifndef BORE_ALIGN_REGISTER_SCAN_H
#define BORE_ALIGN_REGISTER_SCAN_H

#include <boresight/cloud.h>

#include "cloud/surface.h"
#include "cloud/visibility.h"

enum {
  BORE_MAX_LEVELS = 3,
  BORE_LEAST_POINTS = 30,     // After thinning. Fewer make no surface.
  BORE_OUTLINE_POINTS = 4000  // Enough to show a scene's shapes, and few enough to search.
};

typedef struct {
  bore_surface surface;
  double spacing_m;  // The voxel size, or the distance between points if that is greater.
} bore_level;

// Two scans compare best when they are thinned alike.
typedef struct {
  double voxel_m;

  // At a size that was chosen from the data, centroids are smoothed (cloud/smooth.h), and rough
  // pairs count less. A size that the user gave gets the textbook method, as in other libraries.
  bool is_chosen;
} bore_thinning;

typedef struct {
  bore_level levels[BORE_MAX_LEVELS];  // The finest first; the others widen ICP's reach.
  size_t level_count;                  // 0 if there are too few points.
  bore_thinning thinning;
  size_t returns, dropped;
  double roughness;  // Of its smoothest quarter: what noise, and not shape, makes it.
  double relief;     // The share of its smooth surface that faces the way that the least does.
  double radius_m;   // Most of the points lie this near to the origin.

  bore_vec3 front;             // The point that normals face: the viewpoint, or else the origin.
  bore_visibility visibility;  // Empty if there is no viewpoint.
  bool is_viewpoint_known;     // Otherwise it is a guess.
} bore_scan;

static inline const bore_surface *bore_scan_surface(const bore_scan *scan) {
  return &scan->levels[0].surface;
}

static inline bore_vec3 bore_scan_origin(const bore_scan *scan) {
  return bore_scan_surface(scan)->tree.origin_m;
}

// Thins and indexes a cloud, whose bulk lies around `centre_m`. The scan's memory comes from
// `home`, and scratch from the work.
bool bore_scan_prepare(bore_work *work, bore_arena *home, const bore_cloud *cloud,
                       bore_vec3 centre_m, bore_thinning thinning, bore_scan *scan);

// The scan at a coarser voxel size, with normals that are fitted over `radius_m`.
bool bore_scan_coarsen(bore_work *work, const bore_scan *scan, double voxel_m, double radius_m,
                       bore_surface *surface);

#endif
