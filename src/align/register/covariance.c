// The errors of neighbouring points are not independent: they share normals and voxels, and a
// sensor's distortion bends whole walls. Counting each point as new information would be far too
// sure. So this is a jackknife over regions: it asks how far the pose would move without each one.
#include "align/register/covariance.h"

#include <math.h>

#include "math/mat6.h"

enum { REGIONS = 64 };

// Adds a multiple of the square of the step that a gradient asks for.
static void add_step(const bore_mat6 *inverse, const double gradient[6], double factor,
                     bore_mat6 *covariance) {
  double step[6];
  bore_mat6_apply(inverse, gradient, step);
  bore_mat6_add_outer(covariance, factor, step);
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
  const double for_few = 1 + 8 / regions;
  // Thick, noisy sheets find new partners as they move, and resist less than their pairs claim.
  const double for_noise = fmax(roughness / 0.014, 1);
  // Noise alone makes regions disagree up to about four times. More is distortion, and that
  // reaches further than one region.
  const double for_distortion = pow(fmax(disagreement / 4, 1), 0.75);
  return for_few * for_noise * for_distortion;
}

// A region that holds most of some motion is the only sample of that motion's error, and hides it
// from the jackknife. So it counts this much more, both by its pull and as independent errors
// would.
static double doubt_of(const bore_pair_sums *region, const bore_mat6 *inverse) {
  double leverage = 0;
  for (int i = 0; i < 6; i++) {
    for (int j = 0; j < 6; j++) leverage += inverse->m[i][j] * region->information.m[i][j];
  }
  return 15 * pow(fmin(leverage, 1), 3);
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
  bore_mat6 inverse, jackknife = {0}, doubted = {0};
  if (!bore_directions_invert(directions, &curvature, &inverse)) return false;
  for (size_t i = 0; i < count; i++) {
    bore_mat6 rest = curvature, rest_inverse;
    bore_mat6_add(&rest, -0.99, &curved[i].information);  // Finite, even if it is the only one.
    if (!bore_directions_invert(directions, &rest, &rest_inverse)) return false;
    const double doubt = doubt_of(curved + i, &inverse);
    add_step(&rest_inverse, regions[i].gradient, 1 + doubt, &jackknife);
    bore_mat6_add(&doubted, doubt, &curved[i].information);
  }

  const double weight = bore_pair_sums_weight(&all);
  const double rounding_m = 3e-7 * directions->radius_m;
  const double variance = all.cost / weight + rounding_m * rounding_m;  // Of one pair.
  const double disagreement = fmax(disagreement_of(regions, count, &inverse, variance), 1);
  const bore_mat6 if_independent = bore_mat6_sandwich(&inverse, &doubted);

  *covariance = (bore_mat6){0};
  bore_mat6_add(covariance, inflation((double)count, roughness, disagreement), &jackknife);
  bore_mat6_add(covariance, disagreement * variance, &if_independent);
  bore_mat6_add(covariance, weight * rounding_m * rounding_m, &inverse);  // All pairs round alike.
  add_step(&inverse, all.gradient, 1, covariance);  // The way that ICP had still to go.
  return true;
}
