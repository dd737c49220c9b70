#include "rig/lens_doubt.h"

#include "math/mat6.h"

void bore_change_between_lenses(const bore_camera *from, const bore_camera *to,
                                double change_px[4]) {
  const bore_vec2 from_px = bore_camera_central_focal_px(from);
  const bore_vec2 to_px = bore_camera_central_focal_px(to);
  change_px[0] = from->fx * (to_px.x / from_px.x - 1);
  change_px[1] = from->fy * (to_px.y / from_px.y - 1);
  change_px[2] = to->cx - from->cx;
  change_px[3] = to->cy - from->cy;
}

void bore_add_lens_change(bore_intrinsics_covariance *lens, double share,
                          const double change_px[4]) {
  for (int k = 0; k < 4; k++) {
    for (int l = 0; l < 4; l++) lens->m[k][l] += share * change_px[k] * change_px[l];
  }
}

void bore_add_lens_doubt(bore_mat6 *covariance, const bore_lens_slopes *slopes,
                         const bore_intrinsics_covariance *lens) {
  bore_mat6 lower = {0};
  for (size_t k = 0; k < BORE_MAX_INTRINSICS; k++) {
    for (size_t l = 0; l < BORE_MAX_INTRINSICS; l++) {
      const double *by_k = slopes->by_intrinsic[k], *by_l = slopes->by_intrinsic[l];
      for (int i = 0; i < 6; i++) {
        for (int j = 0; j <= i; j++) lower.m[i][j] += by_k[i] * lens->m[k][l] * by_l[j];
      }
    }
  }
  const bore_mat6 added = bore_mat6_mirrored(lower);
  bore_mat6_add(covariance, 1, &added);
}
