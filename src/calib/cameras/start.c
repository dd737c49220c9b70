#include "calib/cameras/start.h"

#include <boresight/pose.h>

#include "base/sizes.h"
#include "calib/cameras/adjust.h"
#include "calib/cameras/field.h"
#include "calib/cameras/outliers.h"
#include "camera/batch.h"
#include "math/pose.h"
#include "math/quantile.h"

enum {
  SWEPT_VIEWS = 5,
  SAMPLED_VIEWS = 12,
  FOCAL_LENGTHS = 9,
  FEW_CORNERS = 14,
  MANY_CORNERS = 64
};

static const double GOOD_POSE_RAD = 0.003;

// For a target that is not flat: the pose of some three points that suits all best.
static double pose_of_solid(const bore_vec3 *points_m, const bore_vec3 *rays, size_t count,
                            bore_pose *camera_from_pattern) {
  enum { TRIPLES = 4 };
  double least = NAN;
  for (size_t first = 0; count >= BORE_LEAST_CORNERS && first < TRIPLES; first++) {
    const size_t a = first, b = (first + count / 3) % count, c = (first + 2 * count / 3) % count;
    bore_pose poses[4];
    const size_t found = bore_p3p((bore_vec3[]){points_m[a], points_m[b], points_m[c]},
                                  (bore_vec3[]){rays[a], rays[b], rays[c]}, poses);
    for (const bore_pose *pose = poses; pose < poses + found; pose++) {
      double squares = 0;
      for (size_t i = 0; i < count; i++) {
        const bore_vec3 miss = bore_subtract(bore_unit(bore_transform(pose, points_m[i])), rays[i]);
        squares += bore_dot(miss, miss);
      }
      if (!(squares >= least)) *camera_from_pattern = *pose;
      least = fmin(least, squares);
    }
  }
  return sqrt(least / (double)count);
}

// A pose from at most `limit` corners, and their error in radians; NaN if they fix none.
static double find_pose(const bore_bundle *bundle, const bore_snapshot *snapshot, size_t limit,
                        bore_pose *camera_from_pattern) {
  bore_vec2 pixels[MANY_CORNERS] = {0};
  bore_vec3 points_m[MANY_CORNERS], rays[MANY_CORNERS];
  const size_t tried = bore_min_size(limit, snapshot->count);
  for (size_t i = 0; i < tried; i++) {
    // Steps of the golden ratio do not fall in with the board's rows.
    const double share = (double)((uint32_t)i * 0x9e3779b9U) / 0x1p32;
    const size_t row = tried < snapshot->count ? (size_t)(share * (double)snapshot->count) : i;
    pixels[i] = snapshot->corners[row].pixel;
    points_m[i] = bundle->pattern->points_m[snapshot->corners[row].id];
  }
  BORE_KERNEL(bundle->work->simd, bore_unproject_rows)(bundle->at.lenses, pixels, tried, rays);
  size_t count = 0;
  for (size_t i = 0; i < tried; i++) {
    points_m[count] = points_m[i];
    rays[count] = rays[i];
    count += bore_is_finite(rays[i]);
  }
  bore_ippe_result found;
  if (bore_ippe(points_m, rays, count, &found) != BORE_OK) {
    return bundle->pattern->is_flat ? NAN
                                    : pose_of_solid(points_m, rays, count, camera_from_pattern);
  }
  *camera_from_pattern = found.camera_from_object;
  return found.rmse_rad;
}

static bore_camera equidistant(const bore_camera_setup *setup, double focal_px) {
  bore_camera lens = {.lens = BORE_LENS_KANNALA_BRANDT,
                      .fx = focal_px,
                      .fy = focal_px,
                      .cx = ((double)setup->width - 1) / 2,
                      .cy = ((double)setup->height - 1) / 2,
                      .distortion_count = 4,
                      .width = setup->width,
                      .height = setup->height};
  bore_lens_open(&lens);
  lens.valid.radius = lens.valid.angle_rad;
  return lens;
}

// How far from flat boards some views look through the bundle's lens. Logarithms keep one bad view
// from deciding.
static double misfit(const bore_bundle *bundle) {
  const size_t count = bore_min_size(SWEPT_VIEWS, bundle->snapshot_count);
  double sum = 0;
  size_t posed = 0;
  for (size_t i = 0; i < count; i++) {
    bore_pose pose;
    const bore_snapshot *snapshot = bundle->snapshots + i * bundle->snapshot_count / count;
    const double error_px = bundle->at.lenses->fx * find_pose(bundle, snapshot, FEW_CORNERS, &pose);
    if (isnan(error_px)) continue;
    sum += log(error_px + 0.1);
    posed++;
  }
  return sum / (double)posed;
}

// From a lens whose corners look 140 degrees off the axis, to one with a view of a few degrees.
static bore_camera sweep_focal_lengths(const bore_bundle *bundle, const bore_camera_setup *setup) {
  const double diagonal_px = hypot((double)setup->width, (double)setup->height);
  bore_camera best = equidistant(setup, diagonal_px);
  double least = INFINITY;
  for (int i = 0; i < FOCAL_LENGTHS; i++) {
    *bundle->at.lenses = equidistant(setup, 0.2 * diagonal_px * pow(1.7, i));
    const double found = misfit(bundle);
    if (found > least + 0.3) break;
    if (!(found < least)) continue;
    least = found;
    best = *bundle->at.lenses;
  }
  return best;
}

// Also takes the typical error of those poses as the noise.
static bool find_poses(bore_bundle *bundle) {
  const size_t count = bundle->snapshot_count;
  double *errors_rad = BORE_NEW(bundle->work->arena, double, count);
  if (!errors_rad) return false;
  bundle->snapshot_count = bundle->pose_count = 0;
  for (size_t i = 0; i < count; i++) {
    const bore_snapshot snapshot = bundle->snapshots[i];
    bore_pose pose;
    double error_rad = find_pose(bundle, &snapshot, FEW_CORNERS, &pose);
    if (!(error_rad < GOOD_POSE_RAD)) error_rad = find_pose(bundle, &snapshot, MANY_CORNERS, &pose);
    snapshot.record->use = isnan(error_rad) ? BORE_VIEW_TOO_SMALL : BORE_VIEW_USED;
    if (isnan(error_rad)) continue;
    errors_rad[bundle->snapshot_count] = error_rad;
    bore_bundle_add(bundle, snapshot, &pose);
  }
  if (bundle->snapshot_count == 0) return true;
  const double typical_rad = bore_quantile(errors_rad, bundle->snapshot_count, 0.5);
  bundle->roles->noise_px =
      fmax(0.1, 0.3 * typical_rad * bore_camera_central_focal_px(bundle->at.lenses).x);
  return true;
}

// From the axis, of any corner that is kept.
static double widest_angle_rad(const bore_bundle *bundle) {
  double least_cosine = 1;
  for (size_t i = 0; i < bundle->snapshot_count; i++) {
    const bore_snapshot *snapshot = bundle->snapshots + i;
    const bore_pose camera_from_pattern = bore_bundle_camera_from_pattern(bundle, snapshot);
    for (size_t n = 0; n < snapshot->kept; n++) {
      const bore_vec3 seen =
          bore_transform(&camera_from_pattern, bundle->at.points_m[snapshot->corners[n].id]);
      const double cosine = seen.z / bore_norm(seen);
      if (cosine < least_cosine) least_cosine = cosine;
    }
  }
  return acos(least_cosine);
}

// Poses through the bundle's lens, and then a robust fit.
static bool settle(bore_bundle *bundle) {
  if (!find_poses(bundle)) return false;
  bore_lens_open(bundle->at.lenses);
  return bundle->snapshot_count == 0 || bore_adjust_robustly(bundle, (bore_fit){.lenses = true});
}

// Of many views, a sample does most of the work.
static bool guess_lens(bore_bundle *bundle, const bore_camera_setup *setup) {
  *bundle->at.lenses = sweep_focal_lengths(bundle, setup);
  bundle->roles->model = BORE_MODEL_KANNALA_BRANDT;
  bundle->roles->unknowns = bore_unknowns_of(2, false);
  bundle->roles->corner_radius = bore_lens_corner_radius(bundle->at.lenses);
  if (bundle->snapshot_count < 3 * SAMPLED_VIEWS) return true;
  bore_bundle sample;
  if (!bore_bundle_sample(bundle, SAMPLED_VIEWS, &sample) || !settle(&sample)) return false;
  bore_camera lens = *sample.at.lenses;
  if (sample.snapshot_count > SAMPLED_VIEWS / 2 && !bore_field_folds(&lens, 0) &&
      bore_camera_prepare(&lens, NULL) == BORE_OK) {
    *bundle->at.lenses = lens;
  }
  return true;
}

bool bore_start_camera(bore_bundle *bundle, const bore_camera_setup *setup) {
  const size_t corners = bore_bundle_kept_corners(bundle);
  if (setup->known) {
    *bundle->at.lenses = *setup->known;
    bundle->roles->known_covariance = setup->known_covariance;
  }
  if (!(setup->known || guess_lens(bundle, setup)) || !settle(bundle)) return false;
  if (bundle->snapshot_count > 0 && bore_bundle_kept_corners(bundle) < corners) {
    // The outliers may only show that the lens needs more terms.
    if (!setup->known) bundle->roles->unknowns = bore_unknowns_of(4, false);
    if (!bore_adjust_robustly(bundle, (bore_fit){.lenses = true})) return false;
  }
  bundle->roles->seen_rad = widest_angle_rad(bundle);
  return true;
}
