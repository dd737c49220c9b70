// What stands in each scene.
#ifndef BORE_SIM_SCENE_H
#define BORE_SIM_SCENE_H

#include <boresight/sim_scan.h>

#include "sim/solid.h"

enum { BORE_MAX_SOLIDS = 160 };

// Returns the number of solids.
size_t bore_scene_solids(bore_scene scene, bore_solid solids[BORE_MAX_SOLIDS]);

#endif
