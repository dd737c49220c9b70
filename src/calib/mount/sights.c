#include "calib/mount/sights.h"

#include <boresight/pose.h>

#include "base/sizes.h"
#include "base/status.h"
#include "math/quantile.h"

static bore_status check_views(const bore_board_views *views, bore_reason *reason) {
  if (!views->board || !views->views) {
    return bore_fail(reason, BORE_BAD_INPUT, "give a board and its views");
  }
  bore_status status = bore_camera_check(views->camera, reason);
  if (status == BORE_OK) status = bore_board_check(views->board, reason);
  for (size_t v = 0; status == BORE_OK && v < views->count; v++) {
    const bore_view *view = &views->views[v];
    for (size_t i = 0; i < view->count; i++) {
      if (bore_is_finite(bore_board_corner(views->board, view->ids[i]))) continue;
      return bore_fail(reason, BORE_BAD_INPUT,
                       "view %zu has corner %u, which the board lacks; check the board's size",
                       v + 1, (unsigned)view->ids[i]);
    }
  }
  return status;
}

// A view whose pose is in doubt still counts: the other views outvote it if it is wrong.
static bore_pose sight_of(const bore_board_views *views, const bore_view *view, bore_work *work) {
  const bore_pose none = {.translation = {NAN, NAN, NAN}};
  const bore_arena_mark mark = work->arena->top;
  bore_vec3 *corners = BORE_NEW(work->arena, bore_vec3, view->count);
  if (view->count < 4 || !corners) return none;
  for (size_t i = 0; i < view->count; i++)
    corners[i] = bore_board_corner(views->board, view->ids[i]);
  bore_pose_options options = bore_pose_defaults();
  options.compute.simd = work->simd;
  bore_pose_result found;
  const bore_status status =
      bore_solve_pose(bore_points_from_doubles((const double *)corners, view->count), view->pixels,
                      views->camera, &options, &found);
  bore_arena_rewind(work->arena, mark);
  work->arena->exhausted |= status == BORE_NO_MEMORY;
  const bool is_found = status == BORE_OK || (status == BORE_UNDERDETERMINED &&
                                              found.uncertainty.unobservable_count == 0);
  return is_found ? found.camera_from_object : none;
}

// The hand and the board turn by the same angle between two views, whatever the mount. Returns the
// median disagreement with the last few views, as a chord; NaN if there are none.
static double disagreement(const bore_pose *hands, const bore_pose *sights, size_t row,
                           bore_pose sight) {
  enum { WITNESSES = 5 };
  double gaps[WITNESSES];
  size_t count = 0;
  for (size_t other = row; other-- > 0 && count < WITNESSES && row - other < 100;) {
    if (!bore_pose_is_usable(&hands[other]) || !bore_pose_is_usable(&sights[other])) continue;
    gaps[count++] = fabs(bore_chord_between(&hands[row].rotation, &hands[other].rotation) -
                         bore_chord_between(&sight.rotation, &sights[other].rotation));
  }
  return count ? bore_quantile(gaps, count, 0.5) : NAN;
}

// With no pose of the hand for each view, the board is taken to turn little from the last one.
static size_t nearest_symmetry(const bore_board *board, const bore_pose *sights, size_t row) {
  if (!bore_pose_is_usable(&sights[row])) return 0;
  size_t after_last = row, best = 0;
  while (after_last > 0 && row - after_last < 100 && !bore_pose_is_usable(&sights[after_last - 1]))
    after_last--;
  double least = 1;  // The chord of 60 degrees.
  for (size_t symmetry = 0; after_last > 0 && symmetry < bore_board_symmetry_count(board);
       symmetry++) {
    const bore_pose turned =
        bore_pose_compose(sights[row], bore_pose_inverse(bore_board_symmetry(board, symmetry)));
    const double chord = bore_chord_between(&turned.rotation, &sights[after_last - 1].rotation);
    if (!(chord < least)) continue;
    least = chord;
    best = symmetry;
  }
  return best;
}

static size_t best_symmetry(const bore_board *board, const bore_pose *hands,
                            const bore_pose *sights, size_t row) {
  const double agrees = 0.05, disagrees = 0.2;
  if (!bore_pose_is_usable(&hands[row]) || !bore_pose_is_usable(&sights[row])) return 0;
  if (!(disagreement(hands, sights, row, sights[row]) > disagrees)) return 0;
  size_t best = 0;
  double least = agrees;
  for (size_t symmetry = 1; symmetry < bore_board_symmetry_count(board); symmetry++) {
    const bore_pose turned =
        bore_pose_compose(sights[row], bore_pose_inverse(bore_board_symmetry(board, symmetry)));
    const double gap = disagreement(hands, sights, row, turned);
    if (!(gap < least)) continue;
    least = gap;
    best = symmetry;
  }
  return best;
}

static void renumber(const bore_board *board, size_t symmetry, bore_arena *arena, bore_view *view,
                     bore_pose *sight) {
  uint32_t *ids = BORE_NEW(arena, uint32_t, view->count);
  if (!ids) return;
  for (size_t i = 0; i < view->count; i++) {
    ids[i] = (uint32_t)bore_board_renumber(board, symmetry, view->ids[i]);
  }
  view->ids = ids;
  *sight = bore_pose_compose(*sight, bore_pose_inverse(bore_board_symmetry(board, symmetry)));
}

bore_status bore_job_sight_board(bore_mount_job *job, size_t *renumbered, bore_reason *reason) {
  const bore_board_views *given = job->views;
  const bore_status status = check_views(given, reason);
  if (status != BORE_OK) return status;
  bore_arena *arena = job->work->arena;
  bore_board_views *copy = BORE_NEW(arena, bore_board_views, 1);
  bore_view *views = BORE_NEW(arena, bore_view, given->count);
  bore_pose *sights = BORE_NEW(arena, bore_pose, given->count);
  const bore_trajectory *hand = &job->sides[0].trajectory;
  size_t found = 0;
  for (size_t v = 0; bore_work_continues(job->work) && v < given->count; v++) {
    views[v] = given->views[v];
    sights[v] = sight_of(given, &views[v], job->work);
    found += bore_pose_is_usable(&sights[v]);
    size_t symmetry = given->stamps_ns ? nearest_symmetry(given->board, sights, v) : 0;
    if (hand->count == given->count) symmetry = best_symmetry(given->board, hand->poses, sights, v);
    if (symmetry) renumber(given->board, symmetry, arena, &views[v], &sights[v]);
    *renumbered += symmetry != 0;
  }
  if (!bore_work_continues(job->work)) return BORE_NO_MEMORY;
  if (found < bore_min_size(given->count, BORE_MOUNT_FEWEST)) {
    return bore_fail(reason, BORE_INCONSISTENT,
                     "only %zu of the %zu views give a pose of the board; check the board's "
                     "columns and rows, and that the lens is this camera's",
                     found, given->count);
  }
  *copy = *given;
  copy->views = views;
  job->views = copy;
  job->sides[1] = (bore_mount_poses){.trajectory = {sights, given->stamps_ns, given->count, 0}};
  return BORE_OK;
}
