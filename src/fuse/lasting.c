#include "fuse/lasting.h"

#include <math.h>
#include <string.h>

#include "base/random.h"
#include "base/sizes.h"
#include "math/mat6.h"

enum { EFFECTS = BORE_MOST_EFFECTS, EACH = BORE_PLACEMENT_ERRORS };

// The effects in use, as whole groups of columns.
typedef struct {
  size_t first, end;
} span;

static span span_of(const bore_lasting_errors *lasting) {
  return (span){lasting->has_draws ? 0 : BORE_DRAWS,
                bore_round_up(BORE_DRAWS + EACH * lasting->placement_count, BORE_COLUMN_GROUP)};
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

// What the cause of each effect adds to each row of an update.
typedef struct {
  double rows[6][EFFECTS];
} shown_effects;

static void show_draws(bore_vec3 landmark_m, size_t rows, shown_effects *shown) {
  bore_random random = {bits_of(landmark_m)};
  for (size_t r = 0; r < rows; r++) {
    const uint64_t signs = bore_random_bits(&random);
    for (size_t k = 0; k < BORE_DRAWS; k++) shown->rows[r][k] = 2 * (int)(signs >> k & 1) - 1;
  }
}

static void show_placement(const bore_lasting_errors *lasting, const bore_update_map *update,
                           shown_effects *shown) {
  for (size_t i = 0; i < lasting->placement_count; i++) {
    if (lasting->placements[i].stream != update->stream) continue;
    for (size_t r = 0; r < update->rows; r++) {
      const double *slopes = update->others[r] + BORE_BY_PLACEMENT;
      double *own = shown->rows[r] + BORE_DRAWS + EACH * i;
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
      lasting->shown += dot(shown->rows[i], shown->rows[i], BORE_DRAWS) / BORE_DRAWS;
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

void bore_lasting_update(bore_lasting_errors *lasting, bore_simd simd, const bore_entry *entry,
                         const bore_update_map *update, const double *noise_factor) {
  const bool is_sight = bore_kind_is_sight(update->kind);
  lasting->has_draws |= is_sight;
  const span used = span_of(lasting);
  shown_effects shown;
  for (size_t r = 0; r < update->rows; r++) memset(shown.rows[r], 0, used.end * sizeof(double));
  if (is_sight) {
    show_draws(entry->seen.landmark_m, update->rows, &shown);
    const bore_columns draws = {(double *)shown.rows, EFFECTS, BORE_DRAWS};
    BORE_KERNEL(simd, bore_whiten_columns)(update->rows, noise_factor, draws);
  }
  show_placement(lasting, update, &shown);
  const bore_columns all = {(double *)shown.rows + used.first, EFFECTS, used.end - used.first};
  bore_update_correct(update, simd, bore_lasting_effects(lasting), all);
  if (is_sight)
    compare_with_last(lasting, bits_of(entry->seen.landmark_m) + entry->stream, update, &shown);
}

// Mounts may share a link, as the eyes of a stereo pair do. With each one's covariance divided by
// its share of the whole, the sum holds however their errors are related.
static void weigh_placements(const bore_lasting_errors *lasting, double *weights) {
  double sizes[BORE_MAX_STREAMS], whole = 0;
  for (size_t k = 0; k < lasting->placement_count; k++) {
    const size_t first = BORE_DRAWS + EACH * k;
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
  const span used = span_of(lasting);
  if (used.first == used.end) return;
  double weights[EFFECTS];
  // With this divisor, the inverse of the draws' covariance in six dimensions has no bias.
  const double of_draws = kept_share(lasting) / (BORE_DRAWS - 7);
  for (size_t k = used.first; k < used.end; k++) weights[k] = k < BORE_DRAWS ? of_draws : 1;
  if (lasting->placement_count > 1) weigh_placements(lasting, weights + BORE_DRAWS);
  BORE_KERNEL(simd, bore_add_spread)
  ((const double *)lasting->effects + used.first, EFFECTS, weights + used.first,
   used.end - used.first, state);
}
