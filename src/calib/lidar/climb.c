#include "calib/lidar/climb.h"

#include "math/pose.h"
#include "solve/terms.h"

// Marks that match nothing have slopes too, which overstate the curvature.
static const double CURVATURE = 0.6;

// A mark's response and, unless `slope` is NULL, its derivatives by the mount's motion.
static double respond(const bore_climb *climb, const bore_mark *mark, const bore_pose *mount,
                      double slope[6]) {
  const bore_edge_level *level = &climb->evidence->images[mark->scene].levels[climb->level];
  const bore_vec3 lever_m = bore_mat3_apply(mount->rotation, mark->middle_m);
  bore_vec2 at;
  double by_point[2][3];
  if (!bore_camera_project(climb->evidence->camera, bore_add(lever_m, mount->translation), &at,
                           by_point)) {
    return 0;
  }
  const float threshold = bore_edge_threshold(level, mark, at);
  const float response = bore_edge_response(level, mark, at, threshold);
  if (!slope) return response;

  // Differences over a pixel, as the exact slope of the interpolation is ragged.
  const double half = level->grey.scale / 2;
  const float right = bore_edge_response(level, mark, (bore_vec2){at.x + half, at.y}, threshold) -
                      bore_edge_response(level, mark, (bore_vec2){at.x - half, at.y}, threshold);
  const float down = bore_edge_response(level, mark, (bore_vec2){at.x, at.y + half}, threshold) -
                     bore_edge_response(level, mark, (bore_vec2){at.x, at.y - half}, threshold);
  const bore_vec3 by_shift = bore_add(bore_scale(right / (2 * half), bore_vec3_from(by_point[0])),
                                      bore_scale(down / (2 * half), bore_vec3_from(by_point[1])));
  bore_vec3_to(by_shift, slope);
  bore_vec3_to(bore_cross(lever_m, by_shift), slope + 3);
  return response;
}

static double weight_of(const bore_climb *climb, const bore_mark *mark) {
  return climb->blend.skips[mark->patch] ? 0 : mark->weight * climb->blend.cues[mark->cue];
}

double bore_climb_score(const bore_climb *climb, bore_pose camera_from_lidar) {
  const bore_marks *all = &climb->evidence->marks;
  double score = 0;
  for (const bore_mark *mark = all->marks; mark < all->marks + all->count; mark++) {
    const double weight = weight_of(climb, mark);
    if (weight > 0) score += weight * respond(climb, mark, &camera_from_lidar, NULL);
  }
  return score;
}

static bore_problem problem_of(bore_climb *climb);

// The outer products of the slopes stand in for the curvature (Berndt, Hall, Hall and Hausman,
// 1974).
static void linearize(void *context, const void *state, bore_normal_equations *equations) {
  bore_climb *climb = context;
  const bore_pose *mount = state;
  const bore_problem problem = problem_of(climb);
  bore_sums sums = bore_sums_start(&problem, equations);
  const bore_marks *all = &climb->evidence->marks;
  for (const bore_mark *mark = all->marks; mark < all->marks + all->count; mark++) {
    const double weight = climb->gain * weight_of(climb, mark);
    if (!(weight > 0)) continue;
    double slope[6] = {0};
    equations->cost += 2 * weight * (1 - respond(climb, mark, mount, slope));
    for (size_t i = 0; i < 6; i++) {
      equations->gradient[i] -= weight * slope[i];
      for (size_t j = 0; j <= i; j++) {
        equations->information[6 * i + j] += CURVATURE * weight * slope[i] * slope[j];
      }
    }
  }
  double excess_m[3];
  bore_vec3_to(bore_subtract(mount->translation, climb->guess_m), excess_m);
  for (size_t k = 0; k < 3; k++) {
    bore_add_prior(&sums, k, excess_m[k], BORE_GUESS_SIGMA_M);
    bore_add_prior(&sums, 3 + k, 0, 0.05);  // Bounds a step where the image is blank.
  }
}

static void retract(void *context, const void *state, const double *step, void *moved) {
  (void)context;
  const bore_pose *mount = state;
  *(bore_pose *)moved = bore_pose_moved(*mount, step, mount->translation);
}

static bore_problem problem_of(bore_climb *climb) {
  return (bore_problem){.size = 6,
                        .state_bytes = sizeof(bore_pose),
                        .context = climb,
                        .linearize = linearize,
                        .retract = retract,
                        .max_steps = 15,
                        .least_gain = 1e-5,
                        .first_damping = 1e-3};
}

bool bore_climb_from(bore_climb *climb, bore_arena *arena, bore_pose *camera_from_lidar) {
  const bore_problem problem = problem_of(climb);
  return bore_minimize(&problem, arena, camera_from_lidar);
}
