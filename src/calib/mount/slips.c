#include "calib/mount/slips.h"

#include "base/sizes.h"
#include "base/status.h"

enum { MOST_SLIP = 4, MOST_NAMED = 8, MOST_STARTS = 2 * (2 * MOST_SLIP + 1) };

// The same rows of both sides, after skipping some on each.
static bore_pairing window_of(const bore_pairing *pairing, size_t first_row, size_t second_row,
                              size_t count) {
  bore_pairing window = *pairing;
  window.first.poses += first_row;
  window.second.poses += second_row;
  window.first.count = window.second.count = count;
  return window;
}

// Wherever the lists slip, most of one half keeps in step. Writes the fits to each half at each
// slip, and counts them.
static size_t fit_halves(const bore_mount_job *job, const bore_pairing *pairing,
                         bore_mount_trial trials[MOST_STARTS]) {
  const size_t firsts = pairing->first.count, seconds = pairing->second.count;
  const size_t shorter = bore_min_size(firsts, seconds);
  const size_t half = bore_max_size(shorter / 2, BORE_MOUNT_FEWEST + 1);
  size_t count = 0;
  for (size_t slip = 0; slip <= MOST_SLIP && half + slip <= shorter; slip++) {
    for (int side = 0; side < (slip ? 2 : 1); side++) {
      const size_t first = side ? 0 : slip, second = side ? slip : 0;
      const bore_pairing windows[2] = {
          window_of(pairing, first, second, half),
          window_of(pairing, firsts - half - first, seconds - half - second, half)};
      for (int end = 0; end < 2; end++) {
        trials[count] = bore_job_try(job, &windows[end], job->options->scale);
        count += trials[count].count > BORE_MOUNT_FEWEST && bore_trial_fits(&trials[count]);
      }
    }
  }
  return count;
}

// Goes down both lists, and passes over the rows whose neighbours fit in their place.
typedef struct {
  const bore_pairing *pairing;
  bore_mount_state state;
  bore_loop_miss most;  // That a pair in step may miss by.
  size_t most_slip;

  size_t rows[2];  // The next of each side.
  bore_loops in_step;
  size_t lone_rows[2][MOST_NAMED], lone_counts[2];
} walk;

// Writes the loop after those that are in step, where there is always room for one more.
static bool fits_at(const walk *self, size_t first_skip, size_t second_skip) {
  const bore_pairing *pairing = self->pairing;
  const size_t first = self->rows[0] + first_skip, second = self->rows[1] + second_skip;
  const size_t span = pairing->kind == BORE_LOOP_MOTION ? 1 : 0;
  if (first + span >= pairing->first.count || second + span >= pairing->second.count) return false;
  bore_loop *loop = &self->in_step.at[self->in_step.count];
  *loop = bore_loop_at_rows(pairing, first, second, span);
  if (!bore_pose_is_usable(&loop->world_from_body)) return false;
  const bore_loop_miss miss = bore_loop_miss_of(loop, &self->state);
  return miss.distance_m < self->most.distance_m && miss.angle_rad < self->most.angle_rad;
}

static void skip(walk *self, int side, size_t count) {
  for (size_t i = 0; i < count; i++, self->rows[side]++, self->lone_counts[side]++) {
    if (self->lone_counts[side] >= MOST_NAMED) continue;
    self->lone_rows[side][self->lone_counts[side]] = self->rows[side];
  }
}

static walk walked(walk self) {
  const size_t counts[2] = {self.pairing->first.count, self.pairing->second.count};
  for (; self.rows[0] < counts[0] && self.rows[1] < counts[1]; self.rows[0]++, self.rows[1]++) {
    for (size_t slip = 1; slip <= self.most_slip && !fits_at(&self, 0, 0); slip++) {
      if (fits_at(&self, slip, 0)) {
        skip(&self, 0, slip);
      } else if (fits_at(&self, 0, slip)) {
        skip(&self, 1, slip);
      }
    }
    self.in_step.count += fits_at(&self, 0, 0);
  }
  for (int side = 0; side < 2; side++) skip(&self, side, counts[side] - self.rows[side]);
  return self;
}

// A fit to one half may reach only part of the other, so it is refitted to what it does reach.
static walk walked_from(const bore_mount_job *job, walk start, const bore_mount_state *state) {
  start.state = *state;
  const walk first = walked(start);
  const bore_mount_trial refitted =
      bore_mount_try(&first.in_step, BORE_MOUNT_SAMPLE / 2, job->options->scale);
  if (refitted.count < BORE_MOUNT_FEWEST) return first;
  start.state = refitted.start.state;
  const walk second = walked(start);
  return second.in_step.count >= first.in_step.count ? second : first;
}

static void append_lone_rows(const bore_mount_job *job, const walk *self, int side,
                             bore_reason *reason) {
  const size_t count = self->lone_counts[side];
  bore_reason_append(reason, "%s's pose%s ", bore_job_side_name(job, side), count > 1 ? "s" : "");
  for (size_t i = 0; i < count; i++) {
    bore_reason_append(reason, "%s%zu", i ? ", " : "", self->lone_rows[side][i] + 1);
  }
}

static bore_status fail_as_slipped(const bore_mount_job *job, const walk *best,
                                   bore_reason *reason) {
  const size_t *lone = best->lone_counts;
  bore_fail(reason, BORE_INCONSISTENT,
            "a row is missing, so that the lists (%zu and %zu poses) fall out of step; remove ",
            best->pairing->first.count, best->pairing->second.count);
  if (lone[0]) append_lone_rows(job, best, 0, reason);
  if (lone[0] && lone[1]) bore_reason_append(reason, " and ");
  if (lone[1]) append_lone_rows(job, best, 1, reason);
  bore_reason_append(reason, " (counting from 1), or add the missing partner%s",
                     lone[0] + lone[1] > 1 ? "s" : "");
  return BORE_INCONSISTENT;
}

// Each half's own misses are too small, as it was fitted to them.
static bore_loop_miss most_miss(const bore_mount_trial *trials, size_t count) {
  const double margin = 12;
  const bore_mount_trial *closest = trials;
  for (const bore_mount_trial *trial = trials; trial < trials + count; trial++) {
    if (bore_trial_misfit(trial) < bore_trial_misfit(closest)) closest = trial;
  }
  const bore_loop_miss typical = closest->start.typical;
  return (bore_loop_miss){margin * typical.distance_m, margin * typical.angle_rad};
}

// An arm that sweeps in even steps fits nearly as well one row out of step, except where a sweep
// ends. So the fits compete by how many pairs they keep in step, and not by their typical miss.
bore_status bore_check_slips(const bore_mount_job *job, const bore_pairing *pairing,
                             const bore_mount_state *given, bore_reason *reason) {
  bore_mount_trial trials[MOST_STARTS];
  const size_t count = fit_halves(job, pairing, trials);
  const size_t shorter = bore_min_size(pairing->first.count, pairing->second.count);
  const bore_loops room = {BORE_NEW(job->work->arena, bore_loop, shorter + 1),
                           .are_motions = pairing->kind == BORE_LOOP_MOTION};
  if (count == 0 || !room.at) return BORE_OK;

  walk start = {pairing, .most = most_miss(trials, count), .in_step = room};
  const size_t as_given = given ? walked_from(job, start, given).in_step.count : 0;
  start.most_slip = MOST_SLIP;
  walk best = start;
  for (size_t i = 0; i < count && bore_work_continues(job->work); i++) {
    const walk other = walked_from(job, start, &trials[i].start.state);
    if (other.in_step.count > best.in_step.count) best = other;
  }
  const size_t lone = best.lone_counts[0] + best.lone_counts[1];
  const bool is_explained =
      4 * best.in_step.count >= 3 * shorter && best.in_step.count > as_given + 1;
  return is_explained && lone > 0 && lone <= MOST_NAMED ? fail_as_slipped(job, &best, reason)
                                                        : BORE_OK;
}
