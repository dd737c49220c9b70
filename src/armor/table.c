// A tracker run over a recorded table.
#include <string.h>

#include "armor/moment.h"
#include "armor/options.h"
#include "armor/steadiness.h"
#include "base/status.h"
#include "base/work.h"

static const double most_doubted_share = 0.25;

static double vehicle_sigma(const bore_vehicle *vehicle, size_t first, size_t count) {
  double variance = 0;
  for (size_t i = first; i < first + count; i++) variance += vehicle->covariance[i][i];
  return sqrt(variance);
}

static bore_track_row row_from(const bore_plate_estimate *estimate, bore_track_method method) {
  const bore_plate *plate = &estimate->plate;
  const bore_vehicle *vehicle = &estimate->vehicle;
  const bore_mat6 *covariance = &plate->covariance;
  const size_t level = estimate->plate_index % 2;
  const bool is_used = !estimate->skipped;
  bore_track_row row = {
      .skipped = estimate->skipped,
      .position_m = plate->world_from_plate.translation,
      .rotation = is_used ? bore_rotation_to_quat(plate->world_from_plate.rotation)
                          : (bore_quat){NAN, NAN, NAN, NAN},
      .yaw_rad = plate->yaw_rad,
      .yaw_sigma_rad = plate->yaw_sigma_rad,
      .position_sigma_m = sqrt(covariance->m[0][0] + covariance->m[1][1] + covariance->m[2][2]),
      .centre_m = vehicle->centre_m,
      .centre_sigma_m = vehicle_sigma(vehicle, 0, 3),
      .velocity_m_s = vehicle->velocity_m_s,
      .velocity_sigma_m_s = vehicle_sigma(vehicle, 4, 3),
      .yaw_rate_rad_s = vehicle->yaw_rate_rad_s,
      .yaw_rate_sigma_rad_s = vehicle_sigma(vehicle, 7, 1),
      .radius_m = vehicle->radii_m[level],
      .radius_sigma_m = vehicle_sigma(vehicle, 8 + level, 1),
      .bar_length_m = vehicle->bar_length_m,
      .track = estimate->track ? (double)estimate->track : NAN,
      .plate = is_used && method == BORE_TRACK_VEHICLE ? (double)estimate->plate_index : NAN,
      .frames_seen = (double)estimate->frames_seen,
      .rmse_px = sqrt(bore_corners_cost(estimate->residuals_px) / 4),
  };
  memcpy(row.plates_m, vehicle->plates_m, sizeof row.plates_m);
  memcpy(row.residuals_px, estimate->residuals_px, sizeof row.residuals_px);
  return row;
}

typedef struct {
  const bore_track_table *table;
  bore_track_method method;
  bore_tracker *tracker;
  bore_plate_estimate *estimates;  // For the largest frame.
  bool *is_confirmed;              // For each track.
  size_t faulty;                   // Rows that were skipped whatever the options.
  size_t doubted;                  // Rows of frames that the tracker found inconsistent.
  bore_reason doubt, first_skipped;
} run;

static void count_row(run *job, size_t index, const bore_plate_estimate *estimate,
                      bore_track_result *result) {
  const size_t *lines = job->table->lines;
  if (estimate->skipped && result->skipped++ == 0) {
    bore_fail(&job->first_skipped, BORE_BAD_INPUT, "%s %zu: %s", lines ? "line" : "row",
              lines ? lines[index] : index, estimate->skipped);
  }
  job->faulty += estimate->skipped && strcmp(estimate->skipped, BORE_NO_PLATE_FITS) != 0;
  if (estimate->frames_seen >= BORE_CONFIRMING_FRAMES && !job->is_confirmed[estimate->track]) {
    job->is_confirmed[estimate->track] = true;
    result->tracks++;
  }
}

// The first that can be used of a frame's poses, which should all be the same.
static const bore_pose *find_pose(const bore_track_table *table, size_t first, size_t end) {
  if (!table->world_from_gimbal) return NULL;
  while (first + 1 < end && !bore_is_rigid(&table->world_from_gimbal[first])) first++;
  return &table->world_from_gimbal[first];
}

static void track_frame(run *job, size_t first, size_t end, bore_track_row *rows,
                        bore_track_result *result) {
  const bore_track_table *table = job->table;
  const bore_track_frame frame = {table->stamps_ns[first], find_pose(table, first, end),
                                  &table->detections[first], end - first};
  bore_reason reason;
  if (bore_tracker_update(job->tracker, &frame, job->estimates, &reason) == BORE_INCONSISTENT) {
    job->doubted += frame.count;
    job->doubt = reason;
  }
  for (size_t i = first; i < end; i++) {
    rows[i] = row_from(&job->estimates[i - first], job->method);
    count_row(job, i, &job->estimates[i - first], result);
  }
  result->frames++;
}

static bore_status judge(const run *job, bore_track_result *result) {
  if (2 * job->faulty > result->rows) {
    return bore_fail(&result->reason, BORE_BAD_INPUT, "%zu of %zu rows cannot be used; %s",
                     result->skipped, result->rows, job->first_skipped.text);
  }
  if ((double)job->doubted > most_doubted_share * (double)result->rows) {
    result->reason = job->doubt;
    return BORE_INCONSISTENT;
  }
  if (2 * result->skipped <= result->rows) return BORE_OK;
  return bore_fail(&result->reason, BORE_INCONSISTENT, "%s; check the plate size and the attitude",
                   job->first_skipped.text);
}

// Sigmas that are NaN stay so.
static void disown(bore_track_row *row) {
  row->yaw_sigma_rad += INFINITY;
  row->position_sigma_m += INFINITY;
  row->centre_sigma_m += INFINITY;
  row->velocity_sigma_m_s += INFINITY;
  row->yaw_rate_sigma_rad_s += INFINITY;
  row->radius_sigma_m += INFINITY;
}

static bore_status track_table(run *job, bore_work *work, bore_track_row *rows,
                               bore_track_result *result) {
  const bore_track_table *table = job->table;
  size_t largest = 0;
  for (size_t first = 0, end = 0; first < table->count; first = end) {
    end = bore_frame_end(table, first);
    if (end - first > largest) largest = end - first;
  }
  job->estimates = BORE_NEW(work->arena, bore_plate_estimate, largest);
  job->is_confirmed = BORE_NEW_ZEROS(work->arena, bool, table->count + 1);
  for (size_t first = 0, end = 0; first < table->count; first = end) {
    if (!bore_work_continues(work)) return BORE_NO_MEMORY;
    end = bore_frame_end(table, first);
    track_frame(job, first, end, rows, result);
  }
  if (!bore_measure_steadiness(table, rows, work->arena, result)) return BORE_NO_MEMORY;
  const bore_status status = judge(job, result);
  for (size_t i = 0; status == BORE_INCONSISTENT && i < table->count; i++) disown(&rows[i]);
  return status;
}

bore_status bore_track(const bore_camera *camera, const bore_track_table *table,
                       const bore_track_options *options, const bore_compute *compute,
                       bore_track_row *rows, bore_track_result *result) {
  *result = (bore_track_result){.rows = table->count};
  bore_reason *reason = &result->reason;
  if (table->count == 0) return bore_fail(reason, BORE_BAD_INPUT, "there are no detections");
  bore_work work;
  bore_status status = bore_work_begin(&work, compute, reason);
  if (status != BORE_OK) return status;
  bore_track_options chosen = options ? *options : bore_track_defaults();
  if (chosen.simd == BORE_SIMD_WIDEST) chosen.simd = work.simd;
  run job = {.table = table, .method = chosen.method};
  status = bore_tracker_create(camera, &chosen, &job.tracker, reason);
  if (status == BORE_OK) status = track_table(&job, &work, rows, result);
  bore_tracker_destroy(job.tracker);
  return bore_work_end(&work, status, reason);
}
