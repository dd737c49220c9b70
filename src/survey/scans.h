// A LiDAR's scans, one at a time, with a time for each point.
#ifndef BORE_SURVEY_SCANS_H
#define BORE_SURVEY_SCANS_H

#include "survey/survey.h"

typedef struct {
  bore_vec3 *points_m;    // The visitor may change them.
  const double *times_s;  // After the stamp.
  size_t count;
  int64_t stamp_ns;  // Midway through the sweep. It rises from scan to scan.
  bool has_times;    // Otherwise every point has the scan's stamp.
} bore_scan;

static inline bore_points bore_points_of_scan(const bore_scan *scan) {
  return bore_points_from_doubles(&scan->points_m->x, scan->count);
}

typedef bore_status bore_scan_visitor(void *user, bore_scan *scan, bore_reason *reason);

// Gives the visitor about `most_points` of each scan, drawn at random. False if it or the reading
// failed.
bool bore_visit_scans(bore_survey *job, bore_recorded_sensor *lidar, size_t most_points,
                      bore_scan_visitor *visit, void *user);

// The LiDAR's own poses, from registering its scans.
typedef struct {
  bore_trajectory poses;
  size_t scans;
  bool has_times, moves;
} bore_odometry;

// `rough`, which may be empty, is an earlier path of the LiDAR, along which scans are de-skewed.
bool bore_trace_lidar(bore_survey *job, bore_recorded_sensor *lidar, const bore_trajectory *rough,
                      bore_odometry *odometry);

// For a LiDAR that stood still: its mount from a board that moved, or from another LiDAR's scan.
void bore_place_still_lidar(bore_survey *job, bore_recorded_sensor *lidar);

#endif
