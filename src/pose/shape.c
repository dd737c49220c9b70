#include "pose/shape.h"

#include "math/eigen.h"
#include "math/mat3.h"

bore_shape bore_shape_of(const bore_vec3 *points_m, size_t count) {
  const double share = 1 / (double)count;
  bore_vec3 centre = {0};
  for (size_t i = 0; i < count; i++) centre = bore_add(centre, points_m[i]);
  centre = bore_scale(share, centre);
  bore_mat3 scatter = {0};
  for (size_t i = 0; i < count; i++) {
    const bore_vec3 lever = bore_subtract(points_m[i], centre);
    scatter = bore_mat3_add(scatter, share, bore_mat3_outer(lever, lever));
  }
  const bore_eigen3 eigen = bore_mat3_eigen(scatter);
  const bore_vec3 along = bore_mat3_row(eigen.vectors, 2), across = bore_mat3_row(eigen.vectors, 1);
  return (bore_shape){
      .centre_m = centre,
      .along = along,
      .across = across,
      .normal = bore_cross(along, across),
      .length_m = sqrt(fabs(eigen.values[2])),
      .width_m = sqrt(fabs(eigen.values[1])),
      .thickness_m = sqrt(fabs(eigen.values[0])),
  };
}
