// The images that files and folders stand for, by camera and instant.
#ifndef BORE_IO_IMAGE_LISTING_H
#define BORE_IO_IMAGE_LISTING_H

#include <boresight/pictures.h>
#include <boresight/recording.h>

#include "base/arena.h"

// What a search made of an image, as in bore_searched_image.
typedef struct {
  size_t width, height, corners;
  const uint32_t *ids;
  const bore_vec2 *pixels;
  const char *note;
  bool is_unreadable, is_legacy, is_other_board, needs_layout;
} bore_finding;

typedef struct {
  const char *path, *name;
  size_t camera, instant;
  bore_finding found;  // Left to the caller.
} bore_listed_image;

typedef struct {
  bore_listed_image *images;  // By camera and instant.
  size_t count;
  bore_view_camera *cameras;
  size_t camera_count, instant_count;
  bool *is_topic;  // For each camera. Then its name is a path, and its images' paths end in @index.
  bore_reason warning;
} bore_listing;

// Listing a topic reads all of it. This is shown the messages with their images meanwhile, which
// spares a second reading.
typedef struct {
  bore_status (*visit)(void *user, const bore_message *messages, bore_listed_image *images,
                       size_t count);
  void *user;
} bore_topic_onlooker;

// As bore_detect_files() describes it. The onlooker may be NULL.
bore_status bore_list_images(const char *const *paths, size_t count,
                             const bore_topic_onlooker *onlooker, bore_arena *arena,
                             bore_listing *listing, bore_reason *reason);

#endif
