// The results of `pose` and `track` as ROS 2 MCAP, to view.
#ifndef BORE_IO_RECORDING_ESTIMATES_H
#define BORE_IO_RECORDING_ESTIMATES_H

#include <boresight/plates.h>

// Each tag on /tag_ID/pose, with its covariance, and on /tf below "camera". Rows with no stamps
// are put a second apart.
bore_status bore_record_tag_poses(const char *path, const bore_corner_list *corners,
                                  const bore_tag_pose *poses, bore_reason *reason);

// Each plate on /plate_ID/pose and on /tf below "world", and its vehicle on /vehicle_ID/odom.
bore_status bore_record_track(const char *path, const bore_track_table *table,
                              const char *const *ids, const bore_track_row *rows,
                              bore_reason *reason);

#endif
