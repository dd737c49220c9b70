/// The monitor of check.h, run on files. Part of libboresight-io.
#ifndef BORESIGHT_CHECK_RECORDING_H
#define BORESIGHT_CHECK_RECORDING_H

#include <boresight/check.h>
#include <boresight/io.h>

BORE_BEGIN_API

/// A finding that was tested, at some time.
typedef struct {
  double time_s, size, limit;
  size_t sensor;  ///< Its index in the rig.
  bore_aspect aspect;
  bore_finding_state state;
} bore_check_moment;

typedef struct {
  const bore_check_moment *moments;  ///< Of some hundred instants, in order.
  size_t count;
  bore_storage *storage;  ///< Its warning names the topics that were left out.
} bore_check_history;

/// Gives a monitor the IMU samples, poses and scans of a recording, and a table of matches with the
/// columns t, camera_a, u_a, v_a, camera_b, u_b, v_b. Either path may be NULL, and so may
/// `compute`. Ask the monitor for its result afterwards.
bore_status bore_check_recording(bore_monitor *monitor, const char *recording, const char *matches,
                                 const bore_compute *compute, bore_check_history *history,
                                 bore_reason *reason);

BORE_END_API

#endif
