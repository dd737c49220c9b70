// Times a tag's pose on a table of corners: ippe CORNERS.csv CAMERA SIDE_M. Prints the seconds that
// one tag takes in closed form, and refined with its covariance.
#include <boresight/io.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "timing.h"

static double seconds_per_tag(const bore_corner_list *list, const bore_camera *camera,
                              bore_tag_size tag, bool refines) {
  const bore_vec2 *corners = (const bore_vec2 *)list->pixels;
  double least_s = INFINITY;
  for (int repeat = 0; repeat < 15; repeat++) {
    const double start_s = cpu_time_s();
    for (size_t row = 0; row < list->count; row++) {
      bore_ippe_result closed;
      bore_pose_result refined;
      if (refines) {
        bore_solve_tag(corners + 4 * row, camera, tag, 0, &refined);
      } else {
        bore_ippe_tag(corners + 4 * row, camera, tag, &closed);
      }
    }
    least_s = fmin(least_s, cpu_time_s() - start_s);
  }
  return least_s / (double)list->count;
}

int main(int count, char **arguments) {
  bore_reason reason = {"usage: ippe CORNERS.csv CAMERA SIDE_M"};
  bore_corner_list list;
  bore_camera camera;
  if (count != 4 || bore_read_camera(arguments[2], NULL, &camera, &reason) != BORE_OK ||
      bore_read_corners(arguments[1], &list, &reason) != BORE_OK) {
    fprintf(stderr, "%s\n", reason.text);
    return 1;
  }
  const double side_m = strtod(arguments[3], NULL);
  const bore_tag_size tag = {side_m, side_m};
  const double closed_s = seconds_per_tag(&list, &camera, tag, false);
  printf("%g %g\n", closed_s, seconds_per_tag(&list, &camera, tag, true));
  bore_storage_destroy(list.storage);
  return 0;
}
