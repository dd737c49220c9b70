// The errors of neighbouring points are not independent: they share normals and voxels, and a
// sensor's distortion bends whole walls. Counting each point as new information would be far too
// sure. So this is a jackknife over regions: it asks how far the pose would move without each one.
#include "align/register/covariance.h"

#include <math.h>

#include "math/mat6.h"

enum { REGIONS = 64 };

// Adds the square of the step that a gradient asks for.
static void add_step(const bore_mat6 *inverse, const double gradient[6], bore_mat6 *covariance) {
  double step[6];
  bore_mat6_apply(inverse, gradient, step);
  bore_mat6_add_outer(covariance, 1, step);
}

// How much harder the regions pull against each other than independent errors would make them.
static double disagreement_of(const bore_pair_sums *regions, size_t count, const bore_mat6 *inverse,
                              double variance) {
  double sum = 0;
  for (const bore_pair_sums *region = regions; region < regions + count; region++) {
    double step[6];
    bore_mat6_apply(inverse, region->gradient, step);
    for (int i = 0; i < 6; i++) sum += step[i] * region->gradient[i];
  }
  return sum / (6 * variance);
}

// What the jackknife cannot see. The constants come from simulation, and the last factor was
// checked by closing loops of real scans.
static double inflation(double regions, double roughness, double disagreement) {
  // A covariance from few samples has wider 95% regions than a known one (Hotelling).
  const double for_few = 1 + 12 / regions;
  // Thick, noisy sheets find new partners as they move, and resist less than their pairs claim.
  const double for_noise = fmax(roughness / 0.014, 1);
  // Noise alone makes regions disagree up to about three times. More is distortion, and that
  // reaches further than one region.
  const double for_distortion = sqrt(fmax(disagreement / 3, 1));
  return for_few * for_noise * for_distortion;
}

bool bore_registration_covariance(const bore_work *work, const bore_pairing *pairing,
                                  bore_pose target_from_source, double scale_m, double roughness,
                                  const bore_directions *directions, bore_mat6 *covariance) {
  bore_pair_sums regions[REGIONS];
  const size_t count =
      bore_pairing_sum_regions(work, pairing, target_from_source, scale_m, REGIONS, regions);
  const bore_pair_sums all = bore_pair_sums_total(regions, count);
  bore_mat6 inverse, jackknife = {0};
  if (!bore_directions_invert(directions, &all.information, &inverse)) return false;
  for (const bore_pair_sums *region = regions; region < regions + count; region++) {
    bore_mat6 rest = all.information, rest_inverse;
    bore_mat6_add(&rest, -0.99, &region->information);  // Finite, even if it is the only one.
    if (!bore_directions_invert(directions, &rest, &rest_inverse)) return false;
    add_step(&rest_inverse, region->gradient, &jackknife);
  }

  // The variance of one pair, and at least that of single precision.
  const double weight = bore_pair_sums_weight(&all);
  const double rounding_m = 1e-6 * directions->radius_m;
  const double variance = all.cost / weight + weight * rounding_m * rounding_m;
  // The loss curves less than its weights say, by 4 variance / scale^2 to first order.
  const double for_loss = 1 + 8 * variance / (scale_m * scale_m);
  const double factor = for_loss * inflation((double)count, roughness,
                                             disagreement_of(regions, count, &inverse, variance));

  // Independent errors stand in where there are too few regions, and the last term is the way that
  // ICP had still to go.
  *covariance = (bore_mat6){0};
  bore_mat6_add(covariance, factor, &jackknife);
  bore_mat6_add(covariance, 6 * variance / (double)count, &inverse);
  add_step(&inverse, all.gradient, covariance);
  return true;
}
