#include "armor/steadiness.h"

#include <math.h>

#include "math/quantile.h"

#define NO_ROW SIZE_MAX

typedef struct {
  size_t first, end;
} span;

// A plate's rows in successive frames, up to and including one of them.
typedef struct {
  double count, mean_rad, yaw_rad;  // The yaw is not wrapped.
} streak;

static double distance_px2(bore_vec2 a, bore_vec2 b) {
  return (a.x - b.x) * (a.x - b.x) + (a.y - b.y) * (a.y - b.y);
}

// The same plate in the frame before: the nearest in the image, within its own diagonal. That does
// not depend on the method, so the methods' figures compare.
static size_t find_earlier(const bore_track_table *table, const bore_track_row *rows, size_t row,
                           span before) {
  const bore_plate_detection *now = &table->detections[row];
  double least_px2 = distance_px2(now->corners[0], now->corners[2]);
  size_t nearest = NO_ROW;
  for (size_t i = before.first; i < before.end; i++) {
    const bore_plate_detection *then = &table->detections[i];
    if (rows[i].skipped || then->id != now->id || then->type != now->type) continue;
    const double apart_px2 = distance_px2(then->corners[0], now->corners[0]);
    if (apart_px2 < least_px2) nearest = i;
    least_px2 = fmin(least_px2, apart_px2);
  }
  return nearest;
}

// The deviation is pooled over the streaks, by Welford's sums.
static void measure_yaw(const bore_track_table *table, const bore_track_row *rows, streak *streaks,
                        double *steps_rad, bore_track_result *result) {
  size_t steps = 0;
  double squares = 0;
  for (span before = {0}, now = {0}; now.end < table->count; before = now) {
    now = (span){now.end, bore_frame_end(table, now.end)};
    for (size_t i = now.first; i < now.end; i++) {
      if (rows[i].skipped) continue;
      streaks[i] = (streak){1, rows[i].yaw_rad, rows[i].yaw_rad};
      const size_t earlier = find_earlier(table, rows, i, before);
      if (earlier == NO_ROW) continue;
      const streak old = streaks[earlier];
      const double step_rad = remainder(rows[i].yaw_rad - old.yaw_rad, 2 * M_PI);
      const double yaw_rad = old.yaw_rad + step_rad, off_rad = yaw_rad - old.mean_rad;
      streaks[i] = (streak){old.count + 1, old.mean_rad + off_rad / (old.count + 1), yaw_rad};
      squares += off_rad * (yaw_rad - streaks[i].mean_rad);
      steps_rad[steps++] = fabs(step_rad);
    }
  }
  result->yaw_std_rad = steps ? sqrt(squares / (double)steps) : NAN;
  result->yaw_step_p95_rad = steps ? bore_quantile(steps_rad, steps, 0.95) : NAN;
}

// Of one member of the rows, where it is a number.
static double median(const bore_track_row *rows, size_t count, size_t offset, double *scratch) {
  size_t kept = 0;
  for (size_t i = 0; i < count; i++) {
    scratch[kept] = *(const double *)((const char *)&rows[i] + offset);
    kept += !isnan(scratch[kept]);
  }
  return kept ? bore_quantile(scratch, kept, 0.5) : NAN;
}

bool bore_measure_steadiness(const bore_track_table *table, const bore_track_row *rows,
                             bore_arena *arena, bore_track_result *result) {
  const size_t count = table->count;
  streak *streaks = BORE_NEW(arena, streak, count);
  double *scratch = BORE_NEW(arena, double, count);
  if (!streaks || !scratch) return false;
  measure_yaw(table, rows, streaks, scratch, result);
  result->yaw_sigma_rad = median(rows, count, offsetof(bore_track_row, yaw_sigma_rad), scratch);
  result->position_sigma_m =
      median(rows, count, offsetof(bore_track_row, position_sigma_m), scratch);
  result->yaw_rate_rad_s = median(rows, count, offsetof(bore_track_row, yaw_rate_rad_s), scratch);
  result->bar_length_m = median(rows, count, offsetof(bore_track_row, bar_length_m), scratch);
  double squares = 0;
  for (size_t i = 0; i < count; i++) {
    if (!rows[i].skipped) squares += rows[i].rmse_px * rows[i].rmse_px;
  }
  result->rmse_px = sqrt(squares / (double)(count - result->skipped));
  return true;
}
