/// Watches a rig at work, and says which sensor's mount, focal length or clock has drifted.
///
/// It compares pairs of sensors: poses with a gyro, matches between two cameras, and the scans of
/// two LiDARs. Its verdict rests on the last 8 seconds and, for smaller changes, on the last
/// minute.
#ifndef BORESIGHT_CHECK_H
#define BORESIGHT_CHECK_H

#include <boresight/cloud.h>
#include <boresight/rig.h>

BORE_BEGIN_API

enum { BORE_MAX_CHECKED_SENSORS = 64 };

typedef enum {
  BORE_ASPECT_ROTATION,  ///< In radians, about the sensor's own axes.
  BORE_ASPECT_POSITION,  ///< In metres, along them.
  BORE_ASPECT_CLOCK,     ///< In seconds, to be added to its stamps.
  BORE_ASPECT_FOCAL,     ///< As a share of the focal length.
  BORE_ASPECTS,
} bore_aspect;

/// "rotation", "position", "clock" or "focal"; NULL past the last.
const char *bore_aspect_name(bore_aspect aspect);

typedef enum {
  BORE_UNTESTED,  ///< A change of 1 degree, 5 cm, 20 ms or 2% could go unnoticed.
  BORE_HOLDS,
  BORE_SUSPECT,  ///< Something has changed, and the data cannot tell this from another suspect.
  BORE_DRIFTED,
} bore_finding_state;

/// "untested", "holds", "suspect" or "drifted"; NULL past the last.
const char *bore_finding_state_name(bore_finding_state state);

/// One aspect of one sensor. Times are seconds of data since the first sample, or NaN for never.
typedef struct {
  bore_finding_state state;
  bore_vec3 change;  ///< Only x, for a clock or a focal length. NaN if no small change fits.
  bore_mat3 covariance;
  double size;   ///< The length of `change`.
  double limit;  ///< The change that would raise an alarm, in the direction that is seen worst.
  size_t fault;  ///< Suspects with the same number explain the same fault.
  double first_alarm_s, last_held_s;
  bore_aspect aspect;
} bore_finding;

typedef struct {
  char name[BORE_NAME_BYTES];
  bore_sensor_kind kind;
  bore_finding findings[BORE_ASPECTS];
  size_t samples;
  size_t dropouts, freezes,
      jumps;                ///< How often it fell silent, stuck at one value, or leapt in time.
  size_t repeats, invalid;  ///< Samples left out: with an old stamp, or not finite.
} bore_sensor_check;

typedef struct {
  bore_sensor_check sensors[BORE_MAX_CHECKED_SENSORS];  ///< All but the frames that gave no data.
  size_t sensor_count;
  double duration_s, first_alarm_s;
  bore_reason reason;
} bore_check_result;

typedef enum {
  BORE_SAMPLE_GYRO,
  BORE_SAMPLE_POSE,
  BORE_SAMPLE_MATCHES,
  BORE_SAMPLE_SCAN,
} bore_sample_kind;

/// One point, in two pictures that were taken at the same instant.
typedef struct {
  bore_vec2 pixel, other_pixel;
} bore_pixel_match;

/// Only the members of its kind are read, and nothing is kept.
typedef struct {
  bore_sample_kind kind;
  size_t sensor;     ///< Its index in the rig.
  int64_t stamp_ns;  ///< By the sensor's own clock.
  bore_vec3 gyro_rad_s;
  bore_mat3 world_from_sensor;  ///< From a source that does not use the gyro.
  size_t other_sensor;          ///< The second camera of the matches, most of which are right.
  const bore_pixel_match *matches;
  size_t match_count;
  bore_points scan;
} bore_check_sample;

/// Serves one thread at a time.
typedef struct bore_monitor bore_monitor;

/// Copies the rig. Sensors that no time offsets join are taken to share a clock.
bore_status bore_monitor_create(const bore_rig *rig, bore_monitor **monitor, bore_reason *reason);

/// NULL is allowed.
void bore_monitor_destroy(bore_monitor *monitor);

/// Its copy of the rig, which stays as it was given.
const bore_rig *bore_monitor_rig(const bore_monitor *monitor);

/// Seconds of data so far. A jump in a sensor's stamps does not count.
double bore_monitor_elapsed_s(const bore_monitor *monitor);

/// Give the samples as they arrive, each stream within two seconds of the others. A faulty one is
/// counted and left out; only one that does not suit the rig is refused. Once each sensor and each
/// pair has been seen, it allocates nothing.
bore_status bore_monitor_add(bore_monitor *monitor, const bore_check_sample *sample,
                             bore_reason *reason);

/// BORE_INCONSISTENT from the first alarm on. Otherwise BORE_UNDERDETERMINED while there is a
/// sensor of which nothing is tested. BORE_OK says only that what is tested holds. Allocates
/// nothing.
bore_status bore_monitor_result(const bore_monitor *monitor, bore_check_result *result);

/// The rig with what has drifted put right, to first order. `blamed` names the suspect that has
/// changed, or is NULL; it is BORE_UNDERDETERMINED to leave that open where it matters. A change
/// beyond 5 degrees, 20 cm, 40 ms or 10% is BORE_INCONSISTENT. End with bore_rig_free(). On failure
/// the rig is empty.
bore_status bore_monitor_correct(const bore_monitor *monitor, const char *blamed, bore_rig *rig,
                                 bore_reason *reason);

BORE_END_API

#endif
