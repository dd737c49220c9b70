#include "fuse/tape.h"

#include "math/pose.h"

enum { MOVING = BORE_MOVING_ERRORS };

static const double TAPED_DENSITY = 2e-3;  // Of the gyro.

bore_filter_setup bore_tape_setup(void) {
  return (bore_filter_setup){.noise.imu.gyroscope_noise_density = TAPED_DENSITY, .has_start = true};
}

void bore_tape_add(bore_tape *tape, bore_filter *filter, const bore_entry *entry) {
  if (!filter->is_started) return;
  if (tape->leg_count == 0 || filter->motion.duration_s > 0) {
    tape->legs[tape->leg_count++] =
        (bore_tape_leg){filter->motion, filter->imu, .end_ns = filter->now_ns};
    bore_filter_restart_motion(filter);
    // This filter has no estimate, so it coasts through a gap under the force that it last felt.
    filter->state.body.world_from_imu = bore_pose_identity();
    filter->state.gravity_m_s2 = bore_scale(-1, filter->imu.sample.accel_m_s2);
  }
  if (entry) tape->entries[tape->entry_count++] = *entry;
  tape->legs[tape->leg_count - 1].entries_end = tape->entry_count;
}

// The gyro's share grows with its variance, and the accelerometer's is the same for any motion.
static void set_noise(bore_preintegration *motion, bore_imu_noise noise) {
  const double ratio = noise.gyroscope_noise_density / TAPED_DENSITY, time_s = motion->duration_s;
  const double density = noise.accelerometer_noise_density;
  const double speed_variance = density * density * time_s;
  double(*covariance)[MOVING] = motion->covariance;
  for (size_t i = 0; i < MOVING; i++) {
    for (size_t j = 0; j < MOVING; j++) covariance[i][j] *= ratio * ratio;
  }
  for (size_t i = 0; i < 3; i++) {
    const size_t position = BORE_ERROR_POSITION + i, velocity = BORE_ERROR_VELOCITY + i;
    covariance[velocity][velocity] += speed_variance;
    covariance[velocity][position] += speed_variance * time_s / 2;
    covariance[position][velocity] += speed_variance * time_s / 2;
    covariance[position][position] += speed_variance * time_s * time_s / 3;
  }
}

double bore_tape_cost(const bore_tape *tape, const bore_filter_setup *setup) {
  bore_filter filter = {setup, .imu.sample = tape->first_sample};
  if (setup->has_start) bore_filter_start_level(&filter);
  size_t next = 0;
  for (size_t i = 0; i < tape->leg_count; i++) {
    const bore_tape_leg *leg = &tape->legs[i];
    filter.now_ns = leg->end_ns;
    filter.imu = leg->imu;
    if (filter.is_started) {
      filter.motion = leg->motion;
      // A gap's own noise outweighs the IMU's.
      if (!leg->imu.has_gap) set_noise(&filter.motion, setup->noise.imu);
      bore_filter_commit(&filter);
    }
    for (; next < leg->entries_end; next++) {
      const bore_entry *entry = &tape->entries[next];
      bore_filter_correct(&filter, entry, &tape->streams[entry->stream].placement);
    }
  }
  return filter.cost;
}
