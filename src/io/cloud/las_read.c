#include "base/sizes.h"
#include "io/cloud/formats.h"
#include "io/cloud/las_crs.h"
#include "io/cloud/las_units.h"

bool bore_is_las(const bore_input *input) {
  return strncmp(input->bytes, "LASF", 4) == 0;
}

static bore_status refuse_damage(const bore_input *input, size_t byte, const char *what) {
  return bore_refuse(input, 0, "%s, at byte %zu, is not valid; copy or export the file again", what,
                     byte);
}

static bore_status read_header(const bore_input *input, bore_las_source *las) {
  bore_las_header *header = &las->header;
  const bore_status status =
      bore_expect_records(input, 0, BORE_LAS_OLDEST_HEADER_SIZE, 1, "bytes of header");
  if (status != BORE_OK) return status;
  memcpy(header, input->bytes, BORE_LAS_OLDEST_HEADER_SIZE);
  // LASzip marks its files in the format's top two bits.
  if (header->point_format >= 64) {
    return bore_refuse(input, 0, "LAZ is not supported; decompress it to .las with laszip or PDAL");
  }
  if (header->major_version != 1 || header->minor_version > 4 ||
      header->point_format > BORE_LAS_LAST_FORMAT) {
    return bore_refuse(input, 0, "LAS %d.%d with point format %d is not supported; export LAS 1.4",
                       header->major_version, header->minor_version, header->point_format);
  }
  if (header->size < BORE_LAS_OLDEST_HEADER_SIZE || header->size > header->points_start) {
    return refuse_damage(input, offsetof(bore_las_header, size), "the header's size");
  }
  for (size_t k = 0; k < 3; k++) {
    if (isnormal(header->scale[k]) && isfinite(header->offset[k])) continue;
    return refuse_damage(input, offsetof(bore_las_header, scale), "the scale or the offset");
  }
  if (header->points_start > input->size) {
    return bore_expect_records(input, 0, header->points_start, 1, "bytes before the points");
  }
  size_t standard_size = BORE_LAS_OLDEST_HEADER_SIZE;
  if (header->minor_version == 3) standard_size = offsetof(bore_las_header, extended_records_start);
  if (header->minor_version == 4) standard_size = sizeof *header;
  standard_size = bore_min_size(standard_size, header->size);
  memcpy(header, input->bytes, standard_size);
  las->header_tail = (bore_span){input->bytes + standard_size, input->bytes + header->size};
  if (header->count == 0) header->count = header->legacy_count;
  return BORE_OK;
}

// Walks the variable-length records, and finds the descriptions of extra attributes.
static bore_status read_records(const bore_input *input, bore_las_source *las, bore_span *extras) {
  const char *at = las->header_tail.end;
  const char *points = input->bytes + las->header.points_start;
  bore_span *kept = las->records;
  las->records[0] = las->records[1] = (bore_span){at, at};
  for (uint32_t r = 0; r < las->header.record_count; r++) {
    bore_las_record *record = (bore_las_record *)at;
    const size_t room = (size_t)(points - at);
    if (room < sizeof *record || room - sizeof *record < record->size) {
      return refuse_damage(input, (size_t)(at - input->bytes), "a variable-length record");
    }
    at += sizeof *record + record->size;
    if (!extras->start && record->id == BORE_LAS_EXTRAS_ID &&
        strncmp(record->user, "LASF_Spec", sizeof record->user) == 0) {
      *extras = (bore_span){at - record->size, at};
      *++kept = (bore_span){at, at};
    } else {
      kept->end = at;
      las->record_count++;
      bore_las_note_crs(las, (bore_las_crs_record){record, {at - record->size, at}});
    }
  }
  las->gap = (bore_span){at, points};
  return BORE_OK;
}

static bore_status read_extended_records(const bore_input *input, bore_las_source *las) {
  enum { HEADING_BYTES = 60 };
  uint64_t start = las->header.extended_records_start;
  for (uint32_t r = 0; r < las->header.extended_record_count; r++) {
    uint64_t size = UINT64_MAX;
    const size_t room = start >= las->points_end && start < input->size ? input->size - start : 0;
    if (room >= HEADING_BYTES) {
      memcpy(&size, input->bytes + start + offsetof(bore_las_record, size), sizeof size);
    }
    if (room < HEADING_BYTES || size > room - HEADING_BYTES) {
      return refuse_damage(input, start, "an extended record");
    }
    char *at = input->bytes + start;
    const bore_span body = {at + HEADING_BYTES, at + HEADING_BYTES + size};
    bore_las_note_crs(las, (bore_las_crs_record){(bore_las_record *)at, body});
    start += HEADING_BYTES + size;
  }
  return BORE_OK;
}

static bore_status read_slots(const bore_input *input, bore_las_source *las, bore_span extras) {
  const size_t extra_count = bore_span_length(extras) / sizeof(bore_las_extra);
  bore_las_slot *slots =
      BORE_NEW(input->arena, bore_las_slot, BORE_LAS_MOST_STANDARD_SLOTS + extra_count + 1);
  if (!slots) return BORE_NO_MEMORY;
  las->slots = slots;
  const size_t point_size = las->header.point_size;
  size_t used = bore_las_standard_slots(las->header.point_format, slots, &las->slot_count);

  // Some programs strip the extra bytes and leave their description.
  for (size_t e = 0; e < extra_count && used < point_size; e++) {
    const bore_las_extra *extra = (const bore_las_extra *)extras.start + e;
    bore_las_slot *slot = &slots[las->slot_count++];
    if (!bore_las_extra_slot(extra, used, slot)) {
      return refuse_damage(input, (size_t)((const char *)extra - input->bytes),
                           "an extra attribute");
    }
    const bore_span name = {extra->name, extra->name + strnlen(extra->name, sizeof extra->name)};
    slot->name = bore_span_copy(name, input->arena);
    used += slot->width * bore_type_size(slot->type);
  }
  if (used > point_size) {
    return refuse_damage(input, offsetof(bore_las_header, point_size), "the size of a point");
  }
  if (used < point_size) {
    slots[las->slot_count++] =
        (bore_las_slot){.name = "extra_bytes", .start = used, .width = point_size - used};
  }
  return input->arena->exhausted ? BORE_NO_MEMORY : BORE_OK;
}

static bore_status find_end_of_points(const bore_input *input, bore_las_source *las) {
  const bore_las_header *header = &las->header;
  const bore_status status =
      bore_expect_records(input, header->points_start, header->count, header->point_size, "points");
  if (status != BORE_OK) return status;
  las->points_end = header->points_start + header->count * header->point_size;
  const char *end = input->bytes + las->points_end;
  const bool has_more = header->extended_record_count > 0 || header->waveforms_start > 0;
  las->after_points = (bore_span){end, has_more ? input->bytes + input->size : end};
  if (header->count == 0 && !has_more && input->size - las->points_end >= header->point_size) {
    return bore_refuse(input, 0,
                       "the header counts no points, yet data follows at byte %u; its writer did "
                       "not finish, so export it again or repair it with lasinfo",
                       header->points_start);
  }
  return BORE_OK;
}

// Plain values are viewed in place, and scaled ones decoded. Bits only get their room.
static bore_field slot_as_field(const bore_las_slot *slot, const char *points,
                                const bore_las_header *header, bore_arena *arena) {
  const size_t count = header->count;
  bore_field stored = bore_scalar_field(slot->name, slot->type, count ? points + slot->start : NULL,
                                        header->point_size);
  stored.width = slot->width;
  if (slot->bits) {
    bore_new_field(&stored, slot->name, BORE_TYPE_UINT8, count, arena);
    return stored;
  }
  bool is_plain = true;
  for (size_t k = 0; k < slot->width; k++)
    is_plain &= bore_las_is_plain(bore_las_slot_grid(slot, k));
  if (is_plain) return stored;

  double *values = bore_arena_take(arena, count, slot->width * sizeof *values);
  for (size_t k = 0; values && k < slot->width; k++) {
    const bore_field part = bore_field_part(&stored, k);
    const bore_las_grid grid = bore_las_slot_grid(slot, k);
    for (size_t i = 0; i < count; i++) {
      values[i * slot->width + k] = bore_las_decode(&grid, bore_field_at(&part, i));
    }
  }
  bore_field field =
      bore_scalar_field(slot->name, BORE_TYPE_FLOAT64, values, slot->width * sizeof *values);
  field.width = slot->width;
  return field;
}

static void restore_exact_fields(bore_field_list *fields) {
  for (size_t f = fields->count; f-- > 0;) {
    const char *name = fields->items[f].name;
    if (!bore_span_starts_with(bore_span_of(name), BORE_LAS_EXACT_PREFIX)) continue;
    const bore_field_list earlier = {fields->items, f};
    bore_field *rounded = bore_find_named(earlier, name + strlen(BORE_LAS_EXACT_PREFIX));
    if (!rounded) continue;
    fields->items[f].name = rounded->name;
    *rounded = bore_remove_field(fields, &fields->items[f]);
  }
}

static void unpack_bits(const bore_las_source *las, const bore_field *fields, const char *points,
                        size_t first, size_t count) {
  uint8_t packed[BORE_FIELD_BLOCK];
  for (size_t s = 0; s < las->slot_count; s++) {
    const bore_las_slot slot = las->slots[s];
    if (!slot.bits) continue;
    if (slot.first_bit == 0) {
      const bore_field bytes =
          bore_scalar_field("", BORE_TYPE_UINT8, points + slot.start, las->header.point_size);
      bore_field_copy(&bytes, first, count, (char *)packed, 1);
    }
    uint8_t *values = (uint8_t *)fields[s].data + first;
    const unsigned mask = (1U << slot.bits) - 1;
    for (size_t i = 0; i < count; i++)
      values[i] = (uint8_t)(packed[i] >> (slot.first_bit & 7) & mask);
  }
}

// Block by block, so that the file's bytes pass through the cache once.
static void unpack_points(const bore_las_source *las, const bore_field *fields, const char *points,
                          double *xyz) {
  const bore_las_header header = las->header;
  bore_las_grid grids[3];
  for (size_t k = 0; k < 3; k++) {
    grids[k] =
        bore_las_grid_of(header.scale[k], header.offset[k], bore_las_axis_unit_m(&las->units, k));
  }
  for (size_t first = 0; first < header.count; first += BORE_FIELD_BLOCK) {
    const size_t count = bore_min_size(BORE_FIELD_BLOCK, header.count - first);
    for (size_t i = first; i < first + count; i++) {
      int32_t stored[3];
      memcpy(stored, points + i * header.point_size, sizeof stored);
      for (size_t k = 0; k < 3; k++) xyz[3 * i + k] = bore_las_decode(&grids[k], stored[k]);
    }
    unpack_bits(las, fields, points, first, count);
  }
}

static bore_status read_points(const bore_input *input, const bore_las_source *las,
                               bore_cloud_data *data) {
  const bore_las_header *header = &las->header;
  const char *points = input->bytes + header->points_start;
  double *xyz = bore_arena_take(input->arena, header->count, 3 * sizeof *xyz);
  bore_field_list fields = {BORE_NEW(input->arena, bore_field, las->slot_count), las->slot_count};
  if (!xyz || !fields.items) return BORE_NO_MEMORY;
  for (size_t s = 0; s < las->slot_count; s++) {
    fields.items[s] = slot_as_field(&las->slots[s], points, header, input->arena);
  }
  if (input->arena->exhausted) return BORE_NO_MEMORY;
  unpack_points(las, fields.items, points, xyz);
  restore_exact_fields(&fields);
  *data = (bore_cloud_data){
      .cloud = {bore_points_from_doubles(xyz, header->count), BORE_VIEWPOINT_NONE, {0, 0, 0}},
      .fields = fields.items,
      .field_count = fields.count,
      .format = "las"};
  return BORE_OK;
}

bore_status bore_read_las(const bore_input *input, bore_cloud_data *data) {
  bore_las_source *las = BORE_NEW_ZEROS(input->arena, bore_las_source, 1);
  if (!las) return BORE_NO_MEMORY;
  input->storage->las = las;
  bore_span extras = {0};
  bore_status status = read_header(input, las);
  if (status == BORE_OK) status = read_records(input, las, &extras);
  if (status == BORE_OK) status = read_slots(input, las, extras);
  if (status == BORE_OK) status = find_end_of_points(input, las);
  if (status == BORE_OK) status = read_extended_records(input, las);
  if (status != BORE_OK) return status;
  bore_las_find_units(input, las);
  return read_points(input, las, data);
}
