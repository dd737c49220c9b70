// A flat target's two poses take the same steps, and so share a vector: a lane for each. Every CPU
// that is supported has two lanes of doubles, so this needs no kernel.
#ifndef BORE_POSE_BOTH_H
#define BORE_POSE_BOTH_H

#include <boresight/math.h>

typedef double both __attribute__((vector_size(2 * sizeof(double))));

typedef struct {
  both x, y, z;
} both3;

static inline both3 for_both(bore_vec3 v) {
  return (both3){{v.x, v.x}, {v.y, v.y}, {v.z, v.z}};
}

static inline both3 scaled(both factor, both3 v) {
  return (both3){factor * v.x, factor * v.y, factor * v.z};
}

static inline both3 sum(both3 a, both3 b) {
  return (both3){a.x + b.x, a.y + b.y, a.z + b.z};
}

static inline both dot(both3 a, both3 b) {
  return a.x * b.x + a.y * b.y + a.z * b.z;
}

static inline both3 cross(both3 a, both3 b) {
  return (both3){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static inline bore_vec3 lane(both3 v, int k) {
  return (bore_vec3){v.x[k], v.y[k], v.z[k]};
}

#endif
