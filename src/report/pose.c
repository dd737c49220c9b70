// The pages of `pose`: one for points, and one for a stream of tags.
#include <boresight/report.h>
#include <stdlib.h>

#include "base/sizes.h"
#include "base/status.h"
#include "cloud/points.h"
#include "describe/summary.h"
#include "math/pose.h"
#include "report/plot.h"

enum { MOST_DOTS = 4000 };

// Two kinds of dots, in blue and in orange.
typedef struct {
  bore_xy dots[2][MOST_DOTS];
  size_t counts[2];
} scatter;

static void add_dot(scatter *room, bool is_orange, bore_xy dot) {
  if (fabs(dot.x) + fabs(dot.y) < 1e12) room->dots[is_orange][room->counts[is_orange]++] = dot;
}

// Fits the axes to the dots, draws them, and empties the scatter.
static void draw(bore_page *page, scatter *room, bore_axes axes) {
  axes.x = bore_plot_empty_axis(axes.x.label);
  axes.y = bore_plot_empty_axis(axes.y.label);
  for (int kind = 0; kind < 2; kind++) bore_plot_hold(&axes, room->dots[kind], room->counts[kind]);
  bore_plot_pad(&axes.x);
  bore_plot_pad(&axes.y);
  const bore_plot plot = bore_plot_begin(page, axes);
  const double size_px = room->counts[0] + room->counts[1] > 300 ? 2.5 : 5;
  bore_plot_dots(&plot, room->dots[1], room->counts[1], size_px, BORE_INK_ORANGE);
  bore_plot_dots(&plot, room->dots[0], room->counts[0], size_px, BORE_INK_BLUE);
  bore_plot_end(&plot);
  room->counts[0] = room->counts[1] = 0;
}

static bore_axes image_axes(const char *title, const char *x, const char *y) {
  return (bore_axes){title, {.label = x}, {.label = y}, .y_stretch = 1, .y_down = true};
}

typedef enum { PLOT_IMAGE, PLOT_RESIDUALS, PLOT_BY_RADIUS } points_plot;

static void scatter_points(const bore_pose_call *call, points_plot plot, scatter *room) {
  const bore_pose_result *result = call->result;
  const size_t count = call->points_m.count;
  for (size_t row = 0; row < count; row += bore_divide_up(count, MOST_DOTS)) {
    const bore_vec2 seen = call->pixels[row];
    bore_vec2 image;
    const bore_vec3 point_m = bore_point_at(&call->points_m, row);
    bore_camera_project(call->camera, bore_transform(&result->camera_from_object, point_m), &image,
                        NULL);
    const bore_xy miss = {seen.x - image.x, seen.y - image.y};
    const bool fits = result->inliers > 0 && hypot(miss.x, miss.y) < result->threshold_px;
    const double radius_px = hypot(seen.x - call->camera->cx, seen.y - call->camera->cy);
    if (plot == PLOT_IMAGE) add_dot(room, !fits, (bore_xy){seen.x, seen.y});
    if (plot == PLOT_RESIDUALS && fits) add_dot(room, false, miss);
    if (plot == PLOT_BY_RADIUS && fits)
      add_dot(room, false, (bore_xy){radius_px, hypot(miss.x, miss.y)});
  }
}

static void write_pose(bore_page *page, const void *untyped, scatter *room) {
  const bore_pose_call *call = untyped;
  const bore_pose_result *result = call->result;
  bore_page_verdict(page, call->status, &result->reason);
  if (!bore_status_has_result(call->status)) return;
  if (call->status == BORE_OK) {
    const bore_phrase inliers =
        bore_phrase_from("%zu of %zu", result->inliers, call->points_m.count);
    const bore_phrase rmse = bore_phrase_from("%.3g px", result->rmse_px);
    const bore_phrase position = bore_phrase_length(result->uncertainty.position_sigma_m);
    const bore_phrase rotation = bore_phrase_angle(result->uncertainty.rotation_sigma_rad);
    const bore_card cards[] = {{"Inliers", inliers.text},
                               {"Residual, rms", rmse.text},
                               {"Position, one sigma", position.text},
                               {"Rotation, one sigma", rotation.text}};
    bore_page_cards(page, cards, BORE_COUNT_OF(cards));
  }
  bore_page_section(page, "Pixels",
                    "The inliers should be spread over the image, and their residuals round. "
                    "Residuals that grow towards the edge point to a wrong lens.");
  bore_page_legend(page, (bore_key[]){{BORE_INK_BLUE, "inliers"}, {BORE_INK_ORANGE, "the rest"}},
                   2);
  bore_page_begin_row(page);
  scatter_points(call, PLOT_IMAGE, room);
  draw(page, room, image_axes("In the image", "u (px)", "v (px)"));
  scatter_points(call, PLOT_RESIDUALS, room);
  draw(page, room, image_axes("Residuals", "u (px)", "v (px)"));
  scatter_points(call, PLOT_BY_RADIUS, room);
  draw(page, room,
       (bore_axes){.title = "From the centre outward",
                   .x.label = "radius (px)",
                   .y.label = "residual (px)"});
  bore_page_end_row(page);
  bore_page_section(page, "Result", "The summary of the command line.");
  bore_page_summary(page, &bore_pose_description, result, call->status, call->names);
}

static double range_m(const bore_tag_pose *pose) {
  return bore_norm(pose->camera_from_object.translation);
}

static double tilt_deg(const bore_tag_pose *pose) {
  const bore_vec3 face = bore_mat3_column(pose->camera_from_object.rotation, 2);
  const bore_vec3 sight = pose->camera_from_object.translation;
  return atan2(bore_norm(bore_cross(face, sight)), -bore_dot(face, sight)) * 180 / M_PI;
}

static double rmse_px(const bore_tag_pose *pose) {
  return pose->rmse_px;
}

static void write_tags(bore_page *page, const void *untyped, scatter *room) {
  const bore_tags_call *call = untyped;
  const size_t count = call->result->rows, step = bore_divide_up(count, MOST_DOTS);
  bore_page_verdict(page, call->status, &call->result->reason);
  if (call->status != BORE_OK) return;
  const struct {
    const char *label;
    double (*value)(const bore_tag_pose *pose);
  } series[] = {
      {"range (m)", range_m}, {"tilt from facing (deg)", tilt_deg}, {"residual (px)", rmse_px}};
  bore_page_section(page, "Poses", "One dot for each row. Tags that look small are ambiguous.");
  bore_page_legend(page, (bore_key[]){{BORE_INK_BLUE, "clear"}, {BORE_INK_ORANGE, "ambiguous"}}, 2);
  for (size_t s = 0; s < BORE_COUNT_OF(series); s++) {
    for (size_t row = 0; row < count; row += step) {
      const bore_tag_pose *pose = &call->poses[row];
      add_dot(room, pose->ambiguity > BORE_NOTABLE_AMBIGUITY,
              (bore_xy){(double)row, series[s].value(pose)});
    }
    bore_page_begin_row(page);
    draw(page, room,
         (bore_axes){.title = "", .x.label = "row", .y.label = series[s].label, .wide = true});
    bore_page_end_row(page);
  }
  bore_page_section(page, "Result", "The summary of the command line.");
  bore_page_summary(page, &bore_tags_description, call->result, call->status, call->names);
}

static bore_status report(const char *path, const char *name, const void *call,
                          void (*write)(bore_page *page, const void *call, scatter *room),
                          bore_reason *reason) {
  scatter *room = calloc(1, sizeof *room);
  if (!room) return bore_fail(reason, BORE_NO_MEMORY, "out of memory");
  char title[1024];
  snprintf(title, sizeof title, "Pose from %s", name);
  bore_page page;
  bore_status status = bore_page_begin(&page, title, reason);
  if (status == BORE_OK) {
    write(&page, call, room);
    status = bore_page_end(&page, path, reason);
  }
  free(room);
  return status;
}

bore_status bore_report_pose(const char *path, const bore_pose_call *call, bore_reason *reason) {
  return report(path, call->names.source, call, write_pose, reason);
}

bore_status bore_report_tags(const char *path, const bore_tags_call *call, bore_reason *reason) {
  return report(path, call->names.source, call, write_tags, reason);
}
