// The lenses on vectors of points, for a prepared camera. Rows outside its valid region become NaN.
// They cost nothing to start, so they also pay for the four corners of a tag.
#ifndef BORE_CAMERA_BATCH_H
#define BORE_CAMERA_BATCH_H

#include <boresight/camera.h>

#include "base/simd.h"

BORE_DECLARE_KERNEL(void, bore_project_rows,
                    (const bore_camera *camera, const bore_vec3 *points, size_t count,
                     bore_vec2 *pixels));

BORE_DECLARE_KERNEL(void, bore_unproject_rows,
                    (const bore_camera *camera, const bore_vec2 *pixels, size_t count,
                     bore_vec3 *rays));

BORE_DECLARE_KERNEL(void, bore_undistort_rows,
                    (const bore_camera *camera, const bore_vec2 *pixels, size_t count,
                     bore_vec2 *on_plane));

#endif
