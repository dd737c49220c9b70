#include "base/nanoseconds.h"
#include "base/status.h"
#include "calib/imu/data.h"
#include "frames/stamps.h"
#include "imu/readings.h"
#include "math/turn.h"

enum { LEAST_FIXES = 20 };

// Longer recordings add little but time and memory: errors that repeat set the limit by then.
static const int64_t LONGEST_NS = BORE_MAX_IMU_SECONDS * INT64_C(1000000000),
                     LONGEST_GAP_NS = 1000000000;
// Room for the offset to move, and for a shutter to roll.
static const int64_t MARGIN_NS = 50000000;
static const double SHORTEST_S = 5, SLOWEST_HZ = 20;

typedef struct {
  int64_t from_ns, to_ns;
} span;

static int64_t mean_step_ns(const int64_t *stamps, size_t count) {
  int64_t sum_ns = 0, steps = 0;
  for (size_t i = 1; i < count; i++) {
    if (bore_seconds_between(stamps[i - 1], stamps[i]) > 1e-9 * (double)LONGEST_GAP_NS) continue;
    sum_ns += stamps[i] - stamps[i - 1];
    steps++;
  }
  return steps ? sum_ns / steps : 0;
}

bool bore_spread_bursts(bore_arena *arena, bore_imu_samples *imu) {
  const int64_t *stamps = imu->stamps_ns;
  int64_t *spread = BORE_NEW(arena, int64_t, imu->count);
  if (!spread) return false;
  const double mean_s = 1e-9 * (double)mean_step_ns(stamps, imu->count);
  for (size_t first = 0, last = 0; last < imu->count; last++) {
    const bool goes_on = last + 1 < imu->count &&
                         bore_seconds_between(stamps[last], stamps[last + 1]) < 0.2 * mean_s;
    if (goes_on) continue;
    const double room_s = first ? bore_seconds_between(stamps[first - 1], stamps[last]) : INFINITY;
    const double step_s = fmin(mean_s, room_s / (double)(last + 1 - first));
    for (; first <= last; first++)
      spread[first] = bore_stamp_after(stamps[last], -step_s * (double)(last - first));
  }
  imu->stamps_ns = spread;
  return true;
}

static int64_t imu_stamp_of(const bore_fix_track *track, size_t index) {
  return track->fixes[index].stamp_ns + track->offset_ns;
}

// Whether the IMU ran from one fix to the next.
static bool is_covered(const bore_imu_samples *imu, const bore_fix_track *track, size_t later) {
  const int64_t *stamps = imu->stamps_ns;
  const size_t first =
      bore_stamps_up_to(stamps, imu->count, imu_stamp_of(track, later - 1) - MARGIN_NS);
  const size_t last = bore_stamps_up_to(stamps, imu->count, imu_stamp_of(track, later) + MARGIN_NS);
  if (first == 0 || last == imu->count) return false;
  for (size_t i = first; i <= last; i++) {
    if (stamps[i] - stamps[i - 1] > LONGEST_GAP_NS) return false;
  }
  return true;
}

// A wild pose must not pass for lively motion.
static double turn_before(const bore_fix_track *track, size_t later) {
  const double most_rad = 0.2;
  const bore_fix *fix = track->fixes + later;
  return fmin(most_rad, bore_norm(bore_turn_between(fix[-1].world_from_sensor.rotation,
                                                    fix->world_from_sensor.rotation)));
}

static span liveliest_span(const bore_imu_samples *imu, const bore_fix_track *track) {
  span best = {0};
  double turned_rad = 0, most_rad = 0;
  for (size_t first = 0, last = 1; last < track->count; last++) {
    if (!is_covered(imu, track, last)) {
      first = last;
      turned_rad = 0;
      continue;
    }
    turned_rad += turn_before(track, last);
    while (imu_stamp_of(track, last) - imu_stamp_of(track, first) > LONGEST_NS) {
      turned_rad -= turn_before(track, ++first);
    }
    if (turned_rad <= most_rad) continue;
    most_rad = turned_rad;
    best = (span){imu_stamp_of(track, first) - MARGIN_NS, imu_stamp_of(track, last) + MARGIN_NS};
  }
  return best;
}

// Counts the rows, and writes them if there is room.
static size_t write_rows(const bore_imu_samples *imu, span used, const bore_imu_data *data) {
  const int64_t *stamps = imu->stamps_ns;
  size_t count = 0;
  for (size_t i = bore_stamps_up_to(stamps, imu->count, used.from_ns);
       i < imu->count && stamps[i - 1] < used.to_ns; i++) {
    const double from_s = 1e-9 * (double)(stamps[i - 1] - used.from_ns);
    const double step_s = 1e-9 * (double)(stamps[i] - stamps[i - 1]);
    const size_t parts =
        step_s > 1.9 * data->interval_s ? (size_t)round(step_s / data->interval_s) : step_s > 0;
    for (size_t part = 1; part <= parts; part++) {
      const double share = (double)part / (double)parts, time_s = from_s + share * step_s;
      if (time_s < 0 || time_s > data->duration_s) continue;
      const bore_imu_reading reading = bore_imu_reading_between(bore_imu_reading_at(imu, i - 1),
                                                                bore_imu_reading_at(imu, i), share);
      if (data->rows)
        data->rows[count] = (bore_imu_row){time_s, reading, .is_made_up = part < parts};
      count++;
    }
  }
  return count;
}

// The slope of a line through the rows nearby. One that only a knock explains is left at zero.
static void find_jerks(const bore_imu_data *data) {
  const double reach_s = 0.02, most_m_s3 = 200;
  const size_t reach = (size_t)fmax(1, round(reach_s / data->interval_s));
  for (size_t i = reach; i + reach < data->row_count; i++) {
    bore_imu_row *row = data->rows + i;
    bore_vec3 rise = {0};
    double run_s = 0;
    for (size_t k = 1; k <= reach; k++) {
      const bore_imu_row *before = row - k, *after = row + k;
      const bore_vec3 change = bore_subtract(after->reading.accel_m_s2, before->reading.accel_m_s2);
      rise = bore_add(rise, bore_scale((double)k, change));
      run_s += (double)k * (after->time_s - before->time_s);
    }
    if (bore_norm(rise) < most_m_s3 * run_s) row->jerk_m_s3 = bore_scale(1 / run_s, rise);
  }
}

// The scale stretches the world about its origin, so that is moved amid the motion.
static void cut_track(span used, bore_vec3 origin, bore_fix_track *track) {
  size_t kept = 0;
  for (size_t i = 0; i < track->count; i++) {
    const int64_t stamp_ns = imu_stamp_of(track, i);
    if (stamp_ns < used.from_ns + MARGIN_NS || stamp_ns > used.to_ns - MARGIN_NS) continue;
    bore_fix fix = track->fixes[i];
    fix.world_from_sensor.translation = bore_subtract(fix.world_from_sensor.translation, origin);
    fix.time_s = 1e-9 * (double)(stamp_ns - used.from_ns);
    track->fixes[kept++] = fix;
  }
  track->count = kept;
}

bore_status bore_choose_span(bore_work *work, const bore_imu_samples *imu, bore_imu_data *data,
                             bore_reason *reason) {
  const double shortest_interval_s = 1e-4;  // Bounds the rows that bridge a gap.
  const span used = liveliest_span(imu, data->tracks);
  data->start_ns = used.from_ns;
  data->duration_s = 1e-9 * (double)(used.to_ns - used.from_ns);
  data->interval_s =
      fmax(1e-9 * (double)bore_usual_interval_ns(imu->stamps_ns, imu->count), shortest_interval_s);
  if (data->interval_s * SLOWEST_HZ > 1.05) {
    return bore_fail(reason, BORE_UNDERDETERMINED,
                     "the IMU runs at %.3g Hz, too slowly to follow a motion; record it at 100 Hz "
                     "or more, and check the unit of its stamps",
                     1 / data->interval_s);
  }
  if (data->duration_s < SHORTEST_S) {
    return bore_fail(reason, BORE_UNDERDETERMINED,
                     "the sensor and the IMU run together, without a gap of a second in the IMU, "
                     "for only %.2g s; record 30 s or more",
                     data->duration_s);
  }
  const bore_vec3 origin =
      data->tracks->fixes[data->tracks->count / 2].world_from_sensor.translation;
  for (size_t i = 0; i < data->track_count; i++) {
    cut_track(used, origin, data->tracks + i);
    if (!bore_take_corners(work->arena, origin, data->tracks + i)) return BORE_NO_MEMORY;
    if (data->tracks[i].count >= LEAST_FIXES) continue;
    return bore_fail(reason, BORE_UNDERDETERMINED,
                     "sensor %zu has only %zu poses in the time that is used; it needs %d", i + 1,
                     data->tracks[i].count, LEAST_FIXES);
  }
  data->row_count = write_rows(imu, used, data);
  data->rows = BORE_NEW(work->arena, bore_imu_row, data->row_count);
  if (!bore_work_continues(work)) return BORE_NO_MEMORY;
  write_rows(imu, used, data);
  find_jerks(data);
  return BORE_OK;
}
