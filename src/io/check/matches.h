// A table of matches between a rig's cameras.
#ifndef BORE_IO_CHECK_MATCHES_H
#define BORE_IO_CHECK_MATCHES_H

#include <boresight/check.h>
#include <boresight/io.h>

typedef struct {
  const bore_check_sample *frames;  // One for each stamp and pair of cameras, in the file's order.
  size_t count;
  bore_storage *storage;
} bore_match_frames;

bore_status bore_read_match_frames(const char *path, const bore_rig *rig, bore_match_frames *frames,
                                   bore_reason *reason);

#endif
