#include "detect/corner.h"

#include "math/vec2.h"

enum { LEAST_PLANE_SIDE = 16 };

bool bore_sight_create(bore_work *work, const bore_image *image, const bore_grid *grid,
                       bore_sight *sight) {
  *sight = (bore_sight){.simd = work->simd, .reach = 0.45, .band = 0.3};
  if (grid->board->kind != BORE_BOARD_CHESSBOARD) {
    const bore_marker_print print = bore_board_marker_print(grid->board);
    const bool has_tags = grid->board->kind == BORE_BOARD_APRILGRID;
    if (has_tags) sight->reach = 0.8;
    const double clear_m = has_tags ? print.border * print.bit_m : print.inset_m;
    sight->band = fmin(clear_m / grid->unit_m, sight->reach);
  }
  sight->patch = BORE_NEW_ZEROS(work->arena, bore_patch, 1);
  return sight->patch && bore_pyramid_build(work, image, LEAST_PLANE_SIDE, &sight->pyramid);
}

const bore_plane *bore_sight_plane(const bore_sight *sight, double length_px, double least) {
  const bore_plane *plane = sight->pyramid.levels, *last = plane + sight->pyramid.count - 1;
  while (plane < last && length_px >= least * plane[1].scale) plane++;
  return plane;
}

// The pixels from a line of corners to the next, measured square to it: for rows, then columns.
static bore_vec2 spacing_of(const bore_perspective *perspective) {
  const double area = bore_vec2_cross(perspective->by_column, perspective->by_row);
  return (bore_vec2){area / bore_vec2_norm(perspective->by_column),
                     area / bore_vec2_norm(perspective->by_row)};
}

const bore_plane *bore_sight_working_plane(const bore_sight *sight, const bore_perspective *near) {
  const bore_vec2 spacing = spacing_of(near);
  return bore_sight_plane(sight, sight->band * fmin(spacing.x, spacing.y), 2);
}

// In the plane's pixels.
static double room_around(const bore_plane *plane, bore_vec2 pixel) {
  const bore_vec2 at = bore_plane_from_image(plane, pixel);
  return fmin(fmin(at.x, plane->width - 1 - at.x), fmin(at.y, plane->height - 1 - at.y));
}

typedef struct {
  const bore_plane *plane;
  double most_reach, most_band;  // In the plane's pixels.
  double leash, tolerance, light_damping;
} window_choice;

// A probe sees uneven light as asymmetry, for that is also how false corners look.
static const window_choice first_look = {NULL, 5.9, 4, 4, 0.15, 1e3};
static const window_choice closer_look = {NULL, 4.9, 3, 2, 0.15, 1e3};
static const window_choice last_look = {NULL, 20, 8, 1, 0.005, 0.15};

// False if too little of it would lie within the image.
static bool shape_window(const bore_sight *sight, const bore_perspective *perspective,
                         const bore_corner *corner, window_choice choice, bore_window *window) {
  const bore_vec2 along[] = {perspective->by_column, perspective->by_row};
  const bore_vec2 spacing = bore_vec2_scale(1 / choice.plane->scale, spacing_of(perspective));
  const double signs[] = {1, bore_grid_cell_is_black(corner->place) ? 1 : -1};
  for (int k = 0; k < 2; k++) {
    window->normals[k] =
        bore_vec2_scale(signs[k] / bore_vec2_norm(along[k]), bore_vec2_turn(along[k]));
  }
  const double sine = fabs(bore_vec2_cross(window->normals[0], window->normals[1]));
  double reach[2];
  for (int k = 0; k < 2; k++) {
    const double cell = k == 0 ? spacing.x : spacing.y;
    reach[k] = fmax(2.5, fmin(sight->reach * cell, choice.most_reach * sine));
    window->band[k] = (float)fmax(2, fmin(sight->band * cell, choice.most_band));
  }
  const bore_vec2 *n = window->normals;
  const double radius = fmax(bore_vec2_norm((bore_vec2){reach[0] * n[1].x, reach[1] * n[0].x}),
                             bore_vec2_norm((bore_vec2){reach[0] * n[1].y, reach[1] * n[0].y})) /
                        sine;
  const double room = fmin(room_around(choice.plane, corner->pixel) - 0.5, BORE_MOST_WINDOW_RADIUS);
  const double share = fmin(1, room / radius);
  for (int k = 0; k < 2; k++) window->reach[k] = (float)(share * reach[k]);
  window->radius = (int)(share * radius);
  return room >= 2.5 && sine > 0.15 && fmin(spacing.x, spacing.y) > 3;
}

// Gives the centre and its sigma in pixels of the full image.
static bool measure(const bore_sight *sight, const bore_perspective *perspective,
                    const bore_corner *corner, window_choice choice, bore_symmetry *found) {
  bore_window window;
  if (!shape_window(sight, perspective, corner, choice, &window)) return false;
  const bore_centre_search search = {bore_plane_from_image(choice.plane, corner->pixel),
                                     choice.leash, choice.tolerance, choice.light_damping};
  if (!BORE_KERNEL(sight->simd, bore_find_centre)(choice.plane, &window, search, sight->patch,
                                                  found)) {
    return false;
  }
  found->centre = bore_image_from_plane(choice.plane, found->centre);
  found->sigma *= (float)choice.plane->scale;
  const double sine = fabs(bore_vec2_cross(window.normals[0], window.normals[1]));
  for (int k = 0; k < 2; k++) {
    found->edges[k] = bore_vec2_scale(window.reach[1 - k] * choice.plane->scale / sine,
                                      bore_vec2_turn(window.normals[k]));
  }
  return true;
}

static void take(const bore_symmetry *found, bore_corner *corner) {
  corner->pixel = found->centre;
  corner->contrast = found->contrast;
  corner->asymmetry = found->asymmetry;
  corner->edges[0] = found->edges[0];
  corner->edges[1] = found->edges[1];
}

bool bore_probe_corner(const bore_sight *sight, const bore_perspective *expected,
                       bore_corner *corner) {
  window_choice look = first_look;
  look.plane = bore_sight_working_plane(sight, expected);
  while (look.plane->scale > 1 && room_around(look.plane, corner->pixel) < 4) look.plane--;
  bore_symmetry found;
  if (!measure(sight, expected, corner, look, &found)) return false;
  if (!(found.asymmetry < 0.55F && found.likeness > 0.7F)) return false;
  corner->pixel = found.centre;

  // Bent edges, narrow outer squares and shadows upset a wide window most.
  window_choice closer = closer_look;
  closer.plane = look.plane->scale > 1 ? look.plane - 1 : look.plane;
  if (closer.plane == look.plane) closer.most_reach = 3.5;
  bore_symmetry second;
  if (found.asymmetry > 0.15F && measure(sight, expected, corner, closer, &second) &&
      second.asymmetry < found.asymmetry && second.likeness > 0.8F) {
    found = second;
  }
  take(&found, corner);
  return found.asymmetry < 0.4F && found.likeness > 0.8F;
}

// A blurred corner fills more than any window of the full image, and is then placed in a coarser
// one.
bool bore_refine_corner(const bore_sight *sight, const bore_perspective *around, double share,
                        bore_corner *corner) {
  const bore_plane *coarsest = bore_sight_working_plane(sight, around);
  bore_symmetry best = {.sigma = INFINITY}, found;
  window_choice look = last_look;
  const bore_vec2 spacing = spacing_of(around);
  if (share < 1)
    look.most_reach = share * fmin(look.most_reach, sight->reach * fmax(spacing.x, spacing.y));
  for (look.plane = sight->pyramid.levels; look.plane <= coarsest; look.plane++) {
    look.leash = last_look.leash + 0.5 * coarsest->scale / look.plane->scale;
    if (!measure(sight, around, corner, look, &found)) continue;
    if (found.likeness > 0.5F && found.sigma < best.sigma) best = found;
    if (best.sigma < 0.05 * look.plane->scale) break;
  }
  if (isinf(best.sigma)) return false;
  take(&best, corner);
  return true;
}
