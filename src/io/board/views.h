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

#endif
