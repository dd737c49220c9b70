#include "fuse/run.h"

#include <stdlib.h>

#include "base/nanoseconds.h"
#include "base/status.h"
#include "frames/stamps.h"
#include "imu/readings.h"
#include "math/quantile.h"

enum { MOST_PASSES = 4 };
static const double MOST_TURN_RAD = 0.25;  // The filter follows a turned mount only to first order.

size_t bore_run_first_arrival(const bore_fuse_run *run, int64_t stamp_ns) {
  size_t low = 0, high = run->count;
  while (low < high) {
    const size_t middle = low + (high - low) / 2;
    if (run->arrivals[middle].stamp_ns < stamp_ns) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low;
}

size_t bore_run_sample_after(const bore_fuse_run *run, size_t from, double seconds) {
  const bore_imu_samples *imu = run->imu;
  return bore_stamps_up_to(imu->stamps_ns, imu->count,
                           bore_stamp_after(imu->stamps_ns[from], seconds));
}

// Past this sigma, no Gaussian describes the heading and the positions that follow from it. What
// beacons' biases might add does not count: it is a wide guess until the robot has set off.
static bool has_lost_heading(const bore_filter *filter, const bore_fused_state *state) {
  enum { HEADING = BORE_ERROR_ROTATION + 2 };
  const double lost_rad = 0.7;
  const double variance = filter->lasting.has_beacons ? filter->errors.covariance[HEADING][HEADING]
                                                      : state->covariance.m[HEADING][HEADING];
  return variance > lost_rad * lost_rad;
}

// Plays some samples and the observations among them. With `states`, it returns how many it wrote.
// Without, it plays for a tape.
static size_t play(bore_fuse_run *run, bore_fusion *fusion, size_t from, size_t to,
                   bore_fused_state *states) {
  const bore_imu_samples *imu = run->imu;
  size_t next = bore_run_first_arrival(run, imu->stamps_ns[from]), rows = 0;
  bore_observation sample = {.kind = BORE_OBSERVED_IMU};
  for (size_t i = from; i < to && run->status == BORE_OK; i++) {
    if (i % 1024 == 0 && !bore_work_continues(run->work)) run->status = BORE_CANCELLED;
    sample.stamp_ns = imu->stamps_ns[i];
    for (; run->status == BORE_OK && next < run->count &&
           run->arrivals[next].stamp_ns <= sample.stamp_ns;
         next++) {
      if (states || run->arrivals[next].is_taped)
        run->status = bore_fusion_add(fusion, run->arrivals[next].seen, run->reason);
    }
    bore_vec3_to(imu->gyro_rad_s[i], sample.value);
    bore_vec3_to(imu->accel_m_s2[i], sample.value + 3);
    if (run->status == BORE_OK) run->status = bore_fusion_add(fusion, &sample, run->reason);
    if (!states || !bore_fusion_state(fusion, states + rows)) continue;
    if (!run->first_lost && has_lost_heading(bore_fusion_filter(fusion), states + rows))
      run->first_lost = states + rows;
    rows += rows == 0 || states[rows].stamp_ns > states[rows - 1].stamp_ns;
  }
  return rows;
}

static bore_fusion *create(bore_fuse_run *run) {
  bore_fusion *fusion = NULL;
  if (run->status == BORE_OK) run->status = bore_fusion_create(&run->options, &fusion, run->reason);
  if (!fusion) return NULL;
  bore_fusion_expect_order(fusion);
  bore_timeline *timeline = (bore_timeline *)bore_fusion_timeline(fusion);
  for (size_t i = 0; i < run->roster->stream_count; i++)
    timeline->streams[timeline->stream_count++] = run->roster->streams[i];
  return fusion;
}

void bore_run_record(bore_fuse_run *run, size_t from, size_t to, bore_tape *tape) {
  const bore_imu_samples *imu = run->imu;
  const int64_t from_ns = imu->stamps_ns[from], to_ns = imu->stamps_ns[to - 1];
  const size_t count = bore_run_first_arrival(run, bore_stamp_after(to_ns, 1e-9)) -
                       bore_run_first_arrival(run, from_ns);
  const double motions = bore_seconds_between(from_ns, to_ns) / BORE_LONGEST_MOTION_S;
  const size_t most_legs = count + (size_t)fmin(motions + 2, (double)(to - from));
  *tape = (bore_tape){.first_sample = bore_imu_reading_at(imu, from),
                      .streams = run->roster->streams,
                      .legs = BORE_NEW(run->work->arena, bore_tape_leg, most_legs),
                      .entries = BORE_NEW(run->work->arena, bore_entry, count + 1)};
  if (run->work->arena->exhausted) run->status = BORE_NO_MEMORY;
  bore_fusion *fusion = create(run);
  if (!fusion) return;
  bore_fusion_record(fusion, tape);
  play(run, fusion, from, to, NULL);
  bore_fusion_destroy(fusion);
}

bore_trial bore_run_try(bore_fuse_run *run, const bore_tape *tape, bore_filter_setup setup) {
  if (run->status == BORE_OK && !bore_work_continues(run->work)) run->status = BORE_CANCELLED;
  if (run->status != BORE_OK) return (bore_trial){.cost = INFINITY};
  setup.is_trial = true;
  setup.noise = run->options.noise;
  setup.has_start = run->options.start != NULL;
  if (setup.has_start) setup.start = *run->options.start;
  return bore_tape_play(tape, &setup);
}

static int by_stamp(const void *first, const void *second) {
  const bore_arrival *a = first, *b = second;
  if (a->stamp_ns != b->stamp_ns) return a->stamp_ns < b->stamp_ns ? -1 : 1;
  return (a->seen > b->seen) - (a->seen < b->seen);
}

// Puts the observations in order. Those beyond the IMU's samples are only counted, in the roster.
static void line_up(bore_fuse_run *run, const bore_observation *observations, size_t count) {
  const bore_imu_samples *imu = run->imu;
  for (const bore_observation *seen = observations; seen < observations + count; seen++) {
    size_t index;
    run->status = bore_timeline_stream(run->roster, seen, &index, run->reason);
    if (run->status != BORE_OK) return;
    bore_stream *stream = &run->roster->streams[index];
    if (seen->kind == BORE_OBSERVED_POSE && !stream->placement.is_timed)
      stream->offset_s = run->pose_offset_s;
    const int64_t stamp_ns = bore_stamp_after(seen->stamp_ns, stream->offset_s);
    if (stamp_ns < imu->stamps_ns[0] || stamp_ns > imu->stamps_ns[imu->count - 1]) {
      stream->health.received++;
      stream->health.mistimed++;
      continue;
    }
    run->arrivals[run->count++] = (bore_arrival){stamp_ns, seen, .stream = index};
    run->has_unknown[BORE_OBSERVED_POSE][BORE_WANDER_PART] |= seen->kind == BORE_OBSERVED_POSE;
    run->has_fixes |= bore_kind_is_fix(seen->kind);
    const bore_kind_facts *kind = &bore_kinds[seen->kind];
    for (size_t i = 0; kind->linearize && i < kind->rows; i++) {
      run->has_unknown[seen->kind][kind->parts[i]] |=
          seen->covariance.m[i][i] == 0 && !isnan(seen->value[i]);
    }
  }
  qsort(run->arrivals, run->count, sizeof *run->arrivals, by_stamp);
}

// The median leaves out the start, when the velocity is not known yet.
static double usual_sigma(const bore_fused_state *states, size_t rows, size_t first) {
  enum { LOOKS = 251 };
  double variances[LOOKS] = {0};
  for (size_t look = 0; look < LOOKS; look++) {
    const bore_mat6 *covariance = &states[look * rows / LOOKS].covariance;
    for (size_t i = first; i < first + 3; i++) variances[look] += covariance->m[i][i] / 3;
  }
  return sqrt(bore_quantile(variances, LOOKS, 0.5));
}

static void sum_up(const bore_fused_state *states, bore_fuse_result *result) {
  if (result->rows == 0) return;
  result->last = states[result->rows - 1];
  result->duration_s = bore_seconds_between(states->stamp_ns, result->last.stamp_ns);
  result->position_sigma_m = usual_sigma(states, result->rows, BORE_ERROR_POSITION);
  result->rotation_sigma_rad = usual_sigma(states, result->rows, BORE_ERROR_ROTATION);
}

#define REMEDY                                                                                    \
  "; check the units, that poses are not inverted, and the mount and the clock, which calibrate " \
  "imu finds"

static bore_status judge_stream(const bore_stream_health *stream, bore_fuse_result *result) {
  const bore_kind_facts *kind = &bore_kinds[stream->kind];
  if (stream->mistimed == stream->received) {
    return bore_fail(
        &result->reason, BORE_INCONSISTENT,
        "no %s from '%s' lies within the IMU's samples; check the stamps' unit and clock",
        kind->name, stream->sensor);
  }
  for (size_t i = 0; i < BORE_NOISE_PARTS; i++) {
    if (!kind->sigmas[i].unit || result->noise.sigma[stream->kind][i] <= kind->sigmas[i].most)
      continue;
    return bore_fail(&result->reason, BORE_INCONSISTENT,
                     "each %s from '%s' scatters by %.2g %s about the IMU's motion" REMEDY,
                     kind->name, stream->sensor, result->noise.sigma[stream->kind][i],
                     kind->sigmas[i].unit);
  }
  if (stream->mount_error_rad > MOST_TURN_RAD) {
    return bore_fail(&result->reason, BORE_INCONSISTENT,
                     "'%s' seems to be turned by %.0f degrees or more from where the rig has it; "
                     "correct its mount, which calibrate imu finds for poses and cameras",
                     stream->sensor, stream->mount_error_rad * 180 / M_PI);
  }
  if (stream->rejected > stream->used) {
    return bore_fail(&result->reason, BORE_INCONSISTENT,
                     "the %s from '%s' disagrees with the rest %zu times in %zu" REMEDY, kind->name,
                     stream->sensor, stream->rejected, stream->received);
  }
  return BORE_OK;
}

// The density of white noise that would differ from sample to sample as much as these readings do.
static double shaking_of(const bore_imu_samples *imu, const bore_vec3 *readings) {
  double sum = 0;
  for (size_t i = 1; i < imu->count; i++) sum += bore_distance(readings[i], readings[i - 1]);
  const double interval_s = 1e-9 * (double)bore_usual_interval_ns(imu->stamps_ns, imu->count);
  return sum / (2.26 * (double)imu->count) * sqrt(interval_s);
}

// The filter's own sigma cannot say that the heading was found, as it also shrinks by the noise at
// rest.
static bore_status judge_heading(const bore_fuse_run *run, const bore_fused_state *states,
                                 bore_fuse_result *result) {
  if (run->has_fixes) return BORE_OK;
  if (run->first_lost) {
    return bore_fail(&result->reason, BORE_UNDERDETERMINED,
                     "the heading is lost after %.0f s, as nothing holds the gyro's drift; add "
                     "the odometry's wz, poses or landmarks, or fuse a shorter part",
                     bore_seconds_between(states->stamp_ns, run->first_lost->stamp_ns));
  }
  if (!run->lacks_heading) return BORE_OK;
  return bore_fail(&result->reason, BORE_UNDERDETERMINED,
                   "the robot moves too little for ranges to show its heading; record some metres "
                   "of travel, range more often, or add poses or landmarks");
}

// An accelerometer errs by a few percent. A sensor that swings about a wrong place adds to that.
static bore_status judge_scale(const bore_fuse_run *run, bore_fuse_result *result) {
  const double usual = 0.06, per_metre = 2;
  double shift_m = 0;
  for (size_t i = 0; i < result->stream_count; i++)
    shift_m = fmax(shift_m, result->streams[i].mount_error_m);
  if (!(fabs(run->accel_excess) > usual + per_metre * shift_m + 4 * run->accel_excess_sigma))
    return BORE_OK;
  return bore_fail(&result->reason, BORE_INCONSISTENT,
                   "the other sensors move %.2f times as far as the IMU feels; check their unit of "
                   "length, or the scale of their map, which calibrate imu finds",
                   1 - run->accel_excess);
}

static bore_status judge(const bore_fuse_run *run, bore_fuse_result *result) {
  const bore_imu_samples *imu = run->imu;
  size_t used = 0;
  for (const bore_stream_health *stream = result->streams;
       stream < result->streams + result->stream_count; stream++) {
    if (judge_stream(stream, result) != BORE_OK) return BORE_INCONSISTENT;
    if (stream->kind != BORE_OBSERVED_IMU) used += stream->used;
  }
  if (result->rows == 0 || used < 4) {
    return bore_fail(&result->reason, BORE_UNDERDETERMINED,
                     "only %zu observations could be used; give more, and for a start a pose or "
                     "four well spread landmarks in one frame",
                     used);
  }
  const bore_imu_noise noise = result->noise.imu;
  if (noise.gyroscope_noise_density > 0.04 + shaking_of(imu, imu->gyro_rad_s) ||
      noise.accelerometer_noise_density > 0.2 + shaking_of(imu, imu->accel_m_s2) ||
      (double)result->last.restarts > 2 + result->duration_s / 5) {
    return bore_fail(&result->reason, BORE_INCONSISTENT,
                     "the IMU does not move as the other sensors do" REMEDY);
  }
  if (judge_scale(run, result) != BORE_OK) return BORE_INCONSISTENT;
  const double gravity = bore_norm(result->last.gravity_m_s2);
  if (fabs(gravity / BORE_STANDARD_GRAVITY_M_S2 - 1) > 0.15) {
    return bore_fail(&result->reason, BORE_INCONSISTENT, "gravity comes out as %.3g m/s^2" REMEDY,
                     gravity);
  }
  return BORE_OK;
}

static void filter_all(bore_fuse_run *run, bore_fused_state *states, bore_fuse_result *result) {
  bore_fusion *fusion = create(run);
  if (!fusion) return;
  result->rows = play(run, fusion, 0, run->imu->count, states);
  result->stream_count = bore_fusion_health(fusion, result->streams);
  result->noise = run->options.noise;
  run->accel_excess = bore_accel_excess_of(bore_fusion_filter(fusion), &run->accel_excess_sigma);
  bore_fusion_destroy(fusion);
  for (size_t i = 0; i < result->rows; i++) states[i].time_offset_s += run->pose_offset_s;
  sum_up(states, result);
}

static void take_pass(bore_fuse_run *run, const bore_fuse_options *given,
                      const bore_observation *observations, size_t count, bore_fused_state *states,
                      bore_fuse_result *result) {
  run->count = 0;
  run->first_lost = NULL;
  run->options = given->filter;
  // Nothing comes late, so a short timeline will do, and it stays in the cache.
  run->options.timeline.capacity = 512;
  run->options.noise = bore_noise_or_usual(&given->filter);
  run->status = bore_timeline_create(&run->options.timeline, &run->roster, run->reason);
  if (!run->roster) return;
  line_up(run, observations, count);
  if (run->status == BORE_OK) {
    if (!run->options.start && !run->has_fixes) run->options.start = &run->start;
    bore_run_screen_first_values(run);
    bore_run_choose_taped(run);
    bore_run_find_start(run, 0);
    if (!given->keeps_noise) bore_run_learn(run, bore_given_imu_noise(&given->filter));
    filter_all(run, states, result);
  }
  bore_timeline_destroy(run->roster);
}

// The filter follows the poses' offset only to first order, so a large one goes into their stamps.
static bool needs_retiming(const bore_fuse_run *run, const bore_fuse_result *result) {
  return run->status == BORE_OK && fabs(result->last.time_offset_s - run->pose_offset_s) > 0.02;
}

bore_status bore_fuse(const bore_imu_samples *imu, const bore_observation *observations,
                      size_t count, const bore_fuse_options *options, bore_fused_state *states,
                      bore_fuse_result *result) {
  const bore_fuse_options given = options ? *options : (bore_fuse_options){0};
  *result = (bore_fuse_result){0};
  bore_reason *reason = &result->reason;
  if (count == 0) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "an IMU alone drifts; add poses, odometry, ranges or landmarks");
  }
  bore_work work;
  bore_status status = bore_imu_check(imu, reason);
  if (status == BORE_OK) status = bore_work_begin(&work, &given.compute, reason);
  if (status != BORE_OK) return status;
  bore_fuse_run run = {imu, .arrivals = BORE_NEW(work.arena, bore_arrival, count), .work = &work,
                       .reason = reason};
  if (!run.arrivals) return bore_work_end(&work, BORE_NO_MEMORY, reason);
  for (size_t pass = 1;; pass++) {
    take_pass(&run, &given, observations, count, states, result);
    if (given.keeps_noise || pass == MOST_PASSES || !needs_retiming(&run, result)) break;
    run.pose_offset_s = result->last.time_offset_s;
  }
  if (run.status == BORE_OK) run.status = judge(&run, result);
  if (!given.keeps_noise && needs_retiming(&run, result)) {
    run.status = bore_fail(reason, BORE_INCONSISTENT,
                           "the poses' clock lies too far from the IMU's, by %.2g s or more; "
                           "calibrate imu finds it",
                           fabs(result->last.time_offset_s));
  }
  if (run.status == BORE_OK) run.status = judge_heading(&run, states, result);
  return bore_work_end(&work, run.status, reason);
}
