/// The lenses and mounts of any number of cameras, from their views of one board. It needs no
/// guess.
#ifndef BORESIGHT_CALIBRATE_CAMERAS_H
#define BORESIGHT_CALIBRATE_CAMERAS_H

#include <boresight/board.h>
#include <boresight/rig.h>

BORE_BEGIN_API

/// A lens, and which of its terms are fitted. Of models that predict about equally well, the first
/// in this list is chosen.
typedef enum {
  BORE_MODEL_AUTO,     ///< To be chosen. In a result, a lens that was given.
  BORE_MODEL_RADTAN,   ///< A pinhole with k1 k2 p1 p2, which every tool reads.
  BORE_MODEL_PINHOLE,  ///< Also k3: OpenCV's default, and plumb_bob in ROS.
  BORE_MODEL_RADIAL,   ///< Only k1 k2, as in Zhang's paper.
  BORE_MODEL_KANNALA_BRANDT,
  BORE_MODEL_RATIONAL,  ///< A pinhole with eight terms.
  BORE_MODEL_EUCM,
  BORE_MODEL_DOUBLE_SPHERE,
  BORE_MODEL_MEI,
} bore_model;

/// Such as "auto" and "kannala-brandt"; NULL past the last model.
const char *bore_model_name(bore_model model);

typedef enum {
  BORE_SHAPE_EXACT,  ///< As the board is described.
  BORE_SHAPE_BENT,   ///< Smoothly bowed, twisted and stretched.
  BORE_SHAPE_FREE,   ///< Each corner also has an error of its own.
} bore_board_shape;

/// "exact", "bent" or "free"; NULL past the last.
const char *bore_board_shape_name(bore_board_shape shape);

enum {
  BORE_MAX_CALIBRATED_CAMERAS = 64,
  BORE_MAP_COLUMNS = 16,  ///< A map divides an image into equal cells.
  BORE_MAP_ROWS = 12,
  BORE_DEPTH_SAMPLES = 6,
};

typedef struct {
  /// A name, or the path of its images' folder, of which the last part that tells the cameras apart
  /// is kept. NULL or a number, such as 0, becomes cam0.
  const char *name;
  size_t width, height;      ///< Of its images. May be 0 if its lens is known and has a size.
  const bore_camera *known;  ///< A lens to hold fixed, or NULL.
  /// NULL, or how sure that lens is, which then enters the covariances of the mounts.
  const bore_intrinsics_covariance *known_covariance;
} bore_camera_setup;

/// A view with fewer than six corners, or with all on a line, is passed over.
typedef struct {
  const bore_board *board;
  const bore_camera_setup *cameras;
  size_t camera_count;
  const bore_view *views;
  size_t view_count;
} bore_camera_views;

/// All zeros are the defaults.
typedef struct {
  bore_model model;
  bool skew;         ///< Fits it too.
  bool exact_board;  ///< Never fits the board's shape.
  /// If not NULL, a camera whose name it has keeps that lens. Cameras that are only numbered are
  /// taken for the rig's in their order, if it has as many.
  const bore_rig *rig;
  bool refit;  ///< Takes only the names from the rig.
  bore_compute compute;
} bore_calibrate_cameras_options;

typedef struct {
  bore_model model;
  double heldout_rms_px;  ///< Without the outliers. NaN if the model cannot be fitted.
  bool folds;             ///< Within the lens's field, which rules it out.
} bore_model_trial;

/// The standard deviation of a distance that two cameras triangulate.
typedef struct {
  double distance_m;
  double calibration_sigma_m;  ///< From the errors of this calibration, which do not average out.
  double matching_sigma_m;     ///< From pixels as noisy as the board's corners.
} bore_depth_error;

typedef enum {
  BORE_FREE_FOCAL_LENGTH,
  BORE_FREE_PRINCIPAL_POINT,
  BORE_FREE_MOUNT,
} bore_camera_part;

/// "focal_length", "principal_point" or "mount"; NULL past the last.
const char *bore_camera_part_name(bore_camera_part part);

/// What the views leave undetermined.
typedef struct {
  size_t camera;
  bore_camera_part kind;
} bore_free_part;

typedef struct {
  const char *name;
  bore_camera camera;  ///< Prepared, unless the status is BORE_INCONSISTENT.
  bore_model model;
  /// With zeros for what was held. A term that the
  /// choice of model left out is uncertain too.
  bore_intrinsics_covariance covariance;
  double sigmas[BORE_MAX_INTRINSICS];

  bore_pose camera_from_first;  ///< NaN if no chain of shared views leads to the first camera.
  bore_mat6 mount_covariance;   ///< Of that, as in bore_pose_uncertainty.
  double baseline_m, baseline_sigma_m;  ///< The distance from the first camera.

  size_t views, corners, outliers;  ///< Those used, and how many of the corners were left out.
  size_t shared_views;              ///< Those that another camera saw too.
  double rms_px;                    ///< Over 2-D distances, the outliers too.
  double inlier_rms_px;
  /// After a fit to every other view, on the rest with only the board's pose in each image fitted,
  /// and then the other way round. The outliers count too.
  double heldout_rms_px;
  double tilt_rad[2];  ///< The range of the board's tilts about the camera's x and y axes.

  const bore_model_trial *trials;  ///< Empty unless the model was chosen.
  size_t trial_count;

  /// How far a distant point's pixel may be off, as the root of the expected square distance, less
  /// what a turn of the whole camera would explain. NaN where the lens gives no ray.
  double projection_sigma_px[BORE_MAP_ROWS][BORE_MAP_COLUMNS];
  double centre_sigma_px, worst_sigma_px;
  size_t coverage[BORE_MAP_ROWS][BORE_MAP_COLUMNS];  ///< Corners in each cell.

  bore_depth_error depth_errors[BORE_DEPTH_SAMPLES];  ///< As a pair with the first camera.
  size_t depth_error_count;                           ///< 0 unless the two share views.
} bore_calibrated_camera;

typedef enum {
  BORE_VIEW_USED,
  BORE_VIEW_UNPAIRED,  ///< It disagrees with the other cameras' views, and serves only its own
                       ///< lens.
  BORE_VIEW_TOO_SMALL,
  BORE_VIEW_REJECTED,  ///< Its corners do not form the board.
} bore_view_use;

/// "used", "unpaired", "too_small" or "rejected"; NULL past the last.
const char *bore_view_use_name(bore_view_use use);

typedef struct {
  bore_vec2 pixel, error_px;  ///< The error is the model's pixel less the one that was seen.
  bool is_outlier;
} bore_corner_fit;

typedef struct {
  size_t camera;
  const char *image;  ///< The view's name, or else its instant.
  bore_view_use use;
  bool reordered;  ///< Its corners were numbered otherwise than in the other cameras.
  size_t corners, outliers;
  // The rest is NaN or NULL for a view that is too small or rejected.
  double rms_px;
  bore_pose camera_from_board;
  const bore_corner_fit *corner_fits;  ///< In the view's order, less any that were NaN.
} bore_view_fit;

typedef struct {
  bore_calibrated_camera *cameras;
  size_t camera_count;
  bore_view_fit *views;  ///< In the order given.
  size_t view_count;

  double rms_px;
  double
      heldout_rms_px;  ///< With one pose of the board for all cameras, so it tests the mounts too.
  /// How many times wider the uncertainty is than independent errors would make it, as the views'
  /// disagreement with each other shows.
  double sigma_inflation;

  bore_board_shape board_shape;
  double board_error_m;  ///< The largest distance of a fitted corner from its described place.

  bore_free_part *unobservable;
  size_t unobservable_count;
  bore_reason reason;
  void *memory;
} bore_calibrate_cameras_result;

/// Fits all lenses, mounts and poses of the board together. Cameras need not all overlap, as long
/// as a chain of shared views joins them. NULL options mean the defaults.
/// The result holds copies of the names. Release it after any status.
bore_status bore_calibrate_cameras(const bore_camera_views *input,
                                   const bore_calibrate_cameras_options *options,
                                   bore_calibrate_cameras_result *result);

void bore_calibrate_cameras_release(bore_calibrate_cameras_result *result);

/// Puts the lenses of a result that is BORE_OK into a rig, mounts each camera on the first, and
/// keeps all else that the rig has.
bore_status bore_rig_store_cameras(bore_rig *rig, const bore_calibrate_cameras_result *result,
                                   bore_reason *reason);

BORE_END_API

#endif
