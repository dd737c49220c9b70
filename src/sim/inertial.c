// An IMU with cameras or a source of poses, waved in front of a board. The board's frame is the
// world's, with y up. The body's frame is the first sensor's.
#include "sim/inertial.h"

#include <stdlib.h>

#include "base/arena.h"
#include "base/nanoseconds.h"
#include "imu/readings.h"
#include "math/pose.h"
#include "math/turn.h"
#include "sim/waves.h"

static const int64_t START_NS = 1800000000000000000;
static const double CAMERA_HZ = 20, POSE_HZ = 50;

typedef struct {
  const bore_inertial_setup *setup;
  bore_random random;
  bore_waves turning, moving, circling;
  bore_arena *arena;
} scene;

struct bore_inertial_memory {
  bore_arena arena;
  bore_camera camera;
  bore_board board;
  bore_pose body_from_imu;
  bore_inertial_setup setup;
  scene world;
};

bore_inertial_setup bore_inertial_setup_defaults(void) {
  return (bore_inertial_setup){
      .duration_s = 30,
      .imu_hz = 200,
      .noise = {2e-4, 2e-5, 2e-3, 1e-3},
      .matrix_error = 0.005,
      .sensors = 1,
      .noise_px = 0.3,
      .noise_m = 0.002,
      .noise_rad = 0.003,
  };
}

static bore_pose pose_at(const scene *world, double time_s, bore_pose body_from_sensor) {
  const bore_pose at_rest = {{{{1, 0, 0}, {0, -1, 0}, {0, 0, -1}}}, {0.33, 0.33, 1.1}};
  const bore_pose waved = {bore_rotation_from_vector(bore_waves_at(&world->turning, time_s)),
                           bore_scale(0.5, bore_waves_at(&world->moving, time_s))};
  const bore_pose held = bore_pose_compose(bore_pose_compose(at_rest, waved), body_from_sensor);
  if (!world->setup->circles) return held;
  const bore_vec3 turn = bore_scale(1.5, bore_waves_at(&world->circling, time_s / 4));
  const bore_vec3 middle_m = {at_rest.translation.x, at_rest.translation.y, 0};
  const bore_pose about_middle = {bore_rotation_from_vector(turn), middle_m};
  return bore_pose_compose(
      about_middle, bore_pose_compose(bore_pose_from_translation(bore_scale(-1, middle_m)), held));
}

bore_pose bore_inertial_pose_at(const bore_inertial_run *run, double time_s) {
  return pose_at(&run->memory->world, time_s, run->memory->body_from_imu);
}

static bore_imu_reading felt_at(const scene *world, double time_s, bore_pose body_from_imu) {
  const double step_s = 1e-3;
  const bore_pose before = pose_at(world, time_s - step_s, body_from_imu);
  const bore_pose now = pose_at(world, time_s, body_from_imu);
  const bore_pose after = pose_at(world, time_s + step_s, body_from_imu);
  const bore_vec3 bend =
      bore_add(bore_add(before.translation, after.translation), bore_scale(-2, now.translation));
  bore_vec3 force = bore_scale(1 / (step_s * step_s), bend);
  force.y += BORE_STANDARD_GRAVITY_M_S2;
  return (bore_imu_reading){
      bore_scale(0.5 / step_s, bore_turn_between(before.rotation, after.rotation)),
      bore_mat3_apply(bore_mat3_transpose(now.rotation), force)};
}

// A gyro or an accelerometer.
typedef struct {
  bore_mat3 matrix;
  bore_vec3 bias;
  double density, walk;
} triad;

static bore_mat3 random_matrix(bore_random *random, double sigma) {
  bore_mat3 error;
  for (int row = 0; row < 3; row++) bore_vec3_to(bore_random_vector(random, sigma), error.m[row]);
  return bore_mat3_add(bore_mat3_identity(), 1, error);
}

static bore_vec3 read_triad(scene *world, triad *sensor, bore_vec3 truth) {
  const double root_rate = sqrt(world->setup->imu_hz);
  sensor->bias =
      bore_add(sensor->bias, bore_random_vector(&world->random, sensor->walk / root_rate));
  const bore_vec3 noise = bore_random_vector(&world->random, sensor->density * root_rate);
  return bore_add(bore_mat3_apply(sensor->matrix, truth), bore_add(sensor->bias, noise));
}

static bore_imu_samples record_imu(scene *world, bore_pose body_from_imu) {
  const bore_inertial_setup *setup = world->setup;
  const size_t count = (size_t)(setup->duration_s * setup->imu_hz) + 1;
  int64_t *stamps_ns = BORE_NEW(world->arena, int64_t, count);
  bore_vec3 *rates = BORE_NEW(world->arena, bore_vec3, count);
  bore_vec3 *forces = BORE_NEW(world->arena, bore_vec3, count);

  triad gyro = {.density = setup->noise.gyroscope_noise_density,
                .walk = setup->noise.gyroscope_random_walk};
  triad accel = {.density = setup->noise.accelerometer_noise_density,
                 .walk = setup->noise.accelerometer_random_walk};
  // The gyro's axes define the IMU's frame, so its matrix holds no turn.
  const bore_mat3 half =
      bore_mat3_add((bore_mat3){0}, 0.5, random_matrix(&world->random, setup->matrix_error));
  gyro.matrix = bore_mat3_add(half, 1, bore_mat3_transpose(half));
  accel.matrix = random_matrix(&world->random, setup->matrix_error);
  gyro.bias = bore_random_vector(&world->random, 0.01);
  accel.bias = bore_random_vector(&world->random, 0.1);
  bore_imu_reading felt;
  for (size_t i = 0; i < count && !world->arena->exhausted; i++) {
    const double time_s = (double)i / setup->imu_hz;
    if (i == 0 || setup->turning != BORE_TURNING_NONE) felt = felt_at(world, time_s, body_from_imu);
    stamps_ns[i] = bore_stamp_after(START_NS, time_s);
    rates[i] = read_triad(world, &gyro, felt.gyro_rad_s);
    forces[i] = read_triad(world, &accel, felt.accel_m_s2);
  }
  return (bore_imu_samples){stamps_ns, rates, forces, count};
}

static bore_trajectory record_poses(scene *world, bore_pose body_from_sensor, double offset_s) {
  const size_t count = (size_t)(world->setup->duration_s * POSE_HZ);
  int64_t *stamps_ns = BORE_NEW(world->arena, int64_t, count);
  bore_pose *poses = BORE_NEW(world->arena, bore_pose, count);
  for (size_t i = 0; i < count && !world->arena->exhausted; i++) {
    const double time_s = (double)i / POSE_HZ;
    bore_pose error;
    error.rotation =
        bore_rotation_from_vector(bore_random_vector(&world->random, world->setup->noise_rad));
    error.translation = bore_random_vector(&world->random, world->setup->noise_m);
    stamps_ns[i] = bore_stamp_after(START_NS, time_s);
    poses[i] = pose_at(world, time_s + offset_s, bore_pose_compose(body_from_sensor, error));
  }
  return (bore_trajectory){poses, stamps_ns, count, 0};
}

typedef struct {
  const bore_imu_sensor *sensor;
  bore_pose body_from_camera;
  double offset_s, line_delay_s;
} mounted_camera;

// A rolling shutter sees a corner when it comes to the corner's own row.
static bool see_corner(const scene *world, const mounted_camera *mounted, double time_s,
                       bore_pose camera_from_world, size_t id, bore_vec2 *pixel) {
  const bore_camera *camera = mounted->sensor->camera;
  const bore_vec3 corner = bore_board_corner(mounted->sensor->board, id);
  for (int round = 0;; round++) {
    if (!bore_camera_project(camera, bore_transform(&camera_from_world, corner), pixel, NULL))
      return false;
    if (round == 3 || mounted->line_delay_s == 0) break;
    const double row_s = time_s + (pixel->y - camera->cy) * mounted->line_delay_s;
    camera_from_world = bore_pose_inverse(pose_at(world, row_s, mounted->body_from_camera));
  }
  return pixel->x >= 0 && pixel->y >= 0 && pixel->x <= (double)camera->width - 1 &&
         pixel->y <= (double)camera->height - 1;
}

static void record_view(scene *world, const mounted_camera *mounted, double time_s,
                        bore_view *view) {
  const size_t corners = bore_board_corner_count(mounted->sensor->board);
  uint32_t *ids = BORE_NEW(world->arena, uint32_t, corners);
  bore_vec2 *pixels = BORE_NEW(world->arena, bore_vec2, corners);
  const bore_pose camera_from_world =
      bore_pose_inverse(pose_at(world, time_s, mounted->body_from_camera));
  for (size_t id = 0; id < corners && !world->arena->exhausted; id++) {
    bore_vec2 *pixel = pixels + view->count;
    if (!see_corner(world, mounted, time_s, camera_from_world, id, pixel)) continue;
    pixel->x += world->setup->noise_px * bore_random_normal(&world->random);
    pixel->y += world->setup->noise_px * bore_random_normal(&world->random);
    ids[view->count++] = (uint32_t)id;
  }
  view->ids = ids;
  view->pixels = pixels;
}

static void record_views(scene *world, const mounted_camera *mounted, size_t camera,
                         bore_imu_sensor *sensor) {
  const size_t count = (size_t)(world->setup->duration_s * CAMERA_HZ);
  int64_t *stamps_ns = BORE_NEW(world->arena, int64_t, count);
  bore_view *views = BORE_NEW(world->arena, bore_view, count);
  for (size_t i = 0; i < count && !world->arena->exhausted; i++) {
    const double time_s = (double)i / CAMERA_HZ;
    stamps_ns[i] = bore_stamp_after(START_NS, time_s);
    views[i] = (bore_view){.camera = camera, .instant = i};
    record_view(world, mounted, time_s + mounted->offset_s, views + i);
  }
  sensor->views = views;
  sensor->view_stamps_ns = stamps_ns;
  sensor->view_count = count;
}

static void record_sensor(scene *world, bore_pose body_from_imu, size_t index,
                          bore_inertial_run *run) {
  const bore_inertial_setup *setup = world->setup;
  bore_imu_sensor *sensor = run->sensors + index;
  mounted_camera mounted = {sensor, bore_pose_identity(),
                            bore_random_between(&world->random, -0.1, 0.1),
                            index + 1 == setup->sensors ? setup->line_delay_s : 0};
  if (index > 0) {
    mounted.body_from_camera = (bore_pose){
        bore_rotation_from_vector(bore_random_vector(&world->random, 0.02)), {0.11, 0, 0}};
  }
  run->imu_from_sensor[index] =
      bore_pose_compose(bore_pose_inverse(body_from_imu), mounted.body_from_camera);
  run->time_offset_s[index] = mounted.offset_s;
  if (setup->gives_poses) {
    sensor->trajectory = record_poses(world, mounted.body_from_camera, mounted.offset_s);
    return;
  }
  sensor->camera = &run->memory->camera;
  sensor->board = &run->memory->board;
  record_views(world, &mounted, index, sensor);
}

bore_status bore_sim_inertial(const bore_inertial_setup *setup, uint64_t seed,
                              bore_inertial_run *run) {
  *run = (bore_inertial_run){.sensor_count = setup->sensors, .memory = malloc(sizeof *run->memory)};
  if (!run->memory) return BORE_NO_MEMORY;
  *run->memory = (struct bore_inertial_memory){
      .camera = {BORE_LENS_PINHOLE, 460, 460, 370, 245, .distortion = {-0.28, 0.07}, 4, 752, 480},
      .board = {BORE_BOARD_APRILGRID, 6, 6, 0.0264, 0.088, .markers = BORE_MARKERS_36H11},
      .setup = *setup,
  };
  bore_camera_prepare(&run->memory->camera, NULL);

  scene world = {&run->memory->setup, {seed}, .arena = &run->memory->arena};
  const bool is_still = setup->turning == BORE_TURNING_NONE;
  world.turning = bore_random_waves(setup->turning, &world.random);
  world.moving =
      bore_random_waves(is_still ? BORE_TURNING_NONE : BORE_TURNING_FREELY, &world.random);
  if (setup->circles) world.circling = bore_random_waves(setup->turning, &world.random);
  run->memory->world = world;
  bore_pose body_from_imu;
  body_from_imu.rotation = bore_rotation_from_vector(bore_random_vector(&world.random, 2));
  body_from_imu.translation = bore_random_vector(&world.random, 0.06);
  run->memory->body_from_imu = body_from_imu;
  run->imu = record_imu(&world, body_from_imu);
  for (size_t i = 0; i < run->sensor_count; i++) record_sensor(&world, body_from_imu, i, run);
  if (!world.arena->exhausted) return BORE_OK;
  bore_inertial_run_free(run);
  return BORE_NO_MEMORY;
}

void bore_inertial_run_free(bore_inertial_run *run) {
  if (run->memory) bore_arena_free(&run->memory->arena);
  free(run->memory);
  *run = (bore_inertial_run){0};
}
