// A climb is short, so each mark's pixel is taken as linear in the motion, and its threshold as
// fixed.
#include "calib/lidar/climb.h"

#include "math/pose.h"
#include "solve/terms.h"

// Marks that match nothing have slopes too, which overstate the curvature.
static const double CURVATURE = 0.6;

// A mark at the start of a climb, in the pixels of its level.
typedef struct {
  const bore_plane *grey;
  bore_cue cue;
  float weight, threshold;
  bore_vec2 at, reach;
  double by_motion[2][6];
} probe;

typedef struct {
  probe *probes;
  size_t count;
  bore_vec3 excess_m;  // Of the start's translation over the guess's.
} ascent;

size_t bore_climb_bytes(const bore_evidence *evidence) {
  return evidence->marks.count * sizeof(probe) + (1 << 14);
}

// False if the mark does not count.
static bool place(const bore_climb *climb, const bore_mark *mark, const bore_pose *mount,
                  probe *placed) {
  const double weight = mark->weight * climb->blend.cues[mark->cue];
  if (climb->blend.skips[mark->patch] || !(weight > 0)) return false;
  const bore_edge_level *level = &climb->evidence->images[mark->scene].levels[climb->level];
  const bore_vec3 lever_m = bore_mat3_apply(mount->rotation, mark->middle_m);
  bore_vec2 pixel;
  double by_point[2][3];
  if (!bore_camera_project(climb->evidence->camera, bore_add(lever_m, mount->translation), &pixel,
                           by_point))
    return false;
  *placed = (probe){.grey = &level->grey,
                    .cue = mark->cue,
                    .weight = (float)weight,
                    .threshold = bore_edge_threshold(level, mark, pixel),
                    .at = bore_plane_from_image(&level->grey, pixel),
                    .reach = bore_edge_reach(level, mark)};
  for (int axis = 0; axis < 2; axis++) {
    const bore_vec3 by_shift = bore_scale(1 / level->grey.scale, bore_vec3_from(by_point[axis]));
    bore_vec3_to(by_shift, placed->by_motion[axis]);
    bore_vec3_to(bore_cross(lever_m, by_shift), placed->by_motion[axis] + 3);
  }
  return true;
}

double bore_climb_score(const bore_climb *climb, bore_pose camera_from_lidar) {
  const bore_marks *all = &climb->evidence->marks;
  double score = 0;
  for (const bore_mark *mark = all->marks; mark < all->marks + all->count; mark++) {
    probe seen;
    if (!place(climb, mark, &camera_from_lidar, &seen)) continue;
    const float rise = bore_edge_rise(seen.grey, seen.at, seen.reach);
    score += seen.weight * bore_edge_response(seen.cue, rise, seen.threshold);
  }
  return score;
}

// Returns a probe's response after a motion, and writes its derivatives by the motion.
static double respond(const probe *seen, const double motion[6], double slope[6]) {
  bore_vec2 at = seen->at;
  for (int k = 0; k < 6; k++) {
    at.x += seen->by_motion[0][k] * motion[k];
    at.y += seen->by_motion[1][k] * motion[k];
  }
  const bore_vec2 ahead = bore_vec2_add(at, 1, seen->reach),
                  behind = bore_vec2_sub(at, seen->reach);
  const float rise = bore_edge_rise(seen->grey, at, seen->reach);
  if (isnan(rise + seen->threshold)) return 0;
  const bore_vec2 by_pixel =
      bore_vec2_sub(bore_plane_slope(seen->grey, ahead), bore_plane_slope(seen->grey, behind));
  const double by_rise = bore_edge_response_slope(seen->cue, rise, seen->threshold);
  for (int k = 0; k < 6; k++) {
    slope[k] = by_rise * (by_pixel.x * seen->by_motion[0][k] + by_pixel.y * seen->by_motion[1][k]);
  }
  return bore_edge_response(seen->cue, rise, seen->threshold);
}

static bore_problem problem_of(ascent *way);

// The outer products of the slopes stand in for the curvature (Berndt, Hall, Hall and Hausman,
// 1974).
static void linearize(void *context, const void *state, bore_normal_equations *equations) {
  ascent *way = context;
  const double *motion = state;
  double cost = 0, gradient[6] = {0}, information[6][6] = {0};
  for (const probe *seen = way->probes; seen < way->probes + way->count; seen++) {
    double slope[6] = {0};
    cost += 2 * seen->weight * (1 - respond(seen, motion, slope));
    for (size_t i = 0; i < 6; i++) {
      const double pull = seen->weight * slope[i];
      gradient[i] -= pull;
      for (size_t j = 0; j < 6; j++) information[i][j] += pull * slope[j];
    }
  }
  const bore_problem problem = problem_of(way);
  bore_sums sums = bore_sums_start(&problem, equations);
  equations->cost = cost;
  for (size_t i = 0; i < 6; i++) {
    equations->gradient[i] = gradient[i];
    for (size_t j = 0; j <= i; j++)
      equations->information[6 * i + j] = CURVATURE * information[i][j];
  }
  double excess_m[3];
  bore_vec3_to(bore_add(way->excess_m, bore_vec3_from(motion)), excess_m);
  for (size_t k = 0; k < 3; k++) {
    bore_add_prior(&sums, k, excess_m[k], BORE_GUESS_SIGMA_M);
    bore_add_prior(&sums, 3 + k, 0, 0.05);  // Bounds a step where the image is blank.
  }
}

static void retract(void *context, const void *state, const double *step, void *moved) {
  (void)context;
  for (int k = 0; k < 6; k++) ((double *)moved)[k] = ((const double *)state)[k] + step[k];
}

static bore_problem problem_of(ascent *way) {
  return (bore_problem){.size = 6,
                        .state_bytes = sizeof(double[6]),
                        .context = way,
                        .linearize = linearize,
                        .retract = retract,
                        .max_steps = 15,
                        .least_gain = 1e-5,
                        .first_damping = 1e-3};
}

bool bore_climb_from(const bore_climb *climb, bore_arena *arena, bore_pose *camera_from_lidar) {
  const bore_marks *all = &climb->evidence->marks;
  const bore_arena_mark start = arena->top;
  const bore_vec3 origin_m = camera_from_lidar->translation;
  ascent way = {BORE_NEW(arena, probe, all->count), 0, bore_subtract(origin_m, climb->guess_m)};
  if (!way.probes) return false;
  for (const bore_mark *mark = all->marks; mark < all->marks + all->count; mark++) {
    if (place(climb, mark, camera_from_lidar, &way.probes[way.count]))
      way.probes[way.count++].weight *= (float)climb->gain;
  }
  const bore_problem problem = problem_of(&way);
  double motion[6] = {0};
  if (!bore_minimize(&problem, arena, motion)) return false;
  *camera_from_lidar = bore_pose_moved(*camera_from_lidar, motion, origin_m);
  bore_arena_rewind(arena, start);
  return true;
}
