#include "report/alignment.h"

#include "base/sizes.h"
#include "describe/summary.h"
#include "math/pose.h"

enum { TARGET, SOURCE, CLOUDS };

// The target, and the source once scaled and moved.
static void lay_out(const bore_alignment *alignment, bore_pose pose, double scale,
                    bore_arena *arena, bore_layer layers[CLOUDS]) {
  bore_vec3 *moved = BORE_NEW(arena, bore_vec3, alignment->source_count);
  size_t count = 0;
  for (; moved && count < alignment->source_count; count++) {
    moved[count] = bore_transform(&pose, bore_scale(scale, alignment->source[count]));
  }
  layers[TARGET] = (bore_layer){alignment->target, alignment->target_count, .ink = BORE_INK_BLUE};
  layers[SOURCE] = (bore_layer){moved, count, .ink = BORE_INK_ORANGE};
}

static void write_legend(bore_page *page, bore_frame_names names, bool has_free_directions) {
  const bore_key keys[] = {{BORE_INK_ORANGE, names.source},
                           {BORE_INK_BLUE, names.target},
                           {BORE_INK_RED, "free to slide along, or to turn about"}};
  bore_page_legend(page, keys, has_free_directions ? 3 : 2);
}

static bore_vec3 middle_of(bore_bounds bounds) {
  return bore_scale(0.5, bore_add(bounds.low, bounds.high));
}

static void write_before(bore_page *page, const bore_alignment *alignment, bore_arena *arena) {
  bore_pose start = alignment->guess ? *alignment->guess : bore_pose_identity();
  const char *guide =
      alignment->guess ? "The source at the guess that was given." : "Each cloud as it was given.";
  bore_layer layers[CLOUDS];
  lay_out(alignment, start, 1, arena, layers);

  // Far apart, as when only one is georeferenced, each would be a single dot.
  const bore_bounds target = bore_bounds_of(&layers[TARGET], 1, arena);
  const bore_bounds source = bore_bounds_of(&layers[SOURCE], 1, arena);
  const bore_vec3 gap = bore_subtract(middle_of(target), middle_of(source));
  const double size_m =
      bore_distance(target.low, target.high) + bore_distance(source.low, source.high);
  const bore_phrase shifted =
      bore_phrase_from("The source starts %s from the target. It is drawn shifted, but not turned.",
                       bore_phrase_length(bore_norm(gap)).text);
  if (bore_norm(gap) > 2 * size_m) {
    start.translation = bore_add(start.translation, gap);
    lay_out(alignment, start, 1, arena, layers);
    guide = shifted.text;
  }
  bore_page_section(page, "Before", guide);
  write_legend(page, alignment->names, false);
  bore_page_views(page, layers, CLOUDS, bore_bounds_of(layers, CLOUDS, arena), NULL, arena);
}

static void write_after(bore_page *page, const bore_alignment *alignment, bore_arena *arena) {
  bore_layer layers[CLOUDS];
  lay_out(alignment, alignment->target_from_source, alignment->scale, arena, layers);
  const bore_bounds bounds = bore_bounds_of(layers, CLOUDS, arena);
  const bool is_attempt = alignment->status == BORE_INCONSISTENT;
  const bore_pose_uncertainty *uncertainty = is_attempt ? NULL : alignment->uncertainty;
  bore_page_section(page, is_attempt ? "After the best attempt" : "After",
                    "Both in the target's frame. What both saw should coincide, and look dark. "
                    "Large clouds are sampled, and far outliers lie outside the views.");
  write_legend(page, alignment->names, uncertainty && uncertainty->unobservable_count);
  bore_page_views(page, layers, CLOUDS, bounds, uncertainty, arena);

  bore_residuals residuals = alignment->residuals;
  residuals.points = layers[SOURCE].points;
  residuals.count = layers[SOURCE].count;
  bore_page_residuals(page, &residuals, bounds, arena);
}

static void write_cards(bore_page *page, const bore_alignment *alignment) {
  const bore_pose_uncertainty *uncertainty = alignment->uncertainty;
  const bore_phrase rmse = bore_phrase_length(alignment->rmse_m);
  const bore_phrase position = bore_phrase_length(uncertainty->position_sigma_m);
  const bore_phrase rotation = bore_phrase_angle(uncertainty->rotation_sigma_rad);
  const bore_phrase free_count = bore_phrase_from("%zu of 6", uncertainty->unobservable_count);
  const bore_card cards[] = {
      alignment->agreement,
      {"Residual, rms", rmse.text},
      {"Position, one sigma", position.text},
      {"Rotation, one sigma", rotation.text},
      {"Free directions", free_count.text},
  };
  // A best attempt has no uncertainty to speak of.
  bore_page_cards(page, cards, alignment->status == BORE_INCONSISTENT ? 2 : BORE_COUNT_OF(cards));
}

bore_status bore_write_alignment(const char *path, const bore_alignment *alignment, bore_work *work,
                                 bore_reason *reason) {
  bore_page page;
  const bore_status status = bore_page_begin(&page, reason, "%s %s onto %s", alignment->verb,
                                             alignment->names.source, alignment->names.target);
  if (status != BORE_OK) return status;

  const bool has_result = bore_status_has_result(alignment->status);
  bore_page_verdict(&page, alignment->status, alignment->reason);
  if (has_result) write_cards(&page, alignment);
  write_before(&page, alignment, work->arena);
  if (has_result) {
    write_after(&page, alignment, work->arena);
    bore_page_summary(&page, alignment->description, alignment->result, alignment->status,
                      alignment->names);
  }
  return bore_page_end(&page, bore_work_continues(work) ? path : NULL, reason);
}
