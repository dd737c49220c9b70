#include "pictures.h"

#include "describe/summary.h"
#include "json.h"
#include "progress.h"

enum { MOST_NOTES = 10 };

static json_t *json_of(const bore_searched_image *image) {
  json_t *entry = json_pack("{so so so so}", "name", cli_json_text(image->name), "path",
                            cli_json_text(image->path), "camera", cli_json_count(image->camera),
                            "corners", cli_json_count(image->corners));
  if (image->note[0]) json_object_set_new(entry, "note", cli_json_text(image->note));
  if (image->is_unreadable) json_object_set_new(entry, "unreadable", json_true());
  return entry;
}

static void show_camera(cli_call *call, const bore_detect_files_result *result, size_t index) {
  size_t images = 0, found = 0, corners = 0;
  for (size_t i = 0; i < result->image_count; i++) {
    const bore_searched_image *image = &result->images[i];
    if (image->camera != index) continue;
    images++;
    found += image->corners > 0;
    corners += image->corners;
  }
  bore_summary_line(call->summary, bore_phrase_from("camera %zu", index).text,
                    "%s: %zu corners in %zu of %zu images", result->views.cameras[index].name,
                    corners, found, images);
}

// Every unreadable image is named, however many others have a note.
static void show_notes(cli_call *call, const bore_detect_files_result *result) {
  size_t notes = 0;
  for (size_t i = 0; i < result->image_count; i++) {
    const bore_searched_image *image = &result->images[i];
    if (image->is_unreadable) {
      bore_summary_line(call->summary, "skipped", "%s", image->note);
    } else if (image->note[0] && notes++ < MOST_NOTES) {
      bore_summary_line(call->summary, image->corners ? "other size" : "not found", "%s: %s",
                        image->path, image->note);
    }
  }
  if (notes > MOST_NOTES) {
    bore_summary_line(call->summary, "", "and %zu more, which --json lists", notes - MOST_NOTES);
  }
}

bore_status cli_detect_paths(cli_call *call, const char *const *paths, size_t count,
                             const bore_board *board, bool keeps_other_sizes,
                             bore_detect_files_result *result) {
  const bore_detect_files_options options = {call->compute, keeps_other_sizes};
  cli_progress("looking for the board");
  const bore_status status = bore_detect_files(paths, count, board, &options, result);
  call->compute_s += result->search_s;
  call->reason = result->reason;
  if (result->image_count == 0) return status;
  cli_warn(call, bore_storage_warning(result->views.storage));

  bore_board seen = *board;
  seen.is_legacy = result->views.count > 0 ? result->is_legacy : board->is_legacy;
  const bore_reason text = bore_board_text(&seen);
  bore_summary_line(call->summary, "board", "%s, with %zu corners", text.text,
                    bore_board_corner_count(board));
  for (size_t i = 0; i < result->views.camera_count; i++) show_camera(call, result, i);
  show_notes(call, result);
  json_t *images = json_array();
  for (size_t i = 0; i < result->image_count; i++)
    json_array_append_new(images, json_of(&result->images[i]));
  json_object_update_new(call->json, json_pack("{ss so}", "board", text.text, "images", images));
  return status;
}

bore_status cli_detect_operands(cli_call *call, const bore_board *board, bool keeps_other_sizes,
                                bore_detect_files_result *result) {
  return cli_detect_paths(call, (const char *const *)call->operands, call->operand_count, board,
                          keeps_other_sizes, result);
}
