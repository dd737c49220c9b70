// The filter on observations that come in order. It is a plain value, so a copy is a checkpoint.
#ifndef BORE_FUSE_FILTER_H
#define BORE_FUSE_FILTER_H

#include "fuse/lasting.h"

enum { BORE_START_SIGHTS = 16 };

// A motion is committed once it is longer, as the biases drift.
#define BORE_LONGEST_MOTION_S 0.25

typedef struct {
  size_t used, rejected, frozen;
  size_t doubt;  // Rises with each rejection, and falls faster with each use.
  int64_t doubted_ns, anchored_ns;
  bool has_anchored;  // Whether it has held the position, and if so last at `anchored_ns`.
} bore_stream_record;

typedef struct {
  bore_fusion_noise noise;
  bore_fusion_start start;
  bool has_start;
  bool is_trial;                  // Only its cost is wanted,
  bore_journal *journal;          // and its stages, unless this is NULL.
  const bore_vec3 *imu_turn_rad;  // If set, the gyro is known to be turned so in the rig.
  bore_workspace *workspace;
} bore_filter_setup;

// One of the six numbers that the IMU reads.
typedef struct {
  double mean, held;  // Of its last readings, and as that was when it last moved or settled.
  double restless_s;  // How long it has yet to stay calm.
} bore_imu_channel;

// What the IMU has given so far.
typedef struct {
  bool has_sample;
  int64_t sample_ns;
  bore_imu_reading sample, change;  // The change led up to it.
  double interval_s;
  bore_vec3 gyro_rad_s;                // Now.
  double gyro_error_rad_s;             // How far off that may be, in a gap.
  double gyro_scatter, accel_scatter;  // The variances of a sample, at most.
  bore_imu_reading level;              // The readings, held still against their noise.
  bore_imu_channel channels[6];
} bore_imu_feed;

typedef struct {
  bore_lasting_errors lasting;
  bore_gaussian errors;
  const bore_filter_setup *setup;
  bool is_started, has_poses;
  int64_t now_ns, start_ns;
  size_t starts;
  double cost;  // Twice the negative logarithm of the observations' likelihood.

  bore_nominal state;
  double uncommitted_s;  // For so long, the errors that drift by themselves have been left alone.

  bore_imu_feed imu;
  bore_stream_record records[BORE_MAX_STREAMS];

  // The frame that a start may come from.
  size_t sight_stream, sight_count;
  int64_t sight_ns;
  bore_vec3 landmarks_m[BORE_START_SIGHTS];
  bore_vec2 pixels[BORE_START_SIGHTS];
} bore_filter;

// Moves on to a stamp. `next` is the IMU's first sample from there on, if one has come. If it
// returns true the state has taken a step, and its errors are to follow.
bool bore_filter_advance(bore_filter *filter, int64_t stamp_ns, const bore_observation *next,
                         bore_error_step *step);
void bore_filter_carry(bore_filter *filter, const bore_error_step *step);

// Takes an entry of the stamp that the filter is at.
void bore_filter_take_sample(bore_filter *filter, const bore_entry *entry);
void bore_filter_correct(bore_filter *filter, const bore_entry *entry,
                         const bore_placement *placement);

// Brings the errors that drift by themselves up to now.
void bore_filter_commit(bore_filter *filter);

void bore_filter_state(const bore_filter *filter, bore_fused_state *now);

void bore_filter_start_level(bore_filter *filter);

// How the gyro's axes are turned from those that the rig gives the IMU.
bore_vec3 bore_imu_turn_of(const bore_nominal *state);

// How much more the accelerometer reads along all axes than the other sensors imply, as the data
// alone show it. The sigma is infinite if they do not.
double bore_accel_excess_of(const bore_filter *filter, double *sigma);

// False if the entry does not complete a pose.
bool bore_filter_start_from(bore_filter *filter, const bore_entry *entry,
                            const bore_placement *placement);

// Fills in the zeros.
bore_fusion_noise bore_noise_or_usual(const bore_fusion_options *options);

// The IMU's figures as they were given, with zeros for the rest.
bore_imu_noise bore_given_imu_noise(const bore_fusion_options *options);

// As of the last call.
const bore_filter *bore_fusion_filter(const bore_fusion *fusion);

// Spares a recording's filter the checkpoints, as nothing comes late.
void bore_fusion_expect_order(bore_fusion *fusion);

// Has it fill a tape, which has room enough, and estimate nothing.
struct bore_tape;
void bore_fusion_record(bore_fusion *fusion, struct bore_tape *tape);

#endif
