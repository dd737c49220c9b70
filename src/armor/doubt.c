#include "armor/doubt.h"

#include "math/mat6.h"

static bool is_none(const bore_mat6 *covariance) {
  double trace = 0;
  for (int i = 0; i < 6; i++) trace += covariance->m[i][i];
  return trace == 0;
}

bore_doubt bore_doubt_of_mount(const bore_track_options *options, bore_pose world_from_gimbal) {
  bore_doubt doubt = {
      .camera_m = bore_pose_apply(world_from_gimbal, options->gimbal_from_camera.translation)};
  if (is_none(&options->mount_covariance)) return doubt;
  const bore_mat6 turn = bore_mat6_from_rotation(world_from_gimbal.rotation);
  doubt.covariance = bore_mat6_sandwich(&turn, &options->mount_covariance);
  return doubt;
}

static void add_turn(bore_doubt *doubt, double factor, bore_vec3 axis) {
  if (factor == 0) return;
  bore_mat6_add_outer(&doubt->covariance, factor * factor,
                      (double[6]){0, 0, 0, axis.x, axis.y, axis.z});
}

void bore_doubt_add_faults(bore_doubt *doubt, const bore_swing_faults *faults,
                           const bore_sighting *sighting) {
  add_turn(doubt, faults->clear_lag_s, sighting->turn_rad_s);
  add_turn(doubt, faults->clear_roll_rad,
           bore_mat3_column(sighting->world_from_camera.rotation, 2));
}

// What it does to the pose of something at this place.
static bore_mat6 covariance_at(const bore_doubt *doubt, bore_vec3 place_m) {
  const bore_mat6 slopes = bore_mat6_from_lever(bore_subtract(place_m, doubt->camera_m));
  return bore_mat6_sandwich(&slopes, &doubt->covariance);
}

void bore_doubt_widen_plate(const bore_doubt *doubt, bore_plate *plate) {
  if (is_none(&doubt->covariance)) return;
  bore_mat6 covariance = covariance_at(doubt, plate->world_from_plate.translation);
  bore_mat6_add(&covariance, 1, &plate->covariance);
  *plate = bore_plate_from(plate->world_from_plate, &covariance);
}

void bore_doubt_widen_vehicle(const bore_doubt *doubt, bore_vehicle *vehicle) {
  if (is_none(&doubt->covariance)) return;
  const bore_mat6 covariance = covariance_at(doubt, vehicle->centre_m);
  const int centre_and_yaw[4] = {0, 1, 2, 5};
  for (int i = 0; i < 4; i++) {
    for (int j = 0; j < 4; j++)
      vehicle->covariance[i][j] += covariance.m[centre_and_yaw[i]][centre_and_yaw[j]];
  }
}
