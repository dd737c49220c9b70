// What one sighting says about a pose, given that a plate is never quite as drawn.
#ifndef BORE_ARMOR_SLACK_H
#define BORE_ARMOR_SLACK_H

#include "armor/sighting.h"

typedef struct {
  double variance_px2;  // Of a corner, on each axis.
  double slant_rad;     // The deviation of the plate's attitude about each level axis ...
  double stretch;       // ... and of its bars' length, as a share.
} bore_slack;

// The best fit near a pose, to first order, with that slack.
typedef struct {
  double motion[6];  // From the pose to the fit.
  bore_mat6 covariance;
  double cost_px2;  // That is left, with the price of the slack.
} bore_slack_fit;

bore_slack_fit bore_fit_with_slack(const bore_sighting *sighting, bore_pose world_from_plate,
                                   bore_slack slack);

#endif
