// The first state: from a pose, from a frame of pixels, or level at a given place.
#include <boresight/pose.h>
#include <string.h>

#include "fuse/filter.h"
#include "imu/readings.h"
#include "math/mat3.h"

static void set_sigma(bore_filter *filter, size_t first, bore_vec3 sigma) {
  double sigmas[3];
  bore_vec3_to(sigma, sigmas);
  for (size_t i = 0; i < 3; i++)
    filter->errors.covariance[first + i][first + i] = sigmas[i] * sigmas[i];
}

static bore_vec3 all(double value) {
  return (bore_vec3){value, value, value};
}

// The gyro's axes are skewed about their own frame, and the accelerometer's in any way. Then the
// whole IMU is turned a little in its rig.
static void list_sources(const double sigmas[BORE_NOISE_PARTS], bore_start_map *map) {
  enum { GYRO = 0, ACCEL = BORE_ERROR_ACCEL_MATRIX - BORE_ERROR_GYRO_MATRIX };
  *map = (bore_start_map){0};
  for (size_t k = 0; k < 9; k++) {
    const size_t row = k / 3, column = k % 3, mirrored = 3 * column + row;
    double *errors = map->errors[GYRO + k];
    map->parts[GYRO + k] = row <= column ? BORE_GYRO_PART : BORE_TURN_PART;
    if (row <= column) {
      errors[GYRO + k] = errors[GYRO + mirrored] = sigmas[BORE_GYRO_PART];
    } else {
      errors[GYRO + k] = errors[ACCEL + k] = sigmas[BORE_TURN_PART];
      errors[GYRO + mirrored] = errors[ACCEL + mirrored] = -sigmas[BORE_TURN_PART];
    }
    map->parts[ACCEL + k] = BORE_ACCEL_PART;
    map->errors[ACCEL + k][ACCEL + k] = sigmas[BORE_ACCEL_PART];
  }
}

static void set_turn(bore_nominal *state, bore_vec3 turn_rad) {
  const bore_mat3 excess = bore_mat3_cross(bore_scale(-1, turn_rad));
  memcpy(state->imu + (BORE_ERROR_GYRO_MATRIX - BORE_ERROR_GYRO), &excess, sizeof excess);
  memcpy(state->imu + (BORE_ERROR_ACCEL_MATRIX - BORE_ERROR_GYRO), &excess, sizeof excess);
}

static void begin_matrices(bore_filter *filter) {
  const bore_filter_setup *setup = filter->setup;
  double sigmas[BORE_NOISE_PARTS];
  memcpy(sigmas, setup->noise.sigma[BORE_OBSERVED_IMU], sizeof sigmas);
  if (setup->imu_turn_rad) {
    set_turn(&filter->state, *setup->imu_turn_rad);
    sigmas[BORE_TURN_PART] = 0;
  }
  bore_start_map map;
  list_sources(sigmas, &map);
  if (setup->journal) bore_journal_add(setup->journal, BORE_STAGE_START)->start = map;
  for (size_t i = 0; i < BORE_MATRIX_SOURCES; i++) {
    double *row = filter->errors.covariance[BORE_ERROR_GYRO_MATRIX + i] + BORE_ERROR_GYRO_MATRIX;
    for (size_t k = 0; k < BORE_MATRIX_SOURCES; k++) {
      for (size_t j = 0; j < BORE_MATRIX_SOURCES; j++)
        row[j] += map.errors[k][i] * map.errors[k][j];
    }
  }
}

bore_vec3 bore_imu_turn_of(const bore_nominal *state) {
  const double *m = state->imu + (BORE_ERROR_GYRO_MATRIX - BORE_ERROR_GYRO);
  return bore_scale(0.5, (bore_vec3){m[5] - m[7], m[6] - m[2], m[1] - m[3]});
}

double bore_accel_excess_of(const bore_filter *filter, double *sigma) {
  double mean = 0, variance = 0;
  for (size_t i = 0; i < 3; i++) {
    const size_t scale = bore_accel_matrix_error(i, i);
    mean += filter->state.imu[scale - BORE_ERROR_GYRO] / 3;
    for (size_t j = 0; j < 3; j++)
      variance += filter->errors.covariance[scale][bore_accel_matrix_error(j, j)] / 9;
  }
  const double presumed = filter->setup->noise.sigma[BORE_OBSERVED_IMU][BORE_ACCEL_PART];
  const double from_data = 1 - variance / (presumed * presumed / 3);
  const bool is_shown = from_data > 0.05;  // A smaller share is lost in the scales' drift.
  *sigma = is_shown ? sqrt(variance / from_data) : INFINITY;
  return is_shown ? mean / from_data : 0;
}

// The sigmas cover a cheap IMU, on a vehicle at any usual speed.
static void begin(bore_filter *filter, bore_pose world_from_imu, bore_vec3 down) {
  filter->is_started = true;
  filter->starts++;
  filter->start_ns = filter->now_ns;
  filter->lasting = (bore_lasting_errors){0};
  filter->state = (bore_nominal){.body.world_from_imu = world_from_imu,
                                 .gravity_m_s2 = bore_scale(BORE_STANDARD_GRAVITY_M_S2, down),
                                 .odometry_scale = 1};
  filter->errors = (bore_gaussian){.size = BORE_ERRORS, .simd = bore_simd_widest()};
  filter->uncommitted_s = 0;
  set_sigma(filter, BORE_ERROR_VELOCITY, all(10));
  set_sigma(filter, BORE_ERROR_GYRO, all(0.03));
  set_sigma(filter, BORE_ERROR_ACCEL, all(0.2));
  begin_matrices(filter);
  const double wander_rad = filter->setup->noise.sigma[BORE_OBSERVED_POSE][BORE_WANDER_PART];
  set_sigma(filter, BORE_ERROR_WANDER, all(wander_rad));
  filter->errors.covariance[BORE_ERROR_SCALE][BORE_ERROR_SCALE] = 0.03 * 0.03;
  // Attitudes that seem to wander far may be those of a clock that is far off.
  const double brisk_rad_s = 1, offset_s = hypot(0.02, wander_rad / brisk_rad_s);
  filter->errors.covariance[BORE_ERROR_OFFSET][BORE_ERROR_OFFSET] = offset_s * offset_s;
  for (size_t i = 0; i < BORE_MAX_STREAMS; i++) filter->records[i].doubt = 0;
}

static bore_vec3 felt_up(const bore_filter *filter) {
  const bore_vec3 force = filter->imu.sample.accel_m_s2;
  return bore_norm(force) > 0 ? bore_unit(force) : (bore_vec3){0, 0, 1};
}

void bore_filter_start_level(bore_filter *filter) {
  const bore_fusion_start *start = &filter->setup->start;
  const bore_vec3 up = felt_up(filter);
  const bore_quat levelling =
      up.z > -0.999999 ? (bore_quat){up.y, -up.x, 0, 1 + up.z} : (bore_quat){1, 0, 0, 0};
  const bore_mat3 heading = bore_rotation_from_vector((bore_vec3){0, 0, start->heading_rad});
  const bore_mat3 rotation = bore_mat3_multiply(heading, bore_rotation_from_quat(levelling));
  begin(filter, (bore_pose){rotation, start->position_m}, (bore_vec3){0, 0, -1});
  set_sigma(filter, BORE_ERROR_POSITION, start->sigma_m);
  set_sigma(filter, BORE_ERROR_ROTATION, (bore_vec3){0.2, 0.2, start->heading_sigma_rad});
  set_sigma(filter, BORE_ERROR_GRAVITY, (bore_vec3){0, 0, 0.03});
  bore_vec3_to(start->gyro_bias_rad_s, filter->state.imu);
  if (start->gyro_bias_sigma_rad_s != 0)
    set_sigma(filter, BORE_ERROR_GYRO, all(start->gyro_bias_sigma_rad_s));
}

// The pose only says where to linearize. The observations that follow give it its certainty.
static void start_near(bore_filter *filter, bore_pose world_from_sensor,
                       const bore_placement *placement, double sigma_m, double sigma_rad) {
  const bore_pose world_from_imu =
      bore_pose_compose(world_from_sensor, bore_pose_inverse(placement->imu_from_sensor));
  begin(filter, world_from_imu,
        bore_scale(-1, bore_mat3_apply(world_from_imu.rotation, felt_up(filter))));
  set_sigma(filter, BORE_ERROR_POSITION, all(sigma_m));
  set_sigma(filter, BORE_ERROR_ROTATION, all(sigma_rad));
  set_sigma(filter, BORE_ERROR_GRAVITY, all(5));
}

// A trial's noise may be far too large to allow a start. So it presumes a good detector's, which
// the residuals may overrule.
static double noise_px_of(const bore_filter_setup *setup, const bore_observation *seen) {
  if (seen->covariance.m[0][0] > 0) return sqrt(seen->covariance.m[0][0]);
  return setup->is_trial ? 0.2 : setup->noise.sigma[seen->kind][0];
}

// Tries when the frame has 4, 8 and 16 pixels.
static bool start_from_sights(bore_filter *filter, const bore_entry *entry,
                              const bore_placement *placement) {
  const bool is_other = filter->sight_stream != entry->stream;
  if (filter->sight_ns != filter->now_ns || (is_other && filter->sight_count < 4)) {
    filter->sight_ns = filter->now_ns;
    filter->sight_stream = entry->stream;
    filter->sight_count = 0;
  }
  if (filter->sight_stream != entry->stream || filter->sight_count == BORE_START_SIGHTS)
    return false;
  filter->landmarks_m[filter->sight_count] = entry->seen.landmark_m;
  filter->pixels[filter->sight_count] = (bore_vec2){entry->seen.value[0], entry->seen.value[1]};
  const size_t count = ++filter->sight_count;
  if (count != 4 && count != 8 && count != BORE_START_SIGHTS) return false;

  const bore_pose_options options = {.noise_px = noise_px_of(filter->setup, &entry->seen),
                                     .compute.workspace = filter->setup->workspace};
  bore_pose_result found;
  if (bore_solve_pose(bore_points_from_doubles((const double *)filter->landmarks_m, count),
                      filter->pixels, placement->camera, &options, &found) != BORE_OK ||
      found.ambiguity > BORE_NOTABLE_AMBIGUITY || found.uncertainty.rotation_sigma_rad > 0.1)
    return false;
  const double sigma_rad = fmax(0.02, 3 * found.uncertainty.rotation_sigma_rad);
  const double sigma_m =
      sigma_rad * bore_norm(found.uncertainty.centre_m) + 3 * found.uncertainty.position_sigma_m;
  start_near(filter, bore_pose_inverse(found.camera_from_object), placement, sigma_m, sigma_rad);
  return true;
}

bool bore_filter_start_from(bore_filter *filter, const bore_entry *entry,
                            const bore_placement *placement) {
  if (!filter->imu.has_sample || !bore_kind_is_fix(entry->seen.kind)) return false;
  if (bore_kind_is_sight(entry->seen.kind)) return start_from_sights(filter, entry, placement);
  start_near(filter, bore_observed_pose(&entry->seen), placement, 100, 1);
  return true;
}
