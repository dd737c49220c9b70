#include "support/plates.h"

#include <stdlib.h>

#include "armor/steadiness.h"
#include "math/vec3.h"
#include "support/check.h"

bore_plate_scene scene_of(bore_drive drive) {
  bore_plate_scene scene = bore_plate_scene_defaults();
  scene.drive = drive;
  scene.duration_s = 2;
  return scene;
}

plate_trial begin_trial(bore_plate_scene scene, uint64_t seed) {
  plate_trial trial = {.options = bore_track_defaults()};
  assert_int_equal(bore_sim_plates(&scene, seed, &trial.run, NULL), BORE_OK);
  trial.detections = (bore_plate_detection *)trial.run.table.detections;
  trial.poses = (bore_pose *)trial.run.table.world_from_gimbal;
  trial.stamps_ns = (int64_t *)trial.run.table.stamps_ns;
  trial.rows = calloc(trial.run.table.count, sizeof *trial.rows);
  assert_non_null(trial.rows);
  return trial;
}

bore_status track_trial(plate_trial *trial) {
  return bore_track(&trial->run.camera, &trial->run.table, &trial->options, NULL, trial->rows,
                    &trial->result);
}

void end_trial(plate_trial *trial) {
  trial->run.table.world_from_gimbal = trial->poses;
  bore_plate_run_free(&trial->run);
  free(trial->rows);
}

plate_errors errors_of(const plate_trial *trial) {
  plate_errors sums = {0};
  double count = 0;
  for (size_t i = 0; i < trial->run.table.count; i++) {
    const bore_plate_truth *truth = &trial->run.truth[i];
    const bore_track_row *row = &trial->rows[i];
    if (trial->stamps_ns[i] < 500000000 || !(fabs(truth->view_rad) < 45 * DEGREE) || row->skipped)
      continue;
    const double yaw_rad = remainder(row->yaw_rad - truth->yaw_rad, 2 * M_PI);
    const double position_m = bore_distance(row->position_m, truth->world_from_plate.translation);
    const bore_vec3 off = bore_subtract(row->centre_m, truth->centre_m);
    const double centre_m =
        hypot(off.x, off.y);  // Its height is that of whichever plate came first.
    sums.yaw_rmse_rad += yaw_rad * yaw_rad;
    sums.position_rmse_m += position_m * position_m;
    sums.centre_rmse_m += centre_m * centre_m;
    sums.yaw_rate_rmse_rad_s += pow(row->yaw_rate_rad_s - truth->yaw_rate_rad_s, 2);
    sums.yaw_coverage += fabs(yaw_rad) < 2 * row->yaw_sigma_rad;
    sums.position_coverage += position_m < 2 * row->position_sigma_m;
    sums.centre_coverage += centre_m < 2 * row->centre_sigma_m;
    count++;
  }
  return (plate_errors){sqrt(sums.yaw_rmse_rad / count),  sqrt(sums.position_rmse_m / count),
                        sqrt(sums.centre_rmse_m / count), sqrt(sums.yaw_rate_rmse_rad_s / count),
                        sums.yaw_coverage / count,        sums.position_coverage / count,
                        sums.centre_coverage / count};
}

bore_track_frame frame_at(const plate_trial *trial, size_t first) {
  return (bore_track_frame){trial->stamps_ns[first], &trial->poses[first],
                            &trial->detections[first],
                            bore_frame_end(&trial->run.table, first) - first};
}
