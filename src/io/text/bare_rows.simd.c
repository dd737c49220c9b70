// A map of the bytes that are no digits gives each number's point and end with no loop, and its
// digits are joined in one vector. So no branch depends on a number's length or sign.
#include "io/text/bare_rows.h"

#include "base/lanes.h"
#include "base/sizes.h"
#include "io/text/decimal.h"
#include "io/text/number.h"

enum {
  MAP_BYTES = 1024,  // Of text.
  REACH = 64,        // What is looked at from the start of a number.
  MOST_DIGITS = 24,  // With leading zeros.
};

typedef struct {
  const char *start;  // Of the text that is mapped.
  size_t size;        // How far from there a number may start.
  const char *end;    // Of all text.
  uint8_t bits[MAP_BYTES / 8];
} digit_map;

// False if the text ends too soon.
static bool map_from(digit_map *map, const char *start) {
  const size_t size = bore_min_size((size_t)(map->end - start) / REACH * REACH, MAP_BYTES);
  for (size_t i = 0; i < size; i += sizeof(bore_bytes)) {
    __builtin_prefetch(start + i + MAP_BYTES);
    const bore_bytes text = bore_load_bytes(start + i);
    const uint64_t bits = bore_byte_bits((bore_bytes)(text - '0' > 9));
    memcpy(map->bits + i / 8, &bits, sizeof text / 8);
  }
  map->start = start;
  map->size = size - REACH;
  return size > 0;
}

// The last `count` digits before `end`. The last `decimals` of them follow a point, which is left
// out. UINT64_MAX if they may not fit.
BORE_INLINE uint64_t join_digits(const char *end, size_t count, size_t decimals) {
  static const uint64_t ramp[8] = {0, 0, 0, 0, UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX};
  bore_32_bytes text, earlier, is_digit, is_decimal;
  memcpy(&text, end - sizeof text, sizeof text);
  memcpy(&earlier, end - sizeof text - 1, sizeof text);
  memcpy(&is_digit, (const char *)ramp + count, sizeof text);
  memcpy(&is_decimal, (const char *)ramp + decimals, sizeof text);
  const bore_32_bytes digits = ((text & is_decimal) | (earlier & ~is_decimal)) & is_digit & 15;
  uint32_t eights[4];
  bore_join_digits(&digits, eights);
  const uint64_t low = eights[2] * UINT64_C(100000000) + eights[3];
  if (count <= 12) return low;
  return eights[1] < 1844 ? eights[1] * UINT64_C(10000000000000000) + low : UINT64_MAX;
}

// Signs come at random, so they are applied without a branch.
BORE_INLINE int64_t with_sign(uint64_t digits, bool is_negative) {
  return (1 - 2 * is_negative) * (int64_t)digits;
}

BORE_INLINE bool store_real(const bore_column *column, size_t row, uint64_t digits, int decimals,
                            bool is_negative) {
  if (decimals < 0 || decimals > BORE_MOST_DECIMALS || digits == UINT64_MAX) return false;
  bore_cell cell = {.real = bore_decimal_value(digits, decimals)};
  cell.whole |= is_negative ? INT64_MIN : 0;
  column->cells[row] = cell;
  return __builtin_expect(!column->billionths, true) ||
         (digits <= INT64_MAX && decimals > 0 &&
          bore_to_billionths(with_sign(digits, is_negative), decimals, &column->billionths[row]));
}

// Returns the number's end. NULL if there is none, or if the column would have to change for it.
BORE_INLINE const char *take_number(digit_map *map, const char *at, const bore_column *column,
                                    size_t row) {
  if (__builtin_expect((size_t)(at - map->start) >= map->size, false) && !map_from(map, at))
    return NULL;
  const size_t place = (size_t)(at - map->start);
  const bool is_negative = *at == '-';
  uint64_t others;
  memcpy(&others, map->bits + place / 8, sizeof others);
  others = (others >> place % 8) - is_negative;
  if ((uint32_t)(others & (others - 1)) == 0) others |= UINT64_C(3) << 40;

  const size_t point = (size_t)__builtin_ctzll(others);
  if (__builtin_expect(at[point] == '.', true)) {
    const size_t length = (size_t)__builtin_ctzll(others & (others - 1));
    const size_t count = length - 1 - is_negative, decimals = length - 1 - point;
    if (count == 0 || count > MOST_DIGITS || !column->is_real) return NULL;
    int exponent = 0;
    const char *end = bore_parse_exponent(at + length, &exponent);
    const uint64_t digits = join_digits(at + length, count, decimals);
    return store_real(column, row, digits, (int)decimals - exponent, is_negative) ? end : NULL;
  }
  const size_t count = point - is_negative;
  if (count == 0 || count > MOST_DIGITS) return NULL;
  const uint64_t digits = join_digits(at + point, count, count);
  if (column->is_real) return store_real(column, row, digits, 0, is_negative) ? at + point : NULL;
  if (digits > INT64_MAX || (digits == 0 && is_negative)) return NULL;
  column->cells[row].whole = with_sign(digits, is_negative);
  return at + point;
}

// Returns the label's end, or NULL if it may be something else.
static const char *take_label(const char *at, char separator, bore_cell *cell) {
  const bool may_be_number = bore_lower(*at) == 'n' || bore_lower(*at) == 'i';
  if (!bore_is_letter(*at) || (may_be_number && bore_parse_number(at, false, &(bore_number){0}))) {
    return NULL;
  }
  while (*at != separator && *at != '"' && (unsigned char)*at >= ' ') at++;
  cell->real = NAN;
  return at;
}

// The counts of text are brought up to date only at the end.
BORE_INLINE bool holds_labels(const bore_column *column, const bore_rows *rows) {
  return column->text_count == rows->count;
}

// Returns the start of the next line, or NULL.
BORE_INLINE const char *take_row(const bore_rows *rows, size_t row, digit_map *map,
                                 const char *at) {
  const char separator = rows->separator;
  const bore_column *last = rows->columns + rows->column_count - 1;
  for (const bore_column *column = rows->columns;; column++) {
    while (__builtin_expect(*at == ' ', false)) at++;
    at = __builtin_expect(holds_labels(column, rows), false)
             ? take_label(at, separator, &column->cells[row])
             : take_number(map, at, column, row);
    if (!at) return NULL;
    if (column == last) break;
    if (*at++ != separator) return NULL;
  }
  while (*at == ' ' || *at == '\r' || *at == separator) at++;
  return *at == '\n' ? at + 1 : NULL;
}

void BORE_DEFINE_KERNEL(bore_take_bare_rows)(bore_rows *rows, bore_lines *lines, size_t most) {
  const char *at = lines->rest.start;
  digit_map map = {.start = at, .end = lines->rest.end};
  size_t row = rows->count;
  for (const char *next; row < most && (next = take_row(rows, row, &map, at)); row++) at = next;
  for (size_t c = 0; c < rows->column_count; c++) {
    if (holds_labels(&rows->columns[c], rows)) rows->columns[c].text_count = row;
  }
  lines->rest.start = at;
  lines->number += row - rows->count;
  rows->count = row;
}
