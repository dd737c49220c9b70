// Scores the grid of turns on a chart of the image by azimuth and elevation, where a pan is a plain
// shift along a row.
#ifndef BORE_CALIB_LIDAR_CHART_H
#define BORE_CALIB_LIDAR_CHART_H

#include "calib/lidar/turns.h"

// Adds each mark's responses to the scores of its patch and cue.
bool bore_score_turns(bore_work *work, const bore_evidence *evidence, bore_pose guess,
                      const bore_turn_grid *grid);

#endif
