// COLMAP's cameras.txt and cameras.bin. It centres the first pixel on (0.5, 0.5).
#include "base/sizes.h"
#include "io/rig/exporter.h"
#include "io/rig/reader.h"
#include "io/text/number.h"

typedef struct {
  const char *name;
  size_t focal_count;  // 0 if the model is not supported.
  size_t term_count;
  bore_lens lens;
} colmap_model;

// In the order of their numbers in cameras.bin.
static const colmap_model models[] = {
    {"SIMPLE_PINHOLE", 1, 0, BORE_LENS_PINHOLE},
    {"PINHOLE", 2, 0, BORE_LENS_PINHOLE},
    {"SIMPLE_RADIAL", 1, 1, BORE_LENS_PINHOLE},
    {"RADIAL", 1, 2, BORE_LENS_PINHOLE},
    {"OPENCV", 2, 4, BORE_LENS_PINHOLE},
    {"OPENCV_FISHEYE", 2, 4, BORE_LENS_KANNALA_BRANDT},
    {"FULL_OPENCV", 2, 8, BORE_LENS_PINHOLE},
    {.name = "FOV"},
    {"SIMPLE_RADIAL_FISHEYE", 1, 1, BORE_LENS_KANNALA_BRANDT},
    {"RADIAL_FISHEYE", 1, 2, BORE_LENS_KANNALA_BRANDT},
    {.name = "THIN_PRISM_FISHEYE"},
    {.name = "RAD_TAN_THIN_PRISM_FISHEYE"},
    {.name = "SIMPLE_DIVISION"},
    {.name = "DIVISION"},
    {"SIMPLE_FISHEYE", 1, 0, BORE_LENS_KANNALA_BRANDT},
    {"FISHEYE", 2, 0, BORE_LENS_KANNALA_BRANDT},
    {"EUCM", 2, 2, BORE_LENS_EUCM},
};

// The width, the height and the parameters.
enum { MOST_VALUES = 2 + 4 + 8 };

static size_t value_count(const colmap_model *model) {
  return 2 + model->focal_count + 2 + model->term_count;
}

static void add_camera(bore_rig_reader *reader, const bore_node *place, size_t id,
                       const colmap_model *model, const double *values) {
  const double *focal = values + 2, *centre = focal + model->focal_count;
  const size_t fewest = model->lens == BORE_LENS_EUCM ? 2 : 4;  // Of a lens that bends at all.
  const bool is_ideal = model->lens == BORE_LENS_PINHOLE && model->term_count == 0;
  bore_camera camera = {
      .lens = model->lens,
      .fx = focal[0],
      .fy = focal[model->focal_count - 1],
      .cx = centre[0] - 0.5,
      .cy = centre[1] - 0.5,
      .distortion_count = is_ideal ? 0 : bore_max_size(model->term_count, fewest)};
  memcpy(camera.distortion, centre + 2, model->term_count * sizeof *values);
  bore_reader_size(reader, place, values, &camera);
  char name[32];
  snprintf(name, sizeof name, "cam%zu", id);
  bore_reader_add_camera(reader, place, name, &camera);
}

static bool take_row(bore_lines *lines, bore_span *line) {
  while (bore_take_line(lines, line)) {
    if (!bore_line_is_blank(*line) && !bore_strip_comment_mark(line)) return true;
  }
  return false;
}

static const colmap_model *find_model(bore_span name) {
  for (size_t i = 0; i < BORE_COUNT_OF(models); i++) {
    if (bore_name_among(bore_span_excerpt(name).text, models[i].name)) return &models[i];
  }
  return NULL;
}

// A row starts with a number and a model, or the usual comment announces them.
bool bore_is_colmap(bore_lines lines) {
  static const char heading[] = "CAMERA_ID, MODEL";
  if (memmem(lines.rest.start, bore_span_length(lines.rest), heading, strlen(heading))) return true;
  bore_span line;
  size_t id;
  return take_row(&lines, &line) && bore_cell_count(bore_take_word(&line), &id) &&
         find_model(bore_take_word(&line));
}

void bore_read_colmap(bore_rig_reader *reader) {
  bore_document *document = reader->document;
  reader->source->format = "colmap";
  bore_lines lines = bore_lines_of(document->input->bytes, document->input->size);
  for (bore_span line; document->status == BORE_OK && take_row(&lines, &line);) {
    bore_node row = {.key = "the row", .line = lines.number};
    size_t id = 0;
    const bool has_id = bore_cell_count(bore_take_word(&line), &id);
    const bore_span name = bore_take_word(&line);
    const colmap_model *model = find_model(name);
    if (!has_id || !line.start) {
      bore_document_refuse(document, &row, "a row must be CAMERA_ID MODEL WIDTH HEIGHT PARAMS");
    } else if (!model || !model->focal_count) {
      bore_reader_refuse_lens(reader, &row, bore_span_excerpt(name).text);
    } else if (!(row.text = bore_span_copy(line, document->input->arena))) {
      document->status = BORE_NO_MEMORY;
    } else {
      double values[MOST_VALUES];
      bore_node_exactly(document, &row, values, value_count(model));
      add_camera(reader, &row, id, model, values);
    }
  }
}

static void take_bytes(bore_document *document, size_t *at, void *value, size_t size) {
  if (document->input->size - *at < size) {
    bore_document_refuse(document, NULL, "it is cut short at byte %zu; copy it again",
                         document->input->size);
    return;
  }
  memcpy(value, document->input->bytes + *at, size);
  *at += size;
}

void bore_read_colmap_binary(bore_rig_reader *reader) {
  bore_document *document = reader->document;
  reader->source->format = "colmap";
  size_t at = 0;
  uint64_t count = 0;
  take_bytes(document, &at, &count, sizeof count);
  for (; count > 0 && document->status == BORE_OK; count--) {
    struct {
      uint32_t id, model;
      uint64_t width, height;
    } head = {0};
    take_bytes(document, &at, &head, sizeof head);
    const colmap_model *model = head.model < BORE_COUNT_OF(models) ? &models[head.model] : NULL;
    if (!model || !model->focal_count) {
      char number[32];
      snprintf(number, sizeof number, "COLMAP's model %u", head.model);
      bore_reader_refuse_lens(reader, NULL, model ? model->name : number);
      return;
    }
    double values[MOST_VALUES] = {(double)head.width, (double)head.height};
    take_bytes(document, &at, values + 2, (value_count(model) - 2) * sizeof *values);
    add_camera(reader, NULL, head.id, model, values);
  }
}

void bore_export_colmap(const bore_export *job) {
  fputs(
      "# Camera list with one line of data per camera:\n"
      "#   CAMERA_ID, MODEL, WIDTH, HEIGHT, PARAMS[]\n",
      job->file);
  for (size_t i = 0; i < job->camera_count; i++) {
    const bore_camera *camera = &job->cameras[i].lens;
    const colmap_model *model = models;
    while (model->focal_count != 2 || model->lens != camera->lens ||
           model->term_count != camera->distortion_count) {
      model++;
    }
    double values[MOST_VALUES] = {camera->fx, camera->fy, camera->cx + 0.5, camera->cy + 0.5};
    memcpy(values + 4, camera->distortion, model->term_count * sizeof *values);
    fprintf(job->file, "# %s\n%zu %s %zu %zu ", job->cameras[i].sensor->name, i + 1, model->name,
            camera->width, camera->height);
    bore_put_numbers(job->file, values, 4 + model->term_count, " ");
    fputc('\n', job->file);
  }
}
