#include "pose/rows.h"

#include <string.h>

#include "base/random.h"
#include "base/sizes.h"
#include "math/mat6.h"
#include "math/pose.h"

enum { PADDING = BORE_MAX_LANES / 2, GRAIN = 16384 };

// Leaves out the rows from `count` on.
static void end_rows_at(bore_pixel_rows *rows, size_t count) {
  rows->count = count;
  for (size_t i = count; i < bore_round_up(count, PADDING); i++) {
    bore_row_set(rows, i, (bore_vec3){0}, (bore_vec2){NAN, NAN});
    rows->squares[i] = INFINITY;
    rows->weights[i] = 0;
  }
}

bool bore_pixel_rows_init(bore_work *work, const bore_camera *camera, size_t count,
                          bore_pixel_rows *rows) {
  *rows = (bore_pixel_rows){.work = work, .camera = camera};
  double **columns[] = {&rows->x, &rows->y,       &rows->z,      &rows->u,
                        &rows->v, &rows->squares, &rows->weights};
  for (size_t c = 0; c < BORE_COUNT_OF(columns); c++) {
    *columns[c] = BORE_NEW(work->arena, double, bore_round_up(count, PADDING));
  }
  rows->partial_sums = BORE_NEW(work->arena, bore_pixel_sums, count / GRAIN + 1);
  if (!bore_work_continues(work)) return false;
  for (size_t i = 0; i < count; i++) rows->weights[i] = 1;
  end_rows_at(rows, count);
  return true;
}

static bool is_wanted(const bore_pixel_rows *rows, size_t row, double fringe_px) {
  if (fringe_px == 0) return rows->weights[row] > 0;
  return rows->squares[row] > fringe_px * fringe_px && !isnan(rows->u[row]);
}

// One from each run of rows, since a fixed stride could fall in step with the data.
bool bore_pixel_rows_pick(const bore_pixel_rows *rows, size_t limit, double fringe_px,
                          bore_pixel_rows *picked) {
  uint32_t *wanted = BORE_NEW(rows->work->arena, uint32_t, rows->count);
  if (!wanted) return false;
  size_t total = 0;
  for (size_t i = 0; i < rows->count; i++) {
    wanted[total] = (uint32_t)i;
    total += is_wanted(rows, i, fringe_px);
  }
  const size_t count = bore_min_size(total, limit);
  if (!bore_pixel_rows_init(rows->work, rows->camera, count, picked)) return false;
  bore_random random = {0};
  for (size_t i = 0, begin = 0; i < count; i++) {
    const size_t end = count < total ? (i + 1) * total / count : i + 1;
    const size_t row =
        wanted[begin + (count < total ? bore_random_index(&random, end - begin) : 0)];
    bore_row_set(picked, i, bore_row_point(rows, row), bore_row_pixel(rows, row));
    begin = end;
  }
  return true;
}

bore_pixel_rows bore_pixel_rows_of_part(const bore_pixel_rows *rows, size_t part) {
  const bore_pixel_part *run = &rows->parts[part];
  const size_t at = run->begin;
  return (bore_pixel_rows){rows->work,
                           &run->camera->sensor->camera,
                           run->count,
                           rows->x + at,
                           rows->y + at,
                           rows->z + at,
                           rows->u + at,
                           rows->v + at,
                           rows->squares + at,
                           rows->weights + at,
                           .partial_sums = rows->partial_sums};
}

const bore_pixel_part *bore_part_of_row(const bore_pixel_rows *rows, size_t row) {
  const bore_pixel_part *part = rows->parts;
  while (row >= part->begin + part->count) part++;
  return part;
}

size_t bore_pixel_rows_measure(const bore_pixel_rows *rows, const bore_pose *camera_from_object,
                               double radius_px) {
  const double limit = radius_px * radius_px;
  const bore_simd simd = rows->work->simd;
  if (!rows->parts) return BORE_KERNEL(simd, bore_measure_pixels)(rows, camera_from_object, limit);
  size_t within = 0;
  for (size_t c = 0; c < rows->part_count; c++) {
    // All the padding between parts is weighed too, so narrow vectors must not stop short of it.
    bore_pixel_rows part = bore_pixel_rows_of_part(rows, c);
    part.count = bore_round_up(part.count, BORE_MAX_LANES / 2);
    const bore_pose pose =
        bore_pose_compose(rows->parts[c].camera->camera_from_first, *camera_from_object);
    within += BORE_KERNEL(simd, bore_measure_pixels)(&part, &pose, limit);
  }
  return within;
}

bore_pixel_tally bore_pixel_rows_weigh(const bore_pixel_rows *rows, double threshold_px,
                                       double scale_px) {
  return BORE_KERNEL(rows->work->simd, bore_weigh_pixels)(rows, threshold_px * threshold_px,
                                                          1 / (scale_px * scale_px));
}

typedef struct {
  const bore_reprojection *reprojection;
  const bore_pose *pose;
} summing;

static void sum_chunk(void *context, bore_chunk chunk) {
  const summing *job = context;
  const bore_pixel_rows *rows = job->reprojection->rows;
  BORE_KERNEL(rows->work->simd, bore_sum_pixels)
  (job->reprojection, job->pose, chunk, &rows->partial_sums[chunk.index]);
}

static void add_sums(bore_pixel_sums *sums, const bore_pixel_sums *part) {
  sums->misfit += part->misfit;
  for (int i = 0; i < 6; i++) sums->gradient[i] += part->gradient[i];
  bore_mat6_add(&sums->information, 1, &part->information);
}

static bore_pixel_sums sum_one_camera(const bore_reprojection *reprojection,
                                      const bore_pose *camera_from_object) {
  const bore_pixel_rows *rows = reprojection->rows;
  bore_pixel_sums sums;
  if (rows->count <= GRAIN) {
    BORE_KERNEL(rows->work->simd, bore_sum_pixels)
    (reprojection, camera_from_object, (bore_chunk){.end = rows->count}, &sums);
    return sums;
  }
  summing job = {reprojection, camera_from_object};
  bore_parallel_for(rows->work->pool, rows->count, GRAIN, sum_chunk, &job);
  sums = rows->partial_sums[0];
  for (size_t chunk = 1; chunk < bore_divide_up(rows->count, GRAIN); chunk++) {
    add_sums(&sums, &rows->partial_sums[chunk]);
  }
  return sums;
}

// A motion about the pivot is the same in every camera, but for its axes.
bore_pixel_sums bore_reprojection_part_sums(const bore_reprojection *reprojection, size_t part,
                                            const bore_pose *first_from_object) {
  const bore_pixel_rows rows = bore_pixel_rows_of_part(reprojection->rows, part);
  const bore_pose *camera_from_first = &reprojection->rows->parts[part].camera->camera_from_first;
  const bore_pose pose = bore_pose_compose(*camera_from_first, *first_from_object);
  const bore_pixel_sums own =
      sum_one_camera(&(bore_reprojection){&rows, reprojection->pivot_m}, &pose);
  const bore_mat6 turn = bore_mat6_from_rotation(bore_mat3_transpose(camera_from_first->rotation));
  const bore_mat6 information = bore_mat6_mirrored(own.information);
  bore_pixel_sums sums = {own.misfit, .information = bore_mat6_sandwich(&turn, &information)};
  bore_mat6_apply(&turn, own.gradient, sums.gradient);
  return sums;
}

bore_pixel_sums bore_reprojection_sums(const bore_reprojection *reprojection,
                                       const bore_pose *camera_from_object) {
  if (!reprojection->rows->parts) return sum_one_camera(reprojection, camera_from_object);
  bore_pixel_sums sums = {0};
  for (size_t c = 0; c < reprojection->rows->part_count; c++) {
    const bore_pixel_sums part = bore_reprojection_part_sums(reprojection, c, camera_from_object);
    add_sums(&sums, &part);
  }
  return sums;
}

static void linearize(void *context, const void *state, bore_normal_equations *equations) {
  const bore_reprojection *reprojection = context;
  const bore_pixel_sums sums = bore_reprojection_sums(reprojection, state);
  const double exact_px = 1e-4 * bore_usual_pixel(reprojection->rows->camera);
  equations->cost = sums.misfit + exact_px * exact_px;  // So that exact data also converges.
  memcpy(equations->gradient, sums.gradient, sizeof sums.gradient);
  memcpy(equations->information, sums.information.m, sizeof sums.information.m);
}

static void retract(void *context, const void *state, const double *step, void *moved) {
  const bore_reprojection *reprojection = context;
  const bore_pose *pose = state;
  *(bore_pose *)moved = bore_pose_moved(*pose, step, bore_transform(pose, reprojection->pivot_m));
}

bore_problem bore_reprojection_problem(bore_reprojection *reprojection) {
  // The last step is below a tenth of the pose's deviation, and what it leaves is far less.
  return (bore_problem){.size = 6,
                        .state_bytes = sizeof(bore_pose),
                        .context = reprojection,
                        .linearize = linearize,
                        .retract = retract,
                        .max_steps = 50,
                        .least_gain = 1e-3 / (double)(reprojection->rows->count + 1)};
}

bool bore_reprojection_refine(bore_reprojection reprojection, bore_pose *camera_from_object) {
  const bore_problem problem = bore_reprojection_problem(&reprojection);
  bore_work *work = reprojection.rows->work;
  return bore_minimize(&problem, work->arena, camera_from_object) && bore_work_continues(work);
}
