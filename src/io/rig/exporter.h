// What the writer of another program's format is given.
#ifndef BORE_IO_RIG_EXPORTER_H
#define BORE_IO_RIG_EXPORTER_H

#include <boresight/rectify.h>

#include "io/rig/writer.h"

typedef struct {
  const bore_sensor *sensor;
  bore_camera lens;  // One that the format has, with no skew.
} bore_export_camera;

typedef struct {
  const char *path;
  FILE *file;
  const bore_rig *rig;
  const bore_export_camera *cameras;
  size_t camera_count;
  const bore_sensor *only_imu;  // Set if that is written, and no camera.
} bore_export;

typedef void bore_exporter(const bore_export *job);
bore_exporter bore_export_ros, bore_export_opencv, bore_export_kalibr, bore_export_colmap,
    bore_export_urdf, bore_export_tf;

// The first IMU of a rig, or NULL.
const bore_sensor *bore_first_imu(const bore_rig *rig);

#endif
