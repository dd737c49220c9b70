#include "calib/cameras/effects.h"

#include "camera/batch.h"
#include "math/cholesky.h"
#include "math/pose.h"

enum { CELLS = BORE_MAP_ROWS * BORE_MAP_COLUMNS, MAX_UNKNOWNS = BORE_MAX_INTRINSICS };

// How the pixel of a fixed ray moves.
typedef struct {
  bool is_valid;
  double by_intrinsics[2][BORE_MAX_INTRINSICS];
  bore_vec3 by_turn[2];
} pixel_slopes;

static pixel_slopes slopes_at(const bore_camera *lens, bore_vec3 ray) {
  pixel_slopes slopes;
  bore_vec2 pixel;
  double by_ray[2][3];
  slopes.is_valid = bore_camera_linearize(lens, ray, &pixel, by_ray, slopes.by_intrinsics);
  if (!slopes.is_valid) return slopes;
  for (int axis = 0; axis < 2; axis++) {
    slopes.by_turn[axis] = bore_cross(ray, bore_vec3_from(by_ray[axis]));
  }
  return slopes;
}

static bore_vec2 cell_centre(const bore_camera *lens, size_t cell) {
  const size_t row = cell / BORE_MAP_COLUMNS, column = cell % BORE_MAP_COLUMNS;
  return (bore_vec2){((double)column + 0.5) * (double)lens->width / BORE_MAP_COLUMNS - 0.5,
                     ((double)row + 0.5) * (double)lens->height / BORE_MAP_ROWS - 0.5};
}

// A shift of the principal point is nearly a turn of the camera, and any pose that is fitted with
// the lens undoes that. For each unknown, this finds the turn that mimics it where the board was
// seen.
static void find_turns(const bore_calibrated_camera *camera, const bore_unknowns *unknowns,
                       const pixel_slopes *cells, bore_vec3 turns[MAX_UNKNOWNS]) {
  bore_mat3 normal = {0};
  for (size_t i = 0; i < unknowns->count; i++) turns[i] = (bore_vec3){0, 0, 0};
  for (size_t cell = 0; cell < CELLS; cell++) {
    const size_t corners = camera->coverage[cell / BORE_MAP_COLUMNS][cell % BORE_MAP_COLUMNS];
    for (int axis = 0; cells[cell].is_valid && corners > 0 && axis < 2; axis++) {
      const bore_vec3 slope = cells[cell].by_turn[axis];
      normal = bore_mat3_add(normal, (double)corners, bore_mat3_outer(slope, slope));
      for (size_t i = 0; i < unknowns->count; i++) {
        const double move = (double)corners * cells[cell].by_intrinsics[axis][unknowns->places[i]];
        turns[i] = bore_add(turns[i], bore_scale(move, slope));
      }
    }
  }
  const double determinant = bore_mat3_determinant(normal);
  const bore_mat3 inverse = bore_mat3_add((bore_mat3){0}, determinant > 0 ? 1 / determinant : 0,
                                          bore_mat3_cofactors(normal));
  for (size_t i = 0; i < unknowns->count; i++) turns[i] = bore_mat3_apply(inverse, turns[i]);
}

static double sigma_px(const bore_calibrated_camera *camera, const bore_unknowns *unknowns,
                       const bore_vec3 *turns, const pixel_slopes *at) {
  if (!at->is_valid) return NAN;
  double moves[2][MAX_UNKNOWNS];
  double variance = 0;
  for (size_t i = 0; i < unknowns->count; i++) {
    for (int axis = 0; axis < 2; axis++) {
      moves[axis][i] =
          at->by_intrinsics[axis][unknowns->places[i]] - bore_dot(at->by_turn[axis], turns[i]);
    }
    const double *row = camera->covariance.m[unknowns->places[i]];
    for (size_t j = 0; j <= i; j++) {
      const double product = moves[0][i] * moves[0][j] + moves[1][i] * moves[1][j];
      variance += (j < i ? 2 : 1) * row[unknowns->places[j]] * product;
    }
  }
  return sqrt(variance);
}

void bore_map_projection_sigmas(bore_calibrated_camera *camera, const bore_camera_role *role,
                                bore_simd simd) {
  const bore_camera *lens = &camera->camera;
  bore_vec2 pixels[CELLS + 1];  // The last is the image's centre.
  for (size_t cell = 0; cell < CELLS; cell++) pixels[cell] = cell_centre(lens, cell);
  pixels[CELLS] = (bore_vec2){(double)lens->width / 2, (double)lens->height / 2};
  bore_vec3 rays[CELLS + 1], turns[MAX_UNKNOWNS];
  BORE_KERNEL(simd, bore_unproject_rows)(lens, pixels, CELLS + 1, rays);
  pixel_slopes cells[CELLS + 1];
  for (size_t cell = 0; cell <= CELLS; cell++) cells[cell] = slopes_at(lens, rays[cell]);
  find_turns(camera, &role->unknowns, cells, turns);

  camera->centre_sigma_px = sigma_px(camera, &role->unknowns, turns, cells + CELLS);
  camera->worst_sigma_px = NAN;
  for (size_t cell = 0; cell < CELLS; cell++) {
    const double sigma = sigma_px(camera, &role->unknowns, turns, cells + cell);
    camera->projection_sigma_px[cell / BORE_MAP_COLUMNS][cell % BORE_MAP_COLUMNS] = sigma;
    camera->worst_sigma_px = fmax(camera->worst_sigma_px, sigma);
  }
}

// One camera's pixel of a point, and how that moves with the camera's unknowns.
typedef struct {
  bore_vec3 by_point[2];  // In the rig's frame.
  size_t count;
  double by_unknowns[2][MAX_UNKNOWNS + 6];
} sight;

static bool sight_of(const bore_bundle *rig, size_t camera, bore_vec3 point_m, sight *found) {
  const bore_camera_role *role = rig->roles + camera;
  const bore_camera *lens = rig->at.lenses + camera;
  const bore_pose *mount = rig->at.camera_from_rig + camera;
  const bore_vec3 lever_m = bore_mat3_apply(mount->rotation, point_m);
  bore_vec2 pixel;
  double by_seen[2][3], by_intrinsics[2][BORE_MAX_INTRINSICS];
  bore_camera_linearize(lens, bore_add(lever_m, mount->translation), &pixel, by_seen,
                        by_intrinsics);
  found->count = role->unknowns.count + (role->is_anchor ? 0 : 6);
  for (int axis = 0; axis < 2; axis++) {
    const bore_vec3 slope = bore_vec3_from(by_seen[axis]);
    double *next = found->by_unknowns[axis];
    found->by_point[axis] = bore_mat3_apply(bore_mat3_transpose(mount->rotation), slope);
    for (size_t i = 0; i < role->unknowns.count; i++) {
      *next++ = by_intrinsics[axis][role->unknowns.places[i]];
    }
    bore_vec3_to(slope, next);
    bore_vec3_to(bore_cross(lever_m, slope), next + 3);
  }
  return pixel.x >= 0 && pixel.y >= 0 && pixel.x <= (double)lens->width &&
         pixel.y <= (double)lens->height;
}

// False unless both cameras see the point.
static bool depth_error_at(const bore_bundle *rig, const bore_joint_covariance *covariance,
                           size_t camera, bore_vec3 point_m, bore_depth_error *error) {
  const size_t pair[2] = {0, camera};
  sight sights[2];
  if (!sight_of(rig, 0, point_m, sights) || !sight_of(rig, camera, point_m, sights + 1))
    return false;
  bore_mat3 normal = {0};
  for (int k = 0; k < 4; k++) {
    const bore_vec3 slope = sights[k / 2].by_point[k % 2];
    normal = bore_mat3_add(normal, 1, bore_mat3_outer(slope, slope));
  }
  double gain[3];  // Times a pixel's slope, it is how that pixel moves the distance.
  bore_vec3_to(bore_unit(point_m), gain);
  if (!bore_cholesky_factor(3, (double *)normal.m)) return false;
  bore_cholesky_solve(3, (double *)normal.m, gain);

  double moves[2 * (MAX_UNKNOWNS + 6)], matching = 0, calibration = 0;
  size_t places[2 * (MAX_UNKNOWNS + 6)], count = 0;
  for (int k = 0; k < 2; k++) {
    const double by_x = bore_dot(bore_vec3_from(gain), sights[k].by_point[0]);
    const double by_y = bore_dot(bore_vec3_from(gain), sights[k].by_point[1]);
    const double noise_px = rig->roles[pair[k]].noise_px;
    matching += noise_px * noise_px * (by_x * by_x + by_y * by_y);
    for (size_t i = 0; i < sights[k].count; i++) {
      places[count] = covariance->first[pair[k]] + i;
      moves[count++] = by_x * sights[k].by_unknowns[0][i] + by_y * sights[k].by_unknowns[1][i];
    }
  }
  for (size_t i = 0; i < count; i++) {
    const double *row = covariance->matrix + places[i] * covariance->size;
    for (size_t j = 0; j < count; j++) calibration += moves[i] * row[places[j]] * moves[j];
  }
  *error = (bore_depth_error){bore_norm(point_m), sqrt(calibration), sqrt(matching)};
  return true;
}

// The mean place of the board while both cameras saw it; NaN if they never did.
static bore_vec3 shared_centre_m(const bore_bundle *rig, size_t camera) {
  bore_vec3 sum = {0, 0, 0};
  double count = 0;
  for (size_t first = 0, end = 0; first < rig->snapshot_count; first = end) {
    end = bore_bundle_pose_end(rig, first);
    for (size_t i = first; rig->snapshots[first].camera == 0 && i < end; i++) {
      if (rig->snapshots[i].camera != camera) continue;
      sum = bore_add(sum, rig->at.rig_from_pattern[rig->snapshots[i].pose].translation);
      count++;
    }
  }
  return bore_scale(1 / count, sum);
}

// 1, 2, 5, 10, 20 and so on, from index 0.
static double round_distance_m(double index) {
  static const double steps[3] = {1, 2, 5};
  const double decade = floor(index / 3);
  return steps[(int)(index - 3 * decade)] * pow(10, decade);
}

void bore_find_depth_errors(const bore_bundle *rig, const bore_joint_covariance *covariance,
                            size_t camera, bore_calibrated_camera *result) {
  const bore_vec3 centre_m = shared_centre_m(rig, camera);
  const double nearest = floor(3 * log10(bore_norm(centre_m)));
  for (int i = 0; isfinite(nearest) && i < BORE_DEPTH_SAMPLES; i++) {
    const double distance_m = round_distance_m(nearest + i);
    bore_depth_error *error = result->depth_errors + result->depth_error_count;
    if (!depth_error_at(rig, covariance, camera, bore_scale(distance_m, bore_unit(centre_m)),
                        error)) {
      continue;
    }
    error->distance_m = distance_m;
    result->depth_error_count++;
  }
}
