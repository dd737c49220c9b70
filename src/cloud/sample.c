#include "cloud/sample.h"

#include "base/random.h"
#include "base/sizes.h"
#include "cloud/points.h"
#include "math/quantile.h"

// Takes one return from each of `most` stretches of the cloud. The search starts at a random place
// in the stretch, as a fixed stride could fall into step with a sensor's rings or rows.
size_t bore_sample_returns(const bore_points *points, size_t most, bore_vec3 *sample) {
  const size_t stretches = bore_min_size(most, points->count);
  const double stretch_length = (double)points->count / (double)bore_max_size(stretches, 1);
  bore_random random = {0};
  size_t count = 0, begin = 0;
  for (size_t stretch = 1; stretch <= stretches; stretch++) {
    const size_t end = (size_t)((double)stretch * stretch_length + 0.5);
    size_t index = begin + bore_random_index(&random, end - begin);
    for (size_t tried = begin; tried < end; tried++) {
      sample[count] = bore_point_at(points, index);
      if (bore_is_measured(sample[count])) {
        count++;
        break;
      }
      index = index + 1 < end ? index + 1 : begin;
    }
    begin = end;
  }
  return count;
}

bore_bulk bore_bulk_of(const bore_points *points) {
  enum { SAMPLES = 255 };
  bore_vec3 sample[SAMPLES];
  const size_t count = bore_sample_returns(points, SAMPLES, sample);
  if (count == 0) return (bore_bulk){0};

  double x[SAMPLES], y[SAMPLES], z[SAMPLES], distances[SAMPLES];
  for (size_t i = 0; i < count; i++) {
    x[i] = sample[i].x;
    y[i] = sample[i].y;
    z[i] = sample[i].z;
  }
  const bore_vec3 centre = {bore_quantile(x, count, 0.5), bore_quantile(y, count, 0.5),
                            bore_quantile(z, count, 0.5)};
  for (size_t i = 0; i < count; i++) distances[i] = bore_distance(sample[i], centre);
  return (bore_bulk){centre, bore_quantile(distances, count, 0.75)};
}
