// Lists images, and looks for a board in each. Each thread reads an image, searches it and lets it
// go, so memory does not grow with their number.
#ifndef BORE_IO_IMAGE_SEARCH_H
#define BORE_IO_IMAGE_SEARCH_H

#include "base/work.h"
#include "io/image/listing.h"

typedef struct {
  const char *const *paths;
  size_t path_count;
  const bore_board *board;
  bore_arena *kept;  // Gets the listing, with its corners and notes.

  bore_listing listing;
  double search_s;
} bore_search;

bore_status bore_search_images(bore_work *work, bore_search *search, bore_reason *reason);

#endif
