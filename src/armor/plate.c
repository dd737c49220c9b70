#include "armor/plate.h"

#include "math/mat6.h"

bore_mat3 bore_plate_attitude(double yaw_rad, double tilt_rad) {
  return bore_mat3_multiply(bore_turn_about(2, yaw_rad), bore_turn_about(1, tilt_rad));
}

bore_pose bore_forward_mount(void) {
  return (bore_pose){.rotation = {{{0, 0, 1}, {-1, 0, 0}, {0, -1, 0}}}};
}

bore_plate bore_plate_from(bore_pose world_from_plate, const bore_mat6 *covariance) {
  const bore_vec3 normal = bore_mat3_column(world_from_plate.rotation, 0);
  // Turns about level axes also change the azimuth of a tilted normal.
  const double slant = -normal.z / (normal.x * normal.x + normal.y * normal.y);
  const double slopes[3] = {slant * normal.x, slant * normal.y, 1};
  double variance = 0;
  for (int i = 0; i < 3; i++) {
    for (int j = 0; j < 3; j++) variance += slopes[i] * covariance->m[3 + i][3 + j] * slopes[j];
  }
  return (bore_plate){world_from_plate, *covariance, bore_azimuth(normal), sqrt(variance)};
}

bore_plate bore_plate_moved(bore_pose a_from_b, const bore_plate *plate_b) {
  const bore_mat6 turn = bore_mat6_from_rotation(a_from_b.rotation);
  const bore_mat6 covariance = bore_mat6_sandwich(&turn, &plate_b->covariance);
  const bore_pose pose = bore_pose_compose(a_from_b, plate_b->world_from_plate);
  return bore_plate_from(pose, &covariance);
}
