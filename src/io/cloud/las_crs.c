#include "io/cloud/las_crs.h"

#include "base/sizes.h"

enum { SUPERSEDED_ID = 7 };

void bore_las_note_crs(bore_las_source *las, bore_las_crs_record record) {
  const bore_las_record *heading = record.heading;
  const bool is_crs = strncmp(heading->user, "LASF_Projection", sizeof heading->user) == 0 ||
                      strncmp(heading->user, "liblas", sizeof heading->user) == 0;
  if (!is_crs || las->crs_count == BORE_COUNT_OF(las->crs)) return;
  if (bore_span_length(record.body) > UINT16_MAX) return;
  las->crs[las->crs_count++] = record;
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
