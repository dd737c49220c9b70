// The text of --help, made from the tables of commands and options.
#ifndef CLI_HELP_H
#define CLI_HELP_H

#include "command.h"

#define CLI_EXIT_CODES                                                                 \
  "Exit codes: 0 the answer can be trusted; 1 a file cannot be used; 2 wrong usage;\n" \
  "3 the data does not fix the answer, or nothing fits.\n"

void cli_help_program(FILE *text);
void cli_help_command(const cli_command *command, FILE *text);

#endif
