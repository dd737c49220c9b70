#include "fuse/excess.h"

#include "base/sizes.h"
#include "math/mat3.h"
#include "math/quantile.h"

enum { SAMPLE = 256, ENOUGH = 8, MOST_OTHERS = 8, TERMS = 4 };

static const double WILD_CHI_SQUARE = 60, MEDIAN_CHI_SQUARE = 2.366;
static const double OFFSET_GATE = 39;  // Chance gains this with 12 unknowns once in 10,000 times.

// A sensor's estimate, less that of the others.
typedef struct {
  bore_vec3 place_m, gap_m;
  bore_mat3 information;
  double weight;
} gap;

static double chi_square_of(const gap *one, bore_vec3 offset_m) {
  const bore_vec3 left = bore_subtract(one->gap_m, offset_m);
  return bore_dot(left, bore_mat3_apply(one->information, left));
}

// False if the others give no estimate, or the gap is an outlier's.
static bool find_gap(const bore_estimates *rows, bore_row_chains by_object, size_t row,
                     gap *found) {
  bore_position others[MOST_OTHERS];
  bool rejected[MOST_OTHERS];
  size_t count = 0;
  for (size_t i = by_object.first[rows->object_of_row[row]]; i < rows->count && count < MOST_OTHERS;
       i = by_object.next[i]) {
    if (i != row && !rows->sensors[rows->sensor_of_row[i]].is_wrong)
      others[count++] = rows->estimates[i];
  }
  const bore_position *own = &rows->estimates[row];
  if (count == 0 || bore_combine_object(own, 1, true, rejected).status != BORE_OK) return false;
  const bore_position rest = bore_combine_object(others, count, true, rejected).estimate;
  const bore_mat3 covariance = bore_mat3_add(own->covariance, 1, rest.covariance);
  *found = (gap){bore_scale(0.5, bore_add(own->position_m, rest.position_m)),
                 bore_subtract(own->position_m, rest.position_m),
                 bore_mat3_symmetric_inverse(covariance), 1 / bore_mat3_trace(covariance)};
  return chi_square_of(found, (bore_vec3){0}) < WILD_CHI_SQUARE;
}

static bore_vec3 offset_at(const bore_excess *excess, bore_vec3 place_m) {
  const bore_vec3 lever = bore_subtract(place_m, excess->centre_m);
  return bore_add(excess->offset_m, bore_mat3_apply(excess->offset_by_position, lever));
}

// Weighted least squares. The ridge leaves no slope along a direction in which the objects spread
// no further than their errors.
static void fit_offset(const gap *gaps, size_t count, bore_excess *excess) {
  double total = 0;
  for (const gap *one = gaps; one < gaps + count; one++) {
    total += one->weight;
    const double share = one->weight / total;
    excess->centre_m = bore_add(excess->centre_m,
                                bore_scale(share, bore_subtract(one->place_m, excess->centre_m)));
    excess->offset_m =
        bore_add(excess->offset_m, bore_scale(share, bore_subtract(one->gap_m, excess->offset_m)));
  }
  const double ridge = 25 * (double)count;
  bore_mat3 spread = bore_mat3_add((bore_mat3){0}, ridge, bore_mat3_identity()), cross = {0};
  for (const gap *one = gaps; one < gaps + count; one++) {
    const bore_vec3 lever = bore_subtract(one->place_m, excess->centre_m);
    spread = bore_mat3_add(spread, one->weight, bore_mat3_outer(lever, lever));
    cross = bore_mat3_add(cross, one->weight, bore_mat3_outer(one->gap_m, lever));
  }
  excess->offset_by_position = bore_mat3_multiply(cross, bore_mat3_symmetric_inverse(spread));
}

// Of the gaps about the offset, over what the covariances state.
static double variance_ratio_of(const gap *gaps, size_t count, const bore_excess *excess) {
  double chi_squares[SAMPLE];
  for (size_t i = 0; i < count; i++)
    chi_squares[i] = chi_square_of(&gaps[i], offset_at(excess, gaps[i].place_m));
  return bore_quantile(chi_squares, count, 0.5) / MEDIAN_CHI_SQUARE;
}

static bore_excess judge(const gap *gaps, size_t count) {
  const double n = (double)count;
  bore_excess excess = {0};
  fit_offset(gaps, count, &excess);
  double gain = 0, squares = 0;
  for (const gap *one = gaps; one < gaps + count; one++) {
    const bore_vec3 offset_m = offset_at(&excess, one->place_m);
    gain += chi_square_of(one, (bore_vec3){0}) - chi_square_of(one, offset_m);
    squares += bore_dot(offset_m, offset_m);
  }
  excess.usual_offset_m = sqrt(squares / n);
  double ratio = variance_ratio_of(gaps, count, &excess) * n / (n - TERMS);
  const bool has_offset = gain > OFFSET_GATE * fmax(1, ratio);
  if (!has_offset) {
    excess = (bore_excess){0};
    ratio = variance_ratio_of(gaps, count, &excess);
  }
  const bool has_scatter = ratio > exp(4 / sqrt(n));  // Three and a half sigmas of the median.
  excess.variance_ratio = has_scatter ? ratio : 1;
  excess.is_found = has_offset || has_scatter;
  return excess;
}

bore_excess bore_find_excess(const bore_estimates *rows, bore_row_chains by_object,
                             bore_row_chains by_sensor, size_t sensor) {
  const bore_sensor_verdict *verdict = &rows->sensors[sensor];
  const size_t stride = bore_divide_up(verdict->rows, SAMPLE);
  gap gaps[SAMPLE];
  size_t count = 0;
  for (size_t row = by_sensor.first[sensor], k = 0; row < rows->count && !verdict->is_wrong;
       row = by_sensor.next[row], k++) {
    if (k % stride == 0) count += find_gap(rows, by_object, row, &gaps[count]);
  }
  return count < ENOUGH ? (bore_excess){.variance_ratio = 1} : judge(gaps, count);
}

void bore_add_excess(const bore_excess *excess, bore_position *estimate) {
  const bore_vec3 offset_m = offset_at(excess, estimate->position_m);
  estimate->covariance = bore_mat3_add(bore_mat3_outer(offset_m, offset_m), excess->variance_ratio,
                                       estimate->covariance);
}
