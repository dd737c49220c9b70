// One yaw for a plate's last few sightings, each at IPPE's position and the nominal tilt.
#ifndef BORE_ARMOR_WINDOW_WINDOW_H
#define BORE_ARMOR_WINDOW_WINDOW_H

#include "armor/moment.h"

typedef struct bore_windows bore_windows;

// The options outlive the windows. NULL if out of memory.
bore_windows *bore_windows_create(const bore_track_options *options, bore_arena *arena);

void bore_windows_clear(bore_windows *windows);
void bore_windows_update(bore_windows *windows, const bore_moment *moment);

#endif
