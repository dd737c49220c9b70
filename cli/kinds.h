// The kinds of file that `info` and `convert` know. Each has its own file, kind_NAME.c.
#ifndef CLI_KINDS_H
#define CLI_KINDS_H

#include "command.h"

// The options of both commands. What was not given is NULL or 0.
typedef struct {
  const char *format, *transform_path, *convention, *stamps_path, *sensor, *topic;
  double voxel_m;
} cli_file_options;

typedef struct {
  const char *noun;     // Such as "a cloud".
  const char *options;  // The names of the options that apply to it, each between spaces.

  // Whether a file is of this kind. It must not read from a pipe.
  bool (*holds)(const char *path, const cli_file_options *options);
  const char *(*format_name)(size_t index);  // For --to. NULL past the last.

  bore_status (*info)(cli_call *call, const cli_file_options *options);
  bore_status (*convert)(cli_call *call, const cli_file_options *options);  // May be NULL.
} cli_kind;

// The kind of the first operand. An option that does not suit it is wrong usage.
bore_status cli_kind_of(cli_call *call, const cli_option *table, cli_file_options *options,
                        const cli_kind **kind);

#endif
