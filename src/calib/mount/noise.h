// Learns how noisy each channel of the gaps is.
#ifndef BORE_CALIB_MOUNT_NOISE_H
#define BORE_CALIB_MOUNT_NOISE_H

#include "calib/mount/fit.h"

// Noise that is alike in every direction, and explains a typical miss.
bore_loop_noise bore_loop_noise_from(bore_loop_miss typical);

// Refits the state and the noise in turn, until the noise settles. False if out of memory.
bool bore_mount_fit_with_noise(const bore_loops *loops, bore_arena *arena, bore_mount_fit *fit);

// One step of the noise alone. Returns the largest change of a sigma's logarithm.
double bore_mount_learn_noise(const bore_loops *loops, bore_mount_fit *fit);

#endif
