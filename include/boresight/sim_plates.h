/// Simulated armor plates, as a detector gives them.
#ifndef BORESIGHT_SIM_PLATES_H
#define BORESIGHT_SIM_PLATES_H

#include <boresight/armor.h>

BORE_BEGIN_API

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
