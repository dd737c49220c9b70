// Decoding PointCloud2, and Livox's CustomMsg.
#include "io/recording/message/cloud.h"

#include "base/sizes.h"
#include "io/cloud/reader.h"
#include "io/recording/message/wire.h"

enum { LEAST_FIELD_BYTES = 13, LAST_COMMON_CODE = 8, COLOUR_ROOM = 3 };

// By `datatype`, from 1. The last three came with late releases of ROS 2; a bool is a byte.
static const bore_type types[] = {BORE_TYPE_INT8,    BORE_TYPE_UINT8,   BORE_TYPE_INT16,
                                  BORE_TYPE_UINT16,  BORE_TYPE_INT32,   BORE_TYPE_UINT32,
                                  BORE_TYPE_FLOAT32, BORE_TYPE_FLOAT64, BORE_TYPE_INT64,
                                  BORE_TYPE_UINT64,  BORE_TYPE_UINT8};

uint8_t bore_point_field_code(bore_type type) {
  for (int code = 1; code <= LAST_COMMON_CODE; code++) {
    if (types[code - 1] == type) return (uint8_t)code;
  }
  return 0;
}

typedef struct {
  size_t height, width, point_step, row_step;
  bore_field_list fields;  // With no data yet.
  size_t *offsets;
  bool is_big_endian;
  bore_bytes bytes;
} point_cloud;

static bore_status take_point_fields(bore_wire *wire, bore_arena *arena, point_cloud *cloud) {
  const size_t count = bore_wire_count(wire, LEAST_FIELD_BYTES);
  if (count > BORE_MOST_COLUMNS) {
    return bore_wire_refuse(wire, "a point may have up to %d fields", BORE_MOST_COLUMNS);
  }
  cloud->fields.items = BORE_NEW(arena, bore_field, count + COLOUR_ROOM);
  cloud->offsets = BORE_NEW(arena, size_t, count);
  for (size_t f = 0; f < count; f++) {
    char text[BORE_FRAME_BYTES];
    bore_wire_text(wire, text);
    const char *name = bore_span_copy(bore_span_of(text), arena);
    const size_t offset = bore_wire_whole(wire);
    const size_t code = bore_wire_byte(wire);
    const size_t width = bore_max_size(bore_wire_whole(wire), 1);  // Some drivers write 0.
    if (wire->rest.overrun || arena->exhausted) break;
    if (code == 0 || code > BORE_COUNT_OF(types)) {
      return bore_wire_refuse(wire, "the field %s has the unknown datatype %zu", name, code);
    }
    cloud->offsets[f] = offset;
    cloud->fields.items[cloud->fields.count++] =
        (bore_field){name, types[code - 1], width, 0, 0, 0};
  }
  return arena->exhausted ? BORE_NO_MEMORY : BORE_OK;
}

// Drivers get `row_step` wrong, so it counts only where the data has room for padding.
static bore_status check_shape(const bore_wire *wire, point_cloud *cloud) {
  const size_t count = cloud->height * cloud->width;
  if (count > 0 && (cloud->point_step == 0 || count > cloud->bytes.size / cloud->point_step)) {
    return bore_wire_refuse(wire, "it promises %zu points of %zu bytes, but has %zu bytes", count,
                            cloud->point_step, cloud->bytes.size);
  }
  const size_t packed = cloud->width * cloud->point_step;
  if (cloud->row_step < packed || cloud->height * cloud->row_step > cloud->bytes.size) {
    cloud->row_step = packed;
  }
  for (size_t f = 0; count > 0 && f < cloud->fields.count; f++) {
    const bore_field *field = &cloud->fields.items[f];
    if (cloud->offsets[f] + field->width * bore_type_size(field->type) > cloud->point_step) {
      return bore_wire_refuse(wire, "the field %s reaches beyond a point's %zu bytes", field->name,
                              cloud->point_step);
    }
  }
  return BORE_OK;
}

static bore_status copy_points(point_cloud *cloud, bore_arena *arena) {
  const size_t count = cloud->height * cloud->width;
  const size_t row_bytes = cloud->width * cloud->point_step;
  char *points = bore_arena_take(arena, count, cloud->point_step);
  if (!points) return BORE_NO_MEMORY;
  for (size_t y = 0; count > 0 && y < cloud->height; y++) {
    const size_t start = y * cloud->row_step;
    memcpy(points + y * row_bytes, cloud->bytes.at + start,
           bore_min_size(row_bytes, cloud->bytes.size - start));
  }
  for (size_t f = 0; f < cloud->fields.count; f++) {
    bore_field *field = &cloud->fields.items[f];
    const size_t size = bore_type_size(field->type);
    char *first = count > 0 ? points + cloud->offsets[f] : points;
    field->data = first;
    field->point_stride = (ptrdiff_t)cloud->point_step;
    field->value_stride = (ptrdiff_t)size;
    for (size_t i = 0; cloud->is_big_endian && i < count; i++) {
      bore_swap_bytes(first + i * cloud->point_step, field->width, size);
    }
  }
  return BORE_OK;
}

static bore_status take_point_cloud(bore_wire *wire, bore_arena *arena, point_cloud *cloud) {
  cloud->height = bore_wire_whole(wire);
  cloud->width = bore_wire_whole(wire);
  bore_status status = take_point_fields(wire, arena, cloud);
  cloud->is_big_endian = bore_wire_byte(wire);
  cloud->point_step = bore_wire_whole(wire);
  cloud->row_step = bore_wire_whole(wire);
  cloud->bytes = bore_wire_bytes(wire);
  bore_wire_byte(wire);  // Whether all points are finite.
  if (status == BORE_OK) status = bore_wire_close(wire);
  return status == BORE_OK ? check_shape(wire, cloud) : status;
}

static bore_status take_livox_points(bore_wire *wire, bore_arena *arena, point_cloud *cloud) {
  static const struct {
    const char *name;
    bore_type type;
  } layout[] = {{"offset_time", BORE_TYPE_UINT32}, {"x", BORE_TYPE_FLOAT32},
                {"y", BORE_TYPE_FLOAT32},          {"z", BORE_TYPE_FLOAT32},
                {"reflectivity", BORE_TYPE_UINT8}, {"tag", BORE_TYPE_UINT8},
                {"line", BORE_TYPE_UINT8}};
  cloud->fields.items = BORE_NEW(arena, bore_field, BORE_COUNT_OF(layout));
  cloud->offsets = BORE_NEW(arena, size_t, BORE_COUNT_OF(layout));
  if (arena->exhausted) return BORE_NO_MEMORY;
  size_t size = 0;
  for (size_t f = 0; f < BORE_COUNT_OF(layout); size += bore_type_size(layout[f++].type)) {
    cloud->offsets[f] = size;
    cloud->fields.items[cloud->fields.count++] =
        bore_scalar_field(layout[f].name, layout[f].type, NULL, 0);
  }
  bore_wire_numbers(wire, &(uint64_t){0}, 1, 8);  // The first point's time, as in the header.
  bore_take_bytes(&wire->rest, 8);                // The count again, and the device's number.
  cloud->height = 1;
  cloud->width = bore_wire_count(wire, size);
  cloud->is_big_endian = wire->is_big_endian;
  cloud->point_step = bore_wire_is_ros1(wire) ? size : bore_round_up(size, 4);
  // CDR pads between the points, but not after the last.
  const size_t all = cloud->width > 0 ? (cloud->width - 1) * cloud->point_step + size : 0;
  cloud->bytes = bore_take_bytes(&wire->rest, all);
  return bore_wire_close(wire);
}

static bore_status decode(bore_wire *wire, const bore_input *input, bore_cloud_data *data) {
  const bool is_livox = wire->message->topic->layout->has & BORE_HAS_LIVOX_POINTS;
  point_cloud cloud = {0};
  bore_status status = is_livox ? take_livox_points(wire, input->arena, &cloud)
                                : take_point_cloud(wire, input->arena, &cloud);
  if (status == BORE_OK) status = copy_points(&cloud, input->arena);
  if (status != BORE_OK) return status;

  const size_t count = cloud.height * cloud.width;
  data->format = is_livox ? "livox" : "pointcloud2";
  data->grid_rows = cloud.height > 1 && count > 0 ? cloud.height : 0;
  if (count == 0 && cloud.fields.count == 0) {  // As a node sends when nothing is left.
    data->cloud.points = bore_points_from_floats((const float *)cloud.offsets, 0);
    return BORE_OK;
  }
  bore_tidy_pcl_fields(&cloud.fields, count);
  return bore_cloud_assemble(data, cloud.fields, count, input);
}

bore_status bore_decode_cloud(const bore_message *message, bore_cloud_data *data,
                              bore_reason *reason) {
  *data = (bore_cloud_data){0};
  bore_wire wire;
  bore_header header;
  bore_status status = bore_wire_open(&wire, message, BORE_MESSAGE_CLOUD, &header, reason);
  if (status != BORE_OK) return status;
  const bore_reason name = bore_name_of_message(message);
  bore_input input;
  status = bore_input_start(&input, name.text, reason);
  if (status == BORE_OK) status = decode(&wire, &input, data);
  if (status != BORE_OK) *data = (bore_cloud_data){0};
  return bore_input_finish(&input, status, &data->storage);
}
