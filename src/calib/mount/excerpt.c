#include "calib/mount/excerpt.h"

#include "base/nanoseconds.h"
#include "base/sizes.h"
#include "frames/stamps.h"

enum { SHORT_ROWS = 8000, LEAST_ROWS = 1000 };

static const double LEAST_S = 60, FINEST_STEP_S = 0.02;

// Every `stride`th row from `first`, and before `end`.
typedef struct {
  size_t first, end, stride;
} row_range;

static double interval_s(const bore_trajectory *side) {
  return 1e-9 * (double)bore_usual_interval_ns(side->stamps_ns, side->count);
}

static double duration_s(const bore_trajectory *side) {
  return bore_seconds_between(side->stamps_ns[0], side->stamps_ns[side->count - 1]);
}

static size_t rows_in(const bore_trajectory *side, double span_s) {
  return (size_t)fmax(fmin(span_s / interval_s(side), (double)side->count), 1);
}

// Poses that turn in one convention turn in any other. A wild one must not pass for motion.
static row_range liveliest_rows(const bore_trajectory *side, size_t length, size_t stride) {
  const double most_rad = 0.2;
  length = bore_min_size(length, side->count);
  row_range best = {0, length, stride};
  double best_rad = 0;
  for (size_t block = 0; block < side->count; block += length) {
    const size_t first = bore_min_size(block, side->count - length);
    double turned_rad = 0;
    for (size_t i = first + stride; i < first + length; i += stride) {
      const double step_rad =
          bore_chord_between(&side->poses[i - stride].rotation, &side->poses[i].rotation);
      if (!isnan(step_rad)) turned_rad += fmin(step_rad, most_rad);
    }
    if (turned_rad <= best_rad) continue;
    best_rad = turned_rad;
    best = (row_range){first, first + length, stride};
  }
  return best;
}

static size_t rows_up_to(const bore_trajectory *side, int64_t stamp_ns, double later_s) {
  return bore_stamps_up_to(side->stamps_ns, side->count, bore_stamp_after(stamp_ns, later_s));
}

static void choose_by_time(const bore_pairing *pairing, bool is_timed, row_range ranges[2]) {
  const bool first_is_shorter = duration_s(&pairing->first) < duration_s(&pairing->second);
  const bore_trajectory *shorter = first_is_shorter ? &pairing->first : &pairing->second;
  const bore_trajectory *longer = first_is_shorter ? &pairing->second : &pairing->first;
  const size_t length = bore_max_size(rows_in(shorter, LEAST_S), LEAST_ROWS);
  const row_range own = liveliest_rows(shorter, length, rows_in(shorter, FINEST_STEP_S));

  // The least and the most that the longer side's clock may be ahead.
  double least_s = first_is_shorter ? -pairing->offset_s : pairing->offset_s, most_s = least_s;
  if (!is_timed) {
    const double at_start_s = bore_seconds_between(shorter->stamps_ns[0], longer->stamps_ns[0]);
    least_s = at_start_s - LEAST_S;
    most_s = at_start_s + duration_s(longer) - duration_s(shorter) + LEAST_S;
  }
  ranges[!first_is_shorter] = own;
  ranges[first_is_shorter] = (row_range){
      rows_up_to(longer, shorter->stamps_ns[own.first], least_s),
      rows_up_to(longer, shorter->stamps_ns[own.end - 1], most_s), rows_in(longer, FINEST_STEP_S)};
}

static bore_mount_poses copy_rows(const bore_mount_poses *side, row_range range,
                                  bore_arena *arena) {
  const size_t count = bore_divide_up(range.end - range.first, range.stride);
  bore_pose *poses = BORE_NEW(arena, bore_pose, count);
  int64_t *stamps_ns = side->trajectory.stamps_ns ? BORE_NEW(arena, int64_t, count) : NULL;
  bore_pose_row *rows = side->rows ? BORE_NEW(arena, bore_pose_row, count) : NULL;
  for (size_t i = 0; i < count && !arena->exhausted; i++) {
    const size_t row = range.first + i * range.stride;
    poses[i] = side->trajectory.poses[row];
    if (stamps_ns) stamps_ns[i] = side->trajectory.stamps_ns[row];
    if (rows) rows[i] = side->rows[row];
  }
  return (bore_mount_poses){{poses, stamps_ns, count, 0}, side->invert, rows, side->convention};
}

bool bore_job_excerpt(const bore_mount_job *job, const bore_pairing *pairing, bool is_timed,
                      bore_mount_poses sides[2]) {
  if (pairing->first.count + pairing->second.count < SHORT_ROWS) return false;
  row_range ranges[2];
  if (pairing->by_time) {
    choose_by_time(pairing, is_timed, ranges);
  } else {
    ranges[0] = ranges[1] = liveliest_rows(&pairing->first, LEAST_ROWS, 1);
  }
  for (int side = 0; side < 2; side++) {
    sides[side] = copy_rows(&job->sides[side], ranges[side], job->work->arena);
    if (sides[side].trajectory.count < BORE_MOUNT_FEWEST) return false;
  }
  return !job->work->arena->exhausted;
}
