#include "armor/frame.h"

#include <string.h>

#include "solve/minimize.h"

enum { SCANNED_YAWS = 24, UNKNOWNS = 4 };

bore_pose bore_upright_pose(const bore_sighting *sighting, bore_upright plate) {
  return (bore_pose){bore_plate_attitude(plate.yaw_rad, sighting->shape->tilt_rad),
                     bore_add(sighting->world_from_camera.translation, plate.from_camera_m)};
}

// The errors, times depth, are linear in the position and in w = (cos yaw, sin yaw, 1). With the
// position eliminated, the cost is w' cost w and the position is `position` w.
typedef struct {
  bore_mat3 cost, position;
} yaw_form;

static yaw_form eliminate_position(const bore_sighting *sighting) {
  const bore_mat3 tilt = bore_turn_about(1, sighting->shape->tilt_rad);
  bore_mat3 pp = {{{0}}}, pw = {{{0}}}, ww = {{{0}}};
  for (size_t row = 0; row < 8; row++) {
    const bore_corner_ray *corner = &sighting->corners[row / 2];
    const bore_vec3 arm = bore_mat3_apply(tilt, bore_plate_corner(sighting->shape, row / 2));
    const bore_vec3 p = row % 2 ? corner->dv : corner->du;
    const bore_vec3 w = {p.x * arm.x + p.y * arm.y, p.y * arm.x - p.x * arm.y, p.z * arm.z};
    pp = bore_mat3_add(pp, 1, bore_mat3_outer(p, p));
    pw = bore_mat3_add(pw, 1, bore_mat3_outer(p, w));
    ww = bore_mat3_add(ww, 1, bore_mat3_outer(w, w));
  }
  const bore_mat3 solved = bore_mat3_multiply(bore_mat3_cofactors(pp), pw);
  const bore_mat3 position =
      bore_mat3_add((bore_mat3){{{0}}}, -1 / bore_mat3_determinant(pp), solved);
  return (yaw_form){bore_mat3_add(ww, 1, bore_mat3_multiply(bore_mat3_transpose(pw), position)),
                    position};
}

// Writes a start near each local minimum among the yaws that face the camera, and counts them.
static size_t scan_yaws(const bore_sighting *sighting, bore_upright starts[SCANNED_YAWS]) {
  const yaw_form form = eliminate_position(sighting);
  const bore_vec3 direction = sighting->direction;
  const double step = M_PI / SCANNED_YAWS, first = bore_azimuth(direction) - M_PI / 2 + step / 2;
  const bore_mat3 advance = bore_turn_about(2, step);
  bore_vec3 w = {cos(first), sin(first), 1}, positions[SCANNED_YAWS];
  double costs[SCANNED_YAWS + 2];
  costs[0] = costs[SCANNED_YAWS + 1] = INFINITY;
  for (size_t i = 0; i < SCANNED_YAWS; i++, w = bore_mat3_apply(advance, w)) {
    positions[i] = bore_mat3_apply(form.position, w);
    const double depth = bore_dot(positions[i], direction);
    const double cost = bore_dot(w, bore_mat3_apply(form.cost, w)) / (depth * depth);
    costs[i + 1] = depth > 0 ? cost : INFINITY;
  }
  size_t count = 0;
  for (size_t i = 0; i < SCANNED_YAWS; i++) {
    if (costs[i + 1] < costs[i] && costs[i + 1] <= costs[i + 2]) {
      starts[count++] = (bore_upright){positions[i], first + step * (double)i};
    }
  }
  return count;
}

typedef struct {
  const bore_sighting *sighting;
  size_t unknowns;   // The position's three, and perhaps the yaw.
  double cauchy_px;  // 0 for least squares.
  bore_vec3 start_m;
  double limit_m;
} upright_problem;

static void linearize(void *context, const void *state, bore_normal_equations *equations) {
  const upright_problem *problem = context;
  const bore_sighting *sighting = problem->sighting;
  const bore_upright *plate = state;
  const size_t n = problem->unknowns;
  const double scale = problem->cauchy_px * problem->cauchy_px;
  const bore_mat3 attitude = bore_plate_attitude(plate->yaw_rad, sighting->shape->tilt_rad);
  equations->cost = 0;
  memset(equations->gradient, 0, n * sizeof(double));
  memset(equations->information, 0, n * n * sizeof(double));
  for (size_t c = 0; c < 4; c++) {
    const bore_vec3 arm = bore_mat3_apply(attitude, bore_plate_corner(sighting->shape, c));
    const bore_vec3 point = bore_add(plate->from_camera_m, arm);
    const bore_corner_row rows[2] = {bore_corner_linearize(&sighting->corners[c], 0, point),
                                     bore_corner_linearize(&sighting->corners[c], 1, point)};
    const double square = rows[0].error_px * rows[0].error_px + rows[1].error_px * rows[1].error_px;
    const double weight = scale > 0 ? scale / (scale + square) : 1;
    equations->cost += scale > 0 ? -scale * log(weight) : square;
    for (size_t axis = 0; axis < 2; axis++) {
      const bore_vec3 slope = rows[axis].slope;
      const double slopes[UNKNOWNS] = {slope.x, slope.y, slope.z, bore_cross(arm, slope).z};
      for (size_t i = 0; i < n; i++) {
        const double weighted = weight * slopes[i];
        equations->gradient[i] += weighted * rows[axis].error_px;
        for (size_t j = 0; j <= i; j++) equations->information[i * n + j] += weighted * slopes[j];
      }
    }
  }
}

static void move_freely(void *context, const void *state, const double *step, void *moved) {
  (void)context;
  const bore_upright *plate = state;
  *(bore_upright *)moved = (bore_upright){bore_add(plate->from_camera_m, bore_vec3_from(step)),
                                          plate->yaw_rad + step[3]};
}

static void shift_within_limit(void *context, const void *state, const double *step, void *moved) {
  const upright_problem *problem = context;
  const bore_upright *plate = state;
  const bore_vec3 wanted =
      bore_subtract(bore_add(plate->from_camera_m, bore_vec3_from(step)), problem->start_m);
  bore_vec3 position = problem->start_m;
  for (int i = 0; i < 3; i++) {
    const bore_vec3 axis = bore_mat3_column(problem->sighting->world_from_camera.rotation, i);
    const double shift = fmin(fmax(bore_dot(axis, wanted), -problem->limit_m), problem->limit_m);
    position = bore_add(position, bore_scale(shift, axis));
  }
  *(bore_upright *)moved = (bore_upright){position, plate->yaw_rad};
}

// Returns the cost that is left.
static double descend(upright_problem *upright, bore_arena *arena, bore_upright *plate) {
  const bore_problem problem = {
      .size = upright->unknowns,
      .state_bytes = sizeof *plate,
      .context = upright,
      .linearize = linearize,
      .retract = upright->unknowns == UNKNOWNS ? move_freely : shift_within_limit,
      .max_steps = 30,
      .least_gain = 1e-5};
  if (!bore_minimize(&problem, arena, plate)) return INFINITY;
  double gradient[UNKNOWNS], information[UNKNOWNS * UNKNOWNS];
  bore_normal_equations equations = {0, gradient, information};
  linearize(upright, plate, &equations);
  return equations.cost;
}

bool bore_fit_frame(const bore_sighting *sighting, bore_arena *arena, bore_frame_fit *fit) {
  *fit = (bore_frame_fit){.cost_px2 = INFINITY, .mirror_cost_px2 = INFINITY};
  bore_upright starts[SCANNED_YAWS];
  const size_t count = scan_yaws(sighting, starts);
  for (size_t i = 0; i < count; i++) {
    upright_problem problem = {.sighting = sighting, .unknowns = UNKNOWNS};
    const double cost = descend(&problem, arena, &starts[i]);
    if (cost < fit->cost_px2) {
      *fit = (bore_frame_fit){starts[i], cost, fit->plate, fit->cost_px2};
    } else if (cost < fit->mirror_cost_px2) {
      fit->mirror = starts[i];
      fit->mirror_cost_px2 = cost;
    }
  }
  return isfinite(fit->cost_px2);
}

bore_upright bore_refit_position(const bore_sighting *sighting, bore_upright start,
                                 double cauchy_px, double limit_m, bore_arena *arena) {
  upright_problem problem = {sighting, 3, cauchy_px, start.from_camera_m, limit_m};
  descend(&problem, arena, &start);
  return start;
}
