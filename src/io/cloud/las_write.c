// A cloud that came from LAS keeps its version, point format, grid and records. Any other becomes
// LAS 1.4. Fields that the point format has no place for become extra attributes.
#include "base/sizes.h"
#include "base/status.h"
#include "cloud/points.h"
#include "io/cloud/formats.h"
#include "io/cloud/las.h"

typedef struct {
  bore_writer *writer;
  bore_las_source source;
  bore_las_grid grids[3];
  bore_las_slot *slots;
  bore_field *values;  // What goes into each slot. No data means zeros.
  size_t slot_count, point_size;
  bore_las_extra *extras;
  size_t extra_count;
} las_plan;

// The finest and the coarsest grid that is chosen, in steps a metre.
static const double finest_per_unit = 1e9;
static const double coarsest_per_unit = 1e4;

static bore_las_source new_source(bore_field_list fields) {
  enum { WKT_COORDINATE_SYSTEM = 16 };  // Formats from 6 on must set this.
  bore_field *colour[3];
  const bool has_colour = bore_find_triple(fields, BORE_ROLE_RED, colour);
  const uint8_t colour_format = bore_find_named(fields, "nir") ? 8 : 7;
  return (bore_las_source){.header = {.signature = {'L', 'A', 'S', 'F'},
                                      .global_encoding = WKT_COORDINATE_SYSTEM,
                                      .major_version = 1,
                                      .minor_version = 4,
                                      .system = "OTHER",
                                      .software = "boresight",
                                      .size = sizeof(bore_las_header),
                                      .point_format = has_colour ? colour_format : 6}};
}

static bore_vec3 point_at(const bore_writer *writer, size_t index) {
  const bore_field *axes = writer->fields.items;
  return (bore_vec3){bore_field_at(&axes[0], index), bore_field_at(&axes[1], index),
                     bore_field_at(&axes[2], index)};
}

static bool grid_holds(const bore_las_grid *grid, const bore_field *field, size_t count,
                       bore_type stored_type) {
  for (size_t i = 0; i < count; i++) {
    const double value = bore_field_at(field, i);
    const double stored = bore_las_encode(grid, value);
    const bool on_grid = fabs(bore_las_decode(grid, stored) - value) <= 1e-3 * fabs(grid->scale);
    if (!on_grid || !bore_type_holds(stored_type, stored)) return false;
  }
  return true;
}

// The finest decimal grid that spans the returns, near the origin if that costs little.
static bore_las_grid fit_grid(const bore_writer *writer, size_t axis) {
  double low = INFINITY;
  double high = -INFINITY;
  for (size_t i = 0; i < writer->count; i++) {
    if (!bore_is_return(point_at(writer, i))) continue;
    low = fmin(low, bore_field_at(&writer->fields.items[axis], i));
    high = fmax(high, bore_field_at(&writer->fields.items[axis], i));
  }
  if (low > high) low = high = 0;
  const double offset = fmax(-low, high) < BORE_FLOAT_RANGE ? 0 : round(low / 2 + high / 2);
  const double reach = fmax(offset - low, high - offset);
  double per_unit = finest_per_unit;
  while (per_unit > 1 && (reach * per_unit >= INT32_MAX || fabs(offset) * per_unit >= 1e15)) {
    per_unit /= 10;
  }
  return bore_las_grid_of(1 / per_unit, offset);
}

static bore_status choose_grids(las_plan *plan) {
  const bore_writer *writer = plan->writer;
  const bore_las_header *old = &plan->source.header;
  for (size_t k = 0; k < 3; k++) {
    const bore_field *axis = &writer->fields.items[k];
    bore_las_grid *grid = &plan->grids[k];
    if (old->scale[k] != 0) {
      *grid = bore_las_grid_of(old->scale[k], old->offset[k]);
      if (grid_holds(grid, axis, writer->count, BORE_TYPE_INT32)) continue;
    }
    *grid = fit_grid(writer, k);
    if (grid->per_unit >= coarsest_per_unit) continue;
    return bore_fail(&writer->result->reason, BORE_BAD_INPUT,
                     "%s: LAS cannot hold so wide a range of %s to 0.1 mm; write PLY or PCD",
                     writer->path, axis->name);
  }
  return BORE_OK;
}

// LAS has no NaN, and a grid far from the origin cannot reach the mark for no return.
static void drop_points_off_grid(las_plan *plan) {
  bore_writer *writer = plan->writer;
  size_t *kept = BORE_NEW(&writer->arena, size_t, writer->count);
  size_t count = 0;
  for (size_t i = 0; kept && i < writer->count; i++) {
    bool fits = true;
    for (size_t k = 0; k < 3; k++) {
      const double value = bore_field_at(&writer->fields.items[k], i);
      fits = fits && bore_type_holds(BORE_TYPE_INT32, bore_las_encode(&plan->grids[k], value));
    }
    if (fits) kept[count++] = i;
  }
  if (!kept || count == writer->count) return;
  bore_list_add(&writer->result->left_out, "%zu points with no position", writer->count - count);
  for (size_t f = 0; f < writer->fields.count; f++) {
    bore_field *field = &writer->fields.items[f];
    *field = bore_field_select(field, kept, count, &writer->arena);
  }
  writer->count = count;
}

static bool all_between(const bore_field *field, size_t count, double low, double high) {
  for (size_t i = 0; i < count; i++) {
    if (!(bore_field_at(field, i) >= low && bore_field_at(field, i) <= high)) return false;
  }
  return true;
}

static bool slot_holds(const bore_las_slot *slot, const bore_field *field, size_t count) {
  if (field->width != slot->width) return false;
  if (slot->bits && !all_between(field, count, 0, (1U << slot->bits) - 1)) return false;
  for (size_t k = 0; k < slot->width; k++) {
    const bore_field part = bore_field_part(field, k);
    const bore_las_grid grid = bore_las_slot_grid(slot, k);
    const bool holds = bore_las_is_plain(grid) ? bore_field_fits(&part, count, slot->type)
                                               : grid_holds(&grid, &part, count, slot->type);
    if (!holds) return false;
  }
  return true;
}

// LAS widens colour to 16 bits.
static void follow_conventions(bore_writer *writer) {
  bore_writer_rename(writer, BORE_ROLE_RED, (const char *[]){"red", "green", "blue"});
  bore_field *intensity = bore_find_named(writer->fields, "intensity scalar_intensity");
  if (intensity) intensity->name = "intensity";
  bore_field *colour[3];
  if (!bore_find_triple(writer->fields, BORE_ROLE_RED, colour)) return;
  for (size_t k = 0; k < 3; k++) {
    if (colour[k]->type != BORE_TYPE_UINT8) continue;
    bore_writer_convert(writer, colour[k], BORE_TYPE_UINT16, 257);
  }
}

// Takes the field of the slot's name. One that does not fit stays, under another name, to become
// an extra attribute; viewers then get its values from 0 to 1 spread over the slot's 16 bits.
static bore_field fill_standard_slot(bore_writer *writer, const bore_las_slot *slot) {
  static const uint8_t one = 1;
  bore_field *field = bore_find_named(writer->fields, slot->name);
  if (!field) {
    const bool counts_from_one = bore_name_among(slot->name, "return_number number_of_returns");
    return bore_scalar_field(slot->name, BORE_TYPE_UINT8, counts_from_one ? &one : NULL, 0);
  }
  if (slot_holds(slot, field, writer->count)) return bore_remove_field(&writer->fields, field);
  field->name = bore_writer_name(writer, BORE_LAS_EXACT_PREFIX, slot->name);
  const bool is_16_bits = slot->type == BORE_TYPE_UINT16;
  if (!is_16_bits || !all_between(field, writer->count, 0, UINT16_MAX)) return (bore_field){0};
  bore_field rounded = *field;
  const double factor = all_between(field, writer->count, 0, 1) ? UINT16_MAX : 1;
  bore_writer_convert(writer, &rounded, BORE_TYPE_UINT16, factor);
  return rounded;
}

static void add_extra(las_plan *plan, const bore_las_extra *description, bore_field field) {
  if (plan->extra_count++ >= BORE_LAS_MOST_EXTRAS) return;
  bore_las_extra *extra = &plan->extras[plan->extra_count - 1];
  *extra = *description;
  bore_las_slot *slot = &plan->slots[plan->slot_count];
  bore_las_extra_slot(extra, plan->point_size, slot);
  plan->values[plan->slot_count++] = field;
  plan->point_size += slot->width * bore_type_size(slot->type);
}

static void plan_extra_field(las_plan *plan, const bore_field *field) {
  for (size_t s = 0; s < plan->source.slot_count; s++) {
    const bore_las_slot *old = &plan->source.slots[s];
    if (old->extra && bore_name_among(old->name, field->name) &&
        slot_holds(old, field, plan->writer->count)) {
      add_extra(plan, old->extra, *field);
      return;
    }
  }
  for (size_t k = 0; k < field->width; k++) {
    bore_las_extra extra = {.type = (uint8_t)(1 + field->type)};
    const int length = field->width > 1
                           ? snprintf(extra.name, sizeof extra.name, "%s_%zu", field->name, k)
                           : snprintf(extra.name, sizeof extra.name, "%s", field->name);
    if ((size_t)length >= sizeof extra.name) {
      snprintf(extra.name + 26, 6, "~%u", (unsigned)(plan->extra_count % 1000));
      bore_list_add(&plan->writer->result->left_out, "the end of the name %s", field->name);
    }
    add_extra(plan, &extra, bore_field_part(field, k));
  }
}

static bore_status plan_slots(las_plan *plan) {
  bore_writer *writer = plan->writer;
  const size_t room = BORE_LAS_MOST_STANDARD_SLOTS + BORE_LAS_MOST_EXTRAS;
  plan->slots = BORE_NEW(&writer->arena, bore_las_slot, room);
  plan->values = BORE_NEW(&writer->arena, bore_field, room);
  plan->extras = BORE_NEW(&writer->arena, bore_las_extra, BORE_LAS_MOST_EXTRAS);
  if (writer->arena.exhausted) return BORE_NO_MEMORY;
  plan->point_size =
      bore_las_standard_slots(plan->source.header.point_format, plan->slots, &plan->slot_count);
  follow_conventions(writer);
  for (size_t s = 0; s < plan->slot_count; s++) {
    plan->values[s] = fill_standard_slot(writer, &plan->slots[s]);
  }
  for (size_t f = 3; f < writer->fields.count; f++)
    plan_extra_field(plan, &writer->fields.items[f]);
  const bool is_countable = plan->source.header.minor_version == 4 || writer->count <= UINT32_MAX;
  if (plan->extra_count <= BORE_LAS_MOST_EXTRAS && is_countable) return BORE_OK;
  return bore_fail(&writer->result->reason, BORE_BAD_INPUT,
                   "%s: LAS holds up to %d extra values a point, and before 1.4 up to 2^32 points; "
                   "write PLY or PCD",
                   writer->path, BORE_LAS_MOST_EXTRAS);
}

static void fill_slot(const bore_las_slot *slot, const bore_field *field, size_t count,
                      char *points, size_t point_size) {
  for (size_t k = 0; field->data && k < slot->width; k++) {
    const bore_field part = bore_field_part(field, k);
    const bore_las_grid grid = bore_las_slot_grid(slot, k);
    const bool is_plain = bore_las_is_plain(grid);
    char *to = points + slot->start + k * bore_type_size(slot->type);
    if (is_plain && !slot->bits && part.type == slot->type) {
      bore_field_copy(&part, 0, count, to, point_size);
      continue;
    }
    for (size_t i = 0; i < count; i++, to += point_size) {
      const double value = bore_field_at(&part, i);
      if (slot->bits) *to = (char)((unsigned char)*to | (unsigned)value << slot->first_bit);
      if (!slot->bits) bore_store(to, slot->type, is_plain ? value : bore_las_encode(&grid, value));
    }
  }
}

// Also notes the bounds, and how far any coordinate was rounded.
static void fill_coordinates(las_plan *plan, char *points) {
  bore_writer *writer = plan->writer;
  bore_las_header *header = &plan->source.header;
  double rounding = 0;
  for (size_t k = 0; k < 3; k++) {
    const bore_las_grid *grid = &plan->grids[k];
    double low = writer->count ? INFINITY : 0;
    double high = -low;
    for (size_t i = 0; i < writer->count; i++) {
      const double value = bore_field_at(&writer->fields.items[k], i);
      const int32_t stored = (int32_t)bore_las_encode(grid, value);
      memcpy(points + i * plan->point_size + k * sizeof stored, &stored, sizeof stored);
      const double kept = bore_las_decode(grid, stored);
      low = fmin(low, kept);
      high = fmax(high, kept);
      rounding = fmax(rounding, fabs(kept - value));
    }
    header->scale[k] = grid->scale;
    header->offset[k] = grid->offset;
    header->bounds[k].low = low;
    header->bounds[k].high = high;
  }
  if (rounding > 1e-9) {
    bore_list_add(&writer->result->left_out, "up to %.0f nm of each coordinate",
                  ceil(1e9 * rounding));
  }
}

static void count_points(las_plan *plan, const char *points) {
  bore_las_header *header = &plan->source.header;
  const bore_las_slot *slot = &plan->slots[1];  // The return number, in every format.
  uint64_t by_return[16] = {0};
  for (size_t i = 0; i < plan->writer->count; i++) {
    by_return[(unsigned char)points[i * plan->point_size + slot->start] &
              ((1U << slot->bits) - 1)]++;
  }
  header->count = plan->writer->count;
  const bool has_legacy =
      (header->point_format < 6 || header->minor_version < 4) && header->count <= UINT32_MAX;
  header->legacy_count = has_legacy ? (uint32_t)header->count : 0;
  for (size_t r = 0; r < 15; r++) {
    header->count_by_return[r] = by_return[r + 1];
    if (r < 5) header->legacy_count_by_return[r] = has_legacy ? (uint32_t)by_return[r + 1] : 0;
  }
}

static void write_span(bore_span span, FILE *stream) {
  if (span.start) fwrite(span.start, 1, bore_span_length(span), stream);
}

static void write_parts(las_plan *plan, const char *points) {
  bore_las_source *las = &plan->source;
  bore_las_header *header = &las->header;
  const bore_las_record record = {.user = "LASF_Spec",
                                  .id = BORE_LAS_EXTRAS_ID,
                                  .size = (uint16_t)(plan->extra_count * sizeof *plan->extras),
                                  .description = "Extra Bytes"};
  const size_t record_bytes = plan->extra_count ? sizeof record : 0;
  const bore_span before_points[] = {
      {(char *)header, (char *)header + header->size - bore_span_length(las->header_tail)},
      las->header_tail,
      las->records[0],
      {(const char *)&record, (const char *)&record + record_bytes},
      {(char *)plan->extras, (char *)plan->extras + record.size},
      las->records[1],
      las->gap,
  };
  header->record_count = (uint32_t)las->record_count + (plan->extra_count > 0);
  header->point_size = (uint16_t)plan->point_size;
  header->points_start = 0;
  for (size_t i = 0; i < BORE_COUNT_OF(before_points); i++) {
    header->points_start += (uint32_t)bore_span_length(before_points[i]);
  }
  const size_t point_bytes = plan->writer->count * plan->point_size;
  const uint64_t shift = header->points_start + point_bytes - las->points_end;
  if (header->waveforms_start) header->waveforms_start += shift;
  if (header->extended_records_start) header->extended_records_start += shift;

  FILE *stream = plan->writer->stream;
  for (size_t i = 0; i < BORE_COUNT_OF(before_points); i++) write_span(before_points[i], stream);
  write_span((bore_span){points, points + point_bytes}, stream);
  write_span(las->after_points, stream);
}

bore_status bore_write_las(bore_writer *writer) {
  const bore_storage *storage = writer->data->storage;
  las_plan plan = {.writer = writer,
                   .source = storage && storage->las ? *storage->las : new_source(writer->fields)};
  bore_status status = choose_grids(&plan);
  if (status != BORE_OK) return status;
  drop_points_off_grid(&plan);
  status = plan_slots(&plan);
  if (status != BORE_OK) return status;

  char *points = bore_arena_take_zeros(&writer->arena, writer->count, plan.point_size);
  if (!points) return BORE_NO_MEMORY;
  fill_coordinates(&plan, points);
  for (size_t s = 0; writer->count > 0 && s < plan.slot_count; s++) {
    fill_slot(&plan.slots[s], &plan.values[s], writer->count, points, plan.point_size);
  }
  count_points(&plan, points);
  write_parts(&plan, points);
  return BORE_OK;
}
