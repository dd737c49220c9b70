#include "calib/cameras/poses.h"

#include "calib/cameras/adjust.h"
#include "math/cholesky.h"
#include "math/mat3.h"

// Noise that shortens a board looks like a tilt, and by the root of its size.
static const double TILT_SIGMAS = 8;

static bool are_alike(const bore_pose *a, const bore_pose *b, double radius_m) {
  const double turn_rad = 0.05;
  return 3 - bore_mat3_dot(a->rotation, b->rotation) < turn_rad * turn_rad &&
         bore_distance(a->translation, b->translation) < 0.2 * radius_m;
}

size_t bore_label_poses(const bore_bundle *bundle, size_t *labels, size_t *scratch) {
  enum { REMEMBERED = 64 };
  const bore_pose *poses = bundle->at.rig_from_pattern;
  size_t *leaders = scratch;
  size_t count = 0;
  for (size_t pose = 0; pose < bundle->pose_count; pose++) {
    size_t label = count > REMEMBERED ? count - REMEMBERED : 0;
    while (label < count &&
           !are_alike(poses + leaders[label], poses + pose, bundle->pattern->radius_m)) {
      label++;
    }
    if (label == count) leaders[count++] = pose;
    labels[pose] = label;
  }
  return count;
}

// The deviation of a pose's normal, from its block of the information.
static double normal_sigma_rad(const bore_adjustment *adjustment, const double *information,
                               size_t pose) {
  double factor[36];
  for (size_t i = 0; i < 6; i++) {
    const double *row = information + adjustment->rows[6 * pose + i] + 6 * pose;
    for (size_t j = 0; j <= i; j++) factor[6 * i + j] = row[j];
  }
  if (!bore_cholesky_factor(6, factor)) return INFINITY;
  double variance = 0;
  for (size_t axis = 3; axis < 5; axis++) {
    double column[6] = {0};
    column[axis] = 1;
    bore_cholesky_solve(6, factor, column);
    variance += column[axis] / 2;
  }
  return sqrt(variance);
}

typedef struct {
  bore_vec3 normal;  // In the camera's frame, and away from it.
  double doubt_rad;
} plane;

static size_t farthest(const plane *planes, size_t count, plane from, double *angle_rad) {
  size_t found = 0;
  *angle_rad = -INFINITY;
  for (size_t i = 0; i < count; i++) {
    const double cosine = fmin(fabs(bore_dot(planes[i].normal, from.normal)), 1);
    const double sure_rad = acos(cosine) - planes[i].doubt_rad - from.doubt_rad;
    if (sure_rad > *angle_rad) found = i;
    *angle_rad = fmax(*angle_rad, sure_rad);
  }
  return found;
}

static bore_tilts tilts_of(const plane *planes, size_t count) {
  bore_tilts tilts = {0};
  for (size_t axis = 0; count > 0 && axis < 2; axis++) {
    double low = 1, high = -1;
    for (size_t i = 0; i < count; i++) {
      low = fmin(low, axis == 0 ? planes[i].normal.y : planes[i].normal.x);
      high = fmax(high, axis == 0 ? planes[i].normal.y : planes[i].normal.x);
    }
    tilts.range_rad[axis] = asin(fmin(high, 1)) - asin(fmax(low, -1));
  }
  for (size_t pass = 0, end = 0; count > 0 && pass < 3; pass++) {
    end = farthest(planes, count, planes[end], &tilts.sure_rad);
  }
  return tilts;
}

bool bore_measure_tilts(const bore_bundle *bundle, bore_tilts *tilts) {
  bore_arena *arena = bundle->work->arena;
  const bore_arena_mark scratch = arena->top;
  plane *planes = BORE_NEW(arena, plane, bundle->snapshot_count);
  bore_adjustment adjustment;
  bore_normal_equations at;
  if (!bore_adjustment_init(&adjustment, bundle, (bore_fit){0}) ||
      !bore_adjustment_equations(&adjustment, &at)) {
    return false;
  }
  for (size_t c = 0; c < bundle->camera_count; c++) {
    size_t count = 0;
    for (size_t i = 0; i < bundle->snapshot_count; i++) {
      const bore_snapshot *snapshot = bundle->snapshots + i;
      if (snapshot->camera != c) continue;
      const bore_pose seen = bore_bundle_camera_from_pattern(bundle, snapshot);
      const bore_vec3 normal = bore_mat3_column(seen.rotation, 2);
      planes[count++] =
          (plane){bore_scale(copysign(1, bore_dot(normal, seen.translation)), normal),
                  TILT_SIGMAS * normal_sigma_rad(&adjustment, at.information, snapshot->pose)};
    }
    tilts[c] = tilts_of(planes, count);
  }
  bore_arena_rewind(arena, scratch);
  return true;
}
