// A cloud as a surface: indexed points, each with a normal.
#ifndef BORE_CLOUD_SURFACE_H
#define BORE_CLOUD_SURFACE_H

#include "cloud/tree.h"

enum { BORE_NORMAL_NEIGHBOURS = 10 };  // The fewest points that a normal is fitted to.

typedef struct bore_device_surface bore_device_surface;

typedef struct {
  bore_tree tree;
  bore_block *normals;  // Unit vectors, of either sign until they are turned.

  // How far each point's neighbours are from a flat patch: near 0 on a plane, and up to 1 in a bush
  // or along a lone scan line, where the normal means nothing.
  float *roughness;

  const bore_device_surface *on_device;  // Its twin on the GPU that built it, or NULL.
} bore_surface;

// Indexes the entries, which it reorders, and fits a normal to each point's neighbours within
// `radius_m`, or to its ten nearest where those reach further.
bool bore_surface_build(bore_work *work, bore_entries entries, double radius_m,
                        bore_surface *surface);

// The same, for a surface whose tree is built already.
bool bore_surface_fit(bore_work *work, double radius_m, bore_surface *surface);

// Turns every normal toward a point, which is measured from the surface's origin.
void bore_surface_face(const bore_surface *surface, bore_vec3 viewpoint);

// Fits the normals of a range of leaves.
BORE_DECLARE_KERNEL(void, bore_fit_normals,
                    (const bore_surface *surface, float radius_m, bore_chunk leaves));

#endif
