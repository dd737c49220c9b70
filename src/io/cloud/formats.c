#include "io/cloud/formats.h"

#include "base/sizes.h"
#include "base/status.h"
#include "io/cloud/las_units.h"
#include "io/recording/topic/readers.h"

typedef struct {
  const char *name;
  const char *extension;                       // The first format with it is written by default.
  bool (*recognise)(const bore_input *input);  // NULL if only the extension tells.
  bore_status (*read)(const bore_input *input, bore_cloud_data *data);
  bore_status (*write)(bore_writer *writer);
  bool has_view;  // Whether it can hold the viewpoint and the rows of an organised cloud.
} cloud_format;

static const cloud_format formats[] = {
    {"ply", ".ply", bore_is_ply, bore_read_ply, bore_write_ply, true},
    {"ply-ascii", ".ply", bore_is_ply, bore_read_ply, bore_write_ply_ascii, true},
    {"pcd", ".pcd", bore_is_pcd, bore_read_pcd, bore_write_pcd, true},
    {"pcd-ascii", ".pcd", bore_is_pcd, bore_read_pcd, bore_write_pcd_ascii, true},
    {"pcd-compressed", ".pcd", bore_is_pcd, bore_read_pcd, bore_write_pcd_compressed, true},
    {"las", ".las", bore_is_las, bore_read_las, bore_write_las, false},
    {"nuscenes", ".pcd.bin", NULL, bore_read_bin, bore_write_nuscenes, false},
    {"kitti", ".bin", NULL, bore_read_bin, bore_write_kitti, false},
    {"csv", ".csv", NULL, bore_read_xyz, bore_write_csv, false},
    {"pts", ".pts", NULL, bore_read_xyz, bore_write_pts, false},
    {"xyz", ".xyz", NULL, bore_read_xyz, bore_write_xyz, false},
};

const char *bore_cloud_format_name(size_t index) {
  return index < BORE_COUNT_OF(formats) ? formats[index].name : NULL;
}

static const cloud_format *format_named(const char *name) {
  for (size_t i = 0; i < BORE_COUNT_OF(formats); i++) {
    if (bore_span_is(bore_span_of(name), formats[i].name)) return &formats[i];
  }
  return NULL;
}

const char *bore_cloud_format_extension(const char *name) {
  const cloud_format *format = format_named(name);
  return format ? format->extension : NULL;
}

static const cloud_format *format_of_path(const char *path) {
  for (size_t i = 0; i < BORE_COUNT_OF(formats); i++) {
    if (bore_path_ends_with(path, formats[i].extension)) return &formats[i];
  }
  return bore_path_ends_with(path, ".txt") ? format_named("xyz") : NULL;
}

bool bore_is_cloud_path(const char *path) {
  if (bore_path_ends_with(path, ".txt")) return false;
  return format_of_path(path) || bore_path_ends_with(path, ".laz");
}

// Formats that would otherwise be tried as a table. Some would pass for one: an OBJ's normals and
// faces are rows of three numbers too.
static bore_status refuse_foreign(const bore_input *input) {
  static const struct {
    const char *extensions, *remedy;
  } foreign[] = {
      {"e57 ptx rcp fls obj stl off glb gltf vtk", "export it as PLY or LAS, as with CloudCompare"},
      {"npy npz", "load it with NumPy, and use boresight.write_cloud()"},
      {"pcap lvx lvx2", "play it through the sensor's driver, and record a bag"},
      {"gz zip xz 7z", "unpack it"},
      {"tif tiff webp heic gif", "convert the image to PNG"},
  };
  const char *dot = strrchr(input->path, '.');
  for (size_t i = 0; dot && !strchr(dot, '/') && i < BORE_COUNT_OF(foreign); i++) {
    if (!bore_name_among(dot + 1, foreign[i].extensions)) continue;
    return bore_refuse(input, 0, "%s files are not read; %s", dot, foreign[i].remedy);
  }
  return BORE_OK;
}

// The content decides where it can, since files get renamed.
static bore_status read_any(const bore_input *input, bore_cloud_data *data) {
  for (size_t i = 0; i < BORE_COUNT_OF(formats); i++) {
    if (formats[i].recognise && formats[i].recognise(input)) return formats[i].read(input, data);
  }
  if (refuse_foreign(input) != BORE_OK) return BORE_BAD_INPUT;
  const cloud_format *format = format_of_path(input->path);
  if (!format) format = format_named("xyz");
  if (format->recognise) {
    return bore_refuse(input, 1,
                       "it does not start as a %s file does, but with \"%s\"; export it again, "
                       "or give it the extension of its format",
                       format->extension, bore_span_excerpt(bore_span_of(input->bytes)).text);
  }
  data->format = format->name;
  return format->read(input, data);
}

bore_status bore_read_any_cloud(const char *path, bore_cloud_data *data, bore_reason *reason) {
  *data = (bore_cloud_data){0};
  if (bore_is_recording(path)) return bore_read_topic_cloud(path, data, reason);
  bore_input input;
  bore_status status = bore_input_load(&input, path, reason);
  if (status == BORE_OK) status = read_any(&input, data);
  if (status != BORE_OK) *data = (bore_cloud_data){0};
  return bore_input_finish(&input, status, &data->storage);
}

bore_status bore_read_cloud(const char *path, bore_cloud_data *data, bore_reason *reason) {
  const bore_status status = bore_read_any_cloud(path, data, reason);
  const char *no_lengths = bore_units_of_file(data).no_lengths;
  if (!no_lengths) return status;
  bore_storage_destroy(data->storage);
  *data = (bore_cloud_data){0};
  return bore_fail(reason, BORE_BAD_INPUT,
                   "%s: its coordinates are %s; reproject it to metres first, as with PDAL", path,
                   no_lengths);
}

static bore_status refuse_format(const char *path, const char *name, bore_reason *reason) {
  bore_reason names = {{0}};
  for (size_t i = 0; i < BORE_COUNT_OF(formats); i++) bore_list_add(&names, "%s", formats[i].name);
  if (name) return bore_fail(reason, BORE_BAD_INPUT, "no format is %s; use %s", name, names.text);
  if (bore_path_ends_with(path, ".laz")) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "%s: LAZ is not supported; write .las, and compress that with laszip", path);
  }
  return bore_fail(reason, BORE_BAD_INPUT,
                   "%s: the extension names no cloud format; change it, or choose one of %s", path,
                   names.text);
}

static void note_what_is_left_out(const cloud_format *format, const bore_cloud_data *data,
                                  bore_reason *left_out) {
  *left_out = data->left_out;
  if (!format->has_view && bore_has_viewpoint(data)) bore_list_add(left_out, "the viewpoint");
  if (!format->has_view && data->grid_rows > 1) bore_list_add(left_out, "the layout in rows");
  const bore_las_source *las = data->storage ? data->storage->las : NULL;
  if (las && format->write != bore_write_las &&
      las->record_count + las->header.extended_record_count > 0) {
    bore_list_add(left_out, "the LAS header's records, such as the coordinate system");
  }
}

bore_status bore_write_cloud(const char *path, const char *format_name, const bore_cloud_data *data,
                             bore_write_cloud_result *result) {
  *result = (bore_write_cloud_result){0};
  const cloud_format *format = format_name ? format_named(format_name) : format_of_path(path);
  if (!format) return refuse_format(path, format_name, &result->reason);
  result->format = format->name;
  note_what_is_left_out(format, data, &result->left_out);

  bore_output output;
  bore_status status = bore_output_open(&output, path, &result->reason);
  if (status != BORE_OK) return status;
  bore_writer writer = {.data = data, .path = path, .stream = output.stream, .result = result};
  status = bore_writer_start(&writer);
  if (status == BORE_OK) status = format->write(&writer);
  if (writer.arena.exhausted) status = BORE_NO_MEMORY;
  if (writer.is_cancelled) status = BORE_CANCELLED;
  result->points = writer.count;
  bore_arena_free(&writer.arena);
  return bore_output_finish(&output, status);
}
