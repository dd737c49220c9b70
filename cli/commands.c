// The one table of commands, in the order of the help.
#include "command.h"

extern const cli_command cli_register, cli_align, cli_simulate, cli_info, cli_convert;
extern const cli_command cli_sync_offset;

const cli_command *const cli_commands[] = {
    &cli_register, &cli_align, &cli_sync_offset, &cli_simulate, &cli_info, &cli_convert, NULL,
};
