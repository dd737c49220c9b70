// The page of `fuse`.
#include <boresight/report.h>

#include "base/nanoseconds.h"
#include "base/sizes.h"
#include "describe/summary.h"
#include "math/quantile.h"
#include "math/vec3.h"
#include "report/plot.h"

enum { MOST_DOTS = 2000 };

typedef bore_xy dot_of(const bore_fused_state *state, double time_s);

static bore_xy place(const bore_fused_state *state, double time_s) {
  (void)time_s;
  return (bore_xy){state->world_from_imu.translation.x, state->world_from_imu.translation.y};
}

static double sigma_from(const bore_fused_state *state, size_t i) {
  const bore_mat6 *c = &state->covariance;
  return sqrt((c->m[i][i] + c->m[i + 1][i + 1] + c->m[i + 2][i + 2]) / 3);
}

static bore_xy position_sigma(const bore_fused_state *state, double time_s) {
  return (bore_xy){time_s, 1e3 * sigma_from(state, 0)};
}

static bore_xy rotation_sigma(const bore_fused_state *state, double time_s) {
  return (bore_xy){time_s, 180 / M_PI * sigma_from(state, 3)};
}

static bore_xy speed(const bore_fused_state *state, double time_s) {
  return (bore_xy){time_s, bore_norm(state->velocity_m_s)};
}

static bore_xy gyro_bias(const bore_fused_state *state, double time_s) {
  return (bore_xy){time_s, 180 / M_PI * bore_norm(state->bias.gyro_rad_s)};
}

static bore_xy accel_bias(const bore_fused_state *state, double time_s) {
  return (bore_xy){time_s, bore_norm(state->bias.accel_m_s2)};
}

// An axis over time leaves out the highest few values, which are the start's.
static void draw(bore_page *page, const bore_fuse_call *call, const char *label, dot_of *dot) {
  bore_xy dots[MOST_DOTS];
  double xs[MOST_DOTS], ys[MOST_DOTS];
  size_t count = 0;
  const size_t rows = call->result->rows;
  for (size_t i = 0; i < rows; i += bore_divide_up(rows, MOST_DOTS)) {
    const bore_fused_state *state = call->states + i;
    dots[count] = dot(state, bore_seconds_between(call->states->stamp_ns, state->stamp_ns));
    xs[count] = dots[count].x;
    ys[count] = dots[count].y;
    count += isfinite(xs[count] + ys[count]) != 0;
  }
  if (count == 0) return;
  bore_axes axes = {"",
                    {"time (s)", bore_quantile(xs, count, 0), bore_quantile(xs, count, 1) + 1e-3},
                    .y = {label, 0, 1.5 * bore_quantile(ys, count, 0.95) + 1e-6}};
  if (dot == place) {
    axes.x.label = "x (m)";
    axes.y =
        (bore_plot_axis){label, bore_quantile(ys, count, 0), bore_quantile(ys, count, 1) + 1e-3};
    axes.y_stretch = 1;
  }
  const bore_plot plot = bore_plot_begin(page, axes);
  bore_plot_dots(&plot, dots, count, 2, BORE_INK_BLUE);
  bore_plot_end(&plot);
}

static void write_plots(bore_page *page, const bore_fuse_call *call) {
  bore_page_section(page, "Motion",
                    "The IMU's path, its speed, and one sigma of its position, "
                    "which grows between observations and in a dropout.");
  bore_page_begin_row(page);
  draw(page, call, "y (m)", place);
  draw(page, call, "speed (m/s)", speed);
  draw(page, call, "position sigma (mm)", position_sigma);
  bore_page_end_row(page);
  bore_page_section(
      page, "Rotation and biases",
      "The biases should settle. If they follow the motion, a mount or a clock is off.");
  bore_page_begin_row(page);
  draw(page, call, "rotation sigma (deg)", rotation_sigma);
  draw(page, call, "gyro's bias (deg/s)", gyro_bias);
  draw(page, call, "accelerometer's bias (m/s^2)", accel_bias);
  bore_page_end_row(page);
}

bore_status bore_report_fuse(const char *path, const bore_fuse_call *call, bore_reason *reason) {
  bore_page page;
  const bore_status status = bore_page_begin(&page, reason, "The state of %s", call->imu_name);
  if (status != BORE_OK) return status;
  bore_page_verdict(&page, call->status, &call->result->reason);
  if (bore_status_has_result(call->status)) {
    if (call->result->rows > 0) write_plots(&page, call);
    bore_page_summary(&page, &bore_fuse_description, call->result, call->status,
                      (bore_frame_names){.source = call->imu_name});
  }
  return bore_page_end(&page, path, reason);
}
