#include "io/board/description.h"

#include <math.h>

#include "base/sizes.h"
#include "base/status.h"
#include "board/board.h"
#include "board/markers.h"
#include "io/text/number.h"
#include "io/text/units.h"

static const struct {
  const char *names, *example;
} kinds[] = {
    [BORE_BOARD_CHESSBOARD] = {"chessboard checkerboard chess",
                               "chessboard:9x6:25mm (inner corners, and the square)"},
    [BORE_BOARD_CHARUCO] = {"charuco",
                            "charuco:8x8:25.4mm:19mm:4x4_1000 (squares, the square, the marker "
                            "and the dictionary)"},
    [BORE_BOARD_APRILGRID] = {"aprilgrid",
                              "aprilgrid:6x6:88mm:0.3 (tags, the tag, and the gap as a share of "
                              "the tag)"},
};

// The fields are taken in turn, and the first fault is kept.
typedef struct {
  bore_span rest;
  bore_reason fault;
} fields;

static bore_span take_field(fields *from) {
  bore_span field = bore_span_of("");
  bore_take_cell(&from->rest, ':', &field);
  return field;
}

static void note_fault(fields *from, bore_span field, const char *wanted) {
  if (from->fault.text[0]) return;
  if (field.start == field.end) {
    bore_reason_append(&from->fault, "it lacks %s", wanted);
  } else {
    bore_reason_append(&from->fault, "'%s' is not %s", bore_span_excerpt(field).text, wanted);
  }
}

static bore_span take_digits(bore_span *text) {
  const char *start = text->start;
  while (text->start < text->end && bore_is_digit(*text->start)) text->start++;
  return (bore_span){start, text->start};
}

// Moves past the first of these words, which have spaces between them, that the text starts with.
static bool skip_any(bore_span *text, const char *words) {
  bore_span rest = bore_span_of(words);
  for (bore_span word; bore_take_cell(&rest, ' ', &word);) {
    if (!bore_span_starts_with(*text, bore_span_excerpt(word).text)) continue;
    *text = bore_span_trim((bore_span){text->start + bore_span_length(word), text->end});
    return true;
  }
  return false;
}

static void take_counts(fields *from, bore_board *board) {
  const bore_span field = take_field(from);
  bore_span rest = field;
  const bool has_columns = bore_cell_count(take_digits(&rest), &board->columns);
  rest = bore_span_trim(rest);
  if (!has_columns || !skip_any(&rest, "x * \xC3\x97") || !bore_cell_count(rest, &board->rows)) {
    note_fault(from, field, "the columns and rows");
  }
}

// A number with no unit is `bare_unit_m` long, and may be up to 1: a bare 25 could be anything.
static double take_length(fields *from, double bare_unit_m) {
  const bore_span field = take_field(from);
  bore_number number = {0};
  const char *end = field.start < field.end ? bore_parse_number(field.start, true, &number) : NULL;
  if (end == field.end && number.real <= 1) return number.real * bare_unit_m;
  if (end && end < field.end) {
    const bore_excerpt unit = bore_span_excerpt(bore_span_trim((bore_span){end, field.end}));
    const double per_metre = 1 / bore_unit_size(unit.text, BORE_LENGTH);
    if (isfinite(per_metre)) return number.real / per_metre;
  }
  note_fault(from, field, "a length with its unit");
  return 0;
}

// Returns how many markers the dictionary has.
static size_t take_dictionary(fields *from, bore_board *board) {
  const bore_span field = take_field(from);
  bore_span rest = field;
  skip_any(&rest, "dict_");
  skip_any(&rest, "apriltag_ tag");
  for (board->markers = 0; bore_markers_name(board->markers); board->markers++) {
    if (!skip_any(&rest, bore_markers_name(board->markers))) continue;
    size_t count = bore_marker_family_of(board->markers)->count;
    if (rest.start == rest.end) return count;
    if (skip_any(&rest, "_ -") && bore_cell_count(rest, &count)) return count;
    break;
  }
  note_fault(from, field, "a dictionary (4x4, 5x5, 6x6 or 7x7 with its size, or 36h11)");
  return 0;
}

static void take_extras(fields *from, bore_board *board) {
  while (from->rest.start) {
    const bore_span field = take_field(from);
    bore_span rest = field;
    if (field.start == field.end) return;
    if (board->kind == BORE_BOARD_CHARUCO &&
        (bore_span_is(field, "legacy") || bore_span_is(field, "current"))) {
      board->is_legacy = bore_span_is(field, "legacy");
      board->is_layout_sure = true;
    } else if (board->kind == BORE_BOARD_CHESSBOARD || !skip_any(&rest, "first=") ||
               !bore_cell_count(rest, &board->first_marker)) {
      note_fault(from, field, "a part of such a board");
    }
  }
}

static void take_charuco(fields *from, bore_board *board) {
  board->square_m = take_length(from, 1);
  board->marker_m = take_length(from, 1);
  const size_t available = take_dictionary(from, board);
  take_extras(from, board);
  const size_t needed = board->first_marker + bore_board_marker_count(board);
  if (!from->fault.text[0] && needed > available) {
    bore_reason_append(&from->fault, "it needs %zu markers, and the dictionary has %zu", needed,
                       available);
  }
}

bool bore_board_kind_named(bore_span name, bore_board_kind *kind) {
  for (*kind = 0; *kind < BORE_COUNT_OF(kinds); ++*kind) {
    if (bore_name_among(bore_span_excerpt(name).text, kinds[*kind].names)) return true;
  }
  return false;
}

bore_status bore_parse_board(const char *text, bore_board *board, bore_reason *reason) {
  const bore_excerpt excerpt = bore_span_excerpt(bore_span_of(text));
  fields from = {.rest = bore_span_of(text)};
  *board = (bore_board){0};
  if (!bore_board_kind_named(take_field(&from), &board->kind)) {
    return bore_fail(reason, BORE_BAD_INPUT,
                     "'%s' is neither a file nor a board; give a Kalibr target file, a table id, "
                     "x, y, z, or one like %s, %s or %s",
                     excerpt.text, kinds[0].example, kinds[1].example, kinds[2].example);
  }
  take_counts(&from, board);
  if (board->kind == BORE_BOARD_CHARUCO) {
    take_charuco(&from, board);
  } else if (board->kind == BORE_BOARD_APRILGRID) {
    board->markers = BORE_MARKERS_36H11;
    board->marker_m = take_length(&from, 1);
    board->square_m = take_length(&from, board->marker_m);
  } else {
    board->square_m = take_length(&from, 1);
  }
  take_extras(&from, board);
  if (!from.fault.text[0] && bore_board_check(board, &from.fault) == BORE_OK) return BORE_OK;
  return bore_fail(reason, BORE_BAD_INPUT, "cannot use the board %s: %s; write it like %s",
                   excerpt.text, from.fault.text, kinds[board->kind].example);
}

static void append_number(bore_reason *text, double value, const char *unit) {
  char digits[BORE_NUMBER_BYTES + 1];
  *bore_print_float(digits, (float)value) = '\0';
  bore_reason_append(text, ":%s%s", digits, unit);
}

bore_reason bore_board_text(const bore_board *board) {
  bore_reason text = {{0}};
  if (board->kind == BORE_BOARD_POINTS) {
    bore_reason_append(&text, "a list of %zu points", board->point_count);
    return text;
  }
  bore_reason_append(&text, "%s:%zux%zu", bore_board_kind_name(board->kind), board->columns,
                     board->rows);
  if (board->kind != BORE_BOARD_APRILGRID) append_number(&text, 1e3 * board->square_m, "mm");
  if (board->kind == BORE_BOARD_CHESSBOARD) return text;
  append_number(&text, 1e3 * board->marker_m, "mm");
  if (board->kind == BORE_BOARD_APRILGRID) {
    append_number(&text, board->square_m / board->marker_m, "");
  } else {
    bore_reason_append(&text, ":%s", bore_markers_name(board->markers));
    if (board->is_legacy || board->is_layout_sure)
      bore_reason_append(&text, board->is_legacy ? ":legacy" : ":current");
  }
  if (board->first_marker > 0) bore_reason_append(&text, ":first=%zu", board->first_marker);
  return text;
}
