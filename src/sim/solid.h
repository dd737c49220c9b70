// The convex solids that scenes are made of, and where a ray meets them.
#ifndef BORE_SIM_SOLID_H
#define BORE_SIM_SOLID_H

#include <boresight/math.h>

typedef enum { BORE_SHAPE_BOX, BORE_SHAPE_CYLINDER, BORE_SHAPE_SPHERE } bore_shape;

// Centred in its own frame. Round shapes have the radius `half_size_m.x`, and a cylinder's axis is
// z. A half size may be infinite, which makes a plane of a box.
typedef struct {
  bore_shape shape;
  bore_vec3 half_size_m;
  bore_pose world_from_solid;
} bore_solid;

// The distance along a ray, given in the solid's frame, to the first surface: from outside or from
// inside. Infinite if there is none. `direction` is a unit vector.
double bore_solid_range(const bore_solid *solid, bore_vec3 origin, bore_vec3 direction);

#endif
