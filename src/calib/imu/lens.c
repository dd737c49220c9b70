// The test is one step of a bundle adjustment, in which each view has its own pose. The board is
// free to bend, as a bow of a millimetre passes for a percent of focal length.
#include "calib/imu/lens.h"

#include <string.h>

#include "base/sizes.h"
#include "base/status.h"
#include "math/loss.h"
#include "math/pose.h"
#include "math/turn.h"

enum { MOST_VIEWS = 120, PARTS = 12, TESTED = 4, SHARED = BORE_BENDS + TESTED };

// The unknowns that one corner sees. The tested intrinsics are fx, fy, cx and cy.
enum { SHIFT = 0, TURN = 3, BEND = 6, LENS = BEND + BORE_BENDS };

static const bore_lens_part PART_OF[TESTED] = {BORE_OF_FOCAL, BORE_OF_FOCAL, BORE_OF_CX,
                                               BORE_OF_CY};

typedef struct {
  const bore_motion_model *model;
  const bore_motion_state *state;
  size_t sensor;
  bore_problem problem;  // Only its shape.
  const double *step;    // The residuals are those after it.
} bundle;

// `term` has the view's columns.
static void add_corner(const bundle *job, const bore_pose *camera_from_board,
                       const bore_seen_corner *corner, bore_derivatives *term, bore_sums *sums) {
  const bore_fix_track *track = job->model->data->tracks + job->sensor;
  const bore_vec3 point_m = bore_transform(camera_from_board, corner->point_m);
  bore_vec2 pixel;
  double by_point[2][3], by_intrinsics[2][BORE_MAX_INTRINSICS];
  if (!bore_camera_linearize(track->camera, point_m, &pixel, by_point, by_intrinsics)) return;
  const double x = pixel.x - corner->pixel.x, y = pixel.y - corner->pixel.y;
  const double outlying_px = 3 * track->alone_rms_px + 0.1;
  const double weight = bore_cauchy(x * x + y * y, outlying_px * outlying_px).weight;
  bore_local_cost local = {2, 0, {weight * x, weight * y}, {{weight}, {0, weight}}};
  for (int axis = 0; axis < 2; axis++) {
    const bore_vec3 slope = bore_vec3_from(by_point[axis]);
    double *by = term->by[axis];
    bore_vec3_to(slope, by + SHIFT);
    bore_vec3_to(bore_cross(point_m, slope), by + TURN);
    for (size_t i = 0; i < BORE_BENDS; i++) {
      const bore_vec3 move = bore_move_by_bend(corner->point_m, i);
      by[BEND + i] = bore_dot(slope, bore_mat3_apply(camera_from_board->rotation, move));
    }
    memcpy(by + LENS, by_intrinsics[axis], TESTED * sizeof *by);
    for (size_t i = 0; i < term->count; i++)
      local.gradient[axis] += weight * by[i] * job->step[term->columns[i]];
  }
  bore_add_term(sums, &local, term);
}

static void add_view(const bundle *job, size_t view, bore_sums *sums) {
  const bore_fix_track *track = job->model->data->tracks + job->sensor;
  const size_t views = job->problem.chain.blocks;
  const bore_fix *fix = track->fixes + view * track->count / views;
  bore_derivatives term;
  term.count = 0;
  bore_append_columns(&term, 6 * view, 6);
  bore_append_columns(&term, 6 * views, SHARED);

  const double middle_row = fix->corners[fix->corner_count / 2].pixel.y;
  const bore_row_motion roll = bore_row_motion_of(job->model, job->state, job->sensor, fix);
  const bore_pose middle_from_board = bore_pose_inverse(fix->world_from_sensor);
  for (const bore_seen_corner *at = fix->corners; at < fix->corners + fix->corner_count; at++) {
    const double rows_up = middle_row - at->pixel.y;
    const bore_pose row_from_middle = {bore_turn_of(bore_scale(rows_up, roll.turn)).rotation,
                                       bore_scale(rows_up, roll.shift)};
    const bore_pose row_from_board = bore_pose_compose(row_from_middle, middle_from_board);
    add_corner(job, &row_from_board, at, &term, sums);
  }
}

// Of the shared unknowns, from how differently the parts of the recording pull on them.
static void find_sigmas(const bundle *job, const double *factor, double *pull, double *sigmas) {
  const bore_envelope shape = bore_envelope_of(&job->problem);
  const size_t views = job->problem.chain.blocks;
  bore_normal_equations only_gradient = {.gradient = pull};
  for (size_t part = 0; part < PARTS; part++) {
    memset(pull, 0, shape.size * sizeof *pull);
    for (size_t view = part * views / PARTS; view < (part + 1) * views / PARTS; view++)
      add_view(job, view, &(bore_sums){.equations = &only_gradient});
    bore_envelope_solve(&shape, factor, pull);
    for (size_t i = 0; i < SHARED; i++) sigmas[i] = hypot(sigmas[i], pull[6 * views + i]);
  }
}

void bore_note_lens_change(bore_lens_test *test, size_t index, double change_px, double sigma_px) {
  bore_lens_finding *found = test->parts + PART_OF[index];
  found->change.intrinsics[index] = change_px;
  found->sigmas = fmax(found->sigmas, fabs(change_px) / sigma_px);
}

static void write_findings(const double *changes, const double *sigmas, bore_lens_test *test) {
  bore_lens_finding *board = test->parts + BORE_OF_BOARD;
  for (size_t i = 0; i < BORE_BENDS; i++) {
    board->change.bends[i] = changes[i];
    board->sigmas = fmax(board->sigmas, fabs(changes[i]) / sigmas[i]);
  }
  for (size_t i = 0; i < TESTED; i++)
    bore_note_lens_change(test, i, changes[BORE_BENDS + i], sigmas[BORE_BENDS + i]);
}

bool bore_test_lens(const bore_work *work, const bore_motion_model *model,
                    const bore_motion_state *state, size_t sensor, bore_lens_test *test) {
  *test = (bore_lens_test){0};
  const size_t views = bore_min_size(model->data->tracks[sensor].count, MOST_VIEWS);
  const bore_problem problem = {.size = 6 * views + SHARED, .chain = {views, 6, 0}};
  const bore_envelope shape = bore_envelope_of(&problem);
  const bore_arena_mark scratch = work->arena->top;
  double *step = BORE_NEW_ZEROS(work->arena, double, shape.size);
  bore_normal_equations at = {.gradient = BORE_NEW(work->arena, double, shape.size)};
  at.information = BORE_NEW(work->arena, double, bore_envelope_entries(&shape));
  if (work->arena->exhausted) return false;

  const bundle job = {model, state, sensor, problem, step};
  bore_sums sums = bore_sums_start(&problem, &at);
  for (size_t view = 0; view < views; view++) add_view(&job, view, &sums);
  if (bore_envelope_factor(&shape, work->simd, work->arena, at.information)) {
    for (size_t i = 0; i < shape.size; i++) step[i] = -at.gradient[i];
    bore_envelope_solve(&shape, at.information, step);
    double sigmas[SHARED] = {0};
    find_sigmas(&job, at.information, at.gradient, sigmas);
    write_findings(step + 6 * views, sigmas, test);
  }
  bore_arena_rewind(work->arena, scratch);
  return !work->arena->exhausted;
}

bore_status bore_judge_lens(const bore_camera *camera, const bore_lens_test *test,
                            bore_reason *reason) {
  const double most_focal_share = 0.02, most_centre_rad = 0.03, least_sigmas = 4;
  const double most_centre_px = most_centre_rad * bore_camera_central_focal_px(camera).x;
  const char *const names[TESTED] = {"fx", "fy", "cx", "cy"};
  const double given_px[TESTED] = {camera->fx, camera->fy, camera->cx, camera->cy};
  for (size_t i = 0; i < TESTED; i++) {
    const bore_lens_finding *found = test->parts + PART_OF[i];
    const double change_px = found->change.intrinsics[i];
    const double most_px =
        PART_OF[i] == BORE_OF_FOCAL ? most_focal_share * given_px[i] : most_centre_px;
    if (!(fabs(change_px) > most_px && found->sigmas > least_sigmas)) continue;
    return bore_fail(reason, BORE_INCONSISTENT,
                     "the lens has %s = %.0f px, but the corners by themselves show about %.0f; "
                     "check that it is this camera's, or fit it anew with calibrate cameras",
                     names[i], given_px[i], given_px[i] + change_px);
  }
  return BORE_OK;
}
