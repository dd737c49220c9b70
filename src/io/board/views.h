// Counting the cameras and instants of views by their names.
#ifndef BORE_IO_BOARD_VIEWS_H
#define BORE_IO_BOARD_VIEWS_H

#include <boresight/pictures.h>

#include "base/arena.h"

// What a table may call its column of images.
#define BORE_IMAGE_NAMES "image view frame filename file name"

// As strcmp(), but runs of digits compare as numbers, so that "7" is "007" and comes before "10".
int bore_compare_naturally(const char *a, const char *b);

// Each name's place among the different names, in that order. NULL if out of memory.
size_t *bore_rank_names(const char *const *names, size_t count, bore_arena *arena,
                        size_t *rank_count);

// Cameras on one trigger may be stamped a little apart. Their images then share an instant, but
// keep their names, which are taken as their stamps later. Names that are no stamps stay apart.
typedef struct {
  int64_t stamp_ns;
  uint64_t cameras;  // A bit for each.
  size_t joined;     // The instant that it becomes.
} bore_instant;

// Notes an image in an instant that began as zeros. Its name is a stamp if it comes from a topic,
// or has the size of Unix time in nanoseconds.
void bore_instant_add(bore_instant *instant, size_t camera, const char *name, bool is_of_topic);

// Sets each `joined`, and returns how many instants remain.
size_t bore_join_near_instants(bore_instant *instants, size_t count);

#endif
