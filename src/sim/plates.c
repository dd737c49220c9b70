// Vehicles with armor plates, seen by a camera on a gimbal.
#include <boresight/sim_plates.h>
#include <stdlib.h>

#include "base/random.h"
#include "base/sizes.h"
#include "base/status.h"
#include "math/angles.h"
#include "math/pose.h"

static const double FRAME_S = 0.01, WIDEST_VIEW = 60 * M_PI / 180;

const char *bore_drive_name(bore_drive drive) {
  static const char *const names[] = {"spin", "stand", "turn", "strafe", "dodge"};
  return (size_t)drive < BORE_COUNT_OF(names) ? names[drive] : NULL;
}

bore_plate_scene bore_plate_scene_defaults(void) {
  return (bore_plate_scene){.vehicles = 1, .range_m = 3, .duration_s = 4, .noise_px = 0.4};
}

// A steady turn with a wobble, and a swerve from side to side whose ends are sharp if `snap` is
// near 1.
static const struct {
  double rate_rad_s, wobble_rad, swerve_m, snap;
} manners[] = {
    [BORE_DRIVE_SPIN] = {8, 0.1, 0.01, 0.1}, [BORE_DRIVE_STAND] = {0, 0, 0, 0.1},
    [BORE_DRIVE_TURN] = {1, 0.15, 0, 0.1},   [BORE_DRIVE_STRAFE] = {0, 0.2, 0.6, 0.1},
    [BORE_DRIVE_DODGE] = {7, 1.6, 0.5, 0.9},
};

typedef struct {
  bore_vec3 home_m;
  double heading_rad, rate_rad_s, phase_rad;
  double radii_m[2], step_m;
  bore_mat3 lean, mounts[BORE_MOST_PLATES];
} vehicle;

typedef struct {
  const bore_plate_scene *scene;
  bore_plate_shape shape;
  bore_random random;
  bore_vec3 drift_rad;  // The error of the gimbal's attitude.
  bore_plate_run *run;
  int64_t *stamps_ns;
  bore_plate_detection *detections;
  bore_pose *poses;
} stage;

static bore_mat3 turned(double x, double y, double z) {
  return bore_rotation_from_vector((bore_vec3){x, y, z});
}

static double normal(stage *play, double sigma) {
  return sigma * bore_random_normal(&play->random);
}

static bool chance(stage *play, double share) {
  return bore_random_between(&play->random, 0, 1) < share;
}

// Vehicles stand abreast, 0.9 m apart.
static vehicle draw_vehicle(stage *play, size_t index) {
  const bore_plate_scene *scene = play->scene;
  const bool is_outpost = scene->type == BORE_PLATE_OUTPOST;
  const double left_m = 0.9 * ((double)index - (double)(scene->vehicles - 1) / 2);
  vehicle made = {.home_m = {scene->range_m, left_m, is_outpost ? 0.9 : -0.25}};
  made.heading_rad = bore_random_between(&play->random, -0.6, 0.6);
  made.phase_rad = bore_random_between(&play->random, 0, 2 * M_PI);
  made.rate_rad_s = is_outpost ? 0.8 * M_PI : manners[scene->drive].rate_rad_s;
  if (chance(play, 0.5)) made.rate_rad_s *= -1;
  for (size_t i = 0; i < 2; i++) {
    made.radii_m[i] =
        is_outpost ? play->shape.radius_m : bore_random_between(&play->random, 0.2, 0.28);
  }
  made.step_m = is_outpost ? 0 : bore_random_between(&play->random, -0.05, 0.05);
  const double lean_x = normal(play, 0.7 * BORE_DEGREE), lean_y = normal(play, 0.7 * BORE_DEGREE);
  made.lean = turned(lean_x, lean_y, 0);
  for (size_t p = 0; p < play->shape.count; p++) {
    const bore_mat3 tilt = turned(0, play->shape.tilt_rad + normal(play, BORE_DEGREE), 0);
    made.mounts[p] = bore_mat3_multiply(tilt, turned(normal(play, 0.3 * BORE_DEGREE), 0, 0));
  }
  return made;
}

static bore_plate_truth place(const stage *play, const vehicle *robot, size_t plate, double t) {
  const bool is_outpost = play->scene->type == BORE_PLATE_OUTPOST;
  const bore_drive drive = is_outpost ? BORE_DRIVE_STAND : play->scene->drive;
  const double beat = 2.5 * t + robot->phase_rad, snap = manners[drive].snap;
  const double aside_m = manners[drive].swerve_m * asin(snap * sin(beat)) / asin(snap);
  const double yaw_rad = robot->heading_rad + robot->rate_rad_s * t +
                         manners[drive].wobble_rad * sin(beat) +
                         2 * M_PI * (double)plate / (double)play->shape.count;
  const bore_mat3 side = bore_mat3_multiply(robot->lean, turned(0, 0, yaw_rad));
  const bore_vec3 arm = {-robot->radii_m[plate % 2], 0, (double)(plate % 2) * robot->step_m};
  bore_plate_truth truth = {.centre_m = bore_add(robot->home_m, (bore_vec3){0, aside_m, 0})};
  truth.world_from_plate = (bore_pose){bore_mat3_multiply(side, robot->mounts[plate]),
                                       bore_add(truth.centre_m, bore_mat3_apply(side, arm))};
  const bore_vec3 inward = bore_mat3_column(truth.world_from_plate.rotation, 0);
  truth.yaw_rad = atan2(inward.y, inward.x);
  truth.yaw_rate_rad_s = robot->rate_rad_s + 2.5 * manners[drive].wobble_rad * cos(beat);
  truth.plate = (double)plate;
  return truth;
}

// The gimbal hunts about the middle of the vehicles.
static bore_pose aim(const stage *play, double height_m, double t) {
  const bore_vec3 position = {0, play->scene->camera_sway_m * sin(1.7 * t), 0};
  const double range_m = play->scene->range_m;
  const bore_mat3 pan = turned(0, 0, atan2(-position.y, range_m) + 3 * BORE_DEGREE * sin(4 * t));
  const bore_mat3 nod =
      turned(BORE_DEGREE * sin(2 * t), BORE_DEGREE * sin(3 * t) - atan2(height_m, range_m), 0);
  return bore_pose_compose((bore_pose){bore_mat3_multiply(pan, nod), position},
                           bore_forward_mount());
}

// False if a corner is out of the image.
static bool photograph(stage *play, bore_pose camera_from_plate, bore_vec2 pixels[4]) {
  const bore_camera *camera = &play->run->camera;
  for (size_t c = 0; c < 4; c++) {
    const bore_vec3 corner = {0, (c < 2 ? 0.5 : -0.5) * play->shape.width_m,
                              (c % 3 ? 0.5 : -0.5) * play->shape.height_m};
    bore_camera_project(camera, bore_transform(&camera_from_plate, corner), &pixels[c], NULL);
    const double sigma_px = play->scene->noise_px * (chance(play, 0.02) ? 5 : 1);
    pixels[c].x += normal(play, sigma_px);
    pixels[c].y += normal(play, sigma_px);
    const bool is_inside = pixels[c].x >= 0 && pixels[c].x < (double)camera->width &&
                           pixels[c].y >= 0 && pixels[c].y < (double)camera->height;
    if (!is_inside) return false;
  }
  return true;
}

static void record(stage *play, size_t frame, bore_pose world_from_camera, size_t id,
                   bore_plate_truth truth) {
  const size_t row = play->run->table.count;
  const bore_pose camera_from_plate =
      bore_pose_compose(bore_pose_inverse(world_from_camera), truth.world_from_plate);
  if (!photograph(play, camera_from_plate, play->detections[row].corners)) return;
  play->detections[row].type = play->scene->type;
  play->detections[row].id = (int64_t)id;
  play->stamps_ns[row] = (int64_t)frame * llround(1e9 * FRAME_S);
  play->poses[row] = world_from_camera;
  play->poses[row].rotation =
      bore_mat3_multiply(bore_rotation_from_vector(play->drift_rad), world_from_camera.rotation);
  play->run->truth[row] = truth;
  play->run->table.count++;
}

// Something that looks like a plate, on or beside a vehicle.
static bore_plate_truth mirage(stage *play, bore_plate_truth near) {
  double motion[6];
  for (size_t i = 0; i < 6; i++) motion[i] = normal(play, i < 3 ? 0.2 : 0.15);
  const bore_pose upright = {turned(0, play->shape.tilt_rad, 0), near.centre_m};
  return (bore_plate_truth){
      bore_pose_moved(upright, motion, near.centre_m), {NAN, NAN, NAN}, NAN, NAN, NAN, NAN};
}

static void shoot_frame(stage *play, const vehicle *robots, size_t frame) {
  const double t = FRAME_S * (double)frame;
  const bore_pose camera = aim(play, robots[0].home_m.z, t);
  double jolt[3];
  for (size_t i = 0; i < 3; i++) jolt[i] = normal(play, 0.02 * BORE_DEGREE);
  play->drift_rad = bore_add(bore_scale(0.96, play->drift_rad), bore_vec3_from(jolt));
  for (size_t v = 0; v < play->scene->vehicles; v++) {
    bore_plate_truth truth = {0};
    for (size_t p = 0; p < play->shape.count; p++) {
      truth = place(play, &robots[v], p, t);
      const bore_vec3 sight = bore_subtract(truth.world_from_plate.translation, camera.translation);
      truth.view_rad = remainder(truth.yaw_rad - atan2(sight.y, sight.x), 2 * M_PI);
      if (fabs(truth.view_rad) > WIDEST_VIEW || chance(play, play->scene->missed_share)) continue;
      record(play, frame, camera, v + 1, truth);
    }
    if (chance(play, play->scene->false_share))
      record(play, frame, camera, v + 1, mirage(play, truth));
  }
}

static bool is_sound(const bore_plate_scene *scene) {
  return bore_drive_name(scene->drive) && bore_plate_type_name(scene->type) &&
         scene->vehicles >= 1 && scene->vehicles <= BORE_MOST_SIM_VEHICLES && scene->range_m >= 1 &&
         scene->range_m <= 30 && scene->duration_s >= FRAME_S && scene->duration_s <= 3600 &&
         scene->noise_px >= 0 && isfinite(scene->camera_sway_m) && scene->missed_share >= 0 &&
         scene->missed_share <= 1 && scene->false_share >= 0 && scene->false_share <= 1;
}

bore_status bore_sim_plates(const bore_plate_scene *scene, uint64_t seed, bore_plate_run *run,
                            bore_reason *reason) {
  *run = (bore_plate_run){.camera = {.fx = 1400,
                                     .fy = 1400,
                                     .cx = 719.5,
                                     .cy = 539.5,
                                     .distortion = {-0.1, 0.08},
                                     .distortion_count = 5,
                                     .width = 1440,
                                     .height = 1080}};
  if (!is_sound(scene)) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "a scene has 1 to %d vehicles at 1 to 30 m, lasts 0.01 to 3600 s, and has "
                     "shares from 0 to 1",
                     BORE_MOST_SIM_VEHICLES);
  }
  bore_camera_prepare(&run->camera, NULL);
  const size_t frames = (size_t)llround(scene->duration_s / FRAME_S);
  const size_t most = frames * scene->vehicles * (BORE_MOST_PLATES + 1);
  stage play = {scene, bore_track_defaults().shapes[scene->type], {seed}, .run = run};
  run->table.stamps_ns = play.stamps_ns = calloc(most, sizeof *play.stamps_ns);
  run->table.detections = play.detections = calloc(most, sizeof *play.detections);
  run->table.world_from_gimbal = play.poses = calloc(most, sizeof *play.poses);
  run->truth = calloc(most, sizeof *run->truth);
  if (!play.stamps_ns || !play.detections || !play.poses || !run->truth) {
    bore_plate_run_free(run);
    return bore_fail(reason, BORE_NO_MEMORY, "out of memory");
  }
  vehicle robots[BORE_MOST_SIM_VEHICLES] = {0};
  for (size_t v = 0; v < scene->vehicles; v++) robots[v] = draw_vehicle(&play, v);
  for (size_t frame = 0; frame < frames; frame++) shoot_frame(&play, robots, frame);
  return BORE_OK;
}

void bore_plate_run_free(bore_plate_run *run) {
  free((void *)run->table.stamps_ns);
  free((void *)run->table.detections);
  free((void *)run->table.world_from_gimbal);
  free(run->truth);
  *run = (bore_plate_run){0};
}
