#include "fuse/range_bias.h"

#include <math.h>

#include "base/nanoseconds.h"
#include "base/sizes.h"
#include "math/cholesky.h"

enum { BIASES = BORE_BIASES, SHARED = BORE_OWN_BIASES, RANGES_BETWEEN_REVISIONS = 16 };

// Presumed until the innovations tell, over the noise. Radio ranges scatter by some 3 cm, and an
// antenna's delay that was never calibrated adds 10 cm or more.
static const double OWN_SIGMA = 3, SHARED_SIGMA = 4, WANDER_SIGMA = 1;

// The wander has equal parts that last for these times.
static const double WANDER_S[] = {2, 8, 32}, USUAL_WANDER_S = 10;

// Fitted biases take up much of the wander's variance, so it is this many times what they leave.
static const double WANDER_OVER_SEEN = 3;

// A beacon's place errs along each axis by so many times the wander.
static const double MISPLACEMENT = 2;

// Its own, a free one, or one that it shares.
static size_t slot_of(const bore_range_biases *known, uint64_t key) {
  for (size_t i = 0; i < BORE_KNOWN_BEACONS; i++) {
    if (known->last[i].key == key || known->last[i].key == 0) return i;
  }
  return key % BORE_KNOWN_BEACONS;
}

static size_t column_of(size_t slot) {
  return slot % BORE_OWN_BIASES;
}

double bore_range_bias_m(const bore_range_biases *known, uint64_t key) {
  return known->unit_m * (known->biases[column_of(slot_of(known, key))] + known->biases[SHARED]);
}

// Each part keeps a random sign for its time. The beacons change theirs at different moments.
static void add_wander(const bore_beacon_range *range, double size, double draws[BORE_DRAWS]) {
  const size_t parts = BORE_COUNT_OF(WANDER_S);
  const double each = size / sqrt((double)parts), time_s = 1e-9 * (double)range->stamp_ns;
  bore_random of_beacon = {range->key};
  for (size_t part = 0; part < parts; part++) {
    const double phase = bore_random_between(&of_beacon, 0, 1);
    const int64_t period = (int64_t)floor(time_s / WANDER_S[part] + phase);
    bore_random of_period = {bore_random_bits(&of_beacon) + (uint64_t)period};
    bore_add_draws(&of_period, each, draws);
  }
}

static void add_misplacement(const bore_beacon_range *range, double size_m,
                             double draws[BORE_DRAWS]) {
  double slope[3];
  bore_vec3_to(range->slope, slope);
  bore_random of_beacon = {~range->key};
  for (size_t axis = 0; axis < 3; axis++) bore_add_draws(&of_beacon, size_m * slope[axis], draws);
}

void bore_range_biases_show(bore_range_biases *known, const bore_beacon_range *range,
                            double shown[BORE_RANGE_EFFECTS]) {
  if (known->ranges == 0) known->unit_m = range->noise_m;
  const double size = known->unit_m * bore_norm(range->slope);
  const size_t slot = slot_of(known, range->key);
  known->last[slot].key = range->key;
  shown[column_of(slot)] = shown[SHARED] = size;
  add_wander(range, size, shown + BIASES);
  add_misplacement(range, MISPLACEMENT * known->unit_m, shown + BIASES);
}

// What a beacon's neighbouring innovations have in common is bias or wander.
static void compare_with_last(bore_range_biases *known, const bore_beacon_range *range,
                              double innovation, const double draws[BORE_DRAWS]) {
  const size_t slot = slot_of(known, range->key);
  if (known->last[slot].innovation != 0) {
    known->pairs++;
    known->spans_s += bore_seconds_between(known->last[slot].stamp_ns, range->stamp_ns);
    known->products += innovation * known->last[slot].innovation;
    for (size_t k = 0; k < BORE_DRAWS; k++) known->shown += draws[k] * draws[k] / BORE_DRAWS;
  }
  known->last[slot].stamp_ns = range->stamp_ns;
  known->last[slot].innovation = innovation;
}

typedef struct {
  double biases[BIASES], factor[BIASES * BIASES];  // Cholesky's, of their information.
  double explained;                                // Of the innovations' squares.
  double chance;                                   // That there are biases at all.
} bias_fit;

// With each innovation counted as `worth` of an independent one.
static void fit_biases(const bore_range_biases *known, double worth, bias_fit *fit) {
  double narrowing = 1;
  for (size_t i = 0; i < BIASES; i++) {
    const double presumed = i == SHARED ? SHARED_SIGMA : OWN_SIGMA;
    for (size_t j = 0; j <= i; j++) fit->factor[i * BIASES + j] = worth * known->normal[i][j];
    fit->factor[i * BIASES + i] += 1 / (presumed * presumed);
    fit->biases[i] = worth * known->pull[i];
    narrowing *= presumed;
  }
  bore_cholesky_factor(BIASES, fit->factor);
  bore_cholesky_solve(BIASES, fit->factor, fit->biases);
  fit->explained = 0;
  for (size_t i = 0; i < BIASES; i++) {
    narrowing *= fit->factor[i * BIASES + i];
    fit->explained += fit->biases[i] * worth * known->pull[i];
  }
  fit->chance = 1 / (1 + narrowing * exp(-fit->explained / 2));
}

// Biases that the motion hardly shows would spoil well calibrated ranges, so they are taken off
// only as far as they are likely. What is left of them goes into the doubt.
static void adopt(bore_range_biases *known, const bias_fit *fit) {
  double left[BIASES], *doubt = (double *)known->root;
  for (size_t i = 0; i < BIASES; i++) {
    known->biases[i] = fit->chance * fit->biases[i];
    left[i] = fit->biases[i] - known->biases[i];
  }
  bore_cholesky_invert(BIASES, fit->factor, doubt);
  for (size_t i = 0; i < BIASES; i++) {
    for (size_t j = 0; j < BIASES; j++)
      known->root[i][j] = j <= i ? known->root[i][j] + left[i] * left[j] : 0;
  }
  bore_cholesky_factor(BIASES, doubt);
}

double bore_range_bias_variance(const bore_range_biases *known) {
  return OWN_SIGMA * OWN_SIGMA / (1 + (double)known->ranges / RANGES_BETWEEN_REVISIONS);
}

// What no biases explain is wander. The more the ranges wander, the less they are worth as evidence
// of the biases.
static void revise(bore_range_biases *known) {
  bias_fit fit;
  fit_biases(known, 1, &fit);
  const double products = fmax(0, known->products - fit.explained);
  const double by_chance = sqrt(1 + known->pairs);
  known->wander_variance = (WANDER_OVER_SEEN * products + by_chance * WANDER_SIGMA * WANDER_SIGMA) /
                           (known->shown + by_chance);
  const double repeats = products * USUAL_WANDER_S / fmax(known->spans_s, 1e-3);
  fit_biases(known, 1 / (1 + repeats), &fit);
  adopt(known, &fit);
}

bool bore_range_biases_learn(bore_range_biases *known, const bore_beacon_range *range,
                             const double shown[BORE_RANGE_EFFECTS], double change[BORE_BIASES]) {
  // At rest, the jitter of the estimate would pass for a motion that shows them.
  if (!range->travels && known->ranges > 0) return false;
  double uncorrected = range->innovation;
  for (size_t i = 0; i < BIASES; i++) uncorrected += shown[i] * known->biases[i];
  for (size_t i = 0; i < BIASES; i++) {
    known->pull[i] += shown[i] * uncorrected;
    for (size_t j = 0; j <= i; j++) known->normal[i][j] += shown[i] * shown[j];
  }
  compare_with_last(known, range, uncorrected, shown + BIASES);
  if (known->ranges++ % RANGES_BETWEEN_REVISIONS != 0) return false;
  for (size_t i = 0; i < BIASES; i++) change[i] = -known->biases[i];
  revise(known);
  for (size_t i = 0; i < BIASES; i++) change[i] += known->biases[i];
  return true;
}

void bore_range_biases_widen(const bore_range_biases *known, bore_simd simd, const double *effects,
                             size_t stride, bore_fused_state *state) {
  double weights[BORE_DRAWS], doubts[BORE_MOVING_ERRORS][BIASES] = {{0}};
  const bore_matrix_view by_bias = {effects, BORE_MOVING_ERRORS, BIASES, stride, 1};
  BORE_KERNEL(simd, bore_add_product)
  (1, &by_bias, (const double *)known->root, BIASES,
   (bore_columns){(double *)doubts, BIASES, BIASES});
  for (size_t k = 0; k < BIASES; k++) weights[k] = 1;
  BORE_KERNEL(simd, bore_add_spread)((const double *)doubts, BIASES, weights, BIASES, state);
  for (size_t k = 0; k < BORE_DRAWS; k++) weights[k] = known->wander_variance / BORE_DRAWS_DIVISOR;
  BORE_KERNEL(simd, bore_add_spread)(effects + BIASES, stride, weights, BORE_DRAWS, state);
}
