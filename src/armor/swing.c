#include "armor/swing.h"

#include "base/nanoseconds.h"
#include "base/status.h"

enum { AZIMUTH, ELEVATION, HIGH_PASSES = 3, SETTLED_FRAMES = 10 };

static const struct {
  double drift_s, noise_s, power_s, speed_s, memory_s;  // Time constants.
  double gap_s, settling_s;
  double calm_share;     // Of the camera's power. A target that is being followed has more.
  double wide_rad;       // In a narrower swing, any bobbing would pass for a large roll.
  double samples_per_s;  // That are independent.
  double least_s;
  double clear_margins;              // From zero, for a slope to widen the covariance.
  double gross_share;                // That a line must explain for a refusal.
  double most_lag_s, most_roll_rad;  // Less only widens the covariance.
} rules = {
    .drift_s = 0.2,
    .noise_s = 0.04,
    .power_s = 0.25,
    .speed_s = 1,
    .memory_s = 20,
    .gap_s = 0.15,
    .settling_s = 0.3,
    .calm_share = 0.35,
    .wide_rad = 0.45 * BORE_DEGREE,
    .samples_per_s = 5,
    .least_s = 1,
    .clear_margins = 0.75,
    .gross_share = 0.8,
    .most_lag_s = 0.01,
    .most_roll_rad = 1 * BORE_DEGREE,
};

// Moves a running mean, and returns the step.
static double fade(double *mean, double value, double elapsed_s, double memory_s) {
  const double step = (value - *mean) * elapsed_s / (memory_s + elapsed_s);
  *mean += step;
  return step;
}

static void pass_band(bore_band *band, double angle_rad, double elapsed_s) {
  double step_rad = remainder(angle_rad - band->last_rad, 2 * M_PI), *stage = band->stages;
  band->last_rad = angle_rad;
  for (; stage < band->stages + HIGH_PASSES; stage++) {
    step_rad = (step_rad * rules.drift_s - *stage * elapsed_s) / (rules.drift_s + elapsed_s);
    *stage += step_rad;
  }
  for (; stage < band->stages + BORE_SWING_STAGES; stage++) {
    step_rad = fade(stage, stage[-1], elapsed_s, rules.noise_s);
  }
  // Both are of the middle of the step.
  band->angle_rad = stage[-1] - step_rad / 2;
  band->rate_rad_s = step_rad / elapsed_s;
  fade(&band->power_rad2, band->angle_rad * band->angle_rad, elapsed_s, rules.power_s);
}

static void add_to_trend(bore_trend *trend, double x, double y, double elapsed_s) {
  const double kept = 1 - elapsed_s / rules.memory_s;
  *trend = (bore_trend){kept * trend->seconds + elapsed_s, kept * trend->xx + elapsed_s * x * x,
                        kept * trend->xy + elapsed_s * x * y, kept * trend->yy + elapsed_s * y * y};
}

// From the camera to the vehicle's centre, as this sighting has it. The filter's own centre would
// smooth the swings away, so the filter gives only the range and the plate's place on the vehicle.
static bore_vec3 seen_centre(const bore_sighting *sighting, const bore_swing_sample *sample) {
  const double range_m = bore_distance(sample->plate_m, sighting->world_from_camera.translation);
  return bore_add(bore_scale(range_m, sighting->direction),
                  bore_subtract(sample->centre_m, sample->plate_m));
}

static void follow(bore_band bands[2], bore_vec3 direction, bool starts, double elapsed_s) {
  const double angles_rad[2] = {bore_azimuth(direction), asin(bore_unit(direction).z)};
  for (size_t axis = 0; axis < 2; axis++) {
    if (starts) {
      bands[axis] = (bore_band){.last_rad = angles_rad[axis]};
    } else {
      pass_band(&bands[axis], angles_rad[axis], elapsed_s);
    }
  }
}

void bore_swing_watch(bore_swing *swing, const bore_sighting *sighting,
                      const bore_swing_sample *sample) {
  const double elapsed_s = bore_seconds_between(swing->stamp_ns, sample->stamp_ns);
  const bool starts = !swing->track || elapsed_s < 0 || elapsed_s > rules.gap_s;
  if (sample->frames_seen < SETTLED_FRAMES) return;
  if (!starts && (sample->track != swing->track || elapsed_s == 0)) return;
  swing->track = sample->track;
  swing->stamp_ns = sample->stamp_ns;
  swing->watched_s = starts ? 0 : swing->watched_s + elapsed_s;
  const bore_band *camera = swing->camera, *target = swing->target;
  follow(swing->camera, bore_mat3_column(sighting->world_from_camera.rotation, 2), starts,
         elapsed_s);
  follow(swing->target, seen_centre(sighting, sample), starts, elapsed_s);
  if (swing->watched_s < rules.settling_s) return;
  fade(&swing->speed_rad2_s2, bore_dot(sighting->turn_rad_s, sighting->turn_rad_s), elapsed_s,
       rules.speed_s);

  // A gimbal that follows a moving target turns fastest when it is furthest behind, which would
  // pass for an early attitude. So only those swings count that the target does not share.
  for (size_t axis = 0; axis < 2; axis++) {
    const bore_band *across = &target[1 - axis];
    const double calm_rad2 = rules.calm_share * camera[axis].power_rad2;
    if (!(target[axis].power_rad2 < calm_rad2)) continue;
    add_to_trend(&swing->lags[axis], -camera[axis].rate_rad_s, target[axis].angle_rad, elapsed_s);
    const bool is_wide = camera[axis].power_rad2 > rules.wide_rad * rules.wide_rad;
    if (!is_wide || !(across->power_rad2 < calm_rad2)) continue;
    const double across_rad = axis == AZIMUTH ? across->angle_rad : -across->angle_rad;
    add_to_trend(&swing->rolls[axis], camera[axis].angle_rad, across_rad, elapsed_s);
  }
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
  const slope lag = agreed_slope(swing->lags), roll = agreed_slope(swing->rolls);
  const bool does_harm = fabs(lag.value) * sqrt(swing->speed_rad2_s2) > BORE_ATTITUDE_SIGMA_RAD;
  return (bore_swing_faults){
      .clear_lag_s = clear_size(lag),
      .clear_roll_rad = clear_size(roll),
      .gross_lag_s = does_harm && exceeds(lag, rules.most_lag_s) ? lag.value : 0,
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
