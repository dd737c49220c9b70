// PCD, the Point Cloud Library's format, from version 0.5 to 0.7.
#include <lzf.h>

#include "base/sizes.h"
#include "base/status.h"
#include "io/cloud/formats.h"
#include "io/cloud/lzf_words.h"
#include "io/text/number.h"

// LZF's longest match gives 264 bytes for 3.
enum { LZF_LARGEST_RATIO = 88 };

static const char type_letters[] = {
    [BORE_TYPE_UINT8] = 'U',   [BORE_TYPE_INT8] = 'I',   [BORE_TYPE_UINT16] = 'U',
    [BORE_TYPE_INT16] = 'I',   [BORE_TYPE_UINT32] = 'U', [BORE_TYPE_INT32] = 'I',
    [BORE_TYPE_UINT64] = 'U',  [BORE_TYPE_INT64] = 'I',  [BORE_TYPE_FLOAT32] = 'F',
    [BORE_TYPE_FLOAT64] = 'F',
};

typedef enum {
  FIELDS,
  SIZE,
  TYPE,
  COUNT,
  WIDTH,
  HEIGHT,
  POINTS,
  VIEWPOINT,
  DATA,
  KEY_COUNT
} pcd_key;

static const char *const key_names[] = {"fields", "size",   "type",      "count", "width",
                                        "height", "points", "viewpoint", "data"};

typedef struct {
  const bore_input *input;
  bore_lines lines;
  bore_span values[KEY_COUNT];
  size_t line_of[KEY_COUNT];  // 0 for a key that is absent.
  bore_field_list fields;
  size_t value_count, point_count;
} pcd_file;

bool bore_is_pcd(const bore_input *input) {
  bore_lines lines = bore_lines_of(input->bytes, bore_min_size(input->size, 4096));
  bool has_fields = false;
  for (bore_span line; bore_take_line(&lines, &line);) {
    const bore_span key = bore_take_word(&line);
    if (bore_span_is(key, "size") && has_fields) return true;
    has_fields |= bore_span_is(key, "fields");
  }
  return has_fields && bore_path_ends_with(input->path, ".pcd");
}

static bore_status read_keys(pcd_file *file) {
  bore_span line;
  while (!file->line_of[DATA] && bore_take_line(&file->lines, &line)) {
    const bore_span word = bore_take_word(&line);
    for (size_t key = 0; key < KEY_COUNT; key++) {
      if (!bore_span_is(word, key_names[key])) continue;
      file->values[key] = line;
      file->line_of[key] = file->lines.number;
    }
  }
  if (file->line_of[DATA]) return BORE_OK;
  return bore_refuse(file->input, file->lines.number,
                     "the header has no DATA line; if the file is cut short, copy or export it "
                     "again");
}

// Takes the next number of a key, which keeps `*value` if it is absent.
static bool take_count(pcd_file *file, pcd_key key, size_t *value) {
  return !file->line_of[key] || bore_cell_count(bore_take_word(&file->values[key]), value);
}

static bool take_field(pcd_file *file, bore_field *field) {
  size_t size = 0;
  if (!take_count(file, SIZE, &size) || !take_count(file, COUNT, &field->width)) return false;
  const bore_span letter = bore_take_word(&file->values[TYPE]);
  for (size_t type = 0; bore_span_length(letter) == 1 && type < sizeof type_letters; type++) {
    field->type = (bore_type)type;
    field->value_stride = (ptrdiff_t)size;
    const bool same_letter = bore_lower(*letter.start) == bore_lower(type_letters[type]);
    if (same_letter && size == bore_type_size(field->type)) return true;
  }
  return false;
}

static bore_status read_fields(pcd_file *file) {
  const bore_input *input = file->input;
  // Room for unpacking colour.
  const size_t room = bore_min_size(bore_span_length(file->values[FIELDS]), BORE_MOST_COLUMNS) + 4;
  file->fields.items = BORE_NEW(input->arena, bore_field, room);
  for (bore_span name; bore_take_cell(&file->values[FIELDS], ' ', &name);) {
    bore_field field = {.name = bore_span_copy(name, input->arena), .width = 1};
    if (!field.name) return BORE_NO_MEMORY;
    if (!take_field(file, &field)) {
      return bore_refuse(input, file->line_of[FIELDS],
                         "the field %s lacks a valid SIZE, TYPE or COUNT; export the file again",
                         bore_span_excerpt(name).text);
    }
    file->value_count += field.width;
    if (file->value_count > BORE_MOST_COLUMNS) {
      return bore_refuse(input, file->line_of[FIELDS],
                         "a point may have up to %d values; export fewer fields",
                         BORE_MOST_COLUMNS);
    }
    if (field.width > 0) file->fields.items[file->fields.count++] = field;
  }
  if (file->value_count > 0) return BORE_OK;
  return bore_refuse(input, file->line_of[FIELDS], "there are no fields; a cloud needs x, y and z");
}

static bore_status read_shape(pcd_file *file, bore_cloud_data *data) {
  size_t width = 0;
  size_t height = 1;
  bool valid = take_count(file, WIDTH, &width) && take_count(file, HEIGHT, &height) &&
               !__builtin_mul_overflow(width, height, &file->point_count);
  const size_t grid = file->point_count;
  valid = valid && take_count(file, POINTS, &file->point_count) &&
          (file->line_of[WIDTH] ? grid == file->point_count : file->line_of[POINTS] > 0);
  if (!valid) {
    return bore_refuse(file->input, file->line_of[POINTS],
                       "POINTS (%zu) must be a count that equals WIDTH (%zu) times HEIGHT (%zu); "
                       "correct the header",
                       file->point_count, width, height);
  }
  if (width > 0 && height > 1) data->grid_rows = height;
  if (!file->line_of[VIEWPOINT] || bore_parse_viewpoint(data, file->values[VIEWPOINT]))
    return BORE_OK;
  return bore_refuse(file->input, file->line_of[VIEWPOINT],
                     "VIEWPOINT must be x y z qw qx qy qz; correct or remove it");
}

// As text, packed colour is either an integer or the float that has the same bits.
static void prepare_colour_column(bore_field *field, bore_column *column, size_t count) {
  if (!column->is_real && field->type == BORE_TYPE_FLOAT32) field->type = BORE_TYPE_UINT32;
  for (size_t i = 0; field->type == BORE_TYPE_FLOAT32 && i < count; i++) {
    column->cells[i].real = (float)column->cells[i].real;
  }
}

static bore_status read_ascii(pcd_file *file) {
  bore_rows rows;
  bore_status status = bore_read_ascii_body(&rows, &file->lines, file->point_count,
                                            file->value_count, NULL, file->input);
  if (status == BORE_OK) status = bore_expect_no_more_rows(file->lines, file->input);
  for (size_t f = 0, column = 0; status == BORE_OK && f < file->fields.count; f++) {
    bore_field *field = &file->fields.items[f];
    if (bore_is_packed_colour(field))
      prepare_colour_column(field, &rows.columns[column], rows.count);
    column += field->width;
  }
  if (status == BORE_OK) bore_fields_from_rows(file->fields, &rows);
  bore_arena_free(&file->input->storage->file);
  return status;
}

static bore_status read_binary(pcd_file *file) {
  const size_t start = (size_t)(file->lines.rest.start - file->input->bytes);
  const size_t record_size = bore_record_size(file->fields);
  const bore_status status =
      bore_expect_records(file->input, start, file->point_count, record_size, "points");
  if (status == BORE_OK) bore_view_records(file->fields, file->lines.rest.start, file->point_count);
  return status;
}

// Two sizes, then LZF data that holds all of the first field, then all of the second, and so on.
static bore_status read_compressed(pcd_file *file) {
  const bore_input *input = file->input;
  if (file->point_count == 0) return read_binary(file);
  const size_t start = (size_t)(file->lines.rest.start - input->bytes);
  uint32_t sizes[2] = {0};
  memcpy(sizes, input->bytes + start, bore_min_size(sizeof sizes, input->size - start));
  const bore_status status =
      bore_expect_records(input, start + sizeof sizes, sizes[0], 1, "compressed bytes");
  if (status != BORE_OK) return status;

  const size_t record_size = bore_record_size(file->fields);
  const bool plausible = sizes[1] / LZF_LARGEST_RATIO <= sizes[0] && sizes[0] > 0 &&
                         file->point_count <= sizes[1] &&
                         file->point_count * record_size == sizes[1];
  char *values = plausible ? BORE_NEW(input->arena, char, sizes[1]) : NULL;
  if (plausible && !values) return BORE_NO_MEMORY;
  if (!plausible ||
      lzf_decompress(input->bytes + start + sizeof sizes, sizes[0], values, sizes[1]) != sizes[1]) {
    return bore_refuse(input, 0,
                       "the compressed data at byte %zu does not hold the %zu points that the "
                       "header promises; the file is damaged, so copy or export it again",
                       start, file->point_count);
  }
  for (size_t f = 0; f < file->fields.count; f++) {
    const bore_field_list one = {&file->fields.items[f], 1};
    bore_view_records(one, values, file->point_count);
    values += file->point_count * bore_record_size(one);
  }
  bore_arena_free(&input->storage->file);
  return BORE_OK;
}

static bore_status read_body(pcd_file *file, bore_cloud_data *data) {
  static const struct {
    const char *word, *format;
    bore_status (*read)(pcd_file *file);
  } encodings[] = {{"ascii", "pcd-ascii", read_ascii},
                   {"binary", "pcd", read_binary},
                   {"binary_compressed", "pcd-compressed", read_compressed}};
  const bore_span word = bore_take_word(&file->values[DATA]);
  for (size_t i = 0; i < BORE_COUNT_OF(encodings); i++) {
    data->format = encodings[i].format;
    if (bore_span_is(word, encodings[i].word)) return encodings[i].read(file);
  }
  return bore_refuse(file->input, file->line_of[DATA],
                     "DATA \"%s\" is not supported; export as ascii, binary or binary_compressed",
                     bore_span_excerpt(word).text);
}

bore_status bore_read_pcd(const bore_input *input, bore_cloud_data *data) {
  pcd_file file = {.input = input, .lines = bore_lines_of(input->bytes, input->size)};
  bore_status status = read_keys(&file);
  if (status == BORE_OK) status = read_fields(&file);
  if (status == BORE_OK) status = read_shape(&file, data);
  if (status == BORE_OK) status = read_body(&file, data);
  if (status != BORE_OK) return status;
  bore_tidy_pcl_fields(&file.fields, file.point_count);
  return bore_cloud_assemble(data, file.fields, file.point_count, input);
}

static void pack_colour(bore_writer *writer, bore_type rgb_type) {
  bore_field *channels[4];
  size_t channel_count = 0;
  for (; channel_count < 4; channel_count++) {
    const unsigned role = channel_count < 3 ? BORE_ROLE_BLUE - channel_count : BORE_ROLE_ALPHA;
    channels[channel_count] = bore_find_role(writer->fields, (bore_role)role);
    if (!channels[channel_count] || channels[channel_count]->type != BORE_TYPE_UINT8) break;
  }
  if (channel_count < 3 || bore_find_named(writer->fields, "rgb rgba")) return;
  char *packed = bore_arena_take_zeros(&writer->arena, writer->count, 4);
  if (!packed) return;
  for (size_t k = 0; k < channel_count; k++) {
    bore_field_copy(channels[k], 0, writer->count, packed + k, 4);
    channels[k]->width = 0;
  }
  *channels[2] = channel_count == 4 ? bore_scalar_field("rgba", BORE_TYPE_UINT32, packed, 4)
                                    : bore_scalar_field("rgb", rgb_type, packed, 4);
  for (size_t f = writer->fields.count; f-- > 0;) {
    bore_field *field = &writer->fields.items[f];
    if (field->width == 0) bore_remove_field(&writer->fields, field);
  }
}

// Whether each value is a float, or a decimal that its float prints as again.
static bool floats_keep(const bore_field *field, size_t count) {
  for (size_t i = 0; field->type != BORE_TYPE_FLOAT32 && i < count; i++) {
    const double value = bore_field_at(field, i);
    if (bore_type_holds(BORE_TYPE_FLOAT32, value)) continue;
    char text[BORE_NUMBER_BYTES + 1];
    *bore_print_float(text, (float)value) = '\0';
    bore_number printed;
    bore_parse_number(text, false, &printed);
    if (!bore_float_holds(value) || printed.real != value) return false;
  }
  return true;
}

// PCL's point types and Open3D take only floats here, so they are used wherever nothing is lost.
static void prefer_floats(bore_writer *writer, bore_field *const *fields, size_t field_count) {
  for (size_t f = 0; f < field_count; f++) {
    if (!floats_keep(fields[f], writer->count)) return;
  }
  for (size_t f = 0; f < field_count; f++) {
    bore_writer_convert(writer, fields[f], BORE_TYPE_FLOAT32, 1);
  }
}

static void follow_conventions(bore_writer *writer, bore_type rgb_type) {
  bore_writer_rename(writer, BORE_ROLE_NORMAL_X,
                     (const char *[]){"normal_x", "normal_y", "normal_z"});
  bore_writer_narrow_colour(writer);
  pack_colour(writer, rgb_type);
  bore_field *found[3];
  if (bore_find_triple(writer->fields, BORE_ROLE_X, found)) prefer_floats(writer, found, 3);
  if (bore_find_triple(writer->fields, BORE_ROLE_NORMAL_X, found)) prefer_floats(writer, found, 3);
  found[0] = bore_find_role(writer->fields, BORE_ROLE_INTENSITY);
  if (found[0] && found[0]->type == BORE_TYPE_FLOAT64) prefer_floats(writer, found, 1);
}

static void write_header(bore_writer *writer, const char *encoding) {
  FILE *stream = writer->stream;
  const bore_field *fields = writer->fields.items;
  const size_t count = writer->fields.count;
  fputs("# .PCD v0.7 - Point Cloud Data file format\nVERSION 0.7\nFIELDS", stream);
  for (size_t f = 0; f < count; f++) fprintf(stream, " %s", fields[f].name);
  fputs("\nSIZE", stream);
  for (size_t f = 0; f < count; f++) fprintf(stream, " %zu", bore_type_size(fields[f].type));
  fputs("\nTYPE", stream);
  for (size_t f = 0; f < count; f++) fprintf(stream, " %c", type_letters[fields[f].type]);
  fputs("\nCOUNT", stream);
  for (size_t f = 0; f < count; f++) fprintf(stream, " %zu", fields[f].width);
  const size_t rows = bore_max_size(writer->data->grid_rows, 1);
  fprintf(stream, "\nWIDTH %zu\nHEIGHT %zu\n", writer->count / rows, rows);
  bore_write_viewpoint(writer->data, "VIEWPOINT", stream);
  fprintf(stream, "POINTS %zu\nDATA %s\n", writer->count, encoding);
}

bore_status bore_write_pcd(bore_writer *writer) {
  follow_conventions(writer, BORE_TYPE_FLOAT32);
  write_header(writer, "binary");
  bore_write_records(writer);
  return BORE_OK;
}

bore_status bore_write_pcd_ascii(bore_writer *writer) {
  follow_conventions(writer, BORE_TYPE_UINT32);
  write_header(writer, "ascii");
  bore_write_lines(writer, ' ');
  return BORE_OK;
}

bore_status bore_write_pcd_compressed(bore_writer *writer) {
  follow_conventions(writer, BORE_TYPE_FLOAT32);
  const size_t size = writer->count * bore_record_size(writer->fields);
  const size_t room = bore_lzf_room(size) + size / 1024 + writer->fields.count;  // For each block.
  if (room > UINT32_MAX) {
    return bore_fail(&writer->result->reason, BORE_BAD_INPUT,
                     "%s: compressed PCD holds up to 4 GB; write it as pcd", writer->path);
  }
  char *block = BORE_NEW(&writer->arena, char, BORE_WRITER_BLOCK_BYTES);
  char *compressed = BORE_NEW(&writer->arena, char, room);
  if (!compressed) return BORE_NO_MEMORY;
  char *end = compressed;
  for (size_t f = 0; f < writer->fields.count; f++) {
    const size_t stride = bore_record_size((bore_field_list){&writer->fields.items[f], 1});
    for (size_t first = 0, count = 0; first < writer->count; first += count) {
      count = bore_min_size(BORE_WRITER_BLOCK_BYTES / stride, writer->count - first);
      bore_field_copy(&writer->fields.items[f], first, count, block, stride);
      end = bore_lzf_compress(block, count * stride, end);
    }
  }
  const uint32_t sizes[2] = {(uint32_t)(end - compressed), (uint32_t)size};
  write_header(writer, "binary_compressed");
  fwrite(sizes, sizeof sizes, 1, writer->stream);
  bore_writer_put(writer, compressed, sizes[0]);
  return BORE_OK;
}
