// The last lines of a summary.
#ifndef CLI_ADVICE_H
#define CLI_ADVICE_H

#include "outputs.h"

// Whether there is a path, and a whole answer to write to it. If only the answer lacks, it says so.
bool cli_may_write(cli_call *call, const char *path, bore_status status);

// Writes the verdict and what to do next, for a status that has a result. `saving` says how to save
// a good one.
void cli_advise(cli_call *call, const cli_outputs *outputs, bore_status status, const char *saving);

#endif
