// The pages of `calibrate imu` and `calibrate imu-noise`.
#include "report/imu.h"

#include <boresight/report.h>
#include <math.h>

#include "base/sizes.h"
#include "describe/summary.h"
#include "math/vec3.h"
#include "report/plot.h"

static const bore_key AXES[] = {{BORE_INK_RED, "x"}, {BORE_INK_ORANGE, "y"}, {BORE_INK_BLUE, "z"}};

// Up to three lines. A value that is not finite breaks its line.
typedef struct {
  size_t lines, count;
  bore_xy points[3][BORE_IMU_TIMELINE];
} chart;

static void draw_chart(bore_page *page, const chart *data, const char *x_label,
                       const char *y_label) {
  bore_axes axes = {"", bore_plot_empty_axis(x_label), bore_plot_empty_axis(y_label), .wide = true};
  for (size_t line = 0; line < data->lines; line++)
    bore_plot_hold(&axes, data->points[line], data->count);
  bore_plot_pad(&axes.x);
  bore_plot_pad(&axes.y);
  bore_page_begin_row(page);
  const bore_plot plot = bore_plot_begin(page, axes);
  for (size_t line = 0; line < data->lines; line++) {
    for (const bore_xy *end = data->points[line] + 1; end < data->points[line] + data->count;
         end++) {
      if (!isfinite(end[-1].y + end->y)) continue;
      bore_plot_segment(&plot, end[-1], *end, data->lines > 1 ? AXES[line].ink : BORE_INK_BLUE);
    }
  }
  bore_plot_end(&plot);
  bore_page_end_row(page);
}

// Draws the member of each moment that lies at `offset`: one number, or three.
static void draw_timeline(bore_page *page, const bore_imu_calibration *result, size_t offset,
                          size_t lines, double factor, const char *label) {
  chart data = {lines, BORE_IMU_TIMELINE, {{{0, 0}}}};
  for (size_t i = 0; i < BORE_IMU_TIMELINE; i++) {
    const double *values = (const double *)((const char *)(result->timeline + i) + offset);
    for (size_t line = 0; line < lines; line++) {
      data.points[line][i] = (bore_xy){result->timeline[i].time_s, factor * values[line]};
    }
  }
  draw_chart(page, &data, "seconds from the IMU's first sample", label);
}

static void write_sensor(bore_page *page, const bore_imu_calibration_call *call, size_t sensor) {
  const bore_imu_calibration *result = call->results + sensor;
  const bore_phrase position = bore_phrase_length(result->uncertainty.position_sigma_m);
  const bore_phrase rotation = bore_phrase_angle(result->uncertainty.rotation_sigma_rad);
  const bore_phrase offset = bore_phrase_time(result->time_offset_sigma_s);
  const bore_phrase free = bore_phrase_from("%zu of 6", result->uncertainty.unobservable_count);
  const bore_card cards[] = {{"Position, one sigma", position.text},
                             {"Rotation, one sigma", rotation.text},
                             {"Offset, one sigma", offset.text},
                             {"Free directions", free.text}};
  bore_page_section(page, call->sensor_names[sensor],
                    "Its residuals should stay near one times its noise. Peaks mark blur, slipping "
                    "stamps or a mount that flexes; breaks, times when it saw nothing.");
  if (call->status != BORE_INCONSISTENT) bore_page_cards(page, cards, BORE_COUNT_OF(cards));
  draw_timeline(page, result, offsetof(bore_imu_moment, misfit), 1, 1, "residuals over noise");
  bore_page_summary(page, &bore_imu_calibration_description, result, call->status,
                    (bore_frame_names){call->sensor_names[sensor], call->imu_name});
}

void bore_page_imu_motion(bore_page *page, const bore_imu_calibration *result) {
  double squares[3] = {0};
  for (size_t i = 0; i < BORE_IMU_TIMELINE; i++) {
    double rate[3];
    bore_vec3_to(result->timeline[i].rate_rad_s, rate);
    for (int axis = 0; axis < 3; axis++) squares[axis] += rate[axis] * rate[axis];
  }
  int least = squares[1] < squares[0];
  if (squares[2] < squares[least]) least = 2;
  const bore_phrase advice = bore_phrase_from(
      "A shift along one axis shows only in turns about the others. The IMU turned least about %c.",
      "xyz"[least]);
  bore_page_section(page, "Motion", advice.text);
  bore_page_legend(page, AXES, 3);
  draw_timeline(page, result, offsetof(bore_imu_moment, rate_rad_s), 3, 180 / M_PI, "deg/s, rms");

  bore_page_section(
      page, "Biases",
      "They should drift slowly. Swings that follow the motion are errors of the model.");
  bore_page_legend(page, AXES, 3);
  draw_timeline(page, result, offsetof(bore_imu_moment, bias.gyro_rad_s), 3, 180 / M_PI,
                "gyro (deg/s)");
  draw_timeline(page, result, offsetof(bore_imu_moment, bias.accel_m_s2), 3, 1,
                "accelerometer (m/s^2)");
}

bore_status bore_report_imu_calibration(const char *path, const bore_imu_calibration_call *call,
                                        bore_reason *reason) {
  bore_page page;
  const bore_status status = bore_page_begin(&page, reason, "Sensors on %s", call->imu_name);
  if (status != BORE_OK) return status;
  bore_page_verdict(&page, call->status, &call->results->reason);
  if (call->results->measurements > 0) {
    for (size_t i = 0; i < call->count; i++) write_sensor(&page, call, i);
    bore_page_imu_motion(&page, call->results);
  }
  return bore_page_end(&page, path, reason);
}

// The Allan deviation that a density and a walk would give.
static bore_xy stated_point(double averaging_s, double density, double walk) {
  const double variance = density * density / averaging_s + walk * walk * averaging_s / 3;
  return (bore_xy){log10(averaging_s), log10(variance) / 2};
}

bore_status bore_report_imu_noise(const char *path, const char *imu_name,
                                  const bore_imu_noise_result *result, bore_status status,
                                  bore_reason *reason) {
  bore_page page;
  const bore_status begun = bore_page_begin(&page, reason, "The noise of %s", imu_name);
  if (begun != BORE_OK) return begun;
  bore_page_verdict(&page, status, &result->reason);
  if (result->curve_count == 0) return bore_page_end(&page, path, reason);

  const bore_imu_noise *noise = &result->noise;
  chart gyro = {.lines = status == BORE_INCONSISTENT ? 1 : 2, .count = result->curve_count},
        accel = gyro;
  for (size_t i = 0; i < result->curve_count; i++) {
    const bore_allan_point point = result->curve[i];
    gyro.points[0][i] = (bore_xy){log10(point.averaging_s), log10(point.gyro_rad_s)};
    accel.points[0][i] = (bore_xy){log10(point.averaging_s), log10(point.accel_m_s2)};
    gyro.points[1][i] = stated_point(point.averaging_s, noise->gyroscope_noise_density,
                                     noise->gyroscope_random_walk);
    accel.points[1][i] = stated_point(point.averaging_s, noise->accelerometer_noise_density,
                                      noise->accelerometer_random_walk);
  }
  bore_page_section(&page, "Allan deviation",
                    "White noise falls with a slope of a half, and a random walk rises with it. A "
                    "curve that never turns up needs a longer recording. The IMU's filter lowers "
                    "its start, and flicker raises its middle.");
  const bore_key keys[] = {{AXES[0].ink, "measured"}, {AXES[1].ink, "from the four figures"}};
  if (gyro.lines > 1) bore_page_legend(&page, keys, 2);
  draw_chart(&page, &gyro, "log10 of the averaging time (s)", "gyro, log10 rad/s");
  draw_chart(&page, &accel, "log10 of the averaging time (s)", "accelerometer, log10 m/s^2");
  bore_page_summary(&page, &bore_imu_noise_description, result, status,
                    (bore_frame_names){imu_name, imu_name});
  return bore_page_end(&page, path, reason);
}
