// Plans the outputs of a command that writes one file for each that it reads.
#ifndef CLI_BATCH_H
#define CLI_BATCH_H

#include "base/arena.h"
#include "command.h"

typedef struct {
  const char *input;
  const char *name;  // A path that ends in what the output is called within a folder.
  const char *output;
  size_t operand;  // That it came from.
} cli_batch_file;

typedef struct {
  cli_batch_file *files;
  size_t count;
} cli_batch;

// A folder or a topic among the operands stands for its images. `output` is a file if there is one
// input and it has an extension. Otherwise it is a folder, which is made, and files keep their
// names in it; each of several folders gets one of its own name. Refuses to replace an input or an
// output.
bore_status cli_plan_batch(cli_call *call, const char *output, bore_arena *arena, cli_batch *batch);

#endif
