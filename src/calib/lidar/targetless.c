// Calibration from any scene: a search over rotations, a climb, and the evidence for trusting it.
#include <boresight/calibrate_lidar.h>

#include "base/random.h"
#include "base/status.h"
#include "calib/lidar/climb.h"
#include "calib/lidar/scene.h"
#include "math/cholesky.h"
#include "math/eigen.h"
#include "math/mat6.h"
#include "math/pose.h"
#include "solve/uncertainty.h"

#define DEGREE (M_PI / 180)

static const double LEAST_SIGNIFICANCE = 6, MOST_RIVAL = 0.8, LEAST_AGREEMENT = 0.7;
static const double SAME_PEAK_RAD = 0.75 * DEGREE, REACH_RAD = 3.25 * DEGREE;
static const double MOST_SIGMA_RAD = 0.5 * DEGREE / 3;  // An answer is within half a degree.
// What all patches share, and so no half shows: the beam's width, the lens's error, a little
// motion.
static const double SHARED_SIGMA_RAD = 0.04 * DEGREE, SHARED_SIGMA_M = 0.005;
enum { MARKS = 3000, LEAST_MARKS = 100, PEAKS = 5, GUESSES = 6 };

typedef struct {
  bore_work work;
  bore_evidence evidence;
  bore_pose guess;
  bore_turn_grid grid;
  bore_chance cues[BORE_CUES];
  bore_terrain terrain;
  bore_climb climb;  // Its blended score is in deviations of chance, which lies at `usual`.
  double usual;
  bore_pose best;
  bore_blend halves[BORE_HALVES];
  bore_pose starts[GUESSES];  // For each of guess_error_m().
  double errors[BORE_HALVES][6];
} job;

static bore_status check(const bore_lidar_scene *scenes, size_t count, const bore_camera *camera,
                         bore_pose guess, bore_reason *reason) {
  if (!scenes || count == 0 || count > BORE_MAX_TARGETLESS_SCENES) {
    return bore_fail(reason, BORE_BAD_INPUT, "there are %zu scenes: give from 1 to %d", count,
                     BORE_MAX_TARGETLESS_SCENES);
  }
  double rows[16];
  bore_pose_to_matrix(guess, rows);
  bore_status status = bore_pose_from_matrix(rows, &guess, reason);
  if (status == BORE_OK) status = bore_camera_check(camera, reason);
  for (size_t i = 0; i < count && status == BORE_OK; i++) {
    status = bore_check_lidar_scene(&scenes[i], camera, reason);
  }
  return status;
}

static bool gather(job *run, const bore_lidar_scene *scenes, size_t count) {
  bore_evidence *evidence = &run->evidence;
  const size_t quota = (size_t)(MARKS / sqrt((double)count));
  bore_marks found = {BORE_NEW(run->work.arena, bore_mark, count * quota), 0};
  bore_edge_image *images = BORE_NEW(run->work.arena, bore_edge_image, count);
  evidence->marks.marks = BORE_NEW(run->work.arena, bore_mark, count * quota);
  evidence->images = images;
  evidence->scene_count = count;
  if (run->work.arena->exhausted) return false;
  const double focal_px = bore_camera_central_focal_px(evidence->camera).x;
  for (size_t i = 0; i < count; i++) {
    if (!bore_find_marks(&run->work, &scenes[i], evidence->camera, run->guess, (uint16_t)i, quota,
                         &found) ||
        !bore_edge_image_build(&run->work, &scenes[i].image, focal_px, &images[i])) {
      return false;
    }
  }
  for (size_t patch = 0; patch < BORE_PATCHES; patch++) {
    for (const bore_mark *mark = found.marks; mark < found.marks + found.count; mark++) {
      if (mark->patch == patch) evidence->marks.marks[evidence->marks.count++] = *mark;
    }
    evidence->patch_starts[patch + 1] = evidence->marks.count;
  }
  return true;
}

// Weighs each cue's significance by its `trust`. False if the images show nothing to any mark.
static bool blend_cues(job *run, const double trust[BORE_CUES]) {
  bore_blend *blend = &run->climb.blend;
  for (bore_cue cue = 0; cue < BORE_CUES; cue++) {
    blend->cues[cue] = run->cues[cue].deviation > 0 ? trust[cue] / run->cues[cue].deviation : 0;
  }
  const size_t peak = bore_turn_grid_blend(&run->grid, blend->cues);
  const bore_chance chance = bore_turn_grid_chance(&run->grid);
  if (!(chance.deviation > 0)) return false;
  for (bore_cue cue = 0; cue < BORE_CUES; cue++) blend->cues[cue] /= chance.deviation;
  run->usual = chance.usual / chance.deviation;
  // A match of significance z is about exp(z^2 / 2) times as likely as chance.
  run->climb.gain = fmax(run->grid.blended[peak] / chance.deviation - run->usual, 1);
  return true;
}

// Each cue counts by how far its own best match rises above the best of chance.
static bool weigh_cues(job *run) {
  double trust[BORE_CUES] = {0};
  for (bore_cue cue = 0; cue < BORE_CUES; cue++) {
    double alone[BORE_CUES] = {0};
    alone[cue] = 1;
    const size_t peak = bore_turn_grid_blend(&run->grid, alone);
    const bore_chance chance = run->cues[cue] = bore_turn_grid_chance(&run->grid);
    if (!(chance.deviation > 0)) continue;
    trust[cue] = fmax((run->grid.blended[peak] - chance.usual) / chance.deviation - 2, 1);
  }
  return blend_cues(run, trust);
}

static bore_pose turned(bore_pose mount, size_t turn) {
  return bore_pose_compose((bore_pose){bore_rotation_from_vector(bore_turn_at(turn)), {0, 0, 0}},
                           mount);
}

static double angle_between(bore_pose a, bore_pose b) {
  double motion[6];
  bore_pose_motion(a, b, a.translation, motion);
  return bore_norm(bore_vec3_from(motion + 3));
}

// Climbs the highest peaks of the grid, and keeps the best. Its rival is the best of the others.
// The terrain is left at the best.
static bool compare_peaks(job *run, bore_lidar_result *result) {
  bore_pose peaks[PEAKS];
  double heights[PEAKS];
  size_t best = 0;
  for (size_t i = 0; i < PEAKS; i++) {
    peaks[i] = turned(run->guess, bore_turn_grid_take_peak(&run->grid, 1.5 * SAME_PEAK_RAD));
    bore_terrain_move(&run->terrain, &run->evidence, peaks[i]);
    if (!bore_climb_from(&run->climb, 0, run->work.arena, &peaks[i])) return false;
    const double shift = bore_distance(peaks[i].translation, run->guess.translation);
    heights[i] = bore_climb_score(&run->climb, peaks[i]) - run->usual -
                 pow(shift / BORE_GUESS_SIGMA_M, 2) / (2 * run->climb.gain);
    if (heights[i] > heights[best]) best = i;
  }
  run->best = peaks[best];
  bore_terrain_move(&run->terrain, &run->evidence, run->best);
  if (!bore_climb_from(&run->climb, BORE_EDGE_LEVELS - 1, run->work.arena, &run->best))
    return false;
  result->significance = heights[best];
  for (size_t i = 0; i < PEAKS && heights[best] > 0; i++) {
    if (angle_between(peaks[i], peaks[best]) < SAME_PEAK_RAD) continue;
    result->rival = fmax(result->rival, heights[i] / heights[best]);
  }
  double *const by_cue[BORE_CUES] = {&result->edge_significance, &result->intensity_significance};
  for (bore_cue cue = 0; cue < BORE_CUES; cue++) {
    bore_climb alone = {.terrain = &run->terrain};
    alone.blend.cues[cue] = 1;
    const bore_chance chance = run->cues[cue];
    if (!(chance.deviation > 0)) continue;
    *by_cue[cue] = (bore_climb_score(&alone, run->best) - chance.usual) / chance.deviation;
  }
  return bore_work_continues(&run->work);
}

// Splits the patches that have marks in two, again and again. Returns the share of the halves whose
// own best rotation is that of the whole.
static double split(job *run) {
  const size_t *starts = run->evidence.patch_starts;
  const bore_vec3 whole = bore_turn_at(bore_turn_grid_blend(&run->grid, run->climb.blend.cues));
  bore_random random = {1};
  for (size_t i = 0; i < BORE_HALVES; i++) {
    bore_blend *half = &run->halves[i];
    *half = run->climb.blend;
    bool skips = false;
    for (size_t patch = 0, seen = 0; patch < BORE_PATCHES; patch++) {
      if (starts[patch] == starts[patch + 1]) continue;
      skips = seen++ % 2 ? !skips : bore_random_index(&random, 2);
      half->skips[patch] = i % 2 ? !half[-1].skips[patch] : skips;
    }
  }
  size_t peaks[BORE_HALVES];
  bore_turn_grid_split(&run->grid, run->halves, peaks);
  double agreement = 0;
  for (size_t i = 0; i < BORE_HALVES; i++) {
    bore_vec3 apart = bore_subtract(bore_turn_at(peaks[i]), whole);
    apart.z /= 2;  // A roll moves the image less.
    agreement += bore_norm(apart) < 1.5 * SAME_PEAK_RAD;
  }
  return agreement / BORE_HALVES;
}

// The best mount after a shift, and the turn that best hides it from the camera. Where parallax
// shows the shift anyway, it is cut short, so as to stay on the same peak.
static bore_pose orbit(const job *run, bore_vec3 shift_m) {
  const bore_marks *all = &run->evidence.marks;
  bore_mat3 information = bore_mat3_identity();
  bore_vec3 pull = {0};
  double squares = 0;
  for (const bore_mark *mark = all->marks; mark < all->marks + all->count; mark++) {
    const bore_vec3 point_m = bore_transform(&run->best, mark->middle_m), ray = bore_unit(point_m);
    information = bore_mat3_add(information, 1, bore_mat3_identity());
    information = bore_mat3_add(information, -1, bore_mat3_outer(ray, ray));
    const bore_vec3 turn = bore_scale(1 / bore_norm(point_m), bore_cross(shift_m, ray));
    pull = bore_add(pull, turn);
    squares += bore_dot(turn, turn);
  }
  double motion[6];
  bore_vec3_to(shift_m, motion);
  bore_vec3_to(pull, motion + 3);
  if (!bore_cholesky_factor(3, (double *)information.m)) return run->best;
  bore_cholesky_solve(3, (double *)information.m, motion + 3);
  const double parallax_rad =
      sqrt(fmax(squares - bore_dot(pull, bore_vec3_from(motion + 3)), 0) / (double)all->count);
  for (int k = 0; k < 6; k++) motion[k] *= MOST_SIGMA_RAD / fmax(parallax_rad, MOST_SIGMA_RAD);
  return bore_pose_moved(run->best, motion, (bore_vec3){0});
}

// Along and against each axis, so that together they have the guess's deviation.
static bore_vec3 guess_error_m(size_t index) {
  const double length_m = (index < 3 ? 1 : -1) * sqrt(3) * BORE_GUESS_SIGMA_M;
  return bore_scale(length_m, bore_mat3_row(bore_mat3_identity(), (int)(index % 3)));
}

// A half scatters about the whole as the whole does about the truth. Each also gets a guess that is
// off by as much as the real one may be, so what the scenes leave to the guess scatters with it.
static bool refit_half(bore_work *work, void *context, size_t index) {
  job *run = context;
  bore_climb climb = run->climb;
  climb.blend = run->halves[index];
  climb.gain *= 2;
  const size_t guess = index / 2 % GUESSES;
  climb.guess_m = bore_add(climb.guess_m, guess_error_m(guess));
  bore_pose mount = run->starts[guess];
  if (!bore_climb_from(&climb, 0, work->arena, &mount)) return false;
  bore_pose_motion(run->best, mount, run->best.translation, run->errors[index]);
  return true;
}

// What one cue gets wrong everywhere, no half shows, but the other cue does. This adds the variance
// of the weighted mean of their two answers, if each has one.
static bool add_dissent(job *run, const bore_lidar_result *result, bore_mat6 *covariance) {
  const double alone[BORE_CUES] = {result->edge_significance, result->intensity_significance};
  if (fmin(alone[0], alone[1]) < 3) return true;
  bore_pose answers[BORE_CUES] = {run->best, run->best};
  for (bore_cue cue = 0; cue < BORE_CUES; cue++) {
    bore_climb climb = run->climb;
    climb.blend = (bore_blend){0};
    climb.blend.cues[cue] = 1 / run->cues[cue].deviation;
    climb.gain = alone[cue];
    if (!bore_climb_from(&climb, 0, run->work.arena, &answers[cue])) return false;
  }
  double apart[6];
  bore_pose_motion(answers[0], answers[1], answers[0].translation, apart);
  const double share = pow(alone[0] / hypot(alone[0], alone[1]), 2);
  bore_mat6_add_outer(covariance, share * (1 - share), apart);
  return true;
}

static bool state_uncertainty(job *run, bore_lidar_result *result) {
  bore_mat6 covariance = {0};
  if (!add_dissent(run, result, &covariance)) return false;
  for (size_t i = 0; i < BORE_HALVES; i++)
    bore_mat6_add_outer(&covariance, 1.0 / BORE_HALVES, run->errors[i]);
  for (int k = 0; k < 6; k++)
    covariance.m[k][k] += pow(k < 3 ? SHARED_SIGMA_M : SHARED_SIGMA_RAD, 2);
  const bore_directions directions = bore_directions_all_fixed(run->best.translation, 1);
  result->uncertainty = bore_pose_uncertainty_from(run->best, &covariance, &directions);
  const bore_eigen3 shifts = bore_mat3_eigen(bore_mat3_from_rows(bore_vec3_from(covariance.m[0]),
                                                                 bore_vec3_from(covariance.m[1]),
                                                                 bore_vec3_from(covariance.m[2])));
  for (int k = 0; k < 3; k++) result->guessed += shifts.values[k] > pow(BORE_GUESS_SIGMA_M, 2) / 2;
  return true;
}

static bore_status judge(const job *run, bore_lidar_result *result) {
  static const char *const more = "add scenes with poles, corners and road paint, near and far";
  bore_reason *reason = &result->reason;
  const double moved_rad = angle_between(run->best, run->guess);
  if (result->significance < LEAST_SIGNIFICANCE || moved_rad > REACH_RAD) {
    return bore_fail(reason, BORE_INCONSISTENT,
                     "no rotation near the guess matches the image clearly better than chance: "
                     "check that the guess is a camera_from_lidar within 3 degrees and that each "
                     "scan goes with its image, or %s",
                     more);
  }
  if (result->rival > MOST_RIVAL) {
    return bore_fail(reason, BORE_UNDERDETERMINED, "another rotation matches %.0f%% as well: %s",
                     100 * result->rival, more);
  }
  if (result->agreement < LEAST_AGREEMENT) {
    return bore_fail(reason, BORE_UNDERDETERMINED,
                     "only %.0f%% of the scenes' halves find this rotation by themselves: %s",
                     100 * result->agreement, more);
  }
  const double shift_m = bore_distance(run->best.translation, run->guess.translation);
  const bool rotation_follows = result->uncertainty.rotation_sigma_rad > 0.75 * MOST_SIGMA_RAD;
  if (shift_m > 2 * BORE_GUESS_SIGMA_M && result->guessed > 0 && rotation_follows) {
    return bore_fail(reason, BORE_UNDERDETERMINED,
                     "the scenes pull the translation %.0f mm from the guess without fixing it, "
                     "and the rotation follows: measure it again, check that nothing moved, or %s",
                     1e3 * shift_m, more);
  }
  if (result->uncertainty.rotation_sigma_rad > MOST_SIGMA_RAD) {
    return bore_fail(reason, BORE_UNDERDETERMINED, "the rotation is unsure by %.2f degrees: %s",
                     result->uncertainty.rotation_sigma_rad / DEGREE, more);
  }
  return BORE_OK;
}

static bore_status calibrate(job *run, const bore_lidar_scene *scenes, bore_lidar_result *result) {
  *result = (bore_lidar_result){
      .method = BORE_LIDAR_TARGETLESS, .camera_from_lidar = run->guess, .scenes = result->scenes};
  run->evidence = (bore_evidence){.simd = run->work.simd, .camera = run->evidence.camera};
  run->climb = (bore_climb){.terrain = &run->terrain, .guess_m = run->guess.translation};
  if (!gather(run, scenes, result->scenes)) return BORE_CANCELLED;
  const bore_marks *marks = &run->evidence.marks;
  result->points = marks->count;
  uint64_t marked = 0;
  for (size_t i = 0; i < marks->count; i++) marked |= (uint64_t)1 << marks->marks[i].scene;
  result->scenes_used = (size_t)__builtin_popcountll(marked);
  if (marks->count < LEAST_MARKS) {
    return bore_fail(
        &result->reason, BORE_INCONSISTENT,
        "from the guess the camera sees only %zu of the scans' edges: check that it is "
        "a camera_from_lidar and not its inverse, and that the scans are in metres",
        marks->count);
  }
  if (!bore_turn_grid_build(&run->work, &run->evidence, run->guess, &run->grid) ||
      !bore_terrain_init(&run->terrain, &run->evidence, run->work.arena)) {
    return BORE_CANCELLED;
  }
  if (!weigh_cues(run)) {
    return bore_fail(&result->reason, BORE_INCONSISTENT,
                     "the images are blank where the scans have edges: check the exposure");
  }
  if (!compare_peaks(run, result)) return BORE_CANCELLED;
  result->camera_from_lidar = run->best;
  result->agreement = split(run);
  for (size_t i = 0; i < GUESSES; i++) run->starts[i] = orbit(run, guess_error_m(i));
  if (!bore_work_each(&run->work, BORE_HALVES, BORE_CLIMB_BYTES, refit_half, run))
    return BORE_CANCELLED;
  return state_uncertainty(run, result) ? judge(run, result) : BORE_NO_MEMORY;
}

bore_status bore_calibrate_lidar(const bore_lidar_scene *scenes, size_t count,
                                 const bore_camera *camera, bore_pose guess,
                                 const bore_compute *compute, bore_lidar_result *result) {
  *result = (bore_lidar_result){.scenes = count};
  job run = {.evidence = {.camera = camera}, .guess = guess};

  bore_status status = check(scenes, count, camera, guess, &result->reason);
  if (status == BORE_OK) status = bore_work_begin(&run.work, compute, &result->reason);
  if (status != BORE_OK) return status;
  const bore_arena_mark start = run.work.arena->top;
  status = calibrate(&run, scenes, result);
  // A clear peak at the rim of the search may have a higher one beyond it, so it gets a search of
  // its own.
  if (result->significance >= LEAST_SIGNIFICANCE && angle_between(run.best, guess) > REACH_RAD &&
      bore_work_continues(&run.work)) {
    bore_arena_rewind(run.work.arena, start);
    run.guess.rotation = run.best.rotation;
    status = calibrate(&run, scenes, result);
  }
  return bore_work_end(&run.work, status, &result->reason);
}
