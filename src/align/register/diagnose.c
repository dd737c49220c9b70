#include "align/register/diagnose.h"

#include "align/register/search.h"
#include "align/register/thinning.h"
#include "align/register/verdict.h"
#include "base/sizes.h"
#include "base/status.h"
#include "cloud/lottery.h"
#include "math/eigen.h"
#include "math/mat3.h"

enum { MOST_POINTS = 100000 };

typedef struct {
  double per_metre;
  const char *name;
} unit;

static const unit UNITS[] = {
    {1000, "millimetres"}, {100, "centimetres"}, {1 / 0.0254, "inches"}, {1 / 0.3048, "feet"}};

static bore_vec3 stretched(bore_vec3 point, bore_vec3 factors) {
  return (bore_vec3){factors.x * point.x, factors.y * point.y, factors.z * point.z};
}

// Whether the source fits once each of its axes is multiplied by a factor.
static bool fits_stretched(bore_work *work, const bore_cloud *source, const bore_scan *target,
                           bore_vec3 factors, double score_to_beat) {
  const bore_arena_mark scratch = work->arena->top;
  bore_lottery drawn;
  const size_t most = bore_min_size(4 * source->points.count, MOST_POINTS);
  if (!bore_draw_lottery(work, &source->points, most, &drawn)) return false;
  for (size_t i = 0; i < drawn.count; i++) drawn.points[i] = stretched(drawn.points[i], factors);
  const bore_cloud cloud = {bore_points_from_doubles((const double *)drawn.points, drawn.count),
                            source->viewpoint_kind, stretched(source->viewpoint_m, factors)};

  const bore_thinning thinning = {target->levels[0].spacing_m, target->thinning.is_chosen};
  bore_scan scan;
  bore_fit fit = {0};
  if (bore_prepare_like(work, &cloud, thinning, &scan) && scan.level_count > 0) {
    const bore_register_options defaults = bore_register_defaults();
    const bore_job job = bore_job_for(&scan, target, &defaults);
    bore_found found;
    if (bore_search_poses(work, &job, BORE_SEARCH_QUICK, &found)) {
      bore_refine(work, &job, found.best.target_from_source, &fit);
    }
  }
  bore_arena_rewind(work->arena, scratch);
  return fit.evidence.score > fmax(BORE_SURE_SCORE, 2 * score_to_beat) &&
         fit.directions.free_count == 0;
}

bore_status bore_diagnose_unit(bore_work *work, const bore_cloud *source, const bore_scan *target,
                               double score, bore_reason *reason) {
  bore_bulk bulk;
  if (!bore_draw_bulk(work, &source->points, &bulk)) return BORE_NO_MEMORY;
  const double ratio = bulk.radius_m / target->radius_m;
  const bool is_larger = ratio > 1;
  const double times = is_larger ? ratio : 1 / ratio;
  const char *larger = is_larger ? "source" : "target", *smaller = is_larger ? "target" : "source";
  for (const unit *suspect = UNITS; suspect < UNITS + BORE_COUNT_OF(UNITS); suspect++) {
    if (fabs(log(times / suspect->per_metre)) > log(2.5)) continue;
    const double factor = is_larger ? 1 / suspect->per_metre : suspect->per_metre;
    if (!fits_stretched(work, source, target, (bore_vec3){factor, factor, factor}, score)) continue;
    return bore_fail(
        reason, BORE_INCONSISTENT,
        "the %s is %.4g times the size of the %s, as %s are to metres; convert both to metres",
        larger, suspect->per_metre, smaller, suspect->name);
  }
  if (score >= BORE_PLAUSIBLE_SCORE || times < 300 || !isfinite(times)) return BORE_OK;
  return bore_fail(reason, BORE_INCONSISTENT,
                   "no pose fits, and the %s is about %.2g times the size of the %s; if it is in "
                   "millimetres (a factor of 1000), convert it to metres",
                   larger, times, smaller);
}

bore_status bore_diagnose_mirror(bore_work *work, const bore_cloud *source, const bore_scan *target,
                                 double score, bore_reason *reason) {
  if (!fits_stretched(work, source, target, (bore_vec3){-1, 1, 1}, score)) return BORE_OK;
  return bore_fail(
      reason, BORE_INCONSISTENT,
      "a reflection fits, and no rigid motion does: one scan is left-handed; negate one "
      "of its axes, or undo a swap of two");
}

static bore_mat3 spread_of(const bore_tree *tree) {
  const double share = 1 / (double)tree->count;
  bore_vec3 mean = {0};
  bore_mat3 squares = {0};
  for (size_t i = 0; i < tree->count; i++) {
    const bore_vec3 point = bore_block_at(tree->leaves, i);
    mean = bore_add(mean, bore_scale(share, point));
    squares = bore_mat3_add(squares, share, bore_mat3_outer(point, point));
  }
  return bore_mat3_add(squares, -1, bore_mat3_outer(mean, mean));
}

// A tunnel or a road is as slender as a noisy line, but it has smooth patches.
bore_status bore_diagnose_line(const bore_scan *scan, const char *name, bore_reason *reason) {
  const double shapeless = 0.1, slender = 0.05;
  if (scan->roughness < shapeless) return BORE_OK;
  const bore_eigen3 variances = bore_mat3_eigen(spread_of(&bore_scan_surface(scan)->tree));
  if (variances.values[1] > slender * slender * variances.values[2]) return BORE_OK;
  return bore_fail(reason, BORE_UNDERDETERMINED,
                   "the points of %s lie along one line, which fixes no pose; scan surfaces, and "
                   "check that x, y and z were read from the right columns",
                   name);
}
