#include "armor/vehicle/noise.h"

#include <math.h>

static const struct {
  double gain;        // The share of each sighting.
  double head_start;  // The sightings that the first guess is worth.
  // The filter takes errors to be independent. Those that last tell it less, so it is given a
  // multiple of their variance: this one, and more in proportion to their correlation.
  double margin, margin_by_memory;
  double least_sigma_px;
} rules = {
    .gain = 0.03, .head_start = 8, .margin = 1.1, .margin_by_memory = 3, .least_sigma_px = 0.3};

static const struct {
  double gain, first_sigma_s, least_sigma_s, most_sigma_s;
} stamps = {.gain = 0.02, .first_sigma_s = 1e-3, .least_sigma_s = 5e-5, .most_sigma_s = 5e-3};

bore_corner_noise bore_noise_start(double variance_px2) {
  return (bore_corner_noise){.variance_px2 = rules.margin * variance_px2};
}

void bore_noise_learn(bore_corner_noise *noise, size_t plate, double chi_square,
                      bore_vec2 twist_px) {
  // The cosine between two twists is about their correlation, and no stray corner can sway it.
  const bore_vec2 last = noise->twists_px[plate];
  const double lengths = sqrt((last.x * last.x + last.y * last.y) *
                              (twist_px.x * twist_px.x + twist_px.y * twist_px.y));
  if (lengths > 0) {
    const double cosine = (last.x * twist_px.x + last.y * twist_px.y) / lengths;
    noise->memory += rules.gain * (cosine - noise->memory);
  }
  noise->twists_px[plate] = twist_px;

  const double margin = rules.margin + rules.margin_by_memory * fmax(noise->memory, 0);
  noise->sightings++;
  const double gain = fmax(rules.gain, 1 / (noise->sightings + rules.head_start));
  noise->variance_px2 = fmax(noise->variance_px2 * (1 + gain * (margin * chi_square / 8 - 1)),
                             rules.least_sigma_px * rules.least_sigma_px);
}

bore_stamp_jitter bore_jitter_start(void) {
  return (bore_stamp_jitter){.variance_s2 = stamps.first_sigma_s * stamps.first_sigma_s};
}

// A step of Fisher's scoring. A frame that says nothing, as of a standing vehicle, changes nothing.
void bore_jitter_learn(bore_stamp_jitter *jitter, double error_s, double left_s2) {
  const double explained = 1 - left_s2 / jitter->variance_s2;
  const double surplus = error_s * error_s / jitter->variance_s2 - explained;
  jitter->information += explained * explained - stamps.gain * jitter->information;
  const double step = surplus / (jitter->information + 1);
  const double variance_s2 = jitter->variance_s2 * (1 + fmin(fmax(step, -0.5), 1));
  jitter->variance_s2 = fmin(fmax(variance_s2, stamps.least_sigma_s * stamps.least_sigma_s),
                             stamps.most_sigma_s * stamps.most_sigma_s);
}
