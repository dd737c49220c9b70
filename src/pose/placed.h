// How a call on the cameras of a rig begins.
#ifndef BORE_POSE_PLACED_H
#define BORE_POSE_PLACED_H

#include <boresight/multiview.h>

#include "base/work.h"

// Places the cameras in the work's memory, and gives each a clean verdict with its name.
bore_status bore_take_cameras(bore_work *work, const bore_rig *rig, bore_sensor_verdicts *verdicts,
                              const bore_placed_camera **cameras, bore_reason *reason);

// The deviation by which the stated errors of the mounts move a view, in the least sure camera. No
// camera is to blame for missing by a few of these.
double bore_stated_miss_px(const bore_placed_camera *cameras, size_t count);

#endif
