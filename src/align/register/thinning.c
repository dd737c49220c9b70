#include "align/register/thinning.h"

#include <math.h>

#include "base/status.h"
#include "cloud/points.h"
#include "cloud/resolution.h"

// A larger cloud is used in more detail, but the time grows more slowly than the cloud.
static bore_status choose_voxel(bore_work *work, const bore_cloud *cloud, const char *name,
                                double least_share, double *voxel_m, bore_reason *reason) {
  bore_resolution resolution;
  if (!bore_resolution_of(work, &cloud->points, BORE_OUTLINE_POINTS, &resolution))
    return BORE_NO_MEMORY;
  const double returns = resolution.returns;
  if (returns < BORE_LEAST_POINTS) {
    return bore_fail(
        reason, BORE_BAD_INPUT,
        "%s has %.0f points that are finite and not (0, 0, 0), and a scan needs %d; for "
        "paired points use align",
        name, returns, BORE_LEAST_POINTS);
  }
  if (!(resolution.voxel_m > 0)) {
    return bore_fail(reason, BORE_UNDERDETERMINED,
                     "most points of %s repeat one point, which fixes no pose; remove them", name);
  }
  const double wanted =
      fmax(4 * BORE_OUTLINE_POINTS, fmax(70 * sqrt(returns), least_share * returns));
  *voxel_m = bore_voxel_for_count(resolution, fmin(wanted, 0.8 * returns));
  return bore_check_length(*voxel_m, "the spacing of the points", reason);
}

typedef struct {
  bore_arena *home;
  size_t count;
  const bore_cloud *clouds[2];
  bore_scan *scans;
} batch;

static bool prepare_all(bore_work *work, const batch *all, bore_thinning thinning) {
  for (size_t i = 0; i < all->count; i++) {
    if (!bore_scan_prepare(work, all->home, all->clouds[i], thinning, all->scans + i)) return false;
  }
  return true;
}

// Whether noise blurs a scan at this size, and all have points to spare.
static bool needs_larger_voxels(const batch *all) {
  const double too_rough = 0.05;
  bool is_blurred = false;
  for (const bore_scan *scan = all->scans; scan < all->scans + all->count; scan++) {
    if (scan->level_count == 0 || bore_scan_surface(scan)->tree.count < 2 * BORE_OUTLINE_POINTS)
      return false;
    is_blurred |= scan->roughness > too_rough;
  }
  return is_blurred;
}

static bool prepare_at_chosen_size(bore_work *work, const batch *all, double voxel_m) {
  const bore_arena_mark before = all->home->top;
  bore_thinning thinning = {voxel_m, true};
  while (prepare_all(work, all, thinning)) {
    if (!needs_larger_voxels(all)) return true;
    bore_arena_rewind(all->home, before);
    thinning.voxel_m *= 1.6;
  }
  return false;
}

static bore_status prepare(bore_work *work, const batch *all, double given_m, double chosen_m) {
  const bool done = given_m > 0 ? prepare_all(work, all, (bore_thinning){given_m, false})
                                : prepare_at_chosen_size(work, all, chosen_m);
  return done ? BORE_OK : BORE_NO_MEMORY;
}

bore_status bore_prepare_pair(bore_work *work, const bore_cloud *source, const bore_cloud *target,
                              double voxel_m, bore_scan scans[2], bore_reason *reason) {
  double source_m = 0, target_m = 0;
  if (voxel_m == 0) {
    bore_status status = choose_voxel(work, source, "the source", 0, &source_m, reason);
    if (status == BORE_OK) status = choose_voxel(work, target, "the target", 0, &target_m, reason);
    if (status != BORE_OK) return status;
  }
  const batch both = {work->arena, 2, {source, target}, scans};
  return prepare(work, &both, voxel_m, bore_common_voxel(source_m, target_m));
}

bore_status bore_prepare_target(bore_work *work, bore_arena *home, const bore_cloud *target,
                                double voxel_m, bore_scan *scan, bore_reason *reason) {
  const double least_share = 0.25;  // It may be a map of any extent, and is prepared only once.
  double chosen_m = 0;
  if (voxel_m == 0) {
    const bore_status status =
        choose_voxel(work, target, "the target", least_share, &chosen_m, reason);
    if (status != BORE_OK) return status;
  }
  const batch one = {home, 1, {target}, scan};
  return prepare(work, &one, voxel_m, chosen_m);
}
