#include "fuse/lasting.h"

#include <math.h>
#include <string.h>

#include "base/random.h"
#include "base/sizes.h"
#include "math/mat6.h"

enum { EFFECTS = BORE_MOST_EFFECTS, EACH = BORE_PLACEMENT_ERRORS };
enum { OF_LANDMARKS = BORE_RANGE_EFFECTS, OF_PLACEMENTS = OF_LANDMARKS + BORE_DRAWS };

// The effects in use, as whole groups of columns.
typedef struct {
  size_t first, end;
} span;

static span span_past_beacons(const bore_lasting_errors *lasting) {
  return (span){lasting->has_draws ? OF_LANDMARKS : OF_PLACEMENTS,
                bore_round_up(OF_PLACEMENTS + EACH * lasting->placement_count, BORE_COLUMN_GROUP)};
}

static span span_of(const bore_lasting_errors *lasting) {
  const span rest = span_past_beacons(lasting);
  return lasting->has_beacons ? (span){0, rest.first == rest.end ? OF_LANDMARKS : rest.end} : rest;
}

bore_columns bore_lasting_effects(bore_lasting_errors *lasting) {
  const span used = span_of(lasting);
  return (bore_columns){(double *)lasting->effects + used.first, EFFECTS, used.end - used.first};
}

// Takes the columns of Cholesky's factor, and zeros where the covariance has no rank left.
static void find_axes(bore_mat6 rest, double axes[6][6]) {
  const bore_mat6 whole = rest;
  for (size_t k = 0; k < 6; k++) {
    const double scale = rest.m[k][k] > 1e-12 * whole.m[k][k] ? 1 / sqrt(rest.m[k][k]) : 0;
    for (size_t i = 0; i < 6; i++) axes[k][i] = scale * rest.m[k][i];
    bore_mat6_add_outer(&rest, -1, axes[k]);
  }
}

void bore_lasting_add_placement(bore_lasting_errors *lasting, size_t stream,
                                const bore_placement_doubt *doubt) {
  for (size_t i = 0; i < lasting->placement_count; i++) {
    if (lasting->placements[i].stream == stream) return;
  }
  const size_t added = lasting->placement_count++;
  lasting->placements[added].stream = stream;
  lasting->placements[added].clock_sigma_s = doubt->clock_sigma_s;
  find_axes(doubt->mount, lasting->placements[added].axes);
}

static double dot(const double *a, const double *b, size_t count) {
  double sum = 0;
  for (size_t i = 0; i < count; i++) sum += a[i] * b[i];
  return sum;
}

// Random bits that are the same at each sight of a landmark.
static uint64_t bits_of(bore_vec3 landmark_m) {
  uint64_t words[3], bits = 0;
  memcpy(words, &landmark_m, sizeof words);
  for (size_t i = 0; i < 3; i++) bits = bore_random_bits(&(bore_random){bits ^ words[i]});
  return bits;
}

uint64_t bore_landmark_key(const bore_entry *entry) {
  return bits_of(entry->seen.landmark_m) + entry->stream;
}

// What the cause of each effect adds to each row of an update.
typedef struct {
  double rows[6][EFFECTS];
} shown_effects;

static void show_draws(bore_vec3 landmark_m, size_t rows, shown_effects *shown) {
  bore_random random = {bits_of(landmark_m)};
  for (size_t r = 0; r < rows; r++) bore_add_draws(&random, 1, shown->rows[r] + OF_LANDMARKS);
}

static void show_placement(const bore_lasting_errors *lasting, const bore_update_map *update,
                           shown_effects *shown) {
  for (size_t i = 0; i < lasting->placement_count; i++) {
    if (lasting->placements[i].stream != update->stream) continue;
    for (size_t r = 0; r < update->rows; r++) {
      const double *slopes = update->others[r] + BORE_BY_PLACEMENT;
      double *own = shown->rows[r] + OF_PLACEMENTS + EACH * i;
      for (size_t k = 0; k < 6; k++) own[k] = dot(slopes, lasting->placements[i].axes[k], 6);
      own[BORE_CLOCK_SHIFT] = slopes[BORE_CLOCK_SHIFT] * lasting->placements[i].clock_sigma_s;
    }
  }
}

static void compare_with_last(bore_lasting_errors *lasting, uint64_t key,
                              const bore_update_map *update, const shown_effects *shown) {
  const size_t slot = key % BORE_ECHOES;
  for (size_t i = 0; i < 2; i++) {
    if (lasting->last[slot].key == key) {
      lasting->products += update->innovation[i] * lasting->last[slot].white[i];
      const double *draws = shown->rows[i] + OF_LANDMARKS;
      lasting->shown += dot(draws, draws, BORE_DRAWS) / BORE_DRAWS;
      lasting->pairs++;
    }
    lasting->last[slot].white[i] = (float)update->innovation[i];
  }
  lasting->landmarks += lasting->last[slot].key == 0;
  lasting->last[slot].key = key;
}

// The variance that a landmark keeps, over that of the noise. The pose takes up most of the errors
// of a few landmarks, and the draws say how much is left to show. The fewer numbers that is, the
// more it is widened, and the more the share is presumed to be 1.
static double kept_share(const bore_lasting_errors *lasting) {
  const double few = 4, most = 25;
  if (lasting->shown == 0) return 0;
  const double freedom = 2 * lasting->landmarks * lasting->shown / lasting->pairs;
  const double scarcity = few / freedom, odds = scarcity * scarcity * scarcity * scarcity;
  const double by_chance = sqrt(lasting->pairs);
  const double measured = fmax(0, lasting->products - by_chance) / lasting->shown;
  return fmin(measured * (1 + scarcity) + odds / (1 + odds), most);
}

static void clear(const bore_lasting_errors *lasting, size_t rows, shown_effects *shown) {
  const span used = span_of(lasting);
  for (size_t r = 0; r < rows; r++)
    memset(shown->rows[r] + used.first, 0, (used.end - used.first) * sizeof(double));
}

static void correct(bore_lasting_errors *lasting, bore_simd simd, const bore_update_map *update,
                    shown_effects *shown) {
  const span used = span_of(lasting);
  show_placement(lasting, update, shown);
  const bore_columns all = {(double *)shown->rows + used.first, EFFECTS, used.end - used.first};
  bore_update_correct(update, simd, bore_lasting_effects(lasting), all);
}

void bore_lasting_update(bore_lasting_errors *lasting, bore_simd simd, const bore_entry *entry,
                         const bore_update_map *update, const double *noise_factor) {
  const bool is_sight = bore_kind_is_sight(update->kind);
  lasting->has_draws |= is_sight;
  shown_effects shown;
  clear(lasting, update->rows, &shown);
  if (is_sight) {
    show_draws(entry->seen.landmark_m, update->rows, &shown);
    const bore_columns draws = {(double *)shown.rows + OF_LANDMARKS, EFFECTS, BORE_DRAWS};
    BORE_KERNEL(simd, bore_whiten_columns)(update->rows, noise_factor, draws);
  }
  correct(lasting, simd, update, &shown);
  if (is_sight) compare_with_last(lasting, bore_landmark_key(entry), update, &shown);
}

void bore_lasting_take_range(bore_lasting_errors *lasting, bore_simd simd,
                             const bore_beacon_range *range, const bore_update_map *update,
                             bore_nominal *state) {
  lasting->has_beacons = true;
  shown_effects shown;
  clear(lasting, 1, &shown);
  bore_range_biases_show(&lasting->range_biases, range, shown.rows[0]);
  correct(lasting, simd, update, &shown);
  double change[BORE_BIASES], error[BORE_ERRORS];
  if (!bore_range_biases_learn(&lasting->range_biases, range, shown.rows[0], change)) return;
  for (size_t i = 0; i < BORE_ERRORS; i++) error[i] = dot(lasting->effects[i], change, BORE_BIASES);
  *state = bore_nominal_moved(*state, error);
}

// Mounts may share a link, as the eyes of a stereo pair do. With each one's covariance divided by
// its share of the whole, the sum holds however their errors are related.
static void weigh_placements(const bore_lasting_errors *lasting, double *weights) {
  double sizes[BORE_MAX_STREAMS], whole = 0;
  for (size_t k = 0; k < lasting->placement_count; k++) {
    const size_t first = OF_PLACEMENTS + EACH * k;
    double squares = 0;
    for (size_t i = 0; i < 6; i++)
      squares += dot(lasting->effects[i] + first, lasting->effects[i] + first, EACH);
    whole += sizes[k] = sqrt(squares);
  }
  for (size_t k = 0; k < lasting->placement_count; k++) {
    for (size_t i = 0; sizes[k] > 0 && i < EACH; i++) weights[EACH * k + i] = whole / sizes[k];
  }
}

void bore_lasting_widen(const bore_lasting_errors *lasting, bore_simd simd,
                        bore_fused_state *state) {
  if (lasting->has_beacons) {
    bore_range_biases_widen(&lasting->range_biases, simd, (const double *)lasting->effects, EFFECTS,
                            state);
  }
  const span used = span_past_beacons(lasting);
  if (used.first == used.end) return;
  double weights[EFFECTS];
  const double of_draws = kept_share(lasting) / BORE_DRAWS_DIVISOR;
  for (size_t k = used.first; k < used.end; k++) weights[k] = k < OF_PLACEMENTS ? of_draws : 1;
  if (lasting->placement_count > 1) weigh_placements(lasting, weights + OF_PLACEMENTS);
  BORE_KERNEL(simd, bore_add_spread)
  ((const double *)lasting->effects + used.first, EFFECTS, weights + used.first,
   used.end - used.first, state);
}
