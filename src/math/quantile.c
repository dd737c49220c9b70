#include "math/quantile.h"

#include "base/random.h"
#include "base/sizes.h"

// Moves the values below `limit` to the front, without a branch to mispredict, and counts them.
static size_t partition(double *values, size_t count, double limit) {
  size_t below = 0;
  for (size_t i = 0; i < count; i++) {
    const double value = values[i];
    values[i] = values[below];
    values[below] = value;
    below += value < limit;
  }
  return below;
}

double bore_select_rank(double *values, size_t count, size_t rank) {
  bore_random random = {0};
  while (count > 1) {
    const double pivot = values[bore_random_index(&random, count)];
    size_t below = partition(values, count, pivot);
    if (rank < below) {
      count = below;
      continue;
    }
    if (below == 0) {  // The pivot is the least value, so set its equals aside.
      below = pivot < INFINITY ? partition(values, count, nextafter(pivot, INFINITY)) : count;
      if (rank < below) return pivot;
    }
    values += below;
    count -= below;
    rank -= below;
  }
  return values[0];
}

double bore_quantile(double *values, size_t count, double share) {
  return bore_select_rank(values, count, bore_min_size((size_t)(share * (double)count), count - 1));
}
