// Bare floats with no header: x, y, z and intensity in KITTI, and then the ring in nuScenes.
#include "base/status.h"
#include "io/cloud/formats.h"

enum { KITTI_FLOATS = 4, NUSCENES_FLOATS = 5 };

static const char *const names[] = {"x", "y", "z", "intensity", "ring"};

static bore_field float_column(const bore_input *input, size_t column, size_t floats) {
  return bore_scalar_field(names[column], BORE_TYPE_FLOAT32, input->bytes + column * sizeof(float),
                           floats * sizeof(float));
}

// Read with the wrong width, the intensities fill with coordinates, some of them below zero.
static bool has_width(const bore_input *input, size_t floats) {
  if (input->size % (floats * sizeof(float)) != 0) return false;
  const bore_field intensity = float_column(input, 3, floats);
  for (size_t i = 0; i < input->size / (floats * sizeof(float)); i++) {
    const double value = bore_field_at(&intensity, i);
    if (value < 0 && value != floor(value)) return false;
  }
  return true;
}

// Whether every fifth value is a ring's number, which coordinates are not.
static bool has_rings(const bore_input *input) {
  const size_t count = input->size / (NUSCENES_FLOATS * sizeof(float));
  const bore_field x = float_column(input, 0, NUSCENES_FLOATS);
  const bore_field ring = float_column(input, 4, NUSCENES_FLOATS);
  return bore_field_fits(&ring, count, BORE_TYPE_UINT8) &&
         !bore_field_fits(&x, count, BORE_TYPE_INT32);
}

bore_status bore_read_bin(const bore_input *input, bore_cloud_data *data) {
  const bool named_nuscenes = bore_path_ends_with(input->path, ".pcd.bin");
  const bool is_nuscenes =
      has_width(input, NUSCENES_FLOATS) && (named_nuscenes || has_rings(input));
  const size_t floats = is_nuscenes || named_nuscenes ? NUSCENES_FLOATS : KITTI_FLOATS;
  const size_t record_size = floats * sizeof(float);
  if (input->size % record_size != 0) {
    return bore_refuse(input, 0,
                       "it ends at byte %zu, within a point of %zu floats; it is cut short or has "
                       "another layout (KITTI .bin has 4, nuScenes .pcd.bin 5)",
                       input->size, floats);
  }
  if (!is_nuscenes && !has_width(input, floats)) {
    return bore_refuse(input, 0,
                       "as points of %zu floats it has intensities below zero, so its layout is "
                       "another (KITTI .bin has 4, nuScenes .pcd.bin 5); export it as PLY or PCD",
                       floats);
  }
  const bore_field_list fields = {BORE_NEW(input->arena, bore_field, floats), floats};
  if (!fields.items) return BORE_NO_MEMORY;
  for (size_t f = 0; f < floats; f++) fields.items[f] = float_column(input, f, floats);
  data->format = is_nuscenes ? "nuscenes" : "kitti";
  return bore_cloud_assemble(data, fields, input->size / record_size, input);
}

static bore_status write_floats(bore_writer *writer, size_t floats) {
  static const bore_role roles[] = {BORE_ROLE_INTENSITY, BORE_ROLE_RING};
  bore_writer_keep_roles(writer, roles, floats - 3);
  bool rounds = false;
  for (size_t f = 0; f < floats; f++) {
    bore_field *field = &writer->fields.items[f];
    for (size_t i = 0; f < 3 && field->type != BORE_TYPE_FLOAT32 && i < writer->count; i++) {
      if (bore_float_holds(bore_field_at(field, i))) continue;
      return bore_fail(&writer->result->reason, BORE_BAD_INPUT,
                       "%s: its floats would round coordinates as large as %.0f; write PLY, PCD or "
                       "LAS, or move the cloud near the origin first",
                       writer->path, bore_field_at(field, i));
    }
    rounds |= !bore_field_fits(field, writer->count, BORE_TYPE_FLOAT32);
    bore_writer_convert(writer, field, BORE_TYPE_FLOAT32, 1);
  }
  if (rounds) bore_list_add(&writer->result->left_out, "digits beyond a float's seven");
  bore_write_records(writer);
  return BORE_OK;
}

bore_status bore_write_kitti(bore_writer *writer) {
  return write_floats(writer, KITTI_FLOATS);
}

bore_status bore_write_nuscenes(bore_writer *writer) {
  return write_floats(writer, NUSCENES_FLOATS);
}
