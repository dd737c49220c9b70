// The inside of a timeline. A position counts every entry that it ever held, so it outlasts the
// oldest giving way.
#ifndef BORE_FUSE_TIMELINE_H
#define BORE_FUSE_TIMELINE_H

#include "fuse/kinds.h"

enum { BORE_ECHOES = 256 };

typedef struct {
  bore_observation seen;
  size_t stream;
  bool is_unchanged;  // It has the value of the one before.
} bore_entry;

// The last observation of a landmark, as hashes.
typedef struct {
  uint64_t landmark, value;
} bore_echo;

typedef struct {
  bore_stream_health health;
  bore_placement placement;
  bool is_mounted;
  double offset_s;
  size_t frames;
  int64_t newest_ns;
  double interval_s;
  bore_echo echoes[BORE_ECHOES];
} bore_stream;

struct bore_timeline {
  const bore_rig *rig;
  char imu[BORE_NAME_BYTES];
  double horizon_s;
  bore_stream streams[BORE_MAX_STREAMS];
  size_t stream_count;

  int64_t now_ns, floor_ns;  // The newest stamp, and the oldest that its user can still take.
  int64_t stray_ns;
  size_t ahead, behind;  // Stamps in a row that lay beyond the horizon.
  size_t resets;         // How often it was emptied, as time had gone back.

  size_t first, end, capacity;
  bore_entry entries[];
};

static inline const bore_entry *bore_timeline_entry(const bore_timeline *timeline,
                                                    size_t position) {
  return &timeline->entries[position & (timeline->capacity - 1)];
}

// The name of the sensor whose clock counts.
const char *bore_timeline_imu(const bore_timeline_options *options);

// Adds a stream that is new.
bore_status bore_timeline_stream(bore_timeline *timeline, const bore_observation *observation,
                                 size_t *stream, bore_reason *reason);

// Returns its position, or SIZE_MAX if it was only counted.
size_t bore_timeline_insert(bore_timeline *timeline, size_t stream,
                            const bore_observation *observation);

#endif
