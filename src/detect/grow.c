#include "detect/grow.h"

#include "math/vec2.h"

enum { MOST_EDGES = 4, SHORTEST_EDGE = 6, FEWEST_TO_LEAP = 6 };

// Whether an edge runs from one point of a plane to another, with at least this contrast. It is
// positive if the black side lies clockwise.
static bool has_edge(const bore_plane *plane, bore_vec2 from, bore_vec2 to, float contrast) {
  static const double shares[] = {0.5, 0.3, 0.7, 0.4, 0.6, 0.2, 0.8};
  const bore_vec2 along = bore_vec2_sub(to, from);
  const bore_vec2 aside = bore_vec2_scale(1.5 / bore_vec2_norm(along), bore_vec2_turn(along));
  for (size_t i = 0; i < sizeof shares / sizeof *shares; i++) {
    const bore_vec2 at = bore_vec2_add(from, shares[i], along);
    const float step = bore_plane_sample(plane, bore_vec2_add(at, -1, aside)) -
                       bore_plane_sample(plane, bore_vec2_add(at, 1, aside));
    if (!(step / contrast > 1)) return false;
  }
  return true;
}

static bore_vec2 point_of(const bore_saddle *saddle) {
  return (bore_vec2){saddle->x, saddle->y};
}

// The saddles that edges lead to: those with black clockwise of the edge, and the others.
typedef struct {
  const bore_saddle *ends[2][MOST_EDGES];
  int counts[2];
} edges;

static edges edges_from(const bore_sight *sight, const bore_saddles *saddles,
                        const bore_saddle *saddle, double longest_cell) {
  const bore_saddle *others[BORE_MOST_OPPOSITES];

  // A plane need show only the cells whose bands would be too narrow in the next coarser one.
  const float reach = (float)fmin(fmax(8 * longest_cell / sight->band, 36), 150);
  const size_t count = bore_saddle_opposites(saddles, saddle, reach, others);
  edges found = {0};
  for (size_t i = 0; i < count; i++) {
    const bore_vec2 d = bore_vec2_sub(point_of(others[i]), point_of(saddle));
    if (bore_vec2_norm(d) < SHORTEST_EDGE) continue;

    // Black follows an edge that lies just clockwise of the bright diagonal.
    const double past_bright =
        saddle->axis[0] * 2 * d.x * d.y - saddle->axis[1] * (d.x * d.x - d.y * d.y);
    const int side = past_bright < 0;
    const float contrast = (side ? -0.3F : 0.3F) * fminf(saddle->strength, others[i]->strength);
    if (found.counts[side] < MOST_EDGES &&
        has_edge(saddles->plane, point_of(saddle), point_of(others[i]), contrast)) {
      found.ends[side][found.counts[side]++] = others[i];
    }
  }
  return found;
}

// How far a pixel lies from the perspective's own, in units along the farther axis.
static double units_from(const bore_perspective *expected, bore_vec2 pixel) {
  const bore_vec2 miss = bore_vec2_sub(pixel, expected->pixel);
  return fmax(fabs(bore_vec2_cross(miss, expected->by_row)),
              fabs(bore_vec2_cross(expected->by_column, miss))) /
         bore_vec2_cross(expected->by_column, expected->by_row);
}

// Starts from a saddle if one is near, as a prediction can be further off than a probe reaches.
static bool find_corner(const bore_sight *sight, const bore_saddles *saddles,
                        const bore_perspective *expected, double tolerance, bore_corner *corner) {
  const double column_px = bore_vec2_norm(expected->by_column),
               row_px = bore_vec2_norm(expected->by_row);
  const bore_vec2 bright =
      bore_vec2_add(bore_vec2_scale(1 / column_px, expected->by_column),
                    (bore_grid_cell_is_black(corner->place) ? -1 : 1) / row_px, expected->by_row);
  const bore_saddle *saddle =
      bore_saddle_near(saddles, expected->pixel, tolerance * fmax(column_px, row_px), bright);
  for (int attempt = saddle ? 0 : 1; attempt < 2; attempt++) {
    corner->pixel = attempt == 0 ? bore_saddle_pixel(saddles, saddle) : expected->pixel;
    if (bore_probe_corner(sight, expected, corner) &&
        units_from(expected, corner->pixel) < tolerance) {
      return true;
    }
  }
  return false;
}

// `known` holds a cell's corners (0, 0), (1, 0) and (0, 1).
static bool complete_cell(const bore_sight *sight, const bore_saddles *saddles,
                          const bore_saddle *const known[3], bore_grid *grid) {
  const double side = grid->lines[1] - grid->lines[0];
  const bore_vec2 origin = bore_saddle_pixel(saddles, known[0]);
  const bore_vec2 across = bore_vec2_sub(bore_saddle_pixel(saddles, known[1]), origin);
  const bore_vec2 down = bore_vec2_sub(bore_saddle_pixel(saddles, known[2]), origin);
  if (bore_vec2_cross(across, down) < 0.3 * bore_vec2_norm(across) * bore_vec2_norm(down))
    return false;

  bore_perspective expected = {.pixel = bore_vec2_add(bore_vec2_add(origin, 1, across), 1, down),
                               .by_column = bore_vec2_scale(1 / side, across),
                               .by_row = bore_vec2_scale(1 / side, down)};
  bore_corner corners[4] = {
      {.place = {0, 0}}, {.place = {1, 0}}, {.place = {0, 1}}, {.place = {1, 1}}};
  if (!find_corner(sight, saddles, &expected, 0.45 * side, &corners[3])) return false;
  const bore_vec2 last = bore_plane_from_image(saddles->plane, corners[3].pixel);
  const float contrast = 0.3F * known[0]->strength;
  if (!has_edge(saddles->plane, point_of(known[1]), last, contrast) ||
      !has_edge(saddles->plane, last, point_of(known[2]), contrast)) {
    return false;
  }
  for (int i = 0; i < 3; i++) {
    corners[i].pixel = bore_saddle_pixel(saddles, known[i]);
    if (!bore_probe_corner(sight, &expected, &corners[i])) return false;
  }
  bore_grid_clear(grid);
  for (int i = 0; i < 4; i++) bore_grid_add(grid, corners[i]);
  return true;
}

bool bore_seed_grid(const bore_sight *sight, const bore_saddles *saddles, const bore_saddle *saddle,
                    int *attempt, bore_grid *grid) {
  const edges found = edges_from(sight, saddles, saddle, grid->lines[1] - grid->lines[0]);
  while (found.counts[0] > 0 && *attempt < found.counts[0] * found.counts[1]) {
    const bore_saddle *const known[] = {saddle, found.ends[0][*attempt % found.counts[0]],
                                        found.ends[1][*attempt / found.counts[0]]};
    ++*attempt;
    if (complete_cell(sight, saddles, known, grid)) return true;
  }
  return false;
}

// Whether an edge of the pattern leads from one place to the next, with a share of this contrast.
static bool are_joined(const bore_plane *plane, const bore_corner *from, const bore_corner *to,
                       float contrast) {
  const bool is_black_clockwise =
      bore_grid_cell_is_black(from->place) == (from->place.row == to->place.row);
  return has_edge(plane, bore_plane_from_image(plane, from->pixel),
                  bore_plane_from_image(plane, to->pixel),
                  (is_black_clockwise ? 0.3F : -0.3F) * contrast);
}

// Where a grid expects the corner a step from another. False if it has that one, or no idea.
static bool expect_next(const bore_grid *grid, const bore_corner *from, bore_place step,
                        bore_corner *next, bore_perspective *expected) {
  *next = (bore_corner){.place = {from->place.column + step.column, from->place.row + step.row}};
  if (!bore_grid_has_room(grid, next->place) || *bore_grid_slot(grid, next->place) ||
      !bore_grid_corner_perspective(grid, next->place, expected)) {
    return false;
  }
  next->pixel = expected->pixel;
  return true;
}

// One step leads to a neighbour. A leap passes over one that cannot be seen as a corner, as where
// the edge of a shadow crosses it.
static void extend(const bore_sight *sight, const bore_saddles *saddles, bore_grid *grid,
                   bore_corner from, bore_place step, bool leaps) {
  const float least_share = 0.1F;  // Of a corner's contrast, in the shade beside it.
  bore_corner passed = from, next;
  bore_perspective expected;
  if (leaps && !expect_next(grid, &from, step, &passed, &expected)) return;
  if (!expect_next(grid, &passed, step, &next, &expected)) return;
  const bore_plane *plane = bore_sight_working_plane(sight, &expected);
  if (!find_corner(sight, saddles, &expected, 0.8 * sight->reach, &next)) return;
  const float contrast = fminf(from.contrast, next.contrast);
  if (next.contrast > least_share * from.contrast && are_joined(plane, &passed, &next, contrast) &&
      (!leaps || are_joined(plane, &from, &passed, contrast))) {
    bore_grid_add(grid, next);
  }
}

void bore_grow_grid(const bore_sight *sight, const bore_saddles *saddles, bore_grid *grid) {
  static const bore_place steps[] = {{1, 0}, {0, 1}, {-1, 0}, {0, -1}};
  const size_t whole = bore_board_corner_count(grid->board);
  size_t stepped = 0, leapt = 0;  // Corners that have been tried so.
  while (stepped < grid->count ||
         (leapt < grid->count && grid->count >= FEWEST_TO_LEAP && grid->count < whole)) {
    const bool leaps = stepped == grid->count;
    const bore_corner from = grid->corners[leaps ? leapt++ : stepped++];
    for (int k = 0; k < 4; k++) extend(sight, saddles, grid, from, steps[k], leaps);
  }
}
