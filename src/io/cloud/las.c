#include "io/cloud/las.h"

// Attributes are named as in laspy. A point format is a run of these blocks.
typedef struct {
  const char *name;
  bore_type type;
  unsigned bits;
} attribute;

static const attribute legacy_core[] = {
    {"intensity", BORE_TYPE_UINT16, 0},
    {"return_number", BORE_TYPE_UINT8, 3},
    {"number_of_returns", BORE_TYPE_UINT8, 3},
    {"scan_direction_flag", BORE_TYPE_UINT8, 1},
    {"edge_of_flight_line", BORE_TYPE_UINT8, 1},
    {"classification", BORE_TYPE_UINT8, 5},
    {"synthetic", BORE_TYPE_UINT8, 1},
    {"key_point", BORE_TYPE_UINT8, 1},
    {"withheld", BORE_TYPE_UINT8, 1},
    {"scan_angle_rank", BORE_TYPE_INT8, 0},
    {"user_data", BORE_TYPE_UINT8, 0},
    {"point_source_id", BORE_TYPE_UINT16, 0},
    {0},
};
static const attribute core[] = {
    {"intensity", BORE_TYPE_UINT16, 0},
    {"return_number", BORE_TYPE_UINT8, 4},
    {"number_of_returns", BORE_TYPE_UINT8, 4},
    {"synthetic", BORE_TYPE_UINT8, 1},
    {"key_point", BORE_TYPE_UINT8, 1},
    {"withheld", BORE_TYPE_UINT8, 1},
    {"overlap", BORE_TYPE_UINT8, 1},
    {"scanner_channel", BORE_TYPE_UINT8, 2},
    {"scan_direction_flag", BORE_TYPE_UINT8, 1},
    {"edge_of_flight_line", BORE_TYPE_UINT8, 1},
    {"classification", BORE_TYPE_UINT8, 0},
    {"user_data", BORE_TYPE_UINT8, 0},
    {"scan_angle", BORE_TYPE_INT16, 0},
    {"point_source_id", BORE_TYPE_UINT16, 0},
    {0},
};
static const attribute stamp[] = {{"gps_time", BORE_TYPE_FLOAT64, 0}, {0}};
static const attribute colour[] = {
    {"red", BORE_TYPE_UINT16, 0},
    {"green", BORE_TYPE_UINT16, 0},
    {"blue", BORE_TYPE_UINT16, 0},
    {0},
};
static const attribute infrared[] = {{"nir", BORE_TYPE_UINT16, 0}, {0}};
static const attribute waveform[] = {
    {"wavepacket_index", BORE_TYPE_UINT8, 0},
    {"wavepacket_offset", BORE_TYPE_UINT64, 0},
    {"wavepacket_size", BORE_TYPE_UINT32, 0},
    {"return_point_wave_location", BORE_TYPE_FLOAT32, 0},
    {"x_t", BORE_TYPE_FLOAT32, 0},
    {"y_t", BORE_TYPE_FLOAT32, 0},
    {"z_t", BORE_TYPE_FLOAT32, 0},
    {0},
};

static const attribute *const point_formats[BORE_LAS_LAST_FORMAT + 1][6] = {
    {legacy_core},
    {legacy_core, stamp},
    {legacy_core, colour},
    {legacy_core, stamp, colour},
    {legacy_core, stamp, waveform},
    {legacy_core, stamp, colour, waveform},
    {core, stamp},
    {core, stamp, colour},
    {core, stamp, colour, infrared},
    {core, stamp, waveform},
    {core, stamp, colour, infrared, waveform},
};

size_t bore_las_standard_slots(unsigned point_format, bore_las_slot *slots, size_t *count) {
  size_t bit = sizeof(int32_t) * 3 * 8;
  *count = 0;
  for (const attribute *const *block = point_formats[point_format]; *block; block++) {
    for (const attribute *next = *block; next->name; next++) {
      slots[(*count)++] =
          (bore_las_slot){next->name, next->type, bit / 8, bit % 8, next->bits, 1, NULL};
      bit += next->bits ? next->bits : 8 * bore_type_size(next->type);
    }
  }
  return bit / 8;
}

bool bore_las_extra_slot(const bore_las_extra *extra, size_t start, bore_las_slot *slot) {
  *slot = (bore_las_slot){.start = start, .width = extra->options, .extra = extra};
  if (extra->type > 0) {
    slot->type = (bore_type)((extra->type - 1) % 10);
    slot->width = (size_t)(extra->type - 1) / 10 + 1;
  }
  return extra->type <= 30 && slot->width > 0;
}

bore_las_grid bore_las_grid_of(double scale, double offset, double unit) {
  const double per_unit = round(1 / scale);
  const double offset_steps = round(offset * per_unit);
  const bool is_decimal =
      1 / per_unit == scale && offset_steps / per_unit == offset && fabs(offset_steps) < 0x1p52;
  return (bore_las_grid){scale, offset, is_decimal ? per_unit : 0, is_decimal ? offset_steps : 0,
                         unit};
}

bore_las_grid bore_las_slot_grid(const bore_las_slot *slot, size_t k) {
  enum { HAS_SCALE = 8, HAS_OFFSET = 16 };
  const bore_las_extra *extra = slot->extra;
  const unsigned options = extra && extra->type > 0 ? extra->options : 0;
  return bore_las_grid_of(options & HAS_SCALE ? extra->scale[k] : 1,
                          options & HAS_OFFSET ? extra->offset[k] : 0, 1);
}
