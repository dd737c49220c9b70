// Random sample consensus (Fischler and Bolles, 1981), for any kind of model.
#ifndef BORE_SOLVE_RANSAC_H
#define BORE_SOLVE_RANSAC_H

#include <boresight/base.h>

enum { BORE_RANSAC_MAX_SAMPLE = 8 };

typedef struct {
  double merit;    // The higher the better.
  size_t inliers;  // Decides when to stop, so it is 0 for a model that may be chance.
} bore_ransac_score;

typedef struct {
  size_t count;        // Of the data.
  size_t sample_size;  // The fewest data that fix a model.
  size_t model_bytes;
  size_t max_draws;
  size_t min_models, max_models;  // Draws that `solve` turns down do not count.

  // False if the sample, whose members are distinct, cannot be right.
  bool (*solve)(void *context, const uint32_t *sample, void *model);
  bore_ransac_score (*score)(void *context, const void *model);
  // Refits a model that is the best so far to its inliers (Chum, Matas and Kittler, 2003).
  bore_ransac_score (*improve)(void *context, void *model);
  void *context;
} bore_ransac_problem;

// Draws until a sample of inliers alone has almost surely come up, the same way on every run.
// `trial` is room for one model. The merit is -INFINITY, and `best` untouched, if there was none.
bore_ransac_score bore_ransac(const bore_ransac_problem *problem, void *best, void *trial);

#endif
