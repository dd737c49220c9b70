#include <boresight/sim_check.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/nanoseconds.h"
#include "base/sizes.h"
#include "base/status.h"
#include "math/turn.h"
#include "rig/sensors.h"
#include "sim/waves.h"

enum { IMU, MARKER, CAM0, CAM1, CAM2, SENSORS, MATCHES = 40, RAYS = 3000 };
static const int64_t START_NS = 1800000000000000000;
static const double TICK_S = 0.005, NOISE_PX = 0.4, WRONG_SHARE = 0.1;
static const double STATED_M = 5e-4, STATED_RAD = 2e-4, STATED_S = 1e-4;

typedef struct {
  bore_sample_kind kind;
  size_t sensor, other_sensor, ticks;  // From one sample to the next.
} source;

static const source IN_HAND[] = {
    {BORE_SAMPLE_GYRO, IMU, 0, 1},         {BORE_SAMPLE_POSE, MARKER, 0, 2},
    {BORE_SAMPLE_POSE, CAM0, 0, 10},       {BORE_SAMPLE_MATCHES, CAM0, CAM1, 20},
    {BORE_SAMPLE_MATCHES, CAM0, CAM2, 20}, {BORE_SAMPLE_MATCHES, CAM1, CAM2, 20}};
static const source PARKED[] = {
    {BORE_SAMPLE_SCAN, 2, 0, 100}, {BORE_SAMPLE_SCAN, 1, 0, 100}, {BORE_SAMPLE_SCAN, 0, 0, 100}};

// A sensor as it really is.
typedef struct {
  bore_pose body_from_sensor;
  double offset_s;  // t_body = t_sensor + offset.
  bore_camera camera;
} true_sensor;

struct bore_check_run {
  bore_check_scene scene;
  bore_random random;
  bore_rig rig;
  true_sensor sensors[SENSORS];
  true_sensor *changing;  // NULL once it has changed.
  bore_vec3 change;

  bore_waves turning, marker_error;
  bore_mat3 gyro_matrix;
  bore_vec3 gyro_bias_rad_s, odometry_error_rad;
  size_t turn;  // Counts through the sources of each tick.
  bore_pixel_match matches[MATCHES];
  double xyz[3 * RAYS];
};

static bore_pose random_move(bore_random *random, double sigma_m, double sigma_rad) {
  const bore_mat3 rotation = bore_rotation_from_vector(bore_random_vector(random, sigma_rad));
  return (bore_pose){rotation, bore_random_vector(random, sigma_m)};
}

// The first sensor's frame and clock are the body's.
static bore_status add_sensor(bore_check_run *run, const char *name, bore_sensor_kind kind,
                              bore_pose mount, bore_reason *reason) {
  const size_t index = run->rig.count;
  true_sensor *truth = run->sensors + index;
  truth->body_from_sensor = index ? mount : bore_pose_identity();
  truth->camera = (bore_camera){.fx = 420,
                                .fy = 420,
                                .cx = 376,
                                .cy = 240,
                                .distortion = {-0.1},
                                .distortion_count = 4,
                                .width = 752,
                                .height = 480};
  bore_status status = bore_camera_prepare(&truth->camera, reason);
  if (status != BORE_OK) return status;
  status = kind == BORE_SENSOR_CAMERA
               ? bore_rig_set_camera(&run->rig, name, &truth->camera, NULL, reason)
               : bore_rig_add(&run->rig, name, kind, reason);
  if (status != BORE_OK || index == 0) return status;

  bore_sensor *stated = run->rig.sensors + index;
  snprintf(stated->parent, sizeof stated->parent, "%s", run->scene.is_parked ? "lidar0" : "imu");
  snprintf(stated->clock, sizeof stated->clock, "%s", run->scene.is_parked ? "lidar0" : "imu");
  stated->parent_from_sensor =
      bore_pose_compose(mount, random_move(&run->random, STATED_M, STATED_RAD));
  for (int i = 0; i < 6; i++)
    stated->mount_covariance.m[i][i] = pow(i < 3 ? STATED_M : STATED_RAD, 2);
  truth->offset_s = bore_random_between(&run->random, -0.02, 0.02);
  stated->time_offset_s = truth->offset_s + STATED_S * bore_random_normal(&run->random);
  stated->time_offset_sigma_s = STATED_S;
  return BORE_OK;
}

static bore_status build_rig(bore_check_run *run, bore_reason *reason) {
  static const char *const names[] = {"imu", "marker", "cam0", "cam1", "cam2"};
  static const char *const lidars[] = {"lidar0", "lidar1", "lidar2"};
  static const bore_vec3 places_m[] = {
      {0, 0, 0}, {0, -0.1, 0}, {-0.1, 0, 0}, {0.1, 0, 0}, {0, 0.15, 0}};
  const bool is_parked = run->scene.is_parked;
  bore_status status = BORE_OK;
  for (size_t s = 0; status == BORE_OK && s < (is_parked ? BORE_COUNT_OF(lidars) : SENSORS); s++) {
    bore_pose mount = random_move(&run->random, 0.01, !is_parked && s == MARKER ? 1 : 0.05);
    mount.translation = bore_add(mount.translation, places_m[s]);
    const bore_sensor_kind kind = s == IMU      ? BORE_SENSOR_IMU
                                  : s == MARKER ? BORE_SENSOR_FRAME
                                                : BORE_SENSOR_CAMERA;
    status = add_sensor(run, is_parked ? lidars[s] : names[s], is_parked ? BORE_SENSOR_LIDAR : kind,
                        mount, reason);
  }
  return status;
}

bore_status bore_check_run_create(const bore_check_scene *scene, uint64_t seed,
                                  bore_check_run **run, bore_reason *reason) {
  bore_check_run *self = *run = calloc(1, sizeof *self);
  if (!self) return bore_fail(reason, BORE_NO_MEMORY, "out of memory");
  self->scene = *scene;
  self->random.state = seed;
  self->turning = bore_random_waves(scene->turning, &self->random);
  self->marker_error = bore_random_waves(BORE_TURNING_FREELY, &self->random);
  self->gyro_bias_rad_s = bore_random_vector(&self->random, 0.01);
  const bore_vec3 stretch = bore_random_vector(&self->random, 0.05);
  self->gyro_matrix = bore_mat3_add(bore_mat3_identity(), 1, bore_mat3_outer(stretch, stretch));
  const bore_vec3 direction = bore_unit(bore_random_vector(&self->random, 1));
  self->change = bore_scale(scene->sensor ? scene->size : 0,
                            scene->aspect < BORE_ASPECT_CLOCK ? direction : (bore_vec3){1, 0, 0});
  bore_sensor *changing = NULL;
  bore_status status = build_rig(self, reason);
  if (status == BORE_OK && scene->sensor)
    status = bore_rig_expect(&self->rig, scene->sensor, &changing, reason);
  if (changing) self->changing = self->sensors + (changing - self->rig.sensors);
  if (status == BORE_OK) return BORE_OK;
  bore_check_run_destroy(self);
  *run = NULL;
  return status;
}

void bore_check_run_destroy(bore_check_run *run) {
  if (run) bore_rig_free(&run->rig);
  free(run);
}

const bore_rig *bore_check_run_rig(const bore_check_run *run) {
  return &run->rig;
}

bore_vec3 bore_check_run_change(const bore_check_run *run) {
  return run->change;
}

static void make_change(true_sensor *sensor, bore_aspect aspect, bore_vec3 change) {
  bore_pose move = bore_pose_identity();
  if (aspect == BORE_ASPECT_ROTATION) move.rotation = bore_rotation_from_vector(change);
  if (aspect == BORE_ASPECT_POSITION) move.translation = change;
  sensor->body_from_sensor = bore_pose_compose(sensor->body_from_sensor, move);
  if (aspect == BORE_ASPECT_CLOCK) sensor->offset_s += change.x;
  if (aspect == BORE_ASPECT_FOCAL) sensor->camera.fx = sensor->camera.fy *= 1 + change.x;
}

// It turns by some twenty degrees each way.
static bore_mat3 attitude(const bore_check_run *run, size_t sensor, double time_s) {
  const bore_vec3 waved = bore_scale(2, bore_waves_at(&run->turning, time_s));
  return bore_mat3_multiply(bore_rotation_from_vector(waved),
                            run->sensors[sensor].body_from_sensor.rotation);
}

static bore_vec3 read_gyro(bore_check_run *run, double time_s) {
  const double step_s = 1e-3, density = 2e-4, walk = 2e-5;
  const bore_vec3 turn = bore_turn_between(attitude(run, IMU, time_s - step_s / 2),
                                           attitude(run, IMU, time_s + step_s / 2));
  run->gyro_bias_rad_s =
      bore_add(run->gyro_bias_rad_s, bore_random_vector(&run->random, walk * sqrt(TICK_S)));
  const bore_vec3 noise = bore_random_vector(&run->random, density / sqrt(TICK_S));
  return bore_add(bore_mat3_apply(run->gyro_matrix, bore_scale(1 / step_s, turn)),
                  bore_add(run->gyro_bias_rad_s, noise));
}

// Beside their noise, the marker's poses wander by a fiftieth of a degree, and the odometry drifts.
static bore_mat3 read_pose(bore_check_run *run, size_t sensor, double time_s) {
  if (sensor == CAM0) {
    run->odometry_error_rad =
        bore_add(run->odometry_error_rad, bore_random_vector(&run->random, 1e-4));
  }
  const bore_vec3 slow = sensor == CAM0
                             ? run->odometry_error_rad
                             : bore_scale(2e-3, bore_waves_at(&run->marker_error, time_s));
  const bore_mat3 noise = bore_rotation_from_vector(bore_random_vector(&run->random, 5e-4));
  return bore_mat3_multiply(bore_rotation_from_vector(slow),
                            bore_mat3_multiply(attitude(run, sensor, time_s), noise));
}

static bore_vec2 random_pixel(bore_random *random, const bore_camera *camera) {
  const double x = bore_random_between(random, 0, (double)camera->width);
  return (bore_vec2){x, bore_random_between(random, 0, (double)camera->height)};
}

static size_t find_matches(bore_check_run *run, const true_sensor *a, const true_sensor *b) {
  const bore_pose b_from_a =
      bore_pose_compose(bore_pose_inverse(b->body_from_sensor), a->body_from_sensor);
  size_t count = 0;
  for (int i = 0; i < MATCHES; i++) {
    bore_vec2 pixel = random_pixel(&run->random, &a->camera), other;
    bore_vec3 ray;
    bore_camera_unproject(&a->camera, pixel, &ray);
    const bore_vec3 point = bore_scale(1 / bore_random_between(&run->random, 0.1, 0.7), ray);
    if (!bore_camera_project(&b->camera, bore_pose_apply(b_from_a, point), &other, NULL) ||
        fabs(other.x - b->camera.cx) > b->camera.cx ||
        fabs(other.y - b->camera.cy) > b->camera.cy) {
      continue;
    }
    if (bore_random_between(&run->random, 0, 1) < WRONG_SHARE)
      other = random_pixel(&run->random, &b->camera);
    const bore_vec3 noise = bore_random_vector(&run->random, NOISE_PX);
    pixel = (bore_vec2){pixel.x + noise.x, pixel.y + noise.y};
    other = (bore_vec2){other.x + noise.z, other.y + NOISE_PX * bore_random_normal(&run->random)};
    run->matches[count++] = (bore_pixel_match){pixel, other};
  }
  return count;
}

static bore_points take_scan(bore_check_run *run, const true_sensor *lidar) {
  const bore_scene room = {BORE_SCENE_ROOM, 1};
  const bore_pose world_from_lidar =
      bore_pose_compose(bore_sim_viewpoint(room, BORE_SCANNER_LIDAR, 1), lidar->body_from_sensor);
  const size_t count = bore_sim_scan(room, (bore_scanner){BORE_SCANNER_LIDAR, RAYS, 0.005},
                                     world_from_lidar, bore_random_bits(&run->random), run->xyz);
  return bore_points_from_doubles(run->xyz, count);
}

bool bore_check_run_next(bore_check_run *run, double end_s, bore_check_sample *sample) {
  const source *sources = run->scene.is_parked ? PARKED : IN_HAND;
  const size_t count = run->scene.is_parked ? BORE_COUNT_OF(PARKED) : BORE_COUNT_OF(IN_HAND);
  while (run->turn / count % sources[run->turn % count].ticks != 0) run->turn++;
  const size_t tick = run->turn / count;
  const double time_s = (double)tick * TICK_S;
  if (!(time_s < end_s)) return false;
  if (run->changing && time_s >= run->scene.at_s) {
    make_change(run->changing, run->scene.aspect, run->change);
    run->changing = NULL;
  }
  const source from = sources[run->turn++ % count];
  const true_sensor *sensor = run->sensors + from.sensor;
  *sample = (bore_check_sample){.kind = from.kind,
                                .sensor = from.sensor,
                                .stamp_ns = bore_stamp_after(START_NS, time_s - sensor->offset_s),
                                .other_sensor = from.other_sensor,
                                .matches = run->matches};
  if (from.kind == BORE_SAMPLE_GYRO) sample->gyro_rad_s = read_gyro(run, time_s);
  if (from.kind == BORE_SAMPLE_POSE)
    sample->world_from_sensor = read_pose(run, from.sensor, time_s);
  if (from.kind == BORE_SAMPLE_SCAN) sample->scan = take_scan(run, sensor);
  if (from.kind == BORE_SAMPLE_MATCHES)
    sample->match_count = find_matches(run, sensor, run->sensors + from.other_sensor);
  return true;
}
