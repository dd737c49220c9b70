#include <boresight/report.h>
#include <math.h>

#include "base/sizes.h"
#include "base/status.h"
#include "cloud/sample.h"
#include "describe/summary.h"
#include "report/plot.h"
#include "report/views.h"

enum { DRAWN_POINTS = 12000 };

static void draw_surface(bore_page *page, const bore_mesh *mesh,
                         const bore_map_files_result *result, bore_arena *arena) {
  bore_vec3 *sample = BORE_NEW(arena, bore_vec3, DRAWN_POINTS);
  bore_vec3 *fused = BORE_NEW(arena, bore_vec3, result->frame_count);
  bore_vec3 *flagged = BORE_NEW(arena, bore_vec3, result->frame_count);
  if (arena->exhausted || !mesh->vertex_count) return;
  const bore_points points = bore_points_from_doubles((double *)mesh->vertices, mesh->vertex_count);
  bore_layer layers[] = {
      {sample, bore_sample_returns(&points, DRAWN_POINTS, sample), .ink = BORE_INK_BLUE},
      {fused, 0, BORE_INK_ORANGE, .stands_out = true},
      {flagged, 0, BORE_INK_RED, .stands_out = true}};
  for (size_t i = 0; i < result->frame_count; i++) {
    const bore_mapped_frame *frame = result->frames + i;
    if (isnan(frame->position_m.x)) continue;
    if (frame->status == BORE_OK) fused[layers[1].count++] = frame->position_m;
    if (frame->status != BORE_OK) flagged[layers[2].count++] = frame->position_m;
  }
  bore_page_section(page, "The surface",
                    "A wall that shows twice, or is thick, means that poses or mounts are off.");
  const bore_key keys[] = {
      {BORE_INK_BLUE, "surface"}, {BORE_INK_ORANGE, "sensor"}, {BORE_INK_RED, "flagged frame"}};
  bore_page_legend(page, keys, BORE_COUNT_OF(keys));
  bore_page_views(page, layers, 3, bore_bounds_of(layers, 3, arena), NULL, arena);
}

static void draw_frames(bore_page *page, const bore_map_files_result *result) {
  bore_page_section(page, "The frames",
                    "Of each frame's points that the map could judge, the share that lay in free "
                    "space or behind a surface. Red frames were flagged.");
  const bore_plot plot =
      bore_plot_begin(page, (bore_axes){"Conflict with the map",
                                        {"frame", -0.5, (double)result->frame_count - 0.5},
                                        {"%", 0, 100},
                                        .wide = true});
  for (size_t i = 0; i < result->frame_count; i++) {
    const bore_mapped_frame *frame = result->frames + i;
    bore_plot_bar(&plot, (bore_xy){(double)i - 0.4, 0},
                  (bore_xy){(double)i + 0.4, fmax(1, 100 * frame->conflict)},
                  frame->status == BORE_OK ? BORE_INK_BLUE : BORE_INK_RED);
  }
  bore_plot_end(&plot);
}

bore_status bore_report_map(const char *path, const bore_map *map,
                            const bore_map_files_result *result, bore_status status,
                            bore_reason *reason) {
  bore_mesh mesh;
  bore_page page;
  bore_status outcome = bore_map_surface(map, &mesh, reason);
  if (outcome == BORE_OK) outcome = bore_page_begin(&page, reason, "Map");
  if (outcome == BORE_OK) {
    bore_arena arena = {0};
    bore_page_verdict(&page, status, &result->reason);
    if (bore_status_has_result(status)) {
      const bore_phrase occupied = bore_phrase_from("%zu", result->census.occupied);
      const bore_phrase vacant = bore_phrase_from("%zu", result->census.free);
      const bore_phrase flagged =
          bore_phrase_from("%zu of %zu", result->flagged_count, result->frame_count);
      const bore_card cards[] = {{"Occupied voxels", occupied.text},
                                 {"Free voxels", vacant.text},
                                 {"Flagged frames", flagged.text}};
      bore_page_cards(&page, cards, BORE_COUNT_OF(cards));
      draw_surface(&page, &mesh, result, &arena);
      draw_frames(&page, result);
      bore_page_summary(&page, &bore_map_files_description, result, status, (bore_frame_names){0});
    }
    outcome = bore_page_end(&page, arena.exhausted ? NULL : path, reason);
    if (arena.exhausted) outcome = bore_fail(reason, BORE_NO_MEMORY, "out of memory");
    bore_arena_free(&arena);
  }
  bore_mesh_free(&mesh);
  return outcome;
}
