/// Undistortion and stereo rectification, of points and of images, for any lens.
#ifndef BORESIGHT_RECTIFY_H
#define BORESIGHT_RECTIFY_H

#include <boresight/image.h>
#include <boresight/shutter.h>

BORE_BEGIN_API

/// A real camera, and the ideal one that takes its place: a pinhole with no distortion, at the same
/// spot. Both are prepared.
typedef struct {
  bore_camera source, ideal;
  bore_mat3 ideal_from_source;
  bore_shutter shutter;  ///< The source's, for one image. All zeros until it is set.
} bore_rectification;

/// The ideal camera has the source's size, centre and direction. Its focal length is `zoom` times
/// the source's at the centre, so a zoom below 1 shows more of a wide lens.
bore_status bore_rectify_camera(const bore_camera *camera, double zoom, bore_rectification *view,
                                bore_reason *reason);

/// Two ideal cameras with one matrix and one direction. A point lies on the same row in both, or in
/// the same column if one camera is above the other.
typedef struct {
  bore_rectification views[2];
  /// Where the second is, in the first's ideal frame. Only x, or only y, is not zero. A point's
  /// depth is fx baseline.x / (u_first - u_second).
  bore_vec3 baseline_m;
} bore_stereo;

/// The images take the first camera's size and its way up. Refuses cameras that stand in one spot
/// or behind one another, or that look far apart.
bore_status bore_rectify_stereo(const bore_camera *first, const bore_camera *second,
                                bore_pose first_from_second, double zoom, bore_stereo *stereo,
                                bore_reason *reason);

/// The same for two cameras of a rig. Both names may be NULL if it has just two.
bore_status bore_rectify_rig(const bore_rig *rig, const char *first, const char *second,
                             double zoom, bore_stereo *stereo, bore_reason *reason);

/// The ideal camera's pixels for the source's. NaN where either has none. The arrays may be one.
bore_status bore_rectify_points(const bore_rectification *view, const bore_vec2 *pixels,
                                size_t count, const bore_compute *compute, bore_vec2 *rectified,
                                bore_reason *reason);

/// Where each pixel of the ideal image lies in the source's, to 1/4096 pixel, or less finely where
/// it shrinks the image by more than half. Make it once, for many images.
typedef struct bore_remap bore_remap;

/// For source images of this size, which is refused if the source camera has another. An ideal
/// camera with no size takes this one.
bore_status bore_remap_create(const bore_rectification *view, size_t width, size_t height,
                              const bore_compute *compute, bore_remap **remap, bore_reason *reason);

/// The same pixels from a remap that keeps no places, and finds them as it is applied. That is
/// quicker for one image.
bore_status bore_remap_create_for_one(const bore_rectification *view, size_t width, size_t height,
                                      bore_remap **remap, bore_reason *reason);

void bore_remap_destroy(bore_remap *remap);

/// A packed view of `pixels` as what bore_remap_apply() makes of this image.
bore_image bore_remap_output(const bore_remap *remap, const bore_image *image, const void *pixels);

/// Interpolates bilinearly, and writes 0 where the source shows nothing. `pixels` has room for
/// bore_remap_output(), apart from the image. Several threads may use one remap. It allocates
/// only for an image whose rows run backward.
bore_status bore_remap_apply(const bore_remap *remap, const bore_image *image,
                             const bore_compute *compute, void *pixels, bore_reason *reason);

BORE_END_API

#endif
