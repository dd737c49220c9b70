#include "io/image/search.h"

#include <boresight/detect.h>
#include <stdlib.h>
#include <time.h>

#include "io/recording/topic/readers.h"
#include "io/recording/topic/source.h"
#include "io/text/span.h"

// What one thread keeps.
typedef struct {
  bore_workspace *workspace;
  bore_arena arena;
  uint32_t *ids;  // With room for the whole board.
  bore_vec2 *pixels;
  double search_s;
} searcher;

typedef struct {
  bore_work *work;
  bore_search *search;
  searcher *searchers;
  const bore_board *board;
  bool is_second_pass;

  // While a topic is searched.
  const bore_message *batch;
  bore_listed_image *batch_images;  // In the first pass.
  size_t *image_of_message;         // In the second.
} job;

static double now_s(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void *copy_to(bore_arena *arena, const void *values, size_t count, size_t size) {
  void *copy = bore_arena_take(arena, count, size);
  return copy ? memcpy(copy, values, count * size) : NULL;
}

static const char *copy_text(bore_arena *arena, const char *text) {
  return bore_span_copy(bore_span_of(text), arena);
}

// A NULL message stands for the image's file.
static void search_image(const job *all, searcher *own, bore_listed_image *image,
                         const bore_message *message) {
  if (all->is_second_pass && !image->found.needs_layout) return;
  bore_image_data data;
  bore_detect_result found;
  bore_status status = message
                           ? bore_decode_image(message, BORE_READ_FOR_GREY, &data, &found.reason)
                           : bore_read_image(image->path, BORE_READ_FOR_GREY, &data, &found.reason);
  own->arena.exhausted |= status == BORE_NO_MEMORY;
  if (status != BORE_OK) {
    image->found =
        (bore_finding){.is_unreadable = true, .note = copy_text(&own->arena, found.reason.text)};
    return;
  }
  const bore_compute compute = {.workspace = own->workspace, .simd = all->work->simd};
  const double start_s = now_s();
  status = bore_detect(&data.image, all->board, &compute, own->ids, own->pixels, &found);
  own->search_s += now_s() - start_s;
  own->arena.exhausted |= status != BORE_OK;  // All else was checked before.
  bore_storage_destroy(data.storage);

  image->found =
      (bore_finding){.width = data.image.width,
                     .height = data.image.height,
                     .corners = found.count,
                     .ids = copy_to(&own->arena, own->ids, found.count, sizeof *own->ids),
                     .pixels = copy_to(&own->arena, own->pixels, found.count, sizeof *own->pixels),
                     .note = copy_text(&own->arena, found.miss.text),
                     .is_legacy = found.is_legacy,
                     .is_other_board = found.is_other_board,
                     .needs_layout = found.needs_layout};
}

static void search_file(void *context, bore_chunk chunk) {
  const job *all = context;
  bore_listed_image *image = &all->search->listing.images[chunk.index];
  if (all->search->listing.is_topic[image->camera]) return;
  search_image(all, &all->searchers[chunk.thread], image, NULL);
}

static bore_status search_files(job *all) {
  return bore_work_loop(all->work, all->search->listing.count, 1, search_file, all)
             ? BORE_OK
             : BORE_CANCELLED;
}

// NULL if the recording has changed since it was listed.
static bore_listed_image *image_in_batch(const job *all, size_t place) {
  if (!all->is_second_pass) return all->batch_images + place;
  const bore_listing *listing = &all->search->listing;
  const size_t message = all->batch[place].index;
  const size_t index = message < listing->count ? all->image_of_message[message] : SIZE_MAX;
  return index == SIZE_MAX ? NULL : listing->images + index;
}

static void search_message(void *context, bore_chunk chunk) {
  const job *all = context;
  bore_listed_image *image = image_in_batch(all, chunk.index);
  if (image) search_image(all, &all->searchers[chunk.thread], image, all->batch + chunk.index);
}

static bore_status search_batch(void *context, const bore_message *messages, size_t count) {
  job *all = context;
  all->batch = messages;
  return bore_work_loop(all->work, count, 1, search_message, all) ? BORE_OK : BORE_CANCELLED;
}

static bore_status search_while_listing(void *context, const bore_message *messages,
                                        bore_listed_image *images, size_t count) {
  job *all = context;
  all->batch_images = images;
  return search_batch(all, messages, count);
}

// The images are listed by stamp, but come in the order of their recording.
static bore_status search_topic_again(job *all, size_t camera, bore_reason *reason) {
  const bore_listing *listing = &all->search->listing;
  all->image_of_message = BORE_NEW(all->work->arena, size_t, listing->count);
  if (!all->image_of_message) return BORE_NO_MEMORY;
  for (size_t i = 0; i < listing->count; i++) all->image_of_message[i] = SIZE_MAX;
  for (size_t i = 0; i < listing->count; i++) {
    if (listing->images[i].camera != camera) continue;
    all->image_of_message[bore_picked_index(listing->images[i].path)] = i;
  }
  return bore_visit_images(listing->cameras[camera].name, search_batch, all, NULL, reason);
}

// Images that show too little of a ChArUco board to tell its layout learn it from the others.
static bore_status share_layout(job all, bore_reason *reason) {
  const bore_listing *listing = &all.search->listing;
  size_t counts[2] = {0, 0}, unsure = 0;
  for (size_t i = 0; i < listing->count; i++) {
    const bore_finding *found = &listing->images[i].found;
    counts[found->is_legacy] += found->corners > 0;
    unsure += found->needs_layout;
  }
  if (unsure == 0 || (counts[0] > 0) == (counts[1] > 0)) return BORE_OK;
  bore_board sure = *all.board;
  sure.is_legacy = counts[1] > 0;
  sure.is_layout_sure = true;
  all.board = &sure;
  all.is_second_pass = true;
  bore_status status = search_files(&all);
  for (size_t i = 0; status == BORE_OK && i < listing->camera_count; i++) {
    if (listing->is_topic[i]) status = search_topic_again(&all, i, reason);
  }
  return status;
}

// Moves what the threads found into memory that outlives them.
static bore_status keep(const job *all) {
  bore_search *search = all->search;
  for (size_t i = 0; i < bore_pool_threads(all->work->pool); i++) {
    if (all->searchers[i].arena.exhausted) return BORE_NO_MEMORY;
    if (all->searchers[i].search_s > search->search_s)
      search->search_s = all->searchers[i].search_s;
  }
  for (size_t i = 0; i < search->listing.count; i++) {
    bore_finding *found = &search->listing.images[i].found;
    found->note = copy_text(search->kept, found->note);
    if (found->corners == 0) continue;
    found->ids = copy_to(search->kept, found->ids, found->corners, sizeof *found->ids);
    found->pixels = copy_to(search->kept, found->pixels, found->corners, sizeof *found->pixels);
  }
  return search->kept->exhausted ? BORE_NO_MEMORY : BORE_OK;
}

bore_status bore_search_images(bore_work *work, bore_search *search, bore_reason *reason) {
  const size_t threads = bore_pool_threads(work->pool);
  const size_t corners = bore_board_corner_count(search->board);
  job all = {.work = work,
             .search = search,
             .searchers = BORE_NEW(work->arena, searcher, threads),
             .board = search->board};
  if (!all.searchers) return BORE_NO_MEMORY;
  for (size_t i = 0; i < threads; i++) {
    all.searchers[i] = (searcher){.workspace = bore_workspace_create(),
                                  .ids = BORE_NEW(work->arena, uint32_t, corners),
                                  .pixels = BORE_NEW(work->arena, bore_vec2, corners)};
  }
  const bore_topic_onlooker onlooker = {search_while_listing, &all};
  bore_status status = work->arena->exhausted
                           ? BORE_NO_MEMORY
                           : bore_list_images(search->paths, search->path_count, &onlooker,
                                              search->kept, &search->listing, reason);
  if (status == BORE_OK) status = search_files(&all);
  if (status == BORE_OK) status = share_layout(all, reason);
  if (status == BORE_OK) status = keep(&all);
  for (size_t i = 0; i < threads; i++) {
    bore_workspace_destroy(all.searchers[i].workspace);
    bore_arena_free(&all.searchers[i].arena);
  }
  return status;
}
