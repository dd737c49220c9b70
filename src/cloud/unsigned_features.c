#include "cloud/unsigned_features.h"

#include <math.h>

#include "cloud/fpfh.h"
#include "cloud/shot.h"

enum { BINS = 11, MIDDLE = BINS / 2 };  // Of each histogram, in both kinds.

static void reverse(float *histogram) {
  for (int bin = 0; bin < MIDDLE; bin++) {
    const float low = histogram[bin];
    histogram[bin] = histogram[BINS - 1 - bin];
    histogram[BINS - 1 - bin] = low;
  }
}

// Turning all normals over mirrors the histograms of theta and phi, so each patch is given the side
// on which it is concave. A neighbour whose normal alone is turned over has a theta near half a
// turn, and is counted as if it were not.
static void unsign_fpfh(float *row) {
  float *theta = row, *phi = row + BORE_FPFH_SIZE - BINS;
  for (int bin = 0; bin < 3; bin++) {
    const float turned_over = (theta[bin] + theta[BINS - 1 - bin]) / 2;
    theta[bin] = theta[BINS - 1 - bin] = 0;
    theta[MIDDLE - bin] += turned_over;
    theta[MIDDLE + bin] += turned_over;
  }
  float lean = 0;
  for (int bin = 0; bin < BINS; bin++) lean += (float)(bin - MIDDLE) * phi[bin];
  if (lean < 0) {
    reverse(theta);
    reverse(phi);
  }
}

// SHOT's frame does not depend on the normals, so only the sign of each cosine has to go.
static void unsign_shot(float *row) {
  for (float *histogram = row; histogram < row + BORE_SHOT_SIZE; histogram += BINS) {
    for (int bin = 0; bin < MIDDLE; bin++) {
      histogram[BINS - 1 - bin] += histogram[bin];
      histogram[bin] = 0;
    }
  }
}

bool bore_unsigned_features(bore_work *work, const bore_surface *surface, bore_features kind,
                            double radius_m, bore_descriptors *descriptors) {
  const bool is_shot = kind == BORE_FEATURES_SHOT;
  const size_t size = is_shot ? BORE_SHOT_SIZE : BORE_FPFH_SIZE, count = surface->tree.count;
  float *rows = BORE_NEW(work->arena, float, bore_tree_slots(&surface->tree) * size);
  if (!rows || !(is_shot ? bore_shot : bore_fpfh)(work, surface, radius_m, rows)) return false;
  for (size_t i = 0; i < count; i++) (is_shot ? unsign_shot : unsign_fpfh)(rows + i * size);

  // Between square roots, Euclidean distance is Hellinger's, which suits histograms.
  for (size_t i = 0; i < count * size; i++) rows[i] = sqrtf(fabsf(rows[i]));
  *descriptors = (bore_descriptors){rows, count, size};
  return true;
}
