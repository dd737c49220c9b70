#include "calib/mount/fit.h"

#include <string.h>

#include "math/cholesky.h"
#include "math/mat6.h"

enum { SIZE = BORE_STEP_SIZE };

// The degrees of freedom of Student's t. Five lose a tenth of the precision under normal noise.
static const double TAILS = 5;

// With fewer loops the pivot would take up the gaps that show the noise.
static const size_t FEWEST_FOR_PIVOT = 7;

double bore_loop_weight(double square) {
  return (TAILS + 6) / (TAILS + square);
}

bool bore_loop_is_wrong(double square) {
  return !(square < 80);  // Student's t itself puts 0.6% of the loops there.
}

void bore_step_matrix_add(bore_step_matrix *sum, double weight, const bore_loop_rows *rows) {
  double by_channel[6][SIZE];  // In this order the innermost loop runs in vectors.
  for (int i = 0; i < SIZE; i++) {
    for (int k = 0; k < 6; k++) by_channel[k][i] = weight * rows->by_step[i][k];
  }
#pragma GCC unroll 19
  for (int i = 0; i < SIZE; i++) {
    for (int first = 0; first < 6; first += 3) {
      const double *by = rows->by_step[i] + first;
      if (by[0] == 0 && by[1] == 0 && by[2] == 0) continue;  // Most steps turn nothing.
      for (int j = 0; j <= (i | 1) && j < SIZE; j++) {
        sum->m[i][j] += by[0] * by_channel[first][j] + by[1] * by_channel[first + 1][j] +
                        by[2] * by_channel[first + 2][j];
      }
    }
  }
}

void bore_step_matrix_mirror(bore_step_matrix *matrix) {
  for (int i = 0; i < SIZE; i++) {
    for (int j = 0; j < i; j++) matrix->m[j][i] = matrix->m[i][j];
  }
}

bore_mount_sums bore_mount_sum(const bore_loops *loops, size_t first, size_t count,
                               const bore_mount_fit *fit) {
  bore_mount_sums sums = {0};
  for (size_t i = first; i < first + count; i++) {
    bore_loop_rows rows;
    const double square =
        bore_loop_linearize(loops, &loops->at[i], &fit->state, &fit->noise, &rows);
    const double weight = bore_loop_weight(square);
    sums.cost += (TAILS + 6) * log(1 + square / TAILS);
    for (int j = 0; j < SIZE; j++) {
      double slope = 0;
      for (int k = 0; k < 6; k++) slope += rows.by_step[j][k] * rows.gap[k];
      sums.gradient[j] += weight * slope;
    }
    bore_step_matrix_add(&sums.information, weight, &rows);
  }
  bore_step_matrix_mirror(&sums.information);
  return sums;
}

// The pivot is expected within the scene. The ridge on the other lengths is no prior: it only
// keeps steps short along a direction that has not yet been found to be free.
static void add_priors(const bore_mount_fit *fit, bore_mount_sums *sums) {
  const double per_square_m = 1 / (fit->directions.radius_m * fit->directions.radius_m);
  const bore_vec3 pivot = fit->state.pivot_m;
  const double values[4] = {pivot.x, pivot.y, pivot.z, fit->state.pivot_share};
  for (int i = 0; i < 4; i++) {
    const double information = 10 * (i < 3 ? per_square_m : 1);
    sums->cost += information * values[i] * values[i];
    sums->gradient[BORE_STEP_PIVOT + i] += information * values[i];
    sums->information.m[BORE_STEP_PIVOT + i][BORE_STEP_PIVOT + i] += information;
  }
  for (int i = 0; i < 3; i++) sums->information.m[i][i] += per_square_m;
  sums->information.m[BORE_STEP_AXIS_GAP][BORE_STEP_AXIS_GAP] += per_square_m;
}

// The solver steps along the fit's directions, so that holding a free one holds one coordinate.
static bool is_held(const bore_loops *loops, const bore_mount_fit *fit, size_t index) {
  if (index < BORE_STEP_TARGET) return index < fit->directions.free_count;
  if (index < BORE_STEP_DELAY) return loops->are_motions;
  if (index == BORE_STEP_DELAY) return !fit->fits_delay;
  if (index == BORE_STEP_SCALE) return !fit->fits_scale;
  if (index == BORE_STEP_AXIS_GAP) return !loops->are_of_gimbal;
  if (loops->count < FEWEST_FOR_PIVOT) return true;
  // A motion turns somewhere on its way.
  return loops->are_motions && index != BORE_STEP_PIVOT_SHARE;
}

static void change_mount_basis(const bore_mat6 *change, double vector[SIZE]) {
  double changed[6];
  bore_mat6_apply(change, vector, changed);
  memcpy(vector, changed, sizeof changed);
}

static bore_step_matrix in_basis(const bore_mat6 *change, bore_step_matrix matrix) {
  bore_step_matrix changed;
  for (int i = 0; i < SIZE; i++) {
    change_mount_basis(change, matrix.m[i]);
    for (int j = 0; j < SIZE; j++) changed.m[j][i] = matrix.m[i][j];
  }
  for (int i = 0; i < SIZE; i++) change_mount_basis(change, changed.m[i]);
  return changed;
}

static bore_mat6 motions_by_columns(const bore_mount_fit *fit) {
  bore_mat6 columns;
  for (int i = 0; i < 36; i++) columns.m[i / 6][i % 6] = fit->directions.motions.m[i % 6][i / 6];
  return columns;
}

static void hold(const bore_loops *loops, const bore_mount_fit *fit, bore_mount_sums *sums) {
  change_mount_basis(&fit->directions.motions, sums->gradient);
  sums->information = in_basis(&fit->directions.motions, sums->information);
  for (size_t i = 0; i < SIZE; i++) {
    if (!is_held(loops, fit, i)) continue;
    sums->gradient[i] = 0;
    for (size_t j = 0; j < SIZE; j++) sums->information.m[i][j] = sums->information.m[j][i] = 0;
  }
}

// Replaces the information with its Cholesky factor, along the fit's directions.
static bool factor(const bore_loops *loops, const bore_mount_fit *fit, bore_mount_sums *sums) {
  hold(loops, fit, sums);
  for (size_t i = 0; i < SIZE; i++) {
    double *diagonal = &sums->information.m[i][i];
    *diagonal = *diagonal * (1 + 1e-12) + (is_held(loops, fit, i) ? 1 : 1e-12);
  }
  return bore_cholesky_factor(SIZE, (double *)sums->information.m);
}

bore_step_matrix bore_mount_invert(const bore_loops *loops, const bore_mount_fit *fit,
                                   const bore_step_matrix *information) {
  bore_mount_sums sums = {.information = *information};
  add_priors(fit, &sums);
  const bool is_definite = factor(loops, fit, &sums);
  bore_step_matrix inverse = {0};
  for (size_t i = 0; i < SIZE; i++) {
    if (is_held(loops, fit, i)) continue;
    inverse.m[i][i] = 1;  // Where rounding broke the information, nothing is known to a unit.
    if (is_definite) bore_cholesky_solve(SIZE, (double *)sums.information.m, inverse.m[i]);
  }
  const bore_mat6 back = motions_by_columns(fit);
  return in_basis(&back, inverse);
}

void bore_mount_solve(const bore_loops *loops, const bore_mount_fit *fit,
                      const bore_step_matrix *information, const double gradient[SIZE],
                      double step[SIZE]) {
  bore_mount_sums sums = {.information = *information};
  add_priors(fit, &sums);
  for (int i = 0; i < SIZE; i++) sums.gradient[i] = -gradient[i];
  memset(step, 0, sizeof sums.gradient);
  if (!factor(loops, fit, &sums)) return;
  bore_cholesky_solve(SIZE, (double *)sums.information.m, sums.gradient);
  const bore_mat6 back = motions_by_columns(fit);
  change_mount_basis(&back, sums.gradient);
  memcpy(step, sums.gradient, sizeof sums.gradient);
}

void bore_mount_write_equations(const bore_mount_task *task, bore_mount_sums sums,
                                bore_normal_equations *equations) {
  hold(task->loops, task->fit, &sums);
  equations->cost = sums.cost;
  memcpy(equations->gradient, sums.gradient, sizeof sums.gradient);
  memcpy(equations->information, sums.information.m, sizeof sums.information.m);
}

static void linearize(void *context, const void *state, bore_normal_equations *equations) {
  const bore_mount_task *task = context;
  bore_mount_fit moved = *task->fit;
  moved.state = *(const bore_mount_state *)state;
  bore_mount_sums sums = bore_mount_sum(task->loops, 0, task->loops->count, &moved);
  add_priors(&moved, &sums);
  bore_mount_write_equations(task, sums, equations);
}

static void retract(void *context, const void *state, const double *step, void *moved) {
  const bore_mount_task *task = context;
  double plain[SIZE];
  for (size_t i = 0; i < SIZE; i++) plain[i] = is_held(task->loops, task->fit, i) ? 0 : step[i];
  const bore_mat6 back = motions_by_columns(task->fit);
  change_mount_basis(&back, plain);
  *(bore_mount_state *)moved = bore_mount_state_moved(state, plain, task->loops->are_motions);
}

bore_problem bore_mount_problem(bore_mount_task *task) {
  // The cost is about 8 for each loop, and a step of one sigma gains 1.
  return (bore_problem){.size = SIZE,
                        .state_bytes = sizeof(bore_mount_state),
                        .context = task,
                        .linearize = linearize,
                        .retract = retract,
                        .max_steps = 30,
                        .first_damping = 1e-8,
                        .least_gain = 0.1 / (double)task->loops->count};
}

bool bore_mount_refine(const bore_loops *loops, bore_arena *arena, bore_mount_fit *fit) {
  bore_mount_task task = {loops, fit};
  const bore_problem problem = bore_mount_problem(&task);
  return bore_minimize(&problem, arena, &fit->state);
}
