#include <boresight/sim_mount.h>
#include <stdlib.h>

#include "base/arena.h"
#include "base/nanoseconds.h"
#include "base/random.h"
#include "base/sizes.h"
#include "math/angles.h"
#include "math/cholesky.h"
#include "math/mat6.h"
#include "math/pose.h"

enum { WAVES = 3, COLUMNS = 9, ROWS = 6, CORNERS = COLUMNS * ROWS };

static const double FIRST_HZ = 100, SECOND_HZ = 30, MARGIN_S = 0.5;
static const int64_t EPOCH_NS = 1700000000000000000;

const char *bore_path_kind_name(bore_path_kind kind) {
  static const char *const names[] = {"free", "scara", "ground", "gantry", "turntable"};
  return (size_t)kind < BORE_COUNT_OF(names) ? names[kind] : NULL;
}

// Each of a motion's six numbers is a sum of waves, so that the path is smooth and never repeats.
typedef struct {
  double size[6], rate_rad_s[6][WAVES], phase_rad[6][WAVES];
  bore_vec3 pivot_m;
  bore_pose rest;
} path;

static path make_path(bore_path_kind kind, double travel_m, bore_random *random) {
  static const double shares[][6] = {
      [BORE_PATH_FREE] = {1, 1, 1, 0.5, 0.5, 1},  [BORE_PATH_SCARA] = {1, 1, 1, 0, 0, 1},
      [BORE_PATH_GROUND] = {1, 1, 0, 0, 0, 1},    [BORE_PATH_GANTRY] = {1, 1, 1, 0, 0, 0},
      [BORE_PATH_TURNTABLE] = {0, 0, 0, 0, 0, 1},
  };
  path made = {.rest = bore_pose_identity()};
  for (int i = 0; i < 6; i++) {
    made.size[i] = shares[kind][i] * (i < 3 ? travel_m : 25 * BORE_DEGREE);
    for (int k = 0; k < WAVES; k++) {
      made.rate_rad_s[i][k] = bore_random_between(random, 0.3 + 0.5 * k, 0.8 + 0.5 * k);
      made.phase_rad[i][k] = bore_random_between(random, 0, 2 * M_PI);
    }
  }
  return made;
}

static bore_pose pose_on(const path *along, double time_s) {
  double motion[6] = {0};
  for (int i = 0; i < 6; i++) {
    for (int k = 0; k < WAVES; k++) {
      motion[i] += along->size[i] * sin(along->rate_rad_s[i][k] * time_s + along->phase_rad[i][k]);
    }
  }
  return bore_pose_moved(along->rest, motion, along->pivot_m);
}

static bore_pose shaken(bore_pose pose, double sigma_m, double sigma_rad, bore_random *random) {
  double motion[6];
  for (int i = 0; i < 6; i++)
    motion[i] = (i < 3 ? sigma_m : sigma_rad) * bore_random_normal(random);
  return bore_pose_moved(pose, motion, pose.translation);
}

typedef struct {
  bore_mount_scene scene;
  bore_random random;
  bore_arena *arena;
  bore_pose *poses[2];
  double *times_s[2];
} maker;

static bool add_side(maker *self, int which, bore_mount_poses *side) {
  const bore_mount_scene *scene = &self->scene;
  const bool is_fast = scene->as_streams && which == 0;
  const double rate_hz = is_fast ? FIRST_HZ : scene->as_streams ? SECOND_HZ : 0.1;
  const double duration_s = (double)scene->count / SECOND_HZ + 2 * MARGIN_S;
  const size_t count = is_fast ? (size_t)(duration_s * FIRST_HZ) : scene->count;
  int64_t *stamps_ns = scene->as_streams ? BORE_NEW(self->arena, int64_t, count) : NULL;
  self->poses[which] = BORE_NEW(self->arena, bore_pose, count);
  self->times_s[which] = BORE_NEW(self->arena, double, count);
  if (self->arena->exhausted) return false;
  for (size_t i = 0; i < count; i++) {
    const double time_s = (double)i / rate_hz - (is_fast ? MARGIN_S + 0.0037 : 0);
    self->times_s[which][i] = time_s;
    if (!stamps_ns) continue;
    stamps_ns[i] = bore_stamp_after(EPOCH_NS, which ? time_s - scene->time_offset_s : time_s);
  }
  *side = (bore_mount_poses){.trajectory = {self->poses[which], stamps_ns, count, 0}};
  return true;
}

static bool begin(maker *self, bore_mount_scene scene, bore_mount_recording *recording) {
  *self = (maker){scene, {scene.seed}, .arena = calloc(1, sizeof(bore_arena))};
  *recording = (bore_mount_recording){.memory = self->arena};
  return self->arena && add_side(self, 0, &recording->first) &&
         add_side(self, 1, &recording->second);
}

static bore_status run_out(bore_mount_recording *recording) {
  bore_mount_recording_free(recording);
  return BORE_NO_MEMORY;
}

void bore_mount_recording_free(bore_mount_recording *recording) {
  if (recording->memory) bore_arena_free(recording->memory);
  free(recording->memory);
  *recording = (bore_mount_recording){0};
}

static bore_pose perhaps_wrong(maker *self, bore_pose pose) {
  const bool is_wrong = bore_random_between(&self->random, 0, 1) < self->scene.wrong_share;
  return is_wrong ? shaken(pose, 0.03, 8 * BORE_DEGREE, &self->random) : pose;
}

// Writes the noisy corners, and returns the pose that fits them, to first order.
static bore_pose sight_board(const bore_mount_recording *recording, bore_pose camera_from_board,
                             const bore_vec2 *errors_px, bore_vec2 *pixels) {
  bore_mat6 information = {0};
  double motion[6] = {0};
  for (size_t id = 0; id < CORNERS; id++) {
    const bore_vec3 lever =
        bore_mat3_apply(camera_from_board.rotation, bore_board_corner(&recording->board, id));
    double by_point[2][3];
    bore_vec2 exact;
    bore_camera_project(&recording->camera, bore_add(camera_from_board.translation, lever), &exact,
                        by_point);
    pixels[id] = (bore_vec2){exact.x + errors_px[id].x, exact.y + errors_px[id].y};
    for (int axis = 0; axis < 2; axis++) {
      double by_motion[6];
      bore_vec3_to(bore_vec3_from(by_point[axis]), by_motion);
      bore_vec3_to(bore_cross(lever, bore_vec3_from(by_point[axis])), by_motion + 3);
      bore_mat6_add_outer(&information, 1, by_motion);
      for (int k = 0; k < 6; k++)
        motion[k] += by_motion[k] * (axis ? errors_px[id].y : errors_px[id].x);
    }
  }
  if (!bore_cholesky_factor(6, (double *)information.m)) return camera_from_board;
  bore_cholesky_solve(6, (double *)information.m, motion);
  return bore_pose_moved(camera_from_board, motion, camera_from_board.translation);
}

// In the frame that holds the board, the camera rests above it and the body's z is upright.
static path stage_hand_eye(maker *self, bore_mounting mounting, bore_mount_recording *recording) {
  recording->board = (bore_board){.columns = COLUMNS, .rows = ROWS, .square_m = 0.025};
  recording->camera =
      (bore_camera){.fx = 900, .fy = 900, .cx = 799.5, .cy = 599.5, .width = 1600, .height = 1200};
  bore_camera_prepare(&recording->camera, NULL);

  const bool is_on_hand = mounting == BORE_MOUNT_HAND;
  const bore_mat3 facing_down = bore_rotation_from_vector((bore_vec3){M_PI, 0, 0});
  const bore_pose corner = {facing_down, {is_on_hand ? 0.5 : -0.1, 0.06, is_on_hand ? 0 : 0.08}};
  recording->target_pose = shaken(corner, 0.02, 8 * BORE_DEGREE, &self->random);
  path along = make_path(self->scene.path, 0.04, &self->random);
  along.pivot_m = bore_transform(&recording->target_pose, (bore_vec3){0.1, 0.0625, 0});

  const bore_pose above = {facing_down, bore_add(along.pivot_m, (bore_vec3){0, 0, 0.55})};
  const bore_pose camera = shaken(above, 0.03, 5 * BORE_DEGREE, &self->random);
  const bore_vec3 to_body =
      is_on_hand ? (bore_vec3){0.06, -0.03, 0.1} : (bore_vec3){0.5, 0.2, -0.9};
  const double heading_rad = bore_random_between(&self->random, -M_PI, M_PI);
  along.rest = (bore_pose){bore_rotation_from_vector((bore_vec3){0, 0, heading_rad}),
                           bore_add(above.translation, to_body)};
  recording->parent_from_sensor = bore_pose_compose(bore_pose_inverse(along.rest), camera);
  return along;
}

bore_status bore_sim_hand_eye(bore_mount_scene scene, bore_mounting mounting,
                              bore_mount_recording *recording) {
  maker self;
  if (!begin(&self, scene, recording)) return run_out(recording);
  bore_view *views = BORE_NEW(self.arena, bore_view, scene.count);
  bore_vec2 *pixels = bore_arena_take(self.arena, scene.count, CORNERS * sizeof *pixels);
  uint32_t *ids = BORE_NEW(self.arena, uint32_t, CORNERS);
  if (self.arena->exhausted) return run_out(recording);
  for (uint32_t id = 0; id < CORNERS; id++) ids[id] = id;
  recording->views = views;

  const path along = stage_hand_eye(&self, mounting, recording);
  for (size_t i = 0; i < recording->first.trajectory.count; i++) {
    const bore_pose body = pose_on(&along, self.times_s[0][i]);
    const bore_pose hand = mounting == BORE_MOUNT_HAND ? body : bore_pose_inverse(body);
    self.poses[0][i] =
        shaken(hand, 1e-4 * scene.noise, 0.01 * BORE_DEGREE * scene.noise, &self.random);
  }
  bore_vec2 errors_px[CORNERS] = {0};
  for (size_t i = 0; i < scene.count; i++) {
    const double kept = scene.as_streams && i > 0 ? exp(-2 / SECOND_HZ) : 0;
    const double fresh_px = 0.5 * scene.noise * sqrt(1 - kept * kept);
    for (size_t id = 0; id < CORNERS; id++) {
      errors_px[id].x = kept * errors_px[id].x + fresh_px * bore_random_normal(&self.random);
      errors_px[id].y = kept * errors_px[id].y + fresh_px * bore_random_normal(&self.random);
    }
    const bore_pose camera =
        bore_pose_compose(pose_on(&along, self.times_s[1][i]), recording->parent_from_sensor);
    const bore_pose sight = bore_pose_compose(bore_pose_inverse(camera), recording->target_pose);
    views[i] = (bore_view){0, i, CORNERS, ids, pixels + i * CORNERS, NULL};
    self.poses[1][i] =
        sight_board(recording, perhaps_wrong(&self, sight), errors_px, pixels + i * CORNERS);
  }
  return BORE_OK;
}

// Adds up noisy steps from the identity, as odometry does.
static void run_odometry(maker *self, int which, const path *along, bore_pose body_from_sensor,
                         size_t count) {
  const double noise = self->scene.noise;
  const double root_step = sqrt(1 / (which ? SECOND_HZ : FIRST_HZ));
  bore_pose drifted = bore_pose_identity(), before;
  for (size_t i = 0; i < count; i++) {
    const bore_pose now =
        bore_pose_compose(pose_on(along, self->times_s[which][i]), body_from_sensor);
    if (i > 0) {
      const bore_pose step = bore_pose_compose(bore_pose_inverse(before), now);
      drifted =
          bore_pose_compose(drifted, shaken(step, 3e-3 * noise * root_step,
                                            0.1 * BORE_DEGREE * noise * root_step, &self->random));
    }
    before = now;
    self->poses[which][i] =
        shaken(drifted, 1e-3 * noise, 0.03 * BORE_DEGREE * noise, &self->random);
  }
}

bore_status bore_sim_motion(bore_mount_scene scene, bore_mount_recording *recording) {
  scene.as_streams = true;
  maker self;
  if (!begin(&self, scene, recording)) return run_out(recording);
  const path along = make_path(scene.path, 0.4, &self.random);
  recording->parent_from_sensor = shaken(bore_pose_identity(), 0.3, 1.5, &self.random);
  run_odometry(&self, 0, &along, bore_pose_identity(), recording->first.trajectory.count);
  run_odometry(&self, 1, &along, recording->parent_from_sensor, scene.count);
  for (size_t i = 0; i < scene.count; i++) {
    bore_pose *pose = &self.poses[1][i];
    *pose = perhaps_wrong(&self, *pose);
    if (scene.scale > 0) pose->translation = bore_scale(1 / scene.scale, pose->translation);
  }
  return BORE_OK;
}
