// What the steps of a whole rig's calibration share. The first sensor that knows its own motion
// becomes the reference, and each of the others is fitted to that path.
#ifndef BORE_SURVEY_SURVEY_H
#define BORE_SURVEY_SURVEY_H

#include <boresight/calibrate_rig.h>
#include <boresight/recording.h>
#include <limits.h>
#include <math.h>

#include "base/work.h"
#include "rig/tie.h"

// Views of the reference camera in which the board moved least, spread over the recording.
typedef struct {
  bore_view *views;
  int64_t *stamps_ns;
  size_t count;
} bore_calm_views;

typedef struct {
  bore_work work;
  const bore_rig_calibration_options *options;
  const char *file;
  bore_recording *recording;
  bore_rig_calibration *result;
  bore_status failure;  // Of the whole call, with the result's reason. It sticks.

  bore_recorded_sensor *imu;  // The first whose samples are sound, or NULL.
  bore_motion_data samples;

  bore_recorded_sensor *reference;  // Or NULL.
  bore_trajectory path;             // world_from_reference, by its clock. It may be empty.
  bore_trajectory measured;         // The poses that the path interpolates. Empty if it was fitted.
  bore_mat6 lens_covariance;        // How far the errors of its lens move its frame.
  bore_calm_views calm;

  bore_rig published;                 // The recording's own lenses and static transforms.
  bore_recorded_sensor *still_lidar;  // The first that stood still and has a mount, or NULL.
} bore_survey;

// Goes through the sensors of one kind.
#define BORE_EACH_SENSOR(sensor, job, of_kind)                                           \
  for (bore_recorded_sensor * (sensor) = bore_next_sensor(job, NULL, of_kind); (sensor); \
       (sensor) = bore_next_sensor(job, sensor, of_kind))

// NULL past the last, and once the call has failed.
bore_recorded_sensor *bore_next_sensor(bore_survey *job, bore_recorded_sensor *last,
                                       bore_sensor_kind kind);

bool bore_survey_continues(bore_survey *job);
void bore_survey_announce(const bore_survey *job, const char *doing,
                          const bore_recorded_sensor *sensor);

// Whether a step for a sensor ended well. If not, the sensor keeps its first such reason, or else
// the whole call fails, as when memory ran out.
bool bore_survey_accept(bore_survey *job, bore_recorded_sensor *sensor, bore_status status,
                        const bore_reason *reason);

// Passes on a reader's warning, once.
void bore_survey_warn(bore_survey *job, const char *text);

typedef struct {
  char text[PATH_MAX + BORE_NAME_BYTES];
} bore_topic_path;

bore_topic_path bore_path_of_topic(const bore_survey *job, const bore_recorded_sensor *sensor);

void bore_make_reference(bore_survey *job, bore_recorded_sensor *sensor);
void bore_place_sensor(bore_recorded_sensor *sensor, bore_tie reference_from_sensor);

// The same for a mount that was fitted to the path, and so shares the errors of the lens.
void bore_place_on_path(const bore_survey *job, bore_recorded_sensor *sensor,
                        bore_tie reference_from_sensor);

// The same for a mount whose position along an axis is free. It is shown, but stays out of the rig.
void bore_place_in_part(const bore_survey *job, bore_recorded_sensor *sensor,
                        bore_tie reference_from_sensor, bore_vec3 free_axis);

static inline bore_pose bore_unknown_pose(void) {
  return (bore_pose){{{{NAN, NAN, NAN}, {NAN, NAN, NAN}, {NAN, NAN, NAN}}}, {NAN, NAN, NAN}};
}

static inline bool bore_has_mount(const bore_recorded_sensor *sensor) {
  return sensor->position_sigma_m >= 0;
}

static inline bool bore_has_clock(const bore_recorded_sensor *sensor) {
  return sensor->time_offset_sigma_s >= 0;
}

// The steps, in their order.

bore_status bore_find_sensors(bore_survey *job);
void bore_survey_cameras(bore_survey *job);
void bore_survey_poses(bore_survey *job);
void bore_survey_lidars(bore_survey *job);
void bore_survey_scenes(bore_survey *job);
void bore_survey_other_imus(bore_survey *job);
bore_status bore_conclude_survey(bore_survey *job);

#endif
