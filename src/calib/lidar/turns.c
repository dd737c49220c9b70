// To one mark, a roll is only another pan and tilt. So its response is sampled once, over pans and
// tilts, and that map is added to the grid at each roll with a shift.
#include "calib/lidar/turns.h"

#include <string.h>

#include "calib/lidar/probes.h"
#include "math/pose.h"
#include "math/quantile.h"

typedef struct {
  const bore_evidence *evidence;
  bore_pose guess;
  const bore_turn_grid *grid;
} filling;

// How a pixel moves with one step about a camera's axis.
static bore_vec2 pixel_step(double by_point[2][3], bore_vec3 axis, bore_vec3 point) {
  const bore_vec3 move = bore_scale(BORE_TURN_STEP_RAD, bore_cross(axis, point));
  return (bore_vec2){bore_dot(bore_vec3_from(by_point[0]), move),
                     bore_dot(bore_vec3_from(by_point[1]), move)};
}

static int shift_of(double steps) {
  return (int)lround(fmin(fmax(steps, -BORE_MOST_SHIFT), BORE_MOST_SHIFT));
}

static void add_mark(const filling *job, const bore_mark *mark, float *scores) {
  const bore_edge_level *level = &job->evidence->images[mark->scene].levels[0];
  const bore_vec3 point = bore_transform(&job->guess, mark->middle_m);
  bore_vec2 pixel;
  double by_point[2][3];
  if (!bore_camera_project(job->evidence->camera, point, &pixel, by_point)) return;
  const bore_vec2 by_tilt = pixel_step(by_point, (bore_vec3){1, 0, 0}, point);
  const bore_vec2 by_pan = pixel_step(by_point, (bore_vec3){0, 1, 0}, point);
  const bore_vec2 per_roll = {-point.x / point.z, -point.y / point.z};  // Tilt and pan.
  const int tilts = BORE_TURN_REACH + shift_of(BORE_TURN_REACH * fabs(per_roll.x));
  const int pans = BORE_TURN_REACH + shift_of(BORE_TURN_REACH * fabs(per_roll.y));

  const bore_vec2 first_px = bore_vec2_add(bore_vec2_add(pixel, -tilts, by_tilt), -pans, by_pan);
  bore_mark_places places = {
      mark, level, first_px, by_tilt, by_pan, .rows = 2 * tilts + 1, .columns = 2 * pans + 1};
  for (int i = 0; i < BORE_TURN_ROLLS; i++) {
    const int roll = 2 * i - BORE_TURN_REACH;
    places.tops[i] = tilts - BORE_TURN_REACH + shift_of(roll * per_roll.x);
    places.lefts[i] = pans - BORE_TURN_REACH + shift_of(roll * per_roll.y);
  }
  BORE_KERNEL(job->grid->simd, bore_score_turns)(&places, scores);
}

static void fill_patches(void *context, bore_chunk patches) {
  const filling *job = context;
  const size_t *starts = job->evidence->patch_starts;
  for (size_t i = starts[patches.begin]; i < starts[patches.end]; i++) {
    const bore_mark *mark = &job->evidence->marks.marks[i];
    add_mark(job, mark, job->grid->scores[mark->patch][mark->cue]);
  }
}

bool bore_turn_grid_build(bore_work *work, const bore_evidence *evidence, bore_pose guess,
                          bore_turn_grid *grid) {
  grid->simd = work->simd;
  grid->scores = bore_arena_take_zeros(work->arena, BORE_PATCHES, sizeof *grid->scores);
  grid->blended = BORE_NEW(work->arena, float, BORE_TURNS);
  grid->scratch = BORE_NEW(work->arena, double, BORE_TURNS);
  filling job = {evidence, guess, grid};
  return !work->arena->exhausted && bore_work_loop(work, BORE_PATCHES, 1, fill_patches, &job);
}

bore_vec3 bore_turn_at(size_t index) {
  const int pan = (int)index % BORE_TURN_SIDE, tilt = (int)index / BORE_TURN_SIDE % BORE_TURN_SIDE;
  const int roll = (int)index / (BORE_TURN_SIDE * BORE_TURN_SIDE);
  return bore_scale(BORE_TURN_STEP_RAD, (bore_vec3){tilt - BORE_TURN_REACH, pan - BORE_TURN_REACH,
                                                    2 * roll - BORE_TURN_REACH});
}

static size_t highest(const float *scores) {
  size_t best = 0;
  for (size_t i = 1; i < BORE_TURNS; i++) best = scores[i] > scores[best] ? i : best;
  return best;
}

size_t bore_turn_grid_blend(const bore_turn_grid *grid, const bore_blend *blend) {
  memset(grid->blended, 0, BORE_TURNS * sizeof *grid->blended);
  for (size_t patch = 0; patch < BORE_PATCHES; patch++) {
    for (bore_cue cue = 0; cue < BORE_CUES && !blend->skips[patch]; cue++) {
      const float weight = (float)blend->cues[cue], *scores = grid->scores[patch][cue];
      if (weight != 0) BORE_KERNEL(grid->simd, bore_add_turn_scores)(weight, scores, grid->blended);
    }
  }
  return highest(grid->blended);
}

bore_chance bore_turn_grid_chance(const bore_turn_grid *grid) {
  for (size_t i = 0; i < BORE_TURNS; i++) grid->scratch[i] = grid->blended[i];
  const double usual = bore_quantile(grid->scratch, BORE_TURNS, 0.5);
  const double one_above = bore_quantile(grid->scratch, BORE_TURNS, 0.841);
  return (bore_chance){usual, one_above - usual};
}

size_t bore_turn_grid_take_peak(const bore_turn_grid *grid, double radius_rad) {
  const size_t peak = highest(grid->blended);
  const bore_vec3 turn = bore_turn_at(peak);
  for (size_t i = 0; i < BORE_TURNS; i++) {
    if (bore_distance(bore_turn_at(i), turn) < radius_rad) grid->blended[i] = -INFINITY;
  }
  return peak;
}
