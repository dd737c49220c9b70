#include <math.h>

#include "base/sizes.h"
#include "base/status.h"
#include "describe/summary.h"
#include "fuse/kinds.h"

static bore_value sensor_of(const void *stream) {
  return (bore_value){.text = ((const bore_stream_health *)stream)->sensor};
}

static bore_value kind_of(const void *stream) {
  return (bore_value){.text =
                          bore_observation_kind_name(((const bore_stream_health *)stream)->kind)};
}

#define COUNT(name) BORE_MEMBER(bore_stream_health, name, BORE_MEMBER_COUNT)

enum { FIRST_FAULT = 5, FAULTS = 6 };

static const bore_member stream_members[] = {
    BORE_DERIVED_MEMBER(sensor, sensor_of),
    BORE_DERIVED_MEMBER(kind, kind_of),
    COUNT(received),
    COUNT(used),
    COUNT(reordered),
    COUNT(rejected),
    COUNT(frozen),
    COUNT(repeated),
    COUNT(mistimed),
    COUNT(invalid),
    COUNT(dropouts),
    BORE_MEMBER(bore_stream_health, mount_error_m, BORE_MEMBER_NUMBER),
    BORE_MEMBER(bore_stream_health, mount_error_rad, BORE_MEMBER_NUMBER),
    BORE_MEMBER(bore_stream_health, clock_error_s, BORE_MEMBER_NUMBER),
};

const bore_description bore_stream_description = {stream_members, BORE_COUNT_OF(stream_members),
                                                  NULL};

static bore_value streams_of(const void *untyped) {
  const bore_fuse_result *result = untyped;
  return (bore_value){.description = &bore_stream_description,
                      .records = result->streams,
                      .rows = result->stream_count,
                      .row_bytes = sizeof *result->streams};
}

static bore_value imu_noise_of(const void *result) {
  return (bore_value){.numbers = (const double *)&((const bore_fuse_result *)result)->noise.imu,
                      .rows = 4};
}

static bore_value sigmas_of(const void *result) {
  return (bore_value){.numbers = (const double *)((const bore_fuse_result *)result)->noise.sigma,
                      .rows = BORE_OBSERVATION_KINDS,
                      .columns = BORE_NOISE_PARTS,
                      .row_bytes = BORE_NOISE_PARTS * sizeof(double)};
}

#define MEMBER(name, kind) BORE_MEMBER(bore_fuse_result, name, BORE_MEMBER_##kind)
// clang-format off
#define LAST(name, member, kind) {name, BORE_MEMBER_##kind, offsetof(bore_fuse_result, last.member), NULL}
// clang-format on

static const bore_member members[] = {
    MEMBER(rows, COUNT),
    MEMBER(duration_s, NUMBER),
    MEMBER(position_sigma_m, NUMBER),
    MEMBER(rotation_sigma_rad, NUMBER),
    LAST("world_from_imu", world_from_imu, POSE),
    LAST("covariance", covariance, COVARIANCE),
    LAST("gyro_bias_rad_s", bias.gyro_rad_s, VECTOR),
    LAST("accel_bias_m_s2", bias.accel_m_s2, VECTOR),
    LAST("gravity_m_s2", gravity_m_s2, VECTOR),
    LAST("odometry_scale", odometry_scale, NUMBER),
    LAST("time_offset_s", time_offset_s, NUMBER),
    LAST("restarts", restarts, COUNT),
    BORE_DERIVED_MEMBER(imu_noise, imu_noise_of),
    BORE_DERIVED_MEMBER(sigmas, sigmas_of),
    BORE_DERIVED_MEMBER(streams, streams_of),
};

static void write_stream(const bore_fuse_result *result, const bore_stream_health *stream,
                         FILE *text) {
  const bore_kind_facts *kind = &bore_kinds[stream->kind];
  bore_reason line = {0};
  for (size_t i = FIRST_FAULT; i < FIRST_FAULT + FAULTS; i++) {
    const size_t count = *(const size_t *)((const char *)stream + stream_members[i].offset);
    if (count > 0) bore_reason_append(&line, ", %s %zu", stream_members[i].name, count);
  }
  for (size_t i = 0; i < BORE_NOISE_PARTS && kind->sigmas[i].unit; i++) {
    bore_reason_append(&line, "%s %.2g %s", i ? "," : "; noise",
                       result->noise.sigma[stream->kind][i], kind->sigmas[i].unit);
  }
  if (stream->kind == BORE_OBSERVED_IMU) {
    const double *of_matrices = result->noise.sigma[BORE_OBSERVED_IMU];
    bore_reason_append(&line, "; densities %.2g and %.2g; axes %.2g%% and %.2g%%",
                       result->noise.imu.gyroscope_noise_density,
                       result->noise.imu.accelerometer_noise_density,
                       100 * of_matrices[BORE_GYRO_PART], 100 * of_matrices[BORE_ACCEL_PART]);
  }
  bore_summary_line(text, kind->name, "%s: used %zu of %zu%s", stream->sensor, stream->used,
                    stream->received, line.text);
}

static void write_misplacement(const bore_stream_health *stream, FILE *text) {
  bore_reason line = {0};
  if (stream->mount_error_m != 0)
    bore_reason_append(&line, ", shifted by %s", bore_phrase_length(stream->mount_error_m).text);
  if (stream->mount_error_rad != 0)
    bore_reason_append(&line, ", turned by %s", bore_phrase_angle(stream->mount_error_rad).text);
  if (stream->clock_error_s != 0)
    bore_reason_append(&line, ", mistimed by %s",
                       bore_phrase_time(fabs(stream->clock_error_s)).text);
  if (!line.text[0]) return;
  bore_summary_line(text, "", "seems%s, which widens the covariance; %s", line.text + 1,
                    bore_kind_is_fix(stream->kind) ? "see calibrate imu" : "correct the rig");
}

static void summarize(const void *untyped, bore_status status, bore_frame_names names, FILE *text) {
  const bore_fuse_result *result = untyped;
  const bore_fused_state *last = &result->last;
  bore_summary_line(text, "states", "%zu of %s, over %.1f s", result->rows, names.source,
                    result->duration_s);
  for (size_t i = 0; i < result->stream_count; i++) {
    write_stream(result, result->streams + i, text);
    write_misplacement(result->streams + i, text);
  }
  if (last->restarts > 0) {
    bore_summary_line(text, "restarts", "%zu: a sensor jumped, or the estimate was lost",
                      last->restarts);
  }
  if (status != BORE_OK) return;
  bore_summary_line(text, "uncertainty", "%s and %s (one sigma), at the median",
                    bore_phrase_length(result->position_sigma_m).text,
                    bore_phrase_angle(result->rotation_sigma_rad).text);
  bore_summary_line(text, "biases", "%s rad/s and %s m/s^2",
                    bore_phrase_vector(last->bias.gyro_rad_s).text,
                    bore_phrase_vector(last->bias.accel_m_s2).text);
  bore_summary_line(text, "gravity", "%s m/s^2", bore_phrase_vector(last->gravity_m_s2).text);
  if (last->time_offset_s != 0)
    bore_summary_line(text, "offset", "t_imu = t_poses %+.4f s", last->time_offset_s);
  if (last->odometry_scale != 1)
    bore_summary_line(text, "scale", "the odometry reads %.4f m a metre", last->odometry_scale);
}

const bore_description bore_fuse_description = {members, BORE_COUNT_OF(members), summarize};
