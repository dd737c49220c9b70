// The errors of neighbouring points are not independent: they share normals and voxels, and a
// sensor's distortion bends whole walls. Counting each point as new information would be far too
// sure. So this is a jackknife over regions: it asks how far the pose would move without each one.
#include "align/register/covariance.h"

#include "math/mat6.h"

enum { REGIONS = 32 };

// Adds the square of the step that the gradient asks for, given this information.
static bool add_step(const bore_directions *directions, const bore_mat6 *information,
                     const double gradient[6], bore_mat6 *covariance) {
  bore_mat6 inverse;
  if (!bore_directions_invert(directions, information, &inverse)) return false;
  double step[6];
  bore_mat6_apply(&inverse, gradient, step);
  bore_mat6_add_outer(covariance, 1, step);
  return true;
}

bool bore_registration_covariance(const bore_work *work, const bore_pairing *pairing,
                                  bore_pose target_from_source, double scale_m,
                                  const bore_directions *directions, bore_mat6 *covariance) {
  bore_pair_sums regions[256];
  const size_t count =
      bore_pairing_sum_regions(work, pairing, target_from_source, scale_m, REGIONS, regions);
  const bore_pair_sums all = bore_pair_sums_total(regions, count);

  bore_mat6 jackknife = {0}, inverse;
  if (!bore_directions_invert(directions, &all.information, &inverse)) return false;
  for (const bore_pair_sums *region = regions; region < regions + count; region++) {
    bore_mat6 rest = all.information;
    bore_mat6_add(&rest, -0.99, &region->information);  // Finite, even if it is the only one.
    if (!add_step(directions, &rest, region->gradient, &jackknife)) return false;
  }
  *covariance = (bore_mat6){0};
  bore_mat6_add(covariance, 1.4, &jackknife);
  bore_mat6_add(covariance, 1 * all.cost / (double)pairing->count, &inverse);
  return add_step(directions, &all.information, all.gradient, covariance);
}
