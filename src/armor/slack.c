#include "armor/slack.h"

#include "math/cholesky.h"

enum { YAW = 5, STRETCH = 6, UNKNOWNS = 7 };  // Position, rotation and the bars' length.

static const double view_sigma_rad = 0.5;  // A plate that is seen at all faces the camera.

typedef struct {
  double cost, gradient[UNKNOWNS], information[UNKNOWNS][UNKNOWNS];
} equations;

static void add_corners(const bore_sighting *sighting, bore_vec3 middle, bore_mat3 attitude,
                        equations *sums) {
  for (size_t c = 0; c < 4; c++) {
    const bore_vec3 corner = bore_plate_corner(sighting->shape, c);
    const bore_vec3 arm = bore_mat3_apply(attitude, corner);
    const bore_vec3 half_bar = bore_scale(corner.z, bore_mat3_column(attitude, 2));
    for (size_t axis = 0; axis < 2; axis++) {
      const bore_corner_row row =
          bore_corner_linearize(&sighting->corners[c], axis, bore_add(middle, arm));
      double slopes[UNKNOWNS];
      bore_vec3_to(row.slope, slopes);
      bore_vec3_to(bore_cross(arm, row.slope), slopes + 3);
      slopes[STRETCH] = bore_dot(row.slope, half_bar);
      sums->cost += row.error_px * row.error_px;
      for (size_t i = 0; i < UNKNOWNS; i++) {
        sums->gradient[i] += slopes[i] * row.error_px;
        for (size_t j = 0; j <= i; j++) sums->information[i][j] += slopes[i] * slopes[j];
      }
    }
  }
}

bore_slack_fit bore_fit_with_slack(const bore_sighting *sighting, bore_pose world_from_plate,
                                   bore_slack slack) {
  const bore_vec3 middle =
      bore_subtract(world_from_plate.translation, sighting->world_from_camera.translation);
  const double half_bar_px =
      bore_norm(sighting->corners[0].dv) * sighting->shape->height_m / 2 / bore_norm(middle);
  const double glare = BORE_BLOOM_SIGMA_PX / half_bar_px;
  equations sums = {0};
  sums.information[3][3] = slack.variance_px2 / (slack.slant_rad * slack.slant_rad);
  sums.information[4][4] = sums.information[3][3];
  sums.information[YAW][YAW] = slack.variance_px2 / (view_sigma_rad * view_sigma_rad);
  sums.information[STRETCH][STRETCH] =
      slack.variance_px2 / (slack.stretch * slack.stretch + glare * glare);
  add_corners(sighting, middle, world_from_plate.rotation, &sums);

  bore_slack_fit fit = {.cost_px2 = sums.cost};
  if (!bore_cholesky_factor(UNKNOWNS, (double *)sums.information)) {
    for (size_t i = 0; i < 6; i++) fit.covariance.m[i][i] = INFINITY;
    return fit;
  }
  double inverse[UNKNOWNS][UNKNOWNS];
  bore_cholesky_invert(UNKNOWNS, (double *)sums.information, (double *)inverse);
  for (size_t i = 0; i < UNKNOWNS; i++) {
    double step = 0;
    for (size_t j = 0; j < UNKNOWNS; j++) step -= inverse[i][j] * sums.gradient[j];
    fit.cost_px2 += step * sums.gradient[i];
    if (i == STRETCH) continue;
    fit.motion[i] = step;
    for (size_t j = 0; j < 6; j++) fit.covariance.m[i][j] = slack.variance_px2 * inverse[i][j];
  }
  return fit;
}
