// What the motion leaves free, and the measured values that stand in for it.
#ifndef BORE_CALIB_MOUNT_FREEDOM_H
#define BORE_CALIB_MOUNT_FREEDOM_H

#include <boresight/mount.h>

#include "calib/mount/fit.h"

// The information that noise on the body's poses would give by itself, scaled from a sample to
// `count` loops.
bore_step_matrix bore_mount_noise_floor(const bore_loops *sample, size_t count,
                                        const bore_mount_fit *fit);

// Sets the fit's free directions: those that the loops show no better than noise does, or to no
// better than a tenth of the radius.
void bore_mount_find_free(const bore_loops *loops, const bore_step_matrix *information,
                          const bore_step_matrix *floor, bore_mount_fit *fit);

// Whether the loops show the scale, with the mount free to follow it.
bool bore_mount_shows_scale(const bore_loops *loops, const bore_step_matrix *information,
                            const bore_step_matrix *floor, const bore_mount_fit *fit);

// Adds to the covariance the bias that the floor may cause, which more loops do not lessen.
void bore_mount_allow_for_dilution(const bore_loops *loops, const bore_step_matrix *information,
                                   const bore_step_matrix *floor, const bore_mount_fit *fit,
                                   bore_mat6 *covariance);

typedef struct {
  bore_directions still_free;
  bool is_used[3];
} bore_stand_ins;

// Slides the mount along its free translations: to the measured coordinates as far as they reach,
// and otherwise to zero. `covariance`, unless NULL, takes on the measurements' errors.
bore_stand_ins bore_mount_slide(const bore_loops *loops, const bore_mount_options *options,
                                bore_mount_fit *fit, bore_mat6 *covariance);

// Writes the principal axes of the body's turns, and the rms angle about each.
void bore_mount_measure_turns(const bore_loops *loops, bore_mat3 *axes, bore_vec3 *turn_rad);

#endif
