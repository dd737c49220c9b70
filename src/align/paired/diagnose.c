#include "align/paired/diagnose.h"

#include "align/paired/search.h"
#include "align/paired/uniform.h"
#include "base/sizes.h"
#include "base/status.h"
#include "math/eigen.h"

// Twice the log of a likelihood ratio that chance reaches once in 10,000 times.
static const double DECISIVE = 16;

// The misfit when the rotation's trace with the cross moments is `trace`, at least their rounding.
static double misfit_at(const bore_moments *moments, double trace, bool with_scale) {
  const double misfit = with_scale ? moments->target_square - trace * trace / moments->source_square
                                   : moments->target_square + moments->source_square - 2 * trace;
  const double rounding = 1e-13 * moments->target_square;
  return misfit > rounding ? misfit : rounding;
}

// A flat set is its own mirror image. So the test is whether the points' heights above their best
// plane are opposite on the two sides, more than noise would make them.
static bool is_mirrored(const bore_rows *rows, const bore_consensus *consensus) {
  const bore_moments *moments = &consensus->moments;
  const double *weights = consensus->weights, distinct = (double)consensus->distinct;
  if (distinct < 4 || !(bore_mat3_determinant(moments->cross) < 0)) return false;
  const bore_svd3 svd = bore_mat3_svd(moments->cross);
  if (-svd.values[2] < 1e-11 * svd.values[0]) return false;
  const bore_vec3 source_up = bore_mat3_column(svd.v, 2), target_up = bore_mat3_column(svd.u, 2);
  double source_square = 0, target_square = 0, weight_square = 0;
  for (size_t i = 0; i < rows->count; i++) {
    const double a = bore_dot(source_up, bore_subtract(rows->source[i], moments->source_mean));
    const double b = bore_dot(target_up, bore_subtract(rows->target[i], moments->target_mean));
    source_square += weights[i] * a * a;
    target_square += weights[i] * b * b;
    weight_square += weights[i] * weights[i];
  }
  const double shared = svd.values[2] * svd.values[2] / (source_square * target_square);
  const double heights = fmin(distinct, moments->weight * moments->weight / weight_square);
  if (shared > 0.25 && (heights - 3) * -log(fmax(1 - shared, 1e-13)) > DECISIVE && heights > 8) {
    return true;
  }

  // Few heights prove little alone, so compare them with the noise in all three directions.
  const double proper = svd.values[0] + svd.values[1] + svd.values[2];
  const double gain =
      misfit_at(moments, proper, true) / misfit_at(moments, proper - 2 * svd.values[2], true);
  return gain > 8 && (3 * distinct - 7) * log(gain) > DECISIVE;
}

static bool is_scaled(const bore_rows *rows, const bore_consensus *consensus) {
  const bore_moments *moments = &consensus->moments;
  if (rows->with_scale || consensus->distinct < 3) return false;
  const double trace = bore_mat3_dot(consensus->fit.pose.rotation, moments->cross);
  const double freedom = 3 * (double)consensus->distinct - 7;
  const double scaled = misfit_at(moments, trace, true);
  const double gain = misfit_at(moments, trace, false) / scaled;
  if (!(gain > 2 && freedom * log(gain) > DECISIVE)) return false;
  // Shrinking the source to a point also lowers the misfit of pairs that are all wrong.
  return scaled < 0.1 * moments->target_square &&
         freedom * log(moments->target_square / scaled) > DECISIVE;
}

static void append_units(bore_reason *reason, double scale) {
  static const struct {
    const char *name;
    double metres;
  } units[] = {{"metres", 1},
               {"millimetres", 1e-3},
               {"centimetres", 1e-2},
               {"inches", 0.0254},
               {"feet", 0.3048}};
  for (size_t i = 0; i < BORE_COUNT_OF(units); i++) {
    for (size_t j = 0; j < BORE_COUNT_OF(units); j++) {
      const double ratio = units[j].metres / units[i].metres;
      const double factor = fmax(ratio, 1 / ratio);
      const double tolerance =
          factor < 100 ? 0.02 : 0.1;  // Large factors have no other likely cause.
      if (i == j || (i > 1 && j > 1) || fabs(scale / ratio - 1) > tolerance) continue;
      bore_reason_append(reason,
                         ", as if the source were in %s and the target in %s (a factor of %g)",
                         units[j].name, units[i].name, factor);
      return;
    }
  }
}

static bore_status fail_as_scaled(double scale, bore_reason *reason) {
  bore_fail(reason, BORE_INCONSISTENT, "the target is %.4g times the size of the source", scale);
  append_units(reason, scale);
  bore_reason_append(reason, "; give both in one unit, or fit the scale with --scale");
  return BORE_INCONSISTENT;
}

static bore_status check_inliers(const bore_rows *rows, const bore_consensus *consensus,
                                 bore_reason *reason) {
  if (is_mirrored(rows, consensus)) {
    return bore_fail(reason, BORE_INCONSISTENT,
                     "a reflection fits the pairs and no rotation does, so one set is a mirror "
                     "image of the other; look for a negated axis, or for two that are swapped");
  }
  if (!is_scaled(rows, consensus)) return BORE_OK;
  return fail_as_scaled(bore_fit_moments(&consensus->moments, true).scale, reason);
}

// The best linear map between the distinct rows about their means.
typedef struct {
  double count;
  bore_mat3 linear;
  double mean_square;  // Of the residuals. Not finite if the source is flat.
  double target_square;
} affine_fit;

static affine_fit fit_affine(const bore_rows *rows) {
  affine_fit fit = {0};
  bore_vec3 source_mean = {0}, target_mean = {0};
  bore_mat3 scatter = {0}, cross = {0};
  for (size_t i = 0; i < rows->count; i++) {
    if (rows->repeats[i]) continue;
    const double share = 1 / ++fit.count;  // Welford's update.
    const bore_vec3 a = bore_subtract(rows->source[i], source_mean);
    const bore_vec3 b = bore_subtract(rows->target[i], target_mean);
    source_mean = bore_add(source_mean, bore_scale(share, a));
    target_mean = bore_add(target_mean, bore_scale(share, b));
    scatter = bore_mat3_add(scatter, 1 - share, bore_mat3_outer(a, a));
    cross = bore_mat3_add(cross, 1 - share, bore_mat3_outer(b, a));
    fit.target_square += (1 - share) * bore_dot(b, b);
  }
  fit.linear = bore_mat3_add((bore_mat3){0}, 1 / bore_mat3_determinant(scatter),
                             bore_mat3_multiply(cross, bore_mat3_cofactors(scatter)));
  for (size_t i = 0; i < rows->count; i++) {
    if (rows->repeats[i]) continue;
    const double distance =
        bore_distance(bore_mat3_apply(fit.linear, bore_subtract(rows->source[i], source_mean)),
                      bore_subtract(rows->target[i], target_mean));
    fit.mean_square += distance * distance / (fit.count - 4);
  }
  return fit;
}

// One axis in another unit, or missing, leaves a slice of the rows that a tilted pose fits. A
// linear map can also absorb a few wrong rows, so it must fit many more rows, or far better.
static bore_status check_stretch(const bore_rows *rows, const bore_consensus *found,
                                 bore_reason *reason) {
  const affine_fit fit = fit_affine(rows);
  if (fit.count < 10 || !(fit.mean_square < 0.01 * fit.target_square / fit.count)) return BORE_OK;
  if (found) {
    const double rms_m = bore_consensus_rms_m(found), gain = rms_m * rms_m / fit.mean_square;
    const bool fits_many_more = 0.8 * fit.count - 3 > (double)found->distinct;
    if (found->exact && !fits_many_more) return BORE_OK;
    if (gain < (fits_many_more ? 0.5 : 25)) return BORE_OK;
  }
  const bore_svd3 svd = bore_mat3_svd(fit.linear);
  if (!(fabs(svd.values[2]) < 0.95 * svd.values[0])) return BORE_OK;
  return bore_fail(reason, BORE_INCONSISTENT,
                   "the target is the source stretched by %.4g, %.4g and %.4g along three axes; "
                   "check that every column is there, and that all have one unit",
                   svd.values[0], svd.values[1], fabs(svd.values[2]));
}

// Few rows, above all a few among many, are too flat to lead to the mirror image of the rest.
static bool is_handful(const bore_rows *rows, const bore_consensus *found) {
  return found->distinct < (2 * found->distinct < rows->count ? 32 : 8);
}

// By more rows that are not merely looser, or by nearly as many that are far tighter.
static bool beats(const bore_consensus *other, const bore_consensus *found) {
  const double rms_m = bore_consensus_rms_m(other);
  if (other->distinct >= 2 * found->distinct) return true;
  if (other->distinct > found->distinct) return rms_m <= found->threshold_m;
  return other->distinct >= 8 && 2 * other->distinct > found->distinct &&
         10 * rms_m < bore_consensus_rms_m(found);
}

// Gathers inliers under another model: by a search, or from those that were found. A search under
// the wrong model settles on the few rows that it can fit, such as one slice of a mirrored set.
static bore_status check_model(bore_work *work, const bore_rows *rows, const bore_rows *model,
                               const bore_consensus *found, bore_reason *reason) {
  bore_consensus other;
  if (!bore_consensus_init(work, model, &other)) return BORE_OK;
  const bool only_mirrors = model->with_scale == rows->with_scale;
  const bool leads = found && !(only_mirrors && is_handful(rows, found));
  bore_consensus_fit(work, model, leads ? found->weights : rows->weights, &other);
  if (leads) {
    const double widths_m[] = {found->patch_m, found->threshold_m};
    for (int i = found->patch_m == 0; i < 2; i++) {
      const bore_similarity start = other.fit;
      bore_consensus_within(work, model, &start, widths_m[i], &other);
    }
    const bool far_more = 2 * other.distinct > 3 * found->distinct + 20;
    if (far_more && !only_mirrors) return fail_as_scaled(other.fit.scale, reason);
  } else if (!bore_is_clean(model, &other)) {
    bore_search_outcome outcome = BORE_SEARCH_CHANCE;
    other.threshold_m = INFINITY;
    if (!bore_search(work, model, &other, &outcome) || outcome != BORE_SEARCH_FOUND) return BORE_OK;
  }
  if (other.distinct < 3 || (found && !beats(&other, found))) return BORE_OK;
  bore_consensus_fit(work, rows, other.weights, &other);
  return check_inliers(rows, &other, reason);
}

bore_status bore_diagnose(bore_work *work, const bore_rows *rows, const bore_consensus *consensus,
                          bool found, bore_reason *reason) {
  const bool holds_all = consensus->moments.count == rows->count;
  const bool is_close =
      found && holds_all && consensus->misfit < 1e-3 * consensus->moments.target_square;
  bore_status status = is_close ? BORE_OK : check_stretch(rows, found ? consensus : NULL, reason);
  if (status == BORE_OK && (found || holds_all)) status = check_inliers(rows, consensus, reason);
  if (status != BORE_OK || (found && holds_all)) return status;

  bore_rows model;
  if (!bore_rows_mirror(work, rows, &model)) return BORE_OK;
  model.threshold_m = 0;
  status = check_model(work, rows, &model, found ? consensus : NULL, reason);
  if (status != BORE_OK || rows->with_scale) return status;
  model.source = rows->source;
  model.with_scale = true;
  return check_model(work, rows, &model, found ? consensus : NULL, reason);
}
