// The layout of LAS 1.0 to 1.4, after the ASPRS specification.
#ifndef BORE_IO_CLOUD_LAS_H
#define BORE_IO_CLOUD_LAS_H

#include "io/cloud/field.h"
#include "io/file.h"
#include "io/text/span.h"

typedef struct __attribute__((packed)) {
  char signature[4];
  uint16_t source_id, global_encoding;
  char project_id[16];
  uint8_t major_version, minor_version;
  char system[32], software[32];
  uint16_t day, year, size;
  uint32_t points_start, record_count;
  uint8_t point_format;
  uint16_t point_size;
  uint32_t legacy_count, legacy_count_by_return[5];
  double scale[3], offset[3];
  struct __attribute__((packed)) {
    double high, low;
  } bounds[3];
  uint64_t waveforms_start;         // Since 1.3.
  uint64_t extended_records_start;  // Since 1.4, as is the rest.
  uint32_t extended_record_count;
  uint64_t count, count_by_return[15];
} bore_las_header;

// Heads each variable-length record.
typedef struct __attribute__((packed)) {
  uint16_t reserved;
  char user[16];
  uint16_t id, size;
  char description[32];
} bore_las_record;

// Describes one of a point's extra attributes.
typedef struct __attribute__((packed)) {
  uint16_t reserved;
  uint8_t type;     // 1 + a bore_type, + 10 for each further value. 0 is `options` plain bytes.
  uint8_t options;  // Bits that say which members below are set.
  char name[32], unused[4], no_data[24], limits[48];
  double scale[3], offset[3];
  char description[32];
} bore_las_extra;

_Static_assert(sizeof(bore_las_header) == 375 && sizeof(bore_las_record) == 54 &&
                   sizeof(bore_las_extra) == 192,
               "the sizes in the specification");

enum {
  BORE_LAS_OLDEST_HEADER_SIZE = 227,
  BORE_LAS_LAST_FORMAT = 10,
  BORE_LAS_EXTRAS_ID = 4,
  BORE_LAS_CRS_IS_WKT = 16,  // A bit of the global encoding. Formats from 6 on must set it.
  BORE_LAS_MOST_CRS_RECORDS = 8,
  BORE_LAS_MOST_STANDARD_SLOTS = 32,
  BORE_LAS_MOST_EXTRAS = UINT16_MAX / sizeof(bore_las_extra),
};

// A value that its standard slot cannot hold is kept in an extra one with this before its name.
#define BORE_LAS_EXACT_PREFIX "exact_"

// Where an attribute lies in a point.
typedef struct {
  const char *name;
  bore_type type;
  size_t start;
  unsigned first_bit, bits;  // No bits means whole bytes.
  size_t width;
  const bore_las_extra *extra;  // NULL for a standard attribute.
} bore_las_slot;

typedef struct {
  bore_las_record *heading;  // That of an extended record is alike only up to its id.
  bore_span body;
} bore_las_crs_record;

typedef struct {
  double size_m;
  bore_excerpt name;  // Such as "feet".
} bore_las_unit;

typedef struct {
  bore_las_unit across, up;  // Of x and y, and of z.
  const char *no_lengths;    // What the coordinates are if they cannot become metres, or NULL.
} bore_las_units;

static inline double bore_las_axis_unit_m(const bore_las_units *units, size_t axis) {
  return axis < 2 ? units->across.size_m : units->up.size_m;
}

// What a file holds beside its points. The spans view its bytes.
typedef struct bore_las_source {
  bore_las_header header;
  bore_span header_tail;   // Whatever follows the standard header.
  bore_span records[2];    // Those before and after the one that describes extra attributes.
  size_t record_count;     // In these two.
  bore_span gap;           // Between the records and the points.
  bore_span after_points;  // Extended records and waveforms.
  uint64_t points_end;     // The byte at which that began.
  const bore_las_slot *slots;
  size_t slot_count;
  bore_las_crs_record crs[BORE_LAS_MOST_CRS_RECORDS];  // They lie within the spans above.
  size_t crs_count;
  bore_las_units units;
} bore_las_source;

// Lists the attributes of a point format, after x, y and z. Returns the size of such a point.
size_t bore_las_standard_slots(unsigned point_format, bore_las_slot *slots, size_t *count);

// False if the description is not valid.
bool bore_las_extra_slot(const bore_las_extra *extra, size_t start, bore_las_slot *slot);

// A stored integer n stands for (n * scale + offset) * unit.
typedef struct {
  double scale, offset;
  double per_unit, offset_steps;  // Whole numbers if the grid is decimal, and else 0.
  double unit;                    // For a coordinate, the file's unit in metres.
} bore_las_grid;

bore_las_grid bore_las_grid_of(double scale, double offset, double unit);

// The grid of value k of a slot. Its scale is 1 and its offset 0 unless an extra says otherwise.
bore_las_grid bore_las_slot_grid(const bore_las_slot *slot, size_t k);

static inline bool bore_las_is_plain(bore_las_grid grid) {
  return grid.scale == 1 && grid.offset == 0;
}

// On a decimal grid, dividing gives the double nearest to the decimal, and exactly 0 for 0.
static inline double bore_las_decode(const bore_las_grid *grid, double stored) {
  return grid->unit * (grid->per_unit > 0 ? (stored + grid->offset_steps) / grid->per_unit
                                          : stored * grid->scale + grid->offset);
}

static inline double bore_las_steps(const bore_las_grid *grid, double value) {
  return (value - grid->offset * grid->unit) / (grid->scale * grid->unit);
}

// As nearbyint(), which is a slow call unless the build may use SSE4.
static inline double bore_las_round(double value) {
  const double shift = copysign(0x1p52, value);
  return fabs(value) < 0x1p52 ? value + shift - shift : value;
}

static inline double bore_las_encode(const bore_las_grid *grid, double value) {
  return bore_las_round(bore_las_steps(grid, value));
}

#endif
