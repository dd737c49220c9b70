// Joins the simulators of an IMU, of pictures and of sweeps into one recording. Times are seconds
// from the IMU's first sample, and the body's frame is the first camera's.
#include <boresight/recording.h>
#include <boresight/sim_board.h>
#include <boresight/sim_lidar.h>
#include <boresight/sim_rig.h>
#include <stdio.h>

#include "base/nanoseconds.h"
#include "base/random.h"
#include "base/status.h"
#include "base/work.h"
#include "io/cloud/field.h"
#include "math/pose.h"
#include "sim/inertial.h"

enum { MOST_SHOOTERS = 4, BATCH_FRAMES = 4, RINGS = 16, COLUMNS = 900, LONGEST_S = 600 };
static const double PERIOD_S = 0.1, LINE_DELAY_S = 30e-6;
static const bore_pose ROOM_FROM_BOARD = {{{{0, 0, 1}, {1, 0, 0}, {0, 1, 0}}}, {-0.7, -0.33, 1}};

// A camera or a LiDAR.
typedef struct {
  bore_sensor sensor;
  bore_pose body_from_sensor;
  double first_s;
} shooter;

// An image or a scan, with room for the pose of each of its rows or columns.
typedef struct {
  const shooter *by;
  double time_s;
  uint64_t seed;
  bore_status status;
  bore_pose poses[COLUMNS];
  uint8_t pixels[640 * 480];
  size_t points;
  float xyz[3 * RINGS * COLUMNS], intensity[RINGS * COLUMNS];
  uint32_t late_ns[RINGS * COLUMNS];
} shot;

typedef struct {
  const bore_rig_scene *scene;
  bore_random random;
  bore_inertial_run run;
  bore_board board;
  bore_stage stage;
  shooter shooters[MOST_SHOOTERS];
  size_t shooter_count;
  shot *shots;
  size_t samples, poses;  // Recorded so far.
} studio;

bore_rig_scene bore_rig_scene_defaults(void) {
  return (bore_rig_scene){.duration_s = 60, .cameras = 2, .lidars = 1, .has_imu = true};
}

static bore_pose board_from(const studio *set, const shooter *by, double time_s) {
  const bore_pose board_from_body =
      bore_pose_compose(bore_inertial_pose_at(&set->run, time_s), set->run.imu_from_sensor[0]);
  return bore_pose_compose(board_from_body, by->body_from_sensor);
}

static void take_picture(const studio *set, shot *taken) {
  const bore_camera *camera = &taken->by->sensor.camera;
  const double line_delay_s = taken->by->sensor.line_delay_s;
  for (size_t row = 0; row < (line_delay_s > 0 ? camera->height : 1); row++) {
    const double time_s = taken->time_s + ((double)row - camera->cy) * line_delay_s;
    taken->poses[row] = bore_pose_inverse(board_from(set, taken->by, time_s));
  }
  const bore_exposure exposure = bore_sim_exposure();
  taken->status = line_delay_s > 0
                      ? bore_sim_rolling_picture(camera, &set->board, taken->poses, exposure,
                                                 taken->seed, taken->pixels, NULL)
                      : bore_sim_picture(camera, &set->board, *taken->poses, exposure, taken->seed,
                                         taken->pixels, NULL);
}

static void take_scan(const studio *set, shot *taken) {
  const double column_s = PERIOD_S / COLUMNS;
  for (int column = 0; column < COLUMNS; column++) {
    const bore_pose board_from_lidar =
        board_from(set, taken->by, taken->time_s + column * column_s);
    taken->poses[column] = bore_pose_compose(ROOM_FROM_BOARD, board_from_lidar);
  }
  bore_spinning_lidar lidar = bore_sim_lidar(RINGS);
  lidar.columns = COLUMNS;
  lidar.highest_rad = M_PI / 8;
  lidar.lowest_rad = -M_PI / 8;
  taken->points = bore_sim_moving_sweep(&set->stage, lidar, taken->poses, taken->seed, taken->xyz,
                                        taken->intensity, taken->late_ns);
  for (size_t i = 0; i < taken->points; i++) {
    taken->late_ns[i] = (uint32_t)lround(1e9 * column_s * taken->late_ns[i]);
  }
  taken->status = BORE_OK;
}

static void take_shot(void *context, bore_chunk chunk) {
  const studio *set = context;
  shot *taken = set->shots + chunk.begin;
  (taken->by->sensor.kind == BORE_SENSOR_CAMERA ? take_picture : take_scan)(set, taken);
}

static void record_shot(const studio *set, const shot *taken, bore_recorder *recorder) {
  const bore_sensor *sensor = &taken->by->sensor;
  const bore_address to = {
      sensor->topic, sensor->name,
      bore_stamp_after(set->run.imu.stamps_ns[0], taken->time_s - sensor->time_offset_s)};
  if (sensor->kind == BORE_SENSOR_CAMERA) {
    const bore_image image =
        bore_image_packed(taken->pixels, sensor->camera.width, sensor->camera.height, 1, 8);
    bore_record_image(recorder, to, &image);
    return;
  }
  const bore_field fields[] = {
      bore_scalar_field("intensity", BORE_TYPE_FLOAT32, taken->intensity, sizeof(float)),
      bore_scalar_field("t", BORE_TYPE_UINT32, taken->late_ns, sizeof(uint32_t))};
  const bore_cloud_data data = {.cloud.points = bore_points_from_floats(taken->xyz, taken->points),
                                .fields = fields,
                                .field_count = 2};
  bore_record_cloud(recorder, to, &data);
}

static void record_motion_until(studio *set, double time_s, bore_recorder *recorder) {
  const bore_imu_samples *imu = &set->run.imu;
  const bore_trajectory *marker = &set->run.sensors[1].trajectory;
  const int64_t end_ns = bore_stamp_after(imu->stamps_ns[0], time_s);
  for (size_t i = set->samples; set->scene->has_imu && i < imu->count; set->samples = ++i) {
    if (imu->stamps_ns[i] > end_ns) break;
    bore_record_imu(recorder, (bore_address){"/imu/data", "imu", imu->stamps_ns[i]},
                    imu->gyro_rad_s[i], &imu->accel_m_s2[i]);
  }
  for (size_t i = set->poses; set->scene->has_poses && i < marker->count; set->poses = ++i) {
    if (marker->stamps_ns[i] > end_ns) break;
    bore_record_pose(recorder, (bore_address){"/marker/pose", "room", marker->stamps_ns[i]},
                     bore_pose_compose(ROOM_FROM_BOARD, marker->poses[i]), NULL);
  }
}

static bore_status record(bore_work *work, studio *set, bore_recorder *recorder,
                          bore_reason *reason) {
  set->shots = BORE_NEW(work->arena, shot, (size_t)BATCH_FRAMES * MOST_SHOOTERS);
  if (!set->shots) return BORE_NO_MEMORY;
  const size_t frames = (size_t)(set->scene->duration_s / PERIOD_S) - 1;
  bore_status status = BORE_OK;
  for (size_t frame = 0; status == BORE_OK && frame < frames;) {
    size_t count = 0;
    for (const size_t end = frame + BATCH_FRAMES; frame < end && frame < frames; frame++) {
      for (const shooter *by = set->shooters; by < set->shooters + set->shooter_count; by++) {
        shot *taken = set->shots + count++;
        taken->by = by;
        taken->time_s = by->first_s + (double)frame * PERIOD_S;
        taken->seed = bore_random_bits(&set->random);
      }
    }
    if (!bore_work_loop(work, count, 1, take_shot, set)) return BORE_CANCELLED;
    for (const shot *taken = set->shots; taken < set->shots + count; taken++) {
      if (taken->status != BORE_OK) return bore_fail(reason, taken->status, "out of memory");
      record_motion_until(set, taken->time_s, recorder);
      record_shot(set, taken, recorder);
    }
    status = bore_recorder_status(recorder, reason);
  }
  record_motion_until(set, set->scene->duration_s + 1, recorder);
  return status;
}

static bore_sensor *add_shooter(studio *set, bore_sensor_kind kind, size_t number,
                                bore_pose body_from_sensor) {
  shooter *added = set->shooters + set->shooter_count++;
  *added = (shooter){.body_from_sensor = body_from_sensor};
  added->first_s = bore_random_between(&set->random, 0, PERIOD_S);
  bore_sensor *sensor = &added->sensor;
  const char *stem = kind == BORE_SENSOR_CAMERA ? "cam" : "lidar";
  snprintf(sensor->name, sizeof sensor->name, "%s%zu", stem, number);
  snprintf(sensor->topic, sizeof sensor->topic, "/%s%zu/%s", stem, number,
           kind == BORE_SENSOR_CAMERA ? "image_raw" : "points");
  sensor->kind = kind;
  sensor->rate_hz = 1 / PERIOD_S;
  sensor->time_offset_s = bore_random_between(&set->random, -0.1, 0.1);
  return sensor;
}

static void build_rig(studio *set) {
  const bore_stereo_pair pair = bore_sim_stereo_pair(&set->board, bore_random_bits(&set->random));
  bore_pose first_from_second = bore_pose_inverse(pair.second_from_first);
  first_from_second.translation = bore_scale(0.5, first_from_second.translation);
  for (size_t i = 0; i < set->scene->cameras; i++) {
    bore_sensor *sensor =
        add_shooter(set, BORE_SENSOR_CAMERA, i, i ? first_from_second : bore_pose_identity());
    sensor->camera = pair.cameras[i];
    sensor->line_delay_s = i ? LINE_DELAY_S : 0;
  }
  for (size_t i = 0; i < set->scene->lidars; i++) {
    const bore_pose tilt = {
        .rotation = bore_rotation_from_vector((bore_vec3){0, i ? 0.3 : 0, i ? 1.0 : 0})};
    const bore_pose mount = bore_sim_lidar_mount(bore_random_bits(&set->random));
    add_shooter(set, BORE_SENSOR_LIDAR, i, bore_pose_compose(mount, tilt));
  }
}

static bore_status hang_on_imu(bore_rig *truth, const bore_sensor *sensor,
                               bore_pose imu_from_sensor, bore_reason *reason) {
  const bore_status status = bore_rig_add(truth, sensor->name, BORE_SENSOR_FRAME, reason);
  if (status != BORE_OK) return status;
  bore_sensor *stored = bore_rig_find(truth, sensor->name);
  *stored = *sensor;
  stored->parent_from_sensor = imu_from_sensor;
  snprintf(stored->parent, sizeof stored->parent, "imu");
  snprintf(stored->clock, sizeof stored->clock, "imu");
  return BORE_OK;
}

// The truth has the IMU's frame and clock, also if its samples are not recorded.
static bore_status tell_truth(const studio *set, bore_rig *truth, bore_reason *reason) {
  const bore_inertial_run *run = &set->run;
  bore_status status = bore_rig_add(truth, "imu", BORE_SENSOR_IMU, reason);
  for (size_t i = 0; status == BORE_OK && i < set->shooter_count; i++) {
    const shooter *by = set->shooters + i;
    status = hang_on_imu(truth, &by->sensor,
                         bore_pose_compose(run->imu_from_sensor[0], by->body_from_sensor), reason);
  }
  if (status != BORE_OK || !set->scene->has_poses) return status;
  const bore_sensor marker = {.name = "marker", .time_offset_s = run->time_offset_s[1]};
  return hang_on_imu(truth, &marker, run->imu_from_sensor[1], reason);
}

static bore_status simulate(bore_work *work, studio *set, const char *path, bore_rig *truth,
                            bore_reason *reason) {
  bore_inertial_setup setup = bore_inertial_setup_defaults();
  setup.turning = set->scene->turning;
  setup.duration_s = set->scene->duration_s;
  setup.sensors = 2;
  setup.gives_poses = setup.circles = true;
  bore_board_data board;
  bore_status status = bore_read_board(BORE_SIM_RIG_BOARD, &board, reason);
  if (status != BORE_OK) return status;
  status = bore_sim_inertial(&setup, bore_random_bits(&set->random), &set->run);
  if (status != BORE_OK) return bore_fail(reason, status, "out of memory");

  set->board = board.board;
  set->stage = (bore_stage){
      {BORE_SCENE_ROOM, bore_random_bits(&set->random)}, &set->board, ROOM_FROM_BOARD, false};
  build_rig(set);
  bore_recorder *recorder = NULL;
  status = tell_truth(set, truth, reason);
  if (status == BORE_OK) status = bore_recorder_open(path, &recorder, reason);
  if (status == BORE_OK)
    status = bore_recorder_finish(recorder, record(work, set, recorder, reason), reason);
  bore_inertial_run_free(&set->run);
  return status;
}

bore_status bore_sim_recording(const char *path, const bore_rig_scene *scene, uint64_t seed,
                               const bore_compute *compute, bore_rig *truth, bore_reason *reason) {
  *truth = (bore_rig){0};
  if (!(scene->duration_s >= 1 && scene->duration_s <= LONGEST_S) || scene->cameras > 2 ||
      scene->lidars > 2) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "a simulated rig has up to 2 cameras and 2 LiDARs, and runs for 1 to %d s",
                     LONGEST_S);
  }
  bore_work work;
  const bore_status status = bore_work_begin(&work, compute, reason);
  if (status != BORE_OK) return status;
  studio set = {.scene = scene, .random = {seed}};
  return bore_work_end(&work, simulate(&work, &set, path, truth, reason), reason);
}
