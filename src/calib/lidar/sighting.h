// A board as both sensors saw it, and the choice of the panel that is the board.
#ifndef BORE_CALIB_LIDAR_SIGHTING_H
#define BORE_CALIB_LIDAR_SIGHTING_H

#include "calib/lidar/panels.h"

// Here the board's frame lies at the middle of its pattern, with x along the longer side.
typedef struct {
  bore_pose camera_from_board;
  bore_mat6 information;
  bore_panels seen;
  const bore_panel *panel;  // NULL if the scene is not used.
} bore_board_sighting;

// Chooses the panels that one camera_from_lidar puts onto the most boards, and returns it roughly.
bore_pose bore_choose_panels(bore_board_sighting *sightings, size_t count, bore_vec2 size_m);

#endif
