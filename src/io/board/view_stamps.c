// When each view was taken.
#include <stdlib.h>
#include <string.h>

#include "base/status.h"
#include "io/board/views.h"
#include "io/text/stamps.h"

// Names of images, which views go by, may have a folder and an extension in either place.
static bore_span stem_of(const char *name) {
  const char *slash = strrchr(name, '/'), *start = slash ? slash + 1 : name;
  const char *dot = strrchr(start, '.');
  return (bore_span){start, dot && bore_is_letter(dot[1]) ? dot : start + strlen(start)};
}

// A simulator's clock starts at zero, so only the last name must be too long for a frame's number.
static bore_status stamps_from_names(const bore_view_list *views, int64_t *stamps_ns,
                                     bore_reason *reason) {
  const ptrdiff_t most_digits = 19;
  for (size_t i = 0; i < views->count; i++) {
    const ptrdiff_t least_digits = i + 1 == views->count ? 10 : 1;
    const bore_span stem = stem_of(views->views[i].name ? views->views[i].name : "");
    const ptrdiff_t digits = (ptrdiff_t)strspn(stem.start, "0123456789");
    if (stem.start + digits != stem.end || digits < least_digits || digits > most_digits) {
      return bore_fail(reason, BORE_BAD_INPUT,
                       "the name of image \"%s\" is no stamp in nanoseconds; give a table of the "
                       "stamps, with the columns image and t",
                       bore_span_excerpt(stem).text);
    }
    stamps_ns[i] = strtoll(stem.start, NULL, 10);
  }
  return BORE_OK;
}

static bore_status stamps_by_name(const bore_table *table, size_t column, const int64_t *listed_ns,
                                  const bore_view_list *views, int64_t *stamps_ns) {
  bore_arena *arena = table->input->arena;
  const size_t rows = table->rows.count, all = rows + views->count;
  const char *const *listed = bore_table_texts(table, column);
  const char **stems = BORE_NEW(arena, const char *, all);
  for (size_t i = 0; i < all && !arena->exhausted; i++) {
    const char *name = i < rows ? listed[i] : views->views[i - rows].name;
    stems[i] = bore_span_copy(stem_of(name ? name : ""), arena);
  }
  size_t name_count;
  const size_t *ranks = arena->exhausted ? NULL : bore_rank_names(stems, all, arena, &name_count);
  const int64_t **by_rank = BORE_NEW_ZEROS(arena, const int64_t *, all);
  if (!ranks || !by_rank) return BORE_NO_MEMORY;
  for (size_t i = 0; i < all; i++) {
    const int64_t **known = by_rank + ranks[i];
    const bool is_twice = i < rows && *known && **known != listed_ns[i];
    if (is_twice || (i >= rows && !*known)) {
      return bore_refuse(table->input, 0, "image \"%s\" has %s; give each image one",
                         bore_span_excerpt(bore_span_of(stems[i])).text,
                         is_twice ? "two stamps" : "no stamp");
    }
    if (i < rows) {
      *known = listed_ns + i;
    } else {
      stamps_ns[i - rows] = **known;
    }
  }
  return BORE_OK;
}

static bore_status read_stamps(const bore_input *input, const bore_view_list *views,
                               int64_t *stamps_ns) {
  bore_table table;
  bore_status status = bore_read_table(input, BORE_IMAGE_NAMES " t time stamp timestamp", &table);
  if (status != BORE_OK) return status;
  const size_t images = bore_table_find(&table, BORE_IMAGE_NAMES, 0);
  const size_t column = table.rows.column_count == 1 ? 0 : bore_table_find_stamps(&table);
  if (column == BORE_NO_COLUMN) {
    return bore_refuse(input, 0, "give it the header image,t, or only one stamp in each row");
  }
  const int64_t *listed_ns;
  status = bore_table_stamps(&table, column, &listed_ns);
  if (status != BORE_OK) return status;
  if (images != BORE_NO_COLUMN) return stamps_by_name(&table, images, listed_ns, views, stamps_ns);
  if (table.rows.count != views->instant_count) {
    return bore_refuse(input, 0, "it has %zu stamps for %zu images; add a column named image",
                       table.rows.count, views->instant_count);
  }
  for (size_t i = 0; i < views->count; i++) stamps_ns[i] = listed_ns[views->views[i].instant];
  return BORE_OK;
}

bore_status bore_read_view_stamps(const char *path, const bore_view_list *views, int64_t *stamps_ns,
                                  bore_reason *reason) {
  if (!path) return stamps_from_names(views, stamps_ns, reason);
  bore_input input;
  bore_status status = bore_input_load(&input, path, reason);
  if (status == BORE_OK) status = read_stamps(&input, views, stamps_ns);
  return bore_input_finish(&input, status, NULL);
}
