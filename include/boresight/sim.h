/// Simulated sensors, with truth. The same seeds give the same data.
#ifndef BORESIGHT_SIM_H
#define BORESIGHT_SIM_H

#include <boresight/armor.h>
#include <boresight/calibrate_imu.h>
#include <boresight/clock.h>
#include <boresight/cloud.h>
#include <boresight/offset.h>

BORE_BEGIN_API

/// In the world frame z is up, the floor is z = 0, and what is long runs along x.
typedef enum {
  BORE_SCENE_ROOM,      ///< Furnished, about 9 by 7 m. Sensors fit within 1 m of x = y = 0.
  BORE_SCENE_STREET,    ///< Buildings, cars, trees and poles. Sensors fit within 2 m of y = 0.
  BORE_SCENE_PLANE,     ///< The floor alone: x, y and the turn about z are free.
  BORE_SCENE_CORRIDOR,  ///< Bare, with no end in range: x is free.
  BORE_SCENE_TUNNEL,    ///< Round, with no end in range: x and the turn about its axis are free.
} bore_scene_kind;

typedef struct {
  bore_scene_kind kind;
  uint64_t seed;  ///< Chooses the sizes, and what stands where.
} bore_scene;

typedef enum {
  /// Spins about z, with rings from 30 degrees down to 15 up. Reaches 60 m.
  BORE_SCANNER_LIDAR,
  /// Looks along z, with x right and y down, 70 degrees wide at 4:3. Reaches 12 m.
  BORE_SCANNER_DEPTH_CAMERA,
} bore_scanner_kind;

typedef struct {
  bore_scanner_kind kind;
  size_t rays;     ///< At most this many, on a grid. A ray that meets nothing gives no point.
  double noise_m;  ///< The deviation along the ray.
} bore_scanner;

/// A world_from_sensor that is clear of every object and faces the scene. Two seeds give views that
/// overlap, about 1 m apart (3 m outdoors) and within 30 degrees.
bore_pose bore_sim_viewpoint(bore_scene scene, bore_scanner_kind scanner, uint64_t seed);

/// Writes rows of x, y, z in the sensor's frame to `xyz`, which has room for a row for each ray.
/// Returns the number of rows. The seed chooses the noise.
size_t bore_sim_scan(bore_scene scene, bore_scanner scanner, bore_pose world_from_sensor,
                     uint64_t seed, double *xyz);

/// Two scans of one scene, each in its sensor's frame, as packed doubles.
typedef struct {
  bore_cloud source, target;
  bore_pose target_from_source;
  bore_pose world_from_target;
} bore_scan_pair;

/// The seed chooses the viewpoints and the noise. Fails only with BORE_NO_MEMORY.
bore_status bore_sim_scan_pair(bore_scene scene, bore_scanner scanner, uint64_t seed,
                               bore_scan_pair *pair);

/// Like bore_sim_scan_pair(), but row i of both is the same spot, with the scanner's noise on every
/// coordinate of each. In about `wrong_share` of the rows, the target has another spot of the
/// scene.
bore_status bore_sim_matches(bore_scene scene, bore_scanner scanner, double wrong_share,
                             uint64_t seed, bore_scan_pair *pair);

void bore_scan_pair_free(bore_scan_pair *pair);

typedef enum {
  BORE_TURNING_FREELY,     ///< As in a hand: irregularly, about every axis.
  BORE_TURNING_ONE_AXIS,   ///< As a vehicle does.
  BORE_TURNING_REPEATING,  ///< The same four seconds again and again, which leaves the offset open.
  BORE_TURNING_NONE,
} bore_turning_kind;

typedef enum {
  BORE_STREAM_POSES,     ///< Each with noise of its own, as from a marker.
  BORE_STREAM_ODOMETRY,  ///< Poses whose noise adds up.
  BORE_STREAM_GYRO,      ///< With a bias.
} bore_stream_kind;

typedef struct {
  bore_stream_kind kind;
  double rate_hz;
  double noise;  ///< Of each sample, about each axis: radians, or radians a second for a gyro.
} bore_stream_sensor;

typedef struct {
  bore_turning_kind turning;
  double duration_s;
  bore_stream_sensor sensors[2];
} bore_stream_setup;

/// Two sensors on one body, which start within a second of each other. Their clocks are up to three
/// hours apart.
typedef struct {
  bore_motion_stream streams[2];
  int64_t time_offset_ns;  ///< t_first = t_second + time_offset_ns.
  bore_mat3 first_from_second;
} bore_stream_pair;

/// Fails only with BORE_NO_MEMORY.
bore_status bore_sim_streams(const bore_stream_setup *setup, uint64_t seed, bore_stream_pair *pair);
void bore_stream_pair_free(bore_stream_pair *pair);

typedef struct {
  double rate_hz;
  double jitter_s;       ///< The mean of an exponential delay,
  bool two_sided;        ///< or else the deviation of normal noise.
  double warming_ppm_s;  ///< How fast the skew changes.
} bore_arrival_setup;

/// Writes `count` messages in the device's order, and when each was sent by the host's clock.
/// Returns the skew at the start, in ppm, which the seed chooses.
double bore_sim_arrivals(const bore_arrival_setup *setup, uint64_t seed, size_t count,
                         bore_stamp_pair *pairs, int64_t *true_ns);
/// Start from bore_inertial_setup_defaults().
typedef struct {
  bore_turning_kind turning;
  double duration_s, imu_hz;
  bore_imu_noise noise;
  double matrix_error;  ///< The deviation of each error of the IMU's scales and axes.

  size_t sensors;       ///< Up to 2.
  bool gives_poses;     ///< Otherwise they are cameras that see an AprilGrid.
  double line_delay_s;  ///< Of the last camera.
  double noise_px, noise_m, noise_rad;
  bool circles;  ///< It also swings slowly about the board, as the calibration of a lens needs.
} bore_inertial_setup;

/// An IMU and its sensors, moved by hand. Their clocks are up to a tenth of a second apart.
typedef struct {
  bore_imu_samples imu;
  bore_imu_sensor sensors[2];
  size_t sensor_count;
  bore_pose imu_from_sensor[2];
  double time_offset_s[2];  ///< t_imu = t_sensor + time_offset_s.
  struct bore_inertial_memory *memory;
} bore_inertial_run;

/// Half a minute of one camera at 20 Hz and a common IMU at 200 Hz.
bore_inertial_setup bore_inertial_setup_defaults(void);

/// Fails only with BORE_NO_MEMORY.
bore_status bore_sim_inertial(const bore_inertial_setup *setup, uint64_t seed,
                              bore_inertial_run *run);
void bore_inertial_run_free(bore_inertial_run *run);

typedef enum {
  BORE_DRIVE_SPIN,  ///< On the spot, at 8 rad/s.
  BORE_DRIVE_STAND,
  BORE_DRIVE_TURN,    ///< At 1 rad/s.
  BORE_DRIVE_STRAFE,  ///< From side to side, at up to 1.5 m/s.
  BORE_DRIVE_DODGE,   ///< With sharp reversals, and a spin that keeps changing.
} bore_drive;

/// "spin", "stand", "turn", "strafe" or "dodge"; NULL past the last.
const char *bore_drive_name(bore_drive drive);

enum { BORE_MOST_SIM_VEHICLES = 6 };

/// Start from bore_plate_scene_defaults().
typedef struct {
  bore_drive drive;  ///< An outpost ignores it, and turns at its own rate.
  bore_plate_type type;
  size_t vehicles;       ///< Abreast, with ids from 1. Default: 1.
  double range_m;        ///< From 1 to 30. Default: 3.
  double duration_s;     ///< Up to an hour, at 100 frames a second. Default: 4.
  double noise_px;       ///< One corner in fifty has five times as much. Default: 0.4.
  double camera_sway_m;  ///< How far the camera moves to each side.
  double missed_share;   ///< Of the plates in view.
  double false_share;    ///< Of each vehicle's frames, those with a false detection near it.
} bore_plate_scene;

bore_plate_scene bore_plate_scene_defaults(void);

/// A false detection has only its pose, and NaN for the rest.
typedef struct {
  bore_pose world_from_plate;
  bore_vec3 centre_m;
  double yaw_rad, yaw_rate_rad_s;
  double plate;     ///< Its index on the vehicle.
  double view_rad;  ///< The yaw less the plate's bearing: 0 if it faces the camera.
} bore_plate_truth;

typedef struct {
  bore_camera camera;
  bore_track_table table;   ///< The poses are the camera's own, with a gimbal's drift.
  bore_plate_truth *truth;  ///< For each row.
} bore_plate_run;

/// Vehicles lean and their plates hang askew, by about a degree.
bore_status bore_sim_plates(const bore_plate_scene *scene, uint64_t seed, bore_plate_run *run,
                            bore_reason *reason);
void bore_plate_run_free(bore_plate_run *run);

BORE_END_API

#endif
