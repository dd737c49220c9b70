#include "armor/doubt.h"

#include "math/mat6.h"

static const double drawn_mount_rad = 1 * BORE_DEGREE, measured_mount_rad = 0.25 * BORE_DEGREE;

static bool is_none(const bore_mat6 *covariance) {
  double trace = 0;
  for (int i = 0; i < 6; i++) trace += covariance->m[i][i];
  return trace == 0;
}

bore_mat6 bore_track_mount_covariance(const bore_track_options *options) {
  if (!is_none(&options->mount_covariance)) return options->mount_covariance;
  const bore_mat3 turn = options->gimbal_from_camera.rotation;
  double sum = 0;  // Is 3 only if each axis lies along another.
  for (int i = 0; i < 9; i++) sum += fabs(turn.m[i / 3][i % 3]);
  const bool is_drawn = sum < 3 + 1e-4;
  const bool is_own = is_drawn && bore_mat3_dot(turn, bore_mat3_identity()) > 2;
  const double sigma_rad = is_own ? 0 : is_drawn ? drawn_mount_rad : measured_mount_rad;
  bore_mat6 covariance = {0};
  for (int i = 3; i < 6; i++) covariance.m[i][i] = sigma_rad * sigma_rad;
  return covariance;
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
                           const bore_turning *turning, bore_mat3 world_from_camera) {
  add_turn(doubt, faults->lag_s, turning->rate_rad_s);
  add_turn(doubt, faults->roll_rad, bore_mat3_column(world_from_camera, 2));
  doubt->rate_rad2_s2 = bore_turning_rate_error(turning, faults->lag_s);
}

// What it does to the pose of something at this place.
static bore_mat6 covariance_at(const bore_doubt *doubt, bore_vec3 place_m) {
  const bore_mat6 slopes = bore_mat6_from_lever(bore_subtract(place_m, doubt->camera_m));
  return bore_mat6_sandwich(&slopes, &doubt->covariance);
}

// Likewise to its velocity and its rate of turn.
static bore_mat6 rates_covariance_at(const bore_doubt *doubt, bore_vec3 place_m) {
  const bore_vec3 lever = bore_subtract(place_m, doubt->camera_m), variances = doubt->rate_rad2_s2;
  bore_mat6 covariance = {0};
  bore_mat6_add_outer(&covariance, variances.x, (double[6]){0, -lever.z, lever.y, 1, 0, 0});
  bore_mat6_add_outer(&covariance, variances.y, (double[6]){lever.z, 0, -lever.x, 0, 1, 0});
  bore_mat6_add_outer(&covariance, variances.z, (double[6]){-lever.y, lever.x, 0, 0, 0, 1});
  return covariance;
}

void bore_doubt_widen_plate(const bore_doubt *doubt, bore_plate *plate) {
  if (is_none(&doubt->covariance)) return;
  bore_mat6 covariance = covariance_at(doubt, plate->world_from_plate.translation);
  bore_mat6_add(&covariance, 1, &plate->covariance);
  *plate = bore_plate_from(plate->world_from_plate, &covariance);
}

void bore_doubt_widen_vehicle(const bore_doubt *doubt, bore_vehicle *vehicle) {
  if (is_none(&doubt->covariance) || isnan(vehicle->yaw_rad)) return;
  const bore_mat6 of_pose = covariance_at(doubt, vehicle->centre_m);
  const bore_mat6 of_rates = rates_covariance_at(doubt, vehicle->centre_m);
  const int centre_and_yaw[4] = {0, 1, 2, 5};
  for (int i = 0; i < 4; i++) {
    for (int j = 0; j < 4; j++) {
      vehicle->covariance[i][j] += of_pose.m[centre_and_yaw[i]][centre_and_yaw[j]];
      vehicle->covariance[4 + i][4 + j] += of_rates.m[centre_and_yaw[i]][centre_and_yaw[j]];
    }
  }
}
