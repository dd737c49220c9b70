#include "calib/mount/rivals.h"

#include "base/sizes.h"
#include "base/status.h"
#include "calib/mount/excerpt.h"
#include "frames/convention.h"

// Of a scale's logarithm. An arm that keeps its distance from the target shows the scale only
// roughly.
static const double UNIT_TOLERANCE = 0.25;

typedef enum { AS_GIVEN, TRANSPOSED, REREAD } reading;

typedef struct {
  bool inverts[2];
  reading readings[2];
  bore_pose_convention convention;  // Of the sides that are read again.
} rival;

typedef struct {
  const bore_mount_job *job;
  const bore_pairing *pairing;
  bool is_timed;
  rival best;
  bore_mount_trial best_trial;
  double best_misfit;
} contest;

// By how many times a rival's misfit must be less, when it is judged on this many loops.
static double decisive_gain(size_t count) {
  return count < 5 ? 30 : count < 8 ? 10 : 3;
}

// Poses that came without their numbers may still have been made from quaternions.
static bore_pose_convention convention_of(const bore_mount_poses *side) {
  const bool is_open = side->rows && side->convention.form != BORE_ROTATION_MATRIX;
  return is_open ? side->convention : (bore_pose_convention){.form = BORE_ROTATION_XYZW};
}

static bore_mat3 rotation_read_as(const bore_mount_poses *side, size_t index,
                                  bore_pose_convention convention) {
  bore_pose_row row;
  if (side->rows && side->convention.form != BORE_ROTATION_MATRIX) {
    row = side->rows[index];
  } else {
    const bore_quat quat = bore_rotation_to_quat(side->trajectory.poses[index].rotation);
    row = (bore_pose_row){.rotation = {quat.x, quat.y, quat.z, quat.w}};
  }
  bore_pose pose;
  if (bore_pose_from_row(&row, convention, &pose, NULL) != BORE_OK) return (bore_mat3){{{NAN}}};
  return pose.rotation;
}

static bore_mount_poses side_of(const contest *self, const rival *other, int which) {
  const bore_mount_poses *given = &self->job->sides[which];
  bore_mount_poses side = *given;
  side.invert ^= other->inverts[which];
  if (other->readings[which] == AS_GIVEN) return side;
  bore_pose *poses = BORE_NEW(self->job->work->arena, bore_pose, side.trajectory.count);
  for (size_t i = 0; poses && i < side.trajectory.count; i++) {
    poses[i] = given->trajectory.poses[i];
    poses[i].rotation = other->readings[which] == TRANSPOSED
                            ? bore_mat3_transpose(poses[i].rotation)
                            : rotation_read_as(given, i, other->convention);
  }
  side.trajectory.poses = poses;
  return side;
}

// The scale is free, as a wrong unit often comes with a wrong convention.
static bool try_rival(const contest *self, const rival *other, bore_mount_trial *trial) {
  bore_work *work = self->job->work;
  bore_mount_poses sides[2] = {side_of(self, other, 0)};
  sides[1] = side_of(self, other, 1);
  bore_pairing pairing;
  if (!bore_work_continues(work) || !bore_job_pairing(self->job, sides, &pairing)) return false;
  pairing.by_time = self->pairing->by_time;
  pairing.span = self->pairing->span;
  pairing.offset_s = self->pairing->offset_s;
  if (!self->is_timed) bore_job_find_offset(self->job, &pairing);
  *trial = bore_job_try(self->job, &pairing, true);
  return true;
}

// Rivals come in the order of their likelihood, so a later one must be clearly better.
static void enter(contest *self, rival other) {
  bore_arena *arena = self->job->work->arena;
  const bore_arena_mark mark = arena->top;
  bore_mount_trial trial;
  if (try_rival(self, &other, &trial) && 1.5 * bore_trial_misfit(&trial) < self->best_misfit) {
    self->best = other;
    self->best_trial = trial;
    self->best_misfit = bore_trial_misfit(&trial);
  }
  bore_arena_rewind(arena, mark);
}

static void enter_readings(contest *self, rival base) {
  const bore_mount_job *job = self->job;
  const int open_sides = job->views ? 1 : 2;
  const bool are_alike = !job->views && bore_rotation_width(convention_of(&job->sides[0]).form) ==
                                            bore_rotation_width(convention_of(&job->sides[1]).form);
  for (int side = 0; side < open_sides; side++) {
    rival other = base;
    other.readings[side] = REREAD;
    for (size_t i = 0;
         bore_rival_convention(convention_of(&job->sides[side]), i, &other.convention); i++) {
      enter(self, other);
      rival both = other;
      both.readings[1] = REREAD;
      if (side == 0 && are_alike) enter(self, both);
    }
  }
  for (int side = 0; side < open_sides; side++) {
    rival other = base;
    other.readings[side] = TRANSPOSED;
    enter(self, other);
  }
}

// With both sides inverted the loops close as before, around the two worlds. So inverting one side
// is much the same as inverting the other, and in a hand-eye loop exactly the same.
static void enter_all(contest *self) {
  static const rival inversions[] = {{.inverts = {true, false}}, {.inverts = {false, true}}};
  const size_t count = self->job->kind == BORE_LOOP_MOTION ? 2 : 1;
  for (size_t i = 0; i < count; i++) enter(self, inversions[i]);
  enter_readings(self, (rival){0});
  if (!self->is_timed && bore_trial_fits(&self->best_trial))
    return;  // Each search for an offset takes a while.
  for (size_t i = 0; i < count; i++) enter_readings(self, inversions[i]);
}

// Of a long recording, an excerpt finds the best rival. It must then win on the whole too.
static void enter_best(contest *self) {
  bore_mount_job part = *self->job;
  if (!bore_job_excerpt(self->job, self->pairing, self->is_timed, part.sides)) {
    enter_all(self);
    return;
  }
  bore_pairing pairing = *self->pairing;
  pairing.first = part.sides[0].trajectory;
  pairing.second = part.sides[1].trajectory;
  pairing.span = bore_pairing_span(&pairing, 1);
  contest heat = {&part, &pairing, self->is_timed, .best_trial = self->best_trial,
                  .best_misfit = INFINITY};
  enter(&heat, (rival){0});
  enter_all(&heat);
  enter(self, heat.best);
}

double bore_aim_of(const bore_trajectory *sights, bool inverted) {
  double sum = 0, count = 0;
  for (size_t i = 0; i < sights->count; i++) {
    const bore_pose pose = inverted ? bore_pose_inverse(sights->poses[i]) : sights->poses[i];
    const double cosine = bore_unit(pose.translation).z;
    if (isnan(cosine)) continue;
    sum += cosine;
    count++;
  }
  return sum / count;
}

static void append_toggle(const bore_mount_job *job, int side, bore_reason *reason) {
  bore_reason_append(reason, "%s --invert-%s", job->sides[side].invert ? "drop" : "add",
                     bore_job_option_name(job, side));
}

static void append_hand_eye_inversion(const contest *self, bore_reason *reason) {
  const bore_mount_job *job = self->job;
  const bore_trajectory *camera = &self->pairing->second;
  // The winner has the hand inverted. Inverting the camera would swap its two unknowns.
  const bore_mount_state *state = &self->best_trial.start.state;
  const bool mount_is_longer = bore_norm(state->body_from_sensor.translation) >
                               bore_norm(state->world_from_target.translation);
  const bool swap_is_likely = mount_is_longer == (job->kind == BORE_LOOP_HAND);
  const bool camera_is_likely = !job->views && bore_aim_of(camera, true) > 0.5 &&
                                (swap_is_likely || bore_aim_of(camera, false) < 0.5);
  bore_reason_append(reason, "with one side inverted: ");
  if (camera_is_likely) {
    append_toggle(job, 1, reason);
    bore_reason_append(reason, " if the camera's poses are %s; or else ",
                       job->sides[1].invert ? "camera_from_target" : "target_from_camera");
  }
  bore_reason_append(reason, "use --mount %s, or ",
                     job->kind == BORE_LOOP_HAND ? "fixed if the camera stands still"
                                                 : "hand if the hand carries the camera");
  append_toggle(job, 0, reason);
  bore_reason_append(reason, " if the hand's poses are %s",
                     job->sides[0].invert ? "base_from_hand" : "hand_from_base");
  if (camera_is_likely || job->views) return;
  bore_reason_append(reason, ", or less likely ");
  append_toggle(job, 1, reason);
}

static void append_reading(const contest *self, int side, bore_reason *reason) {
  const bore_mount_job *job = self->job;
  const bore_mount_poses *poses = &job->sides[side];
  const char *name = bore_job_side_name(job, side);
  if (self->best.readings[side] == TRANSPOSED) {
    bore_reason_append(reason,
                       "with %s's rotations transposed: write matrices by rows, and quaternions "
                       "as Hamilton's and not JPL's",
                       name);
  } else if (!poses->rows || poses->convention.form == BORE_ROTATION_MATRIX) {
    bore_reason_append(
        reason, "if %s's matrices were made from quaternions with w first (wxyz): make them again",
        name);
  } else {
    bore_pose_convention convention = self->best.convention;
    convention.unit_m = poses->convention.unit_m;
    const double scale = self->best_trial.start.state.scale;
    const bool is_in_mm = fabs(log(side == 0 ? scale / 1000 : scale * 1000)) < UNIT_TOLERANCE;
    if (is_in_mm && !job->options->scale) convention.unit_m = 1e-3;
    bore_reason_append(reason, "with %s's rotations read another way: use --%s-convention %s", name,
                       bore_job_option_name(job, side), bore_name_of_convention(convention).text);
  }
}

static bore_status fail_as_best(const contest *self, double gain, bore_reason *reason) {
  const rival *best = &self->best;
  if (isfinite(gain)) {
    bore_fail(reason, BORE_INCONSISTENT, "the poses fit %.0f times better ", gain);
  } else {
    bore_fail(reason, BORE_INCONSISTENT, "the poses fit only ");
  }
  const char *joint = "";
  for (int side = 0; side < 2; side++) {
    if (best->readings[side] == AS_GIVEN) continue;
    bore_reason_append(reason, "%s", joint);
    append_reading(self, side, reason);
    joint = "; and ";
  }
  for (int side = 0; side < 2; side++) {
    if (!best->inverts[side]) continue;
    bore_reason_append(reason, "%s", joint);
    joint = "; and ";
    if (self->job->kind != BORE_LOOP_MOTION) {
      append_hand_eye_inversion(self, reason);
      continue;
    }
    bore_reason_append(reason, "with one side inverted, and both must be world_from_sensor: ");
    append_toggle(self->job, 0, reason);
    bore_reason_append(reason, " or ");
    append_toggle(self->job, 1, reason);
  }
  return BORE_INCONSISTENT;
}

bore_status bore_fail_as_scaled(const bore_mount_job *job, double scale, bore_reason *reason) {
  static const struct {
    const char *word, *name;
    double per_metre;
  } units[] = {{"mm", "millimetres", 1000}, {"cm", "centimetres", 100}, {"in", "inches", 39.37}};
  bore_fail(reason, BORE_INCONSISTENT,
            "the poses fit only with %s's translations %.4g times as long",
            bore_job_side_name(job, 1), scale);
  const int side = scale > 1 ? 0 : 1;
  for (size_t i = 0; i < BORE_COUNT_OF(units) && !(side == 1 && job->views); i++) {
    if (fabs(fabs(log(scale)) - log(units[i].per_metre)) > UNIT_TOLERANCE) continue;
    const bore_mount_poses *other = &job->sides[1 - side];
    const bool is_undone = other->rows && other->convention.unit_m * units[i].per_metre > 0.9 &&
                           other->convention.unit_m < 0.5;
    const int faulty = is_undone ? 1 - side : side;
    bore_pose_convention convention = job->sides[faulty].convention;
    convention.unit_m = is_undone ? 1 : i == 2 ? 0.0254 : 1 / units[i].per_metre;
    bore_reason_append(reason, ", as if %s's were in %s: use --%s-convention %s",
                       bore_job_side_name(job, faulty), is_undone ? "metres" : units[i].name,
                       bore_job_option_name(job, faulty), bore_name_of_convention(convention).text);
    return BORE_INCONSISTENT;
  }
  bore_reason_append(
      reason, "%s",
      job->kind == BORE_LOOP_MOTION
          ? "; if B has no scale of its own, as a single camera has none, add --scale"
          : "; check the size of the target and the focal length, or add --scale");
  return BORE_INCONSISTENT;
}

bore_status bore_check_conventions(const bore_mount_job *job, const bore_pairing *pairing,
                                   bool is_timed, const bore_mount_trial *given,
                                   bore_reason *reason) {
  contest self = {job, pairing, true, .best_trial = *given, .best_misfit = INFINITY};
  enter(&self, (rival){0});
  const bore_mount_trial scaled = self.best_trial;
  self.is_timed = !pairing->by_time || (is_timed && bore_trial_fits(&scaled));
  enter_best(&self);

  const double decisive = decisive_gain(self.best_trial.count);
  // Of few loops, a wrong convention may fit all but one.
  const double gain = fmax(bore_trial_misfit(&scaled) / self.best_misfit,
                           scaled.worst_misfit / self.best_trial.worst_misfit);
  if (gain > decisive && bore_trial_fits(&self.best_trial))
    return fail_as_best(&self, gain, reason);

  const double scale = scaled.start.state.scale;
  const bool scale_helps =
      given->start.typical.distance_m > decisive * scaled.start.typical.distance_m;
  if (!job->options->scale && scale_helps && fabs(log(scale)) > 0.1 && bore_trial_fits(&scaled)) {
    return bore_fail_as_scaled(job, scale, reason);
  }
  return BORE_OK;
}
