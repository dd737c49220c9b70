// Poses against a gyro: both turn alike from each pose back to an earlier one.
#include "base/nanoseconds.h"
#include "calib/check/monitor.h"
#include "math/turn.h"

// The spacings make each history span four seconds or more, at any rate.
enum { GYRO_STATES = 2048, POSES = 1024, GYRO_ERRORS = BORE_ROW_TERMS - BORE_PAIR_TERMS };
static const double GYRO_SPACING_S = 0.002, POSE_SPACING_S = 0.007;
static const double SHORTEST_SPAN_S = 0.4, LONGEST_SPAN_S = 1.5, RATE_REACH_S = 0.01;
static const double FASTEST_RAD_S = 100;
static const bore_row_model MODEL = {BORE_ROW_TERMS, .least_noise = 1e-5, .most_noise = 0.03};

// The integral of the readings from the history's start, with its derivatives by the gyro's bias
// and by the symmetric errors of its axes. The other errors of the axes are a turn of the mount.
typedef struct {
  int64_t stamp_ns;
  bore_vec3 rate_rad_s;
  bore_mat3 start_from_gyro;
  bore_vec3 by_error[GYRO_ERRORS];  // Along the start's axes.
} gyro_state;

// Both are rings. Entries from `first` to before `end` follow each other unbroken.
struct bore_gyro_history {
  gyro_state states[GYRO_STATES], latest;
  size_t first, end;
};

struct bore_pose_history {
  int64_t stamps_ns[POSES];
  bore_mat3 world_from_sensor[POSES];
  size_t first, end;
};

static gyro_state advanced(gyro_state state, int64_t stamp_ns, bore_vec3 rate_rad_s) {
  const double step_s = bore_seconds_between(state.stamp_ns, stamp_ns);
  const bore_vec3 v = bore_scale(step_s / 2, bore_add(state.rate_rad_s, rate_rad_s));
  const bore_vec3 errors[GYRO_ERRORS] = {{step_s, 0, 0}, {0, step_s, 0}, {0, 0, step_s},
                                         {v.x, 0, 0},    {0, v.y, 0},    {0, 0, v.z},
                                         {v.y, v.x, 0},  {v.z, 0, v.x},  {0, v.z, v.y}};
  for (int k = 0; k < GYRO_ERRORS; k++) {
    state.by_error[k] =
        bore_add(state.by_error[k], bore_mat3_apply(state.start_from_gyro, errors[k]));
  }
  state.start_from_gyro = bore_mat3_multiply(state.start_from_gyro, bore_turn_of(v).rotation);
  state.stamp_ns = stamp_ns;
  state.rate_rad_s = rate_rad_s;
  return state;
}

static const gyro_state *entry(const struct bore_gyro_history *gyro, size_t index) {
  return &gyro->states[index % GYRO_STATES];
}

// The stamp lies within the history.
static gyro_state state_at(const struct bore_gyro_history *gyro, int64_t stamp_ns) {
  size_t low = gyro->first, high = gyro->end - 1;
  while (high - low > 1) {
    const size_t middle = low + (high - low) / 2;
    *(entry(gyro, middle)->stamp_ns <= stamp_ns ? &low : &high) = middle;
  }
  const gyro_state *before = entry(gyro, low), *after = entry(gyro, high);
  const double share = bore_ns_between(before->stamp_ns, stamp_ns) /
                       bore_ns_between(before->stamp_ns, after->stamp_ns);
  const bore_vec3 growth = bore_subtract(after->rate_rad_s, before->rate_rad_s);
  return advanced(*before, stamp_ns, bore_add(before->rate_rad_s, bore_scale(share, growth)));
}

// Averaged, since a reading's noise would pass for motion that shows a delay.
static bore_vec3 rate_at(const struct bore_gyro_history *gyro, int64_t stamp_ns) {
  const gyro_state before = state_at(gyro, bore_stamp_after(stamp_ns, -RATE_REACH_S));
  const gyro_state after = state_at(gyro, bore_stamp_after(stamp_ns, RATE_REACH_S));
  return bore_scale(0.5 / RATE_REACH_S,
                    bore_turn_between(before.start_from_gyro, after.start_from_gyro));
}

static void set_column(bore_residual_row rows[3], size_t term, bore_vec3 column) {
  rows[0].by[term] = column.x;
  rows[1].by[term] = column.y;
  rows[2].by[term] = column.z;
}

// The stamps are the gyro's, and `seen` is how the poses turned between them, along its axes.
static void compare(bore_sensor_pair *pair, const struct bore_gyro_history *gyro, int64_t from_ns,
                    int64_t to_ns, bore_mat3 seen) {
  const gyro_state from = state_at(gyro, from_ns), to = state_at(gyro, to_ns);
  const bore_mat3 from_start = bore_mat3_transpose(from.start_from_gyro);
  const bore_mat3 felt = bore_mat3_multiply(from_start, to.start_from_gyro);
  const bore_vec3 excess =
      bore_rotation_to_vector(bore_mat3_multiply(felt, bore_mat3_transpose(seen)));
  bore_residual_row rows[3] = {{.value = excess.x}, {.value = excess.y}, {.value = excess.z}};

  const bore_mat3 by_turn = bore_mat3_add(bore_mat3_identity(), -1, felt);
  for (int k = 0; k < 3; k++) set_column(rows, BORE_TERM_TURN + k, bore_mat3_column(by_turn, k));
  set_column(rows, BORE_TERM_DELAY,
             bore_subtract(rate_at(gyro, from_ns), bore_mat3_apply(felt, rate_at(gyro, to_ns))));
  for (int k = 0; k < GYRO_ERRORS; k++) {
    set_column(rows, BORE_TERM_GYRO_BIAS + k,
               bore_mat3_apply(from_start, bore_subtract(to.by_error[k], from.by_error[k])));
  }
  for (int k = 0; k < 3; k++) bore_pair_window_add(&pair->window, rows + k);
}

// Uses the poses that the gyro has reached.
static void catch_up(bore_sensor_pair *pair, const struct bore_gyro_history *gyro,
                     const struct bore_pose_history *poses) {
  const int64_t oldest_ns = bore_stamp_after(entry(gyro, gyro->first)->stamp_ns, RATE_REACH_S);
  const int64_t newest_ns = bore_stamp_after(entry(gyro, gyro->end - 1)->stamp_ns, -RATE_REACH_S);
  const bore_mat3 a_from_b = pair->a_from_b.rotation;
  if (pair->poses_used < poses->first) pair->poses_used = poses->first;
  for (; pair->poses_used < poses->end; pair->poses_used++) {
    const size_t to = pair->poses_used % POSES;
    const int64_t to_ns = bore_stamp_after(poses->stamps_ns[to], pair->offset_s);
    if (to_ns > newest_ns) return;
    size_t from = to;
    double span_s = 0;
    for (size_t i = pair->poses_used; i > poses->first && span_s < SHORTEST_SPAN_S; i--) {
      from = (i - 1) % POSES;
      span_s = bore_seconds_between(poses->stamps_ns[from], poses->stamps_ns[to]);
    }
    const int64_t from_ns = bore_stamp_after(poses->stamps_ns[from], pair->offset_s);
    if (span_s < SHORTEST_SPAN_S || span_s > LONGEST_SPAN_S || from_ns < oldest_ns) continue;
    const bore_mat3 turned = bore_mat3_multiply(bore_mat3_transpose(poses->world_from_sensor[from]),
                                                poses->world_from_sensor[to]);
    compare(
        pair, gyro, from_ns, to_ns,
        bore_mat3_multiply(bore_mat3_multiply(a_from_b, turned), bore_mat3_transpose(a_from_b)));
  }
}

void bore_monitor_add_gyro(bore_monitor *monitor, const bore_check_sample *sample) {
  if (!(bore_norm(sample->gyro_rad_s) < FASTEST_RAD_S)) {
    monitor->checks[sample->sensor].invalid++;
    return;
  }
  bore_sensor_feed *feed = &monitor->feeds[sample->sensor];
  if (!feed->gyro) feed->gyro = BORE_NEW_ZEROS(&monitor->arena, struct bore_gyro_history, 1);
  struct bore_gyro_history *gyro = feed->gyro;
  if (!gyro) return;
  double numbers[3];
  bore_vec3_to(sample->gyro_rad_s, numbers);
  const bore_sample_verdict verdict = bore_monitor_screen(monitor, sample, numbers, 3);
  if (verdict == BORE_SAMPLE_UNUSABLE) return;
  if (verdict == BORE_SAMPLE_RESUMES) {
    gyro->first = gyro->end;
    gyro->latest =
        (gyro_state){.stamp_ns = sample->stamp_ns, .start_from_gyro = bore_mat3_identity()};
  }
  gyro->latest = advanced(gyro->latest, sample->stamp_ns, sample->gyro_rad_s);
  if (gyro->end > gyro->first &&
      bore_seconds_between(entry(gyro, gyro->end - 1)->stamp_ns, sample->stamp_ns) < GYRO_SPACING_S)
    return;
  gyro->states[gyro->end++ % GYRO_STATES] = gyro->latest;
  if (gyro->end - gyro->first > GYRO_STATES) gyro->first++;
}

static bool is_rotation(bore_mat3 matrix) {
  return fabs(bore_mat3_determinant(matrix) - 1) < 1e-3 &&
         fabs(bore_mat3_dot(matrix, matrix) - 3) < 1e-3;
}

void bore_monitor_add_pose(bore_monitor *monitor, const bore_check_sample *sample) {
  if (!is_rotation(sample->world_from_sensor)) {
    monitor->checks[sample->sensor].invalid++;
    return;
  }
  bore_sensor_feed *feed = &monitor->feeds[sample->sensor];
  if (!feed->poses) feed->poses = BORE_NEW_ZEROS(&monitor->arena, struct bore_pose_history, 1);
  struct bore_pose_history *poses = feed->poses;
  if (!poses) return;
  const bore_sample_verdict verdict =
      bore_monitor_screen(monitor, sample, (const double *)sample->world_from_sensor.m, 9);
  if (verdict == BORE_SAMPLE_UNUSABLE) return;
  if (verdict == BORE_SAMPLE_RESUMES) poses->first = poses->end;
  if (poses->end > poses->first && bore_seconds_between(poses->stamps_ns[(poses->end - 1) % POSES],
                                                        sample->stamp_ns) < POSE_SPACING_S)
    return;
  poses->stamps_ns[poses->end % POSES] = sample->stamp_ns;
  poses->world_from_sensor[poses->end++ % POSES] = sample->world_from_sensor;
  if (poses->end - poses->first > POSES) poses->first++;

  for (size_t a = 0; a < monitor->rig.count; a++) {
    const struct bore_gyro_history *gyro = monitor->feeds[a].gyro;
    if (!gyro || gyro->end == gyro->first || a == sample->sensor) continue;
    bore_sensor_pair *pair = bore_monitor_pair(monitor, sample->kind, a, sample->sensor, &MODEL);
    if (pair && pair->is_joined) catch_up(pair, gyro, poses);
  }
}
