#include <boresight/offset.h>
#include <boresight/pose.h>
#include <stdlib.h>

#include "base/sizes.h"
#include "base/status.h"
#include "calib/imu/data.h"
#include "frames/stamps.h"
#include "math/quantile.h"
#include "math/turn.h"

enum { LEAST_CORNERS = 6 };

static int by_row(const void *a, const void *b) {
  const bore_vec2 p = ((const bore_seen_corner *)a)->pixel,
                  q = ((const bore_seen_corner *)b)->pixel;
  return p.y != q.y ? (p.y > q.y) - (p.y < q.y) : (p.x > q.x) - (p.x < q.x);
}

// Leaves out pixels that are not finite. Returns how many it wrote.
static size_t write_corners(const bore_board *board, const bore_view *view,
                            bore_seen_corner *corners) {
  size_t count = 0;
  for (size_t i = 0; i < view->count; i++) {
    corners[count] = (bore_seen_corner){bore_board_corner(board, view->ids[i]), view->pixels[i]};
    count += isfinite(view->pixels[i].x + view->pixels[i].y) != 0;
  }
  return count;
}

bool bore_take_corners(bore_arena *arena, bore_vec3 origin_m, bore_fix_track *track) {
  for (bore_fix *fix = track->fixes; track->camera && fix < track->fixes + track->count; fix++) {
    fix->corners = BORE_NEW(arena, bore_seen_corner, fix->view->count);
    if (!fix->corners) return false;
    fix->corner_count = write_corners(track->board, fix->view, fix->corners);
    qsort(fix->corners, fix->corner_count, sizeof *fix->corners, by_row);
    bore_pose world_from_board = bore_board_symmetry(track->board, fix->numbering);
    world_from_board.translation = bore_subtract(world_from_board.translation, origin_m);
    for (size_t i = 0; i < fix->corner_count; i++)
      fix->corners[i].point_m = bore_pose_apply(world_from_board, fix->corners[i].point_m);
  }
  return true;
}

static bore_status check_ids(const bore_imu_sensor *sensor, bore_reason *reason) {
  const size_t corners = bore_board_corner_count(sensor->board);
  for (const bore_view *view = sensor->views; view < sensor->views + sensor->view_count; view++) {
    for (size_t i = 0; i < view->count; i++) {
      if (view->ids[i] < corners) continue;
      return bore_fail(reason, BORE_BAD_INPUT,
                       "a view has corner %u, which the board lacks; check the board's size",
                       view->ids[i]);
    }
  }
  return BORE_OK;
}

// A chessboard can be numbered in several ways. This takes the one that turns least from `last`.
static void keep_numbering(const bore_board *board, bore_mat3 last, bore_fix *fix) {
  double most_alike = -INFINITY;
  for (size_t i = 0; i < bore_board_symmetry_count(board); i++) {
    const bore_mat3 turn = bore_board_symmetry(board, i).rotation;
    const double alike =
        bore_mat3_dot(bore_mat3_multiply(turn, fix->world_from_sensor.rotation), last);
    if (alike <= most_alike) continue;
    most_alike = alike;
    fix->numbering = i;
  }
  fix->world_from_sensor =
      bore_pose_compose(bore_board_symmetry(board, fix->numbering), fix->world_from_sensor);
}

// Returns the root-mean-square residual, or NaN if the view gives no pose. The arrays are scratch.
static double solve_view(const bore_fix_track *track, bore_seen_corner *corners, bore_vec2 *pixels,
                         bore_fix *fix) {
  const size_t count = write_corners(track->board, fix->view, corners);
  if (count < LEAST_CORNERS) return NAN;
  for (size_t i = 0; i < count; i++) pixels[i] = corners[i].pixel;
  const bore_points points = {corners, count, BORE_FLOAT64, sizeof *corners, sizeof(double)};
  bore_pose_result pose;
  if (bore_solve_pose(points, pixels, track->camera, NULL, &pose) != BORE_OK) return NAN;
  fix->world_from_sensor = bore_pose_inverse(pose.camera_from_object);
  return pose.rmse_px;
}

static bore_status fixes_of_views(bore_work *work, const bore_imu_sensor *sensor,
                                  bore_fix_track *track, bore_reason *reason) {
  size_t most_corners = 0;
  for (size_t i = 0; i < sensor->view_count; i++) {
    most_corners = bore_max_size(most_corners, sensor->views[i].count);
  }
  track->fixes = BORE_NEW(work->arena, bore_fix, sensor->view_count);
  double *rms_px = BORE_NEW(work->arena, double, sensor->view_count);
  bore_seen_corner *corners = BORE_NEW(work->arena, bore_seen_corner, most_corners);
  bore_vec2 *pixels = BORE_NEW(work->arena, bore_vec2, most_corners);
  for (size_t i = 0; i < sensor->view_count && bore_work_continues(work); i++) {
    bore_fix *fix = track->fixes + track->count;
    *fix = (bore_fix){.stamp_ns = sensor->view_stamps_ns[i], .view = sensor->views + i};
    rms_px[track->count] = solve_view(track, corners, pixels, fix);
    if (isnan(rms_px[track->count])) continue;
    if (track->count++ > 0) keep_numbering(sensor->board, fix[-1].world_from_sensor.rotation, fix);
  }
  if (!bore_work_continues(work)) return BORE_NO_MEMORY;
  if (track->count < 2) {
    return bore_fail(reason, BORE_UNDERDETERMINED,
                     "%zu of the %zu views give the board's pose; keep the board in sight, and "
                     "check its description and the camera",
                     track->count, sensor->view_count);
  }
  track->alone_rms_px = bore_quantile(rms_px, track->count, 0.5);
  return BORE_OK;
}

static bore_status fixes_of_poses(bore_work *work, const bore_trajectory *poses,
                                  bore_fix_track *track) {
  track->fixes = BORE_NEW(work->arena, bore_fix, poses->count);
  if (!bore_work_continues(work)) return BORE_NO_MEMORY;
  for (size_t i = 0; i < poses->count; i++) {
    const bore_pose pose = poses->poses[i];
    if (!bore_is_finite(bore_pose_apply(pose, (bore_vec3){1, 1, 1}))) continue;
    track->fixes[track->count++] =
        (bore_fix){.stamp_ns = poses->stamps_ns[i], .world_from_sensor = pose};
  }
  return BORE_OK;
}

bore_status bore_find_fixes(bore_work *work, const bore_imu_sensor *sensor, bore_fix_track *track,
                            bore_reason *reason) {
  *track = (bore_fix_track){sensor->camera, sensor->lens_covariance, .board = sensor->board};
  const int64_t *stamps_ns = sensor->camera ? sensor->view_stamps_ns : sensor->trajectory.stamps_ns;
  const size_t count = sensor->camera ? sensor->view_count : sensor->trajectory.count;
  const bool has_data =
      sensor->camera ? sensor->views && sensor->board : !!sensor->trajectory.poses;
  if (!has_data || !stamps_ns || count < 2) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "a sensor needs stamped poses, or a board and stamped views of it");
  }
  const size_t back = bore_first_step_back(stamps_ns, count);
  if (back < count) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "stamp %zu of a sensor is earlier than the one before it; sort them",
                     back + 1);
  }
  if (!sensor->camera) return fixes_of_poses(work, &sensor->trajectory, track);
  bore_status status = bore_camera_check(sensor->camera, reason);
  if (status == BORE_OK) status = bore_board_check(sensor->board, reason);
  if (status == BORE_OK) status = check_ids(sensor, reason);
  return status == BORE_OK ? fixes_of_views(work, sensor, track, reason) : status;
}

bore_status bore_match_track(bore_work *work, const bore_imu_samples *imu, bore_fix_track *track,
                             bore_reason *reason) {
  const bore_arena_mark scratch = work->arena->top;
  bore_pose *poses = BORE_NEW(work->arena, bore_pose, track->count);
  int64_t *stamps_ns = BORE_NEW(work->arena, int64_t, track->count);
  if (!bore_work_continues(work)) return BORE_NO_MEMORY;
  for (size_t i = 0; i < track->count; i++) {
    poses[i] = track->fixes[i].world_from_sensor;
    stamps_ns[i] = track->fixes[i].stamp_ns;
  }
  const bore_motion_stream gyro = {.imu = *imu};
  const bore_motion_stream sensor = {.trajectory = {poses, stamps_ns, track->count, 0}};
  bore_offset_options options = {.compute = work->compute};
  options.compute.workspace = NULL;  // This call is using it.
  bore_offset_result match;
  const bore_status status = bore_sync_offset(&gyro, &sensor, &options, &match);
  bore_arena_rewind(work->arena, scratch);
  if (status != BORE_OK) {
    return bore_fail(reason, status, "with the IMU first and the sensor second, %s",
                     match.reason.text);
  }
  if (match.inverted) {
    return bore_fail(reason, BORE_INCONSISTENT,
                     "the poses turn as the gyro does only once they are inverted; give "
                     "world_from_sensor, as --invert-poses makes them");
  }
  track->offset_ns = match.time_offset_ns;
  track->imu_from_sensor = match.rotation;
  return BORE_OK;
}
