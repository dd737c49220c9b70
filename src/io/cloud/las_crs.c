#include "io/cloud/las_crs.h"

#include "base/sizes.h"
#include "base/status.h"

enum { GEOTIFF_KEYS_ID = 34735, WKT_ID = 2112, SUPERSEDED_ID = 7 };

static const char *unit_of_keys(bore_span keys) {
  enum { MODEL = 1024, GEOGRAPHIC = 2, LENGTH_UNIT = 3076, HEIGHT_UNIT = 4099 };
  enum { FOOT = 9002, SURVEY_FOOT = 9003 };
  struct {
    uint16_t id, place, count, value;
  } key;
  for (; bore_span_length(keys) >= sizeof key; keys.start += sizeof key) {
    memcpy(&key, keys.start, sizeof key);
    const bool is_unit = key.id == LENGTH_UNIT || key.id == HEIGHT_UNIT;
    if (key.id == MODEL && key.value == GEOGRAPHIC) return "degrees";
    if (is_unit && (key.value == FOOT || key.value == SURVEY_FOOT)) return "feet";
  }
  return NULL;
}

static bool mentions(bore_span text, const char *word) {
  return memmem(text.start, bore_span_length(text), word, strlen(word));
}

// A projection's text also describes the geographic system that it starts from.
static const char *unit_of_wkt(bore_span text) {
  if (mentions(text, "GEOGC") && !mentions(text, "PROJC")) return "degrees";
  return mentions(text, "foot") || mentions(text, "Foot") ? "feet" : NULL;
}

void bore_las_note_crs(const bore_input *input, bore_las_source *las, bore_las_crs_record record) {
  const bore_las_record *heading = record.heading;
  const bool is_crs = strncmp(heading->user, "LASF_Projection", sizeof heading->user) == 0 ||
                      strncmp(heading->user, "liblas", sizeof heading->user) == 0;
  if (!is_crs || las->crs_count == BORE_COUNT_OF(las->crs)) return;
  if (bore_span_length(record.body) > UINT16_MAX) return;
  las->crs[las->crs_count++] = record;

  const char *unit = heading->id == GEOTIFF_KEYS_ID ? unit_of_keys(record.body) : NULL;
  if (heading->id == WKT_ID) unit = unit_of_wkt(record.body);
  las->is_in_degrees |= unit && strcmp(unit, "degrees") == 0;
  if (!unit || input->storage->warning.text[0]) return;
  bore_add_warning(&input->storage->warning,
                   "%s has coordinates in %s, which are taken as they are, and shown as metres; "
                   "reproject it to metres first, as with PDAL",
                   input->path, unit);
}

bore_status bore_las_expect_lengths(const bore_cloud_data *data, bore_reason *reason) {
  if (!data->storage || !data->storage->las || !data->storage->las->is_in_degrees) return BORE_OK;
  return bore_fail(reason, BORE_BAD_INPUT,
                   "a LAS file's x and y are longitude and latitude, and no lengths; reproject it "
                   "to metres first, as with PDAL");
}

static bool have_same_crs(const bore_las_source *a, const bore_las_source *b) {
  for (size_t r = 0; r < a->crs_count && a->crs_count == b->crs_count; r++) {
    const size_t size = bore_span_length(a->crs[r].body);
    if (size != bore_span_length(b->crs[r].body)) return false;
    if (memcmp(a->crs[r].body.start, b->crs[r].body.start, size) != 0) return false;
  }
  return a->crs_count == b->crs_count;
}

bool bore_las_take_crs(bore_cloud_data *moved, const bore_cloud_data *target) {
  const bore_las_source *own = moved->storage->las;
  const bore_las_source *other = target->storage->las;
  if (!other || other->crs_count == 0 || (own && have_same_crs(own, other))) return false;

  // This is how the specification voids a record where it lies.
  for (size_t r = 0; own && r < own->crs_count; r++) {
    strncpy(own->crs[r].heading->user, "LASF_Spec", sizeof own->crs[r].heading->user);
    own->crs[r].heading->id = SUPERSEDED_ID;
  }
  moved->storage->las_frame = other;
  return true;
}
