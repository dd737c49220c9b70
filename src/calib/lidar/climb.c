// A climb is short, so each mark's pixel is taken as linear in the motion, and its threshold as
// fixed.
#include "calib/lidar/climb.h"

#include "calib/lidar/probes.h"
#include "math/pose.h"
#include "solve/terms.h"

// Marks that match nothing have slopes too, which overstate the curvature.
static const double CURVATURE = 0.6;

typedef struct {
  bore_simd simd;
  bore_probes *batches;
  size_t count;
  double gain, weight_sum;
  bore_vec3 excess_m;  // Of the start's translation over the guess's.
} ascent;

static size_t most_batches(const bore_evidence *evidence) {
  return evidence->marks.count / BORE_MAX_LANES + BORE_MAX_TARGETLESS_SCENES;
}

size_t bore_climb_bytes(const bore_evidence *evidence) {
  return most_batches(evidence) * sizeof(bore_probes) + (1 << 14);
}

// Adds a mark to a batch, and returns its weight; zero if the camera cannot see it.
static double place(const bore_climb *climb, const bore_mark *mark, const bore_pose *mount,
                    bore_probes *batch) {
  const bore_edge_level *level = &climb->evidence->images[mark->scene].levels[climb->level];
  const bore_vec3 lever_m = bore_mat3_apply(mount->rotation, mark->middle_m);
  bore_vec2 pixel;
  double by_point[2][3];
  if (!bore_camera_project(climb->evidence->camera, bore_add(lever_m, mount->translation), &pixel,
                           by_point))
    return 0;
  const size_t lane = batch->count++;
  const bore_vec2 at = bore_plane_from_image(&level->grey, pixel);
  const bore_vec2 reach = bore_edge_reach(level, mark);
  batch->grey = &level->grey;
  batch->cue[lane] = (int32_t)mark->cue;
  batch->threshold[lane] = bore_edge_threshold(level, mark, pixel);
  for (int axis = 0; axis < 2; axis++) {
    const bore_vec3 by_shift = bore_scale(1 / level->grey.scale, bore_vec3_from(by_point[axis]));
    double by_motion[6];
    bore_vec3_to(by_shift, by_motion);
    bore_vec3_to(bore_cross(lever_m, by_shift), by_motion + 3);
    for (int k = 0; k < 6; k++) batch->by_motion[axis][k][lane] = (float)by_motion[k];
    batch->at[axis][lane] = (float)(axis ? at.y : at.x);
    batch->reach[axis][lane] = (float)(axis ? reach.y : reach.x);
  }
  return batch->weight[lane] = (float)(mark->weight * climb->blend.cues[mark->cue]);
}

// It has no batches if memory ran out.
static ascent start_ascent(const bore_climb *climb, bore_arena *arena, const bore_pose *mount) {
  const bore_marks *all = &climb->evidence->marks;
  ascent way = {climb->evidence->simd, BORE_NEW(arena, bore_probes, most_batches(climb->evidence)),
                .gain = climb->gain, .excess_m = bore_subtract(mount->translation, climb->guess_m)};
  bore_probes *open[BORE_MAX_TARGETLESS_SCENES] = {0};
  for (const bore_mark *mark = all->marks; way.batches && mark < all->marks + all->count; mark++) {
    if (climb->blend.skips[mark->patch] || !(climb->blend.cues[mark->cue] > 0)) continue;
    bore_probes **batch = open + mark->scene;
    if (!*batch || (*batch)->count == BORE_MAX_LANES) {
      *batch = way.batches + way.count++;
      **batch = (bore_probes){0};
    }
    way.weight_sum += place(climb, mark, mount, *batch);
  }
  return way;
}

double bore_climb_score(const bore_climb *climb, bore_arena *arena, bore_pose camera_from_lidar) {
  const bore_arena_mark start = arena->top;
  const ascent way = start_ascent(climb, arena, &camera_from_lidar);
  bore_probe_sums sums;
  BORE_KERNEL(way.simd, bore_sum_probes)(way.batches, way.count, (double[6]){0}, &sums);
  bore_arena_rewind(arena, start);
  return sums.score;
}

static bore_problem problem_of(ascent *way);

// The outer products of the slopes stand in for the curvature (Berndt, Hall, Hall and Hausman,
// 1974).
static void linearize(void *context, const void *state, bore_normal_equations *equations) {
  ascent *way = context;
  const double *motion = state;
  bore_probe_sums found;
  BORE_KERNEL(way->simd, bore_sum_probes)(way->batches, way->count, motion, &found);
  const bore_problem problem = problem_of(way);
  bore_sums sums = bore_sums_start(&problem, equations);
  equations->cost = 2 * way->gain * (way->weight_sum - found.score);
  for (size_t i = 0; i < 6; i++) {
    equations->gradient[i] = -way->gain * found.slope[i];
    for (size_t j = 0; j <= i; j++)
      equations->information[6 * i + j] = CURVATURE * way->gain * found.products[i][j];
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
  const bore_arena_mark start = arena->top;
  const bore_vec3 origin_m = camera_from_lidar->translation;
  ascent way = start_ascent(climb, arena, camera_from_lidar);
  const bore_problem problem = problem_of(&way);
  double motion[6] = {0};
  if (!bore_minimize(&problem, arena, motion)) return false;
  *camera_from_lidar = bore_pose_moved(*camera_from_lidar, motion, origin_m);
  bore_arena_rewind(arena, start);
  return true;
}
