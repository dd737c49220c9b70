/// Lens models: from points to pixels, and from pixels to rays.
///
/// The camera's axes are x right, y down and z forward. The centre of the first pixel is (0, 0).
#ifndef BORESIGHT_CAMERA_H
#define BORESIGHT_CAMERA_H

#include <boresight/math.h>

BORE_BEGIN_API

/// Each comment lists the lens's `distortion`.
typedef enum {
  BORE_LENS_PINHOLE,         ///< The first 0, 4, 5, 8 or 12 of k1 k2 p1 p2 k3 k4 k5 k6 s1 s2 s3 s4.
  BORE_LENS_KANNALA_BRANDT,  ///< k1 k2 k3 k4. OpenCV's fisheye, and Kalibr's equidistant.
  BORE_LENS_MEI,             ///< xi k1 k2 p1 p2. OpenCV's omnidir, and Kalibr's omni.
  BORE_LENS_EUCM,            ///< alpha beta.
  BORE_LENS_DOUBLE_SPHERE,   ///< xi alpha.
} bore_lens;

/// Such as "pinhole" and "kannala-brandt"; NULL past the last lens.
const char *bore_lens_name(bore_lens lens);

enum { BORE_MAX_DISTORTION = 12, BORE_MAX_INTRINSICS = 5 + BORE_MAX_DISTORTION };

/// The cone about the axis in which no two rays share a pixel. Beyond it a lens's polynomial folds
/// back, and would put into the image what the camera cannot see.
typedef struct {
  double angle_rad;  ///< From the axis to the rim.
  double sine, cosine;
  double radius;  ///< Of the rim on the lens's own plane, before distortion.
} bore_valid_region;

/// A plain value. Start from all zeros, fill it in, and call bore_camera_prepare(), also after
/// each change. The lens gives (x, y), and the pixel is (fx x + skew y + cx, fy y + cy).
typedef struct {
  bore_lens lens;
  double fx, fy, cx, cy, skew;  ///< In pixels.
  double distortion[BORE_MAX_DISTORTION];
  size_t distortion_count;
  size_t width, height;     ///< Of the image, or 0 if they are not known.
  double max_angle_rad;     ///< If above 0, the valid region ends here at the latest.
  bore_valid_region valid;  ///< Empty until the camera is prepared.
} bore_camera;

/// Checks the values and finds the valid region, in some tens of microseconds.
bore_status bore_camera_prepare(bore_camera *camera, bore_reason *reason);

/// Refuses a camera that is NULL or was never prepared. Quick enough for every frame.
bore_status bore_camera_check(const bore_camera *camera, bore_reason *reason);

/// Pixels per radian on the axis. That is fx and fy, but for the Mei and double sphere lenses.
bore_vec2 bore_camera_central_focal_px(const bore_camera *camera);

typedef struct {
  bore_camera camera;
  double rms_px, max_px;  ///< From the original's pixels, over the image.
  double lost_share;      ///< Of the original's valid pixels, those that the new lens cannot show.
} bore_refit;

/// The camera with another lens, and no skew, that projects most nearly as this one does.
bore_status bore_camera_refit(const bore_camera *camera, bore_lens lens, size_t distortion_count,
                              bore_refit *result, bore_reason *reason);

// The calls for one point allocate nothing. Outside the valid region they give NaN and false.

/// `by_point`, unless NULL, gets the derivatives of the pixel's x and y by the point.
bool bore_camera_project(const bore_camera *camera, bore_vec3 point, bore_vec2 *pixel,
                         double by_point[2][3]);

/// Also gives the derivatives by fx, fy, cx, cy, skew and then each distortion coefficient.
bool bore_camera_linearize(const bore_camera *camera, bore_vec3 point, bore_vec2 *pixel,
                           double by_point[2][3], double by_intrinsics[2][BORE_MAX_INTRINSICS]);

/// The unit ray that projects to within 1e-6 px of the pixel.
bool bore_camera_unproject(const bore_camera *camera, bore_vec2 pixel, bore_vec3 *ray);

/// Where that ray meets the plane z = 1. Also false for a ray that does not point forward.
bool bore_camera_undistort(const bore_camera *camera, bore_vec2 pixel, bore_vec2 *on_plane);

// The same for many at once, with vectors and threads. Rows outside the valid region become NaN.

bore_status bore_camera_project_many(const bore_camera *camera, const bore_vec3 *points,
                                     size_t count, const bore_compute *compute, bore_vec2 *pixels,
                                     bore_reason *reason);

bore_status bore_camera_unproject_many(const bore_camera *camera, const bore_vec2 *pixels,
                                       size_t count, const bore_compute *compute, bore_vec3 *rays,
                                       bore_reason *reason);

bore_status bore_camera_undistort_many(const bore_camera *camera, const bore_vec2 *pixels,
                                       size_t count, const bore_compute *compute,
                                       bore_vec2 *on_plane, bore_reason *reason);

BORE_END_API

#endif
