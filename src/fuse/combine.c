#include <boresight/combine.h>

#include "base/status.h"
#include "base/work.h"
#include "fuse/excess.h"
#include "math/mat3.h"

enum { MAX_STEPS = 200, ENOUGH_OBJECTS = 8 };

static const double GATE = 21.1;  // Chance passes this chi-square once in 10,000 times.
static const double DECISIVE_CHI_SQUARE = 9;

static bool is_usable(const bore_position *estimate) {
  const bore_mat3 p = estimate->covariance;
  const bore_mat3 skew = bore_mat3_add(p, -1, bore_mat3_transpose(p));
  const double trace = bore_mat3_trace(p), diagonal = p.m[0][0] * p.m[1][1] * p.m[2][2];
  return bore_norm(estimate->position_m) < 1e30 && trace < 1e60 && diagonal > 1e-120 &&
         bore_mat3_dot(skew, skew) <= 1e-10 * trace * trace && p.m[0][0] > 0 &&
         bore_mat3_cofactors(p).m[2][2] > 0 && bore_mat3_determinant(p) > 1e-13 * diagonal;
}

// The square of the Mahalanobis distance.
static double chi_square(const bore_position *a, const bore_position *b) {
  const bore_vec3 gap = bore_subtract(a->position_m, b->position_m);
  const bore_mat3 information =
      bore_mat3_symmetric_inverse(bore_mat3_add(a->covariance, 1, b->covariance));
  return bore_dot(gap, bore_mat3_apply(information, gap));
}

// How an estimate stands with the others that remain.
typedef struct {
  int conflicts;
  double strain;  // The sum of its chi-squares with those that it does not conflict with.
} standing;

static void relate(standing *own, double chi_square, int sign) {
  own->conflicts += chi_square > GATE ? sign : 0;
  own->strain += chi_square > GATE ? 0 : sign * chi_square;
}

static size_t find_worst(const standing *standings, const bool *rejected, size_t count) {
  size_t worst = count;
  standing most = {0, INFINITY};
  for (size_t i = 0; i < count; i++) {
    const standing own = standings[i];
    if (rejected[i] || own.conflicts < most.conflicts) continue;
    if (own.conflicts == most.conflicts && own.strain <= most.strain) continue;
    worst = i;
    most = own;
  }
  return worst;
}

// Rejects the estimate with the most conflicts until none is left. Pairs are compared, since a
// wrong estimate that claims to be sure would drag any mean along. False if the last conflict could
// as well have gone the other way.
static bool gate(const bore_position *estimates, size_t count, bool *rejected) {
  standing standings[BORE_MAX_COMBINED];
  for (size_t i = 0; i < count; i++) {
    standings[i] = (standing){0};
    for (size_t k = 0; k < i && !rejected[i]; k++) {
      if (rejected[k]) continue;
      const double distance = chi_square(&estimates[i], &estimates[k]);
      relate(&standings[i], distance, 1);
      relate(&standings[k], distance, 1);
    }
  }
  bool is_clear = true;
  for (size_t worst; (worst = find_worst(standings, rejected, count)) < count;) {
    rejected[worst] = true;
    for (size_t k = 0; k < count; k++) {
      if (rejected[k]) continue;
      const double distance = chi_square(&estimates[worst], &estimates[k]);
      const double lead = standings[worst].strain - standings[k].strain;
      is_clear &= distance <= GATE || standings[worst].conflicts > 1 || lead > DECISIVE_CHI_SQUARE;
      relate(&standings[k], distance, -1);
    }
  }
  return is_clear;
}

static inline bore_mat3 covariance_with(const bore_mat3 *informations, const double *weights,
                                        size_t count) {
  bore_mat3 sum = {0};
  for (size_t i = 0; i < count; i++) sum = bore_mat3_add(sum, weights[i], informations[i]);
  return bore_mat3_symmetric_inverse(sum);
}

// The weights of the intersection with the least volume, by the multiplicative steps of D-optimal
// design, as Dette, Pepelyshev and Zhigljavsky (2008) lengthened them. They add up to 1 after every
// step, so any stop is safe.
static void intersect(const bore_mat3 *informations, size_t count, double *weights) {
  for (int step = 0; step < MAX_STEPS; step++) {
    const bore_mat3 covariance = covariance_with(informations, weights, count);
    double worths[BORE_MAX_COMBINED], least = INFINITY, most = 0, total = 0;
    for (size_t i = 0; i < count; i++) {
      worths[i] = bore_mat3_dot(covariance, informations[i]) / 3;
      least = worths[i] < least ? worths[i] : least;
      most = worths[i] > most ? worths[i] : most;
    }
    for (size_t i = 0; i < count; i++) total += weights[i] *= worths[i] - least / 2;
    for (size_t i = 0; i < count; i++) weights[i] *= 1 / total;
    if (step > 0 && most < 1.002) return;
  }
}

static bore_position merge(const bore_position *const *kept, size_t count, bool independent) {
  bore_mat3 informations[BORE_MAX_COMBINED];
  double weights[BORE_MAX_COMBINED];
  for (size_t i = 0; i < count; i++) {
    informations[i] = bore_mat3_symmetric_inverse(kept[i]->covariance);
    weights[i] = 1;
  }
  if (!independent) intersect(informations, count, weights);
  const bore_vec3 origin_m = kept[0]->position_m;  // So that georeferenced data loses nothing.
  bore_vec3 pull = {0};
  for (size_t i = 0; i < count; i++) {
    const bore_vec3 offset = bore_scale(weights[i], bore_subtract(kept[i]->position_m, origin_m));
    pull = bore_add(pull, bore_mat3_apply(informations[i], offset));
  }
  const bore_mat3 covariance = covariance_with(informations, weights, count);
  return (bore_position){bore_add(origin_m, bore_mat3_apply(covariance, pull)), covariance};
}

static bore_combined refusal(bore_status status) {
  const bore_vec3 none = {NAN, NAN, NAN};
  return (bore_combined){status, 0, {none, bore_mat3_from_rows(none, none, none)}};
}

bore_combined bore_combine_object(const bore_position *estimates, size_t count, bool independent,
                                  bool *rejected) {
  size_t usable = 0, used = 0;
  for (size_t i = 0; i < count; i++) {
    rejected[i] = !is_usable(&estimates[i]);
    usable += !rejected[i];
  }
  if (usable == 0 || count > BORE_MAX_COMBINED) return refusal(BORE_BAD_INPUT);
  const bool is_clear = gate(estimates, count, rejected);
  const bore_position *kept[BORE_MAX_COMBINED];
  for (size_t i = 0; i < count; i++) {
    if (!rejected[i]) kept[used++] = &estimates[i];
  }
  if (is_clear && used > 0 && 2 * used > usable) {
    return (bore_combined){BORE_OK, (uint32_t)used, merge(kept, used, independent)};
  }
  for (size_t i = 0; i < count; i++) rejected[i] = !is_usable(&estimates[i]);
  return refusal(BORE_INCONSISTENT);
}

typedef struct {
  const bore_estimates *rows;
  bool independent;
  bore_row_chains by_object, by_sensor;
  const bore_excess *excesses;  // For each sensor, or NULL.
} job;

static bore_row_chains empty_chains(bore_arena *arena, size_t count, size_t rows) {
  const bore_row_chains chains = {BORE_NEW(arena, size_t, count + 1),
                                  BORE_NEW(arena, size_t, rows + 1)};
  for (size_t i = 0; chains.first && i < count; i++) chains.first[i] = rows;
  return chains;
}

static void link_first(bore_row_chains chains, size_t chain, size_t row) {
  chains.next[row] = chains.first[chain];
  chains.first[chain] = row;
}

static bore_status link_rows(const job *all, bore_reason *reason) {
  const bore_estimates *rows = all->rows;
  for (size_t i = rows->count; i-- > 0;) {
    const size_t object = (size_t)rows->object_of_row[i], sensor = (size_t)rows->sensor_of_row[i];
    if (object >= rows->object_count || sensor >= rows->sensor_count) {
      return bore_fail(reason, BORE_BAD_INPUT,
                       "row %zu has an object or a sensor past their count; count from 0", i + 1);
    }
    link_first(all->by_object, object, i);
    link_first(all->by_sensor, sensor, i);
    for (size_t k = all->by_object.next[i], count = 2; k < rows->count;
         k = all->by_object.next[k], count++) {
      if (count > BORE_MAX_COMBINED) {
        return bore_fail(reason, BORE_BAD_INPUT,
                         "the object of row %zu has over %d estimates; give each moment its own",
                         i + 1, BORE_MAX_COMBINED);
      }
      if ((size_t)rows->sensor_of_row[k] != sensor) continue;
      return bore_fail(reason, BORE_BAD_INPUT,
                       "rows %zu and %zu are both what %s says of one object; keep one, or tell "
                       "their moments apart",
                       i + 1, k + 1, rows->sensors[sensor].name);
    }
  }
  return BORE_OK;
}

static void combine_chunk(void *context, bore_chunk chunk) {
  const job *all = context;
  const bore_estimates *rows = all->rows;
  bore_position estimates[BORE_MAX_COMBINED];
  bool rejected[BORE_MAX_COMBINED];
  for (size_t object = chunk.begin; object < chunk.end; object++) {
    size_t count = 0;
    for (size_t i = all->by_object.first[object]; i < rows->count;
         i = all->by_object.next[i], count++) {
      estimates[count] = rows->estimates[i];
      const int64_t sensor = rows->sensor_of_row[i];
      if (rows->sensors[sensor].is_wrong) estimates[count].position_m.x = NAN;
      if (all->excesses && is_usable(&estimates[count]))
        bore_add_excess(&all->excesses[sensor], &estimates[count]);
    }
    rows->objects[object] = bore_combine_object(estimates, count, all->independent, rejected);
    for (size_t i = all->by_object.first[object], k = 0; k < count; i = all->by_object.next[i]) {
      rows->rejected[i] = rejected[k++];
    }
  }
}

// Marks the sensors that most of their objects' other sensors outvote, if that leaves a majority.
// Whether there are any.
static bool blame_sensors(const bore_estimates *rows) {
  for (size_t i = 0; i < rows->count; i++) {
    const size_t others = rows->objects[rows->object_of_row[i]].used + rows->rejected[i];
    if (others < 3 || !is_usable(&rows->estimates[i])) continue;
    rows->sensors[rows->sensor_of_row[i]].rows++;
    rows->sensors[rows->sensor_of_row[i]].rejected += rows->rejected[i];
  }
  size_t wrong = 0;
  for (bore_sensor_verdict *own = rows->sensors; own < rows->sensors + rows->sensor_count; own++) {
    own->is_wrong = own->rows >= ENOUGH_OBJECTS && 2 * own->rejected > own->rows;
    wrong += own->is_wrong;
  }
  for (size_t i = 0; 2 * wrong >= rows->sensor_count && i < rows->sensor_count; i++)
    rows->sensors[i].is_wrong = false;
  return wrong > 0;
}

static void count_outcome(const bore_estimates *rows, bore_combine_result *result) {
  result->combined = result->inconsistent = result->dropped = 0;
  for (size_t i = 0; i < rows->sensor_count; i++)
    rows->sensors[i].rows = rows->sensors[i].rejected = 0;
  for (size_t i = 0; i < rows->count; i++) {
    rows->sensors[rows->sensor_of_row[i]].rows++;
    rows->sensors[rows->sensor_of_row[i]].rejected += rows->rejected[i];
    result->dropped += rows->rejected[i] && !is_usable(&rows->estimates[i]);
  }
  for (size_t i = 0; i < rows->object_count; i++) {
    result->combined += rows->objects[i].status == BORE_OK;
    result->inconsistent += rows->objects[i].status == BORE_INCONSISTENT;
  }
}

// Where most objects are inconsistent, the rest agree only by luck.
static bore_status judge(const bore_estimates *rows, bore_combine_result *result) {
  if (result->dropped == rows->count) {
    return bore_fail(&result->reason, BORE_BAD_INPUT,
                     "no estimate is usable; give finite positions, with sigmas above zero or a "
                     "covariance that is symmetric and positive definite");
  }
  if (result->combined > 0 && result->inconsistent <= result->combined) return BORE_OK;
  for (size_t i = 0; i < rows->object_count; i++) {
    if (rows->objects[i].status == BORE_OK) rows->objects[i] = refusal(BORE_INCONSISTENT);
  }
  count_outcome(rows, result);
  return bore_fail(&result->reason, BORE_INCONSISTENT,
                   "the sensors disagree about most objects; check that their estimates share a "
                   "frame, a unit and a time, and that their covariances are not too small");
}

// Whether any sensor has an excess.
static bool find_excesses(const job *all, bore_excess *excesses, bore_combine_result *result) {
  bool has_any = false;
  for (size_t i = 0; i < all->rows->sensor_count; i++) {
    excesses[i] = bore_find_excess(all->rows, all->by_object, all->by_sensor, i);
    has_any |= excesses[i].is_found;
    result->offset_m = fmax(result->offset_m, excesses[i].usual_offset_m);
    result->scatter_ratio = fmax(result->scatter_ratio, sqrt(excesses[i].variance_ratio));
  }
  return has_any;
}

static bool combine_objects(bore_work *work, job *all) {
  enum { GRAIN = 512 };
  return bore_work_loop(work, all->rows->object_count, GRAIN, combine_chunk, all);
}

static bore_status combine(bore_work *work, const bore_estimates *rows,
                           bore_combine_result *result) {
  job all = {rows, result->independent, empty_chains(work->arena, rows->object_count, rows->count),
             .by_sensor = empty_chains(work->arena, rows->sensor_count, rows->count)};
  bore_excess *excesses = BORE_NEW(work->arena, bore_excess, rows->sensor_count + 1);
  if (!bore_work_continues(work)) return BORE_NO_MEMORY;
  for (bore_sensor_verdict *own = rows->sensors; own < rows->sensors + rows->sensor_count; own++) {
    own->rows = own->rejected = 0;
    own->is_wrong = false;
  }
  bore_status status = link_rows(&all, &result->reason);
  if (status != BORE_OK) return status;
  if (!combine_objects(work, &all)) return BORE_NO_MEMORY;
  if (blame_sensors(rows) && !combine_objects(work, &all)) return BORE_NO_MEMORY;
  count_outcome(rows, result);
  status = judge(rows, result);
  if (status != BORE_OK || !find_excesses(&all, excesses, result)) return status;
  all.excesses = excesses;
  if (!combine_objects(work, &all)) return BORE_NO_MEMORY;
  count_outcome(rows, result);
  return BORE_OK;
}

bore_status bore_combine(const bore_estimates *rows, const bore_combine_options *options,
                         bore_combine_result *result) {
  const bore_combine_options chosen = options ? *options : (bore_combine_options){0};
  *result = (bore_combine_result){chosen.independent, .scatter_ratio = 1,
                                  .sensors = {rows->sensors, rows->sensor_count}};
  bore_work work;
  const bore_status status = bore_work_begin(&work, &chosen.compute, &result->reason);
  if (status != BORE_OK) return status;
  return bore_work_end(&work, combine(&work, rows, result), &result->reason);
}
