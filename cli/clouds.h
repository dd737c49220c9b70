// Reading and writing clouds, with progress and a line in the summary.
#ifndef CLI_CLOUDS_H
#define CLI_CLOUDS_H

#include <boresight/io.h>

#include "command.h"

bore_status cli_read_cloud(cli_call *call, const char *path, bore_cloud_data *data);

// For showing or copying it: its coordinates need not be lengths.
bore_status cli_read_any_cloud(cli_call *call, const char *path, bore_cloud_data *data);

// Also says what the file lacks. A NULL format is chosen by the extension.
bore_status cli_write_cloud(cli_call *call, const char *path, const char *format,
                            const bore_cloud_data *data, bore_write_cloud_result *result);

#endif
