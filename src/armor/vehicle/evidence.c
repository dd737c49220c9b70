#include "armor/vehicle/evidence.h"

#include <string.h>

enum { ROWS = BORE_CORNER_ROWS, MOST_ITERATIONS = 8, MOST_STRAY_CORNERS = 2 };

static const struct {
  double stray_chi_square;     // A corner that the rest predict worse than this ...
  double stray_variance;       // ... gets this many times the variance.
  double surprise_chi_square;  // Of a whole plate. Past this the vehicle may be dodging ...
  double gate_chi_square;      // ... and past this it is another's plate.
  double suspect_chi_square;   // That gate, for a suspect.
  double linear_rad;           // A step in yaw below this needs no second linearization.
  double hold_rad;             // A linearization is kept while the yaw stays this near.
} rules = {
    .stray_chi_square = 9,
    .stray_variance = 30,
    .surprise_chi_square = 20,
    .gate_chi_square = 60,
    .suspect_chi_square = 22,
    .linear_rad = 0.03,
    .hold_rad = 0.06,
};

static bore_innovation *innovate(const bore_mixture *mixture, bore_motion_model model,
                                 bore_evidence *evidence) {
  bore_innovation *innovation = &evidence->innovations[model];
  bore_innovation_from(&mixture->models[model], &evidence->measurement, innovation);
  return innovation;
}

// Weighs the innovation, with less trust in corners that stray from the rest. Returns its
// chi-square, with what the strays would have added at the threshold.
static double discount_strays(bore_innovation *innovation, double variance_px2,
                              double variances[ROWS]) {
  for (size_t r = 0; r < ROWS; r++) variances[r] = variance_px2;
  for (size_t strays = 0; bore_innovation_weigh(innovation, variances); strays++) {
    const double total = innovation->chi_square + (double)strays * rules.stray_chi_square;
    // No corner's chi-square exceeds the whole plate's.
    if (strays == MOST_STRAY_CORNERS || innovation->chi_square < rules.stray_chi_square)
      return total;
    double chi_squares[4];
    bore_innovation_leave_pairs_out(innovation, chi_squares);
    size_t worst = 0;
    for (size_t c = 1; c < 4; c++) worst = chi_squares[c] > chi_squares[worst] ? c : worst;
    if (chi_squares[worst] < rules.stray_chi_square) return total;
    variances[2 * worst] = variances[2 * worst + 1] = rules.stray_variance * variances[2 * worst];
  }
  return INFINITY;
}

// Writes where to linearize first, and returns the step in yaw that needs no second time. While the
// yaw stays, so do the plate's angles and size: the same sight, linearized at another place, would
// pass for a new one.
static double choose_start(const bore_gaussian *state, const double *last_at, double *at) {
  memcpy(at, state->mean, sizeof state->mean);
  if (!last_at || fabs(at[BORE_STATE_YAW] - last_at[BORE_STATE_YAW]) > rules.hold_rad)
    return rules.linear_rad;
  at[BORE_STATE_YAW] = last_at[BORE_STATE_YAW];
  for (size_t s = BORE_STATE_TILTS; s < BORE_STATE_ATTITUDE; s++) at[s] = last_at[s];
  for (size_t s = BORE_STATE_BLOOM; s < BORE_STATE_SIZE; s++) at[s] = last_at[s];
  return rules.hold_rad;
}

// Linearizes where the judge's update would land. A plate's width goes with the cosine of its
// yaw, about whose top the steps swing to and fro; they are then shortened. Returns the chi-square.
static double iterate(const bore_mixture *mixture, bore_evidence *evidence) {
  const bore_gaussian *state = &mixture->models[evidence->judge];
  double *at = evidence->measurement.at, share = 1, last_step_rad = 0;
  const bool stands = evidence->judge == BORE_MOTION_STILL;
  const double linear_rad = choose_start(state, stands ? evidence->last_at : NULL, at);
  for (size_t i = 1;; i++) {
    bore_measure_plate(evidence->sighting, evidence->plate, &evidence->measurement);
    bore_innovation *innovation = innovate(mixture, evidence->judge, evidence);
    const double chi_square =
        discount_strays(innovation, evidence->variance_px2, evidence->variances);
    if (i == MOST_ITERATIONS || isinf(chi_square)) return chi_square;
    double next[BORE_KALMAN_STATES];
    bore_kalman_mean(state, innovation, next);
    const double step_rad = next[BORE_STATE_YAW] - at[BORE_STATE_YAW];
    if (fabs(step_rad) < linear_rad) return chi_square;
    if (step_rad * last_step_rad < 0) share /= 2;
    last_step_rad = step_rad;
    for (size_t s = 0; s < BORE_STATE_SIZE; s++) at[s] += share * (next[s] - at[s]);
  }
}

double bore_evidence_weigh(const bore_mixture *mixture, bore_evidence *evidence) {
  evidence->judge = bore_mixture_leader(mixture);
  double chi_square = iterate(mixture, evidence);
  if (chi_square > rules.surprise_chi_square && evidence->judge != BORE_MOTION_DODGING) {
    evidence->judge = BORE_MOTION_DODGING;
    chi_square = iterate(mixture, evidence);
  }
  const double gate = evidence->is_suspect ? rules.suspect_chi_square : rules.gate_chi_square;
  if (!(chi_square < gate)) return -INFINITY;
  for (bore_motion_model m = 0; m < BORE_MOTIONS; m++) {
    if (m == evidence->judge) continue;
    if (!bore_innovation_weigh(innovate(mixture, m, evidence), evidence->variances))
      return -INFINITY;
  }
  return bore_mixture_likelihood(mixture, evidence->innovations);
}

void bore_evidence_apply(bore_evidence *evidence, bore_mixture *mixture, bore_corner_noise *noise) {
  bore_mixture_update(mixture, evidence->innovations);
  bore_vec2 errors_px[4];
  memcpy(errors_px, evidence->measurement.residual, sizeof errors_px);
  bore_noise_learn(noise, evidence->plate,
                   evidence->innovations[bore_mixture_leader(mixture)].chi_square,
                   bore_corners_twist(errors_px));
}
