#include "pose/rig_error.h"

#include "math/mat6.h"
#include "math/pose.h"

// These add up the covariance of the pull that an error exerts on the pose.

static void add_lens_pull(const bore_pose_fit *fit, size_t begin, size_t end,
                          const bore_camera *camera, const bore_intrinsics_covariance *lens,
                          bore_mat6 *pull) {
  const size_t terms = 5 + camera->distortion_count;
  double trace = 0;
  for (size_t k = 0; k < terms; k++) trace += lens->m[k][k];
  if (trace == 0) return;

  double pulls[BORE_MAX_INTRINSICS][6] = {{0}};  // Of each term.
  for (size_t row = begin; row < end; row++) {
    const double weight = fit->rows->weights[row];
    if (weight == 0) continue;
    double by_pose[2][6], by_lens[2][BORE_MAX_INTRINSICS];
    bore_pose_fit_row_slopes(fit, row, by_pose, by_lens);
    for (size_t k = 0; k < terms; k++) {
      for (int i = 0; i < 6; i++)
        pulls[k][i] += weight * (by_pose[0][i] * by_lens[0][k] + by_pose[1][i] * by_lens[1][k]);
    }
  }
  for (size_t k = 0; k < terms; k++) {
    double shared[6] = {0};
    for (size_t l = 0; l < terms; l++) {
      for (int j = 0; j < 6; j++) shared[j] += lens->m[k][l] * pulls[l][j];
    }
    for (int i = 0; i < 6; i++) {
      for (int j = 0; j < 6; j++) pull->m[i][j] += pulls[k][i] * shared[j];
    }
  }
}

// A mount pulls by its camera's share of the information.
static void add_mount_pull(const bore_pose_fit *fit, size_t part, bore_mat6 *pull) {
  const bore_reprojection reprojection = {fit->rows, fit->pivot_m};
  const bore_placed_camera *camera = fit->rows->parts[part].camera;
  const bore_vec3 centre_m = bore_pose_inverse(camera->camera_from_first).translation;
  const bore_mat6 to_pivot =
      bore_mat6_from_lever(bore_subtract(bore_transform(&fit->pose, fit->pivot_m), centre_m));
  const bore_mat6 share = bore_reprojection_part_sums(&reprojection, part, &fit->pose).information;
  const bore_mat6 at_pivot = bore_mat6_sandwich(&to_pivot, &camera->mount_covariance);
  const bore_mat6 own = bore_mat6_sandwich(&share, &at_pivot);
  bore_mat6_add(pull, 1, &own);
}

void bore_add_rig_errors(const bore_pose_fit *fit, const bore_mat6 *inverse,
                         bore_mat6 *covariance) {
  const bore_pixel_rows *rows = fit->rows;
  if (!rows->part_count && !fit->lens_covariance) return;
  bore_mat6 pull = {0};
  if (fit->lens_covariance)
    add_lens_pull(fit, 0, rows->count, rows->camera, fit->lens_covariance, &pull);
  for (size_t c = 0; c < rows->part_count; c++) {
    const bore_pixel_part *part = &rows->parts[c];
    const bore_sensor *sensor = part->camera->sensor;
    add_lens_pull(fit, part->begin, part->begin + part->count, &sensor->camera,
                  &sensor->intrinsics_covariance, &pull);
    add_mount_pull(fit, c, &pull);
  }
  const bore_mat6 error = bore_mat6_sandwich(inverse, &pull);
  bore_mat6_add(covariance, 1, &error);
}
