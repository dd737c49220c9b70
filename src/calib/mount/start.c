#include "calib/mount/start.h"

#include "base/sizes.h"
#include "math/cholesky.h"
#include "math/quantile.h"
#include "solve/ransac.h"

// Misses below this, in metres or radians, are rounding.
static const double EXACT = 1e-7;

// The same motions as one side saw them: the A, or the B, of A X = X B.
typedef struct {
  bore_mat3 chord[BORE_MOUNT_SAMPLE];  // The rotation, less the identity.
  bore_vec3 shift[BORE_MOUNT_SAMPLE];
  size_t count;
} motions;

static void add_motion(motions *side, bore_pose motion) {
  side->chord[side->count] = bore_mat3_add(motion.rotation, -1, bore_mat3_identity());
  side->shift[side->count++] = motion.translation;
}

// Pairs each pose with one other, which keeps the time linear.
static void gather(const bore_loops *loops, const uint32_t *members, size_t count, motions *body,
                   motions *sensor) {
  body->count = sensor->count = 0;
  for (size_t i = 0; i < count; i++) {
    const bore_loop *loop = &loops->at[members[i]];
    if (loops->are_motions) {
      add_motion(body, loop->world_from_body);
      add_motion(sensor, bore_pose_inverse(loop->sensor_from_target));
      continue;
    }
    const bore_loop *other = &loops->at[members[(i + 2 * count / 5) % count]];
    add_motion(body,
               bore_pose_compose(bore_pose_inverse(other->world_from_body), loop->world_from_body));
    add_motion(sensor, bore_pose_compose(other->sensor_from_target,
                                         bore_pose_inverse(loop->sensor_from_target)));
  }
}

// Both sides turn by the same angle, so their difference shows the noise before anything is fitted.
static double turn_variance(const motions *body, const motions *sensor) {
  double sum = 0;
  for (size_t i = 0; i < body->count; i++) {
    const double difference = sqrt(bore_mat3_dot(body->chord[i], body->chord[i]) / 2) -
                              sqrt(bore_mat3_dot(sensor->chord[i], sensor->chord[i]) / 2);
    sum += difference * difference;
  }
  return sum / (double)body->count + EXACT * EXACT;
}

// The lever whose swing, chord * lever, comes nearest to `shifts`. The ridge keeps it at zero along
// an axis that only noise turns.
static bore_vec3 fit_lever(const motions *side, const bore_vec3 *shifts, double variance) {
  const double ridge = (double)side->count * (2 * variance + 1e-10);
  bore_mat3 normal = bore_mat3_add((bore_mat3){0}, ridge, bore_mat3_identity());
  bore_vec3 sum = {0};
  for (size_t i = 0; i < side->count; i++) {
    const bore_mat3 transposed = bore_mat3_transpose(side->chord[i]);
    normal = bore_mat3_add(normal, 1, bore_mat3_multiply(transposed, side->chord[i]));
    sum = bore_add(sum, bore_mat3_apply(transposed, shifts[i]));
  }
  double lever[3];
  bore_vec3_to(sum, lever);
  if (!bore_cholesky_factor(3, (double *)normal.m)) return (bore_vec3){0};
  bore_cholesky_solve(3, (double *)normal.m, lever);
  return bore_vec3_from(lever);
}

// Writes the shifts of the point that travels least. It is the same point on both sides, so its
// shifts differ only by the mount's rotation and the scale. Returns their sum of squares.
static double least_travel(const motions *side, double variance, bore_vec3 *travel) {
  // A stiff ridge, as each side's noise would otherwise take up a different part of the travel.
  const bore_vec3 lever = fit_lever(side, side->shift, 15 * variance);
  double sum = 0;
  for (size_t i = 0; i < side->count; i++) {
    travel[i] = bore_subtract(side->shift[i], bore_mat3_apply(side->chord[i], lever));
    sum += bore_dot(travel[i], travel[i]);
  }
  return sum;
}

// The axis times the sine of the angle, which has no choice of sign near half a turn.
static bore_vec3 axis_of(const bore_mat3 *chord) {
  const double(*m)[3] = chord->m;
  return bore_scale(0.5, (bore_vec3){m[2][1] - m[1][2], m[0][2] - m[2][0], m[1][0] - m[0][1]});
}

// Aligns the axes (Park and Martin, 1994) and the travel together, each weighed by its own noise.
// The travel fixes what the axes cannot when there is one axis, or none.
static void fit_mount(const motions *body, const motions *sensor, bool with_scale,
                      bore_mount_state *state) {
  const double variance = turn_variance(body, sensor);
  bore_vec3 body_travel[BORE_MOUNT_SAMPLE], sensor_travel[BORE_MOUNT_SAMPLE];
  const double body_sum = least_travel(body, variance, body_travel);
  const double sensor_sum = least_travel(sensor, variance, sensor_travel);
  state->scale = with_scale && body_sum > 0 && sensor_sum > 0 ? sqrt(body_sum / sensor_sum) : 1;

  bore_mat3 axes = {0}, travel = {0};
  double travel_variance = EXACT * EXACT;
  for (size_t i = 0; i < body->count; i++) {
    const bore_vec3 scaled = bore_scale(state->scale, sensor_travel[i]);
    const double difference = bore_norm(body_travel[i]) - bore_norm(scaled);
    travel_variance += difference * difference / (double)body->count;
    travel = bore_mat3_add(travel, 1, bore_mat3_outer(body_travel[i], scaled));
    axes = bore_mat3_add(axes, 1,
                         bore_mat3_outer(axis_of(&body->chord[i]), axis_of(&sensor->chord[i])));
  }
  const bore_mat3 rotation =
      bore_rotation_repair(bore_mat3_add(axes, variance / travel_variance, travel));

  bore_vec3 swings[BORE_MOUNT_SAMPLE];
  for (size_t i = 0; i < body->count; i++) {
    const bore_vec3 shift = bore_mat3_apply(rotation, bore_scale(state->scale, sensor->shift[i]));
    swings[i] = bore_subtract(shift, body->shift[i]);
  }
  state->body_from_sensor = (bore_pose){rotation, fit_lever(body, swings, variance)};
}

static bore_pose mean_target(const bore_loops *loops, const uint32_t *members, size_t count,
                             const bore_mount_state *state) {
  bore_pose sum = {0};
  for (size_t i = 0; i < count; i++) {
    const bore_loop *loop = &loops->at[members[i]];
    bore_pose sight = loop->sensor_from_target;
    sight.translation = bore_scale(state->scale, sight.translation);
    const bore_pose seen =
        bore_pose_compose(loop->world_from_body, bore_pose_compose(state->body_from_sensor, sight));
    sum.rotation = bore_mat3_add(sum.rotation, 1, seen.rotation);
    sum.translation = bore_add(sum.translation, seen.translation);
  }
  return (bore_pose){bore_rotation_repair(sum.rotation),
                     bore_scale(1 / (double)count, sum.translation)};
}

typedef struct {
  const bore_loops *loops;
  bool with_scale;
} search;

static bore_mount_state fit_members(const search *self, const uint32_t *members, size_t count) {
  motions body, sensor;
  gather(self->loops, members, count, &body, &sensor);
  bore_mount_state state = {0};
  fit_mount(&body, &sensor, self->with_scale, &state);
  state.world_from_target = self->loops->are_motions
                                ? state.body_from_sensor
                                : mean_target(self->loops, members, count, &state);
  return state;
}

// The rank lies far enough past the median that a fit to the fewest loops cannot reach it.
static bore_loop_miss typical_miss(const bore_loops *sample, const bore_mount_state *state) {
  double distances[BORE_MOUNT_SAMPLE], angles[BORE_MOUNT_SAMPLE];
  for (size_t i = 0; i < sample->count; i++) {
    const bore_loop_miss miss = bore_loop_miss_of(&sample->at[i], state);
    distances[i] = fmin(miss.distance_m, INFINITY);  // Never NaN.
    angles[i] = miss.angle_rad;
  }
  const size_t rank = (sample->count + BORE_MOUNT_FEWEST - 1) / 2;
  return (bore_loop_miss){bore_select_rank(distances, sample->count, rank) + EXACT,
                          bore_select_rank(angles, sample->count, rank) + EXACT};
}

static bore_mount_start start_from(const search *self, const uint32_t *members, size_t count) {
  const bore_mount_state state = fit_members(self, members, count);
  return (bore_mount_start){state, typical_miss(self->loops, &state)};
}

static bool solve(void *context, const uint32_t *sample, void *model) {
  *(bore_mount_start *)model = start_from(context, sample, BORE_MOUNT_FEWEST);
  return true;
}

// The least median (Rousseeuw, 1984) needs no threshold. It vouches for 60% of the loops.
static bore_ransac_score score(void *context, const void *model) {
  const search *self = context;
  const bore_loop_miss typical = ((const bore_mount_start *)model)->typical;
  return (bore_ransac_score){-typical.distance_m * typical.angle_rad, 3 * self->loops->count / 5};
}

static bore_ransac_score improve(void *context, void *model) {
  const search *self = context;
  bore_mount_start *start = model;
  uint32_t members[BORE_MOUNT_SAMPLE];
  size_t count = 0;
  for (uint32_t i = 0; i < self->loops->count; i++) {
    const bore_loop_miss miss = bore_loop_miss_of(&self->loops->at[i], &start->state);
    if (miss.distance_m > 4 * start->typical.distance_m) continue;
    if (miss.angle_rad <= 4 * start->typical.angle_rad) members[count++] = i;
  }
  if (count > BORE_MOUNT_FEWEST) {
    // A fit to the fewest loops can have the lower median by luck, and is still the worse start.
    const bore_mount_start refitted = start_from(self, members, count);
    if (score(context, &refitted).merit > 4 * score(context, start).merit) *start = refitted;
  }
  return score(context, start);
}

bore_mount_start bore_mount_find_start(const bore_loops *sample, bool with_scale) {
  enum { MOST_DRAWS = 32 };
  search self = {sample, with_scale};
  const bore_ransac_problem problem = {
      .count = sample->count,
      .sample_size = BORE_MOUNT_FEWEST,
      .model_bytes = sizeof(bore_mount_start),
      .max_draws = MOST_DRAWS,
      .max_models = MOST_DRAWS,
      .solve = solve,
      .score = score,
      .improve = improve,
      .context = &self,
  };
  const bore_pose identity = bore_pose_identity();
  bore_mount_start best = {{identity, identity, .scale = 1}, {INFINITY, M_PI}}, trial;
  bore_ransac(&problem, &best, &trial);
  return best;
}
