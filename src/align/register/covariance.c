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
  const double for_few = bore_few_residuals_factor(regions);
  // Thick, noisy sheets find new partners as they move, and resist less than their pairs claim.
  const double for_noise = fmax(roughness / 0.014, 1);
  // Noise alone makes regions disagree up to about four times. More is distortion, and that
  // reaches further than one region.
  const double for_distortion = pow(fmax(disagreement / 4, 1), 0.75);
  return for_few * for_noise * for_distortion;
}

// A region that holds much of some motion is one sample of that motion's error, and may pull little
// by chance. So each also counts as independent errors of unit variance would, by its leverage.
static bore_mat6 allowance_for_leverage(const bore_pair_sums *regions, size_t count,
                                        const bore_mat6 *inverse) {
  bore_mat6 weighted = {0};
  for (const bore_pair_sums *region = regions; region < regions + count; region++) {
    double leverage = 0;
    for (int i = 0; i < 6; i++) {
      for (int j = 0; j < 6; j++) leverage += inverse->m[i][j] * region->information.m[i][j];
    }
    bore_mat6_add(&weighted, leverage, &region->information);
  }
  return bore_mat6_sandwich(inverse, &weighted);
}

bool bore_registration_covariance(const bore_work *work, const bore_pairing *pairing,
                                  bore_pose target_from_source, double scale_m, double roughness,
                                  const bore_directions *directions, bore_mat6 *covariance) {
  // The loss curves less than its weights say: about as the weights of half its scale do.
  bore_pair_sums regions[REGIONS], curved[REGIONS];
  const size_t count =
      bore_pairing_sum_regions(work, pairing, target_from_source, scale_m, REGIONS, regions);
  bore_pairing_sum_regions(work, pairing, target_from_source, scale_m / 2, REGIONS, curved);
  const bore_pair_sums all = bore_pair_sums_total(regions, count);
  const bore_mat6 curvature = bore_pair_sums_total(curved, count).information;
  bore_mat6 inverse, jackknife = {0};
  if (!bore_directions_invert(directions, &curvature, &inverse)) return false;
  for (size_t i = 0; i < count; i++) {
    bore_mat6 rest = curvature, rest_inverse;
    bore_mat6_add(&rest, -0.99, &curved[i].information);  // Finite, even if it is the only one.
    if (!bore_directions_invert(directions, &rest, &rest_inverse)) return false;
    add_step(&rest_inverse, regions[i].gradient, &jackknife);
  }

  const double weight = bore_pair_sums_weight(&all);
  const double rounding_m = 3e-7 * directions->radius_m;
  const double variance = all.cost / weight + rounding_m * rounding_m;  // Of one pair.
  const double disagreement = fmax(disagreement_of(regions, count, &inverse, variance), 1);
  const bore_mat6 allowance = allowance_for_leverage(curved, count, &inverse);

  *covariance = (bore_mat6){0};
  bore_mat6_add(covariance, inflation((double)count, roughness, disagreement), &jackknife);
  bore_mat6_add(covariance, 0.7 * disagreement * variance, &allowance);
  bore_mat6_add(covariance, weight * rounding_m * rounding_m, &inverse);  // All pairs round alike.
  add_step(&inverse, all.gradient, covariance);  // The way that ICP had still to go.
  return true;
}
