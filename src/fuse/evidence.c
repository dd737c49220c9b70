#include "fuse/evidence.h"

#include <string.h>

// The smoother's first column follows the real innovations, and the others follow random ones.
enum { DRAWS = 15, WIDE = 2 * BORE_COLUMN_GROUP, FIGURES = BORE_MOST_FIGURES };
enum { MOVING = BORE_MOVING_ERRORS, STATES = BORE_KALMAN_STATES, MATRICES = BORE_MATRIX_SOURCES };

// So many rejections are no outliers: the noise is too small. They then count in full, up to
// some times the gate. Outliers count the less, the further out they lie.
static const double MOST_OUTLIERS = 0.4, MOST_GATES = 50;

typedef struct {
  bore_evidence *evidence;
  bore_simd simd;
  bool counts_rejected[BORE_OBSERVATION_KINDS];
  _Alignas(64) double pulls[STATES][WIDE];  // Of the later innovations, on each error.
  double errors[STATES][FIGURES];           // What each figure's estimated sources leave of them.
} sweep;

static void judge_rejections(const bore_stage *stages, size_t count, sweep *all) {
  double excess[BORE_OBSERVATION_KINDS] = {0};
  for (const bore_stage *stage = stages; stage < stages + count; stage++) {
    if (stage->kind != BORE_STAGE_UPDATE) continue;
    excess[stage->update.kind] += !stage->update.is_used - MOST_OUTLIERS;
  }
  for (size_t kind = 0; kind < BORE_OBSERVATION_KINDS; kind++)
    all->counts_rejected[kind] = excess[kind] > 0;
}

// Returns the source as the real innovations have it.
static double tally(bore_evidence *evidence, size_t figure, const double source[WIDE]) {
  double squares = 0;
  for (size_t k = 1; k <= DRAWS; k++) squares += source[k] * source[k];
  evidence->found[figure] += source[0] * source[0];
  evidence->expected[figure] += squares / DRAWS;
  return source[0];
}

static size_t figure_of_source(size_t source) {
  return source < BORE_FROM_ACCEL ? BORE_GYRO_FIGURE : BORE_ACCEL_FIGURE;
}

static size_t figure_of_row(const sweep *all, const bore_update_map *update, size_t row) {
  return all->evidence->places.of_sigma[update->kind][bore_kinds[update->kind].parts[row]];
}

static size_t figure_of_wander(const sweep *all) {
  return all->evidence->places.of_sigma[BORE_OBSERVED_POSE][BORE_WANDER_PART];
}

static size_t figure_of_imu(const sweep *all, size_t part) {
  return all->evidence->places.of_sigma[BORE_OBSERVED_IMU][part];
}

// With a column for each figure.
static bore_columns by_figure(const sweep *all, void *rows) {
  return (bore_columns){rows, FIGURES, all->evidence->places.count};
}

// Through a map that adds `gain` times the first errors to the moving ones.
static void pull_back(const double *gain, size_t causes, size_t stride, sweep *all) {
  double moving[MOVING][WIDE];
  memcpy(moving, all->pulls, sizeof moving);
  BORE_KERNEL(all->simd, bore_add_product)
  (1, &(bore_matrix_view){gain, causes, MOVING, 1, stride}, (double *)moving, WIDE,
   (bore_columns){(double *)all->pulls, WIDE, WIDE});
}

static void pull_back_recentring(const bore_update_map *update, sweep *all) {
  pull_back((const double *)update->recentring, MOVING, MOVING, all);
  const bore_matrix_view gain = {(const double *)update->biases_by_rotation, 3, 6, 1, 3};
  const bore_columns of_rotation = {(double *)(all->pulls + BORE_ERROR_ROTATION), WIDE, WIDE};
  BORE_KERNEL(all->simd, bore_add_product)
  (1, &gain, (double *)(all->pulls + BORE_ERROR_GYRO), WIDE, of_rotation);
}

static void smooth_start(sweep *all, const bore_start_map *start, double estimates[]) {
  double sources[MATRICES][WIDE] = {{0}};
  const bore_matrix_view errors = {(const double *)start->errors, MATRICES, MATRICES, MATRICES, 1};
  BORE_KERNEL(all->simd, bore_add_product)
  (1, &errors, (double *)(all->pulls + BORE_ERROR_GYRO_MATRIX), WIDE,
   (bore_columns){(double *)sources, WIDE, WIDE});
  for (size_t k = 0; k < MATRICES; k++)
    estimates[k] = tally(all->evidence, figure_of_imu(all, start->parts[k]), sources[k]);
  memset(all->pulls, 0, sizeof all->pulls);
}

static void smooth_leg(sweep *all, const bore_leg_map *leg, double estimates[]) {
  double sources[BORE_LEG_SOURCES + 3][WIDE] = {{0}};
  const bore_matrix_view noise = {(const double *)leg->noise, BORE_LEG_SOURCES, MOVING, WIDE, 1};
  const bore_columns pulls = {(double *)all->pulls, WIDE, WIDE};
  const bore_columns sum = {(double *)sources, WIDE, WIDE};
  if (!leg->has_gap) BORE_KERNEL(all->simd, bore_add_product)(1, &noise, pulls.values, WIDE, sum);
  for (size_t i = 0; i < BORE_LEG_SOURCES; i++)
    estimates[i] = tally(all->evidence, figure_of_source(i), sources[i]);
  for (size_t i = 0; i < 3; i++) {
    double *source = sources[BORE_LEG_SOURCES + i];
    for (size_t k = 0; k < WIDE; k++)
      source[k] = leg->wander.added_rad * all->pulls[BORE_ERROR_WANDER + i][k];
    estimates[BORE_LEG_SOURCES + i] = tally(all->evidence, figure_of_wander(all), source);
  }
  pull_back((const double *)leg->gain, BORE_CAUSES, STATES, all);
  bore_fade_wander(leg->wander, pulls);
}

static void smooth_update(sweep *all, const bore_update_map *update, double estimates[]) {
  const size_t rows = update->rows;
  double left[6][WIDE], sources[6][WIDE] = {{0}};
  const bool is_outlier = !all->counts_rejected[update->kind];
  const double weight = is_outlier ? update->trust : 1;
  const double share = is_outlier ? weight : sqrt(fmin(1, MOST_GATES * update->trust));
  for (size_t r = 0; r < rows; r++) {
    const uint64_t signs = bore_random_bits(&all->evidence->random);
    for (size_t k = 0; k < WIDE; k++) left[r][k] = weight * (2 * (int)(signs >> k & 1) - 1);
    left[r][0] = share * update->innovation[r];
  }
  const bore_matrix_view gains = {(const double *)update->gains, rows, BORE_ERRORS, STATES, 1};
  const bore_matrix_view slopes = {(const double *)update->slopes, BORE_ERRORS, rows, 1, STATES};
  const bore_matrix_view noise = {(const double *)update->others + BORE_BY_NOISE, rows, rows, 1,
                                  BORE_OTHER_SLOPES};
  const bore_columns pulls = {(double *)all->pulls, WIDE, WIDE};
  if (update->is_recentred) pull_back_recentring(update, all);
  if (update->is_used) {
    BORE_KERNEL(all->simd, bore_add_product)
    (-1, &gains, pulls.values, WIDE, (bore_columns){(double *)left, WIDE, WIDE});
  }
  BORE_KERNEL(all->simd, bore_add_product)(1, &slopes, (double *)left, WIDE, pulls);
  BORE_KERNEL(all->simd, bore_add_product)
  (1, &noise, (double *)left, WIDE, (bore_columns){(double *)sources, WIDE, WIDE});
  for (size_t r = 0; r < rows; r++)
    estimates[r] = tally(all->evidence, figure_of_row(all, update, r), sources[r]);
}

static void replay_start(sweep *all, const bore_start_map *start, const double estimates[]) {
  memset(all->errors, 0, sizeof all->errors);
  for (size_t k = 0; k < MATRICES; k++) {
    const size_t figure = figure_of_imu(all, start->parts[k]);
    for (size_t i = 0; i < MATRICES; i++)
      all->errors[BORE_ERROR_GYRO_MATRIX + i][figure] += estimates[k] * start->errors[k][i];
  }
}

static void replay_leg(sweep *all, const bore_leg_map *leg, const double estimates[]) {
  bore_leg_carry(leg, all->simd, by_figure(all, all->errors));
  for (size_t k = 0; k < BORE_LEG_SOURCES; k++) {
    for (size_t i = 0; i < MOVING; i++)
      all->errors[i][figure_of_source(k)] += estimates[k] * leg->noise[k][i];
  }
  for (size_t i = 0; i < 3; i++) {
    all->errors[BORE_ERROR_WANDER + i][figure_of_wander(all)] +=
        leg->wander.added_rad * estimates[BORE_LEG_SOURCES + i];
  }
}

static void replay_update(sweep *all, const bore_update_map *update, const double estimates[]) {
  double shown[6][FIGURES] = {{0}};
  for (size_t r = 0; r < update->rows; r++) {
    for (size_t k = 0; k <= r; k++)
      shown[r][figure_of_row(all, update, k)] +=
          update->others[r][BORE_BY_NOISE + k] * estimates[k];
  }
  bore_update_correct(update, all->simd, by_figure(all, all->errors), by_figure(all, shown));
  const bore_columns information = by_figure(all, all->evidence->information);
  const bore_matrix_view turned = {(double *)shown, information.count, update->rows, 1, FIGURES};
  BORE_KERNEL(all->simd, bore_add_product)(1, &turned, (double *)shown, FIGURES, information);
}

// Back through the stages to estimate the sources, and forward to see how alike their traces are.
void bore_evidence_add(void *evidence, bore_stage *stages, size_t count) {
  sweep all = {evidence, .simd = bore_simd_widest()};
  judge_rejections(stages, count, &all);
  for (bore_stage *stage = stages + count; stage-- > stages;) {
    if (stage->kind == BORE_STAGE_START) {
      smooth_start(&all, &stage->start, stage->estimates);
    } else if (stage->kind == BORE_STAGE_LEG) {
      smooth_leg(&all, &stage->leg, stage->estimates);
    } else {
      smooth_update(&all, &stage->update, stage->estimates);
    }
  }
  for (const bore_stage *stage = stages; stage < stages + count; stage++) {
    if (stage->kind == BORE_STAGE_START) {
      replay_start(&all, &stage->start, stage->estimates);
    } else if (stage->kind == BORE_STAGE_LEG) {
      replay_leg(&all, &stage->leg, stage->estimates);
    } else {
      replay_update(&all, &stage->update, stage->estimates);
    }
  }
}
