// Turns what was found in many images into the views of cameras, and a verdict.
#include <boresight/detect.h>
#include <stdlib.h>

#include "base/status.h"
#include "io/file.h"
#include "io/image/search.h"
#include "io/text/span.h"

static bool have_same_size(const bore_searched_image *image, const bore_view_camera *camera) {
  return image->width == camera->width && image->height == camera->height;
}

// A camera's size is that of most of its images with corners, by Boyer and Moore's vote.
static void choose_sizes(const bore_listing *listing, const bore_searched_image *images) {
  size_t lead = 0;
  for (size_t i = 0; i < listing->count; i++) {
    const bore_searched_image *image = &images[i];
    bore_view_camera *camera = &listing->cameras[image->camera];
    if (image->corners == 0) continue;
    if (lead == 0 || camera->width == 0) {
      *camera = (bore_view_camera){camera->name, image->width, image->height};
      lead = 0;
    }
    lead = have_same_size(image, camera) ? lead + 1 : lead - 1;
  }
}

static const char *note_on_size(const bore_searched_image *image, const bore_view_camera *camera,
                                bore_arena *arena) {
  bore_reason note = {{0}};
  bore_reason_append(
      &note, "it has %zux%zu pixels and its camera %zux%zu, so they do not share one calibration",
      image->width, image->height, camera->width, camera->height);
  return bore_span_copy(bore_span_of(note.text), arena);
}

static bore_searched_image account_of(const bore_listed_image *image) {
  const bore_finding *found = &image->found;
  return (bore_searched_image){image->path,    image->name,          image->camera,
                               image->instant, found->width,         found->height,
                               found->corners, found->is_unreadable, found->note};
}

static bool gather(const bore_search *all, bool keeps_other_sizes,
                   bore_detect_files_result *result) {
  const bore_listing *listing = &all->listing;
  bore_view *views = BORE_NEW(all->kept, bore_view, listing->count);
  bore_searched_image *images = BORE_NEW(all->kept, bore_searched_image, listing->count);
  if (!views || !images) return false;
  for (size_t i = 0; i < listing->count; i++) images[i] = account_of(&listing->images[i]);
  choose_sizes(listing, images);
  size_t count = 0;
  for (size_t i = 0; i < listing->count; i++) {
    bore_searched_image *image = &images[i];
    const bore_view_camera *camera = &listing->cameras[image->camera];
    const bore_finding *found = &listing->images[i].found;
    if (image->corners == 0) continue;
    if (!have_same_size(image, camera)) {
      image->note = note_on_size(image, camera, all->kept);
      if (!keeps_other_sizes) continue;
    }
    result->is_legacy |= found->is_legacy;
    views[count++] = (bore_view){image->camera, image->instant, image->corners,
                                 found->ids,    found->pixels,  image->name};
  }
  result->views = (bore_view_list){.views = views,
                                   .count = count,
                                   .cameras = listing->cameras,
                                   .camera_count = listing->camera_count,
                                   .instant_count = listing->instant_count,
                                   .storage = result->views.storage};
  result->views.storage->warning = listing->warning;
  result->images = images;
  result->image_count = listing->count;
  result->search_s = all->search_s;
  return !all->kept->exhausted;
}

// The image whose note speaks for most: of those that saw another board, or else the longest note.
static const bore_searched_image *most_telling(const bore_search *all,
                                               const bore_searched_image *images) {
  size_t best = 0, most = 0;
  for (size_t i = 0; i < all->listing.count && i < 1000; i++) {
    size_t merit = images[i].is_unreadable || images[i].corners > 0 ? 0 : strlen(images[i].note);
    for (size_t j = i; all->listing.images[i].found.is_other_board && j < all->listing.count; j++) {
      merit += sizeof(bore_reason) * (strcmp(images[i].note, images[j].note) == 0);
    }
    if (merit > most) best = i;
    if (merit > most) most = merit;
  }
  return &images[best];
}

// A part of one board can pass for a part of another, so views of another board count against those
// that were found, unless enough of these are whole.
static bore_status judge(const bore_search *all, bore_detect_files_result *result) {
  size_t other_boards = 0, whole_boards = 0;
  for (size_t i = 0; i < result->image_count; i++) {
    other_boards += all->listing.images[i].found.is_other_board;
    whole_boards += result->images[i].corners == bore_board_corner_count(all->board);
  }
  const bool is_outweighed =
      other_boards > 10 * whole_boards && 2 * other_boards > result->views.count;
  if (result->views.count > 0 && !is_outweighed) return BORE_OK;
  const bore_searched_image *image = most_telling(all, result->images);
  if (image->is_unreadable) return bore_fail(&result->reason, BORE_BAD_INPUT, "%s", image->note);
  return bore_fail(
      &result->reason, BORE_INCONSISTENT, "%s; %s: %s",
      result->views.count ? "these images show another board" : "the board was found in no image",
      image->path, image->note);
}

bore_status bore_detect_files(const char *const *paths, size_t count, const bore_board *board,
                              const bore_detect_files_options *options,
                              bore_detect_files_result *result) {
  const bore_detect_files_options chosen = options ? *options : (bore_detect_files_options){0};
  *result = (bore_detect_files_result){0};
  bore_work work;
  bore_status status = bore_detect_check_board(board, &result->reason);
  if (status == BORE_OK) status = bore_work_begin(&work, &chosen.compute, &result->reason);
  if (status != BORE_OK) return status;

  bore_storage *storage = result->views.storage = calloc(1, sizeof *storage);
  bore_search all = {paths, count, board, .kept = storage ? &storage->arena : NULL};
  status = storage ? bore_search_images(&work, &all, &result->reason) : BORE_NO_MEMORY;
  if (status == BORE_OK) {
    status = gather(&all, chosen.keeps_other_sizes, result) ? judge(&all, result) : BORE_NO_MEMORY;
  }
  status = bore_work_end(&work, status, &result->reason);
  if (status == BORE_NO_MEMORY) {
    bore_fail(&result->reason, status, "out of memory; use fewer threads");
  }
  if (status == BORE_OK || status == BORE_INCONSISTENT) return status;
  bore_storage_destroy(storage);
  *result = (bore_detect_files_result){.reason = result->reason};
  return status;
}
