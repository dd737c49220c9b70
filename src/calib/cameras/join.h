// One pose of the board for all the cameras that saw it at one instant.
#ifndef BORE_CALIB_CAMERAS_JOIN_H
#define BORE_CALIB_CAMERAS_JOIN_H

#include "calib/cameras/link.h"

// Fills a rig that has only its cameras with the snapshots of each, and fits the mounts. A snapshot
// that disagrees with the others of its instant, as when the board moved between the exposures,
// gets a pose of its own.
bool bore_join_views(const bore_bundle *alone, size_t instants, bore_bundle *rig, bore_link *links);

#endif
