// The one table of commands, in the order of the help.
#include "command.h"

const cli_command *const cli_commands[] = {
    NULL,
};
