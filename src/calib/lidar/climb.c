#include "calib/lidar/climb.h"

#include "math/pose.h"
#include "solve/terms.h"

// Marks that match nothing have slopes too, which overstate the curvature.
static const double CURVATURE = 0.6;

bool bore_terrain_init(bore_terrain *terrain, const bore_evidence *evidence, bore_arena *arena) {
  const size_t most = evidence->marks.count / BORE_MAX_LANES + BORE_PATCHES * evidence->scene_count;
  *terrain = (bore_terrain){.simd = evidence->simd, .batches = BORE_NEW(arena, bore_probes, most)};
  return terrain->batches != NULL;
}

// Adds a mark to a batch, unless the camera cannot see it.
static void place(const bore_camera *camera, const bore_mark *mark, const bore_pose *mount,
                  bore_probes *batch) {
  const bore_vec3 lever_m = bore_mat3_apply(mount->rotation, mark->middle_m);
  bore_vec2 pixel;
  double by_point[2][3];
  if (!bore_camera_project(camera, bore_add(lever_m, mount->translation), &pixel, by_point)) return;
  const size_t lane = batch->count++;
  batch->cue[lane] = (int32_t)mark->cue;
  batch->weight[lane] = (float)mark->weight;
  batch->half_gap[lane] = (float)mark->half_gap_px;
  for (int axis = 0; axis < 2; axis++) {
    const bore_vec3 by_shift = bore_vec3_from(by_point[axis]);
    double by_motion[6];
    bore_vec3_to(by_shift, by_motion);
    bore_vec3_to(bore_cross(lever_m, by_shift), by_motion + 3);
    for (int k = 0; k < 6; k++) batch->by_motion[axis][k][lane] = (float)by_motion[k];
    batch->at[axis][lane] = (float)(axis ? pixel.y : pixel.x);
    batch->across[axis][lane] = (float)(axis ? mark->across.y : mark->across.x);
  }
}

void bore_terrain_move(bore_terrain *terrain, const bore_evidence *evidence,
                       bore_pose camera_from_lidar) {
  const bore_marks *all = &evidence->marks;
  terrain->origin = camera_from_lidar;
  terrain->count = 0;
  bore_probes *batch = NULL;
  for (const bore_mark *mark = all->marks; mark < all->marks + all->count; mark++) {
    const bore_edge_image *image = evidence->images + mark->scene;
    if (!batch || batch->count == BORE_MAX_LANES || batch->image != image ||
        batch->patch != mark->patch) {
      batch = terrain->batches + terrain->count++;
      *batch = (bore_probes){.image = image, .patch = mark->patch};
    }
    place(evidence->camera, mark, &camera_from_lidar, batch);
  }
  for (size_t i = 0; i < terrain->count; i++) {
    BORE_KERNEL(terrain->simd, bore_find_thresholds)(terrain->batches + i);
  }
}

typedef struct {
  const bore_climb *climb;
  int level;
} ascent;

static bore_probe_sums probe(ascent way, const double motion[6]) {
  const bore_terrain *terrain = way.climb->terrain;
  bore_probe_sums sums;
  BORE_KERNEL(terrain->simd, bore_sum_probes)
  (terrain->batches, terrain->count, &way.climb->blend, way.level, motion, &sums);
  return sums;
}

double bore_climb_score(const bore_climb *climb, bore_pose camera_from_lidar) {
  const bore_pose origin = climb->terrain->origin;
  double motion[6];
  bore_pose_motion(origin, camera_from_lidar, origin.translation, motion);
  return probe((ascent){climb, 0}, motion).score;
}

static bore_problem problem_of(ascent *way);

// The outer products of the slopes stand in for the curvature (Berndt, Hall, Hall and Hausman,
// 1974).
static void linearize(void *context, const void *state, bore_normal_equations *equations) {
  ascent *way = context;
  const double *motion = state;
  const bore_climb *climb = way->climb;
  const bore_probe_sums found = probe(*way, motion);
  const bore_problem problem = problem_of(way);
  bore_sums sums = bore_sums_start(&problem, equations);
  equations->cost = 2 * climb->gain * (found.weight - found.score);
  for (size_t i = 0; i < 6; i++) {
    equations->gradient[i] = -climb->gain * found.slope[i];
    for (size_t j = 0; j <= i; j++)
      equations->information[6 * i + j] = CURVATURE * climb->gain * found.products[i][j];
  }
  const bore_vec3 shift_m = bore_add(climb->terrain->origin.translation, bore_vec3_from(motion));
  double excess_m[3];
  bore_vec3_to(bore_subtract(shift_m, climb->guess_m), excess_m);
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

bool bore_climb_from(const bore_climb *climb, int first_level, bore_arena *arena,
                     bore_pose *camera_from_lidar) {
  const bore_pose origin = climb->terrain->origin;
  double motion[6];
  bore_pose_motion(origin, *camera_from_lidar, origin.translation, motion);
  for (ascent way = {climb, first_level}; way.level < BORE_EDGE_LEVELS; way.level++) {
    const bore_problem problem = problem_of(&way);
    if (!bore_minimize(&problem, arena, motion)) return false;
  }
  *camera_from_lidar = bore_pose_moved(origin, motion, origin.translation);
  return true;
}
