// The pages of `triangulate`, `pose --rig` and `combine`.
#include <boresight/report.h>

#include "base/sizes.h"
#include "cloud/points.h"
#include "describe/summary.h"
#include "math/eigen.h"
#include "math/pose.h"
#include "report/scatter.h"

enum { MOST_PLOTTED_CAMERAS = 12 };

static void write_verdicts(bore_page *page, bore_sensor_verdicts verdicts) {
  bore_page_section(page, "Sensors",
                    "One that disagrees with the rest throughout is left out whole.");
  bore_page_begin_table(page);
  bore_page_table_row(page, (const char *[]){"Sensor", "Rows", "Rejected", "Verdict"}, 4, false);
  for (size_t i = 0; i < verdicts.count; i++) {
    const bore_sensor_verdict *own = &verdicts.each[i];
    const char *verdict = own->is_wrong ? "LEFT OUT" : "used";
    const bore_phrase rows = bore_phrase_from("%zu", own->rows);
    const bore_phrase rejected = bore_phrase_from("%zu", own->rejected);
    bore_page_table_row(page, (const char *[]){own->name, rows.text, rejected.text, verdict}, 4,
                        false);
  }
  bore_page_end_table(page);
}

static void begin_plots(bore_page *page, const char *heading, const char *guide) {
  bore_page_section(page, heading, guide);
  bore_page_legend(page, (bore_key[]){{BORE_INK_BLUE, "used"}, {BORE_INK_ORANGE, "rejected"}}, 2);
  bore_page_begin_row(page);
}

// The pixel, less the image of a point in the frame of the first camera. NaN if there is none.
static bore_xy miss_of(const bore_rig *rig, size_t camera, bore_vec3 point_m, bore_vec2 pixel) {
  const bore_sensor *own = bore_rig_camera_at(rig, camera);
  bore_pose own_from_first = {0};
  bore_rig_transform(rig, own->name, bore_rig_camera_at(rig, 0)->name, &own_from_first, NULL, NULL);
  bore_vec2 image;
  bore_camera_project(&own->camera, bore_transform(&own_from_first, point_m), &image, NULL);
  return (bore_xy){pixel.x - image.x, pixel.y - image.y};
}

#define RESIDUALS_GUIDE "Each cloud should lie about zero. That of a moved camera does not."

// A wild row would set the scale, unless its whole camera is wrong.
static void add_miss(bore_scatter *room, const bore_sensor_verdict *camera, bool is_rejected,
                     bore_xy miss, double noise_px) {
  if (camera->is_wrong || !is_rejected || hypot(miss.x, miss.y) < 20 * noise_px) {
    bore_scatter_add(room, camera->is_wrong || is_rejected, miss);
  }
}

static void draw_misses(bore_page *page, bore_scatter *room, bore_sensor_verdicts cameras,
                        size_t c) {
  const size_t per_row = cameras.count % 3 == 1 ? 2 : 3;
  if (c > 0 && c % per_row == 0) {
    bore_page_end_row(page);
    bore_page_begin_row(page);
  }
  bore_scatter_draw(page, room, bore_image_axes(cameras.each[c].name, "u (px)", "v (px)"));
}

static void write_points(bore_page *page, const void *untyped, bore_scatter *room) {
  const bore_triangulate_call *call = untyped;
  const bore_point_views *views = call->views;
  const bore_sensor_verdicts cameras = call->result->cameras;
  const size_t step = bore_divide_up(views->count, BORE_MOST_DOTS);
  bore_page_verdict(page, call->status, &call->result->reason);
  if (!bore_status_has_result(call->status)) return;
  write_verdicts(page, cameras);
  bore_page_section(page, "Points", "The first camera is at the origin, and looks along z.");
  bore_page_begin_row(page);
  const bore_axes axes[] = {{"From above", {.label = "x (m)"}, {.label = "z (m)"}, .y_stretch = 1},
                            bore_image_axes("From behind", "x (m)", "y (m)"),
                            {"Uncertainty", {.label = "range (m)"}, .y.label = "sigma (mm)"}};
  for (size_t plot = 0; plot < BORE_COUNT_OF(axes); plot++) {
    for (size_t i = 0; i < views->count; i += step) {
      const bore_vec3 at = views->points[i].position_m;
      const double sigma_m = sqrt(bore_mat3_largest_eigenvalue(views->points[i].covariance));
      const bore_xy dots[] = {{at.x, at.z}, {at.x, at.y}, {bore_norm(at), 1e3 * sigma_m}};
      bore_scatter_add(room, false, dots[plot]);
    }
    bore_scatter_draw(page, room, axes[plot]);
  }
  bore_page_end_row(page);
  begin_plots(page, "Residuals", RESIDUALS_GUIDE);
  for (size_t c = 0; c < bore_min_size(cameras.count, MOST_PLOTTED_CAMERAS); c++) {
    for (size_t i = 0; i < views->count; i += step) {
      const size_t cell = i * cameras.count + c;
      const bore_xy miss = miss_of(call->rig, c, views->points[i].position_m, views->pixels[cell]);
      add_miss(room, &cameras.each[c], views->rejected[cell], miss, call->result->noise_px);
    }
    draw_misses(page, room, cameras, c);
  }
  bore_page_end_row(page);
  bore_page_summary(page, &bore_triangulate_description, call->result, call->status, call->names);
}

bore_status bore_report_triangulate(const char *path, const bore_triangulate_call *call,
                                    bore_reason *reason) {
  return bore_scatter_page(path, "Points from", call->names.source, call, write_points, reason);
}

static void write_rig_pose(bore_page *page, const void *untyped, bore_scatter *room) {
  const bore_rig_pose_call *call = untyped;
  const bore_rig_sightings *rows = call->sightings;
  const bore_pose_result *pose = &call->result->pose;
  const bore_sensor_verdicts cameras = call->result->cameras;
  const size_t count = rows->points_m.count, step = bore_divide_up(count, BORE_MOST_DOTS);
  bore_page_verdict(page, call->status, &pose->reason);
  if (pose->inliers == 0) return;
  write_verdicts(page, cameras);
  begin_plots(page, "Residuals", RESIDUALS_GUIDE);
  for (size_t c = 0; c < bore_min_size(cameras.count, MOST_PLOTTED_CAMERAS); c++) {
    for (size_t i = 0; i < count; i += step) {
      if ((size_t)rows->camera_of_row[i] != c) continue;
      const bore_vec3 point_m =
          bore_transform(&pose->camera_from_object, bore_point_at(&rows->points_m, i));
      const bore_xy miss = miss_of(call->rig, c, point_m, rows->pixels[i]);
      const bool is_rejected = hypot(miss.x, miss.y) > pose->threshold_px;
      add_miss(room, &cameras.each[c], is_rejected, miss, pose->noise_px);
    }
    draw_misses(page, room, cameras, c);
  }
  bore_page_end_row(page);
  bore_page_summary(page, &bore_rig_pose_description, call->result, call->status, call->names);
}

bore_status bore_report_rig_pose(const char *path, const bore_rig_pose_call *call,
                                 bore_reason *reason) {
  return bore_scatter_page(path, "Pose from", call->names.source, call, write_rig_pose, reason);
}

static void write_objects(bore_page *page, const void *untyped, bore_scatter *room) {
  const bore_combine_call *call = untyped;
  const bore_estimates *rows = call->rows;
  bore_page_verdict(page, call->status, &call->result->reason);
  if (!bore_status_has_result(call->status)) return;
  write_verdicts(page, call->result->sensors);
  begin_plots(
      page, "Estimates",
      "Each dot is one estimate, less the combination for its object. Wild ones are not drawn.");
  const char *const labels[] = {"x (m)", "y (m)", "z (m)", "x (m)"};
  for (int axis = 0; axis < 3; axis++) {
    for (size_t i = 0; i < rows->count; i += bore_divide_up(rows->count, BORE_MOST_DOTS)) {
      const bore_vec3 gap = bore_subtract(
          rows->estimates[i].position_m, rows->objects[rows->object_of_row[i]].estimate.position_m);
      const double sigma_m = sqrt(bore_mat3_trace(rows->estimates[i].covariance));
      const bool is_wrong = rows->sensors[rows->sensor_of_row[i]].is_wrong;
      if (!is_wrong && bore_norm(gap) > 10 * sigma_m) continue;  // It would set the scale.
      const bore_xy dots[] = {{gap.x, gap.y}, {gap.y, gap.z}, {gap.z, gap.x}};
      bore_scatter_add(room, rows->rejected[i], dots[axis]);
    }
    bore_scatter_draw(
        page, room,
        (bore_axes){"", {.label = labels[axis]}, {.label = labels[axis + 1]}, .y_stretch = 1});
  }
  bore_page_end_row(page);
  bore_page_summary(page, &bore_combine_description, call->result, call->status, call->names);
}

bore_status bore_report_combine(const char *path, const bore_combine_call *call,
                                bore_reason *reason) {
  return bore_scatter_page(path, "Objects from", call->names.source, call, write_objects, reason);
}
