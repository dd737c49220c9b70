#include <stdlib.h>

#include "armor/audit.h"
#include "armor/doubt.h"
#include "armor/options.h"
#include "armor/single.h"
#include "armor/vehicle/fleet.h"
#include "armor/window/window.h"
#include "base/status.h"

enum { SCRATCH_BYTES = 8192 };

struct bore_tracker {
  bore_camera camera;
  bore_track_options options;
  bore_arena memory, scratch;
  bore_fleet *fleet;      // Only for its method.
  bore_windows *windows;  // Likewise.
  bore_audit audit;
  bore_swing swing;
  bore_swing_faults faults;  // As of the last frame with a sighting, as is the doubt.
  bore_doubt doubt;
  bool has_started;
  int64_t stamp_ns;    // Of the last frame.
  bore_mat3 attitude;  // Of the camera then.
  bore_turning turning;
  bore_plate_estimate blank;
  bore_sighting sightings[BORE_MOST_DETECTIONS];
};

// Each of these structs holds only doubles.
static void fill_with_nan(void *values, size_t bytes) {
  for (size_t i = 0; i < bytes / sizeof(double); i++) ((double *)values)[i] = NAN;
}

static void start_afresh(bore_tracker *tracker) {
  if (tracker->fleet) bore_fleet_clear(tracker->fleet);
  if (tracker->windows) bore_windows_clear(tracker->windows);
  bore_swing_start(&tracker->swing, tracker->options.clock_sigma_s);
  tracker->faults = bore_swing_find(&tracker->swing);
  tracker->has_started = false;
  tracker->turning = (bore_turning){0};
}

bore_status bore_tracker_create(const bore_camera *camera, const bore_track_options *options,
                                bore_tracker **tracker, bore_reason *reason) {
  *tracker = NULL;
  if (reason) reason->text[0] = '\0';
  const bore_track_options chosen = options ? *options : bore_track_defaults();
  bore_status status = bore_camera_check(camera, reason);
  if (status == BORE_OK) status = bore_check_track_options(&chosen, reason);
  if (status != BORE_OK) return status;

  bore_tracker *made = calloc(1, sizeof *made);
  if (!made) return bore_fail(reason, BORE_NO_MEMORY, "out of memory");
  made->camera = *camera;
  made->options = chosen;
  if (chosen.simd == BORE_SIMD_WIDEST) made->options.simd = bore_simd_widest();
  made->options.mount_covariance = bore_track_mount_covariance(&chosen);
  made->audit = bore_audit_start(&made->camera, &made->options);
  fill_with_nan(&made->blank.plate, sizeof made->blank.plate);
  fill_with_nan(&made->blank.vehicle, sizeof made->blank.vehicle);
  fill_with_nan(made->blank.residuals_px, sizeof made->blank.residuals_px);
  made->scratch = bore_arena_within(&made->memory, SCRATCH_BYTES);
  if (chosen.method == BORE_TRACK_VEHICLE) {
    made->fleet = bore_fleet_create(&made->options, &made->memory);
  } else if (chosen.method == BORE_TRACK_WINDOW) {
    made->windows = bore_windows_create(&made->options, &made->memory);
  }
  if (made->memory.exhausted) {
    bore_tracker_destroy(made);
    return bore_fail(reason, BORE_NO_MEMORY, "out of memory");
  }
  start_afresh(made);
  *tracker = made;
  return BORE_OK;
}

void bore_tracker_destroy(bore_tracker *tracker) {
  if (tracker) bore_arena_free(&tracker->memory);
  free(tracker);
}

// Returns why the frame cannot be used, or NULL.
static const char *admit(bore_tracker *tracker, const bore_track_frame *frame) {
  if (frame->count > BORE_MOST_DETECTIONS) return "the frame has more than 32 detections";
  if (frame->world_from_gimbal && !bore_is_rigid(frame->world_from_gimbal)) {
    return "the attitude is missing at this stamp, or is not a rotation";
  }
  if (tracker->has_started && frame->stamp_ns <= tracker->stamp_ns) {
    if (bore_seconds_between(frame->stamp_ns, tracker->stamp_ns) <= tracker->options.lost_s) {
      return "the stamp is not later than the last frame's; give the frames in order";
    }
    start_afresh(tracker);
  }
  return NULL;
}

// Makes this frame the last, and returns how the camera turns. That rests on the earlier frames
// alone: a rate that shared this attitude's noise would seem to explain it.
static bore_turning advance(bore_tracker *tracker, int64_t stamp_ns, bore_mat3 attitude) {
  const bore_turning earlier = tracker->turning;
  if (tracker->has_started) {
    bore_turning_follow(&tracker->turning, tracker->attitude, attitude,
                        bore_seconds_between(tracker->stamp_ns, stamp_ns));
  }
  tracker->has_started = true;
  tracker->stamp_ns = stamp_ns;
  tracker->attitude = attitude;
  return earlier;
}

static void run_method(bore_tracker *tracker, const bore_moment *moment) {
  switch (tracker->options.method) {
    case BORE_TRACK_VEHICLE:
      bore_fleet_update(tracker->fleet, moment, &tracker->swing);
      break;
    case BORE_TRACK_FRAME:
      bore_estimate_by_frame(moment);
      break;
    case BORE_TRACK_WINDOW:
      bore_windows_update(tracker->windows, moment);
      break;
    case BORE_TRACK_IPPE:
      bore_estimate_by_ippe(moment);
      break;
  }
}

// Takes estimates from the frame of a camera that was taken to be level into the world.
static void move_to_world(const bore_moment *moment, bore_pose world_from_camera) {
  const bore_pose world_from_level =
      bore_pose_compose(world_from_camera, bore_pose_inverse(bore_forward_mount()));
  for (size_t i = 0; i < moment->count; i++) {
    bore_plate *plate = &moment->estimates[i]->plate;
    *plate = bore_plate_moved(world_from_level, plate);
  }
}

static void allow_for_mount(bore_tracker *tracker, const bore_moment *moment,
                            bore_pose world_from_gimbal) {
  tracker->doubt = bore_doubt_of_mount(&tracker->options, world_from_gimbal);
  tracker->faults = bore_swing_find(&tracker->swing);
  bore_doubt_add_faults(&tracker->doubt, &tracker->faults, &tracker->turning, tracker->attitude);
  for (size_t i = 0; i < moment->count; i++) {
    bore_doubt_widen_plate(&tracker->doubt, &moment->estimates[i]->plate);
    bore_doubt_widen_vehicle(&tracker->doubt, &moment->estimates[i]->vehicle);
  }
}

static void estimate(bore_tracker *tracker, const bore_track_frame *frame,
                     bore_plate_estimate *estimates) {
  const bore_track_options *options = &tracker->options;
  const bore_pose *gimbal = frame->world_from_gimbal;
  const bore_pose world_from_camera =
      gimbal ? bore_pose_compose(*gimbal, options->gimbal_from_camera) : bore_forward_mount();
  bore_plate_estimate *usable[BORE_MOST_DETECTIONS];
  bore_moment moment = {.stamp_ns = frame->stamp_ns,
                        .knows_gravity = gimbal && !options->tilt_in_camera,
                        .sightings = tracker->sightings,
                        .estimates = usable,
                        .arena = &tracker->scratch};
  const bore_pose viewpoint = moment.knows_gravity ? world_from_camera : bore_forward_mount();
  const bore_turning turning = advance(tracker, frame->stamp_ns, world_from_camera.rotation);
  const bore_vec3 shake_rad2_s = bore_turning_shake(&turning, tracker->faults.shaking_lag_s);
  for (size_t i = 0; i < frame->count; i++) {
    const bore_plate_detection *detection = &frame->detections[i];
    estimates[i].skipped = bore_sighting_from(&tracker->camera, options, viewpoint, detection,
                                              &tracker->sightings[moment.count]);
    if (estimates[i].skipped) continue;
    tracker->sightings[moment.count].turn_rad_s = turning.rate_rad_s;
    tracker->sightings[moment.count].shake_rad2_s = shake_rad2_s;
    usable[moment.count++] = &estimates[i];
    bore_audit_detection(&tracker->audit, detection, gimbal, &tracker->scratch);
  }
  moment.variance_px2 = tracker->audit.variance_px2;
  run_method(tracker, &moment);
  if (gimbal && options->tilt_in_camera) move_to_world(&moment, world_from_camera);
  if (gimbal && moment.count) allow_for_mount(tracker, &moment, *gimbal);
}

bore_status bore_tracker_update(bore_tracker *tracker, const bore_track_frame *frame,
                                bore_plate_estimate *estimates, bore_reason *reason) {
  if (reason) reason->text[0] = '\0';
  const char *fault = admit(tracker, frame);
  for (size_t i = 0; i < frame->count; i++) {
    estimates[i] = tracker->blank;
    estimates[i].skipped = fault;
  }
  if (fault) return bore_fail(reason, BORE_BAD_INPUT, "%s", fault);
  estimate(tracker, frame, estimates);
  for (size_t i = 0; i < frame->count; i++) {
    bore_audit_estimate(&tracker->audit, &frame->detections[i], frame->world_from_gimbal != NULL,
                        &estimates[i]);
  }
  if (!frame->count) return BORE_OK;
  const bore_status status = bore_swing_verdict(&tracker->faults, reason);
  return status == BORE_OK ? bore_audit_verdict(&tracker->audit, reason) : status;
}

bool bore_tracker_predict(const bore_tracker *tracker, size_t track, int64_t stamp_ns,
                          bore_vehicle_forecast *forecast) {
  if (!tracker->fleet || !bore_fleet_predict(tracker->fleet, track, stamp_ns, forecast))
    return false;
  bore_doubt_widen_vehicle(&tracker->doubt, &forecast->vehicle);
  for (size_t p = 0; p < forecast->plate_count; p++)
    bore_doubt_widen_plate(&tracker->doubt, &forecast->plates[p]);
  return true;
}
