// Advice on which pictures would improve a camera's calibration most.
#ifndef BORE_DESCRIBE_PICTURES_TO_ADD_H
#define BORE_DESCRIBE_PICTURES_TO_ADD_H

#include <boresight/calibrate_cameras.h>

typedef struct {
  size_t count;
  bore_reason lines[5];  // Each completes "Add ...".
} bore_advice;

bore_advice bore_pictures_to_add(const bore_calibrate_cameras_result *result, size_t camera);

#endif
