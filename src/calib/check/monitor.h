// The monitor's state, and its parts: three ways to compare two sensors, and the diagnosis.
#ifndef BORE_CALIB_CHECK_MONITOR_H
#define BORE_CALIB_CHECK_MONITOR_H

#include "base/arena.h"
#include "calib/check/stream.h"
#include "calib/check/window.h"

// Two sensors that are compared. For poses, a is the gyro.
typedef struct bore_sensor_pair {
  struct bore_sensor_pair *next;
  bore_sample_kind kind;
  size_t a, b;
  bool is_joined;  // By the rig's mounts. If not, it gets no rows.
  bore_pose a_from_b;
  double offset_s;                                  // t_a = t_b + offset.
  double stated[BORE_PAIR_TERMS][BORE_PAIR_TERMS];  // The rig's own covariance.

  size_t poses_used;
  double tried_until_s;  // The end of the last block in which scans were compared.
  bore_sample_stream pictures[2];
  bore_pair_window window;
  bore_pair_change
      weighed;  // For the diagnosis: a factor of its covariance, and its mean in sigmas.
} bore_sensor_pair;

typedef struct {
  bore_sample_stream streams[BORE_SAMPLE_SCAN + 1];
  struct bore_gyro_history *gyro;
  struct bore_pose_history *poses;
  struct bore_scan_history *scans;
} bore_sensor_feed;

struct bore_monitor {
  bore_arena arena;
  bore_workspace *workspace;
  bore_rig rig;
  bore_sensor_feed feeds[BORE_MAX_CHECKED_SENSORS];
  bore_sensor_check checks[BORE_MAX_CHECKED_SENSORS];
  bore_finding found[BORE_SPANS][BORE_MAX_CHECKED_SENSORS][BORE_ASPECTS];  // Scratch.
  bore_sensor_pair *pairs;
  double now_s, block_end_s, first_alarm_s;
};

// Finds or makes the pair. NULL if out of memory.
bore_sensor_pair *bore_monitor_pair(bore_monitor *monitor, bore_sample_kind kind, size_t a,
                                    size_t b, const bore_row_model *model);

// Screens a sample of a sensor's own stream. `numbers` stand for its content.
bore_sample_verdict bore_monitor_screen(bore_monitor *monitor, const bore_check_sample *sample,
                                        const double *numbers, size_t count);

// Each turns a sample into rows. Running out of memory shows in the arena.
void bore_monitor_add_gyro(bore_monitor *monitor, const bore_check_sample *sample);
void bore_monitor_add_pose(bore_monitor *monitor, const bore_check_sample *sample);
void bore_monitor_add_scan(bore_monitor *monitor, const bore_check_sample *sample);
bore_status bore_monitor_add_matches(bore_monitor *monitor, const bore_check_sample *sample,
                                     bore_reason *reason);

// Updates the findings from the pairs' changes.
void bore_monitor_diagnose(bore_monitor *monitor);

#endif
