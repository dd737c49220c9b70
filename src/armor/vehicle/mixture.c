#include "armor/vehicle/mixture.h"

static const double switches_per_s = 0.15;

void bore_mixture_start(bore_mixture *mixture) {
  for (size_t m = 0; m < BORE_MOTIONS; m++) {
    bore_gaussian_copy(&mixture->models[m], &mixture->blend);
    mixture->weights[m] = 1.0 / BORE_MOTIONS;
  }
}

// A switch leads to any model alike, so what flows into each is just the blend.
void bore_mixture_predict(bore_mixture *mixture, bore_plate_type type, bore_interval interval) {
  const double switched = -expm1(-switches_per_s * interval.elapsed_s);
  const double inflow = switched / BORE_MOTIONS;
  for (bore_motion_model m = 0; m < BORE_MOTIONS; m++) {
    mixture->weights[m] = (1 - switched) * mixture->weights[m] + inflow;
    if (inflow > 0)
      bore_gaussian_absorb(&mixture->models[m], inflow / mixture->weights[m], &mixture->blend);
    bore_motion_predict(m, type, interval, &mixture->models[m]);
  }
}

// Also writes the weights that the innovations lead to.
static double reweigh(const bore_mixture *mixture, const bore_innovation innovations[BORE_MOTIONS],
                      double weights[BORE_MOTIONS]) {
  double scores[BORE_MOTIONS], best = -INFINITY, total = 0;
  for (size_t m = 0; m < BORE_MOTIONS; m++) {
    scores[m] = bore_innovation_log_density(&innovations[m]);
    best = fmax(best, scores[m]);
  }
  for (size_t m = 0; m < BORE_MOTIONS; m++) {
    weights[m] = mixture->weights[m] * exp(fmax(scores[m] - best, -50));  // None dies for good.
    total += weights[m];
  }
  for (size_t m = 0; m < BORE_MOTIONS; m++) weights[m] /= total;
  return best + log(total);
}

double bore_mixture_likelihood(const bore_mixture *mixture,
                               const bore_innovation innovations[BORE_MOTIONS]) {
  double weights[BORE_MOTIONS];
  return reweigh(mixture, innovations, weights);
}

void bore_mixture_update(bore_mixture *mixture, const bore_innovation innovations[BORE_MOTIONS]) {
  reweigh(mixture, innovations, mixture->weights);
  for (size_t m = 0; m < BORE_MOTIONS; m++)
    bore_kalman_update(&mixture->models[m], &innovations[m]);
}

void bore_mixture_blend(bore_mixture *mixture) {
  bore_gaussian_copy(&mixture->blend, &mixture->models[0]);
  double total = mixture->weights[0];
  for (size_t m = 1; m < BORE_MOTIONS; m++) {
    total += mixture->weights[m];
    bore_gaussian_absorb(&mixture->blend, mixture->weights[m] / total, &mixture->models[m]);
  }
}

bore_motion_model bore_mixture_leader(const bore_mixture *mixture) {
  bore_motion_model leader = 0;
  for (bore_motion_model m = 1; m < BORE_MOTIONS; m++) {
    if (mixture->weights[m] >= mixture->weights[leader]) leader = m;
  }
  return leader;
}
