#include "report/camera_maps.h"

#include <math.h>

#include "base/sizes.h"
#include "describe/summary.h"
#include "report/plot.h"

enum { CELLS = BORE_MAP_ROWS * BORE_MAP_COLUMNS };

static bore_xy cell_size(const bore_camera *lens) {
  return (bore_xy){(double)lens->width / BORE_MAP_COLUMNS, (double)lens->height / BORE_MAP_ROWS};
}

static bore_plot begin_image(bore_page *page, const bore_camera *lens, const char *title) {
  const double width = (double)lens->width, height = (double)lens->height;
  const bore_axes axes = {
      title, {"u (px)", 0, width}, {"v (px)", 0, height}, .y_stretch = 1, .y_down = true};
  const bore_plot plot = bore_plot_begin(page, axes);
  const bore_xy frame[] = {{0, 0},          {width, 0},  {width, 0},  {width, height},
                           {width, height}, {0, height}, {0, height}, {0, 0}};
  bore_plot_lines(&plot, frame, BORE_COUNT_OF(frame) / 2, BORE_INK_GREY);
  return plot;
}

// All of one camera's corners, the outliers last.
static const bore_corner_fit *gather(const bore_calibrate_cameras_result *result, size_t camera,
                                     bore_arena *arena) {
  const bore_calibrated_camera *own = result->cameras + camera;
  bore_corner_fit *corners = BORE_NEW(arena, bore_corner_fit, own->corners);
  size_t next[2] = {0, own->corners - own->outliers};
  for (const bore_view_fit *view = result->views;
       corners && view < result->views + result->view_count; view++) {
    for (size_t n = 0; view->camera == camera && view->corner_fits && n < view->corners; n++) {
      corners[next[view->corner_fits[n].is_outlier]++] = view->corner_fits[n];
    }
  }
  return corners;
}

static void draw_coverage(bore_page *page, const bore_calibrated_camera *camera,
                          const bore_corner_fit *corners, bore_xy *dots) {
  const size_t kept = camera->corners - camera->outliers;
  for (size_t n = 0; n < camera->corners; n++)
    dots[n] = (bore_xy){corners[n].pixel.x, corners[n].pixel.y};
  const bore_plot plot = begin_image(page, &camera->camera, "Coverage, with outliers in red");
  bore_plot_dots(&plot, dots, kept, kept > 3000 ? 1.5 : 3, BORE_INK_BLUE);
  bore_plot_dots(&plot, dots + kept, camera->outliers, 3, BORE_INK_RED);
  bore_plot_end(&plot);
}

// Each cell's mean error, in which noise averages out and a wrong model does not.
static void draw_residual_field(bore_page *page, const bore_calibrated_camera *camera,
                                const bore_corner_fit *corners) {
  const bore_xy cell = cell_size(&camera->camera);
  bore_xy sums[CELLS] = {0}, starts[CELLS] = {0}, ends[2 * CELLS] = {0};
  size_t counts[CELLS] = {0}, lines = 0;
  for (size_t n = 0; n < camera->corners - camera->outliers; n++) {
    const size_t column =
        bore_min_size((size_t)fmax(corners[n].pixel.x / cell.x, 0), BORE_MAP_COLUMNS - 1);
    const size_t row =
        bore_min_size((size_t)fmax(corners[n].pixel.y / cell.y, 0), BORE_MAP_ROWS - 1);
    sums[row * BORE_MAP_COLUMNS + column].x += corners[n].error_px.x;
    sums[row * BORE_MAP_COLUMNS + column].y += corners[n].error_px.y;
    counts[row * BORE_MAP_COLUMNS + column]++;
  }
  const double gain = cell.x / fmax(camera->inlier_rms_px, 1e-3);
  for (size_t i = 0; i < CELLS; i++) {
    if (counts[i] == 0) continue;
    const size_t row = i / BORE_MAP_COLUMNS, column = i % BORE_MAP_COLUMNS;
    const bore_xy start = {((double)column + 0.5) * cell.x, ((double)row + 0.5) * cell.y};
    starts[lines] = ends[2 * lines] = start;
    const bore_xy end = {start.x + gain * sums[i].x / (double)counts[i],
                         start.y + gain * sums[i].y / (double)counts[i]};
    ends[2 * lines++ + 1] = (bore_xy){fmin(fmax(end.x, 0), (double)camera->camera.width),
                                      fmin(fmax(end.y, 0), (double)camera->camera.height)};
  }
  const bore_phrase title = bore_phrase_from("Residual field, magnified %.0f times", gain);
  const bore_plot plot = begin_image(page, &camera->camera, title.text);
  bore_plot_lines(&plot, ends, lines, BORE_INK_RED);
  bore_plot_dots(&plot, starts, lines, 3, BORE_INK_BLUE);
  bore_plot_end(&plot);
}

static const double GRADE_LIMITS_PX[BORE_INK_GRADES - 1] = {0.1, 0.3, 1, 3};

static void draw_uncertainty(bore_page *page, const bore_calibrated_camera *camera) {
  const bore_xy cell = cell_size(&camera->camera);
  const bore_plot plot = begin_image(page, &camera->camera, "Projection uncertainty, one sigma");
  for (size_t row = 0; row < BORE_MAP_ROWS; row++) {
    for (size_t column = 0; column < BORE_MAP_COLUMNS; column++) {
      const double sigma_px = camera->projection_sigma_px[row][column];
      size_t grade = 0;
      while (grade + 1 < BORE_INK_GRADES && sigma_px > GRADE_LIMITS_PX[grade]) grade++;
      const bore_xy low = {(double)column * cell.x, (double)row * cell.y};
      bore_plot_bar(&plot, low, (bore_xy){low.x + cell.x, low.y + cell.y},
                    isnan(sigma_px) ? BORE_INK_GREY : (bore_ink)(BORE_INK_FIRST_GRADE + grade));
    }
  }
  bore_plot_end(&plot);
}

void bore_page_camera_maps(bore_page *page, const bore_calibrate_cameras_result *result,
                           size_t camera, bore_arena *arena) {
  static const bore_key keys[] = {{BORE_INK_FIRST_GRADE, "uncertainty to 0.1 px"},
                                  {BORE_INK_FIRST_GRADE + 1, "to 0.3"},
                                  {BORE_INK_FIRST_GRADE + 2, "to 1"},
                                  {BORE_INK_FIRST_GRADE + 3, "to 3"},
                                  {BORE_INK_FIRST_GRADE + 4, "more"},
                                  {BORE_INK_GREY, "outside the valid region"}};
  const bore_calibrated_camera *own = result->cameras + camera;
  const bool is_fitted = own->model != BORE_MODEL_AUTO;
  const bore_corner_fit *corners = gather(result, camera, arena);
  bore_xy *dots = BORE_NEW(arena, bore_xy, own->corners);
  if (!corners || !dots) return;
  bore_page_begin_row(page);
  draw_coverage(page, own, corners, dots);
  draw_residual_field(page, own, corners);
  if (is_fitted) draw_uncertainty(page, own);
  bore_page_end_row(page);
  if (is_fitted) bore_page_legend(page, keys, BORE_COUNT_OF(keys));
}
