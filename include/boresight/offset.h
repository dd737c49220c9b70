/// The delay between two streams of motion, from how they turn.
#ifndef BORESIGHT_OFFSET_H
#define BORESIGHT_OFFSET_H

#include <boresight/frames.h>

BORE_BEGIN_API

/// Stamped poses or, if there are none, a gyro's samples. It may span up to 12 hours.
typedef struct {
  bore_trajectory trajectory;  ///< Its translations are not used. Poses that are NaN are skipped.
  bore_imu_samples imu;
} bore_motion_stream;

/// A drift counts as measured from this many of its sigmas on.
enum { BORE_DRIFT_SIGMAS = 3 };

/// All zeros are the defaults.
typedef struct {
  double max_offset_s;  ///< The offset is known to be smaller than this, either way. 0 if not.
  bore_compute compute;
} bore_offset_options;

typedef struct {
  double time_offset_s;    ///< t_first = t_second + time_offset_s, amid the shared motion.
  int64_t time_offset_ns;  ///< The same, with every digit.

  /// Infinite if there is no estimate. If the clocks drift apart measurably, it includes how far
  /// the offset moves during the recording.
  double sigma_s;
  double drift_ppm, drift_sigma_ppm;  ///< How fast the offset grows.

  double alternative_s;  ///< Another offset that fits as well, or NaN.
  double correlation;    ///< Of the two angular velocities, once they are aligned.
  double overlap_s;      ///< For how long they were compared,
  double smoothing_s;    ///< and the deviation of the kernel that both were smoothed with.

  /// The streams match only if the poses of one are inverted: the second's, unless that is a gyro.
  bool inverted;
  /// Turns the second's angular velocity into the first's. Arbitrary about a lone axis of turn.
  bore_mat3 rotation;
  bore_reason reason;
} bore_offset_result;

/// Needs no guess: the clocks may be years apart, the two sensors mounted in any way on one body,
/// and either's poses inverted. Takes time in proportion to n log n.
///
/// Motion that repeats, or too little of it, is BORE_UNDERDETERMINED. Streams that do not match, or
/// only with a gyro in degrees a second, are BORE_INCONSISTENT.
bore_status bore_sync_offset(const bore_motion_stream *first, const bore_motion_stream *second,
                             const bore_offset_options *options, bore_offset_result *result);

BORE_END_API

#endif
