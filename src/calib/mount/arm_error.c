// The hand's error, a shift and a turn along the base's axes, is taken as linear in the hand's six
// coordinates. The 36 slopes are random, with one variance where lengths count in the scene's
// radius. The gaps show that variance, and the error's mean is taken to be of a like size.
#include "calib/mount/arm_error.h"

#include "base/sizes.h"
#include "math/cholesky.h"
#include "math/mat6.h"

enum { SIZE = BORE_STEP_SIZE, SLOPES = 36, FEWEST_LOOPS = 24, MOST_LOOPS = 128 };

// The variance of the mean over that of a slope, as six-axis arms with wrong lengths and angles
// have it. More of the error stands still in the base than in the hand, as the wrist turns most.
static const double MEAN_IN_HAND = 1.6, MEAN_IN_BASE = 3.2;

// Independent noise reaches this log of a likelihood ratio in a few recordings of a hundred.
static const double LEAST_EVIDENCE = 1.5;

// The normal equations of the state and the slopes. Slope 6 c + e is of error e by coordinate c.
typedef struct {
  bore_mount_sums state;
  double information[SLOPES][SLOPES], with_state[SLOPES][SIZE], gradient[SLOPES];
  double squares, freedom;  // Of the gaps.
} slope_sums;

static double dot(int count, const double *a, const double *b) {
  double sum = 0;
  for (int i = 0; i < count; i++) sum += a[i] * b[i];
  return sum;
}

static bore_pose hand_of(bore_loop_kind kind, const bore_loop *loop) {
  return kind == BORE_LOOP_HAND ? loop->world_from_body : bore_pose_inverse(loop->world_from_body);
}

// Its rotation is the plain mean of the matrices, so that each coordinate's mean is zero.
static bore_pose mean_hand(bore_loop_kind kind, const bore_loops *loops) {
  const double share = 1 / (double)loops->count;
  bore_pose mean = {0};
  for (size_t i = 0; i < loops->count; i++) {
    const bore_pose hand = hand_of(kind, &loops->at[i]);
    mean.rotation = bore_mat3_add(mean.rotation, share, hand.rotation);
    mean.translation = bore_add(mean.translation, bore_scale(share, hand.translation));
  }
  return mean;
}

// A turn counts by its sine, which has no jump at half a revolution.
static void find_coordinates(bore_pose hand, bore_pose mean, double radius_m, double at[6]) {
  const bore_mat3 turn = bore_mat3_multiply(hand.rotation, bore_mat3_transpose(mean.rotation));
  bore_vec3_to(bore_scale(1 / radius_m, bore_subtract(hand.translation, mean.translation)), at);
  at[3] = (turn.m[2][1] - turn.m[1][2]) / 2;
  at[4] = (turn.m[0][2] - turn.m[2][0]) / 2;
  at[5] = (turn.m[1][0] - turn.m[0][1]) / 2;
}

// The gap's derivatives by the hand's error, which acts as a step of what the hand carries.
static bore_mat6 gap_by_error(bore_loop_kind kind, const bore_loop_rows *rows,
                              bore_mat3 base_from_hand, double radius_m) {
  const int carried = kind == BORE_LOOP_HAND ? BORE_STEP_MOUNT : BORE_STEP_TARGET;
  bore_mat6 by_error = {0};
  for (int e = 0; e < 6; e++) {
    const int first = carried + e / 3 * 3;
    for (int i = 0; i < 3; i++) {
      const double step = base_from_hand.m[e % 3][i] * (e < 3 ? radius_m : 1);
      for (int k = 0; k < 6; k++) by_error.m[e][k] += step * rows->by_step[first + i][k];
    }
  }
  return by_error;
}

static void add_loop(const bore_loop_rows *rows, double weight, const bore_mat6 *by_error,
                     const double at[6], slope_sums *sums) {
  bore_step_matrix_add(&sums->state.information, weight, rows);
  for (int j = 0; j < SIZE; j++) {
    sums->state.gradient[j] += weight * dot(6, rows->by_step[j], rows->gap);
  }
  for (int e = 0; e < 6; e++) {
    const double *row = by_error->m[e];
    const double with_gap = dot(6, row, rows->gap);
    double with_state[SIZE], with_slopes[SLOPES], with_errors[6];
    for (int j = 0; j < SIZE; j++) with_state[j] = dot(6, row, rows->by_step[j]);
    bore_mat6_apply(by_error, row, with_errors);
    for (int b = 0; b < SLOPES; b++) with_slopes[b] = at[b / 6] * with_errors[b % 6];
    for (int a = e; a < SLOPES; a += 6) {
      const double factor = weight * at[a / 6];
      sums->gradient[a] += factor * with_gap;
      for (int j = 0; j < SIZE; j++) sums->with_state[a][j] += factor * with_state[j];
      for (int b = 0; b <= a; b++) sums->information[a][b] += factor * with_slopes[b];
    }
  }
}

// Leaves in the slopes' equations only what the state cannot take up.
static void eliminate_state(const bore_step_matrix *inverse, slope_sums *sums) {
  for (int a = 0; a < SLOPES; a++) {
    double step[SIZE];
    for (int i = 0; i < SIZE; i++) step[i] = dot(SIZE, inverse->m[i], sums->with_state[a]);
    sums->gradient[a] -= dot(SIZE, step, sums->state.gradient);
    for (int b = 0; b <= a; b++) sums->information[a][b] -= dot(SIZE, step, sums->with_state[b]);
  }
  for (int i = 0; i < SIZE; i++) {
    sums->squares -= sums->state.gradient[i] * dot(SIZE, inverse->m[i], sums->state.gradient);
    sums->freedom -= dot(SIZE, inverse->m[i], sums->state.information.m[i]);
  }
}

// Over `count` of the loops, evenly spaced.
static void sum_loops(bore_loop_kind kind, const bore_loops *loops, size_t count,
                      const bore_mount_fit *fit, bore_pose mean, slope_sums *sums) {
  const double radius_m = fit->directions.radius_m;
  for (size_t i = 0; i < count; i++) {
    const bore_loop *loop = &loops->at[i * loops->count / count];
    bore_loop_rows rows;
    const double square = bore_loop_linearize(loops, loop, &fit->state, &fit->noise, &rows);
    if (bore_loop_is_wrong(square)) continue;
    const double weight = bore_loop_weight(square);
    const bore_pose hand = hand_of(kind, loop);
    const bore_mat6 by_error = gap_by_error(kind, &rows, hand.rotation, radius_m);
    double at[6];
    find_coordinates(hand, mean, radius_m, at);
    add_loop(&rows, weight, &by_error, at, sums);
    sums->squares += weight * square;
    sums->freedom += 6;
  }
  bore_step_matrix_mirror(&sums->state.information);
  const bore_step_matrix inverse = bore_mount_invert(loops, fit, &sums->state.information);
  eliminate_state(&inverse, sums);
}

typedef struct {
  double variance;
  double evidence;  // The log of how much likelier the gaps are with such slopes than with none.
} slope_guess;

// Restricted likelihood, for slopes whose variance is `ratio` times that of the noise beside them.
static slope_guess guess_at(const slope_sums *sums, double ratio) {
  double factor[SLOPES][SLOPES], whitened[SLOPES];
  for (int a = 0; a < SLOPES; a++) {
    for (int b = 0; b <= a; b++) factor[a][b] = ratio * sums->information[a][b] + (a == b);
    whitened[a] = sums->gradient[a];
  }
  if (!bore_cholesky_factor(SLOPES, (double *)factor)) return (slope_guess){0, NAN};
  bore_cholesky_forward(SLOPES, (double *)factor, whitened);
  const double unexplained = sums->squares - ratio * dot(SLOPES, whitened, whitened);
  double evidence = sums->freedom / 2 * log(sums->squares / unexplained);
  for (int a = 0; a < SLOPES; a++) evidence -= log(factor[a][a]);
  return (slope_guess){ratio * unexplained / sums->freedom, evidence};
}

// Climbs from slopes that the noise would just hide, for as long as the evidence grows.
static slope_guess likeliest_slopes(const slope_sums *sums) {
  enum { MOST_DOUBLINGS = 24 };
  double trace = 0;
  for (int a = 0; a < SLOPES; a++) trace += sums->information[a][a];
  slope_guess best = {0, -INFINITY};
  for (int i = 0; i < MOST_DOUBLINGS; i++) {
    const slope_guess next = guess_at(sums, ldexp(8 / trace, i));
    if (!(next.evidence > best.evidence)) break;
    best = next;
  }
  return best;
}

bore_arm_error bore_find_arm_error(bore_loop_kind kind, const bore_loops *loops,
                                   const bore_mount_fit *fit, double lasting_loops) {
  if (loops->are_motions || loops->are_of_gimbal) return (bore_arm_error){0};
  const double independent = fmax((double)loops->count / lasting_loops, FEWEST_LOOPS);
  const size_t count = bore_min_size(loops->count, (size_t)fmin(independent, MOST_LOOPS));
  const bore_pose mean = mean_hand(kind, loops);
  slope_sums sums = {0};
  sum_loops(kind, loops, count, fit, mean, &sums);
  const slope_guess slopes = likeliest_slopes(&sums);
  if (!(slopes.evidence > LEAST_EVIDENCE)) return (bore_arm_error){0};

  // The weaker the evidence, the less sure is the variance itself.
  const double variance = slopes.variance * (1 + 5 / slopes.evidence);

  // The mean turns about the hand, and so swings a camera that stands apart from it.
  const bool is_fixed = kind == BORE_LOOP_FIXED;
  const bore_vec3 camera_m = fit->state.body_from_sensor.translation;
  const bore_mat6 to_camera =
      bore_mat6_from_lever(is_fixed ? bore_subtract(camera_m, mean.translation) : camera_m);
  const double mean_rad2 = variance * (is_fixed ? MEAN_IN_BASE : MEAN_IN_HAND);
  const double mean_m2 = mean_rad2 * pow(fit->directions.radius_m, 2);
  bore_mat6 at_hand = {0};
  for (int e = 0; e < 6; e++) at_hand.m[e][e] = e < 3 ? mean_m2 : mean_rad2;
  return (bore_arm_error){sqrt(variance), bore_mat6_sandwich(&to_camera, &at_hand)};
}
