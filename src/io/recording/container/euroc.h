// Finding the sensors of a EuRoC folder, each of which is a part.
#ifndef BORE_IO_RECORDING_CONTAINER_EUROC_H
#define BORE_IO_RECORDING_CONTAINER_EUROC_H

#include "io/folder.h"

// The paths of the folders with a data.csv that lie in this folder, or in its mav0.
bore_status bore_find_euroc_sensors(const char *folder, bore_arena *arena, bore_name_list *sensors,
                                    bore_reason *reason);

#endif
