// The rows of a stream that gave no estimate.
#ifndef CLI_SKIPS_H
#define CLI_SKIPS_H

#include "command.h"

// Why a row was skipped, or NULL. It is only asked until enough rows are named.
typedef const char *cli_skip_reason(void *context, size_t row);

typedef struct {
  size_t rows, skipped;
  const size_t *lines;  // Of each row, in its file.
} cli_skips;

// Names the first few in the summary, and the first thousand as `skipped_rows` in the JSON.
void cli_list_skips(cli_call *call, cli_skips skips, cli_skip_reason *why, void *context);

#endif
