/// The files of `fuse`: observations in, and states out.
#ifndef BORESIGHT_OBSERVATIONS_H
#define BORESIGHT_OBSERVATIONS_H

#include <boresight/fuse.h>
#include <boresight/io.h>

BORE_BEGIN_API

typedef struct {
  bore_observation *observations;  ///< Their sensor is NULL, unless a column names it.
  size_t count;
  bore_storage *storage;
} bore_observation_list;

/// Reads poses, odometry, ranges or pixels. Odometry may also be poses, and a pixel with a depth
/// becomes of that kind. `convention` is as for bore_read_trajectory().
bore_status bore_read_observations(const char *path, bore_observation_kind kind,
                                   const char *convention, bore_observation_list *list,
                                   bore_reason *reason);

/// Writes those of one kind as CSV: odometry, ranges to beacons, pixels or poses.
bore_status bore_write_observations(const char *path, bore_observation_kind kind,
                                    const bore_observation *observations, size_t count,
                                    bore_reason *reason);

/// A .csv gets all of each state, a .mcap the poses with their covariance, and any other name the
/// poses alone, as from bore_write_motion().
bore_status bore_write_fused(const char *path, const bore_fused_state *states, size_t count,
                             bore_reason *reason);

BORE_END_API

#endif
