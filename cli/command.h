// What a command declares, and what it is given to run with. A command converts its arguments,
// calls the library and fills in the call; main.c prints the outcome and chooses the exit code.
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include <boresight/describe.h>
#include <jansson.h>

typedef struct {
  const char *paths[64];
  size_t count;
} cli_paths;

// An option, for the parser and for the help. Exactly one place for its value is set: that chooses
// how the value is checked, and where it goes. An option that is not given leaves its place as it
// was.
typedef struct {
  const char *name;  // Without the dashes. NULL ends a table.
  const char *help;
  const char *value_name;  // Such as "FILE"; "M" and "S" take units. Flags and choices have none.
  char letter;             // The short form, if any.

  bool *flag;
  double *positive;                       // Finite, and above zero.
  double *not_negative;                   // Finite.
  double *number;                         // Finite, of either sign.
  uint64_t *whole;                        // Zero or more.
  int *choice;                            // An index into `choices`, or for `choice_name`.
  const char *const *choices;             // Ends with NULL.
  const char *(*choice_name)(int index);  // For names that the library keeps. NULL past the last.
  const char **text;
  const char **input;   // A file that is read.
  const char **output;  // A file that is written. It is refused if it is also an input.
  cli_paths *inputs;    // Files that are read, one for each time that the option is given.
} cli_option;

typedef struct {
  char **operands;
  size_t operand_count;
  bore_compute compute;  // From --threads and --simd.

  FILE *summary;       // Text for a person. Printed at the end, unless --json was given.
  json_t *json;        // Keys for --json, beside `status`, `reason` and `compute_s`.
  bore_reason reason;  // Why the command did not return BORE_OK.
  bool wrong_usage;
  bool writes_to_stdout;  // An output is /dev/stdout, so the summary must go elsewhere.
  double compute_s;
} cli_call;

typedef struct {
  const char *name;         // One word, or two as in "calibrate cameras".
  const char *purpose;      // A few words, for the list of commands.
  const char *operands;     // Such as "SOURCE TARGET".
  const char *description;  // Lines of at most 80 characters, each with its newline.
  const char *examples;     // Likewise.
  size_t min_operands, max_operands;
  bool last_operand_is_output;  // The other operands count as inputs.
  const cli_option *options;    // NULL if it has only the common ones.
  bore_status (*run)(cli_call *call);
} cli_command;

// Every command, and then NULL.
extern const cli_command *const cli_commands[];

// Ends a command whose arguments make no sense together: `return cli_wrong_usage(call, ...);`.
__attribute__((format(printf, 2, 3))) bore_status cli_wrong_usage(cli_call *call,
                                                                  const char *format, ...);

// Adds to the summary and to the JSON's `warnings`, unless the text is empty.
void cli_warn(cli_call *call, const char *text);

// The time between these two adds to `compute_s`, which leaves files out.
void cli_timer_start(cli_call *call);
void cli_timer_stop(cli_call *call);

// Adds a result to the summary and to the JSON, if the status has one.
void cli_show_result(cli_call *call, const bore_description *description, const void *result,
                     bore_status status, bore_frame_names names);

#endif
