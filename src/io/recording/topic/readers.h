// What the library's readers call for a path of which bore_is_recording() holds.
#ifndef BORE_IO_RECORDING_TOPIC_READERS_H
#define BORE_IO_RECORDING_TOPIC_READERS_H

#include <boresight/recording.h>
#include "io/motion/tables.h"

bore_status bore_read_topic_image(const char *path, bore_image_reading reading,
                                  bore_image_data *data, bore_reason *reason);

bore_status bore_read_topic_cloud(const char *path, bore_cloud_data *data, bore_reason *reason);

bore_status bore_read_topic_motion(const char *path, bore_pose_convention named,
                                   bore_motion_wanted wanted, bore_motion_data *data,
                                   bore_reason *reason);

// Each message's stamp and log time.
bore_status bore_read_topic_stamps(const char *path, bore_stamp_pair_list *list,
                                   bore_reason *reason);

typedef bore_status bore_batch_visitor(void *user, const bore_message *messages, size_t count);

// Gives a whole topic of images to the visitor, some tens of megabytes at a time, until that fails.
// `warning` may be NULL.
bore_status bore_visit_images(const char *path, bore_batch_visitor *visit, void *user,
                              bore_reason *warning, bore_reason *reason);

// The lens that the path names, or else all of them, and the mounts of /tf_static.
bore_status bore_read_topic_rig(const char *path, bore_rig *rig, bore_rig_source *about,
                                bore_reason *reason);

#endif
