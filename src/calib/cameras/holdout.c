#include "calib/cameras/holdout.h"

#include <math.h>

// Each pose goes to the half in which its cameras have fewer, so that all have views in both.
static void assign_halves(const bore_bundle *bundle, size_t *halves) {
  int leads[BORE_MAX_CALIBRATED_CAMERAS] = {0};
  for (size_t first = 0, end = 0; first < bundle->snapshot_count; first = end) {
    end = bore_bundle_pose_end(bundle, first);
    int lead = 0;
    for (size_t i = first; i < end; i++) lead += leads[bundle->snapshots[i].camera];
    halves[bundle->snapshots[first].pose] = lead > 0;
    for (size_t i = first; i < end; i++) leads[bundle->snapshots[i].camera] += lead > 0 ? -1 : 1;
  }
}

bool bore_train_halves(const bore_bundle *bundle, bore_fit fit, bore_heldout *heldout) {
  bore_arena *arena = bundle->work->arena;
  heldout->halves = BORE_NEW(arena, size_t, bundle->pose_count);
  if (!heldout->halves) return false;
  assign_halves(bundle, heldout->halves);
  for (size_t half = 0; half < 2; half++) {
    if (!bore_bundle_like(bundle, 0, heldout->trained + half)) return false;
    const bore_arena_mark scratch = arena->top;
    bore_bundle rest;
    if (!bore_bundle_part(bundle, heldout->halves, 1 - half, &rest) || !bore_adjust(&rest, fit)) {
      return false;
    }
    bore_bundle_copy_setup(&rest, heldout->trained + half);
    bore_arena_rewind(arena, scratch);
  }
  return true;
}

typedef struct {
  const bore_bundle *whole;
  const size_t *halves;
  size_t half;  // That is held out.
} split;

// Fits the poses of `tested`, and writes its squares at the places of its snapshots in the whole.
static bool test(split fold, const bore_bundle *tested, double *squares_px) {
  if (!bore_adjust(tested, (bore_fit){0})) return false;
  const bore_snapshot *snapshot = tested->snapshots;
  for (size_t i = 0; i < fold.whole->snapshot_count; i++) {
    if (fold.halves[fold.whole->snapshots[i].pose] != fold.half) continue;
    const bore_pose camera_from_pattern = bore_bundle_camera_from_pattern(tested, snapshot);
    squares_px[i] = bore_snapshot_measure(tested, snapshot++, camera_from_pattern);
  }
  return true;
}

static bool test_half(split fold, bool is_final, const bore_heldout *heldout) {
  bore_bundle paired, unpaired;
  if (!bore_bundle_part(fold.whole, fold.halves, fold.half, &paired)) return false;
  bore_bundle_copy_setup(heldout->trained + fold.half, &paired);
  if (is_final) bore_bundle_readmit(&paired);
  return bore_bundle_sample(&paired, SIZE_MAX, &unpaired) &&
         test(fold, &unpaired, heldout->squares_px) &&
         (!is_final || paired.camera_count == 1 || test(fold, &paired, heldout->rig_squares_px));
}

bool bore_test_halves(const bore_bundle *bundle, bool is_final, bore_heldout *heldout) {
  bore_arena *arena = bundle->work->arena;
  const size_t count = bundle->snapshot_count;
  heldout->squares_px = BORE_NEW(arena, double, count);
  heldout->rig_squares_px =
      bundle->camera_count == 1 ? heldout->squares_px : BORE_NEW(arena, double, count);
  if (arena->exhausted) return false;
  for (size_t half = 0; half < 2; half++) {
    const bore_arena_mark scratch = arena->top;
    if (!test_half((split){bundle, heldout->halves, half}, is_final, heldout)) return false;
    bore_arena_rewind(arena, scratch);
  }
  return true;
}

double bore_heldout_rms_px(const bore_bundle *bundle, const bore_heldout *heldout) {
  double squares = 0;
  for (size_t i = 0; i < bundle->snapshot_count; i++) squares += heldout->squares_px[i];
  return sqrt(squares / (double)bore_bundle_kept_corners(bundle));
}

bool bore_heldout_is_surely_better(const bore_bundle *bundle, const bore_heldout *one,
                                   const bore_heldout *other) {
  const double count = (double)bundle->snapshot_count;
  double sum = 0, squares = 0;
  for (size_t i = 0; i < bundle->snapshot_count; i++) {
    const double gain = log(other->squares_px[i] / one->squares_px[i]);
    sum += gain;
    squares += gain * gain;
  }
  const double variance_of_sum = (squares - sum * sum / count) * count / (count - 1);
  return sum > 2 * sqrt(variance_of_sum);
}
