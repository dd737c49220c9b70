// The options of `track` that describe the plates and the camera's mount.
#ifndef CLI_TRACK_SETUP_H
#define CLI_TRACK_SETUP_H

#include <boresight/plates.h>

#include "command.h"

// Reads the likes of 135x55mm, or small=0.135x0.055,large=230x55mm. A size with no type is that
// of the table's only type.
bore_status cli_set_plate_sizes(cli_call *call, const char *sizes, const bore_track_table *table,
                                bore_track_options *options);

typedef struct {
  const char *mount;   // "forward", a file, or NULL.
  const char *gimbal;  // A frame of the rig, or NULL.
  bool has_own_file;   // The attitudes do, and so are a gimbal's if the rig has one.
  bool uses_parent;    // Without that name, the attitudes are those of what the camera is on.
} cli_mount_choice;

// Leaves the mount and the offset as they are where the attitudes are the camera's own.
bore_status cli_find_mount(cli_call *call, cli_mount_choice choice, const bore_rig *rig,
                           const bore_sensor *camera, bore_track_options *options,
                           double *time_offset_s);

#endif
