// The pages of `pose`: one for points, and one for a stream of tags.
#include <boresight/report.h>

#include "base/sizes.h"
#include "cloud/points.h"
#include "describe/summary.h"
#include "math/pose.h"
#include "report/scatter.h"

typedef enum { PLOT_IMAGE, PLOT_RESIDUALS, PLOT_BY_RADIUS } points_plot;

static void scatter_points(const bore_pose_call *call, points_plot plot, bore_scatter *room) {
  const bore_pose_result *result = call->result;
  const size_t count = call->points_m.count;
  for (size_t row = 0; row < count; row += bore_divide_up(count, BORE_MOST_DOTS)) {
    const bore_vec2 seen = call->pixels[row];
    bore_vec2 image;
    const bore_vec3 point_m = bore_point_at(&call->points_m, row);
    bore_camera_project(call->camera, bore_transform(&result->camera_from_object, point_m), &image,
                        NULL);
    const bore_xy miss = {seen.x - image.x, seen.y - image.y};
    const bool fits = result->inliers > 0 && hypot(miss.x, miss.y) < result->threshold_px;
    const double radius_px = hypot(seen.x - call->camera->cx, seen.y - call->camera->cy);
    if (plot == PLOT_IMAGE) bore_scatter_add(room, !fits, (bore_xy){seen.x, seen.y});
    if (plot == PLOT_RESIDUALS && fits) bore_scatter_add(room, false, miss);
    if (plot == PLOT_BY_RADIUS && fits)
      bore_scatter_add(room, false, (bore_xy){radius_px, hypot(miss.x, miss.y)});
  }
}

static void write_pose(bore_page *page, const void *untyped, bore_scatter *room) {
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
  bore_scatter_draw(page, room, bore_image_axes("In the image", "u (px)", "v (px)"));
  scatter_points(call, PLOT_RESIDUALS, room);
  bore_scatter_draw(page, room, bore_image_axes("Residuals", "u (px)", "v (px)"));
  scatter_points(call, PLOT_BY_RADIUS, room);
  bore_scatter_draw(page, room,
                    (bore_axes){.title = "From the centre outward",
                                .x.label = "radius (px)",
                                .y.label = "residual (px)"});
  bore_page_end_row(page);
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

static double position_sigma_mm(const bore_tag_pose *pose) {
  return 1e3 * pose->position_sigma_m;
}

static double rotation_sigma_deg(const bore_tag_pose *pose) {
  return pose->rotation_sigma_rad * 180 / M_PI;
}

static void write_tags(bore_page *page, const void *untyped, bore_scatter *room) {
  const bore_tags_call *call = untyped;
  const size_t count = call->result->rows, step = bore_divide_up(count, BORE_MOST_DOTS);
  bore_page_verdict(page, call->status, &call->result->reason);
  if (call->status != BORE_OK) return;
  const bore_phrase poses = bore_phrase_from("%zu of %zu", count - call->result->skipped, count);
  const bore_phrase ambiguous = bore_phrase_from("%zu", call->result->ambiguous);
  const bore_phrase rmse = bore_phrase_from("%.3g px", call->result->rmse_px);
  const bore_card cards[] = {{"Rows with a pose", poses.text},
                             {"Ambiguous", ambiguous.text},
                             {"Residual, rms", rmse.text}};
  bore_page_cards(page, cards, BORE_COUNT_OF(cards));
  const struct {
    const char *label;
    double (*value)(const bore_tag_pose *pose);
  } series[] = {{"range (m)", range_m},
                {"tilt from facing (deg)", tilt_deg},
                {"position sigma (mm)", position_sigma_mm},
                {"rotation sigma (deg)", rotation_sigma_deg},
                {"residual (px)", rmse_px}};
  bore_page_section(page, "Poses",
                    "A dot for each row, or for an even sample of many. Tags that look small are "
                    "ambiguous, and their sigmas span both tilts.");
  bore_page_legend(page, (bore_key[]){{BORE_INK_BLUE, "clear"}, {BORE_INK_ORANGE, "ambiguous"}}, 2);
  for (size_t s = 0; s < BORE_COUNT_OF(series); s++) {
    for (size_t row = 0; row < count; row += step) {
      const bore_tag_pose *pose = &call->poses[row];
      bore_scatter_add(room, pose->ambiguity > BORE_NOTABLE_AMBIGUITY,
                       (bore_xy){(double)row, series[s].value(pose)});
    }
    bore_page_begin_row(page);
    bore_scatter_draw(
        page, room,
        (bore_axes){.title = "", .x.label = "row", .y.label = series[s].label, .wide = true});
    bore_page_end_row(page);
  }
  bore_page_summary(page, &bore_tags_description, call->result, call->status, call->names);
}

bore_status bore_report_pose(const char *path, const bore_pose_call *call, bore_reason *reason) {
  return bore_scatter_page(path, "Pose from", call->names.source, call, write_pose, reason);
}

bore_status bore_report_tags(const char *path, const bore_tags_call *call, bore_reason *reason) {
  return bore_scatter_page(path, "Pose from", call->names.source, call, write_tags, reason);
}
