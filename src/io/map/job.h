// The steps of bore_map_files().
#ifndef BORE_IO_MAP_JOB_H
#define BORE_IO_MAP_JOB_H

#include <boresight/map_files.h>

#include "io/file.h"
#include "map/timing.h"

// A file, or a topic with all its messages.
typedef struct {
  const char *path;
  bool is_image, is_topic;
  size_t frame_count;
  const bore_sensor *sensor;  // Or NULL.
  const char *group;          // Frames of one group come from one sensor, in order.
  bool has_stamp;             // A file's name gives one.
  int64_t stamp_ns;
  size_t first_index, group_count;  // Its place among the group's frames, and their number.
} bore_map_source;

typedef struct {
  bore_map *map;
  const bore_map_files_options *options;
  bore_map_files_result *result;
  bore_arena *arena;
  bore_map_source *sources;
  size_t source_count;
  bore_timed_frame *timed;  // One for each stride of frames. It is empty if none had a stamp.
  size_t timed_count, timed_stride;
} bore_map_job;

// Lists the sources, and finds their sensors.
bore_status bore_list_map_sources(bore_map_job *job, const char *const *paths, size_t count);

// What a source's frames share.
typedef struct {
  bore_pose body_from_sensor;
  int64_t offset_ns;  // t_body = t_sensor + offset.
  bore_camera camera;
  double baseline_m, noise;
} bore_map_setup;

bore_status bore_set_up_source(const bore_map_job *job, const bore_map_source *source,
                               bore_map_setup *setup);

#endif
