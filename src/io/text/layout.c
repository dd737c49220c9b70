#include "io/text/layout.h"

#include <math.h>

#include "base/sizes.h"
#include "io/text/date.h"
#include "io/text/heading.h"
#include "io/text/number.h"
#include "io/text/rows.h"
#include "io/text/units.h"

// The layout is judged by so many lines, of so many bytes each.
enum { SAMPLE_LINES = 256, LONGEST_LINE_BYTES = BORE_MOST_COLUMNS * BORE_NUMBER_BYTES };

// Titles and comments above the first row.
enum { MOST_PREAMBLE_LINES = 10000 };

// A line with so many labels beyond twice the columns is read no further.
enum { MOST_SPARE_LABELS = 16 };

// Where two fit equally, the earlier is right: the later ones also occur within cells.
static const char separators[] = ";\t,| ";

// What a line holds when it is split at one separator.
typedef struct {
  size_t cells, filled;  // All, and up to the last that is not empty.
  size_t numbers, texts;
  bool starts_with_text;
} line_shape;

// The sample under one separator.
typedef struct {
  char separator;
  line_shape shapes[SAMPLE_LINES];
  size_t count;
  line_shape typical;  // The kind of line that holds most of the numbers,
  size_t score;        // and how many it holds.
} reading;

static line_shape shape_of(bore_span line, char separator) {
  line_shape shape = {0};
  for (bore_span cell; bore_take_cell(&line, separator, &cell);) {
    shape.cells++;
    if (cell.start == cell.end) continue;
    bore_number number;
    const bool is_number = bore_cell_number(cell, &number);
    if (shape.filled == 0) shape.starts_with_text = !is_number;
    shape.filled = shape.cells;
    shape.numbers += is_number;
    shape.texts += !is_number;
  }
  return shape;
}

// A title with a number in it may happen to have as many words as a row has cells.
static bool are_alike(line_shape a, line_shape b) {
  const bool is_title = a.texts != b.texts && 2 * bore_min_size(a.numbers, b.numbers) <=
                                                  bore_max_size(a.numbers, b.numbers);
  return a.cells == b.cells && !is_title;
}

static void read_sample(bore_lines lines, char separator, reading *sample) {
  *sample = (reading){.separator = separator};
  for (bore_span line; sample->count < SAMPLE_LINES && bore_take_line(&lines, &line);) {
    if (bore_line_is_blank(line) || bore_strip_comment_mark(&line)) continue;
    line.end = line.start + bore_min_size(bore_span_length(line), LONGEST_LINE_BYTES);
    sample->shapes[sample->count++] = shape_of(line, separator);
  }
  for (size_t i = 0; i < sample->count; i++) {
    const line_shape *shape = &sample->shapes[i];
    size_t score = 0;
    for (size_t j = 0; j < sample->count; j++) {
      if (are_alike(*shape, sample->shapes[j])) score += sample->shapes[j].numbers;
    }
    if (score > sample->score ||
        (score == sample->score && shape->numbers > sample->typical.numbers)) {
      sample->score = score;
      sample->typical = *shape;
    }
  }
}

// Tabs that only line columns up leave empty cells, while every row has all its numbers.
static bool tabs_are_padding(const reading *sample) {
  bool has_gaps = false;
  for (size_t i = 0; i < sample->count; i++) {
    const line_shape *shape = &sample->shapes[i];
    if (shape->texts > 0 || shape->numbers == 1) continue;
    if (shape->numbers != sample->typical.numbers) return false;
    has_gaps |= shape->numbers < shape->filled;
  }
  return has_gaps;
}

// One column with decimal commas looks like two, except in its header or at a whole number.
static bool commas_are_decimal(const reading *sample) {
  bool has_single_cell = false;
  for (size_t i = 0; i < sample->count; i++) {
    const line_shape *shape = &sample->shapes[i];
    if (shape->cells > 1 && (shape->cells > 2 || shape->numbers < 2)) return false;
    has_single_cell |= shape->cells == 1;
  }
  return has_single_cell;
}

// Between tabs, the space in a label such as "Point 7" frees a number but leaves as much text.
static bool fits_better(const reading *sample, const reading *best) {
  const bool has_less_text = sample->typical.texts < best->typical.texts;
  if (sample->score == best->score) return sample->score > 0 && has_less_text;
  const bool splits_labels =
      best->separator == '\t' && sample->separator == ' ' && best->typical.numbers > 1;
  return sample->score > best->score && (has_less_text || !splits_labels);
}

static void choose_separator(bore_lines lines, reading *best) {
  read_sample(lines, separators[0], best);
  for (const char *separator = separators + 1; *separator; separator++) {
    reading sample;
    read_sample(lines, *separator, &sample);
    if (*separator == '\t' && tabs_are_padding(&sample)) continue;
    if (*separator == ',' && best->score > 0 && commas_are_decimal(&sample)) continue;
    if (fits_better(&sample, best)) *best = sample;
  }
}

static size_t count_columns(const reading *sample) {
  size_t count = 0;
  for (size_t i = 0; i < sample->count; i++) {
    const line_shape *shape = &sample->shapes[i];
    if (shape->cells == sample->typical.cells) count = bore_max_size(count, shape->filled);
  }
  return count;
}

// A damaged first row must count as a row, and be refused, rather than pass for a title.
static bool is_row(line_shape shape, line_shape typical) {
  if (shape.numbers == 0) return false;
  if (shape.texts == 0 || shape.numbers >= typical.numbers) return true;
  return shape.cells == typical.cells &&
         (2 * shape.numbers > typical.numbers || !shape.starts_with_text);
}

typedef struct {
  size_t filled, named, known;
  size_t units;   // Cells that are only a unit.
  size_t scaled;  // Names with a length or an angle that is not in SI.
} label_counts;

static label_counts count_labels(bore_span line, char separator, const char *known_names,
                                 size_t column_count) {
  label_counts counts = {0};
  bore_heading heading;
  for (size_t cells = 1; cells <= 2 * column_count + MOST_SPARE_LABELS; cells++) {
    if (!bore_take_heading(&line, separator, &heading)) break;
    if (heading.text.start == heading.text.end) continue;
    const bore_excerpt whole = bore_span_excerpt(heading.text);
    counts.filled = cells;
    counts.named++;
    counts.known += bore_name_among(heading.name.text, known_names);
    counts.units += bore_is_unit(whole.text);
    const double si = fmax(bore_unit_size(heading.unit.text, BORE_LENGTH),
                           bore_unit_size(heading.unit.text, BORE_ANGLE));
    counts.scaled += si > 0 && si != 1;
  }
  return counts;
}

// What has been seen above the first row.
typedef struct {
  const char *known_names;
  size_t most_known;
  size_t stray_line;   // Text between the header and the rows.
  size_t misfit_line;  // Plainly a header, but of too few or too many columns.
} preamble;

// Whether the line is the best header so far, when split at `separator`.
static bool try_header(bore_layout *layout, preamble *seen, bore_label_row row, bool is_comment) {
  const label_counts counts =
      count_labels(row.text, row.separator, seen->known_names, layout->column_count);
  if (counts.filled != layout->column_count) {
    // R and pandas may leave the column of their index unnamed.
    const bool is_header =
        2 * counts.known >= counts.named || counts.filled + 1 == layout->column_count;
    if (!is_comment && counts.known >= 3 && is_header) seen->misfit_line = row.line;
    return false;
  }
  // Any few words can be split at spaces, so there only a known name or a unit shows a header.
  const bool is_explicit = !is_comment && row.separator != ' ' && 2 * counts.named > counts.filled;
  if (counts.known < seen->most_known) return false;
  const bool may_be_prose =  // Such as "z is vertical".
      row.separator == ' ' && counts.known == 1 && (counts.filled == 3 || counts.filled == 4);
  const bool has_names = counts.known > 0 && !(is_comment && may_be_prose);
  if (!has_names && counts.scaled < 2 && !is_explicit) return false;
  layout->header = row;
  layout->units.line = 0;
  *seen = (preamble){.known_names = seen->known_names, .most_known = counts.known};
  return true;
}

// A header need not be separated as the rows are.
static bool try_loose_header(bore_layout *layout, preamble *seen, bore_span text, size_t line) {
  for (const char *separator = separators; *separator; separator++) {
    if (try_header(layout, seen, (bore_label_row){text, *separator, line}, true)) return true;
  }
  return false;
}

static void read_preamble_line(bore_layout *layout, preamble *seen, bore_span text, size_t line,
                               bool is_comment) {
  const bore_label_row row = {text, layout->separator, line};
  const label_counts counts =
      count_labels(text, row.separator, seen->known_names, layout->column_count);
  const bool names_units = counts.units >= 2 && counts.known < counts.units;
  if (layout->header.line && names_units && counts.filled <= layout->column_count) {
    layout->units = row;
    return;
  }
  if (try_header(layout, seen, row, is_comment)) return;
  if (try_loose_header(layout, seen, text, line)) return;
  const char *colon = memchr(text.start, ':', bore_span_length(text));  // As in "columns: t x y z".
  if (colon && try_loose_header(layout, seen, (bore_span){colon + 1, text.end}, line)) return;
  const bool is_rule = strspn(text.start, "-=_+|,; \t\r") >= bore_span_length(text);
  if (!is_comment && !is_rule && seen->most_known > 0) seen->stray_line = line;
}

// Whether a header comes before any sound row, which makes this line a title with numbers in it.
static bool precedes_header(bore_span line, bore_lines after, const bore_layout *layout,
                            line_shape typical, const char *known_names) {
  for (size_t i = 0; i < SAMPLE_LINES; i++) {
    const line_shape shape = shape_of(line, layout->separator);
    if (shape.cells == typical.cells && shape.texts <= typical.texts && shape.numbers) return false;
    const label_counts counts =
        count_labels(line, layout->separator, known_names, layout->column_count);
    if (shape.numbers == 0 && counts.filled == layout->column_count && counts.known) return true;
    if (!bore_take_line(&after, &line)) break;
  }
  return false;
}

// pandas heads unnamed columns 0, 1, 2, which is also a point.
static bool may_be_numbered_header(bore_span line, bore_lines after) {
  bore_span next;
  line.start += *line.start == ',';
  return bore_span_starts_with(line, "0,1,2") && !memchr(line.start, '.', bore_span_length(line)) &&
         bore_take_line(&after, &next) && memchr(next.start, '.', bore_span_length(next));
}

// MATLAB displays "1.0e+03 *" above numbers that it has divided by that.
static bool is_common_factor(bore_span line) {
  return bore_span_starts_with(bore_take_word(&line), "1.0e") &&
         bore_span_is(bore_take_word(&line), "*");
}

// With no number in it, a file may still be a list of dates, as KITTI's timestamps.txt is.
static bore_status lay_out_without_numbers(const bore_input *input, bore_lines lines,
                                           bore_layout *layout) {
  *layout = (bore_layout){.separator = ';', .column_count = 1, .body = lines};
  bore_span line, last = bore_span_of("");
  int64_t stamp_ns;
  while (lines.number < SAMPLE_LINES && bore_take_line(&lines, &line)) {
    if (!bore_line_is_blank(line)) last = bore_span_trim(line);
    if (lines.number == 1 && bore_cell_date(last, &stamp_ns)) return BORE_OK;
  }
  return bore_refuse(input, 0,
                     "there is no row of numbers within the first %d lines, which end in \"%s\"; "
                     "write numbers without units or grouping, and between them plain commas, "
                     "semicolons, tabs or spaces",
                     SAMPLE_LINES, bore_span_excerpt(last).text);
}

static bore_status find_first_row(const bore_input *input, const char *known_names,
                                  line_shape typical, bore_layout *layout) {
  preamble seen = {.known_names = known_names};
  bore_lines lines = layout->body;
  bore_span line = lines.rest;
  for (; bore_take_line(&lines, &line); layout->body = lines) {
    if (bore_line_is_blank(line)) continue;
    const bool is_comment = bore_strip_comment_mark(&line);
    const line_shape shape = shape_of(line, layout->separator);
    if (!is_comment && is_row(shape, typical) &&
        (seen.most_known > 0 || !precedes_header(line, lines, layout, typical, known_names))) {
      layout->starts_with_count = shape.filled == 1 && layout->column_count >= 3;
      break;
    }
    if (lines.number > MOST_PREAMBLE_LINES) {
      return bore_refuse(input, lines.number, "up to %d lines may precede the rows; remove some",
                         MOST_PREAMBLE_LINES);
    }
    if (is_common_factor(line)) {
      return bore_refuse(input, lines.number,
                         "MATLAB's display has a common factor and few digits; save the matrix "
                         "with writematrix");
    }
    read_preamble_line(layout, &seen, line, lines.number, is_comment);
  }
  if (seen.misfit_line && seen.most_known == 0) {
    return bore_refuse(input, seen.misfit_line,
                       "the header does not match the %zu columns below it; name each once",
                       layout->column_count);
  }
  if (seen.stray_line) {
    return bore_refuse(input, seen.stray_line,
                       "this is neither the header nor a row of numbers; correct or remove it");
  }
  if (!layout->header.line && may_be_numbered_header(line, lines)) {
    return bore_refuse(input, lines.number,
                       "0,1,2 may be a row or the numbers of the columns; put names such as x,y,z "
                       "above it or in its place");
  }
  return BORE_OK;
}

bore_status bore_find_layout(const bore_input *input, const char *known_names,
                             bore_layout *layout) {
  const char *quote = strchrnul(input->bytes, '"'), *zero = strchr(quote, '\0');
  if (zero < input->bytes + input->size) {
    return bore_refuse(input, 0,
                       "byte %zu is zero, so this is no plain text; save it as a table in UTF-8, "
                       "such as CSV, or in another supported format",
                       (size_t)(zero - input->bytes));
  }
  bore_lines lines = bore_lines_of(input->bytes, input->size);
  lines.has_quotes = quote < zero;
  reading sample;
  choose_separator(lines, &sample);
  if (sample.score == 0) return lay_out_without_numbers(input, lines, layout);
  *layout = (bore_layout){
      .separator = sample.separator, .column_count = count_columns(&sample), .body = lines};
  if (layout->column_count > BORE_MOST_COLUMNS) {
    return bore_refuse(input, 0, "a row may have up to %d values; give each record its own line",
                       BORE_MOST_COLUMNS);
  }
  return find_first_row(input, known_names, sample.typical, layout);
}
