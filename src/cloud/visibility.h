// What a sensor saw in each direction. Space in front of that is known to be empty.
#ifndef BORE_CLOUD_VISIBILITY_H
#define BORE_CLOUD_VISIBILITY_H

#include "cloud/tree.h"

// A range image of the whole sphere, unfolded as an octahedron into a square.
typedef struct {
  bore_vec3 viewpoint;  // Measured from the tree's origin.
  size_t side;          // In pixels. 0 if the cloud has no viewpoint.
  float *ranges;        // The nearest point in each pixel; infinite where there is none.
} bore_visibility;

// Pixels are about `pixel_rad` wide.
bool bore_visibility_build(bore_work *work, const bore_tree *tree, bore_vec3 viewpoint,
                           double pixel_rad, bore_visibility *visibility);

// How far a point lies in front of everything that the sensor saw around its direction. Negative
// behind that, and NaN where the sensor saw nothing.
double bore_clearance(const bore_visibility *visibility, bore_vec3 point);

#endif
