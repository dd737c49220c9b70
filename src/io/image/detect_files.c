// Each thread reads an image, searches it and lets it go, so memory does not grow with their
// number.
#include <boresight/detect.h>
#include <stdlib.h>
#include <time.h>

#include "base/status.h"
#include "base/work.h"
#include "io/file.h"
#include "io/image/listing.h"
#include "io/recording/topic/readers.h"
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
  const uint32_t *ids;
  const bore_vec2 *pixels;
  bool is_legacy, is_other_board;
} finding;

typedef struct {
  const bore_board *board;
  bore_simd simd;
  bore_listing listing;
  finding *findings;
  searcher *searchers;
  bore_arena *kept;  // The result's.

  // While a topic is searched.
  bore_work *work;
  const bore_message *batch;
  size_t *image_of_message;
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
static void search_image(const job *all, searcher *own, size_t index, const bore_message *message) {
  bore_searched_image *image = &all->listing.images[index];
  bore_image_data data;
  bore_detect_result found;
  if ((message
           ? bore_decode_image(message, BORE_READ_FOR_GREY, &data, &found.reason)
           : bore_read_image(image->path, BORE_READ_FOR_GREY, &data, &found.reason)) != BORE_OK) {
    image->is_unreadable = true;
    image->note = copy_text(&own->arena, found.reason.text);
    return;
  }
  const bore_compute compute = {.workspace = own->workspace, .simd = all->simd};
  const double start_s = now_s();
  const bore_status status =
      bore_detect(&data.image, all->board, &compute, own->ids, own->pixels, &found);
  own->search_s += now_s() - start_s;
  own->arena.exhausted |= status != BORE_OK;  // All else was checked before.
  bore_storage_destroy(data.storage);

  image->width = data.image.width;
  image->height = data.image.height;
  image->corners = found.count;
  image->note = copy_text(&own->arena, found.miss.text);
  all->findings[index] =
      (finding){copy_to(&own->arena, own->ids, found.count, sizeof *own->ids),
                copy_to(&own->arena, own->pixels, found.count, sizeof *own->pixels),
                found.is_legacy, found.is_other_board};
}

static void search_file(void *context, bore_chunk chunk) {
  const job *all = context;
  if (all->listing.is_topic[all->listing.images[chunk.index].camera]) return;
  search_image(all, &all->searchers[chunk.thread], chunk.index, NULL);
}

static void search_message(void *context, bore_chunk chunk) {
  const job *all = context;
  const bore_message *message = &all->batch[chunk.index];
  const size_t index =
      message->index < all->listing.count ? all->image_of_message[message->index] : SIZE_MAX;
  if (index != SIZE_MAX) search_image(all, &all->searchers[chunk.thread], index, message);
}

static bore_status search_batch(void *context, const bore_message *messages, size_t count) {
  job *all = context;
  all->batch = messages;
  return bore_work_loop(all->work, count, 1, search_message, all) ? BORE_OK : BORE_CANCELLED;
}

// The images are listed by stamp, but come in the order of their recording.
static bore_status search_topic(job *all, size_t camera, bore_reason *reason) {
  const bore_listing *listing = &all->listing;
  all->image_of_message = BORE_NEW(all->work->arena, size_t, listing->count);
  if (!all->image_of_message) return BORE_NO_MEMORY;
  for (size_t i = 0; i < listing->count; i++) all->image_of_message[i] = SIZE_MAX;
  for (size_t i = 0; i < listing->count; i++) {
    if (listing->images[i].camera != camera) continue;
    all->image_of_message[strtoull(strrchr(listing->images[i].path, '@') + 1, NULL, 10)] = i;
  }
  return bore_visit_topic(listing->cameras[camera].name, BORE_MESSAGE_IMAGE, search_batch, all,
                          reason);
}

static bool have_same_size(const bore_searched_image *image, const bore_view_camera *camera) {
  return image->width == camera->width && image->height == camera->height;
}

// A camera's size is that of most of its images with corners, by Boyer and Moore's vote.
static void choose_sizes(const bore_listing *listing) {
  size_t lead = 0;
  for (size_t i = 0; i < listing->count; i++) {
    const bore_searched_image *image = &listing->images[i];
    bore_view_camera *camera = &listing->cameras[image->camera];
    if (image->corners == 0) continue;
    if (lead == 0 || camera->width == 0) {
      *camera = (bore_view_camera){camera->name, image->width, image->height};
      lead = 0;
    }
    lead = have_same_size(image, camera) ? lead + 1 : lead - 1;
  }
}

static void gather(const job *all, bool keeps_other_sizes, bore_detect_files_result *result) {
  const bore_listing *listing = &all->listing;
  bore_view *views = BORE_NEW(all->kept, bore_view, listing->count);
  size_t count = 0;
  choose_sizes(listing);
  for (size_t i = 0; views && i < listing->count; i++) {
    bore_searched_image *image = &listing->images[i];
    const bore_view_camera *camera = &listing->cameras[image->camera];
    const finding *found = &all->findings[i];
    const bool is_odd = image->corners > 0 && !have_same_size(image, camera);
    bore_reason odd;
    if (is_odd) {
      bore_fail(
          &odd, BORE_OK,
          "it has %zux%zu pixels and its camera %zux%zu, so they do not share one calibration",
          image->width, image->height, camera->width, camera->height);
    }
    image->note = copy_text(all->kept, is_odd ? odd.text : image->note);
    if (image->corners == 0 || (is_odd && !keeps_other_sizes)) continue;
    result->is_legacy |= found->is_legacy;
    views[count++] =
        (bore_view){image->camera,
                    image->instant,
                    image->corners,
                    copy_to(all->kept, found->ids, image->corners, sizeof *found->ids),
                    copy_to(all->kept, found->pixels, image->corners, sizeof *found->pixels),
                    image->name};
  }
  result->views = (bore_view_list){views,
                                   count,
                                   listing->cameras,
                                   listing->camera_count,
                                   listing->instant_count,
                                   result->views.storage};
  result->images = listing->images;
  result->image_count = listing->count;
}

// The image whose note speaks for most: of those that saw another board, or else the longest note.
static const bore_searched_image *most_telling(const job *all) {
  const bore_searched_image *images = all->listing.images;
  size_t best = 0, most = 0;
  for (size_t i = 0; i < all->listing.count && i < 1000; i++) {
    size_t merit = images[i].is_unreadable || images[i].corners > 0 ? 0 : strlen(images[i].note);
    for (size_t j = i; all->findings[i].is_other_board && j < all->listing.count; j++) {
      merit += sizeof(bore_reason) * (strcmp(images[i].note, images[j].note) == 0);
    }
    if (merit > most) best = i;
    if (merit > most) most = merit;
  }
  return &images[best];
}

// A part of one board can pass for a part of another, so whole views of the other one count more.
static bore_status judge(const job *all, bore_detect_files_result *result) {
  size_t other_boards = 0, whole_boards = 0;
  for (size_t i = 0; i < result->image_count; i++) {
    other_boards += all->findings[i].is_other_board;
    whole_boards += result->images[i].corners == bore_board_corner_count(all->board);
  }
  if (result->views.count > 0 && (whole_boards > 0 || 2 * other_boards <= result->views.count))
    return BORE_OK;
  const bore_searched_image *image = most_telling(all);
  if (image->is_unreadable) return bore_fail(&result->reason, BORE_BAD_INPUT, "%s", image->note);
  return bore_fail(
      &result->reason, BORE_INCONSISTENT, "%s; %s: %s",
      result->views.count ? "these images show another board" : "the board was found in no image",
      image->path, image->note);
}

static bool create_searchers(bore_work *work, job *all) {
  const size_t threads = bore_pool_threads(work->pool),
               corners = bore_board_corner_count(all->board);
  all->findings = BORE_NEW_ZEROS(work->arena, finding, all->listing.count);
  all->searchers = BORE_NEW_ZEROS(work->arena, searcher, threads);
  for (size_t i = 0; all->searchers && i < threads; i++) {
    all->searchers[i] = (searcher){.workspace = bore_workspace_create(),
                                   .ids = BORE_NEW(work->arena, uint32_t, corners),
                                   .pixels = BORE_NEW(work->arena, bore_vec2, corners)};
  }
  return bore_work_continues(work);
}

static bore_status search_all(bore_work *work, job *all, bool keeps_other_sizes,
                              bore_detect_files_result *result) {
  const size_t threads = bore_pool_threads(work->pool);
  bool is_done =
      create_searchers(work, all) && bore_work_loop(work, all->listing.count, 1, search_file, all);
  bore_status status = BORE_OK;
  for (size_t i = 0; is_done && i < all->listing.camera_count; i++) {
    if (all->listing.is_topic[i]) status = search_topic(all, i, &result->reason);
    is_done = status == BORE_OK;
  }
  for (size_t i = 0; is_done && i < threads; i++) is_done = !all->searchers[i].arena.exhausted;
  if (is_done) gather(all, keeps_other_sizes, result);
  for (size_t i = 0; all->searchers && i < threads; i++) {
    if (all->searchers[i].search_s > result->search_s)
      result->search_s = all->searchers[i].search_s;
    bore_workspace_destroy(all->searchers[i].workspace);
    bore_arena_free(&all->searchers[i].arena);
  }
  if (status != BORE_OK) return status;
  result->views.storage->warning = all->listing.warning;
  return is_done && !all->kept->exhausted ? judge(all, result) : BORE_NO_MEMORY;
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
  job all = {
      .board = board, .simd = work.simd, .work = &work, .kept = storage ? &storage->arena : NULL};
  status = storage ? bore_list_images(paths, count, all.kept, &all.listing, &result->reason)
                   : BORE_NO_MEMORY;
  if (status == BORE_OK) status = search_all(&work, &all, chosen.keeps_other_sizes, result);
  status = bore_work_end(&work, status, &result->reason);
  if (status == BORE_NO_MEMORY)
    bore_fail(&result->reason, status, "out of memory; use fewer threads");
  if (status == BORE_OK || status == BORE_INCONSISTENT) return status;
  bore_storage_destroy(storage);
  *result = (bore_detect_files_result){.reason = result->reason};
  return status;
}
