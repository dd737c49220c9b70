// A mount from no guess, in closed form, among loops of which up to about 40% may be wrong.
#ifndef BORE_CALIB_MOUNT_START_H
#define BORE_CALIB_MOUNT_START_H

#include "calib/mount/loop.h"

enum { BORE_MOUNT_SAMPLE = 64, BORE_MOUNT_FEWEST = 3 };

typedef struct {
  bore_mount_state state;
  bore_loop_miss typical;  // What a little over half of the loops stay within.
} bore_mount_start;

// Takes from BORE_MOUNT_FEWEST to BORE_MOUNT_SAMPLE loops. Whatever their motion leaves free stays
// near zero, and the rest is right.
bore_mount_start bore_mount_find_start(const bore_loops *sample, bool with_scale);

#endif
