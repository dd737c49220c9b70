/// One self-contained HTML page about a result, to judge it by eye. Part of libboresight-io.
///
/// A page draws a fixed number of points, so its size does not grow with the clouds. It can be
/// written for any status: without a result it shows the reason and the input.
#ifndef BORESIGHT_REPORT_H
#define BORESIGHT_REPORT_H

#include <boresight/align.h>
#include <boresight/armor.h>
#include <boresight/calibrate_cameras.h>
#include <boresight/calibrate_imu.h>
#include <boresight/calibrate_lidar.h>
#include <boresight/calibrate_rig.h>
#include <boresight/check_recording.h>
#include <boresight/clock.h>
#include <boresight/combine.h>
#include <boresight/describe.h>
#include <boresight/fuse.h>
#include <boresight/map_files.h>
#include <boresight/mount.h>
#include <boresight/multiview.h>
#include <boresight/offset.h>
#include <boresight/pose.h>
#include <boresight/register.h>

BORE_BEGIN_API

/// A call of bore_register(): what went in, and what came out.
typedef struct {
  bore_frame_names names;
  const bore_cloud *source, *target;
  const bore_register_options *options;  ///< NULL means the defaults.
  const bore_register_result *result;
  bore_status status;
} bore_register_call;

bore_status bore_report_register(const char *path, const bore_register_call *call,
                                 bore_reason *reason);

/// For a map as bore_map_files() left it, with that call's result and status.
bore_status bore_report_map(const char *path, const bore_map *map,
                            const bore_map_files_result *result, bore_status status,
                            bore_reason *reason);

/// A call of bore_check_recording(), and the monitor's result after it.
typedef struct {
  const char *name;
  const bore_rig *rig;
  const bore_check_history *history;
  const bore_check_result *result;
  bore_status status;
} bore_check_call;

bore_status bore_report_check(const char *path, const bore_check_call *call, bore_reason *reason);

/// A call of bore_sync_stamps().
typedef struct {
  const char *name;
  const bore_stamp_pair *pairs;
  const bore_corrected_stamp *corrected;
  size_t count;
  const bore_clock_result *result;
  bore_status status;
} bore_stamps_call;

bore_status bore_report_stamps(const char *path, const bore_stamps_call *call, bore_reason *reason);

/// A call of bore_sync_offset().
typedef struct {
  bore_frame_names names;  ///< The target is the first stream.
  const bore_motion_stream *first, *second;
  const bore_offset_result *result;
  bore_status status;
} bore_offset_call;

bore_status bore_report_offset(const char *path, const bore_offset_call *call, bore_reason *reason);

/// A call of bore_solve_pose(). The source is the points' name, and the target the camera's.
typedef struct {
  bore_frame_names names;
  bore_points points_m;
  const bore_vec2 *pixels;
  const bore_camera *camera;
  const bore_pose_result *result;
  bore_status status;
} bore_pose_call;

bore_status bore_report_pose(const char *path, const bore_pose_call *call, bore_reason *reason);

/// A call of bore_solve_rig_pose().
typedef struct {
  bore_frame_names names;
  const bore_rig *rig;
  const bore_rig_sightings *sightings;
  const bore_rig_pose_result *result;
  bore_status status;
} bore_rig_pose_call;

bore_status bore_report_rig_pose(const char *path, const bore_rig_pose_call *call,
                                 bore_reason *reason);

/// A call of bore_triangulate().
typedef struct {
  bore_frame_names names;
  const bore_rig *rig;
  const bore_point_views *views;
  const bore_triangulate_result *result;
  bore_status status;
} bore_triangulate_call;

bore_status bore_report_triangulate(const char *path, const bore_triangulate_call *call,
                                    bore_reason *reason);

/// A call of bore_combine().
typedef struct {
  bore_frame_names names;
  const bore_estimates *rows;
  const bore_combine_result *result;
  bore_status status;
} bore_combine_call;

bore_status bore_report_combine(const char *path, const bore_combine_call *call,
                                bore_reason *reason);

/// A call of bore_solve_tags().
typedef struct {
  bore_frame_names names;
  const bore_vec2 *corners;
  const bore_tag_pose *poses;
  const bore_tags_result *result;
  bore_status status;
} bore_tags_call;

bore_status bore_report_tags(const char *path, const bore_tags_call *call, bore_reason *reason);

/// A call of bore_align().
typedef struct {
  bore_frame_names names;
  bore_points source, target;
  const bore_align_result *result;
  bore_status status;
} bore_align_call;

bore_status bore_report_align(const char *path, const bore_align_call *call, bore_reason *reason);

/// A call of bore_track(): what went in, and what came out.
typedef struct {
  const char *name;  ///< Of the table, for a person.
  const bore_camera *camera;
  const bore_track_table *table;
  const bore_track_options *options;
  const bore_track_row *rows;
  const bore_track_result *result;
  bore_status status;
} bore_track_call;

/// Runs the other methods too, to compare them.
bore_status bore_report_track(const char *path, const bore_track_call *call, bore_reason *reason);

/// A call of bore_fuse().
typedef struct {
  const char *imu_name;
  const bore_fused_state *states;
  const bore_fuse_result *result;
  bore_status status;
} bore_fuse_call;

bore_status bore_report_fuse(const char *path, const bore_fuse_call *call, bore_reason *reason);

/// A call of bore_calibrate_imu(), with a name for each sensor.
typedef struct {
  const char *imu_name;
  const char *const *sensor_names;
  const bore_imu_calibration *results;
  size_t count;
  bore_status status;
} bore_imu_calibration_call;

bore_status bore_report_imu_calibration(const char *path, const bore_imu_calibration_call *call,
                                        bore_reason *reason);

bore_status bore_report_imu_noise(const char *path, const char *imu_name,
                                  const bore_imu_noise_result *result, bore_status status,
                                  bore_reason *reason);

/// For a status of bore_calibrate_cameras() that has a result.
bore_status bore_report_cameras(const char *path, const bore_calibrate_cameras_result *result,
                                bore_status status, bore_reason *reason);

/// A call of calibrate_lidar.h. The names' source is the LiDAR.
typedef struct {
  bore_frame_names names;
  const bore_camera *camera;
  const bore_lidar_scene *scenes;  ///< The first few are drawn.
  size_t scene_count;
  bore_points points_m;  ///< The picked pairs, if any.
  const bore_vec2 *pixels;
  const bore_pose *guess;  ///< May be NULL.
  const bore_lidar_result *result;
  bore_status status;
} bore_lidar_call;

bore_status bore_report_lidar(const char *path, const bore_lidar_call *call, bore_reason *reason);

/// Likewise for bore_calibrate_rig().
bore_status bore_report_rig(const char *path, const char *recording,
                            const bore_rig_calibration *result, bore_status status,
                            bore_reason *reason);

/// A call of mount.h. The names' target is its first side.
typedef struct {
  bore_frame_names names;
  const bore_description *description;  ///< The one of the three that fits the call.
  const bore_mount_result *result;
  const bore_mount_residual *residuals;  ///< As the call wrote them, or NULL.
  bore_status status;
} bore_mount_call;

bore_status bore_report_mount(const char *path, const bore_mount_call *call, bore_reason *reason);

BORE_END_API

#endif
