#include "calib/cameras/adjust.h"

#include <string.h>

#include "calib/cameras/columns.h"
#include "calib/cameras/field.h"
#include "math/gram.h"
#include "math/pose.h"

static const bore_unknowns *unknowns_of(const bore_adjustment *adjustment, size_t camera) {
  static const bore_unknowns none = {0};
  return adjustment->fit.lenses ? &adjustment->bundle->roles[camera].unknowns : &none;
}

static bool moves_mount(const bore_adjustment *adjustment, size_t camera) {
  return adjustment->fit.mounts && !adjustment->bundle->roles[camera].is_anchor;
}

// The unknowns that a snapshot's columns belong to, in ascending order.
typedef struct {
  size_t count;
  size_t at[BORE_MAX_COLUMNS];
} places;

static void append_places(places *list, size_t first, size_t end) {
  size_t count = list->count;
  for (size_t place = first; place < end; place++) list->at[count++] = place;
  list->count = count;
}

static void find_places(const bore_adjustment *adjustment, const bore_snapshot *snapshot,
                        places *list) {
  const size_t *camera = adjustment->first_of_camera + snapshot->camera;
  const size_t pose = adjustment->first_pose + 6 * snapshot->pose;
  list->count = 0;
  if (!adjustment->fit.holds_poses) append_places(list, pose, pose + 6);
  append_places(list, adjustment->first_bend, adjustment->first_of_camera[0]);
  append_places(list, camera[0], camera[1]);
}

static void add_entry(const bore_adjustment *adjustment, bore_normal_equations *equations, size_t i,
                      size_t j, double value) {
  if (!equations->information) return;
  equations->information[i > j ? adjustment->rows[i] + j : adjustment->rows[j] + i] += value;
}

// A point of the board moves its pixel just as a shift of the whole board does, so the first three
// columns serve it too.
static void add_point_blocks(const bore_adjustment *adjustment, const bore_snapshot *snapshot,
                             const places *list, double *information) {
  const size_t half = bore_half_column(snapshot->kept), length = 2 * half;
  for (size_t n = 0; n < snapshot->kept; n++) {
    const double *x = adjustment->columns + n, *y = x + half;
    const double by_x[3] = {x[0], x[length], x[2 * length]};
    const double by_y[3] = {y[0], y[length], y[2 * length]};
    const size_t point = adjustment->first_point + 3 * snapshot->corners[n].id;
    for (size_t k = 0; k < 3; k++) {
      double *row = information + adjustment->rows[point + k];
      for (size_t i = 0; i <= k; i++) row[point + i] += by_x[k] * by_x[i] + by_y[k] * by_y[i];
      for (size_t i = 0; i < list->count && list->at[i] < point; i++) {
        row[list->at[i]] += by_x[k] * x[i * length] + by_y[k] * y[i * length];
      }
    }
  }
}

// Only the lower triangle is kept: a point has its own rows against earlier unknowns, and a place
// in the rows of later ones.
static void add_points(const bore_adjustment *adjustment, const bore_snapshot *snapshot,
                       const places *list, bore_normal_equations *equations) {
  const size_t first = adjustment->first_point;
  double *rows[BORE_MAX_COLUMNS];
  size_t count = 0;
  if (equations->information) add_point_blocks(adjustment, snapshot, list, equations->information);
  for (size_t i = 0; equations->information && i < list->count; i++) {
    if (list->at[i] > first)
      rows[count++] = equations->information + adjustment->rows[list->at[i]] + first;
  }
  rows[count++] = equations->gradient + first;  // The last column holds the residuals.
  BORE_KERNEL(adjustment->bundle->work->simd, bore_add_point_products)
  (snapshot, adjustment->columns, list->count + 1 - count, rows, count);
}

static void add_snapshot(const bore_adjustment *adjustment, const bore_estimate *at,
                         const bore_snapshot *snapshot, bore_normal_equations *equations) {
  const bore_bundle *bundle = adjustment->bundle;
  const bore_pose *camera_from_rig = at->camera_from_rig + snapshot->camera;
  const bore_column_job job = {
      .snapshot = snapshot,
      .pattern = bundle->pattern,
      .points_m = at->points_m,
      .lens = at->lenses + snapshot->camera,
      .camera_from_pattern =
          bore_pose_compose(*camera_from_rig, at->rig_from_pattern[snapshot->pose]),
      .noise_px = bundle->roles[snapshot->camera].noise_px,
      .is_robust = adjustment->fit.is_robust,
      .with_bends = adjustment->fit.shape != BORE_SHAPE_EXACT,
      .unknowns = unknowns_of(adjustment, snapshot->camera),
      .camera_from_rig = moves_mount(adjustment, snapshot->camera) ? camera_from_rig : NULL,
  };
  equations->cost += BORE_KERNEL(bundle->work->simd, bore_write_columns)(&job, adjustment->columns);

  places list;
  find_places(adjustment, snapshot, &list);
  const size_t length = 2 * bore_half_column(snapshot->kept), side = list.count + 1;
  double *columns = adjustment->columns + (adjustment->fit.holds_poses ? 6 * length : 0);
  double gram[BORE_MAX_COLUMNS * BORE_MAX_COLUMNS];
  if (equations->information) {
    BORE_KERNEL(bundle->work->simd, bore_gram)(columns, side, length, gram);
    for (size_t i = 0; i < list.count; i++) {
      double *row = equations->information + adjustment->rows[list.at[i]];
      for (size_t j = 0; j <= i; j++) row[list.at[j]] += gram[i * side + j];
    }
  } else {
    BORE_KERNEL(bundle->work->simd, bore_last_of_gram)(columns, side, length, gram);
  }
  for (size_t i = 0; i < list.count; i++)
    equations->gradient[list.at[i]] += gram[list.count * side + i];
  if (adjustment->fit.shape == BORE_SHAPE_FREE) add_points(adjustment, snapshot, &list, equations);
}

// The belief that one unknown, which is off by `value`, has this standard deviation.
static void add_prior(const bore_adjustment *adjustment, size_t place, double value, double sigma,
                      bore_normal_equations *equations) {
  const double weight = 1 / (sigma * sigma);
  equations->cost += weight * value * value;
  equations->gradient[place] += weight * value;
  add_entry(adjustment, equations, place, place, weight);
}

// These also settle where the board's frame lies, and its scale.
static void add_shape_priors(const bore_adjustment *adjustment, const bore_estimate *at,
                             bore_normal_equations *equations) {
  const bore_pattern *pattern = adjustment->bundle->pattern;
  for (size_t i = 0; i < BORE_BENDS; i++) {
    add_prior(adjustment, adjustment->first_bend + i, at->bends_m[i],
              bore_pattern_bend_sigma_m(pattern, i), equations);
  }
  for (size_t id = 0; adjustment->fit.shape == BORE_SHAPE_FREE && id < pattern->count; id++) {
    const bore_vec3 bent =
        bore_add(pattern->points_m[id], bore_pattern_bend(pattern, at->bends_m, id));
    double error_m[3];
    bore_vec3_to(bore_subtract(at->points_m[id], bent), error_m);
    for (size_t k = 0; k < 3; k++) {
      add_prior(adjustment, adjustment->first_point + 3 * id + k, error_m[k],
                adjustment->bundle->point_sigma_m, equations);
    }
  }
}

static void add_lens_priors(const bore_adjustment *adjustment, size_t camera,
                            const bore_camera *lens, bore_normal_equations *equations) {
  const bore_camera_role *role = adjustment->bundle->roles + camera;
  const bore_unknowns *unknowns = unknowns_of(adjustment, camera);
  const size_t first = adjustment->first_of_camera[camera];
  for (size_t i = 0; role->model != BORE_MODEL_AUTO && i < unknowns->count; i++) {
    if (unknowns->places[i] < BORE_FIRST_TERM) continue;
    const bore_term_prior prior = bore_model_prior(role->model, lens, role->corner_radius,
                                                   unknowns->places[i] - BORE_FIRST_TERM);
    add_prior(adjustment, first + i, prior.offset, prior.sigma, equations);
  }
}

static void add_fold_guards(const bore_adjustment *adjustment, size_t camera,
                            const bore_camera *lens, bore_normal_equations *equations) {
  const bore_camera_role *role = adjustment->bundle->roles + camera;
  const bore_unknowns *unknowns = unknowns_of(adjustment, camera);
  const size_t first = adjustment->first_of_camera[camera];
  if (unknowns->count == 0 || role->guard_weight == 0) return;
  bore_fold_guard guards[BORE_MAX_FOLD_GUARDS];
  const size_t count = bore_field_guards(lens, role->seen_rad, role->guarded_rad, guards);
  const double weight = role->guard_weight;
  for (const bore_fold_guard *guard = guards; guard < guards + count; guard++) {
    equations->cost += weight * guard->value * guard->value;
    for (size_t i = 0; i < unknowns->count; i++) {
      const double slope = weight * guard->by_intrinsics[unknowns->places[i]];
      equations->gradient[first + i] += slope * guard->value;
      for (size_t j = 0; j <= i; j++) {
        add_entry(adjustment, equations, first + i, first + j,
                  slope * guard->by_intrinsics[unknowns->places[j]]);
      }
    }
  }
}

// A step that is cut off at a limit gains less than it promised, so such a term must sit it out.
static void hold_pinned_terms(const bore_adjustment *adjustment, size_t camera,
                              const bore_camera *lens, bore_normal_equations *equations) {
  const bore_unknowns *unknowns = unknowns_of(adjustment, camera);
  for (size_t i = 0; i < unknowns->count; i++) {
    const size_t at = adjustment->first_of_camera[camera] + i, place = unknowns->places[i];
    if (place >= BORE_FIRST_TERM &&
        bore_lens_is_pinned(lens, place - BORE_FIRST_TERM, equations->gradient[at])) {
      equations->information[adjustment->rows[at] + at] *= 1e12;
    }
  }
}

static void linearize(void *context, const void *state, bore_normal_equations *equations) {
  const bore_adjustment *adjustment = context;
  const bore_bundle *bundle = adjustment->bundle;
  const bore_estimate at = bore_bundle_estimate(bundle, (void *)state);
  const bore_envelope shape = bore_envelope_of(&adjustment->problem);
  equations->cost = 0;
  memset(equations->gradient, 0, shape.size * sizeof(double));
  if (equations->information) {
    memset(equations->information, 0, bore_envelope_entries(&shape) * sizeof(double));
  }
  if (!bore_work_continues(bundle->work)) return;  // With no slope, the minimizer stops.

  for (size_t i = 0; i < bundle->snapshot_count; i++) {
    add_snapshot(adjustment, &at, bundle->snapshots + i, equations);
  }
  if (adjustment->fit.has_no_priors) return;
  if (adjustment->fit.shape != BORE_SHAPE_EXACT) add_shape_priors(adjustment, &at, equations);
  for (size_t c = 0; c < bundle->camera_count; c++) {
    add_lens_priors(adjustment, c, at.lenses + c, equations);
    if (adjustment->fit.is_unbounded) continue;
    add_fold_guards(adjustment, c, at.lenses + c, equations);
    if (equations->information) hold_pinned_terms(adjustment, c, at.lenses + c, equations);
  }
}

static void move_shape(const bore_adjustment *adjustment, const double *step, bore_estimate *at) {
  const bore_pattern *pattern = adjustment->bundle->pattern;
  const double *bends_m = step + adjustment->first_bend;
  for (size_t i = 0; i < BORE_BENDS; i++) at->bends_m[i] += bends_m[i];
  for (size_t id = 0; id < pattern->count; id++) {
    bore_vec3 move_m = bore_pattern_bend(pattern, bends_m, id);
    if (adjustment->fit.shape == BORE_SHAPE_FREE) {
      move_m = bore_add(move_m, bore_vec3_from(step + adjustment->first_point + 3 * id));
    }
    at->points_m[id] = bore_add(at->points_m[id], move_m);
  }
}

static void retract(void *context, const void *state, const double *step, void *moved) {
  const bore_adjustment *adjustment = context;
  const bore_bundle *bundle = adjustment->bundle;
  memcpy(moved, state, adjustment->problem.state_bytes);
  bore_estimate at = bore_bundle_estimate(bundle, moved);
  for (size_t i = 0; !adjustment->fit.holds_poses && i < bundle->pose_count; i++) {
    const double *motion = step + adjustment->first_pose + 6 * i;
    const bore_pose old_from_new = {bore_rotation_from_vector(bore_vec3_from(motion + 3)),
                                    bore_vec3_from(motion)};
    at.rig_from_pattern[i] = bore_pose_compose(at.rig_from_pattern[i], old_from_new);
  }
  if (adjustment->fit.shape != BORE_SHAPE_EXACT) move_shape(adjustment, step, &at);
  for (size_t c = 0; c < bundle->camera_count; c++) {
    const bore_unknowns *unknowns = unknowns_of(adjustment, c);
    const double *own = step + adjustment->first_of_camera[c];
    if (unknowns->count > 0) bore_lens_step(at.lenses + c, unknowns, own);
    if (!moves_mount(adjustment, c)) continue;
    bore_pose *mount = at.camera_from_rig + c;
    *mount = bore_pose_moved(*mount, own + unknowns->count, mount->translation);
  }
}

static bore_envelope lay_out(bore_adjustment *adjustment) {
  const bore_bundle *bundle = adjustment->bundle;
  const bore_fit fit = adjustment->fit;
  const bore_chain poses = {fit.holds_poses ? 0 : bundle->pose_count, 6, 0};
  const bore_chain points = {fit.shape == BORE_SHAPE_FREE ? bundle->pattern->count : 0, 3, 0};
  const bool points_lead = bore_chain_size(points) > bore_chain_size(poses);
  adjustment->first_pose = points_lead ? bore_chain_size(points) : 0;
  adjustment->first_point = points_lead ? 0 : bore_chain_size(poses);
  adjustment->first_bend = bore_chain_size(poses) + bore_chain_size(points);
  size_t *first = adjustment->first_of_camera;
  first[0] = adjustment->first_bend + (fit.shape == BORE_SHAPE_EXACT ? 0 : BORE_BENDS);
  for (size_t c = 0; c < bundle->camera_count; c++) {
    first[c + 1] = first[c] + unknowns_of(adjustment, c)->count + 6 * moves_mount(adjustment, c);
  }
  return (bore_envelope){first[bundle->camera_count], points_lead ? points : poses};
}

// The step that promises less is still taken. A pose alone is so nearly linear that a longer step
// ends as near.
static double least_gain(const bore_bundle *bundle, bore_fit fit) {
  if (fit.is_one_step) return 1;
  if (fit.is_rough || !(fit.lenses || fit.mounts)) return 0.02;
  // The cost is about the number of residuals, and one standard deviation changes it by 1.
  return 0.2 / (2 * (double)bore_bundle_kept_corners(bundle) + 1);
}

// Guards and the limits of terms switch on and off.
static bool is_smooth(const bore_bundle *bundle) {
  for (size_t c = 0; c < bundle->camera_count; c++) {
    const bore_camera_role *role = bundle->roles + c;
    if (role->guard_weight > 0 || !bore_model_is_portable(role->model)) return false;
  }
  return true;
}

bool bore_adjustment_init(bore_adjustment *adjustment, const bore_bundle *bundle, bore_fit fit) {
  bore_arena *arena = bundle->work->arena;
  *adjustment = (bore_adjustment){.bundle = bundle, .fit = fit};
  adjustment->first_of_camera = BORE_NEW(arena, size_t, bundle->camera_count + 1);
  if (arena->exhausted) return false;
  const bore_envelope shape = lay_out(adjustment);
  size_t most_corners = 0;
  for (size_t i = 0; i < bundle->snapshot_count; i++) {
    most_corners = bore_max_size(most_corners, bundle->snapshots[i].kept);
  }
  adjustment->rows = BORE_NEW(arena, size_t, shape.size);
  adjustment->columns =
      BORE_NEW(arena, double, 2 * bore_half_column(most_corners) * BORE_MAX_COLUMNS);
  if (arena->exhausted) return false;
  for (size_t i = 0; i < shape.size; i++) adjustment->rows[i] = bore_envelope_row(&shape, i);

  adjustment->problem = (bore_problem){
      .size = shape.size,
      .state_bytes = bore_bundle_state_bytes(bundle),
      .context = adjustment,
      .linearize = linearize,
      .retract = retract,
      .max_steps = fit.is_rough ? 30 : 60,
      .least_gain = least_gain(bundle, fit),
      .chain = shape.chain,
      .simd = bundle->work->simd,
      .first_damping = fit.is_rough ? 1e-6 : 1e-9,
      .starts_near = !fit.is_rough && is_smooth(bundle),
  };
  return true;
}

bool bore_adjustment_equations(const bore_adjustment *adjustment,
                               bore_normal_equations *equations) {
  const bore_envelope shape = bore_envelope_of(&adjustment->problem);
  bore_work *work = adjustment->bundle->work;
  equations->gradient = BORE_NEW(work->arena, double, shape.size);
  equations->information = BORE_NEW(work->arena, double, bore_envelope_entries(&shape));
  if (work->arena->exhausted) return false;
  linearize((void *)adjustment, adjustment->bundle->state, equations);
  return bore_work_continues(work);
}

bool bore_adjust(const bore_bundle *bundle, bore_fit fit) {
  bore_arena *arena = bundle->work->arena;
  const bore_arena_mark scratch = arena->top;
  bore_adjustment adjustment;
  const bool done = bore_adjustment_init(&adjustment, bundle, fit) &&
                    bore_minimize(&adjustment.problem, arena, bundle->state);
  bore_arena_rewind(arena, scratch);
  return done && bore_work_continues(bundle->work);
}

// Weighs the guards of a lens that folds so that they now add this much to the cost. False if the
// lens needs no more.
static bool tighten_guards(bore_camera_role *role, const bore_camera *lens, double cost) {
  if (role->unknowns.count == 0 || !bore_field_folds(lens, role->seen_rad)) return false;
  if (role->guarded_rad == 0) role->guarded_rad = bore_field_end_rad(lens, role->seen_rad);
  bore_fold_guard guards[BORE_MAX_FOLD_GUARDS];
  const size_t count = bore_field_guards(lens, role->seen_rad, role->guarded_rad, guards);
  double squares = 0;
  for (size_t i = 0; i < count; i++) squares += guards[i].value * guards[i].value;
  if (count > 0) role->guard_weight = fmax(role->guard_weight, cost / fmax(squares, 1));
  return count > 0;
}

// Gently at first: stiff guards on a lens that is far out would tear the rest of the fit.
bool bore_unfold(const bore_bundle *bundle, bore_fit fit, bool *refitted) {
  const double most_cost = 4 * (double)bore_bundle_kept_corners(bundle);
  for (int round = 1; pow(4, round) < most_cost; round++) {
    bool any_folds = false;
    for (size_t c = 0; c < bundle->camera_count; c++) {
      any_folds |= tighten_guards(bundle->roles + c, bundle->at.lenses + c, pow(4, round));
    }
    if (!any_folds) break;
    if (!bore_adjust(bundle, fit)) return false;
    if (refitted) *refitted = true;
  }
  return true;
}
