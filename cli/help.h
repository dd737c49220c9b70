// The text of --help, made from the tables of commands and options.
#ifndef CLI_HELP_H
#define CLI_HELP_H

#include "command.h"

void cli_help_program(FILE *text);
void cli_help_command(const cli_command *command, FILE *text);

#endif
