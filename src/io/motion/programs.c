// The positions in a robot's own program, in the order in which they are written.
#include <string.h>

#include "base/sizes.h"
#include "frames/convention.h"
#include "io/motion/tables.h"
#include "io/text/number.h"

// A larger file is a table, and is spared the search.
enum { MOST_PROGRAM_BYTES = 8 << 20 };

typedef struct {
  const char *robot;    // As a convention names it.
  const char *pattern;  // A space is any blanks, # one of the pose's numbers, and * any digits.
  const char *mark;     // What the file must hold too.
} language;

// Where a pattern runs on past the pose, that tells a position from a tool's or a base's frame.
static const language languages[] = {
    {"kuka", "{ X # , Y # , Z # , A # , B # , C # , S", ""},
    {"fanuc", "X = # mm , Y = # mm , Z = # mm , W = # deg , P = # deg , R = # deg", ""},
    {"abb", "[ [ # , # , # ] , [ # , # , # , # ] , [", ""},
    {"ur", "p[ # , # , # , # , # , # ]", ""},
    {"yaskawa", "C*=# , # , # , # , # , #", "///RECTAN"},  // Other jobs count a motor's pulses.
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

// A comment of KUKA, ABB or UR, or the setting of a UR's tool.
static bool is_idle(bore_span line) {
  line = bore_span_trim(line);
  return strchr(";!#", *line.start) || bore_span_starts_with(line, "set_tcp");
}

// Counts the positions, and writes them unless `rows` is NULL. One may run over several lines.
static size_t find_positions(const language *spoken, const char *text, bore_pose_row *rows) {
  size_t count = 0;
  bore_span line = {text, text};  // That of the last match.
  while ((text = strchr(text, spoken->pattern[0]))) {
    bore_pose_row row;
    const char *end = match(spoken->pattern, text, &row);
    while (end && line.end <= text) {
      line.start = line.end + strspn(line.end, "\r\n");
      line.end = line.start + strcspn(line.start, "\r\n");
    }
    if (end && !is_idle(line)) {
      if (rows) rows[count] = row;
      count++;
    }
    text = end ? end : text + 1;
  }
  return count;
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
