// Which files make up a recording, and which paths name one.
#ifndef BORE_IO_RECORDING_FILES_H
#define BORE_IO_RECORDING_FILES_H

#include "io/recording/recording.h"

// Adds at least one part for the recording's path, or refuses.
bore_status bore_find_parts(bore_recording *recording);

// For RECORDING:/topic, the length of RECORDING. For any other path, its whole length.
size_t bore_recording_path_length(const char *path);

// Whether a file is the recording that `path` names, or one of that recording's files.
bool bore_recording_includes(const char *path, const char *file);

#endif
