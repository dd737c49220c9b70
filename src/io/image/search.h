// Looks for a board in each image of a listing. Each thread reads an image, searches it and lets it
// go, so memory does not grow with their number.
#ifndef BORE_IO_IMAGE_SEARCH_H
#define BORE_IO_IMAGE_SEARCH_H

#include "base/work.h"
#include "io/image/listing.h"

// The rest of what came of an image is in the listing.
typedef struct {
  const uint32_t *ids;
  const bore_vec2 *pixels;
  bool is_legacy, is_other_board, needs_layout;
} bore_finding;

typedef struct {
  const bore_board *board;
  bore_listing listing;
  bore_arena *kept;  // Gets the corners and the notes.

  bore_finding *findings;  // One for each image, until the work ends.
  double search_s;
} bore_search;

bore_status bore_search_images(bore_work *work, bore_search *search, bore_reason *reason);

#endif
