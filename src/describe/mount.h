// What the summary and the report of a mount both say.
#ifndef BORE_DESCRIBE_MOUNT_H
#define BORE_DESCRIBE_MOUNT_H

#include <boresight/mount.h>

#include "describe/summary.h"

// The motion that would improve the result most, as an instruction.
bore_phrase bore_phrase_motion_to_add(const bore_mount_result *result);

#endif
