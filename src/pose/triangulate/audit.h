// What a sample of the points says about the pixels' noise, and about each camera.
#ifndef BORE_POSE_TRIANGULATE_AUDIT_H
#define BORE_POSE_TRIANGULATE_AUDIT_H

#include "base/work.h"
#include "pose/triangulate/meet.h"

// Sets the noise of the eyes, from `given_px` if that is not 0, and marks the cameras that are
// wrong. BORE_INCONSISTENT if the cameras disagree and none can be blamed.
bore_status bore_audit_cameras(bore_work *work, const bore_point_views *views, double given_px,
                               bore_eyes *eyes, bore_reason *reason);

#endif
