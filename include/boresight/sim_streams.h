/// Simulated streams of a body's turning, and a device's stamps as they arrive.
#ifndef BORESIGHT_SIM_STREAMS_H
#define BORESIGHT_SIM_STREAMS_H

#include <boresight/clock.h>
#include <boresight/offset.h>

BORE_BEGIN_API

typedef enum {
  BORE_TURNING_FREELY,     ///< As in a hand: irregularly, about every axis.
  BORE_TURNING_ONE_AXIS,   ///< As a vehicle does.
  BORE_TURNING_REPEATING,  ///< The same four seconds again and again, which leaves the offset open.
  BORE_TURNING_NONE,
} bore_turning_kind;

typedef enum {
  BORE_STREAM_POSES,     ///< Each with noise of its own, as from a marker.
  BORE_STREAM_ODOMETRY,  ///< Poses whose noise adds up.
  BORE_STREAM_GYRO,      ///< With a bias.
} bore_stream_kind;

typedef struct {
  bore_stream_kind kind;
  double rate_hz;
  double noise;  ///< Of each sample, about each axis: radians, or radians a second for a gyro.
} bore_stream_sensor;

typedef struct {
  bore_turning_kind turning;
  double duration_s;
  bore_stream_sensor sensors[2];
} bore_stream_setup;

/// Two sensors on one body, which start within a second of each other. Their clocks are up to three
/// hours apart.
typedef struct {
  bore_motion_stream streams[2];
  int64_t time_offset_ns;  ///< t_first = t_second + time_offset_ns.
  bore_mat3 first_from_second;
} bore_stream_pair;

/// Fails only with BORE_NO_MEMORY.
bore_status bore_sim_streams(const bore_stream_setup *setup, uint64_t seed, bore_stream_pair *pair);
void bore_stream_pair_free(bore_stream_pair *pair);

typedef struct {
  double rate_hz;
  double jitter_s;       ///< The mean of an exponential delay,
  bool two_sided;        ///< or else the deviation of normal noise.
  double warming_ppm_s;  ///< How fast the skew changes.
} bore_arrival_setup;

/// Writes `count` messages in the device's order, and when each was sent by the host's clock.
/// Returns the skew at the start, in ppm, which the seed chooses.
double bore_sim_arrivals(const bore_arrival_setup *setup, uint64_t seed, size_t count,
                         bore_stamp_pair *pairs, int64_t *true_ns);

BORE_END_API

#endif
