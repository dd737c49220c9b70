// Looking for a board in a command's images.
#ifndef CLI_PICTURES_H
#define CLI_PICTURES_H

#include <boresight/pictures.h>

#include "command.h"

// Searches the operands, and tells of each image in the summary and under `images` in the JSON.
// Whatever the status, destroy `result->views.storage`.
bore_status cli_detect_operands(cli_call *call, const bore_board *board, bool keeps_other_sizes,
                                bore_detect_files_result *result);

// The same for some paths.
bore_status cli_detect_paths(cli_call *call, const char *const *paths, size_t count,
                             const bore_board *board, bool keeps_other_sizes,
                             bore_detect_files_result *result);

#endif
