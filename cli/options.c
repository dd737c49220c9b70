#include "options.h"

#include <assert.h>
#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

#include "base/sizes.h"
#include "io/file.h"
#include "io/recording/files.h"

enum {
  MAX_OPTIONS = 32,
  FIRST_LONG_CODE = 256,  // getopt's codes for options that have no letter lie above every letter.
};

cli_common_settings cli_common;

const char *const cli_device_names[] = {"cpu", "cuda", NULL};

static const char *simd_name(int index) {
  return bore_simd_name((bore_simd)index);
}

static const cli_option common_options[] = {
    {"simd", "use narrower vectors than the CPU's widest; or set BORESIGHT_SIMD",
     .choice = &cli_common.simd, .choice_name = simd_name},
    {"threads", "use this many threads (default: all cores)", "N", .whole = &cli_common.threads},
    {"json", "print one JSON object instead of the summary", .flag = &cli_common.json},
    {"help", "show this help", .letter = 'h', .flag = &cli_common.help},
    {0},
};
static const cli_option *const simd_option = &common_options[0];

const cli_option *cli_option_at(const cli_command *command, size_t index) {
  size_t own = 0;
  while (command->options && command->options[own].name) own++;
  const cli_option *option = index < own ? &command->options[index] : &common_options[index - own];
  return option->name ? option : NULL;
}

static const char *choice_at(const cli_option *option, int index) {
  return option->choices ? option->choices[index] : option->choice_name(index);
}

cli_spelling cli_option_spelling(const cli_option *option) {
  cli_spelling spelling;
  snprintf(spelling.text, sizeof spelling.text, "--%s%s%s", option->name,
           option->value_name ? " " : "", option->value_name ? option->value_name : "");
  for (int i = 0; option->choice && choice_at(option, i); i++) {
    const size_t used = strlen(spelling.text);
    snprintf(spelling.text + used, sizeof spelling.text - used, "%c%s", i ? '|' : ' ',
             choice_at(option, i));
  }
  return spelling;
}

double cli_take_unit(const char **text, bore_dimension dimension) {
  char unit[16] = "";
  if (sscanf(*text, "%15[a-zA-Z]", unit) != 1) return 1;
  *text += strlen(unit);
  return bore_unit_size(unit, dimension);
}

static bore_dimension dimension_of(const cli_option *option) {
  if (strcmp(option->value_name, "M") == 0) return BORE_LENGTH;
  return strcmp(option->value_name, "S") == 0 ? BORE_TIME : BORE_UNITLESS;
}

// The program never leaves the C locale, so the decimal mark is always a point.
static bore_status store_number(const cli_option *option, const char *value, cli_call *call) {
  char *unit = NULL;
  double number = strtod(value, &unit);
  const char *end = unit;
  if (unit != value) number *= cli_take_unit(&end, dimension_of(option));
  if (option->number) {
    *option->number = number;
    if (!*end && isfinite(number)) return BORE_OK;
    return cli_wrong_usage(call, "--%s needs a number, such as -0.25, not \"%s\"", option->name,
                           value);
  }
  *(option->positive ? option->positive : option->not_negative) = number;
  if (!*end && isfinite(number) && (option->positive ? number > 0 : number >= 0)) return BORE_OK;
  return cli_wrong_usage(call, "--%s needs a number %s, such as 0.25, not \"%s\"", option->name,
                         option->positive ? "above zero" : "from zero up", value);
}

static bore_status store_whole(const cli_option *option, const char *value, cli_call *call) {
  char *end = NULL;
  errno = 0;
  *option->whole = strtoull(value, &end, 10);
  if (isdigit((unsigned char)*value) && !*end && !errno) return BORE_OK;
  return cli_wrong_usage(call, "--%s needs a whole number, not \"%s\"", option->name, value);
}

static bore_status store_choice(const cli_option *option, const char *value, cli_call *call) {
  for (int i = 0; choice_at(option, i); i++) {
    if (strcasecmp(value, choice_at(option, i)) != 0) continue;
    *option->choice = i;
    return BORE_OK;
  }
  return cli_wrong_usage(call, "\"%s\" is not among %s", value, cli_option_spelling(option).text);
}

static bore_status store(const cli_option *option, const char *value, cli_call *call) {
  if (option->flag) {
    *option->flag = true;
    return BORE_OK;
  }
  // Another option in the place of a forgotten value would otherwise become a file's name.
  const bool is_option = value[0] == '-' && (value[1] == '-' || isalpha((unsigned char)value[1]));
  if (!*value || is_option) return cli_wrong_usage(call, "--%s needs a value", option->name);
  if (option->positive || option->not_negative || option->number) {
    return store_number(option, value, call);
  }
  if (option->whole) return store_whole(option, value, call);
  if (option->choice) return store_choice(option, value, call);
  if (option->inputs) {
    cli_paths *list = option->inputs;
    if (list->count == BORE_COUNT_OF(list->paths)) {
      return cli_wrong_usage(call, "give --%s at most %zu times", option->name, list->count);
    }
    list->paths[list->count++] = value;
  }
  if (option->text) *option->text = value;
  if (option->input) *option->input = value;
  if (option->output) *option->output = value;
  return BORE_OK;
}

// A command's options as getopt_long() takes them.
typedef struct {
  struct option names[MAX_OPTIONS + 1];
  char letters[2 * MAX_OPTIONS + 2];
} getopt_tables;

static getopt_tables tables_for(const cli_command *command) {
  getopt_tables tables = {.letters = ":"};  // The colon tells a missing value from a wrong name.
  char *letter = tables.letters + 1;
  const cli_option *option = NULL;
  for (int i = 0; (option = cli_option_at(command, (size_t)i)); i++) {
    assert(i < MAX_OPTIONS);
    tables.names[i] = (struct option){option->name, option->flag ? no_argument : required_argument,
                                      NULL, option->letter ? option->letter : FIRST_LONG_CODE + i};
    if (option->letter) *letter++ = option->letter;
    if (option->letter && !option->flag) *letter++ = ':';
  }
  return tables;
}

static bore_status read_options(const cli_command *command, int count, char **arguments,
                                cli_call *call) {
  const getopt_tables tables = tables_for(command);
  for (;;) {
    const int code = getopt_long(count, arguments, tables.letters, tables.names, NULL);
    if (code == -1) return BORE_OK;
    if (code == ':') return cli_wrong_usage(call, "%s needs a value", arguments[optind - 1]);
    if (code == '?' && optopt > 0 && optopt < FIRST_LONG_CODE) {
      return cli_wrong_usage(call, "cannot use the option -%c", optopt);
    }
    if (code == '?')
      return cli_wrong_usage(call, "cannot use the option %s", arguments[optind - 1]);
    size_t index = 0;
    while (tables.names[index].val != code) index++;
    const bore_status status = store(cli_option_at(command, index), optarg, call);
    if (status != BORE_OK) return status;
  }
}

// Also under another spelling, or through a link, or as a part of the recording that `a` names.
static bool same_file(const char *a, const char *b) {
  if (bore_recording_includes(a, b)) return true;
  struct stat file_a;
  struct stat file_b;
  if (stat(a, &file_a) != 0 || stat(b, &file_b) != 0) return strcmp(a, b) == 0;
  return file_a.st_dev == file_b.st_dev && file_a.st_ino == file_b.st_ino;
}

// Whether an argument other than `output` itself names the same file.
static bool named_twice(const cli_command *command, const cli_call *call, const char *output) {
  for (size_t i = 0; i < call->operand_count; i++) {
    if (call->operands[i] != output && same_file(call->operands[i], output)) return true;
  }
  const cli_option *option = NULL;
  for (size_t i = 0; (option = cli_option_at(command, i)); i++) {
    const char **path = option->input ? option->input : option->output;
    if (path && *path && *path != output && same_file(*path, output)) return true;
    for (size_t k = 0; option->inputs && k < option->inputs->count; k++) {
      if (same_file(option->inputs->paths[k], output)) return true;
    }
  }
  return false;
}

static bore_status check_output(const cli_command *command, cli_call *call, const char *output) {
  call->writes_to_stdout |= bore_is_standard_output(output);
  if (!named_twice(command, call, output)) return BORE_OK;
  return cli_wrong_usage(call, "%s is an input or another output too; write to another name",
                         output);
}

static bore_status check_outputs(const cli_command *command, cli_call *call) {
  bore_status status = BORE_OK;
  const cli_option *option = NULL;
  for (size_t i = 0; status == BORE_OK && (option = cli_option_at(command, i)); i++) {
    if (option->output && *option->output) status = check_output(command, call, *option->output);
  }
  if (status != BORE_OK || !command->last_operand_is_output) return status;
  return check_output(command, call, call->operands[call->operand_count - 1]);
}

bore_status cli_parse(const cli_command *command, int count, char **arguments, cli_call *call) {
  const char *simd = getenv("BORESIGHT_SIMD");
  if (simd && *simd && store(simd_option, simd, call) != BORE_OK) {
    return cli_wrong_usage(call, "BORESIGHT_SIMD is \"%s\", which is not among %s", simd,
                           cli_option_spelling(simd_option).text);
  }
  const bore_status status = read_options(command, count, arguments, call);
  if (status != BORE_OK || cli_common.help) return status;

  call->operands = arguments + optind;
  call->operand_count = (size_t)(count - optind);
  if (call->operand_count < command->min_operands || call->operand_count > command->max_operands) {
    return cli_wrong_usage(call, "expected %s, but got %zu argument%s", command->operands,
                           call->operand_count, call->operand_count == 1 ? "" : "s");
  }
  return check_outputs(command, call);
}
