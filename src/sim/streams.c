// Two sensors that record how one body turns.
#include <boresight/sim_streams.h>
#include <stdlib.h>

#include "base/nanoseconds.h"
#include "math/mat3.h"
#include "sim/waves.h"

static bore_mat3 attitude_at(const bore_waves *waves, double time_s, bore_mat3 body_from_sensor) {
  return bore_mat3_multiply(bore_rotation_from_vector(bore_waves_at(waves, time_s)),
                            body_from_sensor);
}

static bore_vec3 rate_at(const bore_waves *waves, double time_s, bore_mat3 body_from_sensor) {
  const double half_s = 1e-4;
  const bore_mat3 before = attitude_at(waves, time_s - half_s, body_from_sensor);
  const bore_mat3 after = attitude_at(waves, time_s + half_s, body_from_sensor);
  const bore_mat3 turn = bore_mat3_multiply(bore_mat3_transpose(before), after);
  return bore_scale(0.5 / half_s, bore_rotation_to_vector(turn));
}

typedef struct {
  bore_stream_sensor sensor;
  bore_mat3 body_from_sensor;
  int64_t clock_at_zero_ns;
} mounted_sensor;

static bool record(const bore_waves *waves, const mounted_sensor *mounted, double duration_s,
                   bore_random *random, bore_motion_stream *stream) {
  const bore_stream_sensor sensor = mounted->sensor;
  const size_t count = (size_t)(duration_s * sensor.rate_hz) + 1;
  const bool is_gyro = sensor.kind == BORE_STREAM_GYRO;
  int64_t *stamps_ns = calloc(count, sizeof *stamps_ns);
  bore_pose *poses = is_gyro ? NULL : calloc(count, sizeof *poses);
  bore_vec3 *rates = is_gyro ? calloc(count, sizeof *rates) : NULL;
  if (is_gyro) stream->imu = (bore_imu_samples){stamps_ns, rates, .count = count};
  if (!is_gyro) stream->trajectory = (bore_trajectory){poses, stamps_ns, .count = count};
  if (!stamps_ns || (!poses && !rates)) return false;

  const double start_s = bore_random_between(random, 0, 1);
  const bore_vec3 bias_rad_s = bore_random_vector(random, 0.01);
  bore_vec3 error = {0, 0, 0};
  for (size_t i = 0; i < count; i++) {
    const double time_s = start_s + (double)i / sensor.rate_hz;
    const double kept = sensor.kind == BORE_STREAM_ODOMETRY;
    stamps_ns[i] = bore_stamp_after(mounted->clock_at_zero_ns, time_s);
    error = bore_add(bore_scale(kept, error), bore_random_vector(random, sensor.noise));
    if (rates) {
      const bore_vec3 rate = rate_at(waves, time_s, mounted->body_from_sensor);
      rates[i] = bore_add(rate, bore_add(bias_rad_s, error));
    } else {
      const bore_mat3 attitude = attitude_at(waves, time_s, mounted->body_from_sensor);
      poses[i].rotation = bore_mat3_multiply(bore_rotation_from_vector(error), attitude);
    }
  }
  return true;
}

bore_status bore_sim_streams(const bore_stream_setup *setup, uint64_t seed,
                             bore_stream_pair *pair) {
  const int64_t unix_time_ns = 1800000000000000000;
  bore_random random = {seed};
  const bore_waves waves = bore_random_waves(setup->turning, &random);
  *pair = (bore_stream_pair){0};
  pair->time_offset_ns = bore_stamp_after(0, bore_random_between(&random, -3, 3) * 3600);
  pair->first_from_second = bore_rotation_from_vector(bore_random_vector(&random, 2));
  const mounted_sensor mounted[] = {
      {setup->sensors[0], bore_mat3_identity(), unix_time_ns},
      {setup->sensors[1], pair->first_from_second, unix_time_ns - pair->time_offset_ns},
  };
  for (size_t s = 0; s < 2; s++) {
    if (record(&waves, &mounted[s], setup->duration_s, &random, &pair->streams[s])) continue;
    bore_stream_pair_free(pair);
    return BORE_NO_MEMORY;
  }
  return BORE_OK;
}

void bore_stream_pair_free(bore_stream_pair *pair) {
  for (size_t s = 0; s < 2; s++) {
    free((void *)pair->streams[s].trajectory.poses);
    free((void *)pair->streams[s].trajectory.stamps_ns);
    free((void *)pair->streams[s].imu.gyro_rad_s);
    free((void *)pair->streams[s].imu.stamps_ns);
  }
  *pair = (bore_stream_pair){0};
}
