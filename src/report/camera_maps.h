// Plots over one calibrated camera's image.
#ifndef BORE_REPORT_CAMERA_MAPS_H
#define BORE_REPORT_CAMERA_MAPS_H

#include <boresight/calibrate_cameras.h>

#include "base/arena.h"
#include "report/page.h"

// A row with the corners seen, the errors that are left, and the projection's uncertainty.
void bore_page_camera_maps(bore_page *page, const bore_calibrate_cameras_result *result,
                           size_t camera, bore_arena *arena);

#endif
