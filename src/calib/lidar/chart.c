// To one mark, a roll is only another pan and tilt. So its response is mapped once, over pans and
// tilts, and that map is added to the grid at each roll with a shift. Marks with the same shifts
// share one map.
#include "calib/lidar/chart.h"

#include <stdlib.h>

#include "base/sizes.h"
#include "calib/lidar/probes.h"
#include "camera/batch.h"
#include "math/pose.h"

#define CELL_RAD (BORE_TURN_STEP_RAD / 2)

static const double MOST_GAP_CELLS = 100;

typedef struct {
  const bore_evidence *evidence;
  const bore_turn_grid *grid;
  bore_window *windows;  // By mark.
  uint16_t scene;
  bore_chart chart;
  double *sines, *cosines;  // Of the chart's azimuths, in the order of a row.
} scoring;

static bore_vec2 pixel_motion(double by_point[2][3], bore_vec3 move) {
  return (bore_vec2){bore_dot(bore_vec3_from(by_point[0]), move),
                     bore_dot(bore_vec3_from(by_point[1]), move)};
}

// From a mark's first ray to its second, in cells.
static bore_vec2 gap_cells(const bore_mark *mark, const bore_edge_level *level, bore_vec3 point,
                           double by_point[2][3]) {
  const double level_m = sqrt(point.x * point.x + point.z * point.z), rise = point.y / level_m;
  const bore_vec2 along = pixel_motion(by_point, (bore_vec3){point.z, 0, -point.x});
  const bore_vec2 down =
      pixel_motion(by_point, (bore_vec3){-rise * point.x, level_m, -rise * point.z});
  const bore_vec2 gap_px =
      bore_vec2_scale(2 * level->grey.scale * bore_edge_reach(level, mark), mark->across);
  return bore_vec2_scale(
      1 / (CELL_RAD * bore_vec2_cross(along, down)),
      (bore_vec2){bore_vec2_cross(gap_px, down), bore_vec2_cross(along, gap_px)});
}

static int shift_of(double steps) {
  return (int)lround(fmin(fmax(steps, -BORE_MOST_SHIFT), BORE_MOST_SHIFT));
}

// Its weight is zero if the camera cannot see the mark.
static bore_window window_of(const bore_evidence *evidence, const bore_mark *mark,
                             const bore_pose *guess) {
  const bore_edge_level *level = &evidence->images[mark->scene].levels[0];
  const bore_vec3 point = bore_transform(guess, mark->middle_m);
  bore_vec2 pixel;
  double by_point[2][3];
  if (!bore_camera_project(evidence->camera, point, &pixel, by_point)) return (bore_window){0};
  const bore_vec2 gap = gap_cells(mark, level, point, by_point);
  if (!(bore_vec2_norm(gap) < MOST_GAP_CELLS)) return (bore_window){0};

  const bore_roll_shift shift = {shift_of(-BORE_TURN_REACH * point.x / point.z),
                                 shift_of(-BORE_TURN_REACH * point.y / point.z)};
  const double level_m = sqrt(point.x * point.x + point.z * point.z);
  const bore_vec2 middle = {atan(point.x / point.z) / CELL_RAD, atan(point.y / level_m) / CELL_RAD};
  const bore_vec2 by_tilt = {-2 * point.x * point.y / (level_m * level_m), -2 * point.z / level_m};
  bore_window window = {.by_tilt = by_tilt,
                        .gap = {(int)lround(gap.x), (int)lround(gap.y)},
                        .shift = shift,
                        .gain = BORE_EDGE_GAIN * (float)sqrt(bore_edge_reach(level, mark)),
                        .weight = (float)mark->weight,
                        .cue = mark->cue};
  window.first = bore_vec2_add(middle, -(bore_map_rows(shift) - 1) / 2.0, by_tilt);
  window.first.x -= window.gap[0] / 2.0 + BORE_TURN_SIDE + 2 * abs(shift.pans) - 1;
  window.first.y -= window.gap[1] / 2.0;
  return window;
}

typedef struct {
  bore_vec2 low, high;
} box;

static void cover(box *all, const bore_window *window) {
  const bore_vec2 first = window->first;
  const bore_vec2 last = bore_vec2_add(first, bore_map_rows(window->shift), window->by_tilt);
  const bore_vec2 margin = {abs(window->gap[0]) + 2, abs(window->gap[1]) + 2};
  const int width = 2 * bore_map_columns(window->shift);
  all->low.x = fmin(all->low.x, fmin(first.x, last.x) - margin.x);
  all->low.y = fmin(all->low.y, fmin(first.y, last.y) - margin.y);
  all->high.x = fmax(all->high.x, fmax(first.x, last.x) + margin.x + width);
  all->high.y = fmax(all->high.y, fmax(first.y, last.y) + margin.y);
}

// With no rows, if the scene has no marks.
static bore_chart lay_out(const scoring *job) {
  const bore_marks *all = &job->evidence->marks;
  box cells = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
  for (size_t i = 0; i < all->count; i++) {
    if (all->marks[i].scene != job->scene || job->windows[i].weight == 0) continue;
    cover(&cells, job->windows + i);
  }
  if (cells.low.x > cells.high.x) return (bore_chart){0};
  const bore_vec2 corner = {2 * floor(cells.low.x / 2), 2 * floor(cells.low.y / 2)};
  return (bore_chart){
      .corner = corner,
      .rows = (size_t)(cells.high.y - corner.y) + 1,
      .half_width = bore_round_up((size_t)(cells.high.x - corner.x) / 2 + 1, BORE_MAX_LANES)};
}

static void draw_rows(void *context, bore_chunk rows) {
  const scoring *job = context;
  const bore_chart *chart = &job->chart;
  const bore_edge_level *level = &job->evidence->images[job->scene].levels[0];
  const bore_simd simd = job->grid->simd;
  const size_t half = chart->half_width;
  for (size_t row = rows.begin; row < rows.end; row++) {
    const double rise = tan((chart->corner.y + (double)row) * CELL_RAD);
    for (size_t first = 0; first < 2 * half; first += BORE_MAX_LANES) {
      bore_vec3 rays[BORE_MAX_LANES];
      bore_vec2 pixels[BORE_MAX_LANES];
      for (size_t i = 0; i < BORE_MAX_LANES; i++) {
        rays[i] = (bore_vec3){job->sines[first + i], rise, job->cosines[first + i]};
      }
      BORE_KERNEL(simd, bore_project_rows)(job->evidence->camera, rays, BORE_MAX_LANES, pixels);
      float *contrast =
          row % 2 == 0 && first < half ? chart->contrast + row / 2 * half + first : NULL;
      BORE_KERNEL(simd, bore_sample_level)
      (level, pixels, chart->grey + row * 2 * half + first, contrast);
    }
  }
}

static bool draw_chart(bore_work *work, scoring *job) {
  bore_chart *chart = &job->chart;
  const size_t half = chart->half_width;
  chart->grey = BORE_NEW(work->arena, float, chart->rows * 2 * half);
  chart->contrast = BORE_NEW(work->arena, float, (chart->rows / 2 + 1) * half);
  job->sines = BORE_NEW(work->arena, double, 2 * half);
  job->cosines = BORE_NEW(work->arena, double, 2 * half);
  if (work->arena->exhausted) return false;
  for (size_t column = 0; column < 2 * half; column++) {
    const double azimuth_rad = (chart->corner.x + (double)column) * CELL_RAD;
    job->sines[bore_chart_place(chart, column)] = sin(azimuth_rad);
    job->cosines[bore_chart_place(chart, column)] = cos(azimuth_rad);
  }
  return bore_work_loop(work, chart->rows, 32, draw_rows, job);
}

static bool share_a_map(const bore_window *a, const bore_window *b) {
  return a->cue == b->cue && a->shift.tilts == b->shift.tilts && a->shift.pans == b->shift.pans;
}

// Scores a mark and those up to `end` that share its map, and sets their weights to zero.
static void score_group(const scoring *job, size_t first, size_t end) {
  const bore_mark *marks = job->evidence->marks.marks;
  const bore_window leader = job->windows[first];
  _Alignas(64) float map[BORE_MAP_SIDE * BORE_MAP_SIDE];
  const int entries = bore_map_rows(leader.shift) * bore_map_columns(leader.shift);
  for (int i = 0; i < entries; i++) map[i] = 0;
  for (size_t i = first; i < end && marks[i].scene == job->scene; i++) {
    if (job->windows[i].weight == 0 || !share_a_map(job->windows + i, &leader)) continue;
    BORE_KERNEL(job->grid->simd, bore_map_responses)(&job->chart, job->windows + i, map);
    job->windows[i].weight = 0;
  }
  BORE_KERNEL(job->grid->simd, bore_add_map)
  (map, leader.shift, job->grid->scores[marks[first].patch][leader.cue]);
}

static void score_patches(void *context, bore_chunk patches) {
  const scoring *job = context;
  const size_t *starts = job->evidence->patch_starts;
  for (size_t i = starts[patches.begin]; i < starts[patches.end]; i++) {
    const bore_mark *mark = job->evidence->marks.marks + i;
    if (mark->scene != job->scene || job->windows[i].weight == 0) continue;
    score_group(job, i, starts[mark->patch + 1]);
  }
}

bool bore_score_turns(bore_work *work, const bore_evidence *evidence, bore_pose guess,
                      const bore_turn_grid *grid) {
  const bore_arena_mark start = work->arena->top;
  const bore_marks *all = &evidence->marks;
  scoring job = {evidence, grid, .windows = BORE_NEW(work->arena, bore_window, all->count)};
  if (!job.windows) return false;
  for (size_t i = 0; i < all->count; i++)
    job.windows[i] = window_of(evidence, all->marks + i, &guess);
  for (job.scene = 0; job.scene < evidence->scene_count; job.scene++) {
    const bore_arena_mark scratch = work->arena->top;
    job.chart = lay_out(&job);
    if (!draw_chart(work, &job) || !bore_work_loop(work, BORE_PATCHES, 1, score_patches, &job)) {
      return false;
    }
    bore_arena_rewind(work->arena, scratch);
  }
  bore_arena_rewind(work->arena, start);
  return true;
}
