/// Several sensors' estimates of where an object is, in one frame and at one time, made into one.
#ifndef BORESIGHT_COMBINE_H
#define BORESIGHT_COMBINE_H

#include <boresight/rig.h>

BORE_BEGIN_API

enum { BORE_MAX_COMBINED = 256 };  ///< The most estimates of one object.

typedef struct {
  bore_vec3 position_m;
  bore_mat3 covariance;
} bore_position;

typedef struct {
  /// BORE_INCONSISTENT if the estimates disagree and no majority is clearly right, and
  /// BORE_BAD_INPUT if none is usable or there are too many. The numbers are then NaN.
  bore_status status;
  uint32_t used;
  bore_position estimate;
} bore_combined;

/// Combines those estimates of one object that agree, and flags the rest in `rejected`, with any
/// that is not finite or whose covariance is not symmetric and positive definite. If the errors are
/// `independent` their information adds up. Otherwise it is their covariance intersection, which
/// holds for any correlation. Allocates nothing.
bore_combined bore_combine_object(const bore_position *estimates, size_t count, bool independent,
                                  bool *rejected);

/// The input of bore_combine(), and the caller's room for its output.
typedef struct {
  size_t count, object_count, sensor_count;
  const bore_position *estimates;
  const int64_t *object_of_row, *sensor_of_row;  ///< Counted from 0. No two rows share both.
  bool *rejected;                                ///< One for each row.
  bore_combined *objects;                        ///< One for each object.
  bore_sensor_verdict *sensors;                  ///< One for each sensor. The caller names them.
} bore_estimates;

/// All zeros are the defaults.
typedef struct {
  bool independent;
  bore_compute compute;
} bore_combine_options;

typedef struct {
  bool independent;
  size_t combined, inconsistent;  ///< Objects.
  size_t dropped;                 ///< Rows that are not usable.

  /// The most that a sensor differs from the others throughout, or 0; and how many times more than
  /// they state its estimates scatter, or 1. The covariances include both.
  double offset_m, scatter_ratio;
  bore_sensor_verdicts sensors;
  bore_reason reason;
} bore_combine_result;

/// bore_combine_object() for many, which also show any sensor that is wrong throughout, or less
/// sure than it states. NULL options mean the defaults. With a workspace it allocates nothing.
bore_status bore_combine(const bore_estimates *rows, const bore_combine_options *options,
                         bore_combine_result *result);

BORE_END_API

#endif
