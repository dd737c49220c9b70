#include "io/text/plain.h"

#include <iconv.h>

#include "base/sizes.h"
#include "io/text/number.h"

bore_status bore_decode_text(bore_input *input) {
  const bore_span bytes = {input->bytes, input->bytes + input->size};
  if (!bore_span_starts_with(bytes, "\xFF\xFE") && !bore_span_starts_with(bytes, "\xFE\xFF")) {
    return BORE_OK;
  }
  char *from = input->bytes;
  size_t left = input->size, room = input->size / 2 * 3;  // Two bytes become up to three.
  char *const text = BORE_NEW(&input->storage->file, char, room + 1);
  if (!text) return BORE_NO_MEMORY;
  iconv_t converter = iconv_open("UTF-8", "UTF-16");
  if ((intptr_t)converter == -1) return bore_system_failure(input->reason, "decode", input->path);
  char *end = text;
  const bool is_whole = iconv(converter, &from, &left, &end, &room) != SIZE_MAX;
  iconv_close(converter);
  if (!is_whole) {
    return bore_refuse(input, 0, "it starts as UTF-16, but byte %zu is none; save it as UTF-8",
                       input->size - left);
  }
  *end = '\0';
  input->bytes = text;
  input->size = (size_t)(end - text);
  return BORE_OK;
}

bore_status bore_load_text(bore_input *input, const char *path, bore_reason *reason) {
  const bore_status status = bore_input_load(input, path, reason);
  return status == BORE_OK ? bore_decode_text(input) : status;
}

bore_status bore_peek_text(bore_input *input, const char *path) {
  bore_status status = bore_input_peek(input, path);
  const bool is_cut = input->size == BORE_PEEK_BYTES;
  if (status == BORE_OK) status = bore_decode_text(input);
  if (status != BORE_OK || !is_cut) return status;
  while (input->size > 0 && !strchr("\r\n", input->bytes[input->size - 1])) input->size--;
  input->bytes[input->size] = '\0';
  return BORE_OK;
}

// Between a digit and three more, a space may group thousands. That one stays, and is refused.
static bool may_group(const bore_input *input, const char *at, size_t length) {
  return at > input->bytes && bore_is_digit(at[-1]) && strspn(at + length, "0123456789") == 3;
}

// Each replacement is as long as what it replaces.
static void replace_all(const bore_input *input, const char *typeset, const char *plain) {
  const size_t length = strlen(typeset);
  for (char *at = input->bytes; (at = strchr(at, typeset[0])); at++) {
    if (strncmp(at, typeset, length) == 0 && !may_group(input, at, length)) {
      memcpy(at, plain, length);
    }
  }
}

// The first bracket of the first lines that opens a list of numbers, as in `[[1 0`, `T = [1, 0` or
// `array([[1., 0.`. Returns the start of its line, or NULL.
static char *find_printed_array(const bore_input *input) {
  enum { MOST_TITLE_LINES = 16 };
  bore_lines lines = bore_lines_of(input->bytes, input->size);
  for (bore_span line; lines.number < MOST_TITLE_LINES && bore_take_line(&lines, &line);) {
    const char *open = memchr(line.start, '[', bore_span_length(line));
    const bore_span before = bore_span_trim((bore_span){line.start, open ? open : line.start});
    const bool is_value = before.start == before.end || strchr("=(:", before.end[-1]);
    bore_number number;
    if (!open || !is_value || bore_strip_comment_mark(&line)) continue;
    const char *end = bore_parse_number(open + strspn(open, "[ \t\r\n"), false, &number);
    if (end && *end && strchr(", \t\r\n", *end)) {
      return input->bytes + (line.start - input->bytes);
    }
  }
  return NULL;
}

static void blank_brackets(char *array) {
  const char newline = strchr(array, '\r') && !strchr(array, '\n') ? '\r' : '\n';
  memset(array, ' ', strcspn(array, "["));
  for (char *at = array; (at = strpbrk(at, "[];")); at++) {
    // What ends a row goes too, and after the last row anything, such as a dtype.
    size_t length = *at == '[' ? 1 : strspn(at, "];, \t");
    if (at[length] == ')') length = strcspn(at, "\r\n");
    const bool next_row_follows = *at != '[' && !strchr("\r\n", at[length]);
    memset(at, ' ', length);
    if (next_row_follows) *at = newline;
  }
  char *type = strstr(array, "dtype=");  // On a line of its own.
  if (type) memset(type, ' ', strcspn(type, "\r\n"));
}

void bore_undress_table(const bore_input *input) {
  static const char *const typeset[][2] = {
      {"\u00A0", "  "}, {"\u202F", "   "}, {"\u3000", "   "}, {"\uFF08", "  ("}, {"\uFF09", ")  "},
  };
  unsigned char bits = 0;
  for (size_t i = 0; i < input->size; i++) bits |= (unsigned char)input->bytes[i];
  for (size_t i = 0; bits >= 0x80 && i < BORE_COUNT_OF(typeset); i++) {
    replace_all(input, typeset[i][0], typeset[i][1]);
  }
  char *array = find_printed_array(input);
  if (array) blank_brackets(array);
}
