#include "survey/eye.h"

#include <boresight/shutter.h>
#include <stdlib.h>
#include <string.h>

#include "base/nanoseconds.h"
#include "base/sizes.h"
#include "base/status.h"
#include "math/cholesky.h"
#include "math/mat6.h"
#include "math/parabola.h"
#include "math/pose.h"
#include "math/vec2.h"
#include "rig/lens_doubt.h"
#include "survey/motion.h"

enum { LEAST_CORNERS = 8 };

// In pixels a second, over the corners that two views share. Their ids rise.
static double speed_between(const bore_eye *eye, size_t first, size_t second) {
  const bore_view *a = eye->views + first, *b = eye->views + second;
  double travel_px = 0, shared = 0;
  for (size_t i = 0, j = 0; i < a->count; i++) {
    while (j < b->count && b->ids[j] < a->ids[i]) j++;
    if (j == b->count || b->ids[j] != a->ids[i]) continue;
    travel_px += bore_vec2_norm(bore_vec2_sub(b->pixels[j], a->pixels[i]));
    shared++;
  }
  const double step_s = bore_seconds_between(eye->stamps_ns[first], eye->stamps_ns[second]);
  return shared > 0 ? travel_px / (shared * step_s) : INFINITY;
}

// Views that follow each other closely err alike, and would make a lens seem surer than it is.
static void choose_calmest(bore_eye *eye) {
  const double least_bin_s = 0.5, least_bins = 12;
  const double step_s = 1e-9 * (double)bore_usual_interval_ns(eye->stamps_ns, eye->count);
  const double bins = fmax(step_s * (double)eye->count / least_bin_s, least_bins);
  eye->bins = bore_min_size(eye->count, (size_t)fmin(bins, BORE_EYE_BINS));
  for (size_t bin = 0; bin < eye->bins; bin++) {
    double least = INFINITY;
    eye->calmest[bin] = bin * eye->count / eye->bins;
    for (size_t i = eye->calmest[bin]; i < (bin + 1) * eye->count / eye->bins; i++) {
      if (i == 0 || i + 1 == eye->count) continue;
      const double speed = speed_between(eye, i - 1, i) + speed_between(eye, i, i + 1);
      if (speed >= least) continue;
      least = speed;
      eye->calmest[bin] = i;
    }
  }
}

// A topic's images are named by their stamps. One that repeats a stamp has another name.
static void keep_stamped(const bore_view_list *found, bore_eye *eye) {
  for (const bore_view *view = found->views; view < found->views + found->count; view++) {
    char *end;
    const int64_t stamp_ns = strtoll(view->name, &end, 10);
    const bool rises = eye->count == 0 || stamp_ns > eye->stamps_ns[eye->count - 1];
    if (*end || !rises || view->count < LEAST_CORNERS) continue;
    eye->views[eye->count] = *view;
    eye->stamps_ns[eye->count++] = stamp_ns;
  }
}

bool bore_eye_open(bore_survey *job, bore_recorded_sensor *sensor, bore_eye *eye) {
  const bore_topic_path path = bore_path_of_topic(job, sensor);
  const bore_detect_files_options options = {.compute = job->options->compute};
  bore_detect_files_result found;
  bore_survey_announce(job, "finding the board in", sensor);
  bore_status status =
      bore_detect_files((const char *[]){path.text}, 1, job->options->board, &options, &found);
  *eye = (bore_eye){sensor, job->options->board, .storage = found.views.storage,
                    .line_delay_sigma_s = NAN, .offset_sigma_s = NAN};
  eye->views = BORE_NEW(job->work.arena, bore_view, found.views.count + 1);
  eye->stamps_ns = BORE_NEW(job->work.arena, int64_t, found.views.count + 1);
  if (status == BORE_OK && job->work.arena->exhausted) status = BORE_NO_MEMORY;
  if (status == BORE_OK) keep_stamped(&found.views, eye);
  if (status == BORE_OK && 2 * eye->count <= found.views.count) {
    status = bore_fail(&found.reason, BORE_BAD_INPUT,
                       "of %zu images with the board, only %zu have a rising stamp and %d corners "
                       "or more; check the driver's stamps, or else come closer",
                       found.views.count, eye->count, LEAST_CORNERS);
  }
  if (!bore_survey_accept(job, sensor, status, &found.reason)) {
    bore_storage_destroy(eye->storage);
    return false;
  }
  const bore_view_camera *size = found.views.cameras;
  eye->setup = (bore_camera_setup){sensor->name, .width = size->width, .height = size->height};
  choose_calmest(eye);
  return true;
}

// The pose that a view gives by itself. Returns the sum of its square residuals, or NaN.
static double locate(const bore_eye *eye, const bore_view *view, const bore_vec2 *pixels,
                     bore_pose *camera_from_board) {
  bore_vec3 *points_m = malloc(view->count * sizeof *points_m);
  if (!points_m) return NAN;
  for (size_t i = 0; i < view->count; i++)
    points_m[i] = bore_board_corner(eye->board, view->ids[i]);
  const bore_pose_options options = {.threshold_px = INFINITY};
  bore_pose_result pose;
  const bore_status status = bore_solve_pose(bore_points_from_doubles(&points_m->x, view->count),
                                             pixels, &eye->lens, &options, &pose);
  free(points_m);
  *camera_from_board = pose.camera_from_object;
  return status == BORE_OK ? pose.rmse_px * pose.rmse_px * (double)pose.inliers : NAN;
}

static bool pose_at(const bore_eye *eye, size_t view, double later_s,
                    bore_pose *world_from_camera) {
  const int64_t stamp_ns = bore_stamp_after(eye->stamps_ns[view], eye->path_offset_s + later_s);
  bore_pose world_from_body;
  if (bore_trajectory_at(&eye->path, stamp_ns, &world_from_body, NULL) != BORE_OK) return false;
  *world_from_camera = bore_pose_compose(world_from_body, eye->body_from_camera);
  return true;
}

// The ranges come from the pose that `pixels` give, which are then written anew.
static bool move_corners(const bore_eye *eye, size_t view, bore_pose goal_from_world,
                         bore_vec2 *pixels) {
  const bore_view *seen = eye->views + view;
  bore_pose world_from_row, camera_from_board;
  if (isnan(locate(eye, seen, pixels, &camera_from_board))) return false;
  for (size_t i = 0; i < seen->count; i++) {
    const double row_s = (seen->pixels[i].y - eye->lens.cy) * eye->line_delay_s;
    if (!pose_at(eye, view, row_s, &world_from_row)) return false;
    const bore_pose goal_from_row = bore_pose_compose(goal_from_world, world_from_row);
    const bore_vec3 corner_m = bore_board_corner(eye->board, seen->ids[i]);
    const bore_vec3 from_goal_m = bore_transform(&camera_from_board, corner_m);
    const double range_m = bore_distance(from_goal_m, goal_from_row.translation);
    const bore_vec2 moved = bore_pixel_after(&eye->lens, seen->pixels[i], range_m, goal_from_row);
    const bool is_inside = moved.x >= 0 && moved.x <= (double)eye->setup.width - 1 &&
                           moved.y >= 0 && moved.y <= (double)eye->setup.height - 1;
    pixels[i] = is_inside ? moved : (bore_vec2){NAN, NAN};
  }
  return true;
}

bool bore_eye_retime(const bore_eye *eye, size_t view, double later_s, bore_vec2 *pixels) {
  const double same_instant_s = 1e-3;
  const bore_view *seen = eye->views + view;
  memcpy(pixels, seen->pixels, seen->count * sizeof *pixels);
  bore_pose world_from_goal;
  if (later_s == 0 && eye->line_delay_s == 0) return true;
  if (!pose_at(eye, view, later_s, &world_from_goal))
    return eye->line_delay_s == 0 && isnan(eye->offset_sigma_s) && fabs(later_s) <= same_instant_s;
  for (int round = 0; round < 2; round++) {
    if (!move_corners(eye, view, bore_pose_inverse(world_from_goal), pixels)) return false;
  }
  return true;
}

static bore_vec2 *room_for_view(bore_arena *arena, const bore_eye *eye) {
  return BORE_NEW(arena, bore_vec2, bore_board_corner_count(eye->board));
}

void bore_eye_trace(bore_arena *arena, bore_eye *eye) {
  bore_pose *poses = BORE_NEW(arena, bore_pose, eye->count);
  int64_t *stamps_ns = BORE_NEW(arena, int64_t, eye->count);
  bore_vec2 *pixels = room_for_view(arena, eye);
  size_t count = 0;
  for (size_t i = 0; i < eye->count && !arena->exhausted; i++) {
    bore_pose camera_from_board;
    if (!bore_eye_retime(eye, i, 0, pixels) ||
        isnan(locate(eye, eye->views + i, pixels, &camera_from_board))) {
      continue;
    }
    poses[count] = bore_pose_inverse(camera_from_board);
    stamps_ns[count++] = eye->stamps_ns[i];
  }
  eye->traced = (bore_trajectory){poses, stamps_ns, count, bore_usual_gap_ns(stamps_ns, count)};
  eye->path = bore_smooth_path(arena, &eye->traced);
  eye->body_from_camera = bore_pose_identity();
  eye->path_offset_s = 0;
}

// Each view's cost is a parabola in the line delay. Their scatter gives the sigma, beside a share
// for the motion between images, which the path only guesses.
void bore_eye_time_rows(bore_arena *arena, bore_eye *eye) {
  const double step_s = 10e-6, least_s = 1.5e-6, path_error = 0.02;
  bore_vec2 *pixels = room_for_view(arena, eye);
  bore_parabola each[BORE_EYE_BINS], sum = {0};
  const size_t tries = bore_min_size(eye->count, BORE_EYE_BINS);
  size_t count = 0;
  for (size_t bin = 0; pixels && bin < tries; bin++) {
    const size_t view = bin * eye->count / tries;
    double costs[3];
    for (int k = 0; k < 3; k++) {
      bore_eye trial = *eye;
      bore_pose unused;
      trial.line_delay_s += (k - 1) * step_s;
      const bool is_known = bore_eye_retime(&trial, view, 0, pixels);
      costs[k] = is_known ? locate(eye, eye->views + view, pixels, &unused) : NAN;
    }
    if (isnan(costs[0] + costs[1] + costs[2])) continue;
    each[count] = bore_parabola_through(costs);
    sum.slope += each[count].slope;
    sum.bend += each[count++].bend;
  }
  if (count < 10 || !(sum.bend > 0)) return;
  const double steps = bore_parabola_vertex(sum);
  double scatter = 0;
  for (size_t i = 0; i < count; i++) scatter += pow(each[i].slope + each[i].bend * steps, 2);
  const double delay_s = eye->line_delay_s + step_s * steps;
  eye->line_delay_sigma_s = hypot(step_s * sqrt(scatter) / sum.bend, path_error * delay_s);
  eye->line_delay_s = fabs(delay_s) > fmax(least_s, 4 * eye->line_delay_sigma_s) ? delay_s : 0;
}

// The normal equations of the one motion of the camera that best mimics each change of its lens.
typedef struct {
  bore_mat6 information;
  bore_lens_slopes pulls;
} mimicry;

static void add_corner(const bore_camera *lens, bore_vec3 point_m, mimicry *sums) {
  bore_vec2 pixel;
  double by_point[2][3], by_intrinsics[2][BORE_MAX_INTRINSICS] = {{0}}, by_motion[6];
  if (!bore_camera_linearize(lens, point_m, &pixel, by_point, by_intrinsics)) return;
  for (int axis = 0; axis < 2; axis++) {
    memcpy(by_motion, by_point[axis], sizeof *by_point);
    bore_vec3_to(bore_cross(point_m, bore_vec3_from(by_point[axis])), by_motion + 3);
    bore_mat6_add_outer(&sums->information, 1, by_motion);
    for (int k = 0; k < BORE_MAX_INTRINSICS; k++) {
      for (int i = 0; i < 6; i++)
        sums->pulls.by_intrinsic[k][i] += by_intrinsics[axis][k] * by_motion[i];
    }
  }
}

// A lens that is held is as unsure as it says, and as wrong as the views show.
static bore_intrinsics_covariance doubt_of(const bore_eye *eye) {
  bore_intrinsics_covariance doubt = eye->sensor->intrinsics_covariance;
  for (bore_lens_part part = 0; part < BORE_LENS_PARTS; part++) {
    const bore_lens_finding *found = eye->held_test.parts + part;
    if (bore_is_beyond_chance(found))
      bore_add_lens_change(&doubt, BORE_RIVAL_SHARE, found->change.intrinsics);
  }
  return doubt;
}

bore_mat6 bore_eye_frame_covariance(const bore_eye *eye) {
  mimicry sums = {0};
  for (size_t bin = 0; bin < eye->bins; bin++) {
    const bore_view *view = eye->views + eye->calmest[bin];
    bore_pose camera_from_board;
    if (isnan(locate(eye, view, view->pixels, &camera_from_board))) continue;
    for (size_t i = 0; i < view->count; i++) {
      const bore_vec3 corner_m = bore_board_corner(eye->board, view->ids[i]);
      add_corner(&eye->lens, bore_transform(&camera_from_board, corner_m), &sums);
    }
  }
  bore_mat6 covariance = {0};
  double *factor = (double *)sums.information.m;
  if (!bore_cholesky_factor(6, factor)) return covariance;
  bore_lens_slopes motions = sums.pulls;
  for (int k = 0; k < BORE_MAX_INTRINSICS; k++)
    bore_cholesky_solve(6, factor, motions.by_intrinsic[k]);
  const bore_intrinsics_covariance doubt = doubt_of(eye);
  bore_add_lens_doubt(&covariance, &motions, &doubt);
  return covariance;
}
