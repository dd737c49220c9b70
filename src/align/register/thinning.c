#include "align/register/thinning.h"

#include <math.h>

#include "base/status.h"
#include "cloud/lottery.h"
#include "cloud/points.h"
#include "cloud/resolution.h"

// One or two clouds that are thinned alike.
typedef struct {
  bore_arena *home;
  size_t count;
  const bore_cloud *clouds[2];
  const char *names[2];
  double least_share;  // Of a cloud's points, that a chosen size should keep.
  bore_scan *scans;
  bore_vec3 centres_m[2];
} batch;

// A larger cloud is used in more detail, but the time grows more slowly than the cloud.
static bore_status choose_voxel(bore_resolution resolution, const char *name, double least_share,
                                double *voxel_m, bore_reason *reason) {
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

static bool prepare_all(bore_work *work, const batch *all, bore_thinning thinning) {
  for (size_t i = 0; i < all->count; i++) {
    if (!bore_scan_prepare(work, all->home, all->clouds[i], all->centres_m[i], thinning,
                           all->scans + i))
      return false;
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

// On open ground, as seen from the air, the pose rests on small things that large voxels blur. That
// is worth a closer look if the scans are clean, and have the points for it.
static bool needs_smaller_voxels(const batch *all) {
  const double clean = 0.02, open = 0.02;
  for (const bore_scan *scan = all->scans; scan < all->scans + all->count; scan++) {
    if (scan->level_count == 0 || scan->returns < 5 * bore_scan_surface(scan)->tree.count) {
      return false;
    }
    if (scan->roughness > clean || scan->relief > open) return false;
  }
  return true;
}

static bore_status prepare_at_chosen_size(bore_work *work, batch *all, bore_reason *reason) {
  double sizes_m[2] = {0};
  for (size_t i = 0; i < all->count; i++) {
    bore_resolution resolution;
    if (!bore_resolution_of(work, &all->clouds[i]->points, BORE_OUTLINE_POINTS, &resolution)) {
      return BORE_NO_MEMORY;
    }
    all->centres_m[i] = resolution.centre_m;
    const bore_status status =
        choose_voxel(resolution, all->names[i], all->least_share, sizes_m + i, reason);
    if (status != BORE_OK) return status;
  }
  const bore_arena_mark before = all->home->top;
  bore_thinning thinning = {bore_common_voxel(sizes_m[0], sizes_m[all->count - 1]), true};
  for (bool is_first = true; prepare_all(work, all, thinning); is_first = false) {
    if (needs_larger_voxels(all)) {
      thinning.voxel_m *= 1.6;
    } else if (is_first && needs_smaller_voxels(all)) {
      thinning.voxel_m /= 2;
    } else {
      return BORE_OK;
    }
    bore_arena_rewind(all->home, before);
  }
  return BORE_NO_MEMORY;
}

static bool prepare_at(bore_work *work, batch *all, bore_thinning thinning) {
  for (size_t i = 0; i < all->count; i++) {
    bore_bulk bulk;
    if (!bore_draw_bulk(work, &all->clouds[i]->points, &bulk)) return false;
    all->centres_m[i] = bulk.centre_m;
  }
  return prepare_all(work, all, thinning);
}

static bore_status prepare(bore_work *work, batch *all, double voxel_m, bore_reason *reason) {
  if (voxel_m == 0) return prepare_at_chosen_size(work, all, reason);
  return prepare_at(work, all, (bore_thinning){voxel_m, false}) ? BORE_OK : BORE_NO_MEMORY;
}

bore_status bore_prepare_pair(bore_work *work, const bore_cloud *source, const bore_cloud *target,
                              double voxel_m, bore_scan scans[2], bore_reason *reason) {
  batch both = {work->arena, 2, {source, target}, {"the source", "the target"}, .scans = scans};
  return prepare(work, &both, voxel_m, reason);
}

bore_status bore_prepare_target(bore_work *work, bore_arena *home, const bore_cloud *target,
                                double voxel_m, bore_scan *scan, bore_reason *reason) {
  // It may be a map of any extent, and is prepared only once.
  batch one = {home, 1, {target}, {"the target"}, .least_share = 0.25, .scans = scan};
  return prepare(work, &one, voxel_m, reason);
}

bool bore_prepare_like(bore_work *work, const bore_cloud *source, bore_thinning thinning,
                       bore_scan *scan) {
  return prepare_at(work, &(batch){work->arena, 1, {source}, .scans = scan}, thinning);
}
