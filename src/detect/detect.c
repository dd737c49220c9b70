// Searches from a coarse copy of the image to the full one, and stops at a whole board.
#include <boresight/detect.h>

#include "base/sizes.h"
#include "base/status.h"
#include "detect/grow.h"
#include "detect/identify.h"
#include "detect/refine.h"
#include "math/vec2.h"

enum { LEAST_SEARCHED_SIDE = 50, OCTAVES = 8, MOST_SEEDS = 1500, SPARE_CORNERS = 10000 };

typedef struct {
  bore_work *work;
  bore_sight sight;
  bore_grid grid;  // The one that is being tried.

  bore_grid best;  // The one with the most corners on the board.
  bore_placement placement;
  size_t best_count, largest_miss;
  size_t grown;         // Corners in all the grids so far.
  double largest_cell;  // The area of a unit square, in any grid that may be the board.
  bore_detect_result *result;
} search;

static double cell_area(const bore_grid *grid) {
  bore_perspective first;
  if (!bore_grid_cell_perspective(grid, (bore_place){0, 0}, &first)) return 0;
  return bore_vec2_cross(first.by_column, first.by_row);
}

static void judge_grid(search *in) {
  const bore_grid grid = in->grid;
  if (grid.count <= in->best_count) return;

  // A screen that shows the camera's picture holds a small copy of the board, perhaps more of it.
  const double cell = cell_area(&grid);
  if (12 * cell < in->largest_cell) return;
  bore_placement placement = {0};
  bore_detect_result verdict = {0};
  const bool is_placed =
      grid.board->kind == BORE_BOARD_CHESSBOARD
          ? bore_identify_chessboard(&in->sight, &grid, &placement, &verdict)
          : bore_identify_markers(&in->sight, &grid, in->work->arena, &placement, &verdict);
  const bool may_be_board =
      is_placed || (grid.board->kind == BORE_BOARD_CHESSBOARD && !verdict.is_other_board);
  if (may_be_board && grid.count >= 8 && 4 * grid.count >= bore_board_corner_count(grid.board)) {
    in->largest_cell = fmax(in->largest_cell, cell);
  }
  if (!is_placed) {
    if (grid.count > in->largest_miss && in->best_count == 0) *in->result = verdict;
    in->largest_miss = bore_max_size(in->largest_miss, grid.count);
    return;
  }
  const size_t count = bore_grid_count_on_board(&grid, placement);
  if (count <= in->best_count) return;
  in->grid = in->best;
  in->best = grid;
  in->placement = placement;
  in->best_count = count;
  *in->result = verdict;
}

// A patterned floor or wall would offer grid after grid.
static bool is_over(const search *in) {
  const size_t whole = bore_board_corner_count(in->grid.board);
  return in->best_count == whole || in->grown > 8 * whole + SPARE_CORNERS;
}

// A saddle that is a grid's corner would only give the same grid again.
static void retire_saddles(const bore_grid *grid, const bore_saddles *saddles, bool *is_retired) {
  for (const bore_corner *corner = grid->corners; corner < grid->corners + grid->count; corner++) {
    const bore_saddle *saddle =
        bore_saddle_near(saddles, corner->pixel, 1.5 * saddles->plane->scale, (bore_vec2){0, 0});
    if (saddle) is_retired[saddle - saddles->all] = true;
  }
}

static bool seed(search *in, const bore_saddles *saddles, const bore_saddle *saddle) {
  for (int attempt = 0; bore_seed_grid(&in->sight, saddles, saddle, &attempt, &in->grid);) {
    if (in->grid.board->kind != BORE_BOARD_APRILGRID) return true;
    if (bore_grid_starts_on_tag(&in->sight, &in->grid)) return true;
  }
  return false;
}

// Tries the saddles by merit, in octaves: that is order enough, and needs no sort.
static void try_saddles(search *in, const bore_saddles *saddles, bool *is_retired) {
  float most = 0;
  for (size_t i = 0; i < saddles->count; i++) most = fmaxf(most, saddles->all[i].merit);
  size_t seeds = 0;
  for (int octave = 1; octave <= OCTAVES; octave++) {
    const float bar = ldexpf(most, -octave);
    for (size_t i = 0; i < saddles->count; i++) {
      if (is_retired[i] || saddles->all[i].merit < bar) continue;
      is_retired[i] = true;
      if (!(bore_saddle_symmetry(saddles->plane, &saddles->all[i], 5) > 0.9F)) continue;
      if (is_over(in) || seeds++ == MOST_SEEDS) return;
      if (!seed(in, saddles, &saddles->all[i])) continue;
      bore_grow_grid(&in->sight, saddles, &in->grid);
      in->grown += in->grid.count;
      retire_saddles(&in->grid, saddles, is_retired);
      judge_grid(in);
      if (!bore_work_continues(in->work)) return;
    }
  }
}

static bool search_plane(search *in, const bore_plane *plane, float least_strength) {
  bore_arena *arena = in->work->arena;
  const bore_arena_mark scratch = arena->top;
  bore_saddles saddles;
  if (!bore_find_saddles(in->work, plane, least_strength, &saddles)) return false;
  bool *is_retired = BORE_NEW_ZEROS(arena, bool, saddles.count);
  if (is_retired) try_saddles(in, &saddles, is_retired);
  bore_arena_rewind(arena, scratch);
  return bore_work_continues(in->work);
}

// A share of the image's range, so that neither the exposure nor the number of bits matters.
static float least_strength_in(const bore_plane *plane) {
  uint16_t low = UINT16_MAX, high = 0;
  for (int i = 0; i < plane->width * plane->height; i++) {
    if (plane->values[i] < low) low = plane->values[i];
    if (plane->values[i] > high) high = plane->values[i];
  }
  return 1 + 0.02F * (float)(high - low);
}

static void write_corners(const search *in, uint32_t *ids, bore_vec2 *pixels) {
  const bore_grid *grid = &in->grid;
  const size_t id_count = bore_board_corner_count(grid->board);
  for (size_t id = 0; id < id_count; id++) pixels[id].x = NAN;
  for (const bore_corner *corner = grid->corners; corner < grid->corners + grid->count; corner++) {
    const size_t id =
        bore_board_id_at(grid->board, bore_place_corner(in->placement, corner->place));
    pixels[id] = bore_unbend_corner(grid, corner);
  }
  for (size_t id = 0; id < id_count; id++) {
    if (isnan(pixels[id].x)) continue;
    ids[in->result->count] = (uint32_t)id;
    pixels[in->result->count++] = pixels[id];
  }
}

static bool find_board(search *in, const bore_image *image, const bore_board *board) {
  bore_arena *arena = in->work->arena;
  if (!bore_grid_create(&in->grid, board, arena) || !bore_grid_create(&in->best, board, arena) ||
      !bore_sight_create(in->work, image, &in->grid, &in->sight)) {
    return false;
  }
  const bore_plane *planes = in->sight.pyramid.levels;
  const bore_plane *coarsest = bore_sight_plane(
      &in->sight, (double)bore_min_size(image->width, image->height), LEAST_SEARCHED_SIDE);
  const float least_strength = least_strength_in(coarsest);
  for (ptrdiff_t level = coarsest - planes; level >= 0 && !is_over(in); level--) {
    if (!search_plane(in, &planes[level], least_strength)) return false;
  }
  return bore_refine_grid(in->work, &in->sight, &in->best, in->placement, &in->grid);
}

bore_status bore_detect_check_board(const bore_board *board, bore_reason *reason) {
  const bore_status status = bore_board_check(board, reason);
  if (status != BORE_OK || board->kind != BORE_BOARD_POINTS) return status;
  return bore_fail(reason, BORE_BAD_INPUT,
                   "a list of points does not say what the board looks like; describe it as a "
                   "chessboard, a charuco or an aprilgrid, or give corners in place of images");
}

bore_status bore_detect(const bore_image *image, const bore_board *board,
                        const bore_compute *compute, uint32_t *ids, bore_vec2 *pixels,
                        bore_detect_result *result) {
  *result = (bore_detect_result){0};
  bore_work work;
  bore_status status = bore_image_check(image, &result->reason);
  if (status == BORE_OK) status = bore_detect_check_board(board, &result->reason);
  if (status == BORE_OK) status = bore_work_begin(&work, compute, &result->reason);
  if (status != BORE_OK) return status;

  search in = {.work = &work, .result = result};
  if (find_board(&in, image, board)) write_corners(&in, ids, pixels);
  if (result->count == 0 && !result->miss.text[0])
    bore_reason_append(&result->miss, "saw no board");
  return bore_work_end(&work, BORE_OK, &result->reason);
}
