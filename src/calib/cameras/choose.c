#include "calib/cameras/choose.h"

#include <string.h>

#include "base/sizes.h"
#include "calib/cameras/field.h"
#include "calib/cameras/outliers.h"
#include "math/vec3.h"

// A richer choice must lower the error by the first share, or by the second and surely.
typedef struct {
  double clear_gain, sure_gain;
} hurdle;

static const hurdle LOW_HURDLE = {0.02, 0.002};
static const hurdle HIGH_HURDLE = {0.025, 0.02};  // For a model that few tools read.

// Within this angle from the axis, the models of wide lenses do nothing that a pinhole's cannot.
static const double WIDE_RAD = M_PI / 4;

enum { STARTING_VIEWS = 16, ENOUGH_VIEWS = 8 };

// Multiplications for one step of a fit with a free board; a tenth of a second.
static const double MOST_WORK = 2e9;

typedef struct {
  bore_bundle bundle;
  bore_heldout heldout;
  double fitted_squares_px;  // Of a model's fit to all views.
  double rms_px;             // Infinite for a choice that cannot be used.
} candidate;

static bool validate(candidate *choice, bore_fit fit) {
  if (!bore_train_halves(&choice->bundle, fit, &choice->heldout) ||
      !bore_test_halves(&choice->bundle, false, &choice->heldout)) {
    return false;
  }
  choice->rms_px = fmin(bore_heldout_rms_px(&choice->bundle, &choice->heldout), INFINITY);
  return true;
}

static bool outdoes(const candidate *rich, const candidate *plain, hurdle bar) {
  return rich->rms_px < (1 - bar.clear_gain) * plain->rms_px ||
         (rich->rms_px < (1 - bar.sure_gain) * plain->rms_px &&
          bore_heldout_is_surely_better(&plain->bundle, &rich->heldout, &plain->heldout));
}

// Whether the model is OpenCV's pinhole, or that with some terms left out.
static bool is_brown(bore_model model) {
  return bore_model_widened(model) == BORE_MODEL_PINHOLE;
}

static bool start_model(bore_bundle *bundle, bore_model model, bool skew) {
  const bore_camera old = *bundle->at.lenses;
  const bool shares_terms =
      is_brown(model) && is_brown(bundle->roles->model) && bundle->roles->guard_weight == 0;
  bundle->roles->model = model;
  bundle->roles->guarded_rad = bundle->roles->guard_weight = 0;
  bundle->roles->unknowns = bore_unknowns_of(bore_model_terms(model), skew);
  *bundle->at.lenses = bore_model_start(model, &old);
  bundle->roles->corner_radius = bore_lens_corner_radius(bundle->at.lenses);
  if (shares_terms) {
    memcpy(bundle->at.lenses->distortion, old.distortion, bore_model_terms(model) * sizeof(double));
    return true;
  }
  // The old lens's poses hold the new one's rays in place while it takes shape. Few are enough.
  const bore_fit lens_only = {.holds_poses = true, .lenses = true, .is_rough = true};
  bore_bundle few;
  if (!bore_bundle_sample(bundle, STARTING_VIEWS, &few) || !bore_adjust(&few, lens_only))
    return false;
  bore_bundle_copy_setup(&few, bundle);
  return true;
}

bool bore_fit_model(bore_bundle *bundle, bore_model model, bool skew) {
  return start_model(bundle, model, skew) && bore_adjust(bundle, (bore_fit){.lenses = true});
}

static bool try_model(const bore_bundle *bundle, bool skew, candidate *choice,
                      bore_model_trial *trial) {
  choice->rms_px = INFINITY;
  if (!bore_bundle_copy(bundle, &choice->bundle) ||
      !bore_fit_model(&choice->bundle, trial->model, skew) ||
      !bore_unfold(&choice->bundle, (bore_fit){.lenses = true}, NULL)) {
    return false;
  }
  choice->fitted_squares_px = bore_bundle_measure(&choice->bundle);
  if (!isfinite(choice->fitted_squares_px)) return true;
  if (!validate(choice, (bore_fit){.lenses = true})) return false;
  if (isfinite(choice->rms_px)) trial->heldout_rms_px = choice->rms_px;
  const bore_camera_role *role = choice->bundle.roles;
  trial->folds =
      role->guarded_rad > 0 && bore_field_folds(choice->bundle.at.lenses, role->seen_rad);
  if (trial->folds) choice->rms_px = INFINITY;
  return true;
}

// Among very few views, a model that few tools read could win just by having fewer terms.
static bool model_outdoes(const candidate *rich, const candidate *plain) {
  if (bore_model_is_portable(rich->bundle.roles->model)) return outdoes(rich, plain, LOW_HURDLE);
  const bool fits_better =
      rich->fitted_squares_px < (1 - HIGH_HURDLE.sure_gain) * plain->fitted_squares_px;
  return (fits_better || plain->bundle.pose_count >= ENOUGH_VIEWS) &&
         outdoes(rich, plain, HIGH_HURDLE);
}

// The first that no other outdoes.
static const candidate *plainest_good_model(const candidate *choices, size_t count) {
  for (const candidate *plain = choices; plain < choices + count; plain++) {
    bool is_good = isfinite(plain->rms_px);
    for (const candidate *rich = choices; is_good && rich < choices + count; rich++) {
      is_good = !model_outdoes(rich, plain);
    }
    if (is_good) return plain;
  }
  return NULL;
}

// Where k3 adds nothing to a narrow lens, no further term or other curve will.
static bool is_settled(const candidate *radtan, const candidate *pinhole) {
  const bore_camera_role *role = radtan->bundle.roles;
  return role->seen_rad < WIDE_RAD && isfinite(radtan->rms_px) && role->guard_weight == 0 &&
         !model_outdoes(pinhole, radtan);
}

bool bore_choose_model(bore_bundle *bundle, bool skew, bore_model_trial trials[BORE_TRIAL_COUNT],
                       size_t *trial_count) {
  candidate choices[BORE_TRIAL_COUNT];
  const candidate *radtan = choices, *pinhole = choices + 1;
  size_t count = 0;
  for (bore_model model = BORE_MODEL_RADTAN; bore_model_name(model); model++) {
    if (model == BORE_MODEL_RADIAL && bundle->pose_count >= ENOUGH_VIEWS) continue;
    if (count > 1 && !is_brown(model) && is_settled(radtan, pinhole)) break;
    if (!bore_model_is_portable(model) && bundle->roles->seen_rad < WIDE_RAD) break;
    const bool follows_radtan = count > 0 && is_brown(model) && isfinite(radtan->rms_px);
    trials[count] = (bore_model_trial){.model = model, .heldout_rms_px = NAN};
    if (!try_model(follows_radtan ? &radtan->bundle : bundle, skew, choices + count,
                   trials + count))
      return false;
    count++;
  }
  *trial_count = count;
  const candidate *chosen = plainest_good_model(choices, count);
  if (chosen) *bundle = chosen->bundle;
  return true;
}

// By the method of moments. With each point's information H and gradient g, noise alone makes g'g
// the trace of H, and errors of the points add their variance times the trace of H H.
static bool estimate_point_sigma(const bore_bundle *bundle, double *sigma_m) {
  const bore_arena_mark scratch = bundle->work->arena->top;
  const bore_fit fit = {.shape = BORE_SHAPE_FREE, .has_no_priors = true};
  bore_adjustment adjustment;
  bore_normal_equations at;
  if (!bore_adjustment_init(&adjustment, bundle, fit) ||
      !bore_adjustment_equations(&adjustment, &at)) {
    return false;
  }
  double excess = 0, sensitivity = 0;
  for (size_t i = 0; i < 3 * bundle->pattern->count; i++) {
    const size_t place = adjustment.first_point + i;
    const double *row = at.information + adjustment.rows[place];
    excess += at.gradient[place] * at.gradient[place] - row[place];
    for (size_t j = place - i % 3; j <= place; j++)
      sensitivity += (j < place ? 2 : 1) * row[j] * row[j];
  }
  *sigma_m = sqrt(fmax(excess, 0) / sensitivity);
  bore_arena_rewind(bundle->work->arena, scratch);
  return true;
}

static bool is_affordable_to_free(const bore_bundle *bundle) {
  const double poses = 6 * (double)bundle->pose_count, points = 3 * (double)bundle->pattern->count;
  const double border = fmin(poses, points) + 16 * (double)bundle->camera_count;
  return border * border * (fmax(poses, points) / 2 + border / 6) < MOST_WORK;
}

static bore_fit fit_of(bore_board_shape shape) {
  return (bore_fit){.lenses = true, .mounts = true, .shape = shape};
}

// Whether the bends lower the error by more than noise alone would, but once in 300 times.
static bool shows_bends(const bore_bundle *exact, const bore_bundle *bent) {
  const double chance_square = 25;
  const double residuals = 2 * (double)bore_bundle_kept_corners(exact);
  return residuals * (bore_bundle_measure(exact) / bore_bundle_measure(bent) - 1) > chance_square;
}

// Leaves the sigma of the points at zero if they show no errors, or are too many.
static bool free_points(const bore_bundle *bent, bore_bundle *freed) {
  if (!bore_bundle_copy(bent, freed)) return false;
  if (is_affordable_to_free(bent) && !estimate_point_sigma(bent, &freed->point_sigma_m))
    return false;
  if (!(freed->point_sigma_m > 0)) return true;
  // The points' errors had counted as noise, which would hold them too stiffly.
  bore_fit first = fit_of(BORE_SHAPE_FREE);
  first.is_one_step = true;
  if (!bore_adjust(freed, first)) return false;
  bore_bundle_measure(freed);
  bore_update_noises(freed);
  return bore_adjust(freed, fit_of(BORE_SHAPE_FREE));
}

// One camera's views are never predicted better than they are fitted. So a shape that predicts
// clearly better than the next plainer one fits has won already.
static bool is_beyond_reach(const candidate *rich, const bore_bundle *plain) {
  if (plain->camera_count > 1) return false;
  const double fitted_px =
      sqrt(bore_bundle_measure(plain) / (double)bore_bundle_kept_corners(plain));
  return rich->rms_px < (1 - LOW_HURDLE.clear_gain) * fitted_px;
}

static bool compare_shapes(candidate *choices, bore_board_shape richest, bore_board_shape *best) {
  *best = richest;
  if (richest == BORE_SHAPE_EXACT) return true;
  if (!validate(choices + richest, fit_of(richest))) return false;
  if (is_beyond_reach(choices + richest, &choices[richest - 1].bundle)) return true;
  *best = BORE_SHAPE_EXACT;
  for (bore_board_shape tried = *best; tried <= richest; tried++) {
    if (tried < richest && !validate(choices + tried, fit_of(tried))) return false;
    if (outdoes(choices + tried, choices + *best, LOW_HURDLE)) *best = tried;
  }
  return true;
}

bool bore_choose_shape(bore_bundle *bundle, bore_shape_choice *chosen) {
  candidate choices[BORE_SHAPE_FREE + 1] = {{.bundle = *bundle}};
  bore_bundle *bent = &choices[BORE_SHAPE_BENT].bundle, *freed = &choices[BORE_SHAPE_FREE].bundle;
  if (!bore_bundle_copy(bundle, bent) || !bore_adjust(bent, fit_of(BORE_SHAPE_BENT)) ||
      !free_points(bent, freed)) {
    return false;
  }
  const bore_board_shape richest = freed->point_sigma_m > 0    ? BORE_SHAPE_FREE
                                   : shows_bends(bundle, bent) ? BORE_SHAPE_BENT
                                                               : BORE_SHAPE_EXACT;
  bore_board_shape best;
  if (!compare_shapes(choices, richest, &best)) return false;
  const bool is_flat = richest == BORE_SHAPE_EXACT && bundle->pose_count >= ENOUGH_VIEWS;
  *chosen =
      (bore_shape_choice){.fitted = best,
                          .possible = best == BORE_SHAPE_EXACT && !is_flat ? BORE_SHAPE_BENT : best,
                          .heldout = choices[best].heldout};
  *bundle = choices[best].bundle;
  return true;
}

bool bore_challenge(bore_bundle *bundle, bore_heldout *heldout, const bore_bundle *rival,
                    bore_fit fit) {
  const candidate holder = {*bundle, *heldout, .rms_px = bore_heldout_rms_px(bundle, heldout)};
  candidate challenger = {.bundle = *rival};
  if (!bore_adjust(rival, fit) || !bore_unfold(rival, fit, NULL) || !validate(&challenger, fit))
    return false;
  if (outdoes(&holder, &challenger, LOW_HURDLE)) return true;
  *bundle = *rival;
  *heldout = challenger.heldout;
  return true;
}
