#include "calib/mount/pairing.h"

#include "base/nanoseconds.h"
#include "base/sizes.h"
#include "calib/mount/start.h"
#include "frames/stamps.h"
#include "math/quantile.h"

// Both sides at one time. Around it lie the interpolated side's poses at a smaller and a larger
// time offset, which give its rate.
typedef struct {
  bore_pose first, second;
  bore_pose around[2];
  bool has_rate;
  double chord_s2;
  size_t row;
} instant;

typedef struct {
  const bore_pairing *pairing;
  const bore_trajectory *lead, *other;
  bool first_leads;
  int64_t shift_ns;  // From the lead's clock to the other's.
  int64_t reach_ns;  // To the poses around an instant.
} pairer;

static int64_t interval_of(const bore_trajectory *side) {
  return bore_usual_interval_ns(side->stamps_ns, side->count);
}

const bore_trajectory *bore_pairing_lead(const bore_pairing *pairing) {
  // At about equal rates the second leads, so that jitter does not decide.
  const bool first_is_sparser = pairing->by_time && (double)interval_of(&pairing->first) >
                                                        1.2 * (double)interval_of(&pairing->second);
  return first_is_sparser ? &pairing->first : &pairing->second;
}

static bool pose_at(const bore_trajectory *side, int64_t stamp_ns, int64_t shift_ns,
                    bore_pose *pose) {
  int64_t shifted_ns;
  return !__builtin_add_overflow(stamp_ns, shift_ns, &shifted_ns) &&
         bore_trajectory_at(side, shifted_ns, pose, NULL) == BORE_OK && bore_pose_is_usable(pose);
}

// A straight step strays from a path of unit acceleration by this much. The side covers the stamp.
static double chord_s2_at(const bore_trajectory *side, int64_t stamp_ns) {
  const size_t next = bore_stamps_up_to(side->stamps_ns, side->count, stamp_ns);
  if (next == side->count) return 0;
  return bore_seconds_between(side->stamps_ns[next - 1], stamp_ns) *
         bore_seconds_between(stamp_ns, side->stamps_ns[next]) / 2;
}

static bool instant_at(const pairer *self, size_t row, instant *now) {
  bore_pose *led = self->first_leads ? &now->first : &now->second;
  bore_pose *followed = self->first_leads ? &now->second : &now->first;
  *led = self->lead->poses[row];
  now->row = row;
  now->has_rate = false;
  now->chord_s2 = 0;
  if (!bore_pose_is_usable(led)) return false;
  if (!self->pairing->by_time) {
    *followed = self->other->poses[row];
    return bore_pose_is_usable(followed);
  }
  const int64_t stamp_ns = self->lead->stamps_ns[row];
  const int64_t reach_ns = self->first_leads ? -self->reach_ns : self->reach_ns;
  if (!pose_at(self->other, stamp_ns, self->shift_ns, followed)) return false;
  bore_stream_bend(self->other, stamp_ns + self->shift_ns, followed);
  now->chord_s2 = chord_s2_at(self->other, stamp_ns + self->shift_ns);
  now->has_rate = pose_at(self->other, stamp_ns, self->shift_ns - reach_ns, &now->around[0]) &&
                  pose_at(self->other, stamp_ns, self->shift_ns + reach_ns, &now->around[1]);
  return true;
}

static bore_loop loop_of(bore_loop_kind kind, bore_pose first, bore_pose second) {
  return (bore_loop){
      .world_from_body = kind == BORE_LOOP_FIXED ? bore_pose_inverse(first) : first,
      .sensor_from_target = kind == BORE_LOOP_MOTION ? bore_pose_inverse(second) : second,
  };
}

static bore_pose motion_between(bore_pose from, bore_pose to) {
  return bore_pose_compose(bore_pose_inverse(from), to);
}

// A loop of poses has no `end`.
static bore_loop loop_between(bore_loop_kind kind, const instant *start, const instant *end) {
  if (!end) return loop_of(kind, start->first, start->second);
  return loop_of(kind, motion_between(start->first, end->first),
                 motion_between(start->second, end->second));
}

bore_loop bore_loop_at_rows(const bore_pairing *pairing, size_t first, size_t second, size_t span) {
  const bore_pose *firsts = pairing->first.poses + first, *seconds = pairing->second.poses + second;
  const instant start = {.first = firsts[0], .second = seconds[0]};
  const instant end = {.first = firsts[span], .second = seconds[span]};
  return loop_between(pairing->kind, &start, span ? &end : NULL);
}

// The interpolated side, as the pose of the frame that its rate is measured in.
static bore_pose interpolated_side(const pairer *self, const instant *start, const instant *end,
                                   int which) {
  const bore_pose pose =
      end ? motion_between(start->around[which], end->around[which]) : start->around[which];
  const bore_loop loop = loop_of(self->pairing->kind, pose, pose);
  return self->first_leads ? bore_pose_inverse(loop.sensor_from_target) : loop.world_from_body;
}

// A gimbal yaws about the base's z, and the gap to its pitch axis lies across both.
static bore_vec3 by_axis_gap(const bore_pairing *pairing, const bore_mat3 *base_from_hand) {
  const bore_vec3 pitch_axis = bore_mat3_apply(*base_from_hand, pairing->pitch_axis);
  const bore_vec3 ahead = bore_cross(pitch_axis, (bore_vec3){0, 0, 1});
  if (pairing->kind == BORE_LOOP_HAND) return ahead;
  return bore_scale(-1, bore_mat3_apply(bore_mat3_transpose(*base_from_hand), ahead));
}

static bore_loop make_loop(const pairer *self, const instant *start, const instant *end) {
  bore_loop loop = loop_between(self->pairing->kind, start, end);
  loop.row = start->row;
  loop.chord_s2 = start->chord_s2 + (end ? end->chord_s2 : 0);
  loop.by_axis_gap = by_axis_gap(self->pairing, &start->first.rotation);
  if (!start->has_rate || (end && !end->has_rate)) return loop;
  const bore_pose now = self->first_leads ? start->second : start->first;
  loop.is_at_rest = !bore_poses_move(&start->around[0], &now, &start->around[1]);

  // A sensor that moves one way sees the target move the other.
  const double per_s = (self->first_leads ? -1 : 1) / (2e-9 * (double)self->reach_ns);
  const bore_pose change = motion_between(interpolated_side(self, start, end, 0),
                                          interpolated_side(self, start, end, 1));
  const bore_vec3 turn = bore_rotation_to_vector(change.rotation);
  const bore_vec3 midway =
      bore_subtract(change.translation, bore_scale(0.5, bore_cross(turn, change.translation)));
  loop.velocity_m_s = bore_scale(per_s, midway);
  loop.spin_rad_s = bore_scale(per_s, turn);
  return loop;
}

static bool has_moved(const bore_pose *from, const bore_pose *to) {
  const double least_m = 1e-3, least_rad = 2e-3;
  return bore_distance(from->translation, to->translation) > least_m ||
         bore_chord_between(&from->rotation, &to->rotation) > least_rad;
}

static void pair_poses(const pairer *self, size_t stride, bore_loops *loops) {
  bore_pose last = bore_pose_identity();
  for (size_t row = 0; row < self->lead->count; row += stride) {
    instant now;
    if (!instant_at(self, row, &now)) continue;
    if (loops->count > 0 && !has_moved(&last, &now.first)) continue;
    last = now.first;
    loops->at[loops->count++] = make_loop(self, &now, NULL);
  }
}

static bore_loop_miss size_of_motion(const bore_loop *loop) {
  const bore_mat3 identity = bore_mat3_identity();
  return (bore_loop_miss){bore_norm(loop->world_from_body.translation),
                          bore_chord_between(&loop->world_from_body.rotation, &identity)};
}

static void drop_still_motions(bore_loops *loops, double *room) {
  const double brisk_share = 0.9, still_share = 0.05;
  if (loops->count == 0) return;
  for (size_t i = 0; i < loops->count; i++) room[i] = size_of_motion(&loops->at[i]).distance_m;
  const double least_m = still_share * bore_quantile(room, loops->count, brisk_share);
  for (size_t i = 0; i < loops->count; i++) room[i] = size_of_motion(&loops->at[i]).angle_rad;
  const double least_rad = still_share * bore_quantile(room, loops->count, brisk_share);

  size_t kept = 0;
  for (size_t i = 0; i < loops->count; i++) {
    const bore_loop_miss size = size_of_motion(&loops->at[i]);
    if (size.distance_m > fmax(least_m, 1e-3) || size.angle_rad > fmax(least_rad, 2e-3)) {
      loops->at[kept++] = loops->at[i];
    }
  }
  loops->count = kept;
}

static void pair_motions(const pairer *self, size_t stride, bore_loops *loops) {
  const size_t span = self->pairing->span;
  loops->span = span / stride;
  for (size_t row = 0; row + span < self->lead->count; row += stride) {
    instant start, end;
    if (!instant_at(self, row, &start) || !instant_at(self, row + span, &end)) continue;
    loops->at[loops->count++] = make_loop(self, &start, &end);
  }
}

// Only the rows that the other side covers count, however long the lead runs on.
static size_t rows_in_common(const pairer *self) {
  if (!self->pairing->by_time) return self->lead->count;
  const double from_ns = (double)self->other->stamps_ns[0] - (double)self->shift_ns;
  const double to_ns =
      (double)self->other->stamps_ns[self->other->count - 1] - (double)self->shift_ns;
  size_t count = 0;
  for (size_t row = 0; row < self->lead->count; row++) {
    const double stamp_ns = (double)self->lead->stamps_ns[row];
    count += stamp_ns >= from_ns && stamp_ns <= to_ns;
  }
  return count;
}

static pairer pairer_of(const bore_pairing *pairing) {
  pairer self = {pairing, .lead = bore_pairing_lead(pairing)};
  self.first_leads = self.lead == &pairing->first;
  self.other = self.first_leads ? &pairing->second : &pairing->first;
  if (pairing->by_time) {
    self.reach_ns = bore_stream_reach_ns(self.other);
    self.shift_ns = llround(1e9 * (self.first_leads ? -pairing->offset_s : pairing->offset_s));
  }
  return self;
}

bore_loop_miss bore_usual_acceleration(const bore_pairing *pairing, const bore_loops *sample) {
  const pairer self = pairer_of(pairing);
  double bends_m[BORE_MOUNT_SAMPLE], bends_rad[BORE_MOUNT_SAMPLE];
  size_t count = 0;
  for (size_t i = 0; i < sample->count; i++) {
    instant now;
    if (!instant_at(&self, sample->at[i].row, &now) || !now.has_rate) continue;
    const bore_pose middle = self.first_leads ? now.second : now.first;
    const bore_pose straight = bore_pose_between(now.around[0], now.around[1], 0.5);
    bends_m[count] = bore_distance(middle.translation, straight.translation);
    bends_rad[count++] = bore_chord_between(&middle.rotation, &straight.rotation);
  }
  if (count == 0) return (bore_loop_miss){0};
  const double chord_s2 = pow(1e-9 * (double)self.reach_ns, 2) / 2;
  return (bore_loop_miss){bore_quantile(bends_m, count, 0.5) / chord_s2,
                          bore_quantile(bends_rad, count, 0.5) / chord_s2};
}

bool bore_pair_loops(const bore_pairing *pairing, size_t most, bore_arena *arena,
                     bore_loops *loops) {
  const pairer self = pairer_of(pairing);
  const size_t stride = bore_max_size(rows_in_common(&self) / most, 1);
  const size_t room = bore_divide_up(self.lead->count, stride);
  *loops = (bore_loops){.at = BORE_NEW(arena, bore_loop, room),
                        .are_motions = pairing->kind == BORE_LOOP_MOTION,
                        .sensor_is_interpolated = self.first_leads,
                        .are_of_gimbal = bore_norm(pairing->pitch_axis) > 0};
  double *sizes = BORE_NEW(arena, double, room);
  if (arena->exhausted) return false;
  if (loops->are_motions) {
    pair_motions(&self, stride, loops);
    drop_still_motions(loops, sizes);
  } else {
    pair_poses(&self, stride, loops);
  }
  return true;
}
