// Simulated runs of armor plates, tracked and compared with their truth.
#ifndef BORE_TESTS_PLATES_H
#define BORE_TESTS_PLATES_H

#include <boresight/sim.h>

typedef struct {
  bore_plate_run run;
  bore_plate_detection *detections;  // Those of the run's table, to be tampered with.
  bore_pose *poses;
  int64_t *stamps_ns;
  bore_track_options options;
  bore_track_row *rows;
  bore_track_result result;
} plate_trial;

// Two seconds long.
bore_plate_scene scene_of(bore_drive drive);

plate_trial begin_trial(bore_plate_scene scene, uint64_t seed);
bore_status track_trial(plate_trial *trial);
void end_trial(plate_trial *trial);

// Over the true plates after the first half second that face the camera within 45 degrees.
typedef struct {
  double yaw_rmse_rad, position_rmse_m, centre_rmse_m, yaw_rate_rmse_rad_s;
  double yaw_coverage, position_coverage, centre_coverage;  // Shares within two sigmas.
} plate_errors;

plate_errors errors_of(const plate_trial *trial);

// The frame that starts at this row.
bore_track_frame frame_at(const plate_trial *trial, size_t first);

#endif
