// Finds a scanner's pose from markers that it measured and that were surveyed. One pair is wrong.
// It needs only the core library:
//   cc align_points.c $(pkg-config --cflags --libs boresight)
#include <boresight/align.h>
#include <stdio.h>

enum { MARKERS = 8 };

static const double measured[MARKERS][3] = {
    {0.002, -0.001, 0.001}, {4.001, 0.002, -0.002}, {3.998, 3.001, 0.000}, {-0.001, 2.998, 0.002},
    {0.001, 0.000, 2.498},  {4.002, -0.002, 2.501}, {2.000, 1.502, 1.199}, {1.310, 2.270, 0.640},
};
static const double surveyed[MARKERS][3] = {
    {10, 20, 1},   {10, 24, 1},   {7, 24, 1},     {7, 20, 1},
    {10, 20, 3.5}, {10, 24, 3.5}, {8.5, 22, 2.2}, {7, 20, 3.5},
};

int main(void) {
  bool is_inlier[MARKERS];
  bore_align_options options = bore_align_defaults();
  options.inlier_mask = is_inlier;

  bore_align_result result;
  const bore_status status =
      bore_align(bore_points_from_doubles((const double *)measured, MARKERS),
                 bore_points_from_doubles((const double *)surveyed, MARKERS), &options, &result);
  if (status != BORE_OK) {
    fprintf(stderr, "%s: %s\n", bore_status_name(status), result.reason.text);
    return 1;
  }

  const bore_vec3 at = result.target_from_source.translation;
  printf("The scanner stands at %.2f %.2f %.2f m, give or take %.1f mm.\n", at.x, at.y, at.z,
         1e3 * result.uncertainty.position_sigma_m);
  for (int i = 0; i < MARKERS; i++) {
    if (!is_inlier[i]) printf("Marker %d does not fit.\n", i);
  }
  return 0;
}
