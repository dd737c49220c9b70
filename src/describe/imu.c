#include <boresight/calibrate_imu.h>
#include <math.h>

#include "base/sizes.h"
#include "describe/summary.h"

#define MEMBER(name, kind) BORE_MEMBER(bore_imu_calibration, name, BORE_MEMBER_##kind)

static const bore_member calibration_members[] = {
    MEMBER(imu_from_sensor, POSE),
    BORE_UNCERTAINTY_MEMBERS(bore_imu_calibration),
    MEMBER(time_offset_s, NUMBER),
    MEMBER(time_offset_sigma_s, NUMBER),
    MEMBER(line_delay_s, NUMBER),
    MEMBER(line_delay_sigma_s, NUMBER),
    MEMBER(measurements, COUNT),
    MEMBER(rms_px, NUMBER),
    MEMBER(rms_m, NUMBER),
    MEMBER(rms_rad, NUMBER),
    MEMBER(outlier_share, NUMBER),
    MEMBER(start_s, NUMBER),
    MEMBER(duration_s, NUMBER),
    {"gyro_bias_rad_s", BORE_MEMBER_VECTOR, offsetof(bore_imu_calibration, bias.gyro_rad_s), NULL},
    {"accel_bias_m_s2", BORE_MEMBER_VECTOR, offsetof(bore_imu_calibration, bias.accel_m_s2), NULL},
    MEMBER(gravity_m_s2, VECTOR),
    MEMBER(scale, NUMBER),
    MEMBER(scale_sigma, NUMBER),
    MEMBER(gyro_matrix, MATRIX),
    MEMBER(accel_matrix, MATRIX),
    MEMBER(accel_delay_s, NUMBER),
};

static void summarize_fit(const bore_imu_calibration *result, FILE *text) {
  if (isnan(result->rms_px)) {
    bore_summary_line(text, "residuals", "%s and %s rms in %zu poses; %.1f%% lie far out",
                      bore_phrase_length(result->rms_m).text,
                      bore_phrase_angle(result->rms_rad).text, result->measurements,
                      100 * result->outlier_share);
  } else {
    bore_summary_line(text, "residuals", "%.2f px rms in %zu views; %.1f%% of corners lie far out",
                      result->rms_px, result->measurements, 100 * result->outlier_share);
  }
  if (result->line_delay_s != 0) {
    bore_summary_line(text, "shutter", "rolling, by %.2f +- %.2f us a row",
                      1e6 * result->line_delay_s, 1e6 * result->line_delay_sigma_s);
  }
  if (result->is_misscaled) {
    bore_summary_line(text, "scale", "a metre of the %s is really %.4g m, and was taken so",
                      isnan(result->rms_px) ? "poses" : "board", result->scale);
  }
  bore_summary_line(text, "biases", "%s rad/s and %s m/s^2",
                    bore_phrase_vector(result->bias.gyro_rad_s).text,
                    bore_phrase_vector(result->bias.accel_m_s2).text);
  bore_summary_line(
      text, "used", "%.1f s, from %.1f s after the IMU's first sample%s", result->duration_s,
      result->start_s,
      result->duration_s > BORE_MAX_IMU_SECONDS - 1 ? ": the stretch that turns most" : "");
}

static void summarize_calibration(const void *untyped, bore_status status, bore_frame_names names,
                                  FILE *text) {
  const bore_imu_calibration *result = untyped;
  if (result->measurements == 0) return;
  if (status == BORE_INCONSISTENT) fputs("The best attempt, for diagnosis only:\n", text);
  fprintf(text, "imu_from_sensor takes points of %s into the frame of %s\n", names.source,
          names.target);
  bore_summary_transform(text, result->imu_from_sensor, 1);
  if (status != BORE_INCONSISTENT)
    bore_summary_uncertainty(text, &result->uncertainty, "the sensor");
  bore_summary_line(text, "offset", "t_imu = t_sensor %c %.6f s, +- %s",
                    result->time_offset_s < 0 ? '-' : '+', fabs(result->time_offset_s),
                    bore_phrase_time(result->time_offset_sigma_s).text);
  summarize_fit(result, text);
}

const bore_description bore_imu_calibration_description = {
    calibration_members, BORE_COUNT_OF(calibration_members), summarize_calibration};

#undef MEMBER
#define MEMBER(name, kind) BORE_MEMBER(bore_imu_noise_result, name, BORE_MEMBER_##kind)

// clang-format off
#define FIGURE(name)                                                    \
  {#name, BORE_MEMBER_NUMBER, offsetof(bore_imu_noise_result, noise.name), NULL}, \
  {#name "_sigma", BORE_MEMBER_NUMBER, offsetof(bore_imu_noise_result, noise_sigma.name), NULL}
// clang-format on

static const bore_member noise_members[] = {
    FIGURE(gyroscope_noise_density),
    FIGURE(gyroscope_random_walk),
    FIGURE(accelerometer_noise_density),
    FIGURE(accelerometer_random_walk),
    MEMBER(gyroscope_bias_instability, NUMBER),
    MEMBER(accelerometer_bias_instability, NUMBER),
    MEMBER(gyro_bias_rad_s, VECTOR),
    MEMBER(duration_s, NUMBER),
    MEMBER(rate_hz, NUMBER),
};

static void summarize_noise(const void *untyped, bore_status status, bore_frame_names names,
                            FILE *text) {
  const bore_imu_noise_result *result = untyped;
  if (result->curve_count == 0) return;
  bore_summary_line(text, "recording", "%s: %.0f s at %.4g Hz", names.source, result->duration_s,
                    result->rate_hz);
  if (status == BORE_INCONSISTENT) return;
  const bore_imu_noise *noise = &result->noise, *sigma = &result->noise_sigma;
  const char *const figure = "%-28s %.3e +- %.1e %s\n";
  fprintf(text, figure, "gyroscope_noise_density", noise->gyroscope_noise_density,
          sigma->gyroscope_noise_density, "rad/s/sqrt(Hz)");
  fprintf(text, figure, "gyroscope_random_walk", noise->gyroscope_random_walk,
          sigma->gyroscope_random_walk, "rad/s^2/sqrt(Hz)");
  fprintf(text, figure, "accelerometer_noise_density", noise->accelerometer_noise_density,
          sigma->accelerometer_noise_density, "m/s^2/sqrt(Hz)");
  fprintf(text, figure, "accelerometer_random_walk", noise->accelerometer_random_walk,
          sigma->accelerometer_random_walk, "m/s^3/sqrt(Hz)");
  bore_summary_line(text, "instability", "%.3g deg/h and %.3g mm/s^2",
                    result->gyroscope_bias_instability * 3600 * 180 / M_PI,
                    1e3 * result->accelerometer_bias_instability);
}

const bore_description bore_imu_noise_description = {noise_members, BORE_COUNT_OF(noise_members),
                                                     summarize_noise};
