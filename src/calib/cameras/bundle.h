// What a bundle adjustment works on: cameras, poses of the board, and what each camera saw of each.
#ifndef BORE_CALIB_CAMERAS_BUNDLE_H
#define BORE_CALIB_CAMERAS_BUNDLE_H

#include "base/work.h"
#include "calib/cameras/models.h"
#include "calib/cameras/pattern.h"

enum { BORE_LEAST_CORNERS = 6 };

typedef struct {
  bore_vec2 pixel;
  bore_vec2 error_px;  // From the last bore_bundle_measure() of any bundle that holds the corner.
  double first_square_px;  // Of its error with the camera's first lens, which is a pliant one.
  uint32_t id;
  uint32_t row;  // In its view, as that was given.
} bore_seen_corner;

// One camera's view of one pose of the board.
typedef struct {
  size_t camera, pose;
  size_t instant;
  bore_seen_corner *corners;  // Shared between a bundle and its parts.
  size_t count, kept;         // The outliers come last.
  bore_view_fit *record;      // Where the result tells of it.
  double alone_px;            // Its rms error before it shared its pose.
} bore_snapshot;

// What stays the same about a camera during a fit.
typedef struct {
  bore_model model;
  bore_unknowns unknowns;                              // None, if the lens is known.
  const bore_intrinsics_covariance *known_covariance;  // Or NULL.
  bool is_anchor;   // Its frame is that of the rig, or of a group that shares no view with it.
  double noise_px;  // The standard deviation of a corner's x or y.
  double alone_noise_px;  // What that was before the camera joined a rig.
  double seen_rad;        // The widest angle of a corner from the axis.
  double corner_radius;   // bore_lens_corner_radius() when the model was first set.
  double guarded_rad;     // Up to which the fit keeps the lens from folding; 0 if it need not.
  double guard_weight;
} bore_camera_role;

// All that a fit may change, as parts of one block of bytes.
typedef struct {
  bore_camera *lenses;
  bore_pose *camera_from_rig;
  double *bends_m;
  bore_vec3 *points_m;  // With the bends, and with any errors of their own.
  bore_pose *rig_from_pattern;
} bore_estimate;

typedef struct {
  bore_work *work;
  const bore_pattern *pattern;
  size_t camera_count, pose_count, snapshot_count;
  bore_camera_role *roles;
  bore_snapshot *snapshots;  // Those of one pose are neighbours.
  double point_sigma_m;      // How far a corner may be expected to lie off the bent board.
  void *state;
  bore_estimate at;  // Within `state`.
} bore_bundle;

size_t bore_bundle_state_bytes(const bore_bundle *bundle);
bore_estimate bore_bundle_estimate(const bore_bundle *bundle, void *state);

// An exact board, anchored cameras with no lens, and room for `capacity` snapshots.
bool bore_bundle_init(bore_bundle *bundle, bore_work *work, const bore_pattern *pattern,
                      size_t camera_count, size_t capacity);

// Copies the cameras and the board, between bundles that have as many cameras.
void bore_bundle_copy_setup(const bore_bundle *from, bore_bundle *to);

// A new bundle with those, and without snapshots.
bool bore_bundle_like(const bore_bundle *whole, size_t capacity, bore_bundle *part);

// Adds a snapshot with a new pose, or else, for NULL, with the pose of the last one.
void bore_bundle_add(bore_bundle *bundle, bore_snapshot snapshot,
                     const bore_pose *rig_from_pattern);

bool bore_bundle_copy(const bore_bundle *whole, bore_bundle *copy);

// The poses whose label is `label`, with their snapshots.
bool bore_bundle_part(const bore_bundle *whole, const size_t *labels, size_t label,
                      bore_bundle *part);

// At most `count` snapshots, evenly spread, each with a pose of its own.
bool bore_bundle_sample(const bore_bundle *whole, size_t count, bore_bundle *sample);

// One camera on its own.
bool bore_bundle_of_camera(const bore_bundle *whole, size_t camera, bore_bundle *part);

bore_pose bore_bundle_camera_from_pattern(const bore_bundle *bundle, const bore_snapshot *snapshot);

// The snapshot after the last one that has the same pose as `first`.
size_t bore_bundle_pose_end(const bore_bundle *bundle, size_t first);

// Sets the errors of a snapshot's corners as if the board lay there, and returns the sum of the
// squares of those that are kept. A corner that the lens cannot see has an infinite error.
double bore_snapshot_measure(const bore_bundle *bundle, const bore_snapshot *snapshot,
                             bore_pose camera_from_pattern);

// The same for all snapshots, where the board does lie.
double bore_bundle_measure(const bore_bundle *bundle);

size_t bore_bundle_kept_corners(const bore_bundle *bundle);

// Keeps the outliers too.
void bore_bundle_readmit(const bore_bundle *bundle);

static inline double bore_corner_square_px(const bore_seen_corner *corner) {
  return corner->error_px.x * corner->error_px.x + corner->error_px.y * corner->error_px.y;
}

#endif
