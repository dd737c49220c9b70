#include "describe/mount.h"

#include <boresight/report.h>

#include "base/sizes.h"
#include "math/mat3.h"
#include "report/plot.h"

enum { MOST_DOTS = 1500 };

static const double DEGREES = 180 / M_PI;

static void write_cards(bore_page *page, const bore_mount_result *result) {
  const bore_phrase position = bore_phrase_length(result->uncertainty.position_sigma_m);
  const bore_phrase rotation = bore_phrase_angle(result->uncertainty.rotation_sigma_rad);
  const bore_phrase pairs =
      bore_phrase_from("%zu of %zu", result->pairs - result->outliers, result->pairs);
  const bore_phrase residual = bore_phrase_length(result->rmse_m);
  const bore_phrase offset = bore_phrase_time(result->time_offset_s);
  const bore_card cards[] = {
      {"Position, one sigma", position.text}, {"Rotation, one sigma", rotation.text},
      {"Pairs that fit", pairs.text},         {"Residual, rms", residual.text},
      {"Time offset", offset.text},
  };
  bore_page_cards(page, cards, BORE_COUNT_OF(cards) - !result->is_paired_by_time);
}

static double size_of(const bore_mount_residual *residual, bool of_angle) {
  return of_angle ? DEGREES * residual->angle_rad : 1e3 * residual->distance_m;
}

static void plot_residuals(bore_page *page, const bore_mount_call *call, bool of_angle) {
  const bore_mount_result *result = call->result;
  const double rms = of_angle ? DEGREES * result->rmse_rad : 1e3 * result->rmse_m;
  const double top = 4 * fmax(rms, 1e-6);
  const bore_plot plot = bore_plot_begin(
      page, (bore_axes){.title = of_angle ? "Rotation" : "Position",
                        .x = {"pose", 0, (double)call->residuals[result->pairs - 1].row + 2},
                        .y = {of_angle ? "degrees" : "mm", 0, 1.05 * top},
                        .wide = true});
  const size_t step = bore_divide_up(result->pairs, MOST_DOTS);
  for (int outliers = 0; outliers < 2; outliers++) {
    bore_xy dots[MOST_DOTS];
    size_t count = 0;
    for (size_t i = 0; i < result->pairs; i += step) {
      const bore_mount_residual *residual = &call->residuals[i];
      if (residual->is_outlier != outliers) continue;
      dots[count++] = (bore_xy){(double)residual->row + 1, fmin(size_of(residual, of_angle), top)};
    }
    bore_plot_dots(&plot, dots, count, result->pairs > 200 ? 3 : 7,
                   outliers ? BORE_INK_RED : BORE_INK_BLUE);
  }
  bore_plot_end(&plot);
}

static void write_residuals(bore_page *page, const bore_mount_call *call) {
  bore_page_section(page, "Residuals",
                    "By how much each pair misses the result. Noise scatters evenly; a step means "
                    "that something slipped, and a wave that a lens, a scale or the arm's model is "
                    "off. Larger misses are drawn at the top edge.");
  const bore_key keys[] = {{BORE_INK_BLUE, "fits"}, {BORE_INK_RED, "outlier"}};
  bore_page_legend(page, keys, BORE_COUNT_OF(keys));
  plot_residuals(page, call, false);
  plot_residuals(page, call, true);
}

// A value past `most` stands for one that is not known.
static void plot_by_axis(bore_page *page, const char *title, const char *unit,
                         const double values[3], double most) {
  static const char *const names[] = {"x", "y", "z"};
  double top = 1e-9;
  for (int i = 0; i < 3; i++) top = fmax(top, values[i] <= most ? values[i] : 0);
  const bore_plot plot = bore_plot_begin(
      page, (bore_axes){.title = title, .x = {NULL, 0.4, 3.6}, .y = {unit, 0, 1.25 * top}});
  for (int i = 0; i < 3; i++) {
    const bool is_known = values[i] <= most;
    bore_plot_bar(&plot, (bore_xy){i + 0.65, 0},
                  (bore_xy){i + 1.35, is_known ? values[i] : 1.1 * top},
                  is_known ? BORE_INK_BLUE : BORE_INK_RED);
    bore_plot_label(&plot, (bore_xy){i + 1, is_known ? values[i] : 1.1 * top}, names[i]);
  }
  bore_plot_end(&plot);
}

static void write_excitation(bore_page *page, const bore_mount_result *result) {
  const bore_pose_uncertainty *uncertainty = &result->uncertainty;
  double principal_rad[3], turn_deg[3] = {0}, position_mm[3], rotation_deg[3];
  bore_vec3_to(result->turn_rad, principal_rad);
  for (int i = 0; i < 3; i++) {
    for (int k = 0; k < 3; k++) {
      turn_deg[i] = hypot(turn_deg[i], DEGREES * principal_rad[k] * result->turn_axes.m[k][i]);
    }
    position_mm[i] = 1e3 * sqrt(uncertainty->covariance.m[i][i]);
    rotation_deg[i] = DEGREES * sqrt(uncertainty->covariance.m[3 + i][3 + i]);
  }
  bore_page_section(page, "How well each axis was excited",
                    "Along the axes of the mount's parent frame. The position along an axis is "
                    "fixed only by turns about the other two.");
  const bore_key keys[] = {{BORE_INK_BLUE, "fixed"}, {BORE_INK_RED, "free"}};
  bore_page_legend(page, keys, BORE_COUNT_OF(keys));
  bore_page_begin_row(page);
  plot_by_axis(page, "Turns, rms", "degrees", turn_deg, INFINITY);
  plot_by_axis(page, "Position, one sigma", "mm", position_mm, 1e4 * uncertainty->position_sigma_m);
  plot_by_axis(page, "Rotation, one sigma", "degrees", rotation_deg,
               10 * DEGREES * uncertainty->rotation_sigma_rad);
  bore_page_end_row(page);
  bore_page_section(page, "Motion to add", bore_phrase_motion_to_add(result).text);
}

bore_status bore_report_mount(const char *path, const bore_mount_call *call, bore_reason *reason) {
  const bore_mount_result *result = call->result;
  const bool is_motion = call->description == &bore_motion_mount_description;
  bore_page page;
  const bore_status status = bore_page_begin(
      &page, reason, "%s", is_motion ? "Calibrate a mount from motion" : "Calibrate hand and eye");
  if (status != BORE_OK) return status;
  bore_page_verdict(&page, call->status, &result->reason);
  if (bore_status_has_result(call->status) && result->pairs > 0) {
    if (call->status != BORE_INCONSISTENT) write_cards(&page, result);
    if (call->residuals) write_residuals(&page, call);
    if (call->status != BORE_INCONSISTENT) write_excitation(&page, result);
    bore_page_summary(&page, call->description, result, call->status, call->names);
  }
  return bore_page_end(&page, path, reason);
}
