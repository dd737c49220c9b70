#include "align/paired/rows.h"

#include <string.h>

#include "base/random.h"
#include "base/sizes.h"
#include "base/status.h"
#include "cloud/points.h"
#include "math/quantile.h"
#include "math/repeats.h"

bore_status bore_check_pairs(const bore_points *source, const bore_points *target,
                             const double *weights, bore_reason *reason) {
  const size_t count = source->count;
  if (count != target->count) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "the source has %zu points and the target %zu, so their rows cannot be pairs; "
                     "for points that are not paired, use `register`",
                     count, target->count);
  }
  if (count == 0 || !source->data || !target->data) {
    return bore_fail(reason, BORE_BAD_INPUT, "there are no points; give three pairs or more");
  }
  if (count > INT32_MAX) {
    return bore_fail(reason, BORE_BAD_INPUT, "there are %zu pairs; give at most %d", count,
                     INT32_MAX);
  }
  for (size_t i = 0; weights && i < count; i++) {
    if (weights[i] >= 0 && weights[i] < INFINITY) continue;
    return bore_fail(reason, BORE_BAD_INPUT,
                     "weight %zu of %zu is %g; give finite weights of 0 or more", i + 1, count,
                     weights[i]);
  }
  return BORE_OK;
}

bore_status bore_fail_without_rows(size_t dropped, bore_reason *reason) {
  return bore_fail(reason, BORE_BAD_INPUT,
                   "each of the %zu pairs has a weight of 0 or a point that is not finite; give "
                   "three usable pairs or more",
                   dropped);
}

// The median distance between two rows.
static double extent_of(const bore_rows *rows, const bore_vec3 *points) {
  enum { SAMPLE = 15 };
  double distances[SAMPLE];
  bore_random random = {0};
  for (size_t i = 0; i < SAMPLE; i++) {
    const size_t a = bore_random_index(&random, rows->count),
                 b = bore_random_index(&random, rows->count);
    distances[i] = rows->repeats[a] || rows->repeats[b] ? 0 : bore_distance(points[a], points[b]);
  }
  return bore_quantile(distances, SAMPLE, 0.5);
}

// A few markers that were each measured many times say no more about their pairing than a few rows.
static void mark_revisits(bore_rows *rows) {
  enum { MAX_PLACES = 24, LEAST_VISITS = 3, LEAST_ROWS = 16 };
  if (rows->count < LEAST_ROWS) return;
  const double source_m = 0.015 * extent_of(rows, rows->source);
  const double target_m = 0.015 * extent_of(rows, rows->target);
  const size_t limit = bore_min_size(MAX_PLACES, rows->count / LEAST_VISITS);
  size_t places[MAX_PLACES], count = 0;
  for (size_t i = 0; i < rows->count; i++) {
    bool seen = rows->repeats[i];
    for (size_t k = 0; k < count && !seen; k++) {
      seen = bore_distance(rows->source[i], rows->source[places[k]]) < source_m &&
             bore_distance(rows->target[i], rows->target[places[k]]) < target_m;
    }
    if (seen) continue;
    if (count == limit) return;
    places[count++] = i;
  }
  if (count < 3) return;  // Two small targets far apart do fix a pose.
  memset(rows->repeats, true, rows->count);
  for (size_t k = 0; k < count; k++) rows->repeats[places[k]] = false;
}

// Also false of 1e38 and the like, which some programs write for "no value".
static bool is_usable(bore_vec3 point) {
  return bore_dot(point, point) < 1e60;
}

bool bore_rows_load(bore_work *work, const bore_points *source, const bore_points *target,
                    const bore_align_options *options, bore_rows *rows) {
  *rows = (bore_rows){
      .with_scale = options->scale, .threshold_m = options->threshold_m, .method = options->method};
  rows->source = BORE_NEW(work->arena, bore_vec3, source->count);
  rows->target = BORE_NEW(work->arena, bore_vec3, source->count);
  rows->weights = BORE_NEW(work->arena, double, source->count);
  rows->numbers = BORE_NEW(work->arena, uint32_t, source->count);
  rows->repeats = BORE_NEW(work->arena, bool, source->count);
  if (!bore_work_continues(work)) return false;

  size_t count = 0;
  double heaviest = 0;
  for (size_t i = 0; i < source->count; i++) {
    const bore_vec3 a = bore_point_at(source, i), b = bore_point_at(target, i);
    const double weight = options->weights ? options->weights[i] : 1;
    if (weight == 0 || !is_usable(a) || !is_usable(b)) continue;
    rows->source[count] = a;
    rows->target[count] = b;
    rows->weights[count] = weight;
    rows->numbers[count++] = (uint32_t)i;
    if (weight > heaviest) heaviest = weight;
  }
  rows->count = count;
  for (size_t i = 0; options->weights && i < count; i++) {
    rows->weights[i] = fmax(rows->weights[i] / heaviest, 1e-30);
  }
  if (!bore_mark_repeats(work->arena, rows->source, rows->target, count, rows->repeats)) {
    return false;
  }
  mark_revisits(rows);
  return true;
}

bool bore_rows_mirror(bore_work *work, const bore_rows *rows, bore_rows *mirrored) {
  *mirrored = *rows;
  mirrored->source = BORE_NEW(work->arena, bore_vec3, rows->count);
  if (!mirrored->source) return false;
  for (size_t i = 0; i < rows->count; i++) mirrored->source[i] = bore_scale(-1, rows->source[i]);
  return true;
}
