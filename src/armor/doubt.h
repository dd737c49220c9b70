// Errors of the camera's pose that last, and so move every estimate alike.
#ifndef BORE_ARMOR_DOUBT_H
#define BORE_ARMOR_DOUBT_H

#include "armor/swing.h"
#include "armor/turning.h"

// All zeros is none.
typedef struct {
  bore_vec3 camera_m;
  bore_mat6 covariance;    // Of world_from_camera.
  bore_vec3 rate_rad2_s2;  // The variances of its rate of turn.
} bore_doubt;

// The error of the mount, as the options state it.
bore_doubt bore_doubt_of_mount(const bore_track_options *options, bore_pose world_from_gimbal);

void bore_doubt_add_faults(bore_doubt *doubt, const bore_swing_faults *faults,
                           const bore_turning *turning, bore_mat3 world_from_camera);

void bore_doubt_widen_plate(const bore_doubt *doubt, bore_plate *plate);
void bore_doubt_widen_vehicle(const bore_doubt *doubt, bore_vehicle *vehicle);

#endif
