#include <boresight/report.h>

#include "base/status.h"
#include "cloud/points.h"
#include "describe/summary.h"
#include "math/pose.h"
#include "math/quantile.h"
#include "report/picture.h"
#include "report/plot.h"

enum { MOST_SCENES = 3, MOST_DOTS = 20000, MOST_PAIRS = 2000 };

// A scan's points that fall into the image.
typedef struct {
  bore_vec2 *pixels;
  double *ranges_m, *intensities, *scratch;
  size_t count;
} overlay;

static void project(const bore_lidar_scene *scene, const bore_camera *camera,
                    bore_pose camera_from_lidar, overlay *dots) {
  dots->count = 0;
  for (size_t i = 0; i < scene->points.count; i++) {
    const bore_vec3 point_m = bore_point_at(&scene->points, i);
    bore_vec2 at;
    if (!bore_is_return(point_m) ||
        !bore_camera_project(camera, bore_transform(&camera_from_lidar, point_m), &at, NULL))
      continue;
    if (at.x < 0 || at.y < 0 || at.x > (double)scene->image.width ||
        at.y > (double)scene->image.height)
      continue;
    dots->pixels[dots->count] = at;
    dots->ranges_m[dots->count] = bore_norm(point_m);
    dots->intensities[dots->count++] =
        scene->intensity && isfinite(scene->intensity[i]) ? scene->intensity[i] : 0;
  }
}

static double quantile_of(const overlay *dots, const double *values, double share) {
  memcpy(dots->scratch, values, dots->count * sizeof *values);
  return bore_quantile(dots->scratch, dots->count, share);
}

// Each grade of range takes an equal share of the points.
static void draw(const overlay *dots, const bore_picture *picture) {
  if (dots->count == 0) return;
  double limits_m[BORE_INK_GRADES - 1];
  for (int i = 0; i < BORE_INK_GRADES - 1; i++)
    limits_m[i] = quantile_of(dots, dots->ranges_m, (i + 1.0) / BORE_INK_GRADES);
  const double bright = quantile_of(dots, dots->intensities, 0.9);
  for (size_t i = 0; i < dots->count; i += dots->count / MOST_DOTS + 1) {
    int grade = 0;
    while (grade < BORE_INK_GRADES - 1 && dots->ranges_m[i] > limits_m[grade]) grade++;
    bore_picture_dot(
        picture, dots->pixels[i],
        dots->intensities[i] > bright ? BORE_INK_MAGENTA : BORE_INK_FIRST_GRADE + grade);
  }
}

static bore_status write_overlay(bore_page *page, const bore_lidar_call *call, size_t index,
                                 const bore_pose *camera_from_lidar, bore_reason *reason) {
  const bore_lidar_scene *scene = &call->scenes[index];
  const size_t count = scene->points.count;
  bore_arena arena = {0};
  overlay dots = {BORE_NEW(&arena, bore_vec2, count), BORE_NEW(&arena, double, count),
                  BORE_NEW(&arena, double, count), BORE_NEW(&arena, double, count), 0};
  bore_picture picture;
  bore_status status = BORE_NO_MEMORY;
  if (bore_picture_from(&scene->image, &arena, &picture) && !arena.exhausted) {
    project(scene, call->camera, *camera_from_lidar, &dots);
    draw(&dots, &picture);
    const char *when = camera_from_lidar == call->guess ? "before" : "after";
    status = bore_page_picture(page, &picture,
                               bore_phrase_from("Scene %zu, %s", index + 1, when).text, reason);
  }
  bore_arena_free(&arena);
  return status == BORE_NO_MEMORY ? bore_fail(reason, status, "out of memory") : status;
}

static bore_status write_overlays(bore_page *page, const bore_lidar_call *call,
                                  bore_reason *reason) {
  bore_page_section(
      page, "The scan on the image",
      "Colours should change where objects end, and bright returns should lie on paint and signs.");
  const bore_key keys[] = {{BORE_INK_FIRST_GRADE, "nearest"},
                           {BORE_INK_FIRST_GRADE + BORE_INK_GRADES - 1, "furthest"},
                           {BORE_INK_MAGENTA, "bright to the LiDAR"}};
  bore_page_legend(page, keys, 3);
  bore_status status = BORE_OK;
  for (size_t i = 0; i < call->scene_count && i < MOST_SCENES && status == BORE_OK; i++) {
    status = bore_image_check(&call->scenes[i].image, reason);
    if (status == BORE_OK && call->guess)
      status = write_overlay(page, call, i, call->guess, reason);
    if (status == BORE_OK && call->result->points > 0)
      status = write_overlay(page, call, i, &call->result->camera_from_lidar, reason);
  }
  return status;
}

static void write_pairs(bore_page *page, const bore_lidar_call *call) {
  bore_page_section(
      page, "The picked pairs",
      "A line runs from each pixel to its point's image. A long one is a wrong pair.");
  const bore_camera *camera = call->camera;
  const bore_axes axes = {
      .title = "Image",
      .x = {"u (px)", 0, fmax((double)camera->width, 2 * fabs(camera->cx) + 1)},
      .y = {"v (px)", 0, fmax((double)camera->height, 2 * fabs(camera->cy) + 1)},
      .y_stretch = 1,
      .wide = true,
      .y_down = true};
  const bore_plot plot = bore_plot_begin(page, axes);
  for (size_t i = 0; i < call->points_m.count && i < MOST_PAIRS; i++) {
    const bore_vec3 point_m =
        bore_transform(&call->result->camera_from_lidar, bore_point_at(&call->points_m, i));
    bore_vec2 at;
    if (!bore_camera_project(camera, point_m, &at, NULL)) continue;
    bore_plot_segment(&plot, (bore_xy){call->pixels[i].x, call->pixels[i].y}, (bore_xy){at.x, at.y},
                      BORE_INK_BLUE);
  }
  bore_plot_end(&plot);
}

bore_status bore_report_lidar(const char *path, const bore_lidar_call *call, bore_reason *reason) {
  bore_page page;
  bore_status status =
      bore_page_begin(&page, reason, "Mount of %s on %s", call->names.source, call->names.target);
  if (status != BORE_OK) return status;
  bore_page_verdict(&page, call->status, &call->result->reason);
  bore_page_summary(&page, &bore_lidar_description, call->result, call->status, call->names);
  if (call->pixels && call->result->points > 0) write_pairs(&page, call);
  if (call->scene_count > 0) status = write_overlays(&page, call, reason);
  const bore_status written =
      bore_page_end(&page, status == BORE_OK ? path : NULL, status == BORE_OK ? reason : NULL);
  return status == BORE_OK ? written : status;
}
