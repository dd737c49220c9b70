// Normals for the caller's own points.
#include "base/status.h"
#include "cloud/entries.h"
#include "cloud/points.h"
#include "cloud/sample.h"
#include "cloud/surface.h"

static bool is_return(const bore_points *points, size_t row) {
  return bore_is_return(bore_point_at(points, row));
}

static void fill_with_nan(float *values, size_t count) {
  for (size_t i = 0; values && i < count; i++) values[i] = NAN;
}

static void write_rows(const bore_surface *surface, float *normals, float *roughness) {
  for (size_t slot = 0; slot < surface->tree.count; slot++) {
    const size_t row = surface->tree.numbers[slot];
    const bore_entry normal = bore_entry_from(bore_block_at(surface->normals, slot), row);
    memcpy(normals + 3 * row, normal.xyz, sizeof normal.xyz);
    if (roughness) roughness[row] = surface->roughness[slot];
  }
}

static bore_status fit(bore_work *work, const bore_points *points, double radius_m,
                       bore_vec3 viewpoint_m, float *normals, float *roughness,
                       bore_reason *reason) {
  fill_with_nan(normals, 3 * points->count);
  fill_with_nan(roughness, points->count);
  bore_entries entries;
  if (!bore_entries_of(work, points, bore_bulk_of(points).centre_m, is_return, points, &entries)) {
    return BORE_NO_MEMORY;
  }
  if (entries.count < 3) {
    return bore_fail(reason, BORE_UNDERDETERMINED,
                     "the cloud has %zu usable points, and a normal needs three", entries.count);
  }
  bore_surface surface;
  if (!bore_surface_build(work, entries, radius_m, &surface)) return BORE_NO_MEMORY;
  bore_surface_face(&surface, bore_subtract(viewpoint_m, entries.origin_m));
  write_rows(&surface, normals, roughness);
  return BORE_OK;
}

bore_status bore_cloud_normals(bore_points points, double radius_m, bore_vec3 viewpoint_m,
                               const bore_compute *compute, float *normals, float *roughness,
                               bore_reason *reason) {
  if (!bore_is_finite(viewpoint_m)) {
    return bore_fail(reason, BORE_BAD_INPUT, "the viewpoint is not finite");
  }
  bore_work work;
  bore_status status = bore_check_points(&points, "the cloud", reason);
  if (status == BORE_OK && radius_m != 0)
    status = bore_check_length(radius_m, "the radius", reason);
  if (status == BORE_OK) status = bore_work_begin(&work, compute, reason);
  if (status != BORE_OK) return status;
  status = fit(&work, &points, radius_m, viewpoint_m, normals, roughness, reason);
  return bore_work_end(&work, status, reason);
}
