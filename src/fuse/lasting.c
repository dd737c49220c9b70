#include "fuse/lasting.h"

#include <math.h>
#include <string.h>

#include "base/random.h"
#include "base/sizes.h"
#include "math/cholesky.h"
#include "math/mat6.h"

enum { MOVING = BORE_MOVING_ERRORS, EFFECTS = BORE_MOST_EFFECTS, EACH = BORE_PLACEMENT_ERRORS };

// The effects in use, as whole groups of columns.
typedef struct {
  size_t first, end;
} span;

static span span_of(const bore_lasting_errors *lasting) {
  return (span){lasting->has_draws ? 0 : BORE_DRAWS,
                bore_round_up(BORE_DRAWS + EACH * lasting->placement_count, BORE_COLUMN_GROUP)};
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

static bool has_drawn_error(const bore_lasting_errors *lasting, const bore_entry *entry) {
  return lasting->has_draws && bore_kind_is_sight(entry->seen.kind);
}

static void show_effects(const bore_lasting_errors *lasting, const bore_entry *entry,
                         const bore_measurement *measurement, bore_shown_effects *shown) {
  const span used = span_of(lasting);
  const bool is_sight = has_drawn_error(lasting, entry);
  bore_random random = {is_sight ? bits_of(entry->seen.landmark_m) : 0};
  for (size_t r = 0; r < measurement->rows; r++) {
    const double *slopes = measurement->jacobian[r];
    double *row = shown->rows[r];
    for (size_t k = used.first; k < used.end; k++) row[k] = 0;
    const uint64_t signs = bore_random_bits(&random);
    for (size_t k = 0; is_sight && k < BORE_DRAWS; k++) row[k] = 2 * (double)(signs >> k & 1) - 1;
    for (size_t i = 0; i < lasting->placement_count; i++) {
      if (lasting->placements[i].stream != entry->stream) continue;
      double *own = row + BORE_DRAWS + EACH * i;
      for (size_t k = 0; k < 6; k++)
        own[k] = dot(slopes + BORE_ERROR_MOUNT, lasting->placements[i].axes[k], 6);
      own[6] = slopes[BORE_ERROR_CLOCK] * lasting->placements[i].clock_sigma_s;
    }
    for (size_t i = 0; i < BORE_ERRORS; i++) {
      if (slopes[i] == 0) continue;
      for (size_t k = used.first; k < used.end; k++) row[k] += slopes[i] * lasting->effects[i][k];
    }
  }
}

static void compare_with_last(bore_lasting_errors *lasting, uint64_t key,
                              const bore_innovation *innovation, const bore_shown_effects *shown) {
  double white[BORE_KALMAN_ROWS];
  memcpy(white, innovation->value, sizeof white);
  bore_cholesky_forward(innovation->rows, innovation->factor, white);
  const size_t slot = key % BORE_ECHOES;
  for (size_t i = 0; i < 2; i++) {
    if (lasting->last[slot].key == key) {
      const double sigma = innovation->factor[i * innovation->rows + i];
      lasting->products += white[i] * lasting->last[slot].white[i];
      lasting->shown +=
          dot(shown->rows[i], shown->rows[i], BORE_DRAWS) / (BORE_DRAWS * sigma * sigma);
      lasting->pairs++;
    }
    lasting->last[slot].white[i] = (float)white[i];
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

// Each error and its effect so far show in the residuals. The filter takes its usual share of that.
void bore_lasting_update(bore_lasting_errors *lasting, const bore_gaussian *errors,
                         const bore_entry *entry, const bore_measurement *measurement,
                         const bore_innovation *innovation, bore_shown_effects *shown) {
  const span used = span_of(lasting);
  if (used.first == used.end) return;
  show_effects(lasting, entry, measurement, shown);
  if (has_drawn_error(lasting, entry))
    compare_with_last(lasting, bits_of(entry->seen.landmark_m) + entry->stream, innovation, shown);

  bore_innovation unit = *innovation;
  for (size_t r = 0; r < measurement->rows; r++) {
    double gains[BORE_KALMAN_STATES];
    memset(unit.value, 0, sizeof unit.value);
    unit.value[r] = 1;
    bore_kalman_mean(errors, &unit, gains);
    for (size_t i = 0; i < BORE_ERRORS; i++) {
      for (size_t k = used.first; k < used.end; k++)
        lasting->effects[i][k] -= gains[i] * shown->rows[r][k];
    }
  }
}

void bore_lasting_carry(bore_lasting_errors *lasting, bore_simd simd,
                        const bore_transition *transition) {
  const span used = span_of(lasting);
  double *first = &lasting->effects[0][0] + used.first;
  BORE_KERNEL(simd, bore_carry_columns)(transition, first, EFFECTS, used.end - used.first, first);
}

void bore_lasting_revise(bore_lasting_errors *lasting,
                         void (*change)(const void *context, double *errors), const void *context) {
  const span used = span_of(lasting);
  for (size_t k = used.first; k < used.end; k++) {
    double errors[MOVING];
    for (size_t i = 0; i < MOVING; i++) errors[i] = lasting->effects[i][k];
    change(context, errors);
    for (size_t i = 0; i < MOVING; i++) lasting->effects[i][k] = errors[i];
  }
}

typedef struct {
  double rows[MOVING][EFFECTS];
} moved_effects;

static void add_effects(bore_fused_state *state, double factor, const moved_effects *moved,
                        span some) {
  for (size_t i = 0; i < MOVING; i++) {
    const size_t first = i < BORE_ERROR_VELOCITY ? 0 : BORE_ERROR_VELOCITY;
    for (size_t j = first; j <= i; j++) {
      const double added = factor * dot(moved->rows[i] + some.first, moved->rows[j] + some.first,
                                        some.end - some.first);
      if (first == 0) {
        state->covariance.m[j][i] = state->covariance.m[i][j] += added;
      } else {
        double(*velocity)[3] = state->velocity_covariance.m;
        velocity[j - first][i - first] = velocity[i - first][j - first] += added;
      }
    }
  }
}

// Mounts may share a link, as the eyes of a stereo pair do. With each one's covariance divided by
// its share of the whole, the sum holds however their errors are related.
static void widen_for_placements(size_t count, const moved_effects *moved,
                                 bore_fused_state *state) {
  double sizes[BORE_MAX_STREAMS], whole = 0;
  for (size_t k = 0; k < count; k++) {
    const size_t first = BORE_DRAWS + EACH * k;
    double squares = 0;
    for (size_t i = 0; i < 6; i++)
      squares += dot(moved->rows[i] + first, moved->rows[i] + first, EACH);
    whole += sizes[k] = sqrt(squares);
  }
  for (size_t k = 0; k < count; k++) {
    const size_t first = BORE_DRAWS + EACH * k;
    add_effects(state, sizes[k] > 0 ? whole / sizes[k] : 1, moved, (span){first, first + EACH});
  }
}

void bore_lasting_widen(const bore_lasting_errors *lasting, bore_simd simd,
                        const bore_transition *transition, bore_fused_state *state) {
  const span used = span_of(lasting);
  if (used.first == used.end) return;
  moved_effects moved;
  BORE_KERNEL(simd, bore_carry_columns)
  (transition, &lasting->effects[0][0] + used.first, EFFECTS, used.end - used.first,
   &moved.rows[0][0] + used.first);
  widen_for_placements(lasting->placement_count, &moved, state);

  // With this divisor, the inverse of the draws' covariance in six dimensions has no bias.
  const double factor = kept_share(lasting) / (BORE_DRAWS - 7);
  if (factor > 0) add_effects(state, factor, &moved, (span){0, BORE_DRAWS});
}
