// Real errors last: a lens model errs alike for as long as the board stays in one part of the
// image, and odometry drifts. So the covariance that independent errors would give is widened until
// it explains how differently the parts of the recording pull on the answer.
#include "calib/imu/covariance.h"

#include <math.h>
#include <string.h>

enum { PARTS = 12, MOST_KEPT = 1 + BORE_SENSOR_UNKNOWNS * BORE_MAX_IMU_SENSORS };

// Of the last unknowns, from the scale on.
typedef struct {
  size_t count;
  double independent[MOST_KEPT * MOST_KEPT];
  double from_parts[MOST_KEPT];  // Variances.
} variances;

static void add_parts(bore_motion_model *model, const bore_motion_state *state,
                      const bore_envelope *shape, const double *factor, double *step,
                      variances *out) {
  const double part_s = model->data->duration_s / PARTS;
  for (int part = 0; part < PARTS; part++) {
    memset(step, 0, shape->size * sizeof *step);
    bore_add_gradient_between(model, state, part * part_s, (part + 1) * part_s, step);
    bore_envelope_solve(shape, factor, step);
    const double *kept = step + shape->size - out->count;
    for (size_t i = 0; i < out->count; i++) {
      out->from_parts[i] += kept[i] * kept[i] * PARTS / (PARTS - 1);
    }
  }
}

static double sigma_at(const variances *all, size_t i) {
  return sqrt(all->independent[i * all->count + i]);
}

// By what factor to widen some unknowns of one kind. So few parts give a rough ratio, and a large
// one is taken with a margin, as Student's t would have it.
static double widening(const variances *all, size_t first, size_t count) {
  double ratio = 0;
  for (size_t i = first; i < first + count; i++) {
    ratio += all->from_parts[i] / (sigma_at(all, i) * sigma_at(all, i) * (double)count);
  }
  return sqrt(fmax(1.3 * ratio - 0.3, 1));
}

static bore_sensor_covariance of_sensor(const variances *all, size_t first) {
  const double factors[] = {widening(all, first, 3), widening(all, first + 3, 3)};
  const size_t offset = first + BORE_AT_OFFSET, delay = first + BORE_AT_LINE_DELAY;
  bore_sensor_covariance out = {
      .offset_sigma_s = sigma_at(all, offset) * widening(all, offset, 1),
      .line_delay_sigma_s = sigma_at(all, delay) * widening(all, delay, 1),
  };
  for (size_t i = 0; i < 6; i++) {
    for (size_t j = 0; j < 6; j++) {
      out.mount.m[i][j] =
          factors[i / 3] * factors[j / 3] * all->independent[(first + i) * all->count + first + j];
    }
  }
  return out;
}

bool bore_motion_covariance_of(const bore_work *work, bore_motion_model *model,
                               const bore_motion_state *state, bore_motion_covariance *covariance) {
  const bore_problem problem = bore_motion_problem(model, work->simd);
  const bore_envelope shape = bore_envelope_of(&problem);
  const bore_arena_mark scratch = work->arena->top;
  bore_normal_equations at = {.gradient = BORE_NEW(work->arena, double, shape.size)};
  at.information = BORE_NEW(work->arena, double, bore_envelope_entries(&shape));
  variances *all = BORE_NEW_ZEROS(work->arena, variances, 1);
  if (work->arena->exhausted) return false;
  problem.linearize(model, state, &at);
  if (!bore_envelope_factor(&shape, work->simd, at.information)) return false;

  all->count = 1 + BORE_SENSOR_UNKNOWNS * model->data->track_count;
  bore_envelope_invert_last(&shape, at.information, all->count, all->independent);
  add_parts(model, state, &shape, at.information, at.gradient, all);
  covariance->log_scale_sigma = sigma_at(all, 0) * widening(all, 0, 1);
  for (size_t i = 0; i < model->data->track_count; i++) {
    covariance->sensors[i] = of_sensor(all, 1 + BORE_SENSOR_UNKNOWNS * i);
  }
  bore_arena_rewind(work->arena, scratch);
  return true;
}
