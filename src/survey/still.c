// The mount of a LiDAR that did not move. Its clock stays unknown, and is taken to be the
// reference's when scans are paired with views in which the board was calm.
#include <boresight/calibrate_lidar.h>
#include <boresight/register.h>

#include "base/nanoseconds.h"
#include "base/sizes.h"
#include "base/status.h"
#include "survey/scans.h"

enum { MOST_SCENES = 25, MOST_POINTS = 300000 };

static bore_points copy_of(bore_arena *arena, const bore_scan *scan) {
  float *xyz = BORE_NEW(arena, float, 3 * scan->count + 1);
  for (size_t i = 0; xyz && i < scan->count; i++) {
    xyz[3 * i] = (float)scan->points_m[i].x;
    xyz[3 * i + 1] = (float)scan->points_m[i].y;
    xyz[3 * i + 2] = (float)scan->points_m[i].z;
  }
  return bore_points_from_floats(xyz, xyz ? scan->count : 0);
}

typedef struct {
  bore_survey *job;
  size_t next, stride;  // Among the calm views.
  bore_board_scene scenes[MOST_SCENES];
  size_t count;
} scene_list;

static bore_status take_scene(void *user, bore_scan *scan, bore_reason *reason) {
  const double nearest_s = 0.055;
  scene_list *list = user;
  bore_survey *job = list->job;
  for (; list->next < job->calm.count; list->next += list->stride) {
    const double ahead_s = bore_seconds_between(scan->stamp_ns, job->calm.stamps_ns[list->next]);
    if (ahead_s > nearest_s) break;
    bore_board_scene *scene = list->scenes + list->count;
    if (ahead_s < -nearest_s ||
        bore_board_scene_locate(&job->reference->camera, job->options->board,
                                job->calm.views + list->next, scene, reason) != BORE_OK) {
      continue;
    }
    scene->points = copy_of(job->work.arena, scan);
    list->count++;
  }
  return BORE_OK;
}

static void place_by_board(bore_survey *job, bore_recorded_sensor *lidar) {
  scene_list list = {job, .stride = (job->calm.count + MOST_SCENES - 1) / MOST_SCENES};
  if (!bore_visit_scans(job, lidar, MOST_POINTS, take_scene, &list)) return;
  bore_lidar_result fit;
  const bore_status status =
      list.count > 0 ? bore_calibrate_lidar_board(list.scenes, list.count, job->options->board,
                                                  &job->options->compute, NULL, &fit)
                     : bore_fail(&fit.reason, BORE_UNDERDETERMINED,
                                 "it stood still, and no scan has the stamp of a view of the "
                                 "board; move the rig, or put both on one clock");
  if (!bore_survey_accept(job, lidar, status, &fit.reason)) return;
  bore_place_on_path(job, lidar, bore_tie_from(fit.camera_from_lidar, &fit.uncertainty.covariance));
  lidar->measurements = fit.points;
  lidar->rmse_m = fit.rmse_m;
}

typedef struct {
  bore_arena *arena;
  bore_cloud cloud;
} first_scan;

static bore_status take_first(void *user, bore_scan *scan, bore_reason *reason) {
  (void)reason;
  first_scan *first = user;
  if (first->cloud.points.count == 0) first->cloud.points = copy_of(first->arena, scan);
  return BORE_OK;
}

static void place_by_scan(bore_survey *job, bore_recorded_sensor *lidar,
                          bore_recorded_sensor *placed) {
  first_scan source = {job->work.arena, {.viewpoint_kind = BORE_VIEWPOINT_KNOWN}}, target = source;
  if (!bore_visit_scans(job, lidar, MOST_POINTS, take_first, &source) ||
      !bore_visit_scans(job, placed, MOST_POINTS, take_first, &target)) {
    return;
  }
  const bore_register_options options = {.compute = job->options->compute};
  bore_register_result fit;
  const bore_status status = bore_register(&source.cloud, &target.cloud, &options, &fit);
  if (!bore_survey_accept(job, lidar, status, &fit.reason)) return;
  bore_place_sensor(
      lidar, bore_tie_chained(bore_tie_from(placed->reference_from_sensor, &placed->covariance),
                              bore_tie_from(fit.target_from_source, &fit.uncertainty.covariance)));
  lidar->measurements = (size_t)(fit.overlap * (double)source.cloud.points.count);
  lidar->rmse_m = fit.rmse_m;
}

void bore_place_still_lidar(bore_survey *job, bore_recorded_sensor *lidar) {
  if (!job->reference) bore_make_reference(job, lidar);
  bore_survey_announce(job, "placing", lidar);
  if (job->calm.count > 0) place_by_board(job, lidar);
  BORE_EACH_SENSOR(other, job, BORE_SENSOR_LIDAR) {
    if (!bore_has_mount(lidar) && bore_has_mount(other)) place_by_scan(job, lidar, other);
  }
  if (!bore_has_mount(lidar) && lidar->status != BORE_OK) return;
  if (bore_has_mount(lidar) && !job->still_lidar) job->still_lidar = lidar;
  lidar->status =
      bore_fail(&lidar->reason, BORE_UNDERDETERMINED, "%s; turn the rig briskly about each axis",
                lidar->messages > 1 ? "it stood still" : "it has only one scan");
}
