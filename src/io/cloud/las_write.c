// Writing LAS as las_plan.c has laid it out, a block of points at a time.
#include "base/sizes.h"
#include "io/cloud/formats.h"
#include "io/cloud/las_plan.h"

static void describe_coordinates(bore_las_plan *plan) {
  bore_las_header *header = &plan->source.header;
  for (size_t k = 0; k < 3; k++) {
    const bore_las_grid *grid = &plan->grids[k];
    const bore_las_grid unconverted = bore_las_grid_of(grid->scale, grid->offset, 1);
    header->scale[k] = grid->scale;
    header->offset[k] = grid->offset;
    header->bounds[k].low = bore_las_decode(&unconverted, bore_las_encode(grid, plan->low[k]));
    header->bounds[k].high = bore_las_decode(&unconverted, bore_las_encode(grid, plan->high[k]));
  }
}

static void count_points(bore_las_plan *plan) {
  bore_las_header *header = &plan->source.header;
  const bore_field *returns = &plan->values[1];  // The return number, in every format.
  header->count = plan->writer->count;
  uint64_t by_return[16] = {0};
  for (size_t i = 0; returns->data && i < header->count; i++) {
    by_return[*bore_field_bytes(returns, i) & 15]++;
  }
  const bool has_legacy =
      (header->point_format < 6 || header->minor_version < 4) && header->count <= UINT32_MAX;
  header->legacy_count = has_legacy ? (uint32_t)header->count : 0;
  for (size_t r = 0; r < 15; r++) {
    header->count_by_return[r] = by_return[r + 1];
    if (r < 5) header->legacy_count_by_return[r] = has_legacy ? (uint32_t)by_return[r + 1] : 0;
  }
}

// What stands before the points. The header counts it, so it is listed before it is written.
typedef struct {
  bore_span spans[5 + 2 * (1 + BORE_LAS_MOST_CRS_RECORDS)];
  bore_las_record headings[1 + BORE_LAS_MOST_CRS_RECORDS];
  size_t span_count, heading_count, size;
} preamble;

static void add_span(preamble *all, bore_span span) {
  all->spans[all->span_count++] = span;
  all->size += bore_span_length(span);
}

static bore_span span_at(const void *bytes, size_t size) {
  return (bore_span){bytes, (const char *)bytes + size};
}

static void add_record(preamble *all, bore_las_record heading, bore_span body) {
  heading.size = (uint16_t)bore_span_length(body);
  all->headings[all->heading_count] = heading;
  add_span(all, span_at(&all->headings[all->heading_count++], sizeof heading));
  add_span(all, body);
}

static void add_crs(preamble *all, const bore_las_source *frame, bore_las_header *header) {
  for (size_t r = 0; r < frame->crs_count; r++) {
    bore_las_record heading = {.id = frame->crs[r].heading->id};
    memcpy(heading.user, frame->crs[r].heading->user, sizeof heading.user);
    add_record(all, heading, frame->crs[r].body);
  }
  if (header->minor_version < 4) return;
  header->global_encoding &= (uint16_t)~BORE_LAS_CRS_IS_WKT;
  header->global_encoding |= frame->header.global_encoding & BORE_LAS_CRS_IS_WKT;
}

static void write_span(bore_span span, FILE *stream) {
  if (span.start) fwrite(span.start, 1, bore_span_length(span), stream);
}

static void write_preamble(bore_las_plan *plan) {
  bore_las_source *las = &plan->source;
  bore_las_header *header = &las->header;
  const bore_storage *storage = plan->writer->data->storage;
  preamble all = {0};
  add_span(&all, span_at(header, header->size - bore_span_length(las->header_tail)));
  add_span(&all, las->header_tail);
  add_span(&all, las->records[0]);
  if (plan->extra_count > 0) {
    const bore_las_record heading = {
        .user = "LASF_Spec", .id = BORE_LAS_EXTRAS_ID, .description = "Extra Bytes"};
    add_record(&all, heading, span_at(plan->extras, plan->extra_count * sizeof *plan->extras));
  }
  add_span(&all, las->records[1]);
  if (storage && storage->las_frame) add_crs(&all, storage->las_frame, header);
  add_span(&all, las->gap);

  header->record_count = (uint32_t)(las->record_count + all.heading_count);
  header->point_size = (uint16_t)plan->point_size;
  header->points_start = (uint32_t)all.size;
  const uint64_t shift = all.size + header->count * plan->point_size - las->points_end;
  if (header->waveforms_start) header->waveforms_start += shift;
  if (header->extended_records_start) header->extended_records_start += shift;
  for (size_t i = 0; i < all.span_count; i++) write_span(all.spans[i], plan->writer->stream);
}

// Up to BORE_FIELD_BLOCK points, which start as zeros.
typedef struct {
  char *bytes;
  size_t first, count, point_size;
} point_block;

// Returns how far any was rounded.
static double fill_axis(const bore_las_plan *plan, size_t axis, point_block block) {
  const bore_las_grid grid = plan->grids[axis];
  double values[BORE_FIELD_BLOCK];
  bore_field_load(&plan->writer->fields.items[axis], block.first, block.first + block.count,
                  values);
  int32_t stored[BORE_FIELD_BLOCK];
  for (size_t i = 0; i < block.count; i++) {
    stored[i] = (int32_t)bore_las_encode(&grid, values[i]);
    values[i] = fabs(bore_las_decode(&grid, stored[i]) - values[i]);
  }
  double rounding = 0;
  for (size_t i = 0; i < block.count; i++) {
    memcpy(block.bytes + i * block.point_size + axis * sizeof *stored, &stored[i], sizeof *stored);
    rounding = values[i] > rounding ? values[i] : rounding;
  }
  return rounding;
}

// Fills the slots that share a byte with this one, and returns their count.
static size_t fill_bits(const bore_las_slot *slot, const bore_field *field, point_block block) {
  uint8_t packed[BORE_FIELD_BLOCK] = {0};
  size_t s = 0;
  for (unsigned bit = 0; bit < 8; bit += slot[s++].bits) {
    if (!field[s].data) continue;
    uint8_t values[BORE_FIELD_BLOCK];
    bore_field_copy(&field[s], block.first, block.count, (char *)values, 1);
    for (size_t i = 0; i < block.count; i++) packed[i] |= (uint8_t)(values[i] << bit);
  }
  const bore_field bytes = bore_scalar_field("", BORE_TYPE_UINT8, packed, 1);
  bore_field_copy(&bytes, 0, block.count, block.bytes + slot->start, block.point_size);
  return s;
}

static void fill_slot(const bore_las_slot *slot, const bore_field *field, point_block block) {
  for (size_t k = 0; field->data && k < slot->width; k++) {
    const bore_field part = bore_field_part(field, k);
    const bore_las_grid grid = bore_las_slot_grid(slot, k);
    const bool is_plain = bore_las_is_plain(grid);
    char *to = block.bytes + slot->start + k * bore_type_size(slot->type);
    if (is_plain && part.type == slot->type) {
      bore_field_copy(&part, block.first, block.count, to, block.point_size);
      continue;
    }
    for (size_t i = 0; i < block.count; i++, to += block.point_size) {
      const double value = bore_field_at(&part, block.first + i);
      bore_store(to, slot->type, is_plain ? value : bore_las_encode(&grid, value));
    }
  }
}

// Returns how far any coordinate was rounded.
static double fill_points(const bore_las_plan *plan, point_block block) {
  memset(block.bytes, 0, block.count * block.point_size);
  double rounding = 0;
  for (size_t k = 0; k < 3; k++) rounding = fmax(rounding, fill_axis(plan, k, block));
  for (size_t s = 0; s < plan->slot_count;) {
    const bore_las_slot *slot = &plan->slots[s];
    if (!slot->bits) fill_slot(slot, &plan->values[s], block);
    s += slot->bits ? fill_bits(slot, &plan->values[s], block) : 1;
  }
  return rounding;
}

static void write_points(const bore_las_plan *plan) {
  bore_writer *writer = plan->writer;
  const size_t point_size = plan->point_size;
  char *bytes =
      BORE_NEW(&writer->arena, char, BORE_WRITER_BLOCK_BYTES + BORE_FIELD_BLOCK * point_size);
  size_t size = 0;
  double rounding = 0;
  for (size_t first = 0; bytes && first < writer->count; first += BORE_FIELD_BLOCK) {
    const size_t count = bore_min_size(BORE_FIELD_BLOCK, writer->count - first);
    const point_block block = {bytes + size, first, count, point_size};
    rounding = fmax(rounding, fill_points(plan, block));
    size += count * point_size;
    if (size < BORE_WRITER_BLOCK_BYTES && first + count < writer->count) continue;
    if (!bore_writer_put(writer, bytes, size)) return;
    size = 0;
  }
  if (rounding <= 1e-9) return;
  const bool is_fine = rounding < 1e-6;
  bore_list_add(&writer->result->left_out, "up to %.3g %s of each coordinate",
                is_fine ? ceil(1e9 * rounding) : 1e3 * rounding, is_fine ? "nm" : "mm");
}

bore_status bore_write_las(bore_writer *writer) {
  bore_las_plan plan;
  const bore_status status = bore_plan_las(writer, &plan);
  if (status != BORE_OK) return status;
  describe_coordinates(&plan);
  count_points(&plan);
  write_preamble(&plan);
  write_points(&plan);
  write_span(plan.source.after_points, writer->stream);
  return BORE_OK;
}
