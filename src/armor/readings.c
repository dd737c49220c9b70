#include "armor/readings.h"

#include "armor/frame.h"

// No plate is detected beyond these. A wrong reading can fit nearly anything there.
static const double widest_view_rad = 72 * BORE_DEGREE, steepest_sight_rad = 50 * BORE_DEGREE;

bore_trial bore_try_reading(const bore_reading *reading, bore_arena *arena) {
  const bore_pose camera =
      bore_pose_compose(reading->world_from_gimbal, reading->gimbal_from_camera);
  const bore_trial failure = {.twist_px2 = NAN, .chi_square = INFINITY};
  bore_sighting sighting;
  if (bore_sighting_from(reading->camera, reading->options, camera, reading->detection,
                         &sighting)) {
    return failure;
  }
  sighting.shape = &reading->shape;
  bore_frame_fit fit;
  if (!bore_fit_frame(&sighting, arena, &fit)) return failure;
  const double view_rad =
      fabs(remainder(fit.plate.yaw_rad - bore_azimuth(sighting.direction), 2 * M_PI));
  if (view_rad > widest_view_rad + reading->slack.slant_rad) return failure;
  if (fabs(sighting.direction.z) > sin(steepest_sight_rad)) return failure;

  const bore_pose pose = bore_upright_pose(&sighting, fit.plate);
  bore_vec2 errors_px[4];
  bore_sighting_residuals(&sighting, pose, errors_px);
  const bore_vec2 twist = bore_corners_twist(errors_px);
  const double twist_px2 = twist.x * twist.x + twist.y * twist.y;
  const double cost_px2 = bore_fit_with_slack(&sighting, pose, reading->slack).cost_px2;
  return (bore_trial){twist_px2,
                      (cost_px2 - twist_px2) / reading->slack.variance_px2,
                      view_rad,
                      sighting.direction.z,
                      bore_image_rise(reading, 0),
                      bore_image_rise(reading, 2)};
}

double bore_image_rise(const bore_reading *reading, int axis) {
  return bore_dot(bore_mat3_row(reading->world_from_gimbal.rotation, 2),
                  bore_mat3_column(reading->gimbal_from_camera.rotation, axis));
}

static void take_gimbal_axes(bore_reading *taken) {
  taken->gimbal_from_camera = bore_forward_mount();
}

static void take_optical_axes(bore_reading *taken) {
  taken->gimbal_from_camera = bore_pose_identity();
}

static void invert(bore_reading *taken) {
  taken->world_from_gimbal.rotation = bore_mat3_transpose(taken->world_from_gimbal.rotation);
}

static void put_w_last(bore_reading *taken) {
  const bore_quat q = bore_rotation_to_quat(taken->world_from_gimbal.rotation);
  taken->world_from_gimbal.rotation = bore_rotation_from_quat((bore_quat){q.y, q.z, q.w, q.x});
}

static void point_z_up(bore_reading *taken) {
  bore_mat3 *turn = &taken->world_from_gimbal.rotation;
  *turn = bore_mat3_multiply((bore_mat3){{{1, 0, 0}, {0, -1, 0}, {0, 0, -1}}}, *turn);
}

static void narrow(bore_reading *taken) {
  taken->shape.width_m *= 0.135 / 0.225;
}

static void widen(bore_reading *taken) {
  taken->shape.width_m *= 0.225 / 0.135;
}

static void reverse_tilt(bore_reading *taken) {
  taken->shape.tilt_rad *= -1;
}

static void shorten_bars(bore_reading *taken) {
  taken->shape.height_m *= 0.8;
}

static void lengthen_bars(bore_reading *taken) {
  taken->shape.height_m *= 1.25;
}

static const struct {
  void (*change)(bore_reading *taken);
  const char *advice;
} rivals[BORE_RIVALS] = {
    [BORE_RIVAL_NARROW] = {narrow,
                           "they fit a plate 0.6 times as wide, as a small one is beside a large "
                           "one; correct the type or the plate size"},
    [BORE_RIVAL_WIDE] = {widen,
                         "they fit a plate 1.7 times as wide, as a large one is beside a small "
                         "one; correct the type or the plate size"},
    [BORE_RIVAL_GIMBAL_AXES] =
        {take_gimbal_axes,
         "they fit if the attitude is a gimbal's, with x forward and z up; "
         "give the camera's mount: name the rig's gimbal, or else say \"forward\""},
    [BORE_RIVAL_OPTICAL_AXES] =
        {take_optical_axes, "they fit if the attitude is the camera's own; leave out the mount"},
    [BORE_RIVAL_INVERTED] =
        {invert,
         "they fit if the attitude is inverted; give world_from_camera, not camera_from_world"},
    [BORE_RIVAL_W_FIRST] = {put_w_last,
                            "they fit if the attitude's quaternion has w first; name or order its "
                            "parts as x, y, z, w"},
    [BORE_RIVAL_Z_DOWN] =
        {point_z_up,
         "they fit if the world's z points down; give the attitude in a world with z up"},
    [BORE_RIVAL_OTHER_TILT] = {reverse_tilt,
                               "they fit a plate that tilts the other way; correct the type "
                               "between outpost and robot, or the tilt"},
    [BORE_RIVAL_SHORT_BARS] =
        {shorten_bars, "they fit light bars that are a fifth shorter; correct the plate size"},
    [BORE_RIVAL_LONG_BARS] =
        {lengthen_bars, "they fit light bars that are a quarter longer; correct the plate size"},
};

bore_trial bore_try_rival(bore_reading given, bore_rival rival, bore_arena *arena) {
  rivals[rival].change(&given);
  return bore_try_reading(&given, arena);
}

const char *bore_rival_advice(bore_rival rival) {
  return rivals[rival].advice;
}
