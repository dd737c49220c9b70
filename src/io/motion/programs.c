// The positions in a robot's own program, in the order in which they are written.
#include <string.h>

#include "base/sizes.h"
#include "base/status.h"
#include "frames/convention.h"
#include "io/motion/tables.h"
#include "io/text/number.h"

// A larger file is a table, and is spared the search.
enum { MOST_PROGRAM_BYTES = 8 << 20 };

typedef struct {
  const char *robot;    // As a convention names it.
  const char *pattern;  // A space is any blanks, # one of the pose's numbers, and * any digits.
  const char *mark;     // What the file must hold too.
  char comment;
  const char *arithmetic;  // The functions that make a position from others.
  const char *settings;    // The functions and arguments that take a tool or a frame, written as a
                           // position is.
} language;

// Where a pattern runs on past the pose, that tells a position from a tool's or a base's frame.
static const language languages[] = {
    {"kuka", "{ X # , Y # , Z # , A # , B # , C # , S", "", ';', "", ""},
    {"fanuc", "X = # mm , Y = # mm , Z = # mm , W = # deg , P = # deg , R = # deg", "", '!', "",
     ""},
    {"abb", "[ [ # , # , # ] , [ # , # , # , # ] , [", "", '!', "offs reltool", ""},
    {"ur", "p[ # , # , # , # , # , # ]", "", '#',
     "pose_trans pose_add pose_sub pose_inv interpolate_pose", "set_tcp force_mode tcp"},
    // Other jobs count a motor's pulses.
    {"yaskawa", "C*=# , # , # , # , # , #", "///RECTAN", '\'', "", ""},
};

// Returns the end of the match, or NULL.
static const char *match(const char *pattern, const char *text, bore_pose_row *row) {
  double values[7] = {0}, *value = values;
  for (; text && *pattern; pattern++) {
    if (*pattern == ' ' || *pattern == '*') {
      text += strspn(text, *pattern == ' ' ? " \t\r\n" : "0123456789");
    } else if (*pattern == '#') {
      bore_number number = {0};
      text = bore_parse_number(text, false, &number);
      *value++ = number.real;
    } else {
      text = *text == *pattern ? text + 1 : NULL;
    }
  }
  *row = (bore_pose_row){{values[0], values[1], values[2]},
                         {values[3], values[4], values[5], values[6]}};
  return text;
}

// A line of the program, which moves forwards only.
typedef struct {
  bore_span text;
  const char *comment;  // Where one starts, by itself or after a statement. Else the line's end.
  size_t number;
} code_line;

static const char *find_comment(bore_span line, char mark) {
  char last = ';';
  for (const char *at = line.start; at < line.end; at++) {
    if (*at == mark && strchr(")]};:", last)) return at;
    if (!bore_is_padding(*at, ' ')) last = *at;
  }
  return line.end;
}

// Moves on to the line of `at`, and tells whether that place is code and no comment.
static bool is_code(const language *spoken, const char *at, code_line *line) {
  while (line->text.end <= at) {
    const char *start = line->text.end;
    if (line->number++ > 0) start += start[0] == '\r' && start[1] == '\n' ? 2 : 1;
    line->text = (bore_span){start, start + strcspn(start, "\r\n")};
    line->comment = find_comment(line->text, spoken->comment);
  }
  return at < line->comment;
}

static bool is_in_name(char c) {
  return bore_is_letter(c) || bore_is_digit(c) || c == '_';
}

// The name before the bracket or the equals sign that ends `code`. Empty if neither does.
static bore_excerpt receiver_in(bore_span code) {
  code = bore_span_trim(code);
  if (code.start == code.end || !strchr("(=", code.end[-1])) return (bore_excerpt){""};
  const char *end = bore_span_trim((bore_span){code.start, code.end - 1}).end, *start = end;
  while (start > code.start && is_in_name(start[-1])) start--;
  return bore_span_excerpt((bore_span){start, end});
}

// The language's own, and the variables that hold a UR's tool.
static bore_reason list_settings(const language *spoken, const char *text) {
  bore_reason names = {""};
  bore_reason_append(&names, "%s", spoken->settings);
  while ((text = strstr(text, "set_tcp("))) {
    text += strlen("set_tcp(");
    text += strspn(text, " ");
    int length = 0;
    while (is_in_name(text[length])) length++;
    if (length > 0 && text[length] != '[') bore_reason_append(&names, " %.*s", length, text);
  }
  return names;
}

// Counts the positions, and writes them unless `rows` is NULL. One may run over several lines.
static size_t find_positions(const language *spoken, const char *text, bore_pose_row *rows) {
  const bore_reason settings = list_settings(spoken, text);
  size_t count = 0;
  code_line line = {.text = {text, text}};
  while ((text = strchr(text, spoken->pattern[0]))) {
    bore_pose_row row;
    const char *end = match(spoken->pattern, text, &row);
    if (end && is_code(spoken, text, &line) &&
        !bore_name_among(receiver_in((bore_span){line.text.start, text}).text, settings.text)) {
      if (rows) rows[count] = row;
      count++;
    }
    text = end ? end : text + 1;
  }
  return count;
}

// What such a function is given are offsets and frames, and the robot goes somewhere else.
static bore_status expect_no_arithmetic(const language *spoken, const bore_input *input) {
  code_line line = {.text = {input->bytes, input->bytes}};
  for (const char *at = input->bytes; (at = strchr(at, '(')); at++) {
    if (!is_code(spoken, at, &line)) continue;
    const bore_excerpt name = receiver_in((bore_span){line.text.start, at + 1});
    if (!bore_name_among(name.text, spoken->arithmetic)) continue;
    return bore_refuse(input, line.number,
                       "%s() computes a position while the program runs; log the robot's actual "
                       "poses, and give that file",
                       name.text);
  }
  return BORE_OK;
}

static const language *language_of(const bore_input *input) {
  if (input->size > MOST_PROGRAM_BYTES) return NULL;
  for (const language *spoken = languages; spoken < languages + BORE_COUNT_OF(languages);
       spoken++) {
    if (find_positions(spoken, input->bytes, NULL) > 0 && strstr(input->bytes, spoken->mark)) {
      return spoken;
    }
  }
  return NULL;
}

bool bore_is_robot_program(const bore_input *input) {
  return language_of(input) != NULL;
}

bore_status bore_poses_from_program(const bore_input *input, bore_pose_convention named,
                                    bore_motion_data *data) {
  const language *spoken = language_of(input);
  if (expect_no_arithmetic(spoken, input) != BORE_OK) return BORE_BAD_INPUT;
  bore_convention_from_name(spoken->robot, &data->convention, NULL);
  if (named.form && bore_rotation_width(named.form) != bore_rotation_width(data->convention.form)) {
    return bore_refuse(input, 0, "its positions are written as %s's; name no convention",
                       spoken->robot);
  }
  data->convention = bore_convention_overridden(data->convention, named);
  const size_t count = find_positions(spoken, input->bytes, NULL);
  bore_pose_row *rows = BORE_NEW(input->arena, bore_pose_row, count);
  bore_pose *poses = BORE_NEW(input->arena, bore_pose, count);
  if (!rows || !poses) return BORE_NO_MEMORY;
  find_positions(spoken, input->bytes, rows);
  for (size_t i = 0; i < count; i++) {
    bore_reason cause;
    if (bore_pose_from_row(&rows[i], data->convention, &poses[i], &cause) == BORE_OK) continue;
    return bore_refuse(input, 0, "in position %zu, %s", i + 1, cause.text);
  }
  data->trajectory = (bore_trajectory){.poses = poses, .count = count};
  data->rows = rows;
  data->has_positions = true;
  return BORE_OK;
}
