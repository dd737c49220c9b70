#include <boresight/sim_fuse.h>
#include <stdlib.h>

#include "base/nanoseconds.h"
#include "base/status.h"
#include "fuse/kinds.h"
#include "math/pose.h"
#include "math/turn.h"
#include "sim/inertial.h"
#include "sim/waves.h"

enum { TICK_HZ = 20, LANDMARKS = 10, BEACONS = 5, POSES = 0, ODOMETRY, RANGES, CAMERA, SENSORS };

static const char *const NAMES[SENSORS] = {"poses", "odometry", "ranges", "camera"};
static const bore_vec3 BEACONS_M[BEACONS] = {
    {-3, -4, 2.5}, {4, -4, 2}, {4, 3, 3}, {-3, 3, -1}, {0, -1, 4}};

typedef struct {
  bore_fuse_scene *scene;
  bore_random random;
  double outlier_share, odometry_scale;
  bore_pose imu_from[SENSORS];
  double offset_s[SENSORS];
  bore_vec3 landmarks_m[LANDMARKS];
} stage;

static bore_pose pose_at(const stage *self, double time_s, bore_pose imu_from_sensor) {
  const bore_pose upright = {.rotation = {{{1, 0, 0}, {0, 0, -1}, {0, 1, 0}}}};
  const bore_pose imu = bore_inertial_pose_at(&self->scene->inertial, time_s);
  return bore_pose_compose(upright, bore_pose_compose(imu, imu_from_sensor));
}

// The velocity along the world's axes, and the rate of turn along the sensor's.
static void twist_at(const stage *self, double time_s, bore_pose mount, bore_vec3 twist[2]) {
  const double step_s = 1e-4;
  const bore_pose a = pose_at(self, time_s, mount), b = pose_at(self, time_s + step_s, mount);
  twist[0] = bore_scale(1 / step_s, bore_subtract(b.translation, a.translation));
  twist[1] = bore_scale(1 / step_s, bore_turn_between(a.rotation, b.rotation));
}

// Adds an observation, with noise on its first `noisy` values.
static void observe(stage *self, size_t sensor, double time_s, bore_observation seen,
                    size_t noisy) {
  bore_fuse_scene *scene = self->scene;
  const double *sigma = scene->noise.sigma[seen.kind];
  for (size_t i = 0; i < noisy; i++)
    seen.value[i] += sigma[bore_kinds[seen.kind].parts[i]] * bore_random_normal(&self->random);
  if (bore_random_between(&self->random, 0, 1) < self->outlier_share)
    seen.value[0] += sigma[0] * bore_random_between(&self->random, 30, 100);
  seen.sensor = NAMES[sensor];
  seen.stamp_ns = bore_stamp_after(scene->imu.stamps_ns[0], time_s - self->offset_s[sensor]);
  scene->observations[scene->count++] = seen;
}

static void observe_landmarks(stage *self, double time_s) {
  const bore_camera *camera = &bore_rig_camera_at(&self->scene->rig, 0)->camera;
  const bore_pose from_world = bore_pose_inverse(pose_at(self, time_s, self->imu_from[CAMERA]));
  for (size_t i = 0; i < LANDMARKS; i++) {
    bore_vec2 at;
    if (!bore_camera_project(camera, bore_transform(&from_world, self->landmarks_m[i]), &at,
                             NULL) ||
        fabs(at.x - camera->cx) > camera->cx || fabs(at.y - camera->cy) > camera->cy)
      continue;
    const bore_observation seen = {BORE_OBSERVED_PIXEL, .value = {at.x, at.y},
                                   .landmark_m = self->landmarks_m[i]};
    observe(self, CAMERA, time_s, seen, 2);
  }
}

static void observe_tick(stage *self, size_t tick) {
  const double time_s = ((double)tick + 0.22) / TICK_HZ;
  if (tick % 10 == 0) {
    bore_pose pose = pose_at(self, time_s, self->imu_from[POSES]);
    const bore_vec3 slip =
        bore_random_vector(&self->random, self->scene->noise.sigma[BORE_OBSERVED_POSE][1]);
    pose.rotation = bore_mat3_multiply(pose.rotation, bore_rotation_from_vector(slip));
    bore_observation seen = {0};
    bore_observation_set_pose(&seen, pose);
    observe(self, POSES, time_s, seen, 3);
  }
  if (tick % 4 == 0) observe_landmarks(self, time_s + 0.01);

  bore_vec3 twist[2];
  twist_at(self, time_s + 0.02, self->imu_from[ODOMETRY], twist);
  const bore_mat3 axes = pose_at(self, time_s + 0.02, self->imu_from[ODOMETRY]).rotation;
  const bore_vec3 v =
      bore_scale(self->odometry_scale, bore_mat3_apply(bore_mat3_transpose(axes), twist[0]));
  observe(self, ODOMETRY, time_s + 0.02,
          (bore_observation){BORE_OBSERVED_ODOMETRY, .value = {v.x, v.y, v.z, twist[1].z}}, 4);

  bore_observation range = {BORE_OBSERVED_RANGE, .landmark_m = BEACONS_M[tick % BEACONS]};
  range.value[0] = bore_distance(pose_at(self, time_s + 0.03, self->imu_from[RANGES]).translation,
                                 range.landmark_m);
  observe(self, RANGES, time_s + 0.03, range, 1);
}

static bore_status build_rig(stage *self) {
  bore_fuse_scene *scene = self->scene;
  bore_camera camera = {BORE_LENS_PINHOLE,          460, 460, 370, 245,
                        .distortion = {-0.2, 0.05}, 4,   752, 480};
  bore_status status = bore_camera_prepare(&camera, NULL);
  if (status == BORE_OK) status = bore_rig_add(&scene->rig, "imu", BORE_SENSOR_IMU, NULL);
  if (status == BORE_OK) scene->rig.sensors->imu_noise = scene->noise.imu;
  if (status == BORE_OK) status = bore_rig_set_camera(&scene->rig, "camera", &camera, NULL, NULL);
  for (size_t i = 0; status == BORE_OK && i < SENSORS; i++) {
    bore_pose *mount = &self->imu_from[i];
    mount->rotation = bore_rotation_from_vector(bore_random_vector(&self->random, 2));
    mount->translation = bore_random_vector(&self->random, 0.1);
    if (i == CAMERA) *mount = scene->inertial.imu_from_sensor[0];
    self->offset_s[i] = bore_random_between(&self->random, -0.05, 0.05);
    status = bore_rig_set_mount(&scene->rig, "imu", NAMES[i], *mount, NULL, NULL);
    if (status == BORE_OK)
      status = bore_rig_set_time_offset(&scene->rig, "imu", NAMES[i], self->offset_s[i], 0, NULL);
  }
  return status;
}

static void record(stage *self, size_t ticks) {
  bore_fuse_scene *scene = self->scene;
  self->odometry_scale = 1 + 0.02 * bore_random_normal(&self->random);
  for (size_t i = 0; i < LANDMARKS; i++)
    self->landmarks_m[i] =
        bore_add((bore_vec3){0.3, 2, 0.3}, bore_random_vector(&self->random, 0.7));
  for (size_t tick = 0; tick < ticks; tick++) observe_tick(self, tick);
  for (size_t i = 0; i < scene->imu.count; i++) {
    const double time_s = bore_seconds_between(scene->imu.stamps_ns[0], scene->imu.stamps_ns[i]);
    scene->truth[i].world_from_imu = pose_at(self, time_s, bore_pose_identity());
    bore_vec3 twist[2];
    twist_at(self, time_s, bore_pose_identity(), twist);
    scene->truth[i].velocity_m_s = twist[0];
  }
}

bore_status bore_sim_fuse(double duration_s, double outlier_share, uint64_t seed,
                          bore_fuse_scene *scene, bore_reason *reason) {
  bore_inertial_setup setup = bore_inertial_setup_defaults();
  setup.duration_s = duration_s;
  setup.gives_poses = true;
  *scene = (bore_fuse_scene){
      .noise = {setup.noise, {{0}, {0.005, 0.004}, {0.02, 0.02, 0.02}, {0.03}, {0.5}}}};
  if (!(duration_s >= 1 && duration_s <= 3600 && outlier_share >= 0 && outlier_share <= 0.5)) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "the duration lies between 1 and 3600 s, and the outliers between 0 and 0.5");
  }
  const size_t ticks = (size_t)(duration_s * TICK_HZ);
  stage self = {scene, {~seed}, .outlier_share = outlier_share};
  if (bore_sim_inertial(&setup, seed, &scene->inertial) == BORE_OK) {
    scene->imu = scene->inertial.imu;
    scene->truth = malloc(scene->imu.count * sizeof *scene->truth);
    scene->observations =
        malloc((3 * ticks + (ticks / 4 + 1) * LANDMARKS) * sizeof(bore_observation));
  }
  if (!scene->truth || !scene->observations || build_rig(&self) != BORE_OK) {
    bore_fuse_scene_free(scene);
    return bore_fail(reason, BORE_NO_MEMORY, "out of memory; shorten the duration");
  }
  record(&self, ticks);
  return BORE_OK;
}

void bore_fuse_scene_free(bore_fuse_scene *scene) {
  bore_inertial_run_free(&scene->inertial);
  bore_rig_free(&scene->rig);
  free(scene->truth);
  free(scene->observations);
  *scene = (bore_fuse_scene){0};
}
