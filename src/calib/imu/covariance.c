// The covariance that independent errors would give is far too small on real data. Three things
// widen it: how differently the parts of the recording pull on the answer; the errors of the
// lenses; and rival answers, which rest on another lens, a bent board or the accelerometer's axes.
#include "calib/imu/covariance.h"

#include <math.h>
#include <string.h>

#include "math/mat3.h"
#include "math/mat6.h"

enum { PARTS = 12, MOST_KEPT = 1 + BORE_SENSOR_UNKNOWNS * BORE_MAX_IMU_SENSORS };

// Of the last unknowns, from the scale on. Those of a sensor begin at first_of().
typedef struct {
  bore_motion_model *model;
  const bore_motion_state *state;
  bore_envelope shape;
  double *factor, *pull;

  size_t count;
  double independent[MOST_KEPT * MOST_KEPT], from_parts[MOST_KEPT * MOST_KEPT];
  double shared[MOST_KEPT * MOST_KEPT];
} variances;

static size_t first_of(size_t sensor) {
  return 1 + BORE_SENSOR_UNKNOWNS * sensor;
}

// How far the pull would move the kept unknowns.
static const double *solve_pull(variances *all) {
  bore_envelope_solve(&all->shape, all->factor, all->pull);
  return all->pull + all->shape.size - all->count;
}

static void add_product(const variances *all, double *sum, double factor, const double *a,
                        const double *b) {
  for (size_t i = 0; i < all->count; i++) {
    for (size_t j = 0; j < all->count; j++) sum[i * all->count + j] += factor * a[i] * b[j];
  }
}

static void add_parts(variances *all) {
  const double part_s = all->model->data->duration_s / PARTS;
  for (int part = 0; part < PARTS; part++) {
    memset(all->pull, 0, all->shape.size * sizeof *all->pull);
    bore_add_gradient_between(all->model, all->state, part * part_s, (part + 1) * part_s,
                              all->pull);
    const double *shift = solve_pull(all);
    add_product(all, all->from_parts, PARTS / (PARTS - 1.0), shift, shift);
  }
}

// How far a change would move the kept unknowns, but for the sign.
static void find_shift(variances *all, size_t sensor, const bore_lens_change *change,
                       double *shift) {
  memset(all->pull, 0, all->shape.size * sizeof *all->pull);
  bore_add_pull_of_change(all->model, all->state, sensor, change, all->pull);
  memcpy(shift, solve_pull(all), all->count * sizeof *shift);
}

static void add_stated_errors(variances *all, size_t sensor,
                              const bore_intrinsics_covariance *stated) {
  double sigmas[BORE_MAX_INTRINSICS], shifts[BORE_MAX_INTRINSICS][MOST_KEPT];
  for (size_t k = 0; k < BORE_MAX_INTRINSICS; k++) {
    bore_lens_change one_sigma = {0};
    sigmas[k] = one_sigma.intrinsics[k] = sqrt(fmax(stated->m[k][k], 0));
    if (sigmas[k] == 0) continue;
    find_shift(all, sensor, &one_sigma, shifts[k]);
    for (size_t l = 0; l <= k; l++) {
      if (sigmas[l] == 0) continue;
      const double correlation = stated->m[k][l] / (sigmas[k] * sigmas[l]);
      add_product(all, all->shared, correlation, shifts[k], shifts[l]);
      if (l < k) add_product(all, all->shared, correlation, shifts[l], shifts[k]);
    }
  }
}

static void add_lens(variances *all, size_t sensor, const bore_lens_test *test) {
  for (bore_lens_part part = 0; part < BORE_LENS_PARTS; part++) {
    double shift[MOST_KEPT];
    if (!bore_is_beyond_chance(test->parts + part)) continue;
    find_shift(all, sensor, &test->parts[part].change, shift);
    add_product(all, all->shared, BORE_RIVAL_SHARE, shift, shift);
  }
  const bore_intrinsics_covariance *stated = all->model->data->tracks[sensor].lens_covariance;
  if (stated) add_stated_errors(all, sensor, stated);
}

// The gyro's axes define the IMU's frame, but a rig's one mount serves the accelerometer too.
static void add_other_axes(variances *all) {
  const double(*m)[3] = all->state->accel_matrix.m;
  const bore_vec3 turn =
      bore_scale(0.5, (bore_vec3){m[2][1] - m[1][2], m[0][2] - m[2][0], m[1][0] - m[0][1]});
  double shift[MOST_KEPT] = {0};
  for (size_t i = 0; i < all->model->data->track_count; i++) {
    const bore_vec3 lever_m = all->state->sensors[i].imu_from_sensor.translation;
    bore_vec3_to(bore_cross(turn, lever_m), shift + first_of(i));
    bore_vec3_to(turn, shift + first_of(i) + 3);
  }
  add_product(all, all->shared, BORE_RIVAL_SHARE, shift, shift);
}

// By what factor to widen variances, given their mean ratio over `count` unknowns between what the
// parts show and what independent errors would give. An excess beyond chance is an error of the
// model. Such errors last, and the parts share most of them: on real recordings, separate fits
// scatter twice as far as the parts within one would have it.
static double widening(double ratio, int count) {
  const double lasting = 4, chance = 1 + 1.65 * sqrt(2.0 / (count * (PARTS - 1)));
  return 1 + lasting * fmax(ratio - chance, 0);
}

// Of one unknown less another, or of one alone if both are the same.
static double sigma_of(const variances *all, size_t i, size_t less) {
  const double *matrices[] = {all->independent, all->from_parts, all->shared};
  const size_t n = all->count;
  double each[3];
  for (int k = 0; k < 3; k++) {
    const double *m = matrices[k];
    each[k] = m[i * n + i] + (less == i ? 0 : m[less * n + less] - 2 * m[i * n + less]);
  }
  return sqrt(widening(each[1] / each[0], 1) * each[0] + fmax(each[2], 0));
}

static bore_mat6 of_mount(const variances *all, size_t first) {
  const size_t n = all->count;
  double ratios[2] = {0};  // Of the position, and of the rotation.
  for (size_t i = first; i < first + 6; i++)
    ratios[(i - first) / 3] += all->from_parts[i * n + i] / (3 * all->independent[i * n + i]);
  const double factors[] = {sqrt(widening(ratios[0], 3)), sqrt(widening(ratios[1], 3))};
  bore_mat6 lower = {0};
  for (size_t i = 0; i < 6; i++) {
    for (size_t j = 0; j <= i; j++) {
      const size_t at = (first + i) * n + first + j;
      lower.m[i][j] = factors[i / 3] * factors[j / 3] * all->independent[at] + all->shared[at];
    }
  }
  return bore_mat6_mirrored(lower);
}

static bore_sensor_covariance of_sensor(const variances *all, size_t sensor) {
  const size_t offset = first_of(sensor) + BORE_AT_OFFSET;
  const size_t delay = first_of(sensor) + BORE_AT_LINE_DELAY;
  return (bore_sensor_covariance){
      .mount = of_mount(all, first_of(sensor)),
      .offset_sigma_s = sigma_of(all, offset, offset),
      .offset_from_first_sigma_s = sensor ? sigma_of(all, offset, first_of(0) + BORE_AT_OFFSET) : 0,
      .line_delay_sigma_s = sigma_of(all, delay, delay),
  };
}

bool bore_motion_covariance_of(const bore_work *work, bore_motion_model *model,
                               const bore_motion_state *state, const bore_lens_test *tests,
                               bore_motion_covariance *covariance) {
  const bore_problem problem = bore_motion_problem(model, work->simd);
  const size_t sensors = model->data->track_count;
  const bore_arena_mark scratch = work->arena->top;
  variances *all = BORE_NEW_ZEROS(work->arena, variances, 1);
  if (!all) return false;
  all->model = model;
  all->state = state;
  all->shape = bore_envelope_of(&problem);
  all->count = first_of(sensors);
  all->pull = BORE_NEW(work->arena, double, problem.size);
  all->factor = BORE_NEW(work->arena, double, bore_envelope_entries(&all->shape));
  if (work->arena->exhausted) return false;
  problem.linearize(model, state, &(bore_normal_equations){0, all->pull, all->factor});
  if (!bore_envelope_factor(&all->shape, work->simd, work->arena, all->factor)) return false;
  bore_envelope_invert_last(&all->shape, all->factor, all->count, all->independent);

  add_parts(all);
  add_other_axes(all);
  for (size_t i = 0; tests && i < sensors; i++) {
    if (model->data->tracks[i].camera) add_lens(all, i, tests + i);
  }
  covariance->log_scale_sigma = sigma_of(all, 0, 0);
  for (size_t i = 0; i < sensors; i++) covariance->sensors[i] = of_sensor(all, i);
  bore_arena_rewind(work->arena, scratch);
  return true;
}
