/// One description of each result, from which its text, its JSON and its bindings are made.
#ifndef BORESIGHT_DESCRIBE_H
#define BORESIGHT_DESCRIBE_H

#include <boresight/base.h>
#include <stdio.h>

BORE_BEGIN_API

/// The C type of a result's member.
typedef enum {
  BORE_MEMBER_NUMBER,        ///< double
  BORE_MEMBER_COUNT,         ///< size_t
  BORE_MEMBER_VECTOR,        ///< bore_vec3
  BORE_MEMBER_POSE,          ///< bore_pose, shown as a 4x4 matrix.
  BORE_MEMBER_COVARIANCE,    ///< bore_mat6
  BORE_MEMBER_UNOBSERVABLE,  ///< bore_pose_uncertainty, shown as its list of free directions.
  BORE_MEMBER_FLAG,          ///< bool
  BORE_MEMBER_STAMP,         ///< int64_t, with every digit.
  BORE_MEMBER_MATRIX,        ///< bore_mat3
  BORE_MEMBER_TEXT,          ///< const char *, to a constant.
  BORE_MEMBER_DERIVED,       ///< What the member's `derive` gives.
} bore_member_kind;

typedef struct bore_description bore_description;

/// A member whose size is not fixed, or that is shown otherwise than it is stored. Exactly one of
/// `text`, `numbers` and `description` is set.
typedef struct {
  const char *text;
  const double *numbers;                ///< `rows` of them, or a matrix if `columns` is not 0.
  const bore_description *description;  ///< Of each of the `rows` of `records`.
  const void *records;
  size_t rows, columns;
  size_t row_bytes;  ///< From one row of a matrix, or one record, to the next.
} bore_value;

typedef struct {
  const char *name;  ///< The JSON key.
  bore_member_kind kind;
  size_t offset;  ///< Bytes from the start of the result.
  bore_value (*derive)(const void *result);
} bore_member;

/// What a summary calls the two frames of a `target_from_source`, such as their files' names.
typedef struct {
  const char *source, *target;
} bore_frame_names;

/// Constant data: a binding can keep the result's bytes and convert a member when it is asked for.
struct bore_description {
  const bore_member *members;
  size_t member_count;

  /// Writes a few lines for a person, without the reason. For a status that has a result. NULL for
  /// the records within a result.
  void (*summarize)(const void *result, bore_status status, bore_frame_names names, FILE *text);
};

/// Whether an estimator that ended so has filled in its result.
bool bore_status_has_result(bore_status status);

/// What the status says about the answer, for a person.
const char *bore_status_meaning(bore_status status);

extern const bore_description bore_align_description;     ///< Of bore_align_result.
extern const bore_description bore_pose_description;      ///< Of bore_pose_result.
extern const bore_description bore_tags_description;      ///< Of bore_tags_result.
extern const bore_description bore_register_description;  ///< Of bore_register_result.
extern const bore_description bore_check_description;     ///< Of bore_check_result.
extern const bore_description bore_clock_description;     ///< Of bore_clock_result.
extern const bore_description bore_lidar_description;     ///< Of bore_lidar_result.
extern const bore_description bore_offset_description;    ///< Of bore_offset_result.
extern const bore_description bore_track_description;     ///< Of bore_track_result.
extern const bore_description bore_imu_calibration_description;
extern const bore_description bore_imu_noise_description;  ///< Of bore_imu_noise_result.

extern const bore_description bore_triangulate_description;  ///< Of bore_triangulate_result.
extern const bore_description bore_rig_pose_description;     ///< Of bore_rig_pose_result.
extern const bore_description bore_combine_description;      ///< Of bore_combine_result.
/// Of bore_map_census, and of bore_map_files_result.
extern const bore_description bore_map_description;
extern const bore_description bore_map_files_description;

extern const bore_description bore_fuse_description;    ///< Of bore_fuse_result.
extern const bore_description bore_stream_description;  ///< Of bore_stream_health.

/// Of bore_mount_result: for a camera on the hand, for a fixed one, and for two trajectories.
extern const bore_description bore_eye_in_hand_description;
extern const bore_description bore_fixed_eye_description;
extern const bore_description bore_motion_mount_description;
/// Of bore_calibrate_cameras_result.
extern const bore_description bore_calibrate_cameras_description;
extern const bore_description bore_calibrated_camera_description;  ///< Of each of its cameras.
extern const bore_description bore_rig_calibration_description;

BORE_END_API

#endif
