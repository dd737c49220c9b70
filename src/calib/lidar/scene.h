// Checking a scan with its image.
#ifndef BORE_CALIB_LIDAR_SCENE_H
#define BORE_CALIB_LIDAR_SCENE_H

#include <boresight/calibrate_lidar.h>

bore_status bore_check_lidar_scene(const bore_lidar_scene *scene, const bore_camera *camera,
                                   bore_reason *reason);

#endif
