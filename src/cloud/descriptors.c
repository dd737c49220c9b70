// Descriptors for the caller's own points and normals.
#include "base/sizes.h"
#include "base/status.h"
#include "cloud/entries.h"
#include "cloud/fpfh.h"
#include "cloud/points.h"
#include "cloud/sample.h"
#include "cloud/shot.h"

typedef struct {
  size_t size;
  bool (*describe)(bore_work *, const bore_surface *, double radius_m, float *descriptors);
} feature_kind;

static const feature_kind KINDS[] = {
    [BORE_FEATURES_FPFH] = {BORE_FPFH_SIZE, bore_fpfh},
    [BORE_FEATURES_SHOT] = {BORE_SHOT_SIZE, bore_shot},
};

static bool has_direction(const bore_points *normals, size_t row) {
  return isnormal(bore_norm(bore_point_at(normals, row)));
}

static bool adopt_normals(bore_work *work, const bore_points *normals, bore_surface *surface) {
  surface->normals = BORE_NEW(work->arena, bore_block, surface->tree.leaf_count);
  if (!bore_work_continues(work)) return false;
  for (size_t slot = 0; slot < bore_tree_slots(&surface->tree); slot++) {
    const bore_vec3 normal = bore_point_at(normals, surface->tree.numbers[slot]);
    bore_block_set(surface->normals, slot, bore_unit(normal));
  }
  return true;
}

static bool all_zero(const float *values, size_t count) {
  for (size_t i = 0; i < count; i++) {
    if (values[i] != 0) return false;
  }
  return true;
}

static bore_status describe(bore_work *work, const bore_points *points, const bore_points *normals,
                            feature_kind kind, double radius_m, float *descriptors,
                            bore_reason *reason) {
  const bore_vec3 centre_m = bore_bulk_of(points).centre_m;
  const size_t row_bytes = kind.size * sizeof *descriptors;
  bore_entries entries;
  if (!bore_entries_of(work, points, centre_m, has_direction, normals, &entries)) {
    return BORE_NO_MEMORY;
  }
  if (entries.count < points->count) memset(descriptors, 0, points->count * row_bytes);
  if (entries.count == 0) {
    return bore_fail(reason, BORE_UNDERDETERMINED, "no row has both a finite point and a normal");
  }

  bore_surface surface = {0};
  if (!bore_tree_build(work, entries, &surface.tree)) return BORE_NO_MEMORY;
  float *rows = BORE_NEW(work->arena, float, bore_tree_slots(&surface.tree) * kind.size);
  if (!adopt_normals(work, normals, &surface) || !kind.describe(work, &surface, radius_m, rows)) {
    return BORE_NO_MEMORY;
  }
  for (size_t slot = 0; slot < entries.count; slot++) {
    memcpy(descriptors + surface.tree.numbers[slot] * kind.size, rows + slot * kind.size,
           row_bytes);
  }
  if (!all_zero(rows, entries.count * kind.size)) return BORE_OK;
  return bore_fail(reason, BORE_UNDERDETERMINED,
                   "no point has enough neighbours within %g m; check the units, or use a radius "
                   "of about five times the points' spacing",
                   radius_m);
}

bore_status bore_cloud_describe(bore_points points, bore_points normals, bore_features features,
                                double radius_m, const bore_compute *compute, float *descriptors,
                                bore_reason *reason) {
  if ((size_t)features >= BORE_COUNT_OF(KINDS)) {
    return bore_fail(reason, BORE_BAD_INPUT, "the kind of feature is neither FPFH nor SHOT");
  }
  if (normals.count != points.count) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "there are %zu points but %zu normals; give one for each point", points.count,
                     normals.count);
  }
  bore_work work;
  bore_status status = bore_check_points(&points, "the cloud", reason);
  if (status == BORE_OK) status = bore_check_points(&normals, "the list of normals", reason);
  if (status == BORE_OK) status = bore_check_length(radius_m, "the radius", reason);
  if (status == BORE_OK) status = bore_work_begin(&work, compute, reason);
  if (status != BORE_OK) return status;
  status = describe(&work, &points, &normals, KINDS[features], radius_m, descriptors, reason);
  return bore_work_end(&work, status, reason);
}
