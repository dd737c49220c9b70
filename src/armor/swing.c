#include "armor/swing.h"

#include "base/nanoseconds.h"
#include "base/status.h"

enum { AZIMUTH, ELEVATION, HIGH_PASSES = 3, ROLL_BAND = 1, SETTLED_FRAMES = 10 };
enum { SUMMED_TICKS = 4, WEIGHED_TICKS = 20 };  // How often the lags are tried, and judged.

// The time constants of the high passes. The bands lie near 0.6, 1.5 and 5 Hz.
static const double bands_s[BORE_SWING_BANDS] = {0.45, 0.18, 0.055};

static const struct {
  double power_s, speed_s, yaw_s, memory_s;  // Time constants.
  double gap_s;
  double wander_s2_s;     // By which the variance of a lag that was found grows.
  double sharper;         // The ratio of deviations by which it must beat a later one, to be kept.
  double certain_weight;  // Distrust of the attitude costs accuracy, so a mere doubt gets little.
  double calm_share;      // Of the camera's power. A target that is being followed has more.
  double wide_rad;        // In a narrower swing, any bobbing would pass for a large roll.
  double samples_per_s;   // That are independent.
  double least_s;
  double clear_margins;              // From zero, for a roll to widen the covariance.
  double gross_share, gross_sigmas;  // For a refusal: what a roll explains, and a lag's excess.
  double most_lag_s, most_roll_rad;  // Less only widens the covariance.
} rules = {
    .power_s = 0.25,
    .speed_s = 1,
    .yaw_s = 0.3,
    .memory_s = 20,
    .gap_s = 0.15,
    .wander_s2_s = 1e-6,
    .sharper = 1.5,
    .certain_weight = 3,
    .calm_share = 0.35,
    .wide_rad = 0.4 * BORE_DEGREE,
    .samples_per_s = 5,
    .least_s = 1,
    .clear_margins = 0.75,
    .gross_share = 0.8,
    .gross_sigmas = 2.5,
    .most_lag_s = 0.01,
    .most_roll_rad = 1 * BORE_DEGREE,
};

void bore_swing_start(bore_swing *swing, double stated_sigma_s) {
  *swing = (bore_swing){.stated_sigma_s = stated_sigma_s,
                        .lag = bore_lag_believe((double[BORE_LAGS]){0}, stated_sigma_s)};
}

// Moves a running mean, and returns it.
static double fade(double *mean, double value, double elapsed_s, double memory_s) {
  return *mean += (value - *mean) * (elapsed_s / (memory_s + elapsed_s));
}

static void pass_band(bore_band *band, double band_s, double angle_rad, size_t tick) {
  double *stage = band->stages;
  for (; stage < band->stages + HIGH_PASSES; stage++) {
    angle_rad -= fade(stage, angle_rad, BORE_LAG_TICK_S, band_s);
  }
  for (; stage < band->stages + BORE_SWING_STAGES; stage++) {
    angle_rad = fade(stage, angle_rad, BORE_LAG_TICK_S, band_s / 3);
  }
  fade(&band->power_rad2, angle_rad * angle_rad, BORE_LAG_TICK_S, rules.power_s);
  band->ticks_rad[tick % BORE_LAGS] = band->ticks_rad[tick % BORE_LAGS + BORE_LAGS] = angle_rad;
}

// The angles of the last BORE_LAGS ticks, the oldest first.
static const double *recent(const bore_band *band, size_t ticks) {
  return &band->ticks_rad[ticks % BORE_LAGS];
}

static void try_lags(bore_swing *swing, double span_s) {
  const size_t ticks = swing->stretch.ticks;
  const double settled_s = BORE_LAG_TICK_S * ((double)ticks - BORE_LAGS);
  for (size_t axis = 0; axis < 2; axis++) {
    const bore_swing_axis *angles = &swing->stretch.axes[axis];
    for (size_t b = 0; b < BORE_SWING_BANDS; b++) {
      if (settled_s < bands_s[b]) continue;
      bore_lag_add(&swing->lags[axis][b], recent(&angles->camera[b], ticks),
                   recent(&angles->target[b], ticks)[BORE_EARLY_LAGS], span_s);
    }
  }
}

// The sums are of the last seconds. What they once showed more sharply is kept.
static void judge_lags(bore_swing *swing, double span_s) {
  double scores[BORE_LAGS] = {0};
  for (size_t axis = 0; axis < 2; axis++) {
    for (size_t b = 0; b < BORE_SWING_BANDS; b++)
      bore_lag_weigh(&swing->lags[axis][b], bands_s[b], scores);
  }
  const bore_lag found = bore_lag_believe(scores, swing->stated_sigma_s);
  bore_lag *kept = &swing->lag;
  kept->sigma_s = sqrt(kept->sigma_s * kept->sigma_s + rules.wander_s2_s * span_s);
  const double apart = fabs(found.mean_s - kept->mean_s) / hypot(found.sigma_s, kept->sigma_s);
  if (apart > rules.gross_sigmas || found.sigma_s < rules.sharper * kept->sigma_s) *kept = found;
}

static void add_to_trend(bore_trend *trend, double x, double y, double elapsed_s) {
  const double kept = 1 - elapsed_s / rules.memory_s;
  *trend = (bore_trend){kept * trend->seconds + elapsed_s, kept * trend->xx + elapsed_s * x * x,
                        kept * trend->xy + elapsed_s * x * y, kept * trend->yy + elapsed_s * y * y};
}

// Only those swings count that the target does not share.
static void try_roll(bore_swing *swing, double span_s) {
  const bore_swing_axis *axes = swing->stretch.axes;
  const size_t last = BORE_SWING_STAGES - 1;
  for (size_t axis = 0; swing->stretch.ticks > BORE_LAGS && axis < 2; axis++) {
    const bore_band *camera = &axes[axis].camera[ROLL_BAND], *along = &axes[axis].target[ROLL_BAND];
    const bore_band *across = &axes[1 - axis].target[ROLL_BAND];
    const bool is_wide = camera->power_rad2 > rules.wide_rad * rules.wide_rad;
    const double calm_rad2 = rules.calm_share * camera->power_rad2;
    if (!is_wide || !(along->power_rad2 < calm_rad2 && across->power_rad2 < calm_rad2)) continue;
    const double across_rad = axis == AZIMUTH ? across->stages[last] : -across->stages[last];
    add_to_trend(&swing->rolls[axis], camera->stages[last], across_rad, span_s);
  }
}

// From the camera to the vehicle's centre, as this sighting has it. The filter's own centre would
// smooth the swings away, and its yaw takes in some of them. So it gives only the range, the
// plate's place on the vehicle, and the yaw's rate and drift.
static bore_vec3 seen_centre(const bore_sighting *sighting, const bore_swing_sample *sample,
                             double yaw_rad) {
  const double range_m = bore_distance(sample->plate_m, sighting->world_from_camera.translation);
  const bore_vec3 inward_m = bore_subtract(sample->centre_m, sample->plate_m);
  const bore_mat3 turn = bore_turn_about(2, yaw_rad - sample->yaw_rad);
  return bore_unit(
      bore_add(bore_scale(range_m, sighting->direction), bore_mat3_apply(turn, inward_m)));
}

static double angle_between(bore_vec3 from, bore_vec3 to, size_t axis) {
  if (axis == ELEVATION) return asin(to.z) - asin(from.z);
  return atan2(bore_cross(from, to).z, from.x * to.x + from.y * to.y);
}

// Passes the ticks up to this frame, with angles that are interpolated from the last one.
static void tick_to(bore_swing *swing, int64_t stamp_ns, bore_vec3 camera, bore_vec3 target) {
  bore_swing_stretch *stretch = &swing->stretch;
  const double now_s = bore_seconds_between(stretch->start_ns, stamp_ns);
  const double elapsed_s = bore_seconds_between(stretch->stamp_ns, stamp_ns);
  double camera_rad[2], target_rad[2];
  for (size_t axis = 0; axis < 2; axis++) {
    camera_rad[axis] = angle_between(stretch->camera, camera, axis);
    target_rad[axis] = angle_between(stretch->target, target, axis);
    stretch->axes[axis].camera_rad += camera_rad[axis];
    stretch->axes[axis].target_rad += target_rad[axis];
  }
  while (BORE_LAG_TICK_S * (double)stretch->ticks <= now_s) {
    const double to_come = (now_s - BORE_LAG_TICK_S * (double)stretch->ticks) / elapsed_s;
    for (size_t axis = 0; axis < 2; axis++) {
      bore_swing_axis *angles = &stretch->axes[axis];
      for (size_t b = 0; b < BORE_SWING_BANDS; b++) {
        pass_band(&angles->camera[b], bands_s[b], angles->camera_rad - to_come * camera_rad[axis],
                  stretch->ticks);
        pass_band(&angles->target[b], bands_s[b], angles->target_rad - to_come * target_rad[axis],
                  stretch->ticks);
      }
    }
    if (++stretch->ticks % SUMMED_TICKS) continue;
    try_lags(swing, SUMMED_TICKS * BORE_LAG_TICK_S);
    try_roll(swing, SUMMED_TICKS * BORE_LAG_TICK_S);
    if (stretch->ticks % WEIGHED_TICKS == 0) judge_lags(swing, WEIGHED_TICKS * BORE_LAG_TICK_S);
  }
}

void bore_swing_watch(bore_swing *swing, const bore_sighting *sighting,
                      const bore_swing_sample *sample) {
  if (sample->frames_seen < SETTLED_FRAMES) return;
  bore_swing_stretch *stretch = &swing->stretch;
  const double elapsed_s = bore_seconds_between(stretch->stamp_ns, sample->stamp_ns);
  const bool starts = !stretch->track || elapsed_s > rules.gap_s;
  if (starts) {
    *stretch = (bore_swing_stretch){
        .track = sample->track, .start_ns = sample->stamp_ns, .yaw_rad = sample->yaw_rad};
  } else if (sample->track == stretch->track && elapsed_s > 0) {
    stretch->yaw_rad += elapsed_s * sample->yaw_rate_rad_s;
    fade(&stretch->yaw_rad, sample->yaw_rad, elapsed_s, rules.yaw_s);
    fade(&swing->speed_rad2_s2, bore_dot(sighting->turn_rad_s, sighting->turn_rad_s), elapsed_s,
         rules.speed_s);
  } else {
    return;
  }
  const bore_vec3 camera = bore_unit(bore_mat3_column(sighting->world_from_camera.rotation, 2));
  const bore_vec3 target = seen_centre(sighting, sample, stretch->yaw_rad);
  if (!starts) tick_to(swing, sample->stamp_ns, camera, target);
  stretch->stamp_ns = sample->stamp_ns;
  stretch->camera = camera;
  stretch->target = target;
}

typedef struct {
  double value;
  double margin;  // To either side. Infinite until the trend has lasted.
  double share;   // Of the squares, that the line explains.
} slope;

static slope slope_of(const bore_trend *trend) {
  if (trend->seconds < rules.least_s) return (slope){0, INFINITY, 0};
  const double value = trend->xy / trend->xx, explained = value * trend->xy;
  const double samples = rules.samples_per_s * trend->seconds;
  const double sigma = sqrt(fabs(trend->yy - explained) / (trend->xx * samples));
  const double margin = (2 + 10 / samples) * sigma;  // Few samples say little of their own noise.
  return (slope){value, margin, explained / trend->yy};
}

// The better axis's slope. A target may by chance weave in step with the gimbal,
// but hardly along both axes, so the other axis must not deny it.
static slope agreed_slope(const bore_trend trends[2]) {
  const slope slopes[2] = {slope_of(&trends[0]), slope_of(&trends[1])};
  const size_t better = slopes[1].share > slopes[0].share;
  const slope best = slopes[better], other = slopes[1 - better];
  const bool is_denied =
      fabs(other.value - best.value) > fmax(other.margin + best.margin, fabs(best.value) / 2);
  return is_denied ? (slope){0} : best;
}

static bool exceeds(slope found, double most) {
  return found.share > rules.gross_share && fabs(found.value) > most + found.margin;
}

// Its size, unless luck would often give as much.
static double clear_size(slope found) {
  return fabs(found.value) > rules.clear_margins * found.margin ? fabs(found.value) : 0;
}

bore_swing_faults bore_swing_find(const bore_swing *swing) {
  const bore_lag lag = swing->lag;
  const slope roll = agreed_slope(swing->rolls);
  const bool does_harm = fabs(lag.mean_s) * sqrt(swing->speed_rad2_s2) > BORE_ATTITUDE_SIGMA_RAD;
  const double square_s2 = lag.mean_s * lag.mean_s + lag.sigma_s * lag.sigma_s;
  const bool is_gross = fabs(lag.mean_s) > rules.most_lag_s + rules.gross_sigmas * lag.sigma_s;
  const double lag_s = sqrt(fmax(square_s2 - BORE_FILTERED_LAG_S * BORE_FILTERED_LAG_S, 0));
  return (bore_swing_faults){
      .lag_s = lag_s,
      .shaking_lag_s = fmax(lag_s, rules.certain_weight * (fabs(lag.mean_s) - lag.sigma_s)),
      .roll_rad = clear_size(roll),
      .gross_lag_s = does_harm && is_gross ? lag.mean_s : 0,
      .gross_roll_rad = exceeds(roll, rules.most_roll_rad) ? roll.value : 0};
}

bore_status bore_swing_verdict(const bore_swing_faults *faults, bore_reason *reason) {
  if (faults->gross_lag_s != 0) {
    const bool is_old = faults->gross_lag_s > 0;
    return bore_fail(reason, BORE_INCONSISTENT,
                     "the vehicle seems to swing with the gimbal, as if the attitudes were %.0f ms "
                     "too %s; give each frame the attitude of that much %s, or take the clocks' "
                     "offset from a hand-eye calibration",
                     1e3 * fabs(faults->gross_lag_s), is_old ? "old" : "new",
                     is_old ? "later" : "earlier");
  }
  if (faults->gross_roll_rad == 0) return BORE_OK;
  return bore_fail(reason, BORE_INCONSISTENT,
                   "the vehicle seems to rise and fall as the gimbal turns, as if the camera were "
                   "rolled %.1f degrees %s from its mount; take the mount from a hand-eye "
                   "calibration",
                   fabs(faults->gross_roll_rad) / BORE_DEGREE,
                   faults->gross_roll_rad > 0 ? "clockwise" : "anticlockwise");
}
