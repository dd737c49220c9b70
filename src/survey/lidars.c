// A LiDAR's own odometry gives a rough mount and clock, and the surfaces that it saw refine them.
#include "base/nanoseconds.h"
#include "base/status.h"
#include "calib/lidar/surfaces.h"
#include "survey/motion.h"
#include "survey/scans.h"

enum { MOST_POINTS = 160000, DESKEW_ROUNDS = 2 };

typedef struct {
  const bore_trajectory *path;
  double offset_s;
  bore_timed_point *points;
  size_t count;
} sample;

static bool is_on_path(const sample *drawn, int64_t stamp_ns) {
  bore_pose pose;
  return bore_trajectory_at(drawn->path, bore_stamp_after(stamp_ns, drawn->offset_s), &pose,
                            NULL) == BORE_OK;
}

static bore_status take_points(void *user, bore_scan *scan, bore_reason *reason) {
  (void)reason;
  sample *drawn = user;
  if (!scan->has_times || !is_on_path(drawn, scan->stamp_ns)) return BORE_OK;
  for (size_t i = 0; i < scan->count && drawn->count < MOST_POINTS; i++) {
    drawn->points[drawn->count++] =
        (bore_timed_point){bore_stamp_after(scan->stamp_ns, scan->times_s[i]), scan->points_m[i]};
  }
  return BORE_OK;
}

// The LiDAR's mount is right at any scale of the path, but the mounts between cameras are not.
static bore_status check_board_size(const bore_survey *job, double path_scale,
                                    bore_reason *reason) {
  const double most_error = 0.03;
  if (job->reference->kind != BORE_SENSOR_CAMERA || fabs(path_scale - 1) < most_error)
    return BORE_OK;
  return bore_fail(
      reason, BORE_INCONSISTENT,
      "%s seems to move %.3g times as far as the scans say; check the size of the board",
      job->reference->name, 1 / path_scale);
}

static void fit_to_path(bore_survey *job, bore_recorded_sensor *lidar,
                        const bore_trajectory *odometry) {
  bore_mount_result rough;
  bore_survey_announce(job, "fitting the surfaces of", lidar);
  const bore_status matched = bore_match_path(job, odometry, &rough);
  const bool has_free_axis =
      matched == BORE_UNDERDETERMINED && rough.pairs > 0 && bore_has_lone_axis(&rough.uncertainty);
  // Odometry from skewed scans can miss a right mount by a lot, so the surfaces are the judge.
  const bool is_only_loose =
      matched == BORE_INCONSISTENT && rough.pairs > 0 && rough.uncertainty.unobservable_count == 0;
  if (!is_only_loose && !bore_survey_accept(job, lidar, matched, &rough.reason) && !has_free_axis) {
    return;
  }
  sample drawn = {&job->path, rough.time_offset_s,
                  BORE_NEW(job->work.arena, bore_timed_point, MOST_POINTS), 0};
  size_t scans = 1;
  for (size_t i = 0; i < odometry->count; i++) scans += is_on_path(&drawn, odometry->stamps_ns[i]);
  if (!bore_visit_scans(job, lidar, MOST_POINTS / scans + 1, take_points, &drawn)) return;

  bore_surface_fit fit = {rough.a_from_b, .time_offset_s = rough.time_offset_s};
  if (has_free_axis) fit.held_axis = rough.uncertainty.unobservable->axis;
  bore_reason reason = {""};
  bore_status status =
      bore_fit_to_surfaces(&job->work, &job->path, drawn.points, drawn.count, &fit, &reason);
  if (status == BORE_OK) status = check_board_size(job, fit.path_scale, &reason);
  if (!bore_survey_accept(job, lidar, status, &reason)) return;
  const bore_tie mount = bore_tie_from(fit.body_from_lidar, &fit.covariance);
  if (has_free_axis) {
    bore_place_in_part(job, lidar, mount, fit.held_axis);
  } else {
    bore_place_on_path(job, lidar, mount);
  }
  lidar->time_offset_s = fit.time_offset_s;
  lidar->time_offset_sigma_s = fit.time_offset_sigma_s;
  lidar->measurements = fit.points;
  lidar->rmse_m = fit.rmse_m;
}

// With no camera and no poses, the LiDAR's odometry is the path. Each path de-skews the scans for
// the next.
static void adopt_odometry(bore_survey *job, bore_recorded_sensor *lidar, bore_odometry odometry) {
  bore_make_reference(job, lidar);
  for (int round = 0;; round++) {
    const bore_imu_sensor moving = {.trajectory = odometry.poses};
    bore_imu_calibration fit;
    if (!bore_fit_first_imu(job, &moving, 1, &fit)) bore_follow_poses(job, &odometry.poses);
    if (round == DESKEW_ROUNDS || !bore_trace_lidar(job, lidar, &job->path, &odometry)) break;
  }
  lidar->measurements = odometry.poses.count;
  bore_place_first_imu(job);
}

void bore_survey_lidars(bore_survey *job) {
  BORE_EACH_SENSOR(lidar, job, BORE_SENSOR_LIDAR) {
    const bore_arena_mark mark = job->work.arena->top;
    const bool had_reference = job->reference;
    bore_odometry odometry;
    if (!bore_trace_lidar(job, lidar, &(bore_trajectory){0}, &odometry)) continue;
    if (!odometry.moves) {
      bore_place_still_lidar(job, lidar);
    } else if (!odometry.has_times) {
      lidar->status =
          bore_fail(&lidar->reason, BORE_UNDERDETERMINED,
                    "its points have no times, so its moving scans cannot be de-skewed; "
                    "record the driver's field t or time, or stand the rig still and "
                    "move the board");
    } else if (!had_reference) {
      adopt_odometry(job, lidar, odometry);
    } else if (job->path.count > 0) {
      fit_to_path(job, lidar, &odometry.poses);
    }
    if (had_reference) bore_arena_rewind(job->work.arena, mark);
  }
}
