// The images that files and folders stand for, by camera and instant.
#ifndef BORE_IO_IMAGE_LISTING_H
#define BORE_IO_IMAGE_LISTING_H

#include <boresight/pictures.h>

#include "base/arena.h"

typedef struct {
  bore_searched_image *images;  // By camera and instant. Their paths and names are set too.
  size_t count;
  bore_view_camera *cameras;
  size_t camera_count, instant_count;
  bool *is_topic;  // For each camera. Then its name is a path, and its images' paths end in @index.
  bore_reason warning;
} bore_listing;

// As bore_detect_files() describes it.
bore_status bore_list_images(const char *const *paths, size_t count, bore_arena *arena,
                             bore_listing *listing, bore_reason *reason);

#endif
