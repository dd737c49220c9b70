#include "io/image/listing.h"

#include <dirent.h>
#include <limits.h>
#include <stdlib.h>

#include "base/sizes.h"
#include "base/status.h"
#include "io/board/views.h"
#include "io/file.h"
#include "io/folder.h"
#include "io/recording/files.h"
#include "io/recording/topic/readers.h"
#include "io/recording/topic/source.h"
#include "io/text/span.h"

typedef struct {
  bore_listing *listing;
  size_t capacity;
  bore_arena *arena;
  const bore_topic_onlooker *onlooker;
  bore_reason *reason;
} builder;

static const char *file_name_of(const char *path) {
  const char *slash = strrchr(path, '/');
  return slash ? slash + 1 : path;
}

// Does nothing once memory has run out.
static void add_image(builder *to, const char *path, size_t camera) {
  bore_listing *listing = to->listing;
  if (listing->count == to->capacity) {
    bore_listed_image *more = BORE_NEW(to->arena, bore_listed_image, 2 * to->capacity + 64);
    if (!more) return;
    if (listing->count > 0) memcpy(more, listing->images, listing->count * sizeof *more);
    listing->images = more;
    to->capacity = 2 * to->capacity + 64;
  }
  const char *copy = bore_span_copy(bore_span_of(path), to->arena);
  if (!copy) return;
  const char *file = file_name_of(copy), *dot = strrchr(file, '.');
  const bore_span stem = dot && dot > file ? (bore_span){file, dot} : bore_span_of(file);
  listing->images[listing->count++] =
      (bore_listed_image){.path = copy, .name = bore_span_copy(stem, to->arena), .camera = camera};
}

// Formats that cannot be read count too, so that they are named and not passed over in silence.
static bool looks_like_image(const char *name) {
  static const char *const others[] = {".tif", ".tiff", ".webp", ".heic", ".gif"};
  bool is_image = bore_is_image_path(name);
  for (size_t i = 0; i < BORE_COUNT_OF(others); i++)
    is_image |= bore_path_ends_with(name, others[i]);
  return is_image && name[0] != '.';
}

static bore_status add_images_in(builder *to, const char *path, size_t camera) {
  DIR *folder = opendir(path);
  if (!folder) return bore_system_failure(to->reason, "read", path);
  const char *joint = bore_path_ends_with(path, "/") ? "" : "/";
  for (const struct dirent *entry; (entry = readdir(folder));) {
    char joined[PATH_MAX + NAME_MAX + 2];
    snprintf(joined, sizeof joined, "%s%s%s", path, joint, entry->d_name);
    if (looks_like_image(entry->d_name)) add_image(to, joined, camera);
  }
  closedir(folder);
  return BORE_OK;
}

// EuRoC and KITTI keep a camera's images in data/.
static bore_status add_folder(builder *to, const char *path) {
  const size_t camera = to->listing->camera_count++, before = to->listing->count;
  to->listing->cameras[camera].name = bore_span_copy(bore_span_of(path), to->arena);
  const char *inner = bore_join_path(to->arena, path, "data");
  bore_status status = add_images_in(to, path, camera);
  if (status == BORE_OK && to->listing->count == before && inner && bore_is_folder(inner)) {
    status = add_images_in(to, inner, camera);
  }
  if (status != BORE_OK || to->listing->count > before || to->arena->exhausted) return status;
  return bore_fail(
      to->reason, BORE_BAD_INPUT,
      "%s holds no PNG, JPEG, PGM, PPM or BMP images; give the folder of each camera's images",
      path);
}

static void add_file(builder *to, const char *path) {
  bore_listing *listing = to->listing;
  const char *file = file_name_of(path);
  const bore_span folder =
      file > path + 1 ? (bore_span){path, file - 1} : bore_span_of(file > path ? "/" : ".");
  const char *name = bore_span_copy(folder, to->arena);
  if (!name) return;
  size_t camera = 0;
  while (camera < listing->camera_count &&
         (listing->is_topic[camera] || strcmp(listing->cameras[camera].name, name) != 0))
    camera++;
  if (camera == listing->camera_count) listing->cameras[listing->camera_count++].name = name;
  add_image(to, path, camera);
}

// They belong to the last camera, and are named by their stamps.
static bore_status add_messages(void *user, const bore_message *messages, size_t count) {
  builder *to = user;
  bore_listing *listing = to->listing;
  const size_t camera = listing->camera_count - 1, first = listing->count;
  const char *path = listing->cameras[camera].name;
  const char *colon = path[bore_recording_path_length(path)] ? "" : ":";
  for (size_t i = 0; i < count; i++) {
    bore_header header;
    const bore_status status = bore_decode_header(messages + i, &header, to->reason);
    if (status != BORE_OK) return status;
    char text[PATH_MAX];
    snprintf(text, sizeof text, "%s%s@%zu", path, colon, messages[i].index);
    add_image(to, text, camera);
    snprintf(text, sizeof text, "%lld",
             (long long)(header.stamp_ns ? header.stamp_ns : messages[i].log_ns));
    const char *name = bore_span_copy(bore_span_of(text), to->arena);
    if (to->arena->exhausted) return BORE_NO_MEMORY;
    listing->images[first + i].name = name;
  }
  if (!to->onlooker) return BORE_OK;
  return to->onlooker->visit(to->onlooker->user, messages, listing->images + first, count);
}

static bore_status add_topic(builder *to, const char *path) {
  bore_listing *listing = to->listing;
  const size_t camera = listing->camera_count++;
  listing->cameras[camera].name = bore_span_copy(bore_span_of(path), to->arena);
  listing->is_topic[camera] = true;
  if (to->arena->exhausted) return BORE_NO_MEMORY;
  bore_reason warning = {""};
  const bore_status status = bore_visit_images(path, add_messages, to, &warning, to->reason);
  if (!strstr(listing->warning.text, warning.text))
    bore_add_warning(&listing->warning, "%s", warning.text);
  return status;
}

static bore_status add_path(builder *to, const char *path) {
  if (bore_is_whole_topic(path)) return add_topic(to, path);
  if (bore_is_folder(path)) return add_folder(to, path);
  if (!bore_is_recording(path) && !bore_path_exists(path)) {
    return bore_system_failure(to->reason, "read", path);
  }
  add_file(to, path);
  return BORE_OK;
}

static int compare_images(const void *a, const void *b) {
  const bore_listed_image *first = a, *second = b;
  if (first->camera != second->camera) return first->camera < second->camera ? -1 : 1;
  if (first->instant != second->instant) return first->instant < second->instant ? -1 : 1;
  return strcmp(first->path, second->path);
}

static bool number_instants(bore_listing *listing, bore_arena *arena) {
  const char **names = BORE_NEW(arena, const char *, listing->count);
  if (!names) return false;
  for (size_t i = 0; i < listing->count; i++) names[i] = listing->images[i].name;
  const size_t *ranks = bore_rank_names(names, listing->count, arena, &listing->instant_count);
  if (!ranks) return false;
  for (size_t i = 0; i < listing->count; i++) listing->images[i].instant = ranks[i];
  qsort(listing->images, listing->count, sizeof *listing->images, compare_images);
  return true;
}

// Drops a file that was given twice. Of a.jpg and a.png, the second keeps its extension.
static void separate_twins(bore_listing *listing) {
  size_t kept = 0;
  for (size_t i = 0; i < listing->count; i++) {
    bore_listed_image image = listing->images[i];
    const bore_listed_image *last = kept > 0 ? &listing->images[kept - 1] : NULL;
    if (last && last->camera == image.camera && last->instant == image.instant) {
      if (strcmp(file_name_of(last->path), file_name_of(image.path)) == 0) continue;
      image.name = file_name_of(image.path);
    }
    listing->images[kept++] = image;
  }
  listing->count = kept;
}

// Removes what all of one camera's names start and end with, but never a part of a number.
static void strip_affixes(bore_listed_image *images, size_t count, bore_arena *arena) {
  const bore_span first = bore_span_of(images[0].name);
  size_t head = bore_span_length(first), tail = head;
  for (size_t i = 1; i < count; i++) {
    const bore_span name = bore_span_of(images[i].name);
    const size_t length = bore_span_length(name);
    head = bore_min_size(head, length);
    tail = bore_min_size(tail, length);
    while (memcmp(name.start, first.start, head) != 0) head--;
    while (memcmp(name.end - tail, first.end - tail, tail) != 0) tail--;
  }
  while (head > 0 && bore_is_digit(first.start[head - 1])) head--;
  while (tail > 0 && bore_is_digit(*(first.end - tail))) tail--;
  for (size_t i = 0; i < count; i++) {
    const bore_span name = bore_span_of(images[i].name);
    if (head + tail >= bore_span_length(name)) continue;
    images[i].name = bore_span_copy((bore_span){name.start + head, name.end - tail}, arena);
  }
}

static bool pair_names(bore_listing *listing, bore_arena *arena) {
  if (!number_instants(listing, arena)) return false;
  separate_twins(listing);
  if (!number_instants(listing, arena)) return false;
  if (listing->camera_count == 1 || listing->instant_count < listing->count) return true;
  bore_listed_image *images = listing->images;
  for (size_t first = 0, end = 0; first < listing->count; first = end) {
    while (end < listing->count && images[end].camera == images[first].camera) end++;
    strip_affixes(images + first, end - first, arena);
  }
  return number_instants(listing, arena);
}

static bool join_near_stamps(bore_listing *listing, bore_arena *arena) {
  bore_instant *instants = BORE_NEW_ZEROS(arena, bore_instant, listing->instant_count);
  if (!instants) return false;
  bore_listed_image *images = listing->images;
  for (size_t i = 0; i < listing->count; i++) {
    bore_instant_add(instants + images[i].instant, images[i].camera, images[i].name,
                     listing->is_topic[images[i].camera]);
  }
  listing->instant_count = bore_join_near_instants(instants, listing->instant_count);
  for (size_t i = 0; i < listing->count; i++)
    images[i].instant = instants[images[i].instant].joined;
  return true;
}

bore_status bore_list_images(const char *const *paths, size_t count,
                             const bore_topic_onlooker *onlooker, bore_arena *arena,
                             bore_listing *listing, bore_reason *reason) {
  *listing = (bore_listing){.cameras = BORE_NEW_ZEROS(arena, bore_view_camera, count)};
  if (count == 0) return bore_fail(reason, BORE_BAD_INPUT, "give some images, or their folder");
  listing->is_topic = BORE_NEW_ZEROS(arena, bool, count);
  builder to = {.listing = listing, .arena = arena, .onlooker = onlooker, .reason = reason};
  bore_status status = BORE_OK;
  for (size_t i = 0; status == BORE_OK && i < count && !arena->exhausted; i++) {
    status = add_path(&to, paths[i]);
  }
  if (status != BORE_OK) return status;
  return pair_names(listing, arena) && join_near_stamps(listing, arena) ? BORE_OK : BORE_NO_MEMORY;
}
