#include "align/register/detail.h"

#include "align/register/contact.h"
#include "base/sizes.h"
#include "math/quantile.h"

enum { MOST_PATCHES = 512, PLANES = 3, SEEDS = 8, MOST_PAIRS = 8192 };

static const double PARALLEL = 0.96;  // The cosine of 16 degrees.

typedef struct {
  bore_vec3 point, normal;
} patch;

static bool lies_on(patch plane, patch other, double tolerance_m) {
  return fabs(bore_dot(plane.normal, bore_subtract(other.point, plane.point))) < tolerance_m;
}

// Moves a plane to the mean of the patches that lie on it and along it, and counts them.
static size_t gather(patch *plane, const patch *patches, size_t count, double tolerance_m) {
  patch sum = {0};
  size_t members = 0;
  for (const patch *other = patches; other < patches + count; other++) {
    const double cosine = bore_dot(plane->normal, other->normal);
    if (fabs(cosine) < PARALLEL || !lies_on(*plane, *other, tolerance_m)) continue;
    sum.point = bore_add(sum.point, other->point);
    sum.normal = bore_add(sum.normal, bore_scale(cosine, other->normal));
    members++;
  }
  if (members) *plane = (patch){bore_scale(1 / (double)members, sum.point), bore_unit(sum.normal)};
  return members;
}

// Returns how many patches are left.
static size_t remove_largest_plane(patch *patches, size_t count, double tolerance_m) {
  patch largest = patches[0];
  size_t most = 0;
  for (size_t seed = 0; seed < SEEDS; seed++) {
    patch plane = patches[seed * count / SEEDS];
    gather(&plane, patches, count, tolerance_m);
    const size_t members = gather(&plane, patches, count, tolerance_m);
    if (members > most) largest = plane;
    most = bore_max_size(most, members);
  }
  size_t left = 0;
  for (size_t i = 0; i < count; i++) {
    if (!lies_on(largest, patches[i], tolerance_m)) patches[left++] = patches[i];
  }
  return left;
}

bore_detail bore_detail_of(const bore_pairing *pairing, bore_pose target_from_source,
                           double tolerance_m) {
  patch patches[MOST_PATCHES];
  double distances_m[MOST_PATCHES];
  size_t parallel = 0, agreeing = 0;
  const size_t stride = pairing->count / MOST_PATCHES + 1;
  for (size_t i = 0; i < pairing->source.count && parallel < MOST_PATCHES; i += stride) {
    bore_contact pair;
    if (!bore_contact_at(pairing, &target_from_source, i, &pair)) continue;
    if (bore_dot(pair.source_normal, pair.target_normal) < PARALLEL) continue;
    const bore_vec3 normal = bore_unit(bore_mean_normal(&pair));
    const double distance_m = fabs(bore_dot(normal, pair.offset));
    distances_m[parallel++] = distance_m;
    if (distance_m < tolerance_m) patches[agreeing++] = (patch){pair.point, normal};
  }
  if (agreeing == 0) return (bore_detail){0, INFINITY};

  size_t left = agreeing;
  for (int plane = 0; plane < PLANES && left > 0; plane++) {
    left = remove_largest_plane(patches, left, tolerance_m);
  }
  const double sigmas_per_median = 1.4826;
  return (bore_detail){(double)left / (double)agreeing,
                       sigmas_per_median * bore_quantile(distances_m, parallel, 0.5)};
}

double bore_stray_share(const bore_pairing *pairing, bore_pose target_from_source, double apart_m) {
  const double smooth = 0.1;
  size_t parallel = 0, stray = 0;
  const size_t stride = pairing->count / MOST_PAIRS + 1;
  for (size_t i = 0; i < pairing->source.count; i += stride) {
    bore_contact pair;
    if (!bore_contact_at(pairing, &target_from_source, i, &pair)) continue;
    if (fmax(pair.source_roughness, pair.target_roughness) > smooth) continue;
    if (bore_dot(pair.source_normal, pair.target_normal) < PARALLEL) continue;
    parallel++;
    stray += fabs(bore_dot(pair.target_normal, pair.offset)) > apart_m;
  }
  return (double)stray / (double)bore_max_size(parallel, 1);
}
