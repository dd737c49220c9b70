#include "calib/mount/job.h"

#include <boresight/offset.h>

#include "base/nanoseconds.h"
#include "base/sizes.h"
#include "math/eigen.h"
#include "math/quantile.h"
#include "solve/uncertainty.h"

const char *bore_job_side_name(const bore_mount_job *job, int side) {
  static const char *const names[2][2] = {{"the hand", "the camera"}, {"A", "B"}};
  return names[job->kind == BORE_LOOP_MOTION][side];
}

const char *bore_job_option_name(const bore_mount_job *job, int side) {
  static const char *const names[2][2] = {{"hand", "camera"}, {"a", "b"}};
  return names[job->kind == BORE_LOOP_MOTION][side];
}

static bore_trajectory prepared(const bore_mount_poses *side, bore_arena *arena) {
  bore_trajectory trajectory = side->trajectory;
  if (trajectory.stamps_ns && !trajectory.max_gap_ns) {
    trajectory.max_gap_ns = bore_usual_gap_ns(trajectory.stamps_ns, trajectory.count);
  }
  if (!side->invert) return trajectory;
  bore_pose *inverses = BORE_NEW(arena, bore_pose, trajectory.count);
  for (size_t i = 0; inverses && i < trajectory.count; i++) {
    inverses[i] = bore_pose_inverse(trajectory.poses[i]);
  }
  trajectory.poses = inverses;
  return trajectory;
}

// Whether the turn to a pose mostly goes on to the next, as that of a body in full motion does.
static bool sweeps_through(const bore_pose *pose) {
  const double before = bore_chord_between(&pose[-1].rotation, &pose->rotation);
  const double after = bore_chord_between(&pose->rotation, &pose[1].rotation);
  return bore_chord_between(&pose[-1].rotation, &pose[1].rotation) > 0.85 * (before + after);
}

// Whether most steps are too long to interpolate across, as those of an arm that stops for each
// picture are. A brisk stream takes long steps too, but they are quick and follow on from each
// other. A pose's turn does not depend on which way round it is given.
static bool jumps(const bore_trajectory *side) {
  const double longest_rad = 0.15, longest_s = 0.9, quick_s = 0.25;
  const double step_s = 1e-9 * (double)bore_usual_interval_ns(side->stamps_ns, side->count);
  if (step_s > longest_s) return true;
  size_t long_steps = 0;
  for (size_t i = 1; i < side->count; i++) {
    const bore_pose *pose = side->poses + i;
    if (!(bore_chord_between(&pose[-1].rotation, &pose->rotation) > longest_rad)) continue;
    long_steps += !(step_s < quick_s && i + 1 < side->count && sweeps_through(pose));
  }
  return 2 * long_steps >= side->count;
}

// Motions stay short against the blocks of the covariance.
size_t bore_pairing_span(const bore_pairing *pairing, double duration_s) {
  const double rows_per_s = 10;  // For lists with no stamps.
  const bore_trajectory *lead = bore_pairing_lead(pairing);
  const double rows =
      pairing->by_time
          ? 1e9 * duration_s / (double)bore_usual_interval_ns(lead->stamps_ns, lead->count)
          : rows_per_s * duration_s;
  return (size_t)fmax(1, fmin(round(rows), (double)lead->count / 24));
}

// A hand with no positions is a gimbal, whose pitch axis is the one that stays level. Zero for any
// other hand.
static bore_vec3 pitch_axis_of(const bore_trajectory *hand) {
  bore_mat3 scatter = {0};
  for (size_t i = 0; i < hand->count; i++) {
    const bore_pose *pose = &hand->poses[i];
    if (!bore_pose_is_usable(pose)) continue;
    if (bore_norm(pose->translation) > 0) return (bore_vec3){0};
    const bore_vec3 up = bore_mat3_row(pose->rotation, 2);
    scatter = bore_mat3_add(scatter, 1, bore_mat3_outer(up, up));
  }
  return bore_positive_unit(bore_mat3_row(bore_mat3_eigen(scatter).vectors, 0));
}

bool bore_job_pairing(const bore_mount_job *job, const bore_mount_poses sides[2],
                      bore_pairing *pairing) {
  bore_arena *arena = job->work->arena;
  *pairing = (bore_pairing){.kind = job->kind, .first = prepared(&sides[0], arena)};
  pairing->second = prepared(&sides[1], arena);
  if (arena->exhausted || !pairing->first.poses || !pairing->second.poses) return false;
  if (job->kind != BORE_LOOP_MOTION) pairing->pitch_axis = pitch_axis_of(&pairing->first);
  const bool is_timed = pairing->first.stamps_ns && pairing->second.stamps_ns;
  pairing->by_time = is_timed && (!isnan(job->options->time_offset_s) ||
                                  !(jumps(&pairing->first) && jumps(&pairing->second)));
  pairing->span = bore_pairing_span(pairing, 1);  // Long against jitter, and short against drift.
  return true;
}

// Frames that lost the board would break the stream into pieces too short to match.
static bore_trajectory usable_part(const bore_trajectory *side, bore_arena *arena) {
  bore_pose *poses = BORE_NEW(arena, bore_pose, side->count);
  int64_t *stamps_ns = BORE_NEW(arena, int64_t, side->count);
  size_t count = 0;
  for (size_t i = 0; poses && stamps_ns && i < side->count; i++) {
    poses[count] = side->poses[i];
    stamps_ns[count] = side->stamps_ns[i];
    count += bore_pose_is_usable(&side->poses[i]);
  }
  return (bore_trajectory){poses, stamps_ns, count, side->max_gap_ns};
}

static bore_status search_offset(const bore_mount_job *job, const bore_pairing *pairing,
                                 bore_offset_result *found) {
  // The search takes each side as the poses of a moving body.
  const bore_mount_poses second = {usable_part(&pairing->second, job->work->arena),
                                   .invert = job->kind == BORE_LOOP_HAND};
  const bore_motion_stream streams[2] = {{.trajectory = pairing->first},
                                         {.trajectory = prepared(&second, job->work->arena)}};
  if (!bore_work_continues(job->work)) return BORE_NO_MEMORY;
  bore_offset_options options = {job->options->max_offset_s, job->work->compute};
  options.compute.workspace = NULL;  // This call is using it.
  const bore_status status = bore_sync_offset(&streams[0], &streams[1], &options, found);
  job->work->cancelled |= status == BORE_CANCELLED;
  job->work->arena->exhausted |= status == BORE_NO_MEMORY;
  return status;
}

// Whether one offset closes the loops so much better that the other cannot be right.
static bool rules_out(const bore_mount_trial *better, const bore_mount_trial *worse) {
  const double clear_share = 0.05;  // More than an offset that is a little off would leave.
  return 2 * bore_trial_misfit(better) < bore_trial_misfit(worse) &&
         worse->start.typical.distance_m > clear_share * worse->reach_m;
}

// How long both sides record at once; negative if they never do.
static double overlap_s(const bore_pairing *pairing) {
  const bore_trajectory *a = &pairing->first, *b = &pairing->second;
  const double start_s = bore_seconds_between(a->stamps_ns[0], b->stamps_ns[0]) + pairing->offset_s;
  const double a_s = bore_seconds_between(a->stamps_ns[0], a->stamps_ns[a->count - 1]);
  const double b_s = bore_seconds_between(b->stamps_ns[0], b->stamps_ns[b->count - 1]);
  return fmin(a_s, start_s + b_s) - fmax(0, start_s);
}

// Turns that repeat may still travel differently each time. Whether whole poses single out one of
// the offsets that lie whole periods from the pairing's, which then moves there. A short overlap
// fits too easily to win.
static bool tell_repeats_apart(const bore_mount_job *job, double period_s, bore_pairing *pairing) {
  enum { REACH = 20, COUNT = 2 * REACH + 1 };
  const double least_overlap_s = 3;  // Some mount fits any shorter one.
  bore_mount_trial trials[COUNT] = {0};
  int best = REACH;
  for (int i = 0; i < COUNT; i++) {
    const int k = (REACH + i) % COUNT;  // The pairing's own comes first.
    bore_pairing attempt = *pairing;
    attempt.offset_s += (k - REACH) * period_s;
    if (i > 0 && overlap_s(&attempt) < least_overlap_s) continue;
    if (k == 0 || k == COUNT - 1) return false;
    trials[k] = bore_job_try(job, &attempt, job->options->scale);
    const bool is_long = 2 * overlap_s(&attempt) > overlap_s(pairing);
    if (is_long && bore_trial_misfit(trials + k) < bore_trial_misfit(trials + best)) best = k;
  }
  for (int k = 0; k < COUNT; k++) {
    if (k != best && trials[k].count > 0 && !rules_out(trials + best, trials + k)) return false;
  }
  pairing->offset_s += (best - REACH) * period_s;
  return true;
}

bore_mount_timing bore_job_find_offset(const bore_mount_job *job, bore_pairing *pairing) {
  const double known_s = job->options->time_offset_s;
  pairing->offset_s = pairing->by_time && !isnan(known_s) ? known_s : 0;
  if (!pairing->by_time || !isnan(known_s)) return (bore_mount_timing){.is_found = true};

  bore_offset_result found = {.time_offset_s = NAN};
  const bool is_found = search_offset(job, pairing, &found) == BORE_OK;
  if (is_found) {
    pairing->offset_s = found.time_offset_s;
  } else if (fabs(found.time_offset_s) < 9e9) {
    bore_pairing attempt = *pairing;
    attempt.offset_s = found.time_offset_s;
    const double period_s = found.alternative_s - found.time_offset_s;
    if (isfinite(period_s) && tell_repeats_apart(job, period_s, &attempt)) {
      *pairing = attempt;
      return (bore_mount_timing){.doubt = found.reason};
    }
    const bore_mount_trial alike = bore_job_try(job, pairing, true);
    const bore_mount_trial apart = bore_job_try(job, &attempt, true);
    if (2 * bore_trial_misfit(&apart) < bore_trial_misfit(&alike)) *pairing = attempt;
  }
  return (bore_mount_timing){is_found, isfinite(found.alternative_s), found.reason};
}

static double misfit_of(bore_loop_miss miss) {
  const double least = 1e-5;  // In metres and radians. A smaller miss is no better evidence.
  return sqrt((miss.distance_m + least) * (miss.angle_rad + least));
}

bore_mount_trial bore_mount_try(const bore_loops *loops, size_t most, bool with_scale) {
  bore_loop room[BORE_MOUNT_SAMPLE];
  const bore_loops sample = bore_loops_sample(loops, most, room);
  bore_mount_trial trial = {
      .start.typical = {INFINITY, M_PI}, .count = sample.count, .are_motions = loops->are_motions};
  if (sample.count < BORE_MOUNT_FEWEST) return trial;
  trial.start = bore_mount_find_start(&sample, with_scale);
  double distances_m[BORE_MOUNT_SAMPLE];
  for (size_t i = 0; i < sample.count; i++) {
    distances_m[i] = bore_norm(sample.at[i].sensor_from_target.translation);
    const double misfit = misfit_of(bore_loop_miss_of(&sample.at[i], &trial.start.state));
    trial.worst_misfit = fmax(trial.worst_misfit, misfit);
  }
  trial.reach_m = trial.start.state.scale * bore_quantile(distances_m, sample.count, 0.5);
  return trial;
}

bore_mount_trial bore_job_try(const bore_mount_job *job, const bore_pairing *pairing,
                              bool with_scale) {
  bore_arena *arena = job->work->arena;
  const bore_arena_mark mark = arena->top;
  bore_loops loops;
  if (!bore_work_continues(job->work) ||
      !bore_pair_loops(pairing, BORE_MOUNT_SAMPLE, arena, &loops)) {
    loops = (bore_loops){0};
  }
  const bore_mount_trial trial = bore_mount_try(&loops, BORE_MOUNT_SAMPLE / 2, with_scale);
  bore_arena_rewind(arena, mark);
  return trial;
}

bool bore_trial_fits(const bore_mount_trial *trial) {
  const double most_rad = 0.1, always_m = 0.02;
  const double most_m = fmax((trial->are_motions ? 0.3 : 0.1) * trial->reach_m, always_m);
  return trial->start.typical.angle_rad < most_rad && trial->start.typical.distance_m < most_m;
}

double bore_trial_misfit(const bore_mount_trial *trial) {
  return misfit_of(trial->start.typical);
}
