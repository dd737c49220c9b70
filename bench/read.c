// read FILE FORMAT COPY: prints the points in FILE, and the least CPU seconds to read it and to
// write it again as FORMAT.
#include <boresight/io.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "timing.h"

enum { REPEATS = 5 };

int main(int count, char **arguments) {
  if (count != 4) return EXIT_FAILURE;
  double read_s = INFINITY;
  double write_s = INFINITY;
  size_t points = 0;
  for (int repeat = 0; repeat < REPEATS; repeat++) {
    bore_cloud_data data;
    bore_write_cloud_result result = {0};
    const double start_s = cpu_time_s();
    bore_status status = bore_read_cloud(arguments[1], &data, &result.reason);
    // Binary files are viewed in place, so the time includes one pass over the points.
    points = bore_census_of(data.cloud.points).finite;
    const double middle_s = cpu_time_s();
    if (status == BORE_OK) status = bore_write_cloud(arguments[3], arguments[2], &data, &result);
    read_s = fmin(read_s, middle_s - start_s);
    write_s = fmin(write_s, cpu_time_s() - middle_s);
    bore_storage_destroy(data.storage);
    if (status != BORE_OK) {
      fprintf(stderr, "%s\n", result.reason.text);
      return EXIT_FAILURE;
    }
  }
  printf("%zu %g %g\n", points, read_s, write_s);
  return EXIT_SUCCESS;
}
