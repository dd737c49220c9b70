#include <boresight/report.h>

#include "base/sizes.h"
#include "base/status.h"
#include "base/work.h"
#include "describe/pictures_to_add.h"
#include "describe/summary.h"
#include "math/pose.h"
#include "report/camera_maps.h"
#include "report/plot.h"
#include "report/views.h"

typedef bore_calibrate_cameras_result calibration;

static bore_phrase pixels(double value_px) {
  return isfinite(value_px) ? bore_phrase_from("%.3g px", value_px) : bore_phrase_from("unknown");
}

static void write_cards(bore_page *page, const calibration *result) {
  size_t views = 0, corners = 0, outliers = 0;
  for (size_t c = 0; c < result->camera_count; c++) {
    views += result->cameras[c].views;
    corners += result->cameras[c].corners;
    outliers += result->cameras[c].outliers;
  }
  const bore_phrase values[] = {pixels(result->rms_px), pixels(result->heldout_rms_px),
                                bore_phrase_from("%zu of %zu", views, result->view_count),
                                bore_phrase_from("%zu of %zu", outliers, corners)};
  const bore_card cards[] = {{"Error, rms", values[0].text},
                             {"On views held out", values[1].text},
                             {"Views used", values[2].text},
                             {"Outliers", values[3].text},
                             {"Board's shape", bore_board_shape_name(result->board_shape)}};
  bore_page_cards(page, cards, BORE_COUNT_OF(cards));
}

static void write_advice(bore_page *page, const calibration *result) {
  bore_page_section(page, "Pictures to add", "What would improve the calibration most.");
  bore_page_begin_table(page);
  bore_page_table_row(page, (const char *[]){"Camera", "Add"}, 2, false);
  for (size_t c = 0; c < result->camera_count; c++) {
    const char *name = result->cameras[c].name;
    const bore_advice advice = bore_pictures_to_add(result, c);
    if (advice.count == 0) bore_page_table_row(page, (const char *[]){name, "nothing"}, 2, true);
    for (size_t i = 0; i < advice.count; i++) {
      bore_page_table_row(page, (const char *[]){name, advice.lines[i].text}, 2, false);
    }
  }
  bore_page_end_table(page);
}

static void draw_view_errors(bore_page *page, const calibration *result, size_t camera) {
  static const bore_key keys[] = {{BORE_INK_BLUE, "used"},
                                  {BORE_INK_ORANGE, "unpaired"},
                                  {BORE_INK_GREY, "too small"},
                                  {BORE_INK_RED, "rejected"}};
  const bore_view_fit *const end = result->views + result->view_count;
  double count = 0, worst_px = 1e-3;
  for (const bore_view_fit *view = result->views; view < end; view++) {
    count += view->camera == camera;
    if (view->camera == camera && isfinite(view->rms_px)) worst_px = fmax(worst_px, view->rms_px);
  }
  const bore_axes axes = {"Error of each view",
                          {"view", 0.4, count + 0.6},
                          {"rms (px)", 0, 1.2 * worst_px},
                          .wide = true};
  bore_page_begin_row(page);
  const bore_plot plot = bore_plot_begin(page, axes);
  double x = 0;
  for (const bore_view_fit *view = result->views; view < end; view++) {
    if (view->camera != camera) continue;
    const double height = isfinite(view->rms_px) ? view->rms_px : 0.1 * worst_px;
    x++;
    bore_plot_bar(&plot, (bore_xy){x - 0.4, 0}, (bore_xy){x + 0.4, height}, keys[view->use].ink);
    if (count <= 20 || view->rms_px == worst_px) {
      bore_plot_label(&plot, (bore_xy){x, height}, view->image);
    }
  }
  bore_plot_end(&plot);
  bore_page_end_row(page);
  bore_page_legend(page, keys, BORE_COUNT_OF(keys));
}

static void write_trials(bore_page *page, const bore_calibrated_camera *camera) {
  if (camera->trial_count == 0) return;
  bore_page_begin_table(page);
  bore_page_table_row(page, (const char *[]){"Model", "Held out, with the board's shape fixed", ""},
                      3, false);
  for (size_t i = 0; i < camera->trial_count; i++) {
    const bore_model_trial *trial = camera->trials + i;
    const bore_phrase error = pixels(trial->heldout_rms_px);
    const char *note = trial->model == camera->model ? "chosen: the plainest of the best" : "";
    if (trial->folds) note = "folds within the field";
    if (isnan(trial->heldout_rms_px)) note = "cannot reach all corners";
    bore_page_table_row(page, (const char *[]){bore_model_name(trial->model), error.text, note}, 3,
                        trial->model == camera->model);
  }
  bore_page_end_table(page);
}

static void write_depth_errors(bore_page *page, const bore_calibrated_camera *camera,
                               const char *first) {
  if (camera->depth_error_count == 0) return;
  const bore_phrase heading = bore_phrase_from("Distance, in stereo with %s", first);
  const char *const headings[] = {heading.text, "Sigma from the calibration",
                                  "Sigma from pixel noise"};
  bore_page_begin_table(page);
  bore_page_table_row(page, headings, 3, false);
  for (size_t i = 0; i < camera->depth_error_count; i++) {
    const bore_depth_error *error = camera->depth_errors + i;
    const bore_phrase cells[] = {bore_phrase_length(error->distance_m),
                                 bore_phrase_length(error->calibration_sigma_m),
                                 bore_phrase_length(error->matching_sigma_m)};
    bore_page_table_row(page, (const char *[]){cells[0].text, cells[1].text, cells[2].text}, 3,
                        false);
  }
  bore_page_end_table(page);
}

// The cameras with their axes, among the places where the board was, in the first camera's frame.
static void draw_rig(bore_page *page, const calibration *result, bore_arena *arena) {
  static const bore_key keys[] = {{BORE_INK_RED, "x, right"},
                                  {BORE_INK_FIRST_GRADE + 2, "y, down"},
                                  {BORE_INK_BLUE, "z, forward"},
                                  {BORE_INK_GREY, "the board's origin in each view"}};
  bore_vec3 *boards = BORE_NEW(arena, bore_vec3, result->view_count);
  bore_frame *frames = BORE_NEW(arena, bore_frame, result->camera_count);
  if (!boards || !frames) return;
  size_t board_count = 0, frame_count = 0;
  for (const bore_view_fit *view = result->views; view < result->views + result->view_count;
       view++) {
    const bore_pose first_from_camera =
        bore_pose_inverse(result->cameras[view->camera].camera_from_first);
    boards[board_count] = bore_transform(&first_from_camera, view->camera_from_board.translation);
    board_count += bore_is_finite(boards[board_count]);
  }
  for (const bore_calibrated_camera *camera = result->cameras;
       camera < result->cameras + result->camera_count; camera++) {
    frames[frame_count] = (bore_frame){camera->name, bore_pose_inverse(camera->camera_from_first)};
    frame_count += isfinite(camera->baseline_m) != 0;
  }
  bore_page_section(page, "The rig", "Each camera with its axes, in the frame of the first.");
  bore_page_frames(page, frames, frame_count,
                   (bore_layer){boards, board_count, .ink = BORE_INK_GREY}, arena);
  bore_page_legend(page, keys, BORE_COUNT_OF(keys));
}

static bore_status report(const char *path, const calibration *result, bore_status verdict,
                          bore_work *work, bore_reason *reason) {
  bore_page page;
  const bore_status status = bore_page_begin(&page, reason, "Camera calibration");
  if (status != BORE_OK) return status;
  bore_page_verdict(&page, verdict, &result->reason);
  write_cards(&page, result);
  if (verdict != BORE_INCONSISTENT) write_advice(&page, result);
  for (size_t c = 0; c < result->camera_count; c++) {
    bore_page_section(
        &page, result->cameras[c].name,
        "The lens is known only where the board has been. Residuals should point every "
        "way: a swirl or a ring is a model that does not fit.");
    bore_page_camera_maps(&page, result, c, work->arena);
    draw_view_errors(&page, result, c);
    bore_page_begin_row(&page);
    write_trials(&page, result->cameras + c);
    write_depth_errors(&page, result->cameras + c, result->cameras[0].name);
    bore_page_end_row(&page);
  }
  draw_rig(&page, result, work->arena);
  bore_page_summary(&page, &bore_calibrate_cameras_description, result, verdict,
                    (bore_frame_names){0});
  return bore_page_end(&page, bore_work_continues(work) ? path : NULL, reason);
}

bore_status bore_report_cameras(const char *path, const bore_calibrate_cameras_result *result,
                                bore_status status, bore_reason *reason) {
  if (!bore_status_has_result(status)) {
    return bore_fail(reason, BORE_BAD_INPUT, "there is no calibration to report on");
  }
  bore_work work;
  const bore_status begun = bore_work_begin(&work, NULL, reason);
  if (begun != BORE_OK) return begun;
  return bore_work_end(&work, report(path, result, status, &work, reason), reason);
}
