#include "calib/mount/freedom.h"

#include <string.h>

#include "math/eigen.h"
#include "math/mat6.h"

enum { SIZE = BORE_STEP_SIZE };

// Each loop shows the body's pose twice: as measured, and as the sensor implies it. What the
// derivatives differ by between the two is noise.
bore_step_matrix bore_mount_noise_floor(const bore_loops *sample, size_t count,
                                        const bore_mount_fit *fit) {
  const double share = (double)count / (double)sample->count;
  bore_step_matrix floor = {0};
  for (size_t i = 0; i < sample->count; i++) {
    bore_loop closed = sample->at[i];
    closed.world_from_body = bore_loop_implied_body(&closed, &fit->state);
    bore_loop_rows rows, closed_rows;
    const double square =
        bore_loop_linearize(sample, &sample->at[i], &fit->state, &fit->noise, &rows);
    bore_loop_linearize(sample, &closed, &fit->state, &fit->noise, &closed_rows);
    for (int j = 0; j < SIZE; j++) {
      for (int k = 0; k < 6; k++) {
        rows.by_step[j][k] =
            j < BORE_STEP_DELAY ? rows.by_step[j][k] - closed_rows.by_step[j][k] : 0;
      }
    }
    // The derivative by the scale is the sensor's own translation, whose noise the gap shows.
    for (int k = 0; k < 3; k++) rows.by_step[BORE_STEP_SCALE][k] = rows.gap[k] / fit->state.scale;
    bore_step_matrix_add(&floor, share * bore_loop_weight(square), &rows);
  }
  bore_step_matrix_mirror(&floor);
  return floor;
}

// By how many times real information must exceed the floor. Few loops show little of their noise,
// as the fit takes most of it up.
static double margin_of(const bore_mount_fit *fit) {
  return 4 + 60 / fit->noise_freedom;
}

static double form_of(const bore_step_matrix *matrix, const double a[SIZE], const double b[SIZE]) {
  double sum = 0;
  for (int i = 0; i < SIZE; i++) {
    for (int j = 0; j < SIZE; j++) sum += a[i] * matrix->m[i][j] * b[j];
  }
  return sum;
}

// Writes the step that moves the mount along one axis, with all else following at the least cost.
static void follow(const bore_step_matrix *information, const bore_step_matrix *inverse_of_rest,
                   int axis, double step[SIZE]) {
  for (int i = 0; i < SIZE; i++) {
    step[i] = i == axis;
    for (int j = 0; j < SIZE; j++) step[i] -= inverse_of_rest->m[i][j] * information->m[j][axis];
  }
}

void bore_mount_find_free(const bore_loops *loops, const bore_step_matrix *information,
                          const bore_step_matrix *floor, bore_mount_fit *fit) {
  const double radius_m = fit->directions.radius_m, most_sigma_rad = 0.1;
  fit->directions = bore_directions_all_fixed(fit->state.body_from_sensor.translation, radius_m);
  bore_mount_fit held = *fit;
  held.directions.free_count = 6;
  const bore_step_matrix inverse_of_rest = bore_mount_invert(loops, &held, information);
  double steps[6][SIZE];
  for (int i = 0; i < 6; i++) follow(information, &inverse_of_rest, i, steps[i]);

  bore_mat6 shown, threshold;
  for (int i = 0; i < 6; i++) {
    for (int j = 0; j < 6; j++) {
      shown.m[i][j] = form_of(information, steps[i], steps[j]);
      threshold.m[i][j] = margin_of(fit) * form_of(floor, steps[i], steps[j]);
    }
    const double most_sigma = most_sigma_rad * (i < 3 ? radius_m : 1);
    threshold.m[i][i] += 1 / (most_sigma * most_sigma) + 1e-12 * information->m[i][i];
  }
  bore_directions_find_free(&fit->directions, &shown, &threshold);
}

bool bore_mount_shows_scale(const bore_loops *loops, const bore_step_matrix *information,
                            const bore_step_matrix *floor, const bore_mount_fit *fit) {
  bore_mount_fit rest = *fit;
  rest.fits_scale = false;
  rest.directions.free_count = 0;
  const bore_step_matrix inverse_of_rest = bore_mount_invert(loops, &rest, information);
  double step[SIZE];
  follow(information, &inverse_of_rest, BORE_STEP_SCALE, step);
  const double most_sigma = 0.1 * fit->state.scale;
  return form_of(information, step, step) >
         margin_of(fit) * form_of(floor, step, step) + 1 / (most_sigma * most_sigma);
}

// The free translations come first among the motions, and are orthonormal.
static size_t count_translations(const bore_directions *directions, bore_pose mount) {
  const bore_pose_uncertainty named =
      bore_pose_uncertainty_from(mount, &(bore_mat6){0}, directions);
  size_t count = 0;
  while (count < named.unobservable_count &&
         named.unobservable[count].kind == BORE_FREE_TRANSLATION) {
    count++;
  }
  return count;
}

// Takes out of the first `count` motions the one that moves a coordinate most, and leaves the
// others so that they do not move it. Returns it, scaled to move that coordinate by 1.
static bore_vec3 take_direction(bore_directions *directions, size_t count, int axis) {
  double(*motions)[6] = directions->motions.m;
  for (size_t i = 1; i < count; i++) {
    const double angle = atan2(motions[i][axis], motions[0][axis]);
    for (int k = 0; k < 6; k++) {
      const double kept = motions[0][k], other = motions[i][k];
      motions[0][k] = cos(angle) * kept + sin(angle) * other;
      motions[i][k] = cos(angle) * other - sin(angle) * kept;
    }
  }
  const bore_vec3 taken = bore_scale(1 / motions[0][axis], bore_vec3_from(motions[0]));
  memmove(motions[0], motions[1], 5 * sizeof *motions);
  directions->free_count--;
  return taken;
}

// The measured coordinate that the free translations move most; -1 if they hardly move any.
static int best_stand_in(const bore_directions *directions, size_t count,
                         const double measured_m[3]) {
  int best = -1;
  double most = 0.3 * 0.3;
  for (int axis = 0; axis < 3; axis++) {
    double reach = 0;
    for (size_t i = 0; i < count; i++) reach += pow(directions->motions.m[i][axis], 2);
    if (isnan(measured_m[axis]) || reach <= most) continue;
    most = reach;
    best = axis;
  }
  return best;
}

static void take_on_error(bore_vec3 direction, int axis, double sigma_m, bore_mat6 *covariance) {
  const double motion[6] = {direction.x, direction.y, direction.z};
  bore_mat6 slid = bore_mat6_identity();
  for (int i = 0; i < 3; i++) slid.m[i][axis] -= motion[i];
  *covariance = bore_mat6_sandwich(&slid, covariance);
  bore_mat6_add_outer(covariance, sigma_m * sigma_m, motion);
}

static bore_mat3 mean_rotation(const bore_loops *loops) {
  bore_mat3 mean = {0};
  for (size_t i = 0; i < loops->count; i++) {
    mean = bore_mat3_add(mean, 1 / (double)loops->count, loops->at[i].world_from_body.rotation);
  }
  return mean;
}

bore_stand_ins bore_mount_slide(const bore_loops *loops, const bore_mount_options *options,
                                bore_mount_fit *fit, bore_mat6 *covariance) {
  bore_pose *mount = &fit->state.body_from_sensor, *target = &fit->state.world_from_target;
  bore_stand_ins stand_ins = {.still_free = fit->directions};
  bore_directions *free = &stand_ins.still_free;
  size_t count = count_translations(free, *mount);
  double measured_m[3];
  bore_vec3_to(options->measured_m, measured_m);

  bore_vec3 position = mount->translation;
  for (int axis; (axis = best_stand_in(free, count, measured_m)) >= 0; count--) {
    const bore_vec3 direction = take_direction(free, count, axis);
    const double now_m = bore_dot(position, bore_mat3_row(bore_mat3_identity(), axis));
    position = bore_add(position, bore_scale(measured_m[axis] - now_m, direction));
    stand_ins.is_used[axis] = true;
    if (covariance) take_on_error(direction, axis, options->measured_sigma_m, covariance);
  }
  for (size_t i = 0; i < count; i++) {
    const bore_vec3 direction = bore_unit(bore_vec3_from(free->motions.m[i]));
    position = bore_subtract(position, bore_scale(bore_dot(position, direction), direction));
  }

  const bore_vec3 slide = bore_subtract(position, mount->translation);
  const bore_mat3 world_from_body =
      loops->are_motions ? bore_mat3_identity() : mean_rotation(loops);
  target->translation = bore_add(target->translation, bore_mat3_apply(world_from_body, slide));
  mount->translation = free->pivot_m = position;
  return stand_ins;
}

// Noise on the body's turns passes for turning that does not swing the sensor, and so shortens the
// lever. Only the part that the two sides cannot tell apart does so, which is at most a quarter.
void bore_mount_allow_for_dilution(const bore_loops *loops, const bore_step_matrix *information,
                                   const bore_step_matrix *floor, const bore_mount_fit *fit,
                                   bore_mat6 *covariance) {
  const bore_mount_state *state = &fit->state;
  const double body_share = loops->are_motions ? 0.5 : fmin(fmax(state->pivot_share, 0), 1);
  double lever[SIZE] = {0}, pull[SIZE] = {0}, bias[SIZE];
  if (loops->are_motions) {
    bore_vec3_to(state->body_from_sensor.translation, lever + BORE_STEP_MOUNT);
  } else {
    const bore_vec3 body_m = loops->at[loops->count / 2].world_from_body.translation;
    bore_vec3_to(bore_subtract(state->world_from_target.translation, body_m),
                 lever + BORE_STEP_TARGET);
  }
  for (int i = 0; i < SIZE; i++) {
    for (int j = 0; j < SIZE; j++)
      pull[i] += body_share * (1 - body_share) * floor->m[i][j] * lever[j];
  }
  bore_mount_solve(loops, fit, information, pull, bias);
  bore_mat6_add_outer(covariance, 1, bias + BORE_STEP_MOUNT);
}

// With v = 2 sin(angle / 2) axis, a chord C has C'C = v'v I - v v'. Chords from the mean rotation
// give the scatter of v without a choice of where angles start, or of how they wrap.
void bore_mount_measure_turns(const bore_loops *loops, bore_mat3 *axes, bore_vec3 *turn_rad) {
  const bore_mat3 centre = loops->are_motions ? bore_mat3_identity() : mean_rotation(loops);
  bore_mat3 swing = {0};
  for (size_t i = 0; i < loops->count; i++) {
    const bore_mat3 chord = bore_mat3_add(loops->at[i].world_from_body.rotation, -1, centre);
    swing = bore_mat3_add(swing, 1 / (double)loops->count,
                          bore_mat3_multiply(bore_mat3_transpose(chord), chord));
  }
  const bore_eigen3 eigen = bore_mat3_eigen(swing);
  double angles[3];
  for (int i = 0; i < 3; i++) {
    const double chord = sqrt(fmax(bore_mat3_trace(swing) / 2 - eigen.values[i], 0));
    angles[i] = 2 * asin(fmin(chord / 2, 1));
    bore_vec3_to(bore_positive_unit(bore_mat3_row(eigen.vectors, i)), axes->m[i]);
  }
  *turn_rad = bore_vec3_from(angles);
}
