/// Steady poses of armor plates, frame by frame, from four corners each.
///
/// The world's z is up. A plate's origin lies midway between its light bars; its x points into the
/// vehicle, and its z up along the bars. Yaw is the azimuth of that x, anticlockwise from the
/// world's x, between -pi and pi.
#ifndef BORESIGHT_ARMOR_H
#define BORESIGHT_ARMOR_H

#include <boresight/camera.h>

BORE_BEGIN_API

enum {
  BORE_MOST_PLATES = 4,          ///< On one vehicle.
  BORE_MOST_DETECTIONS = 32,     ///< In one frame.
  BORE_MOST_WINDOW_FRAMES = 16,  ///< For BORE_TRACK_WINDOW.
  BORE_MOST_AHEAD_S = 2,
  BORE_CONFIRMING_FRAMES = 3,  ///< A track that is seen in fewer may be a false detection.
};

typedef enum {
  BORE_PLATE_SMALL,
  BORE_PLATE_LARGE,
  BORE_PLATE_OUTPOST,
  BORE_PLATE_TYPES
} bore_plate_type;

/// "small", "large" or "outpost"; NULL past the last.
const char *bore_plate_type_name(bore_plate_type type);

/// A type of plate, and how a vehicle carries it.
typedef struct {
  double width_m;   ///< Between the light bars' centre lines.
  double height_m;  ///< The length of a light bar.
  double tilt_rad;  ///< Positive if the face looks up.
  size_t count;     ///< Evenly spaced around the vehicle. Four stand at two radii and two heights.
  double radius_m;  ///< From the vehicle's axis; 0 if it is to be estimated.
} bore_plate_shape;

typedef enum {
  BORE_TRACK_VEHICLE,  ///< A filter of the whole vehicle. Only this one gives motion.
  BORE_TRACK_FRAME,    ///< Yaw and position from one frame, at the plate's known tilt.
  BORE_TRACK_WINDOW,   ///< IPPE's position, and one yaw for the last few frames. It lags.
  BORE_TRACK_IPPE,     ///< The better of IPPE's two poses.
} bore_track_method;

/// "vehicle", "frame", "window" or "ippe"; NULL past the last.
const char *bore_track_method_name(bore_track_method method);

typedef struct {
  size_t frames;         ///< That share one yaw. Default: 5.
  double yaw_cauchy_px;  ///< The scale of the loss on each corner. Default: 0.05.
  double yaw_limit_rad;  ///< To either side of the camera's heading. Default: 45 degrees.
  double jump_m;         ///< A larger step along the camera's x empties the window. Default: 0.2.
  bool refine_translation;       ///< Refit the position at the window's yaw. Default: no.
  double translation_cauchy_px;  ///< Default: 2.5.
  double translation_limit_m;    ///< From IPPE's, along each axis of the camera. Default: 0.05.
} bore_window_options;

/// Start from bore_track_defaults().
typedef struct {
  bore_track_method method;
  bore_plate_shape shapes[BORE_PLATE_TYPES];
  bore_pose gimbal_from_camera;  ///< Default: identity, for poses that are the camera's own.
  bore_mat6 mount_covariance;    ///< Of that, as in bore_pose_uncertainty. Default: unknown, zeros.
  /// The deviation of the time between an exposure and the attitude that comes with it. Default: 0,
  /// for unknown, which allows for tens of milliseconds until the gimbal's swings show less.
  double clock_sigma_s;
  double lost_s;        ///< A vehicle that is not seen for this long is forgotten. Default: 0.5.
  double ahead_s;       ///< Estimates are for this long after their frame. Needs the filter.
  bool anticlockwise;   ///< The detector lists corners anticlockwise in the image.
  bool tilt_in_camera;  ///< Hold the tilt against the camera, not gravity. Not for the filter.
  bore_window_options window;
  bore_simd simd;
} bore_track_options;

bore_track_options bore_track_defaults(void);

/// Refuses values that are out of range, or that make no sense together.
bore_status bore_check_track_options(const bore_track_options *options, bore_reason *reason);

/// The mount's covariance or, if that is unknown, what a tracker presumes about each axis: a degree
/// if the axes are square to the gimbal's, as on a drawing; else a quarter; none for the identity.
bore_mat6 bore_track_mount_covariance(const bore_track_options *options);

/// The gimbal_from_camera of an upright camera that looks along a gimbal's x, whose z is up.
bore_pose bore_forward_mount(void);

typedef struct {
  bore_vec2 corners[4];  ///< The light bars' ends as seen, clockwise from any one of them.
  bore_plate_type type;
  int64_t id;  ///< Plates with different ids are never taken for one vehicle's.
} bore_plate_detection;

typedef struct {
  int64_t stamp_ns;  ///< Of the exposure. Later than the last frame's.
  /// NULL if unknown: the world is then the camera's, with x forward, y left and z up.
  const bore_pose *world_from_gimbal;
  const bore_plate_detection *detections;
  size_t count;
} bore_track_frame;

/// The order of bore_vehicle's covariance: centre, yaw, velocity, yaw rate and the two radii.
enum { BORE_VEHICLE_VALUES = 10 };

typedef struct {
  bore_vec3 centre_m;  ///< On the axis, at the height of plate 0, which was seen first.
  double yaw_rad;      ///< Of plate 0. The others follow anticlockwise.
  bore_vec3 velocity_m_s;
  double yaw_rate_rad_s;
  double radii_m[2];     ///< Of the even plates, and of the odd ones.
  double height_step_m;  ///< Of the odd plates, above the even ones.
  double bar_length_m;   ///< Of a light bar, as far as the corners tell it from glare.
  bore_vec3 plates_m[BORE_MOST_PLATES];  ///< Every plate, seen or not. NaN past the last.
  double covariance[BORE_VEHICLE_VALUES][BORE_VEHICLE_VALUES];
} bore_vehicle;

typedef struct {
  bore_pose world_from_plate;
  bore_mat6 covariance;  ///< Position, then rotation, along the world's axes.
  double yaw_rad, yaw_sigma_rad;
} bore_plate;

/// What became of one detection. Numbers that the method does not give are NaN.
typedef struct {
  const char *skipped;  ///< Why the detection could not be used, or NULL. Constant text.
  bore_plate plate;
  bore_vehicle vehicle;
  size_t track;        ///< Counts from 1 the vehicles, or windows, that were started. Else 0.
  size_t plate_index;  ///< On its vehicle.
  size_t frames_seen;  ///< That the estimate rests on.
  bool is_contested;   ///< The track is young, and began amid another: it may be a false one.
  bore_vec2 residuals_px[4];  ///< The estimate's corners less the detected, in the given order.
} bore_plate_estimate;

/// Serves one thread at a time.
typedef struct bore_tracker bore_tracker;

/// Copies the camera. NULL options mean the defaults. No later call allocates.
bore_status bore_tracker_create(const bore_camera *camera, const bore_track_options *options,
                                bore_tracker **tracker, bore_reason *reason);
void bore_tracker_destroy(bore_tracker *tracker);

/// Takes in one frame, which may be empty, and writes an estimate for each detection. A frame that
/// is out of order, has no valid attitude or is too full is BORE_BAD_INPUT: all its detections are
/// skipped, and the tracker goes on as if it had not come. A step back of more than `lost_s` starts
/// afresh. BORE_INCONSISTENT says that most recent detections cannot be such plates, as with a
/// wrong size, corner order or attitude, or that the attitudes are early or late, or the camera is
/// rolled against its mount. The estimates are then for diagnosis only.
bore_status bore_tracker_update(bore_tracker *tracker, const bore_track_frame *frame,
                                bore_plate_estimate *estimates, bore_reason *reason);

/// A vehicle and all its plates, seen or not.
typedef struct {
  bore_vehicle vehicle;
  size_t plate_count;
  bore_plate plates[BORE_MOST_PLATES];
} bore_vehicle_forecast;

/// Predicts a track to a time at or after its last frame. False if it has been lost by the
/// tracker's last frame, if the time is earlier or seconds later, or if the method is not
/// BORE_TRACK_VEHICLE.
bool bore_tracker_predict(const bore_tracker *tracker, size_t track, int64_t stamp_ns,
                          bore_vehicle_forecast *forecast);

/// A recorded run, with a row for each detection. Neighbouring rows with one stamp are a frame.
typedef struct {
  size_t count;
  const int64_t *stamps_ns;
  const bore_plate_detection *detections;
  const bore_pose *world_from_gimbal;  ///< For each row, or NULL.
  const size_t *lines;                 ///< What a reason calls each row. NULL counts from 0.
} bore_track_table;

/// A bore_plate_estimate without its covariances.
typedef struct {
  const char *skipped;
  bore_vec3 position_m;
  bore_quat rotation;
  double yaw_rad, yaw_sigma_rad;
  double position_sigma_m;  ///< The root of the sum of the three variances.
  bore_vec3 centre_m, velocity_m_s;
  double centre_sigma_m, velocity_sigma_m_s;
  double yaw_rate_rad_s, yaw_rate_sigma_rad_s;
  double radius_m, radius_sigma_m;  ///< Of this plate.
  double bar_length_m;
  bore_vec3 plates_m[BORE_MOST_PLATES];
  double track, plate, frames_seen;  ///< Whole numbers, or NaN.
  double rmse_px;
  bore_vec2 residuals_px[4];
} bore_track_row;

/// One number of a bore_track_row.
typedef struct {
  const char *name;  ///< Such as "yaw".
  size_t offset;     ///< Of a double, in bytes.
} bore_track_column;

/// In the order of a table; NULL past the last.
const bore_track_column *bore_track_column_at(size_t index);

/// A figure that no row gives is NaN. Those of yaw include the vehicle's real motion.
typedef struct {
  size_t rows, frames, skipped;
  size_t tracks;                        ///< That lasted for three frames or more.
  double rmse_px;                       ///< Of the corners' 2-D distances from the estimates'.
  double yaw_sigma_rad;                 ///< The median over the rows.
  double yaw_std_rad;                   ///< About each plate's own mean.
  double yaw_step_p95_rad;              ///< Of a plate's change from one frame to the next.
  double position_sigma_m;              ///< The median.
  double yaw_rate_rad_s, bar_length_m;  ///< Medians.
  bore_reason reason;
} bore_track_result;

/// Runs a tracker over a table, causally, and writes a row for each of its rows. `compute` may be
/// NULL. BORE_INCONSISTENT if the tracker said so for much of the run, which makes every sigma
/// infinite, and BORE_BAD_INPUT if most rows are faulty.
bore_status bore_track(const bore_camera *camera, const bore_track_table *table,
                       const bore_track_options *options, const bore_compute *compute,
                       bore_track_row *rows, bore_track_result *result);

BORE_END_API

#endif
